//! The `[[ignore]]` entries of `hookproof.toml`.

use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Context, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Finding, IgnoredFinding, Source, rules};
use crate::project::{Hook, read_utf8};
use crate::toml_file;

/// Findings to set aside. All of the keys that are given must match.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Ignore {
    /// The rule. Without one, the hooks that match are not run at all.
    rule: Option<String>,
    /// A part of the hook's command.
    hook: Option<String>,
    /// The hook's event.
    event: Option<String>,
    /// The config file, or a directory above it, relative to the project.
    file: Option<String>,
    /// Why this is acceptable.
    reason: String,
    /// Set once it has applied to something.
    #[serde(skip)]
    used: OnceLock<()>,
}

/// The other keys are named so that a misspelt `ignore` is an error.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Ignores {
    #[serde(rename = "ignore")]
    entries: Vec<Ignore>,
    #[serde(rename = "version")]
    _version: IgnoredAny,
    #[serde(rename = "harness")]
    _harness: IgnoredAny,
    #[serde(rename = "case")]
    _cases: IgnoredAny,
    #[serde(rename = "guard")]
    _guard: IgnoredAny,
}

impl Ignores {
    pub(super) fn load(project: &Path) -> anyhow::Result<Self> {
        let path = project.join("hookproof.toml");
        if !path.exists() {
            return Ok(Self::default());
        }
        let load = || Self::parse(&read_utf8(&path)?);
        load().with_context(|| format!("cannot use {}", path.display()))
    }

    fn parse(text: &str) -> anyhow::Result<Self> {
        let ignores: Self = toml_file::parse(text)?;
        for (entry, number) in ignores.entries.iter().zip(1..) {
            ensure!(
                !entry.reason.trim().is_empty(),
                "[[ignore]] number {number} has an empty `reason`"
            );
            let names_something = [&entry.rule, &entry.hook, &entry.event, &entry.file]
                .iter()
                .any(|key| key.is_some());
            ensure!(
                names_something,
                "[[ignore]] number {number} needs a `rule`, `hook`, `event` or `file`"
            );
            entry
                .rule
                .as_deref()
                .map(rules::find)
                .transpose()
                .with_context(|| format!("in [[ignore]] number {number}"))?;
        }
        Ok(ignores)
    }

    /// The reason for not running `hook` at all, if there is one.
    pub(super) fn skips(&self, hook: Hook<'_>, source: &Source) -> Option<&str> {
        let entry = self
            .entries
            .iter()
            .find(|entry| entry.rule.is_none() && entry.covers(Some(hook), source))?;
        Some(entry.apply())
    }

    /// Splits the findings about `hook`, or about whole files, into those that stand and the rest.
    pub(super) fn sort_out(
        &self,
        findings: Vec<Finding>,
        hook: Option<Hook<'_>>,
    ) -> (Vec<Finding>, Vec<IgnoredFinding>) {
        let (mut standing, mut ignored) = (Vec::new(), Vec::new());
        for finding in findings {
            let applies = |entry: &&Ignore| {
                entry.rule.as_deref().is_none_or(|rule| rule == finding.rule)
                    && entry.covers(hook, &finding.source)
            };
            match self.entries.iter().find(applies) {
                Some(entry) => {
                    ignored.push(IgnoredFinding::new(finding, entry.apply().to_owned()));
                }
                None => standing.push(finding),
            }
        }
        (standing, ignored)
    }

    /// A note for each entry that has applied to nothing.
    pub(super) fn stale_notes(&self) -> Vec<String> {
        let unused = self.entries.iter().zip(1..).filter(|(entry, _)| entry.used.get().is_none());
        let note = |(_, number): (_, usize)| {
            format!("[[ignore]] number {number} of hookproof.toml no longer applies")
        };
        unused.map(note).collect()
    }
}

impl Ignore {
    /// Marks it as used, and gives its reason.
    fn apply(&self) -> &str {
        self.used.get_or_init(|| ());
        &self.reason
    }

    fn covers(&self, hook: Option<Hook<'_>>, source: &Source) -> bool {
        self.hook
            .as_deref()
            .is_none_or(|part| hook.is_some_and(|hook| hook.command().contains(part)))
            && self
                .event
                .as_deref()
                .is_none_or(|event| hook.is_some_and(|hook| hook.event() == event))
            && self.file.as_deref().is_none_or(|file| {
                Path::new(&source.file).starts_with(file.trim_start_matches("./"))
            })
    }
}
