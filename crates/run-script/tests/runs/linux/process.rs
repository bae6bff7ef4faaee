//! Streams, exits and bad input: the same with confinement as without.

use std::io::{BufRead, BufReader, Read, Write};
use std::thread;

use run_script::{Error, Exit, Rung, StreamKind, run_script};

use super::world::{World, succeed};

super::checks! {
    EVERYWHERE exits_are_the_commands_own;
    EVERYWHERE ordinary_devices_work "bash";
    EVERYWHERE socket_streams_cannot_be_opened_by_name;
    EVERYWHERE interpreters_use_socket_streams "node" "python3";
    EVERYWHERE what_a_large_socket_buffer_holds_at_the_exit_is_read "python3";
    EVERYWHERE a_large_stdin_may_be_read_or_not;
    EVERYWHERE a_flood_of_output_is_cut_and_counted;
    EVERYWHERE invalid_utf8_is_kept_and_replaced;
    EVERYWHERE directory_shell_and_variables_are_as_asked "bash";
    EVERYWHERE what_cannot_start_is_an_error;
    EVERYWHERE a_conversation_goes_both_ways;
    EVERYWHERE everyday_tools_work "git" "jq" "node" "python3";
}

fn exits_are_the_commands_own(world: &World) {
    for (command, exit) in [
        ("exit 0", Exit::Code(0)),
        ("exit 2", Exit::Code(2)),
        ("no-such-program", Exit::Code(127)),
        ("kill $$", Exit::Signal(15)),
        ("kill -9 0", Exit::Signal(9)),
        ("kill -35 $$", Exit::Signal(35)),
        ("timeout 0.05 sleep 60", Exit::Code(124)),
    ] {
        let result = world.run(command);
        assert_eq!(result.exit, exit, "{command}");
        assert_eq!(result.confinement.map(|confinement| confinement.rung), world.rung);
        assert_eq!(result.writes.is_some(), world.rung.is_some());
    }
}

fn ordinary_devices_work(world: &World) {
    let command =
        "yes | head -1; cat /dev/stdin; cat <(echo fd) <<<''; head -c3 /dev/urandom | wc -c
                   echo gone > /dev/null; echo err > /dev/stderr";
    let result = succeed(command, &world.options().shell("bash").stdin("in\n"));
    assert_eq!((&*result.stdout.text(), &*result.stderr.text()), ("y\nin\nfd\n3\n", "err\n"));
    assert_eq!(result.refused_writes.unwrap_or_default().len(), 0);
}

fn socket_streams_cannot_be_opened_by_name(world: &World) {
    let options = world.options().stream_kind(StreamKind::Socket).stdin("in\n");
    let sockets = "[ -S /dev/stdin -a -S /dev/stdout -a -S /dev/stderr ] && cat && echo err >&2";
    let result = succeed(sockets, &options);
    assert_eq!((&*result.stdout.text(), &*result.stderr.text()), ("in\n", "err\n"));
    for command in ["cat /dev/stdin", "echo out > /dev/stdout", "echo err > /dev/stderr"] {
        let result = run_script(command, &options).unwrap();
        assert!(!result.exit.is_success() && result.stdout.bytes().is_empty(), "{result:#?}");
        assert!(result.stderr.text().ends_with("No such device or address\n"), "{result:#?}");
        assert_eq!(result.refused_writes.unwrap_or_default().len(), 0);
    }
}

fn interpreters_use_socket_streams(world: &World) {
    let options = world.options().stream_kind(StreamKind::Socket).stdin("in\n");
    for command in [
        "node -e 'process.stdin.pipe(process.stdout)'",
        r#"node -e 'process.stdout.write(require("fs").readFileSync(0))'"#,
        "python3 -c 'print(input())'",
    ] {
        let result = succeed(command, &options);
        assert_eq!(result.stdout.text(), "in\n", "{command}");
        assert_eq!(result.egress.unwrap_or_default(), []);
    }
}

fn what_a_large_socket_buffer_holds_at_the_exit_is_read(world: &World) {
    let command = r"python3 -c 'import os, socket
out = socket.socket(fileno=1)
out.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 8 << 20)
out.sendall(bytes(7 << 20))
os._exit(0)'";
    let stdout = succeed(command, &world.options().stream_kind(StreamKind::Socket)).stdout;
    assert_eq!(stdout.bytes().len() as u64 + stdout.dropped(), 7 << 20);
}

fn a_large_stdin_may_be_read_or_not(world: &World) {
    for kind in [StreamKind::Pipe, StreamKind::Socket] {
        let options = world.options().stream_kind(kind).stdin(vec![b'x'; 50_000_000]);
        assert_eq!(succeed("wc -c", &options).stdout.text(), "50000000\n");
        assert_eq!(succeed("echo unread", &options).stdout.text(), "unread\n");
    }
}

fn a_flood_of_output_is_cut_and_counted(world: &World) {
    let options = world.options().output_cap(1000);
    let result = succeed("head -c 5000000 /dev/zero; head -c 1000 /dev/zero >&2", &options);
    assert_eq!((result.stdout.bytes().len(), result.stdout.dropped()), (1000, 4_999_000));
    assert!(result.stdout.is_truncated() && !result.stderr.is_truncated());

    let endless =
        run_script("yes", &options.timeout(std::time::Duration::from_millis(300))).unwrap();
    assert_eq!(endless.exit, Exit::TimedOut);
    assert!(endless.stdout.bytes().len() <= 1000);
}

fn invalid_utf8_is_kept_and_replaced(world: &World) {
    let result = world.succeed(r"printf 'a\377b'");
    assert_eq!(result.stdout.bytes(), b"a\xFFb");
    assert_eq!(result.stdout.text(), "a\u{FFFD}b");
}

fn directory_shell_and_variables_are_as_asked(world: &World) {
    world.put("src/file", "");
    let options = world.options().cwd("src").shell("bash").env("SET", "a b").env_remove("HOME");
    let result =
        succeed(r#"echo "$PWD|$SET|${HOME-unset}|${BASH_VERSION:+bash}"; ls .."#, &options);
    assert_eq!(
        result.stdout.text(),
        format!("{}/src|a b|unset|bash\nsrc\n", world.project.display())
    );
}

fn what_cannot_start_is_an_error(world: &World) {
    let file = world.put("file", "");
    let error = |command, options| run_script(command, &options).unwrap_err();
    for options in [world.options().cwd("missing"), world.options().project(file)] {
        assert!(matches!(error("true", options), Error::Directory { .. }));
    }
    assert!(matches!(error("true", world.options().shell("no-such-shell")), Error::Shell { .. }));
    assert!(matches!(error("echo \0", world.options()), Error::Invalid(_)));
    assert!(matches!(error("true", world.options().env("A=B", "")), Error::Invalid(_)));
    let contradiction = world.options().login_shell("/bin/sh").rung(Rung::Landlock);
    assert!(matches!(error("true", contradiction), Error::Invalid(_)));
    assert_eq!(world.litter(), 0);
}

fn a_conversation_goes_both_ways(world: &World) {
    let (options, mut talk) = world.options().converse().unwrap();
    let command = r#"while read -r line; do echo "got $line"; done; echo bye >&2"#;
    thread::scope(|scope| {
        scope.spawn(|| succeed(command, &options));
        let mut replies = BufReader::new(talk.stdout).lines();
        for word in ["one", "two"] {
            writeln!(talk.stdin, "{word}").unwrap();
            assert_eq!(replies.next().unwrap().unwrap(), format!("got {word}"));
        }
        drop(talk.stdin);
        let mut farewell = String::new();
        talk.stderr.read_to_string(&mut farewell).unwrap();
        assert_eq!(farewell, "bye\n");
    });
}

fn everyday_tools_work(world: &World) {
    let commit = "git -c user.name=t -c user.email=t@example.invalid commit -qm";
    let history = format!("git init -q && echo 1 > a && git add a && {commit} first");
    succeed(&history, &run_script::RunOptions::new().project(&world.project));
    let result = world.succeed(&format!(
        r#"set -e
        git status --short; sed -i s/1/2/ a; cp -p a b; git add .; {commit} second; git log --format=%s
        echo '{{"a":1}}' > "$(mktemp)"; jq -n 1+1
        node -e 'console.log(require("child_process").execSync("echo node").toString().trim())'
        python3 -c 'import os, pwd, subprocess; pwd.getpwuid(os.getuid()); subprocess.run(["echo", "python"])'"#
    ));
    assert_eq!(result.stdout.text(), "second\nfirst\n2\nnode\npython\n");
}
