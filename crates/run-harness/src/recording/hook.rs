//! The hooks of a recording, as shell scripts.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::console::quote;
use crate::plan::Plan;
use crate::setup::push_group;
use crate::stage;

/// What a hook does when it is started, and how it is configured.
#[derive(Debug, Deserialize)]
pub(super) struct ScriptedHook {
    #[serde(default)]
    exit: u8,
    #[serde(default)]
    stdout: String,
    #[serde(default)]
    stderr: String,
    /// Seconds between its output and its end.
    sleep: Option<f64>,
    /// Seconds for which a child holds its output open.
    background: Option<f64>,
    /// Seconds for which a child lives that does not.
    detached: Option<f64>,
    /// The signal that it dies of.
    signal: Option<String>,
    /// The index of a hook whose command line it shares.
    pub(super) same_command_as: Option<usize>,
    matcher: Option<Value>,
    /// The options of its handler, such as `if`, `timeout` and `async`.
    #[serde(flatten)]
    options: Map<String, Value>,
}

/// Stages and configures the hooks, a group each, and returns their command lines.
pub(super) fn install(hooks: &[ScriptedHook], event: &str, plan: &mut Plan) -> Vec<String> {
    let mut fields = plan.aim().fields.clone();
    // A hook gets only the event that it is configured for, and not every payload names it.
    fields.retain(|field, _| field != "hook_event_name");
    let install = |(index, hook): (usize, &ScriptedHook)| {
        let path = |index| stage::private(format!("hook-{index}"));
        plan.replace(path(index), &hook.script(&fields));
        plan.replace(path(index).with_extension("out"), &hook.stdout);
        plan.replace(path(index).with_extension("err"), &hook.stderr);

        let command =
            format!("exec /bin/sh {}", quote(path(hook.same_command_as.unwrap_or(index))));
        let mut handler = hook.options.clone();
        handler.insert("type".to_owned(), "command".into());
        handler.insert("command".to_owned(), command.clone().into());
        let mut group = json!({"hooks": [handler]});
        if let Some(matcher) = &hook.matcher {
            group["matcher"] = matcher.clone();
        }
        push_group(&mut plan.setup.hooks, event, group);
        command
    };
    hooks.iter().enumerate().map(install).collect()
}

impl ScriptedHook {
    pub(super) fn sleep(&self) -> Duration {
        self.sleep.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).unwrap_or_default()
    }

    /// Whether it has no text that could reach the model.
    pub(super) fn is_mute(&self) -> bool {
        self.stdout.is_empty() && self.stderr.is_empty()
    }

    pub(super) fn may_be_async(&self) -> bool {
        let configured = ["async", "asyncRewake"]
            .iter()
            .any(|&name| self.options.get(name) == Some(&true.into()));
        configured || self.stdout.contains("\"async\"")
    }

    /// Relocates the path that a condition such as `Edit(/project/a)` or `Edit(//project/a)` holds.
    pub(super) fn relocate_condition(&mut self, relocate: &impl Fn(&str) -> Option<String>) {
        let Some(Value::String(condition)) = self.options.get_mut("if") else { return };
        let Some((tool, pattern)) = condition.split_once('(') else { return };
        let (root, path) =
            if pattern.starts_with("//") { pattern.split_at(1) } else { ("", pattern) };
        if let Some(path) = relocate(path) {
            *condition = format!("{tool}({root}{path}");
        }
    }

    /// A script that acts once, on the first event whose payload has these fields.
    fn script(&self, fields: &Map<String, Value>) -> String {
        let mut lines = vec!["payload=$(cat)".to_owned()];
        lines.extend(fields.iter().map(|(name, value)| {
            format!(
                "case $payload in *{}*) ;; *) exit 0 ;; esac",
                quote(format!("\"{name}\":{value}"))
            )
        }));
        lines.push(r#"mkdir "$0.acted" 2>/dev/null || exit 0"#.to_owned());
        lines.push(r#"cat "$0.out"; cat "$0.err" >&2"#.to_owned());
        lines.extend(self.background.map(|seconds| format!("sleep {seconds} &")));
        lines.extend(self.detached.map(|seconds| format!("sleep {seconds} >/dev/null 2>&1 &")));
        lines.extend(self.sleep.map(|seconds| format!("sleep {seconds}")));
        lines.extend(self.signal.iter().map(|signal| format!("kill -s {} $$", quote(signal))));
        lines.push(format!("exit {}\n", self.exit));
        lines.join("\n")
    }
}
