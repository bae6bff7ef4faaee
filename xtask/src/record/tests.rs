use std::fs;

use clap::Parser;
use run_harness::Observed;
use serde_json::{Value, json};

use super::progress::Progress;
use super::recording::{self, Recording};
use super::runner::batches;
use crate::workspace;

fn recording(line: &Value) -> Recording {
    Recording::parse(&line.to_string()).unwrap()
}

fn observed(ran: bool) -> Observed {
    let fields =
        json!({"ran": [ran], "model_saw": [], "action_happened": null, "turn_halted": false});
    serde_json::from_value(fields).unwrap()
}

#[test]
fn an_interrupted_run_keeps_its_whole_lines() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("progress");
    let [first, second] = ["a", "b"].map(|id| recording(&json!({"id": id})));
    let progress = Progress::open(path.clone()).unwrap();
    progress.put(&first, observed(true)).unwrap();
    progress.put(&second, observed(true)).unwrap();
    let text = fs::read(&path).unwrap();
    fs::write(&path, &text[..text.len() - 5]).unwrap();

    let resumed = Progress::open(path.clone()).unwrap();
    assert_eq!((resumed.get(&first), resumed.get(&second)), (Some(observed(true)), None));
    resumed.put(&second, observed(false)).unwrap();

    let finished = Progress::open(path).unwrap();
    assert_eq!(finished.get(&second), Some(observed(false)));
    assert_eq!(finished.get(&recording(&json!({"id": "b", "hooks": []}))), None);
}

#[test]
fn finishing_some_recordings_keeps_the_progress_of_the_others() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("progress");
    let [done, other] = ["a", "b"].map(|id| recording(&json!({"id": id})));
    let progress = Progress::open(path.clone()).unwrap();
    progress.put(&done, observed(true)).unwrap();
    progress.put(&other, observed(false)).unwrap();
    progress.forget(&[&done]).unwrap();

    let resumed = Progress::open(path.clone()).unwrap();
    assert_eq!((resumed.get(&done), resumed.get(&other)), (None, Some(observed(false))));
    resumed.forget(&[&other]).unwrap();
    assert!(!path.exists());
}

#[test]
fn progress_from_a_newer_version_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, r#"{"version": 2, "shape": "unknown"}"#).unwrap();
    let error = Progress::open(file.path().into()).unwrap_err();
    assert!(error.to_string().contains("newer version"), "{error}");
}

#[test]
fn only_the_lines_that_changed_are_rewritten() {
    let directory = tempfile::tempdir().unwrap();
    let file = directory.path().join("recordings.jsonl");
    let line = |id| format!(r#"{{"id":  "{id}", "observed": {}}}"#, json!(observed(true)));
    fs::write(&file, [line("same"), line("changed")].join("\r\n")).unwrap();
    let recordings = recording::read(&file).unwrap();
    let progress = Progress::open(directory.path().join("progress")).unwrap();
    progress.put(&recordings[0], observed(true)).unwrap();
    progress.put(&recordings[1], observed(false)).unwrap();

    recording::rewrite(&file, &recordings, |it| it.change(&progress)).unwrap();
    let changed = json!({"id": "changed", "observed": observed(false)});
    assert_eq!(fs::read_to_string(file).unwrap(), format!("{}\n{changed}\n", line("same")));
}

#[test]
fn only_mute_hooks_on_the_same_vetoed_call_share_a_session() {
    let case = |id, command, stdout, vetoed| {
        recording(&json!({
            "id": id,
            "payload": {"tool_input": {"command": command}},
            "hooks": [{"exit": 0, "stdout": stdout, "stderr": ""}],
            "assume": {"vetoed_by_other_hook": vetoed},
        }))
    };
    let cases = [
        case("a", "ls", "", true),
        case("other call", "pwd", "", true),
        case("speaks", "ls", "MK_OUT", true),
        case("not vetoed", "ls", "", false),
        case("b", "ls", "", true),
    ];
    let ids = |batch: Vec<&Recording>| batch.iter().map(|it| &*it.id).collect::<Vec<_>>().join("+");
    let found: Vec<_> = batches(&Vec::from_iter(&cases)).into_iter().map(ids).collect();
    assert_eq!(found, ["a+b", "other call", "speaks", "not vetoed"]);
}

/// A full recording or benchmark takes too long for a test to run it.
#[test]
fn the_manuals_long_commands_are_understood_and_its_scripts_exist() {
    let pages = ["confinement", "harness-versions", "live"]
        .map(|page| fs::read_to_string(workspace::root().join(format!("docs/{page}.md"))).unwrap());
    let pieces: Vec<_> =
        pages.iter().flat_map(|page| page.split(['`', '\n'])).map(str::trim).collect();
    let commands: Vec<_> = pieces.iter().filter(|it| it.starts_with("cargo xtask ")).collect();
    assert!(commands.len() >= 3);
    for command in commands {
        let parsed = crate::Cli::try_parse_from(command.split(' ').skip(1));
        assert!(parsed.is_ok(), "{command}: {parsed:?}");
    }
    let words = pieces.iter().flat_map(|piece| piece.split(' '));
    for script in words.filter(|word| word.starts_with(".ci/")) {
        assert!(workspace::root().join(script).is_file(), "{script}");
    }
}
