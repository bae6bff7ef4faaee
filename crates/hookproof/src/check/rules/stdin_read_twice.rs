//! A hook whose event is gone by the time that it reads it.

use super::{Case, Draft, Rule};
use crate::check::{Effect, Severity};

pub(super) const RULE: Rule = Rule { id: "stdin-read-twice", effect: Effect::MisreadsEvent, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let trial = case.evidence.last_if_deaf().filter(|_| case.code.scripts.len() <= 1)?;
    let text = &case.code.text;
    let readers = crate::pattern!(
        r#"(?m)(?:\$\(|^|; *)(?:cat|jq(?: +-[a-mo-z]+)* +(?:'[^']*'|"[^"]*"|[.\w]+))"#,
        r"(?: *2> */dev/null)? *(?:\)|\|[^|]|>>? *[^&\s]+ *$)",
    );
    let (problem, fix) = if readers.find_iter(text).count() > 1 {
        (
            "the hook reads stdin twice, and the second time it is empty",
            "read it once, with `input=$(cat)`, and pipe \"$input\" to each use",
        )
    } else if crate::pattern!(
        r#"(?s)\b(python3?|node)( -)? *<<-? *['"]?\w+.*(sys\.stdin|readFileSync\(0)"#
    )
    .is_match(text)
    {
        (
            "the here-document takes the place of stdin, so the script never gets the event",
            "put the script in a file, or pass it with `-c`",
        )
    } else {
        return None;
    };
    Some(Draft::new(Severity::Warning, problem, fix).seen_in(trial))
}
