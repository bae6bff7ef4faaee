//! A value is data wherever its variable stands.

use run_hook::host::Dispatcher;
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
        "cat <<END\n[${ERROR_MESSAGE}]\nEND",
        "sh -c 'printf %s [${ERROR_MESSAGE}]'",
        r#"/bin/sh -ec "printf %s [${ERROR_MESSAGE}]""#,
        r#"sh -c "printf %s '[${ERROR_MESSAGE}]'""#,
        r#"sh -c "printf %s \"[${ERROR_MESSAGE}]\"""#,
        r#"eval "printf %s [${ERROR_MESSAGE}]""#,
    ];
    for command in commands {
        assert_eq!(stdout(command).trim_end(), format!("[{HOSTILE}]"), "{command}");
    }
}
