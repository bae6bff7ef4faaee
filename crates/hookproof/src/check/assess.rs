//! Having each hook of a project judged.

use std::time::Duration;

use hook_check::lab::LabError;
use hook_check::{Assessment, Examiner, Footprint, Locator};
use rayon::prelude::*;

use super::http::LocalServer;
use super::ignore::Ignores;
use super::lab::{HookLab, Shared};
use crate::project::Hook;

/// What is needed to assess the hooks of one project.
pub(super) struct Assessor<'a> {
    pub(super) examiner: Examiner<'a>,
    pub(super) shared: &'a Shared<'a>,
    pub(super) locator: &'a Locator<'a>,
    pub(super) ignores: &'a Ignores,
    /// How long to wait for the server of an `http` handler, if events may be sent to it.
    pub(super) http_patience: Option<Duration>,
}

impl Assessor<'_> {
    /// Assesses `hooks`, on the threads of the current pool, and calls `on_done` after each.
    ///
    /// They go in the order of a session, so that each can be given what earlier ones leave.
    pub(super) fn all(
        &self,
        hooks: &[Hook<'_>],
        on_done: impl Fn() + Sync,
    ) -> Result<Vec<Assessment>, LabError> {
        let mut order: Vec<_> = (0..hooks.len()).collect();
        order.sort_by_key(|index| hooks[*index].moment());
        let mut assessed: Vec<(usize, Assessment)> = Vec::new();
        for moment in order.chunk_by(|left, right| hooks[*left].moment() == hooks[*right].moment())
        {
            let assess = |index: &usize| {
                let hook = hooks[*index];
                let earlier = assessed
                    .iter()
                    .filter(|(other, _)| std::ptr::eq(hooks[*other].file, hook.file));
                let neighbours: Vec<_> = earlier.map(|(_, it)| &it.footprint).collect();
                let assessment = self.one(hook, &neighbours)?;
                on_done();
                Ok((*index, assessment))
            };
            let latest: Result<Vec<_>, _> = moment.par_iter().with_max_len(1).map(assess).collect();
            assessed.extend(latest?);
        }
        assessed.sort_by_key(|(index, _)| *index);
        Ok(assessed.into_iter().map(|(_, assessment)| assessment).collect())
    }

    fn one(&self, hook: Hook<'_>, neighbours: &[&Footprint]) -> Result<Assessment, LabError> {
        let lab = HookLab { hook, shared: self.shared };
        if hook.config.url().is_none() || hook.config.dropped.is_some() {
            return self.examiner.assess(*hook, &lab, neighbours, self.excuse(hook));
        }
        let server = self.server(hook);
        let excuse = server.as_ref().err().cloned().unwrap_or_default();
        let mut assessment = self.examiner.assess(*hook, &lab, neighbours, Some(excuse))?;
        if let Ok(server) = server {
            assessment.ask_server(*hook, &server, &hook.session(hook.project), self.locator);
        }
        Ok(assessment)
    }

    /// The server of an `http` handler, or why it is not asked.
    fn server(&self, hook: Hook<'_>) -> Result<LocalServer, String> {
        if let Some(reason) = self.ignores.skips(hook, &self.locator.source_of(*hook)) {
            return Err(format!("ignored: {reason}"));
        }
        let hint = "it is an `http` handler; --send-http tries one whose server is on loopback";
        LocalServer::of(hook, self.http_patience.ok_or(hint)?)
    }

    /// Why the hook is not run, if it is not.
    fn excuse(&self, hook: Hook<'_>) -> Option<String> {
        if !hook.is_runnable() {
            Some(format!("its type is `{}`, and only commands are run", hook.config.kind))
        } else if let Some(reason) = &hook.config.unknowable {
            Some(reason.clone())
        } else if hook.config.options.get("shell").is_some_and(|shell| shell == "powershell") {
            Some("it is written for PowerShell".to_owned())
        } else if self.shared.mode.excuse().is_some() {
            Some("hooks cannot be confined here, so only its config was checked".to_owned())
        } else {
            let reason = self.ignores.skips(hook, &self.locator.source_of(*hook))?;
            Some(format!("ignored: {reason}"))
        }
    }
}
