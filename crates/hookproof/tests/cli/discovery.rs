//! Every place that holds hooks, and the places that only look as if they did.

use libtest_mimic::Trial;
use serde_json::{Value, json};

use crate::support::{Project, SETTINGS, events, rules, settings, tests};

const GREET: &str = "echo 'Write British English.'";
const MANIFEST: &str = ".claude-plugin/plugin.json";

pub(crate) fn tests() -> Vec<Trial> {
    tests![
        hooks_are_found_in_every_place,
        pages_are_found_behind_links_and_under_any_name,
        a_config_with_too_many_entries_is_refused,
        other_agents_files_and_examples_are_no_config,
        what_is_passed_over_gets_a_note,
        a_manifest_can_lose_its_plugin,
        hooks_that_others_replace_are_lost_unless_repeated,
        the_users_hooks_are_checked_on_request,
        other_handlers_are_unverified,
    ]
}

fn places(report: &Value) -> Vec<String> {
    let place = |hook: &Value| {
        format!(
            "{} {}:{} {}",
            hook["harness"], hook["source"]["file"], hook["source"]["line"], hook["status"]
        )
        .replace('"', "")
    };
    let mut places: Vec<_> = report["hooks"].as_array().unwrap().iter().map(place).collect();
    places.sort();
    places
}

fn front_matter() -> String {
    format!(
        "---\nargument-hint: [a] [b]\nhooks:\n  UserPromptSubmit:\n    - hooks:\n        - type: command\n          command: >-\n            {GREET}\nmodel: x\n---\nText.\n"
    )
}

fn hooks_are_found_in_every_place() {
    let (file, map) = (settings("SessionStart", GREET), events("SessionStart", GREET));
    let market = json!({"plugins": [{"name": "bare", "source": "./plugins/bare"}, {"name": "inline", "source": "./plugins/entry", "hooks": map}, {"source": {"repo": "a/b"}}]});
    let project = Project::new()
        .with(".claude/settings.local.json", &file)
        .with(".claude/skills/a/SKILL.md", front_matter())
        .with(".claude/commands/deep/b.md", front_matter())
        .with(".claude/agents/c.md", front_matter())
        .with(".claude-plugin/marketplace.json", market.to_string())
        .with("plugins/bare/hooks/hooks.json", &file)
        .with("plugins/both/.claude-plugin/plugin.json", json!({
            "name": "both",
            "hooks": ["./hooks/hooks.json", "./more.json", map],
        }).to_string())
        .with("plugins/both/hooks/hooks.json", &file)
        .with("plugins/both/more.json", &file)
        .with("plugins/cx/.codex-plugin/plugin.json", r#"{"name": "cx", "hooks": "./cx.json"}"#)
        .with("plugins/cx/cx.json", &file)
        .with(".codex/hooks.json", &file)
        .with(".codex/config.toml", format!("[[hooks.SessionStart]]\n[[hooks.SessionStart.hooks]]\ntype = 'command'\ncommand = \"{GREET}\"\n"));
    let expected = [
        "claude-code .claude-plugin/marketplace.json:1 works",
        "claude-code .claude/agents/c.md:8 works",
        "claude-code .claude/commands/deep/b.md:8 works",
        "claude-code .claude/settings.local.json:8 works",
        "claude-code .claude/skills/a/SKILL.md:8 works",
        "claude-code plugins/bare/hooks/hooks.json:8 works",
        "claude-code plugins/both/.claude-plugin/plugin.json:1 works",
        "claude-code plugins/both/hooks/hooks.json:8 works",
        "claude-code plugins/both/more.json:8 works",
        "codex .codex/config.toml:4 works",
        "codex .codex/hooks.json:8 works",
        "codex plugins/cx/cx.json:8 works",
    ];
    assert_eq!(places(&project.check(&[])), expected);
}

fn other_agents_files_and_examples_are_no_config() {
    let dead = settings("SessionStart", "./gone.sh");
    let project = Project::new()
        .with(".cursor/hooks.json", &dead)
        .with(".qwen/settings.json", &dead)
        .with(".cursor/skills/a/SKILL.md", front_matter())
        .with(".cursor-plugin/plugin.json", "{}")
        .with("hooks/hooks.json", &dead)
        .with(".claude/skills/b/SKILL.md", format!("---\nname: b\n---\n{}", front_matter()))
        .with(
            "node_modules/x/.claude-plugin/plugin.json",
            json!({"name": "x", "hooks": events("Stop", "./gone.sh")}).to_string(),
        );
    let report = project.check(&[]);
    assert_eq!((places(&report).len(), rules(&report).len()), (0, 0), "{report:#}");
}

fn what_is_passed_over_gets_a_note() {
    let hooks = settings("SessionStart", GREET);
    let deep = format!("{}.claude/settings.json", "a/".repeat(40));
    let large = front_matter() + &" ".repeat(5 << 20);
    for (path, text) in [
        (".cursor/hooks.json", &hooks),
        (".qwen/settings.json", &hooks),
        ("web/.windsurf/hooks.json", &hooks),
        (".claude/skills/a/SKILL.md", &large),
        (&deep, &hooks),
    ] {
        let project = Project::of(&[(path, text), (".vscode/settings.json", "{}")]);
        let report = project.check(&[]);
        let [note] = &report["findings"].as_array().unwrap()[..] else { panic!("{report:#}") };
        assert_eq!([&note["rule"], &note["severity"]], ["config-not-checked", "note"]);
        assert!(path.starts_with(note["source"]["file"].as_str().unwrap()), "{note}");
        assert!(project.run(&["check"]).status.success());
    }
}

fn a_manifest_can_lose_its_plugin() {
    for manifest in [
        json!({"name": "a", "hooks": "hooks/hooks.json"}),
        json!({"name": "a", "hooks": "./hooks"}),
        json!({"version": "1"}),
    ] {
        let report = Project::new()
            .with(MANIFEST, manifest.to_string())
            .with("hooks/hooks.json", settings("SessionStart", GREET))
            .check(&[]);
        assert_eq!(
            (rules(&report), &report["hooks"][0]["status"]),
            (vec!["bad-entry"], &json!("broken")),
            "{manifest}"
        );
    }
    let plugin = || Project::new().with(MANIFEST, r#"{"name": "a"}"#);
    let misplaced = [
        plugin().with("hooks/hooks.json", events("SessionStart", GREET).to_string()),
        plugin().with(".claude-plugin/hooks.json", settings("SessionStart", GREET)),
        plugin().with("agents/a.md", front_matter()),
    ];
    for project in misplaced {
        assert_eq!(rules(&project.check(&[])), ["hooks-not-read"]);
    }
}

fn hooks_that_others_replace_are_lost_unless_repeated() {
    for (command, expected) in [("echo Use tabs.", &["hooks-not-read"][..]), (GREET, &[])] {
        let hooks = events("SessionStart", command);
        let market = json!({"plugins": [{"name": "a", "source": "./a", "hooks": hooks}]});
        for (path, text) in [
            (".claude-plugin/marketplace.json", market),
            ("a/.codex-plugin/plugin.json", json!({"name": "a", "hooks": {"hooks": hooks}})),
        ] {
            let own = settings("SessionStart", GREET);
            let project = Project::of(&[(path, &text.to_string()), ("a/hooks/hooks.json", &own)]);
            assert_eq!(rules(&project.check(&[])), expected, "{path}");
        }
    }
}

fn the_users_hooks_are_checked_on_request() {
    let project = Project::new()
        .with("~/.claude/settings.json", settings("SessionStart", "~/.claude/hooks/greet.sh"))
        .with("~/.claude/hooks/greet.sh", format!("#!/bin/sh\n{GREET}\n"))
        .with(".codex/hooks.json", settings("SessionStart", GREET));
    assert_eq!(places(&project.check(&[])), ["codex .codex/hooks.json:8 works"]);
    let report = project.check(&["--user"]);
    assert_eq!(
        (&report["hooks"][0]["status"], rules(&report)),
        (&json!("works"), vec!["hook-untrusted"]),
        "{report:#}"
    );
}

fn other_handlers_are_unverified() {
    let handlers = json!({"hooks": {"Stop": [{"hooks": [{"type": "prompt", "prompt": "Done?"}, {"type": "http"}]}]}});
    let report = Project::new().with(SETTINGS, handlers.to_string()).check(&[]);
    assert_eq!(
        [&report["hooks"][0]["status"], &report["hooks"][1]["status"]],
        ["unverified", "broken"]
    );
}

fn pages_are_found_behind_links_and_under_any_name() {
    let project = [
        ".agents/skills/a/SKILL.md",
        ".claude/skills/worktrees/SKILL.md",
        "team/b.md",
        "~/c/SKILL.md",
    ]
    .into_iter()
    .fold(Project::new(), |project, page| project.with(page, front_matter()));
    for (link, target) in [
        ("skills/a", "../../.agents/skills/a"),
        ("agents", "../team"),
        ("skills/outside", "../../../home/c"),
        ("skills/up", "../.."),
    ] {
        std::os::unix::fs::symlink(target, project.root.join(".claude").join(link)).unwrap();
    }
    let expected = ["agents/b.md", "skills/a/SKILL.md", "skills/worktrees/SKILL.md"];
    let expected = expected.map(|page| format!("claude-code .claude/{page}:8 works"));
    assert_eq!(places(&project.check(&[])), expected);
}

fn a_config_with_too_many_entries_is_refused() {
    let config = json!({"hooks": {"Stop": vec![json!({"hooks": [{}]}); 20_000]}});
    let report = Project::new().with(SETTINGS, config.to_string()).check(&[]);
    let [finding] = &report["findings"].as_array().unwrap()[..] else { panic!("{report}") };
    assert!(finding["message"].as_str().unwrap().contains("10,000 entries"), "{finding}");
}
