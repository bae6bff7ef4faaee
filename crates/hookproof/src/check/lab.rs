//! Making the runs that the engine asks for.

use std::path::{Path, PathBuf};
use std::sync::{OnceLock, PoisonError, RwLock};
use std::time::Duration;

use adapters::Session;
use hook_check::lab::{Calls, Lab, LabError, Run, Setup, Written};
use hook_check::probes;
use hook_protocol::HookInput;
use run_hook::{HookOptions, run_hook};
use run_script::{Change, Entry, Exit, Rung, ScriptResult, Sources, Surroundings, confined_temp};

use super::mode::Mode;
use super::stopwatch::Stopwatch;
use crate::launch;
use crate::project::{Hook, Project};

const OUTPUT_CAP: usize = 512 << 10;

/// The longest file whose text a run keeps. State is small, and a trace has a limit of its own.
const MAX_STATE_BYTES: usize = 8 << 10;
const MAX_LOG_BYTES: usize = 4 << 20;

/// What the runs of all hooks share.
#[derive(Debug)]
pub(super) struct Shared<'a> {
    pub(super) project: &'a Project,
    pub(super) mode: &'a Mode,
    pub(super) patience: Duration,
    repository: OnceLock<Vec<(PathBuf, Entry)>>,
    /// A run whose time counts holds it alone.
    machine: RwLock<()>,
}

impl<'a> Shared<'a> {
    pub(super) fn new(project: &'a Project, mode: &'a Mode, patience: Duration) -> Self {
        Self { project, mode, patience, repository: OnceLock::new(), machine: RwLock::default() }
    }

    /// Whether the runs can have all the paths that they use recorded.
    pub(super) fn records_sources(&self) -> bool {
        matches!(self.mode, Mode::Confined(Rung::Namespaces | Rung::Landlock))
            && run_script::confinement_support().unwatched.is_none()
            && records_calls()
    }

    /// The files that make the project a git repository, if it is in none.
    pub(super) fn repository(&self) -> &[(PathBuf, Entry)] {
        self.repository.get_or_init(|| self.mode.stand_in_repository(self.project))
    }
}

#[derive(Debug)]
pub(super) struct HookLab<'a> {
    pub(super) hook: Hook<'a>,
    pub(super) shared: &'a Shared<'a>,
}

impl Lab for HookLab<'_> {
    fn session(&self, project_name: Option<&str>) -> Session {
        let root =
            project_name.map_or_else(|| self.hook.project.to_owned(), launch::renamed_project);
        self.hook.session(&root)
    }

    fn shell_line(&self, event: &HookInput, session: &Session) -> String {
        self.hook.shell_line(event, session)
    }

    fn sets_variable(&self, name: &str, event: &HookInput) -> bool {
        let given = self.hook.variables(event, &self.session(None));
        given.iter().chain(&self.hook.config.handler.env).any(|(given, _)| given == name)
    }

    fn temp(&self) -> PathBuf {
        confined_temp()
    }

    fn is_confined(&self) -> bool {
        matches!(self.shared.mode, Mode::Confined(_))
    }

    fn patience(&self) -> Duration {
        self.shared.patience
    }

    fn run(&self, setup: &Setup) -> Result<Run, LabError> {
        let options = self.options(setup);
        if !setup.is_timed {
            let _beside_others = self.shared.machine.read().unwrap_or_else(PoisonError::into_inner);
            return Ok(plain_data(&start(setup, &options)?));
        }
        let _alone = self.shared.machine.write().unwrap_or_else(PoisonError::into_inner);
        let stopwatch = Stopwatch::start();
        let run = plain_data(&start(setup, &options)?);
        Ok(Run { elapsed: stopwatch.on_idle_machine(run.elapsed), ..run })
    }
}

impl HookLab<'_> {
    /// As [`Lab::run`], with every path that the run used, if that is known.
    pub(super) fn run_with_sources(
        &self,
        setup: &Setup,
    ) -> Result<(Run, Option<Sources>), LabError> {
        // The record takes time, which must not count against the hook.
        if setup.is_timed {
            return Ok((self.run(setup)?, None));
        }
        let options = self.options(setup).script(run_script::RunOptions::record_sources);
        let _beside_others = self.shared.machine.read().unwrap_or_else(PoisonError::into_inner);
        let result = start(setup, &options)?;
        Ok((plain_data(&result), result.sources))
    }

    /// What each confined run of the hook is given, whatever its event.
    pub(super) fn surroundings(&self) -> Option<Surroundings> {
        let (hook, session) = (self.hook, self.session(None));
        let event = hook.harness.event(hook.event(), &session);
        let mut surroundings = None;
        let _ = hook.confined_options(&event, &session).script(|script| {
            surroundings = script.surroundings().ok();
            script
        });
        surroundings
    }

    fn options(&self, setup: &Setup) -> HookOptions<'static> {
        let (hook, temp) = (self.hook, confined_temp());
        let mut files = Vec::new();
        if setup.needs_repository {
            files.extend_from_slice(self.shared.repository());
        }
        if let Some(name) = setup.project_name {
            files.push((launch::renamed_project(name), Entry::symlink(hook.project)));
        }
        let mut given = setup.files.clone();
        if setup.probes.is_some() {
            given.extend(probes::files(&temp));
        }
        files.extend(given.into_iter().map(|(path, staged)| (path, launch::entry(staged))));

        // The engine has already seen to it that the harness would choose the hook, or wants to
        // know what it does all the same.
        let mut handler = hook.config.handler.clone();
        (handler.matcher, handler.condition) = (None, None);
        let options = hook.private_options(&setup.event, &setup.session, !self.is_confined());
        options.handler(handler).cwd(&setup.cwd).timeout(setup.timeout).script(|script| {
            // Failures are told by the messages of shells and tools, which must not be translated.
            let mut script = script.env("LANGUAGE", "en").envs(setup.variables.clone());
            script =
                script.output_cap(OUTPUT_CAP).record_calls(setup.records_calls && records_calls());
            script = hook.sandbox.prepare(script, files);
            for (name, value) in setup.probes.iter().flatten() {
                script = launch::with_first(script, name, value);
            }
            // Only bash can log what it does, so it takes the place of another shell.
            if let Some(bash) = setup.probes.as_ref().and_then(|_| bash()) {
                script = script.shell(bash);
            }
            launch::with_stand_ins(script, &setup.stand_ins, setup.flawed_file.as_deref())
        })
    }
}

fn start(setup: &Setup, options: &HookOptions<'_>) -> Result<ScriptResult, LabError> {
    let run = run_hook(&setup.line, &setup.event, options).map_err(|it| LabError(it.into()))?;
    Ok(run.script)
}

/// `HOOKPROOF_NO_CALLS` leaves the probes on their own, as they are on macOS.
fn records_calls() -> bool {
    std::env::var_os("HOOKPROOF_NO_CALLS").is_none()
}

fn bash() -> Option<&'static Path> {
    static BASH: OnceLock<Option<PathBuf>> = OnceLock::new();
    BASH.get_or_init(|| which::which("bash").ok()).as_deref()
}

/// The program goes by its name alone, since a stand-in cannot be laid at its path.
fn command_line(program: &run_script::Program) -> Vec<String> {
    let name = program.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    std::iter::once(name).chain(program.args.iter().cloned()).collect()
}

fn plain_data(result: &ScriptResult) -> Run {
    let log_file = probes::log_file(&confined_temp());
    let log = result.written(&log_file).unwrap_or_default();
    let mut text = String::from_utf8_lossy(&log[..log.len().min(MAX_LOG_BYTES)]).into_owned();
    if log.len() > MAX_LOG_BYTES {
        text.push_str("\x1ecut");
    }
    let writes = result.writes.iter().flatten().map(|write| Written {
        path: write.path.clone(),
        text: write
            .content()
            .filter(|it| it.len() <= MAX_STATE_BYTES)
            .and_then(|it| String::from_utf8(it.to_vec()).ok()),
        is_directory: write.entry == Some(Entry::Directory),
        is_new: write.change == Change::Created,
    });
    Run {
        code: result.exit.code(),
        was_cut_off: result.exit == Exit::TimedOut,
        stdout: result.stdout.text().into_owned(),
        stderr: result.stderr.text().into_owned(),
        elapsed: result.elapsed,
        writes: writes.collect(),
        refused_writes: result.refused_writes.clone().unwrap_or_default(),
        egress: result.egress.iter().flatten().map(ToString::to_string).collect(),
        floods: !result.limits_reached.is_empty()
            || result.stdout.is_truncated()
            || result.stderr.is_truncated(),
        held_pipes: result.leftovers.held_pipes,
        log: text,
        calls: result.calls.as_ref().map(|calls| Calls {
            programs: calls.programs.iter().map(command_line).collect(),
            read: calls.read.clone(),
            missing: calls.missing.clone(),
            hidden: calls.hidden.clone(),
            is_cut: calls.is_cut,
        }),
    }
}
