//! What a trace suggests that a hook assumes about its event.

use std::collections::BTreeSet;

use adapters::vocabulary::{Fact, Role, ToolKind};
use hook_protocol::HookInput;
use serde_json::Value;

use super::{Planner, TrialId};
use crate::assumption::{Assumption, Sought, TranscriptForm};
use crate::inputs::last_key;
use crate::lab::LabError;
use crate::text::{contains_any, is_among};
use crate::trace::{Start, jq_paths};
use crate::trial::Trial;

impl Planner<'_> {
    /// The assumptions that the trial `id` suggests. Those of the first set go together.
    pub(super) fn assumption_sets(&self, id: TrialId) -> Vec<Vec<Assumption>> {
        let trial = self.trial(id);
        let mut together = self.absent_names(trial);
        together.extend(self.other_values(trial));
        together.extend(self.other_forms(trial));
        let mut sets = vec![Vec::from_iter(together)];
        let field = self.bench.hook.harness.field(Fact::Transcript, trial.event());
        if field.is_some_and(|field| self.code.mentions(last_key(field))) {
            let mut errors = trial.trace.raised.iter().map(|raised| raised.message.as_str());
            let is_parsed_whole = errors
                .any(|it| contains_any(it, "Extra data|after JSON|in JSON at"))
                || self.code.text.contains("'.[");
            let forms = if is_parsed_whole {
                &[TranscriptForm::Array][..]
            } else {
                &[TranscriptForm::FlatText, TranscriptForm::Flat]
            };
            sets.extend(forms.iter().map(|form| vec![Assumption::Transcript(*form)]));
        }
        sets
    }

    /// The trial `id` again, with the fields that the hook went on to seek inside an assumed one.
    pub(super) fn assume_inner_fields(
        &mut self,
        id: TrialId,
        control: TrialId,
    ) -> Result<TrialId, LabError> {
        let trial = self.trial(id);
        let assumed = &trial.experiment.assumptions;
        let is_inner = |inner: &Assumption| {
            assumed.iter().any(|outer| match (outer, inner) {
                (Assumption::Field(_, outer), Assumption::Field(_, inner)) => {
                    inner.starts_with(&format!("{outer}."))
                }
                _ => false,
            })
        };
        let mut experiment = trial.experiment.clone();
        experiment.assumptions.extend(self.absent_names(trial).into_iter().filter(is_inner));
        self.run(&experiment, Some(control))
    }

    /// The fields and variables in which the hook looked for a fact in vain.
    pub(super) fn absent_names(&self, trial: &Trial) -> BTreeSet<Assumption> {
        let (hook, event, trace) = (self.bench.hook, trial.event(), &trial.trace);
        let on_tool = hook.is_about_tools();
        let has_read = |fact| {
            let field = hook.harness.field(fact, event);
            trace.fields.iter().any(|(_, path, _)| Some(path.as_str()) == field)
        };
        let mut absent: Vec<_> =
            trace.fields.iter().filter(|it| !it.2).map(|(_, path, _)| path.clone()).collect();
        // Without a probe, any key of the script may be looked up in the event or its input.
        if trace.fields.is_empty() && self.reads_event() {
            let input = hook.harness.field(Fact::Input, event);
            for key in self.code.keys().filter(|key| event.get(key).is_none()) {
                if event.tool_input().is_none_or(|it| it.get(key).is_none()) {
                    absent.extend(input.map(|input| format!("{input}.{key}")));
                    absent.push(key.to_owned());
                }
            }
        }
        let mut assumptions = BTreeSet::new();
        for path in absent {
            // What a failed tool printed is its error.
            let is_error = hook.role() == Some(Role::AfterFailedTool)
                && is_among(last_key(&path), "error stderr error_message tool_error");
            let output = is_error.then_some(Sought::Fact(Fact::Output));
            match output.or_else(|| Sought::named(last_key(&path), on_tool)) {
                Some(Sought::Fact(fact)) if has_read(fact) && fact != Fact::Input => {}
                Some(Sought::Fact(Fact::Subject))
                    if path == "tool" && self.code.keys().any(|it| it == "input") =>
                {
                    assumptions
                        .insert(Assumption::Field(Sought::Fact(Fact::Subject), "tool.name".into()));
                    assumptions
                        .insert(Assumption::Field(Sought::Fact(Fact::Input), "tool.input".into()));
                }
                Some(sought) if sought.value(hook, event, trial.act(), "").is_some() => {
                    assumptions.insert(Assumption::Field(sought, path));
                }
                _ => {}
            }
        }
        for (location, name) in &trace.unset {
            // Beside a variable of its own for the same thing, a harness's is only a fallback.
            let has_own = trace.unset.iter().any(|(other_location, other)| {
                other_location == location
                    && Sought::in_variable(other, on_tool).is_none()
                    && name.split_once('_').is_some_and(|(_, rest)| other.ends_with(rest))
            });
            let sought = Sought::in_variable(name, on_tool).filter(|_| !has_own);
            assumptions.extend(sought.map(|sought| Assumption::Variable(sought, name.clone())));
            let written = hook.config.options.get("env").and_then(|env| env.get(name));
            assumptions.extend(written.map(|_| Assumption::HandlerVariables));
        }
        let command = hook.command().trim_end_matches(['"', '\'']);
        let ends_with_script = self
            .code
            .paths()
            .filter_map(|it| it.file_name()?.to_str())
            .any(|it| command.ends_with(it));
        let takes_argument =
            self.code.scripts.iter().take(2).any(|(_, script)| script.takes_argument);
        if takes_argument && (ends_with_script || command.contains("$1")) && !trace.reads_event() {
            assumptions.insert(Assumption::Argument);
        }
        assumptions
    }

    /// The names that the hook compares the tool or the event with, if it never names the real one.
    fn other_values(&self, trial: &Trial) -> Vec<Assumption> {
        const SHELLS: &str = "shell Shell exec_command local_shell";
        const EDITORS: &str = "edit_file str_replace_editor";
        let (hook, event, code) = (self.bench.hook, trial.event(), &*self.code);
        let harness = hook.harness;
        let mut values = Vec::new();
        let field = harness.field(Fact::Subject, event).filter(|it| code.mentions(last_key(it)));
        if let Some((tool, field)) =
            event.tool_name().zip(field).filter(|(tool, _)| !code.mentions(tool))
        {
            let foreign = if harness.tool_kind(tool) == ToolKind::Shell { SHELLS } else { EDITORS };
            let lower = tool.to_lowercase();
            let mut names = harness.protocol.names_of(tool);
            let kind = harness.tool_kind(tool);
            names.extend(adapters::all().filter_map(|other| other.tool_for(kind)));
            names.extend(foreign.split(' ').chain([lower.as_str()]));
            let is_compared = |name: &&str| {
                code.literals().any(|(_, it)| it.text == *name)
                    || trial.trace.tests.iter().any(|it| it.pattern == *name)
            };
            values.extend(
                names
                    .into_iter()
                    .find(is_compared)
                    .map(|it| Assumption::Value(field.into(), it.into())),
            );
        }
        let field = harness.protocol.event_field;
        let reads_name = trial.trace.fields.iter().any(|(_, path, _)| path == field);
        if reads_name && !code.mentions(hook.event()) && hook.siblings().next().is_none() {
            let other = harness.events().find(|other| code.mentions(other));
            values.extend(other.map(|other| Assumption::Value(field.into(), other.into())));
        }
        values
    }

    /// The forms of the event that the hook's way of reading it relies on.
    fn other_forms(&self, trial: &Trial) -> Vec<Assumption> {
        let (hook, event, trace) = (self.bench.hook, trial.event(), &trial.trace);
        let harness = hook.harness;
        let mut forms = Vec::new();
        let response = harness.field(Fact::Response, event);
        let output = harness.field(Fact::Output, event).filter(|output| Some(*output) != response);
        if let Some((response, output)) = response.zip(output) {
            let has_read = |field: &str| trace.fields.iter().any(|(_, path, _)| path == field);
            let errors = format!("{response}.stderr");
            if has_read(&errors)
                && !has_read(output)
                && harness.event_for(Role::AfterFailedTool).is_some()
            {
                forms.push(Assumption::OutputIn(errors));
            } else if has_read(response)
                && trace.fields.iter().all(|it| !it.1.starts_with(&format!("{response}.")))
            {
                forms.push(Assumption::TextResponse);
            }
        }
        let flag = harness.field(Fact::AlreadyBlocked, event).filter(|it| self.code.mentions(it));
        let is_compared = |field: &str| {
            let mut lines = self.code.text.lines().filter(|line| line.contains(field));
            lines.any(|line| contains_any(&line.to_lowercase(), "true|false|.get(|jq "))
        };
        if let Some(field) = flag.filter(|field| !is_compared(field)) {
            forms.push(Assumption::OmittedIfFalse(field.to_owned()));
        }
        let mut commands =
            trace.starts.iter().filter(|it| is_among(&it.words[0], "grep sed awk cut"));
        if commands.any(|start| start.words.iter().any(|word| word.contains("\": "))) {
            forms.push(Assumption::SpacedJson);
        }
        if trace.starts.iter().any(|start| prints_quoted_string(start, event)) {
            forms.push(Assumption::RawJq);
        }
        forms
    }
}

/// Whether `start` is a call of jq that prints a string of `event` with its quotes.
fn prints_quoted_string(start: &Start, event: &HookInput) -> bool {
    let [program, filter] = start.words.as_slice() else {
        return false;
    };
    let path = jq_paths(filter).into_iter().next().filter(|_| filter.starts_with('.'));
    let pointer = path.map(|path| format!("/{}", path.replace('.', "/"))).unwrap_or_default();
    program == "jq"
        && Value::from(event.fields().clone()).pointer(&pointer).is_some_and(Value::is_string)
}
