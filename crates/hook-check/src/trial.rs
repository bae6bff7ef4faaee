//! One run of a hook, and what stands out in it.

use std::path::Path;

use adapters::vocabulary::{Act, Fact};
use hook_delivery::{Exit, HookDelivery, HookEmission, Judgement, StrandedOutput, Stream};
use hook_protocol::{Decision, HookInput, HookOutput, LossCause, Quirk, parse_hook_output};

use crate::code::Location;
use crate::experiment::Experiment;
use crate::failure::Failure;
use crate::hook::Hook;
use crate::lab::{Run, Setup, Written};
use crate::text::{contains_any, is_among, shortened};
use crate::tools::{Purpose, Tool};
use crate::trace::{Start, Trace};
use crate::wording::Tone;
use crate::world::Origin;

/// What made a hook react otherwise than in the control run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Trigger {
    /// The text of a file.
    Content,
    /// The path of a file.
    Path,
    /// The words of a command or a prompt.
    Words,
    /// Whatever its condition lets through.
    Condition,
    /// The lack of anything special: it is quiet on some other event.
    Default,
    /// A file, a variable or the state of the repository.
    State,
    /// A tool that failed.
    Failure,
}

impl Trigger {
    /// Whether the event itself chose the hook's branch.
    pub(crate) fn is_of_event(self) -> bool {
        matches!(self, Self::Content | Self::Path | Self::Words | Self::Condition)
    }
}

/// Something of use that a hook does, the most telling first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Outcome {
    Blocks,
    Asks,
    Rewrites,
    Tells,
    Approves,
    Notifies,
    /// It formats a file, alerts the user or calls a host.
    Acts,
    Writes,
}

#[derive(Debug, Clone)]
pub(crate) struct Trial {
    pub(crate) experiment: Experiment,
    pub(crate) setup: Setup,
    pub(crate) run: Run,
    /// What the traced run of the same experiment showed.
    pub(crate) trace: Trace,
    /// What the harness makes of the run.
    pub(crate) judged: Judgement,
    pub(crate) json: Option<HookOutput>,
    /// Why the hook did not get to do its work, if it did not.
    pub(crate) failure: Option<Failure>,
    /// The line at which it failed.
    pub(crate) failed_at: Option<Location>,
    pub(crate) trigger: Option<Trigger>,
    /// The index of the trial that it is a variation of.
    pub(crate) control: Option<usize>,
    /// Whether a run without probes has shown the same.
    pub(crate) is_confirmed: bool,
    /// Both streams without the project's path, and without an event that is only passed on.
    own_words: [String; 2],
    /// The letters of those that repeat neither the event nor the clock.
    letters: [String; 2],
    shows_message: bool,
    /// What its answer does by a field that neither decides nor adds context.
    side_effect: Option<&'static str>,
    pub(crate) is_about_prompt: bool,
}

impl Trial {
    pub(crate) fn new(
        hook: Hook<'_>,
        experiment: Experiment,
        setup: Setup,
        run: Run,
        trace: Trace,
    ) -> Self {
        let exit = run.code.map_or(Exit::Signal, Exit::Code);
        let emission = HookEmission::new(exit, &run.stdout, &run.stderr);
        // An assumption changes what the hook sees, and not how the harness reads its answer.
        let event = if experiment.assumptions.is_empty() {
            &setup.event
        } else {
            &experiment.event(hook, &setup.session)
        };
        let judged = hook_delivery::judge(event, &hook.config.handler, &emission, hook.facts());
        let json = parse_hook_output(&run.stdout);
        let session_field = hook.harness.field(Fact::Session, event);
        let is_echo = session_field.is_some_and(|field| match &json {
            Some(json) => json.get(field).is_some() && json.fields().len() >= event.fields().len(),
            None => run.stdout.starts_with(&format!("{{\"{field}\":")),
        });
        let project = &setup.session.project;
        let own_words = [if is_echo { "" } else { run.stdout.as_str() }, &run.stderr]
            .map(|text| text.replace(&format!("{project}/"), "").replace(project, "."));
        let letters = own_words.each_ref().map(|text| letters(text, &experiment));
        let field = hook.harness.vocabulary().user_message_field;
        let message = json.as_ref().zip(field).and_then(|(json, field)| json.text(field));
        let mut effects = hook.harness.vocabulary().side_effects.iter();
        let side_effect =
            effects.find(|effect| json.as_ref().is_some_and(|it| effect.is_in(it, hook.event())));
        let loses_only_log = match &judged.delivery {
            HookDelivery::Undelivered { stranded, .. } => {
                stranded.iter().all(|it| it.cause == LossCause::StderrAtSuccess)
            }
            delivery => *delivery == HookDelivery::Silent,
        };
        Self {
            side_effect: side_effect.map(|effect| effect.does),
            shows_message: message.is_some_and(|text| !text.is_empty())
                && !hook.has(Quirk::DiscardsUserMessage)
                && loses_only_log,
            is_about_prompt: hook.carries(hook_protocol::Carries::Prompt),
            experiment,
            setup,
            run,
            trace,
            judged,
            json,
            failure: None,
            failed_at: None,
            trigger: None,
            control: None,
            is_confirmed: false,
            own_words,
            letters,
        }
    }

    pub(crate) fn triggered(self, trigger: Option<Trigger>) -> Self {
        Self { trigger, ..self }
    }

    pub(crate) fn event(&self) -> &HookInput {
        &self.setup.event
    }

    pub(crate) fn act(&self) -> &Act {
        &self.experiment.action.act
    }

    /// Its own words on stdout.
    pub(crate) fn stdout(&self) -> &str {
        &self.own_words[0]
    }

    /// Its own words on stderr.
    pub(crate) fn stderr(&self) -> &str {
        &self.own_words[1]
    }

    pub(crate) fn is_success(&self) -> bool {
        self.run.code == Some(0)
    }

    /// Whether it ended and spoke as `other` did, but for what repeats the event or the clock.
    pub(crate) fn responds_as(&self, other: &Self) -> bool {
        self.run.code == other.run.code && self.letters == other.letters
    }

    /// Whether it succeeded without a word.
    pub(crate) fn is_quiet(&self) -> bool {
        self.is_success() && self.letters.iter().all(String::is_empty)
    }

    pub(crate) fn approves(&self) -> bool {
        matches!(self.judged.decision, Some(Decision::Allow | Decision::Approve))
    }

    /// Whether its answer has `continue: false`, whatever comes of that.
    pub(crate) fn asks_to_halt(&self) -> bool {
        self.json.as_ref().and_then(|json| json.get("continue")).is_some_and(|it| it == false)
    }

    pub(crate) fn tells_model(&self) -> bool {
        !self.judged.reaction.model_text.is_empty()
    }

    /// The first loss of output for one of `causes`.
    pub(crate) fn lost(&self, causes: &[LossCause]) -> Option<&StrandedOutput> {
        self.losses().find(|lost| causes.contains(&lost.cause))
    }

    pub(crate) fn losses(&self) -> impl Iterator<Item = &StrandedOutput> {
        let stranded = self.judged.delivery.stranded().iter();
        stranded.filter(|lost| lost.stream == Stream::Stderr || !self.stdout().is_empty())
    }

    /// What it wrote on purpose.
    pub(crate) fn writes(&self) -> impl Iterator<Item = &Written> {
        self.run.writes.iter().filter(|write| {
            let is_transcript =
                self.event().fields().values().any(|it| it.as_str() == write.path.to_str());
            let is_prelude = self.experiment.changed_path() == Some(&write.path)
                || (self.experiment.world.is_session_long && is_transcript);
            !is_litter(&write.path) && !write.is_directory && !is_prelude
        })
    }

    pub(crate) fn has_written(&self, path: &Path) -> bool {
        self.writes().any(|write| write.path == path)
    }

    /// Whether it changed the file that the event is about, as a formatter does.
    pub(crate) fn changes_target(&self) -> bool {
        self.writes().any(|write| self.is_target(&write.path))
    }

    fn is_target(&self, path: &Path) -> bool {
        self.experiment.path() == Some(path)
    }

    /// The first tool that failed, a checker before any other.
    pub(crate) fn failed_tool(&self) -> Option<(Tool, &Start)> {
        // From 126 on, a status says that the tool was not started or was killed.
        let failed = self.trace.tools().filter(|(_, it)| matches!(it.status, Some(1..126)));
        // A hook asks for the version to learn whether a tool is there.
        let failed = failed.filter(|(tool, _)| !tool.asks_for_version());
        failed.min_by_key(|(tool, _)| tool.purpose() != Purpose::Checks)
    }

    /// Whether what it did may be due to what we made up, or to a program that is absent here.
    pub(crate) fn rests_on_guess(&self) -> bool {
        let project = Path::new(&self.setup.session.project);
        let mut made_up = self.experiment.world.files.iter().filter(|it| it.origin.is_made_up());
        made_up.any(|file| self.trace.has_read(&project.join(&file.path)))
            || self.unknown_stand_in().is_some()
            || self.experiment.world.has_files_of(Origin::Module)
            || self.trace.missing.iter().any(|(_, _, was_started)| *was_started)
    }

    /// A program of unknown purpose that a stand-in has replaced.
    pub(crate) fn unknown_stand_in(&self) -> Option<Tool> {
        let replaced = self.trace.tools().filter(|(_, start)| start.is_stand_in);
        replaced.map(|(tool, _)| tool).find(|tool| tool.purpose() == Purpose::Unknown)
    }

    /// How it acted on the world outside the session, if it did.
    pub(crate) fn action_taken(&self) -> Option<&'static str> {
        let has_failed = self.failed_tool().is_some();
        let mut tools = self.trace.tools().map(|(tool, _)| tool);
        let fetches_packages = self.trace.starts.iter().any(|start| {
            crate::tools::is_launcher(&start.words[0])
                || is_among(&start.words[0], "npm pip cargo git")
        }) && self.experiment.world.stand_ins.is_empty();
        if self.side_effect.is_some() && self.judged.delivery == HookDelivery::Silent {
            self.side_effect
        } else if self.changes_target() {
            Some("it changes the file")
        } else if let Some(tool) = tools.find(|tool| !has_failed && is_put_to_work(tool)) {
            Some(if tool.purpose() == Purpose::Formats {
                "it starts a formatter"
            } else {
                "it alerts the user"
            })
        } else if !self.run.egress.is_empty() && !fetches_packages {
            Some("it calls a host")
        } else {
            None
        }
    }

    pub(crate) fn installs(&self) -> bool {
        self.is_success()
            && self.failed_tool().is_none()
            && self.trace.tools().any(|(tool, _)| tool.purpose() == Purpose::Installs)
    }

    /// Whether it did nothing that changes what the model does or knows.
    pub(crate) fn is_idle(&self) -> bool {
        self.outcome().is_none_or(|outcome| outcome > Outcome::Tells)
    }

    pub(crate) fn outcome(&self) -> Option<Outcome> {
        let judged = &self.judged;
        let is_measured = !matches!(judged.delivery, HookDelivery::Unknown { .. });
        let has_own_words = self.own_words.iter().any(|text| !text.trim().is_empty());
        Some(if is_measured && (judged.blocked || judged.halts_turn) {
            Outcome::Blocks
        } else if judged.decision == Some(Decision::Ask) {
            Outcome::Asks
        } else if judged.reaction.final_input.is_some() {
            Outcome::Rewrites
        } else if self.tells_model() && has_own_words {
            Outcome::Tells
        } else if self.trigger.is_some() && self.approves() {
            Outcome::Approves
        } else if self.shows_message {
            Outcome::Notifies
        } else if self.action_taken().is_some() {
            Outcome::Acts
        } else if self.writes().next().is_some() || self.installs() {
            Outcome::Writes
        } else {
            return None;
        })
    }

    /// What it did, for the report.
    pub(crate) fn describe_outcome(&self) -> Option<&'static str> {
        Some(match self.outcome()? {
            Outcome::Blocks => "it blocks",
            Outcome::Asks => "it asks the user",
            Outcome::Rewrites => "it rewrites the tool's input",
            Outcome::Tells => "its text reaches the model",
            Outcome::Approves => "it approves the call",
            Outcome::Notifies => "it shows the user a message",
            Outcome::Acts => self.action_taken()?,
            Outcome::Writes if self.installs() => "it installs packages",
            Outcome::Writes => "it writes files",
        })
    }

    /// Whether the hook has something to say or to stop, whether or not that gets anywhere.
    pub(crate) fn shows_intent(&self) -> bool {
        let stdout_speaks = if self.json.is_some() {
            crate::wording::json_refuses(self.stdout())
                || Tone::of(&crate::wording::json_prose(self.stdout())) != Tone::Log
        } else {
            Tone::of(self.stdout()) != Tone::Log
        };
        let asks_to_fail = self.trace.exits.iter().any(|(_, code)| *code != 0);
        let stderr_speaks = match Tone::of(self.stderr()) {
            Tone::Log => false,
            tone => tone.is_addressed() || self.trigger.is_some_and(Trigger::is_of_event),
        };
        !self.is_idle()
            || stdout_speaks
            || stderr_speaks
            || (asks_to_fail && self.trigger.is_some())
    }

    /// The run in a sentence. `mask` hides what the hook quotes from private files.
    pub(crate) fn describe(&self, event: &str, mask: impl Fn(&str) -> String) -> String {
        const MAX_WORDS: usize = 60;
        let mut sentence = format!("on {}", self.experiment.action.describe(event, &mask));
        if let Some((tool, _)) = self.failed_tool() {
            sentence.extend([", with `", &mask(&tool.title()), "` failing,"]);
        }
        match self.run.code {
            Some(code) => sentence.extend([" it exited ", &code.to_string()]),
            None if self.run.was_cut_off => sentence.push_str(" it was cut off"),
            None => sentence.push_str(" it died of a signal"),
        }
        if let Some((tool, _)) = self.trace.tools().next().filter(|_| self.is_quiet())
            && self.failed_tool().is_none()
        {
            sentence.extend([", after it had started `", &mask(&tool.title()), "`"]);
        }
        for (name, text) in [("stdout", self.stdout()), ("stderr", self.stderr())] {
            let masked = mask(text);
            let words: Vec<_> = masked.split_whitespace().take(MAX_WORDS).collect();
            if !words.is_empty() {
                sentence.extend(["; ", name, ": ", &shortened(&words.join(" "), 160)]);
            }
        }
        sentence
    }
}

/// The letters of `text` that are not those of the event.
fn letters(text: &str, experiment: &Experiment) -> String {
    const COMPARED_CHARS: usize = 4000;
    let mut echoes: Vec<_> = experiment.slots().into_iter().map(|(_, text)| text).collect();
    let name = experiment.path().and_then(Path::file_name);
    echoes.extend(name.map(|name| name.to_string_lossy().into_owned()));
    echoes.extend(experiment.action.subject.clone());
    let mut rest = text.to_owned();
    for echo in echoes.iter().filter(|echo| echo.len() > 2) {
        rest = rest.replace(echo, "");
    }
    rest.chars().filter(|char| char.is_alphabetic()).take(COMPARED_CHARS).collect()
}

/// Whether `path` is what an interpreter, a package manager or a probe leaves behind by itself.
pub(crate) fn is_litter(path: &Path) -> bool {
    const FOLDERS: &str = "__pycache__ node-compile-cache .cache .npm .git .pyenv .bun .hookproof \
        .ruff_cache .pytest_cache .mypy_cache .eslintcache";
    let text = path.to_string_lossy();
    path.iter().any(|part| is_among(&part.to_string_lossy(), FOLDERS))
        || contains_any(&text, ".local/share/uv|.tsbuildinfo|/uv-")
        || path.starts_with("/dev")
        || path.starts_with("/proc")
}

/// Whether `tool` is a formatter or a notifier, and was given something to work on.
fn is_put_to_work(tool: &Tool) -> bool {
    let mut operands = tool.arguments.iter().filter(|word| !word.starts_with('-')).peekable();
    let needs_operand = tool.write_flag().is_some();
    let has_operand = operands.peek().is_some();
    let has_blank = operands.any(|word| word.is_empty() || word == "null");
    match tool.purpose() {
        Purpose::Formats => !has_blank && (has_operand || !needs_operand),
        Purpose::Notifies => true,
        Purpose::Checks | Purpose::PrintsFormatted | Purpose::Installs | Purpose::Unknown => false,
    }
}
