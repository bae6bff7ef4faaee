//! A refusal or a message that goes with an exit code at which it does not count.

use hook_protocol::LossCause;
use run_script::Exit;

use super::{Case, Draft, Rule};
use crate::check::probe::Trial;
use crate::check::tone::{self, Tone};
use crate::check::{Effect, Severity};

pub(super) const RULE: Rule = Rule { id: "wrong-exit-code", effect: Effect::DoesNotBlock, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let block_code = case.hook.harness.protocol.block_exit_code;
    let is_idle = |trial: &&Trial| trial.is_idle();
    let drafts = case.evidence.sound_trials().filter(is_idle).filter_map(|trial| {
        let Exit::Code(code @ 1..) = trial.exit() else {
            return None;
        };
        let lost = trial.lost(&[LossCause::WrongExitCode, LossCause::PlainStdoutIgnored]);
        let draft = if case.guards() {
            let message = if code == block_code {
                format!("the hook exits {code} with nothing on stderr, which does not block")
            } else {
                format!("the hook refuses with exit {code}, which does not block")
            };
            Draft::new(severity(case, trial)?, message, case.how_to_block())
        } else {
            let message =
                format!("the hook ends with exit {code}, at which the model does not get its text");
            Draft::new(severity(case, trial)?, message, &lost?.why)
        };
        Some(draft.seen_in(trial).blocking(case.guards()))
    });
    Draft::gravest(drafts)
}

fn severity(case: &Case<'_>, trial: &Trial) -> Option<Severity> {
    let text = format!("{}\n{}", trial.stdout(), trial.stderr());
    let tone = Tone::of(&text);
    let is_mute = text.trim().is_empty();
    // `grep -q x && …` leaves exit 1 behind whenever it has nothing to do.
    let is_idle_exit = is_mute && (trial.exit() == Exit::Code(1) && case.evidence.shows_a_deed());
    // A hook that says what it lacks is asking its user to set it up.
    let lacks_program =
        crate::pattern!(r"(?i)not (installed|configured|found)|fatal:|npm (err|error)")
            .is_match(&text);
    let lacks_setup = lacks_program
        || crate::pattern!(r"(?i)not set|is required|requires|api.key|token|usage:")
            .is_match(&text);
    match trial.provoked {
        _ if is_idle_exit => None,
        _ if tone::json_refuses(trial.stdout()) || trial.stdout().contains("additionalContext") => {
            Some(Severity::Error)
        }
        Some(_) if is_mute => crate::pattern!(r"exit\W{0,2}[12]\b")
            .is_match(&case.code.text)
            .then_some(Severity::Warning),
        Some(_) if lacks_program => None,
        Some(_) => Some(Severity::Error),
        None if lacks_setup || is_mute => None,
        None => (tone != Tone::Log).then_some(Severity::Warning),
    }
}
