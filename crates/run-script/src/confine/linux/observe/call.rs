//! A system call that the filter holds, and the process that made it.

#![expect(unsafe_code)]

use std::cell::{OnceCell, RefCell};
use std::ffi::{CStr, OsStr};
use std::io::{self, IoSliceMut};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::{fs, mem, ptr};

use nix::errno::Errno;
use nix::libc::{self, c_long};
use nix::sys::uio::{RemoteIoVec, process_vm_readv};
use nix::unistd::Pid;

use super::Address;

/// The smallest page size, and the longest path.
const PAGE: usize = 4096;

/// Where the held calls of one filter arrive.
#[derive(Debug)]
pub(crate) struct Listener(OwnedFd);

impl Listener {
    pub(crate) fn new(fd: OwnedFd) -> Self {
        const SYNC_WAKE_UP: libc::c_ulong = 1;
        // From Linux 6.6 this hands the processor straight to us and back; before, it fails.
        // SAFETY: the request takes a plain integer.
        unsafe { libc::ioctl(fd.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, SYNC_WAKE_UP) };
        Self(fd)
    }

    /// The call that made the listener readable, unless its process has given it up since.
    pub(crate) fn receive(&self) -> io::Result<Option<Call<'_>>> {
        // SAFETY: the structure holds only integers.
        let mut held: libc::seccomp_notif = unsafe { mem::zeroed() };
        // SAFETY: the request fills in a structure of this type.
        let result = unsafe {
            libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut held)
        };
        match Errno::result(result) {
            Ok(_) => Ok(Some(Call {
                listener: self,
                id: held.id,
                thread: Pid::from_raw(held.pid.cast_signed()),
                number: held.data.nr.into(),
                arguments: held.data.args,
                instruction: held.data.instruction_pointer,
                paths: Default::default(),
                directory: RefCell::new(None),
            })),
            Err(Errno::ENOENT | Errno::EINTR) => Ok(None),
            Err(errno) => Err(errno.into()),
        }
    }

    /// Makes a request, again if a signal interrupts it.
    ///
    /// # Safety
    ///
    /// The request reads a `T`, and writes nothing.
    unsafe fn tell<T>(&self, request: libc::Ioctl, argument: &T) -> nix::Result<i32> {
        loop {
            // SAFETY: the descriptor is open, and the caller vouches for the argument.
            let result =
                unsafe { libc::ioctl(self.0.as_raw_fd(), request, ptr::from_ref(argument)) };
            match Errno::result(result) {
                Err(Errno::EINTR) => {}
                result => return result,
            }
        }
    }
}

impl AsFd for Listener {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

/// What becomes of a held call.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Reply {
    /// The kernel carries it out.
    Continue,
    /// It returns this without being carried out.
    Return(nix::Result<i32>),
    /// The caller makes it again. This takes a caller that is about to stop for us.
    Restart,
    /// It has been answered already.
    Sent,
}

#[derive(Debug)]
pub(crate) struct Call<'a> {
    listener: &'a Listener,
    id: u64,
    pub(crate) thread: Pid,
    pub(crate) number: c_long,
    arguments: [u64; 6],
    /// The address at which it was made.
    instruction: u64,
    /// What has been read of it, since several parties ask: the path in each argument, and where
    /// the last directory that was asked for lies.
    paths: [OnceCell<nix::Result<PathBuf>>; 6],
    directory: RefCell<Option<(RawFd, PathBuf)>>,
}

impl Call<'_> {
    /// An argument that is a pointer.
    pub(crate) fn pointer(&self, index: u8) -> usize {
        usize::try_from(self.arguments[usize::from(index)]).unwrap_or(0)
    }

    /// An argument that is an `int`.
    #[expect(clippy::cast_possible_truncation, reason = "the kernel ignores the upper half too")]
    pub(crate) fn int(&self, index: u8) -> i32 {
        self.arguments[usize::from(index)] as i32
    }

    /// Up to a page of the caller's memory: `length` bytes, or fewer if its mapping ends.
    pub(crate) fn read(&self, base: usize, length: usize) -> nix::Result<Vec<u8>> {
        let mut bytes = vec![0; length.min(PAGE)];
        let len = bytes.len().min(PAGE - base % PAGE);
        let next_page = RemoteIoVec { base: base.wrapping_add(len), len: bytes.len() - len };
        let parts = [RemoteIoVec { base, len }, next_page];
        let read = match process_vm_readv(self.thread, &mut [IoSliceMut::new(&mut bytes)], &parts) {
            // A container's filter may refuse the call and leave the file open to us.
            Err(Errno::EPERM | Errno::EACCES | Errno::ENOSYS) => {
                let memory = fs::File::open(format!("/proc/{}/mem", self.thread));
                let memory = memory.map_err(|error| match error.kind() {
                    io::ErrorKind::NotFound => Errno::ESRCH,
                    _ => Errno::EPERM,
                })?;
                memory.read_at(&mut bytes, base as u64).map_err(|_| Errno::EFAULT)?
            }
            read => read?,
        };
        self.confirm_held()?;
        bytes.truncate(read);
        Ok(bytes)
    }

    /// Whether we are allowed to read the caller's memory.
    pub(crate) fn is_readable(&self) -> bool {
        self.read(usize::try_from(self.instruction).unwrap_or(0), 1) != Err(Errno::EPERM)
    }

    /// While the call is held, its thread's id has not passed to a stranger. So this must follow
    /// each use of the id to reach memory.
    fn confirm_held(&self) -> nix::Result<()> {
        // SAFETY: the request reads a `u64`.
        unsafe { self.listener.tell(libc::SECCOMP_IOCTL_NOTIF_ID_VALID, &self.id) }.map(drop)
    }

    /// The caller's memory, to write.
    pub(crate) fn memory(&self) -> nix::Result<fs::File> {
        let memory = fs::File::options().write(true).open(format!("/proc/{}/mem", self.thread));
        let memory = memory.map_err(|_| Errno::EACCES)?;
        self.confirm_held()?;
        Ok(memory)
    }

    /// Fills the buffer that an argument points to.
    pub(crate) fn write(&self, index: u8, bytes: &[u8]) -> nix::Result<()> {
        let address = self.arguments[usize::from(index)];
        self.memory()?.write_all_at(bytes, address).map_err(|_| Errno::EFAULT)
    }

    /// The first `N` words of a structure in the caller's memory.
    pub(crate) fn words<const N: usize>(&self, base: usize) -> nix::Result<[usize; N]> {
        let bytes = self.read(base, N * size_of::<usize>())?;
        let words: [_; N] = bytes.as_chunks().0.try_into().map_err(|_| Errno::EFAULT)?;
        Ok(words.map(usize::from_ne_bytes))
    }

    /// The path that an argument points to. A null pointer gives the empty path.
    pub(crate) fn path(&self, index: u8) -> nix::Result<PathBuf> {
        self.paths[usize::from(index)].get_or_init(|| self.read_path(self.pointer(index))).clone()
    }

    fn read_path(&self, base: usize) -> nix::Result<PathBuf> {
        /// Enough for nearly every path, and seldom on two pages.
        const SHORT: usize = 256;
        if base == 0 {
            return Ok(PathBuf::new());
        }
        for length in [SHORT, PAGE] {
            if let Ok(path) = CStr::from_bytes_until_nul(&self.read(base, length)?) {
                return Ok(OsStr::from_bytes(path.to_bytes()).into());
            }
        }
        Err(Errno::ENAMETOOLONG)
    }

    pub(crate) fn address(&self, base: usize, length: usize) -> nix::Result<Option<Address>> {
        if base == 0 {
            return Ok(None);
        }
        Ok(Address::parse(&self.read(base, length.min(size_of::<libc::sockaddr_storage>()))?))
    }

    /// The address of a `bind` or `connect`.
    pub(crate) fn peer(&self) -> nix::Result<Option<Address>> {
        self.address(self.pointer(1), self.pointer(2))
    }

    /// The link in `/proc` to what the caller has open as `fd`, or for `AT_FDCWD` to its directory.
    pub(crate) fn link_to(&self, fd: RawFd) -> PathBuf {
        match fd {
            libc::AT_FDCWD => format!("/proc/{}/cwd", self.thread).into(),
            fd => format!("/proc/{}/fd/{fd}", self.thread).into(),
        }
    }

    /// The octal number after `label` in one of the caller's files in `/proc`.
    pub(crate) fn octal_field(&self, file: &str, label: &str) -> Option<i32> {
        let text = fs::read(format!("/proc/{}/{file}", self.thread)).ok()?;
        let text = String::from_utf8_lossy(&text);
        text.lines().find_map(|line| i32::from_str_radix(line.strip_prefix(label)?.trim(), 8).ok())
    }

    /// `path`, which starts at the caller's `directory`, from the root. The caller's own root is
    /// `root` to us.
    pub(crate) fn absolute(
        &self,
        directory: RawFd,
        path: &Path,
        root: &Path,
    ) -> io::Result<PathBuf> {
        if path.is_absolute() {
            return Ok(path.into());
        }
        let mut known = self.directory.borrow_mut();
        let (_, directory) = match &mut *known {
            Some(known) if known.0 == directory => known,
            other => other.insert((directory, fs::read_link(self.link_to(directory))?)),
        };
        let inside = directory.strip_prefix(root).map_err(|_| io::ErrorKind::NotFound)?;
        Ok(Path::new("/").join(inside).join(path).components().collect())
    }

    /// Gives the caller a copy of `fd`, as a new descriptor or in place of one, and returns its
    /// number.
    pub(crate) fn give(
        &self,
        fd: BorrowedFd<'_>,
        replacing: Option<RawFd>,
        close_on_exec: bool,
    ) -> nix::Result<RawFd> {
        const SET_FD: u32 = 1;
        let request = libc::seccomp_notif_addfd {
            id: self.id,
            flags: replacing.map_or(0, |_| SET_FD),
            srcfd: fd.as_raw_fd().cast_unsigned(),
            newfd: replacing.unwrap_or(0).cast_unsigned(),
            newfd_flags: if close_on_exec { libc::O_CLOEXEC.cast_unsigned() } else { 0 },
        };
        // SAFETY: the request reads a structure of this type.
        unsafe { self.listener.tell(libc::SECCOMP_IOCTL_NOTIF_ADDFD, &request) }
    }

    pub(crate) fn reply(&self, reply: Reply) {
        const CONTINUE: u32 = 1;
        const ERESTARTNOINTR: i32 = 513;
        let (val, error, flags) = match reply {
            Reply::Sent => return,
            Reply::Restart => (0, -ERESTARTNOINTR, 0),
            Reply::Continue => (0, 0, CONTINUE),
            Reply::Return(Ok(value)) => (value.into(), 0, 0),
            Reply::Return(Err(errno)) => (0, -(errno as i32), 0),
        };
        let response = libc::seccomp_notif_resp { id: self.id, val, error, flags };
        // A failure means that the caller is gone.
        // SAFETY: the request reads a structure of this type.
        let _ = unsafe { self.listener.tell(libc::SECCOMP_IOCTL_NOTIF_SEND, &response) };
    }
}
