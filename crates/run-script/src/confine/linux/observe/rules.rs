//! The system calls that both backends refuse or watch.

use nix::errno::Errno;
use nix::libc::{self, c_long};

use super::file_calls::{FILE_CALLS, WRITING};
use super::{Action, Rules, Test};

/// Calls that act unseen by the filter, hide their flags from it, or reach into the kernel or other
/// processes. They seem not to exist, so that programs fall back on older ones.
const ABSENT: &[c_long] = &[
    libc::SYS_add_key,
    libc::SYS_bpf,
    libc::SYS_clone3,
    libc::SYS_fanotify_init,
    libc::SYS_io_uring_enter,
    libc::SYS_io_uring_register,
    libc::SYS_io_uring_setup,
    libc::SYS_keyctl,
    libc::SYS_open_by_handle_at,
    libc::SYS_openat2,
    libc::SYS_perf_event_open,
    libc::SYS_pidfd_getfd,
    libc::SYS_process_madvise,
    libc::SYS_process_vm_readv,
    libc::SYS_process_vm_writev,
    libc::SYS_ptrace,
    libc::SYS_request_key,
    libc::SYS_syslog,
    libc::SYS_userfaultfd,
];

pub(crate) fn common_rules() -> Rules {
    let mut rules = Rules::default();
    let forbidden = Action::Fail(Errno::EPERM);
    rules.always(ABSENT, Action::Fail(Errno::ENOSYS));
    rules.always(&[libc::SYS_setns, libc::SYS_unshare], forbidden);
    let new_user = Test::AnyOf(0, libc::CLONE_NEWUSER.cast_unsigned());
    rules.when(libc::SYS_clone, [(new_user, forbidden)], Action::Allow);

    for call in FILE_CALLS {
        match call.open_flags {
            Some(index) => {
                let writes = Test::AnyOf(index.into(), WRITING);
                rules.when(call.number, [(writes, Action::Notify)], Action::Allow);
            }
            None => rules.always(&[call.number], Action::Notify),
        }
    }

    // Other families, such as vsock, ignore network namespaces.
    let families = [libc::AF_UNIX, libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK];
    let allowed = families.map(|family| (Test::Is(0, family.cast_unsigned()), Action::Allow));
    rules.when(libc::SYS_socket, allowed, Action::Fail(Errno::EAFNOSUPPORT));
    rules.when(libc::SYS_socketpair, [allowed[0]], Action::Fail(Errno::EAFNOSUPPORT));
    let addressed = [libc::SYS_bind, libc::SYS_connect, libc::SYS_sendmmsg, libc::SYS_sendmsg];
    rules.always(&addressed, Action::Notify);
    rules.when(libc::SYS_sendto, [(Test::Is(5, 0), Action::Allow)], Action::Notify);
    rules
}
