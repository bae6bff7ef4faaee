//! Having each hook of a project judged.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use hook_check::lab::LabError;
use hook_check::{Assessment, Examiner, Locator};
use rayon::prelude::*;

use super::cache::{Attempt, Cache, Neighbour, Slot};
use super::http::LocalServer;
use super::ignore::Ignores;
use super::lab::{HookLab, Shared};
use crate::project::Hook;

/// What is needed to assess the hooks of one project.
pub(super) struct Assessor<'a> {
    pub(super) examiner: &'a Examiner<'a>,
    pub(super) shared: &'a Shared<'a>,
    pub(super) locator: &'a Locator<'a>,
    pub(super) ignores: &'a Ignores,
    pub(super) cache: Option<&'a Cache<'a>>,
    /// How long to wait for the server of an `http` handler, if events may be sent to it.
    pub(super) http_patience: Option<Duration>,
}

/// A hook that has been assessed. A later one may have to run it again for what it leaves.
struct Assessed<'a> {
    hook: Hook<'a>,
    /// Its place among the hooks of the project.
    index: usize,
    result: Mutex<(Assessment, Neighbour)>,
}

impl Assessed<'_> {
    fn into_assessment(self) -> Assessment {
        self.result.into_inner().unwrap_or_else(PoisonError::into_inner).0
    }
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
        let mut order: Vec<_> = hooks.iter().copied().enumerate().collect();
        order.sort_by_key(|(_, hook)| hook.moment());
        let mut done = Vec::new();
        for moment in order.chunk_by(|(_, left), (_, right)| left.moment() == right.moment()) {
            let latest = moment.par_iter().with_max_len(1).map(|&(index, hook)| {
                let result = Mutex::new(self.one(hook, &done)?);
                on_done();
                Ok(Assessed { hook, index, result })
            });
            let latest: Result<Vec<_>, LabError> = latest.collect();
            done.extend(latest?);
        }
        done.sort_by_key(|assessed| assessed.index);
        Ok(done.into_iter().map(Assessed::into_assessment).collect())
    }

    fn one(
        &self,
        hook: Hook<'_>,
        done: &[Assessed<'_>],
    ) -> Result<(Assessment, Neighbour), LabError> {
        let lab = HookLab { hook, shared: self.shared };
        let neighbours = neighbours(hook, done);
        let footprints: Vec<_> = neighbours.iter().map(|it| &*it.footprint).collect();
        let excuse = self.excuse(hook);
        // The scripts of a hook that is not run are read all the same, and another may share them.
        if excuse.is_some()
            && let Some(cache) = self.cache
        {
            cache.await_tick();
        }
        let assessment = if hook.config.url().is_some() && hook.config.dropped.is_none() {
            self.http_handler(&lab)?
        } else if let Some(cache) = self.cache.filter(|_| excuse.is_none()) {
            let slot = cache.slot(&lab, &neighbours);
            if let Some(slot) = &slot
                && let Some(known) = cache.recall(slot, *hook, &neighbours, self.locator)
            {
                return Ok(known);
            }
            run_beside_cached(cache, &lab, done, slot.as_ref())?
        } else {
            self.examiner.assess(*hook, &lab, &footprints, excuse)?
        };
        let left = Neighbour::new(assessment.footprint.clone());
        Ok((assessment, left))
    }

    fn http_handler(&self, lab: &HookLab<'_>) -> Result<Assessment, LabError> {
        let hook = lab.hook;
        let server = self.server(hook);
        let excuse = server.as_ref().err().cloned().unwrap_or_default();
        let mut assessment = self.examiner.assess(*hook, lab, &[], Some(excuse))?;
        if let Ok(server) = server {
            assessment.ask_server(*hook, &server, &hook.session(hook.project), self.locator);
        }
        Ok(assessment)
    }

    /// The server of an `http` handler, or why it is not asked.
    fn server(&self, hook: Hook<'_>) -> Result<LocalServer, String> {
        if let Some(excuse) = self.ignored(hook) {
            return Err(excuse);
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
            self.ignored(hook)
        }
    }

    /// The excuse of a hook that `hookproof.toml` sets aside.
    fn ignored(&self, hook: Hook<'_>) -> Option<String> {
        let reason = self.ignores.skips(hook, &self.locator.source_of(*hook))?;
        Some(format!("ignored: {reason}"))
    }
}

/// The hooks of the same file as `hook` that come earlier in a session.
fn earlier<'a, 'b>(hook: Hook<'_>, done: &'a [Assessed<'b>]) -> Vec<&'a Assessed<'b>> {
    let is_earlier = |other: &&Assessed<'_>| {
        std::ptr::eq(other.hook.file, hook.file) && other.hook.moment() < hook.moment()
    };
    done.iter().filter(is_earlier).collect()
}

fn neighbours(hook: Hook<'_>, done: &[Assessed<'_>]) -> Vec<Neighbour> {
    let results = earlier(hook, done).into_iter().map(|other| other.result.lock());
    results.map(|result| result.unwrap_or_else(PoisonError::into_inner).1.clone()).collect()
}

/// Assesses the hook of `lab` by runs. If it needs a file of a neighbour whose verdict came from
/// the cache, that neighbour is run first.
fn run_beside_cached(
    cache: &Cache<'_>,
    lab: &HookLab<'_>,
    done: &[Assessed<'_>],
    slot: Option<&Slot>,
) -> Result<Assessment, LabError> {
    loop {
        let giver = match cache.assess(lab, &neighbours(lab.hook, done), slot)? {
            Attempt::Done(assessment) => return Ok(*assessment),
            Attempt::Lacks(place) => earlier(lab.hook, done)[place],
        };
        // Locks are only ever taken from a later hook to an earlier one.
        let mut result = giver.result.lock().unwrap_or_else(PoisonError::into_inner);
        if !result.1.has_texts {
            let lab = HookLab { hook: giver.hook, shared: lab.shared };
            let assessment = run_beside_cached(cache, &lab, done, None)?;
            let left = result.1.with_texts(assessment.footprint.clone());
            *result = (assessment, left);
        }
    }
}
