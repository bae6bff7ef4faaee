//! A reply of an `http` handler's server that the harness does nothing with.
//!
//! Claude Code reads the body of a 2xx reply as JSON, whatever its media type. It follows no
//! redirect, and takes any other status, or a body that is not JSON, as a failure of the hook.

use hook_delivery::{Exit, HookEmission, Judgement};
use hook_protocol::{HookInput, parse_hook_output};

use super::{Draft, Rule, Stage};
use crate::hook::Hook;
use crate::locate::Locator;
use crate::report::{Effect, Finding, Severity};
use crate::wording::{self, Tone};

pub(super) const RULE: Rule = Rule {
    id: "http-reply-ignored",
    effect: Effect::Undelivered,
    stage: Stage::Answer,
    judge: |_| None,
};

/// One event, and the server's reply to it.
#[derive(Debug)]
pub(crate) struct Exchange {
    /// The event in a few words.
    pub(crate) occasion: String,
    pub(crate) status: u16,
    pub(crate) body: String,
    pub(crate) judged: Judgement,
}

impl Exchange {
    pub(crate) fn new(
        hook: Hook<'_>,
        event: &HookInput,
        occasion: String,
        status: u16,
        body: String,
    ) -> Self {
        let is_read =
            is_success(status) && (body.trim().is_empty() || parse_hook_output(&body).is_some());
        let emission = if is_read {
            HookEmission::new(Exit::Code(0), &body, "")
        } else {
            HookEmission::new(Exit::Code(1), "", "")
        };
        let judged = hook_delivery::judge(event, &hook.config.handler, &emission, hook.facts());
        Self { occasion, status, body, judged }
    }
}

fn is_success(status: u16) -> bool {
    (200..300).contains(&status)
}

/// The gravest fault in `exchanges`. It never quotes a body, which may hold anything.
pub(crate) fn finding(
    hook: Hook<'_>,
    exchanges: &[Exchange],
    locator: &Locator<'_>,
) -> Option<Finding> {
    let accepts_some = exchanges.iter().any(|exchange| is_success(exchange.status));
    let drafts = exchanges.iter().filter_map(|it| Some((it, draft(hook, it, accepts_some)?)));
    let (exchange, draft) = drafts.min_by_key(|(_, draft)| std::cmp::Reverse(draft.severity))?;
    let mut finding =
        draft.at(hook.config.span_of("url")).about_file(&RULE, hook.harness, hook.file, locator);
    finding.source = locator.source_of(hook);
    finding.evidence = Some(format!(
        "on {} the server answered with status {}",
        exchange.occasion, exchange.status
    ));
    "hookproof check --send-http".clone_into(&mut finding.reproduce);
    Some(finding)
}

fn draft(hook: Hook<'_>, exchange: &Exchange, accepts_some: bool) -> Option<Draft> {
    let Exchange { status, body, judged, .. } = exchange;
    let refuses = hook.guards() && wording::json_refuses(body);
    let as_json = "answer with status 200 and the JSON that a command would print";
    if judged.blocked && (accepts_some || is_success(*status)) {
        None
    } else if !is_success(*status) {
        // A server that takes other events means to refuse this one.
        let refuses = hook.guards() && (refuses || accepts_some && (400..500).contains(status));
        let message =
            format!("the server answers with status {status}, and only a 2xx reply is read");
        let draft = Draft::new(Severity::Error, message, as_json);
        Some(if refuses { draft.blocking(true) } else { draft.with_effect(Effect::Crashes) })
    } else if let Some(lost) = judged.delivery.stranded().first() {
        Some(
            Draft::new(Severity::Error, "the harness drops the reply's JSON", &lost.why)
                .blocking(refuses),
        )
    } else if refuses && judged.decision.is_none() && !judged.halts_turn {
        let message =
            format!("the server refuses with keys that {} does not know", hook.harness.title);
        Some(Draft::new(Severity::Error, message, as_json).blocking(true))
    } else if parse_hook_output(body).is_none() && Tone::of(body) != Tone::Log {
        Some(Draft::new(
            Severity::Warning,
            "the reply is not JSON, so its text goes nowhere",
            as_json,
        ))
    } else {
        None
    }
}
