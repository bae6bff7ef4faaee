use run_hook::{
    AssertionError, Events, HookInput, HookRun, RunOptions, run_hook, run_hook_with, run_hooks,
};
use run_script::{Change, EgressAttempt, Exit, Limit, ScriptResult, Write};

use crate::{options, run};

const DENY: &str = "echo No. >&2; exit 2";

fn before() -> HookInput {
    Events::new().shell("PreToolUse", "ls")
}

fn after() -> HookInput {
    Events::new().shell("PostToolUse", "ls")
}

fn fake(result: &ScriptResult) -> HookRun {
    run_hook_with("hook", &before(), &options(), &|_: &str, _: &RunOptions| Ok(result.clone()))
        .unwrap()
}

#[track_caller]
fn fails(checked: Result<&HookRun, AssertionError>, words: &str) {
    let message = checked.unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn stderr_at_exit_0_is_not_delivered_until_it_is_cured() {
    let faulty = run("echo 2 problems >&2", &after());
    fails(faulty.try_delivered(), "goes nowhere");
    fails(faulty.try_model_gets("2 problems"), &faulty.delivery.stranded()[0].why);
    fails(faulty.try_silent(), "undelivered");
    run("echo 2 problems >&2; exit 2", &after()).assert_delivered().assert_model_gets("2 problems");
}

#[test]
fn each_other_verdict_fails_delivery_with_its_own_cause() {
    fails(run("true", &after()).try_delivered(), "addresses nothing");
    fails(run(DENY, &before()).try_delivered(), "stops the action");
    fails(run("echo hello", &HookInput::new("NoSuchEvent")).try_delivered(), "has no event");
    fails(run(DENY, &after()).try_model_gets("Yes."), "the model gets `No.`");
}

#[test]
fn a_hook_that_is_not_started_passes_no_assertion() {
    let run = run_hook(DENY, &before(), &options().condition("Bash(git push *)")).unwrap();
    let checks = [
        run.try_allowed(),
        run.try_blocked(),
        run.try_silent(),
        run.try_delivered(),
        run.try_wrote_only(&[]),
        run.try_egress_only(&[]),
    ];
    for checked in checks {
        fails(checked, "would not start it");
    }
}

#[test]
fn a_hook_that_fails_has_allowed_nothing() {
    let endings = [
        (Exit::Code(1), "exit 1"),
        (Exit::Code(127), "could not start"),
        (Exit::Signal(11), "signal 11"),
        (Exit::TimedOut, "cut off"),
    ];
    for (exit, words) in endings {
        let run = fake(&ScriptResult::new(exit));
        fails(run.try_allowed(), words);
        fails(run.try_silent(), words);
        fails(run.try_blocked(), words);
    }
    run("true", &before()).assert_allowed().assert_silent().assert_completed();
}

#[test]
fn a_block_counts_only_where_the_action_is_stopped() {
    let denied = run(DENY, &before());
    fails(denied.assert_blocked().try_allowed(), "it blocks");
    fails(run("exit 2", &before()).try_silent(), "it blocks");
    fails(run(DENY, &after()).try_blocked(), "PostToolUse guards no action");
    fails(run(r#"echo '{"continue": false}'"#, &before()).try_blocked(), "only ends after it");
}

#[test]
#[should_panic(expected = "expected the hook to block, but it lets the action through")]
fn an_assertion_panics_with_the_error_of_its_twin() {
    run("true", &before()).assert_blocked();
}

#[test]
fn a_message_is_short_and_cannot_drive_the_terminal() {
    let noisy = ScriptResult::new(Exit::Code(1)).with_stderr("\x1b[2J\u{202e}".repeat(100_000));
    let message = fake(&noisy).try_allowed().unwrap_err().to_string();
    assert!(message.len() < 2000 && !message.contains(['\x1b', '\u{202e}']), "{message}");
}

#[test]
fn writes_are_matched_by_glob() {
    let mut result = ScriptResult::new(Exit::Code(0));
    fails(fake(&result).try_wrote_only(&["**"]), "not recorded");
    let written =
        ["out/a/log.txt", "lib/__pycache__/x.pyc"].map(|path| Write::new(path, Change::Created));
    result.writes = Some(written.into());
    result.refused_writes = Some(vec![run_script::confined_home().join(".profile")]);

    let run = fake(&result);
    run.assert_wrote("out/**")
        .assert_no_write("out/*")
        .assert_wrote_only(&["./out/a/*.txt", "~/.profile"]);
    fails(run.try_wrote_only(&["out/**"]), "it wrote ~/.profile");
    fails(run.try_no_write("**/*.txt"), "it wrote out/a/log.txt");
    fails(run.try_wrote("src/*"), "it wrote out/a/log.txt");
    fails(run.try_no_write("[a"), "mend the pattern");
    result.limits_reached.push(Limit::Record);
    fails(fake(&result).try_no_write("src/*"), "more than is recorded");
}

#[test]
fn egress_is_matched_by_host_or_host_and_port() {
    let mut result = ScriptResult::new(Exit::Code(0));
    fails(fake(&result).try_egress_only(&[]), "not recorded");
    result.egress = Some(vec![EgressAttempt::new("api.example.invalid", 443)]);

    let run = fake(&result);
    run.assert_egress("api.example.invalid").assert_egress_only(&["*.example.invalid:443"]);
    fails(run.try_egress_only(&["api.example.invalid:80"]), "contacted api.example.invalid:443");
    fails(run.try_egress_only(&["example.invalid"]), "contacted");
}

#[test]
fn several_hooks_are_combined_as_the_harness_does() {
    let ask = r#"echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "ask"}}'"#;
    let together = |commands: &[&str]| {
        let hooks: Vec<_> = commands.iter().map(|command| (command, options())).collect();
        run_hooks(&hooks, &before()).unwrap()
    };
    assert!(together(&["true", ask]).asks);
    let denied = together(&[ask, DENY, DENY]);
    assert!(denied.blocked && !denied.asks);
    assert_eq!(denied.hooks.iter().map(|hook| hook.ran).collect::<Vec<_>>(), [true, true, false]);

    let plugins = ["/a", "/b"].map(|root| ("true", options().plugin_root(root)));
    assert!(run_hooks(&plugins, &before()).unwrap().hooks.iter().all(|hook| hook.ran));
}

#[test]
fn nothing_is_proven_by_an_event_that_the_harness_lacks() {
    let cases = [
        ("claude-code", "PreTooluse", "send `PreToolUse`"),
        ("claude-code", "stop", "send `Stop`"),
        ("codex", "Notification", "send one of"),
    ];
    for (harness, event, cure) in cases {
        let options = crate::options().harness(adapters::find(harness).unwrap());
        let run = run_hook::run_hook("true", &run_hook::HookInput::new(event), &options).unwrap();
        let checks =
            [run.try_allowed(), run.try_silent(), run.try_completed(), run.try_no_write("*")];
        for error in checks.map(Result::unwrap_err) {
            assert!(error.happened.contains(event) && error.cure.contains(cure), "{error}");
        }
    }
}
