use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use adapters::Harness;
use hook_delivery::DeliveryFacts;
use hook_protocol::{CapabilityTable, Handler, HookProtocol};
use run_script::RunOptions;

/// How to run a hook. By default it is a trusted Claude Code hook without a condition.
///
/// Options that hook test kits for JavaScript have under other names:
///
/// | There | Here |
/// | --- | --- |
/// | `timeoutMs` | [`timeout`](Self::timeout) |
/// | `trusted: false`, `sandbox: "auto"` | [`trusted(false)`](Self::trusted) |
/// | `if` | [`condition`](Self::condition) |
/// | `egress` | [`RunOptions::allow_egress`], through [`script`](Self::script) |
/// | `recordEgress` | None: a confined run always records it in [`ScriptResult::egress`](crate::ScriptResult::egress) |
/// | `deps` | The spawner of [`run_hook_with`](crate::run_hook_with) |
///
/// ```
/// use run_hook::HookOptions;
///
/// let options = HookOptions::new()
///     .harness(adapters::codex::harness())
///     .trusted(false)
///     .script(|script| script.output_cap(1024));
/// ```
#[doc(alias = "RunHookOptions")]
#[derive(Debug, Clone)]
#[must_use]
pub struct HookOptions<'a> {
    pub(crate) harness: Option<&'a Harness>,
    pub(crate) protocol: &'a HookProtocol,
    capabilities: Option<&'a CapabilityTable>,
    pub(crate) handler: Handler,
    pub(crate) configured_for: Option<String>,
    pub(crate) plugin_root: Option<PathBuf>,
    pub(crate) script: RunOptions,
}

impl Default for HookOptions<'_> {
    fn default() -> Self {
        let harness = adapters::default_harness();
        Self {
            harness: Some(harness),
            protocol: &harness.protocol,
            capabilities: None,
            handler: Handler::default(),
            configured_for: None,
            plugin_root: None,
            script: RunOptions::new(),
        }
    }
}

impl<'a> HookOptions<'a> {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The harness whose protocol, table, shell and variables apply.
    pub fn harness(self, harness: &'a Harness) -> Self {
        Self { harness: Some(harness), protocol: &harness.protocol, ..self }
    }

    /// The protocol to use. If it is the very protocol of one of [`adapters::all`], the rest of
    /// that harness comes with it. Any other, even a copy, comes with no table.
    pub fn protocol(self, protocol: &'a HookProtocol) -> Self {
        let harness =
            adapters::all().find(|harness| std::ptr::eq(&raw const harness.protocol, protocol));
        Self { harness, protocol, ..self }
    }

    /// The table to judge by, in place of the harness's own.
    pub fn capabilities(self, table: &'a CapabilityTable) -> Self {
        Self { capabilities: Some(table), ..self }
    }

    /// The hook's `if`. Pass it whenever the config has one: a guard whose body always refuses
    /// would otherwise seem to block everything.
    pub fn condition(mut self, condition: impl Into<String>) -> Self {
        self.handler.condition = Some(condition.into());
        self
    }

    /// The matcher of the hook's group.
    pub fn matcher(mut self, matcher: impl Into<String>) -> Self {
        self.handler.matcher = Some(matcher.into());
        self
    }

    /// All of the hook's config at once, its condition and matcher included. How long the run may
    /// take is still up to [`timeout`](Self::timeout).
    pub fn handler(self, handler: Handler) -> Self {
        Self { handler, ..self }
    }

    /// The event's name in the hook's config. Copilot CLI has two for most events, and this makes
    /// [`run_hooks`](crate::run_hooks) give each hook the payload of its own.
    pub fn configured_for(self, event: impl Into<String>) -> Self {
        Self { configured_for: Some(event.into()), ..self }
    }

    /// The root of the plugin that the hook belongs to.
    pub fn plugin_root(self, root: impl Into<PathBuf>) -> Self {
        Self { plugin_root: Some(root.into()), ..self }
    }

    /// Changes how the process is run. Its stdin is always the event.
    pub fn script(self, change: impl FnOnce(RunOptions) -> RunOptions) -> Self {
        Self { script: change(self.script), ..self }
    }

    /// The working directory, which is also the project unless that is set apart.
    pub fn cwd(self, directory: impl Into<PathBuf>) -> Self {
        self.script(|script| script.cwd(directory))
    }

    /// Sets a variable. It wins over one that the harness would set.
    pub fn env(self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.script(|script| script.env(name, value))
    }

    /// The time after which the hook is killed: 10 s by default.
    #[doc(alias = "timeoutMs")]
    pub fn timeout(self, timeout: Duration) -> Self {
        self.script(|script| script.timeout(timeout))
    }

    /// Whether the hook may run unconfined, which is the default.
    #[doc(alias = "sandbox")]
    pub fn trusted(self, trusted: bool) -> Self {
        self.script(|script| script.trusted(trusted))
    }

    pub(crate) fn facts(&self) -> DeliveryFacts<'a> {
        let own_table = self.harness.and_then(|harness| harness.table.as_ref());
        DeliveryFacts::new(self.protocol, self.capabilities.or(own_table))
    }
}
