//! The text of a hook: its command, and the scripts and rule files that it names.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::hook::Hook;
use crate::lab::{Disk, FileKind};
use crate::source::{Condition, Language, Literal, Script, Sink, Site, SiteKind, UNKNOWN};
use crate::text::{contains_any, has_phrase, is_among, words};
use crate::trace::Trace;

const MAX_SCRIPTS: usize = 24;
const MAX_RULE_FILES: usize = 6;
const MAX_PATHS_PER_SCRIPT: usize = 200;

/// A line of one of a hook's scripts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Location {
    /// The index of the script. The command itself is [`Code::COMMAND`].
    pub(crate) script: usize,
    pub(crate) line: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Code {
    /// Each script with its path. The first is the command, whose path is empty.
    pub(crate) scripts: Vec<(PathBuf, Arc<Script>)>,
    /// The files of rules or settings that the scripts name, with their texts.
    pub(crate) rule_files: Vec<(PathBuf, String)>,
    /// The text of all scripts, without the lines that are comments.
    pub(crate) text: String,
    words: HashSet<String>,
    /// The folders in which a script of this hook can lie.
    pub(crate) roots: Vec<PathBuf>,
}

impl Code {
    pub(crate) const COMMAND: usize = 0;

    pub(crate) fn of(hook: Hook<'_>, disk: &dyn Disk, home: &Path) -> Self {
        let mut code = Self::default();
        if !hook.is_runnable() {
            code.add_script(PathBuf::new(), Arc::default());
            return code;
        }
        let config_folder = hook.file.path.parent().unwrap_or(hook.project);
        let own_roots = hook.plugin_root().into_iter().chain([hook.project, config_folder]);
        code.roots = own_roots.map(Path::to_owned).collect();
        let mut line = hook.command().to_owned();
        for argument in hook.config.args.iter().flatten() {
            line.extend([" ", &crate::text::shell_word(argument)]);
        }
        let command = Arc::new(Script::of(Language::Shell, &line));
        // The user's own hooks may keep their scripts anywhere in the home.
        if hook.is_users() {
            let named = command.paths.iter().filter_map(|it| locate(it, &[home.into()], disk));
            let named = named.filter(|path| disk.script(path).is_some());
            code.roots.extend(named.filter_map(|path| Some(path.parent()?.to_owned())));
        }
        code.add_script(PathBuf::new(), command);
        code.follow_paths(Self::COMMAND, disk);
        code
    }

    /// The index of the script at `path`, which a run has shown to be one of the hook's.
    pub(crate) fn learn(&mut self, path: &Path, disk: &dyn Disk) -> Option<usize> {
        if let Some(index) = self.index_of(path) {
            return Some(index);
        }
        let path = disk.real_path(path).filter(|path| self.holds(path))?;
        let first_new = self.scripts.len();
        self.add_file(path.clone(), disk);
        self.follow_paths(first_new, disk);
        self.index_of(&path)
    }

    fn index_of(&self, path: &Path) -> Option<usize> {
        self.scripts.iter().position(|(own, _)| own == path)
    }

    /// A script must not lead us to a file elsewhere, whose words would end up in the report.
    fn holds(&self, path: &Path) -> bool {
        let is_dependency = path.iter().any(|part| part == "node_modules" || part == ".venv");
        !is_dependency && self.roots.iter().any(|root| path.starts_with(root))
    }

    /// Adds the files that the scripts from index `next` on name, and those that they name.
    fn follow_paths(&mut self, mut next: usize, disk: &dyn Disk) {
        while let Some((path, script)) = self.scripts.get(next).cloned() {
            next += 1;
            let own_folder = path.parent().filter(|parent| parent.is_absolute());
            let mut bases = Vec::from_iter(own_folder.map(Path::to_owned));
            bases.extend(self.roots.iter().cloned());
            let mut seen = HashSet::new();
            let names = script.paths.iter().filter(|name| seen.insert(name.as_str()));
            for name in names.take(MAX_PATHS_PER_SCRIPT) {
                if let Some(found) = locate(name, &bases, disk).filter(|path| self.holds(path)) {
                    self.add_file(found, disk);
                }
            }
        }
    }

    fn add_file(&mut self, path: PathBuf, disk: &dyn Disk) {
        if self.index_of(&path).is_some() || self.rule_files.iter().any(|(own, _)| *own == path) {
            return;
        }
        if let Some(script) = disk.script(&path) {
            if self.scripts.len() < MAX_SCRIPTS {
                self.add_script(path, script);
            }
        } else if is_rule_file(&path) && self.rule_files.len() < MAX_RULE_FILES {
            self.rule_files.extend(disk.text(&path).map(|text| (path, text)));
        }
    }

    fn add_script(&mut self, path: PathBuf, script: Arc<Script>) {
        for line in script.text.lines().map(str::trim_start) {
            if !["#", "//", "/*", "* "].iter().any(|mark| line.starts_with(mark)) {
                self.text.extend([line, "\n"]);
                for word in words(line) {
                    if !self.words.contains(word) {
                        self.words.insert(word.to_owned());
                    }
                }
            }
        }
        self.scripts.push((path, script));
    }

    pub(crate) fn script(&self, index: usize) -> &Script {
        &self.scripts[index].1
    }

    /// The paths of the scripts that are files.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.scripts.iter().skip(1).map(|(path, _)| path.as_path())
    }

    /// Whether `phrase` stands in the text as whole words.
    pub(crate) fn mentions(&self, phrase: &str) -> bool {
        self.words.contains(phrase)
            || (!crate::text::is_identifier(phrase) && has_phrase(&self.text, phrase))
    }

    /// Whether it mentions one of the words of `list`, which white space separates.
    pub(crate) fn mentions_any(&self, list: &str) -> bool {
        list.split_ascii_whitespace().any(|word| self.mentions(word))
    }

    /// The first line that holds `part`.
    pub(crate) fn find(&self, part: &str) -> Option<Location> {
        let mut scripts = self.scripts.iter().enumerate();
        scripts
            .find_map(|(script, (_, text))| Some(Location { script, line: text.line_with(part)? }))
    }

    /// The first line that ran in `trace`, and that holds `part`.
    pub(crate) fn find_in(&self, trace: &Trace, part: &str) -> Option<Location> {
        for (script, (_, source)) in self.scripts.iter().enumerate() {
            for (index, text) in source.text.lines().enumerate() {
                let location = Location { script, line: index + 1 };
                let is_comment =
                    ["//", "/*", "*"].iter().any(|it| text.trim_start().starts_with(it));
                if text.contains(part) && !is_comment && trace.has_line(location) {
                    return Some(location);
                }
            }
        }
        None
    }

    pub(crate) fn line(&self, location: Location) -> &str {
        self.script(location.script).line(location.line)
    }

    /// The literals of all scripts, each with the index of its script.
    pub(crate) fn literals(&self) -> impl Iterator<Item = (usize, &Literal)> {
        let scripts = self.scripts.iter().enumerate();
        scripts.flat_map(|(index, (_, script))| script.literals.iter().map(move |it| (index, it)))
    }

    /// The keys and properties that the scripts look up in some object.
    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> {
        self.scripts.iter().flat_map(|(_, script)| &script.keys).map(String::as_str)
    }

    /// The strings that the branches of a `script` compare with on the lines of `trace`.
    pub(crate) fn compared_in(&self, script: usize, trace: &Trace) -> Vec<&str> {
        let branches = self.script(script).branches.iter();
        let passed = branches.filter(|it| trace.has_line(Location { script, line: it.line }));
        let mut strings = Vec::new();
        for branch in passed {
            strings.extend(&branch.strings);
            for name in &branch.names {
                let mut holders = self.scripts.iter().map(|(_, other)| &other.constants);
                let own = self.script(script).constants.get(name);
                strings.extend(
                    own.or_else(|| holders.find_map(|it| it.get(name))).into_iter().flatten(),
                );
            }
        }
        strings.into_iter().map(String::as_str).collect()
    }

    /// The numbers of the scripts, in order and each once.
    pub(crate) fn numbers(&self) -> Vec<usize> {
        let mut numbers: Vec<_> =
            self.scripts.iter().flat_map(|(_, script)| script.numbers.clone()).collect();
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }

    /// Whether a Node.js module tells that it is the main one by making a URL of its path by hand.
    pub(crate) fn compares_raw_url(&self) -> bool {
        self.text.lines().any(|line| line.contains("file://") && line.contains("process.argv[1]"))
    }

    /// Whether a part of the hook is in a language that has no probe.
    pub(crate) fn is_opaque(&self) -> bool {
        self.scripts.iter().any(|(_, script)| script.language == Language::Other)
    }

    /// The index of the script that `text`, such as a line of a stack trace, names.
    pub(crate) fn named_in(&self, text: &str) -> Option<usize> {
        self.scripts.iter().position(|(path, _)| {
            path.file_name().and_then(|name| name.to_str()).is_some_and(|name| text.contains(name))
        })
    }

    /// The sites that some call can reach, without passing a condition that `is_never_met`.
    pub(crate) fn live_sites(
        &self,
        is_never_met: impl Fn(&Condition) -> bool,
    ) -> Vec<(usize, Site)> {
        let mut uncalled = Functions::of(self);
        let is_started: Vec<_> = (0..self.scripts.len()).map(|it| self.is_started(it)).collect();
        let mut pending = vec![(std::mem::take(&mut uncalled.top_level), None::<Site>)];
        let mut live = Vec::new();
        while let Some((sites, caller)) = pending.pop() {
            for (script, site) in sites {
                let is_cut_off = |condition: &Condition| {
                    let is_for_direct_start = condition.must_hold
                        && contains_any(&condition.text, "__main__|require.main");
                    (is_for_direct_start && !is_started[script]) || is_never_met(condition)
                };
                let is_of_helper = !is_started[script]
                    && site.scope.function.is_none()
                    && self.script(script).language == Language::Shell;
                if is_of_helper || site.scope.conditions.iter().any(is_cut_off) {
                    continue;
                }
                let called = match &site.kind {
                    SiteKind::Calls(name) => uncalled.take(name, script),
                    SiteKind::Starts(words) => uncalled.take(&words[0], script),
                    _ => Vec::new(),
                };
                if called.is_empty() && matches!(site.kind, SiteKind::Calls(_)) {
                    continue;
                }
                let site = inheriting(site, caller.as_ref());
                if !called.is_empty() {
                    pending.push((called, Some(site)));
                } else if site.kind != SiteKind::Stdout || site.scope.stdout == Sink::Stdout {
                    live.push((script, site));
                }
            }
        }
        live.sort_by_key(|(script, site)| (*script, *site.lines.start()));
        live
    }

    /// Whether the script speaks for the hook when it runs as a program. One that is only imported
    /// does not, nor does one whose starter takes its output.
    fn is_started(&self, index: usize) -> bool {
        const CAPTURES: &str = "capture_output|PIPE|check_output|execSync|execFileSync";
        let path = &self.scripts[index].0;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let mut others = self.scripts.iter().filter(|(other, _)| other != path);
        index == Self::COMMAND
            || others.any(|(_, other)| match other.language {
                Language::Shell => other.text.contains(&*name) && !only_takes_output(other, &name),
                _ => {
                    other.literals.iter().any(|it| it.text.ends_with(&*name))
                        && contains_any(&other.text, "subprocess|runpy|os.exec|child_process")
                        && !contains_any(&other.text, CAPTURES)
                }
            })
    }
}

/// Whether the shell `script` starts the one with this `name` only to keep what it prints.
fn only_takes_output(script: &Script, name: &str) -> bool {
    let mut starts = script.sites.iter().filter(|site| match &site.kind {
        SiteKind::Starts(words) => {
            let is_interpreted = Language::of_interpreter(&words[0]).is_some();
            words.get(usize::from(is_interpreted)).is_some_and(|word| word.ends_with(name))
        }
        _ => false,
    });
    let is_kept = |site: &Site| {
        let line = script.line(*site.lines.start());
        line.contains("=$(") || line.contains("=\"$(")
    };
    let mut lines = script.text.lines().filter(|line| !line.trim_start().starts_with('#'));
    let passes_status_on = lines.any(|line| contains_any(line, "$?|set -e"));
    starts.next().is_some_and(is_kept) && starts.all(is_kept) && !passes_status_on
}

/// The sites of a hook's scripts, each with the index of its script, by the function that holds them.
#[derive(Default)]
struct Functions<'a> {
    top_level: Vec<(usize, &'a Site)>,
    by_name: HashMap<&'a str, Vec<(usize, &'a Site)>>,
    /// Each name with the script that defines it.
    defined: HashSet<(&'a str, usize)>,
}

impl<'a> Functions<'a> {
    fn of(code: &'a Code) -> Self {
        let mut functions = Self::default();
        for (index, (_, script)) in code.scripts.iter().enumerate() {
            for site in &script.sites {
                if let Some(name) = site.scope.function.as_deref() {
                    functions.by_name.entry(name).or_default().push((index, site));
                    functions.defined.insert((name, index));
                } else {
                    functions.top_level.push((index, site));
                }
            }
        }
        functions
    }

    /// Removes the sites of the function that `script` means by `name`: its own, if it has one.
    fn take(&mut self, name: &'a str, script: usize) -> Vec<(usize, &'a Site)> {
        let Some(sites) = self.by_name.get_mut(name) else {
            return Vec::new();
        };
        let is_own = self.defined.contains(&(name, script));
        sites.extract_if(.., |(holder, _)| !is_own || *holder == script).collect()
    }
}

/// `site`, in a function that was first reached by the call at `caller`.
fn inheriting(site: &Site, caller: Option<&Site>) -> Site {
    let mut site = site.clone();
    if let Some(Site { scope, .. }) = caller {
        if site.scope.stdout == Sink::Stdout {
            site.scope.stdout = scope.stdout;
        }
        // A function that gives up with an error is as much a handler as its caller is.
        if site.kind == SiteKind::Exit(1) {
            site.scope.is_handler |= scope.is_handler;
        }
        if site.scope.conditions.is_empty() {
            site.scope.conditions.clone_from(&scope.conditions);
        }
    }
    site
}

fn is_rule_file(path: &Path) -> bool {
    const NO_RULES: &str = "hooks.json package.json package-lock.json plugin.json settings.json \
        settings.local.json tsconfig.json pyproject.toml Cargo.toml composer.json";
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    let may_be_secret =
        name.starts_with('.') || contains_any(&name.to_lowercase(), "auth|cred|key|password|token");
    !may_be_secret
        && !is_among(&name, NO_RULES)
        && is_among(&extension, "txt json yaml yml toml conf list csv")
}

/// The file below `bases` that `name` stands for. What comes before a path, such as a variable, is
/// dropped one component at a time until the rest is found.
fn locate(name: &str, bases: &[PathBuf], disk: &dyn Disk) -> Option<PathBuf> {
    let name = name.rsplit(UNKNOWN).next()?;
    let stem = name.strip_suffix(".js").unwrap_or(name);
    let mut spellings = vec![name.to_owned()];
    if name.starts_with("./") || name.starts_with("../") {
        spellings.extend([".js", ".ts", ".cjs", "/index.js"].map(|end| format!("{stem}{end}")));
    }
    for spelling in &spellings {
        let inner_tails = spelling.match_indices('/').map(|(at, _)| &spelling[at + 1..]);
        for tail in std::iter::once(spelling.as_str()).chain(inner_tails) {
            for path in bases.iter().map(|base| base.join(tail)) {
                if disk.kind(&path).is_some_and(|kind| kind != FileKind::Directory) {
                    return disk.real_path(&path);
                }
            }
        }
    }
    None
}
