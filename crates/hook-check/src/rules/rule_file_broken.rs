//! A hook that does nothing, and whose rules are in a JSON file that cannot work.

use serde_json::Value;

use super::{Case, Draft, Rule, Stage};
use crate::report::{Effect, Severity};
use crate::text::contains_any;

pub(super) const RULE: Rule =
    Rule { id: "rule-file-broken", effect: Effect::Crashes, stage: Stage::Input, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let has_lenient_parser =
        contains_any(&case.code.text.to_lowercase(), "json5|jsonc|yaml|comments|literal_eval");
    let is_inert = case.evidence.real().all(|it| it.outcome().is_none() && it.trigger.is_none());
    if !is_inert || has_lenient_parser {
        return None;
    }
    let trial = case.evidence.sound().last()?;
    let (message, fix) = case.code.rule_files.iter().find_map(|(path, text)| {
        let name = path.file_name()?.to_str().filter(|name| is_own_json(name))?;
        match serde_json::from_str::<Value>(text.trim_start_matches('\u{feff}')) {
            Err(error) => {
                let line = error.line();
                Some((format!("{name} is not valid JSON at line {line}"), "mend the syntax"))
            }
            Ok(_) if text.replace(r"\\", "").contains(r"\b") => Some((
                format!(r"`\b` in {name} is a backspace"),
                r"write `\\b` for a word boundary",
            )),
            Ok(_) => None,
        }
    })?;
    let draft = Draft::new(Severity::Warning, format!("the hook never reacts, and {message}"), fix);
    Some(if case.hook.guards() { draft.blocking(true) } else { draft }.seen_in(trial))
}

/// Files that are JSON with comments by custom are another program's.
fn is_own_json(name: &str) -> bool {
    let is_foreign =
        [".", "jsconfig", "tsconfig", "deno", "biome"].iter().any(|it| name.starts_with(it));
    name.rsplit('.').next() == Some("json") && !is_foreign
}
