//! The forms in which a report is shown.

pub(crate) mod github;
pub(crate) mod human;
mod matrix;
pub(crate) mod sarif;
pub(crate) mod vet;
pub(crate) mod why;

use super::{Finding, Report};

/// That no hook was run, and why, if the project has hooks and that is so.
fn nothing_ran(report: &Report) -> Option<String> {
    let reason = report.not_run_because.as_ref().filter(|_| !report.hooks.is_empty())?;
    Some(format!("No hook was run, so only the config was checked: {}", reason.trim()))
}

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

/// A line of `text`, made inert, with `label` in the margin.
fn labelled(label: &str, text: &str) -> String {
    let colon = if label.is_empty() { ' ' } else { ':' };
    format!("{label:>10}{colon} {}\n", crate::terminal::inert(text))
}
