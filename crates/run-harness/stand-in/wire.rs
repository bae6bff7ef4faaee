//! The frames that the stand-in shell and the library exchange: a tag, a length, and the bytes.

use std::io::{self, Read, Write};

/// The longest frame that is read. Hooks can reach the port, so the length is not trusted.
const MAX_FRAME: u32 = 64 << 20;

/// What a frame holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tag {
    /// Opens the report of a hook: its command line.
    Hook,
    /// Opens the report of any other use of the shell: the script that it is asked to run.
    Script,
    /// The hook's input.
    Stdin,
    /// A piece of output.
    Stdout,
    /// A piece of error output.
    Stderr,
    /// A wait status, in four big-endian bytes.
    Status,
    /// The library has noted the report, and the stand-in may go on.
    Proceed,
}

impl Tag {
    const ALL: [Self; 7] = [
        Self::Hook,
        Self::Script,
        Self::Stdin,
        Self::Stdout,
        Self::Stderr,
        Self::Status,
        Self::Proceed,
    ];
}

pub(crate) fn send(mut peer: impl Write, tag: Tag, bytes: &[u8]) -> io::Result<()> {
    let length = u32::try_from(bytes.len()).map_err(io::Error::other)?;
    peer.write_all(&[&[tag as u8], length.to_be_bytes().as_slice(), bytes].concat())
}

pub(crate) fn receive(mut peer: impl Read) -> io::Result<(Tag, Vec<u8>)> {
    let mut header = [0; 5];
    peer.read_exact(&mut header)?;
    let [tag, length @ ..] = header;
    let length = u32::from_be_bytes(length);
    let known = Tag::ALL.into_iter().find(|known| *known as u8 == tag);
    let tag = known.filter(|_| length <= MAX_FRAME).ok_or(io::ErrorKind::InvalidData)?;
    let mut bytes = vec![0; length as usize];
    peer.read_exact(&mut bytes)?;
    Ok((tag, bytes))
}

/// The wait status in a [`Tag::Status`] frame.
pub(crate) fn status(bytes: &[u8]) -> io::Result<std::process::ExitStatus> {
    let raw = bytes.try_into().map_err(io::Error::other)?;
    Ok(std::os::unix::process::ExitStatusExt::from_raw(i32::from_be_bytes(raw)))
}
