//! Feeding stdin and capturing output without ever blocking.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;

use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::poll::{PollFd, PollFlags};

use crate::error::During;
use crate::{Error, Output, RunOptions, StreamKind};

/// The most that is read from a stream in one turn, so that a flood cannot starve the deadline.
const TURN: u64 = 1 << 20;

/// The turns that empty a stream after the run. That is more than its buffer holds, and a bound on
/// a child that is kept and never stops writing.
const LAST_TURNS: usize = 32;

/// Our ends of a command's streams. An end that is finished with is closed.
#[derive(Debug, Default)]
pub(crate) struct Streams<'a> {
    stdin: Option<File>,
    unsent: &'a [u8],
    stdout: Capture,
    stderr: Capture,
}

impl<'a> Streams<'a> {
    /// Returns our ends, and the command's stdin, stdout and stderr.
    pub(crate) fn open(
        input: &'a [u8],
        options: &RunOptions,
    ) -> Result<(Self, [OwnedFd; 3]), Error> {
        let opened = match &options.conversation {
            Some(far_ends) => far_ends.duplicate().map(|ends| (Self::default(), ends)),
            None => Self::capturing(input, options),
        };
        opened.during("open the command's streams")
    }

    fn capturing(input: &'a [u8], options: &RunOptions) -> io::Result<(Self, [OwnedFd; 3])> {
        let (far_stdin, stdin) = channel(options.stream_kind)?;
        let (stdout, far_stdout) = Capture::open(options)?;
        let (stderr, far_stderr) = Capture::open(options)?;
        let mut streams = Self { stdin: Some(nonblocking(stdin)?), unsent: input, stdout, stderr };
        streams.feed()?;
        Ok((streams, [far_stdin, far_stdout, far_stderr]))
    }

    pub(super) fn watch<'fd>(&'fd self, fds: &mut Vec<PollFd<'fd>>) {
        let outputs = [&self.stdout, &self.stderr].into_iter().flat_map(|capture| &capture.end);
        fds.extend(outputs.map(|end| PollFd::new(end.as_fd(), PollFlags::POLLIN)));
        fds.extend(self.stdin.iter().map(|end| PollFd::new(end.as_fd(), PollFlags::POLLOUT)));
    }

    /// Moves whatever can be moved right now.
    pub(super) fn pump(&mut self) -> io::Result<()> {
        self.feed()?;
        self.stdout.drain(1)?;
        self.stderr.drain(1)
    }

    pub(super) fn outputs_open(&self) -> bool {
        self.stdout.end.is_some() || self.stderr.end.is_some()
    }

    /// Reads what is left, and returns stdout and stderr.
    pub(super) fn finish(mut self) -> io::Result<(Output, Output)> {
        self.stdout.drain(LAST_TURNS)?;
        self.stderr.drain(LAST_TURNS)?;
        Ok((self.stdout.output, self.stderr.output))
    }

    fn feed(&mut self) -> io::Result<()> {
        let Some(end) = &mut self.stdin else { return Ok(()) };
        while !self.unsent.is_empty() {
            match end.write(self.unsent) {
                Ok(sent) => self.unsent = &self.unsent[sent..],
                Err(error) => match error.kind() {
                    ErrorKind::WouldBlock => return Ok(()),
                    // A command is free to leave its input unread.
                    ErrorKind::BrokenPipe
                    | ErrorKind::ConnectionReset
                    | ErrorKind::NotConnected => {
                        break;
                    }
                    _ => return Err(error),
                },
            }
        }
        self.stdin = None;
        Ok(())
    }
}

#[derive(Debug, Default)]
struct Capture {
    end: Option<File>,
    output: Output,
    cap: usize,
}

impl Capture {
    fn open(options: &RunOptions) -> io::Result<(Self, OwnedFd)> {
        let (end, far_end) = channel(options.stream_kind)?;
        let end = Some(nonblocking(end)?);
        Ok((Self { end, output: Output::default(), cap: options.output_cap }, far_end))
    }

    /// Reads what there is, for at most this many turns.
    fn drain(&mut self, turns: usize) -> io::Result<()> {
        for _ in 0..turns {
            let Some(end) = &mut self.end else { break };
            let kept = &mut self.output.kept;
            let read = end.take(TURN).read_to_end(kept);
            self.output.dropped += kept.len().saturating_sub(self.cap) as u64;
            kept.truncate(self.cap);
            match read {
                Ok(bytes) if (bytes as u64) < TURN => self.end = None,
                Ok(_) => {}
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

/// The reading and the writing end of a new stream.
fn channel(kind: StreamKind) -> io::Result<(OwnedFd, OwnedFd)> {
    match kind {
        StreamKind::Pipe => io::pipe().map(|(reader, writer)| (reader.into(), writer.into())),
        StreamKind::Socket => {
            UnixStream::pair().map(|(reader, writer)| (reader.into(), writer.into()))
        }
    }
}

fn nonblocking(end: OwnedFd) -> io::Result<File> {
    fcntl(&end, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
    Ok(end.into())
}
