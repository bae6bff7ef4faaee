//! The private directory that holds a copy, and that goes away even if we are killed.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use nix::errno::Errno;
use nix::sys::statvfs::statvfs;
use nix::unistd::geteuid;

use crate::confine::view::View;

/// It has no character that a shell, JSON or a pattern would read as syntax.
const PREFIX: &str = "hookproof_mirror_";

/// With less room than this, an ordinary command could fail for want of it.
const MIN_ROOM: u128 = 8 << 20;

/// Waits for the end of its input, which comes when we die, and then removes the directory. It
/// tries again because the command's processes may still be dying.
const JANITOR: &str = r#"
    trap '' HUP INT TERM; read -r line
    for attempt in 1 2 3 4; do
        command -p rm -rf "$0" && exit
        command -p chmod -R u+rwX "$0"; command -p sleep 0.2
    done
"#;

/// Removed when dropped.
#[derive(Debug)]
pub(super) struct Site {
    pub(super) root: PathBuf,
    janitor: Child,
}

impl Site {
    pub(super) fn create(view: &View) -> io::Result<Self> {
        let parent = parent(view);
        ensure_room(&parent, MIN_ROOM)?;
        let directory = tempfile::Builder::new()
            .prefix(PREFIX)
            .permissions(Permissions::from_mode(0o700))
            .tempdir_in(parent)?;
        // Out of our process group, it is spared the Ctrl-C that ends us.
        let janitor = Command::new("/bin/sh")
            .args(["-c".as_ref(), JANITOR.as_ref(), directory.path().as_os_str()])
            .env_clear()
            .current_dir("/")
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        Ok(Self { root: directory.keep(), janitor })
    }

    /// The janitor waits for as long as any process holds this descriptor.
    #[cfg(target_os = "linux")]
    pub(super) fn lease(&self) -> std::os::fd::BorrowedFd<'_> {
        std::os::fd::AsFd::as_fd(self.janitor.stdin.as_ref().expect("its input is a pipe"))
    }

    /// Fails if its file system has no room left at all.
    pub(super) fn ensure_not_full(&self) -> io::Result<()> {
        ensure_room(&self.root, 1)
    }
}

/// Fails unless `directory` has room for a file of `bytes`.
fn ensure_room(directory: &Path, bytes: u128) -> io::Result<()> {
    let Ok(space) = statvfs(directory) else { return Ok(()) };
    // Root may use what is reserved.
    let blocks = if geteuid().is_root() { space.blocks_free() } else { space.blocks_available() };
    let room = u128::from(blocks) * u128::from(space.fragment_size());
    // Some file systems do not count one or the other, and give 0 for its total.
    if (space.blocks() > 0 && room < bytes) || (space.files() > 0 && space.files_free() == 0) {
        return Err(Errno::ENOSPC.into());
    }
    Ok(())
}

impl Drop for Site {
    fn drop(&mut self) {
        // Where this fails, the janitor tries once more, since waiting closes its input.
        if remove_tree(&self.root).is_ok() {
            let _ = self.janitor.kill();
        }
        let _ = self.janitor.wait();
    }
}

/// The first temp directory that suits a copy.
fn parent(view: &View) -> PathBuf {
    for candidate in [std::env::temp_dir(), view.temp.clone(), "/var/tmp".into()] {
        let Ok(real) = candidate.canonicalize() else { continue };
        if is_plain(&real) && !view.is_in_tree(&real) && allows_programs(&real) {
            return real;
        }
    }
    view.temp.clone()
}

fn is_plain(path: &Path) -> bool {
    let bytes = path.as_os_str().as_bytes();
    bytes.iter().all(|byte| byte.is_ascii_alphanumeric() || b"/._-".contains(byte))
}

#[cfg(target_os = "linux")]
fn allows_programs(directory: &Path) -> bool {
    use nix::sys::statvfs::FsFlags;
    statvfs(directory).is_ok_and(|mount| !mount.flags().contains(FsFlags::ST_NOEXEC))
}

#[cfg(not(target_os = "linux"))]
fn allows_programs(_: &Path) -> bool {
    true
}

/// Removes a directory, whatever a command did to the permissions in it.
pub(super) fn remove_tree(root: &Path) -> io::Result<()> {
    if fs::remove_dir_all(root).is_ok() || !root.exists() {
        return Ok(());
    }
    let mut pending = vec![root.to_owned()];
    while let Some(directory) = pending.pop() {
        let _ = fs::set_permissions(&directory, Permissions::from_mode(0o700));
        for entry in fs::read_dir(&directory).into_iter().flatten().flatten() {
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                pending.push(entry.path());
            }
        }
    }
    fs::remove_dir_all(root)
}

/// Whether `path` is some run's site, which a project that is the temp directory must not copy.
pub(super) fn is_site(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_bytes().starts_with(PREFIX.as_bytes()))
}
