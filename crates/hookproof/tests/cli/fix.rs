//! `--fix`, which changes the user's files and so must do no harm.

use std::fs;
use std::os::unix::fs::{MetadataExt, chown, symlink};

use libtest_mimic::Trial;
use serde_json::json;

use crate::support::{Project, Ran, SETTINGS, alarms, config, rules, settings, tests, text_of};

const GREET: &str = "echo 'Write British English.'";
const BOM: &str = "\u{feff}";
const SKILL: &str = ".claude/skills/s/SKILL.md";
const CODEX: &str = ".codex/config.toml";

pub(crate) fn tests() -> Vec<Trial> {
    tests![
        fix_makes_minimal_edits_and_checks_again,
        fix_keeps_the_quoting_of_toml_and_yaml,
        fix_does_not_follow_a_link_out_of_the_project,
        an_event_is_not_renamed_to_one_that_is_there,
        every_style_of_yaml_string_keeps_its_surroundings,
        every_header_of_a_toml_event_is_renamed,
        the_file_keeps_its_owner_mode_and_links,
        words_in_the_names_of_other_tools_keep_their_case,
        a_fix_that_would_do_harm_is_not_made,
    ]
}

fn fix_makes_minimal_edits_and_checks_again() {
    let config = |event: &str, tool: &str, root: &str| {
        format!(
            "{BOM}{{\r\n\t\"hooks\" : {{ \"{event}\" : [ {{\"matcher\":\"{tool}\",\r\n\t\"hooks\": [{{\"type\": \"command\", \"command\": \"{root}/guard.sh\"}}]}}]}}}}"
        )
    };
    let guard =
        "#!/bin/sh\nif grep -q 'git push'; then echo 'Open a pull request.' >&2; exit 2; fi\n";
    let project = Project::new()
        .with(SETTINGS, config("pre_tool_use", "bash", "$CLAUDE_PROJECT_DIR"))
        .with_mode("guard.sh", guard, 0o644);
    let output = project.run(&["check", "--fix"]);
    let shown = text_of(&output.stdout);
    assert!(
        shown.contains("+++ b/.claude/settings.json")
            && shown.contains("new mode 755")
            && shown.contains("1 working"),
        "{shown}"
    );
    assert_eq!(project.read(SETTINGS), config("PreToolUse", "Bash", r#"\"$CLAUDE_PROJECT_DIR\""#));
    assert!(output.status.success());
}

fn fix_keeps_the_quoting_of_toml_and_yaml() {
    let toml = |event: &str| {
        format!(
            "# ours\n[[hooks.{event}]]\n[[hooks.{event}.hooks]]\ntype = 'command'\ncommand = 'echo Use tabs.'\n"
        )
    };
    let skill = |root: &str| {
        format!(
            "---\nhooks:\n  SessionStart:\n    - hooks:\n        - type: command\n          command: 'cat {root}/SKILL.md'\n---\n"
        )
    };
    let project = Project::new()
        .with(".codex/config.toml", toml("sessionStart"))
        .with("SKILL.md", skill("${CLAUDE_PLUGIN_ROOT}"));
    assert!(alarms(&project.check(&["--fix"])).is_empty());
    assert_eq!(project.read(".codex/config.toml"), toml("SessionStart"));
    assert_eq!(project.read("SKILL.md"), skill("\"${CLAUDE_PLUGIN_ROOT}\""));
}

fn fix_does_not_follow_a_link_out_of_the_project() {
    let text = settings("sessionstart", GREET);
    let project = Project::new().with("~/shared.json", &text).with(".claude/keep", "");
    symlink(project.home.join("shared.json"), project.root.join(SETTINGS)).unwrap();
    assert_eq!(rules(&project.check(&["--fix"])), ["event-unknown"]);
    assert_eq!(project.read(SETTINGS), text);
}

fn an_event_is_not_renamed_to_one_that_is_there() {
    let hooks = config(&[("SessionStart", "", GREET), ("sessionStart", "", "echo Use tabs.")]);
    let toml = "[[hooks.SessionStart]]\nhooks = [{type = 'command', command = 'echo Use tabs.'}]\n\
                [[hooks.session_start]]\nhooks = [{type = 'command', command = 'echo Be brief.'}]\n";
    let yaml = "---\nhooks:\n  UserPromptSubmit: [{hooks: [{type: command, command: echo Use tabs.}]}]\n  \
                userPromptSubmit: [{hooks: [{type: command, command: echo Be brief.}]}]\n---\n";
    for (path, text) in
        [(SETTINGS, &*hooks), (".codex/hooks.json", &hooks), (CODEX, toml), (SKILL, yaml)]
    {
        let project = Project::of(&[(path, text)]);
        project
            .run(&["check", "--fix"])
            .ends(1)
            .says("not fixed")
            .says("already")
            .says("1 working");
        assert_eq!(project.read(path), text);
    }

    let twice = config(&[("sessionstart", "", GREET), ("sessionStart", "", "echo Use tabs.")]);
    let project = Project::of(&[(SETTINGS, &twice)]);
    project.run(&["check", "--fix"]).ends(1).says("1 working");
    assert_eq!(project.read(SETTINGS), twice.replace("sessionstart", "SessionStart"));
}

fn every_style_of_yaml_string_keeps_its_surroundings() {
    let styles = [
        ("|\n            ROOT/h.sh\n", None),
        (">-\n            sh\n            ROOT/h.sh\n\n", None),
        ("|+ # ours\n            true\n            ROOT/h.sh\n\n", None),
        ("sh ROOT/h.sh # ours\n", None),
        ("ROOT/h.sh\n", Some("\"\\\"$CLAUDE_PROJECT_DIR\\\"/h.sh\"\n")),
    ];
    let head = "---\nhooks:\n  UserPromptSubmit:\n    - hooks:\n        - type: command\n          command: ";
    for (style, respelt) in styles {
        for end in ["\n", "\r\n"] {
            let page = |value: &str| format!("{head}{value}---\nBody\n").replace('\n', end);
            let project = Project::new()
                .with(SKILL, page(&style.replace("ROOT", "$CLAUDE_PROJECT_DIR")))
                .with("h.sh", "#!/bin/sh\necho Use tabs.\n");
            project.run(&["check", "--fix"]).ends(0).says("1 working");
            let quoted = style.replace("ROOT", "\"$CLAUDE_PROJECT_DIR\"");
            assert_eq!(project.read(SKILL), page(respelt.unwrap_or(&quoted)));
        }
    }
}

fn every_header_of_a_toml_event_is_renamed() {
    let group = |key: &str, text: &str| {
        format!(
            "[[hooks.{key}]] # sessionStart\r\n[[ hooks . {key} . hooks ]]\r\ntype = 'command'\r\ncommand = 'echo {text} sessionStart.'\r\n"
        )
    };
    let file = |key: &str| group(key, "Mind") + &group(&format!("\"{key}\""), "Skip");
    let project = Project::new().with(CODEX, file("sessionStart"));
    project.run(&["check", "--fix"]).ends(0).says("2 working");
    assert_eq!(project.read(CODEX), file("SessionStart"));
}

fn the_file_keeps_its_owner_mode_and_links() {
    let project = Project::new()
        .with_mode("team/claude.json", settings("sessionStart", GREET), 0o640)
        .with(".claude/keep", "");
    let real = project.root.join("team/claude.json");
    symlink("../team/claude.json", project.root.join(SETTINGS)).unwrap();
    fs::hard_link(&real, project.root.join("team/copy.json")).unwrap();
    // Only root can give a file away, and only root could take it by mistake.
    if fs::metadata(&real).unwrap().uid() == 0 {
        chown(&real, Some(12_345), Some(12_345)).unwrap();
    }
    let before = fs::metadata(&real).unwrap();

    project.run(&["check", "--fix"]).ends(0);
    let after = fs::metadata(&real).unwrap();
    assert_eq!(
        (after.uid(), after.gid(), after.mode()),
        (before.uid(), before.gid(), before.mode())
    );
    assert!(project.root.join(SETTINGS).is_symlink());
    assert_eq!(project.read("team/copy.json"), settings("SessionStart", GREET));
}

fn words_in_the_names_of_other_tools_keep_their_case() {
    let guard = "grep -q 'git push' || exit 0; echo 'Open a pull request.' >&2; exit 2";
    for (matcher, fixed) in [
        ("mcp__notes__(read|write)", "mcp__notes__(read|write)"),
        ("^mcp__.*__(edit|grep)$", "^mcp__.*__(edit|grep)$"),
        ("bash|mcp__notes__(read|write)", "Bash|mcp__notes__(read|write)"),
        ("^(bash|write)$", "^(Bash|Write)$"),
    ] {
        let project = Project::of(&[(SETTINGS, &config(&[("PreToolUse", matcher, guard)]))]);
        assert!(!rules(&project.check(&["--fix"])).contains(&"matcher-never-matches"), "{matcher}");
        assert_eq!(project.read(SETTINGS), config(&[("PreToolUse", fixed, guard)]));
    }
}

fn a_fix_that_would_do_harm_is_not_made() {
    let refuse = "echo 'This is not allowed.' >&2; exit 2";
    // Under its right name, an entry that the harness refuses would cost the whole file.
    let mut poisoned: serde_json::Value = settings("SessionStart", GREET).parse().unwrap();
    poisoned["hooks"]["preToolUse"] =
        json!([{"hooks": [{"type": "command", "command": "true", "timeout": "5"}]}]);
    let projects = [
        (Project::new().with(SETTINGS, poisoned.to_string()), "fewer hooks"),
        (Project::new().with(SETTINGS, settings("preToolUse", refuse)), "block wrongly"),
        (
            Project::new()
                .with(SETTINGS, settings("PreToolUse", "\"$CLAUDE_PROJECT_DIR\"/h.sh"))
                .with_mode("h.sh", format!("#!/bin/sh\n{refuse}\n"), 0o644),
            "block wrongly",
        ),
    ];
    for (project, why) in projects {
        let before = project.state();
        project.run(&["check", "--fix"]).ends(1).says("not fixed").says(why);
        assert_eq!(project.state(), before);
    }
}
