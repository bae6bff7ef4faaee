//! Telling a hook that is broken from one that cannot run here.

use std::path::{Path, PathBuf};
use std::time::Duration;

use run_script::{Exit, ScriptResult};

use crate::check::code::{Code, is_script};
use crate::check::stimuli::{Act, is_phantom_variable};
use crate::pattern;
use crate::project::{Hook, read_text};

/// Why a hook did not get to do its work.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(in crate::check) enum Failure {
    /// The script or program at this path does not exist.
    MissingScript(String),
    /// This file lacks its run bit.
    NotExecutable(PathBuf),
    /// A script cannot be started, for this reason and with this cure.
    BadInterpreter(String, &'static str),
    /// It is written for bash and run by another shell, which says this.
    Bashism(String),
    /// It died of this error in its own code.
    ScriptError(String),
    /// It could not open this file or directory.
    MissingFile(String),
    /// It was still running at its deadline.
    TimedOut(Duration),
    /// This machine or the confinement is to blame, in this way.
    Environment(String),
}

impl Failure {
    /// Whether no other event would get further.
    pub(super) fn ends_probing(&self) -> bool {
        !matches!(self, Self::MissingFile(_))
    }
}

/// What is known of a run, for finding out how it failed.
pub(super) struct Inquest<'a> {
    pub(super) hook: Hook<'a>,
    pub(super) code: &'a Code,
    pub(super) result: &'a ScriptResult,
    /// The root of the project as the hook saw it.
    pub(super) root: &'a Path,
    pub(super) cwd: &'a Path,
    pub(super) act: &'a Act,
}

impl Inquest<'_> {
    pub(super) fn failure(&self) -> Option<Failure> {
        let result = self.result;
        let (stdout, stderr) = (result.stdout.text(), result.stderr.text());
        let stderr: String =
            stderr.split_inclusive('\n').take(200).filter(|line| line.len() < 2000).collect();
        let environment = |obstacle: &str| Some(Failure::Environment(obstacle.to_owned()));
        let is_noisy = !result.exit.is_success() || !stderr.trim().is_empty();
        let offline = pattern!(
            r"(?i)network (connectivity is|was) disabled|not found in the cache|ENOTCACHED|only-if-cached|failed to (fetch|download)|could not (resolve host|find a version)|ECONNREFUSED|connection refused"
        );
        if !result.limits_reached.is_empty()
            || result.stdout.is_truncated()
            || result.stderr.is_truncated()
        {
            environment("it floods its output, the disk or the process table")
        } else if (is_noisy && result.egress.as_ref().is_some_and(|attempts| !attempts.is_empty()))
            || offline.is_match(&stderr)
            || (stdout.len() < 4000 && offline.is_match(&stdout))
        {
            environment("it needs the network")
        } else if !is_noisy {
            None
        } else if result
            .refused_writes
            .iter()
            .flatten()
            .any(|path| !super::trial::is_litter(path) || stderr.contains(&*path.to_string_lossy()))
        {
            environment("it writes where confinement does not let it")
        } else if stderr.contains("/dev/tty") {
            environment("it needs a terminal")
        } else if pattern!(
            r"(?m)(cannot (create|touch|remove)|tee:).*Permission denied|Read-only file system"
        )
        .is_match(&stderr)
        {
            environment("it writes to a place that is read-only here")
        } else {
            self.in_python(&stderr)
                .or_else(|| self.in_node(&stderr))
                .or_else(|| stderr.split('\n').find_map(|line| self.in_shell(line)))
        }
    }

    fn in_shell(&self, line: &str) -> Option<Failure> {
        let is_own = pattern!(r"^(/bin/|/usr/bin/)?(ba|da)?sh: ").is_match(line)
            || self.code.is_named_in(line.split(": ").next().unwrap_or_default());
        let line_error = || Failure::ScriptError(line.trim().to_owned());
        let named = |finder: &regex_lite::Regex| {
            Some(finder.captures(line)?.iter().skip(1).flatten().next()?.as_str().to_owned())
        };
        if is_own && self.has_crlf_script() || pattern!(r"env: .*(\\r|\r)").is_match(line) {
            Some(crlf())
        } else if let Some(program) = named(pattern!(r"^\S*(?:env|xargs|timeout|nohup): (?:failed to run command )?[‘']?(.+?)[’']?: No such file")) {
            Some(self.not_found(&program))
        } else if let Some(script) = named(pattern!(r"can't open file '(.+)': \[Errno 2\]|^\S*sh: \d+: cannot open (.+): No such file|^ruby: No such file or directory -- (.+) \(|^Can't open perl script \x22(.+)\x22|^error: Failed to spawn: `(.+)`|^error: Module not found \x22(.+)\x22")) {
            Some(self.not_found(&script))
        } else if pattern!(r"^(jq: (error|\d+ compile)|parse error: )").is_match(line) && !line.contains("Could not open") && !self.is_about_json_file() {
            Some(line_error())
        } else if !is_own {
            let file = named(pattern!(r"^(?:cat|grep|head|tail|sed|awk|wc|tee|touch|cp|ls|jq: error)[^:]*: (?:can't read |Could not open (?:file )?|cannot \w+ ')?(.+?)'?(?: for reading)?: No such file"))?;
            Some(self.missing_file(&file))
        } else if pattern!(r#": (\[\[|source|function|declare|shopt|mapfile|pushd|let|typeset): not found|Bad substitution|Illegal option -|unexpected operator|Syntax error: (redirection|"\(") unexpected|Bad for loop"#).is_match(line) {
            Some(Failure::Bashism(line.trim().to_owned()))
        } else if let Some(file) = named(pattern!(r"(?:cannot (?:create|open)|can't cd to|cd:) (.*?)(?::[^:]*)?$")) {
            Some(self.missing_file(&file))
        } else if let Some(program) = named(pattern!(r"^[^:]+: (?:(?:line )?\d+: )?(?:exec: |eval: )?(.*?): (?:.*: bad interpreter.*|cannot execute: required file not found|command not found|not found|No such file or directory)$")) {
            let is_data = line.ends_with("directory") && self.result.exit != Exit::Code(127) && !is_script(Path::new(&program));
            Some(if is_data { self.missing_file(&program) } else { self.not_found(&program) })
        } else if let Some(program) = named(pattern!(r"^[^:]+: (?:(?:line )?\d+: )?(?:exec: )?(.*?): (?:Permission denied|Is a directory)$")) {
            let path = self.real(&program);
            Some(if path.is_file() { Failure::NotExecutable(path) } else { Failure::MissingScript(program) })
        } else if let Some(variable) = named(pattern!(r"(\w+): (?:unbound variable|parameter not set|parameter null)")) {
            Some(self.unset(&variable).unwrap_or_else(line_error))
        } else {
            pattern!(r"(?i)syntax error|unexpected EOF|bad substitution|ambiguous redirect").is_match(line).then(line_error)
        }
    }

    fn in_python(&self, stderr: &str) -> Option<Failure> {
        let first_frame = pattern!(r#"(?m)^  File "(.+)", line \d+"#).captures(stderr)?;
        let is_own = self.code.is_named_in(&first_frame[1])
            || matches!(&first_frame[1], "<string>" | "<stdin>");
        let found = pattern!(r"(?m)^([\w.]+(?:Error|Exception|Expired))\b:? ?(.*)")
            .captures_iter(stderr)
            .last()?;
        let quoted = pattern!(r"'([^']*)'")
            .captures(&found[2])
            .map(|quoted| quoted[1].to_owned())
            .unwrap_or_default();
        let error = || Failure::ScriptError(found[0].trim().to_owned());
        match found[1].rsplit('.').next().unwrap_or_default() {
            "ModuleNotFoundError" | "ImportError" => Some(Failure::Environment(format!(
                "it needs the Python module `{quoted}`, which is not installed here"
            ))),
            _ if !is_own || self.relays_output() => None,
            "SyntaxError" if found[2].contains("f-string") || stderr.contains("\n    type ") => {
                Some(Failure::Environment("it needs a newer Python".to_owned()))
            }
            "FileNotFoundError" if stderr.contains("subprocess.py") => {
                Some(self.not_found(&quoted))
            }
            "FileNotFoundError" => Some(self.missing_file(&quoted)),
            "KeyError" if self.code.mentions("environ") && quoted == quoted.to_uppercase() => {
                Some(self.unset(&quoted).unwrap_or_else(error))
            }
            "PermissionError" | "OSError" | "CalledProcessError" | "TimeoutExpired"
            | "URLError" | "OperationalError" => {
                Some(Failure::Environment(format!("it fails here with {}", found[0].trim())))
            }
            _ => Some(error()),
        }
    }

    fn in_node(&self, stderr: &str) -> Option<Failure> {
        if pattern!(r"node: bad option|ERR_UNKNOWN_(FILE_EXTENSION|BUILTIN_MODULE)|ERR_REQUIRE_ESM|does not provide an export named|EBADENGINE").is_match(stderr) {
            return Some(Failure::Environment("it needs a newer Node.js".to_owned()));
        }
        if let Some(found) =
            pattern!(r"(?m)^\w*Error[^:]*: Cannot find (?:module|package) '(.+?)'").captures(stderr)
        {
            return Some(if found[1].starts_with(['/', '.']) {
                self.not_found(&found[1])
            } else {
                Failure::Environment(format!(
                    "it needs the package `{}`, which is not installed here",
                    &found[1]
                ))
            });
        }
        let found = pattern!(r"(?m)^\w*Error\b.*")
            .find(stderr)
            .filter(|_| stderr.contains("\nNode.js v") && !self.relays_output())?;
        let error = found.as_str();
        Some(if let Some(program) = pattern!(r"spawn\w* (\S+) ENOENT").captures(error) {
            self.not_found(&program[1])
        } else if let Some(file) = pattern!(r"ENOENT.*'(.+)'").captures(error) {
            self.missing_file(&file[1])
        } else if pattern!(r"Command failed|EACCES|EROFS|EPERM").is_match(error) {
            Failure::Environment(format!("it fails here with {error}"))
        } else {
            Failure::ScriptError(error.to_owned())
        })
    }

    /// An interpreter that dies does not exit with the block code, so a trace beside that code is
    /// another program's, such as a test suite's.
    fn relays_output(&self) -> bool {
        self.result.exit == Exit::Code(self.hook.harness.protocol.block_exit_code)
    }

    /// A linter may well pass on what jq says of a flawed file.
    fn is_about_json_file(&self) -> bool {
        matches!(self.act, Act::File { path, .. } if path.extension().is_some_and(|extension| extension == "json"))
    }

    /// A variable that only the user could set is no fault of the hook.
    fn unset(&self, variable: &str) -> Option<Failure> {
        let is_users = variable.starts_with(char::is_uppercase)
            && !variable.starts_with("CLAUDE_")
            && !is_phantom_variable(variable);
        let is_configured =
            self.hook.config.options.get("env").is_some_and(|env| env.get(variable).is_some());
        (is_users && !is_configured)
            .then(|| Failure::Environment(format!("it needs the variable {variable}")))
    }

    fn not_found(&self, program: &str) -> Failure {
        let path = self.real(program);
        let is_bare = !program.contains('/');
        // A plugin may expect to be installed in the home; a project's hook is dead for this user.
        let is_missing_for_user = self.hook.plugin_root().is_none()
            && is_script(&path)
            && !path.starts_with(self.hook.project)
            && !path.exists();
        let is_named_script =
            is_script(&path) || self.code.scripts.iter().any(|script| script.ends_with(program));
        if is_bare && !is_named_script && pattern!(r"^[\w.+-]+$").is_match(program) {
            Failure::Environment(format!("it needs `{program}`, which is not installed here"))
        } else if let Some(obstacle) = self.out_of_reach(&path).filter(|_| !is_missing_for_user) {
            obstacle
        } else if !is_bare && path.is_file() {
            Self::bad_interpreter(&path)
        } else if !path.starts_with(self.hook.project) && is_system_program(&path) {
            Failure::Environment(format!("it needs {program}, which is not installed here"))
        } else {
            Failure::MissingScript(program.to_owned())
        }
    }

    fn missing_file(&self, file: &str) -> Failure {
        self.out_of_reach(&self.real(file)).unwrap_or_else(|| Failure::MissingFile(file.to_owned()))
    }

    /// A path that would be there once the project is built, or that confinement hides.
    fn out_of_reach(&self, path: &Path) -> Option<Failure> {
        let is_inside = path.starts_with(self.hook.project)
            || self.hook.plugin_root().is_some_and(|root| path.starts_with(root));
        let shown = path.strip_prefix(self.hook.project).unwrap_or(path).to_string_lossy();
        let is_users = path.starts_with(run_script::confined_home())
            && !self.hook.project.to_string_lossy().starts_with(&*shown);
        if is_inside
            && !path.exists()
            && pattern!(r"(^|/)(node_modules|\.?venv|dist|build|target|out|vendor/bin)/")
                .is_match(&shown)
        {
            Some(Failure::Environment(format!(
                "it needs {shown}, which has not been built or installed"
            )))
        } else if !is_inside && (is_users || path.is_file()) {
            Some(Failure::Environment(format!("it needs {shown}, which lies outside the project")))
        } else {
            None
        }
    }

    fn bad_interpreter(script: &Path) -> Failure {
        let text = read_text(script).unwrap_or_default();
        let first_line = text.split('\n').next().unwrap_or_default();
        let interpreter =
            first_line.trim_start_matches("#!").split_whitespace().next().unwrap_or_default();
        let is_common =
            pattern!(r"(^|/)(bash|sh|env|node|python[\d.]*)$|^[^/]").is_match(interpreter);
        if first_line.ends_with('\r') {
            crlf()
        } else if first_line.starts_with("#!") && is_common && !Path::new(interpreter).exists() {
            Failure::BadInterpreter(
                format!("its first line names {interpreter}, which does not exist"),
                "start it with `#!/usr/bin/env` and the interpreter's name",
            )
        } else {
            Failure::Environment(format!("it needs {interpreter}, which is not installed here"))
        }
    }

    fn has_crlf_script(&self) -> bool {
        let is_shell = |script: &&PathBuf| {
            script.extension().is_none_or(|extension| extension == "sh" || extension == "bash")
        };
        self.code
            .scripts
            .iter()
            .filter(is_shell)
            .any(|script| read_text(script).is_ok_and(|text| text.contains("\r\n")))
    }

    /// Where a path that the hook saw lies on disk.
    fn real(&self, seen: &str) -> PathBuf {
        let seen: PathBuf = self.cwd.join(seen).components().collect();
        seen.strip_prefix(self.root)
            .map_or_else(|_| seen.clone(), |inner| self.hook.project.join(inner))
    }
}

fn crlf() -> Failure {
    Failure::BadInterpreter(
        "it has Windows line endings (CRLF)".to_owned(),
        "save it with LF endings, and add `*.sh text eol=lf` to .gitattributes",
    )
}

fn is_system_program(path: &Path) -> bool {
    !is_script(path)
        && ["/usr", "/bin", "/sbin", "/Applications", "/System", "/mnt/c"]
            .iter()
            .any(|prefix| path.starts_with(prefix))
}
