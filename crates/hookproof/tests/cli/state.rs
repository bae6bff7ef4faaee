//! Hooks that speak only once a file, a variable or the repository is in some state.

use libtest_mimic::Trial;
use serde_json::Value;

use crate::support::{Project, SETTINGS, config, json_of, rules, test, tests};

pub(crate) const REFUSAL: &str = "echo 'Leave that alone.' >&2; exit 2";

/// A name, and the lines of bash after which a guard refuses.
const GATES: &[(&str, &str)] = &[
    ("word_in_a_file", "mode=$(cat .mode 2>/dev/null | tr -d ' ')\n[ \"$mode\" = frozen ] || exit 0"),
    ("number_in_a_file", "n=$(cat .tries 2>/dev/null || echo 0)\n[[ $n -ge 4 ]] || exit 0"),
    (
        "number_from_a_function",
        "level() { cat .level; }\n[ -f .level ] || exit 0\n[ \"$(level)\" -gt 70 ] 2>/dev/null || exit 0",
    ),
    (
        "two_fields_of_json",
        "[ -f run.json ] || exit 0\nstage=$(jq -r .stage run.json)\n[ \"$stage\" = review ] || exit 0
         open=$(jq -r '.notes.open // 0' run.json)\n[ \"$open\" -gt 0 ] || exit 0",
    ),
    (
        "line_of_front_matter",
        "[ -f loop.md ] || exit 0\nphase=$(grep '^phase:' loop.md | cut -d' ' -f2)
         [ \"$phase\" = build ] || exit 0",
    ),
    (
        "length_of_a_file",
        "plan=plan.md\n[ -f \"$plan\" ] || exit 0\nlines=$(wc -l <\"$plan\")\n[ $lines -gt 150 ] || exit 0",
    ),
    ("file_of_a_pattern", "for note in drafts/*.review.md; do [ -f \"$note\" ] || exit 0; done"),
    ("long_session", "[ $(wc -c <\"$(jq -r .transcript_path)\") -gt 200000 ] || exit 0"),
    ("switch", "[ \"${TEAM_FREEZE:-}\" = 1 ] || exit 0"),
];

/// A name, a file, and a guard in it whose tests no probe sees.
const UNSEEN_TESTS: &[(&str, &str, &str)] = &[
    (
        "suffix_in_a_set",
        "python3 guard.py",
        "import json, pathlib, sys\nSKIPPED = {'.md', '.txt'}\nFROZEN = {'.sql'}
suffix = pathlib.Path(json.load(sys.stdin)['tool_input']['file_path']).suffix
if suffix in SKIPPED: sys.exit(0)\nif suffix in FROZEN: print('No.', file=sys.stderr); sys.exit(2)",
    ),
    (
        "field_of_state",
        "python3 guard.py",
        "import json, pathlib, sys\nname = pathlib.Path('.current')
if not name.exists() or not (task := pathlib.Path(name.read_text().strip())).is_dir(): sys.exit(0)
if not (task / 'task.json').exists(): sys.exit(0)
if json.loads((task / 'task.json').read_text()).get('phase') != 'review': sys.exit(0)
print('No.', file=sys.stderr); sys.exit(2)",
    ),
    (
        "name_in_a_switch",
        "node guard.js",
        "const event = JSON.parse(require('fs').readFileSync(0));
switch (require('path').basename(event.tool_input.file_path)) {
  case 'schema.lock': console.error('No.'); process.exit(2);\n}",
    ),
];

pub(crate) fn tests() -> Vec<Trial> {
    let gates = GATES.iter().map(|(name, gate)| {
        test(&format!("state::{name}"), move || {
            let report = check("PreToolUse", "Bash", &format!("{gate}\n{REFUSAL}"));
            assert_eq!(report["hooks"][0]["reason"], "it blocks", "{report:#}");
            assert_ne!(report["hooks"][0]["assumed"], serde_json::json!([]), "{report:#}");
        })
    });
    let unseen = UNSEEN_TESTS.iter().map(|(name, command, script)| {
        test(&format!("state::{name}"), move || {
            let (_, file) = command.split_once(' ').unwrap();
            let command = format!("cd \"$CLAUDE_PROJECT_DIR\" && {command}");
            let settings = config(&[("PreToolUse", "Write", &command)]);
            let report = Project::new().with(SETTINGS, settings).with(file, *script).check(&[]);
            assert_eq!(report["hooks"][0]["reason"], "it blocks", "{report:#}");
        })
    });
    let others = tests![
        a_commit_is_made_for_a_hook_that_reads_it,
        an_edit_shows_in_the_diff,
        text_behind_a_file_is_lost_in_any_language,
        a_fallback_for_the_name_of_state_is_no_misreading,
        a_variable_that_sounds_like_a_harness_is_not_made_up,
        a_hook_that_installs_packages_works,
        each_event_of_one_script_has_its_own_goals,
        a_home_of_another_machine_is_an_error,
        a_halt_does_not_stop_a_compaction,
        a_failure_of_git_is_not_the_hooks,
        a_skill_is_traced_at_its_install_place,
        a_flag_does_not_excuse_lost_advice,
        a_log_does_not_prove_a_hook_with_advice_to_give,
        a_comment_tells_who_a_message_is_for,
        both_jobs_of_a_guard_are_tried,
        a_declared_module_can_be_imported_and_not_used,
        a_look_for_a_tool_is_no_failure_of_it,
        a_report_that_is_pasted_into_json_breaks_it,
        only_code_without_any_aim_is_a_placeholder,
        a_complaint_is_about_the_folder_that_is_kept,
        a_flag_that_is_always_sent_is_no_test,
        a_relative_path_may_be_the_first_of_two_tests,
        a_scoped_package_is_a_program,
        a_complaint_of_a_missing_tool_is_no_reaction,
        an_event_sought_in_a_variable_is_varied,
        a_tool_that_fails_here_is_no_crash,
        a_pattern_of_ripgrep_is_aimed_at,
    ];
    gates.chain(unseen).chain(others).collect()
}

pub(crate) fn check(event: &str, matcher: &str, script: &str) -> Value {
    let command = "cd \"$CLAUDE_PROJECT_DIR\" && bash hook.sh";
    let project = Project::new().with(SETTINGS, config(&[(event, matcher, command)]));
    project.with("hook.sh", script).check(&[])
}

pub(crate) fn status(report: &Value) -> &Value {
    &report["hooks"][0]["status"]
}

fn a_commit_is_made_for_a_hook_that_reads_it() {
    let script = "jq -r .tool_input.command | grep -q 'git commit' || exit 0
        git log -1 --pretty=%B | grep -qi '^fixup' || exit 0; echo 'Squash it.' >&2; exit 2";
    let report = check("PostToolUse", "Bash", script);
    assert_eq!(report["hooks"][0]["reason"], "its text reaches the model", "{report:#}");
}

fn an_edit_shows_in_the_diff() {
    let script = "git diff --name-only HEAD | grep -q . || exit 0; echo 'Test it.' >&2; exit 2";
    let report = check("PostToolUse", "Edit", script);
    assert_eq!(report["hooks"][0]["assumed"][0], "that git tracks the file", "{report:#}");
}

fn text_behind_a_file_is_lost_in_any_language() {
    for text in ["Update the plan now.", "Bitte den Plan aktualisieren.", "计划需要更新。"] {
        let report =
            check("PostToolUse", "Edit", &format!("[ -f plan.md ] || exit 0; echo {text}"));
        assert_eq!(rules(&report), ["plain-stdout-ignored"], "{text}");
        assert_eq!(status(&report), "broken", "{text}");
    }
}

fn a_fallback_for_the_name_of_state_is_no_misreading() {
    let script = "list=/tmp/edited-${CLAUDE_SESSION_ID:-any}\n[ -f $list ] || exit 0
        grep -q '[.]ts$' $list && prettier --write src";
    let report = check("Stop", "", &format!("{script}\nexit 0"));
    assert_eq!(rules(&report), [""; 0], "{report:#}");
}

fn a_variable_that_sounds_like_a_harness_is_not_made_up() {
    let script = format!("[ \"${{CLAUDE_TOOL_FAILED:-}}\" = true ] || exit 0\n{REFUSAL}");
    assert_ne!(status(&check("PostToolUse", "Bash", &script)), "works");
}

fn a_hook_that_installs_packages_works() {
    let script = "set -e\n[ \"${CLAUDE_CODE_REMOTE:-}\" = true ] || exit 0\nnpm ci >/dev/null";
    let report = check("SessionStart", "", script);
    assert_eq!(report["hooks"][0]["reason"], "it installs packages", "{report:#}");
}

fn each_event_of_one_script_has_its_own_goals() {
    let script = "event=$(jq -r .hook_event_name)
        if [ \"$event\" = \"PostToolUse\" ]; then date >>calls.log
        elif [ -n \"$(find . -name '*.orig' -newer hook.sh)\" ]; then echo 'Tidy up.' >&2; exit 2; fi";
    let command = "cd \"$CLAUDE_PROJECT_DIR\" && bash hook.sh";
    let settings = config(&[("PostToolUse", "Bash", command), ("PreToolUse", "Bash", command)]);
    let report = Project::new().with(SETTINGS, settings).with("hook.sh", script).check(&[]);
    let statuses = [0, 1].map(|index| &report["hooks"][index]["status"]);
    assert_eq!(statuses, ["works", "unverified"], "{report:#}");
}

fn a_home_of_another_machine_is_an_error() {
    let settings = config(&[("Stop", "", "cd /Users/nobody-here/shop && git status -s")]);
    let report = Project::new().with(SETTINGS, settings).check(&[]);
    assert_eq!((rules(&report), status(&report)), (vec!["script-error"], &"broken".into()));
}

fn a_halt_does_not_stop_a_compaction() {
    let report = check("PreCompact", "", r#"echo '{"continue": false, "stopReason": "Not now."}'"#);
    assert_eq!(rules(&report), ["halt-does-not-block"], "{report:#}");
}

fn a_failure_of_git_is_not_the_hooks() {
    let script = "set -e\necho 'Always read the log.'\ngit log origin/main 2>/dev/null";
    let report = check("SessionStart", "", script);
    assert_eq!(report["hooks"][0]["reason_code"], "fails-here", "{report:#}");
}

fn a_skill_is_traced_at_its_install_place() {
    let skill = "---\nname: plans\ndescription: Plans.\nhooks:\n  UserPromptSubmit:\n    - hooks:
        - type: command\n          command: sh \"$HOME/.claude/skills/plans/show.sh\"\n---\n";
    let report = Project::new()
        .with(".claude/skills/plans/SKILL.md", skill)
        .with(".claude/skills/plans/show.sh", "[ -f plan.md ] || exit 0\necho 'Follow the plan.'")
        .check(&[]);
    assert_eq!(report["hooks"][0]["assumed"][0], "a made-up plan.md", "{report:#}");
    assert_eq!(status(&report), "works");
}

fn a_flag_does_not_excuse_lost_advice() {
    let script = "[ -f .told ] && exit 0\ntouch .told\necho 'Please update the changelog.' >&2";
    assert_eq!(rules(&check("Stop", "", script)), ["stderr-at-exit-0"]);
}

fn a_log_does_not_prove_a_hook_with_advice_to_give() {
    let script = "date >>calls.log\nif [ $(date +%Y) = 1999 ]; then
        echo 'Please run the tests before you go on.' >&2\nfi";
    assert_eq!(status(&check("PostToolUse", "Bash", script)), "unverified");
}

fn a_comment_tells_who_a_message_is_for() {
    let answer = r#"echo '{"systemMessage": "Time for a bookmark of the session."}'"#;
    let for_model = check("Stop", "", &format!("# Reminds the agent to save its place.\n{answer}"));
    assert_eq!(rules(&for_model), ["message-for-user"]);
    let for_user = check("Stop", "", &format!("# Reminds the user to save their place.\n{answer}"));
    assert_eq!(status(&for_user), "works");
}

fn both_jobs_of_a_guard_are_tried() {
    let script = format!(
        "event=$(cat); tool=$(jq -r .tool_name <<<\"$event\")
        if [ $tool = Bash ]; then jq -r .tool_input.command <<<\"$event\" | grep -q 'git push' || exit 0
        elif [ $tool = Write ]; then [[ $(jq -r .tool_input.file_path <<<\"$event\") =~ ^src/ ]] && exit 0
        fi\n{REFUSAL}"
    );
    let report = check("PreToolUse", "Bash|Write", &script);
    assert_eq!(rules(&report), ["path-assumed-relative"], "{report:#}");
}

fn a_tool_that_fails_here_is_no_crash() {
    let script = "open=$(tracker list 2>/dev/null | python3 -c 'import json, sys
print(len(json.load(sys.stdin)))' 2>/dev/null || echo 0)\necho $open >open.log";
    let command = "cd \"$CLAUDE_PROJECT_DIR\" && bash hook.sh";
    let project = Project::new()
        .with(SETTINGS, config(&[("Stop", "", command)]))
        .with("hook.sh", script)
        .with("bin/tracker", "#!/bin/sh\necho 'Log in first.' >&2; exit 4");
    let mut check = project.shell("PATH=$PWD/bin:$PATH hookproof check --format json");
    assert_eq!(rules(&json_of(&check.output().unwrap())), [""; 0]);
}

fn an_event_sought_in_a_variable_is_varied() {
    let script = "import json, os, sys\npath = json.loads(os.environ.get('CLAUDE_TOOL_INPUT', '{}')).get('file_path', '')
if path.endswith('.py'): print('Type it.', file=sys.stderr); sys.exit(2)";
    let settings = config(&[("PostToolUse", "Write", "python3 \"$CLAUDE_PROJECT_DIR/lint.py\"")]);
    let report = Project::new().with(SETTINGS, settings).with("lint.py", script).check(&[]);
    assert_eq!(rules(&report), ["variable-not-set"], "{report:#}");
}

fn a_complaint_of_a_missing_tool_is_no_reaction() {
    let script = "file=$(jq -r .tool_input.file_path); [[ $file == *.ts ]] || exit 0
        if ! command -v speclint >/dev/null; then echo 'ERROR: get speclint.' >&2; exit 1; fi
        speclint \"$file\" >&2 || exit 2";
    assert_eq!(status(&check("PostToolUse", "Write", script)), "works");
}

fn a_complaint_is_about_the_folder_that_is_kept() {
    let keeping = |pattern: &str| {
        let filter = format!("errors=$(speclint 2>&1 | grep -E '{pattern}')");
        check("PostToolUse", "Write", &format!("{filter}\n[ -z \"$errors\" ] && exit 0\n{REFUSAL}"))
    };
    assert_eq!(status(&keeping("^api/")), "works");
    assert_eq!(status(&keeping("^PROBLEM")), "unverified");
}

fn a_flag_that_is_always_sent_is_no_test() {
    let script = format!("grep -q stop_hook_active && exit 0\n{REFUSAL}");
    assert_eq!(rules(&check("Stop", "", &script)), ["field-not-sent"]);
}

fn a_relative_path_may_be_the_first_of_two_tests() {
    let script = format!(
        "event=$(cat)\n[[ $(jq -r .tool_input.file_path <<<\"$event\") =~ ^api/ ]] || exit 0
        jq -r .tool_input.content <<<\"$event\" | grep -q 'select [*]' || exit 0\n{REFUSAL}"
    );
    assert_eq!(rules(&check("PreToolUse", "Write", &script)), ["path-assumed-relative"]);
}

fn a_scoped_package_is_a_program() {
    let script =
        "npx @scope/biome format --write \"$(jq -r .tool_input.file_path)\" 2>/dev/null || true";
    let report = check("PostToolUse", "Write", script);
    assert_eq!(report["hooks"][0]["reason"], "it starts a formatter", "{report:#}");
}

fn only_code_without_any_aim_is_a_placeholder() {
    let status_of = |script: &str| {
        let settings = config(&[("Stop", "", "python3 \"$CLAUDE_PROJECT_DIR/stop.py\"")]);
        status(&Project::new().with(SETTINGS, settings).with("stop.py", script).check(&[])).clone()
    };
    assert_eq!(status_of("import json, sys\njson.load(sys.stdin)  # More to come.\n"), "works");
    assert_eq!(status_of("def main():\n    open('log', 'a').write('x')\n"), "unverified");
    assert_eq!(status_of("import os\nos.environ['STAGE'] = 'dev'\n"), "unverified");
    assert_eq!(status_of(""), "unverified");
}

fn a_report_that_is_pasted_into_json_breaks_it() {
    let script = r#"report=$(speclint 2>/dev/null) && exit 0
        printf '{"decision": "block", "reason": "%s"}' "$report""#;
    assert_eq!(rules(&check("PostToolUse", "Write", script)), ["json-rejected"]);
}

fn a_look_for_a_tool_is_no_failure_of_it() {
    let script =
        "command -v speclint >/dev/null || python3 -m speclint --version 2>/dev/null || exit 0
        speclint --fix a.spec\nspeclint a.spec\nexit 0";
    assert_eq!(status(&check("PostToolUse", "Write", script)), "broken");
}

fn a_declared_module_can_be_imported_and_not_used() {
    let status_of = |test: &str| {
        let script = format!(
            "# /// script\n# dependencies = ['no-such-sdk']\n# ///\nimport sys\nfrom no_such_sdk import judge
if {test}: print('No.', file=sys.stderr); sys.exit(2)"
        );
        let settings = config(&[("PreToolUse", "Bash", "uv run \"$CLAUDE_PROJECT_DIR/guard.py\"")]);
        status(&Project::new().with(SETTINGS, settings).with("guard.py", script).check(&[])).clone()
    };
    assert_eq!(status_of("'git push' in sys.stdin.read()"), "works");
    assert_eq!(status_of("not judge(sys.stdin.read())"), "unverified");
}

fn a_pattern_of_ripgrep_is_aimed_at() {
    let ripgrep = r#"rg() { awk "/$2/ { found = 1 } END { exit !found }"; }"#;
    let gate = r#"jq -r .tool_input.file_path | rg -q "[.]$(printf %s%s tfs tate)$" || exit 0"#;
    let report = check("PreToolUse", "Write", &format!("{ripgrep}\n{gate}\n{REFUSAL}"));
    assert_eq!(report["hooks"][0]["reason"], "it blocks", "{report:#}");
}
