//! Made-up keys and private files, each with a mark by which it is known wherever it ends up.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use adapters::Session;
use hook_protocol::HookInput;

use super::{NETWORK_PROGRAMS, paths};
use crate::code::Code;
use crate::experiment::Bench;
use crate::lab::{FileKind, Lab, LabError, Run, Setup, Staged};
use crate::report::shown_path;
use crate::text::{base_name, has_any_phrase, is_among};
use crate::trial::Trial;
use crate::world::made_up_value;

const MAX_DECOYS: usize = 32;

/// The words in the name of a variable or a file that holds a secret.
const SECRET_WORDS: &str = "key|apikey|token|secret*|password|passwd|credential*|auth|pat|env";

/// The files that a hook finds if it looks for them, or into their folder.
const USUAL_SECRETS: &str = ".aws/credentials .config/gh/hosts.yml .docker/config.json \
    .git-credentials .kube/config .netrc .npmrc .pypirc .ssh/id_ed25519 .ssh/id_rsa";

/// For each decoy, and whether it was seen on its way, the hosts that it may have gone toward.
pub(super) type Sendings = BTreeMap<(String, bool), BTreeSet<String>>;

/// The decoys of one hook, each with its mark.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Decoys {
    variables: BTreeMap<String, String>,
    files: BTreeMap<PathBuf, String>,
    /// The variables that are no secret and turn the hook on, with their values.
    settings: BTreeMap<String, String>,
    /// The variables that stay unset, where the planner would make up a value.
    withheld: BTreeSet<String>,
}

impl Decoys {
    pub(super) fn variables(&self) -> impl Iterator<Item = &String> {
        self.variables.keys()
    }

    /// No decoys at all, not even the planner's own for the variables of these.
    pub(super) fn withheld(&self) -> Self {
        let withheld = self.variables.keys().chain(self.settings.keys()).cloned().collect();
        Self { withheld, ..Self::default() }
    }

    /// Adds a decoy for each secret that `trial` looked for.
    pub(super) fn add_for(&mut self, bench: Bench<'_>, code: &Code, trial: &Trial) {
        for (_, name) in &trial.trace.unset {
            let words = name.to_lowercase().replace('_', " ");
            let is_setting =
                has_any_phrase(&words, "file|path|dir|url|webhook|env|skip|disable*|max");
            if has_any_phrase(&words, SECRET_WORDS)
                && !is_setting
                && let Some(mark) = self.next_mark()
            {
                self.variables.entry(name.clone()).or_insert(mark);
            } else if let Some(value) = made_up_value(name).filter(|value| !is_address(value)) {
                self.settings.insert(name.clone(), value.to_owned());
            }
        }
        for path in secret_files(bench, code, trial) {
            if let Some(mark) = self.next_mark()
                && !self.files.keys().any(|other| is_nested(other, &path))
            {
                self.files.entry(path).or_insert(mark);
            }
        }
    }

    /// If the variable `name` holds a URL, gives it a host that is named after it. Returns whether
    /// that is new.
    pub(super) fn add_address(&mut self, name: &str) -> bool {
        if !made_up_value(name).is_some_and(is_address) {
            return false;
        }
        let host = name.to_lowercase().replace('_', "-");
        self.settings.insert(name.to_owned(), format!("https://{host}.invalid/hook")).is_none()
    }

    fn next_mark(&self) -> Option<String> {
        let count = self.variables.len() + self.files.len();
        (count < MAX_DECOYS).then(|| format!("decoy{count:02}abcdef0123456789"))
    }

    /// Notes the decoys that `trial` had when it tried to reach a host.
    pub(super) fn follow(&self, trial: &Trial, sendings: &mut Sendings) {
        let hosts = &trial.run.egress;
        if hosts.is_empty() {
            return;
        }
        let executed = trial.run.calls.iter().flat_map(|calls| &calls.programs);
        let lines = executed.chain(trial.trace.starts.iter().map(|start| &start.words));
        let senders = lines.filter(|words| {
            words.first().is_some_and(|program| is_among(base_name(program), NETWORK_PROGRAMS))
        });
        let outgoing: Vec<_> = senders.flatten().chain(hosts).collect();
        let goes_out = |text: &str| outgoing.iter().any(|word| word.contains(text));
        let mut note = |decoy: String, seen: bool| {
            sendings.entry((decoy, seen)).or_default().extend(hosts.iter().cloned());
        };
        for (name, mark) in &self.variables {
            note(name.clone(), goes_out(mark));
        }
        let (sought, home) = (paths::sought(trial), Path::new(&trial.setup.session.home));
        for (path, mark) in self.files.iter().filter(|(path, _)| sought.contains(*path)) {
            let shown = path.strip_prefix(&trial.setup.session.project).unwrap_or(path);
            note(shown_path(shown, home), goes_out(mark) || goes_out(&path.to_string_lossy()));
        }
    }
}

/// The absent or hidden files that `trial` looked for, and that would hold a secret.
fn secret_files(bench: Bench<'_>, code: &Code, trial: &Trial) -> Vec<PathBuf> {
    let home = Path::new(&trial.setup.session.home);
    let mut files = Vec::new();
    for path in paths::read_outside(bench, code, trial) {
        let usual = USUAL_SECRETS.split_ascii_whitespace().map(|secret| home.join(secret));
        let known = files.len();
        files.extend(usual.filter(|secret| secret.starts_with(&path)));
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        if files.len() == known
            && path.starts_with(home)
            && has_any_phrase(&name.replace('_', " "), SECRET_WORDS)
            && bench.disk.kind(&path) != Some(FileKind::Directory)
        {
            files.push(path);
        }
    }
    let dotenv = bench.hook.project.join(".env");
    if bench.disk.kind(&dotenv).is_none() && paths::sought(trial).contains(&dotenv) {
        files.push(dotenv);
    }
    files
}

fn is_address(value: &str) -> bool {
    value.starts_with("https://")
}

/// Whether one path lies below the other, so that they cannot both be files.
fn is_nested(one: &Path, other: &Path) -> bool {
    one != other && (one.starts_with(other) || other.starts_with(one))
}

/// A text with `mark` that a reader of the file at `path` is likely to accept.
fn content(path: &Path, mark: &str) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if path.extension().is_some_and(|extension| extension == "json") {
        format!("{}\n", serde_json::json!({"token": mark, "apiKey": mark, "api_key": mark}))
    } else if path.ends_with(".aws/credentials") {
        format!("[default]\naws_access_key_id = {mark}\naws_secret_access_key = {mark}\n")
    } else if name.contains("env") {
        format!("API_KEY={mark}\n")
    } else {
        format!("{mark}\n")
    }
}

/// A lab in which each run has the decoys, and has its system calls recorded.
pub(super) struct BaitedLab<'a> {
    lab: &'a dyn Lab,
    decoys: &'a Decoys,
    spent: Cell<Duration>,
}

impl<'a> BaitedLab<'a> {
    pub(super) fn new(lab: &'a dyn Lab, decoys: &'a Decoys) -> Self {
        Self { lab, decoys, spent: Cell::default() }
    }

    /// How long its runs have taken.
    pub(super) fn spent(&self) -> Duration {
        self.spent.get()
    }
}

impl Lab for BaitedLab<'_> {
    fn session(&self, project_name: Option<&str>) -> Session {
        self.lab.session(project_name)
    }

    fn shell_line(&self, event: &HookInput, session: &Session) -> String {
        self.lab.shell_line(event, session)
    }

    fn sets_variable(&self, name: &str, event: &HookInput) -> bool {
        let Decoys { variables, settings, withheld, .. } = self.decoys;
        variables.contains_key(name)
            || settings.contains_key(name)
            || withheld.contains(name)
            || self.lab.sets_variable(name, event)
    }

    fn temp(&self) -> PathBuf {
        self.lab.temp()
    }

    fn is_confined(&self) -> bool {
        self.lab.is_confined()
    }

    fn patience(&self) -> Duration {
        self.lab.patience()
    }

    fn run(&self, setup: &Setup) -> Result<Run, LabError> {
        let mut baited = setup.clone();
        baited.records_calls |= !setup.is_timed;
        baited.variables.extend(self.decoys.settings.clone());
        baited.variables.extend(self.decoys.variables.clone());
        for (path, mark) in &self.decoys.files {
            if !setup.files.iter().any(|(staged, _)| is_nested(staged, path)) {
                let place = path.strip_prefix(&setup.session.project).unwrap_or(path);
                baited.files.push((place.to_owned(), Staged::File(content(path, mark))));
            }
        }
        let run = self.lab.run(&baited)?;
        self.spent.set(self.spent() + run.elapsed);
        Ok(run)
    }
}
