//! A formatter that is started without the flag with which it writes the file.

use super::{Case, Draft, Rule, Stage};
use crate::report::{Effect, Severity};
use crate::tools::Purpose;

pub(super) const RULE: Rule = Rule {
    id: "formatter-does-not-write",
    effect: Effect::Undelivered,
    stage: Stage::Logic,
    judge,
};

fn judge(case: &Case<'_>) -> Option<Draft> {
    case.evidence.sound().filter(|trial| trial.is_idle()).find_map(|trial| {
        let mut tools = trial.trace.tools();
        let (tool, start) = tools.find(|(tool, _)| tool.purpose() == Purpose::PrintsFormatted)?;
        let path = trial.experiment.path()?;
        let names_file = tool.arguments.iter().any(|it| std::path::Path::new(it).ends_with(path));
        // The hook may keep what the formatter prints, to compare it or to write it itself.
        let line = case.code.line(start.location).replace("2>&1", "").replace("||", "");
        let is_kept =
            line.replace("> /dev/null", "").replace(">/dev/null", "").contains(['>', '|'])
                || line.contains("=$(")
                || line.contains("capture_output") && case.code.mentions("stdout");
        if !names_file || is_kept || trial.changes_target() {
            return None;
        }
        let message =
            format!("`{}` prints the formatted file, and leaves it as it is", tool.title());
        let draft = Draft::new(Severity::Error, message, format!("pass `{}`", tool.write_flag()?));
        Some(draft.seen_in(trial).caused_at(Some(start.location)))
    })
}
