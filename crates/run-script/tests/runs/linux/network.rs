//! Nothing leaves but by a route, and every attempt is listed.
//!
//! The names and addresses are those reserved for documentation, and the trials that use them run
//! in a network that has only loopback.

use std::io::{ErrorKind, Read, Write};
use std::net::{TcpListener, UdpSocket};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram, UnixListener};
use std::thread;

use nix::fcntl::{OFlag, open};
use nix::mount::{MsFlags, mount};
use nix::sys::stat::Mode;
use run_script::{Limit, PipeWait, StreamKind, egress_routes, run_script};

use super::world::{World, egress, succeed};

super::checks! {
    CONFINED every_client_is_refused_and_listed "own-network" "bash" "busybox" "curl" "git" "node" "python3";
    CONFINED every_way_to_send_is_listed "own-network" "python3";
    CONFINED a_background_childs_egress_is_listed "own-network" "bash";
    CONFINED a_flood_marks_the_record_incomplete "own-network" "python3";
    CONFINED the_machines_own_sockets_receive_nothing "own-network" "python3";
    CONFINED a_socket_stream_connects_nowhere_else "own-network" "python3";
    CONFINED a_route_reaches_its_server_and_no_other "own-network" "curl" "node" "python3";
    CONFINED routes_are_found_to_work "bash";
    CONFINED a_command_reaches_its_own_unix_server "python3";
    NAMESPACES a_command_reaches_its_own_tcp_server_again_and_again "python3";
    CONFINED a_route_may_name_a_host "root" "own-network" "curl";
}

fn every_client_is_refused_and_listed(world: &World) {
    for (client, expected) in [
        ("curl -s https://Curl.example.invalid/", "curl.example.invalid:443"),
        ("curl -s http://192.0.2.1:8080/", "192.0.2.1:8080"),
        ("curl -s http://[2001:db8::1]/", "[2001:db8::1]:80"),
        (
            "python3 -c 'import urllib.request as r; r.urlopen(\"http://py.invalid\")'",
            "py.invalid:80",
        ),
        ("node -e 'fetch(\"https://node.invalid:8443\")'", "node.invalid:8443"),
        ("git ls-remote git://git.invalid/repo", "git.invalid:9418"),
        ("bash -c 'echo > /dev/tcp/bash.invalid/25'", "bash.invalid:25"),
        ("busybox wget http://198.51.100.7:81/", "198.51.100.7:81"),
        ("busybox wget http://static.invalid/", "static.invalid:80"),
    ] {
        let result = world.run(client);
        assert!(result.exit.code().is_some_and(|code| code != 0), "{client}: {result:#?}");
        assert_eq!(egress(&result), [expected], "{client}: {result:#?}");
        assert!(!result.egress.unwrap()[0].allowed);
    }
    assert_eq!(egress(&world.succeed("id; bash -c true")), [""; 0]);
}

fn every_way_to_send_is_listed(world: &World) {
    world.put(
        "send.py",
        r#"
from socket import *
for send in [
    lambda: socket(AF_INET, SOCK_DGRAM).sendto(b"x", ("192.0.2.1", 53)),
    lambda: socket(AF_INET, SOCK_DGRAM).sendmsg([b"x"], [], 0, ("192.0.2.2", 514)),
    lambda: socket(AF_INET, SOCK_DGRAM).connect(("udp.invalid", 8125)),
    lambda: socket(AF_INET, SOCK_DGRAM).sendto(b"x", ("233.252.0.1", 5000)),
    lambda: socket().sendto(b"x", MSG_FASTOPEN, ("192.0.2.3", 80)),
    lambda: socket(AF_INET6).connect(("::ffff:192.0.2.4", 22)),
    lambda: getaddrinfo("bare.invalid", None),
    lambda: getaddrinfo("localhost", 80),
]:
    try:
        send()
    except OSError:
        pass
"#,
    );
    let expected = [
        "192.0.2.1:53",
        "192.0.2.2:514",
        "udp.invalid:8125",
        "233.252.0.1:5000",
        "192.0.2.3:80",
        "192.0.2.4:22",
        "bare.invalid",
    ];
    assert_eq!(egress(&world.succeed("python3 send.py")), expected);
}

fn a_background_childs_egress_is_listed(world: &World) {
    let options = world.options().shell("bash").pipe_wait(PipeWait::UntilDeadline);
    let result = succeed("(sleep 0.05; echo > /dev/tcp/late.invalid/443) &", &options);
    assert_eq!(egress(&result), ["late.invalid:443"]);
}

fn a_flood_marks_the_record_incomplete(world: &World) {
    let flood = "import socket; s = socket.socket(type=2)\nfor port in range(1, 5000): s.sendto(b'x', ('192.0.2.1', port))";
    let result = succeed("python3", &world.options().stdin(flood));
    assert_eq!((egress(&result).len(), result.limits_reached), (4096, vec![Limit::Record]));
}

fn the_machines_own_sockets_receive_nothing(world: &World) {
    let tcp = TcpListener::bind("127.0.0.1:4000").unwrap();
    let udp = UdpSocket::bind("127.0.0.1:4001").unwrap();
    let mut streams =
        vec![UnixListener::bind_addr(&SocketAddr::from_abstract_name("decoy").unwrap()).unwrap()];
    let (mut datagrams, mut fifos) = (Vec::new(), Vec::new());
    let places = [world.project.clone(), world.home.join(".pyenv"), world.home.join("plugin")];
    for place in &places {
        world.put(place.join("file"), "");
        streams.push(UnixListener::bind(place.join("stream")).unwrap());
        datagrams.push(UnixDatagram::bind(place.join("datagram")).unwrap());
        nix::unistd::mkfifo(&place.join("fifo"), Mode::S_IRWXU).unwrap();
        fifos.push(
            open(&place.join("fifo"), OFlag::O_RDWR | OFlag::O_NONBLOCK, Mode::empty()).unwrap(),
        );
    }
    let script = format!(
        r#"
import os
from socket import *
tries = [lambda: create_connection(("127.0.0.1", 4000)), lambda: socket(AF_UNIX).connect("\0decoy"),
         lambda: socket(type=SOCK_DGRAM).sendto(b"x", ("127.0.0.1", 4001))]
for place in {places:?}:
    tries += [lambda p=place: socket(AF_UNIX).connect(p + "/stream"),
              lambda p=place: socket(AF_UNIX, SOCK_DGRAM).sendto(b"x", p + "/datagram"),
              lambda p=place: socketpair(AF_UNIX, SOCK_DGRAM)[0].sendto(b"x", p + "/datagram"),
              lambda p=place: os.write(os.open(p + "/fifo", os.O_WRONLY | os.O_NONBLOCK), b"x")]
for attempt in tries:
    try:
        attempt()
    except OSError:
        pass
"#
    );
    world.put("knock.py", &script);
    let result = succeed("python3 knock.py", &world.options().expose(&places[2]));
    assert_eq!(egress(&result), ["127.0.0.1:4000", "127.0.0.1:4001"]);

    let idle = Some(ErrorKind::WouldBlock);
    let kind = |error: std::io::Error| error.kind();
    assert_eq!(tcp.set_nonblocking(true).and_then(|()| tcp.accept()).err().map(kind), idle);
    assert_eq!(udp.set_nonblocking(true).and_then(|()| udp.recv(&mut [0])).err().map(kind), idle);
    for stream in streams {
        assert_eq!(
            stream.set_nonblocking(true).and_then(|()| stream.accept()).err().map(kind),
            idle
        );
    }
    for socket in datagrams {
        assert_eq!(
            socket.set_nonblocking(true).and_then(|()| socket.recv(&mut [0])).err().map(kind),
            idle
        );
    }
    for fifo in fifos {
        assert_eq!(nix::unistd::read(fifo, &mut [0]), Err(nix::errno::Errno::EAGAIN));
    }
}

/// The streams are made outside the command's network, where the decoy's name has a meaning.
fn a_socket_stream_connects_nowhere_else(world: &World) {
    let decoy = UnixListener::bind_addr(&SocketAddr::from_abstract_name("decoy").unwrap()).unwrap();
    let command =
        r#"python3 -c 'import socket; print(socket.socket(fileno=0).connect_ex("\0decoy") > 0)'"#;
    let result = succeed(command, &world.options().stream_kind(StreamKind::Socket));
    assert_eq!(result.stdout.text(), "True\n");
    decoy.set_nonblocking(true).unwrap();
    assert_eq!(decoy.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

/// Answers every HTTP request on `address` with `hello`, until the trial ends.
fn serve(address: &str) {
    let server = TcpListener::bind(address).unwrap();
    thread::spawn(move || {
        for mut client in server.incoming().flatten() {
            let _ = client.read(&mut [0; 4096]);
            let _ = client.write_all(b"HTTP/1.0 200 OK\r\nContent-Length: 6\r\n\r\nhello\n");
        }
    });
}

fn a_route_reaches_its_server_and_no_other(world: &World) {
    ["127.0.0.1:4000", "127.0.0.1:4001", "127.0.0.2:4000", "127.0.0.1:4002"]
        .into_iter()
        .for_each(serve);
    let options = world.options().allow_egress("127.0.0.1", 4000).allow_egress("LocalHost", 4002);
    let command = r#"curl -s 127.0.0.1:4000 localhost:4002
        node -e 'fetch("http://127.0.0.1:4000").then(r => r.text()).then(t => process.stdout.write(t))'
        python3 -c 'import urllib.request as r; print(r.urlopen("http://localhost:4002").read().decode(), end="")'
        curl -s 127.0.0.1:4001 127.0.0.2:4000 other.invalid:4000"#;
    let result = run_script(command, &options).unwrap();
    assert_eq!(result.stdout.text(), "hello\n".repeat(4), "{result:#?}");
    let expected = [
        "127.0.0.1:4000",
        "localhost:4002",
        "127.0.0.1:4001",
        "127.0.0.2:4000",
        "other.invalid:4000",
    ];
    assert_eq!(egress(&result), expected);
    let allowed: Vec<_> = result.egress.unwrap().iter().map(|attempt| attempt.allowed).collect();
    assert_eq!(allowed, [true, true, false, false, false]);
}

fn a_route_may_name_a_host(world: &World) {
    // This trial has its own mounts and network, and so can be its own name server.
    let settings = world.put("../resolv.conf", "nameserver 127.0.0.1\n");
    mount(Some(&settings), "/etc/resolv.conf", None::<&str>, MsFlags::MS_BIND, None::<&str>)
        .unwrap();
    let resolver = UdpSocket::bind("127.0.0.1:53").unwrap();
    thread::spawn(move || {
        let mut query = [0; 512];
        while let Ok((length, client)) = resolver.recv_from(&mut query) {
            let wants_ipv4 = query[length - 3] == 1;
            let header = [0x81, 0x80, 0, 1, 0, wants_ipv4.into(), 0, 0, 0, 0];
            let record = [0xC0, 12, 0, 1, 0, 1, 0, 0, 0, 9, 0, 4, 127, 0, 0, 9];
            let record = if wants_ipv4 { &record[..] } else { &[] };
            resolver
                .send_to(&[&query[..2], &header, &query[12..length], record].concat(), client)
                .unwrap();
        }
    });
    serve("127.0.0.9:80");
    let options = world.options().allow_egress("api.example.invalid", 80);
    let result = run_script("curl -s api.example.invalid www.example.invalid", &options).unwrap();
    assert_eq!(result.stdout.text(), "hello\n");
    assert_eq!(egress(&result), ["api.example.invalid:80", "www.example.invalid:80"]);
}

fn routes_are_found_to_work(_: &World) {
    assert!(egress_routes());
}

/// A program that serves itself one byte.
fn own_server(family: &str, address: &str) -> String {
    format!(
        "from socket import *
server = socket({family}); server.bind({address}); server.listen()
client = socket({family}); client.connect({address})
server.accept()[0].send(b'x'); assert client.recv(1) == b'x'"
    )
}

fn a_command_reaches_its_own_unix_server(world: &World) {
    succeed("python3", &world.options().stdin(own_server("AF_UNIX", "'own.sock'")));
}

fn a_command_reaches_its_own_tcp_server_again_and_again(world: &World) {
    let options = world.options().stdin(own_server("AF_INET", "('127.0.0.1', 4000)"));
    for _ in 0..3 {
        assert_eq!(egress(&succeed("python3", &options)), [""; 0]);
    }
}
