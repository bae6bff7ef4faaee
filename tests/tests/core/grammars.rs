//! No matcher, condition, output or config makes the pure crates panic or labour.

use std::path::{Path, PathBuf};

use adapters::config::Files;
use adapters::{Harness, claude_code, codex};
use hook_delivery::{
    DeliveryFacts, Exit, HookDelivery, HookEmission, hook_output_delivery, select,
};
use hook_protocol::{Handler, HookInput, MatcherError, Roots, Selection};
use proptest::prelude::*;
use proptest::sample::select as one_of;
use proptest::test_runner::RngSeed;
use serde_json::json;

fn facts(harness: &Harness) -> DeliveryFacts<'_> {
    DeliveryFacts::new(&harness.protocol, harness.table.as_ref())
}

fn by_condition(rule: &str, tool: &str, argument: &str) -> Selection {
    let mut handler = Handler::default();
    handler.condition = Some(rule.to_owned());
    let event = HookInput::new("PreToolUse")
        .with("cwd", "/p")
        .with_tool(tool, json!({"command": argument, "file_path": argument}));
    select(&event, [&handler], facts(claude_code::harness()), &Roots::default()).remove(0)
}

/// Text that is strung together from `pieces`, so that it often nearly parses.
fn soup(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
    prop::collection::vec(one_of(pieces), 0..14).prop_map(|pieces| pieces.concat())
}

const SHELL: &[&str] = &[
    "git push",
    " ",
    " ",
    "a",
    "é",
    "'",
    "\"",
    "`",
    "$",
    "$(",
    "$((",
    "${",
    "(",
    ")",
    "))",
    "{",
    "}",
    "[[",
    "]]",
    "\\",
    "\n",
    ";",
    "&",
    "|",
    "<",
    ">",
    "<<",
    "<<-",
    "<<'E'\n",
    "\nE\n",
    "2>&1",
    "99999999999>",
    "~99999999999999999999",
    "#",
    "=",
    "X=1",
    "$X",
    "~",
    "*",
    "if ",
    "then ",
    "fi",
    "for a in ",
    "do ",
    "done",
    "sudo -u ",
    "time ",
    "!",
];
const PATTERN: &[&str] = &[
    "a", "Bash", "é", "*", "**", "+", "?", "(", ")", "(?!", "[", "]", "{", "}", "{9999}", "|", ",",
    "\\", "/", "//", "~/", ".", "..", ":*", " ", "^", "!",
];
const JSON: &[&str] = &[
    "{",
    "{",
    "}",
    "}",
    "[",
    "]",
    ":",
    ":",
    ",",
    " ",
    "\n",
    "\u{feff}",
    "é",
    "null",
    "true",
    "false",
    "1",
    "\"a\"",
    "\"block\"",
    "\"decision\":",
    "\"continue\":",
    "\"async\":",
    "\"hookSpecificOutput\":{",
    "\"hookEventName\":\"PreToolUse\"",
    "\"updatedInput\":",
    "{\"hooks\":",
    "\"Stop\":[",
    "\"command\":",
    "\"matcher\":",
    "//",
    "---\nhooks:",
    "\n---\n",
    "[hooks.Stop]",
];

/// A project in which every file holds the same text.
struct Everywhere(String, [PathBuf; 2]);

impl Files for Everywhere {
    fn project(&self) -> &Path {
        Path::new("/p")
    }

    fn user_home(&self) -> Option<&Path> {
        Some(Path::new("/h"))
    }

    fn read(&self, _: &Path) -> Option<Result<String, String>> {
        Some(Ok(self.0.clone()))
    }

    fn below(&self, _: &Path) -> &[PathBuf] {
        &self.1
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1500,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_line_gets_an_answer_with_a_reason(line in soup(SHELL), pattern in soup(PATTERN)) {
        let rule = format!("Bash({pattern})");
        prop_assert!(!by_condition(&rule, "Bash", &line).reason.is_empty());
    }

    #[test]
    fn a_first_command_is_seen_whatever_follows(rest in soup(SHELL)) {
        let line = format!("git push\n{rest}");
        prop_assert!(by_condition("Bash(git push *)", "Bash", &line).runs);
    }

    #[test]
    fn substitution_changes_nothing_but_the_variable(
        before in soup(SHELL),
        shell in one_of(&["", "\neval ", "; sh -c "][..]),
        quoted in soup(SHELL),
        after in soup(SHELL),
    ) {
        let before = format!("{before}{shell}{quoted}");
        let command = format!("{before}${{ROLE}}{after}");
        let prepared = adapters::hari_seldon::harness().prepare_command(&command);
        let spelling = prepared.strip_prefix(&before).and_then(|rest| rest.strip_suffix(&after));
        prop_assert_eq!(spelling.map(|it| it.trim_matches(['"', '\''])), Some("${ROLE}"));
    }

    #[test]
    fn a_path_matches_itself_and_any_pattern_gets_an_answer(
        pattern in soup(PATTERN),
        name in soup(PATTERN),
    ) {
        let path = format!("/p/{name}");
        let rule = format!("Write({pattern})");
        prop_assert!(!by_condition(&rule, "Write", &path).reason.is_empty());
        let own = format!("Write({path})");
        prop_assert!(path.contains('\\') || by_condition(&own, "Write", &path).runs);
    }

    #[test]
    fn a_listed_name_is_matched_and_any_matcher_gets_an_answer(source in soup(PATTERN)) {
        for harness in [claude_code::harness(), codex::harness()] {
            if let Ok(matcher) = harness.protocol.matcher.parse(&source) {
                let answer = matcher.matches("Bash");
                let listed = matcher.names().map(|names| names.iter().any(|name| name == "Bash"));
                prop_assert!(listed.is_none_or(|listed| answer == Ok(listed)));
            }
        }
    }

    #[test]
    fn any_output_gets_a_coherent_verdict(
        stdout in soup(JSON),
        code in 0..3,
        stderr in "|a",
        event in 0..14_usize,
    ) {
        let emission = HookEmission::new(Exit::Code(code), &stdout, &stderr);
        for harness in [claude_code::harness(), codex::harness()] {
            let event = HookInput::new(harness.events().nth(event).unwrap());
            match hook_output_delivery(&event, &emission, facts(harness)) {
                HookDelivery::Undelivered { stranded } => {
                    prop_assert!(!stranded.is_empty());
                    prop_assert!(stranded.iter().all(|it| it.bytes > 0 && !it.why.is_empty()));
                }
                HookDelivery::Delivered { via, .. } => prop_assert!(!via.is_empty()),
                verdict => prop_assert_ne!(verdict.kind(), "unknown"),
            }
        }
    }

    #[test]
    fn any_config_loads_with_places_inside_its_text(text in soup(JSON)) {
        let paths = ["/p/SKILL.md".into(), "/p/.claude-plugin/plugin.json".into()];
        let files = Everywhere(text, paths);
        for file in adapters::all().flat_map(|harness| harness.discover(&files)) {
            let faults = file.faults.iter().map(|fault| &fault.span);
            for span in faults.chain(file.hooks.iter().map(|hook| &hook.span)) {
                prop_assert!(file.text.get(span.clone()).is_some(), "{:?} in {:?}", span, file);
            }
        }
    }
}

// Unbounded, each of these would overflow the stack or run for hours.

#[test]
fn deep_nesting_in_a_command_is_not_parsed() {
    for opener in [
        "(", "$(", "\"$(", "${a:-", "$((", "{ ", "if ", "[[ ( ", "[[ ! ", "! ", "a[", "`", "<(",
        "( ) ( ( ", "coproc ",
    ] {
        for depth in [12, 1500, 100_000] {
            let selection = by_condition(
                "Bash(git push *)",
                "Bash",
                &format!("git push; {}", opener.repeat(depth)),
            );
            assert!(selection.runs, "{opener} x {depth}: {}", selection.reason);
        }
    }
}

#[test]
fn deep_nesting_in_output_is_malformed() {
    let stdout = format!("{}1{}", "{\"a\":".repeat(100_000), "}".repeat(100_000));
    for harness in [claude_code::harness(), codex::harness()] {
        let verdict = hook_output_delivery(
            &HookInput::new("Stop"),
            &HookEmission::new(Exit::Code(0), &stdout, ""),
            facts(harness),
        );
        assert_eq!(verdict.kind(), "undelivered");
    }
}

#[test]
fn pathological_patterns_are_answered_or_refused() {
    let subject = "a".repeat(100);
    let syntax = &claude_code::harness().protocol.matcher;
    for source in [
        "(a*)*b",
        "(a|aa)+b",
        "(?=(a+)+b)",
        &format!("{}b", "a?".repeat(60)),
        &"(".repeat(100_000),
        "((a{999}){999}){999}",
    ] {
        let answer = syntax.parse(source).and_then(|matcher| matcher.matches(&subject));
        assert!(matches!(answer, Ok(false) | Err(MatcherError::TooComplex)), "{answer:?}");
    }
    let stars = "*a".repeat(200);
    assert!(!by_condition(&format!("Bash({stars}b)"), "Bash", &"a".repeat(5000)).runs);
    assert!(
        !by_condition(&format!("Write(x{stars}b)"), "Write", &format!("/p/x{}", "a".repeat(1000)))
            .runs
    );
}

#[test]
fn a_here_document_that_never_ends_leaves_the_condition_in_doubt() {
    let panics_the_tokenizer = "é<<${A:-$[ ]";
    for line in ["cat <<\"\" #x", "cat <<$[ ()#''", panics_the_tokenizer] {
        assert!(by_condition("Bash(git *)", "Bash", &format!("git push; {line}")).runs, "{line}");
    }
}
