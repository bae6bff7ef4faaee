//! A command that takes its event from a variable that no harness sets.

use super::{Case, Draft, Rule};
use crate::check::stimuli::is_phantom_variable;
use crate::check::{Effect, Severity};

pub(super) const RULE: Rule = Rule { id: "variable-not-set", effect: Effect::MisreadsEvent, judge };

/// This needs no run, so it also finds the fault where the program in the command is not installed.
fn judge(case: &Case<'_>) -> Option<Draft> {
    let hook = case.hook;
    let reads_stdin = crate::pattern!(r"\bjq\b|stdin|\bcat\b *[)|]|\bread\b|readFileSync\(0")
        .is_match(&case.code.text);
    if reads_stdin
        || case
            .evidence
            .sound_trials()
            .any(|trial| trial.provoked.is_some() && trial.deed().is_some())
    {
        return None;
    }
    let mut names = crate::pattern!(r"\$\{?([A-Z][A-Z_]+)")
        .captures_iter(hook.command())
        .map(|found| found[1].to_owned());
    let is_set = |name: &str| {
        hook.command().contains(&format!("{name}="))
            || hook.file.env.iter().any(|(set, _)| set == name)
    };
    let name = names.find(|name| is_phantom_variable(name) && !is_set(name))?;
    let message = format!("the command uses ${name}, which {} does not set", hook.harness.title);
    Some(Draft::new(
        Severity::Warning,
        message,
        "read the event as JSON from stdin, for instance with `jq -r .tool_input.file_path`",
    ))
}
