//! Whether the user has trusted a project and each of its hooks. Codex silently skips the others.

use std::path::Path;

use hook_protocol::Capability;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::config::node::Node;
use crate::config::{ConfigFile, ConfiguredHook, Fault, FaultKind, Owner};

pub(super) fn check(loaded: &mut [ConfigFile], user_config: Option<&Node>, project: &Path) {
    let table = |name| user_config.and_then(|config| config.get(name));
    let level_of = |path: &Path| table("projects")?.get(path.to_str()?)?.text_of("trust_level");
    let states = table("hooks").and_then(|hooks| hooks.get("state"));
    for file in loaded {
        // Managed hooks need no trust, and under which name a plugin's get theirs was not measured.
        if file.path.starts_with(super::SYSTEM_FOLDER) || matches!(file.owner, Owner::Plugin(_)) {
            continue;
        }
        let path = file.read_from.as_ref().unwrap_or(&file.path);
        let level =
            path.ancestors().find_map(level_of).or_else(|| project.ancestors().find_map(level_of));
        let is_project_trusted = level == Some("trusted");
        let is_lost = |hook: &ConfiguredHook| {
            hook.dropped.is_some()
                || file.faults.iter().any(|it| it.kind.costs_hooks() && it.concerns(hook))
        };
        let hooks: Vec<_> =
            file.hooks.iter().filter(|hook| hook.kind == "command" && !is_lost(hook)).collect();
        for hook in hooks {
            let (group, index) = hook.position;
            let key = format!("{}:{}:{group}:{index}", path.display(), snake_case(&hook.event));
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
    for key in ["statusMessage", "onFailure"] {
        if let Some(value) = hook.options.get(key).filter(|value| !value.is_null()) {
            normal[key] = value.clone();
        }
    }
    let row = super::super::harness().row(&hook.event);
    // A limit counts only where it changes something.
    if let Some(limit) = hook.options.get("additionalContextLimit")
        && !limit.is_null()
        && *limit != super::super::CONTEXT_TOKENS
        && row.is_some_and(|row| row.honours(Capability::Inject))
    {
        normal["additionalContextLimit"] = limit.clone();
    }
    let mut identity = json!({"event_name": snake_case(&hook.event), "hooks": [normal]});
    let takes_matcher = row.is_some_and(|row| row.matcher_field.is_some());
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
