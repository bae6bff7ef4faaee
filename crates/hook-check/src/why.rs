//! What each hook does with one given event, and what comes of them all.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use adapters::Harness;
use adapters::config::{ConfigFile, FaultKind};
use adapters::vocabulary::Act;
use hook_delivery::{
    Approval, Assumptions, DeliveryFacts, Exit, FinishedHook, HookEmission, Judgement, Reaction,
};
use hook_protocol::{Decision, HookInput, Roots, Selection};
use serde::Serialize;

use crate::code::{Code, Location};
use crate::experiment::{Bench, Experiment, Manner};
use crate::failure::{Diagnosis, Failure};
use crate::hook::Hook;
use crate::inputs::Action;
use crate::lab::{Disk, Lab, LabError, Run, Setup};
use crate::locate::Locator;
use crate::report::Source;
use crate::text::shortened;
use crate::trace::Reading;
use crate::trial::Trial;
use crate::world::World;

/// What became of one event.
#[derive(Debug, Serialize)]
pub struct Explanation {
    /// The version of this format.
    pub version: u32,
    /// The harness whose rules were applied.
    pub harness: &'static str,
    /// The event, in a few words.
    pub sent: String,
    /// Whether the hooks stop the action, even if the user approves every prompt.
    pub blocked: bool,
    /// Whether they end the turn.
    pub halts_turn: bool,
    /// What comes of them all, in words.
    pub outcome: String,
    /// The text that the model gets.
    pub model_text: Vec<String>,
    /// The tool's input as JSON text, if a hook rewrote it.
    pub final_input: Option<String>,
    /// Every configured hook.
    pub hooks: Vec<Row>,
    /// The config from which no hook could be made out.
    pub unloaded: Vec<Unloaded>,
}

/// One hook's part in an event.
#[derive(Debug, Serialize)]
pub struct Row {
    /// Its event, as written.
    pub event: String,
    /// Its command, or the type of a handler that is no command.
    pub command: String,
    /// Where it is configured.
    pub source: Source,
    /// Whether it was run.
    pub ran: bool,
    /// Why it was not run, or else how it ended.
    pub because: String,
    /// Its exit code.
    pub exit_code: Option<i32>,
    /// Whether it alone would stop the action.
    pub blocked: bool,
    /// The decision in its JSON.
    pub decision: Option<Decision>,
    /// What the model would get if it were the only hook.
    pub model_text: Vec<String>,
    /// What it printed in vain.
    pub lost: Vec<String>,
    /// The last line of its scripts that ran.
    pub left_at: Option<Source>,
    /// Why it may do otherwise in a real session.
    pub doubt: Option<String>,
    /// Whether it is loaded, and waits for another event.
    #[serde(skip)]
    pub is_for_other_event: bool,
}

/// A fault that may hide hooks.
#[derive(Debug, Serialize)]
pub struct Unloaded {
    /// Where it is.
    pub source: Source,
    /// What is wrong.
    pub because: String,
}

/// The faults of `file` that may cost hooks for which there is no row.
pub fn unloaded(file: &ConfigFile, locator: &Locator<'_>) -> Vec<Unloaded> {
    let mut unloaded = Vec::new();
    for fault in &file.faults {
        let hides_hooks = fault.kind.costs_hooks() || fault.kind == FaultKind::PassedOver;
        if hides_hooks && !file.hooks.iter().any(|hook| fault.concerns(hook)) {
            let source = locator.source(file, &fault.span);
            unloaded.push(Unloaded { source, because: fault.message.clone() });
        }
    }
    unloaded
}

/// Sends `event` to those of `hooks` that `harness` would start, each in its own lab.
///
/// # Errors
///
/// A run could not be made.
pub fn explain(
    harness: &Harness,
    event: &HookInput,
    hooks: &[(Hook<'_>, &dyn Lab)],
    disk: &dyn Disk,
    locator: &Locator<'_>,
) -> Result<Explanation, LabError> {
    let facts = DeliveryFacts::new(&harness.protocol, harness.table.as_ref());
    let name = harness.protocol.event_of(event);
    let (mut rows, mut answers) = (Vec::new(), Vec::<Answer<'_>>::new());
    for (&(hook, lab), selection) in hooks.iter().zip(select(event, name, hooks)) {
        let mut row = Row::idle(hook, name, selection.reason, locator);
        if !selection.runs {
            rows.push(row);
            continue;
        }
        if answers.last().is_some_and(|last| last.finished().skips_later_hooks(event, facts)) {
            "an earlier hook has settled the matter".clone_into(&mut row.because);
        } else if let Some(excuse) = excuse(hook) {
            row.because = format!("{} would start it, but {excuse}", harness.title);
            row.doubt = Some("its answer is unknown".to_owned());
        } else {
            let answer = Answer::get(Bench { hook, lab, disk }, event)?;
            answer.describe(&mut row, locator);
            answers.push(answer);
        }
        rows.push(row);
    }

    let finished: Vec<_> = answers.iter().map(Answer::finished).collect();
    let mut assume = Assumptions::default();
    assume.approval = Approval::Approved;
    let reaction = hook_delivery::react(event, &finished, facts, assume);
    let mut public: String = answers.iter().map(|answer| answer.code.text.as_str()).collect();
    public.extend(hooks.first().map(|(hook, _)| hook.project.to_string_lossy()));
    let mask = |text: &str| disk.mask(text, &public);
    Ok(Explanation {
        version: 1,
        harness: harness.name(),
        sent: mask(&describe_event(harness, event)),
        blocked: reaction.action_happened == Some(false),
        halts_turn: reaction.turn_halted,
        outcome: outcome(&reaction, &rows, facts.row(event).is_some()),
        model_text: reaction.model_text.iter().map(|text| mask(text)).collect(),
        final_input: reaction.final_input.map(|input| mask(&input.to_string())),
        hooks: rows,
        unloaded: Vec::new(),
    })
}

/// For each of `hooks`, whether its harness starts it for `event`, whose name is `name`.
fn select(event: &HookInput, name: &str, hooks: &[(Hook<'_>, &dyn Lab)]) -> Vec<Selection> {
    let mut selections = Vec::new();
    // The same command in two plugins names two scripts, so neither is a duplicate.
    let mut groups: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (index, (hook, _)) in hooks.iter().enumerate() {
        let absence = absence(*hook, name);
        if absence.is_none() {
            groups.entry((hook.plugin_root(), hook.event())).or_default().push(index);
        }
        selections.push(Selection::skip(absence.unwrap_or_default()));
    }
    for members in groups.values() {
        let (first, lab) = hooks[members[0]];
        let session = lab.session(None);
        let roots = Roots::new(Some(session.project), Some(session.home));
        let event = first.harness.respell(event, first.event());
        let handlers = members.iter().map(|index| &hooks[*index].0.config.handler);
        let chosen = hook_delivery::select(&event, handlers, first.facts(), &roots);
        for (index, selection) in members.iter().zip(chosen) {
            selections[*index] = selection;
        }
    }
    selections
}

/// Why `hook` is not among the hooks of the event `name` in a session at the project's root.
fn absence(hook: Hook<'_>, name: &str) -> Option<String> {
    if hook.config.dropped.is_some() {
        Some(why_dropped(hook))
    } else if !hook.harness.is_same_event(hook.event(), name) {
        Some(format!("its event is {}, not {name}", hook.event()))
    } else if hook.is_in_front_matter() {
        Some("it applies only while its skill or agent is in use".to_owned())
    } else if hook.file.start_folder != Path::new("") {
        let folder = hook.file.start_folder.display();
        Some(format!("only a session that starts in {folder} has it"))
    } else {
        None
    }
}

/// Why the harness does not load `hook`.
pub(crate) fn why_dropped(hook: Hook<'_>) -> String {
    let mut faults = hook.file.faults.iter();
    let fault = faults.find(|it| Some(it.kind) == hook.config.dropped && it.concerns(hook.config));
    let cause = fault.map_or("`hookproof check` says why", |fault| &fault.message);
    format!("it is not loaded: {cause}")
}

/// Why no run of ours can stand for the harness's, if none can.
pub(crate) fn excuse(hook: Hook<'_>) -> Option<String> {
    if hook.config.kind != "command" {
        Some(format!("its type is `{}`, and only commands are run", hook.config.kind))
    } else if hook.config.options.get("shell").is_some_and(|shell| shell == "powershell") {
        Some("it is written for PowerShell".to_owned())
    } else {
        hook.config.unknowable.clone()
    }
}

/// The command of `hook`, or the type of a handler that is no command.
pub(crate) fn shown_command(hook: Hook<'_>) -> String {
    match hook.config.kind.as_str() {
        "command" => hook.command().to_owned(),
        kind => format!("({kind})"),
    }
}

fn describe_event(harness: &Harness, event: &HookInput) -> String {
    let (title, name) = (harness.title, harness.protocol.event_of(event));
    match event.tool_name().zip(event.tool_input()) {
        Some((tool, input)) => {
            format!("{title} sends {name} for {tool} {}", shortened(&input.to_string(), 120))
        }
        None => format!("{title} sends {name}"),
    }
}

fn outcome(reaction: &Reaction, rows: &[Row], is_measured: bool) -> String {
    let is_decided = |decision| rows.iter().any(|row| row.decision == Some(decision));
    let outcome = match reaction.action_happened {
        _ if !is_measured => "unknown, since this event was not measured",
        Some(false) if reaction.turn_halted => "blocked, and the turn ends",
        Some(false) => "blocked",
        _ if reaction.turn_halted => "the turn ends",
        Some(true) if is_decided(Decision::Ask) => "the user is asked",
        Some(true) => "not blocked",
        None => "not blocked; this event guards nothing",
    };
    let is_sure = rows.iter().all(|row| row.doubt.is_none());
    format!("{outcome}{}", if is_sure { "" } else { ", as far as the hooks could be run here" })
}

impl Row {
    fn idle(hook: Hook<'_>, name: &str, because: String, locator: &Locator<'_>) -> Self {
        Self {
            event: hook.event().to_owned(),
            command: shown_command(hook),
            source: locator.source_of(hook),
            ran: false,
            because,
            exit_code: None,
            blocked: false,
            decision: None,
            model_text: Vec::new(),
            lost: Vec::new(),
            left_at: None,
            doubt: None,
            is_for_other_event: hook.config.dropped.is_none()
                && !hook.harness.is_same_event(hook.event(), name),
        }
    }
}

/// A hook's run without probes, with the trace of a second one.
struct Answer<'a> {
    bench: Bench<'a>,
    code: Code,
    trial: Trial,
    /// Whether the traced run ended as the other did, so that its lines tell of both.
    is_trace_true: bool,
}

impl<'a> Answer<'a> {
    fn get(bench: Bench<'a>, event: &HookInput) -> Result<Self, LabError> {
        let Bench { hook, lab, disk } = bench;
        let session = lab.session(None);
        let event = hook.harness.respell(event, hook.event());
        let mut code = Code::of(hook, disk, session.home.as_ref());
        // The hook sees the real file if there is one, and else what the event tells of it.
        let act = match hook.harness.act_of(&event, &session) {
            Some(Act::File { path, .. }) if disk.kind(&hook.project.join(&path)).is_some() => None,
            act => act,
        };
        let act = act.unwrap_or(Act::Text(String::new()));
        let action = Action { subject: event.tool_name().map(str::to_owned), act };
        let experiment = Experiment::new(action, World::default());
        let run = |manner, code: &Code| -> Result<(Setup, Run), LabError> {
            let mut setup = Experiment { manner, ..experiment.clone() }.set_up(bench, code);
            (setup.event, setup.needs_repository) = (event.clone(), false);
            let run = lab.run(&setup)?;
            Ok((setup, run))
        };
        let (mut setup, mut plain) = run(Manner::Plain, &code)?;
        // A busy machine may be to blame for a missed deadline.
        if bench.deadline().is_some_and(|deadline| plain.elapsed >= deadline) {
            (setup, plain) = run(Manner::Timed, &code)?;
        }
        let (traced_setup, traced) = run(Manner::Traced, &code)?;
        let trace = Reading::trace(&mut code, disk, &traced_setup, &traced);
        let is_trace_true = traced.code == plain.code && !trace.is_cut;
        let trial = Trial::new(hook, experiment, setup, plain, trace);
        Ok(Self { bench, code, trial, is_trace_true })
    }

    fn missed_deadline(&self) -> Option<Duration> {
        let run = &self.trial.run;
        self.bench.deadline().filter(|deadline| run.was_cut_off || run.elapsed >= *deadline)
    }

    fn finished(&self) -> FinishedHook<'_> {
        let run = &self.trial.run;
        let exit = if run.was_cut_off || self.missed_deadline().is_some() {
            Exit::TimedOut
        } else {
            run.code.map_or(Exit::Signal, Exit::Code)
        };
        let emission = HookEmission::new(exit, &run.stdout, &run.stderr);
        let mut finished =
            FinishedHook::new(&self.bench.hook.config.handler, emission, run.elapsed);
        finished.event = Some(self.trial.event());
        finished
    }

    fn describe(&self, row: &mut Row, locator: &Locator<'_>) {
        let (hook, trial) = (self.bench.hook, &self.trial);
        let mask = |text: &str| self.bench.mask(text, &self.code, []);
        let FinishedHook { handler, emission, .. } = self.finished();
        let judged = hook_delivery::judge(trial.event(), handler, &emission, hook.facts());
        let ending = match (self.missed_deadline(), trial.run.code) {
            (Some(deadline), _) => format!("it missed its deadline of {deadline:?}"),
            (None, Some(code)) => format!("it exited {code}"),
            (None, None) if trial.run.was_cut_off => "it was cut off".to_owned(),
            (None, None) => "it died of a signal".to_owned(),
        };
        row.ran = true;
        row.because = format!("{ending}, and {}", effect(&judged));
        row.exit_code = emission.exit.code();
        (row.blocked, row.decision) = (judged.blocked, judged.decision);
        row.model_text = judged.reaction.model_text.iter().map(|text| mask(text)).collect();
        for lost in judged.delivery.stranded() {
            let text = shortened(&mask(lost.stream.of(&emission)), 120);
            row.lost.push(format!("lost on {}: {text} ({})", lost.stream, mask(&lost.why)));
        }
        row.left_at = self.last_line().map(|location| {
            locator.line_of(&self.code.scripts[location.script].0, location.line.max(1))
        });
        row.doubt = self.doubt().map(|doubt| mask(&doubt));
    }

    fn last_line(&self) -> Option<Location> {
        let trace = &self.trial.trace;
        let exit = trace.exits.last().filter(|(_, code)| Some(*code) == self.trial.run.code);
        let mut candidates = exit.map(|(location, _)| *location).into_iter().chain(trace.last);
        candidates.find(|location| self.is_trace_true && location.script != Code::COMMAND)
    }

    fn doubt(&self) -> Option<String> {
        let Self { bench, code, trial, .. } = self;
        if let Some((Failure::Obstacle(obstacle), _)) =
            (Diagnosis { bench: *bench, code, trial }).failure()
        {
            return Some(obstacle.text);
        }
        if let Some(host) = trial.run.egress.first() {
            return Some(format!("it was kept from reaching {host}"));
        }
        let (_, program, _) = trial.trace.missing.first()?;
        Some(format!("it looked for `{program}`, which is not installed here"))
    }
}

fn effect(judged: &Judgement) -> &'static str {
    if judged.blocked {
        "blocks"
    } else if judged.halts_turn {
        "ends the turn"
    } else if judged.decision == Some(Decision::Ask) {
        "asks the user"
    } else if judged.reaction.final_input.is_some() {
        "rewrites the input"
    } else if matches!(judged.decision, Some(Decision::Allow | Decision::Approve)) {
        "approves"
    } else {
        "does not block"
    }
}
