//! Holding what was seen to what a case expects.

use run_hook::{AssertionError, EventRun, HookRun};
use serde::Serialize;
use serde_json::{Map, Value};

use super::format::{Delivery, Expect, Texts};
use crate::terminal::shortened;

/// What came of one event.
#[derive(Debug)]
pub(super) struct Observation {
    pub(super) hooks: Vec<HookRun>,
    pub(super) blocked: bool,
    pub(super) halts_turn: bool,
    /// All that the model got.
    pub(super) model_text: Vec<String>,
    pub(super) final_input: Option<Value>,
}

#[derive(Debug)]
pub(super) enum Judged {
    Passed { unchecked: Vec<String> },
    Failed(Vec<String>),
    Skipped(String),
}

type Check = Result<(), String>;
type Assertion<'a> = Result<&'a HookRun, AssertionError>;

impl From<EventRun> for Observation {
    fn from(run: EventRun) -> Self {
        Self {
            hooks: run.hooks,
            blocked: run.blocked,
            halts_turn: run.reaction.turn_halted,
            model_text: run.reaction.model_text,
            final_input: run.reaction.final_input,
        }
    }
}

impl Observation {
    pub(super) fn judge(&self, expect: &Expect) -> Judged {
        let checks = match (expect.ran.unwrap_or(true), self.started().next()) {
            (true, Some(_)) => self.checks(expect),
            (true, None) => self.hooks.iter().map(|hook| said(hook.try_completed())).collect(),
            (false, Some(hook)) => {
                vec![Err(format!("expected no hook to run, but `{}` does", hook.command))]
            }
            (false, None) => Vec::new(),
        };
        let mut failures: Vec<_> = checks.into_iter().filter_map(Result::err).collect();
        failures.dedup();
        if failures.is_empty() {
            Judged::Passed { unchecked: Vec::new() }
        } else {
            Judged::Failed(failures)
        }
    }

    fn checks(&self, expect: &Expect) -> Vec<Check> {
        // That something does not happen proves nothing if the hook crashed, unless that is the
        // point.
        let needs_answer = expect.exit_code.is_none()
            && expect.delivery != Some(Delivery::Undelivered)
            && (expect.ran.is_some()
                || expect.model_lacks.is_some()
                || [expect.blocked, expect.halts_turn].contains(&Some(false)));
        let single = [
            needs_answer.then(|| self.all(HookRun::try_completed)),
            expect.blocked.map(|blocked| self.blocked(blocked)),
            expect.halts_turn.map(|halts| among("halts_turn", &halts, &[self.halts_turn])),
            expect
                .decision
                .map(|decision| self.some("decision", &Some(decision), |hook| hook.decision)),
            expect.delivery.map(|delivery| self.delivery(delivery)),
            expect
                .exit_code
                .map(|code| self.some("exit_code", &Some(code), |hook| hook.script.exit.code())),
            expect.rewritten.as_ref().map(|fields| self.rewritten(fields)),
            expect
                .writes
                .as_deref()
                .map(|globs| self.exactly(globs, HookRun::try_wrote, HookRun::try_wrote_only)),
            expect
                .egress
                .as_deref()
                .map(|globs| self.exactly(globs, HookRun::try_egress, HookRun::try_egress_only)),
        ];
        let gets =
            expect.model_gets.iter().flat_map(Texts::as_slice).map(|text| self.model_gets(text));
        let lacks =
            expect.model_lacks.iter().flat_map(Texts::as_slice).filter(|text| self.model_has(text));
        let unwanted =
            lacks.map(|text| Err(format!("expected the model not to get `{text}`, but it does")));
        let files = expect.file_has.iter().flatten().map(|(path, text)| self.file_has(path, text));
        single.into_iter().flatten().chain(gets).chain(unwanted).chain(files).collect()
    }

    /// The file is not quoted, since it may be one of the user's.
    fn file_has(&self, path: &str, text: &str) -> Check {
        let place = match path.strip_prefix("~/") {
            Some(inner) => run_script::confined_home().join(inner),
            None => path.trim_start_matches("./").into(),
        };
        let contents: Vec<_> = self.started().filter_map(|it| it.script.written(&place)).collect();
        if contents.iter().any(|content| String::from_utf8_lossy(content).contains(text)) {
            return Ok(());
        }
        let fault = if contents.is_empty() { "no hook changes it" } else { "it does not" };
        Err(format!("expected {path} to have `{text}`, but {fault}"))
    }

    fn started(&self) -> impl Iterator<Item = &HookRun> {
        self.hooks.iter().filter(|hook| hook.ran)
    }

    fn all(&self, assert: impl Fn(&HookRun) -> Assertion<'_>) -> Check {
        self.started().try_for_each(|hook| said(assert(hook)))
    }

    fn any(&self, assert: impl Fn(&HookRun) -> Assertion<'_>) -> Check {
        let failures: Option<Vec<_>> =
            self.started().map(|hook| said(assert(hook)).err()).collect();
        failures.map_or(Ok(()), |failures| Err(failures.join("\n")))
    }

    fn some<T: PartialEq + Serialize>(
        &self,
        key: &str,
        expected: &T,
        of: impl Fn(&HookRun) -> T,
    ) -> Check {
        among(key, expected, &self.started().map(of).collect::<Vec<_>>())
    }

    fn blocked(&self, expected: bool) -> Check {
        match (expected, self.blocked) {
            (true, false) => self.any(HookRun::try_blocked)?,
            (false, true) => self
                .started()
                .filter(|hook| hook.blocked)
                .try_for_each(|hook| said(hook.try_allowed()))?,
            _ => {}
        }
        // The hooks together, or the real harness, can differ from each hook by the table.
        among("blocked", &expected, &[self.blocked])
    }

    fn delivery(&self, expected: Delivery) -> Check {
        match expected {
            Delivery::Silent => self.all(HookRun::try_silent),
            Delivery::Delivered => {
                self.any(HookRun::try_delivered)?;
                let texts = self.started().flat_map(|hook| &hook.reaction.model_text);
                let has_arrived = texts
                    .filter_map(|text| text.trim().lines().next())
                    .any(|line| self.model_has(line));
                if has_arrived { Ok(()) } else { Err(lost("the hook's text")) }
            }
            Delivery::Blocked | Delivery::Undelivered | Delivery::Unknown => {
                self.some("delivery", &serde_json::json!(expected), |hook| {
                    hook.delivery.kind().into()
                })
            }
        }
    }

    fn model_has(&self, text: &str) -> bool {
        self.model_text.iter().any(|told| told.contains(text))
    }

    fn model_gets(&self, text: &str) -> Check {
        if self.model_has(text) {
            return Ok(());
        }
        self.any(|hook| hook.try_model_gets(text))?;
        Err(lost(&format!("`{text}`")))
    }

    fn rewritten(&self, fields: &Map<String, Value>) -> Check {
        let input = self
            .final_input
            .as_ref()
            .ok_or("expected a hook to rewrite the tool's input, but none does")?;
        fields.iter().try_for_each(|(name, value)| {
            among(&format!("rewritten.{name}"), &value, &[&input[name]])
        })
    }

    fn exactly(
        &self,
        globs: &[String],
        has: for<'a> fn(&'a HookRun, &str) -> Assertion<'a>,
        has_only: for<'a> fn(&'a HookRun, &[&str]) -> Assertion<'a>,
    ) -> Check {
        let globs: Vec<_> = globs.iter().map(String::as_str).collect();
        self.all(|hook| has_only(hook, &globs))?;
        globs.iter().try_for_each(|glob| self.any(|hook| has(hook, glob)))
    }
}

fn said(assertion: Assertion<'_>) -> Check {
    assertion.map(drop).map_err(|error| error.to_string())
}

fn among<T: PartialEq + Serialize>(key: &str, expected: &T, seen: &[T]) -> Check {
    if seen.contains(expected) {
        return Ok(());
    }
    let show = |value| shortened(&serde_json::json!(value).to_string(), 200);
    let seen: Vec<_> = seen.iter().map(show).collect();
    Err(format!("expected `{key}` to be {}, but it is {}", show(expected), seen.join(" and ")))
}

fn lost(what: &str) -> String {
    format!(
        "expected the model to get {what}, but the harness drops it, as it may for another hook's \
         answer"
    )
}
