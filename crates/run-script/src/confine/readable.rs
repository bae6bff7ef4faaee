//! The parts of the machine that a confined command may read: the system and the toolchains.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::view::{View, normalize};

/// The system's programs, libraries and settings.
const SYSTEM: &[&str] = &[
    "/bin",
    "/etc",
    "/gnu/store",
    "/home/linuxbrew/.linuxbrew",
    "/lib",
    "/lib32",
    "/lib64",
    "/nix/store",
    "/opt",
    "/run/current-system",
    "/sbin",
    "/snap",
    "/usr",
];

/// What version managers and installers keep under the home, without the neighbours that hold
/// tokens, such as the rest of `.cargo` and of `.local/share/uv`.
const TOOLCHAINS: &[&str] = &[
    ".asdf",
    ".bun/bin",
    ".bun/install/global",
    ".cargo/bin",
    ".cargo/env",
    ".deno/bin",
    ".goenv",
    ".jenv",
    ".local/bin",
    ".local/lib",
    ".local/pipx/venvs",
    ".local/share/fnm",
    ".local/share/mise",
    ".local/share/pipx/venvs",
    ".local/share/uv/python",
    ".local/share/uv/tools",
    ".nodenv",
    ".nvm/alias",
    ".nvm/nvm.sh",
    ".nvm/versions",
    ".pixi/envs",
    ".proto/tools",
    ".pyenv",
    ".rbenv",
    ".rustup",
    ".sdkman/candidates",
    ".tool-versions",
    ".volta",
];

/// The variables that move a toolchain elsewhere.
const TOOLCHAIN_VARIABLES: &[&str] = &[
    "ASDF_DATA_DIR",
    "GOROOT",
    "JAVA_HOME",
    "MISE_DATA_DIR",
    "PYENV_ROOT",
    "RBENV_ROOT",
    "RUSTUP_HOME",
    "VOLTA_HOME",
];

/// What the programs in a `bin` directory need from beside it.
const BESIDE_BIN: &[&str] = &["lib", "lib64", "libexec", "pyvenv.cfg"];

/// What lies among the system's settings that only root may read, and a command of root's must not.
#[cfg(target_os = "linux")]
const ROOT_SECRETS: &[&str] = &[
    "/etc/NetworkManager/system-connections",
    "/etc/gshadow",
    "/etc/gshadow-",
    "/etc/krb5.keytab",
    "/etc/kubernetes",
    "/etc/letsencrypt",
    "/etc/shadow",
    "/etc/shadow-",
    "/etc/ssh",
    "/etc/ssl/private",
    "/etc/wireguard",
];

/// Files and directories to read, none inside another, and the links by which they are known.
#[derive(Debug, Default)]
pub(super) struct Readable {
    pub(super) paths: BTreeSet<PathBuf>,
    pub(super) links: BTreeMap<PathBuf, PathBuf>,
}

impl Readable {
    /// Looks at this process's own `PATH`, never at the command's, which a project may have chosen.
    pub(super) fn find(view: &View) -> Self {
        let system = SYSTEM.iter().map(PathBuf::from);
        let toolchains = TOOLCHAINS.iter().map(|path| view.home.join(path));
        let moved = TOOLCHAIN_VARIABLES.iter().filter_map(env::var_os).map(PathBuf::from);
        let search_path = env::var_os("PATH").unwrap_or_default();
        let programs = env::split_paths(&search_path).flat_map(|bin| with_prefix(bin, &view.home));

        let mut readable = Self::default();
        for path in system.chain(toolchains).chain(moved).chain(programs) {
            readable.add(&path, view);
        }
        let mut bins: BTreeSet<PathBuf> = env::split_paths(&search_path).collect();
        bins.insert(view.home.join(".local/bin"));
        for bin in bins {
            readable.add_linked_programs(&bin, view);
        }
        let all = readable.paths.clone();
        readable.paths.retain(|path| !path.ancestors().skip(1).any(|above| all.contains(above)));
        readable
    }

    /// The exceptions: what lies inside the readable paths and must stay unread.
    #[cfg(target_os = "linux")]
    pub(super) fn hidden(view: &View) -> impl Iterator<Item = &Path> {
        let secrets = if nix::unistd::geteuid().is_root() { ROOT_SECRETS } else { &[] };
        let is_there = |path: &&Path| path.symlink_metadata().is_ok_and(|file| !file.is_symlink());
        secrets.iter().map(Path::new).filter(is_there).chain(view.concealed.iter().map(Path::new))
    }

    /// Whether `path` is one of the exceptions, or lies in one.
    #[cfg(target_os = "linux")]
    pub(super) fn is_hidden(path: &Path, view: &View) -> bool {
        let is_roots = path.starts_with("/etc")
            && ROOT_SECRETS.iter().any(|secret| path.starts_with(secret))
            && nix::unistd::geteuid().is_root();
        is_roots || view.concealed.iter().any(|secret| path.starts_with(secret))
    }

    /// Adds the programs that the links in `bin` lead to, as an installer or a dotfiles manager
    /// leaves them. A link that came with the project opens nothing.
    fn add_linked_programs(&mut self, bin: &Path, view: &View) {
        let is_system = SYSTEM.iter().any(|system| bin.starts_with(system));
        if !bin.is_absolute() || (is_system && !bin.starts_with("/usr/local")) {
            return;
        }
        let Some(bin) = bin.canonicalize().ok().filter(|bin| !view.is_in_tree(bin)) else { return };
        let mut targets = BTreeSet::new();
        for entry in fs::read_dir(&bin).into_iter().flatten().flatten() {
            if entry.file_type().is_ok_and(|kind| kind.is_symlink()) {
                targets.extend(fs::read_link(entry.path()).map(|to| normalize(&bin.join(to))));
            }
        }
        for target in targets {
            let is_shown = target.ancestors().any(|above| self.paths.contains(above));
            if is_shown && !target.is_symlink() {
                continue;
            }
            let Ok(real) = target.canonicalize() else { continue };
            if !real.metadata().is_ok_and(|file| file.is_file() && file.mode() & 0o111 != 0) {
                continue;
            }
            self.add(&target, view);
            if let Some(its_bin) = real.parent().filter(|parent| parent.ends_with("bin")) {
                for path in with_prefix(its_bin.into(), &view.home) {
                    self.add(&path, view);
                }
            }
        }
    }

    fn add(&mut self, path: &Path, view: &View) {
        if !path.is_absolute() || self.paths.contains(path) {
            return;
        }
        let Ok(metadata) = path.metadata() else { return };
        let Ok(real) = fs::canonicalize(path) else { return };
        if !(metadata.is_dir() || metadata.is_file()) || real == view.home {
            return;
        }
        if view.temp.starts_with(&real) || real.starts_with("/proc") || real.starts_with("/dev") {
            return;
        }
        if view.home.starts_with(&real) {
            // A home inside a system directory: take everything around it.
            if SYSTEM.iter().any(|system| real.starts_with(system)) {
                let entries = fs::read_dir(&real).into_iter().flatten().flatten();
                entries.for_each(|entry| self.add(&entry.path(), view));
            }
            return;
        }
        if real != path {
            self.links.insert(normalize(path), real.clone());
        }
        if !view.is_in_tree(&real) {
            self.paths.insert(real);
        }
    }
}

/// A directory of programs, and the rest of its installation if it is the `bin` of one.
fn with_prefix(programs: PathBuf, home: &Path) -> Vec<PathBuf> {
    let prefix = programs.parent().filter(|prefix| programs.ends_with("bin") && *prefix != home);
    let beside =
        prefix.into_iter().flat_map(|prefix| BESIDE_BIN.iter().map(|name| prefix.join(name)));
    let mut paths: Vec<_> = beside.collect();
    // Go's compiler and standard library lie all over its root.
    paths.extend(prefix.filter(|prefix| prefix.join("pkg/tool").is_dir()).map(Path::to_owned));
    paths.push(programs);
    paths
}

/// The links to make so that every alias leads somewhere: those that do not already lie in a
/// directory that is shown whole, or behind another link.
pub(super) fn needed_links<'a>(
    view: &'a View,
    readable: &'a Readable,
) -> BTreeMap<&'a Path, &'a Path> {
    let all = readable.links.iter().chain(&view.aliases);
    let mut links: BTreeMap<_, _> = all.map(|(at, to)| (at.as_path(), to.as_path())).collect();
    let shown = readable.paths.iter().chain(&view.exposed).chain(&view.trees);
    let covers: BTreeSet<&Path> =
        shown.map(PathBuf::as_path).chain(links.keys().copied()).collect();
    links.retain(|at, _| {
        let is_covered =
            at.ancestors().skip(1).any(|above| covers.contains(above)) || view.is_in_tree(at);
        let is_in_the_way = view.private_roots().iter().any(|root| root.starts_with(at));
        !is_covered && !is_in_the_way
    });
    links
}
