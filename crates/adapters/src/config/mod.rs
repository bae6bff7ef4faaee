//! Hook config, loaded as a harness loads it.
//!
//! A harness drops what it cannot use and says nothing. A [`ConfigFile`] instead keeps every hook
//! that the author wrote, with its place, and a [`Fault`] for each thing that gets dropped.

pub(crate) mod events;
pub mod form;
pub(crate) mod node;
pub(crate) mod parse;
pub(crate) mod places;
mod repair;
pub(crate) mod request;
pub(crate) mod settings;
mod sharing;

use std::ops::Range;
use std::path::{Path, PathBuf};

use hook_protocol::Handler;
use serde_json::{Map, Value};

use self::form::Form;
use self::node::Node;
pub use self::repair::{Edit, EditError, Repair, apply_edits};

/// A range of bytes in the text of a config file.
pub type Span = Range<usize>;

/// The files that a search for config may look at. All paths are absolute.
pub trait Files {
    /// The root of the project.
    fn project(&self) -> &Path;

    /// The user's home, if the user's own config is to be loaded too.
    fn user_home(&self) -> Option<&Path>;

    /// The text of a file, or why it cannot be read, or `None` if nothing is there.
    fn read(&self, path: &Path) -> Option<Result<String, String>>;

    /// The files below `directory`, in a stable order, without those of dependencies and tests.
    fn below(&self, directory: &Path) -> &[PathBuf];

    /// As [`below`](Self::below), for a directory that may lie outside the project.
    fn walk(&self, directory: &Path) -> Vec<PathBuf> {
        self.below(directory).to_vec()
    }

    /// The folder that the variable `name` of the user's environment names, if it is set.
    fn folder_variable(&self, _name: &str) -> Option<PathBuf> {
        None
    }
}

/// Config that a host names, in place of the search that the harness would make.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Source {
    /// A file of the project or the user.
    Settings(PathBuf),
    /// The root of a plugin.
    Plugin(PathBuf),
}

/// What a config file belongs to.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Owner {
    /// The project.
    Project,
    /// The user, or whoever manages their machine.
    User,
    /// The plugin or skill with this root.
    Plugin(PathBuf),
}

/// One file that holds hooks, or was meant to.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ConfigFile {
    /// Where it is.
    pub path: PathBuf,
    /// What it holds.
    pub text: String,
    /// What it belongs to.
    pub owner: Owner,
    /// Its hooks, dead or alive.
    pub hooks: Vec<ConfiguredHook>,
    /// What is wrong with it.
    pub faults: Vec<Fault>,
    /// The variables that the config adds to the environment of these hooks.
    pub env: Vec<(String, String)>,
    /// Where in the user's home its owner lies once installed.
    pub installed_as: Option<PathBuf>,
    /// Whether it was written for another harness, and this one merely loads it too.
    pub borrowed: bool,
    /// The folder in which a session must start to have these hooks, from the project's root.
    pub start_folder: PathBuf,
    /// The file that the harness reads in place of this one, which has the same text.
    pub read_from: Option<PathBuf>,
}

/// One handler in a config file.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ConfiguredHook {
    /// Its event, as written.
    pub event: String,
    /// Its `type`.
    pub kind: String,
    /// Its options, as the harness applies them.
    pub handler: Handler,
    /// The arguments, if its command is a program that is started without a shell.
    pub args: Option<Vec<String>>,
    /// A matcher or condition in a place where the harness ignores it.
    pub ignored_filter: Option<Handler>,
    /// Its options as written, with the matcher of its group.
    pub options: Map<String, Value>,
    /// Where it stands.
    pub span: Span,
    /// Why the harness never loads it, if that is so.
    pub dropped: Option<FaultKind>,
    /// Why no run of ours could stand for one in a real session, if that is so.
    pub unknowable: Option<String>,
    /// The index of its group in the event, and its own in the group.
    pub(crate) position: (usize, usize),
    pub(crate) option_spans: Vec<(String, Span)>,
}

impl ConfiguredHook {
    /// Where the value of `option` stands, or else the whole handler.
    pub fn span_of(&self, option: &str) -> Span {
        let found = self.option_spans.iter().rfind(|(name, _)| name == option);
        found.map_or(&self.span, |(_, span)| span).clone()
    }

    /// If it is started without a shell: its program and arguments, with the harness's `variables`
    /// in place of each `${NAME}`.
    pub fn program(&self, variables: &[(&str, String)]) -> Option<Vec<String>> {
        self.args.as_ref()?;
        let mut words: Vec<_> = self.words().cloned().collect();
        for word in &mut words {
            for (name, value) in variables {
                *word = word.replace(&format!("${{{name}}}"), value);
            }
        }
        Some(words)
    }

    /// The command and its arguments, as written.
    pub(crate) fn words(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.handler.command).chain(self.args.iter().flatten())
    }

    /// A fault at `option`, which keeps the harness from running the hook.
    pub(crate) fn unsupported(&self, option: &str, message: impl Into<String>, fix: &str) -> Fault {
        Fault::new(FaultKind::Unsupported, self.span_of(option), message, fix)
    }

    /// A fault for each of its options that is among those that the harness called `title` ignores,
    /// which are given with their fixes. An option that is merely `true` is no loss.
    pub(crate) fn ignored_options(&self, title: &str, ignored: &[(&str, &str)]) -> Vec<Fault> {
        let is_set = |option: &str| self.options.get(option).is_some_and(|value| value != true);
        let fault = |&(option, fix): &(&str, &str)| {
            let message = format!("{title} ignores `{option}` on a handler");
            Fault::new(FaultKind::IgnoredOption, self.span_of(option), message, fix)
        };
        ignored.iter().filter(|(option, _)| is_set(option)).map(fault).collect()
    }
}

/// A kind of fault that shows without running anything.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum FaultKind {
    /// The file does not parse, or cannot be read.
    Unparsable,
    /// An entry has a form that the harness refuses.
    BadEntry,
    /// Hooks stand in a file or at a place that is not read.
    Unread,
    /// The event does not exist.
    UnknownEvent,
    /// A later key of the same name hides this one.
    DuplicateKey,
    /// The harness does not run such a handler there.
    Unsupported,
    /// A setting turns hooks off.
    Disabled,
    /// The user has not trusted the hook.
    Untrusted,
    /// An option has no effect.
    IgnoredOption,
    /// The file may hold hooks, which hookproof does not check.
    PassedOver,
    /// The hook waits for a tool that a default session lacks.
    ToolNotOffered,
    /// The hook waits for a change to a file that nothing makes the harness watch.
    FileNotWatched,
    /// A variable in a request is not filled in.
    RequestVariable,
}

/// How much a kind of fault matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Weight {
    /// It does no harm by itself.
    Note,
    /// The hook is loaded, and fails under common conditions.
    Warning,
    /// The harness never runs the hook.
    Error,
}

impl FaultKind {
    /// How much it matters.
    pub fn weight(self) -> Weight {
        match self {
            Self::IgnoredOption | Self::PassedOver => Weight::Note,
            Self::ToolNotOffered | Self::FileNotWatched | Self::RequestVariable => Weight::Warning,
            Self::Unparsable
            | Self::BadEntry
            | Self::Unread
            | Self::UnknownEvent
            | Self::DuplicateKey
            | Self::Unsupported
            | Self::Disabled
            | Self::Untrusted => Weight::Error,
        }
    }

    /// Whether the harness never runs the hooks that such a fault is about.
    pub fn costs_hooks(self) -> bool {
        self.weight() == Weight::Error
    }
}

/// Something in a config file that the harness drops.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// Its kind.
    pub kind: FaultKind,
    /// Where it is.
    pub span: Span,
    /// What happens.
    pub message: String,
    /// What to do.
    pub fix: String,
    /// The part of the file that it is about. Its kind says whether the hooks there are lost.
    pub extent: Span,
    /// Its fix, where there is exactly one.
    pub repair: Option<Repair>,
}

impl Fault {
    const EVERYTHING: Span = 0..usize::MAX;

    /// A fault that costs the whole file.
    pub(crate) fn new(
        kind: FaultKind,
        span: Span,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        Self {
            kind,
            span,
            message: message.into(),
            fix: fix.into(),
            extent: Self::EVERYTHING,
            repair: None,
        }
    }

    /// A fault at `what`, which this build cannot read for want of `feature`.
    pub(crate) fn needs_feature(feature: &str, span: Span, what: &str) -> Self {
        let message = format!("{what} cannot be read while the feature `{feature}` is off");
        Self::new(FaultKind::Unparsable, span, message, "turn it on in Cargo.toml")
    }

    pub(crate) fn within(self, extent: &Span) -> Self {
        Self { extent: extent.clone(), ..self }
    }

    /// Whether it is about the whole file.
    pub fn is_whole_file(&self) -> bool {
        self.extent == Self::EVERYTHING
    }

    /// Whether it is about `hook`.
    pub fn concerns(&self, hook: &ConfiguredHook) -> bool {
        self.extent.contains(&hook.span.start)
    }
}

/// The most hooks, and the most faults, of one file. The largest real ones have under a hundred.
const MAX_ENTRIES: usize = 10_000;

impl ConfigFile {
    pub(crate) fn new(path: PathBuf, text: String, owner: Owner) -> Self {
        let (hooks, faults, env) = Default::default();
        Self {
            path,
            text,
            owner,
            hooks,
            faults,
            env,
            installed_as: None,
            start_folder: PathBuf::new(),
            read_from: None,
            borrowed: false,
        }
    }

    /// A file or folder of the project that may hold hooks and is not checked.
    pub fn passed_over(path: PathBuf, message: impl Into<String>, fix: impl Into<String>) -> Self {
        let mut file = Self::new(path, String::new(), Owner::Project);
        file.faults.push(Fault::new(FaultKind::PassedOver, 0..0, message, fix));
        file
    }

    /// Opens the file at `path`, if there is one. One that cannot be read has that as its fault.
    pub(crate) fn open(files: &dyn Files, path: PathBuf, owner: Owner) -> Option<Self> {
        let mut file = Self::new(path, String::new(), owner);
        match files.read(&file.path)? {
            Ok(text) => file.text = text,
            Err(cause) => {
                let message = format!("the file cannot be read: {cause}");
                file.reject(0..0, message, "make it an ordinary, readable file");
            }
        }
        Some(file)
    }

    /// Notes that the file cannot be read or parsed.
    fn reject(&mut self, span: Span, message: impl Into<String>, fix: &str) {
        self.faults.push(Fault::new(FaultKind::Unparsable, span, message, fix));
    }

    /// Notes each part of `document` that `form` refuses, at the `cost` that this has.
    pub(crate) fn hold_to(&mut self, form: &Form, document: &Node, name: &str, cost: &str) {
        // After this many the author has enough to do.
        const MAX_MISFITS: usize = 10;
        for misfit in form.misfits(document, name).into_iter().take(MAX_MISFITS) {
            let message = format!("{}, so {cost}", misfit.problem);
            self.faults.push(Fault::new(FaultKind::BadEntry, misfit.span, message, misfit.fix));
        }
    }

    /// Notes that the file `named` at `span`, which was to hold hooks, does not exist.
    pub(crate) fn lacks_file(&mut self, named: &str, span: &Span) {
        let message = format!("`{named}` does not exist, so no hooks come from it");
        let fault = Fault::new(FaultKind::Unread, span.clone(), message, "correct the path");
        self.faults.push(fault.within(span));
    }

    /// Marks all of its hooks as lost to a fault of this `kind`, which may be in another file.
    pub(crate) fn drop_hooks(&mut self, kind: FaultKind) {
        self.hooks.iter_mut().for_each(|hook| hook.dropped = Some(kind));
    }

    /// Notes that the real harness has not loaded the hooks with these indices.
    pub fn refuse(&mut self, hooks: &[usize], message: &str) {
        let fix = "correct what the harness names";
        let is_whole_file = hooks.len() == self.hooks.len();
        for (count, &index) in hooks.iter().enumerate() {
            let hook = &mut self.hooks[index];
            hook.dropped = Some(FaultKind::BadEntry);
            let fault = Fault::new(FaultKind::BadEntry, hook.span_of("command"), message, fix);
            if !is_whole_file {
                self.faults.push(fault.within(&hook.span));
            } else if count == 0 {
                self.faults.push(fault);
            }
        }
    }

    /// Whether the harness throws the whole file away.
    pub(crate) fn is_lost(&self) -> bool {
        self.faults.iter().any(|fault| fault.is_whole_file() && fault.kind.costs_hooks())
    }

    /// Marks the hooks that the faults cost, and drops the files that have nothing to show.
    pub(crate) fn settle(mut files: Vec<Self>) -> Vec<Self> {
        files.retain(|file| !file.hooks.is_empty() || !file.faults.is_empty());
        for file in &mut files {
            // Each hook is compared with each fault, here and in a report.
            if file.hooks.len().max(file.faults.len()) > MAX_ENTRIES {
                (file.hooks, file.faults) = Default::default();
                let message = "the file has more than the 10,000 entries that hookproof reads";
                file.reject(0..0, message, "split it, or remove what is generated");
            }
            for hook in &mut file.hooks {
                let mut fatal = file.faults.iter().filter(|fault| fault.kind.costs_hooks());
                hook.dropped = hook
                    .dropped
                    .or(fatal.find(|fault| fault.concerns(hook)).map(|fault| fault.kind));
            }
        }
        files
    }
}
