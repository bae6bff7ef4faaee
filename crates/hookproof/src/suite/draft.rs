//! Cases that pin what `check` saw working.

use std::collections::HashSet;
use std::path::Path;

use adapters::Session;
use adapters::vocabulary::{Act, Role};
use hook_check::Witness;
use hook_check::world::StandIn;
use hook_protocol::HookInput;
use indicatif::ProgressBar;
use rayon::prelude::*;
use run_hook::HookDelivery;
use serde_json::{Map, Value};

use super::format::{Case, Delivery, Expect, Texts};
use super::scene::{PATH_FIELDS, map_strings, placeholders};
use super::shrink::shortest;
use super::{Runner, Suite, Verdict};
use crate::check::{HookReport, Report, Status};
use crate::terminal::shortened;
use crate::{launch, pattern};

/// The start of a new suite.
pub(crate) const HEADER: &str =
    "# Tests of this project's hooks. Run them with `hookproof test`.\nversion = 1\n";

/// What to add to a suite.
#[derive(Debug, Default)]
pub(crate) struct Draft {
    /// Each as TOML, and seen to pass.
    pub(crate) cases: Vec<String>,
    /// The commands of the hooks that get no case, each with the reason.
    pub(crate) passed_over: Vec<(String, String)>,
}

/// Drafts a case for each working hook in `report` that `existing` does not name.
pub(crate) fn from_check(report: &Report, runner: &Runner, existing: Option<&Suite>) -> Draft {
    let known = existing.map(|suite| suite.cases.as_slice()).unwrap_or_default();
    let session = launch::session(runner.project.root());
    let mut names: HashSet<_> = known.iter().map(|case| case.name.clone()).collect();
    let mut draft = Draft::default();
    let mut candidates = Vec::new();
    for hook in report.hooks.iter().filter(|hook| !known.iter().any(|case| names_hook(case, hook)))
    {
        let Some(witness) = &hook.witness else {
            let why = match hook.status {
                Status::Works => "it needs what `check` assumed; write its case yourself",
                Status::Broken => "it is broken; see `hookproof check`",
                Status::Unverified => hook.reason.as_deref().unwrap_or_default(),
            };
            draft.passed_over.push((hook.command.clone(), why.to_owned()));
            continue;
        };
        let mut case = case_for(hook, witness, &session);
        let stem = case.name.clone();
        for number in 2.. {
            if names.insert(case.name.clone()) {
                break;
            }
            case.name = format!("{stem} ({number})");
        }
        let harmless = harmless_twin(&case, hook, witness, &session);
        candidates.push((case, harmless.filter(|twin| names.insert(twin.name.clone()))));
    }
    let prove = |(case, harmless): &(Case, Option<Case>)| {
        let text = first_to_pass(case, runner)?;
        Some((text, harmless.as_ref().and_then(|twin| first_to_pass(twin, runner))))
    };
    let proven: Vec<_> = candidates.par_iter().map(prove).collect();
    for ((case, _), texts) in candidates.into_iter().zip(proven) {
        match texts {
            Some((text, harmless)) => draft.cases.extend([text].into_iter().chain(harmless)),
            None => draft.passed_over.push((
                case.hook.unwrap_or_default(),
                "its case does not pass without what `check` sets up, such as a git repository"
                    .to_owned(),
            )),
        }
    }
    draft
}

/// The case that keeps a hook which refuses everything from passing `refusal`, if that is one.
fn harmless_twin(
    refusal: &Case,
    hook: &HookReport,
    witness: &Witness,
    session: &Session,
) -> Option<Case> {
    refusal.expect.blocked?;
    let harness = refusal.harness();
    let mut twin = witness.clone();
    for stand_in in twin.stand_ins.values_mut().filter(|it| matches!(it, StandIn::Fails(_))) {
        *stand_in = StandIn::Passes;
    }
    // If no tool failed, the event is what the hook objects to.
    if twin.stand_ins == witness.stand_ins {
        let act = match harness.act_of(&witness.event, session)? {
            Act::Command { .. } => Act::Command { line: "ls".to_owned(), output: String::new() },
            Act::File { .. } => {
                let (clean, added) = (String::new(), "A note.\n".to_owned());
                Act::File { path: "notes.txt".into(), clean, added }
            }
            Act::Text(_) if harness.role_of(&hook.event) == Some(Role::Stop) => return None,
            Act::Text(_) => Act::Text("What does this module do?".to_owned()),
        };
        twin.event = harness.build(&hook.event, witness.event.tool_name(), &act, session);
        twin.files.clear();
    }
    Some(Case {
        name: format!("{}, but not what is harmless", refusal.name),
        expect: Expect { blocked: Some(false), ..Expect::default() },
        ..case_for(hook, &twin, session)
    })
}

fn names_hook(case: &Case, hook: &HookReport) -> bool {
    case.harness().name() == hook.harness
        && case.event == hook.event
        && case.hook.as_ref().is_some_and(|part| hook.command.contains(part))
}

/// The text of the strictest form of `case` that passes, as short as it can be cut.
fn first_to_pass(case: &Case, runner: &Runner) -> Option<String> {
    // A hook's words may change from run to run.
    let wordless =
        Case { expect: Expect { model_gets: None, ..case.expect.clone() }, ..case.clone() };
    let absolute = |case: &Case| Case { absolute_only: true, ..case.clone() };
    let proven = |case: &Case| {
        let report = runner.run(&Suite::parse(&to_toml(case)?).ok()?, &ProgressBar::hidden());
        (report.count(Verdict::Passed) == report.cases.len()).then_some(())
    };
    [case, &absolute(case), &wordless, &absolute(&wordless)].into_iter().find_map(|form| {
        proven(form)?;
        to_toml(&shortest(form, |short| proven(short).is_some()))
    })
}

fn case_for(hook: &HookReport, witness: &Witness, session: &Session) -> Case {
    let Witness { event, files, .. } = witness;
    let portable = |text: &str| {
        placeholders(session)
            .iter()
            .fold(text.to_owned(), |text, (mark, place)| text.replace(place, mark))
    };
    let input = map_strings(&relative_input(event, session), &portable);
    let is_news =
        |text: &str| !text.is_empty() && input.get("content").is_none_or(|own| own != text);
    let files = files.iter().map(|(path, text)| (path.display().to_string(), portable(text)));
    let files = files.filter(|(_, text)| is_news(text)).collect();
    let mut case = Case {
        name: format!(
            "{} on {}: {}",
            short_name(&hook.command),
            hook.event,
            hook.reason.as_deref().unwrap_or_default()
        ),
        harness: Some(hook.harness.into()),
        hook: Some(hook.command.clone()),
        event: hook.event.clone(),
        tool: event.tool_name().map(str::to_owned),
        input,
        files,
        stand_ins: witness.stand_ins.clone(),
        expect: expectations(witness, &portable),
        ..Case::default()
    };
    let ordinary = case.harness().tool_event(
        &hook.event,
        event.tool_name(),
        event.tool_input().cloned(),
        session,
    );
    let mut departures = event.fields().clone();
    departures.retain(|field, value| !value.is_null() && ordinary.get(field) != Some(value));
    case.fields = map_strings(&departures, &portable);
    case
}

/// The name of the script that `command` runs, or else its start without directories.
fn short_name(command: &str) -> String {
    let script = pattern!(r"[\w.-]+\.(sh|bash|py|[cm]?[jt]s|rb|pl)\b").find(command);
    let first_line = command.lines().next().unwrap_or_default();
    let bare = pattern!(r#"\S*/|""#).replace_all(first_line, "");
    script.map_or_else(|| shortened(&bare, 30), |name| name.as_str().to_owned())
}

fn relative_input(event: &HookInput, session: &Session) -> Map<String, Value> {
    let mut input = event.tool_input().and_then(Value::as_object).cloned().unwrap_or_default();
    input.retain(|_, value| !value.is_null());
    for (_, value) in input.iter_mut().filter(|(field, _)| PATH_FIELDS.contains(&field.as_str())) {
        if let Some(inside) =
            value.as_str().and_then(|path| Path::new(path).strip_prefix(&session.project).ok())
        {
            *value = inside.to_string_lossy().into_owned().into();
        }
    }
    input
}

fn expectations(witness: &Witness, portable: &impl Fn(&str) -> String) -> Expect {
    let run = &witness.judged;
    let rewritten = run.reaction.final_input.as_ref().and_then(Value::as_object);
    let stays = |fields: &&Map<String, Value>| map_strings(fields, portable) == **fields;
    let expect = Expect {
        blocked: run.blocked.then_some(true),
        halts_turn: run.halts_turn.then_some(true),
        decision: run.decision,
        delivery: matches!(run.delivery, HookDelivery::Delivered { .. })
            .then_some(Delivery::Delivered),
        model_gets: run
            .reaction
            .model_text
            .iter()
            .find_map(|text| steady_words(text))
            .map(Texts::One),
        rewritten: rewritten.filter(stays).cloned(),
        ..Expect::default()
    };
    if expect != Expect::default() {
        return expect;
    }
    // Numbers in a name are mostly dates, times and ids.
    let glob = |path: &Path| {
        let path = portable(&path.to_string_lossy()).replace("{{home}}", "~");
        pattern!(r"\d[\d_:.T-]*\d|[\[\]{}*?\\]+").replace_all(&path, "*").into_owned()
    };
    let writes: Vec<_> = witness.writes.iter().map(|path| glob(path)).collect();
    Expect { ran: Some(true), writes: (!writes.is_empty()).then_some(writes), ..expect }
}

/// The first few plain words of `text`, which unlike its paths and numbers should not change.
fn steady_words(text: &str) -> Option<String> {
    Some(pattern!(r"(?:^|\s)([A-Za-z']+(?: [A-Za-z']+){1,5})\b").captures(text)?[1].to_owned())
}

/// `case` with a line for each value. There is none if it holds a `null`, which TOML lacks.
fn to_toml(case: &Case) -> Option<String> {
    let mut keys = toml_edit::ser::to_document(case).ok()?;
    for table in keys.iter_mut().filter_map(|(_, value)| value.as_inline_table_mut()) {
        table.set_dotted(true);
    }
    Some(format!("[[case]]\n{keys}"))
}
