//! A value is data wherever its variable stands.

use hook_host::Dispatcher;
use serde_json::json;

use crate::hari_seldon::{config, input};
use crate::written;

const HOSTILE: &str = "a  \"b\" 'c' $(echo x >ran) `echo x >ran` ; echo x >ran\n* \\ ${ROLE}";

fn stdout(command: &str) -> String {
    let directory = tempfile::tempdir().unwrap();
    let event = json!({"event": "Failover", "sessionId": "s", "taskId": "t", "worktreePath": directory.path(), "toolName": "n", "provider": "p",
        "model": "m", "errorCode": 429, "errorMessage": HOSTILE, "fromProvider": "f", "toProvider": "o", "attemptNumber": 2});
    let hooks = config(&json!({"hooks": [{"name": "a", "event": "Failover", "command": command}]}));
    let output = Dispatcher::new(hooks).dispatch(&input(event)).results.remove(0).output.unwrap();
    assert_eq!(written(&directory, "ran"), "", "{command}");
    output.stdout.unwrap().replace(directory.path().to_str().unwrap(), "w")
}

#[test]
fn all_twelve_are_substituted_and_an_absent_one_is_empty() {
    let command = "printf '%s,' ${CLAUDE_SESSION_ID} ${TASK_ID} ${WORKTREE_PATH} ${TOOL_NAME} ${PROVIDER} ${MODEL} ${ROLE} \
                   ${ERROR_CODE} ${FROM_PROVIDER} ${TO_PROVIDER} $((${ATTEMPT_NUMBER} + 1)) '${OTHER}' \\${MODEL}";
    assert_eq!(stdout(command), "s,t,w,n,p,m,,429,f,o,3,${OTHER},${MODEL},");
}

#[test]
fn a_hostile_value_arrives_whole_and_never_runs() {
    let commands = [
        "printf %s [${ERROR_MESSAGE}]",
        r#"printf %s "[${ERROR_MESSAGE}]""#,
        "printf %s '[${ERROR_MESSAGE}]'",
        r#": "it's" 'a "b'; printf %s "[${ERROR_MESSAGE}]""#,
        r#"printf %s "[$(printf %s ${ERROR_MESSAGE})]""#,
        r#"printf %s "[`printf %s '${ERROR_MESSAGE}'`]""#,
        "# it's a comment\nprintf %s [${ERROR_MESSAGE}]",
        ": <<END\nit's text\nEND\nprintf %s [${ERROR_MESSAGE}]",
        ": <<END; sh -c \"printf %s [${ERROR_MESSAGE}]\"\nit's text\nEND\n:",
        "cat <<END\n[${ERROR_MESSAGE}]\nEND",
        "sh -c 'printf %s [${ERROR_MESSAGE}]'",
        r#"/bin/sh -ec "printf %s [${ERROR_MESSAGE}]""#,
        r#"sh -c "printf %s '[${ERROR_MESSAGE}]'""#,
        r#"sh -c "printf %s \"[${ERROR_MESSAGE}]\"""#,
        r#"eval "printf %s [${ERROR_MESSAGE}]""#,
        "eval printf %s [${ERROR_MESSAGE}] 2>${TASK_ID}.log",
        r#"sh -c 'printf %s ['"${ERROR_MESSAGE}"]"#,
        r#"text=`sh -c "printf %s [${ERROR_MESSAGE}]"`; printf %s "$text""#,
        r#"sh -c 'printf %s "[$1]"' sh ${ERROR_MESSAGE}"#,
        r#"eval "$(printf 'f=%s' ${TASK_ID})"; test $f = t && printf %s [${ERROR_MESSAGE}]"#,
        ": <<-A <<'B'\n\tit's\n\tA\n\"\nB\nprintf %s [${ERROR_MESSAGE}]",
    ];
    for command in commands {
        assert_eq!(stdout(command).trim_end(), format!("[{HOSTILE}]"), "{command}");
    }
}

/// The ways to hand one word of code to a shell, as what comes before and after it.
const SHELLS: [(&str, &str); 9] = [
    ("sh -c ", ""),
    ("bash -e -u -o pipefail -c ", ""),
    ("sh -c \\\n  ", ""),
    ("sh -ce -- ", " name"),
    ("env A=b /bin/sh 2>&1 -c\t", ""),
    ("'bash' --norc -co pipefail ", ""),
    ("eval ", ""),
    ("if true; then A=b eval ", "; fi"),
    ("(true | eval command ", " 2>/dev/null)"),
];

#[test]
fn a_value_is_data_in_any_shell_inside_any_other() {
    let single = |code: &str| format!("'{}'", code.replace('\'', r"'\''"));
    let double = |code: &str| format!("\"{}\"", code.replace('\\', r"\\").replace('"', "\\\""));
    let handed_on = |code: &str| -> Vec<String> {
        // `command` takes only a simple one.
        let shells = SHELLS
            .iter()
            .filter(|(before, _)| !before.contains("command") || code.starts_with("printf"));
        let words = [single(code), double(code)];
        shells
            .flat_map(|(before, after)| {
                words.each_ref().map(|word| format!("{before}{word}{after}"))
            })
            .collect()
    };
    for code in ["printf %s [${ERROR_MESSAGE}]", "printf %s '[${ERROR_MESSAGE}]'"] {
        for command in handed_on(code).iter().flat_map(|inner| handed_on(inner)) {
            assert_eq!(stdout(&command), format!("[{HOSTILE}]"), "{command}");
        }
    }
}

#[test]
fn a_word_that_no_shell_reads_is_left_as_data() {
    assert_eq!(stdout(r#"sh -c 'echo p' | grep -c "${PROVIDER}""#), "1\n");
    assert_eq!(stdout(r#"echo eval "${PROVIDER}""#), "eval p\n");
    assert_eq!(stdout("echo 'echo $2' >s; sh s -c ${PROVIDER}"), "p\n");
}

#[test]
fn a_variable_is_empty_in_more_than_four_shells() {
    let nested = |depth| stdout(&format!("{}echo a${{PROVIDER}}", "eval ".repeat(depth)));
    assert_eq!([4, 5, 500].map(nested), ["ap\n", "a\n", "a\n"]);
}

#[test]
fn a_hooks_own_variable_stands_where_the_event_has_none() {
    let hook = json!({"name": "a", "event": "Setup", "command": "echo ${MODEL} ${ROLE}", "env": {"MODEL": "own", "ROLE": "own"}});
    let event = input(json!({"event": "Setup", "role": "sent"}));
    let mut answer = Dispatcher::new(config(&json!({"hooks": [hook]}))).dispatch(&event);
    assert_eq!(answer.results.remove(0).output.unwrap().stdout.unwrap(), "own sent\n");
}
