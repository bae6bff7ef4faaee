//! The files that one hook leaves for another, later in the same session.

use std::path::{Path, PathBuf};

use hook_protocol::Carries;

use super::trial::is_litter;
use super::{Evidence, Trial};
use crate::check::code::Code;
use crate::pattern;
use crate::project::Hook;

const MAX_FILES: usize = 16;

/// The files that are there when a hook starts, beyond those of the project and the harness.
#[derive(Debug, Default)]
pub(in crate::check) struct State {
    pub(in crate::check) files: Vec<(PathBuf, String)>,
    /// Whether some hook may remove them again.
    pub(in crate::check) can_be_cleared: bool,
}

/// What one hook does to the files that the hooks of a session share.
#[derive(Debug, Default)]
pub(in crate::check) struct Footprint {
    written: Vec<(PathBuf, String)>,
    scripts: Vec<PathBuf>,
    removes_files: bool,
}

impl Footprint {
    pub(in crate::check) fn of(code: &Code, evidence: &Evidence) -> Self {
        // A provocation is more like real work than the plain event, which comes first.
        let written = evidence.sound_trials().map(written_in).filter(|files| !files.is_empty());
        let removal = pattern!(r"\b(rm|rmSync|unlink\w*|remove|truncate)\b|: *>");
        Self {
            written: written.take(2).last().unwrap_or_default(),
            scripts: code.scripts.clone(),
            removes_files: removal.is_match(&code.text),
        }
    }
}

fn written_in(trial: &Trial) -> Vec<(PathBuf, String)> {
    const MAX_BYTES: usize = 4096;
    let is_given = |path: &Path| trial.files.iter().any(|(given, _)| given == path);
    let writes = trial.run.script.writes.iter().flatten();
    let own = writes.filter(|write| !is_litter(&write.path) && !is_given(&write.path));
    let texts = own.filter_map(|write| {
        let content = write.content().filter(|content| content.len() <= MAX_BYTES)?;
        Some((write.path.clone(), str::from_utf8(content).ok()?.to_owned()))
    });
    texts.take(MAX_FILES).collect()
}

impl State {
    /// What `hook` may be waiting for, of all that the hooks of its config file leave.
    pub(in crate::check) fn awaited_by<'a>(
        hook: Hook<'_>,
        code: &Code,
        neighbours: impl IntoIterator<Item = (Hook<'a>, &'a Footprint)>,
    ) -> Self {
        let mut state = Self::default();
        for (other, footprint) in neighbours {
            state.can_be_cleared |= footprint.removes_files;
            if footprint.written.is_empty() || !can_precede(other, hook) {
                continue;
            }
            let shares_script =
                footprint.scripts.iter().any(|script| code.scripts.contains(script));
            let awaited = |(path, _): &&(PathBuf, String)| shares_script || is_named(path, code);
            state.files.extend(footprint.written.iter().filter(awaited).cloned());
        }
        state.files.truncate(MAX_FILES);
        state
    }
}

/// Whether a session commonly goes on after an event of `earlier`.
fn can_precede(earlier: Hook<'_>, later: Hook<'_>) -> bool {
    let carries = earlier.row().map(|row| row.carries);
    let is_start = carries == Some(Carries::Session) && earlier.event().ends_with("Start");
    (is_start && earlier.event() != later.event())
        || matches!(carries, Some(Carries::Prompt | Carries::Tool))
}

/// Whether the hook's text has a word of the name of the file at `path`, or that of its folder.
fn is_named(path: &Path, code: &Code) -> bool {
    let folder = path.parent().and_then(Path::file_name).filter(|name| *name != ".claude");
    let names = path.file_stem().into_iter().chain(folder).filter_map(|name| name.to_str());
    let mut words = names.flat_map(|name| name.split(|char: char| !char.is_alphabetic()));
    words.any(|word| word.len() > 3 && code.mentions(word))
}
