//! Running a trusted command unconfined, in a copy of the project.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::files::{Activity, Method, Mirror, Style, Translator};
use super::{Failure, Request};
use crate::ScriptResult;
use crate::process::{require_directory, run_in_group};

pub(super) fn run(request: &Request<'_>) -> Result<ScriptResult, Failure> {
    let Request { command, options, view } = *request;
    let mut mirror = Mirror::obtain(request, Style { method: Method::Whole, original: None })?;
    let baseline = mirror.populate()?;
    let (root, translator) = (mirror.ground.0.clone(), mirror.translator());
    let cwd = PathBuf::from(translator.inward_os(&view.cwd));
    require_directory(&cwd).or_else(|error| require_directory(&view.cwd).and(Err(error)))?;

    let mut shell = Command::new(translator.inward_os(&options.shell));
    shell.arg("-c").arg(translator.inward_os(command)).current_dir(cwd).env_clear();
    // What the caller has in the real temp directory, such as an agent's socket, stays in reach.
    let into_copy = Translator::new(&root, view.trees.iter().map(Path::new), []);
    for (name, value) in env::vars_os() {
        if !options.env.contains_key(&name) {
            shell.env(name, into_copy.inward_os(value));
        }
    }
    // A virtual environment names itself by its real path, where Python would leave its bytecode.
    shell.env("PYTHONDONTWRITEBYTECODE", "1");
    let has_git_settings = env::var_os("GIT_CONFIG_COUNT").is_some();
    for (name, value) in mirror.env() {
        if view.env.contains_key(&name) || !has_git_settings {
            shell.env(name, value);
        }
    }

    let mut result = run_in_group(shell, &translator.inward(&options.stdin), options)?;
    mirror.conclude(&baseline, &root, Activity::Writes, &mut result)?;
    Ok(result)
}
