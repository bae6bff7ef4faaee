//! No harness, event, tool or variable is named outside the adapters and the drivers.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use adapters::Session;
use hook_protocol::HookInput;
use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The files and folders under `crates` that may name a harness, each with the reason.
const EXEMPT: &[(&str, &str)] = &[
    ("adapters", "it is where the names belong"),
    ("run-harness", "its drivers must not rest on the adapters, which they measure"),
    ("run-hook/src/lib.rs", "it re-exports adapters under released names"),
    ("hook-host/src/lib.rs", "it re-exports the adapters that it can host"),
    ("hook-host/src/load.rs", "its released API has a type for each contract"),
    ("hook-host/src/shell_hook.rs", "it is the released API of one contract"),
    ("hookproof/src/cli/dispatch.rs", "`--host` picks one of those types"),
    ("hookproof/src/schemas.rs", "it publishes the JSON of those types"),
    ("hook-relay/src/install", "its released API has a variant for each harness that it sets up"),
    ("hook-relay/src/event.rs", "it follows a session through events that have no role"),
];

/// Every name that belongs to a harness. Plain words such as `edit` are left out.
fn names() -> BTreeSet<String> {
    let mut session = Session::new("/project", "/home/user");
    session.plugin_root = Some("/plugin".to_owned());
    let mut names = BTreeSet::new();
    for harness in adapters::all() {
        names.extend([harness.name().to_owned(), harness.name().replace('-', "_")]);
        let mut words: Vec<_> = harness.events().collect();
        words.extend(harness.vocabulary().tools.iter().map(|(tool, _)| *tool));
        for event in harness.events() {
            let variables = harness.variables(&HookInput::new(event), &session);
            words.extend(variables.into_iter().map(|(name, _)| name));
        }
        words.retain(|word| !word.chars().all(|char| char.is_ascii_lowercase()));
        names.extend(words.into_iter().map(str::to_owned));
    }
    names
}

/// The `names` that the Rust code in `tokens` has, outside its attributes, comments and tests.
fn named_in(tokens: TokenStream, names: &BTreeSet<String>, found: &mut BTreeSet<String>) {
    let mut is_test_item = false;
    let mut tokens = tokens.into_iter();
    while let Some(token) = tokens.next() {
        match token {
            TokenTree::Punct(mark) if mark.as_char() == '#' => {
                let attribute = tokens.find(|token| matches!(token, TokenTree::Group(_)));
                is_test_item |= attribute.is_some_and(|it| it.to_string().contains("(test)"));
            }
            TokenTree::Punct(mark) => is_test_item &= mark.as_char() != ';',
            TokenTree::Group(group) if is_test_item => {
                is_test_item = group.delimiter() != Delimiter::Brace;
            }
            TokenTree::Group(group) => named_in(group.stream(), names, found),
            TokenTree::Ident(name) => {
                // A module of an adapter is as good as its name.
                let name = name.to_string();
                found.extend(adapters::find(&name.replace('_', "-")).map(|_| name));
            }
            TokenTree::Literal(literal) => {
                let text = literal.to_string();
                found.extend(names.iter().filter(|name| mentions(&text, name)).cloned());
            }
        }
    }
}

/// A name that is also an English word, such as `Stop`, counts only as a whole string.
fn mentions(literal: &str, name: &str) -> bool {
    let is_word = name.starts_with(char::is_uppercase) && name[1..].chars().all(char::is_lowercase);
    if is_word {
        return literal.trim_matches('"') == name;
    }
    literal.split(|char: char| !char.is_alphanumeric() && !"_-".contains(char)).any(|it| it == name)
}

fn sources(folder: &Path, found: &mut Vec<PathBuf>) {
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            sources(&path, found);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            found.push(path);
        }
    }
}

#[test]
fn only_the_adapters_and_the_drivers_name_a_harness() {
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates");
    let mut files = Vec::new();
    for member in std::fs::read_dir(&crates).unwrap() {
        sources(&member.unwrap().path().join("src"), &mut files);
    }
    let names = names();
    let (mut offences, mut excused) = (Vec::new(), BTreeSet::new());
    for path in files.iter().filter(|path| !path.ends_with("tests.rs")) {
        let mut found = BTreeSet::new();
        named_in(std::fs::read_to_string(path).unwrap().parse().unwrap(), &names, &mut found);
        let path = path.strip_prefix(&crates).unwrap();
        match EXEMPT.iter().find(|(place, _)| path.starts_with(place)) {
            _ if found.is_empty() => {}
            Some((place, _)) => excused.extend([*place]),
            None => offences.push(format!("{}: {found:?}", path.display())),
        }
    }
    assert!(offences.is_empty(), "ask the vocabulary for these:\n{}", offences.join("\n"));
    for (place, why) in EXEMPT {
        assert!(excused.contains(place), "{place} no longer needs its exemption ({why})");
    }
}

#[test]
fn a_name_is_found_in_code_and_nowhere_else() {
    let code = r#"
        /// PostToolUse
        #[arg(help = "AfterTool")]
        fn f() { g("on PreToolUse", "$GEMINI_CWD/x", "Bash", "Stop it", adapters::codex::X); }
        #[cfg(test)]
        mod tests { const EVENT: &str = "SessionEnd"; }
        const LAST: &str = "agentStop";
    "#;
    let mut found = BTreeSet::new();
    named_in(code.parse().unwrap(), &names(), &mut found);
    assert_eq!(Vec::from_iter(found), ["Bash", "GEMINI_CWD", "PreToolUse", "agentStop", "codex"]);
}
