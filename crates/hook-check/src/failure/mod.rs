//! Telling a hook that is broken from one that cannot run here.

mod interpreters;
mod paths;
mod shell;

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::assumption::Sought;
use crate::code::{Code, Location};
use crate::experiment::Bench;
use crate::report::ReasonCode;
use crate::text::{contains_any, has_phrase, is_among};
use crate::tools::Purpose;
use crate::trial::{Trial, is_litter};
use crate::wording::asks_for_setup;
use crate::world::Origin;

pub(crate) const READ_ONLY: &str = "it writes to a place that is read-only here; pass --trusted";

/// Why a hook did not get to do its work.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Failure {
    /// The script or program at this path does not exist.
    MissingScript(String),
    /// This file lacks its run bit.
    NotExecutable(PathBuf),
    /// A script cannot be started, for this reason and with this fix.
    BadInterpreter(String, &'static str),
    /// It is written for bash and run by another shell.
    Bashism,
    /// It died of this error in its own code.
    ScriptError(String),
    /// It could not open this file or directory.
    MissingFile(String),
    /// It opened this stream by its name, which a socket does not allow.
    StreamByName(String),
    /// It opened the terminal, and has none.
    NoTerminal,
    /// It was still running at its deadline.
    TimedOut(Duration),
    /// This machine or the check is to blame.
    Obstacle(Obstacle),
}

/// What kept a hook from its work, through no fault of its own.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Obstacle {
    pub(crate) code: ReasonCode,
    pub(crate) text: String,
    /// The program, module or variable that it lacks.
    pub(crate) lacks: Option<String>,
}

impl Failure {
    pub(crate) fn obstacle(code: ReasonCode, text: impl Into<String>) -> Self {
        Self::Obstacle(Obstacle { code, text: text.into(), lacks: None })
    }

    pub(crate) fn lacking(code: ReasonCode, name: &str) -> Self {
        let text = match code {
            ReasonCode::NeedsModule => {
                format!("it needs the module `{name}`, which is not installed here")
            }
            ReasonCode::NeedsVariable => format!("it needs the variable {name}"),
            ReasonCode::NeedsBuild => {
                format!("it needs {name}, which has not been built or installed")
            }
            _ => format!("it needs `{name}`, which is not installed here"),
        };
        Self::Obstacle(Obstacle { code, text, lacks: Some(name.to_owned()) })
    }

    fn crlf() -> Self {
        Self::BadInterpreter(
            "it has Windows line endings (CRLF)".to_owned(),
            "save it with LF endings, and add `*.sh text eol=lf` to .gitattributes",
        )
    }

    /// Whether the hook's own code never got to run, so that no other event would get further.
    pub(crate) fn keeps_from_starting(&self) -> bool {
        matches!(
            self,
            Self::MissingScript(_)
                | Self::NotExecutable(_)
                | Self::BadInterpreter(..)
                | Self::Bashism
        )
    }
}

/// Whether `error` is a slip in the code, which no input could excuse.
pub(crate) fn is_slip(error: &str) -> bool {
    const SLIPS: &str = "NameError|ReferenceError|UnboundLocalError|is not defined|compile error|\
        syntax error|Syntax error|IndentationError|ModuleNotFoundError|unbound variable|\
        is not a function|is not callable|required positional|integer expression|Illegal number";
    contains_any(error, SLIPS) || (error.contains("has no attribute") && error.contains("module '"))
}

/// The search for how one run failed.
pub(crate) struct Diagnosis<'a> {
    pub(crate) bench: Bench<'a>,
    pub(crate) code: &'a Code,
    pub(crate) trial: &'a Trial,
}

impl Diagnosis<'_> {
    /// The failure, and the line at which it happened.
    pub(crate) fn failure(&self) -> Option<(Failure, Option<Location>)> {
        let (run, trace) = (&self.trial.run, &self.trial.trace);
        let errors = self.errors();
        if let Some(obstacle) = self.obstacle(&errors) {
            return Some((obstacle, trace.last));
        }
        if run.was_cut_off && self.bench.deadline().is_none() {
            let text = format!("it had not finished after {:?}", self.trial.setup.timeout);
            return Some((Failure::obstacle(ReasonCode::TooSlow, text), trace.last));
        }
        if let Some(deadline) =
            self.bench.deadline().filter(|it| run.was_cut_off || run.elapsed > *it)
        {
            return Some((Failure::TimedOut(deadline), trace.last));
        }
        let in_shell =
            || errors.lines().find_map(|line| Some((self.in_shell(line)?, self.place_of(line))));
        let (failure, location) = unopened_device(&errors)
            .or_else(|| self.in_python(&errors))
            .or_else(|| self.in_node(&errors))
            .map(|failure| (failure, trace.raised.last().map(|raised| raised.location)))
            .or_else(in_shell)
            .or_else(|| self.unstarted_program())?;
        let location = location.or_else(|| self.place_of_syntax_error(&errors)).or(trace.last);
        self.is_fatal(&failure, location).then(|| (self.excused(failure), location))
    }

    /// Node.js heads an error in the syntax with its place, and runs no line that a probe could log.
    fn place_of_syntax_error(&self, errors: &str) -> Option<Location> {
        let (file, line) = errors.lines().next()?.rsplit_once(':')?;
        Some(Location { script: self.code.named_in(file)?, line: line.parse().ok()? })
    }

    /// What the hook and the programs that it started printed on stderr, wherever that was sent.
    fn errors(&self) -> String {
        const MAX_LINES: usize = 300;
        const MAX_LINE_BYTES: usize = 2000;
        let mut streams = vec![self.trial.run.stderr.as_str()];
        for start in &self.trial.trace.starts {
            let name = crate::text::base_name(&start.words[0]);
            let is_own = crate::tools::Tool::started_by(&start.words).is_none() && name != "jq";
            // A filter that is silenced may be trying an optional file, or text that is no JSON.
            let is_slip = name == "jq" && is_slip(&start.stderr);
            let has_failed = start.status.is_some_and(|status| status != 0);
            if (is_own && has_failed && !name.ends_with("grep"))
                || is_slip
                || start.stderr.contains("npm err")
            {
                streams.push(&start.stderr);
            }
        }
        let lines = streams.iter().flat_map(|text| text.split('\n').take(MAX_LINES));
        lines.filter(|line| line.len() < MAX_LINE_BYTES).flat_map(|line| [line, "\n"]).collect()
    }

    /// What confinement kept the hook from doing, if that shows.
    fn obstacle(&self, errors: &str) -> Option<Failure> {
        const LONGEST_WRAPPED_ERROR: usize = 4000;
        const OFFLINE: &str = "network connectivity is disabled|network was disabled|\
            not found in the cache|enotcached|only-if-cached|failed to fetch|failed to download|\
            could not resolve host|could not find a version|econnrefused|connection refused|\
            npx canceled due to missing packages|--offline was specified|offline mode";
        let (run, trace) = (&self.trial.run, &self.trial.trace);
        let is_noisy = !self.trial.is_success() || !errors.trim().is_empty();
        let mut said = errors.to_lowercase();
        said.extend(trace.tools().map(|(_, start)| start.stderr.to_lowercase()));
        if run.stdout.len() < LONGEST_WRAPPED_ERROR {
            said.push_str(&run.stdout.to_lowercase());
        }
        // A guard may repeat words of its own that sound like an error of the network.
        let is_offline = OFFLINE.split('|').any(|it| said.contains(it) && !self.is_in_input(it));
        let is_refused = |path: &&PathBuf| {
            !path.starts_with("/dev")
                && (!is_litter(path) || errors.contains(&*path.to_string_lossy()))
        };
        if run.floods {
            Some(Failure::obstacle(
                ReasonCode::Confined,
                "it floods its output, the disk or the process table",
            ))
        } else if is_offline || (is_noisy && !run.egress.is_empty() && !self.trial.judged.blocked) {
            Some(Failure::obstacle(ReasonCode::NeedsNetwork, "it needs the network"))
        } else if let Some(path) = run.refused_writes.iter().find(is_refused).filter(|_| is_noisy) {
            let text = format!(
                "it writes to {}, which confinement refuses; pass --trusted",
                path.display()
            );
            Some(Failure::obstacle(ReasonCode::Confined, text))
        } else if let Some(runtime) = self.lacking_runtime(errors) {
            Some(Failure::lacking(ReasonCode::NeedsProgram, runtime))
        } else if self.is_ended_by_git() {
            Some(Failure::obstacle(ReasonCode::FailsHere, "`git` fails in this checkout"))
        } else if self.is_denied_a_write(errors) {
            Some(Failure::obstacle(ReasonCode::Confined, READ_ONLY))
        } else {
            self.hidden_path(errors).filter(|_| is_noisy).map(|path| Self::hidden(&path))
        }
    }

    /// The runtime that Node.js stands in for, if the hook has used what only the real one has.
    fn lacking_runtime(&self, errors: &str) -> Option<&'static str> {
        let is_replaced = |name: &&str| self.trial.setup.stand_ins.contains_key(*name);
        let is_its_own = contains_any(&self.code.text, "Bun.|Deno.|import.meta.");
        let has_failed = is_its_own && contains_any(errors, "TypeError|ReferenceError");
        ["bun", "deno"].into_iter().find(is_replaced).filter(|_| has_failed)
    }

    /// Git dies on a checkout that lacks a remote, a commit or objects that it has borrowed.
    fn is_ended_by_git(&self) -> bool {
        const FATAL: i32 = 128;
        let trace = &self.trial.trace;
        let mut on_last_line =
            trace.steps.iter().filter(|it| Some(it.location) == trace.last_in_scripts());
        self.trial.run.code == Some(FATAL) && on_last_line.any(|step| step.name == "git")
    }

    /// A confined hook lacks the rights of root, and a checkout may be read-only. A script that
    /// lacks its run bit is denied in the same words.
    fn is_denied_a_write(&self, errors: &str) -> bool {
        let is_denial =
            |line: &&str| contains_any(line, "Permission denied|EACCES|Read-only file system");
        errors.lines().filter(is_denial).filter(|line| !line.contains("/dev/tty")).any(|line| {
            let is_start = matches!(self.in_shell(line), Some(Failure::NotExecutable(_)));
            !is_start && self.trial.run.code != Some(126) && !self.is_in_input("permission denied")
        })
    }

    fn is_in_input(&self, words: &str) -> bool {
        self.trial.experiment.slots().iter().any(|(_, text)| text.to_lowercase().contains(words))
    }

    /// A path that confinement hid, and that the hook's errors name.
    fn hidden_path(&self, errors: &str) -> Option<PathBuf> {
        let calls = self.trial.run.calls.as_ref()?;
        let mut hidden = calls.hidden.iter().filter(|path| path.components().count() > 3);
        hidden.find(|path| errors.contains(&*path.to_string_lossy())).cloned()
    }

    fn hidden(path: &Path) -> Failure {
        let path = path.display();
        let text = format!("it needs {path}, which confinement hides; pass --expose {path}");
        Failure::obstacle(ReasonCode::Confined, text)
    }

    /// A program that the trace shows to be missing, where no shell's message does. The hook has
    /// tried to start it, or has given up with words of its own that name it.
    fn unstarted_program(&self) -> Option<(Failure, Option<Location>)> {
        let missing = &self.trial.trace.missing;
        let trial = self.trial;
        let is_named = |name: &str| {
            let mut texts = [trial.stdout(), trial.stderr()].into_iter();
            texts.any(|text| {
                let gives_up = !trial.is_success() && asks_for_setup(text);
                has_phrase(text, name) && (trial.outcome().is_none() || gives_up)
            })
        };
        let started = missing.iter().find(|(_, _, was_started)| *was_started);
        let (location, program, _) =
            started.or_else(|| missing.iter().find(|it| is_named(&it.1)))?;
        Some((self.not_found(program), Some(*location)))
    }

    /// An error message is no failure if the hook went on to do its work, or to its next fallback.
    fn is_fatal(&self, failure: &Failure, location: Option<Location>) -> bool {
        let trial = self.trial;
        let objects = trial.judged.blocked || trial.tells_model();
        let has_spoken = trial.is_success() && objects;
        let is_in_script = location.is_some_and(|it| it.script != Code::COMMAND);
        match failure {
            Failure::MissingFile(_) | Failure::StreamByName(_) | Failure::NoTerminal => {
                let is_error =
                    |line| contains_any(line, "No such|cannot create|cannot open|can't cd");
                let says_more = trial.run.stderr.trim().lines().any(|line| !is_error(line));
                let is_silenced =
                    matches!(failure, Failure::MissingFile(_)) && trial.run.stderr.is_empty();
                !(has_spoken || is_silenced || (says_more && objects))
            }
            // A shell tries to start a stray line, such as a comment of another language.
            Failure::MissingScript(path)
                if is_in_script && !path.contains(char::is_alphanumeric) =>
            {
                false
            }
            Failure::MissingScript(_) if trial.is_success() => {
                let has_fallback =
                    self.code.scripts.len() > 1 && self.bench.hook.command().contains("||");
                !has_spoken && !has_fallback
            }
            // A guard that lacks only a helper still refuses what it tests for.
            Failure::MissingScript(_) if is_in_script && objects => {
                let has_own_exit = trial.trace.exits.iter().any(|it| Some(it.1) == trial.run.code);
                !(has_own_exit && trial.trace.tests.iter().any(|test| test.holds))
            }
            // The complaint of a shell is what such a hook passes on as the finding of its tool.
            Failure::Obstacle(Obstacle { lacks: Some(name), .. }) if has_spoken => {
                trial.judged.reaction.model_text.iter().any(|text| {
                    text.contains(name.as_str())
                        && contains_any(text, "not found|No such|No module")
                })
            }
            _ => !has_spoken,
        }
    }

    /// What a made-up file or program caused is not the hook's fault.
    fn excused(&self, failure: Failure) -> Failure {
        let world = &self.trial.experiment.world;
        let is_assumed = self.trial.rests_on_guess()
            || self.trial.trace.starts.iter().any(|start| start.is_stand_in)
            || !world.variables.is_empty()
            || world.has_files_of(Origin::Shipped)
            || self
                .code
                .scripts
                .iter()
                .any(|(_, it)| it.language == crate::source::Language::TypeScript)
                && !world.stand_ins.is_empty();
        // A hook that finds a folder of our making goes on to look for what belongs in it.
        let misses_content = world.has_files_of(Origin::MadeUp)
            && match &failure {
                Failure::ScriptError(error) => error.contains("ModuleNotFoundError"),
                _ => true,
            };
        match &failure {
            Failure::ScriptError(error) | Failure::MissingFile(error)
                if is_assumed || misses_content =>
            {
                let text = format!("on what the check supplied, it fails with {error}");
                Failure::obstacle(ReasonCode::NeedsFile, text)
            }
            // A tool that lacks a login or the network gives the next step nothing to read.
            Failure::ScriptError(error) if !is_slip(error) => match self.trial.failed_tool() {
                Some((tool, _)) if tool.purpose() == Purpose::Unknown => {
                    let text = format!("`{}` fails here", tool.title());
                    Failure::obstacle(ReasonCode::FailsHere, text)
                }
                _ => failure,
            },
            _ => failure,
        }
    }

    /// An interpreter that dies does not exit with the block code, so a trace beside that code is
    /// another program's, such as a test suite's.
    fn relays_output(&self) -> bool {
        self.trial.run.code == Some(self.bench.hook.harness.protocol.block_exit_code)
    }

    /// A variable that only the user could set is no fault of the hook.
    fn unset(&self, variable: &str) -> Option<Failure> {
        let hook = self.bench.hook;
        let mut prefixes = adapters::all().flat_map(|it| it.vocabulary().variable_prefixes.iter());
        let is_users = variable == variable.to_uppercase()
            && variable.starts_with(char::is_alphabetic)
            && !prefixes.any(|prefix| variable.starts_with(prefix))
            && Sought::named(variable, hook.is_about_tools()).is_none()
            && !is_among(variable, "BASH_SOURCE BASH_REMATCH");
        let is_configured =
            hook.config.options.get("env").is_some_and(|it| it.get(variable).is_some());
        (is_users && !is_configured).then(|| Failure::lacking(ReasonCode::NeedsVariable, variable))
    }
}

fn unopened_device(errors: &str) -> Option<Failure> {
    const STREAMS: [&str; 6] =
        ["/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/fd/0", "/dev/fd/1", "/dev/fd/2"];
    if errors.contains("/dev/tty") {
        return Some(Failure::NoTerminal);
    }
    let mut lines =
        errors.lines().filter(|line| contains_any(line, "o such device or address|ENXIO"));
    let stream = lines.find_map(|line| STREAMS.into_iter().find(|name| line.contains(name)))?;
    Some(Failure::StreamByName(stream.to_owned()))
}
