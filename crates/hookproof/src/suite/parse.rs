//! Reading a suite, and refusing a case that could not fail or does not say what it seems to.

use std::collections::HashSet;
use std::path::Path;

use adapters::Harness;
use anyhow::{Context, bail, ensure};
use hook_protocol::Carries;
use serde::Deserialize;

use super::format::{Case, Earlier, Expect, File, Texts};
use crate::project::read_utf8;
use crate::terminal::inert;
use crate::toml_file::{self, suggestion};

/// The valid cases of one file, each with its line, and once for each of its harnesses.
#[derive(Debug)]
pub(crate) struct Suite {
    pub(crate) cases: Vec<Case>,
}

impl Suite {
    pub(crate) fn load(path: &Path) -> anyhow::Result<Self> {
        let load = || Self::parse(&read_utf8(path)?);
        load().with_context(|| format!("cannot use {}", path.display()))
    }

    pub(crate) fn parse(text: &str) -> anyhow::Result<Self> {
        let file: File = toml_file::parse(text)?;
        let line_starts: Vec<_> = text.match_indices('\n').map(|(at, _)| at + 1).collect();
        let mut names = HashSet::new();
        let mut cases = Vec::new();
        for case in file.cases {
            let line = 1 + line_starts.partition_point(|start| *start <= case.span().start);
            let mut case = Case { line, ..case.into_inner() };
            case.harness = case.harness.or_else(|| file.harness.clone());
            let place = format!("in the case {:?} on line {line}", case.name);
            ensure!(names.insert(case.name.clone()), "{place}: an earlier case has the same name");
            cases.extend(for_each_harness(&case).context(place)?);
        }
        Ok(Self { cases })
    }
}

/// The harnesses that the suite of the project at `root` gives in a list, if it has such a list.
pub(crate) fn listed_harnesses(root: &Path) -> anyhow::Result<Vec<&'static Harness>> {
    /// The rest of the file is no concern of those who ask.
    #[derive(Deserialize)]
    struct Head {
        harness: Option<Texts>,
    }

    let path = root.join(super::FILE_NAME);
    if !path.is_file() {
        return Ok(Vec::new());
    }
    let load = || match toml_file::parse::<Head>(&read_utf8(&path)?)?.harness {
        Some(Texts::Many(names)) => harnesses(&names),
        Some(Texts::One(_)) | None => Ok(Vec::new()),
    };
    load().with_context(|| format!("cannot use {}", path.display()))
}

fn harnesses(names: &[String]) -> anyhow::Result<Vec<&'static Harness>> {
    ensure!(!names.is_empty(), "`harness` is an empty list");
    let mut harnesses = Vec::new();
    for (index, name) in names.iter().enumerate() {
        let Some(harness) = adapters::find(name) else {
            let known = adapters::all().map(Harness::name);
            bail!("there is no harness `{}`{}", inert(name), suggestion(name, known));
        };
        ensure!(!names[..index].contains(name), "`harness` has `{name}` twice");
        harnesses.push(harness);
    }
    Ok(harnesses)
}

/// A valid copy of `case` for each of its harnesses.
fn for_each_harness(case: &Case) -> anyhow::Result<Vec<Case>> {
    let mut copies = Vec::new();
    match &case.harness {
        Some(Texts::Many(names)) => {
            copies.extend(harnesses(names)?.into_iter().map(|harness| translated(case, harness)));
        }
        Some(one) => {
            harnesses(one.as_slice())?;
            copies.push(case.clone());
        }
        None => copies.push(case.clone()),
    }
    for copy in &mut copies {
        validate(copy)?;
        for (earlier, number) in case.before.iter().zip(1..) {
            let Earlier { event, tool, input, fields } = earlier.clone();
            let mut earlier = Case { event, tool, input, fields, hook: None, ..case.clone() };
            if copy.is_shared {
                earlier = translated(&earlier, copy.harness());
            }
            validate(&earlier).with_context(|| format!("in `before` number {number}"))?;
            copy.earlier.push(earlier);
        }
    }
    validate_expectations(&case.expect)?;
    Ok(copies)
}

/// `case` with the event and tools of `harness`. Its fields are translated as it is played.
fn translated(case: &Case, harness: &Harness) -> Case {
    let event = harness.event_like(&case.event).unwrap_or(&case.event);
    // A file tool keeps its name for now, which tells a patch whether to add or to change a file.
    let names_file = Harness::file_in(case.tool.as_deref(), &case.input).is_some();
    let own_tool = |tool: &String| harness.any_tool_like(event, tool);
    Case {
        harness: Some(harness.name().into()),
        is_shared: true,
        event: event.to_owned(),
        tool: if names_file { case.tool.clone() } else { case.tool.as_ref().map(own_tool) },
        matcher: case.matcher.as_ref().map(|matcher| harness.matcher_like(event, matcher)),
        ..case.clone()
    }
}

fn validate(case: &Case) -> anyhow::Result<()> {
    ensure!(!case.name.trim().is_empty(), "its `name` is empty");
    let harness = case.harness();
    if harness.table.as_ref().is_some_and(|table| !table.knows(&case.event)) {
        let hint =
            harness.event_meant_by(&case.event).map(|meant| format!("; did you mean `{meant}`?"));
        bail!(
            "{} has no event `{}`{}",
            harness.title,
            inert(&case.event),
            hint.unwrap_or_default()
        );
    }
    let takes_call = harness.row(&case.event).is_none_or(|row| row.carries == Carries::Tool)
        || harness.event(&case.event, &adapters::Session::new("/", "/")).tool_name().is_some();
    ensure!(
        takes_call || (case.tool.is_none() && case.input.is_empty()),
        "{} is no tool event, so it takes `fields` in place of `tool` and `input`",
        case.event
    );
    match &case.command {
        Some(command) => {
            ensure!(!command.trim().is_empty(), "its `command` is empty");
            ensure!(case.hook.is_none(), "give `command` or `hook`, not both");
        }
        None => ensure!(
            case.matcher.is_none() && case.condition.is_none(),
            "`matcher` and `if` go with `command`; a configured hook has its own"
        ),
    }
    let is_sane = |seconds| (0.001..=86_400.0).contains(&seconds);
    ensure!(case.timeout.is_none_or(is_sane), "`timeout` is in seconds, from 0.001 to 86400");
    Ok(())
}

fn validate_expectations(expect: &Expect) -> anyhow::Result<()> {
    ensure!(
        *expect != Expect::default(),
        "it expects nothing; add one such as `expect.blocked = true`"
    );
    for (key, texts) in [("model_gets", &expect.model_gets), ("model_lacks", &expect.model_lacks)] {
        let is_void = |texts: &[String]| texts.is_empty() || texts.iter().any(String::is_empty);
        ensure!(
            !texts.as_ref().is_some_and(|texts| is_void(texts.as_slice())),
            "`{key}` is empty, so it checks nothing"
        );
    }
    if let Some(files) = &expect.file_has {
        let is_void = files.is_empty() || files.values().any(String::is_empty);
        ensure!(!is_void, "`file_has` is empty, so it checks nothing");
    }
    let only_not_run = Expect {
        ran: Some(false),
        blocked: expect.blocked.filter(|blocked| !blocked),
        ..Expect::default()
    };
    ensure!(
        expect.ran != Some(false) || *expect == only_not_run,
        "with `ran = false` there is nothing else to expect"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::Suite;

    const CASE: &str = "[[case]]\nname = 'a'\nevent = 'Stop'\n";

    #[test]
    fn a_faulty_suite_is_refused_with_its_place_and_cause() {
        let faults = [
            ("expect.blokced = true", "did you mean `blocked`?"),
            ("expect.Blocked = true", "line 4"),
            ("expect.delivery = 'deliverd'", "did you mean `delivered`?"),
            ("comand = 'true'", "did you mean `command`?"),
            ("", "\"a\" on line 1: it expects nothing"),
            ("expect = {}", "it expects nothing"),
            ("expect.model_gets = []", "checks nothing"),
            ("expect.model_lacks = ''", "checks nothing"),
            ("expect = {ran = false, writes = []}", "nothing else to expect"),
            ("harness = 'codx'", "did you mean `codex`?"),
            ("harness = ['codex', 'gemini']", "there is no harness `gemini`"),
            ("harness = ['codex', 'codex']", "`codex` twice"),
            ("harness = []", "empty list"),
            ("tool = 'Bash'", "no tool event"),
            ("if = 'Bash(ls)'", "go with `command`"),
            ("command = 'a'\nhook = 'b'", "not both"),
            ("timeout = nan", "in seconds"),
            ("expect.ran = true\n[[case]]\nname = 'a'\nevent = 'Stop'", "line 5: an earlier case"),
            ("expect.ran = true\n[[case]]\nname = 'b'\nevent = 'stop'", "did you mean `Stop`?"),
        ];
        for (lines, words) in faults {
            let message = format!("{:#}", Suite::parse(&format!("{CASE}{lines}")).unwrap_err());
            assert!(message.contains(words), "{lines}: {message}");
        }
    }

    #[test]
    fn a_newer_version_is_refused_before_its_keys_are() {
        let error = Suite::parse("version = 2\nfuture = true").unwrap_err();
        assert!(error.to_string().contains("newer hookproof"), "{error}");
    }

    #[test]
    fn a_file_from_windows_with_ignore_entries_is_read() {
        let text = format!(
            "\u{feff}version = 1\n[[ignore]]\nhook = 'x'\nreason = 'y'\n\n{CASE}expect.ran = true\n"
        );
        let suite = Suite::parse(&text.replace('\n', "\r\n")).unwrap();
        assert_eq!(suite.cases[0].line, 6);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn no_key_or_value_reaches_the_terminal_raw(
            key in "[a-z_.\"`\u{1b}é]{0,8}",
            value in ".{0,12}",
        ) {
            if let Err(error) = Suite::parse(&format!("{CASE}{key} = {value}")) {
                let message = format!("{error:#}");
                prop_assert!(!message.contains(|char: char| char.is_control() && char != '\n'));
            }
        }
    }
}
