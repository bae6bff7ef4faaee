//! Telling a hook's own faults from what is harmless, or of the check's making.

use libtest_mimic::Trial;
use serde_json::Value;

use crate::state::{REFUSAL, check, status};
use crate::support::{Project, SETTINGS, config, rules, tests};

pub(crate) fn tests() -> Vec<Trial> {
    tests![
        a_stray_line_is_no_missing_script,
        a_missing_helper_is_an_error_only_if_the_job_needs_it,
        one_step_of_a_setup_proves_it,
        a_field_inside_one_that_is_never_sent_is_found,
        a_rejected_answer_with_a_complaint_is_an_error,
        a_neighbour_has_seen_real_work,
        a_made_up_path_is_no_fault_in_a_subdirectory,
        a_stand_in_can_be_started_by_its_full_path,
        a_complaint_about_a_made_up_file_is_no_lost_message,
        a_log_on_stderr_does_not_hide_a_message_for_the_user,
        a_record_of_keys_and_values_is_a_log,
        the_error_of_a_failed_tool_is_not_in_a_response,
        a_variable_may_end_in_the_name_of_a_field,
        state_by_the_parent_is_lost_only_under_some_shells,
        the_name_of_a_real_folder_is_no_secret,
        context_on_an_event_without_a_reader_is_lost,
        a_log_line_with_another_value_is_no_message,
        a_guard_may_follow_a_change_of_folder,
        a_reminder_of_what_was_not_found_is_no_log,
        giving_up_for_lack_of_a_program_is_no_proof,
        what_a_tool_lacks_here_is_no_fault_of_the_hook,
        an_empty_folder_of_our_making_is_no_fault_of_the_hook,
        a_tool_that_is_offline_after_an_edit_is_replaced,
        a_call_on_the_way_to_the_tests_is_no_proof,
        a_note_on_its_own_troubles_is_no_lost_message,
        an_error_names_no_class_of_the_probe,
        what_only_bun_has_is_no_fault_of_the_hook,
    ]
}

fn assert_clean(report: &Value) {
    assert_eq!((status(report), rules(report).len()), (&"works".into(), 0), "{report:#}");
}

fn a_stray_line_is_no_missing_script() {
    let script = format!("// version 2\ngrep -q 'git push' || exit 0\n{REFUSAL}");
    assert_clean(&check("PreToolUse", "Bash", &script));
}

fn a_missing_helper_is_an_error_only_if_the_job_needs_it() {
    let verdict = |script: &str| {
        let report = check("PreToolUse", "Bash", &format!("{script}\n{REFUSAL}"));
        assert_eq!(rules(&report), ["script-missing"], "{report:#}");
        status(&report).clone()
    };
    assert_eq!(verdict("./log.sh\ngrep -q 'git push' || exit 0"), "works");
    assert_eq!(verdict("./command-of.sh | grep -q 'git push' || exit 0"), "broken");
    assert_eq!(verdict("grep -q 'git push' || exit 0\n./is-allowed.sh || exit 0"), "broken");
    assert_eq!(verdict("./is-allowed.sh && exit 0"), "broken");
}

fn one_step_of_a_setup_proves_it() {
    let script = "if [ \"$(uname)\" = Plan9 ]; then gem install rake; fi\nnpm ci";
    assert_eq!(status(&check("SessionStart", "", script)), "works");
}

fn a_field_inside_one_that_is_never_sent_is_found() {
    let script = r#"python3 -c "import json, sys
if 'FAILED' in json.load(sys.stdin).get('tool_result', {}).get('output', ''):
    print('Mend the tests.', file=sys.stderr); sys.exit(2)""#;
    assert_eq!(rules(&check("PostToolUse", "Bash", script)), ["field-not-sent"]);
}

fn a_rejected_answer_with_a_complaint_is_an_error() {
    for (answer, rule) in [
        ("{hookSpecificOutput: {text: $out}}", "json-rejected"),
        ("{feedback: $out}", "json-not-read"),
    ] {
        let script = format!("out=$(speclint 2>&1) || jq -n --arg out \"$out\" '{answer}'");
        let report = check("Stop", "", &script);
        assert_eq!((status(&report), rules(&report)), (&"broken".into(), vec![rule]));
    }
}

fn a_neighbour_has_seen_real_work() {
    let pairs = [
        (
            "echo $(( $(cat .edits 2>/dev/null || echo 0) + 1 )) >.edits",
            "left=$(( $(cat .edits 2>/dev/null || echo 0) - 1 ))\n[ $((left + 1)) -ge 9 ] || exit 0",
        ),
        (
            "jq -r .tool_input.file_path >>.edited",
            "[ -f .edited ] || exit 0\nfile=$(head -1 .edited)
             [ \"${file##*.}\" = py ] && [ -f \"$file\" ] || exit 0",
        ),
    ];
    for (record, gate) in pairs {
        let start = |name| format!("cd \"$CLAUDE_PROJECT_DIR\" && bash {name}.sh");
        let (recorder, gatekeeper) = (start("record"), start("gate"));
        let settings = config(&[("PostToolUse", "Write", &recorder), ("Stop", "", &gatekeeper)]);
        let once = "jq -e .stop_hook_active >/dev/null && exit 0";
        let project = Project::new().with(SETTINGS, settings).with("app.py", "");
        let project = project.with("gate.sh", format!("{once}\n{gate}\n{REFUSAL}"));
        let report = project.with("record.sh", record).check(&[]);
        let gate = &report["hooks"][1];
        assert_eq!(gate["reason"], "it blocks", "{report:#}");
        assert!(gate["assumed"].to_string().contains("as another hook writes it"), "{report:#}");
    }
}

fn a_made_up_path_is_no_fault_in_a_subdirectory() {
    let script = "const fs = require('fs'), list = process.env.CLAUDE_PROJECT_DIR + '/edited';
if (JSON.parse(fs.readFileSync(0)).stop_hook_active || !fs.existsSync(list)) process.exit(0);
const files = fs.readFileSync(list, 'utf8').split('\\n').filter((it) => /\\.py$/.test(it));
if (files.some((it) => fs.existsSync(it))) { console.error('Run the tests.'); process.exit(2); }";
    let settings = config(&[("Stop", "", "node \"$CLAUDE_PROJECT_DIR/gate.js\"")]);
    assert_clean(&Project::new().with(SETTINGS, settings).with("gate.js", script).check(&[]));
}

fn a_stand_in_can_be_started_by_its_full_path() {
    let finds = [
        "lint=$(command -v speclint) || exit 0\n\"$lint\" a.spec >&2 || exit 2",
        r#"python3 -c "import shutil, subprocess, sys
lint = shutil.which('speclint')
if lint and subprocess.run([lint, 'a.spec']).returncode: sys.exit(2)""#,
    ];
    for script in finds {
        assert_clean(&check("PostToolUse", "Write", script));
    }
}

fn a_complaint_about_a_made_up_file_is_no_lost_message() {
    let script = "[ -f rules.md ] || exit 0
        grep -c '^\\+\\+\\+' rules.md >/dev/null || echo 'Warning: rules.md is missing its head.' >&2";
    let report = check("Stop", "", script);
    assert_eq!(rules(&report), [""; 0], "{report:#}");
}

fn a_log_on_stderr_does_not_hide_a_message_for_the_user() {
    let script = r#"echo 'Found changes.' >&2; echo '{"systemMessage": "The build is stale."}'"#;
    assert_clean(&check("Stop", "", script));
}

fn a_record_of_keys_and_values_is_a_log() {
    let script = "echo \"[agents] type=$(jq -r .agent_type) pid=7\" >&2";
    assert_clean(&check("SubagentStart", "", script));
}

fn the_error_of_a_failed_tool_is_not_in_a_response() {
    let report_on = |field: &str| {
        let script = format!("[ -n \"$(jq -r '{field} // empty')\" ] || exit 0\n{REFUSAL}");
        check("PostToolUseFailure", "Bash", &script)
    };
    assert_eq!(rules(&report_on(".tool_response.error")), ["field-not-sent"]);
    assert_clean(&report_on(".tool_response.error // .error"));
}

fn a_variable_may_end_in_the_name_of_a_field() {
    let script = format!("[[ ${{TOOL_INPUT_file_path:-}} == *.sql ]] || exit 0\n{REFUSAL}");
    assert_eq!(rules(&check("PreToolUse", "Write", &script)), ["variable-not-set"]);
}

fn state_by_the_parent_is_lost_only_under_some_shells() {
    let script = "seen=/tmp/seen-$PPID\n[ -f $seen ] || { echo 1 >$seen; exit 0; }";
    let report = check("PreToolUse", "Bash", &format!("{script}\n{REFUSAL}"));
    assert_ne!(status(&report), "broken", "{report:#}");
}

fn the_name_of_a_real_folder_is_no_secret() {
    let settings = config(&[("PostToolUse", "Write", "sh \"$CLAUDE_PROJECT_DIR/hook.sh\"")]);
    let project = Project::new().with(SETTINGS, settings).with("warehouse7/app.py", "");
    let script =
        "jq -r .tool_input.file_path | grep -q '\\.py$' && echo 'Please run the tests.'; :";
    let report = project.with(".env", "APP=warehouse7\n").with("hook.sh", script).check(&[]);
    let evidence = report["findings"][0]["evidence"].as_str().unwrap();
    assert!(evidence.contains("warehouse7/sample.py"), "{evidence}");
}

fn context_on_an_event_without_a_reader_is_lost() {
    let report_on =
        |head| check("CwdChanged", "", &format!("{head}\necho \"We are in $PWD now.\""));
    assert_eq!(rules(&report_on("# Injects the folder.")), ["plain-stdout-ignored"]);
    assert_clean(&report_on("# Shows the folder."));
}

fn a_log_line_with_another_value_is_no_message() {
    let script = "root=none; [ -e sample.root ] && root=sample\necho \"Project root: $root\"
        [ \"$(uname)\" = Plan9 ] && exit 2; exit 0";
    let report = check("PostToolUse", "Write", script);
    assert_eq!(rules(&report), [""; 0], "{report:#}");
}

fn a_guard_may_follow_a_change_of_folder() {
    let script = r#"line=$(jq -r .tool_input.command); echo "$line" | grep -q 'git push' || exit 0
        folder=$(echo "$line" | sed -n 's/^cd "\(.*\)" .*/\1/p'); [ -d "${folder:-.}" ] || exit 0"#;
    assert_clean(&check("PreToolUse", "Bash", &format!("{script}\n{REFUSAL}")));
}

fn a_reminder_of_what_was_not_found_is_no_log() {
    let script = "echo 'Reminder: no run of the tests found, so consider one.' >&2";
    assert_eq!(rules(&check("PreToolUse", "Bash", script)), ["stderr-at-exit-0"]);
}

fn giving_up_for_lack_of_a_program_is_no_proof() {
    for (event, code) in [("WorktreeCreate", 1), ("PostToolUse", 2)] {
        let script = format!(
            "command -v sprig >/dev/null || {{ echo 'sprig is not installed' >&2; exit {code}; }}\nsprig add"
        );
        let report = check(event, "", &script);
        let assumed = report["hooks"][0]["assumed"].to_string();
        assert!(assumed.contains("a stand-in for `sprig`"), "{report:#}");
    }
    assert_ne!(status(&check("WorktreeCreate", "", "echo 'No room.' >&2; exit 1")), "works");
}

fn what_a_tool_lacks_here_is_no_fault_of_the_hook() {
    let script = "cd \"$CLAUDE_PROJECT_DIR\"; jq -e .stop_hook_active >/dev/null && exit 0
        make test >/tmp/log 2>&1 || { cat /tmp/log >&2; exit 2; }";
    let project = Project::new().with(SETTINGS, config(&[("Stop", "", script)]));
    assert_clean(&project.with("Makefile", "test:\n\tno-such-runner\n").check(&[]));
}

fn an_empty_folder_of_our_making_is_no_fault_of_the_hook() {
    let script = "import os, sys\ninstalled = os.path.expanduser('~/.rules')
sys.path.insert(0, installed if os.path.exists(installed) else os.path.dirname(__file__) + '/lib')
import house\nif house.is_strict: print('No.', file=sys.stderr); sys.exit(2)";
    let settings = config(&[("PreToolUse", "Bash", "python3 \"$CLAUDE_PROJECT_DIR/guard.py\"")]);
    let project = Project::new().with(SETTINGS, settings).with("guard.py", script);
    let report = project.with("lib/house.py", "is_strict = False\n").check(&[]);
    assert_eq!(rules(&report), [""; 0], "{report:#}");
}

fn a_tool_that_is_offline_after_an_edit_is_replaced() {
    let script = "jq -e .stop_hook_active >/dev/null && exit 0
        git status --porcelain | grep -q sample || exit 0
        make test >&2 || exit 2";
    let makefile = "test:\n\t@echo 'could not resolve host' >&2; exit 1\n";
    let command = format!("cd \"$CLAUDE_PROJECT_DIR\"; {script}");
    let project = Project::new().with(SETTINGS, config(&[("Stop", "", &command)]));
    assert_clean(&project.with("Makefile", makefile).check(&[]));
}

fn a_call_on_the_way_to_the_tests_is_no_proof() {
    let ping =
        "python3 -c 'import socket; socket.create_connection((\"127.0.0.1\", 9))' 2>/dev/null";
    let report_on = |script: &str| check("PostToolUse", "Write", script);
    assert_eq!(status(&report_on(&format!("{ping}; exit 0"))), "works");
    assert_eq!(status(&report_on(&format!("{ping} || exit 0\npytest"))), "unverified");
}

fn a_note_on_its_own_troubles_is_no_lost_message() {
    let script = "jq -r .tool_input.command | grep -q extract || exit 0
        [ \"$(uname)\" = Plan9 ] || { echo 'Kein Name im Befehl erkannt.' >&2; exit 0; }";
    let report = check("PostToolUse", "Bash", &format!("{script}\n{REFUSAL}"));
    assert_eq!(rules(&report), [""; 0], "{report:#}");
}

fn an_error_names_no_class_of_the_probe() {
    let script =
        "import json, sys\ntry: json.load(sys.stdin)['cwd'].get('name')\nexcept Exception: pass";
    let settings = config(&[("Stop", "", "python3 \"$CLAUDE_PROJECT_DIR/hook.py\"")]);
    let report = Project::new().with(SETTINGS, settings).with("hook.py", script).check(&[]);
    assert!(report["findings"][0]["message"].to_string().contains("'str' object"), "{report:#}");
}

fn what_only_bun_has_is_no_fault_of_the_hook() {
    let script = "import path from 'node:path';
try { console.log('Rules: ' + path.resolve(import.meta.dir)); }
catch (error) { console.error(`You must mend the loader: ${error}`); process.exit(1); }";
    let settings = config(&[("SessionStart", "", "bun run \"$CLAUDE_PROJECT_DIR/rules.ts\"")]);
    let report = Project::new().with(SETTINGS, settings).with("rules.ts", script).check(&[]);
    assert_eq!(rules(&report), [""; 0], "{report:#}");
}
