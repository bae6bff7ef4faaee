//! A hook that takes a string from its event with the JSON quotes still on it.

use super::{Case, Draft, Rule};
use crate::check::{Effect, Severity};

pub(super) const RULE: Rule = Rule { id: "jq-output-quoted", effect: Effect::MisreadsEvent, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let trials = &case.evidence.trials;
    let keeps_quotes = crate::pattern!(
        r#"\bjq +['"]?\.(tool_name|source|tool_input\.(file_path|command))"#,
        r#"( // [\w"]+)?['"]?( <<< *\S+)? *\)"#,
    );
    if trials.iter().any(|trial| trial.deed().is_some()) || !keeps_quotes.is_match(&case.code.text)
    {
        return None;
    }
    let message =
        "`jq` without `-r` prints the value with its quotes, so the hook's test never holds";
    Some(Draft::new(Severity::Warning, message, "use `jq -r`").seen_in(trials.last()?))
}
