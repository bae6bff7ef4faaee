//! Whether the user has trusted a project and each of its hooks. Codex silently skips the others.

use std::path::Path;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::config::node::Node;
use crate::config::{ConfigFile, ConfiguredHook, Fault, FaultKind, Owner};

pub(super) fn check(loaded: &mut [ConfigFile], user_config: Option<&Node>, project: &Path) {
    let table = |name| user_config.and_then(|config| config.get(name));
    let level_of = |path: &Path| table("projects")?.get(path.to_str()?)?.text_of("trust_level");
    let is_project_trusted = project.ancestors().find_map(level_of) == Some("trusted");
    let states = table("hooks").and_then(|hooks| hooks.get("state"));
    for file in loaded {
        for hook in file.hooks.iter().filter(|hook| hook.kind == "command") {
            let (group, index) = hook.position;
            let key =
                format!("{}:{}:{group}:{index}", file.path.display(), snake_case(&hook.event));
            let state = states.and_then(|states| states.get(&key));
            let trusted_hash = state.and_then(|state| state.text_of("trusted_hash"));
            let review = "review and trust it with /hooks in Codex";
            let (message, fix) = if file.owner == Owner::Project && !is_project_trusted {
                (
                    "you have not trusted this project, so Codex skips its hooks",
                    "start Codex here and trust the folder",
                )
            } else if state
                .and_then(|state| state.get("enabled"))
                .is_some_and(|enabled| enabled.scalar() == false)
            {
                ("you have turned this hook off", "turn it on with /hooks in Codex")
            } else if trusted_hash.is_none() {
                ("you have not trusted this hook, so Codex skips it", review)
            } else if trusted_hash != Some(&hash(hook)) {
                ("the hook has changed since you trusted it, so Codex skips it", review)
            } else {
                continue;
            };
            file.faults.push(
                Fault::new(FaultKind::Untrusted, hook.span_of("command"), message, fix)
                    .within(&hook.span),
            );
        }
    }
}

fn hash(hook: &ConfiguredHook) -> String {
    let handler = &hook.handler;
    let mut normal = json!({
        "type": "command",
        "command": handler.command,
        "async": handler.background,
        "timeout": handler.timeout.unwrap_or_default().as_secs(),
    });
    for key in ["statusMessage", "onFailure", "additionalContextLimit"] {
        if let Some(value) = hook.options.get(key) {
            normal[key] = value.clone();
        }
    }
    let mut identity = json!({"event_name": snake_case(&hook.event), "hooks": [normal]});
    let takes_matcher =
        super::super::harness().row(&hook.event).is_some_and(|row| row.matcher_field.is_some());
    if let Some(matcher) = handler.matcher.as_deref().filter(|_| takes_matcher) {
        identity["matcher"] = Value::from(matcher);
    }
    identity.sort_all_objects();
    format!("sha256:{:x}", Sha256::digest(identity.to_string()))
}

fn snake_case(event: &str) -> String {
    let words = event.chars().flat_map(|char| {
        char.is_uppercase().then_some('_').into_iter().chain([char.to_ascii_lowercase()])
    });
    words.skip(1).collect()
}
