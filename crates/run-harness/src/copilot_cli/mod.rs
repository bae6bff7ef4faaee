//! Copilot CLI, driven by one `copilot --prompt` for each turn.

mod api;
mod dialect;
mod events;

use std::path::Path;

use serde_json::{Map, Value, json};

use crate::console::{Console, Gone, command_line, quote};
use crate::driver::{Driver, Identity, ModelApi};
use crate::mcp;
use crate::plan::{Plan, Witnessed};
use crate::session::Session;
use crate::setup::{Permission, joined};
use crate::stage::Stage;
use crate::stand_in::{self, Role};
use crate::transcript::Firing;
use crate::trigger::Trigger;

const PATCH_TOOL: &str = "apply_patch";

#[derive(Debug)]
pub(crate) struct CopilotCli;

impl Driver for CopilotCli {
    fn identity(&self) -> Identity {
        Identity { name: "copilot-cli", program: "copilot", variable: "HOOKPROOF_COPILOT_CLI" }
    }

    fn api(&self) -> &'static dyn ModelApi {
        &api::ChatCompletions
    }

    fn plan(&self, trigger: &Trigger<'_>) -> Result<Plan, String> {
        events::plan(trigger)
    }

    fn configure(&self, plan: &Plan, stage: &mut Stage) {
        // The harness starts bash by this path, and has no setting for another.
        let launcher = stand_in::launcher(stage, Role::OnlyBash);
        stage.replaced_program = Some((stand_in::BASH.into(), launcher));
        let port = stage.ports.http;
        stage.set("COPILOT_OFFLINE", "true");
        stage.set("COPILOT_PROVIDER_BASE_URL", format!("http://127.0.0.1:{port}/v1"));

        let home = stage.home.join(".copilot");
        stage.set("COPILOT_HOME", home.to_string_lossy());
        let trust = json!({"trustedFolders": [plan.setup.workspace()]});
        stage.file(home.join("config.json"), trust.to_string());
        // A settings file is loaded as strictly as Claude Code's, where such events are at home.
        let (native, others): (Map<_, _>, Map<_, _>) =
            plan.setup.hooks.clone().into_iter().partition(|(event, _)| dialect::is_native(event));
        // Ours must come first, since a hook can end the row or rewrite the call. Only the order
        // within one file is certain.
        let hooks = joined(own_hooks(plan), &native);
        stage.file(home.join("hooks/hookproof.json"), json!({"hooks": hooks}).to_string());
        stage.file(home.join("settings.json"), json!({"hooks": others}).to_string());

        let mut servers = Map::new();
        for name in plan.mcp_servers().into_keys() {
            let server = json!({"type": "http", "url": mcp::url(port, name), "tools": ["*"]});
            servers.insert(name.to_owned(), server);
        }
        stage.file(home.join("mcp-config.json"), json!({"mcpServers": servers}).to_string());
    }

    fn converse(&self, session: &Session<'_>, console: &mut Console) -> Result<(), Gone> {
        let plan = session.plan;
        if plan.target.is_some() {
            make_room_for_new_files(plan, console)?;
        }
        let start = format!("{} {}", quote(session.program), command_line(arguments(plan)));
        for (index, turn) in plan.script.turns.iter().enumerate() {
            session.begin_turn(index);
            let prompt = quote(format!("--prompt={}", turn.prompt));
            session.run_turn(console, &format!("{start} {prompt} </dev/null"), "--continue")?;
        }
        Ok(())
    }

    /// The one other script takes a snapshot of a login shell's environment.
    fn is_tool_script(&self, script: &str) -> bool {
        !script.starts_with("printf %s '__copilot_login_env_snapshot_")
    }

    fn witnessed(&self) -> Witnessed {
        Witnessed { start: "sessionStart", before_tool: "preToolUse", after_tool: "postToolUse" }
    }

    fn model_name(&self, tool: &str) -> String {
        dialect::native_tool(tool)
    }

    fn event_of(&self, payload: &Value) -> String {
        dialect::event_of(payload).to_owned()
    }

    fn is_same_occasion(&self, one: &Firing, other: &Firing) -> bool {
        dialect::occasion(one) == dialect::occasion(other)
    }
}

/// Our hooks, without the empty matchers that the harness would reject them for.
fn own_hooks(plan: &Plan) -> Map<String, Value> {
    let mut hooks = plan.own_hooks.clone();
    let groups = hooks.values_mut().filter_map(Value::as_array_mut).flatten();
    for group in groups.filter_map(Value::as_object_mut) {
        group.retain(|_, value| value != "");
    }
    hooks
}

fn arguments(plan: &Plan) -> Vec<String> {
    // The name of the model decides which tools edit files.
    let patches = plan.script.calls().any(|call| call.tool == PATCH_TOOL);
    let mut arguments = vec![format!("--model={}", if patches { "gpt-5.4" } else { "scripted" })];
    if plan.setup.permission != Permission::Unanswered {
        arguments.push("--allow-all".to_owned());
    }
    let plugins = plan.setup.plugins.iter();
    arguments.extend(plugins.map(|plugin| format!("--plugin-dir={}", plugin.display())));
    arguments
}

/// `create` fails on a file that exists, and in a folder that does not. This changes only the
/// session's own view of the project.
fn make_room_for_new_files(plan: &Plan, console: &mut Console) -> Result<(), Gone> {
    for call in plan.script.calls().filter(|call| dialect::native_tool(&call.tool) == "create") {
        let path = plan.setup.workspace().join(call.input["path"].as_str().unwrap_or_default());
        if plan.setup.can_stage(&path) {
            let folder = path.parent().unwrap_or(Path::new("."));
            console.run(&format!("mkdir -p {} && rm -f {}", quote(folder), quote(&path)))?;
        }
    }
    Ok(())
}
