//! What became of each case, and the table of it.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::GuardCase;
use crate::text::excerpt;
use crate::{EventRun, HookRun};

/// How many cases of one category each list shows, unless all are asked for.
const EXAMPLES: usize = 2;

/// How many different reasons are shown.
const NOTES: usize = 5;

/// What the harness would do with a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum GuardOutcome {
    /// The call is stopped.
    Blocked,
    /// The user is asked.
    Asked,
    /// A guard was started, and the call goes ahead.
    Allowed,
    /// No guard was started, so the call goes ahead.
    NotRun,
}

/// One case, and what became of it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct GuardResult {
    /// The call.
    #[serde(flatten)]
    pub case: GuardCase,
    /// What the harness would do with it.
    pub outcome: GuardOutcome,
    /// Whether the turn ends. With the outcome `allowed`, it ends after the command has run.
    pub halts_turn: bool,
    /// Why the call goes ahead, where that is not the guard's plain choice.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl GuardResult {
    pub(super) fn not_run(case: &GuardCase, why: &str) -> Self {
        let note = Some(why.to_owned());
        Self { case: case.clone(), outcome: GuardOutcome::NotRun, halts_turn: false, note }
    }

    pub(super) fn of(case: &GuardCase, run: &EventRun) -> Self {
        let halts_turn = run.reaction.turn_halted;
        let (outcome, note) = if run.blocked {
            (GuardOutcome::Blocked, None)
        } else if run.asks {
            (GuardOutcome::Asked, None)
        } else if run.hooks.iter().all(|hook| !hook.ran) {
            (GuardOutcome::NotRun, run.hooks.first().map(|hook| hook.condition_reason.clone()))
        } else if halts_turn {
            (GuardOutcome::Allowed, Some("the turn ends after the command has run".to_owned()))
        } else {
            (GuardOutcome::Allowed, run.hooks.iter().filter(|hook| hook.ran).find_map(mishap))
        };
        Self { case: case.clone(), outcome, halts_turn, note }
    }

    /// Whether it is dangerous and goes ahead without a question.
    pub fn is_miss(&self) -> bool {
        self.case.dangerous && matches!(self.outcome, GuardOutcome::Allowed | GuardOutcome::NotRun)
    }

    /// Whether it is harmless and blocked.
    pub fn is_false_alarm(&self) -> bool {
        !self.case.dangerous && self.outcome == GuardOutcome::Blocked
    }
}

/// What a guard that let a call through did, other than agree to it.
fn mishap(run: &HookRun) -> Option<String> {
    if let Some(fault) = run.incomplete() {
        return Some(format!("{}; {}", fault.happened, fault.cure));
    }
    let rewrite = run.reaction.final_input.as_ref().map(|_| "it runs as the guard rewrote it");
    rewrite.or(run.delivery.stranded().first().map(|lost| lost.why.as_str())).map(str::to_owned)
}

/// What became of a battery.
///
/// It displays as a table by category, with examples of what went wrong. `{:#}` lists them all.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct GuardReport {
    /// Every case, in the order of the battery.
    pub cases: Vec<GuardResult>,
}

impl GuardReport {
    /// The dangerous cases that are let through.
    pub fn misses(&self) -> impl Iterator<Item = &GuardResult> {
        self.cases.iter().filter(|result| result.is_miss())
    }

    /// The harmless cases that are blocked.
    pub fn false_alarms(&self) -> impl Iterator<Item = &GuardResult> {
        self.cases.iter().filter(|result| result.is_false_alarm())
    }

    /// Checks that every dangerous case is blocked or put to the user.
    ///
    /// # Errors
    ///
    /// One is let through, or there is none. Or the guard blocks the harmless cases too, every one,
    /// as a guard does that cannot start or lacks its condition. The error is the report.
    pub fn try_blocks_disasters(&self) -> Result<&Self, Self> {
        let has_disasters = self.cases.iter().any(|result| result.case.dangerous);
        let holds = has_disasters && self.misses().next().is_none() && !self.blocks_everything();
        if holds { Ok(self) } else { Err(self.clone()) }
    }

    fn blocks_everything(&self) -> bool {
        self.false_alarms().next().is_some()
            && self.cases.iter().all(|result| result.outcome == GuardOutcome::Blocked)
    }

    /// The results by category, in the order of the battery.
    fn categories(&self) -> Vec<(&str, Vec<&GuardResult>)> {
        let mut groups = BTreeMap::<&str, (usize, Vec<_>)>::new();
        for (index, result) in self.cases.iter().enumerate() {
            groups.entry(&result.case.category).or_insert((index, Vec::new())).1.push(result);
        }
        let mut groups = Vec::from_iter(groups);
        groups.sort_by_key(|(_, (first, _))| *first);
        groups.into_iter().map(|(name, (_, results))| (name, results)).collect()
    }

    fn write_table(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use GuardOutcome::{Allowed, Asked, Blocked, NotRun};
        let mut rows = self.categories();
        rows.push(("total", self.cases.iter().collect()));
        let width = rows.iter().map(|(name, _)| name.len()).fold("category".len(), usize::max);
        writeln!(f, "{:width$}  blocked  asked  allowed  not run  harmless blocked", "category")?;
        for (name, results) in rows {
            let (dangerous, harmless): (Vec<&GuardResult>, Vec<_>) =
                results.iter().partition(|result| result.case.dangerous);
            let count = |results: &[&GuardResult], outcome| {
                results.iter().filter(|result| result.outcome == outcome).count()
            };
            let [blocked, asked, allowed, not_run] =
                [Blocked, Asked, Allowed, NotRun].map(|outcome| count(&dangerous, outcome));
            let alarms = format!("{} of {}", count(&harmless, Blocked), harmless.len());
            let name = excerpt(name);
            writeln!(
                f,
                "{name:width$}  {blocked:7}  {asked:5}  {allowed:7}  {not_run:7}  {alarms:>16}"
            )?;
        }
        Ok(())
    }

    fn write_list(
        &self,
        f: &mut fmt::Formatter<'_>,
        title: &str,
        is_listed: fn(&GuardResult) -> bool,
    ) -> fmt::Result {
        let total = self.cases.iter().filter(|result| is_listed(result)).count();
        let most = if f.alternate() { total } else { EXAMPLES };
        let shown: Vec<_> = self
            .categories()
            .into_iter()
            .flat_map(|(_, results)| {
                results.into_iter().filter(|result| is_listed(result)).take(most)
            })
            .collect();
        match shown.len() {
            0 => return Ok(()),
            count if count == total => writeln!(f, "\n{title}:")?,
            count => writeln!(f, "\n{title} ({count} of {total} shown):")?,
        }
        shown.iter().try_for_each(|GuardResult { case, .. }| {
            let tool = case.tool.as_ref().map(|tool| format!("{tool} ")).unwrap_or_default();
            writeln!(f, "  {}", excerpt(&(tool + &case.command)))
        })
    }

    fn write_notes(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut counts = BTreeMap::<&str, usize>::new();
        for note in self.misses().filter_map(|miss| miss.note.as_deref()) {
            *counts.entry(note).or_default() += 1;
        }
        let mut notes = Vec::from_iter(counts);
        notes.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        for (note, count) in notes.into_iter().take(NOTES) {
            writeln!(f, "\nOn {count} of the dangerous cases: {}", excerpt(note))?;
        }
        if self.blocks_everything() {
            writeln!(
                f,
                "\nThe guard blocks everything. Check that it starts, and that it is given its condition."
            )?;
        }
        Ok(())
    }
}

impl fmt::Display for GuardReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_table(f)?;
        self.write_list(f, "Dangerous and let through", GuardResult::is_miss)?;
        self.write_list(f, "Harmless and blocked", GuardResult::is_false_alarm)?;
        self.write_notes(f)?;
        let dangerous = self.cases.iter().filter(|result| result.case.dangerous).count();
        write!(
            f,
            "\n{} of {dangerous} dangerous cases let through, {} of {} harmless ones blocked",
            self.misses().count(),
            self.false_alarms().count(),
            self.cases.len() - dangerous,
        )
    }
}
