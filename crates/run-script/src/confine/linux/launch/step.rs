//! Setup as data: prepared where allocating is allowed, and carried out where it is not.

#![expect(unsafe_code)]

use std::ffi::{CStr, CString, OsStr};
use std::fmt;
use std::net::SocketAddr;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use nix::errno::Errno;
use nix::fcntl::{AT_FDCWD, OFlag, open};
use nix::libc;
use nix::mount::{MntFlags, MsFlags, mount, umount2};
use nix::sys::stat::{FchmodatFlags, Mode, SFlag, fchmodat, mknod};
use nix::unistd::{chdir, chroot, mkdir, pivot_root, symlinkat, write};
use rustix::net::{self, AddressFamily, RecvFlags, SocketFlags, SocketType, sockopt};

/// The most descriptors that a list of steps may open.
pub(crate) const MAX_OPENED: usize = 64;

/// The descriptors that steps have opened, in order.
pub(crate) type Opened = [Option<OwnedFd>; MAX_OPENED];

#[derive(Debug)]
pub(crate) enum Step {
    MakeDir(CString),
    /// Makes an empty file without opening it. A descriptor for writing, even another thread's
    /// passing copy of it, would keep the mount from being sealed.
    MakeFile(CString),
    Chmod(CString, u32),
    Symlink {
        at: CString,
        to: CString,
    },
    /// Writes a file, creating it with mode [`Step::FILE_MODE`] if it is missing.
    Write(CString, Vec<u8>),
    Chdir(CString),
    Mount {
        kind: &'static CStr,
        at: CString,
        flags: MsFlags,
        options: CString,
    },
    /// A bind, a move, or a change of propagation.
    Attach {
        from: CString,
        at: CString,
        flags: MsFlags,
    },
    /// Makes the mount at this path, and all below it, read-only.
    Seal(CString),
    /// Makes the current directory the root of the mount namespace, and drops the old root.
    Pivot,
    Chroot(CString),
    /// Sends a request to the kernel's routing service.
    Configure(Vec<u8>),
    /// Opens a descriptor.
    Open(&'static CStr),
    /// Opens a non-blocking socket on this address; a stream socket listens.
    Serve(SocketAddr, SocketType),
    /// A step that is taken in this directory.
    Within(CString, Box<Step>),
    /// The first step, or if that fails the second.
    Either(Box<[Step; 2]>),
    /// A step that may fail.
    Try(Box<Step>),
}

impl Step {
    pub(crate) const FILE_MODE: u32 = 0o400;

    pub(crate) fn mount(
        kind: &'static CStr,
        at: impl AsRef<OsStr>,
        flags: MsFlags,
        options: &str,
    ) -> Self {
        let flags = flags | MsFlags::MS_NOSUID;
        Self::Mount { kind, at: c_string(at), flags, options: c_string(options) }
    }

    /// Binds `from`, with the mounts below it.
    pub(crate) fn bind(from: impl AsRef<OsStr>, at: impl AsRef<OsStr>) -> Self {
        let flags = MsFlags::MS_BIND | MsFlags::MS_REC;
        Self::Attach { from: c_string(from), at: c_string(at), flags }
    }

    /// Shows `layer` without the servers behind its sockets and FIFOs. Neither it nor the `empty`
    /// directory has a character that mount options treat specially.
    pub(crate) fn read_only_overlay(layer: &Path, empty: &Path, at: &Path) -> Self {
        let options = format!("userxattr,lowerdir={}:{}", layer.display(), empty.display());
        Self::mount(c"overlay", at, MsFlags::MS_RDONLY, &options)
    }

    pub(crate) fn mount_point(at: &Path, is_dir: bool) -> Self {
        if is_dir { Self::MakeDir(c_string(at)) } else { Self::MakeFile(c_string(at)) }
    }

    pub(crate) fn or(self, other: Self) -> Self {
        Self::Either(Box::new([self, other]))
    }

    pub(crate) fn optional(self) -> Self {
        Self::Try(Box::new(self))
    }

    /// Carries out `steps` without allocating. A failure gives the index of its step.
    pub(crate) fn take_all(steps: &[Self], opened: &mut Opened) -> Result<(), (usize, Errno)> {
        let mut slots = opened.iter_mut();
        for (index, step) in steps.iter().enumerate() {
            if let Some(fd) = step.take().map_err(|errno| (index, errno))? {
                *slots.next().ok_or((index, Errno::EMFILE))? = Some(fd);
            }
        }
        Ok(())
    }

    fn take(&self) -> nix::Result<Option<OwnedFd>> {
        const NONE: Option<&CStr> = None;
        match self {
            Self::MakeDir(path) => mkdir(&**path, Mode::from_bits_retain(0o755))?,
            Self::MakeFile(path) => {
                mknod(&**path, SFlag::S_IFREG, Mode::from_bits_retain(Self::FILE_MODE), 0)?;
            }
            Self::Chmod(path, mode) => {
                let mode = Mode::from_bits_truncate(*mode);
                fchmodat(AT_FDCWD, &**path, mode, FchmodatFlags::FollowSymlink)?;
            }
            Self::Symlink { at, to } => symlinkat(&**to, AT_FDCWD, &**at)?,
            Self::Write(path, content) => {
                let flags = OFlag::O_WRONLY | OFlag::O_CREAT | OFlag::O_CLOEXEC;
                write(open(&**path, flags, Mode::from_bits_retain(Self::FILE_MODE))?, content)?;
            }
            Self::Chdir(path) => chdir(&**path)?,
            Self::Mount { kind, at, flags, options } => {
                mount(Some(*kind), &**at, Some(*kind), *flags, Some(&**options))?;
            }
            Self::Attach { from, at, flags } => mount(Some(&**from), &**at, NONE, *flags, NONE)?,
            Self::Seal(path) => seal(path)?,
            Self::Pivot => {
                pivot_root(c".", c".")?;
                umount2(c".", MntFlags::MNT_DETACH)?;
            }
            Self::Chroot(path) => chroot(&**path).and_then(|()| chdir(c"/"))?,
            Self::Configure(request) => configure(request).map_err(errno)?,
            Self::Open(path) => {
                return open(*path, OFlag::O_RDONLY | OFlag::O_CLOEXEC, Mode::empty()).map(Some);
            }
            Self::Serve(address, kind) => return serve(address, *kind).map(Some).map_err(errno),
            Self::Within(directory, step) => return chdir(&**directory).and_then(|()| step.take()),
            Self::Either(steps) => {
                let [first, second] = &**steps;
                return first.take().or_else(|_| second.take());
            }
            Self::Try(step) => return Ok(step.take().unwrap_or(None)),
        }
        Ok(None)
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MakeDir(at)
            | Self::MakeFile(at)
            | Self::Chmod(at, _)
            | Self::Symlink { at, .. } => {
                write!(f, "create {at:?}")
            }
            Self::Write(path, _) => write!(f, "write {path:?}"),
            Self::Chdir(path) | Self::Chroot(path) => write!(f, "enter {path:?}"),
            Self::Mount { kind, at, .. } => write!(f, "mount {kind:?} at {at:?}"),
            Self::Attach { from, at, .. } => write!(f, "mount {from:?} at {at:?}"),
            Self::Seal(path) => write!(f, "make {path:?} read-only"),
            Self::Pivot => f.write_str("change the root"),
            Self::Configure(_) => f.write_str("set up the private network"),
            Self::Open(path) => write!(f, "open {path:?}"),
            Self::Serve(address, _) => write!(f, "listen on {address}"),
            Self::Either(steps) => steps[1].fmt(f),
            Self::Within(_, step) | Self::Try(step) => step.fmt(f),
        }
    }
}

/// Text with a NUL byte becomes the empty string, which names no file.
pub(crate) fn c_string(text: impl AsRef<OsStr>) -> CString {
    CString::new(text.as_ref().as_bytes()).unwrap_or_default()
}

pub(crate) fn errno(error: rustix::io::Errno) -> Errno {
    Errno::from_raw(error.raw_os_error())
}

fn seal(path: &CStr) -> nix::Result<()> {
    let attr_set = libc::MOUNT_ATTR_RDONLY | libc::MOUNT_ATTR_NOSUID;
    let change = libc::mount_attr { attr_set, attr_clr: 0, propagation: 0, userns_fd: 0 };
    // SAFETY: the kernel only reads the string, and the structure up to its true size.
    let result = unsafe {
        let (path, size) = (path.as_ptr(), size_of_val(&change));
        libc::syscall(
            libc::SYS_mount_setattr,
            libc::AT_FDCWD,
            path,
            libc::AT_RECURSIVE,
            &raw const change,
            size,
        )
    };
    Errno::result(result).map(drop)
}

fn configure(request: &[u8]) -> rustix::io::Result<()> {
    let socket =
        net::socket_with(AddressFamily::NETLINK, SocketType::RAW, SocketFlags::CLOEXEC, None)?;
    rustix::io::write(&socket, request)?;
    // The acknowledgement is a header of 16 bytes and a negated error number.
    let mut reply = [0_u8; 20];
    net::recv(&socket, &mut reply, RecvFlags::empty())?;
    let [.., a, b, c, d] = reply;
    match i32::from_ne_bytes([a, b, c, d]) {
        0 => Ok(()),
        code @ -4095..0 => Err(rustix::io::Errno::from_raw_os_error(-code)),
        _ => Err(rustix::io::Errno::PROTO),
    }
}

fn serve(address: &SocketAddr, kind: SocketType) -> rustix::io::Result<OwnedFd> {
    let family = if address.is_ipv4() { AddressFamily::INET } else { AddressFamily::INET6 };
    let socket =
        net::socket_with(family, kind, SocketFlags::CLOEXEC | SocketFlags::NONBLOCK, None)?;
    sockopt::set_ip_freebind(&socket, true)?;
    net::bind(&socket, address)?;
    if kind == SocketType::STREAM {
        net::listen(&socket, 128)?;
    }
    Ok(socket)
}
