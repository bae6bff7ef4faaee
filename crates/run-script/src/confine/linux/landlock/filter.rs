//! The filter that closes what Landlock leaves open.

use std::sync::LazyLock;

use nix::errno::Errno;
use nix::libc::{self, c_int, c_long, sock_filter};

use super::{ruleset, signals};
use crate::confine::linux::observe::{
    Action, Rules, Test, common_rules, watch_lookups, watch_other_paths,
};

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

/// Calls that change a file's metadata, which Landlock does not check.
const METADATA: &[c_long] = &[
    libc::SYS_fchmod,
    libc::SYS_fchmodat,
    libc::SYS_fchown,
    libc::SYS_fchownat,
    libc::SYS_utimensat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_chmod,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_chown,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_lchown,
];

pub(super) static FILTER: LazyLock<Vec<sock_filter>> =
    LazyLock::new(|| rules(Action::Notify).compile());

/// With nobody to judge a call, what Landlock does not check is not carried out at all.
pub(super) static UNWATCHED_FILTER: LazyLock<Vec<sock_filter>> = LazyLock::new(|| {
    let mut rules = rules(Action::Fail(Errno::ENETUNREACH));
    rules.stop_holding();
    rules.always(METADATA, Action::Pretend);
    rules.always(&[libc::SYS_connect], Action::Fail(Errno::ECONNREFUSED));
    if !ruleset::scopes_signals() {
        let forbidden = Action::Fail(Errno::EPERM);
        rules.always(&signals::CALLS, forbidden);
        rules.when(libc::SYS_kill, [(is(0, 0), Action::Allow)], forbidden);
    }
    rules.compile()
});

/// `internet` is what becomes of a request for an internet socket.
fn rules(internet: Action) -> Rules {
    let mut rules = common_rules();
    rules.always(ABSENT, Action::Fail(Errno::ENOSYS));
    rules.always(EXTENDED_ATTRIBUTES, Action::Fail(Errno::EOPNOTSUPP));
    watch_lookups(&mut rules);
    watch_other_paths(&mut rules);
    restrict_processes(&mut rules);
    restrict_sockets(&mut rules, internet);

    // Only the terminal requests, which include `FIONBIO`, pass. Others can change a file that is
    // open for reading, as `chattr` does.
    let (inject, console) = (0x5412, 0x541C);
    let refused = Action::Fail(Errno::ENOTTY);
    let terminal = Test::Masked(1, 0xFF00, 0x5400);
    let cases = [(is(1, inject), refused), (is(1, console), refused), (terminal, Action::Allow)];
    rules.when(libc::SYS_ioctl, cases, refused);
    rules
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

/// The command can make only Unix sockets that need a connection, and cannot connect them. It
/// can also ask the kernel for the network's interfaces, which it has no right to change.
fn restrict_sockets(rules: &mut Rules, internet: Action) {
    let kind = |kind: c_int| Test::Masked(1, 0xF, kind.cast_unsigned());
    let unsupported = Action::Fail(Errno::EAFNOSUPPORT);
    let others = [
        (is(0, libc::AF_INET), internet),
        (is(0, libc::AF_INET6), internet),
        // Of netlink's protocols, that leaves the routing service.
        (Test::AnyOf(2, u32::MAX), unsupported),
        (is(0, libc::AF_NETLINK), Action::Allow),
    ];
    let connected = [
        (Test::AnyOf(0, !libc::AF_UNIX.cast_unsigned()), unsupported),
        (kind(libc::SOCK_STREAM), Action::Allow),
        (kind(libc::SOCK_SEQPACKET), Action::Allow),
    ];
    rules.when(libc::SYS_socket, others.into_iter().chain(connected), unsupported);
    rules.when(libc::SYS_socketpair, connected, unsupported);
    // The stand-ins for internet sockets lack their options.
    rules.when(libc::SYS_setsockopt, [(is(1, libc::SOL_SOCKET), Action::Allow)], Action::Pretend);
}

fn is(index: u32, value: c_int) -> Test {
    Test::Is(index, value.cast_unsigned())
}
