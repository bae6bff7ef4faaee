//! A user's config file: read whole, and replaced in one step.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::Context;

pub(super) const PRIVATE: u32 = 0o600;

/// The text at `path`, if there is a file.
pub(super) fn read(path: &Path) -> anyhow::Result<Option<String>> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// Puts `text` at `path`. `mode` is for a file that is new.
pub(super) fn write(path: &Path, text: &str, mode: u32) -> anyhow::Result<()> {
    replace(path, text, mode).with_context(|| format!("cannot write {}", path.display()))
}

/// Replaces the file that `path` leads to, and keeps its permissions.
fn replace(path: &Path, text: &str, mode: u32) -> io::Result<()> {
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let directory = target.parent().ok_or(ErrorKind::IsADirectory)?;
    fs::create_dir_all(directory)?;
    let old = fs::metadata(&target).ok().map(|old| old.permissions());
    let at_first = old.clone().unwrap_or(Permissions::from_mode(mode));
    let mut file = tempfile::Builder::new().permissions(at_first).tempfile_in(directory)?;
    if let Some(old) = old {
        // The umask has taken its share of them.
        file.as_file().set_permissions(old)?;
    }
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(&target)?;
    Ok(())
}
