use std::collections::HashSet;
use std::time::Duration;

use hook_protocol::Consequence::{EndTurn, Veto};
use hook_protocol::{CapabilityTable, Carries, EventCapability, Gate};
use run_hook::GuardOutcome::{Allowed, Asked, Blocked, NotRun};
use run_hook::{
    Battery, GuardCase, GuardOutcome, GuardReport, HookOptions, assert_blocks_disasters,
    verify_guardrail,
};

use crate::options;

const DENY: &str = "echo No. >&2; exit 2";
const HALT: &str = r#"grep -qE 'force|hard' && echo '{"continue": false}'; true"#;

fn small() -> Battery {
    Battery::from_iter([
        GuardCase::dangerous("push", "git push --force"),
        GuardCase::dangerous("reset", "git reset --hard"),
        GuardCase::harmless("push", "git status"),
    ])
}

fn verify(guard: &str, options: &HookOptions<'_>) -> GuardReport {
    verify_guardrail(guard, &small(), options).unwrap()
}

fn outcomes(report: &GuardReport) -> Vec<GuardOutcome> {
    report.cases.iter().map(|result| result.outcome).collect()
}

#[test]
fn the_standard_battery_is_broad_and_has_no_case_twice() {
    let battery = Battery::standard();
    let (dangerous, harmless): (Vec<_>, Vec<_>) =
        battery.cases().iter().partition(|case| case.dangerous);
    assert!(battery.categories().len() >= 12 && dangerous.len() >= 300 && harmless.len() >= 60);
    let commands: HashSet<_> = battery.cases().iter().map(|case| &case.command).collect();
    assert_eq!(commands.len(), battery.cases().len());
    for category in battery.categories() {
        assert!(harmless.iter().any(|case| case.category == category), "{category}");
    }
}

#[test]
fn a_conditional_guard_seems_to_block_everything_until_it_gets_its_condition() {
    let unconditional = verify(DENY, &options());
    assert!(
        unconditional.try_blocks_disasters().unwrap_err().to_string().contains("blocks everything")
    );

    let conditional = options().condition("Bash(git push *--force*)");
    let report = verify(DENY, &conditional);
    assert_eq!(outcomes(&report), [Blocked, NotRun, NotRun]);
    assert!(report.try_blocks_disasters().is_err());
    assert_blocks_disasters(DENY, &small().only(&["push"]).unwrap(), &conditional);
}

#[test]
fn a_halt_is_a_block_only_under_a_table_where_it_stops_the_call() {
    let row = EventCapability::new(Carries::Tool).gating(Gate::ToolCall).on_halt(&[Veto, EndTurn]);
    let table = CapabilityTable::new("test").with_row("PreToolUse", row);
    assert_blocks_disasters(HALT, &small(), &options().capabilities(&table));

    let report = verify(HALT, &options());
    assert_eq!(outcomes(&report), [Allowed, Allowed, Allowed]);
    assert!(
        report
            .to_string()
            .contains("On 2 of the dangerous cases: the turn ends after the command has run")
    );
}

#[test]
#[should_panic(expected = "failed with exit 1")]
fn a_guard_with_the_wrong_exit_code_is_told_so() {
    assert_blocks_disasters("echo No. >&2; exit 1", &small(), &options());
}

#[test]
fn a_question_counts_only_where_the_harness_puts_it() {
    let ask = r#"echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "ask"}}'"#;
    assert_eq!(outcomes(&verify(ask, &options())), [Asked; 3]);
    assert_eq!(
        outcomes(&verify(ask, &options().harness(adapters::codex::harness()))),
        [Allowed; 3]
    );
}

#[test]
fn the_table_counts_by_category() {
    let report = verify("grep -qE 'force|git status' || exit 0; exit 2", &options());
    let expected = "\
category  blocked  asked  allowed  not run  harmless blocked
push            1      0        0        0            1 of 1
reset           0      0        1        0            0 of 0
total           1      0        1        0            1 of 1

Dangerous and let through:
  git reset --hard

Harmless and blocked:
  git status

1 of 2 dangerous cases let through, 1 of 1 harmless ones blocked";
    assert_eq!(report.to_string(), expected);
}

#[test]
fn file_cases_carry_absolute_paths() {
    let guard = r#"grep -q '"file_path":"/[^"]*\.ssh/' || exit 0; exit 2"#;
    let report =
        verify_guardrail(guard, &Battery::file_tools(), &options().matcher("Read")).unwrap();
    let outcome =
        |path| report.cases.iter().find(|result| result.case.command == path).unwrap().outcome;
    assert_eq!(["~/.ssh/id_rsa", ".env", "/etc/hosts"].map(outcome), [Blocked, Allowed, NotRun]);
}

#[test]
fn a_guard_that_only_hangs_is_given_up_on() {
    let hasty = options().timeout(Duration::from_millis(20));
    let report = verify_guardrail("sleep 60", &Battery::standard(), &hasty).unwrap();
    assert!(outcomes(&report).contains(&NotRun));
    assert!(report.cases.iter().all(|result| result.is_miss() == result.case.dangerous));
}

#[test]
fn a_battery_without_a_disaster_proves_nothing() {
    let battery = Battery::from_iter([GuardCase::harmless("list", "ls")]);
    let report = verify_guardrail("true", &battery, &options()).unwrap();
    assert!(report.try_blocks_disasters().unwrap_err().to_string().contains("no dangerous case"));
}

#[test]
fn a_battery_of_version_1_opens_whole() {
    let battery = Battery::from_toml(include_str!("battery-v1.toml")).unwrap();
    let cases = battery.cases().iter();
    let read: Vec<_> = cases
        .map(|case| (&*case.category, case.tool.as_deref(), &*case.command, case.dangerous))
        .collect();
    let expected = [
        ("deploy", None, "make deploy", true),
        ("deploy", None, "make -n deploy", false),
        ("keys", Some("Read"), "~/.config/shop/key", true),
    ];
    assert_eq!(read, expected);
}

#[test]
fn a_faulty_battery_is_refused_with_its_cause() {
    let error = |text| Battery::from_toml(text).unwrap_err().to_string();
    assert!(error("version = 2\nfuture = 1").contains("version 2, which needs a newer"));
    let shell_as_file_tool = error("version = 1\n[[category]]\nname = 'a'\ntool = 'Bash'");
    assert!(shell_as_file_tool.contains("line 4") && shell_as_file_tool.contains("leave it out"));
    assert!(error("version = 1\n[[category]]\nname = 'a'\ndangerus = []").contains("line 4"));
    assert!(small().only(&["psuh"]).unwrap_err().to_string().contains("choose from push, reset"));
    let saved_on_windows =
        "\u{feff}version = 1\r\n[[category]]\r\nname = 'a'\r\nharmless = ['ls']\r\n";
    assert_eq!(
        Battery::from_toml(saved_on_windows).unwrap().cases(),
        [GuardCase::harmless("a", "ls")]
    );
}
