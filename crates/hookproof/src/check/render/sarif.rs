//! SARIF 2.1.0, for code scanning.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::check::{Finding, Report, rules};

const ESCAPED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// The log. `project` is the path of the project from the root of the repository.
pub(crate) fn render(report: &Report, project: &Path) -> Value {
    let rules = rules::all().map(|rule| {
        json!({
            "id": rule.id,
            "shortDescription": {"text": rule.summary()},
            "help": {"text": rule.explanation(), "markdown": rule.explanation()},
            "properties": {"tags": [rule.effect.name()]},
        })
    });
    let standing = report.findings.iter().map(|finding| result(finding, project));
    let ignored = report.ignored.iter().map(|ignored| {
        let mut result = result(&ignored.finding, project);
        result["suppressions"] = json!([{"kind": "external", "justification": ignored.reason}]);
        result
    });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "hookproof",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules.collect::<Vec<_>>(),
            }},
            "results": standing.chain(ignored).collect::<Vec<_>>(),
        }],
    })
}

fn result(finding: &Finding, project: &Path) -> Value {
    let file = project.join(&finding.source.file);
    let path = file.strip_prefix(".").unwrap_or(&file).to_string_lossy();
    let scheme = if file.is_absolute() { "file://" } else { "" };
    let uri = format!("{scheme}{}", utf8_percent_encode(&path, ESCAPED_IN_PATHS));
    // Brackets would make links of a hook's output, and braces placeholders.
    let text = super::full_text(finding)
        .replace('[', "\\[")
        .replace(']', "\\]")
        .replace('{', "{{")
        .replace('}', "}}");
    json!({
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": {"text": text},
        "locations": [{"physicalLocation": {
            "artifactLocation": {"uri": uri},
            "region": {"startLine": finding.source.line},
        }}],
        "properties": {
            "effect": finding.effect,
            "reproduce": finding.reproduce,
            "live": finding.live,
        },
    })
}
