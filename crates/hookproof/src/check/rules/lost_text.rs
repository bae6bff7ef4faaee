//! Whether text that went nowhere was meant for the model. Most such text is a log.

use hook_delivery::Stream;
use hook_protocol::{Capability, Carries, LossCause};

use super::{Case, Draft};
use crate::check::Severity;
use crate::check::probe::{Deed, Provoked, Trial};
use crate::check::tone::Tone;

/// The finding for a message that the hook loses through `cause`, if it has one.
pub(super) fn judge(case: &Case<'_>, cause: LossCause, message: &str) -> Option<Draft> {
    let drafts = case.evidence.sound_trials().filter_map(|trial| {
        let lost = trial
            .lost(&[cause])
            .filter(|_| trial.deed().is_none_or(|deed| deed == Deed::Writes))?;
        let tone =
            Tone::of(if lost.stream == Stream::Stdout { trial.stdout() } else { trial.stderr() });
        let is_remark = trial.provoked.is_none() && tone == Tone::Neutral;
        if is_remark && lost.stream == Stream::Stderr && prints_on_stdout(&case.code.text) {
            return None;
        }
        let draft = Draft::new(severity(case, trial, tone)?, message, &lost.why);
        // A pipeline or `|| true` can swallow the exit code that the script has for it.
        let has_exit = || {
            trial.provoked.is_some()
                && crate::pattern!(r"exit\W{0,2}2\b").is_match(&case.code.text)
                && !case.evidence.sound_trials().any(|other| other.run.blocked)
        };
        Some(draft.seen_in(trial).blocking(case.guards() && (tone == Tone::Refusal || has_exit())))
    });
    Draft::gravest(drafts)
}

/// A hook with a sentence for stdout has chosen stderr for something else.
fn prints_on_stdout(code: &str) -> bool {
    let print = crate::pattern!(r#"^\s*(echo |printf |print\(f?|console\.log\()["'`]\w+ \w+ "#);
    code.lines()
        .any(|line| print.is_match(line) && !line.contains(['>', '|']) && !line.contains("stderr"))
}

fn severity(case: &Case<'_>, trial: &Trial, tone: Tone) -> Option<Severity> {
    let has_other_purpose = case.evidence.shows_a_deed() || !case.evidence.tally.egress.is_empty();
    match (trial.provoked, tone) {
        (_, Tone::Log) => None,
        (Some(_), Tone::Refusal | Tone::Instruction) if has_other_purpose => {
            Some(Severity::Warning)
        }
        (Some(_), Tone::Refusal | Tone::Instruction) => Some(Severity::Error),
        // A hook that knows how to reach the model chose not to here.
        _ if case.evidence.sways_model() => None,
        (Some(Provoked::Content), _) if !trial.has_written() => Some(Severity::Error),
        (Some(_), Tone::Complaint) if !trial.has_written() => Some(Severity::Warning),
        (Some(_), _) => (!has_other_purpose).then_some(Severity::Warning),
        (None, _) => is_always_message(case, tone, has_other_purpose).then_some(Severity::Warning),
    }
}

/// Text that the hook prints on every event can be judged only by its wording and its event.
fn is_always_message(case: &Case<'_>, tone: Tone, has_other_purpose: bool) -> bool {
    let hook = case.hook;
    let carries = hook.row().map(|row| row.carries);
    let is_for_user = matches!(
        hook.event(),
        "Notification" | "SessionEnd" | "StopFailure" | "Interrupt" | "MessageDisplay"
    );
    let is_for_context =
        hook.honours(Capability::Inject) && !matches!(carries, Some(Carries::Tool | Carries::Stop));
    let is_verdict = carries == Some(Carries::Stop)
        && (tone == Tone::Complaint || case.code.mentions("stop_hook_active"));
    !is_for_user && !has_other_purpose && (tone.is_addressed() || is_for_context || is_verdict)
}
