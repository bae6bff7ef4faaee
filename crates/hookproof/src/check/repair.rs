//! The cures that `--fix` applies: those of faults that have exactly one.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::fs;
use std::io::Write as _;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use adapters::config::{ConfigFile, Span};
use anyhow::{Context, ensure};
use serde_json::Value;

use super::Report;
use crate::project::Hook;
use crate::terminal::inert;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Repair {
    Edit { path: PathBuf, edit: Edit },
    MakeExecutable(PathBuf),
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Edit {
    start: usize,
    old: String,
    new: String,
}

impl Repair {
    /// Replaces the text at `span` by what `change` makes of it.
    pub(super) fn edit(
        file: &ConfigFile,
        span: Span,
        change: impl FnOnce(&str) -> String,
    ) -> Option<Self> {
        let old = file.text.get(span.clone())?.to_owned();
        let edit = Edit { start: span.start, new: change(&old), old };
        (edit.new != edit.old).then(|| Self::Edit { path: file.path.clone(), edit })
    }

    /// Gives `hook` another command, in the quotes that the old one has if they can hold it.
    pub(super) fn rewrite_command(hook: Hook<'_>, command: &str) -> Option<Self> {
        let old = hook.command();
        Self::edit(hook.file, hook.config.span_of("command"), |raw| {
            if raw == format!("'{old}'") {
                format!("'{command}'")
            } else if raw == old
                || serde_json::from_str::<Value>(raw).is_ok_and(|value| value == old)
            {
                // A JSON string is a TOML and a YAML string too.
                Value::from(command).to_string()
            } else {
                raw.to_owned()
            }
        })
    }
}

/// Applies the repairs of `report` to the project at `root`, and returns a diff of them.
pub(crate) fn apply(report: &Report, root: &Path) -> anyhow::Result<String> {
    let root = root.canonicalize()?;
    let mut changes: BTreeMap<PathBuf, Vec<&Edit>> = BTreeMap::new();
    for repair in report.findings.iter().filter_map(|finding| finding.repair.as_ref()) {
        let (path, edit) = match repair {
            Repair::Edit { path, edit } => (path, Some(edit)),
            Repair::MakeExecutable(path) => (path, None),
        };
        // A link in the project must not lead a repair to a file outside it.
        let real =
            path.canonicalize().with_context(|| format!("cannot find {}", path.display()))?;
        if real.starts_with(&root) {
            changes.entry(real).or_default().extend(edit);
        }
    }
    let mut diff = String::new();
    for (path, edits) in changes {
        let name = path.strip_prefix(&root).unwrap_or(&path).display().to_string();
        let changed = if edits.is_empty() {
            make_executable(&path, &name)
        } else {
            edit_file(&path, &name, edits)
        };
        for line in changed.with_context(|| format!("cannot repair {name}"))?.lines() {
            writeln!(diff, "{}", inert(&line.replace('\t', "    ")))?;
        }
    }
    Ok(diff)
}

fn make_executable(path: &Path, name: &str) -> anyhow::Result<String> {
    let old = fs::metadata(path)?.permissions().mode() & 0o7777;
    // Whoever may read it may run it.
    let new = old | (old & 0o444) >> 2;
    fs::set_permissions(path, fs::Permissions::from_mode(new))?;
    Ok(format!("--- a/{name}\n+++ b/{name}\nold mode {old:o}\nnew mode {new:o}"))
}

fn edit_file(path: &Path, name: &str, mut edits: Vec<&Edit>) -> anyhow::Result<String> {
    let old = fs::read_to_string(path)?;
    edits.sort();
    edits.dedup();
    let mut new = old.clone();
    for edit in edits.into_iter().rev() {
        let span = edit.start..edit.start + edit.old.len();
        ensure!(new.get(span.clone()) == Some(&edit.old), "it has changed since it was checked");
        new.replace_range(span, &edit.new);
    }
    let mut replacement = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    replacement.write_all(new.as_bytes())?;
    replacement.as_file().set_permissions(fs::metadata(path)?.permissions())?;
    replacement.persist(path)?;
    Ok(similar::TextDiff::from_lines(&old, &new)
        .unified_diff()
        .context_radius(1)
        .header(&format!("a/{name}"), &format!("b/{name}"))
        .to_string())
}
