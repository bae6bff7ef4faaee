//! Keeping the content of the user's private files out of reports.
//!
//! A file is private if its name suggests a secret, or if git does not track it. A hook may print a
//! line of one whole, in part or inside its own words, so lines are known by their runs of words.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::path::Path;

const MASK: &str = "•••";

/// How many words in a row show that a text is from a line. A shorter line counts as a whole.
const RUN_LENGTH: usize = 3;

/// The fingerprints of private text. It holds none of the text itself.
#[derive(Debug, Default)]
pub(super) struct Secrets {
    runs: HashSet<u64>,
    hasher: RandomState,
}

impl Secrets {
    /// Learns the lines of a private file. If it `is_secret`, each value in it counts by itself.
    pub(super) fn learn(&mut self, text: &str, is_secret: bool) {
        for line in text.lines() {
            let places = word_places(line);
            let words: Vec<_> = places.iter().map(|place| &line[place.clone()]).collect();
            if words.len() > 1 || words.first().is_some_and(|word| word.len() > 3) {
                for run in words.windows(RUN_LENGTH.min(words.len())) {
                    self.runs.insert(self.hasher.hash_one(run));
                }
            }
            let value_start = line.find(['=', ':']).map_or(0, |at| at + 1);
            // The words of a sentence would be masked wherever any hook uses them.
            let is_one_value = is_secret && line[value_start..].split_whitespace().count() <= 2;
            for (word, place) in words.iter().zip(&places) {
                let is_value = is_one_value && place.start >= value_start && is_telling(word);
                if is_value || looks_random(word) {
                    self.runs.insert(self.hasher.hash_one(std::slice::from_ref(word)));
                }
            }
        }
    }

    /// `text` without what is private. A run whose words all stand in `public` is kept.
    pub(super) fn mask(&self, text: &str, public: &str) -> String {
        if self.runs.is_empty() {
            return text.to_owned();
        }
        let places = word_places(text);
        let words: Vec<_> = places.iter().map(|place| &text[place.clone()]).collect();
        let mut is_private = vec![false; words.len()];
        for length in 1..=RUN_LENGTH {
            for (first, run) in words.windows(length).enumerate() {
                if self.runs.contains(&self.hasher.hash_one(run))
                    && !run.iter().all(|word| public.contains(word))
                {
                    is_private[first..first + length].fill(true);
                }
            }
        }
        let (mut masked, mut end) = (String::new(), 0);
        for (index, place) in places.iter().enumerate().filter(|(index, _)| is_private[*index]) {
            if index == 0 || !is_private[index - 1] {
                masked.extend([&text[end..place.start], MASK]);
            }
            end = place.end;
        }
        masked + &text[end..]
    }
}

/// Where the words of `text` lie. An escape such as `\n` is a gap, as in a JSON string.
fn word_places(text: &str) -> Vec<Range<usize>> {
    let (mut places, mut start, mut is_escaped) = (Vec::new(), None, false);
    for (at, char) in text.char_indices().chain([(text.len(), ' ')]) {
        let is_letter =
            (char.is_alphanumeric() || char == '_') && !(is_escaped && "nrt".contains(char));
        is_escaped = char == '\\' && !is_escaped;
        if is_letter {
            start.get_or_insert(at);
        } else if let Some(start) = start.take() {
            places.push(start..at);
        }
    }
    places
}

fn is_telling(word: &str) -> bool {
    const COMMON: [&str; 8] =
        ["true", "false", "null", "http", "https", "localhost", "main", "error"];
    word.len() > 3 && !COMMON.contains(&word)
}

fn looks_random(word: &str) -> bool {
    word.len() >= 8 && word.contains(char::is_numeric) && word.contains(char::is_alphabetic)
}

/// Whether the name of the file at `path` suggests that it holds a secret.
pub(super) fn looks_secret(path: &Path) -> bool {
    const PARTS: [&str; 11] = [
        "secret",
        "credential",
        "password",
        "passwd",
        "token",
        "apikey",
        "api_key",
        "private",
        "id_rsa",
        "id_ed25519",
        ".local.",
    ];
    const ENDINGS: [&str; 12] = [
        ".env",
        ".envrc",
        ".pem",
        ".key",
        ".npmrc",
        ".netrc",
        ".pypirc",
        ".pgpass",
        ".tfvars",
        ".tfstate",
        ".htpasswd",
        ".vars",
    ];
    const CODE: [&str; 14] =
        ["sh", "ps1", "py", "js", "jsx", "mjs", "ts", "tsx", "rs", "go", "rb", "java", "css", "md"];
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_in_secrets =
        path.parent().is_some_and(|it| it.ends_with("secrets") || it.ends_with(".secrets"));
    let is_code = path.extension().is_some_and(|own| CODE.iter().any(|code| own == *code));
    name.starts_with(".env")
        || ENDINGS.iter().any(|ending| name.ends_with(ending))
        || (!is_code && (is_in_secrets || PARTS.iter().any(|part| name.contains(part))))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Secrets;

    fn knowing(text: &str, is_secret: bool) -> Secrets {
        let mut secrets = Secrets::default();
        secrets.learn(text, is_secret);
        secrets
    }

    #[test]
    fn a_line_is_masked_wherever_it_stands() {
        let secrets = knowing("PAY_KEY=decoy-one\nmeet at the old mill\n", false);
        assert_eq!(secrets.mask(".env:1:PAY_KEY=decoy-one", ""), ".env:1:•••");
        assert_eq!(secrets.mask(r#"{"note": "x\nat the old mill"}"#, ""), r#"{"note": "x\n•••"}"#);
        assert_eq!(secrets.mask("the old way", ""), "the old way");
    }

    #[test]
    fn the_value_of_a_secret_is_masked_alone_unless_the_hook_spells_it() {
        let secrets = knowing("stage: canary\n", true);
        assert_eq!(secrets.mask("Deploy to canary.", ""), "Deploy to •••.");
        assert_eq!(secrets.mask("Deploy to canary.", "echo canary"), "Deploy to canary.");
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn no_word_of_a_printed_line_is_left(line in "[a-zé]{4,9}([ =:\"/-]{1,2}[a-z0-9]{1,9}){0,6}") {
            let masked = knowing(&line, false).mask(&format!("SEEN: {line} END"), "");
            prop_assert_eq!(masked, "SEEN: ••• END");
        }
    }
}
