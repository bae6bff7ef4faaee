//! `hook-relay mcp`, with the official client and with a bare one that can misbehave.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Write};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};

use serde_json::{Value, json};

use crate::support::{BINARY, Mesh, PATIENCE, eventually, find_program, quoted, succeeds};

pub(crate) fn cases() -> crate::StoreCases {
    crate::cases![
        the_inbox_tool_commits_what_it_returned_unless_it_peeks,
        a_response_that_cannot_be_written_commits_nothing,
        a_held_mention_wakes_first_and_survives_the_server,
        only_a_client_that_listens_is_woken,
        a_tool_names_the_mistakes_of_its_caller,
    ]
}

pub(crate) fn sdk_cases() -> crate::Cases {
    crate::cases![the_official_client_completes_the_handshake_and_is_woken]
}

/// The directory into which npm has installed the TypeScript SDK.
pub(crate) fn sdk() -> Option<PathBuf> {
    find_program("node").and(std::env::var_os("HOOKPROOF_MCP_SDK")).map(PathBuf::from)
}

/// A client of bob's server.
pub(crate) struct Client {
    server: Child,
    /// Our end of its stdout. Unlike a pipe, it can be shut while other tests fork.
    socket: UnixStream,
    incoming: Receiver<Value>,
    wakes: VecDeque<Value>,
    requests: u64,
}

impl Client {
    pub(crate) fn connect(mesh: &Mesh, listens: bool) -> Self {
        let (socket, stdout) = UnixStream::pair().unwrap();
        let mut command = mesh.command("bob", &["mcp"]);
        let server = command.stdout(OwnedFd::from(stdout)).stderr(Stdio::null()).spawn().unwrap();
        let stdout = BufReader::new(socket.try_clone().unwrap());
        let (sender, incoming) = mpsc::channel();
        std::thread::spawn(move || {
            let lines = stdout.lines().map_while(Result::ok);
            lines.map_while(|line| line.parse().ok()).try_for_each(|message| sender.send(message))
        });
        let mut client = Self { server, socket, incoming, wakes: VecDeque::new(), requests: 0 };
        let experimental = if listens { json!({"claude/channel": {}}) } else { json!({}) };
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {"experimental": experimental},
                           "clientInfo": {"name": "test", "version": "1"}});
        client.request("initialize", &hello);
        client.write(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        client
    }

    fn write(&mut self, message: &Value) {
        writeln!(self.server.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    fn ask(&mut self, method: &str, params: &Value) {
        self.requests += 1;
        self.write(
            &json!({"jsonrpc": "2.0", "id": self.requests, "method": method, "params": params}),
        );
    }

    fn request(&mut self, method: &str, params: &Value) -> Value {
        self.ask(method, params);
        loop {
            let message = self.incoming.recv_timeout(PATIENCE).unwrap();
            if message["id"] == self.requests {
                return message["result"].clone();
            }
            self.wakes.push_back(message);
        }
    }

    pub(crate) fn call(&mut self, tool: &str, arguments: &Value) -> Result<String, String> {
        let result = self.request("tools/call", &json!({"name": tool, "arguments": arguments}));
        let text = result["content"][0]["text"].as_str().unwrap().to_owned();
        if result["isError"] == true { Err(text) } else { Ok(text) }
    }

    pub(crate) fn next_wake(&mut self) -> Value {
        let wake =
            self.wakes.pop_front().or_else(|| self.incoming.recv_timeout(PATIENCE).ok()).unwrap();
        assert_eq!(wake["method"], "notifications/claude/channel");
        wake["params"].clone()
    }

    /// Closes the server's stdin and waits until it has ended.
    pub(crate) fn close(&mut self) {
        drop(self.server.stdin.take());
        eventually("the server ends", || self.server.try_wait().unwrap());
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.server.kill();
        self.server.wait().unwrap();
    }
}

fn the_inbox_tool_commits_what_it_returned_unless_it_peeks(mesh: &mut Mesh) {
    let large = "a".repeat(9000);
    let texts = ["first", &large, &large];
    for text in texts {
        mesh.send(text);
    }
    let mut client = Client::connect(mesh, false);
    assert_eq!(quoted(&client.call("inbox", &json!({"peek": true})).unwrap()), texts[..2]);
    assert_eq!(mesh.inbox("bob"), texts);

    let frame = client.call("inbox", &json!({})).unwrap();
    assert!(quoted(&frame) == texts[..2] && frame.contains("possible repeat"));
    client.close();
    assert_eq!(mesh.inbox("bob"), texts[2..]);
}

fn a_response_that_cannot_be_written_commits_nothing(mesh: &mut Mesh) {
    mesh.send("hello");
    let mut client = Client::connect(mesh, false);
    client.socket.shutdown(Shutdown::Read).unwrap();
    client.ask("tools/call", &json!({"name": "inbox", "arguments": {}}));
    let bob = mesh.relay("bob");
    eventually("the message is surfaced", || bob.inbox().unwrap()[0].is_repeat().then_some(()));
    client.close();
    assert_eq!(mesh.inbox("bob"), ["hello"]);
}

fn a_held_mention_wakes_first_and_survives_the_server(mesh: &mut Mesh) {
    Client::connect(mesh, false).call("set_attention", &json!({"mode": "focus"})).unwrap();
    mesh.run("carol", &["send", "--channel", "ops", "--mention", "bob", "the body"]);
    mesh.send("direct");
    let mut client = Client::connect(mesh, true);
    let wake = client.next_wake();
    let meta = json!({"kind": "channel", "from": "carol", "channel": "ops", "mentioned": "true"});
    assert_eq!(wake["meta"], meta);
    assert!(!wake.to_string().contains("the body"));

    assert_eq!(quoted(&mesh.hook("UserPromptSubmit")), ["direct"]);
    assert_eq!(quoted(&client.call("inbox", &json!({})).unwrap()), ["the body"]);
}

fn only_a_client_that_listens_is_woken(mesh: &mut Mesh) {
    let mut deaf = Client::connect(mesh, false);
    let mut listening = Client::connect(mesh, true);
    for _ in 0..3 {
        mesh.send("hello");
        listening.next_wake();
    }
    deaf.call("peers", &json!({})).unwrap();
    assert!(deaf.wakes.is_empty());
}

fn a_tool_names_the_mistakes_of_its_caller(mesh: &mut Mesh) {
    let mut client = Client::connect(mesh, false);
    for (arguments, cause) in [
        (json!({"to": "a b", "text": "hi"}), "`to`: a name has"),
        (json!({"to": "carol", "channel": "ops", "text": "hi"}), "give either"),
        (json!({"channel": "ops", "text": "hi"}), "nobody else listens"),
        (json!({"to": "carol", "text": "a".repeat(9001)}), "too large"),
    ] {
        assert!(client.call("send", &arguments).unwrap_err().contains(cause), "{cause}");
    }
    assert!(mesh.inbox("carol").is_empty());
    assert!(client.call("leave", &json!({"channel": "ops"})).unwrap().contains("not in"));
    let receipt = client.call("send", &json!({"to": "carlo", "text": "hi"})).unwrap();
    assert!(receipt.contains("No session has run as carlo"), "{receipt}");
}

fn the_official_client_completes_the_handshake_and_is_woken() {
    let mesh = Mesh::sqlite();
    let mut node = Command::new("node");
    node.args(["--input-type=module", "-", BINARY, &mesh.store]).current_dir(sdk().unwrap());
    node.stdin(Stdio::piped()).stdout(Stdio::piped());
    let seen: Value = succeeds(&mut node, include_str!("mcp_client.mjs")).parse().unwrap();

    assert_eq!(seen["experimental"], json!({"claude/channel": {}}));
    assert_eq!(
        seen["tools"],
        json!(["history", "inbox", "join", "leave", "peers", "role", "send", "set_attention"])
    );
    assert_eq!(seen["wake"]["method"], "notifications/claude/channel");
    assert_eq!(quoted(seen["inbox"].as_str().unwrap()), ["wake up"]);
    assert!(mesh.inbox("bob").is_empty());
}
