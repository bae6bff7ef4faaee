//! How a harness starts the process of a hook, and reads what it leaves behind.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::path::Path;

use adapters::{Harness, Session};
use hook_delivery::{Exit, HookEmission};
use hook_protocol::{Convention, Handler, HookInput, HookProtocol};
use run_script::{PipeWait, RunOptions, ScriptResult, StreamKind};

/// `script` with `event` on stdin, and with streams of the kind that `protocol` gives a hook.
pub fn with_streams(script: RunOptions, event: &HookInput, protocol: &HookProtocol) -> RunOptions {
    let mut script = script.stdin(format!("{event}\n"));
    if protocol.has(Convention::WaitsForPipes) && script.get_pipe_wait() == PipeWait::default() {
        script = script.pipe_wait(PipeWait::UntilDeadline);
    }
    if protocol.has(Convention::StreamsAreSockets) {
        script = script.stream_kind(StreamKind::Socket);
    }
    script
}

/// `script` with the shell, the variables and the directory of `harness`, where it has none.
pub fn with_environment(
    mut script: RunOptions,
    harness: &Harness,
    handler: &Handler,
    event: &HookInput,
    session: &Session,
) -> RunOptions {
    if script.get_shell() == RunOptions::new().get_shell() {
        script = script.shell(harness.shell);
    }
    for (name, value) in harness.variables(event, session) {
        if script.get_envs().all(|(set, _)| set != name) {
            script = script.env(name, value);
        }
    }
    script = script.envs(handler.env.clone());
    if harness.protocol.has(Convention::RunsInProjectRoot) {
        // The caller may show the hook the project under another path, which the variable then has.
        let name = harness.vocabulary().project_variable.unwrap_or_default();
        let named = script.get_envs().find(|(set, _)| *set == name).and_then(|(_, value)| value);
        let root = Path::new(named.unwrap_or(session.project.as_ref()));
        let start = root.join(handler.cwd.as_deref().unwrap_or_default());
        script = script.project(&session.project).cwd(start.components().as_path());
    }
    script
}

/// What the shell gets, once `harness` has made its own changes to `command`.
pub fn shell_line(command: &str, harness: &Harness, script: &RunOptions) -> String {
    let mut variables = Vec::new();
    for (name, value) in script.get_envs() {
        if let Some(value) = value {
            variables.push((text(name), text(value)));
        }
    }
    harness.expand_command(&harness.prepare_command(command), &variables)
}

fn text(word: &OsStr) -> String {
    word.to_string_lossy().into_owned()
}

/// Why a process could not be started, with the cause.
pub(crate) fn describe(error: &run_script::Error) -> String {
    match std::error::Error::source(error) {
        Some(cause) => format!("{error}: {cause}"),
        None => error.to_string(),
    }
}

/// The end and the output of a process, as a harness reads them.
#[derive(Debug)]
pub struct Printed<'a> {
    exit: Exit,
    stdout: Cow<'a, str>,
    stderr: Cow<'a, str>,
}

impl<'a> Printed<'a> {
    /// What `script` left behind.
    pub fn by(script: &'a ScriptResult) -> Self {
        let exit = match script.exit {
            run_script::Exit::Code(code) => Exit::Code(code),
            run_script::Exit::Signal(_) => Exit::Signal,
            run_script::Exit::TimedOut | run_script::Exit::Cancelled => Exit::TimedOut,
        };
        Self { exit, stdout: script.stdout.text(), stderr: script.stderr.text() }
    }

    /// A hook that could not be started counts as one that failed without a word.
    pub(crate) fn nothing() -> Self {
        Self { exit: Exit::Signal, stdout: "".into(), stderr: "".into() }
    }

    /// The same, for `hook_delivery`.
    pub fn emission(&self) -> HookEmission<'_> {
        HookEmission::new(self.exit, &self.stdout, &self.stderr)
    }
}
