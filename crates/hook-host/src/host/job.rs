//! The processes of one event's hooks.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use adapters::Session;
use hook_protocol::HookInput;
use run_script::{CancelToken, RunOptions, ScriptResult, run_script};

use super::Host;
use super::config::Hook;
use super::state::State;
use crate::launch;

/// The most hooks of one event that run at once. Real configs have under twenty.
const MAX_AT_ONCE: usize = 64;

/// What stands for no deadline.
const A_YEAR: Duration = Duration::from_secs(365 * 24 * 60 * 60);

/// One hook, ready to be started for one event.
pub(super) struct Job {
    line: String,
    script: RunOptions,
    /// The directories that its variables promise.
    directories: Vec<PathBuf>,
    state: Arc<State>,
}

/// What came of a job, and when.
pub(super) struct Ended {
    pub(super) result: Result<ScriptResult, String>,
    /// The time since the first job of the event was started.
    pub(super) at: Duration,
}

impl Job {
    pub(super) fn new(host: &Host, hook: &Hook, event: &HookInput, cancel: &CancelToken) -> Self {
        let (harness, handler) = (host.harness, &hook.config.handler);
        let plugin_root = hook.plugin_root.as_deref();
        let mut session = Session::new(text(&host.project), text(&run_script::confined_home()));
        session.plugin_root = plugin_root.map(text);

        let mut script = launch::with_streams(host.script.clone(), event, &harness.protocol)
            .project(&host.project)
            .cwd(start_directory(host, event))
            .timeout(handler.deadline(&harness.protocol).unwrap_or(A_YEAR))
            .cancel_token(cancel.clone())
            .envs(hook.env.iter().cloned());
        let (mut variables, mut directories) = (harness.variables(event, &session), Vec::new());
        for (name, value) in &mut variables {
            if let Some(place) = host.state.place_for(name, plugin_root) {
                *value = text(&place.path);
                directories.push(place.directory);
            }
        }
        // What the host itself has set wins over the config and the harness.
        script = script.envs(variables.iter().cloned());
        for (name, value) in host.script.get_envs() {
            script = match value {
                Some(value) => script.env(name, value),
                None => script.env_remove(name),
            };
        }
        script = launch::with_environment(script, harness, handler, event, &session);
        if script.is_confined()
            && let Some(root) = plugin_root
            && !root.starts_with(&host.project)
        {
            script = script.expose(root);
        }

        let line = match hook.config.program(&variables) {
            Some(words) => words.iter().fold("exec".to_owned(), |line, word| with_word(line, word)),
            None => launch::shell_line(&handler.command, harness, &script),
        };
        Self { line, script, directories, state: Arc::clone(&host.state) }
    }

    /// Runs the hook to its end, or says why it could not be started.
    pub(super) fn run(&self) -> Result<ScriptResult, String> {
        tracing::debug!(command = self.line, "starting a hook");
        let script = self.state.lay_out(self.script.clone(), &self.directories);
        let script = script.map_err(|error| format!("cannot make its data directory: {error}"))?;
        let result = run_script(&self.line, &script).map_err(|error| launch::describe(&error))?;
        self.state.remember(result.writes.as_deref().unwrap_or_default());
        Ok(result)
    }
}

/// Runs `jobs` side by side, and returns what came of each, in their order.
pub(super) fn run_all(jobs: &[Job]) -> Vec<Ended> {
    let (start, next) = (Instant::now(), AtomicUsize::new(0));
    let ended: Vec<_> = jobs.iter().map(|_| OnceLock::new()).collect();
    thread::scope(|scope| {
        for _ in 1..jobs.len().min(MAX_AT_ONCE) {
            // Without a further thread, those that there are take on its jobs.
            let _ = thread::Builder::new().spawn_scoped(scope, || work(jobs, &next, &ended, start));
        }
        work(jobs, &next, &ended, start);
    });
    ended.into_iter().filter_map(OnceLock::into_inner).collect()
}

fn work(jobs: &[Job], next: &AtomicUsize, ended: &[OnceLock<Ended>], start: Instant) {
    loop {
        let index = next.fetch_add(1, Ordering::Relaxed);
        let Some(job) = jobs.get(index) else { return };
        let result = job.run();
        ended[index].get_or_init(|| Ended { result, at: start.elapsed() });
    }
}

/// The event's directory, unless no hook could start there. An agent that has left the project, or
/// has removed its own directory, must not be rid of its guards.
fn start_directory(host: &Host, event: &HookInput) -> PathBuf {
    match host.project.join(event.text("cwd").unwrap_or_default()).canonicalize() {
        Ok(real) if host.script.is_confined() && !real.starts_with(&host.project) => {
            host.project.clone()
        }
        Ok(real) if real.join(".").is_dir() => real,
        _ => host.project.clone(),
    }
}

/// `line` and one more `word`, in which the shell expands nothing.
fn with_word(line: String, word: &str) -> String {
    line + " '" + &word.replace('\'', r"'\''") + "'"
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
