//! A suite's report, for a person and for CI.

use super::report::{CaseReport, Report, Verdict};
use crate::terminal::{counted, inert, inert_lines};

/// A line for each case, with what went wrong below it.
pub(crate) fn human(report: &Report, file: &str) -> String {
    let entry = |case: &CaseReport| {
        let (word, colour) = match case.status {
            Verdict::Passed => ("ok", 32),
            Verdict::Failed => ("FAILED", 31),
            Verdict::Skipped => ("skipped", 33),
            Verdict::Error => ("ERROR", 31),
        };
        let place = (case.status != Verdict::Passed).then(|| format!("at {file}:{}", case.line));
        let lines = place.iter().chain(&case.messages).flat_map(|message| message.lines());
        let details: String =
            lines.flat_map(|line| ["        ".to_owned(), inert(line), "\n".to_owned()]).collect();
        format!("\x1b[1;{colour}m{word:7}\x1b[0m {}\n{details}", inert(&case.title()))
    };
    let [passed, failed, skipped, errors] = counts(report);
    let rare = [
        (skipped, format!(", {skipped} skipped")),
        (errors, format!(", {}", counted(errors, "error"))),
    ];
    let rare: String =
        rare.into_iter().filter(|(count, _)| *count > 0).map(|(_, text)| text).collect();
    let entries: String = report.cases.iter().map(entry).collect();
    format!("{entries}\n{passed} passed, {failed} failed{rare}\n")
}

/// The report as `JUnit` XML. A case that could not be run is an error, not a failure.
pub(crate) fn junit(report: &Report, file: &str) -> String {
    let file = xml(file);
    let entry = |case: &CaseReport| {
        let text = xml(&case.messages.join("\n"));
        let message = text.lines().next().unwrap_or_default();
        let child = |element| format!(r#"<{element} message="{message}">{text}</{element}>"#);
        let body = match case.status {
            Verdict::Passed if text.is_empty() => String::new(),
            Verdict::Passed => format!("<system-out>{text}</system-out>"),
            Verdict::Failed => child("failure"),
            Verdict::Skipped => child("skipped"),
            Verdict::Error => child("error"),
        };
        let (name, line, time) = (xml(&case.title()), case.line, case.seconds);
        format!(
            r#"    <testcase name="{name}" classname="hookproof" file="{file}" line="{line}" time="{time:.3}">{body}</testcase>"#
        )
    };
    let [_, failed, skipped, errors] = counts(report);
    let time: f64 = report.cases.iter().map(|case| case.seconds).sum();
    let totals = format!(
        r#"tests="{}" failures="{failed}" errors="{errors}" time="{time:.3}""#,
        report.cases.len()
    );
    let entries: Vec<_> = report.cases.iter().map(entry).collect();
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="hookproof" {totals}>
  <testsuite name="{file}" {totals} skipped="{skipped}">
{}
  </testsuite>
</testsuites>
"#,
        entries.join("\n")
    )
}

fn counts(report: &Report) -> [usize; 4] {
    [Verdict::Passed, Verdict::Failed, Verdict::Skipped, Verdict::Error]
        .map(|status| report.count(status))
}

/// `text` as the content of an element or attribute, without the characters that XML forbids.
fn xml(text: &str) -> String {
    let entities = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;")];
    let text = inert_lines(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    entities.iter().fold(text, |text, (char, entity)| text.replace(*char, entity))
}
