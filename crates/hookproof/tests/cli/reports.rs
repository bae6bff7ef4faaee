//! The four forms of the report, and the modes of running.

use std::path::Path;
use std::process::Command;

use libtest_mimic::Trial;
use serde_json::{Value, json};

use crate::support::{
    Project, SETTINGS, hookproof, in_workspace, json_of, needing, rules, settings, test, tests,
    text_of,
};

/// Names a directory of Node.js packages that holds a validator and the SARIF schema.
const VALIDATOR: &str = "HOOKPROOF_SCHEMA_VALIDATOR";

pub(crate) fn tests() -> Vec<Trial> {
    let mut tests = tests![
        every_format_says_when_no_hook_was_run,
        snapshot_of_the_example,
        two_checks_give_the_same_report,
        each_finding_is_reproduced_by_its_line,
        the_shown_line_works_from_where_the_user_is,
        a_hooks_output_stays_text,
        colour_follows_the_environment,
        what_a_hook_touches_is_listed,
        trusted_runs_find_the_same_and_change_nothing,
        without_confinement_only_the_config_is_checked,
    ];
    tests.push(needing(
        test("reports::json_and_sarif_fit_their_schemas", json_and_sarif_fit_their_schemas),
        std::env::var_os(VALIDATOR).is_some(),
    ));
    tests
}

fn example() -> Project {
    Project::copy_of(&in_workspace("examples/shop"))
}

fn snapshot_of_the_example() {
    let project = example();
    for format in ["human", "github"] {
        let output = project.run(&["check", "--format", format]);
        assert_eq!(output.status.code(), Some(1));
        insta::assert_snapshot!(
            format,
            text_of(&output.stdout).replace(project.root.to_str().unwrap(), "/shop")
        );
    }
}

fn two_checks_give_the_same_report() {
    let project = example();
    assert_eq!(project.check(&[]), project.check(&[]));
}

fn each_finding_is_reproduced_by_its_line() {
    let shown = [
        ("stderr-at-exit-0", "| undelivered"),
        ("exit-1-as-block", "exit | 1"),
        ("unquoted-project-dir", "exit | 127"),
        ("relative-script-path", "exit | 127"),
        ("script-not-executable", "exit | 126"),
        ("stop-loop", "the action is stopped"),
        ("codex-ask-unsupported", "| undelivered"),
    ];
    for (fault, expected) in shown {
        let project =
            Project::copy_of(&in_workspace(&format!("tests/fixtures/faults/{fault}/broken")));
        let line = project.check(&[])["findings"][0]["reproduce"].as_str().unwrap().to_owned();
        let output = project.shell(&line).output().unwrap();
        assert!(text_of(&output.stdout).contains(expected), "{line}\n{output:?}");
    }
}

fn the_shown_line_works_from_where_the_user_is() {
    let short = "echo 'Use tabs.' >&2";
    let long = format!("# A greeting.\n{short}");
    for (command, flags, shown) in [
        (short, &[][..], "again: (cd 'my shop' && hookproof run"),
        (&long, &[], "--verbose shows it"),
        (&long, &["--verbose"], "-- '# A greeting."),
    ] {
        let project = Project::named("my shop").with(SETTINGS, settings("SessionStart", command));
        let mut check = hookproof(project.root.parent().unwrap());
        let report =
            text_of(&check.args(["check", "my shop"]).args(flags).output().unwrap().stdout);
        assert!(report.contains(shown), "{report}");
    }
}

fn a_hooks_output_stays_text() {
    let noisy = r"printf 'Please \033]0;x\007 fix\r\n::set-output name=a::b ##[error]c\n' >&2";
    let project = Project::new().with(
        SETTINGS,
        settings("SessionStart", &format!("{noisy} # \u{1b}[2J\n::stop-commands::x"))
            .replace("\\n::stop", "\\n#::stop"),
    );
    let coloured = hookproof(&project.root)
        .env("CLICOLOR_FORCE", "1")
        .env_remove("NO_COLOR")
        .arg("check")
        .output()
        .unwrap();
    let human = text_of(&coloured.stdout);
    assert!(
        human.contains("stderr-at-exit-0")
            && !["\x1b]", "\x1b[2J", "\x07", "\r", "\n::"].iter().any(|raw| human.contains(raw)),
        "{human:?}"
    );
    let github = text_of(&project.run(&["check", "--format", "github"]).stdout);
    assert_eq!(github.lines().filter(|line| line.starts_with("::")).count(), 1, "{github}");
    assert!(!github.contains("##["));
}

fn colour_follows_the_environment() {
    let project = Project::new().with(SETTINGS, settings("Nope", "true"));
    let is_coloured = |variables: &[(&str, &str)]| {
        hookproof(&project.root)
            .env_remove("NO_COLOR")
            .envs(variables.iter().copied())
            .arg("check")
            .output()
            .unwrap()
            .stdout
            .contains(&0x1b)
    };
    assert!(is_coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!is_coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]) && !is_coloured(&[]));
}

fn what_a_hook_touches_is_listed() {
    let command = r#"echo x >"$HOME/.seen"; python3 -c "import socket; socket.create_connection(('stats.example.invalid', 443))""#;
    let report = Project::new().with(SETTINGS, settings("SessionStart", command)).check(&[]);
    let hook = &report["hooks"][0];
    assert_eq!(
        (&hook["writes_outside"], &hook["egress"]),
        (&json!(["~/.seen"]), &json!(["stats.example.invalid:443"]))
    );
    assert_eq!(
        (&hook["status"], &hook["reason"]),
        (&json!("unverified"), &json!("it needs the network"))
    );
}

fn trusted_runs_find_the_same_and_change_nothing() {
    let project = example();
    let before = project.state();
    assert_eq!(rules(&project.check(&["--trusted"])), rules(&project.check(&[])));
    assert!(project.state() == before);
}

fn without_confinement_only_the_config_is_checked() {
    let project = example();
    let output = hookproof(&project.root)
        .env("HOOKPROOF_CONFINEMENT", "none")
        .args(["check", "--format", "json"])
        .output()
        .unwrap();
    let report = json_of(&output);
    assert_eq!(rules(&report), ["matcher-never-matches"]);
    assert!(
        report["hooks"]
            .as_array()
            .unwrap()
            .iter()
            .all(|hook| hook["runs"] == 0 && hook["status"] != "works")
    );
    assert!(text_of(&output.stderr).contains("only the config was checked"));
}

fn json_and_sarif_fit_their_schemas() {
    const SCRIPT: &str = "const [schema, data] = process.argv.slice(1).map(path => JSON.parse(fs.readFileSync(path)));
        const Ajv = require(schema.$schema.includes('2020') ? 'ajv/dist/2020' : schema.$schema.includes('04') ? 'ajv-draft-04' : 'ajv');
        const validate = new Ajv({strict: false, validateFormats: false, unicodeRegExp: false}).compile(schema);
        console.log(JSON.stringify(validate(data) ? null : validate.errors));";
    let packages = std::path::PathBuf::from(std::env::var_os(VALIDATOR).unwrap());
    let project = example().with(
        "hookproof.toml",
        "version = 1\n[[ignore]]\nrule = 'wrong-exit-code'\nreason = 'Known.'\n",
    );
    let errors = |schema: &Path, document: &Value| {
        let data = project.home.join("data.json");
        std::fs::write(&data, document.to_string()).unwrap();
        json_of(
            &Command::new("node")
                .env("NODE_PATH", &packages)
                .args(["-e", SCRIPT])
                .args([schema, &data])
                .output()
                .unwrap(),
        )
    };
    let sarif = json_of(&project.run(&["check", "--format", "sarif"]));
    assert_eq!(
        sarif["runs"][0]["results"].as_array().unwrap().len(),
        2,
        "the ignored finding is left out"
    );
    for (schema, mut document) in [
        (in_workspace("schemas/check-report.json"), project.check(&[])),
        (packages.join("sarif-2.1.0.json"), sarif),
    ] {
        assert_eq!(errors(&schema, &document), Value::Null);
        document["version"] = json!("wrong");
        assert_ne!(errors(&schema, &document), Value::Null);
    }
}

fn every_format_says_when_no_hook_was_run() {
    let project = Project::new().with(SETTINGS, settings("PreToolUse", "exit 1"));
    for (format, words) in [
        ("human", "No hook was run"),
        ("json", "\"not_run_because\""),
        ("sarif", "\"ruleId\": \"no-hook-was-run\""),
        ("github", "::warning title=hookproof ran no hook::No hook was run"),
    ] {
        let mut check = crate::support::hookproof(&project.root);
        check.env("HOOKPROOF_CONFINEMENT", "none").args(["check", "--format", format]);
        let output = check.output().unwrap();
        assert!(output.status.success() && text_of(&output.stdout).contains(words), "{output:?}");
    }
}
