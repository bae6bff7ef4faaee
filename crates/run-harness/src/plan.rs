//! A session, fully decided.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use run_script::Entry;
use serde_json::{Map, Value, json};

use crate::journal::{Entries, OWN_HOOK};
use crate::script::Script;
use crate::setup::{Setup, push_group};
use crate::transcript::Firing;

#[derive(Debug, Clone)]
pub(crate) struct Plan {
    pub(crate) setup: Setup,
    pub(crate) script: Script,
    /// The directory below the project in which the harness is started.
    pub(crate) start_in: PathBuf,
    /// Further arguments of the harness.
    pub(crate) arguments: Vec<String>,
    /// Our hooks, as an event map.
    pub(crate) own_hooks: Map<String, Value>,
    pub(crate) answer: Answer,
    /// A question that the MCP server puts to the user before it answers a call.
    pub(crate) elicitation: Option<Value>,
    /// Whether permission prompts are left open until the event has fired.
    pub(crate) holds_prompts: bool,
    /// The event that the session is for.
    pub(crate) target: Option<Target>,
}

/// What an inert shell answers to the shell tool.
#[derive(Debug, Clone)]
pub(crate) struct Answer {
    pub(crate) output: String,
    pub(crate) exit_code: u8,
}

impl Default for Answer {
    fn default() -> Self {
        Self { output: "done\n".to_owned(), exit_code: 0 }
    }
}

/// The events that always get a silent hook of ours, as evidence of what the harness did.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Witnessed {
    pub(crate) start: &'static str,
    pub(crate) before_tool: &'static str,
    pub(crate) after_tool: &'static str,
}

/// The event that a session is for, and how to read what came of it.
#[derive(Debug, Clone)]
pub(crate) struct Target {
    /// The fields that tell its payload from those of the session's other events.
    pub(crate) fields: Map<String, Value>,
    /// The turns before this one only prepare the session.
    pub(crate) first_turn: usize,
    /// The index of the turn that it belongs to.
    pub(crate) turn: usize,
    pub(crate) action: Option<Action>,
    /// How many requests that turn has made once the one after the event is in, if one is due.
    pub(crate) next_request: Option<usize>,
    /// Whether the harness goes on without waiting for the event's hooks.
    pub(crate) detached: bool,
}

/// The evidence that the action behind an event took place.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Action {
    /// The tool call with this index ran.
    ToolRan(usize),
    /// The model's request that was due came.
    PromptSent,
    /// The main agent made no request beyond the script.
    Stopped,
    SubagentStarted,
    /// The subagent made no request after its first.
    SubagentStopped,
    Compacted,
    /// The shell tool was asked to run a command.
    ShellAsked,
    /// The turn's request went to another model than the session's first.
    ModelSwitched,
    /// A hook of ours ran whose command ends with this text.
    OwnHookRan(&'static str),
    /// The tool call with this index has a result with this text in it.
    ToolSaid(usize, &'static str),
}

impl Plan {
    pub(crate) fn new(setup: Setup, script: Script, witnessed: Witnessed) -> Self {
        let mut plan = Self {
            setup,
            script,
            start_in: PathBuf::new(),
            arguments: Vec::new(),
            own_hooks: Map::new(),
            answer: Answer::default(),
            elicitation: None,
            holds_prompts: false,
            target: None,
        };
        for event in [witnessed.start, witnessed.before_tool, witnessed.after_tool] {
            plan.witness(event);
        }
        plan
    }

    /// Makes sure that `event` has a hook of ours.
    pub(crate) fn witness(&mut self, event: &str) {
        if !self.own_hooks.contains_key(event) {
            self.own_hook(event, "", "");
        }
    }

    pub(crate) fn own_hook(&mut self, event: &str, matcher: &str, command: &str) {
        let handler = json!({"type": "command", "command": format!("{OWN_HOOK} {command}")});
        push_group(&mut self.own_hooks, event, json!({"matcher": matcher, "hooks": [handler]}));
    }

    /// Stages a file that the trigger needs, unless the project or the caller has it.
    pub(crate) fn provide(&mut self, path: impl AsRef<Path>, content: &str) {
        if self.setup.content_of(path.as_ref()).is_none() {
            self.replace(path, content);
        }
    }

    /// Stages a file that a tool is to read or edit, unless there is one with `text` in it.
    pub(crate) fn provide_holding(&mut self, path: &Path, text: &str) {
        let content = self.setup.content_of(path);
        let holds = content.is_some_and(|bytes| String::from_utf8_lossy(&bytes).contains(text));
        if !holds && self.setup.can_stage(path) {
            self.replace(path, &format!("{text}\n"));
        }
    }

    /// Stages the files that `patch` applies to.
    pub(crate) fn provide_patched(&mut self, patch: &str) {
        for (file, text) in patched_files(patch) {
            if self.setup.can_stage(file.as_ref()) {
                self.provide(file, &text);
            }
        }
    }

    /// Stages a file that the trigger needs to be just so.
    pub(crate) fn replace(&mut self, path: impl AsRef<Path>, content: &str) {
        self.setup.files.insert(self.setup.original(path.as_ref()), Entry::file(content));
    }

    pub(crate) fn provide_directory(&mut self, path: &Path) {
        let path = self.setup.original(path);
        if !path.is_dir() {
            self.setup.files.insert(path, Entry::Directory);
        }
    }

    pub(crate) fn argue(&mut self, arguments: &[&str]) {
        self.arguments.extend(arguments.iter().map(|&argument| argument.to_owned()));
    }

    /// Puts the turns of `script` before all others, as a preparation for the event.
    pub(crate) fn prepare_with(&mut self, mut script: Script) {
        let (turns, calls) = (script.turns.len(), script.calls().count());
        script.turns.append(&mut self.script.turns);
        self.script = script;
        let target = self.aim();
        target.first_turn += turns;
        target.turn += turns;
        if let Some(Action::ToolRan(call) | Action::ToolSaid(call, _)) = &mut target.action {
            *call += calls;
        }
    }

    /// Ends the session with the event's own turn.
    pub(crate) fn drop_follow_up(&mut self) {
        // Such an action shows only in the turn after its event.
        if matches!(self.aim().action, Some(Action::OwnHookRan(_))) {
            return;
        }
        let turns = self.aim().turn + 1;
        self.script.turns.truncate(turns);
    }

    /// Tells the event from others of its name by a field.
    pub(crate) fn expecting(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.aim().fields.insert(field.to_owned(), value.into());
        self
    }

    pub(crate) fn guarding(mut self, action: Action) -> Self {
        self.aim().action = Some(action);
        self
    }

    /// Says that the harness fires the event in its own time.
    pub(crate) fn detached(mut self) -> Self {
        self.aim().detached = true;
        self
    }

    /// The target of a plan for an event.
    pub(crate) fn aim(&mut self) -> &mut Target {
        self.target.as_mut().expect("the plan is for an event")
    }

    /// The tools of each MCP server that the script calls.
    pub(crate) fn mcp_servers(&self) -> BTreeMap<&str, Vec<&str>> {
        let mut servers = BTreeMap::<_, Vec<_>>::new();
        for (server, tool) in self.script.calls().filter_map(|call| call.mcp()) {
            let tools = servers.entry(server).or_default();
            if !tools.contains(&tool) {
                tools.push(tool);
            }
        }
        servers
    }
}

impl Target {
    /// The first hook that was started for the event, once it has fired.
    pub(crate) fn firing<'a>(&self, entries: &'a Entries) -> Option<&'a Firing> {
        let hooks = entries.hooks.iter().filter(|hook| hook.turn >= self.first_turn);
        hooks.map(|hook| &hook.firing).find(|firing| self.is_met_by(firing))
    }

    /// The event's payload, once it has fired.
    pub(crate) fn payload<'a>(&self, entries: &'a Entries) -> Option<&'a Value> {
        self.firing(entries).map(|firing| &firing.payload)
    }

    fn is_met_by(&self, firing: &Firing) -> bool {
        self.fields.iter().all(|(name, value)| match name.as_str() {
            // Not every payload names its event.
            "hook_event_name" => *value == firing.event,
            _ => firing.payload[name] == *value,
        })
    }
}

/// The files that a patch updates or deletes, each with a text that the patch applies to.
fn patched_files(patch: &str) -> Vec<(&str, String)> {
    let mut files = Vec::<(&str, String)>::new();
    for line in patch.lines() {
        let named =
            ["*** Update File: ", "*** Delete File: "].iter().find_map(|it| line.strip_prefix(it));
        match (named, line.strip_prefix([' ', '-']), files.last_mut()) {
            (Some(file), _, _) => files.push((file, String::new())),
            (None, Some(old_line), Some((_, text))) => text.extend([old_line, "\n"]),
            _ => {}
        }
    }
    files
}

#[cfg(test)]
mod tests {
    use super::patched_files;

    #[test]
    fn a_patch_tells_the_text_that_it_needs() {
        let patch = "*** Begin Patch\n*** Add File: new\n+x\n*** Update File: a.py\n@@\n keep\n-old\n\
                     +new\n*** Delete File: b.py\n*** End Patch\n";
        assert_eq!(
            patched_files(patch),
            [("a.py", "keep\nold\n".to_owned()), ("b.py", String::new())]
        );
    }
}
