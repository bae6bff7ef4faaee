//! A real `nats-server` on loopback.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use super::{eventually, find_program};

pub(crate) struct NatsServer {
    directory: PathBuf,
    arguments: Vec<String>,
    port: String,
    process: Option<Child>,
}

impl NatsServer {
    pub(crate) fn program() -> Option<PathBuf> {
        let named = std::env::var_os("HOOKPROOF_NATS_SERVER").map(PathBuf::from);
        named.or_else(|| find_program("nats-server"))
    }

    pub(super) fn start(directory: &Path, arguments: &[&str]) -> Self {
        let arguments = arguments.iter().map(ToString::to_string).collect();
        let any_port = "-1".to_owned();
        let mut server =
            Self { directory: directory.into(), arguments, port: any_port, process: None };
        server.resume();
        server
    }

    pub(super) fn url(&self) -> String {
        format!("nats://127.0.0.1:{}", self.port)
    }

    /// Kills the server without warning.
    pub(crate) fn kill(&mut self) {
        if let Some(mut process) = self.process.take() {
            process.kill().unwrap();
            process.wait().unwrap();
        }
    }

    /// Starts the server on the port and the data that it had.
    pub(crate) fn resume(&mut self) {
        self.port = eventually("the server listens", || {
            // It ends at once if a client's socket happens to have its port.
            if self.process.as_mut().is_none_or(|process| process.try_wait().unwrap().is_some()) {
                self.process = Some(self.spawn());
            }
            self.announced_port()
        });
    }

    fn spawn(&self) -> Child {
        Command::new(Self::program().unwrap())
            .args(["--addr", "127.0.0.1", "--port", &self.port, "--jetstream"])
            .args(["--store_dir", ".", "--ports_file_dir", "."])
            .args(&self.arguments)
            .current_dir(&self.directory)
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    }

    fn announced_port(&self) -> Option<String> {
        let name = Self::program()?.file_name()?.to_str()?.to_owned();
        let file = self.directory.join(format!("{name}_{}.ports", self.process.as_ref()?.id()));
        let ports: Value = serde_json::from_slice(&std::fs::read(file).ok()?).ok()?;
        Some(ports["nats"][0].as_str()?.rsplit_once(':')?.1.to_owned())
    }
}

impl Drop for NatsServer {
    fn drop(&mut self) {
        self.kill();
    }
}
