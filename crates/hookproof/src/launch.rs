//! Starting a hook with what a real session would give it.

use std::path::{Path, PathBuf};

use adapters::{Harness, Session};
use hook_protocol::HookInput;
use run_hook::HookOptions;
use run_script::{Entry, RunOptions};

/// Makes package managers give up at once, where they would retry a refused network for seconds.
const OFFLINE: [(&str, &str); 4] = [
    ("CARGO_NET_OFFLINE", "true"),
    ("PIP_NO_INDEX", "1"),
    ("UV_OFFLINE", "1"),
    ("npm_config_offline", "true"),
];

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
    let transcripts = ["transcript_path", "agent_transcript_path"]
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

/// Confines a hook, offline and with `files` in place.
pub(crate) fn confine(
    options: HookOptions<'_>,
    files: impl IntoIterator<Item = (PathBuf, Entry)>,
) -> HookOptions<'_> {
    let stage = |script: RunOptions, (path, entry)| script.stage(path, entry);
    options.trusted(false).script(|script| files.into_iter().fold(script.envs(OFFLINE), stage))
}
