//! The hooks of the config files that a host was given.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use adapters::Harness;
use adapters::config::{ConfigFile, ConfiguredHook, Fault, FaultKind, Files, Owner, Source, Span};
use hook_protocol::Handler;

use crate::LoadError;
use crate::load::read_bounded;

/// Where a plugin has its hooks, unless its manifest says otherwise.
const PLUGIN_HOOKS: &str = "hooks/hooks.json";

/// One hook that the harness would load.
#[derive(Debug)]
pub(super) struct Hook {
    pub(super) config: ConfiguredHook,
    /// Its handler, with all in the command that tells it from a duplicate.
    pub(super) identity: Handler,
    pub(super) plugin_root: Option<PathBuf>,
    /// The variables that the config sets.
    pub(super) env: Vec<(String, String)>,
    /// Why we cannot run it, though the harness would.
    pub(super) obstacle: Option<String>,
}

/// All hooks of a session.
#[derive(Debug, Default)]
pub(super) struct Config {
    by_event: HashMap<String, Vec<Hook>>,
    pub(super) warnings: Vec<String>,
}

impl Config {
    pub(super) fn load(
        harness: &Harness,
        project: &Path,
        paths: &[PathBuf],
    ) -> Result<Self, LoadError> {
        let mut sources = Vec::new();
        for path in paths {
            sources.push(source(path).map_err(|error| LoadError::new(path, error))?);
        }
        let Some(files) = harness.load(&Disk { project }, &sources) else {
            let cause = format!("the hooks of {} cannot be hosted", harness.title);
            return Err(LoadError::new(paths.first().map_or(project, PathBuf::as_path), cause));
        };
        let mut config = Self::default();
        for file in &files {
            config.add(file)?;
        }
        for (source, path) in sources.iter().zip(paths) {
            if !files.iter().any(|file| comes_from(file, source)) {
                config.warnings.push(format!("{}: it has no hooks", path.display()));
            }
        }
        Ok(config)
    }

    /// The hooks of `event`, in the order of the config.
    pub(super) fn hooks_of(&self, event: &str) -> &[Hook] {
        self.by_event.get(event).map_or(&[], Vec::as_slice)
    }

    fn add(&mut self, file: &ConfigFile) -> Result<(), LoadError> {
        let lines = Lines::of(&file.text);
        for fault in &file.faults {
            let (line, Fault { message, fix, .. }) = (lines.number(&fault.span), fault);
            if is_fatal(fault) {
                return Err(LoadError::new(&file.path, format!("line {line}: {message}; {fix}")));
            }
            if fault.kind.costs_hooks() || fault.kind == FaultKind::IgnoredOption {
                self.warnings.push(format!("{}:{line}: {message}; {fix}", file.path.display()));
            }
        }
        for config in file.hooks.iter().filter(|hook| hook.dropped.is_none()) {
            let hook = Hook::new(config, file);
            if let Some(obstacle) = &hook.obstacle {
                let (path, line) = (file.path.display(), lines.number(&config.span));
                self.warnings.push(format!("{path}:{line}: the hook is not run: {obstacle}"));
            }
            self.by_event.entry(config.event.clone()).or_default().push(hook);
        }
        Ok(())
    }
}

impl Hook {
    fn new(config: &ConfiguredHook, file: &ConfigFile) -> Self {
        let plugin_root = match &file.owner {
            Owner::Plugin(root) => Some(root.clone()),
            _ => None,
        };
        // Two plugins may have the same command line, which names a script of each.
        let mut identity = config.handler.clone();
        identity.command = format!("{:?}", (&plugin_root, &identity.command, &config.args));
        let obstacle = if config.kind == "command" {
            config.unknowable.clone()
        } else {
            Some(format!("its type is `{}`, and only commands are hosted", config.kind))
        };
        Self { config: config.clone(), identity, plugin_root, env: file.env.clone(), obstacle }
    }
}

/// The harness would carry on without such a file and say nothing, which is how guards get lost.
fn is_fatal(fault: &Fault) -> bool {
    match fault.kind {
        FaultKind::Unparsable => true,
        FaultKind::Disabled => false,
        kind => kind.costs_hooks() && fault.is_whole_file(),
    }
}

fn source(path: &Path) -> std::io::Result<Source> {
    if path.metadata()?.is_dir() {
        return Ok(Source::Plugin(path.canonicalize()?));
    }
    // The file may be a link, whose target's place says nothing of the plugin's.
    let name = path.file_name().unwrap_or_default();
    let file = std::path::absolute(path)?.with_file_name("").canonicalize()?.join(name);
    Ok(match file.ancestors().nth(2) {
        Some(root) if file.ends_with(PLUGIN_HOOKS) => Source::Plugin(root.to_owned()),
        _ => Source::Settings(file),
    })
}

fn comes_from(file: &ConfigFile, source: &Source) -> bool {
    match source {
        Source::Settings(path) => file.path == *path,
        Source::Plugin(root) => matches!(&file.owner, Owner::Plugin(own) if own == root),
    }
}

/// Where the lines of a text end.
struct Lines(Vec<usize>);

impl Lines {
    fn of(text: &str) -> Self {
        Self(text.match_indices('\n').map(|(at, _)| at).collect())
    }

    fn number(&self, span: &Span) -> usize {
        self.0.partition_point(|end| *end < span.start) + 1
    }
}

/// The real files. A host reads those that it is told to, and searches for none.
struct Disk<'a> {
    project: &'a Path,
}

impl Files for Disk<'_> {
    fn project(&self) -> &Path {
        self.project
    }

    fn user_home(&self) -> Option<&Path> {
        None
    }

    fn read(&self, path: &Path) -> Option<Result<String, String>> {
        let bytes = match path.metadata() {
            Ok(metadata) if metadata.is_file() => read_bounded(path),
            // To open a FIFO that a plugin has brought could take for ever.
            Ok(_) => return Some(Err("it is not an ordinary file".to_owned())),
            Err(error) => Err(error),
        };
        match bytes {
            Ok(bytes) => Some(Ok(String::from_utf8_lossy(&bytes).into_owned())),
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                None
            }
            Err(error) => Some(Err(error.to_string())),
        }
    }

    fn below(&self, _: &Path) -> &[PathBuf] {
        &[]
    }
}
