//! Claude Code, driven headless over its stream of JSON lines.

mod api;
mod events;
mod stream;
mod survey;
mod tools;

use serde_json::{Map, Value, json};

use crate::console::{Console, Gone};
use crate::driver::{Driver, Identity, ModelApi};
use crate::mcp;
use crate::plan::Plan;
use crate::session::Session;
use crate::stage::{self, Stage};
use crate::stand_in::{self, Role};
use crate::survey::Inspector;
use crate::trigger::Trigger;

/// Our settings, in the private directory. Given by flag, they outrank the project's.
const SETTINGS: &str = "settings.json";
const MCP_CONFIG: &str = "mcp.json";

const SWITCHED_ON: [&str; 4] = [
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "DISABLE_AUTOUPDATER",
    "DISABLE_ERROR_REPORTING",
    "DISABLE_TELEMETRY",
];

#[derive(Debug)]
pub(crate) struct ClaudeCode;

impl Driver for ClaudeCode {
    fn identity(&self) -> Identity {
        Identity { name: "claude-code", program: "claude", variable: "HOOKPROOF_CLAUDE_CODE" }
    }

    fn api(&self) -> &'static dyn ModelApi {
        &api::Messages
    }

    fn plan(&self, trigger: &Trigger<'_>) -> Result<Plan, String> {
        events::plan(trigger)
    }

    fn configure(&self, plan: &Plan, stage: &mut Stage) {
        let config = stage.home.join(".claude");
        let shell = stand_in::install(stage, Role::ToolShell);
        let prefix = stand_in::install(stage, Role::HookPrefix);
        stage.set("CLAUDE_CONFIG_DIR", config.to_string_lossy());
        stage.set("CLAUDE_CODE_SHELL", shell.to_string_lossy());
        stage.set("CLAUDE_CODE_SHELL_PREFIX", prefix.to_string_lossy());
        stage.set("ANTHROPIC_API_KEY", "dummy");
        stage.set("ANTHROPIC_BASE_URL", format!("http://127.0.0.1:{}", stage.ports.http));
        // The scripted model calls tools without searching for them first.
        stage.set("ENABLE_TOOL_SEARCH", "false");
        for name in SWITCHED_ON {
            stage.set(name, "1");
        }

        // The variables are repeated here, or the project's `env` could bring the real shell back.
        let settings = json!({"env": stage.env, "hooks": plan.own_hooks});
        stage.file(stage::private(SETTINGS), settings.to_string());
        stage.file(config.join("settings.json"), json!({"hooks": plan.setup.hooks}).to_string());

        let describe =
            |name: &str| json!({"type": "http", "url": mcp::url(stage.ports.http, name)});
        let servers = plan.mcp_servers().into_keys().map(|name| (name.to_owned(), describe(name)));
        let servers: Map<String, Value> = servers.collect();
        stage.file(stage::private(MCP_CONFIG), json!({"mcpServers": servers}).to_string());
    }

    fn inspector(&self) -> Option<Box<dyn Inspector>> {
        Some(Box::new(survey::ControlClient::default()))
    }

    fn converse(&self, session: &Session<'_>, console: &mut Console) -> Result<(), Gone> {
        stream::converse(session, console)
    }

    /// A tool call ends by saving its directory. The other scripts take a snapshot of the shell.
    fn is_tool_script(&self, script: &str) -> bool {
        script.contains("&& pwd -P >|")
    }
}
