//! Starting a hook with what a real session would give it.

mod dotfiles;
mod sandbox;
mod stand_ins;
mod tool_settings;
mod user_config;

use std::path::{Path, PathBuf};

use adapters::vocabulary::Fact;
use adapters::{Harness, Session};
use hook_protocol::HookInput;
use run_script::Entry;

pub(crate) use self::dotfiles::linked_scripts;
pub(crate) use self::sandbox::Sandbox;
pub(crate) use self::stand_ins::{entry, with_first, with_stand_ins};
pub(crate) use self::user_config::exposed_by_user;

/// The place of a session in `project`.
pub(crate) fn session(project: &Path) -> Session {
    Session::new(project.to_string_lossy(), run_script::confined_home().to_string_lossy())
}

/// Where a confined hook finds the project when that is to have the folder name `name`.
pub(crate) fn renamed_project(name: &str) -> PathBuf {
    run_script::confined_temp().join("hookproof-projects").join(name)
}

/// The files that exist by the time that a harness fires `event`, such as the transcript.
pub(crate) fn session_files(
    harness: &Harness,
    event: &HookInput,
    session: &Session,
) -> Vec<(PathBuf, Entry)> {
    let in_home = |path: &&str| Path::new(path).starts_with(&session.home);
    let transcripts =
        [harness.field(Fact::Transcript, event).unwrap_or_default(), "agent_transcript_path"]
            .into_iter()
            .filter_map(|field| event.text(field).filter(in_home))
            .filter_map(|path| {
                Some((path.into(), Entry::file(harness.transcript(std::slice::from_ref(event))?)))
            });
    let directories = harness.variables(event, session).into_iter().filter_map(|(name, value)| {
        let path = Path::new(&value);
        let directory = if name.ends_with("_FILE") { path.parent()? } else { path };
        (name.ends_with("_FILE") || name.ends_with("_DATA"))
            .then(|| (directory.to_owned(), Entry::Directory))
    });
    transcripts.chain(directories).collect()
}

/// Fails if hooks cannot be confined only because the machine is short of something, such as room in
/// its temp directory. That is no reason to settle for a check of the config.
pub(crate) fn ensure_no_shortage() -> anyhow::Result<()> {
    let support = run_script::confinement_support();
    match support.unavailable.iter().find(|refusal| refusal.is_temporary) {
        Some(refusal) if support.rung.is_none() => anyhow::bail!("cannot run hooks: {refusal}"),
        _ => Ok(()),
    }
}
