//! What `hook-relay hook` costs an agent that has no mail, on a new store and on a well-used one.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use serde_json::{Value, json};

use super::measure::{Target, interleaved, plain_spawn, report};
use crate::workspace;

const ROUNDS: usize = 1000;
const HISTORY: usize = 100_000;
const PROMPT: &str = "UserPromptSubmit";

/// Each of these changes the session's state, so that every call writes to the store.
const TURN: [&str; 2] = [PROMPT, "Stop"];

pub(super) fn run() -> anyhow::Result<()> {
    let binary = workspace::release_binary("hookproof-hook-relay", "hook-relay")?;
    let directory = tempfile::tempdir()?;
    let [new, used, busy] = ["new", "used", "busy"]
        .map(|name| Peer { binary: &binary, store: directory.path().join(name) });
    used.receive(HISTORY)?;

    let mut turn = TURN.into_iter().cycle();
    let [plain, on_new, on_used, on_busy] = interleaved(
        ROUNDS,
        [
            &mut plain_spawn,
            &mut || new.idle_hook(PROMPT),
            &mut || used.idle_hook(PROMPT),
            &mut || busy.idle_hook(turn.next().unwrap_or(PROMPT)),
        ],
    )?;
    println!("relay: sh -c true takes {plain:.2?}, the hook {on_new:.2?}");
    for (what, time) in [
        ("an empty inbox", on_new),
        ("an empty inbox after 100,000 messages", on_used),
        ("an empty inbox, as a turn starts or ends", on_busy),
    ] {
        let ratio = time.div_duration_f64(plain);
        report(&format!("relay: hook with {what} / sh -c true"), ratio, Target::AtMost(5.0));
    }
    // No longer, to within the noise between two medians.
    let growth = on_used.div_duration_f64(on_new);
    report("relay: after 100,000 messages / on a new store", growth, Target::AtMost(1.05));
    Ok(())
}

struct Peer<'a> {
    binary: &'a Path,
    store: PathBuf,
}

impl Peer<'_> {
    fn command(&self, subcommand: &str) -> Command {
        let mut command = Command::new(self.binary);
        command.args([subcommand, "--name", "bench", "--store"]).arg(&self.store);
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        command
    }

    fn hook(&self, event: &str) -> anyhow::Result<String> {
        let mut hook = self.command("hook").stderr(Stdio::piped()).spawn()?;
        let payload = json!({"hook_event_name": event, "session_id": "bench"}).to_string();
        hook.stdin.take().context("no stdin")?.write_all(payload.as_bytes())?;
        let output = hook.wait_with_output()?;
        ensure!(output.status.success() && output.stderr.is_empty(), "the hook failed: {output:?}");
        Ok(String::from_utf8(output.stdout)?)
    }

    fn idle_hook(&self, event: &str) -> anyhow::Result<()> {
        ensure!(self.hook(event)? == "{}\n", "the inbox was not empty");
        Ok(())
    }

    /// Queues `count` messages through one MCP server, then commits them through the hook.
    fn receive(&self, count: usize) -> anyhow::Result<()> {
        let mut server = self.command("mcp").spawn()?;
        let mut stdin = server.stdin.take().context("no stdin")?;
        let mut responses = BufReader::new(server.stdout.take().context("no stdout")?).lines();
        let mut request = |id: usize, method: &str, params: Value| {
            let request = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
            stdin.write_all(format!("{request}\n").as_bytes())?;
            responses.next().context("the server ended")?.map_err(anyhow::Error::from)
        };
        let client = json!({"name": "bench", "version": "1"});
        let hello =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
        request(0, "initialize", hello)?;
        for id in 1..=count {
            let arguments = json!({"to": "bench", "text": "history"});
            request(id, "tools/call", json!({"name": "send", "arguments": arguments}))?;
        }
        drop(stdin);
        server.wait()?;

        let mut committed = 0;
        while committed < count {
            let delivered = self.hook(PROMPT)?.matches("> history").count();
            ensure!(delivered > 0, "only {committed} of {count} messages arrived");
            committed += delivered;
        }
        Ok(())
    }
}
