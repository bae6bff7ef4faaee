//! A network made of stand-ins.
//!
//! A command that asks for an internet socket gets a Unix one, and no `connect` of its is ever
//! carried out, so there is no check to race. A datagram socket is one end of a pair, on whose
//! other end we answer DNS. To take a route, we connect and put our socket in the place of the
//! stand-in.

use std::net::{IpAddr, Ipv4Addr};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, thread};

use nix::errno::Errno;
use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::libc;
use nix::poll::PollFlags;
use rustix::net::{
    self, AddressFamily, RecvFlags, SendFlags, SocketAddrUnix, SocketFlags, SocketType,
};

use super::files::Held;
use crate::confine::files::Mirror;
use crate::confine::linux::launch::errno;
use crate::confine::linux::observe::{Address, Call, Egress, Reply, Route};

/// The datagram sockets that a command may have open. Each costs us a descriptor.
const MAX_DATAGRAM_SOCKETS: usize = 64;

/// How long a route may take to connect. The deadline is not watched meanwhile.
const CONNECT_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Debug, Default)]
pub(super) struct Network {
    datagram_sockets: Vec<Pair>,
}

#[derive(Debug)]
struct Pair {
    ours: OwnedFd,
    /// How `/proc` names the command's end.
    theirs: PathBuf,
}

/// The name servers of this machine, which the command will believe it is asking.
pub(super) fn resolvers() -> Vec<IpAddr> {
    let settings = fs::read_to_string("/etc/resolv.conf").unwrap_or_default();
    let named =
        settings.lines().filter_map(|line| line.strip_prefix("nameserver")?.trim().parse().ok());
    named.chain([IpAddr::from(Ipv4Addr::LOCALHOST)]).collect()
}

impl Network {
    /// Answers a request for an internet socket.
    pub(super) fn socket(&mut self, call: &Call<'_>) -> nix::Result<i32> {
        let (kind, unix) = (call.int(1), AddressFamily::UNIX);
        let socket = match kind & 0xF {
            libc::SOCK_STREAM => {
                net::socket_with(unix, SocketType::STREAM, SocketFlags::CLOEXEC, None)
                    .map_err(errno)?
            }
            libc::SOCK_DGRAM if self.datagram_sockets.len() >= MAX_DATAGRAM_SOCKETS => {
                return Err(Errno::ENOBUFS);
            }
            libc::SOCK_DGRAM => {
                // This kind keeps the bounds of messages, and ignores the address they are sent to.
                let (ours, theirs) =
                    net::socketpair(unix, SocketType::SEQPACKET, SocketFlags::CLOEXEC, None)
                        .map_err(errno)?;
                let name = format!("socket:[{}]", nix::sys::stat::fstat(&theirs)?.st_ino);
                self.datagram_sockets.push(Pair { ours, theirs: name.into() });
                theirs
            }
            _ => return Err(Errno::EPERM),
        };
        hand_over(call, &socket, None, OFlag::from_bits_truncate(kind))
    }

    pub(super) fn connect(
        &self,
        call: &Call<'_>,
        egress: &Egress,
        mirror: &Mirror<'_>,
    ) -> nix::Result<i32> {
        let socket = fs::read_link(call.link_to(call.int(0))).map_err(|_| Errno::EBADF)?;
        let is_datagram = self.datagram_sockets.iter().any(|pair| pair.theirs == socket);
        let connected = match call.peer()? {
            Some(Address::Inet(peer)) if is_datagram => {
                return if peer.port() == 53 { Ok(0) } else { Err(Errno::ENETUNREACH) };
            }
            Some(Address::Inet(peer)) => {
                take_route(egress.route_at(peer).ok_or(Errno::ECONNREFUSED)?)?
            }
            Some(Address::Path(path)) => connect_in_mirror(call, &path, mirror)?,
            None => return Err(Errno::ECONNREFUSED),
        };
        hand_over(call, &connected, Some(call.int(0)), flags_of(call)?).map(|_| 0)
    }

    pub(super) fn sockets(&self) -> Vec<BorrowedFd<'_>> {
        self.datagram_sockets.iter().map(|pair| pair.ours.as_fd()).collect()
    }

    /// Answers DNS queries, drops other datagrams, and forgets the sockets that are closed.
    pub(super) fn serve(&mut self, events: &[PollFlags], egress: &mut Egress) {
        let mut events = events.iter().copied();
        self.datagram_sockets.retain(|Pair { ours, .. }| {
            let events = events.next().unwrap_or(PollFlags::empty());
            if events.is_empty() {
                return true;
            }
            let mut packet = [0; 512];
            let length =
                net::recv(ours, &mut packet, RecvFlags::DONTWAIT).map_or(0, |(kept, _)| kept);
            if let Some(answer) = egress.resolve(&packet[..length]) {
                // A client that misses its answer asks again.
                let _ = net::send(ours, &answer, SendFlags::DONTWAIT | SendFlags::NOSIGNAL);
            }
            length > 0 || events == PollFlags::POLLIN
        });
    }
}

/// Every socket is a Unix one or connected already, and Landlock checks the paths that are bound.
pub(super) fn bind(call: &Call<'_>) -> Reply {
    match call.peer() {
        // Clients bind too. A server learns that it cannot have the address when it listens.
        Ok(Some(Address::Inet(_))) => Reply::Return(Ok(0)),
        Ok(Some(Address::Path(_)) | None) | Err(_) => Reply::Continue,
    }
}

/// No socket that the command can have sends to an address that it is given, but for TCP Fast Open.
pub(super) fn send(call: &Call<'_>) -> Reply {
    let flags = call.int(if call.number == libc::SYS_sendmsg { 2 } else { 3 });
    if flags & libc::MSG_FASTOPEN == 0 {
        Reply::Continue
    } else {
        Reply::Return(Err(Errno::ECONNREFUSED))
    }
}

fn take_route(route: &Route) -> nix::Result<OwnedFd> {
    let (route, (sender, receiver)) = (route.clone(), mpsc::channel());
    // Looking a name up has no timeout of its own.
    thread::Builder::new()
        .spawn(move || sender.send(route.connect()))
        .map_err(|_| Errno::EAGAIN)?;
    let stream = receiver.recv_timeout(CONNECT_PATIENCE).map_err(|_| Errno::ETIMEDOUT)?;
    let stream = stream.map_err(|error| Errno::try_from(error).unwrap_or(Errno::EHOSTUNREACH))?;
    // The command's own request for this was only pretended.
    let _ = stream.set_nodelay(true);
    Ok(stream.into())
}

/// Connects to a server that the command itself has started.
fn connect_in_mirror(call: &Call<'_>, path: &Path, mirror: &Mirror<'_>) -> nix::Result<OwnedFd> {
    let server = Held::named_by(call, libc::AT_FDCWD, path, true, mirror)?;
    let flags = SocketFlags::CLOEXEC | SocketFlags::NONBLOCK;
    let connect = || {
        let socket = net::socket_with(AddressFamily::UNIX, SocketType::STREAM, flags, None)?;
        net::connect(&socket, &SocketAddrUnix::new(server.path())?).map(|()| socket)
    };
    connect().map_err(errno)
}

/// The flags of the socket that a call is about.
fn flags_of(call: &Call<'_>) -> nix::Result<OFlag> {
    let flags = call.octal_field(&format!("fdinfo/{}", call.int(0)), "flags:");
    flags.map(OFlag::from_bits_truncate).ok_or(Errno::EBADF)
}

fn hand_over(
    call: &Call<'_>,
    socket: &OwnedFd,
    replacing: Option<i32>,
    flags: OFlag,
) -> nix::Result<i32> {
    fcntl(socket, FcntlArg::F_SETFL(flags & OFlag::O_NONBLOCK))?;
    call.give(socket.as_fd(), replacing, flags.contains(OFlag::O_CLOEXEC))
}
