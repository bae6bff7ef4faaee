//! The namespaces that runs on one project use in turn.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, UdpSocket};
use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Instant;

use nix::errno::Errno;
use nix::sched::CloneFlags;

use super::root::ProjectView;
use super::template::{Part, Template};
use crate::confine::linux::launch::{Halt, Stage, take_steps_in};
use crate::confine::linux::run::Setup;
use crate::confine::readable::Readable;
use crate::confine::view::View;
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
    pub(super) project_view: ProjectView,
    pub(super) key: Key,
    pub(super) built: Instant,
}

/// What a cell was built for.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Key {
    /// The project and the exposed paths, each with its device and inode, which the cell pins.
    mounted: Vec<(PathBuf, Option<(u64, u64)>)>,
    home: PathBuf,
}

impl Key {
    pub(super) fn of(view: &View) -> Self {
        let identify = |path: &PathBuf| {
            (path.clone(), path.metadata().ok().map(|file| (file.dev(), file.ino())))
        };
        let mounted = [&view.project].into_iter().chain(&view.exposed).map(identify).collect();
        Self { mounted, home: view.home.clone() }
    }
}

impl Cell {
    pub(super) fn build(request: &Request<'_>, key: Key) -> Result<Self, Failure> {
        /// A refusal that does not depend on the request, and so need not be sought again.
        static FORBIDDEN: OnceLock<Unavailable> = OnceLock::new();
        if let Some(refusal) = FORBIDDEN.get() {
            return Err(Failure::Rung(refusal.clone()));
        }

        let view = request.view;
        let readable = Readable::find(view);
        let mut template = Template::start();
        let general_steps = template.steps.len();
        let (parts, exposed) = template.fill(view, &readable);
        let steps = template.finish();

        let namespaces = CloneFlags::CLONE_NEWUSER
            | CloneFlags::CLONE_NEWNET
            | CloneFlags::CLONE_NEWNS
            | CloneFlags::CLONE_NEWPID;
        let opened = take_steps_in(namespaces, &steps).map_err(|stumble| {
            let setup = Setup { rung: Rung::Namespaces, request, steps: &steps };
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
            project_view: ProjectView::suited_to(&view.project),
            key,
            built: Instant::now(),
        })
    }
}
