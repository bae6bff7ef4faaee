//! SARIF 2.1.0, for code scanning.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::check::{Finding, Report, Source, rules};

const ESCAPED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// The rule of the result which says that nothing ran. Code scanning shows results alone.
const NOTHING_RAN: &str = "no-hook-was-run";

/// The log. `project` is the path of the project from the root of the repository.
///
/// Ignored findings are left out, since code scanning would keep a suppressed one as an open alert.
pub(crate) fn render(report: &Report, project: &Path) -> Value {
    let mut rules: Vec<_> = rules::all()
        .map(|rule| describe(rule.id, &rule.summary(), rule.explanation(), rule.effect.name()))
        .collect();
    let mut results: Vec<_> = report.findings.iter().map(|it| result(it, project)).collect();
    let mut invocation = json!({"executionSuccessful": true});
    if let Some((text, hook)) = super::nothing_ran(report).zip(report.hooks.first()) {
        let message = json!({"text": escaped(&text)});
        let summary = "The hooks could not be confined, so only their config was checked.";
        rules.push(describe(NOTHING_RAN, summary, "`hookproof doctor` says why.", "unverified"));
        results.push(json!({
            "ruleId": NOTHING_RAN,
            "level": "warning",
            "message": message,
            "locations": [location(&hook.source, project)],
        }));
        invocation["toolExecutionNotifications"] =
            json!([{"level": "warning", "message": message}]);
    }
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "hookproof",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules,
            }},
            "invocations": [invocation],
            "results": results,
        }],
    })
}

fn describe(id: &str, summary: &str, help: &str, tag: &str) -> Value {
    json!({
        "id": id,
        "shortDescription": {"text": summary.split_inclusive(". ").next().map(str::trim_end)},
        "fullDescription": {"text": summary},
        "help": {"text": help, "markdown": help},
        "properties": {"tags": [tag]},
    })
}

fn result(finding: &Finding, project: &Path) -> Value {
    json!({
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": {"text": escaped(&super::full_text(finding))},
        "locations": [location(&finding.source, project)],
        "partialFingerprints": {"hookproof/v1": finding.detail.fingerprint},
        "properties": {
            "effect": finding.effect,
            "reproduce": finding.reproduce,
            "live": finding.live,
        },
    })
}

fn location(source: &Source, project: &Path) -> Value {
    let file = project.join(&source.file);
    let path = file.strip_prefix(".").unwrap_or(&file).to_string_lossy();
    let scheme = if file.is_absolute() { "file://" } else { "" };
    let uri = format!("{scheme}{}", utf8_percent_encode(&path, ESCAPED_IN_PATHS));
    json!({"physicalLocation": {
        "artifactLocation": {"uri": uri},
        "region": {"startLine": source.line},
    }})
}

/// Brackets would make links of a hook's output, and braces placeholders.
fn escaped(text: &str) -> String {
    text.replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}")
}
