//! A suite's report, for a person and for CI.

use std::time::Duration;

use quick_junit::{NonSuccessKind, SerializeError, TestCase, TestCaseStatus, TestSuite};

use super::report::{CaseReport, Report, Verdict};
use crate::terminal::{counted, inert, inert_lines};

const PRODUCER: &str = "hookproof";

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
    let [passed, failed, skipped, errors] =
        [Verdict::Passed, Verdict::Failed, Verdict::Skipped, Verdict::Error]
            .map(|status| report.count(status));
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
pub(crate) fn junit(report: &Report, file: &str) -> Result<String, SerializeError> {
    let mut suite = TestSuite::new(xml(file));
    let time = Duration::from_secs_f64(report.cases.iter().map(|case| case.seconds).sum());
    suite.set_time(time).add_test_cases(report.cases.iter().map(|case| test_case(case, file)));
    let mut junit = quick_junit::Report::new(PRODUCER);
    junit.set_time(time).add_test_suite(suite).to_string()
}

fn test_case(case: &CaseReport, file: &str) -> TestCase {
    let text = xml(&case.messages.join("\n"));
    let mut status = match case.status {
        Verdict::Passed => TestCaseStatus::success(),
        Verdict::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Verdict::Skipped => TestCaseStatus::skipped(),
        Verdict::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    status.set_message(text.lines().next().unwrap_or_default()).set_description(&text);
    let mut entry = TestCase::new(xml(&case.title()), status);
    entry.set_classname(PRODUCER).set_time(Duration::from_secs_f64(case.seconds));
    entry.extra.insert("file".into(), xml(file).into());
    entry.extra.insert("line".into(), case.line.to_string().into());
    if case.status == Verdict::Passed && !text.is_empty() {
        entry.set_system_out(text);
    }
    entry
}

/// `text` with control characters spelled out, and without the two others that XML forbids.
fn xml(text: &str) -> String {
    inert_lines(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
