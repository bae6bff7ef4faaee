//! The socket between the supervisor and init. Nothing here allocates but receiving descriptors.

use std::io::{IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rustix::io::{Errno, Result, retry_on_intr};
use rustix::net::{
    self, AddressFamily, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, ReturnFlags,
    SendAncillaryBuffer, SendAncillaryMessage, SendFlags, SocketFlags, SocketType,
};

use super::step::MAX_OPENED;

const FD_SPACE: usize = rustix::cmsg_space!(ScmRights(MAX_OPENED));

/// What init tells the supervisor, in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Report {
    /// The steps are done. It carries the descriptors that they opened.
    Ready,
    /// The command is running. It carries the filter's listener.
    Started,
    /// The command has ended with this wait status.
    Exited { status: i32, children: bool },
    /// No process is left.
    Drained,
}

/// What the supervisor tells init. Hanging up means [`Kill`](Self::Kill), and then exit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    Start = 1,
    Kill = 2,
}

pub(super) fn pair() -> Result<(OwnedFd, OwnedFd)> {
    net::socketpair(AddressFamily::UNIX, SocketType::SEQPACKET, SocketFlags::CLOEXEC, None)
}

impl Report {
    pub(super) fn send(self, socket: BorrowedFd<'_>, fds: &[Option<OwnedFd>]) -> Result<()> {
        let (tag, status) = match self {
            Self::Ready => (0, 0),
            Self::Started => (1, 0),
            Self::Exited { status, children } => (2 + u8::from(children), status),
            Self::Drained => (4, 0),
        };
        let mut borrowed = [socket; MAX_OPENED];
        let filled = borrowed.iter_mut().zip(fds.iter().flatten());
        let count = filled.map(|(slot, fd)| *slot = fd.as_fd()).count();
        let mut space = [MaybeUninit::uninit(); FD_SPACE];
        let mut control = SendAncillaryBuffer::new(&mut space);
        if let Some(fds @ [_, ..]) = borrowed.get(..count) {
            control.push(SendAncillaryMessage::ScmRights(fds));
        }
        let parts = [&[tag][..], &status.to_ne_bytes()];
        net::sendmsg(socket, &parts.map(IoSlice::new), &mut control, SendFlags::NOSIGNAL).map(drop)
    }

    /// Waits for the next report. `None` means that init is gone.
    pub(super) fn receive(socket: BorrowedFd<'_>) -> Result<Option<(Self, Vec<OwnedFd>)>> {
        let mut bytes = [0; 5];
        let mut space = [MaybeUninit::uninit(); FD_SPACE];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let message = retry_on_intr(|| {
            let buffers = &mut [IoSliceMut::new(&mut bytes)];
            net::recvmsg(socket, buffers, &mut control, RecvFlags::CMSG_CLOEXEC)
        })?;
        let mut fds = Vec::new();
        for part in control.drain() {
            if let RecvAncillaryMessage::ScmRights(received) = part {
                fds.extend(received);
            }
        }
        if message.flags.contains(ReturnFlags::CTRUNC) {
            return Err(Errno::MFILE);
        }
        let [tag, status @ ..] = bytes;
        let report = match tag {
            0 => Self::Ready,
            1 => Self::Started,
            2 | 3 => Self::Exited { status: i32::from_ne_bytes(status), children: tag == 3 },
            _ => Self::Drained,
        };
        Ok((message.bytes > 0).then_some((report, fds)))
    }
}

impl Order {
    /// An init that is gone needs no order, and its absence shows in the next report.
    pub(super) fn send(self, socket: BorrowedFd<'_>) {
        let _ = retry_on_intr(|| net::send(socket, &[self as u8], SendFlags::NOSIGNAL));
    }

    /// Waits for the next order. `None` means that the supervisor has hung up.
    pub(super) fn receive(socket: BorrowedFd<'_>) -> Option<Self> {
        let mut byte = [0];
        retry_on_intr(|| rustix::io::read(socket, &mut byte)).ok()?;
        [Self::Start, Self::Kill].into_iter().find(|&order| [order as u8] == byte)
    }
}
