//! The report of `hookproof run`.

use std::fmt;

use hook_delivery::HookDelivery;
use hook_protocol::{BlockMechanism, Decision};
use run_hook::HookRun;
use run_script::{Confinement, EgressAttempt, Exit, Limit, Write};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::terminal::{inert, shortened};

/// What one hook did, and what the harness would make of it.
#[derive(Debug, Serialize, JsonSchema)]
#[expect(clippy::struct_excessive_bools, reason = "they are the fields of a published format")]
pub(crate) struct RunReport {
    /// Whether the harness would start the hook.
    ran: bool,
    /// Why it would, or would not.
    condition_reason: String,
    /// The exit code, or `null` if the hook was killed.
    exit_code: Option<i32>,
    /// The signal that killed the hook, if one did.
    signal: Option<i32>,
    /// Whether it was killed at its deadline.
    timed_out: bool,
    /// Its standard output, with invalid UTF-8 replaced.
    stdout: String,
    /// Its standard error, with invalid UTF-8 replaced.
    stderr: String,
    /// Whether it printed more than the 4 MiB that are kept of each stream.
    truncated: bool,
    /// Whether the action is stopped.
    blocked: bool,
    /// The mechanisms that stop the action or end the turn.
    blocked_by: Vec<BlockMechanism>,
    /// Whether the turn ends.
    halts_turn: bool,
    /// The decision in its JSON, if the harness accepts that.
    decision: Option<Decision>,
    /// What becomes of its text.
    delivery: HookDelivery,
    /// The text that the model gets.
    model_text: Vec<String>,
    /// The tool's input, if the hook rewrote it.
    final_input: Option<Value>,
    /// The paths that it changed, or `null` if they were not recorded.
    writes: Option<Vec<Write>>,
    /// The paths that confinement kept it from changing, or `null` if they were not recorded.
    refused_writes: Option<Vec<String>>,
    /// The destinations that it tried to reach, or `null` if they were not recorded.
    egress: Option<Vec<EgressAttempt>>,
    /// The limits of confinement that it ran into.
    limits_reached: Vec<Limit>,
    /// The confinement that it had, or `null` if it had none.
    confinement: Option<Confinement>,
}

impl From<HookRun> for RunReport {
    fn from(run: HookRun) -> Self {
        let script = run.script;
        let refused = script
            .refused_writes
            .map(|paths| paths.iter().map(|path| path.display().to_string()).collect());
        Self {
            ran: run.ran,
            condition_reason: run.condition_reason,
            exit_code: script.exit.code(),
            signal: if let Exit::Signal(signal) = script.exit { Some(signal) } else { None },
            timed_out: script.exit == Exit::TimedOut,
            stdout: script.stdout.text().into_owned(),
            stderr: script.stderr.text().into_owned(),
            truncated: script.stdout.is_truncated() || script.stderr.is_truncated(),
            blocked: run.blocked,
            blocked_by: run.blocked_by,
            halts_turn: run.halts_turn,
            decision: run.decision,
            delivery: run.delivery,
            model_text: run.reaction.model_text,
            final_input: run.reaction.final_input,
            writes: script.writes.or_else(|| (!run.ran).then(Vec::new)),
            refused_writes: refused,
            egress: script.egress.or_else(|| (!run.ran).then(Vec::new)),
            limits_reached: script.limits_reached,
            confinement: script.confinement,
        }
    }
}

impl RunReport {
    fn outcome(&self) -> &'static str {
        match (self.blocked, self.halts_turn, self.decision) {
            (true, true, _) => "the action is stopped and the turn ends",
            (true, false, _) => "the action is stopped",
            (false, true, _) => "the turn ends, but nothing is stopped",
            (false, false, Some(Decision::Ask)) => "the user is asked",
            (false, false, _) => "nothing is stopped",
        }
    }

    fn rows(&self) -> Vec<(&'static str, String)> {
        if !self.ran {
            return vec![("not run", self.condition_reason.clone())];
        }
        let ending = match (self.exit_code, self.signal) {
            (Some(code), _) => code.to_string(),
            (None, Some(signal)) => format!("killed by signal {signal}"),
            (None, None) => "killed at its deadline".to_owned(),
        };
        let mut rows = vec![("ran", self.condition_reason.clone()), ("exit", ending)];
        let streams = [("stdout", &self.stdout), ("stderr", &self.stderr)];
        rows.extend(
            streams
                .into_iter()
                .filter(|(_, text)| !text.is_empty())
                .map(|(name, text)| (name, text.clone())),
        );
        rows.extend([
            ("outcome", self.outcome().to_owned()),
            ("delivery", self.delivery.kind().to_owned()),
        ]);
        if let HookDelivery::Unknown { why, .. } = &self.delivery {
            rows.push(("because", why.clone()));
        }
        rows.extend(self.model_text.iter().map(|text| ("model gets", text.clone())));
        rows.extend(self.final_input.iter().map(|input| ("tool gets", input.to_string())));
        let lost = self.delivery.stranded().iter();
        rows.extend(
            lost.map(|lost| {
                ("lost", format!("{}, {} bytes; {}", lost.stream, lost.bytes, lost.why))
            }),
        );
        rows.extend(
            self.writes
                .iter()
                .flatten()
                .map(|w| ("wrote", format!("{} ({})", w.path.display(), w.change))),
        );
        rows.extend(self.refused_writes.iter().flatten().map(|path| ("refused", path.clone())));
        rows.extend(self.egress.iter().flatten().map(|attempt| ("egress", attempt.to_string())));
        rows.push((
            "confined",
            self.confinement.as_ref().map_or("no".to_owned(), |had| had.rung.to_string()),
        ));
        rows
    }
}

impl fmt::Display for RunReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MAX_SHOWN: usize = 2000;
        for (label, text) in self.rows() {
            for (index, line) in shortened(&text, MAX_SHOWN).split('\n').enumerate() {
                writeln!(f, "{:>10} | {}", if index == 0 { label } else { "" }, inert(line))?;
            }
        }
        Ok(())
    }
}
