//! The user's secrets are hidden, and the user's tools still work.

use std::fs;
use std::os::fd::AsRawFd;
use std::os::unix::fs::symlink;

use nix::fcntl::{FcntlArg, FdFlag, fcntl};
use nix::mount::{MsFlags, mount};
use run_script::{Error, RunOptions, run_script};

use super::world::{SECRET, World, succeed};

super::checks! {
    CONFINED decoys_cannot_be_read;
    CONFINED a_hidden_file_seems_absent "root";
    CONFINED a_variable_can_be_passed_and_a_path_exposed;
    CONFINED the_directory_around_a_project_can_be_exposed;
    CONFINED toolchains_under_the_home_run_and_cannot_be_changed;
    NAMESPACES a_login_shell_comes_with_a_password_file_of_its_own;
    CONFINED the_home_is_refused_as_a_project;
    CONFINED roots_own_secrets_are_hidden "root";
    CONFINED ways_around_the_filter_are_closed "python3";
}

fn decoys_cannot_be_read(world: &World) {
    let decoys =
        ["../.ssh/id_ed25519", "../.aws/credentials", "../.cargo/credentials.toml", "../../beside"];
    let decoys = decoys.map(|path| world.put(path, SECRET).canonicalize().unwrap());
    world.put("../.cargo/bin/cargo", "#!/bin/sh");
    let inherited = fs::File::open(&decoys[0]).unwrap();
    fcntl(&inherited, FcntlArg::F_SETFD(FdFlag::empty())).unwrap();
    let (caller, fd) = (std::process::id(), inherited.as_raw_fd());

    // In a script, no backend translates the paths.
    let mut lines = vec![
        format!("env; cat <&{fd}"),
        format!("cat /proc/$PPID/environ /proc/{caller}/environ /proc/{caller}/fd/{fd}"),
        "cat link ~/.ssh/id_ed25519 ~/.cargo/bin/../credentials.toml".to_owned(),
    ];
    for decoy in decoys.iter().map(|decoy| decoy.display()) {
        lines.push(format!(
            "cat {decoy} /../..{decoy} /proc/$PPID/root{decoy} /proc/{caller}/root{decoy}"
        ));
    }
    // The `cat` with a redirection may end its shell, so each line gets one.
    let lines: Vec<_> = lines.iter().map(|line| format!("({line})")).collect();
    world.put("snoop", &format!("#!/bin/sh\n{}\necho searched", lines.join("\n")));
    symlink(&decoys[0], world.project.join("link")).unwrap();

    let found = world.succeed("exec ./snoop").stdout.text().into_owned();
    assert!(found.ends_with("searched\n") && !found.contains(SECRET), "{found}");
    let unconfined = succeed("./snoop", &RunOptions::new().project(&world.project));
    assert!(unconfined.stdout.text().matches(SECRET).count() > 12);
}

fn a_hidden_file_seems_absent(world: &World) {
    // This trial has its own mounts, so nothing is put in the real directory.
    mount(Some("tmpfs"), "/mnt", Some("tmpfs"), MsFlags::empty(), None::<&str>).unwrap();
    let decoy = world.put("/mnt/settings", SECRET);
    let command = "test ! -e /mnt/settings && ! cat /mnt/settings";
    let result = succeed(command, &world.options().record_calls(true));
    assert!(result.stderr.text().contains("No such file"), "{result:?}");
    assert!(result.calls.unwrap().hidden.contains(&decoy));
}

fn a_variable_can_be_passed_and_a_path_exposed(world: &World) {
    let (file, inside) = (world.put("../.config/one", "1"), world.put("../../plugin/two", "2"));
    world.put("../.config/three", "3");
    let options =
        world.options().pass_env("DECOY_TOKEN").expose(file).expose(inside.parent().unwrap());
    let result = run_script(
        "echo $DECOY_TOKEN; cat ~/.config/one ../../plugin/two ~/.config/three",
        &options,
    );
    assert_eq!(result.unwrap().stdout.text(), format!("{SECRET}\n12"));
}

fn the_directory_around_a_project_can_be_exposed(world: &World) {
    world.put("shared", "around\n");
    world.put("package/own", "");
    let options = world.options().project(world.project.join("package")).expose(&world.project);
    let result = succeed("cat ../shared > own; echo >> ../shared || echo kept", &options);
    assert_eq!(result.written("own"), Some(&b"around\n"[..]));
    assert_eq!(result.stdout.text(), "kept\n");
}

fn toolchains_under_the_home_run_and_cannot_be_changed(world: &World) {
    let tools = [
        ".pyenv/shims/python",
        ".nvm/versions/node/v1/bin/node",
        ".cargo/bin/cargo",
        ".local/share/uv/python/3/bin/python",
    ];
    for tool in tools {
        world.put(world.home.join(tool), "#!/bin/sh\necho ran");
    }
    world.put("../tools/bin/on-path", "#!/bin/sh\ncat \"$(dirname \"$0\")/../lib/data\"");
    world.put("../tools/lib/data", "found\n");
    let before = world.snapshot();
    let command = format!(
        "on-path; cd; for tool in {}; do $tool; echo >> $tool || echo kept; done",
        tools.join(" ")
    );
    assert_eq!(
        world.succeed(&command).stdout.text(),
        format!("found\n{}", "ran\nkept\n".repeat(4))
    );
    assert_eq!(world.snapshot(), before);
}

fn a_login_shell_comes_with_a_password_file_of_its_own(world: &World) {
    let options = world.options().login_shell("/opt/shell");
    let result = succeed("cut -d: -f7 /etc/passwd; whoami", &options);
    assert_eq!(result.stdout.text(), "/opt/shell\nuser\n");
}

fn the_home_is_refused_as_a_project(world: &World) {
    for options in [
        world.options().project(&world.home),
        world.options().project(&world.yard),
        world.options().expose("/"),
    ] {
        let refusal = run_script("true", &options).unwrap_err();
        assert!(
            matches!(&refusal, Error::Invalid(why) if why.contains("home directory")),
            "{refusal}"
        );
    }
}

fn roots_own_secrets_are_hidden(world: &World) {
    // This trial has its own mounts, so the decoy takes the real file's place only here.
    let decoy = world.put("../shadow", SECRET);
    mount(Some(&decoy), "/etc/shadow", None::<&str>, MsFlags::MS_BIND, None::<&str>).unwrap();
    let result =
        world.succeed("cat /etc/shadow; grep -c ^root: /etc/passwd; grep CapEff /proc/self/status");
    assert_eq!(result.stdout.text(), "1\nCapEff:\t0000000000000000\n");
}

fn ways_around_the_filter_are_closed(world: &World) {
    world.put(
        "try.py",
        r#"
import ctypes, errno, socket
libc = ctypes.CDLL(None, use_errno=True)
for name, call in [("io_uring", 425), ("clone3", 435), ("openat2", 437)]:
    assert libc.syscall(call, 0, 0, 0, 0) == -1 and ctypes.get_errno() == errno.ENOSYS, name
assert libc.unshare(0x10000000) == -1, "user namespace"
for family, kind, protocol in [(40, 1, 0), (socket.AF_INET, 3, 1), (socket.AF_PACKET, 3, 0)]:
    assert libc.socket(family, kind, protocol) == -1, family
"#,
    );
    world.succeed("python3 try.py");
}
