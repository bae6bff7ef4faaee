//! What a hook is shown in one run.

use std::path::{Path, PathBuf};

use adapters::Session;
use run_script::Write;

use crate::check::code::Code;
use crate::check::stimuli::{Action, Belief, Setup};
use crate::pattern;
use crate::project::Hook;

/// An action, and how the run departs from an ordinary one.
#[derive(Debug, Clone)]
pub(super) struct Stimulus {
    pub(super) action: Action,
    /// The project's folder has this name.
    pub(super) project_name: Option<&'static str>,
    /// The agent is in this directory of the project.
    pub(super) subdirectory: Option<PathBuf>,
    /// That directory is a project of its own, as any is to an installed plugin.
    pub(super) is_other_project: bool,
    pub(super) beliefs: Vec<Belief>,
    /// The hook has already blocked once, and left these writes.
    pub(super) after: Option<Vec<Write>>,
    /// The command does not throw its stderr away.
    pub(super) unsilenced: bool,
    /// The hook runs whatever its matcher says.
    pub(super) unmatched: bool,
}

impl Stimulus {
    pub(super) fn of(action: &Action) -> Self {
        Self {
            action: action.clone(),
            project_name: None,
            subdirectory: None,
            is_other_project: false,
            beliefs: Vec::new(),
            after: None,
            unsilenced: false,
            unmatched: false,
        }
    }

    pub(super) fn set_up(&self, hook: Hook<'_>, code: &Code, session: Session) -> Setup {
        let mut setup = self.action.set_up(hook, code, session);
        // The transcript follows from the event, and must not take the beliefs over.
        if !self.beliefs.is_empty() && code.reads_transcript() {
            setup.files.extend(self.action.transcript(hook, &setup.event, &setup.session));
        }
        for belief in &self.beliefs {
            belief.apply(hook, &self.action, &mut setup);
        }
        if let Some(directory) = &self.subdirectory {
            let cwd = Path::new(&setup.session.project).join(directory);
            let cwd = cwd.to_string_lossy().into_owned();
            let naming_project = hook.project_variable().filter(|_| self.is_other_project);
            setup.variables.extend(naming_project.map(|name| (name.to_owned(), cwd.clone())));
            setup.event = setup.event.with("cwd", cwd);
        }
        if self.after.is_some() && setup.event.get("stop_hook_active").is_some() {
            setup.event = setup.event.with("stop_hook_active", true);
        }
        if self.unsilenced {
            let silencer = pattern!(r"2> ?/dev/null|&> ?/dev/null|> ?/dev/null 2>&1");
            setup.line = silencer.replace_all(&setup.line, "").into_owned();
        }
        setup
    }
}
