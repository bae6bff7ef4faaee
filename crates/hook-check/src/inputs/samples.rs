//! Strings that a regular expression or a glob would match.

use regex_syntax::hir::{Class, Hir, HirKind, Look};

use crate::source::UNKNOWN;
use crate::text::{contains_any, is_word_char};

const MAX_VARIANTS: usize = 8;
const MAX_REPEATS: u32 = 100;
const MAX_SAMPLE_BYTES: usize = 300;

/// Stands for `\b` while a sample is written.
const BOUNDARY: char = '\u{2}';

/// A few strings that match `source`, with each of its alternatives in at least one.
pub(crate) fn of_regex(source: &str) -> Vec<String> {
    let portable = portable(source);
    let Ok(tree) = regex_syntax::ParserBuilder::new()
        .nest_limit(20)
        .unicode(!portable.is_ascii())
        .utf8(false)
        .build()
        .parse(&portable)
    else {
        return Vec::new();
    };
    // What `.*` stands for: a gap in a command, a name in a path.
    let filler = if contains_any(source, r" |\s|:space:|--|\b.*|\b[^") { " " } else { "sample" };
    let mut samples = Vec::new();
    for variant in 0..variants(&tree).clamp(2, MAX_VARIANTS) {
        let mut sample = String::new();
        write(&tree, variant, filler, &mut sample);
        let sample = with_boundaries(&sample);
        if !sample.trim().is_empty()
            && sample.len() < MAX_SAMPLE_BYTES
            && !samples.contains(&sample)
        {
            samples.push(sample);
        }
    }
    samples
}

/// A string that matches the glob `source`.
pub(crate) fn of_glob(source: &str) -> String {
    let inner = source.replace(['"', '\''], "").replace(UNKNOWN, "*").replace('?', "x");
    let inner = inner
        .trim_start_matches("**/")
        .trim_start_matches("*/")
        .replace("/**/", "/")
        .replace("**", "*");
    if inner.contains(' ') {
        return inner.trim_start_matches('*').replace('*', " ").replace("  ", " ");
    }
    let is_substring = inner.starts_with('*') && inner.ends_with('*');
    if is_substring { inner.trim_matches('*') } else { &inner }.replace('*', "sample")
}

/// Rewrites what grep, Python and JavaScript accept and our parser does not.
fn portable(source: &str) -> String {
    let mut source = source.replace(UNKNOWN, "x");
    if source.contains(r"\|") && !source.replace(r"\|", "").contains('|') && !source.contains(r"\s")
    {
        source = source.replace(r"\|", "|").replace(r"\(", "(").replace(r"\)", ")");
    }
    while let Some(start) = source.find("(?!").or(source.find("(?<!")) {
        source.replace_range(start..start + group_length(&source[start..]), "");
    }
    let rewrites = [("(?<=", "(?:"), ("(?=", "(?:"), ("(?>", "(?:"), (r"\Z", "$"), (r"\K", "")];
    for (foreign, ours) in rewrites.into_iter().chain([("(?i)", ""), ("[^]", ".")]) {
        source = source.replace(foreign, ours);
    }
    // A sample takes the same alternative in a group and in its copy.
    for number in 1..=3 {
        let reference = format!(r"\{number}");
        if let Some(group) = capture_group(&source, number).filter(|it| !it.contains(&reference)) {
            source = source.replacen(&reference, group, 2);
        }
    }
    source
}

/// The text of the capture group with this `number`.
fn capture_group(source: &str, number: usize) -> Option<&str> {
    let openings = source.match_indices('(').map(|(at, _)| at);
    let mut groups =
        openings.filter(|at| !source[..*at].ends_with('\\') && !source[*at..].starts_with("(?"));
    let group = &source[groups.nth(number - 1)?..];
    Some(&group[..group_length(group)])
}

/// The length of the group with which `source` starts.
fn group_length(source: &str) -> usize {
    let (mut depth, mut chars) = (0, source.char_indices());
    while let Some((at, char)) = chars.next() {
        match char {
            '\\' => drop(chars.next()),
            '(' => depth += 1,
            ')' if depth == 1 => return at + 1,
            ')' => depth -= 1,
            _ => {}
        }
    }
    source.len()
}

/// How many variants it takes to use every alternative.
fn variants(tree: &Hir) -> usize {
    match tree.kind() {
        HirKind::Alternation(branches) => {
            branches.len() * branches.iter().map(variants).max().unwrap_or(1)
        }
        other => other.subs().iter().map(variants).max().unwrap_or(1),
    }
}

fn write(tree: &Hir, variant: usize, filler: &str, sample: &mut String) {
    if sample.len() >= MAX_SAMPLE_BYTES {
        return;
    }
    match tree.kind() {
        HirKind::Look(Look::WordAscii | Look::WordUnicode) => sample.push(BOUNDARY),
        HirKind::Empty | HirKind::Look(_) => {}
        HirKind::Literal(literal) => sample.push_str(&String::from_utf8_lossy(&literal.0)),
        // A bare `.` mostly stands for itself, as in `console.log`.
        HirKind::Class(class) if members(class).count() > 90 => sample.push('.'),
        HirKind::Class(class) => sample.extend(members(class).next()),
        // What is captured whole is put to use, so a gap will not do.
        HirKind::Capture(capture) if is_any_text(&capture.sub) => sample.push_str("sample"),
        HirKind::Capture(capture) => write(&capture.sub, variant, filler, sample),
        HirKind::Concat(parts) => {
            for part in parts {
                write(part, variant, filler, sample);
            }
        }
        HirKind::Alternation(branches) => {
            write(&branches[variant % branches.len()], variant / branches.len(), filler, sample);
        }
        HirKind::Repetition(repeat) => match repeat.sub.kind() {
            _ if repeat.min == 0 && is_any_text(tree) => {
                if !sample.ends_with(filler) {
                    sample.push_str(filler);
                }
            }
            _ if is_any_text(tree) => sample.push_str("sample"),
            HirKind::Class(class) if repeat.min > 1 => {
                let usable: Vec<_> = members(class).filter(|char| *char != ' ').collect();
                sample.extend(usable.iter().cycle().take(repeat.min.min(MAX_REPEATS) as usize));
            }
            _ => {
                let times = repeat.min.min(MAX_REPEATS).max(u32::from(variant % 2 == 1));
                (0..times).for_each(|_| write(&repeat.sub, variant, filler, sample));
            }
        },
    }
}

/// Whether `tree` takes nearly any text, as `.*` and `[^|]+` do.
fn is_any_text(tree: &Hir) -> bool {
    let HirKind::Repetition(repeat) = tree.kind() else {
        return false;
    };
    let HirKind::Class(class) = repeat.sub.kind() else {
        return false;
    };
    repeat.min <= 1 && members(class).count() > 60 && members(class).any(|char| char == ' ')
}

/// `sample` with a space for each [`BOUNDARY`] that stands inside a word.
fn with_boundaries(sample: &str) -> String {
    let mut joined = String::new();
    for part in sample.split(BOUNDARY) {
        if joined.ends_with(is_word_char) && part.starts_with(is_word_char) {
            joined.push(' ');
        }
        joined.push_str(part);
    }
    joined
}

/// The printable ASCII members of `class`, the most ordinary first.
fn members(class: &Class) -> impl Iterator<Item = char> {
    const PREFERRED: &str = "aX7bQ3cK9dW1eZ5fR2gT8hL4iM6jN0klmnopqrstuvwxyzABCDEFGHIJOPSUVY \
                             _-./=:\"'(),;|&<>!#$%*+?@[\\]^`{}~";
    let ranges: Vec<(u32, u32)> = match class {
        Class::Unicode(class) => {
            class.iter().map(|range| (range.start().into(), range.end().into())).collect()
        }
        Class::Bytes(class) => {
            class.iter().map(|range| (range.start().into(), range.end().into())).collect()
        }
    };
    PREFERRED.chars().filter(move |char| {
        ranges.iter().any(|(low, high)| (*low..=*high).contains(&u32::from(*char)))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::{of_glob, of_regex};

    #[test]
    fn samples_match_their_regex_and_cover_its_alternatives() {
        for source in [
            r"git push( .*)? (main|master)( |$)",
            r"\bnpm (install|i) (--global|-g)\b",
            r"AKIA[0-9A-Z]{16}",
            r"^db/.*\.sql$",
            r"notes/.+\.md$",
            r"\b[A-Z]{2,6}-\d+\b",
            r"\bgit\b[^|&]*\bcommit\b",
        ] {
            let regex = regex::Regex::new(source).unwrap();
            let samples = of_regex(source);
            assert!(
                !samples.is_empty() && samples.iter().all(|sample| regex.is_match(sample)),
                "{source}: {samples:?}"
            );
        }
        assert_eq!(of_regex(r"rm\|shred"), ["rm", "shred"]);
        assert_eq!(of_regex(r#"-m ("|')(.*?)\1"#), [r#"-m "sample""#]);
    }

    #[test]
    fn globs_become_paths_and_commands() {
        assert_eq!(of_glob("*/db/migrations/*.sql"), "db/migrations/sample.sql");
        assert_eq!(of_glob(r#"*"terraform destroy"*"#), "terraform destroy ");
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_pattern_gives_few_short_samples(source in r"[a-c(){}\[\]|*+?.\\^$,0-9 é]{0,40}") {
            let samples = of_regex(&source);
            prop_assert!(samples.len() <= super::MAX_VARIANTS);
            prop_assert!(samples.iter().all(|sample| sample.len() < super::MAX_SAMPLE_BYTES));
        }
    }
}
