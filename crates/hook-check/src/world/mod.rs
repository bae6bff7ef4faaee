//! What a run is given beyond the project, so that the hook gets to its work.

mod contents;
mod stand_in;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use adapters::vocabulary::Act;

pub(crate) use self::contents::{made_up_file, made_up_value, turns_off, with_count};
pub(crate) use self::stand_in::{COMPLAINT_ABOUT, COMPLAINT_MARK, COMPLAINT_WORDS, stand_in_name};
pub use self::stand_in::{StandIn, stand_in_files, stand_in_folder};
use crate::lab::Staged;
use crate::text::base_name;

/// Where a supplied file comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    /// Another hook of the session writes it.
    Neighbour,
    /// The hook itself wrote it on earlier events.
    Earlier,
    /// It is a link to something that the hook comes with.
    Shipped,
    /// It stands in for a module of Python.
    Module,
    MadeUp,
    /// It is made up, with a value that the hook tests for.
    TestedFor,
}

impl Origin {
    pub(crate) fn is_made_up(self) -> bool {
        matches!(self, Self::MadeUp | Self::TestedFor)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Supplied {
    /// Relative to the project if it lies there.
    pub(crate) path: PathBuf,
    pub(crate) staged: Staged,
    pub(crate) origin: Origin,
}

impl Supplied {
    /// The stand-in for the module `name`, in a run whose temporary folder is `temp`.
    pub(crate) fn module(name: &str, temp: &Path) -> Self {
        let path = stand_in_folder(temp).join(format!("{name}.py"));
        Self {
            path,
            staged: Staged::File(include_str!("module.py").into()),
            origin: Origin::Module,
        }
    }

    /// Whether its text has `path`.
    pub(crate) fn names(&self, path: &Path) -> bool {
        let path = path.to_string_lossy();
        matches!(&self.staged, Staged::File(text) if text.contains(&*path))
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct World {
    /// By the name or the path of the program. A module of Python is named as its file.
    pub(crate) stand_ins: BTreeMap<String, StandIn>,
    pub(crate) files: Vec<Supplied>,
    pub(crate) variables: Vec<(String, String)>,
    /// A file that the agent has changed earlier in the session.
    pub(crate) change: Option<Act>,
    /// Whether git tracks the file that the event is about, so that its change shows in a diff.
    pub(crate) is_file_tracked: bool,
    /// The branch that is checked out, if not the project's own.
    pub(crate) branch: Option<&'static str>,
    /// The message of a commit that has just been made.
    pub(crate) commit: Option<String>,
    /// Whether the transcript is that of a session whose context is nearly full.
    pub(crate) is_session_long: bool,
    /// Whether the folders of a read-only checkout are made writable.
    pub(crate) is_made_writable: bool,
}

impl World {
    pub(crate) fn has_files_of(&self, origin: Origin) -> bool {
        self.files.iter().any(|file| file.origin == origin)
    }

    /// Whether one made-up file names another by a path that holds only in the project's root.
    pub(crate) fn has_relative_reference(&self) -> bool {
        let made_up = self.files.iter().filter(|file| file.origin.is_made_up());
        let mut named = made_up.clone().filter(|file| file.path.is_relative());
        named.any(|named| made_up.clone().any(|file| file.names(&named.path)))
    }

    /// Whether `other` has the same files, variables and repository.
    pub(crate) fn has_state_of(&self, other: &Self) -> bool {
        self.files == other.files
            && self.variables == other.variables
            && self.branch == other.branch
            && self.commit == other.commit
            && self.is_session_long == other.is_session_long
            && self.is_file_tracked == other.is_file_tracked
    }

    /// What a verdict in this world rests on, for the report.
    pub(crate) fn describe(&self, home: &Path) -> Vec<String> {
        let mut assumed = Vec::new();
        for (program, stand_in) in &self.stand_ins {
            assumed.push(stand_in.describe(program));
        }
        // A module of Python and its program have one name.
        assumed.dedup();
        for Supplied { path, origin, .. } in &self.files {
            let path = crate::report::shown_path(path, home);
            assumed.push(match origin {
                Origin::Neighbour => format!("{path}, as another hook writes it"),
                Origin::Earlier => format!("{path}, as earlier events leave it"),
                Origin::Shipped => format!("{path}, from the hook's own files"),
                Origin::Module => {
                    format!("a stand-in for {}, which can only be imported", base_name(&path))
                }
                Origin::MadeUp | Origin::TestedFor => format!("a made-up {path}"),
            });
        }
        for (name, value) in &self.variables {
            let is_ours = name == COMPLAINT_ABOUT;
            assumed.push(if is_ours {
                format!("a complaint about {value}")
            } else {
                format!("{name}={value}")
            });
        }
        if let Some(Act::File { path, .. }) = &self.change {
            assumed.push(format!("an earlier edit of {}", path.display()));
        }
        if self.is_file_tracked {
            assumed.push("that git tracks the file".to_owned());
        }
        assumed.extend(self.branch.map(|branch| format!("the branch {branch}")));
        if self.commit.is_some() {
            assumed.push("a commit that has just been made".to_owned());
        }
        if self.is_session_long {
            assumed.push("a long session".to_owned());
        }
        if self.is_made_writable {
            assumed.push("a project that can be written to".to_owned());
        }
        assumed
    }
}
