//! The conditions whose outcome a hook's config settles. One script often serves several hooks.

use adapters::config::ConfiguredHook;

use crate::code::Code;
use crate::hook::Hook;
use crate::inputs::admitted_subjects;
use crate::source::Language;
use crate::text::{contains_any, has_phrase, is_identifier};

/// The words by which a script tells its hooks apart.
pub(crate) struct Dispatch {
    /// The hook's event and arguments, which are the same in each of its runs.
    fixed: Vec<String>,
    subjects: Vec<String>,
    others: Vec<String>,
}

impl Dispatch {
    pub(crate) fn of(hook: Hook<'_>) -> Self {
        const MAX_OTHER_HOOKS: usize = 200;
        let mut fixed = vec![hook.event().to_owned()];
        fixed.extend(arguments(hook.config));
        let subjects = admitted_subjects(hook).unwrap_or_default();
        let mut others: Vec<_> = hook.harness.events().map(str::to_owned).collect();
        if hook.is_about_tools() {
            let tools = hook.harness.subjects(hook.event()).known();
            others.extend(tools.iter().map(|tool| (*tool).to_owned()));
        }
        others.extend(hook.file.hooks.iter().take(MAX_OTHER_HOOKS).flat_map(arguments));
        others.retain(|word| !fixed.contains(word) && !subjects.contains(word));
        others.sort();
        others.dedup();
        Self { fixed, subjects, others }
    }

    /// The value that `test` has in every run of the hook, if it is one of these words.
    pub(crate) fn value_of(&self, test: &str) -> Option<bool> {
        let is_negated = contains_any(test, "!=|not in");
        let is_single = !is_conjunction(test) && !is_disjunction(test);
        let is_quoted = |word: &String| test.split(['"', '\'']).any(|part| part == word);
        if is_single && test.contains('=') && self.fixed.iter().any(is_quoted) {
            return Some(!is_negated);
        }
        let names_own = self.fixed.iter().chain(&self.subjects).any(|it| has_phrase(test, it));
        let names_other = self.others.iter().any(|word| has_phrase(test, word));
        if !names_other || names_own {
            None
        } else if is_negated {
            is_single.then_some(true)
        } else {
            Some(false)
        }
    }
}

/// The plain words at the end of a hook's command, after its script.
fn arguments(config: &ConfiguredHook) -> Vec<String> {
    let mut words: Vec<_> = config.handler.command.split_whitespace().collect();
    words.extend(config.args.iter().flatten().map(String::as_str));
    let is_plain = |word: &&str| word.chars().all(|it| it.is_alphanumeric() || "-_".contains(it));
    let plain: Vec<_> = words.iter().rev().copied().take_while(is_plain).collect();
    let follows_script = words.iter().rev().nth(plain.len()).is_some_and(|it| it.contains('/'));
    let names = plain.into_iter().filter(|word| follows_script && word.len() > 2);
    names.map(|word| word.trim_start_matches('-').to_owned()).collect()
}

/// The flags that a program of the hook is started with.
pub(crate) struct Flags<'a> {
    code: &'a Code,
    /// The text of the hook's shell scripts.
    given: String,
}

impl<'a> Flags<'a> {
    pub(crate) fn of(code: &'a Code) -> Self {
        let shells = code.scripts.iter().filter(|(_, script)| script.language == Language::Shell);
        Self { code, given: shells.map(|(_, script)| script.text.as_str()).collect() }
    }

    /// The value that `test` has in every run of the hook, if its flags settle that.
    pub(crate) fn value_of(&self, test: &str) -> Option<bool> {
        if !contains_any(test, "args.|argv") || is_disjunction(test) {
            return None;
        }
        let parts = test.split(" and ").flat_map(|part| part.split("&&"));
        let values: Vec<_> = parts.map(|part| self.value_of_part(part)).collect();
        if values.contains(&Some(false)) {
            Some(false)
        } else {
            values.iter().all(Option::is_some).then_some(true)
        }
    }

    fn value_of_part(&self, part: &str) -> Option<bool> {
        let test = part.trim().trim_matches(['(', ')']);
        let bare = test.trim_start_matches("not ").trim_start_matches('!');
        let flag = match bare.strip_prefix("args.").filter(|name| is_identifier(name)) {
            Some(name) => format!("--{}", name.replace('_', "-")),
            None if bare.contains("argv") => bare.split(['"', '\'']).nth(1)?.to_owned(),
            None => return None,
        };
        let is_wanted = bare == test && !contains_any(test, "not in|!=");
        let is_flag = flag.starts_with("--") && self.code.text.contains(&flag);
        is_flag.then(|| has_phrase(&self.given, &flag) == is_wanted)
    }
}

fn is_conjunction(test: &str) -> bool {
    test.contains("&&") || test.contains(" and ")
}

fn is_disjunction(test: &str) -> bool {
    test.contains("||") || test.contains(" or ")
}

#[cfg(test)]
mod tests {
    use super::Dispatch;

    #[test]
    fn a_test_of_the_event_has_one_value_for_a_hook() {
        let [fixed, subjects, others] = ["Mine", "Pen Ink", "Theirs Saw"]
            .map(|words| words.split(' ').map(str::to_owned).collect());
        let dispatch = Dispatch { fixed, subjects, others };
        let samples = [
            ("event === 'Mine'", Some(true)),
            ("event != 'Mine'", Some(false)),
            ("event == 'Theirs' and dirty", Some(false)),
            (r#"[ "$tool" != Saw ]"#, Some(true)),
            ("event == 'Mine' and dirty", None),
            ("tool == 'Pen'", None),
            ("tool in ('Pen', 'Saw')", None),
        ];
        for (test, value) in samples {
            assert_eq!(dispatch.value_of(test), value, "{test}");
        }
    }
}
