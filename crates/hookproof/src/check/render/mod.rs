//! The forms in which a report is shown.

pub(crate) mod github;
pub(crate) mod human;
pub(crate) mod sarif;

use super::Finding;

/// All that a finding says, for a format with one text per finding.
fn full_text(finding: &Finding) -> String {
    let seen = finding
        .evidence
        .iter()
        .flat_map(|evidence| evidence.lines())
        .map(|line| format!("Seen: {line}"));
    let lines = std::iter::once(finding.message.clone())
        .chain(seen)
        .chain([format!("Fix: {}", finding.fix)]);
    lines.map(|line| crate::terminal::inert(&line)).collect::<Vec<_>>().join("\n")
}
