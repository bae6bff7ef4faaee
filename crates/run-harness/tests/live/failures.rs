//! Harnesses that misbehave, played by shell scripts.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use libtest_mimic::Trial;
use run_harness::{Error, Failure, Harness, Script, Setup};

use crate::{can_confine, named, project, shell_event};

/// A test's name, and its function of the name of a harness.
type Test = (&'static str, fn(&str));

const TESTS: &[Test] = named![
    a_hang_ends_at_the_deadline_and_leaves_no_process,
    a_crash_gives_its_status_and_stderr,
    never_calling_the_model_is_an_error,
    a_missing_binary_names_its_variable,
    a_session_that_cannot_start_ends_its_servers,
];

/// The scripts of these tests call the model, in the words of Claude Code and of Codex.
const CALLING_TESTS: &[Test] = named![no_command_is_sent_before_the_shell_is_proven_inert];

pub(crate) fn trials() -> Vec<Trial> {
    let cases = Harness::names().flat_map(|name| TESTS.iter().map(move |test| (name, test)));
    let calling =
        ["claude-code", "codex"].map(|name| CALLING_TESTS.iter().map(move |it| (name, it)));
    let trial = |(harness, &(name, test)): (&'static str, &Test)| {
        let run = move || {
            test(harness);
            Ok(())
        };
        Trial::test(format!("{harness}::{name}"), run).with_ignored_flag(!can_confine())
    };
    cases.chain(calling.into_iter().flatten()).map(trial).collect()
}

/// Runs `session` with a shell script in the harness's place, and returns how that failed.
fn failure<T>(
    name: &str,
    script: &str,
    session: impl Fn(&Harness) -> Result<T, Error>,
) -> (Failure, String) {
    let (_guard, root) = project(&[("fake", &format!("#!/bin/bash\n{script}\n"))]);
    fs::set_permissions(root.join("fake"), fs::Permissions::from_mode(0o755)).unwrap();
    let error = session(&Harness::at(name, root.join("fake")).unwrap()).err().expect("an error");
    let message = error.to_string();
    let Error::Harness { failure, .. } = error else { panic!("{error:?}") };
    (failure, message)
}

fn one_prompt(harness: &Harness) -> Result<run_harness::Transcript, Error> {
    harness.run(&Setup::new(), &Script::prompt("go"))
}

fn a_hang_ends_at_the_deadline_and_leaves_no_process(name: &str) {
    let tag = format!("hung-{name}-{}", std::process::id());
    let script = format!("trap '' TERM; (exec -a {tag} sleep 600) & exec -a {tag} sleep 600");
    let deadline = Duration::from_secs(1);
    let session = |it: &Harness| it.run(&Setup::new().timeout(deadline), &Script::prompt("go"));
    assert_eq!(failure(name, &script, session).0, Failure::Hung(deadline));

    let commands = fs::read_dir("/proc")
        .unwrap()
        .filter_map(|it| fs::read(it.ok()?.path().join("cmdline")).ok());
    assert_eq!(commands.filter(|command| command.starts_with(tag.as_bytes())).count(), 0);
}

fn a_crash_gives_its_status_and_stderr(name: &str) {
    let (failure, message) =
        failure(name, r"printf 'out of \e[31mluck\n' >&2; kill -KILL $$", one_prompt);
    assert_eq!(failure, Failure::Crashed(137));
    assert!(message.contains("out of  [31mluck"), "{message}");
}

fn never_calling_the_model_is_an_error(name: &str) {
    let (failure, message) = failure(name, "echo please log in >&2", one_prompt);
    assert_eq!(failure, Failure::NeverCalledModel);
    assert!(message.contains("please log in"), "{message}");
}

/// The script asks the model once, as either harness would, and shows the answer in place of acting.
fn no_command_is_sent_before_the_shell_is_proven_inert(name: &str) {
    let script = r#"
        url=${ANTHROPIC_BASE_URL:-$(grep -o 'http://[0-9.:]*' "$CODEX_HOME/config.toml")}
        [ "$ANTHROPIC_BASE_URL" ] && path=messages && read -r || path=responses
        body='{"tools":[{"input_schema":{}}]}'
        exec 3<>"/dev/tcp/127.0.0.1/${url##*:}"
        printf 'POST /v1/%s HTTP/1.0\r\ncontent-length: %s\r\n\r\n%s' $path ${#body} "$body" >&3
        cat <&3 >&2
        echo '{"type":"result"}'
    "#;
    let session =
        |it: &Harness| it.fire(&Setup::new(), &shell_event("PreToolUse", "echo precious"));
    let (failure, message) = failure(name, script, session);
    assert_eq!(failure, Failure::ShellNotInert);
    assert!(message.contains("canary") && !message.contains("precious"), "{message}");
}

fn a_missing_binary_names_its_variable(name: &str) {
    let message = Harness::at(name, "/nowhere/harness").unwrap_err().to_string();
    assert!(
        message.contains("/nowhere/harness") && message.contains(Harness::variable(name).unwrap())
    );
}

fn a_session_that_cannot_start_ends_its_servers(name: &str) {
    let setup = Setup::new().file("/usr/out-of-reach", "");
    let error = Harness::at(name, "/bin/true").unwrap().run(&setup, &Script::prompt("go"));
    assert!(matches!(error, Err(Error::Confinement(run_script::Error::Stage { .. }))), "{error:?}");
}
