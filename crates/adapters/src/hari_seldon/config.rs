use std::collections::{BTreeMap, HashSet};

use schemars::JsonSchema;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

use super::{HookEvent, HookInput};
use crate::host::{ConfigError, ToolIndex};

/// One hook. All of its filters must hold: an empty one admits everything, and any other fails on
/// an event that lacks its field.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct HookDefinition {
    /// Its name, which no other hook has.
    pub name: String,
    /// The event that sets it off.
    pub event: HookEvent,
    /// What it is for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// What is run with `sh -c`.
    pub command: String,
    /// Where it runs. A relative path starts at the event's worktree.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    /// Variables of its own.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub env: BTreeMap<String, String>,
    /// Its deadline, in place of the default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout_ms: Option<u64>,
    /// Whether it starts only once in a session.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub once: Option<bool>,
    /// Patterns for the tool's whole name, with `*` and `?`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<String>,
    /// The providers that it applies to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub providers: Vec<String>,
    /// The roles that it applies to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub roles: Vec<String>,
    /// The error codes that it applies to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub error_codes: Vec<i64>,
    /// `false` turns it off.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub enabled: Option<bool>,
}

impl HookDefinition {
    /// A hook with no filter and no option.
    pub fn new(name: impl Into<String>, event: HookEvent, command: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            event,
            description: None,
            command: command.into(),
            cwd: None,
            env: BTreeMap::new(),
            timeout_ms: None,
            once: None,
            tools: Vec::new(),
            providers: Vec::new(),
            roles: Vec::new(),
            error_codes: Vec::new(),
            enabled: None,
        }
    }

    fn admits(&self, input: &HookInput) -> bool {
        fn holds<T>(filter: &[T], value: Option<&T>, fits: fn(&T, &T) -> bool) -> bool {
            filter.is_empty()
                || value.is_some_and(|value| filter.iter().any(|wanted| fits(wanted, value)))
        }
        self.event == input.event
            && self.enabled != Some(false)
            && holds(&self.tools, input.tool_name.as_ref(), |glob, tool| {
                WildMatch::new(glob).matches(tool)
            })
            && holds(&self.providers, input.provider.as_ref(), PartialEq::eq)
            && holds(&self.roles, input.role.as_ref(), PartialEq::eq)
            && holds(&self.error_codes, input.error_code.as_ref(), PartialEq::eq)
    }
}

/// The hooks of a config. No two have the same name.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "Vec<HookDefinition>")]
struct Hooks {
    index: ToolIndex<HookDefinition>,
    names: HashSet<String>,
}

impl Hooks {
    fn with(mut self, hook: HookDefinition) -> Result<Self, ConfigError> {
        if !self.names.insert(hook.name.clone()) {
            return Err(ConfigError(format!("two hooks are named {:?}", hook.name)));
        }
        self.index.push(hook, |hook| hook.tools.iter().map(String::as_str).collect());
        Ok(self)
    }
}

impl TryFrom<Vec<HookDefinition>> for Hooks {
    type Error = ConfigError;

    fn try_from(hooks: Vec<HookDefinition>) -> Result<Self, ConfigError> {
        hooks.into_iter().try_fold(Self::default(), Self::with)
    }
}

/// The `hooks` key of a host's config.
#[doc(alias = "DEFAULT_HOOKS_CONFIG")]
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct HooksConfig {
    /// `false` turns all hooks off.
    pub enabled: bool,
    hooks: Hooks,
    /// The deadline of a hook that names none.
    pub default_timeout_ms: u64,
    /// Whether the host carries on after a hook has failed. The failure is reported either way.
    pub fail_silent: bool,
    /// A file with more hooks, relative to the config.
    pub hooks_file: Option<String>,
}

impl Default for HooksConfig {
    fn default() -> Self {
        Self {
            enabled: true,
            hooks: Hooks::default(),
            default_timeout_ms: 30_000,
            fail_silent: true,
            hooks_file: None,
        }
    }
}

impl HooksConfig {
    /// Parses the `hooks` key of a host's YAML config. Its other keys are not looked at.
    ///
    /// # Errors
    ///
    /// It is not valid, two hooks have the same name, or the feature `yaml` is off.
    pub fn from_yaml(text: &str) -> Result<Self, ConfigError> {
        #[derive(Deserialize)]
        struct HostConfig {
            hooks: Option<HooksConfig>,
        }
        Ok(parse::<Option<HostConfig>>(text)?.and_then(|host| host.hooks).unwrap_or_default())
    }

    /// Appends the hooks in the text of the `hooks_file`: a list, or a map with that under `hooks`.
    ///
    /// # Errors
    ///
    /// It is not valid, two hooks have the same name, or the feature `yaml` is off.
    pub fn with_hooks_file(self, text: &str) -> Result<Self, ConfigError> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Wrapped {
            hooks: Vec<HookDefinition>,
        }
        let is_list = parse::<Vec<IgnoredAny>>(text).is_ok();
        let hooks = if is_list { parse(text)? } else { parse::<Wrapped>(text)?.hooks };
        hooks.into_iter().try_fold(self, Self::with_hook)
    }

    /// Appends one hook.
    ///
    /// # Errors
    ///
    /// Another has its name.
    pub fn with_hook(self, hook: HookDefinition) -> Result<Self, ConfigError> {
        Ok(Self { hooks: self.hooks.with(hook)?, ..self })
    }

    /// The hooks, in the order in which they run.
    pub fn hooks(&self) -> &[HookDefinition] {
        self.hooks.index.all()
    }

    pub(super) fn matching(&self, input: &HookInput) -> Vec<&HookDefinition> {
        let candidates = self.hooks.index.candidates(input.tool_name.as_deref());
        candidates.filter(|hook| self.enabled && hook.admits(input)).collect()
    }
}

#[cfg(feature = "yaml")]
fn parse<T: DeserializeOwned>(text: &str) -> Result<T, ConfigError> {
    serde_saphyr::from_str(text).map_err(|error| ConfigError(error.without_snippet().to_string()))
}

#[cfg(not(feature = "yaml"))]
fn parse<T: DeserializeOwned>(_: &str) -> Result<T, ConfigError> {
    Err(ConfigError("YAML cannot be read while the feature `yaml` is off".to_owned()))
}
