//! The surroundings of one trial, and the words in which trials speak.

use std::collections::BTreeMap;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use nix::libc;
use nix::mount::{MsFlags, mount};
use nix::sched::{CloneFlags, unshare};
use nix::unistd::{Gid, Uid, getegid, geteuid, setgid, setgroups, setuid};
use run_script::{RunOptions, Rung, ScriptResult, run_script};

pub(super) const NOBODY: u32 = 65534;
pub(super) const SECRET: &str = "decoy-secret-value";
pub(super) const SEARCH_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

/// Far longer than anything takes, even on a loaded machine.
pub(super) const PATIENCE: Duration = Duration::from_secs(120);

/// Set for a second process of a trial, which finds the world made.
pub(super) const UNDERSTUDY: &str = "RUN_SCRIPT_UNDERSTUDY";

pub(super) struct World {
    pub(super) rung: Option<Rung>,
    /// Holds the other directories.
    pub(super) yard: PathBuf,
    pub(super) home: PathBuf,
    pub(super) project: PathBuf,
}

impl World {
    pub(super) fn enter(rung: Option<Rung>, as_root: bool, needs: &[&str]) -> Self {
        let yard = env::current_dir().unwrap();
        let home = yard.join("home");
        // Mount options, shells and patterns each find something to trip over in this name.
        let world = Self { rung, project: home.join("my app, v1:é"), yard, home };
        if env::var_os(UNDERSTUDY).is_some() {
            return world;
        }
        if needs.contains(&"own-network") {
            enter_own_network();
        }
        if needs.contains(&"root") {
            unshare(CloneFlags::CLONE_NEWNS).unwrap();
            let private = MsFlags::MS_PRIVATE | MsFlags::MS_REC;
            mount(None::<&str>, "/", None::<&str>, private, None::<&str>).unwrap();
        }
        if !as_root && geteuid().is_root() {
            chown(&world.yard, Some(NOBODY), Some(NOBODY)).unwrap();
            setgroups(&[]).unwrap();
            setgid(Gid::from_raw(NOBODY)).unwrap();
            setuid(Uid::from_raw(NOBODY)).unwrap();
            nix::sys::prctl::set_dumpable(true).unwrap();
        }
        fs::create_dir_all(&world.project).unwrap();
        fs::create_dir(world.yard.join("tmp")).unwrap();
        world
    }

    pub(super) fn options(&self) -> RunOptions {
        let options = RunOptions::new().project(&self.project).timeout(PATIENCE);
        match self.rung {
            Some(rung) => options.rung(rung),
            None => options,
        }
    }

    pub(super) fn run(&self, command: &str) -> ScriptResult {
        run_script(command, &self.options()).unwrap()
    }

    #[track_caller]
    pub(super) fn succeed(&self, command: &str) -> ScriptResult {
        succeed(command, &self.options())
    }

    /// Writes a real file, at a path that starts at the project.
    pub(super) fn put(&self, path: impl AsRef<Path>, content: &str) -> PathBuf {
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        let mode = if content.starts_with("#!") { 0o755 } else { 0o644 };
        fs::set_permissions(&path, fs::Permissions::from_mode(mode)).unwrap();
        path
    }

    /// Everything about the real files that a command could change.
    pub(super) fn snapshot(&self) -> BTreeMap<PathBuf, (u32, [i64; 2], Vec<u8>)> {
        let mut all = BTreeMap::new();
        let mut pending = vec![self.home.clone()];
        while let Some(path) = pending.pop() {
            let file = path.symlink_metadata().unwrap();
            if file.is_dir() {
                pending.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
            }
            let content = if file.is_file() { fs::read(&path).unwrap() } else { Vec::new() };
            all.insert(path, (file.mode(), [file.ctime(), file.ctime_nsec()], content));
        }
        all
    }

    /// A `sleep` command that no other process on the machine runs.
    pub(super) fn sleep(&self) -> String {
        format!("sleep 300.{}", self.yard.metadata().unwrap().ino())
    }

    /// The number of processes that run [`sleep`](Self::sleep).
    pub(super) fn sleepers(&self) -> usize {
        let line = format!("{}\0", self.sleep().replace(' ', "\0"));
        let lines =
            fs::read_dir("/proc").unwrap().map(|entry| fs::read(entry?.path().join("cmdline")));
        lines.filter(|read| read.as_ref().is_ok_and(|read| read == line.as_bytes())).count()
    }

    /// What runs have left in the real temp directory.
    pub(super) fn litter(&self) -> usize {
        fs::read_dir(self.yard.join("tmp")).unwrap().count()
    }
}

#[track_caller]
pub(super) fn succeed(command: &str, options: &RunOptions) -> ScriptResult {
    let result = run_script(command, options).unwrap();
    assert!(result.exit.is_success(), "{command}\n{result:#?}");
    result
}

pub(super) fn writes(result: &ScriptResult) -> Vec<String> {
    let writes = result.writes.as_ref().expect("writes are recorded");
    writes.iter().map(|write| format!("{} {}", write.change, write.path.display())).collect()
}

pub(super) fn egress(result: &ScriptResult) -> Vec<String> {
    result.egress.as_ref().expect("egress is recorded").iter().map(ToString::to_string).collect()
}

#[track_caller]
pub(super) fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE / 4, "it never came true that {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

/// Leaves only loopback, so that nothing gets out even if confinement fails.
#[expect(unsafe_code)]
fn enter_own_network() {
    let (user, group) = (geteuid(), getegid());
    if user.is_root() {
        unshare(CloneFlags::CLONE_NEWNET).unwrap();
    } else {
        unshare(CloneFlags::CLONE_NEWUSER | CloneFlags::CLONE_NEWNET).unwrap();
        fs::write("/proc/self/setgroups", "deny").unwrap();
        fs::write("/proc/self/uid_map", format!("{user} {user} 1")).unwrap();
        fs::write("/proc/self/gid_map", format!("{group} {group} 1")).unwrap();
    }
    // A `struct ifreq`: the interface's name, and at offset 16 the flag that brings it up.
    let mut request = [0_u8; 40];
    request[..2].copy_from_slice(b"lo");
    request[16..18].copy_from_slice(&1_i16.to_ne_bytes());
    let socket = std::os::unix::net::UnixDatagram::unbound().unwrap();
    // SAFETY: the request reads a structure of this size.
    let result = unsafe { libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS, request.as_ptr()) };
    assert_eq!(result, 0, "cannot bring loopback up");
}
