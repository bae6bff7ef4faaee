//! Making one run of a hook.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use adapters::Session;
use hook_protocol::{Handler, Roots};
use run_hook::{HookOptions, HookRun, run_hook};
use run_script::{Entry, Exit};

use super::failure::Diagnosis;
use super::stimulus::Stimulus;
use super::trial::{Response, is_litter};
use super::{Failure, Mode, Shared, State, Trial, reproduce};
use crate::check::code::Code;
use crate::check::stimuli::{Action, Setup};
use crate::launch;
use crate::pattern;
use crate::project::Hook;

/// A deadline up to this is waited out, whatever the patience.
const LONGEST_DEADLINE: Duration = Duration::from_secs(30);

/// A miss of a deadline up to this is tried again, since a busy machine could have caused it.
const TIGHT_DEADLINE: Duration = Duration::from_secs(3);

const OUTPUT_CAP: usize = 512 << 10;

/// What all runs of a hook came to.
#[derive(Debug, Clone, Default)]
pub(in crate::check) struct Tally {
    pub(in crate::check) runs: usize,
    pub(in crate::check) busy: Duration,
    pub(in crate::check) writes_outside: BTreeSet<String>,
    pub(in crate::check) egress: BTreeSet<String>,
}

#[derive(Debug)]
pub(super) struct Runner<'a> {
    hook: Hook<'a>,
    code: &'a Code,
    shared: &'a Shared<'a>,
    state: &'a State,
    uses_git: bool,
    tally: Mutex<Tally>,
}

impl<'a> Runner<'a> {
    pub(super) fn new(
        hook: Hook<'a>,
        code: &'a Code,
        shared: &'a Shared<'a>,
        state: &'a State,
    ) -> Self {
        Self { hook, code, shared, state, uses_git: code.mentions("git"), tally: Mutex::default() }
    }

    pub(super) fn tally(&self) -> Tally {
        self.locked_tally().clone()
    }

    fn locked_tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether the harness would start the hook for `action`.
    pub(super) fn admits(&self, action: &Action) -> bool {
        let session = self.hook.session(self.hook.project);
        let event = action.event(self.hook, &session);
        let roots = Roots::new(Some(session.project), Some(session.home));
        hook_delivery::select(&event, [&self.hook.config.handler], self.hook.facts(), &roots)[0]
            .runs
    }

    pub(super) fn run(&self, stimulus: Stimulus) -> anyhow::Result<Trial> {
        let trial = self.run_once(stimulus)?;
        match trial.failure {
            Some(Failure::TimedOut(deadline)) if deadline <= TIGHT_DEADLINE => {
                self.run_once(trial.stimulus)
            }
            _ => Ok(trial),
        }
    }

    fn run_once(&self, stimulus: Stimulus) -> anyhow::Result<Trial> {
        let hook = self.hook;
        let root =
            &stimulus.project_name.map_or_else(|| hook.project.to_owned(), launch::renamed_project);
        let setup = self.set_up(&stimulus, hook.session(root));

        let deadline = hook
            .config
            .handler
            .deadline(&hook.harness.protocol)
            .filter(|deadline| *deadline <= LONGEST_DEADLINE);
        let timeout = deadline.unwrap_or(self.shared.patience);
        let options = self.options(&stimulus, &setup).timeout(timeout);
        let run = run_hook(&setup.line, &setup.event, &options)?;
        self.count(&run);

        let cwd = Path::new(setup.event.text("cwd").unwrap_or_default());
        let failure = Diagnosis {
            hook,
            code: self.code,
            result: &run.script,
            root,
            cwd,
            act: &stimulus.action.act,
        }
        .failure();
        let failure = match (run.script.exit, failure, deadline) {
            (_, obstacle @ Some(Failure::Environment(_)), _) => obstacle,
            (Exit::TimedOut, _, Some(deadline)) => Some(Failure::TimedOut(deadline)),
            (Exit::TimedOut, _, None) => {
                Some(Failure::Environment(format!("it had not finished after {timeout:?}")))
            }
            (_, failure, _) => failure.filter(|failure| self.is_fatal(failure, &run)),
        };
        let response = Response::of(&run, &stimulus.action.act, &setup.event, &setup.session);
        let reproduce = reproduce::command_line(hook, &stimulus, &setup, timeout);
        Ok(Trial {
            occasion: stimulus.action.describe(hook.event()),
            stimulus,
            event: setup.event,
            files: setup.files,
            run,
            failure,
            provoked: None,
            reproduce,
            response,
        })
    }

    fn set_up(&self, stimulus: &Stimulus, session: Session) -> Setup {
        let mut setup = stimulus.set_up(self.hook, self.code, session);
        setup.files.splice(0..0, self.state.files.iter().cloned());
        setup
    }

    /// An error message is no failure if the hook went on to do its work, or to its next fallback.
    fn is_fatal(&self, failure: &Failure, run: &HookRun) -> bool {
        let has_spoken =
            run.script.exit.is_success() && (run.blocked || !run.reaction.model_text.is_empty());
        match failure {
            Failure::MissingFile(_) | Failure::StreamByName(_) | Failure::NoTerminal => {
                let stderr = run.script.stderr.text();
                let is_error =
                    |line| pattern!(r"No such|cannot (create|open)|can't cd").is_match(line);
                let says_more = stderr.trim().lines().any(|line| !is_error(line));
                !has_spoken && !(says_more && (run.blocked || !run.reaction.model_text.is_empty()))
            }
            Failure::MissingScript(_) if run.script.exit.is_success() => {
                !has_spoken && (self.code.scripts.is_empty() || !self.hook.command().contains("||"))
            }
            _ => !has_spoken,
        }
    }

    fn options(&self, stimulus: &Stimulus, setup: &Setup) -> HookOptions<'static> {
        let (hook, Setup { event, session, .. }) = (self.hook, setup);
        let mut files: Vec<_> = setup
            .files
            .iter()
            .map(|(path, text)| (path.clone(), Entry::file(text.as_str())))
            .collect();
        files.extend(stimulus.subdirectory.clone().map(|directory| (directory, Entry::Directory)));
        let repository = if self.uses_git { self.shared.repository() } else { &[] };
        files.splice(0..0, repository.iter().cloned());
        files.extend(
            stimulus
                .project_name
                .map(|_| (session.project.clone().into(), Entry::symlink(hook.project))),
        );
        // A guard may refuse everything on the main branch, and only there.
        if stimulus.after.is_some()
            && self.uses_git
            && event.get("stop_hook_active").is_none()
            && (!repository.is_empty() || hook.project.join(".git").is_dir())
        {
            files.push((".git/HEAD".into(), Entry::file("ref: refs/heads/feature/orders\n")));
        }
        let is_trusted = matches!(self.shared.mode, Mode::Trusted);
        let mut options = hook.private_options(event, session, is_trusted).script(|script| {
            let script = files.into_iter().fold(script, |it, (path, entry)| it.stage(path, entry));
            script.stage_writes(stimulus.after.iter().flatten())
        });
        // The harness chose the hook by the real event, whatever the hook is made to see.
        if stimulus.unmatched || !stimulus.beliefs.is_empty() {
            let mut handler: Handler = hook.config.handler.clone();
            (handler.matcher, handler.condition) = (None, None);
            options = options.handler(handler);
        }
        // Failures are told by the messages of shells and tools, which must not be translated.
        let options = options.env("LANGUAGE", "en");
        options.script(|script| script.output_cap(OUTPUT_CAP).envs(setup.variables.clone()))
    }

    fn count(&self, run: &HookRun) {
        const MAX_LISTED: usize = 20;
        let script = &run.script;
        let written = script
            .writes
            .iter()
            .flatten()
            .map(|write| &write.path)
            .chain(script.refused_writes.iter().flatten());
        let home = run_script::confined_home();
        let shown = |path: &PathBuf| {
            path.strip_prefix(&home).map_or_else(
                |_| path.display().to_string(),
                |inner| format!("~/{}", inner.display()),
            )
        };
        let mut tally = self.locked_tally();
        tally.runs += 1;
        tally.busy += script.elapsed;
        tally
            .writes_outside
            .extend(written.filter(|path| path.is_absolute() && !is_litter(path)).map(shown));
        tally.egress.extend(script.egress.iter().flatten().map(ToString::to_string));
        while tally.writes_outside.len() > MAX_LISTED {
            tally.writes_outside.pop_last();
        }
    }
}
