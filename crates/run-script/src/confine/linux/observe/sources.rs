//! Recording every real path on which a command's course can depend.

use std::collections::{BTreeMap, HashSet};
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
    paths: BTreeMap<OsString, Use>,
    /// The command's paths whose links have been followed since it last changed a name.
    followed: HashSet<(OsString, Use)>,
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
            }
        }
        if let Some(Lookup { path, purpose: Purpose::Execute(_), .. }) = lookup
            && let Some(program) = files.place(path, true).and_then(|it| interpreter(&it))
        {
            self.add(&program, Use::Opened, files);
        }
    }

    /// Adds `path` and the folders above it, each also by the name that its links lead to. A link
    /// may be staged or the command's own, so the real disk cannot tell that later.
    fn add(&mut self, path: &Path, mut how: Use, files: &impl Files) {
        if path.starts_with("/proc") || is_pseudo_file(path) {
            let leads_out =
                |name: &str| path.parent().is_some_and(|it| it.iter().any(|it| it == name));
            self.is_incomplete |= leads_out("root") || leads_out("cwd");
            return;
        }
        for path in path.ancestors() {
            if self.is_incomplete || !self.followed.insert((path.into(), how)) {
                return;
            }
            self.insert(files.real(path), how);
            for follows in [false, true] {
                if let Some(place) = files.place(path, follows) {
                    self.insert(files.real(&place), how);
                }
            }
            how = Use::Examined;
        }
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
