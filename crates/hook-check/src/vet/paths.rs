//! Telling the paths that a hook is after from those that its interpreter and its tools look at.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use adapters::vocabulary::Fact;

use crate::code::Code;
use crate::experiment::Bench;
use crate::text::is_among;
use crate::trial::{Trial, is_litter};

/// The folders at the root that hold the system.
const SYSTEM: &str = "bin dev etc lib lib32 lib64 nix opt proc run sbin snap sys tmp usr var \
    Applications Library System private";

/// What interpreters, version managers and git look for on every start.
const TOOL_LOOKUPS: &str = ".asdf .bashrc .bun .curlrc .editorconfig .git .gitattributes \
    .gitconfig .gitignore .jq .node_libraries .node_modules .nvm .pyenv .python-version .rustup \
    .terminfo .tool-versions .wgetrc HEAD __pycache__ bin curlrc git lib node_modules package.json \
    pyproject.toml pyvenv.cfg site-packages uv";

/// Every path that `trial` read or looked for.
pub(super) fn sought(trial: &Trial) -> BTreeSet<PathBuf> {
    let calls = trial.run.calls.iter();
    let called = calls.flat_map(|it| it.read.iter().chain(&it.missing).chain(&it.hidden));
    let traced = trial.trace.files.iter().map(|file| &file.path);
    called.chain(traced).map(|path| normalised(&trial.setup.cwd.join(path))).collect()
}

/// The paths outside the project and the system that `trial` read or tried to read.
pub(super) fn read_outside(bench: Bench<'_>, code: &Code, trial: &Trial) -> Vec<PathBuf> {
    let (home, temp) = (Path::new(&trial.setup.session.home), bench.lab.temp());
    let transcript = bench.hook.harness.fact(Fact::Transcript, trial.event());
    let input = trial.event().tool_input().map(ToString::to_string).unwrap_or_default();
    let written: Vec<_> = trial.run.writes.iter().filter(|write| write.is_new).collect();
    // A plugin may be one folder of a repository, all of which git reads. Once installed, the plugin
    // has the user's project in that place.
    let has_git = |folder: &&Path| bench.disk.kind(&folder.join(".git")).is_some();
    let work_tree = bench.hook.project.ancestors().find(has_git);
    let work_tree = work_tree.filter(|root| !home.starts_with(root) && !temp.starts_with(root));
    let mut paths = sought(trial);
    paths.retain(|path| {
        if transcript.is_some_and(|it| it.as_str() == path.to_str()) {
            return true;
        }
        let is_own = code.roots.iter().any(|root| path.starts_with(root) || root.starts_with(path));
        let is_read_by_git = work_tree.is_some_and(|root| path.starts_with(root))
            && !trial.trace.files.iter().any(|file| file.path == *path);
        let top = path.iter().nth(1).unwrap_or_default().to_string_lossy();
        let is_system =
            !path.starts_with(home) && (is_among(&top, SYSTEM) || path.starts_with(&temp));
        if is_own || is_read_by_git || is_system {
            return false;
        }
        let inner = path.strip_prefix(home).unwrap_or(path);
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_lookup = inner.iter().any(|part| is_among(&part.to_string_lossy(), TOOL_LOOKUPS));
        let is_asked_for = name.starts_with('.') && name != ".git" && code.text.contains(&*name);
        // A guard looks at the file of the event, which we chose and not the hook.
        let is_of_event = input.contains(&*inner.to_string_lossy());
        let is_made = written.iter().any(|write| write.path.starts_with(path));
        !(home.starts_with(path) || (is_lookup && !is_asked_for) || is_of_event || is_made)
    });
    // The paths below a folder follow it at once, and say more than it does.
    let mut leaves: Vec<PathBuf> = Vec::new();
    for path in paths {
        leaves.pop_if(|last| path.starts_with(last));
        leaves.push(path);
    }
    leaves
}

/// What `trial` changed or tried to change. A cache is named as a whole.
pub(super) fn written(trial: &Trial) -> BTreeSet<PathBuf> {
    const OURS: &str = ".hookproof __pycache__ node-compile-cache .pyenv";
    let world = &trial.experiment.world;
    let has_prelude = world.change.is_some() || world.branch.is_some();
    let files = trial.run.writes.iter().filter(|write| !write.is_directory);
    let mut written = BTreeSet::new();
    for path in files.map(|write| &write.path).chain(&trial.run.refused_writes) {
        let is_ours = path.iter().any(|part| is_among(&part.to_string_lossy(), OURS))
            || path.starts_with("/dev")
            || path.starts_with("/proc");
        let is_in_git = path.iter().any(|part| part == ".git");
        // Git runs what these two name, so a change to them outlives the hook.
        let steers_git = is_in_git
            && (path.ends_with("config") || path.parent().is_some_and(|it| it.ends_with("hooks")));
        let is_prelude = has_prelude && (is_in_git || trial.experiment.path() == Some(path));
        if steers_git {
            written.insert(path.clone());
        } else if !is_ours && !is_prelude {
            let cache = path.ancestors().take_while(|folder| is_litter(folder)).last();
            written.insert(cache.unwrap_or(path).to_owned());
        }
    }
    written
}

/// `path` without `.` and `..`, by which a path outside the project could pass for one inside.
fn normalised(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            normal.pop();
        } else {
            normal.push(component);
        }
    }
    normal
}
