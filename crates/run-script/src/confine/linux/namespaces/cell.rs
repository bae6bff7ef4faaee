//! The namespaces that runs on one project use in turn.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, UdpSocket};
use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Instant;

use nix::errno::Errno;
use nix::sched::CloneFlags;

use super::template::{Part, Template};
use crate::confine::files::Mirror;
use crate::confine::linux::launch::{Halt, Stage, take_steps_in};
use crate::confine::linux::oversight::Oversight;
use crate::confine::linux::run::Setup;
use crate::confine::readable::Readable;
use crate::confine::view::{Layout, View};
use crate::confine::{Failure, Request};
use crate::{Rung, Unavailable};

pub(super) const RESOLVER: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 53);

#[derive(Debug)]
pub(super) struct Cell {
    /// The user, network and mount namespaces.
    pub(super) namespaces: [OwnedFd; 3],
    pub(super) resolver: UdpSocket,
    /// The file that `/etc/resolv.conf` leads to. If the command cannot see that, its resolvers ask
    /// 127.0.0.1 of their own accord.
    pub(super) resolver_settings: Option<PathBuf>,
    pub(super) readable: Readable,
    /// The mounts to move into each run's root.
    pub(super) parts: Vec<Part>,
    /// The mounts to show through a new overlay in each run, so that edits to them are seen.
    pub(super) exposed: Vec<Part>,
    /// The directories that a run gets a private version of.
    pub(super) trees: Vec<PathBuf>,
    /// Whether that version is a copy, and not an overlay.
    pub(super) has_copy: bool,
    pub(super) key: Key,
    pub(super) built: Instant,
}

/// What a cell was built for.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Key {
    layout: Layout,
    /// The device and inode of each tree and exposed path, which the cell pins.
    pinned: Vec<Option<(u64, u64)>>,
    /// Where the copy lies, if there is one.
    copy: Option<PathBuf>,
}

impl Key {
    pub(super) fn of(view: &View, mirror: Option<&Mirror<'_>>) -> Self {
        let mounted = view.all_trees().chain(view.exposed.iter().map(Path::new));
        let pinned = mounted.map(|path| path.metadata().ok().map(|file| (file.dev(), file.ino())));
        let copy = mirror.map(|mirror| mirror.ground.0.clone());
        Self { layout: view.layout.clone(), pinned: pinned.collect(), copy }
    }
}

/// A refusal that does not depend on the request, and so need not be sought again.
static FORBIDDEN: OnceLock<Unavailable> = OnceLock::new();

impl Cell {
    pub(super) fn ensure_not_forbidden() -> Result<(), Failure> {
        FORBIDDEN.get().map_or(Ok(()), |refusal| Err(Failure::Rung(refusal.clone())))
    }

    pub(super) fn build(
        request: &Request<'_>,
        mirror: Option<&Mirror<'_>>,
        key: Key,
    ) -> Result<Self, Failure> {
        let view = request.view;
        let readable = Readable::find(view);
        let mut template = Template::start();
        let general_steps = template.steps.len();
        let (parts, exposed) = template.fill(view, &readable);
        let steps = template.finish(key.copy.as_deref());

        let namespaces = CloneFlags::CLONE_NEWUSER
            | CloneFlags::CLONE_NEWNET
            | CloneFlags::CLONE_NEWNS
            | CloneFlags::CLONE_NEWPID;
        let opened = take_steps_in(namespaces, &steps).map_err(|stumble| {
            let setup = Setup {
                rung: Rung::Namespaces,
                oversight: Oversight::Watched,
                request,
                steps: &steps,
            };
            let failure = setup.failure(Halt::Stumbled(stumble));
            let is_general = !matches!(stumble.at, Stage::Step(index) if index >= general_steps);
            if let (Failure::Rung(refusal), Errno::EPERM | Errno::EACCES) =
                (&failure, stumble.errno)
                && is_general
            {
                FORBIDDEN.get_or_init(|| refusal.clone());
            }
            failure
        })?;
        let [user, net, mount, resolver] = opened.try_into().expect("the steps open four");
        Ok(Self {
            namespaces: [user, net, mount],
            resolver: resolver.into(),
            resolver_settings: Path::new("/etc/resolv.conf")
                .canonicalize()
                .ok()
                .filter(|file| parts.iter().any(|part| file.starts_with(&part.path))),
            readable,
            parts,
            exposed,
            trees: mirror
                .map_or_else(|| view.all_trees().map(Path::to_owned).collect(), Mirror::trees),
            has_copy: mirror.is_some(),
            key,
            built: Instant::now(),
        })
    }
}
