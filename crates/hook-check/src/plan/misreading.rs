//! Finding what a hook assumes about its event, by runs in which that is made true.

use std::collections::BTreeSet;

use adapters::vocabulary::{Act, Fact, Role, ToolKind};
use hook_protocol::HookInput;
use serde_json::Value;

use super::{Pair, Planner, TrialId};
use crate::assumption::{Assumption, Sought, TranscriptForm};
use crate::experiment::Experiment;
use crate::failure::Failure;
use crate::inputs::{self, Action, Slot, aims_at, last_key, needs_relative_path};
use crate::lab::LabError;
use crate::text::contains_any;
use crate::trace::{Mark, Start, jq_paths};
use crate::trial::{Outcome, Trial};
use crate::world::World;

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

    /// The fields and variables in which the hook looked for a fact in vain.
    fn absent_names(&self, trial: &Trial) -> BTreeSet<Assumption> {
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
            match Sought::named(last_key(&path), on_tool) {
                Some(Sought::Fact(fact)) if has_read(fact) && fact != Fact::Input => {}
                Some(Sought::Fact(Fact::Subject))
                    if path == "tool" && self.code.keys().any(|it| it == "input") =>
                {
                    assumptions
                        .insert(Assumption::Field(Sought::Fact(Fact::Subject), "tool.name".into()));
                    assumptions
                        .insert(Assumption::Field(Sought::Fact(Fact::Input), "tool.input".into()));
                }
                Some(sought) => drop(assumptions.insert(Assumption::Field(sought, path))),
                None => {}
            }
        }
        for (_, name) in &trace.unset {
            let sought = Sought::in_variable(name, on_tool);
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
        let mut commands = trace
            .starts
            .iter()
            .filter(|it| crate::text::is_among(&it.words[0], "grep sed awk cut"));
        if commands.any(|start| start.words.iter().any(|word| word.contains("\": "))) {
            forms.push(Assumption::SpacedJson);
        }
        if trace.starts.iter().any(|start| prints_quoted_string(start, event)) {
            forms.push(Assumption::RawJq);
        }
        forms
    }

    /// If the hook did something under the assumptions of the trial `id`, tries it without them.
    pub(super) fn compare_with_real(&mut self, id: TrialId) -> Result<(), LabError> {
        let assumed = self.trial(id);
        let is_telling = assumed.failure.is_none()
            && (assumed.outcome().is_some()
                || abilities(assumed).contains(&true)
                || self.follows_failure(id));
        if assumed.experiment.assumptions.is_empty()
            || !is_telling
            || self.evidence.misreading.is_some()
        {
            return Ok(());
        }
        let control = self.evidence.real.first().copied();
        let real = self.run(&assumed.experiment.assuming(&[]), control)?;
        let real = self.meet_needs(real)?;
        if gains(self.trial(real), self.trial(id)) {
            let control = self.fewest_assumptions(real, id)?;
            self.note_misreading(real, control)?;
        }
        Ok(())
    }

    fn follows_failure(&self, id: TrialId) -> bool {
        self.evidence.control_of(self.trial(id)).is_some_and(|control| control.failure.is_some())
    }

    fn note_misreading(&mut self, faulty: TrialId, control: TrialId) -> Result<(), LabError> {
        if self.confirm_trial(faulty)? {
            self.evidence.misreading = Some(Pair { faulty, control });
        }
        Ok(())
    }

    fn fewest_assumptions(&mut self, real: TrialId, mut id: TrialId) -> Result<TrialId, LabError> {
        const MAX_TRIES: usize = 4;
        for dropped in self.trial(id).experiment.assumptions.clone().iter().rev().take(MAX_TRIES) {
            let mut fewer = self.trial(id).experiment.clone();
            fewer.assumptions.retain(|assumption| assumption != dropped);
            if !fewer.assumptions.is_empty() {
                let other = self.run(&fewer, Some(real))?;
                if gains(self.trial(real), self.trial(other)) {
                    id = other;
                }
            }
        }
        Ok(id)
    }

    /// Tries the assumptions that a hook can hold although it reacts to other events.
    pub(super) fn look_for_misreadings(&mut self) -> Result<(), LabError> {
        let steps = [
            Self::try_relative_paths,
            Self::try_file_on_disk,
            Self::try_other_subject,
            Self::try_log,
        ];
        for step in steps {
            if self.evidence.misreading.is_none() && self.busy < super::TIME_BUDGET {
                step(self)?;
            }
        }
        Ok(())
    }

    pub(super) fn try_relative_paths(&mut self) -> Result<(), LabError> {
        const MAX_TRIES: usize = 2;
        let relative = [Assumption::RelativePath];
        for (plain, experiment) in self.relative_candidates().into_iter().take(MAX_TRIES) {
            let real = self.run(&experiment, Some(plain))?;
            // A list of allowed folders refuses every absolute path.
            let is_refused = self.trial(real).judged.blocked && self.trial(plain).judged.blocked;
            if !is_refused && abilities(self.trial(real))[1] {
                continue;
            }
            let assumed = self.run(&experiment.assuming(&relative), Some(plain))?;
            let assumed = self.meet_needs(assumed)?;
            let mut is_misread = is_refused && self.trial(assumed).is_quiet();
            if gains(self.trial(real), self.trial(assumed))
                && !is_exempt(self.trial(real), self.trial(assumed))
            {
                // A hook that objects to every relative path is not misreading.
                let control = self.run(&self.trial(plain).experiment.assuming(&relative), None)?;
                is_misread = gains(self.trial(control), self.trial(assumed));
            }
            if is_misread {
                return self.note_misreading(real, assumed);
            }
        }
        Ok(())
    }

    /// Events on paths that a test of the hook could match only if they were relative.
    fn relative_candidates(&self) -> Vec<(TrialId, Experiment)> {
        let hook = self.bench.hook;
        let has_path =
            |id: &&TrialId| hook.harness.field(Fact::Path, self.trial(**id).event()).is_some();
        let Some(plain) = self.evidence.real.iter().find(has_path).copied() else {
            return Vec::new();
        };
        let mut candidates = Vec::new();
        for trial in self.evidence.real.iter().filter(has_path).map(|id| self.trial(*id)) {
            let absolute = hook.harness.fact(Fact::Path, trial.event()).and_then(|it| it.as_str());
            for test in trial.trace.tests.iter().filter(|test| needs_relative_path(test)) {
                if test.subject.is_none() || test.subject.as_deref() == absolute {
                    let parent = &self.trial(plain).experiment;
                    candidates.extend(
                        aims_at(test, Slot::Path, parent, self.target(parent)).into_iter().take(1),
                    );
                }
            }
        }
        // No probe shows every test, so a hook that never reacts is tried on the paths that it spells.
        if self.reacted_at.is_none() {
            let spelled = self.evidence.real().filter(|trial| {
                let first = trial.experiment.path().and_then(|path| path.iter().next()?.to_str());
                trial.is_idle()
                    && first.is_some_and(|first| first != "src" && self.code.text.contains(first))
            });
            candidates.extend(spelled.map(|trial| trial.experiment.clone()));
        }
        let mut seen = BTreeSet::new();
        candidates.retain(|it| {
            self.is_fair(it) && self.admits(it) && seen.insert(it.path().map(ToOwned::to_owned))
        });
        candidates.into_iter().map(|experiment| (plain, experiment)).collect()
    }

    /// Puts the flaws that a tool is about to write on the disk already.
    fn try_file_on_disk(&mut self) -> Result<(), LabError> {
        let hook = self.bench.hook;
        let fields = &hook.harness.vocabulary().fields;
        let mut new_text = fields.content.iter().chain(fields.replacement);
        if new_text.any(|field| self.code.mentions(last_key(field))) {
            return Ok(());
        }
        let reads_file = |id: &TrialId| {
            let trial = self.trial(*id);
            let path = trial.experiment.path().map(|path| hook.project.join(path));
            hook.is_before_write(trial.event())
                && path.is_some_and(|path| trial.trace.has_read(&path))
        };
        let Some(id) = self.evidence.real.iter().copied().rfind(reads_file) else {
            return Ok(());
        };
        let experiment = self.trial(id).experiment.clone();
        let clean = inputs::clean(experiment.path().unwrap_or(hook.project));
        let flawed = experiment.with_act(inputs::with_added(clean.clone(), inputs::stock_flaws()));
        let changed = [Assumption::FileChanged];
        let assumed = self.run(&flawed.assuming(&changed), Some(id))?;
        if !abilities(self.trial(assumed))[1] {
            return Ok(());
        }
        let real = self.run(&flawed, Some(id))?;
        // A guard may object to the file just because it exists.
        let control = self.run(&experiment.with_act(clean).assuming(&changed), Some(id))?;
        if [real, control].iter().all(|other| gains(self.trial(*other), self.trial(assumed))) {
            self.note_misreading(real, assumed)?;
        }
        Ok(())
    }

    /// Sends what made the hook react through its other tool, whose fields have other names.
    fn try_other_subject(&mut self) -> Result<(), LabError> {
        let hook = self.bench.hook;
        let is_about_content = |id: &TrialId| {
            let trial = self.trial(*id);
            let has_content = matches!(trial.act(), Act::File { added, .. } if !added.is_empty());
            let reads_content = trial.trace.fields.iter().any(|(_, path, _)| {
                Some(path.as_str()) == hook.harness.field(Fact::Content, trial.event())
            });
            has_content && reads_content && trial.trigger.is_some() && !trial.is_idle()
        };
        let Some(id) = self.evidence.real.iter().copied().find(is_about_content) else {
            return Ok(());
        };
        let mut other = self.trial(id).experiment.clone();
        let subjects = inputs::subjects(hook, self.code).into_iter().flatten();
        let mut editors = subjects
            .filter(|it| matches!(hook.harness.tool_kind(it), ToolKind::Write | ToolKind::Edit));
        let Some(subject) = editors.find(|it| Some(it) != other.action.subject.as_ref()) else {
            return Ok(());
        };
        other.action.subject = Some(subject);
        let content =
            hook.harness.field(Fact::Content, &other.event(hook, &self.bench.lab.session(None)));
        if !self.admits(&other) || content.is_none_or(|field| self.code.mentions(last_key(field))) {
            return Ok(());
        }
        let real = self.run(&other, Some(id))?;
        let assumptions = Vec::from_iter(self.absent_names(self.trial(real)));
        if self.trial(real).is_idle() && !assumptions.is_empty() {
            let assumed = self.run(&other.assuming(&assumptions), Some(real))?;
            self.compare_with_real(assumed)?;
        }
        Ok(())
    }

    /// A logger or a formatter does its work on any event, and may still miss what it is about.
    fn try_log(&mut self) -> Result<(), LabError> {
        let is_modest = self.evidence.best_outcome().is_some_and(|best| best >= Outcome::Acts);
        let Some(id) = self.evidence.real.last().copied().filter(|_| is_modest) else {
            return Ok(());
        };
        let assumptions = Vec::from_iter(self.absent_names(self.trial(id)));
        if assumptions.is_empty() || self.evidence.real().any(|trial| abilities(trial)[3]) {
            return Ok(());
        }
        let assumed = self.run(&self.trial(id).experiment.assuming(&assumptions), Some(id))?;
        self.compare_with_real(assumed)
    }

    /// In `sh`, `echo` interprets the escapes of the event, which the traced run in bash does not.
    pub(super) fn try_without_escapes(&mut self, id: TrialId) -> Result<(), LabError> {
        if self.evidence.misreading.is_none() && self.code.mentions("echo") {
            let assumed = self.trial(id).experiment.plain().assuming(&[Assumption::NoEscapes]);
            let control = self.run(&assumed, Some(id))?;
            if gains(self.trial(id), self.trial(control)) {
                self.evidence.misreading = Some(Pair { faulty: id, control });
            }
        }
        Ok(())
    }

    /// A hook that never reacts may be written for a tool that its matcher does not name.
    pub(super) fn try_other_tools(&mut self) -> Result<(), LabError> {
        let hook = self.bench.hook;
        let is_inert = self
            .evidence
            .real()
            .all(|it| it.failure.is_none() && it.trigger.is_none() && it.outcome().is_none());
        if !is_inert
            || !hook.is_about_tools()
            || self.evidence.misreading.is_some()
            || hook.siblings().next().is_some()
        {
            return Ok(());
        }
        let fields = &hook.harness.vocabulary().fields;
        for (kind, names) in [(ToolKind::Shell, fields.command), (ToolKind::Write, fields.path)] {
            let action = Action::plain(hook, hook.harness.tool_on(hook.event(), kind));
            let is_sought = self.evidence.real().any(|trial| {
                trial
                    .trace
                    .fields
                    .iter()
                    .any(|(_, path, is_sent)| !is_sent && names.contains(&path.as_str()))
            });
            let is_tried = self
                .evidence
                .real()
                .any(|it| std::mem::discriminant(it.act()) == std::mem::discriminant(&action.act));
            if !is_sought || is_tried {
                continue;
            }
            let first = self.evidence.trials.len();
            let id = self.run(&Experiment::new(action, World::default()), None)?;
            self.follow_leads(id)?;
            let reacts =
                |id: &TrialId| self.trial(*id).failure.is_none() && !self.trial(*id).is_idle();
            if let Some(found) = (first..self.evidence.trials.len()).find(reacts) {
                self.evidence.shut_out =
                    Some(found).filter(|_| self.trial(found).trigger.is_some());
                self.confirm_trial(found)?;
            }
        }
        Ok(())
    }
}

/// Whether a test holds in `real` and no longer in `assumed`, as one for a folder that is left alone.
fn is_exempt(real: &Trial, assumed: &Trial) -> bool {
    let mut held = real.trace.tests.iter().filter(|test| test.holds);
    held.any(|test| {
        assumed.trace.marks.contains(&Mark::Test(test.location, test.pattern.clone(), false))
    })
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

/// Whether the hook stops or changes a call, speaks, acts, and records what the event is about.
fn abilities(trial: &Trial) -> [bool; 4] {
    if trial.failure.is_some() {
        return [false; 4];
    }
    [
        trial.outcome().is_some_and(|outcome| outcome <= Outcome::Rewrites),
        trial.shows_intent(),
        trial.action_taken().is_some() || names_file_to_tool(trial),
        records_event(trial),
    ]
}

/// Whether the hook does something in `assumed` that it does not do in `real`.
fn gains(real: &Trial, assumed: &Trial) -> bool {
    let is_excused = matches!(real.failure, Some(Failure::Obstacle(_) | Failure::TimedOut(_)));
    let is_cured = real.failure.is_some() && assumed.failure.is_none();
    let begins_to_write =
        real.outcome().is_none() && real.is_quiet() && assumed.outcome().is_some();
    let mut pairs = abilities(real).into_iter().zip(abilities(assumed));
    !is_excused && (is_cured || begins_to_write || pairs.any(|(before, after)| after && !before))
}

fn names_file_to_tool(trial: &Trial) -> bool {
    let Some(path) = trial.experiment.path() else {
        return false;
    };
    trial
        .trace
        .tools()
        .any(|(tool, _)| tool.arguments.iter().any(|it| std::path::Path::new(it).ends_with(path)))
}

/// Whether the hook wrote down what the event is about, as a logger does.
fn records_event(trial: &Trial) -> bool {
    let subject = match trial.act() {
        Act::File { path, .. } => {
            path.file_name().unwrap_or_default().to_string_lossy().into_owned()
        }
        Act::Command { line: text, .. } | Act::Text(text) => {
            text.chars().take(20).take_while(|char| *char != '"').collect()
        }
    };
    let is_about_it = trial.event().tool_name().is_some() || trial.is_about_prompt;
    let mut texts = trial.writes().filter_map(|write| write.text.as_deref());
    is_about_it && subject.len() > 4 && texts.any(|text| text.contains(&subject))
}
