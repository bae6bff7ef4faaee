//! A command's private files: laying them out beforehand, and finding what changed afterwards.
//!
//! Only a lazy copy is changed while the command runs, through [`folder`]. Everywhere else, paths
//! can be checked and then used.

mod copies;
mod effects;
mod folder;
mod mirror;
mod recipe;
mod replica;
mod site;
mod stage;
mod stamp;
mod translate;
mod watch;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

pub use copies::ProjectCopies;
pub(super) use copies::Style;
#[cfg(target_os = "linux")]
pub(super) use effects::Effects;
pub(super) use mirror::{Activity, Mirror};
pub(super) use recipe::Method;
#[cfg(target_os = "linux")]
pub(super) use replica::Need;
#[cfg(target_os = "linux")]
pub(super) use stage::stage;
pub(super) use translate::Translator;

use crate::Entry;

/// A directory of ours that stands for `/` in the command's view.
#[derive(Debug, Clone)]
pub(super) struct Ground(pub(super) PathBuf);

impl Ground {
    /// The kernel's limit on links in one path.
    const MAX_LINKS: usize = 40;

    /// Where we find the absolute `path` of the view.
    pub(super) fn locate(&self, path: &Path) -> PathBuf {
        self.0.join(path.strip_prefix("/").unwrap_or(path)).components().collect()
    }

    /// The path of the view that we find at `place`. A place outside the ground stands for itself.
    #[cfg(target_os = "linux")]
    pub(super) fn path_of(&self, place: &Path) -> PathBuf {
        Path::new("/").join(place.strip_prefix(&self.0).unwrap_or(place))
    }

    /// Follows the links in `path` without ever leaving the ground. What is missing stays as it is.
    pub(super) fn resolve(&self, path: &Path, follow_last: bool) -> io::Result<PathBuf> {
        let mut resolved = PathBuf::from("/");
        let mut pending: Vec<OsString> = names(path).rev().collect();
        let mut links = 0;
        while let Some(name) = pending.pop() {
            if name == ".." {
                resolved.pop();
                continue;
            }
            resolved.push(name);
            if pending.is_empty() && !follow_last {
                break;
            }
            // Its links mean one thing to us and another to the command.
            if resolved.starts_with("/proc") {
                continue;
            }
            let Ok(target) = fs::read_link(self.locate(&resolved)) else { continue };
            links += 1;
            if links > Self::MAX_LINKS {
                return Err(nix::errno::Errno::ELOOP.into());
            }
            resolved.pop();
            if target.is_absolute() {
                resolved = "/".into();
            }
            pending.extend(names(target.strip_prefix(&self.0).unwrap_or(&target)).rev());
        }
        Ok(resolved)
    }

    /// Follows `path` as the kernel will, and calls `visit` on each step before taking it, with
    /// whether it is the last. Unless the ground `is_root`, a link that leads out of it ends this.
    fn follow(
        &self,
        path: &Path,
        is_root: bool,
        visit: &mut dyn FnMut(&Path, bool) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut reached = PathBuf::from("/");
        let mut pending: Vec<OsString> = names(path).rev().collect();
        let mut links = 0;
        if pending.is_empty() {
            return visit(&reached, true);
        }
        while let Some(name) = pending.pop() {
            if name == ".." {
                reached.pop();
            } else {
                reached.push(name);
            }
            visit(&reached, pending.is_empty())?;
            let target = match fs::read_link(self.locate(&reached)) {
                Ok(target) => target,
                Err(error) if error.kind() == io::ErrorKind::InvalidInput => continue,
                Err(_) => break,
            };
            links += 1;
            let leads_out = target.is_absolute() && !is_root && !target.starts_with(&self.0);
            if leads_out || links > Self::MAX_LINKS {
                break;
            }
            reached.pop();
            if target.is_absolute() {
                reached = "/".into();
            }
            pending.extend(names(target.strip_prefix(&self.0).unwrap_or(&target)).rev());
        }
        Ok(())
    }
}

fn names(path: &Path) -> impl DoubleEndedIterator<Item = OsString> {
    let named = |part: &Component<'_>| matches!(part, Component::Normal(_) | Component::ParentDir);
    path.components().filter(named).map(|part| part.as_os_str().to_owned())
}

/// What we put in the view before the command started.
#[derive(Debug, Default)]
pub(super) struct Baseline {
    laid: BTreeMap<PathBuf, Entry>,
    /// Paths at and below which the real project was hidden.
    masked: BTreeSet<PathBuf>,
}

impl Baseline {
    pub(super) fn lay(&mut self, path: impl Into<PathBuf>, entry: Entry) {
        self.laid.insert(path.into(), entry);
    }

    /// Whether `path` lies right in a directory of ours, so that there is no link on the way to it.
    fn has_laid_parent_of(&self, path: &Path) -> bool {
        path.file_name().is_some()
            && path.parent().is_some_and(|parent| self.laid.get(parent) == Some(&Entry::Directory))
    }

    fn is_link(&self, path: &Path) -> bool {
        matches!(self.laid.get(path), Some(Entry::Symlink(_)))
    }

    fn remove(&mut self, path: &Path) {
        let below = self.laid.range(path.to_owned()..).map(|(laid, _)| laid);
        let below: Vec<_> = below.take_while(|laid| laid.starts_with(path)).cloned().collect();
        for laid in below {
            self.laid.remove(&laid);
        }
        self.masked.insert(path.into());
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn links_resolve_inside_the_ground() {
        let directory = tempfile::tempdir().unwrap();
        let ground = Ground(directory.path().into());
        symlink("/etc", ground.locate("/absolute".as_ref())).unwrap();
        symlink("../../../etc", ground.locate("/climbing".as_ref())).unwrap();
        symlink("circle", ground.locate("/circle".as_ref())).unwrap();

        let resolve = |path: &str, follow| ground.resolve(path.as_ref(), follow);
        assert_eq!(resolve("/absolute/passwd", false).unwrap(), Path::new("/etc/passwd"));
        assert_eq!(resolve("/climbing/passwd", false).unwrap(), Path::new("/etc/passwd"));
        assert_eq!(resolve("/absolute", false).unwrap(), Path::new("/absolute"));
        assert_eq!(resolve("/absolute", true).unwrap(), Path::new("/etc"));
        assert!(resolve("/circle/file", false).is_err());
    }
}
