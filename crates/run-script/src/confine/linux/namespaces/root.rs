//! The root that one run sees, built on a tmpfs that takes everything it writes.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use nix::mount::MsFlags;
use nix::unistd::{getegid, geteuid};
use rustix::net::SocketType;

use super::cell::{Cell, RESOLVER};
use super::template::{BLANK, COPY, EMPTY, Part, real_tree};
use crate::confine::Request;
use crate::confine::files::{Baseline, Ground};
use crate::confine::linux::launch::{MAX_OPENED, Step, c_string};
use crate::confine::linux::observe::Route;
use crate::confine::readable::needed_links;
use crate::confine::view::View;
use crate::{Entry, Error};

/// Where the run's tmpfs is mounted, outside the command's root.
pub(super) const SCRATCH: &str = "/scratch";

/// The directory of the tmpfs that the root is made of.
pub(super) const BASE: &str = "base";

/// The directory of the tmpfs that takes the changes to the tree with this index.
pub(super) fn upper(index: usize) -> String {
    format!("upper{index}")
}

/// The command's root: the base, with everything else mounted on it.
pub(super) const VIEW: &str = "/view";

/// Where a command that works in a copy can read the real trees, each at its own path.
pub(super) const ORIGINAL: &str = "/run/original";

const MAX_FILES: u32 = 1 << 18;

#[derive(Debug)]
pub(super) struct Root {
    /// They open a listener for each route, then the namespace's root and the namespace itself.
    pub(super) steps: Vec<Step>,
    /// The indices of the steps that mount an overlay on a tree.
    pub(super) overlay_steps: Vec<usize>,
    pub(super) baseline: Baseline,
}

/// Something to mount in the root.
enum Mount<'a> {
    Part(&'a Part),
    Exposed(&'a Part),
    /// The base's own directory, which another mount would hide.
    Private,
    /// An overlay on the tree with this index.
    Overlay(usize),
    /// The copy of a tree.
    Copy,
    Proc,
}

/// The real trees, for a copy to link to.
fn originals(view: &View) -> Vec<Part> {
    let mut parts = Vec::new();
    for (index, tree) in view.trees.iter().enumerate() {
        let path = Ground(ORIGINAL.into()).locate(tree);
        parts.push(Part { stored: real_tree(index).into(), path, is_dir: true });
    }
    parts
}

impl Root {
    pub(super) fn plan(
        cell: &Cell,
        request: &Request<'_>,
        routes: &[Route],
    ) -> Result<Self, Error> {
        const MAX_ROUTES: usize = MAX_OPENED - 2;
        if routes.len() > MAX_ROUTES {
            return Err(Error::Invalid(format!(
                "at most {MAX_ROUTES} destinations can be allowed"
            )));
        }
        let Request { options, view, .. } = *request;
        let originals = if cell.has_copy { originals(view) } else { Vec::new() };
        let mut mounts = BTreeMap::from([
            (Path::new("/proc"), Mount::Proc),
            ("/dev/shm".as_ref(), Mount::Private),
        ]);
        mounts.extend(cell.parts.iter().map(|part| (&*part.path, Mount::Part(part))));
        for part in cell.exposed.iter().chain(&originals) {
            mounts.insert(&part.path, Mount::Exposed(part));
        }
        for (index, tree) in cell.trees.iter().enumerate() {
            mounts.insert(tree, if cell.has_copy { Mount::Copy } else { Mount::Overlay(index) });
        }

        let listeners = routes.iter().map(|route| Step::Serve(route.entrance, SocketType::STREAM));
        let mut root = Self {
            steps: listeners.collect(),
            overlay_steps: Vec::new(),
            baseline: Baseline::default(),
        };
        // A size of zero would mean no limit.
        let limits = format!("size={},nr_inodes={MAX_FILES}", options.disk_cap.clamp(1, 1 << 60));
        root.steps.push(Step::mount(c"tmpfs", SCRATCH, MsFlags::MS_NODEV, &limits));
        let base = Ground(Path::new(SCRATCH).join(BASE));
        root.lay_out(&base, cell, view, &mounts);
        root.steps.push(Step::bind(&base.0, VIEW));
        // In the order of their paths, a mount comes after the one that it lies in.
        for (path, mount) in mounts {
            root.mount(path, &mount, &base);
        }
        if !cell.has_copy {
            for secret in &view.concealed {
                let blank = if secret.is_dir() { EMPTY } else { BLANK };
                root.steps.push(Step::bind(blank, Ground(VIEW.into()).locate(secret)));
            }
        }
        if let Some(settings) = &cell.resolver_settings {
            root.replace_file(settings, format!("nameserver {}\n", RESOLVER.ip()));
        }
        if let Some(shell) = &options.login_shell {
            root.replace_password_file(shell, view);
        }
        for (program, script) in &options.replaced_programs {
            root.replace_program(program, script);
        }
        let namespace = c"/view/proc/self/ns/mnt";
        root.steps.extend([Step::Open(c"/"), Step::Open(namespace), Step::Chroot(c_string(VIEW))]);
        Ok(root)
    }

    /// Makes the private directories, the mount points and the links.
    fn lay_out(
        &mut self,
        base: &Ground,
        cell: &Cell,
        view: &View,
        mounts: &BTreeMap<&Path, Mount<'_>>,
    ) {
        let is_file = |mount: &Mount<'_>| match mount {
            Mount::Part(part) | Mount::Exposed(part) => !part.is_dir,
            _ => false,
        };
        let files: Vec<&Path> =
            mounts.iter().filter(|(_, mount)| is_file(mount)).map(|(at, _)| *at).collect();
        let links = needed_links(view, &cell.readable);
        // What lies in a tree is that tree's to show.
        let private = view.writable_roots().filter(|root| !view.is_in_tree(root));
        let all = private.chain(mounts.keys().copied()).chain(links.keys().copied());
        for path in all.flat_map(Path::ancestors).collect::<BTreeSet<_>>() {
            let at = base.locate(path);
            let (step, entry) = match links.get(path) {
                Some(to) => {
                    (Step::Symlink { at: c_string(at), to: c_string(to) }, Entry::symlink(to))
                }
                None if files.contains(&path) => (
                    Step::mount_point(&at, false),
                    Entry::File { content: Vec::new(), mode: Step::FILE_MODE },
                ),
                None => (Step::mount_point(&at, true), Entry::Directory),
            };
            self.steps.push(step);
            if path.parent().is_some() {
                self.baseline.lay(path, entry);
            }
        }
        self.steps.push(Step::Chmod(c_string(base.locate(&view.temp)), 0o1777).optional());
    }

    fn replace_password_file(&mut self, shell: &Path, view: &View) {
        let (user, group) = (geteuid(), getegid());
        let entry = format!("user:x:{user}:{group}::{}:{}\n", view.home.display(), shell.display());
        self.replace_file("/etc/passwd".as_ref(), entry);
    }

    fn replace_program(&mut self, program: &Path, script: &str) {
        // A link on the way could lead out of the view, which is not yet the root.
        let program = program.canonicalize().unwrap_or_else(|_| program.to_owned());
        let own = format!("{SCRATCH}/file{}", self.steps.len());
        self.replace_file(&program, script.to_owned());
        self.steps.push(Step::Chmod(c_string(own), 0o755));
    }

    fn replace_file(&mut self, path: &Path, content: String) {
        let own = format!("{SCRATCH}/file{}", self.steps.len());
        self.steps.push(Step::Write(c_string(&own), content.into()));
        self.steps.push(Step::bind(own, Ground(VIEW.into()).locate(path)));
    }

    fn mount(&mut self, path: &Path, mount: &Mount<'_>, base: &Ground) {
        let at = Ground(VIEW.into()).locate(path);
        let step = match mount {
            Mount::Part(part) => Step::Attach {
                from: c_string(&part.stored),
                at: c_string(at),
                flags: MsFlags::MS_MOVE,
            },
            Mount::Exposed(part) if part.is_dir => {
                Step::read_only_overlay(&part.stored, EMPTY.as_ref(), &at)
                    .or(Step::bind(&part.stored, at))
            }
            Mount::Exposed(part) => Step::bind(&part.stored, at),
            Mount::Private => Step::bind(base.locate(path), at),
            Mount::Proc => {
                // Init holds capabilities that the command lacks, so this hides it, and with it the
                // caller's memory and environment.
                let flags = MsFlags::MS_RDONLY | MsFlags::MS_NODEV | MsFlags::MS_NOEXEC;
                Step::mount(c"proc", at, flags, "hidepid=ptraceable")
            }
            Mount::Copy => Step::bind(Ground(COPY.into()).locate(path), at),
            Mount::Overlay(index) => {
                let (upper, work) =
                    (format!("{SCRATCH}/{}", upper(*index)), format!("{SCRATCH}/work{index}"));
                let mode = path.metadata().map_or(0o755, |project| project.mode());
                self.steps.extend([
                    Step::MakeDir(c_string(&work)),
                    Step::MakeDir(c_string(&upper)),
                    Step::Chmod(c_string(&upper), mode),
                ]);
                self.overlay_steps.push(self.steps.len());
                let lower = real_tree(*index);
                let options = format!("userxattr,lowerdir={lower},upperdir={upper},workdir={work}");
                Step::mount(c"overlay", at, MsFlags::MS_NODEV, &options)
            }
        };
        self.steps.push(step);
    }
}
