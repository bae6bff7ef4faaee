//! The error messages of shells, and of the programs that they start.

use std::path::{Path, PathBuf};

use run_script::Exit;

use super::{Diagnosis, Failure, captured};
use crate::check::code::is_script;
use crate::check::stimuli::Act;
use crate::pattern;
use crate::project::read_text;

impl Diagnosis<'_> {
    /// The failure that one line of stderr reports.
    pub(super) fn in_shell(&self, line: &str) -> Option<Failure> {
        let is_from_shell = pattern!(r"^(/bin/|/usr/bin/)?(ba|da)?sh: ").is_match(line)
            || self.code.is_named_in(line.split(": ").next().unwrap_or_default());
        if (is_from_shell && self.has_crlf_script()) || pattern!(r"env: .*(\\r|\r)").is_match(line)
        {
            Some(Failure::crlf())
        } else if let Some(program) = unstarted_program(line) {
            Some(self.not_found(program))
        } else if self.is_from_jq(line) {
            Some(Failure::ScriptError(line.trim().to_owned()))
        } else if is_from_shell {
            self.shell_error(line)
        } else {
            unopened_file(line).map(|file| self.missing_file(file))
        }
    }

    fn shell_error(&self, line: &str) -> Option<Failure> {
        let bashism = pattern!(
            r": (\[\[|source|function|declare|shopt|mapfile|pushd|let|typeset): not found",
            r"|Bad substitution|Illegal option -|unexpected operator|Bad for loop",
            r#"|Syntax error: (redirection|"\(") unexpected"#,
        );
        let unopened = pattern!(r"(?:cannot (?:create|open)|can't cd to|cd:) (.*?)(?::[^:]*)?$");
        let not_found = pattern!(
            r"^[^:]+: (?:(?:line )?\d+: )?(?:exec: |eval: )?(.*?): (?:.*: bad interpreter.*",
            r"|cannot execute: required file not found|command not found|not found",
            r"|No such file or directory)$",
        );
        let not_permitted = pattern!(
            r"^[^:]+: (?:(?:line )?\d+: )?(?:exec: )?(.*?): (?:Permission denied|Is a directory)$"
        );
        let unset = pattern!(r"(\w+): (?:unbound variable|parameter not set|parameter null)");
        let syntax =
            pattern!(r"(?i)syntax error|unexpected EOF|bad substitution|ambiguous redirect");
        let error = || Failure::ScriptError(line.trim().to_owned());

        if bashism.is_match(line) {
            Some(Failure::Bashism(line.trim().to_owned()))
        } else if let Some(file) = captured(unopened, line) {
            Some(self.missing_file(file))
        } else if let Some(name) = captured(not_found, line) {
            let is_data = line.ends_with("directory")
                && self.result.exit != Exit::Code(127)
                && !is_script(Path::new(name));
            Some(if is_data { self.missing_file(name) } else { self.not_found(name) })
        } else if let Some(program) = captured(not_permitted, line) {
            let path = self.real(program);
            Some(if path.is_file() {
                Failure::NotExecutable(path)
            } else {
                Failure::MissingScript(program.to_owned())
            })
        } else if let Some(variable) = captured(unset, line) {
            Some(self.unset(variable).unwrap_or_else(error))
        } else {
            syntax.is_match(line).then(error)
        }
    }

    fn is_from_jq(&self, line: &str) -> bool {
        // A linter may well pass on what jq says of a flawed file.
        let is_json = |path: &Path| path.extension().is_some_and(|extension| extension == "json");
        pattern!(r"^(jq: (error|\d+ compile)|parse error: )").is_match(line)
            && !line.contains("Could not open")
            && !matches!(self.act, Act::File { path, .. } if is_json(path))
    }

    fn has_crlf_script(&self) -> bool {
        let is_shell = |script: &&PathBuf| {
            script.extension().is_none_or(|extension| extension == "sh" || extension == "bash")
        };
        let mut scripts = self.code.scripts.iter().filter(is_shell);
        scripts.any(|script| read_text(script).is_ok_and(|text| text.contains("\r\n")))
    }
}

/// The program or script that a wrapper or an interpreter says it could not find.
fn unstarted_program(line: &str) -> Option<&str> {
    let finder = pattern!(
        r"^\S*(?:env|xargs|timeout|nohup): (?:failed to run command )?",
        r"[‘']?(.+?)[’']?: No such file",
        r"|can't open file '(.+)': \[Errno 2\]",
        r"|^\S*sh: \d+: cannot open (.+): No such file",
        r"|^ruby: No such file or directory -- (.+) \(",
        r#"|^Can't open perl script "(.+)""#,
        r"|^error: Failed to spawn: `(.+)`",
        r#"|^error: Module not found "(.+)""#,
    );
    captured(finder, line)
}

/// The file that a common tool says it could not open.
fn unopened_file(line: &str) -> Option<&str> {
    let finder = pattern!(
        r"^(?:cat|grep|head|tail|sed|awk|wc|tee|touch|cp|ls|jq: error)[^:]*: ",
        r"(?:can't read |Could not open (?:file )?|cannot \w+ ')?",
        r"(.+?)'?(?: for reading)?: No such file",
    );
    captured(finder, line)
}
