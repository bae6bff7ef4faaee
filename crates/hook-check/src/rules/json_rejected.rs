//! JSON that the harness throws away.

use hook_protocol::Capability;
use hook_protocol::LossCause::{
    InvalidJson, MalformedJson, TextAroundJson, UnsupportedAnswer, WrongEventName,
};

use super::{Case, Draft, Rule, Stage};
use crate::report::{Effect, Severity};
use crate::trial::Trial;
use crate::wording::{self, Tone};
use crate::world::COMPLAINT_MARK;

pub(super) const RULE: Rule =
    Rule { id: "json-rejected", effect: Effect::Undelivered, stage: Stage::Answer, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let drafts = case.evidence.sound().filter_map(|trial| {
        Some(rejected(case, trial).or_else(|| read_as_text(case, trial))?.seen_in(trial))
    });
    Draft::gravest(drafts)
}

fn rejected(case: &Case<'_>, trial: &Trial) -> Option<Draft> {
    let lost = trial.lost(&[
        InvalidJson,
        MalformedJson,
        WrongEventName,
        UnsupportedAnswer,
        TextAroundJson,
    ])?;
    let refuses = wording::json_refuses(trial.stdout()) && !trial.judged.blocked;
    if !trial.is_idle() && !refuses {
        return None;
    }
    // A guard that never names its event loses its refusals as it loses this answer.
    let would_refuse = lost.why.contains("hookEventName")
        && !case.code.mentions("hookEventName")
        && case.code.mentions("deny");
    let severity = if refuses { Severity::Error } else { severity(case, trial) };
    let severity = if would_refuse { severity.max(Severity::Warning) } else { severity };
    let is_guard = (refuses || would_refuse) && case.hook.guards();
    let message = format!(
        "{} throws the hook's answer away{}",
        case.hook.harness.title,
        if is_guard { ", so nothing is blocked" } else { "" }
    );
    Some(Draft::new(severity, message, &lost.why).blocking(is_guard))
}

/// How much is lost with an answer that refuses nothing.
fn severity(case: &Case<'_>, trial: &Trial) -> Severity {
    let stdout = trial.stdout();
    let bare: String = stdout.chars().filter(|char| !char.is_whitespace()).collect();
    let has_context = bare.contains("additionalContext") && !bare.contains(r#"Context":"""#);
    let has_content =
        has_context || bare.contains("updatedInput") || stdout.contains(COMPLAINT_MARK);
    let is_message = Tone::of(&wording::json_prose(stdout)) != Tone::Log;
    let only_allows = crate::text::contains_any(stdout, "\"allow\"|\"approve\"");
    let is_tagged_text =
        stdout.trim().starts_with('[') && case.hook.honours(Capability::StdoutContext);
    match trial.trigger {
        _ if has_content => Severity::Error,
        Some(_) if is_message || only_allows || trial.json.is_none() => Severity::Warning,
        None if !only_allows && (is_message || is_tagged_text) => Severity::Warning,
        _ => Severity::Note,
    }
}

/// Where plain text is context, JSON behind a banner arrives as text and decides nothing.
fn read_as_text(case: &Case<'_>, trial: &Trial) -> Option<Draft> {
    let refuses = trial.stdout().contains("\"decision\"") && wording::json_refuses(trial.stdout());
    let is_raw = trial.json.is_none() && trial.tells_model() && !trial.judged.blocked;
    let message =
        "the hook's JSON has other text around it, so it is read as plain text and does not block";
    (refuses && is_raw && case.hook.guards()).then(|| {
        Draft::new(Severity::Error, message, "print the JSON alone on stdout").blocking(true)
    })
}
