//! The command line that makes a run again.

use std::path::Path;
use std::time::Duration;

use serde_json::Value;

use super::stimulus::Stimulus;
use crate::check::stimuli::Setup;
use crate::project::Hook;
use crate::terminal::shell_word;

/// The deadline that `hookproof run` has anyway.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) fn command_line(
    hook: Hook<'_>,
    stimulus: &Stimulus,
    setup: &Setup,
    timeout: Duration,
) -> String {
    let (harness, event) = (hook.harness, &setup.event);
    let mut flags = Vec::new();
    let mut flag = |name: &str, value: &str| flags.push(format!("--{name} {}", shell_word(value)));
    if adapters::all().next().is_some_and(|default| default.name() != harness.name()) {
        flag("harness", harness.name());
    }
    flag("event", hook.event());
    let input = event.tool_input().cloned();
    if let Some((tool, input)) = event.tool_name().zip(input.as_ref()) {
        flag("tool", tool);
        flag("input", &input.to_string());
    }
    let ordinary = harness.tool_event(hook.event(), event.tool_name(), input, &setup.session);
    for (field, value) in event.fields() {
        if field != "cwd" && ordinary.get(field) != Some(value) {
            flag("set", &format!("{field}={value}"));
        }
    }
    for (path, text) in &setup.files {
        flag("file", &format!("{}={}", path.display(), Value::from(text.as_str())));
    }
    for (name, value) in setup.variables.iter().filter(|it| !hook.file.env.contains(it)) {
        flag("env", &format!("{name}={value}"));
    }
    if let Some(root) = hook.plugin_root() {
        let relative = root.strip_prefix(hook.project).unwrap_or(root);
        flag("plugin-root", &Path::new(".").join(relative).to_string_lossy());
    }
    if let Some(directory) = &stimulus.subdirectory {
        flag("cwd", &directory.to_string_lossy());
    }
    if let Some(name) = stimulus.project_name {
        flag("project-name", name);
    }
    if timeout < DEFAULT_TIMEOUT {
        flag("timeout", &timeout.as_secs_f64().to_string());
    }
    flags.extend(hook.config.handler.background.then(|| "--async".to_owned()));
    format!("hookproof run {} -- {}", flags.join(" "), shell_word(&setup.line))
}
