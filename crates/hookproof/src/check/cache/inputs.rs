//! The paths that a verdict rests on, and a digest of the state that they are in.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::{OsStr, OsString};
use std::fs::{self, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use run_script::{Surroundings, Use};
use serde::{Deserialize, Serialize};

use super::digest::Digest;

/// As many links as Linux follows in one path.
const MAX_LINKS: usize = 40;

/// What the kernel makes up for each process.
const PSEUDO_FOLDERS: [&str; 3] = ["/dev", "/proc", "/sys"];

/// Paths that exist and have no link in them but as their last name.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Inputs(BTreeMap<String, Interest>);

/// What counts of a folder, beside its owner and its mode.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct Interest {
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_listed: bool,
    /// The names that were sought in vain. They are hashed, as a hook may take one from a file.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    absent: BTreeSet<u64>,
}

/// What a lookup meets at a path.
#[derive(Debug, Clone)]
enum Node {
    Absent,
    Link(PathBuf),
    Folder,
    File,
}

impl Inputs {
    /// All that a lookup of each of `sources` passes. There is none if a name is not UTF-8.
    pub(super) fn of(
        sources: impl IntoIterator<Item = (PathBuf, Use)>,
        surroundings: &Surroundings,
    ) -> Option<Self> {
        let (mut inputs, mut nodes) = (Self::default(), HashMap::new());
        for (path, how) in sources {
            if let Some(folder) = inputs.follow(&path, &mut nodes).ok()?
                && how == Use::Opened
                && surroundings.shows(&folder)
            {
                inputs.interest(&folder).ok()?.is_listed = true;
            }
        }
        Some(inputs)
    }

    /// Adds each step of the way to `path`, and returns its end if that is a folder.
    fn follow(
        &mut self,
        path: &Path,
        nodes: &mut HashMap<OsString, Node>,
    ) -> io::Result<Option<PathBuf>> {
        let mut pending: Vec<OsString> = path.iter().rev().map(OsStr::to_owned).collect();
        let (mut folder, mut links) = (PathBuf::from("/"), 0);
        while let Some(name) = pending.pop() {
            if name == ".." {
                folder.pop();
                continue;
            }
            let next = if name == "." { folder.clone() } else { folder.join(&name) };
            if PSEUDO_FOLDERS.iter().any(|pseudo| next.as_os_str() == *pseudo) {
                return Ok(None);
            }
            let node = nodes.entry(next.clone().into()).or_insert_with(|| Node::at(&next));
            if matches!(node, Node::Absent) {
                self.interest(&folder)?.absent.insert(name_hash(&name));
                return Ok(None);
            }
            self.interest(&next)?;
            match node {
                Node::Folder => folder = next,
                Node::Link(target) if links < MAX_LINKS => {
                    links += 1;
                    pending.extend(target.iter().rev().map(OsStr::to_owned));
                }
                _ => return Ok(None),
            }
        }
        Ok(Some(folder))
    }

    fn interest(&mut self, path: &Path) -> io::Result<&mut Interest> {
        let path = path.to_str().ok_or(io::ErrorKind::InvalidFilename)?;
        Ok(self.0.entry(path.to_owned()).or_default())
    }

    /// A digest of their state now. It reads no file's content.
    pub(super) fn state(&self) -> String {
        let mut digest = Digest::new();
        for (path, interest) in &self.0 {
            let metadata = fs::symlink_metadata(path).ok();
            digest.add(metadata.as_ref().map(stamp).unwrap_or_default());
            if let Some(metadata) = metadata
                && (interest.is_listed || !interest.absent.is_empty())
            {
                match interest.entries_of(path.as_ref()) {
                    Ok(entries) => digest.add(format!("{entries:?}")),
                    // A folder may be entered and not listed. Any new name still changes its time.
                    Err(_) => digest.add(format!("{:?}", changed_at(&metadata))),
                }
            }
        }
        digest.finish()
    }

    /// Whether any may have changed after `moment`, so that the runs saw another state than this.
    pub(super) fn changed_since(&self, moment: SystemTime, surroundings: &Surroundings) -> bool {
        self.0.keys().any(|path| match fs::symlink_metadata(path) {
            // Others work in the temp folder and the home all the time, unseen by a hook.
            Ok(metadata) if metadata.is_dir() && !surroundings.shows(path.as_ref()) => false,
            Ok(metadata) => changed_at(&metadata) > moment,
            Err(_) => true,
        })
    }
}

impl Interest {
    /// The names in `folder` that count, each with whether it is a folder and whether a link.
    fn entries_of(&self, folder: &Path) -> io::Result<Vec<(OsString, bool, bool)>> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let name = entry.file_name();
            if self.is_listed || self.absent.contains(&name_hash(&name)) {
                let kind = entry.file_type()?;
                entries.push((name, kind.is_dir(), kind.is_symlink()));
            }
        }
        entries.sort();
        Ok(entries)
    }
}

impl Node {
    fn at(path: &Path) -> Self {
        match fs::symlink_metadata(path) {
            Ok(metadata) if metadata.is_dir() => Self::Folder,
            Ok(metadata) if metadata.is_symlink() => {
                fs::read_link(path).map_or(Self::Absent, Self::Link)
            }
            Ok(_) => Self::File,
            Err(_) => Self::Absent,
        }
    }
}

/// What differs after any change to a file or a link. No program can set the time of a change back.
///
/// The times of a folder are left out, since an editor changes them with each file that it saves.
pub(super) fn stamp(file: &Metadata) -> String {
    let access = format!("{:o} {} {}", file.mode(), file.uid(), file.gid());
    if file.is_dir() {
        return access;
    }
    let times = [file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()];
    format!("{access} {} {} {times:?}", file.ino(), file.len())
}

/// The latest moment at which `file` can last have changed.
fn changed_at(file: &Metadata) -> SystemTime {
    let seconds = Duration::from_secs(file.ctime().try_into().unwrap_or(0));
    // Some file systems count in steps of one or two seconds.
    let rest = match file.ctime_nsec() {
        0 => Duration::from_secs(2),
        nanoseconds => Duration::from_nanos(nanoseconds.unsigned_abs()),
    };
    UNIX_EPOCH + seconds + rest
}

/// The same for each spelling of `name` that a file system may take for it.
fn name_hash(name: &OsStr) -> u64 {
    let mut hasher = DefaultHasher::new();
    name.to_string_lossy().to_lowercase().hash(&mut hasher);
    hasher.finish()
}
