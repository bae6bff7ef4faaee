//! A report as a table, with examples of what went wrong.

use std::collections::BTreeMap;
use std::fmt;

use super::{GuardOutcome, GuardReport, GuardResult};
use crate::text::excerpt;

/// How many cases of one category each list shows, unless all are asked for.
const EXAMPLES: usize = 2;

/// How many different reasons are shown.
const NOTES: usize = 5;

impl GuardReport {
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
        let width = rows
            .iter()
            .map(|(name, _)| excerpt(name).chars().count())
            .fold("category".len(), usize::max);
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
            let cure = "Check that it starts, and that it is given its condition.";
            writeln!(f, "\nThe guard blocks everything. {cure}")?;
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
