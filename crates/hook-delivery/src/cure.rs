//! The instruction that goes with each way of losing output.

use hook_protocol::{
    Capability, Consequence, EventCapability, Gate, HookProtocol, Loss, LossCause, Quirk, TextLimit,
};

use crate::{DeliveryFacts, Exit};

/// The best way for a hook on `event` to stop its action, as an instruction.
///
/// There is none for an event that was not measured.
pub fn how_to_block(event: &str, facts: DeliveryFacts<'_>) -> Option<String> {
    Some(Cures { event, protocol: facts.protocol, row: facts.table?.row(event)? }.stop_action())
}

/// The best way for a hook on `event` to give the model a text, as an instruction.
///
/// There is none for an event that was not measured.
pub fn how_to_tell(event: &str, facts: DeliveryFacts<'_>) -> Option<String> {
    Some(Cures { event, protocol: facts.protocol, row: facts.table?.row(event)? }.reach_model())
}

/// Words each fix in terms of what the event does honour.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Cures<'a> {
    pub(crate) event: &'a str,
    pub(crate) protocol: &'a HookProtocol,
    pub(crate) row: &'a EventCapability,
}

impl Cures<'_> {
    /// The best way to reach the model from this event.
    fn reach_model(self) -> String {
        let (event, code) = (self.event, self.protocol.block_exit_code);
        let by_context =
            format!("print {} on stdout", self.protocol.context_example.replace("EVENT", event));
        let by_exit = format!("write it to stderr and exit {code}");
        let exit_tells = self.row.block_exit.contains(&Consequence::Tell);
        let exit_only_tells = self.row.block_exit == [Consequence::Tell];
        if self.row.has(Quirk::RefusalDropsContext) {
            // A block would cost the model the result of its tool.
            return by_context;
        }
        if self.row.honours(Capability::StdoutContext) {
            "print it on stdout and exit 0".to_owned()
        } else if self.row.honours(Capability::Inject) && exit_only_tells {
            format!("{by_exit}, or {by_context}")
        } else if self.row.honours(Capability::Inject) && exit_tells {
            format!("{by_context}, or, to block, {by_exit}")
        } else if self.row.honours(Capability::Inject) {
            by_context
        } else if exit_tells {
            format!("{by_exit}, which also blocks")
        } else if let Some(example) = self.row.block_example
            && self.row.honours(Capability::Feedback)
        {
            format!("print {example} and exit 0, which also blocks")
        } else {
            format!("send it from another event, since {event} takes no text for the model")
        }
    }

    /// The way to stop the action of this event.
    fn stop_action(self) -> String {
        let event = self.event;
        if let Some(example) = self.row.block_example {
            format!("print {example} and exit 0")
        } else if self.row.block_exit.contains(&Consequence::Veto) {
            format!("write the reason to stderr and exit {}", self.protocol.block_exit_code)
        } else if self.row.gate == Some(Gate::Prompt) {
            let decision = r#""decision":{"behavior":"deny","message":"…"}"#;
            format!(r#"print {{"hookSpecificOutput":{{"hookEventName":"{event}",{decision}}}}}"#)
        } else if let Some(field) = self.protocol.halts_turn_field
            && self.row.honours(Capability::Halt)
        {
            format!(r#"print {{"{field}":false}} and exit 0"#)
        } else {
            format!("move the check to an event that can block, which {event} cannot")
        }
    }

    pub(crate) fn unread_stderr(self, exit: Exit) -> Loss {
        let cure = self.reach_model();
        if exit.is_success() {
            let why = format!("{cure}: the model never reads the stderr of a hook that exits 0");
            return Loss::new(LossCause::StderrAtSuccess, why);
        }
        let cure = if self.row.honours(Capability::Veto) { self.stop_action() } else { cure };
        let why = format!("{cure}: {} is a failure that nobody tells the model of", describe(exit));
        Loss::new(LossCause::WrongExitCode, why)
    }

    pub(crate) fn unread_plain(self, text: &str, exit: Exit) -> Loss {
        let (event, cure) = (self.event, self.reach_model());
        if has_json_line(text) {
            let why = "print the JSON alone on stdout and send all else to stderr: \
                       with other text around it, it is not read as JSON";
            Loss::new(LossCause::TextAroundJson, why)
        } else if exit == Exit::Code(self.protocol.block_exit_code)
            && !self.row.block_exit.is_empty()
        {
            if self.row.has(Quirk::ExitReasonInJson) {
                return self.reason_beside_exit();
            }
            let why =
                "write the reason to stderr: plain stdout is not read from a hook that blocks";
            Loss::new(LossCause::WrongExitCode, why)
        } else if self.row.honours(Capability::StdoutContext) {
            let why = format!("exit 0: plain stdout is not read after {}", describe(exit));
            Loss::new(LossCause::WrongExitCode, why)
        } else {
            let why = format!("{cure}: {event} does not pass plain stdout to the model");
            Loss::new(LossCause::PlainStdoutIgnored, why)
        }
    }

    pub(crate) fn stdout_after_failure(self) -> Loss {
        let (name, code) = (self.protocol.name, self.protocol.block_exit_code);
        let why = format!(
            "exit 0, or write the reason to stderr and exit {code}: \
             {name} reads stdout only from a hook that exits 0"
        );
        Loss::new(LossCause::WrongExitCode, why)
    }

    pub(crate) fn stdout_of_failed_hook(self, exit: Exit) -> Loss {
        let name = self.protocol.name;
        let why = format!("exit 0: {name} does not read stdout after {}", describe(exit));
        Loss::new(LossCause::WrongExitCode, why)
    }

    pub(crate) fn stdout_beside_exit(self) -> Loss {
        let (event, code) = (self.event, self.protocol.block_exit_code);
        let why = format!("exit 0, or use stderr: {event} does not read stdout after exit {code}");
        Loss::new(LossCause::WrongExitCode, why)
    }

    pub(crate) fn reason_beside_exit(self) -> Loss {
        let (cure, code) = (self.stop_action(), self.protocol.block_exit_code);
        let why = format!("{cure}: exit {code} blocks, but the model is not given this reason");
        Loss::new(LossCause::WrongExitCode, why)
    }

    pub(crate) fn json_beats_exit(self, exit: Exit) -> Loss {
        let (name, exit) = (self.protocol.name, describe(exit));
        let why = format!(
            "print no JSON when you {exit}, and write the reason to stderr: \
             {name} ignores the exit code of a hook whose output is JSON"
        );
        Loss::new(LossCause::BlockIgnored, why)
    }

    pub(crate) fn stderr_behind_stdout() -> Loss {
        let why = "print nothing on stdout when you block: stderr is read only if stdout is blank";
        Loss::new(LossCause::Displaced, why)
    }

    pub(crate) fn ignored_context(self) -> Loss {
        let why = format!("{}: {} ignores `additionalContext`", self.reach_model(), self.event);
        Loss::new(LossCause::ContextIgnored, why)
    }

    pub(crate) fn ignored_block(self) -> Loss {
        let cure = match self.row.gate {
            None if self.row.honours(Capability::Inject) => self.reach_model(),
            _ => self.stop_action(),
        };
        Loss::new(LossCause::BlockIgnored, format!("{cure}: {} ignores this block", self.event))
    }

    pub(crate) fn ignored_halt(self) -> Loss {
        let field = self.protocol.halts_turn_field.unwrap_or_default();
        let why = format!("{}: {} ignores `{field}: false`", self.stop_action(), self.event);
        Loss::new(LossCause::HaltIgnored, why)
    }

    pub(crate) fn voided_exit(self) -> Loss {
        let why = format!(
            "set `hookEventName` to \"{}\": JSON for another event voids stderr as well",
            self.event
        );
        Loss::new(LossCause::WrongEventName, why)
    }

    pub(crate) fn mistaken_for_missing_script(self) -> Loss {
        let why = format!(
            "print {} instead: on {}, stderr that speaks of a missing file is taken for a missing \
             script, and does not block",
            r#"{"decision":"block","reason":"…"}"#, self.event
        );
        Loss::new(LossCause::MistakenForMissingScript, why)
    }

    pub(crate) fn displaced(self) -> Loss {
        let why = format!(
            "put the text in the reason, or send it without blocking or halting: \
             on {} a refusal pushes other text out",
            self.event
        );
        Loss::new(LossCause::Displaced, why)
    }

    pub(crate) fn stderr_beside_json() -> Loss {
        let why =
            "put the text in the JSON's reason: stderr is not read when the JSON itself blocks";
        Loss::new(LossCause::StderrBesideJson, why)
    }

    pub(crate) fn background_control() -> Loss {
        let why = "run the hook in the foreground, without `async`: \
                   nothing waits for it, so it cannot block, halt or rewrite";
        Loss::new(LossCause::Background, why)
    }

    pub(crate) fn timed_out() -> Loss {
        let why =
            "raise the timeout or do less: the output of a hook that is cut off is thrown away";
        Loss::new(LossCause::TimedOut, why)
    }

    pub(crate) fn too_long(limit: TextLimit) -> Loss {
        let why =
            format!("keep the text within {limit}: the model gets only a part of a longer one");
        Loss::new(LossCause::TooLong, why)
    }
}

fn describe(exit: Exit) -> String {
    exit.code().map_or_else(|| "death by a signal".to_owned(), |code| format!("exit {code}"))
}

/// Whether some line of `text` opens a JSON answer.
fn has_json_line(text: &str) -> bool {
    const ANSWER_KEYS: [&str; 5] =
        ["hookSpecificOutput", "decision", "continue", "permissionDecision", "additionalContext"];
    let opens_object =
        text.lines().any(|line| line.trim_start_matches([' ', '\u{feff}']).starts_with('{'));
    opens_object && ANSWER_KEYS.iter().any(|key| text.contains(&format!("\"{key}\"")))
}
