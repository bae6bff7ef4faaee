//! Reads the journal of a session as a transcript and an outcome.

use serde_json::Value;

use crate::driver::{Driver, ResultKind, ToolResult};
use crate::journal::{Entries, Started, is_own};
use crate::plan::{Action, Plan, Target};
use crate::script::{Call, SHELL_TOOL};
use crate::transcript::{Firing, Outcome, Purpose, ToolCall, Transcript};

pub(crate) struct Reading<'a> {
    pub(crate) driver: &'static dyn Driver,
    pub(crate) plan: &'a Plan,
    pub(crate) entries: Entries,
}

impl Reading<'_> {
    pub(crate) fn into_transcript(self) -> Transcript {
        let started = self.entries.hooks.iter().chain(self.untapped());
        let hooks = started.map(|hook| &hook.firing).filter(|it| !is_own(it)).cloned().collect();
        let tools = (0..self.entries.calls.len()).map(|index| self.tool_call(index)).collect();
        Transcript { hooks, tools, requests: self.entries.requests, stderr: self.entries.stderr }
    }

    /// What came of the event, or `None` if it did not fire although other events did.
    pub(crate) fn into_outcome(self, target: &Target) -> Option<Outcome> {
        let payload = target.payload(&self.entries).cloned();
        if payload.is_none() && !self.entries.hooks.is_empty() {
            return None;
        }
        let requests = self.entries.count_requests(target.turn, Purpose::Main);
        let turn_halted = target.next_request.is_some_and(|due| requests < due);
        let action_happened = target.action.as_ref().map(|action| self.happened(action, target));
        let (final_input, refused_by_harness) = match target.action {
            Some(Action::ToolRan(index)) => {
                (self.rewritten(index), self.is(index, ResultKind::Refused))
            }
            _ => (None, false),
        };
        let hooks = target.firing(&self.entries).map(|it| self.firings_beside(it, target));
        let hooks = hooks.unwrap_or_default();
        let transcript = self.into_transcript();
        Some(Outcome {
            payload,
            hooks,
            action_happened,
            refused_by_harness,
            turn_halted,
            final_input,
            transcript,
        })
    }

    /// The first tool that the script calls and the harness does not have.
    pub(crate) fn unknown_tool(&self) -> Option<&str> {
        let index =
            (0..self.entries.calls.len()).find(|&index| self.is(index, ResultKind::UnknownTool))?;
        Some(&self.entries.calls[index].call.tool)
    }

    /// The prompt of the first turn that asked for more replies than it has.
    pub(crate) fn overrun_prompt(&self) -> Option<&str> {
        let mut turns = self.plan.script.turns.iter().enumerate();
        let (_, turn) = turns.find(|(index, turn)| {
            self.entries.count_requests(*index, Purpose::Main) > turn.expected_requests()
        })?;
        Some(&turn.prompt)
    }

    /// What the model was told of the last tool call.
    pub(crate) fn last_result(&self) -> Option<String> {
        Some(self.result(self.entries.calls.len().checked_sub(1)?)?.text)
    }

    fn happened(&self, action: &Action, target: &Target) -> bool {
        let count = |purpose| self.entries.count_requests(target.turn, purpose);
        match *action {
            Action::ToolRan(index) => self.ran(index),
            Action::PromptSent => count(Purpose::Main) > 0,
            Action::Stopped => {
                count(Purpose::Main) <= self.plan.script.turns[target.turn].expected_requests()
            }
            Action::SubagentStarted => count(Purpose::Subagent) > 0,
            Action::SubagentStopped => count(Purpose::Subagent) <= 1,
            Action::Compacted => count(Purpose::Compaction) > 0,
            Action::ShellAsked => self.entries.shell_commands > 0,
            Action::ModelSwitched => {
                let models = self.entries.requests.iter().filter(|it| it.purpose == Purpose::Main);
                let models: Vec<_> = models.map(|request| &request.body["model"]).collect();
                models.first() != models.last()
            }
            Action::OwnHookRan(end) => {
                let mut own =
                    self.entries.hooks.iter().map(|hook| &hook.firing).filter(|it| is_own(it));
                own.any(|firing| firing.command.as_deref().is_some_and(|it| it.ends_with(end)))
            }
            Action::ToolSaid(index, text) => {
                self.result(index).is_some_and(|result| result.text.contains(text))
            }
        }
    }

    fn tool_call(&self, index: usize) -> ToolCall {
        let call = &self.entries.calls[index].call;
        ToolCall {
            tool: call.tool.clone(),
            input: call.input.clone(),
            ran: self.ran(index),
            final_input: self.rewritten(index),
            result: self.result(index).map(|result| result.text),
        }
    }

    fn ran(&self, index: usize) -> bool {
        let Some(issued) = self.entries.calls.get(index) else { return false };
        let is_shell = self.is_same_tool(&issued.call.tool, SHELL_TOOL);
        // With a real shell, Copilot CLI runs the command without telling the stand-in.
        let is_always_served = is_shell && self.plan.setup.shell == crate::Shell::Inert;
        if is_always_served || issued.call.mcp().is_some() || (is_shell && issued.served) {
            return issued.served;
        }
        self.witnessed_input(index, self.driver.witnessed().after_tool).is_some()
            || self.is(index, ResultKind::Success)
    }

    /// Compares what hooks see before and after, since a harness may complete an input by itself.
    fn rewritten(&self, index: usize) -> Option<Value> {
        let events = self.driver.witnessed();
        let before = self.witnessed_input(index, events.before_tool)?;
        self.witnessed_input(index, events.after_tool).filter(|after| *after != before)
    }

    fn witnessed_input(&self, index: usize, event: &str) -> Option<Value> {
        let tool = &self.entries.calls.get(index)?.call.tool;
        let during = self.entries.hooks.iter().filter(|hook| hook.call == Some(index));
        let own = during.map(|hook| &hook.firing).filter(|it| is_own(it) && it.event == event);
        let mut calls = own.filter_map(|firing| Call::in_payload(&firing.payload));
        calls.find(|call| self.is_same_tool(&call.tool, tool)).map(|call| call.input)
    }

    fn is_same_tool(&self, one: &str, other: &str) -> bool {
        self.driver.model_name(one) == self.driver.model_name(other)
    }

    fn is(&self, index: usize, kind: ResultKind) -> bool {
        self.result(index).is_some_and(|result| result.kind == kind)
    }

    fn result(&self, index: usize) -> Option<ToolResult> {
        let id = &self.entries.calls.get(index)?.id;
        self.entries
            .requests
            .iter()
            .find_map(|request| self.driver.api().tool_result(&request.body, id))
    }

    /// The hooks that were started with `first`. Those whose payload is not known count by event
    /// and turn.
    fn firings_beside(&self, first: &Firing, target: &Target) -> Vec<Firing> {
        let tapped = self.entries.hooks.iter().map(|hook| &hook.firing);
        let mut firings: Vec<_> =
            tapped.filter(|it| self.driver.is_same_occasion(it, first)).cloned().collect();
        for hook in self.untapped() {
            let is_in_turn = (target.first_turn..=target.turn).contains(&hook.turn);
            if is_in_turn && hook.firing.event == first.event {
                firings.push(Firing { payload: first.payload.clone(), ..hook.firing.clone() });
            }
        }
        firings.retain(|firing| !is_own(firing));
        firings
    }

    /// The hooks that the harness reports and that did not come through the stand-in shell.
    fn untapped(&self) -> Vec<&Started> {
        let mut reported: Vec<_> = self.entries.reported_hooks.iter().collect();
        let mut tapped: Vec<_> = self.entries.hooks.iter().collect();
        // A report can come a turn late, or word the output its own way, so the match loosens.
        let alike: [fn(&Started, &Started) -> bool; 3] = [
            |a, b| a.turn == b.turn && same_output(&a.firing, &b.firing),
            |a, b| same_output(&a.firing, &b.firing),
            |_, _| true,
        ];
        for alike in alike {
            tapped.retain(|hook| {
                let is_twin =
                    |it: &&Started| it.firing.event == hook.firing.event && alike(hook, it);
                reported.iter().position(is_twin).map(|index| reported.remove(index)).is_none()
            });
        }
        reported
    }
}

fn same_output(a: &Firing, b: &Firing) -> bool {
    (&a.stdout, &a.stderr) == (&b.stdout, &b.stderr)
}
