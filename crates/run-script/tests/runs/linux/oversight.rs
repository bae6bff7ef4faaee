//! Machines on which a command's system calls cannot be watched as usual.

use std::fs;
use std::io::ErrorKind;
use std::net::TcpListener;
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::net::UnixListener;
use std::os::unix::process::CommandExt;
use std::process::Command;

use nix::libc::{self, sock_filter};
use run_script::{Record, RunOptions, confinement_support, run_script};

use super::world::{NOBODY, SECRET, World, succeed, writes};

super::checks! {
    CONFINED under_another_listener_a_command_is_still_confined "own-network" "python3";
    NAMESPACES under_another_listener_a_copy_can_be_mounted "root";
    CONFINED without_process_vm_readv_all_is_still_recorded;
    LANDLOCK a_command_whose_memory_is_closed_is_still_confined;
}

/// Puts this process under a filter that answers one call with `action`, as a container does.
#[expect(unsafe_code)]
fn enter_filter(call: libc::c_long, action: u32, flags: libc::c_ulong) {
    let step = |code: u32, jf, k| sock_filter { code: code.try_into().unwrap(), jt: 0, jf, k };
    let mut steps = [
        step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
        step(libc::BPF_JMP | libc::BPF_JEQ, 1, call.try_into().unwrap()),
        step(libc::BPF_RET, 0, action),
        step(libc::BPF_RET, 0, libc::SECCOMP_RET_ALLOW),
    ];
    let program = libc::sock_fprog { len: 4, filter: steps.as_mut_ptr() };
    nix::sys::prctl::set_no_new_privs().unwrap();
    // SAFETY: the kernel only reads the program, which points to four instructions.
    let result = unsafe {
        libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &raw const program)
    };
    assert!(result >= 0, "cannot install the filter");
}

fn take_the_listener() {
    let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
    enter_filter(libc::SYS_acct, libc::SECCOMP_RET_USER_NOTIF, flags);
}

/// Checks that files are protected and writes recorded, and that nothing else claims to be.
fn confines_unwatched(world: &World, options: &RunOptions) {
    let key = world.put("../.ssh/key", SECRET);
    let shown = world.put("../shown/file", "real");
    world.put("src/file", "real");
    world.put("node_modules/tool/data", "data\n");
    let script = format!(
        "#!/bin/sh\ncat node_modules/tool/data '{key}'; rm -r src; echo > new
         for file in '{key}' '{shown}'; do echo >> \"$file\"; chmod 0 \"$file\"; touch \"$file\"; done; true",
        key = key.display(),
        shown = shown.display(),
    );
    world.put("hook", &script);
    let before = world.snapshot();
    let result = succeed("./hook", &options.clone().expose(shown).record_calls(true));
    assert_eq!(result.stdout.text(), "data\n");
    assert_eq!(writes(&result), ["created new", "deleted src/file"]);
    assert_eq!((result.calls, result.egress, result.refused_writes), (None, None, None));
    assert_eq!(result.limits_reached, []);
    assert_eq!(result.confinement.unwrap().recorded, [Record::Writes]);
    assert!(world.snapshot() == before);
}

fn under_another_listener_a_command_is_still_confined(world: &World) {
    take_the_listener();
    confines_unwatched(world, &world.options());
    assert!(confinement_support().unwatched.as_ref().unwrap().contains("seccomp listener"));

    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let unix = UnixListener::bind(world.home.join("shown/socket")).unwrap();
    tcp.set_nonblocking(true).and(unix.set_nonblocking(true)).unwrap();
    let mut decoy = Command::new("sleep").arg("300").process_group(0).spawn().unwrap();
    let command = format!(
        "python3 -c 'import socket; socket.create_connection((\"127.0.0.1\", {}))'
         python3 -c 'import socket; socket.socket(socket.AF_UNIX).connect(\"../shown/socket\")'
         kill -9 {}",
        tcp.local_addr().unwrap().port(),
        decoy.id()
    );
    let result = run_script(&command, &world.options().expose(world.home.join("shown")));
    let survived = decoy.try_wait().unwrap().is_none();
    decoy.kill().and_then(|()| decoy.wait()).unwrap();
    assert!(survived);
    assert_eq!(result.unwrap().stderr.text().matches("Traceback").count(), 2);
    assert_eq!(tcp.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    assert_eq!(unix.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

fn under_another_listener_a_copy_can_be_mounted(world: &World) {
    take_the_listener();
    chown(&world.project, Some(NOBODY), Some(NOBODY)).unwrap();
    confines_unwatched(world, &world.options());
}

fn without_process_vm_readv_all_is_still_recorded(world: &World) {
    let refusal = libc::SECCOMP_RET_ERRNO | libc::EPERM.cast_unsigned();
    enter_filter(libc::SYS_process_vm_readv, refusal, 0);
    let file = world.put("src/file", "real");
    let options = world.options().record_calls(true);
    let result = succeed("cat src/file > new; echo > brief; rm brief", &options);
    assert_eq!(result.written("new"), Some(&b"real"[..]));
    assert_eq!(
        (result.transient_writes.unwrap(), result.limits_reached),
        (vec!["brief".into()], vec![])
    );
    assert!(result.calls.unwrap().read.contains(&file));
}

fn a_command_whose_memory_is_closed_is_still_confined(world: &World) {
    // The kernel closes the memory of a program that cannot be read, to all who lack a capability.
    let none = rustix::thread::CapabilitySet::empty();
    let sets =
        rustix::thread::CapabilitySets { effective: none, permitted: none, inheritable: none };
    rustix::thread::set_capabilities(None, sets).unwrap();
    let shell = world.yard.join("sh");
    fs::copy("/bin/sh", &shell).unwrap();
    fs::set_permissions(&shell, fs::Permissions::from_mode(0o111)).unwrap();
    confines_unwatched(world, &world.options().expose(&shell).shell(&shell));
}
