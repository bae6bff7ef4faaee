//! The uncaught errors of Node.js.

use super::{Diagnosis, Failure, captured};
use crate::pattern;

impl Diagnosis<'_> {
    pub(super) fn in_node(&self, stderr: &str) -> Option<Failure> {
        let too_old = pattern!(
            r"node: bad option|ERR_UNKNOWN_(FILE_EXTENSION|BUILTIN_MODULE)|ERR_REQUIRE_ESM",
            r"|does not provide an export named|EBADENGINE",
        );
        let unresolved = pattern!(r"(?m)^\w*Error[^:]*: Cannot find (?:module|package) '(.+?)'");
        if too_old.is_match(stderr) {
            return Some(Failure::Environment("it needs a newer Node.js".to_owned()));
        }
        if let Some(module) = captured(unresolved, stderr) {
            return Some(if module.starts_with(['/', '.']) {
                self.not_found(module)
            } else {
                Failure::not_installed(format_args!("the package `{module}`"))
            });
        }
        if !stderr.contains("\nNode.js v") || self.relays_output() {
            return None;
        }
        let error = pattern!(r"(?m)^\w*Error\b.*").find(stderr)?.as_str();
        Some(if let Some(program) = captured(pattern!(r"spawn\w* (\S+) ENOENT"), error) {
            self.not_found(program)
        } else if let Some(file) = captured(pattern!(r"ENOENT.*'(.+)'"), error) {
            self.missing_file(file)
        } else if pattern!(r"Command failed|EACCES|EROFS|EPERM").is_match(error) {
            Failure::Environment(format!("it fails here with {error}"))
        } else {
            Failure::ScriptError(error.to_owned())
        })
    }
}
