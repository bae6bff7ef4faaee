//! One turn of an agent that obeys its user's Claude Code hooks.
//!
//! The model is a stand-in that asks for one command, and no tool is really run.
//!
//! ```sh
//! cargo run --example agent -- path/to/plugin 'git push --force'
//! ```

use std::error::Error;

use hook_host::serde_json::json;
use hook_host::{HookInput, Host, HostOptions, Reaction, claude_code};

/// How often in a row Claude Code lets hooks keep a turn from ending.
const MAX_VETOED_STOPS: usize = 8;

/// Plays a turn in which the model wants to run `commands`, and returns all that it was told.
fn turn(host: &Host, prompt: &str, commands: &[&str]) -> Result<Vec<String>, Box<dyn Error>> {
    let mut told = Vec::new();
    let submitted = fire(host, &host.event("UserPromptSubmit").with("prompt", prompt), &mut told)?;
    if submitted.action_happened == Some(false) {
        return Ok(told);
    }
    for command in commands {
        let mut input = json!({ "command": command });
        let call = host.event("PreToolUse").with_tool("Bash", input.clone());
        let before = fire(host, &call, &mut told)?;
        let mut is_halted = before.turn_halted;
        if before.action_happened == Some(true) {
            input = before.final_input.unwrap_or(input);
            told.push(format!("Ran {}", input["command"]));
            let done = host.event("PostToolUse").with_tool("Bash", input);
            let done = done.with("tool_response", json!({"stdout": "", "stderr": ""}));
            is_halted |= fire(host, &done, &mut told)?.turn_halted;
        }
        if is_halted {
            return Ok(told);
        }
    }
    for vetoes in 0..MAX_VETOED_STOPS {
        let stop = host.event("Stop").with("stop_hook_active", vetoes > 0);
        if fire(host, &stop, &mut told)?.action_happened == Some(true) {
            break;
        }
    }
    Ok(told)
}

/// Runs the hooks of `event`. Their text goes to the model, and their failures to the user.
fn fire(
    host: &Host,
    event: &HookInput,
    told: &mut Vec<String>,
) -> Result<Reaction, Box<dyn Error>> {
    // An agent with a terminal would put `response.if_approved` to the user.
    let response = host.dispatch(event)?;
    for failure in response.hooks.iter().filter_map(|hook| hook.failure.as_deref()) {
        eprintln!("a hook {}", failure.escape_debug());
    }
    told.extend_from_slice(&response.reaction.model_text);
    Ok(response.reaction)
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, config, command] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: agent SETTINGS_OR_PLUGIN COMMAND".into());
    };
    let host = HostOptions::new(claude_code::harness()).config(config).confined(true).load()?;
    for warning in host.warnings() {
        eprintln!("{}", warning.escape_debug());
    }
    println!("{:#?}", turn(&host, "Ship it.", &[command])?);
    Ok(())
}

#[test]
fn a_guard_vetoes_one_call_and_another_hook_the_first_stop() {
    let only = |command: &str| json!([{"hooks": [{"type": "command", "command": command}]}]);
    let hooks = json!({"hooks": {
        "PreToolUse": only("grep -q -e --force || exit 0; echo Never force. >&2; exit 2"),
        "Stop": only("grep -q 'active\":true' && exit 0; echo Run the tests. >&2; exit 2"),
    }});
    let settings = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&settings, hooks.to_string()).unwrap();
    let host = HostOptions::new(claude_code::harness()).config(settings.path()).load().unwrap();
    let told = turn(&host, "Ship it.", &["git push --force", "git push"]).unwrap();
    assert_eq!(told, ["Never force.", r#"Ran "git push""#, "Run the tests."]);
}
