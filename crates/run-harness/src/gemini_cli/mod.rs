//! Gemini CLI, driven by one `gemini --prompt` for each turn.

mod api;
mod events;

use std::path::Path;

use serde_json::{Value, json};

use crate::console::{Console, Gone, command_line, quote};
use crate::driver::{Driver, Identity, ModelApi};
use crate::mcp;
use crate::plan::{Plan, Witnessed};
use crate::script::{Call, SHELL_TOOL};
use crate::session::Session;
use crate::setup::{Permission, joined};
use crate::stage::Stage;
use crate::stand_in::{self, Role};
use crate::transcript::Firing;
use crate::trigger::Trigger;

const SHELL: &str = "run_shell_command";

/// Ends a turn that hooks keep prolonging. The harness has no limit, and goes on firing them even
/// once the model refuses to answer.
const LOOP_BREAKER: &str = r#"echo >>"$HOME/.hookproof/stops"; \
    [ "$(wc -l <"$HOME/.hookproof/stops")" -lt 10 ] || echo '{"continue":false}'"#;

#[derive(Debug)]
pub(crate) struct GeminiCli;

impl Driver for GeminiCli {
    fn identity(&self) -> Identity {
        Identity { name: "gemini-cli", program: "gemini", variable: "HOOKPROOF_GEMINI_CLI" }
    }

    fn api(&self) -> &'static dyn ModelApi {
        &api::GenerateContent
    }

    fn plan(&self, trigger: &Trigger<'_>) -> Result<Plan, String> {
        events::plan(trigger)
    }

    fn configure(&self, plan: &Plan, stage: &mut Stage) {
        // The harness looks for `bash` on the PATH, for hooks and tool calls alike.
        let shell = stand_in::install(stage, Role::OnlyBash);
        let path = plan.setup.env.get("PATH").cloned();
        let path = path.unwrap_or_else(|| run_script::confined_path().to_string_lossy().into());
        stage.set("PATH", format!("{}:{path}", shell.parent().unwrap_or(&shell).display()));
        stage.set("GEMINI_API_KEY", "dummy");
        stage.set("GOOGLE_GEMINI_BASE_URL", format!("http://127.0.0.1:{}", stage.ports.http));
        stage.set("GEMINI_CLI_NO_RELAUNCH", "true");
        stage.set("GEMINI_SANDBOX", "false");

        let home = stage.home.join(".gemini");
        let trust = json!({plan.setup.workspace().to_string_lossy(): "TRUST_FOLDER"});
        stage.file(home.join("trustedFolders.json"), trust.to_string());
        stage.file(home.join("settings.json"), settings(plan, stage.ports.http).to_string());
    }

    fn converse(&self, session: &Session<'_>, console: &mut Console) -> Result<(), Gone> {
        let plan = session.plan;
        for (index, extension) in plan.setup.plugins.iter().enumerate() {
            console.succeed(&install_extension(index, extension))?;
        }
        let mode = if plan.setup.permission == Permission::Unanswered { "default" } else { "yolo" };
        let program = session.program.to_string_lossy();
        let start = command_line([&program, "--model=gemini-2.5-flash", "--approval-mode", mode]);
        for (index, turn) in plan.script.turns.iter().enumerate() {
            session.begin_turn(index);
            let prompt = quote(format!("--prompt={}", turn.prompt));
            let fresh = format!(r#"rm -f "$HOME/.hookproof/stops"; {start} {prompt} </dev/null"#);
            session.run_turn(console, &fresh, "--resume=latest")?;
        }
        Ok(())
    }

    fn is_tool_script(&self, _: &str) -> bool {
        true
    }

    fn witnessed(&self) -> Witnessed {
        Witnessed { start: "SessionStart", before_tool: "BeforeTool", after_tool: "AfterTool" }
    }

    fn model_name(&self, tool: &str) -> String {
        match Call::split_mcp(tool) {
            Some((server, tool)) => format!("mcp_{server}_{tool}"),
            None if tool == SHELL_TOOL => SHELL.to_owned(),
            None => tool.to_owned(),
        }
    }

    /// Hooks that run in a row get the input as the earlier ones have rewritten it.
    fn is_same_occasion(&self, one: &Firing, other: &Firing) -> bool {
        one.event == other.event && one.payload["timestamp"] == other.payload["timestamp"]
    }
}

fn settings(plan: &Plan, port: u16) -> Value {
    let mut plan = plan.clone();
    plan.own_hook("AfterAgent", "", LOOP_BREAKER);
    let hooks = joined(plan.own_hooks.clone(), &plan.setup.hooks);
    let mut settings = json!({
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": false},
        "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
        "tools": {"useRipgrep": false},
        "hooks": hooks,
    });
    for name in plan.mcp_servers().into_keys() {
        settings["mcpServers"][name] = json!({"httpUrl": mcp::url(port, name)});
    }
    settings
}

/// The command that installs an extension.
fn install_extension(index: usize, extension: &Path) -> String {
    let folder = r#""$HOME"/.gemini/extensions"#;
    format!("mkdir -p {folder} && cp -R {} {folder}/extension-{index}", quote(extension))
}
