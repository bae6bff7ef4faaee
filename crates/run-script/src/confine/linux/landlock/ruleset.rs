//! What Landlock lets a command read and write.

use std::fs;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, PathFd, Ruleset,
    RulesetAttr, RulesetCreatedAttr, RulesetError, Scope,
};

use crate::confine::files::Mirror;
use crate::confine::linux::DEVICES;
use crate::confine::readable::Readable;
use crate::confine::view::View;

/// The first version that keeps a process from truncating files, in Linux 6.2.
const REQUIRED: ABI = ABI::V3;

const MISSING: &str = "the kernel has no Landlock of version 3 or later";

fn insisting() -> Ruleset {
    Ruleset::default().set_compatibility(CompatLevel::HardRequirement)
}

/// An empty ruleset that handles all that must be handled.
pub(super) fn require_support() -> Result<Ruleset, String> {
    insisting().handle_access(AccessFs::from_all(REQUIRED)).map_err(|_| MISSING.to_owned())
}

/// Whether Landlock keeps signals among the command's processes, as it does from Linux 6.12.
pub(super) fn scopes_signals() -> bool {
    insisting().scope(Scope::Signal).is_ok()
}

pub(super) fn build(mirror: &Mirror<'_>, view: &View) -> Result<OwnedFd, String> {
    let handled = require_support()?;
    let complete = || -> Result<Option<OwnedFd>, RulesetError> {
        // The filter does the work of scopes too, so they are a second line where they exist.
        let mut ruleset = handled
            .set_compatibility(CompatLevel::BestEffort)
            .scope(Scope::Signal | Scope::AbstractUnixSocket)?
            .create()?;
        for (path, access) in grants(mirror, view) {
            // What cannot be opened is not granted.
            if let Ok(fd) = PathFd::new(path) {
                ruleset = ruleset.add_rule(PathBeneath::new(fd, access))?;
            }
        }
        Ok(ruleset.into())
    };
    let built = complete().map_err(|error| format!("cannot build its ruleset: {error}"))?;
    built.ok_or_else(|| MISSING.to_owned())
}

fn grants(mirror: &Mirror<'_>, view: &View) -> Vec<(PathBuf, BitFlags<AccessFs>)> {
    let read = AccessFs::from_read(REQUIRED);
    let mut grants =
        vec![(mirror.ground.0.clone(), AccessFs::from_all(REQUIRED)), ("/proc".into(), read)];
    grants.extend(DEVICES.map(|device| (device.into(), AccessFs::ReadFile | AccessFs::WriteFile)));

    // A rule cannot except anything, so a directory with a secret is granted entry by entry.
    let hidden: Vec<&Path> = Readable::hidden(view).collect();
    let mut pending: Vec<PathBuf> = mirror.readable_paths().map(Path::to_owned).collect();
    while let Some(path) = pending.pop() {
        if !hidden.iter().any(|secret| secret.starts_with(&path)) {
            grants.push((path, read));
        } else if !hidden.contains(&&*path) {
            let entries = fs::read_dir(&path).into_iter().flatten().flatten();
            let is_link =
                |entry: &fs::DirEntry| entry.file_type().is_ok_and(|kind| kind.is_symlink());
            pending.extend(entries.filter(|entry| !is_link(entry)).map(|entry| entry.path()));
            grants.push((path, AccessFs::ReadDir.into()));
        }
    }
    grants
}
