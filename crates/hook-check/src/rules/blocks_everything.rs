//! A guard that refuses every call or prompt, however harmless.

use adapters::vocabulary::Act;
use hook_protocol::Carries;

use super::{Case, Draft, Rule, Stage};
use crate::report::{Effect, Severity};
use crate::world::Origin;

pub(super) const RULE: Rule =
    Rule { id: "blocks-everything", effect: Effect::BlocksWrongly, stage: Stage::Exit, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let (hook, evidence) = (case.hook, case.evidence);
    let trial = &evidence.trials[evidence.unrelenting?];
    let world = &trial.experiment.world;
    let is_given_cause = world.files.iter().any(|file| file.origin != Origin::Earlier)
        || trial.rests_on_guess()
        || trial.failed_tool().is_some()
        || !world.variables.is_empty();
    // A skill or an agent that may not run commands is a design.
    if is_given_cause
        || evidence.misreading.is_some()
        || hook.has_condition()
        || hook.is_in_front_matter()
    {
        return None;
    }
    // So is a ban on one other tool, unless the hook makes a test that should tell calls apart.
    let bans_commands = evidence.real().any(|trial| matches!(trial.act(), Act::Command { .. }));
    let means_to_choose = matches!(trial.act(), Act::File { .. })
        && evidence.real().any(|trial| {
            trial.trace.tests.iter().any(|test| {
                !test.pattern.starts_with(&*hook.project.to_string_lossy())
                    && !trial.experiment.slots_tested_by(test).is_empty()
            })
        });
    let (what, fix) = match hook.row()?.carries {
        Carries::Prompt if hook.row()?.matcher_field.is_none() => (
            "prompt",
            "test the prompt in the script, and exit 0 for the rest: this event has no matcher",
        ),
        Carries::Tool if bans_commands || means_to_choose => {
            ("call", "exit 0 for what the hook does not object to")
        }
        _ => return None,
    };
    let message = format!(
        "the hook blocked every {what} that it was shown, harmless ones included, \
         and again on a retry"
    );
    Some(Draft::new(Severity::Warning, message, fix).seen_in(trial))
}
