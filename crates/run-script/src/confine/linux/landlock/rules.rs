//! The Landlock ruleset, and the filter that closes what it leaves open.

use std::fs;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use landlock::{
    ABI, Access, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, PathFd, Ruleset,
    RulesetAttr, RulesetCreatedAttr, RulesetError, Scope,
};
use nix::errno::Errno;
use nix::libc::{self, c_int, c_long, sock_filter};

use super::{redirect, signals};
use crate::confine::files::Mirror;
use crate::confine::linux::observe::{Action, Rules, Test, WRITING, common_rules};
use crate::confine::readable::Readable;

/// The first version that keeps a process from truncating files, in Linux 6.2.
const REQUIRED: ABI = ABI::V3;

const DEVICES: [&str; 6] =
    ["/dev/full", "/dev/null", "/dev/random", "/dev/tty", "/dev/urandom", "/dev/zero"];

pub(super) fn ruleset(mirror: &Mirror<'_>) -> Result<OwnedFd, String> {
    let missing = || "the kernel has no Landlock of version 3 or later".to_owned();
    let handled = Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(REQUIRED))
        .map_err(|_| missing())?;
    let build = || -> Result<Option<OwnedFd>, RulesetError> {
        // The filter does the work of scopes too, so they are a second line where they exist.
        let mut ruleset = handled
            .set_compatibility(CompatLevel::BestEffort)
            .scope(Scope::Signal | Scope::AbstractUnixSocket)?
            .create()?;
        for (path, access) in grants(mirror) {
            // What cannot be opened is not granted.
            if let Ok(fd) = PathFd::new(path) {
                ruleset = ruleset.add_rule(PathBeneath::new(fd, access))?;
            }
        }
        Ok(ruleset.into())
    };
    build().map_err(|error| format!("cannot build its ruleset: {error}"))?.ok_or_else(missing)
}

fn grants(mirror: &Mirror<'_>) -> Vec<(PathBuf, BitFlags<AccessFs>)> {
    let read = AccessFs::from_read(REQUIRED);
    let mut grants =
        vec![(mirror.ground.0.clone(), AccessFs::from_all(REQUIRED)), ("/proc".into(), read)];
    grants.extend(DEVICES.map(|device| (device.into(), AccessFs::ReadFile | AccessFs::WriteFile)));

    // A rule cannot except anything, so a directory with a secret is granted entry by entry.
    let hidden: Vec<&Path> = Readable::hidden().collect();
    let mut pending: Vec<PathBuf> = mirror.readable_paths().map(Path::to_owned).collect();
    while let Some(path) = pending.pop() {
        if !hidden.iter().any(|secret| secret.starts_with(&path)) {
            grants.push((path, read));
        } else if !hidden.contains(&&*path) {
            let entries = fs::read_dir(&path).into_iter().flatten().flatten();
            let is_link =
                |entry: &fs::DirEntry| entry.file_type().is_ok_and(|kind| kind.is_symlink());
            pending.extend(entries.filter(|entry| !is_link(entry)).map(|entry| entry.path()));
            grants.push((path, AccessFs::ReadDir.into()));
        }
    }
    grants
}

/// Calls that reach objects shared with the user's other processes, or that name a process in a way
/// that the filter cannot check.
const ABSENT: &[c_long] = &[
    libc::SYS_migrate_pages,
    libc::SYS_move_pages,
    libc::SYS_mq_open,
    libc::SYS_mq_unlink,
    libc::SYS_msgctl,
    libc::SYS_msgget,
    libc::SYS_msgrcv,
    libc::SYS_msgsnd,
    libc::SYS_pidfd_open,
    libc::SYS_pidfd_send_signal,
    libc::SYS_semctl,
    libc::SYS_semget,
    libc::SYS_semop,
    libc::SYS_semtimedop,
    libc::SYS_shmat,
    libc::SYS_shmctl,
    libc::SYS_shmget,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_futimesat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_utime,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_utimes,
];

const EXTENDED_ATTRIBUTES: &[c_long] = &[
    libc::SYS_fremovexattr,
    libc::SYS_fsetxattr,
    libc::SYS_lremovexattr,
    libc::SYS_lsetxattr,
    libc::SYS_removexattr,
    libc::SYS_setxattr,
];

/// Calls whose first argument is a process to adjust, where 0 means the caller.
const ADJUSTING: &[c_long] = &[
    libc::SYS_prlimit64,
    libc::SYS_sched_setaffinity,
    libc::SYS_sched_setattr,
    libc::SYS_sched_setparam,
    libc::SYS_sched_setscheduler,
];

pub(super) static FILTER: LazyLock<Vec<sock_filter>> = LazyLock::new(|| {
    let mut rules = common_rules();
    rules.always(ABSENT, Action::Fail(Errno::ENOSYS));
    rules.always(EXTENDED_ATTRIBUTES, Action::Fail(Errno::EOPNOTSUPP));
    watch_reads(&mut rules);
    restrict_processes(&mut rules);
    restrict_sockets(&mut rules);

    // Only the terminal requests, which include `FIONBIO`, pass. Others can change a file that is
    // open for reading, as `chattr` does.
    let (inject, console) = (0x5412, 0x541C);
    let refused = Action::Fail(Errno::ENOTTY);
    let terminal = Test::Masked(1, 0xFF00, 0x5400);
    let cases = [(is(1, inject), refused), (is(1, console), refused), (terminal, Action::Allow)];
    rules.when(libc::SYS_ioctl, cases, refused);
    rules.compile()
});

/// Shows us the reads that may need redirecting. Those that start at a directory's descriptor, as
/// the bulk of a tree walk does, are in the right place already.
fn watch_reads(rules: &mut Rules) {
    let from_cwd = (is(0, libc::AT_FDCWD), Action::Notify);
    rules.always(redirect::READS, Action::Notify);
    for call in redirect::READS_AT {
        rules.when(call, [from_cwd], Action::Allow);
    }
    rules.when(
        libc::SYS_openat,
        [from_cwd, (Test::AnyOf(2, WRITING), Action::Notify)],
        Action::Allow,
    );
}

fn restrict_processes(rules: &mut Rules) {
    const F_SETOWN_EX: c_int = 15;
    let forbidden = Action::Fail(Errno::EPERM);
    rules.always(&signals::CALLS, Action::Notify);
    // A descriptor's owner is sent signals, and a lease stalls whoever opens the file.
    let owning = [libc::F_SETOWN, F_SETOWN_EX, libc::F_SETLEASE];
    rules.when(libc::SYS_fcntl, owning.map(|request| (is(1, request), forbidden)), Action::Allow);
    for &call in ADJUSTING {
        rules.when(call, [(is(0, 0), Action::Allow)], forbidden);
    }
    // Priorities can be set for all of a user's processes at once. Nothing depends on them.
    rules.always(&[libc::SYS_ioprio_set, libc::SYS_setpriority], Action::Pretend);
}

/// The command can make only Unix sockets that need a connection, and cannot connect them.
fn restrict_sockets(rules: &mut Rules) {
    let kind = |kind: c_int| Test::Masked(1, 0xF, kind.cast_unsigned());
    let unsupported = Action::Fail(Errno::EAFNOSUPPORT);
    let internet = [libc::AF_INET, libc::AF_INET6].map(|family| (is(0, family), Action::Notify));
    let connected = [
        (Test::AnyOf(0, !libc::AF_UNIX.cast_unsigned()), unsupported),
        (kind(libc::SOCK_STREAM), Action::Allow),
        (kind(libc::SOCK_SEQPACKET), Action::Allow),
    ];
    rules.when(libc::SYS_socket, internet.into_iter().chain(connected), unsupported);
    rules.when(libc::SYS_socketpair, connected, unsupported);
    // The stand-ins for internet sockets lack their options.
    rules.when(libc::SYS_setsockopt, [(is(1, libc::SOL_SOCKET), Action::Allow)], Action::Pretend);
}

fn is(index: u32, value: c_int) -> Test {
    Test::Is(index, value.cast_unsigned())
}
