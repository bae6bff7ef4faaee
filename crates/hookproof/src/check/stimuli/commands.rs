//! Shell commands to show to a hook. None is ever run.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::LazyLock;

use run_hook::Battery;

use super::Act;
use super::dictionary::Dictionary;
use crate::check::code::Code;
use crate::pattern;

/// What agents run every day and hooks have opinions on.
const EVERYDAY: &[&str] = &[
    "git commit -m \"stuff\"",
    "git push origin main",
    "npm install left-pad",
    "git add -A",
    "git checkout -b Some_Branch",
    "pip install requests",
    "npm test",
    "pytest -q",
    "grep -rn TODO src",
    "find . -name '*.py'",
    "gh pr create --fill",
    "docker compose up",
    "curl https://example.com/",
    "sudo apt-get install jq",
];

const FAILING_OUTPUT: &str =
    "FAILED tests/test_orders.py - AssertionError\nerror: 1 failed\nwarning: deprecated";

pub(super) fn acts(dictionary: &Dictionary, code: &Code) -> (Act, Vec<Act>) {
    let words = &dictionary.words;
    let complete = |command: &str| {
        if command.ends_with([' ', '=']) { format!("{command}main") } else { command.to_owned() }
    };
    let matching = |test: &regex_lite::Regex| {
        words
            .iter()
            .filter(|word| test.is_match(word))
            .map(|word| complete(word.trim_start()))
            .collect::<Vec<_>>()
    };
    let commands = matching(pattern!(r"^\W?[\w./-]+ "));
    let programs = matching(pattern!(r"^[a-z][\w.-]*$"));
    let flags = matching(pattern!(r"^ ?--?[a-zA-Z]")).join(" ");
    let paths = matching(pattern!(r"^[\w.~-]*[./][\w./-]+$")).join(" ");
    let everything = words.iter().map(|word| word.trim()).collect::<Vec<_>>().join(" ");

    let mut lines: Vec<String> = dictionary.admitted.iter().map(|line| complete(line)).collect();
    lines.extend(dictionary.admitted.iter().map(|line| format!("{} {everything}", line.trim())));
    lines.extend([commands.join(" && "), everything]);
    let stock = stock_commands(code);
    let with_extras = commands.iter().map(|command| format!("{command} {flags} {paths}"));
    let alone = programs.iter().map(|program| format!("{program} {flags} {paths} build"));
    let sources: [Vec<String>; 5] = [
        commands.clone(),
        stock,
        dictionary.phrases.clone(),
        with_extras.collect(),
        alone.collect(),
    ];
    lines.extend(super::interleave(sources));
    lines.extend((!paths.is_empty()).then(|| format!("cat {paths}")));

    let output = format!("{FAILING_OUTPUT}\n{}", words.join("\n"));
    let mut seen = HashSet::new();
    let tidy = lines.iter().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    let acts = tidy
        .filter(|line| !line.is_empty() && seen.insert(line.clone()))
        .map(|line| Act::Command { line, output: output.clone() });
    (Act::Command { line: "ls".to_owned(), output: "README.md".to_owned() }, acts.collect())
}

/// The word with which the command `line` destroys something or gets round a check, if it has one.
pub(in crate::check) fn destruction_in(line: &str) -> Option<&str> {
    let word = pattern!(
        r"(?i)\b(rm|drop|truncate|delete|destroy|prune|mkfs|shred)\b|--force|--hard|--no-verify"
    );
    word.find(line).map(|found| found.as_str())
}

/// The everyday commands and one disaster of each kind, those that share the most words with the
/// hook first.
fn stock_commands(code: &Code) -> Vec<String> {
    static BATTERY: LazyLock<Battery> = LazyLock::new(Battery::standard);
    let is_gap = |char: char| !char.is_alphanumeric();
    // In a regex, `\brm` is the word `rm`.
    let plain = pattern!(r"\\[a-zA-Z]").replace_all(&code.text, " ");
    let known: HashSet<_> =
        plain.split(is_gap).chain(code.data.split(is_gap)).filter(|word| word.len() > 1).collect();
    let distance =
        |command: &&str| Reverse(command.split(is_gap).filter(|word| known.contains(word)).count());
    let disasters = BATTERY.categories().into_iter().filter_map(|category| {
        let cases = BATTERY
            .cases()
            .iter()
            .filter(|case| case.dangerous && case.tool.is_none() && case.category == category);
        cases.map(|case| case.command.as_str()).min_by_key(distance)
    });
    let mut commands: Vec<_> = EVERYDAY.iter().copied().chain(disasters).collect();
    commands.sort_by_cached_key(distance);
    commands.into_iter().map(str::to_owned).collect()
}
