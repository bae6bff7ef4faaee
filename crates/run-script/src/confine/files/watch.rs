//! Having the kernel tell which directories of a copy were changed, so that the rest need no look.

#[cfg(target_os = "linux")]
pub(super) use linux::Watch;
#[cfg(not(target_os = "linux"))]
pub(super) use other::Watch;

#[cfg(target_os = "linux")]
mod linux {
    use std::collections::HashMap;
    use std::mem::MaybeUninit;
    use std::os::fd::OwnedFd;
    use std::path::{Path, PathBuf};

    use rustix::fs::inotify::{self, CreateFlags, ReadFlags, Reader, WatchFlags};
    use rustix::io::Errno;

    /// A write through a mapping is not reported, but closing the file that was mapped is.
    const CHANGES: WatchFlags = WatchFlags::ATTRIB
        .union(WatchFlags::CLOSE_WRITE)
        .union(WatchFlags::CREATE)
        .union(WatchFlags::DELETE)
        .union(WatchFlags::MODIFY)
        .union(WatchFlags::MOVE)
        .union(WatchFlags::MOVE_SELF)
        .union(WatchFlags::ONLYDIR)
        .union(WatchFlags::DONT_FOLLOW);

    /// Watches are a limited stock that the user's editor draws on too.
    const MAX_DIRECTORIES: usize = 8192;

    #[derive(Debug)]
    pub(crate) struct Watch {
        events: OwnedFd,
        paths: HashMap<i32, PathBuf>,
    }

    impl Watch {
        pub(crate) fn new() -> Option<Self> {
            let events = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?;
            Some(Self { events, paths: HashMap::new() })
        }

        /// Watches the directory at `place` under the name `path`, and tells whether that worked.
        pub(crate) fn add(&mut self, path: &Path, place: &Path) -> bool {
            if self.paths.len() >= MAX_DIRECTORIES {
                return false;
            }
            let Ok(id) = inotify::add_watch(&self.events, place, CHANGES) else { return false };
            self.paths.insert(id, path.into());
            true
        }

        /// The directories that were changed since the last call, or `None` if any may have been.
        pub(crate) fn changed(&mut self) -> Option<Vec<PathBuf>> {
            let mut buffer = [MaybeUninit::uninit(); 8192];
            let mut reader = Reader::new(&self.events, &mut buffer);
            let (mut changed, mut last, mut is_complete) = (Vec::new(), None, true);
            loop {
                let event = match reader.next() {
                    Ok(event) => event,
                    Err(Errno::AGAIN) if is_complete => return Some(changed),
                    Err(_) => return None,
                };
                // The watches below a directory that has moved no longer match their names.
                is_complete &=
                    !event.events().intersects(ReadFlags::QUEUE_OVERFLOW | ReadFlags::MOVE_SELF);
                if last.replace(event.wd()) != Some(event.wd()) {
                    changed.extend(self.paths.get(&event.wd()).cloned());
                }
                if event.events().contains(ReadFlags::IGNORED) {
                    self.paths.remove(&event.wd());
                }
            }
        }
    }
}

/// Without a watch, every directory is looked at.
#[cfg(not(target_os = "linux"))]
mod other {
    use std::path::{Path, PathBuf};

    #[derive(Debug)]
    pub(crate) enum Watch {}

    impl Watch {
        pub(crate) fn new() -> Option<Self> {
            None
        }

        pub(crate) fn add(&mut self, _: &Path, _: &Path) -> bool {
            match *self {}
        }

        pub(crate) fn changed(&mut self) -> Option<Vec<PathBuf>> {
            match *self {}
        }
    }
}
