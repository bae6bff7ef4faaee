//! Recording every real path on which a command's course can depend.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::attempts::is_pseudo_file;
use super::trace::interpreter;
use super::{Call, Files, Lookup, Purpose, needs};
use crate::confine::files::Need;
use crate::{Sources, Use};

const MAX_PATHS: usize = 100_000;
const MAX_BYTES: usize = 16 << 20;

#[derive(Debug, Default)]
pub(crate) struct SourceLog {
    paths: HashMap<OsString, Use>,
    /// The command's paths whose links have been followed since it last changed a name.
    followed: HashSet<(OsString, Use)>,
    /// Where we find each of the folders that it has passed through in that time.
    folders: HashMap<OsString, Option<PathBuf>>,
    followed_bytes: usize,
    bytes: usize,
    is_incomplete: bool,
}

impl SourceLog {
    /// Notes that a call could not be read.
    pub(crate) fn miss(&mut self) {
        self.is_incomplete = true;
    }

    /// The caller's own root is `root` to us.
    pub(crate) fn record(
        &mut self,
        call: &Call<'_>,
        lookup: Option<&Lookup>,
        root: &Path,
        files: &impl Files,
    ) {
        for (path, need) in needs(call, lookup, root) {
            // A call that changes a name can depend on what a folder holds, as `rmdir` does.
            let is_examined = lookup.is_some() && need == Need::Outline;
            self.add(&path, if is_examined { Use::Examined } else { Use::Opened }, files);
            if need == Need::Subtree
                && let Some(place) = files.place(&path, false)
            {
                // What a real folder holds is then found under names that say nothing of it.
                self.is_incomplete |= files.real(&place).is_dir();
            }
            if lookup.is_none() {
                self.followed.clear();
                self.folders.clear();
                self.followed_bytes = 0;
            }
        }
        if let Some(Lookup { path, purpose: Purpose::Execute(_), .. }) = lookup
            && let Some(program) = files.place(path, true).and_then(|it| interpreter(&it))
        {
            self.add(&program, Use::Opened, files);
        }
    }

    /// Adds where `path` leads, and each link on the way. A link may be staged or the command's
    /// own, so the real disk cannot tell that later.
    fn add(&mut self, path: &Path, how: Use, files: &impl Files) {
        if path.starts_with("/proc") || is_pseudo_file(path) {
            let mut folders = path.parent().into_iter().flatten();
            self.is_incomplete |= folders.any(|name| name == "root" || name == "cwd");
            return;
        }
        if self.is_incomplete || !self.followed.insert((path.into(), how)) {
            return;
        }
        // A command can spell one path in countless ways.
        self.followed_bytes += path.as_os_str().len();
        self.is_incomplete |= self.followed_bytes > MAX_BYTES;
        let folder = path.parent().and_then(|parent| self.enter(parent, files));
        // The root of a copy stands for another path than its name says.
        if let (Some(folder), Some(name)) = (folder, path.file_name())
            && files.real(path).ends_with(name)
        {
            let place = folder.join(name);
            self.insert(files.real(&place), how);
            if !place.is_symlink() {
                return;
            }
        }
        if let Some(place) = files.place(path, true) {
            self.insert(files.real(&place), how);
        }
    }

    /// Adds the way to the command's `folder`, and returns where we find it.
    fn enter(&mut self, folder: &Path, files: &impl Files) -> Option<PathBuf> {
        // Folders are added from the top down, as a path may have too many for a recursion.
        let is_new = |above: &&Path| !self.folders.contains_key(above.as_os_str());
        let new: Vec<_> = folder.ancestors().take_while(is_new).collect();
        for above in new.into_iter().rev() {
            if self.is_incomplete {
                return None;
            }
            self.add(above, Use::Examined, files);
            self.folders.insert(above.into(), files.place(above, true));
        }
        self.folders.get(folder.as_os_str())?.clone()
    }

    fn insert(&mut self, path: PathBuf, how: Use) {
        let (count, length) = (self.paths.len(), path.as_os_str().len());
        let known = self.paths.entry(path.into()).or_insert(how);
        *known = how.max(*known);
        if self.paths.len() > count {
            self.bytes += length;
        }
        self.is_incomplete |= self.paths.len() > MAX_PATHS || self.bytes > MAX_BYTES;
    }

    pub(crate) fn finish(self) -> Option<Sources> {
        if self.is_incomplete {
            return None;
        }
        Some(self.paths.into_iter().map(|(path, how)| (path.into(), how)).collect())
    }
}
