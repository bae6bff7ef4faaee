//! The hooks that an event is fired at: one command, or those that a project configures.

use std::path::{Path, PathBuf};
use std::time::Duration;

use adapters::Harness;
use hook_protocol::{Handler, HookInput};
use run_hook::HookOptions;

use crate::launch::{self, Sandbox};
use crate::project::{Hook, Project, is_line_of};

/// A command line, and how to run it.
pub(crate) type Launch = (String, HookOptions<'static>);

/// One hook to fire an event at.
#[derive(Debug, Clone)]
pub(crate) enum Member<'a> {
    /// A command that is in no config.
    Command { harness: &'static Harness, project: &'a Path, sandbox: &'a Sandbox, handler: Handler },
    /// A hook of the project.
    Configured(Hook<'a>),
}

/// The command hooks that `harness` loads from `project` for `event`, in the order of the config.
///
/// With `part`, only those whose command has that text. Without it, those of a skill, an agent or a
/// package are left out, since they only apply while that is in use.
pub(crate) fn configured<'a>(
    project: &'a Project,
    harness: &Harness,
    event: &str,
    part: Option<&str>,
) -> Vec<Member<'a>> {
    let is_wanted = |hook: &Hook<'_>| match part {
        Some(part) => hook.command().contains(part),
        None => !hook.is_in_front_matter() && hook.file.start_folder == Path::new(""),
    };
    project
        .hooks()
        .filter(|hook| hook.harness.name() == harness.name())
        .filter(|hook| harness.is_same_event(hook.event(), event))
        .filter(|hook| hook.is_runnable() && is_wanted(hook))
        .map(Member::Configured)
        .collect()
}

/// Fails unless hooks can be confined here.
pub(crate) fn ensure_confinement() -> anyhow::Result<()> {
    let support = run_script::confinement_support();
    anyhow::ensure!(
        support.rung.is_some(),
        "cannot confine hooks here; for hooks that you trust, pass --trusted\n{support}"
    );
    Ok(())
}

impl Member<'_> {
    pub(crate) fn handler(&self) -> &Handler {
        match self {
            Self::Command { handler, .. } => handler,
            Self::Configured(hook) => &hook.config.handler,
        }
    }

    pub(crate) fn plugin_root(&self) -> Option<PathBuf> {
        match self {
            Self::Command { .. } => None,
            Self::Configured(hook) => hook.session(hook.project).plugin_root.map(PathBuf::from),
        }
    }

    pub(crate) fn is_in_front_matter(&self) -> bool {
        matches!(self, Self::Configured(hook) if hook.is_in_front_matter())
    }

    /// Whether `firing`, in a real harness, is a start of this hook.
    pub(crate) fn is_started_in(&self, firing: &run_harness::Firing) -> bool {
        match self {
            Self::Command { handler, .. } => {
                firing.command.as_ref().is_some_and(|line| is_line_of(&handler.command, line))
            }
            Self::Configured(hook) => hook.is_started_in(firing),
        }
    }

    /// How to start it on `event`. It is cut off at its own deadline, or after `patience`.
    pub(crate) fn launch(&self, event: &HookInput, trusted: bool, patience: Duration) -> Launch {
        let (harness, line, mut options) = match self {
            Self::Command { harness, project, sandbox, handler } => {
                let session = launch::session(project);
                let mut options = HookOptions::new()
                    .harness(harness)
                    .handler(handler.clone())
                    .cwd(event.text("cwd").unwrap_or(&session.project))
                    .script(|script| script.project(project));
                if !trusted {
                    options =
                        sandbox.confine(options, launch::session_files(harness, event, &session));
                }
                (*harness, handler.command.clone(), options)
            }
            Self::Configured(hook) => {
                let session = hook.session(hook.project);
                let event = &hook.harness.respell(event, hook.event());
                let options = if trusted {
                    hook.options(event, &session)
                } else {
                    hook.confined_options(event, &session)
                };
                (
                    hook.harness,
                    hook.shell_line(event, &session),
                    options.configured_for(hook.event()),
                )
            }
        };
        if let Some(root) = self.plugin_root() {
            options = options.plugin_root(root);
        }
        let deadline = self.handler().deadline(&harness.protocol);
        (line, options.timeout(deadline.map_or(patience, |deadline| deadline.min(patience))))
    }
}
