//! JSON that the harness throws away.

use hook_protocol::LossCause::{
    InvalidJson, MalformedJson, TextAroundJson, UnsupportedAnswer, WrongEventName,
};

use super::{Case, Draft, Rule};
use crate::check::probe::Deed;
use crate::check::tone;
use crate::check::{Effect, Severity};

pub(super) const RULE: Rule = Rule { id: "json-rejected", effect: Effect::Undelivered, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let title = case.hook.harness.title;
    let drafts = case.evidence.sound_trials().filter_map(|trial| {
        let stdout = trial.stdout();
        let refuses = tone::json_refuses(&stdout) && !trial.run.blocked;
        let Some(lost) = trial.lost(&[InvalidJson, MalformedJson, WrongEventName, UnsupportedAnswer, TextAroundJson]) else {
            // Where plain text is context, JSON behind a banner arrives as text and decides nothing.
            let is_raw = trial.run.json.is_none() && refuses && case.guards() && stdout.contains("\"decision\"") && trial.tells_model();
            let message = "the hook's JSON has other text around it, so it is read as plain text and does not block";
            return is_raw.then(|| Draft::new(Severity::Error, message, "print the JSON alone on stdout").seen_in(trial).blocking(true));
        };
        if trial.deed().is_some_and(|deed| deed <= Deed::Tells) && !refuses {
            return None;
        }
        let says = ["additionalContext", "updatedInput"].iter().any(|key| stdout.contains(key)) && !stdout.replace(' ', "").contains("Context\":\"\"");
        let is_message = !matches!(tone::Tone::of(&tone::json_prose(&stdout)), tone::Tone::Log);
        let only_allows = crate::pattern!(r#""(allow|approve)""#).is_match(&stdout);
        let severity = match trial.provoked {
            _ if refuses || says => Severity::Error,
            Some(_) if is_message || only_allows || trial.run.json.is_none() => Severity::Warning,
            None if !only_allows && (is_message || (stdout.trim().starts_with('[') && case.hook.honours(hook_protocol::Capability::StdoutContext))) => Severity::Warning,
            _ => Severity::Note,
        };
        let loses = if refuses && case.guards() { ", so nothing is blocked" } else { "" };
        let draft = Draft::new(severity, format!("{title} throws the hook's answer away{loses}"), &lost.why);
        Some(draft.seen_in(trial).blocking(refuses && case.guards()))
    });
    drafts.min_by_key(|draft| std::cmp::Reverse(draft.severity))
}
