//! What a run is served while it lasts: its resolver, its routes, and answers to its calls.

use std::fs::File;
use std::io;
use std::net::TcpListener;
use std::os::fd::{AsFd, BorrowedFd};
use std::path::{Path, PathBuf};

use nix::errno::Errno;
use nix::libc;
use nix::poll::PollFlags;
use rustix::fs::{Mode, OFlags, ResolveFlags, openat2};

use super::cell::Cell;
use super::relay::Relays;
use super::root::{ORIGINAL, VIEW};
use crate::Error;
use crate::confine::files::{Ground, Mirror, Need};
use crate::confine::linux::observe::{
    Address, Call, Destination, Files, Lookup, Observations, Reply, Sight, exists, sight_of_absent,
};
use crate::confine::linux::run::Policy;
use crate::confine::readable::Readable;
use crate::confine::view::View;

fn is_read_only(path: &Path, cell: &Cell, view: &View) -> bool {
    let is_shown = |above: &Path| cell.readable.paths.contains(above);
    !view.is_in_tree(path)
        && (path.ancestors().any(is_shown)
            || view.exposed.iter().any(|shown| path.starts_with(shown)))
}

/// The resolver and the routes of one run.
pub(super) struct Services<'a> {
    cell: &'a Cell,
    view: &'a View,
    ground: &'a Ground,
    mirror: Option<&'a Mirror<'a>>,
    /// The ground's directory.
    root: File,
    /// A listener for each route.
    entrances: Vec<TcpListener>,
    relays: Relays,
}

impl<'a> Services<'a> {
    pub(super) fn new(
        cell: &'a Cell,
        view: &'a View,
        ground: &'a Ground,
        mirror: Option<&'a Mirror<'a>>,
        entrances: Vec<TcpListener>,
    ) -> io::Result<Self> {
        let root = File::open(&ground.0)?;
        Ok(Self { cell, view, ground, mirror, root, entrances, relays: Relays::default() })
    }

    /// An overlay cuts a socket off from its server, but what takes no overlay is a plain bind.
    fn leads_to_real_socket(&self, call: &Call<'_>) -> Option<bool> {
        let Address::Path(path) = call.peer().ok()?? else { return None };
        let path: PathBuf = call.absolute(libc::AT_FDCWD, &path, VIEW.as_ref()).ok()?;
        let path = self.ground.resolve(&path, true).ok()?;
        Some(path.starts_with(ORIGINAL) || is_read_only(&path, self.cell, self.view))
    }
}

impl Files for Services<'_> {
    fn look(&self, lookup: &Lookup) -> Sight {
        let Lookup { path, follows, .. } = lookup;
        let last = if *follows { OFlags::empty() } else { OFlags::NOFOLLOW };
        let flags = OFlags::PATH | OFlags::CLOEXEC | last;
        let is_there = match openat2(&self.root, path, flags, Mode::empty(), ResolveFlags::IN_ROOT)
        {
            Ok(_) => true,
            Err(rustix::io::Errno::NOENT) => false,
            // The call may be refused to us, or disturbed by a rename. The slow way always works.
            Err(_) => self.place(path, *follows).is_some_and(|place| exists(&place, false)),
        };
        if is_there && !Readable::is_hidden(path, self.view) {
            Sight::Found
        } else {
            sight_of_absent(self, lookup, self.view)
        }
    }

    fn place(&self, path: &Path, follow_last: bool) -> Option<PathBuf> {
        Some(self.ground.locate(&self.ground.resolve(path, follow_last).ok()?))
    }

    fn real(&self, place: &Path) -> PathBuf {
        let path = self.ground.path_of(place);
        match path.strip_prefix(ORIGINAL) {
            Ok(inside) => Path::new("/").join(inside),
            Err(_) => path,
        }
    }
}

impl Policy for Services<'_> {
    fn locate(&self, path: &Path, follow_last: bool) -> Option<Destination> {
        let Self { cell, view, ground, .. } = self;
        let path = ground.resolve(path, follow_last).ok()?;
        let mut private = view.writable_roots().chain(view.all_trees());
        let writable =
            private.any(|root| path.starts_with(root)) && !is_read_only(&path, cell, view);
        let real = path.strip_prefix(ORIGINAL).map(|inside| Path::new("/").join(inside));
        Some(Destination {
            path: view.spell(real.as_ref().unwrap_or(&path)),
            place: ground.locate(&path),
            writable,
        })
    }

    fn is_lazy(&self) -> bool {
        self.mirror.is_some_and(Mirror::is_lazy)
    }

    fn provide(&self, path: &Path, need: Need) -> Result<(), Error> {
        let is_elsewhere = is_read_only(path, self.cell, self.view) || path.starts_with("/proc");
        match self.mirror {
            Some(mirror) if !is_elsewhere => mirror.provide(self.ground, path, need),
            _ => Ok(()),
        }
    }

    fn answer(&mut self, call: &Call<'_>, _: &mut Observations) -> Reply {
        if call.number == libc::SYS_connect && self.leads_to_real_socket(call) == Some(true) {
            return Reply::Return(Err(Errno::ECONNREFUSED));
        }
        Reply::Continue
    }

    fn sockets(&self) -> Vec<BorrowedFd<'_>> {
        self.entrances.iter().map(AsFd::as_fd).chain([self.cell.resolver.as_fd()]).collect()
    }

    fn serve(&mut self, events: &[PollFlags], seen: &mut Observations) {
        let Some((queries, arrivals)) = events.split_last() else { return };
        for ((entrance, route), events) in
            self.entrances.iter().zip(&seen.egress.routes).zip(arrivals)
        {
            if !events.is_empty()
                && let Ok((client, _)) = entrance.accept()
            {
                self.relays.start(client, route.clone());
            }
        }
        let mut packet = [0; 512];
        if !queries.is_empty()
            && let Ok((length, client)) = self.cell.resolver.recv_from(&mut packet)
            && let Some(answer) = seen.egress.resolve(&packet[..length])
        {
            // A client that misses its answer asks again.
            let _ = self.cell.resolver.send_to(&answer, client);
        }
    }
}
