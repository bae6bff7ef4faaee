//! A cell's mount namespace, which holds what may be read and nothing else of the machine. A run
//! copies it, and moves the parts into a root of its own.

use std::path::{Path, PathBuf};

use nix::mount::MsFlags;
use nix::unistd::{getegid, geteuid};
use rustix::net::SocketType;

use super::cell::RESOLVER;
use super::netlink;
use super::root::{SCRATCH, VIEW};
use crate::confine::files::Ground;
use crate::confine::linux::DEVICES;
use crate::confine::linux::launch::{Step, c_string};
use crate::confine::readable::Readable;
use crate::confine::view::View;

/// An empty directory of the template. An overlay without an upper layer needs two lower ones.
pub(super) const EMPTY: &str = "/empty";

/// An empty file of the template.
pub(super) const BLANK: &str = "/blank";

/// Where the template has the copy of the project, if there is one. Nothing else can be written.
pub(super) const COPY: &str = "/copy";

/// Where the template has the real directory of the view's tree with this index.
pub(super) fn real_tree(index: usize) -> String {
    format!("/tree{index}")
}

/// Where the template is put together: a directory that always exists, and hides no source.
const WORKSHOP: &str = "/proc";

const DEVICE_LINKS: [(&str, &str); 5] = [
    ("fd", "/proc/self/fd"),
    ("ptmx", "pts/ptmx"),
    ("stderr", "/proc/self/fd/2"),
    ("stdin", "/proc/self/fd/0"),
    ("stdout", "/proc/self/fd/1"),
];

/// Directories that only root writes and that hold no sockets, so that a bind is enough.
const STATIC: [&str; 7] = ["/bin", "/etc", "/lib", "/lib32", "/lib64", "/sbin", "/usr"];

/// A mount of the template.
#[derive(Debug)]
pub(super) struct Part {
    pub(super) stored: PathBuf,
    /// Where the command sees it.
    pub(super) path: PathBuf,
    pub(super) is_dir: bool,
}

/// The steps that build a cell.
pub(super) struct Template {
    pub(super) steps: Vec<Step>,
}

impl Template {
    /// The steps that are the same for every project.
    pub(super) fn start() -> Self {
        let identity = |id: u32| format!("{id} {id} 1").into_bytes();
        let mut steps = vec![
            Step::Write(c"/proc/self/setgroups".into(), "deny".into()),
            Step::Write(c"/proc/self/uid_map".into(), identity(geteuid().as_raw())),
            Step::Write(c"/proc/self/gid_map".into(), identity(getegid().as_raw())),
            Step::Open(c"/proc/self/ns/user"),
            Step::Open(c"/proc/self/ns/net"),
            Step::Open(c"/proc/self/ns/mnt"),
        ];
        steps.extend(netlink::isolate());
        let private = MsFlags::MS_PRIVATE | MsFlags::MS_REC;
        steps.extend([
            Step::Serve(RESOLVER, SocketType::DGRAM),
            Step::Attach { from: c"none".into(), at: c"/".into(), flags: private },
            Step::mount(c"tmpfs", WORKSHOP, MsFlags::empty(), "mode=755"),
        ]);
        let mut template = Self { steps };
        for directory in [COPY, EMPTY, SCRATCH, VIEW, "/proc"] {
            template.make(directory, true);
        }
        template.make(BLANK, false);
        // A run may mount a `/proc` only where one is mounted already. This one shows the process
        // namespace of the cell's builder, which is empty from the moment the cell exists.
        let flags = MsFlags::MS_NODEV | MsFlags::MS_NOEXEC;
        template.steps.push(Step::mount(c"proc", in_workshop("/proc"), flags, ""));
        template
    }

    /// Returns the parts and the exposed paths.
    pub(super) fn fill(&mut self, view: &View, readable: &Readable) -> (Vec<Part>, Vec<Part>) {
        for (index, tree) in view.all_trees().enumerate() {
            let at = self.make(real_tree(index), true);
            self.steps.push(Step::bind(tree, at));
        }
        let mut parts = vec![self.add_devices()];
        for path in &readable.paths {
            let is_static = STATIC.iter().any(|directory| path.starts_with(directory));
            parts.push(self.add(path, !is_static));
        }
        for secret in Readable::hidden(view) {
            let blank = if secret.is_dir() { in_workshop(EMPTY) } else { "/dev/null".into() };
            self.cover(&parts, secret, &blank);
        }
        (parts, view.exposed.iter().map(|path| self.add(path, false)).collect())
    }

    pub(super) fn finish(mut self, copy: Option<&Path>) -> Vec<Step> {
        self.steps.push(Step::Seal(c_string(WORKSHOP)));
        self.steps.extend(copy.map(|copy| Step::bind(copy, in_workshop(COPY))));
        self.steps.extend([Step::Chdir(c_string(WORKSHOP)), Step::Pivot]);
        self.steps
    }

    /// Makes a mount point in the template, and returns its path while the template is built.
    fn make(&mut self, stored: impl AsRef<Path>, is_dir: bool) -> PathBuf {
        let at = in_workshop(stored);
        self.steps.push(Step::mount_point(&at, is_dir));
        at
    }

    fn add(&mut self, path: &Path, overlay: bool) -> Part {
        let stored = PathBuf::from(format!("/part{}", self.steps.len()));
        let is_dir = path.is_dir();
        let at = self.make(&stored, is_dir);
        let bind = Step::bind(path, &at);
        if overlay && is_dir {
            // Naming the layer `.` keeps its path out of the options, where it would need escaping.
            let overlay = Step::read_only_overlay(".".as_ref(), &in_workshop(EMPTY), &at);
            self.steps.push(Step::Within(c_string(path), Box::new(overlay)).or(bind));
        } else {
            self.steps.push(bind);
        }
        Part { stored, path: path.into(), is_dir }
    }

    fn add_devices(&mut self) -> Part {
        let dev = self.make("/dev", true);
        self.steps.push(Step::bind(&dev, &dev));
        for device in DEVICES {
            let at = self.make(device, false);
            self.steps.push(Step::bind(device, at).optional());
        }
        for (name, to) in DEVICE_LINKS {
            self.steps.push(Step::Symlink { at: c_string(dev.join(name)), to: c_string(to) });
        }
        self.make("/dev/shm", true);
        let terminals = self.make("/dev/pts", true);
        let terminals =
            Step::mount(c"devpts", terminals, MsFlags::MS_NOEXEC, "ptmxmode=666,max=64");
        self.steps.push(terminals.optional());
        Part { stored: "/dev".into(), path: "/dev".into(), is_dir: true }
    }

    /// Mounts `cover` over `path`, if one of the parts shows it.
    fn cover(&mut self, parts: &[Part], path: &Path, cover: &Path) {
        let inside = |part: &Part| Some(part.stored.join(path.strip_prefix(&part.path).ok()?));
        self.steps
            .extend(parts.iter().find_map(inside).map(|at| Step::bind(cover, in_workshop(at))));
    }
}

fn in_workshop(stored: impl AsRef<Path>) -> PathBuf {
    Ground(WORKSHOP.into()).locate(stored.as_ref())
}
