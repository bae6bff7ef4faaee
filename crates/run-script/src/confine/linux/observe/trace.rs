//! Recording the programs that a command starts and the paths that it looks up.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Component, Path, PathBuf};

use nix::libc;

use super::attempts::is_pseudo_file;
use super::{Call, Lookup, Purpose};
use crate::confine::view::View;
use crate::{Calls, Program};

/// The paths in each list.
const MAX_PATHS: usize = 20_000;
const MAX_PROGRAMS: usize = 2_000;
const MAX_ARGUMENTS: usize = 64;

/// The bytes of paths and arguments that one run's record keeps.
const MAX_BYTES: usize = 16 << 20;

/// What a lookup will find. A call is held before it is made, so we look for ourselves.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sight {
    Found,
    Missing,
    Hidden,
}

/// The command's files, as a backend shows them.
pub(crate) trait Files {
    fn look(&self, lookup: &Lookup) -> Sight;

    /// Where the absolute `path` leads, as a path that we can use.
    fn place(&self, path: &Path, follow_last: bool) -> Option<PathBuf>;

    /// The path of the real machine that `place` or a path of the command's stands for.
    fn real(&self, place: &Path) -> PathBuf;
}

pub(crate) fn exists(place: &Path, follow_last: bool) -> bool {
    if follow_last { place.exists() } else { place.symlink_metadata().is_ok() }
}

/// Whether a path that the command will not find is missing or hidden.
pub(crate) fn sight_of_absent(files: &impl Files, lookup: &Lookup, view: &View) -> Sight {
    if !exists(&files.real(&lookup.path), lookup.follows) {
        return Sight::Missing;
    }
    // All of the project is shown, so what it lacks was removed by the command or its caller.
    let is_shown = |path: &Path| view.trees.iter().any(|tree| path.starts_with(tree));
    match files.place(&lookup.path, lookup.follows) {
        Some(place) if is_shown(&files.real(&place)) => Sight::Missing,
        _ => Sight::Hidden,
    }
}

#[derive(Debug, Default)]
pub(crate) struct Trace {
    programs: Vec<Program>,
    read: PathList,
    missing: PathList,
    hidden: PathList,
    bytes: usize,
    is_cut: bool,
}

#[derive(Debug, Default)]
struct PathList {
    paths: Vec<PathBuf>,
    known: HashSet<OsString>,
}

impl Trace {
    /// Notes that a call could not be read.
    pub(crate) fn miss(&mut self) {
        self.is_cut = true;
    }

    pub(crate) fn record(&mut self, call: &Call<'_>, lookup: &Lookup, files: &impl Files) {
        if is_pseudo_file(&lookup.path) || lookup.path.starts_with("/proc") {
            return;
        }
        let sight = files.look(lookup);
        let path = spell(&lookup.path, files);
        match (lookup.purpose, sight) {
            (Purpose::Execute(list), Sight::Found) => {
                self.add_program(Program { path, args: arguments(call, list) });
                self.seek_interpreter(&lookup.path, files);
            }
            (Purpose::Open(flags), Sight::Found) if flags & libc::O_ACCMODE == libc::O_WRONLY => {}
            (Purpose::Open(flags), Sight::Missing | Sight::Hidden)
                if flags & libc::O_CREAT != 0 => {}
            _ => self.add_path(sight, path),
        }
    }

    /// The kernel looks for a script's interpreter without a call that we could see.
    fn seek_interpreter(&mut self, script: &Path, files: &impl Files) {
        let Some(path) = files.place(script, true).and_then(|place| interpreter(&place)) else {
            return;
        };
        let lookup = Lookup { path, purpose: Purpose::Execute(0), follows: true };
        self.add_path(files.look(&lookup), spell(&lookup.path, files));
    }

    fn add_program(&mut self, program: Program) {
        if self.programs.len() >= MAX_PROGRAMS || self.bytes > MAX_BYTES {
            self.is_cut = true;
            return;
        }
        self.bytes += program.args.iter().map(String::len).sum::<usize>();
        self.programs.push(program);
    }

    fn add_path(&mut self, sight: Sight, path: PathBuf) {
        let list = match sight {
            Sight::Found => &mut self.read,
            Sight::Missing => &mut self.missing,
            Sight::Hidden => &mut self.hidden,
        };
        if list.known.contains(path.as_os_str()) {
            return;
        }
        if list.paths.len() >= MAX_PATHS || self.bytes > MAX_BYTES {
            self.is_cut = true;
            return;
        }
        self.bytes += path.as_os_str().len();
        list.known.insert(path.clone().into());
        list.paths.push(path);
    }

    pub(crate) fn finish(self) -> Calls {
        Calls {
            programs: self.programs,
            read: self.read.paths,
            missing: self.missing.paths,
            hidden: self.hidden.paths,
            is_cut: self.is_cut,
        }
    }
}

/// `path` as the record has it. Only the disk can tell where `..` leads.
fn spell(path: &Path, files: &impl Files) -> PathBuf {
    if path.components().any(|part| part == Component::ParentDir)
        && let Some(place) = files.place(path, false)
    {
        return files.real(&place);
    }
    files.real(path).components().collect()
}

/// The arguments after the first, of the list that the argument at `index` points to.
fn arguments(call: &Call<'_>, index: u8) -> Vec<String> {
    const WORD: usize = size_of::<usize>();
    let list = call.read(call.pointer(index), (MAX_ARGUMENTS + 2) * WORD).unwrap_or_default();
    let pointers = list.as_chunks::<WORD>().0.iter().map(|word| usize::from_ne_bytes(*word));
    let mut arguments: Vec<String> = Vec::new();
    for pointer in pointers.take_while(|pointer| *pointer != 0).skip(1) {
        if arguments.len() == MAX_ARGUMENTS {
            arguments[MAX_ARGUMENTS - 1].push('…');
            break;
        }
        let bytes = call.read(pointer, usize::MAX).unwrap_or_default();
        arguments.push(match memchr::memchr(0, &bytes) {
            Some(end) => String::from_utf8_lossy(&bytes[..end]).into_owned(),
            None => format!("{}…", String::from_utf8_lossy(&bytes)),
        });
    }
    arguments
}

/// The absolute path after the `#!` of the script at `place`.
pub(super) fn interpreter(place: &Path) -> Option<PathBuf> {
    // The kernel reads no more than this.
    let mut start = [0; 256];
    let flags = libc::O_NONBLOCK | libc::O_NOFOLLOW;
    let mut script = File::options().read(true).custom_flags(flags).open(place).ok()?;
    let length = script.read(&mut start).ok()?;
    let line = start[..length].strip_prefix(b"#!")?.split(|byte| *byte == b'\n').next()?;
    let word = line.split(|byte| b" \t".contains(byte)).find(|word| !word.is_empty())?;
    let path = Path::new(OsStr::from_bytes(word));
    if path.is_absolute() { Some(path.into()) } else { None }
}
