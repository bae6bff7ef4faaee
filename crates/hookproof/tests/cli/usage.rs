//! Help and completions.

use std::process::Command;

use libtest_mimic::Trial;

use crate::support::{Project, text_of};

pub(crate) fn tests() -> Vec<Trial> {
    // They run no hook, so they are never ignored.
    let trial = |name: &str, test: fn()| {
        Trial::test(format!("usage::{name}"), move || {
            test();
            Ok(())
        })
    };
    vec![
        trial("every_command_has_an_example", every_command_has_an_example),
        trial("a_part_of_a_rule_finds_it", a_part_of_a_rule_finds_it),
        trial("bash_completes_commands_and_flags", bash_completes_commands_and_flags),
    ]
}

fn every_command_has_an_example() {
    let project = Project::new();
    let root = hookproof::cli::command();
    let subcommands = root.get_subcommands().map(|command| vec![command.get_name()]);
    for words in subcommands.chain([Vec::new()]) {
        let help = text_of(&project.run(&[&words[..], &["--help"]].concat()).stdout);
        let call = format!("hookproof {}", words.join(" "));
        let examples = help.split_once("\nExample").map_or("", |(_, examples)| examples);
        assert!(examples.contains(&call), "`{call} --help` has no example:\n{help}");
    }
}

fn a_part_of_a_rule_finds_it() {
    let output = Project::new().run(&["explain", "stderr"]);
    assert!(text_of(&output.stderr).contains("did you mean stderr-at-exit-0?"), "{output:?}");
}

fn bash_completes_commands_and_flags() {
    const PRESS_TAB: &str = r#"
        eval "$0"
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        _hookproof hookproof "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD - 1]}"
        echo "${COMPREPLY[*]}""#;
    let script = text_of(&Project::new().run(&["completions", "bash"]).stdout);
    for (typed, offered) in [
        ("hookproof doc", "doctor\n"),
        ("hookproof check --tru", "--trusted\n"),
        ("hookproof check --format sa", "sarif\n"),
    ] {
        let mut bash = Command::new("bash");
        let output = bash.args(["-c", PRESS_TAB, &script]).args(typed.split(' ')).output().unwrap();
        assert_eq!(text_of(&output.stdout), offered, "{typed}: {}", text_of(&output.stderr));
    }
}
