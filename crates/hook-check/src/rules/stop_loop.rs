//! A Stop hook that never lets the turn end.

use adapters::vocabulary::Fact;
use hook_protocol::Quirk;

use super::{Case, Draft, Rule, Stage};
use crate::report::{Effect, Severity};
use crate::trial::Trigger;
use crate::world::Origin;

pub(super) const RULE: Rule =
    Rule { id: "stop-loop", effect: Effect::BlocksWrongly, stage: Stage::Logic, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let trial = &case.evidence.trials[case.evidence.unrelenting?];
    let field = case.hook.harness.field(Fact::AlreadyBlocked, trial.event())?;
    let world = &trial.experiment.world;
    let counts = crate::text::contains_any(
        &case.code.text.to_lowercase(),
        "count|attempt|iteration|max_|retr|limit",
    );
    let keeps_count = trial.writes().next().is_some() && counts;
    let tries_to_relent =
        case.code.text.to_lowercase().replace('_', "").contains(&field.replace('_', ""));
    let can_be_cleared =
        case.neighbours.iter().any(|it| it.removes_files) || world.has_files_of(Origin::MadeUp);
    let severity = match trial.trigger {
        _ if keeps_count || trial.rests_on_guess() => Severity::Note,
        None => Severity::Error,
        Some(Trigger::State) if can_be_cleared || !world.variables.is_empty() => Severity::Note,
        Some(Trigger::State) => Severity::Warning,
        // A hook that blocks only while there is a flaw to mend relents once that is done.
        Some(_) if !tries_to_relent => Severity::Note,
        Some(_) => Severity::Warning,
    };
    let limit = case.hook.row()?.quirks.iter().find_map(|quirk| match quirk {
        Quirk::VetoLimit(limit) => Some(limit),
        _ => None,
    });
    let cost = match limit {
        Some(limit) => format!("the turn goes on until the harness gives up, after {limit} blocks"),
        None => "the turn cannot end by itself".to_owned(),
    };
    let message = format!("the hook blocks again when `{field}` is true, so {cost}");
    let fix = format!("exit 0 without output when the event's `{field}` is true");
    Some(Draft::new(severity, message, fix).seen_in(trial))
}
