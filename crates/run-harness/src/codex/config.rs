//! The files and flags that Codex is started with.

use std::path::Path;

use serde_json::{Value, json};

use crate::console::quote;
use crate::mcp;
use crate::plan::Plan;
use crate::setup::Permission;
use crate::stage::Stage;
use crate::stand_in::{self, Role};

/// Codex compacts its context when a reply reports more tokens than this.
pub(super) const COMPACT_LIMIT: u32 = 50_000;

const KEY_VARIABLE: &str = "HOOKPROOF_DUMMY_KEY";

/// The marketplace that plugins seem to come from.
const MARKET: &str = "hookproof";

pub(super) fn write(plan: &Plan, stage: &mut Stage) {
    let home = stage.home.join(".codex");
    stage.set("CODEX_HOME", home.to_string_lossy());
    stage.set(KEY_VARIABLE, "dummy");

    // Codex takes the shell of hooks and tool calls alike from the password file.
    stage.login_shell = Some(stand_in::install(stage, Role::SharedShell));

    let mut config = user_config(plan, stage.ports.http);
    for plugin in &plan.setup.plugins {
        config["plugins"][format!("{}@{MARKET}", plugin_name(plugin))] = json!({"enabled": true});
    }
    stage.file(home.join("config.toml"), toml::to_string(&config).expect("the config has no null"));
    stage.file(home.join("hooks.json"), json!({"hooks": plan.setup.hooks}).to_string());
}

fn user_config(plan: &Plan, port: u16) -> Value {
    let mut config = json!({
        "model_auto_compact_token_limit": COMPACT_LIMIT,
        // Started in a subdirectory, Codex finds the project by this, with or without git.
        "project_root_markers": [".git", ".codex"],
        "check_for_update_on_startup": false,
        "web_search": "disabled",
        "tools": {"update_plan": {"enabled": true}},
        "analytics": {"enabled": false},
        "features": {
            "apps": false,
            "plugins": !plan.setup.plugins.is_empty(),
            "remote_plugin": false,
        },
        "model_providers": {"scripted": {
            "name": "scripted",
            "base_url": format!("http://127.0.0.1:{port}/v1"),
            "wire_api": "responses",
            "env_key": KEY_VARIABLE,
            "request_max_retries": 0,
            "stream_max_retries": 0,
        }},
        "projects": {plan.setup.workspace().to_string_lossy(): {"trust_level": "trusted"}},
        "hooks": plan.own_hooks,
    });
    for name in plan.mcp_servers().into_keys() {
        config["mcp_servers"][name] = json!({"url": mcp::url(port, name), "required": true});
    }
    config
}

/// The arguments of `codex exec`. They hold the settings that the project must not override.
pub(super) fn arguments(plan: &Plan) -> impl Iterator<Item = String> {
    let (approvals, sandbox) = match plan.setup.permission {
        Permission::Unanswered => ("on-request", "read-only"),
        Permission::HooksDecide | Permission::Allowed | Permission::Approved => {
            ("never", "danger-full-access")
        }
    };
    let model = if plan.setup.code_mode { "gpt-6.3-astra" } else { "gpt-5.5" };
    let settings = [
        ("model", model),
        ("model_provider", "scripted"),
        ("approval_policy", approvals),
        ("sandbox_mode", sandbox),
        ("features.shell_snapshot", "false"),
        ("features.shell_zsh_fork", "false"),
    ];
    let flags = ["--skip-git-repo-check", "--dangerously-bypass-hook-trust"].map(str::to_owned);
    flags.into_iter().chain(settings.map(|(name, value)| format!("--config={name}={value}")))
}

/// The command that installs a plugin. Codex does not follow a link in its cache.
pub(super) fn install_plugin(plugin: &Path) -> String {
    let cache = format!(r#""$CODEX_HOME"/plugins/cache/{MARKET}/{}"#, quote(plugin_name(plugin)));
    format!("rm -rf {cache} && mkdir -p {cache} && cp -R {} {cache}/local", quote(plugin))
}

/// The name in a plugin's manifest, or else that of its directory.
fn plugin_name(plugin: &Path) -> String {
    let from_manifest = [".codex-plugin", ".claude-plugin"].iter().find_map(|directory| {
        let manifest = std::fs::read(plugin.join(directory).join("plugin.json")).ok()?;
        Some(serde_json::from_slice::<Value>(&manifest).ok()?["name"].as_str()?.to_owned())
    });
    let name = from_manifest.unwrap_or_else(|| plugin.to_string_lossy().into_owned());
    Path::new(&name).file_name().unwrap_or("plugin".as_ref()).to_string_lossy().into_owned()
}
