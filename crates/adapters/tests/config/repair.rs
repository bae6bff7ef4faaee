//! Over generated configs in each format, a repair never lowers the number of hooks that load.

use std::fmt::Write;

use adapters::config::{Edit, EditError, Repair, apply_edits};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Map, Value, json};

use crate::Project;

/// The name of each event as written, with the commands of its groups.
type Events = Vec<(&'static str, Vec<String>)>;

fn events() -> impl Strategy<Value = Events> {
    let names =
        vec!["Stop", "stop", "STOP", "PreToolUse", "preToolUse", "pre_tool_use", "postToolUse"];
    let commands =
        prop::collection::vec(r#"(sh )?\$ROOT/[a-z]{1,3}( [a-z#:'"\\é]{1,4}| stop){0,2}"#, 1..3);
    prop::sample::subsequence(names, 1..5).prop_shuffle().prop_flat_map(move |names| {
        names.into_iter().map(|name| (Just(name), commands.clone())).collect::<Vec<_>>()
    })
}

fn json_file(events: &Events, style: usize) -> String {
    let mut map = Map::new();
    for (name, commands) in events {
        let groups =
            commands.iter().map(|it| json!({"hooks": [{"type": "command", "command": it}]}));
        map.insert((*name).to_owned(), groups.collect());
    }
    let file = json!({"hooks": map});
    match style {
        0 => file.to_string(),
        1 => format!("{file:#}"),
        _ => file.to_string().replace('/', "\\/"),
    }
}

fn toml_file(events: &Events, style: usize) -> String {
    let mut text = String::new();
    for (name, commands) in events {
        let handlers = commands.iter().map(|it| ("type = 'command'", Value::from(it.as_str())));
        if style == 0 {
            let groups: Vec<_> = handlers
                .map(|(kind, it)| format!("{{hooks = [{{{kind}, command = {it}}}]}}"))
                .collect();
            writeln!(text, "hooks.{name} = [{}]", groups.join(", ")).unwrap();
            continue;
        }
        let key = if style == 1 { format!("hooks.{name}") } else { format!("hooks . '{name}'") };
        for (kind, command) in handlers {
            writeln!(text, "[[{key}]] # {name}\n[[{key}.hooks]]\n{kind}\ncommand = {command}")
                .unwrap();
        }
    }
    text
}

fn yaml_file(events: &Events, style: usize) -> String {
    let mut text = "---\nhooks:\n".to_owned();
    for (name, commands) in events {
        writeln!(text, "  {name}: # {name}").unwrap();
        for command in commands {
            let value = match style {
                0 => Value::from(command.as_str()).to_string(),
                1 => format!("'{}'", command.replace('\'', "''")),
                _ => format!("|\n            {command}"),
            };
            writeln!(text, "    - hooks:\n        - type: command\n          command: {value}")
                .unwrap();
        }
    }
    text + "---\nBody\n"
}

/// Makes each repair that the file allows, one by one, and checks the hooks after each.
fn repair_all(harness: &str, path: &str, mut text: String) {
    let mut refused: Vec<Edit> = Vec::new();
    loop {
        let before = Project::of([(path, text.as_str())]);
        let file = before.load(harness).swap_remove(0);
        let renames = file.faults.iter().filter_map(|fault| fault.repair.clone());
        let quotes = file.hooks.iter().filter_map(|hook| {
            let quoted = hook.handler.command.replace("$ROOT/", "\"$ROOT\"/");
            Repair::set_option(&file, hook, "command", &quoted)
        });
        let open = renames.chain(quotes).find_map(|repair| match repair {
            Repair::Edit { edit, .. } if !refused.contains(&edit) => Some(edit),
            _ => None,
        });
        let Some(edit) = open else { return };
        match apply_edits(path.as_ref(), &text, &[&edit]) {
            Ok(new) => text = new,
            Err(EditError::KeyExists(_)) => refused.push(edit),
            Err(error) => panic!("{error}\n{text}"),
        }
        let after = Project::of([(path, text.as_str())]);
        assert!(
            after.loaded_commands(harness).len() >= before.loaded_commands(harness).len(),
            "{text}"
        );
        assert_eq!(after.load(harness)[0].hooks.len(), file.hooks.len(), "{text}");
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn a_repair_never_costs_a_hook(events in events(), style in 0..3_usize, crlf: bool) {
        let end = if crlf { "\r\n" } else { "\n" };
        for (harness, path, text) in [
            ("claude-code", ".claude/settings.json", json_file(&events, style)),
            ("codex", ".codex/hooks.json", json_file(&events, style)),
            ("codex", ".codex/config.toml", toml_file(&events, style)),
            ("claude-code", "SKILL.md", yaml_file(&events, style)),
        ] {
            repair_all(harness, path, text.replace('\n', end));
        }
    }
}
