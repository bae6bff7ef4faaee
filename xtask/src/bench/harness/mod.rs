//! What a session through `run-harness` costs beside the same session of the bare harness.
//!
//! The session is one prompt, one shell call with one hook, and a last reply. The bare harness is
//! not confined, so the whole benchmark moves into a network namespace that has only loopback.

mod canned_model;

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, ensure};
use run_harness::{Harness, Script, Setup, Shell};
use serde_json::json;

use super::measure::{Target, interleaved, report};
use crate::workspace;

const ROUNDS: usize = 31;

/// Set once the benchmark is in its own network namespace.
const OFFLINE: &str = "HOOKPROOF_BENCH_OFFLINE";

pub(super) fn run() -> anyhow::Result<()> {
    if env::var_os(OFFLINE).is_none() {
        let mut unshare = Command::new("unshare");
        unshare.args([
            "--map-root-user",
            "--net",
            "sh",
            "-c",
            r#"ip link set lo up && exec "$@""#,
            "sh",
        ]);
        return workspace::run(
            unshare.arg(env::current_exe()?).args(["bench", "harness"]).env(OFFLINE, "1"),
        );
    }
    let url = canned_model::serve()?;
    let group = json!({"hooks": [{"type": "command", "command": "cat >/dev/null"}]});
    let setup = Setup::new().shell(Shell::Real).hook("PreToolUse", group.clone());
    let script = Script::prompt("go").call("Bash", json!({"command": "touch ran"}));
    let hooks = json!({"hooks": {"PreToolUse": [group]}}).to_string();
    // The canned model speaks the protocols of these two.
    for name in ["claude-code", "codex"] {
        let harness = crate::record::installed(name, None)?;
        let mut bare = || run_bare(&harness, &url, &hooks);
        let mut ours = || {
            let transcript = harness.run(&setup, &script)?;
            ensure!(
                transcript.tools[0].ran && transcript.hooks.len() == 1,
                "the session went astray"
            );
            Ok(())
        };
        let [bare, ours] = interleaved(ROUNDS, [&mut bare, &mut ours])?;
        println!("{name}: {bare:.2?} bare, {ours:.2?} through run-harness");
        report(
            &format!("{name}: overhead"),
            ours.div_duration_f64(bare) - 1.0,
            Target::AtMost(0.2),
        );
    }
    Ok(())
}

fn run_bare(harness: &Harness, url: &str, hooks: &str) -> anyhow::Result<()> {
    let (home, project) = (tempfile::tempdir()?, tempfile::tempdir()?);
    let mut command = Command::new(harness.program());
    command.env_clear().env("PATH", "/usr/bin:/bin").env("HOME", home.path()).current_dir(&project);
    match harness.name() {
        "codex" => configure_codex(&mut command, home.path(), url, hooks)?,
        _ => configure_claude_code(&mut command, url, hooks),
    }
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    child.stdin.take().context("stdin is piped")?.write_all(b"go")?;
    ensure!(
        child.wait()?.success() && project.path().join("ran").exists(),
        "the bare session failed"
    );
    Ok(())
}

fn configure_claude_code(command: &mut Command, url: &str, hooks: &str) {
    command
        .args(["--print", "--permission-mode=manual", "--allowedTools=Bash", "--settings", hooks])
        .env("ANTHROPIC_BASE_URL", url)
        .env("ANTHROPIC_API_KEY", "dummy")
        .env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
}

fn configure_codex(
    command: &mut Command,
    home: &Path,
    url: &str,
    hooks: &str,
) -> anyhow::Result<()> {
    let config = format!(
        r#"
        model = "gpt-5.5"
        model_provider = "canned"
        model_providers.canned = {{ name = "canned", base_url = "{url}/v1" }}
        sandbox_mode = "danger-full-access"
        analytics.enabled = false
        features = {{ apps = false, plugins = false, remote_plugin = false, shell_snapshot = false }}
        "#
    );
    fs::write(home.join("config.toml"), config)?;
    fs::write(home.join("hooks.json"), hooks)?;
    command.args(["exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", "-"]);
    command.env("CODEX_HOME", home);
    Ok(())
}
