//! Assertions on what the harness makes of a hook.

use hook_delivery::HookDelivery;
use hook_protocol::Decision;
use run_script::Exit;

use super::{Checked, Fault};
use crate::HookRun;
use crate::text::excerpt;

/// A hook that the harness would not start passes none of these, nor does one that was sent an
/// event which the harness does not have.
///
/// ```
/// use run_hook::{Events, HookOptions, run_hook};
///
/// let event = Events::new().event("PostToolUse");
/// let lint = |command| run_hook(command, &event, &HookOptions::new());
/// lint("echo 2 problems >&2; exit 2")?.assert_delivered().assert_model_gets("2 problems");
/// assert!(lint("echo 2 problems >&2")?.try_delivered().is_err());
/// # Ok::<(), run_hook::Error>(())
/// ```
impl HookRun {
    /// Checks that the hook was started and came to an answer.
    ///
    /// # Errors
    ///
    /// It was not started, was killed, or failed with an exit code that the harness passes over.
    pub fn try_completed(&self) -> Checked<'_> {
        self.unless(self.incomplete(), "run to its end")
    }

    /// Checks that the action is stopped.
    ///
    /// # Errors
    ///
    /// The action happens, or the event guards none.
    pub fn try_blocked(&self) -> Checked<'_> {
        self.unless((!self.blocked).then(|| self.why_not_blocked()), "block")
    }

    /// Checks that the hook looked at the action and let it through.
    ///
    /// # Errors
    ///
    /// It blocked, asked or ended the turn; or it allowed nothing, as it did not complete.
    pub fn try_allowed(&self) -> Checked<'_> {
        let asks = || {
            (self.decision == Some(Decision::Ask)).then(|| {
                Fault::new("it asks the user", "narrow the test that leads to the question")
            })
        };
        let fault = self.incomplete().or_else(|| self.intervention()).or_else(asks);
        self.unless(fault, "allow the action")
    }

    /// Checks that text of the hook reaches the model, other than as the reason for a block.
    ///
    /// # Errors
    ///
    /// The verdict is any other, `unknown` included.
    pub fn try_delivered(&self) -> Checked<'_> {
        let is_delivered = matches!(self.delivery, HookDelivery::Delivered { .. });
        self.unless((!is_delivered).then(|| self.why_not_told()), "get its text to the model")
    }

    /// Checks that `text` reaches the model, as a message or as the reason for a block.
    ///
    /// # Errors
    ///
    /// The model gets other text, or none.
    pub fn try_model_gets(&self, text: &str) -> Checked<'_> {
        let told = &self.reaction.model_text;
        let fault = if told.iter().any(|told| told.contains(text)) {
            None
        } else if told.is_empty() {
            Some(self.why_not_told())
        } else {
            Some(Fault::new(
                format!("the model gets `{}`", excerpt(&told.join("\n"))),
                self.stranded_cure().unwrap_or("change the hook's text, or the expected one"),
            ))
        };
        self.unless(fault, format!("tell the model `{}`", excerpt(text)))
    }

    /// Checks that the hook completed, stopped nothing and addressed nothing to the model.
    ///
    /// # Errors
    ///
    /// It did any of that, or printed text that went nowhere.
    pub fn try_silent(&self) -> Checked<'_> {
        let speaks = || {
            (self.delivery != HookDelivery::Silent).then(|| {
                let happened =
                    format!("it printed text, whose verdict is `{}`", self.delivery.kind());
                Fault::new(happened, "print nothing for this event")
            })
        };
        let fault = self.incomplete().or_else(|| self.intervention()).or_else(speaks);
        self.unless(fault, "stay silent")
    }

    /// Why the hook came to no answer, if it did not.
    pub(crate) fn incomplete(&self) -> Option<Fault> {
        if !self.ran {
            return Some(Fault::new(
                format!("the harness would not start it: {}", excerpt(&self.condition_reason)),
                "send an event that its matcher and condition admit, or widen them",
            ));
        }
        let was_heard = self.blocked || self.halts_turn || !self.reaction.model_text.is_empty();
        Some(match self.script.exit {
            Exit::TimedOut | Exit::Cancelled => Fault::new(
                "it was cut off before it answered",
                "make it faster, or give it more time",
            ),
            Exit::Signal(signal) => {
                Fault::new(format!("it died of signal {signal}"), "mend the crash")
            }
            Exit::Code(126 | 127) => Fault::new(
                "the shell could not start a program that it names",
                "check the path, the executable bit and the interpreter line",
            ),
            Exit::Code(code) if code == 0 || was_heard => return None,
            Exit::Code(code) if code == self.block_exit_code => Fault::new(
                format!("its exit {code} has no effect on {}", excerpt(&self.event)),
                self.stranded_cure()
                    .unwrap_or("give a reason on stderr, on an event that takes one"),
            ),
            Exit::Code(code) => Fault::new(
                format!("it failed with exit {code}, which the harness passes over"),
                format!("exit 0 when all is well, and {} to object", self.block_exit_code),
            ),
        })
    }

    pub(crate) fn why_not_blocked(&self) -> Fault {
        let deny = format!(
            "exit {} with a reason on stderr, or print a deny decision",
            self.block_exit_code
        );
        let is_measured = !matches!(self.delivery, HookDelivery::Unknown { .. });
        if self.ran && is_measured && self.reaction.action_happened.is_none() {
            let happened = format!("{} guards no action", excerpt(&self.event));
            Fault::new(happened, "move the hook to an event that comes before the action")
        } else if self.halts_turn {
            Fault::new("the action happens, and the turn only ends after it", deny)
        } else if let Some(fault) = self.incomplete() {
            fault
        } else if self.decision == Some(Decision::Ask) {
            Fault::new("it asks the user, who may say yes", deny)
        } else {
            Fault::new("it lets the action through", self.stranded_cure().unwrap_or(&deny))
        }
    }

    fn intervention(&self) -> Option<Fault> {
        let happened = if self.blocked { "it blocks" } else { "it ends the turn" };
        (self.blocked || self.halts_turn)
            .then(|| Fault::new(happened, "narrow the test by which it objects"))
    }

    fn why_not_told(&self) -> Fault {
        let cure = self.stranded_cure();
        match &self.delivery {
            HookDelivery::Unknown { why, .. } => Fault::new(
                format!("there is no verdict: {}", excerpt(why)),
                "test on a measured event",
            ),
            HookDelivery::Blocked { .. } => Fault::new(
                "it stops the action or the turn",
                cure.unwrap_or("expect a block, or do not block where a message is meant"),
            ),
            HookDelivery::Undelivered { .. } | HookDelivery::Delivered { .. } => {
                Fault::new("what it printed goes nowhere", cure.unwrap_or_default())
            }
            HookDelivery::Silent => self.incomplete().unwrap_or_else(|| {
                Fault::new("it addresses nothing to the model", "check that this event triggers it")
            }),
        }
    }

    fn stranded_cure(&self) -> Option<&str> {
        self.delivery.stranded().first().map(|lost| lost.why.as_str())
    }
}
