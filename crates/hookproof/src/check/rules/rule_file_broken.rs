//! A hook that does nothing, and whose rules are in a JSON file that cannot work.

use serde_json::Value;

use super::{Case, Draft, Rule};
use crate::check::{Effect, Severity};
use crate::pattern;
use crate::project::read_text;

pub(super) const RULE: Rule = Rule { id: "rule-file-broken", effect: Effect::Crashes, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let lenient_parser = pattern!(r"(?i)json5|jsonc|yaml|comments|literal_eval");
    if !case.evidence.is_inert() || lenient_parser.is_match(&case.code.text) {
        return None;
    }
    let trial = case.evidence.trials.last()?;
    // Files that are JSON with comments by custom are another program's.
    let is_own = |name: &str| !pattern!(r"^(\.|[jt]sconfig|deno|biome)").is_match(name);
    let (message, fix) = case.code.files.iter().find_map(|path| {
        let name = path.file_name()?.to_str().filter(|name| is_own(name))?;
        path.extension().filter(|extension| *extension == "json")?;
        let text = read_text(path).ok()?;
        match serde_json::from_str::<Value>(text.trim_start_matches('\u{feff}')) {
            Err(error) => Some((format!("{name} is not valid JSON ({error})"), "mend the syntax")),
            Ok(_) if pattern!(r"[^\\]\\b").is_match(&text) => Some((
                format!(r"`\b` in {name} is a backspace"),
                r"write `\\b` for a word boundary",
            )),
            Ok(_) => None,
        }
    })?;
    let draft = Draft::new(Severity::Warning, format!("the hook never reacts, and {message}"), fix);
    Some(if case.guards() { draft.blocking(true) } else { draft }.seen_in(trial))
}
