//! Workflow commands, which GitHub shows as annotations.

use std::path::Path;

use crate::check::{Report, Severity};
use crate::terminal::inert;

/// One line per finding. `project` is the path of the project from the root of the repository.
pub(crate) fn render(report: &Report, project: &Path) -> String {
    let annotations = report.findings.iter().map(|finding| {
        let level = match finding.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "notice",
        };
        let file = project.join(&finding.source.file);
        let file = property(&file.strip_prefix(".").unwrap_or(&file).to_string_lossy());
        let title = property(&format!("{} ({})", finding.rule, finding.effect.name()));
        format!(
            "::{level} file={file},line={},title={title}::{}\n",
            finding.source.line,
            data(&super::full_text(finding))
        )
    });
    let warning = super::nothing_ran(report)
        .map(|text| format!("::warning title=hookproof ran no hook::{}\n", data(&text)));
    annotations.chain(warning).chain([super::human::summary(report), "\n".to_owned()]).collect()
}

fn data(text: &str) -> String {
    // The runner also acts on an older form of command, anywhere in a line.
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A").replace("##[", "# #[")
}

fn property(text: &str) -> String {
    data(&inert(text)).replace(':', "%3A").replace(',', "%2C")
}
