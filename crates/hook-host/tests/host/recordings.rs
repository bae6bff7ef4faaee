//! Every recording of a real harness, played through a config file and real processes.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

use hook_host::{Assumptions, CancelToken, Harness, HookInput, HostOptions, claude_code, codex};
use serde_json::{Value, json};

/// Most of the time goes to hooks that sleep, so many more are played at once than there are cores.
const THREADS: usize = 16;

/// The keys of a recorded hook that say what its process does. The others are its config.
const CONDUCT: [&str; 8] =
    ["stdout", "stderr", "exit", "signal", "sleep", "background", "detached", "same_command_as"];

#[test]
fn every_recording_of_claude_code_is_reproduced() {
    assert_reproduced(claude_code::harness());
}

#[test]
fn every_recording_of_codex_is_reproduced() {
    assert_reproduced(codex::harness());
}

fn assert_reproduced(harness: &'static Harness) {
    let directory = tempfile::tempdir().unwrap();
    let project = directory.path().canonicalize().unwrap().join("project");
    fs::create_dir(&project).unwrap();
    let path = hookproof_tests::fixture(&format!("conformance/{}.jsonl", harness.name()));
    let lines = fs::read_to_string(path)
        .unwrap()
        .replace("/project", project.to_str().unwrap())
        .replace("/home/user", hook_host::run_script::confined_home().to_str().unwrap());
    assert!(lines.lines().count() > 1000);

    let (queue, wrong) = (Mutex::new(lines.lines()), Mutex::new(Vec::new()));
    std::thread::scope(|scope| {
        for _ in 0..THREADS {
            scope.spawn(|| {
                loop {
                    let Some(line) = queue.lock().unwrap().next() else { break };
                    let recording: Value = serde_json::from_str(line).unwrap();
                    if let Err(difference) = play(harness, &project, &recording) {
                        wrong.lock().unwrap().push(format!("{}: {difference}", recording["id"]));
                    }
                }
            });
        }
    });
    let wrong = wrong.into_inner().unwrap();
    assert!(wrong.is_empty(), "{} disagree:\n{}", wrong.len(), wrong.join("\n"));
}

fn play(harness: &'static Harness, project: &Path, recording: &Value) -> Result<(), String> {
    let stage = tempfile::tempdir().unwrap();
    let (name, hooks) =
        (recording["event"].as_str().unwrap(), recording["hooks"].as_array().unwrap());
    let groups: Vec<_> = (0..hooks.len()).map(|index| group(hooks, index, stage.path())).collect();
    let settings = stage.path().join("hooks.json");
    fs::write(&settings, json!({"hooks": {name: groups}}).to_string()).unwrap();
    for index in 0..hooks.len() {
        fs::write(stage.path().join(index.to_string()), script(recording, index, stage.path()))
            .unwrap();
    }

    let loaded =
        HostOptions::new(harness).project(project).state(stage.path()).config(settings).load();
    let has_condition =
        hooks.iter().any(|hook| hook["if"].as_str().is_some_and(|it| !it.is_empty()));
    if cfg!(not(feature = "shell-parser")) && has_condition && harness.protocol.condition.is_some()
    {
        return match loaded {
            Err(error) if format!("{error:?}").contains("`shell-parser`") => Ok(()),
            _ => Err("a condition that cannot be evaluated was not refused".to_owned()),
        };
    }
    let host = loaded.map_err(|error| format!("{error:?}"))?;

    let (assume, observed) = (&recording["assume"], &recording["observed"]);
    let mut assumptions = Assumptions::default();
    assumptions.approval = serde_json::from_value(assume["permission"].clone()).unwrap_or_default();
    assumptions.called_from_code = assume["code_mode"] == true;
    let event: HookInput = serde_json::from_value(recording["payload"].clone()).unwrap();
    let event = harness.protocol.name_event(event, name);
    let response = host.dispatch_with(&event, assumptions, &CancelToken::new());
    let response = response.map_err(|error| error.to_string())?;

    let mut reaction = response.reaction;
    let late = host.background_text(Duration::from_secs(60));
    if assume["async_in_time"] != false {
        reaction.model_text.extend(late);
    }
    if assume["vetoed_by_other_hook"] == true {
        (reaction.action_happened, reaction.final_input) = (None, None);
    }
    let starts: Vec<_> = (0..hooks.len()).map(|index| starts(stage.path(), index)).collect();
    let hosted = json!({
        "ran": starts.iter().map(|count| *count > 0).collect::<Vec<_>>(),
        "model_saw": markers(&reaction.model_text),
        "action_happened": reaction.action_happened,
        "turn_halted": reaction.turn_halted,
        "final_input": reaction.final_input,
    });
    // Hooks that share a command share a script, so only the number of their starts can be told.
    let is_shared = hooks.iter().any(|hook| hook["same_command_as"].is_u64());
    let is_wrong =
        |(key, value): (&String, &Value)| *value != observed[key] && !(is_shared && key == "ran");
    let counts = [
        starts.iter().sum(),
        response.hooks.iter().filter(|hook| hook.ran).count(),
        observed["ran"].as_array().unwrap().iter().filter(|ran| **ran == true).count(),
    ];
    if hosted.as_object().unwrap().iter().any(is_wrong) || counts != [counts[0]; 3] {
        return Err(format!("\n  hosted   {hosted} {counts:?}\n  observed {observed}"));
    }
    Ok(())
}

/// The entry in the config of the hook with this `index`.
fn group(hooks: &[Value], index: usize, stage: &Path) -> Value {
    let mut handler = hooks[index].as_object().unwrap().clone();
    let script = handler.get("same_command_as").map_or(index.to_string(), Value::to_string);
    handler.retain(|key, _| !CONDUCT.contains(&key.as_str()));
    handler.insert("type".to_owned(), "command".into());
    handler.insert("command".to_owned(), format!(". '{}'", stage.join(script).display()).into());
    match handler.remove("matcher") {
        Some(matcher) => json!({"matcher": matcher, "hooks": [handler]}),
        None => json!({"hooks": [handler]}),
    }
}

/// A script that does what the hook with this `index` did.
fn script(recording: &Value, index: usize, stage: &Path) -> String {
    let hooks = recording["hooks"].as_array().unwrap();
    let (hook, stage) = (&hooks[index], stage.display());
    let [stdout, stderr] =
        ["stdout", "stderr"].map(|stream| hook[stream].as_str().unwrap().replace('\'', r"'\''"));
    let mut lines = vec![
        format!("printf . >>'{stage}/{index}.starts'"),
        format!("printf %s '{stdout}'; printf %s '{stderr}' >&2"),
    ];
    lines.extend(hook["background"].as_f64().map(|seconds| format!("sleep {seconds} &")));
    lines.extend(hook["detached"].as_f64().map(|it| format!("sleep {it} >/dev/null 2>&1 &")));
    if let Some(seconds) = hook["sleep"].as_f64() {
        // On a busy machine a sleep alone would not keep the order in which the hooks end.
        for (other, quicker) in hooks.iter().enumerate() {
            let is_quicker = quicker["sleep"].as_f64().unwrap_or_default() < seconds;
            if is_quicker
                && recording["observed"]["ran"][other] == true
                && quicker["timeout"].is_null()
            {
                lines.push(format!("until [ -e '{stage}/{other}.ends' ]; do sleep 0.05; done"));
            }
        }
        lines.push(format!("sleep {seconds}"));
    }
    lines.push(format!(": >'{stage}/{index}.ends'"));
    lines.extend(hook["signal"].as_str().map(|signal| format!("kill -s {signal} $$")));
    lines.push(format!("exit {}\n", hook["exit"]));
    lines.join("\n")
}

fn starts(stage: &Path, index: usize) -> usize {
    fs::read(stage.join(format!("{index}.starts"))).unwrap_or_default().len()
}

/// The words of the form `MK_NAME` or `MK_NAME_1` by which a recording tells texts apart.
fn markers(texts: &[String]) -> BTreeSet<&str> {
    let mut markers = BTreeSet::new();
    for text in texts {
        for (start, prefix) in text.match_indices("MK_") {
            let name = &text[start + prefix.len()..];
            let mut rest = name.trim_start_matches(|char: char| char.is_ascii_uppercase());
            if rest.len() == name.len() {
                continue;
            }
            if let Some(number) = rest.strip_prefix('_')
                && number.starts_with(|char: char| char.is_ascii_digit())
            {
                rest = number.trim_start_matches(|char: char| char.is_ascii_digit());
            }
            markers.insert(&text[start..text.len() - rest.len()]);
        }
    }
    markers
}
