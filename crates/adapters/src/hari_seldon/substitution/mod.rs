//! `${VAR}` in a command, made a quoted reference to an exported variable.
//!
//! No value is ever put into the text of a command, so none can be parsed as one. In the code of
//! `sh -c` or `eval`, the reference is itself quoted, for the inner shell to expand.

mod role;
mod scan;

use std::collections::BTreeMap;

use self::scan::{Quoting, Use, scan};

/// How many shells inside one another are followed. Each multiplies the quotes that are needed.
const MAX_NESTING: usize = 4;

pub(super) fn as_references(command: &str) -> String {
    if !command.contains("${") {
        return command.to_owned();
    }
    let (mut done, mut rest_at) = (String::new(), 0);
    for (at, (length, spelling)) in spellings(command, 0) {
        done.extend([&command[rest_at..at], &spelling]);
        rest_at = at + length;
    }
    done + &command[rest_at..]
}

/// For the offset of each use of a variable in `code`, its length and what to write in its place.
fn spellings(code: &str, nesting: usize) -> BTreeMap<usize, (usize, String)> {
    let found = scan(code);
    let respelled = |used: &Use, spelling| (used.at, (used.text.len(), spelling));
    let mut all: BTreeMap<_, _> =
        found.as_data.iter().map(|used| respelled(used, expanded(used))).collect();
    for inner in found.as_code.iter().filter(|inner| !inner.uses.is_empty()) {
        let deeper = (nesting < MAX_NESTING).then(|| spellings(&inner.text, nesting + 1));
        all.extend(inner.uses.iter().map(|(inner_at, used)| {
            let for_inner_shell = match &deeper {
                Some(deeper) => deeper.get(inner_at).map_or(used.text, |(_, spelling)| spelling),
                None => "",
            };
            respelled(used, literal(for_inner_shell, used.quoting))
        }));
    }
    all
}

/// What gives the value as part of one word, where `used` stands.
fn expanded(Use { text, quoting, .. }: &Use) -> String {
    match quoting {
        Quoting::Bare => format!("\"{text}\""),
        Quoting::Single => format!("'\"{text}\"'"),
        Quoting::Double => (*text).to_owned(),
    }
}

/// What gives `text` itself. It has no backslash, which backquotes around it would take away.
fn literal(text: &str, quoting: Quoting) -> String {
    let text = text.replace('\'', r#"'"'"'"#);
    match quoting {
        Quoting::Bare => format!("'{text}'"),
        Quoting::Single => text,
        Quoting::Double => format!("\"'{text}'\""),
    }
}
