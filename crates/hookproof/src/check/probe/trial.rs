//! One run of a hook, and what stands out in it.

use std::path::Path;

use adapters::Session;
use hook_delivery::{HookDelivery, StrandedOutput};
use hook_protocol::{Decision, HookInput, LossCause};
use run_hook::HookRun;
use run_script::Exit;

use super::Failure;
use super::stimulus::Stimulus;
use crate::check::stimuli::{Act, Action};
use crate::pattern;
use crate::terminal::shortened;

#[derive(Debug, Clone)]
pub(in crate::check) struct Trial {
    pub(super) stimulus: Stimulus,
    pub(in crate::check) event: HookInput,
    /// The files that the event is about, as they were on disk.
    pub(in crate::check) files: Vec<(std::path::PathBuf, String)>,
    pub(in crate::check) run: HookRun,
    /// Why the hook did not get to do its work, if it did not.
    pub(in crate::check) failure: Option<Failure>,
    /// What made it react otherwise than to a plain event, if it did.
    pub(in crate::check) provoked: Option<Provoked>,
    /// The `hookproof run` command that makes this run again.
    pub(in crate::check) reproduce: String,
    /// Its action in a few words.
    pub(in crate::check) occasion: String,
    pub(super) response: Response,
}

/// The part of an event that a hook reacted to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::check) enum Provoked {
    /// Flaws in a file, without which it reacts otherwise.
    Content,
    /// The path of a file.
    Path,
    /// The words of a command or prompt.
    Words,
    /// Whatever its condition lets through.
    Condition,
    /// The files that an earlier hook left.
    State,
}

/// Something of use that a hook does, the most telling first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::check) enum Deed {
    Blocks,
    Asks,
    Rewrites,
    Tells,
    Approves,
    Notifies,
    Writes,
}

impl Deed {
    pub(in crate::check) fn describe(self) -> &'static str {
        match self {
            Self::Blocks => "it blocks",
            Self::Asks => "it asks the user",
            Self::Rewrites => "it rewrites the tool's input",
            Self::Tells => "its text reaches the model",
            Self::Approves => "it approves the call",
            Self::Notifies => "it shows the user a message",
            Self::Writes => "it writes files",
        }
    }
}

/// How a run ended and what it printed. Two are equal if they differ only in what repeats the
/// event or the clock.
#[derive(Debug, Clone)]
pub(super) struct Response {
    exit: Exit,
    /// Both streams in the hook's own words: without the project's path, and with a long command
    /// or prompt that it repeats left out.
    own_words: [String; 2],
    letters: [String; 2],
}

impl Response {
    pub(super) fn of(run: &HookRun, act: &Act, event: &HookInput, session: &Session) -> Self {
        const LONG_ECHO: usize = 40;
        const COMPARED_CHARS: usize = 4000;
        let stdout = if echoes_event(run) { "".into() } else { run.script.stdout.text() };
        let echoes = act.echoes();
        let own_words = [stdout, run.script.stderr.text()].map(|text| {
            let text =
                text.replace(&format!("{}/", session.project), "").replace(&session.project, ".");
            echoes
                .iter()
                .filter(|echo| echo.len() > LONG_ECHO)
                .fold(text, |text, echo| text.replace(echo, "…"))
        });
        let letters = own_words.each_ref().map(|text| {
            let repeated = echoes
                .iter()
                .map(String::as_str)
                .chain(event.tool_name())
                .filter(|echo| !echo.is_empty());
            let rest = repeated
                .fold(shortened(text, COMPARED_CHARS), |text, echo| without_word(&text, echo));
            rest.chars().filter(|char| char.is_alphabetic()).collect()
        });
        Self { exit: run.script.exit, own_words, letters }
    }
}

impl PartialEq for Response {
    fn eq(&self, other: &Self) -> bool {
        self.exit == other.exit && self.letters == other.letters
    }
}

/// `text` without `word`, except where that is part of a longer word.
fn without_word(text: &str, word: &str) -> String {
    let mut rest = String::new();
    let mut parts = text.split(word).peekable();
    while let Some(part) = parts.next() {
        rest.push_str(part);
        if parts.peek().is_some_and(|next| {
            part.ends_with(char::is_alphabetic) || next.starts_with(char::is_alphabetic)
        }) {
            rest.push_str(word);
        }
    }
    rest
}

/// Many hooks pass their input on, which is no message.
fn echoes_event(run: &HookRun) -> bool {
    let stdout = run.script.stdout.bytes();
    run.json.as_ref().is_some_and(|json| {
        json.get("session_id").is_some() && json.get("hook_event_name").is_some()
    }) || stdout.starts_with(br#"{"session_id":"#)
}

impl Trial {
    pub(in crate::check) fn action(&self) -> &Action {
        &self.stimulus.action
    }

    /// The name of the project's folder, if it was given another.
    pub(in crate::check) fn project_name(&self) -> Option<&'static str> {
        self.stimulus.project_name
    }

    /// Whether it needs no file but those of the project, so that any session could repeat it.
    pub(in crate::check) fn is_portable(&self) -> bool {
        self.files.iter().all(|(path, _)| path.is_relative())
    }

    pub(in crate::check) fn exit(&self) -> Exit {
        self.run.script.exit
    }

    /// Its own words on stdout.
    pub(in crate::check) fn stdout(&self) -> &str {
        &self.response.own_words[0]
    }

    /// Its own words on stderr.
    pub(in crate::check) fn stderr(&self) -> &str {
        &self.response.own_words[1]
    }

    /// Whether it succeeded without a word.
    pub(in crate::check) fn is_quiet(&self) -> bool {
        self.exit().is_success() && self.response.letters.iter().all(String::is_empty)
    }

    pub(in crate::check) fn tells_model(&self) -> bool {
        !self.run.reaction.model_text.is_empty()
    }

    /// The first loss of output for one of `causes`.
    pub(in crate::check) fn lost(&self, causes: &[LossCause]) -> Option<&StrandedOutput> {
        let is_own = |lost: &&StrandedOutput| {
            lost.stream == hook_delivery::Stream::Stderr || !echoes_event(&self.run)
        };
        self.run.delivery.stranded().iter().filter(is_own).find(|lost| causes.contains(&lost.cause))
    }

    pub(in crate::check) fn has_written(&self) -> bool {
        self.run.script.writes.iter().flatten().any(|write| !is_litter(&write.path))
    }

    /// Whether the hook changed the file that the event is about, as a formatter does.
    pub(super) fn changes_target(&self) -> bool {
        let is_written = |path| self.run.script.written(path).is_some();
        matches!(&self.action().act, Act::File { path, .. } if is_written(path))
    }

    /// Whether it did nothing that changes what the model does or knows.
    pub(in crate::check) fn is_idle(&self) -> bool {
        self.deed().is_none_or(|deed| deed > Deed::Tells)
    }

    pub(in crate::check) fn deed(&self) -> Option<Deed> {
        let run = &self.run;
        let is_known = !matches!(run.delivery, HookDelivery::Unknown { .. });
        let message = run.json.as_ref().and_then(|json| json.text("systemMessage"));
        [
            (Deed::Blocks, is_known && (run.blocked || run.halts_turn)),
            (Deed::Asks, run.decision == Some(Decision::Ask)),
            (Deed::Rewrites, run.reaction.final_input.is_some()),
            (Deed::Tells, self.tells_model() && !echoes_event(run)),
            (Deed::Approves, self.provoked.is_some() && run.decision == Some(Decision::Allow)),
            (
                Deed::Notifies,
                message.is_some_and(|text| !text.is_empty())
                    && run.delivery == HookDelivery::Silent,
            ),
            (Deed::Writes, self.has_written()),
        ]
        .into_iter()
        .find_map(|(deed, did)| did.then_some(deed))
    }

    /// The run in a sentence.
    pub(in crate::check) fn describe(&self) -> String {
        let ending = match self.exit() {
            Exit::Code(code) => format!("exited {code}"),
            Exit::Signal(signal) => format!("died of signal {signal}"),
            _ => "was cut off".to_owned(),
        };
        let streams = [("stdout", self.stdout()), ("stderr", self.stderr())];
        let printed =
            streams.iter().filter(|(_, text)| !text.trim().is_empty()).map(|(name, text)| {
                format!(
                    "; {name}: {}",
                    shortened(&text.split_whitespace().take(60).collect::<Vec<_>>().join(" "), 160)
                )
            });
        format!("on {} it {ending}{}", self.occasion, printed.collect::<String>())
    }
}

/// Whether `path` is what an interpreter or a package manager leaves behind by itself.
pub(super) fn is_litter(path: &Path) -> bool {
    let litter = pattern!(
        r"__pycache__|\.pyc$|node-compile-cache|\.local/share/uv|^/dev/|^/proc/",
        r"|(^|/)\.(cache|npm|git|pyenv|bun|ruff_cache|pytest_cache|mypy_cache)(/|$)",
    );
    litter.is_match(&path.to_string_lossy())
}
