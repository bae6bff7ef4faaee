//! A path that falls apart at a space.

use super::{Case, Draft, Rule};
use crate::check::probe::Failure;
use crate::check::repair::Repair;
use crate::check::{Effect, Severity};

pub(super) const RULE: Rule = Rule { id: "unquoted-path", effect: Effect::Crashes, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let hook = case.hook;
    let project = hook.project.to_string_lossy();
    let is_cut_at_space = |failure: &Failure| match failure {
        Failure::MissingScript(path) | Failure::MissingFile(path) => {
            project.strip_prefix(path.as_str())?.starts_with(' ').then_some(())
        }
        _ => None,
    };
    let (trial, severity, when) = match (case.failed(is_cut_at_space), &case.evidence.spaced) {
        (Some((trial, ())), _) => (trial, Severity::Error, "because"),
        (None, twin) => (&twin.as_ref()?.trial, Severity::Warning, "when"),
    };
    let owner = if hook.plugin_root().is_some() { "plugin" } else { "project" };
    let quoted = quote_roots(hook.command());
    let is_in_command = quoted != hook.command();
    let fix = if is_in_command {
        format!("quote the variable: {quoted}")
    } else if case.code.compares_raw_url() {
        "compare `import.meta.url` with `pathToFileURL(realpathSync(process.argv[1])).href`"
            .to_owned()
    } else {
        "put every path in the hook in double quotes".to_owned()
    };
    let repair = Repair::set_option(hook.file, hook.config, "command", &quoted);
    Some(
        Draft::new(
            severity,
            format!("the hook fails {when} the {owner}'s path has a space in it"),
            fix,
        )
        .seen_in(trial)
        .repaired_by(repair),
    )
}

/// `command` with double quotes around each bare variable for the project's or plugin's root.
fn quote_roots(command: &str) -> String {
    let tokens = crate::pattern!(
        r#"'[^']*'|"(?:[^"\\]|\\.)*"|\\."#,
        r"|(\$(?:\{(?:CLAUDE_)?(?:PROJECT_DIR|PLUGIN_ROOT)\}",
        r"|(?:CLAUDE_)?(?:PROJECT_DIR|PLUGIN_ROOT)\b))",
    );
    let quote = |found: &regex_lite::Captures<'_>| {
        found.get(1).map_or_else(|| found[0].to_owned(), |bare| format!("\"{}\"", bare.as_str()))
    };
    tokens.replace_all(command, quote).into_owned()
}
