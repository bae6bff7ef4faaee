//! Making recordings: what scripted hooks print, and what the harness then does.
//!
//! A recording is one JSON object with the `event`, the `payload` that it is fired with, the
//! scripted `hooks`, what to `assume`, and what was `observed`. [`Harness::record`] describes
//! the fields.

mod hook;

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize, de};
use serde_json::Value;

use self::hook::ScriptedHook;
use crate::error::Error;
use crate::harness::Harness;
use crate::script::SHELL_TOOL;
use crate::setup::{Permission, Setup};
use crate::transcript::{Outcome, Transcript};

/// Starts each of the words by which a hook's text is recognised in the model's requests.
const MARKER: &str = "MK_";

/// The time for a hook in the background to be started and heard, besides its own sleep.
const ASYNC_SLACK: Duration = Duration::from_millis(400);

/// What a harness did with scripted hooks.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Observed {
    /// For each hook, whether it was started.
    pub ran: Vec<bool>,
    /// The markers, such as `MK_CTX` or `MK_ERR_2`, that were in any request to the model.
    pub model_saw: BTreeSet<String>,
    /// Whether the action that the event guards took place, if it guards one.
    pub action_happened: Option<bool>,
    /// Whether the model request that should have followed was not made.
    pub turn_halted: bool,
    /// The input that the tool ran with, if a hook rewrote it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub final_input: Option<Value>,
}

#[derive(Debug, Deserialize)]
struct Inputs {
    event: String,
    payload: serde_json::Map<String, Value>,
    hooks: Vec<ScriptedHook>,
    #[serde(default)]
    assume: Assumptions,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Assumptions {
    permission: Option<Assumed>,
    vetoed_by_other_hook: bool,
    project_dir: Option<String>,
    home: Option<String>,
    code_mode: bool,
    async_in_time: Option<bool>,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Assumed {
    Allowed,
    Unanswered,
    Approved,
}

impl Harness {
    /// Runs the inputs of a recording, and returns what is observed now.
    ///
    /// The shell is inert, so no command in a recording is ever run. On `FileChanged` the file is
    /// watched for the recording; in a real session only a matcher that names it does that.
    ///
    /// ```no_run
    /// use run_harness::Harness;
    /// use serde_json::json;
    ///
    /// let hook = json!({"exit": 2, "stderr": "MK_ERR"});
    /// let recording = json!({"event": "Stop", "payload": {}, "hooks": [hook]});
    /// assert!(Harness::locate("codex")?.record(&recording)?.model_saw.contains("MK_ERR"));
    /// # Ok::<(), run_harness::Error>(())
    /// ```
    ///
    /// # The format of a recording
    ///
    /// | Field | Meaning |
    /// | --- | --- |
    /// | `id`, `family` | Labels. They are never inputs. |
    /// | `event`, `payload` | The event, as [`fire`](Self::fire) takes it. `/project` and `/home/user` stand for the session's directories. |
    /// | `hooks` | The hooks, each in its own matcher group. A hook acts once, on that event. |
    /// | `assume` | What else the outcome depends on. |
    /// | `observed` | What the harness did up to the end of the next turn, as [`Observed`]. It may have a `note`, which is dropped when the recording changes. |
    ///
    /// | Key of a hook | Meaning |
    /// | --- | --- |
    /// | `stdout`, `stderr` | What it prints. Put a marker in each text: `MK_`, capital letters, and optionally `_` and a number. |
    /// | `background`, `detached` | Seconds for which it leaves a child that holds its output open, or one that does not. |
    /// | `sleep` | Seconds that it then waits. |
    /// | `signal`, `exit` | The signal that it dies of, or else its exit code. |
    /// | `same_command_as` | The index of a hook with the same command line. All others differ. |
    /// | `matcher` | Its group's matcher. |
    /// | Any other | An option of its handler, such as `if`, `timeout`, `async` or `onFailure`. |
    ///
    /// | Key of `assume` | Meaning |
    /// | --- | --- |
    /// | `permission` | `allowed` (the default): a rule allows the tool. `unanswered`: none does, and prompts are refused. `approved`: prompts are approved after the hooks. |
    /// | `vetoed_by_other_hook` | A hook that is not listed stops the call. |
    /// | `project_dir`, `home` | The roots of the paths in the payload and in conditions. |
    /// | `code_mode` | Codex's model calls the tool from JavaScript. |
    /// | `async_in_time` | `false`: the session ends without waiting for a hook in the background. |
    ///
    /// # Errors
    ///
    /// The line is not shaped like a recording, or [`fire`](Self::fire) fails.
    pub fn record(&self, recording: &Value) -> Result<Observed, Error> {
        let mut inputs = Inputs::read(recording).map_err(Error::BadRecording)?;
        let (setup, _scratch) = inputs.setup().resolve()?;
        inputs.relocate(setup.directory());
        inputs.payload.insert("hook_event_name".to_owned(), inputs.event.clone().into());

        let mut plan = self.plan(setup, &Value::Object(inputs.payload.clone()))?;
        let commands = hook::install(&inputs.hooks, &inputs.event, &mut plan);
        if inputs.assume.vetoed_by_other_hook {
            plan.own_hook(&inputs.event, "", "echo Vetoed. >&2; exit 2");
            plan.aim().action = None;
        }
        if inputs.hooks.iter().all(ScriptedHook::is_mute) {
            plan.drop_follow_up();
        }
        Ok(observe(self.fire_planned(&plan)?, &commands))
    }
}

impl Inputs {
    fn read(recording: &Value) -> serde_json::Result<Self> {
        let inputs = Self::deserialize(recording)?;
        let mut shared = inputs.hooks.iter().filter_map(|hook| hook.same_command_as);
        match shared.find(|&index| index >= inputs.hooks.len()) {
            Some(index) => {
                Err(de::Error::custom(format!("`same_command_as` names no hook {index}")))
            }
            None => Ok(inputs),
        }
    }

    fn setup(&self) -> Setup {
        let permission = match self.assume.permission {
            None | Some(Assumed::Allowed) => Permission::Allowed,
            Some(Assumed::Unanswered) => Permission::Unanswered,
            Some(Assumed::Approved) => Permission::Approved,
        };
        let in_background = self.hooks.iter().filter(|hook| hook.may_be_async());
        let linger = in_background.map(|hook| hook.sleep() + ASYNC_SLACK).max();
        let linger = linger.filter(|_| self.assume.async_in_time != Some(false));
        let setup = Setup { code_mode: self.assume.code_mode, ..Setup::new() };
        setup.permission(permission).linger(linger.unwrap_or_default())
    }

    /// Moves the paths in the payload and the conditions to where the project and the home now are.
    fn relocate(&mut self, project: &Path) {
        if self.payload.get("tool_name").is_some_and(|tool| tool == SHELL_TOOL) {
            return;
        }
        let recorded_project = self.assume.project_dir.as_deref().unwrap_or("/project");
        let recorded_home = self.assume.home.as_deref().unwrap_or("/home/user");
        let home = run_script::confined_home();
        let relocate = |path: &str| {
            [(recorded_project, project), (recorded_home, &home)].iter().find_map(|(from, to)| {
                let rest = path
                    .strip_prefix(from)
                    .filter(|rest| rest.is_empty() || rest.starts_with(['/', '*', ')']))?;
                Some(format!("{}{rest}", to.display()))
            })
        };
        self.payload.values_mut().for_each(|value| relocate_strings(value, &relocate));
        for hook in &mut self.hooks {
            hook.relocate_condition(&relocate);
        }
    }
}

fn relocate_strings(value: &mut Value, relocate: &impl Fn(&str) -> Option<String>) {
    match value {
        Value::String(text) => *text = relocate(text).unwrap_or_else(|| text.clone()),
        Value::Array(items) => items.iter_mut().for_each(|item| relocate_strings(item, relocate)),
        Value::Object(fields) => {
            fields.values_mut().for_each(|item| relocate_strings(item, relocate));
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

fn observe(outcome: Outcome, commands: &[String]) -> Observed {
    let mut started: Vec<_> =
        outcome.hooks.iter().filter_map(|hook| hook.command.as_ref()).collect();
    // Hooks that share a command line cannot be told apart, so each start counts for one of them.
    let ran = commands.iter().map(|command| {
        let start = started.iter().position(|started| *started == command);
        start.map(|index| started.swap_remove(index)).is_some()
    });
    Observed {
        ran: ran.collect(),
        model_saw: seen_markers(&outcome.transcript),
        action_happened: outcome.action_happened,
        turn_halted: outcome.turn_halted,
        final_input: outcome.final_input,
    }
}

fn seen_markers(transcript: &Transcript) -> BTreeSet<String> {
    transcript.requests.iter().flat_map(|request| markers(&request.text())).collect()
}

/// The markers in a text: `MK_`, capital letters, and optionally `_` and a number.
pub fn markers(text: &str) -> BTreeSet<String> {
    let run_of = |text: &str, class: fn(&u8) -> bool| text.bytes().take_while(class).count();
    let marker_at = |(start, _)| {
        let rest = &text[start + MARKER.len()..];
        let letters = run_of(rest, u8::is_ascii_uppercase);
        let digits =
            rest[letters..].strip_prefix('_').map_or(0, |it| run_of(it, u8::is_ascii_digit));
        let length = letters + if digits > 0 { 1 + digits } else { 0 };
        (letters > 0).then(|| format!("{MARKER}{}", &rest[..length]))
    };
    text.match_indices(MARKER).filter_map(marker_at).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_shared_command_must_be_that_of_a_hook() {
        let recording = |index| {
            json!({
                "event": "Stop",
                "payload": {},
                "hooks": [{}, {"same_command_as": index}],
            })
        };
        assert!(Inputs::read(&recording(0)).is_ok());
        let error = Inputs::read(&recording(2)).unwrap_err();
        assert_eq!(error.to_string(), "`same_command_as` names no hook 2");
    }

    #[test]
    fn a_marker_ends_after_its_letters_or_its_number() {
        let found = markers("MK_CTX_12x, éMK_ERR_ MK_ MK_low MK_OUTé");
        assert_eq!(Vec::from_iter(found), ["MK_CTX_12", "MK_ERR", "MK_OUT"]);
    }
}
