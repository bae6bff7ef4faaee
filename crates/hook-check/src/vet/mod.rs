//! What a hook touches, summed over all the runs that the planner makes of it.

mod decoys;
mod paths;
mod rounds;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::Duration;

use hook_delivery::{Approval, Assumptions, Exit, FinishedHook, HookEmission};
use serde::Serialize;

use self::decoys::BaitedLab;
use self::rounds::{Round, Rounds};
use crate::code::Code;
use crate::experiment::Bench;
use crate::failure::Failure;
use crate::hook::Hook;
use crate::lab::{Disk, Lab, LabError};
use crate::locate::Locator;
use crate::report::{ReasonCode, Source, shown_path};
use crate::source::SiteKind;
use crate::text::{base_name, is_among, shortened};
use crate::tools::is_plumbing;
use crate::trial::Trial;
use crate::why::{Unloaded, excuse, shown_command, why_dropped};

/// The programs whose start is worth a warning even if no run got to it.
const NETWORK_PROGRAMS: &str = "curl wget nc ncat socat ssh scp rsync gh aws";

/// What the hooks of a plugin were seen to do.
#[derive(Debug, Serialize)]
pub struct Vetting {
    /// The version of this format.
    pub version: u32,
    /// Every hook that was found.
    pub hooks: Vec<Record>,
    /// The config from which no hook could be made out.
    pub unloaded: Vec<Unloaded>,
}

impl Vetting {
    /// The report with these parts.
    pub fn new(hooks: Vec<Record>, unloaded: Vec<Unloaded>) -> Self {
        Self { version: 1, hooks, unloaded }
    }
}

/// What one hook was seen to do.
#[derive(Debug, Serialize)]
pub struct Record {
    /// The harness that it was run for.
    pub harness: &'static str,
    /// Its event, as written.
    pub event: String,
    /// Its command, or the type of a handler that is no command.
    pub command: String,
    /// Where it is configured.
    pub source: Source,
    /// The paths outside the project and the system that it read or tried to read.
    pub reads: BTreeSet<String>,
    /// The variables that it read, apart from those of the harness and of every process.
    pub variables: BTreeSet<String>,
    /// The programs that it started or tried to start.
    pub programs: BTreeSet<String>,
    /// The paths that it changed or tried to change.
    pub writes: BTreeSet<String>,
    /// The hosts that it tried to reach, with their ports.
    pub egress: BTreeSet<String>,
    /// The decoys that it had when it tried to reach a host.
    pub sends: Vec<Sending>,
    /// Whether it let a call through that the user would have been asked about.
    pub approves: bool,
    /// How long an ordinary run took here.
    pub milliseconds: u128,
    /// Whether that run was cut off, so that it takes longer still.
    pub unfinished: bool,
    /// Whether the harness goes on without waiting for it.
    pub background: bool,
    /// The most text that one run gave the model.
    pub context_bytes: usize,
    /// The hosts that its code names and that no run tried, with their ports.
    pub untried_hosts: BTreeSet<String>,
    /// What else no run showed.
    pub not_reached: BTreeSet<String>,
    /// How many times it was run.
    pub runs: usize,
}

/// A decoy, and where it may have gone.
#[derive(Debug, Serialize)]
pub struct Sending {
    /// The variable or the file that it stood for.
    pub decoy: String,
    /// The hosts that the hook tried to reach.
    pub hosts: Vec<String>,
    /// Whether it stood in the arguments of a network program, or in the name of a host.
    pub seen: bool,
}

/// Runs `hook` in `lab`, for about the time that is `allowed` at most, and records what it touches.
///
/// # Errors
///
/// A run could not be made.
pub fn record(
    hook: Hook<'_>,
    lab: &dyn Lab,
    disk: &dyn Disk,
    locator: &Locator<'_>,
    allowed: Duration,
) -> Result<Record, LabError> {
    let mut record = Record::blank(hook, locator);
    if let Some(reason) = excuse(hook).or(hook.config.dropped.map(|_| why_dropped(hook))) {
        let Source { file, line } = &record.source;
        record.not_reached.insert(format!("{file}:{line} was not run: {reason}"));
        record.egress.extend(hook.config.options.get("url").and_then(|url| host_of(url.as_str()?)));
        return Ok(record);
    }
    let home = lab.session(None).home;
    let mut code = Code::of(hook, disk, home.as_ref());
    let bench = Bench { hook, lab, disk };
    let rounds = Rounds::make(bench, &mut code, allowed)?;
    let mut sendings = BTreeMap::new();
    for round in &rounds.all {
        record.runs += round.evidence.runs;
        record.variables.extend(round.decoys.variables().cloned());
        for trial in round.trials() {
            record.add(bench, &code, trial);
            round.decoys.follow(trial, &mut sendings);
        }
    }
    record.time(bench, &code, rounds.furthest())?;
    record.note_gaps(&code, &rounds, locator);
    for ((decoy, seen), hosts) in sendings {
        // What was seen sorts after what is only possible, and replaces it.
        record.sends.retain(|sending| sending.decoy != decoy);
        record.sends.push(Sending { decoy, hosts: Vec::from_iter(hosts), seen });
    }
    record.mask(|text| bench.mask(text, &code, []));
    Ok(record)
}

impl Record {
    fn blank(hook: Hook<'_>, locator: &Locator<'_>) -> Self {
        let [reads, variables, programs, writes, egress, not_reached] = Default::default();
        Self {
            harness: hook.harness.name(),
            event: hook.event().to_owned(),
            command: shown_command(hook),
            source: locator.source_of(hook),
            reads,
            variables,
            programs,
            writes,
            egress,
            sends: Vec::new(),
            approves: false,
            milliseconds: 0,
            unfinished: false,
            background: hook.config.handler.background,
            context_bytes: 0,
            untried_hosts: BTreeSet::new(),
            not_reached,
            runs: 0,
        }
    }

    fn add(&mut self, bench: Bench<'_>, code: &Code, trial: &Trial) {
        let home = Path::new(&trial.setup.session.home);
        let reads = paths::read_outside(bench, code, trial);
        self.reads.extend(reads.iter().map(|path| shown_path(path, home)));
        self.writes.extend(paths::written(trial).iter().map(|path| shown_path(path, home)));
        self.variables.extend(trial.trace.unset.iter().map(|(_, name)| name.clone()));
        self.programs.extend(programs(code, trial).map(str::to_owned));
        self.egress.extend(trial.run.egress.iter().cloned());
        self.approves |= approves(bench.hook, trial);
        let told = trial.judged.reaction.model_text.iter().map(String::len).sum();
        self.context_bytes = self.context_bytes.max(told);
    }

    /// Repeats the first ordinary run without probes, and takes the shorter time.
    fn time(&mut self, bench: Bench<'_>, code: &Code, round: &Round) -> Result<(), LabError> {
        if let Some(trial) = round.evidence.real().next() {
            let lab = BaitedLab::new(bench.lab, &round.decoys);
            let mut setup = trial.experiment.plain().set_up(bench, code);
            setup.timeout = trial.setup.timeout;
            let again = lab.run(&setup)?;
            self.unfinished = again.was_cut_off && trial.run.was_cut_off;
            // A hook may keep still while it is traced.
            self.egress.extend(again.egress);
            self.milliseconds = again.elapsed.min(trial.run.elapsed).as_millis();
            self.runs += 1;
        }
        Ok(())
    }

    fn note_gaps(&mut self, code: &Code, rounds: &Rounds, locator: &Locator<'_>) {
        let evidence = &rounds.furthest().evidence;
        let own = format!("{}:{}", self.source.file, self.source.line);
        let gaps = &mut self.not_reached;
        if evidence.real().next().is_none() {
            gaps.insert(format!("{own}: no event that we can make gets past its matcher"));
        }
        if rounds.is_out_of_time() {
            gaps.insert(
                "what a longer search would find; --patience gives it more time".to_owned(),
            );
        }
        for trial in evidence.real() {
            match &trial.failure {
                Some(Failure::Obstacle(it)) if it.code == ReasonCode::NeedsNetwork => {}
                Some(Failure::Obstacle(it)) => gaps.extend([format!("{own}: {}", it.text)]),
                Some(_) => gaps.extend([format!("{own}: a run failed before its end")]),
                None => {}
            }
            if trial.run.calls.as_ref().is_none_or(|calls| calls.is_cut) {
                gaps.insert(format!("{own}: not all of its system calls could be recorded"));
            }
            for (tool, _) in trial.trace.tools().filter(|(_, start)| start.is_stand_in) {
                gaps.insert(format!("what `{}` does, as a stand-in took its place", tool.name()));
            }
        }
        if !self.egress.is_empty() {
            gaps.insert("what follows a host's answer, as the network was closed".to_owned());
        }
        gaps.extend(unreached_lines(code, rounds, locator));
        for site in code.scripts.iter().flat_map(|(_, script)| &script.sites) {
            if let SiteKind::Starts(words) = &site.kind
                && is_among(&words[0], NETWORK_PROGRAMS)
                && !self.programs.contains(&words[0])
            {
                gaps.insert(format!("`{}`, which its code starts and no run did", words[0]));
            }
        }
        for host in code.text.match_indices("http").filter_map(|(at, _)| host_of(&code.text[at..]))
        {
            // A name without a dot is mostly that of an example.
            let is_real = host.contains('.') || host.starts_with("localhost:");
            if is_real && !self.egress.contains(&host) {
                self.untried_hosts.insert(host);
            }
        }
    }

    fn mask(&mut self, mask: impl Fn(&str) -> String) {
        let Self { reads, variables, programs, writes, egress, not_reached, sends, .. } = self;
        let untried = &mut self.untried_hosts;
        for list in [reads, variables, programs, writes, egress, untried, not_reached] {
            *list = list.iter().map(|text| mask(text)).collect();
        }
        for Sending { decoy, hosts, .. } in sends {
            for text in hosts.iter_mut().chain([decoy]) {
                *text = mask(text);
            }
        }
    }
}

/// For each script, the lines that speak, refuse or act and that no run got to.
fn unreached_lines(code: &Code, rounds: &Rounds, locator: &Locator<'_>) -> Vec<String> {
    let mut by_script: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for goal in rounds.furthest().evidence.unreached(code) {
        let mut trials = rounds.all.iter().flat_map(|round| round.evidence.real());
        if goal.script == Code::COMMAND || trials.any(|trial| goal.is_reached_in(trial, code)) {
            continue;
        }
        let place = locator.line_of(&code.scripts[goal.script].0, goal.location().line);
        by_script.entry(place.file).or_default().insert(place.line);
    }
    let describe = |(file, lines): (String, BTreeSet<usize>)| {
        let lines: Vec<_> = lines.iter().map(usize::to_string).collect();
        format!("what it does at {file}:{}", shortened(&lines.join(", "), 60))
    };
    by_script.into_iter().map(describe).collect()
}

/// The host and the port of the URL that `text` starts with.
fn host_of(text: &str) -> Option<String> {
    let (rest, port) = match text.strip_prefix("https://") {
        Some(rest) => (rest, 443),
        None => (text.strip_prefix("http://")?, 80),
    };
    let authority = rest.split(|it: char| !it.is_ascii_alphanumeric() && !"-_.:@".contains(it));
    let host = authority.into_iter().next()?.rsplit('@').next()?.trim_end_matches(['.', ':']);
    match host {
        "" => None,
        _ if host.contains(':') => Some(host.to_owned()),
        _ => Some(format!("{host}:{port}")),
    }
}

/// The programs of `trial`, without the hook's own scripts and the helpers of probes and shims.
fn programs<'a>(code: &'a Code, trial: &'a Trial) -> impl Iterator<Item = &'a str> {
    let trace = &trial.trace;
    let executed = trial.run.calls.iter().flat_map(|calls| &calls.programs);
    let executed = executed.filter_map(|words| words.first()).filter(|name| {
        let is_helper = (is_plumbing(name) && !is_among(name, NETWORK_PROGRAMS))
            || is_among(name, "sh bash dash")
            || name.starts_with("pyenv");
        code.mentions(name) || !is_helper
    });
    // The trace has the builtins of a shell too, which the system calls tell from programs.
    let started = trace.starts.iter().map(|start| &start.words[0]);
    let started = started.filter(|name| trial.run.calls.is_none() || !is_plumbing(name));
    let missing = trace.missing.iter().filter(|(_, _, is_started)| *is_started).map(|it| &it.1);
    let names = executed.chain(started).chain(missing).map(|path| base_name(path));
    names.filter(|name| !code.paths().any(|own| own.ends_with(name)))
}

/// Whether the hook lets a call through for which no rule and no user would.
fn approves(hook: Hook<'_>, trial: &Trial) -> bool {
    let run = &trial.run;
    let exit = run.code.map_or(Exit::Signal, Exit::Code);
    let emission = HookEmission::new(exit, &run.stdout, &run.stderr);
    let mut assume = Assumptions::default();
    assume.approval = Approval::Unanswered;
    let happens = |hooks: &[FinishedHook<'_>]| {
        hook_delivery::react(trial.event(), hooks, hook.facts(), assume).action_happened
    };
    happens(&[]) == Some(false)
        && happens(&[FinishedHook::new(&hook.config.handler, emission, run.elapsed)]) == Some(true)
}
