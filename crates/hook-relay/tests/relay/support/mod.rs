//! A throw-away store, and ways to run the binary on it.

mod nats_server;
pub(crate) mod proxy;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use hook_relay::Relay;
use serde_json::{Value, json};
use tempfile::TempDir;

pub(crate) use self::nats_server::NatsServer;

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_hook-relay");

/// How long a test waits for what should take a moment.
pub(crate) const PATIENCE: Duration = Duration::from_secs(60);

pub(crate) struct Mesh {
    pub(crate) store: String,
    pub(crate) server: Option<NatsServer>,
    directory: TempDir,
}

impl Mesh {
    pub(crate) fn sqlite() -> Self {
        let directory = tempfile::tempdir().unwrap();
        let store = directory.path().join("relay.db").to_str().unwrap().to_owned();
        Self { store, server: None, directory }
    }

    pub(crate) fn nats() -> Self {
        Self::sqlite().with_server(&[])
    }

    /// Moves to a NATS server that is started in this mesh's directory with `arguments`.
    pub(crate) fn with_server(self, arguments: &[&str]) -> Self {
        let server = NatsServer::start(self.directory(), arguments);
        Self { store: server.url(), server: Some(server), ..self }
    }

    pub(crate) fn directory(&self) -> &Path {
        self.directory.path()
    }

    pub(crate) fn relay(&self, peer: &str) -> Relay {
        Relay::open(self.store.parse().unwrap(), peer.parse().unwrap()).unwrap()
    }

    /// The binary, with a home and a working directory of its own, and no other setting.
    pub(crate) fn bare_command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(BINARY);
        command.args(arguments).env_clear().env("HOME", self.directory());
        command.current_dir(self.directory());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub(crate) fn command(&self, peer: &str, arguments: &[&str]) -> Command {
        let mut command = self.bare_command(arguments);
        command.env("HOOK_RELAY_STORE", &self.store).env("HOOK_RELAY_NAME", peer);
        command
    }

    /// Runs a command that must succeed, and returns its stdout.
    #[track_caller]
    pub(crate) fn run(&self, peer: &str, arguments: &[&str]) -> String {
        succeeds(&mut self.command(peer, arguments), "")
    }

    /// Sends `text` from alice to bob.
    #[track_caller]
    pub(crate) fn send(&self, text: &str) {
        self.run("alice", &["send", "--to", "bob", text]);
    }

    /// Runs bob's hook, and returns the context that it adds.
    #[track_caller]
    pub(crate) fn hook(&self, event: &str) -> String {
        context(&succeeds(&mut self.command("bob", &["hook"]), &payload(event)))
    }

    /// The texts that wait for `peer`.
    #[track_caller]
    pub(crate) fn inbox(&self, peer: &str) -> Vec<String> {
        let inbox: Vec<Value> =
            serde_json::from_str(&self.run(peer, &["inbox", "--format", "json"])).unwrap();
        inbox.iter().map(|message| message["text"].as_str().unwrap().to_owned()).collect()
    }
}

pub(crate) fn payload(event: &str) -> String {
    json!({"hook_event_name": event, "session_id": "s1"}).to_string()
}

/// The context in a hook's reply, which must hold nothing else but word for the user.
#[track_caller]
pub(crate) fn context(reply: &str) -> String {
    let mut reply: Value = serde_json::from_str(reply).unwrap();
    reply.as_object_mut().unwrap().remove("systemMessage");
    if reply == json!({}) {
        return String::new();
    }
    assert_eq!(reply.as_object().unwrap().len(), 1, "{reply}");
    reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap().to_owned()
}

/// The lines of `frame` that peers wrote.
pub(crate) fn quoted(frame: &str) -> Vec<&str> {
    frame.lines().filter_map(|line| line.strip_prefix("> ")).collect()
}

pub(crate) fn spawn(command: &mut Command, stdin: &str) -> Child {
    let mut child = command.spawn().unwrap();
    // A command that has failed already does not read.
    let _ = child.stdin.take().unwrap().write_all(stdin.as_bytes());
    child
}

pub(crate) fn output(command: &mut Command, stdin: &str) -> Output {
    spawn(command, stdin).wait_with_output().unwrap()
}

#[track_caller]
pub(crate) fn succeeds(command: &mut Command, stdin: &str) -> String {
    let output = output(command, stdin);
    assert!(output.status.success(), "{command:?}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// Asserts that `command` ends with `status` and names `cause`, and returns its stderr.
#[track_caller]
pub(crate) fn complains(command: &mut Command, stdin: &str, status: i32, cause: &str) -> String {
    let output = output(command, stdin);
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(status), "{command:?}: {stderr}");
    assert!(stderr.contains(cause), "{command:?}: {stderr}");
    stderr
}

#[track_caller]
pub(crate) fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = attempt() {
            return value;
        }
        assert!(start.elapsed() < PATIENCE, "waited in vain until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub(crate) fn find_program(name: &str) -> Option<PathBuf> {
    let path = std::env::var_os("PATH")?;
    std::env::split_paths(&path).map(|directory| directory.join(name)).find(|file| file.is_file())
}
