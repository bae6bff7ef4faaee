//! A path that falls apart at a space.

use super::{Case, Draft, Rule, Stage};
use crate::failure::Failure;
use crate::report::{Effect, Severity};
use adapters::Harness;
use adapters::config::Repair;

pub(super) const RULE: Rule =
    Rule { id: "unquoted-path", effect: Effect::Crashes, stage: Stage::Path, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let hook = case.hook;
    let project = hook.project.to_string_lossy();
    let is_cut_at_space = |failure: &Failure| match failure {
        Failure::MissingScript(path) | Failure::MissingFile(path) => {
            let is_cut = project.strip_prefix(path.as_str()).is_some_and(|it| it.starts_with(' '));
            (is_cut || path.contains(&format!("'{project}'"))).then_some(())
        }
        _ => None,
    };
    let (trial, severity, when) = match case.failed(is_cut_at_space) {
        Some((trial, ())) => (trial, Severity::Error, "because"),
        None => (&case.evidence.trials[case.evidence.spaced?.faulty], Severity::Warning, "when"),
    };
    let owner = if hook.plugin_root().is_some() { "plugin" } else { "project" };
    let braced = hook.harness.without_pasted_variables(hook.command());
    let quoted = quote_roots(&braced);
    let is_in_command = quoted != hook.command();
    let fix = if braced != hook.command() {
        format!("write the variable in braces, or the harness adds quotes of its own: {quoted}")
    } else if is_in_command {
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
        .conditional()
        .repaired_by(repair),
    )
}

/// `command` with double quotes around each bare variable for the project's or plugin's root.
fn quote_roots(command: &str) -> String {
    let (mut quoted, mut rest, mut quote) = (String::new(), command, None);
    while let Some(char) = rest.chars().next() {
        let mut length = char.len_utf8();
        if let Some(variable) = root_variable(rest).filter(|_| quote.is_none()) {
            quoted.extend(["\"", variable, "\""]);
            rest = &rest[variable.len()..];
            continue;
        } else if char == '\\' && quote != Some('\'') {
            length += rest[1..].chars().next().map_or(0, char::len_utf8);
        } else if quote == Some(char) {
            quote = None;
        } else if quote.is_none() && "\"'".contains(char) {
            quote = Some(char);
        }
        quoted.push_str(&rest[..length]);
        rest = &rest[length..];
    }
    quoted
}

/// The expansion of a root with which `text` starts, if it starts with one.
fn root_variable(text: &str) -> Option<&str> {
    let inner = text.strip_prefix('$')?;
    let has_braces = inner.starts_with('{');
    let inner = inner.trim_start_matches('{');
    let name = inner.split(|char| !crate::text::is_word_char(char)).next()?;
    let is_closed = !has_braces || inner[name.len()..].starts_with('}');
    let is_root = adapters::all()
        .map(Harness::vocabulary)
        .any(|names| [names.project_variable, names.plugin_variable].contains(&Some(name)));
    (is_root && is_closed).then(|| &text[..name.len() + if has_braces { 3 } else { 1 }])
}
