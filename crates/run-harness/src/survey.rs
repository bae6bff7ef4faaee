//! Asking a running harness which hooks it has loaded.
//!
//! An answer takes milliseconds where a start takes most of a second, so one harness is kept
//! running while the config under it is rewritten.

use std::path::Path;

use serde_json::Value;

use crate::console::{Console, Gone, quote};
use crate::journal::is_own_command;
use crate::session::Session;
use crate::stage;

/// The line with which the shell reports that the harness has ended.
const ENDED: &str = "hookproof-ended";

/// What a harness says of its config.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Listing {
    /// The hooks that it has loaded.
    pub hooks: Vec<ListedHook>,
    /// What it has against the config, in its own words.
    pub errors: Vec<String>,
    /// The tools that it offers the model, once it has had a prompt.
    pub tools: Vec<String>,
    /// Whether a plugin needs another, which this session does not have.
    pub lacks_plugin: bool,
}

/// A hook that a harness has loaded.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ListedHook {
    /// Its event, in the spelling of the list.
    pub event: String,
    /// Its command and arguments, its URL or its prompt, as the harness shows them.
    pub text: String,
    /// Whether no setting has turned it off.
    pub is_enabled: bool,
}

/// The harness has ended, and can answer no more.
#[derive(Debug, thiserror::Error)]
#[error("the harness has ended")]
pub struct Ended(pub(crate) Gone);

/// How to ask one kind of harness.
pub(crate) trait Inspector {
    /// Makes the harness read its config again, and returns what it has loaded.
    fn list(&mut self, link: &mut Link<'_>) -> Result<Listing, Gone>;

    /// Takes the harness through a turn, if that can change its list.
    fn prompt(&mut self, _: &mut Link<'_>, _prompt: &str) -> Result<(), Gone> {
        Ok(())
    }

    /// The config with its defaults filled in, if the harness can show that.
    fn effective_config(&mut self, _: &mut Link<'_>) -> Result<Value, Gone> {
        Ok(Value::Null)
    }
}

/// A confined harness that answers questions about its config. It starts at the first question.
pub struct Survey<'a> {
    pub(crate) link: Link<'a>,
    pub(crate) inspector: Box<dyn Inspector>,
}

impl Survey<'_> {
    /// Writes a file in the session's private view. A relative path is in the project.
    ///
    /// # Errors
    ///
    /// The session has ended.
    pub fn write(&mut self, path: impl AsRef<Path>, text: &str) -> Result<(), Ended> {
        let path = Path::new(".").join(path);
        let (folder, file) = (quote(path.parent().unwrap_or(&path)), quote(&path));
        let line =
            format!("[ -d {folder} ] || mkdir -p {folder}; printf %s {} >{file}", quote(text));
        self.link.console.send(&line).map_err(Ended)
    }

    /// What the harness loads from the files as they are now.
    ///
    /// # Errors
    ///
    /// The session has ended.
    pub fn list(&mut self) -> Result<Listing, Ended> {
        let mut listing = self.inspector.list(&mut self.link).map_err(Ended)?;
        listing.hooks.retain(|hook| !is_own_command(&hook.text));
        Ok(listing)
    }

    /// Sends a prompt, after which a list has the tools, and the hooks of a skill that it invokes.
    ///
    /// # Errors
    ///
    /// The session has ended.
    pub fn prompt(&mut self, prompt: &str) -> Result<(), Ended> {
        self.inspector.prompt(&mut self.link, prompt).map_err(Ended)
    }

    /// The config with every key that the harness knows, or `null` if it does not show that.
    ///
    /// # Errors
    ///
    /// The session has ended.
    pub fn effective_config(&mut self) -> Result<Value, Ended> {
        self.inspector.effective_config(&mut self.link).map_err(Ended)
    }
}

impl std::fmt::Debug for Survey<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Survey").finish_non_exhaustive()
    }
}

/// The way to a harness that runs behind the console's shell, which so stays free to write files.
pub(crate) struct Link<'a> {
    pub(crate) session: &'a Session<'a>,
    pub(crate) console: &'a mut Console,
    pub(crate) is_running: bool,
}

impl Link<'_> {
    /// Starts `command`, which reads and writes one JSON value a line.
    pub(crate) fn start(&mut self, command: &str) -> Result<(), Gone> {
        let pipe = quote(stage::private("requests"));
        self.console.succeed(&format!("[ -p {pipe} ] || mkfifo {pipe}"))?;
        self.is_running = true;
        self.console.send(&format!("{{ {command} <{pipe}; echo; echo {ENDED}; }} & exec 3>{pipe}"))
    }

    /// Closes the harness's input, and waits for its end.
    pub(crate) fn stop(&mut self) -> Result<(), Gone> {
        self.is_running = false;
        self.console.succeed("exec 3>&-; wait")
    }

    pub(crate) fn send(&mut self, message: &Value) -> Result<(), Gone> {
        self.console.send(&format!("printf '%s\\n' {} >&3", quote(message.to_string())))
    }

    pub(crate) fn receive(&mut self) -> Result<Value, Gone> {
        let line = self.console.receive()?;
        if line.trim_end() == ENDED {
            return Err(Gone { status: Some(1) });
        }
        Ok(serde_json::from_str(&line).unwrap_or_default())
    }
}

/// The items of `array`, or none if it is something else.
pub(crate) fn items(array: &Value) -> &[Value] {
    array.as_array().map_or(&[], Vec::as_slice)
}

pub(crate) fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}
