use std::time::Duration;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::ShellHookEvent;
use crate::host::{ConfigError, ToolIndex};

/// The deadline of a hook that names none.
pub const DEFAULT_SHELL_HOOK_TIMEOUT: Duration = Duration::from_secs(30);

/// The longest deadline, whatever a hook asks for.
pub const MAX_SHELL_HOOK_TIMEOUT: Duration = Duration::from_secs(600);

/// One shell command at one event.
#[derive(Debug, Clone, PartialEq, Deserialize)]
// A misspelt `matcher` would otherwise apply the hook to every tool.
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct ShellHookEntry {
    /// What is run with `sh -c`.
    pub command: String,
    /// The tools that it applies to. See [`shell_hook_matches`].
    pub matcher: Option<String>,
    /// Its deadline in milliseconds.
    pub timeout_ms: Option<f64>,
}

impl ShellHookEntry {
    /// A command for every tool, with the default deadline.
    pub fn new(command: impl Into<String>) -> Self {
        Self { command: command.into(), matcher: None, timeout_ms: None }
    }

    /// Its deadline, which is at least a millisecond and at most [`MAX_SHELL_HOOK_TIMEOUT`].
    pub fn timeout(&self) -> Duration {
        deadline(self.timeout_ms)
    }
}

pub(super) fn deadline(timeout_ms: Option<f64>) -> Duration {
    timeout_ms.map_or(DEFAULT_SHELL_HOOK_TIMEOUT, |ms| {
        let asked = Duration::try_from_secs_f64(ms.max(1.0) / 1000.0);
        asked.unwrap_or(Duration::MAX).min(MAX_SHELL_HOOK_TIMEOUT)
    })
}

/// The entries of each event, in the order of the file.
#[derive(Debug, Clone, Default, PartialEq)]
#[must_use]
pub struct ShellHooksConfig(ToolIndex<(ShellHookEvent, ShellHookEntry)>);

impl ShellHooksConfig {
    /// Parses a JSON map from events to their entries.
    ///
    /// # Errors
    ///
    /// It is no such map. For an event that was renamed, the error names its successor.
    pub fn from_json(text: &str) -> Result<Self, ConfigError> {
        serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|error| ConfigError(error.to_string()))
    }

    /// Adds an entry after those that are there.
    pub fn with(mut self, event: ShellHookEvent, entry: ShellHookEntry) -> Self {
        self.0.push((event, entry), |(_, entry)| {
            entry.matcher.iter().flat_map(|names| names.split('|')).map(str::trim).collect()
        });
        self
    }

    /// Every entry, with its event.
    pub fn entries(&self) -> impl Iterator<Item = (ShellHookEvent, &ShellHookEntry)> {
        self.0.all().iter().map(|(event, entry)| (*event, entry))
    }

    /// The entries of `event` whose matcher admits `tool`, in the order of the file.
    pub(super) fn matching(
        &self,
        event: ShellHookEvent,
        tool: Option<&str>,
    ) -> Vec<&ShellHookEntry> {
        let of_event = self.0.candidates(tool).filter(|(of, _)| *of == event);
        let entries = of_event.map(|(_, entry)| entry);
        entries.filter(|entry| shell_hook_matches(entry.matcher.as_deref(), tool)).collect()
    }
}

// A derived map would let a repeated event silently replace the first.
impl<'de> Deserialize<'de> for ShellHooksConfig {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Entries;

        impl<'de> Visitor<'de> for Entries {
            type Value = ShellHooksConfig;

            fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str("a map from events to lists of hooks")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                let mut config = ShellHooksConfig::default();
                while let Some((event, entries)) =
                    map.next_entry::<ShellHookEvent, Vec<ShellHookEntry>>()?
                {
                    config =
                        entries.into_iter().fold(config, |config, entry| config.with(event, entry));
                }
                Ok(config)
            }
        }

        deserializer.deserialize_map(Entries)
    }
}

/// Whether `matcher` admits `tool`.
///
/// A matcher is `*`, or case-sensitive names separated by `|`, each of which may end in `*`. An
/// absent or blank one is `*`, and only that admits an event without a tool.
pub fn shell_hook_matches(matcher: Option<&str>, tool: Option<&str>) -> bool {
    match (matcher.unwrap_or_default().trim(), tool) {
        ("" | "*", _) => true,
        (_, None) => false,
        (names, Some(tool)) => names.split('|').map(str::trim).any(|name| {
            name.strip_suffix('*').map_or(name == tool, |prefix| tool.starts_with(prefix))
        }),
    }
}
