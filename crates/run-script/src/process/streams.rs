//! Feeding stdin and capturing output without ever blocking.

use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, OwnedFd};

use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::poll::{PollFd, PollFlags};

use crate::{Output, RunOptions};

/// The most that is read from a pipe in one turn, so that a flood cannot starve the deadline. It is
/// also the most that an ordinary user's pipe can hold, so one turn drains a dead command's pipe.
const TURN: u64 = 1 << 20;

/// Our ends of a command's pipes. An end that is finished with is closed.
#[derive(Debug, Default)]
pub(crate) struct Streams<'a> {
    stdin: Option<PipeWriter>,
    unsent: &'a [u8],
    stdout: Capture,
    stderr: Capture,
}

impl<'a> Streams<'a> {
    /// Returns our ends, and the command's stdin, stdout and stderr.
    pub(crate) fn open(input: &'a [u8], options: &RunOptions) -> io::Result<(Self, [OwnedFd; 3])> {
        if let Some(far_ends) = &options.conversation {
            return Ok((Self::default(), far_ends.duplicate()?));
        }
        let (far_stdin, stdin) = io::pipe()?;
        set_nonblocking(&stdin)?;
        let (stdout, far_stdout) = Capture::open(options.output_cap)?;
        let (stderr, far_stderr) = Capture::open(options.output_cap)?;
        let mut streams = Self { stdin: Some(stdin), unsent: input, stdout, stderr };
        streams.feed()?;
        Ok((streams, [far_stdin.into(), far_stdout.into(), far_stderr.into()]))
    }

    pub(super) fn watch<'fd>(&'fd self, fds: &mut Vec<PollFd<'fd>>) {
        let outputs = [&self.stdout, &self.stderr].into_iter().flat_map(|capture| &capture.pipe);
        fds.extend(outputs.map(|pipe| PollFd::new(pipe.as_fd(), PollFlags::POLLIN)));
        fds.extend(self.stdin.iter().map(|pipe| PollFd::new(pipe.as_fd(), PollFlags::POLLOUT)));
    }

    /// Moves whatever can be moved right now.
    pub(super) fn pump(&mut self) -> io::Result<()> {
        self.feed()?;
        self.stdout.drain()?;
        self.stderr.drain()
    }

    pub(super) fn outputs_open(&self) -> bool {
        self.stdout.pipe.is_some() || self.stderr.pipe.is_some()
    }

    pub(super) fn into_outputs(self) -> (Output, Output) {
        (self.stdout.output, self.stderr.output)
    }

    fn feed(&mut self) -> io::Result<()> {
        let Some(pipe) = &mut self.stdin else { return Ok(()) };
        while !self.unsent.is_empty() {
            match pipe.write(self.unsent) {
                Ok(sent) => self.unsent = &self.unsent[sent..],
                Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(()),
                // A command is free to leave its input unread.
                Err(error) if error.kind() == ErrorKind::BrokenPipe => break,
                Err(error) => return Err(error),
            }
        }
        self.stdin = None;
        Ok(())
    }
}

#[derive(Debug, Default)]
struct Capture {
    pipe: Option<PipeReader>,
    output: Output,
    cap: usize,
}

impl Capture {
    fn open(cap: usize) -> io::Result<(Self, PipeWriter)> {
        let (pipe, far_end) = io::pipe()?;
        set_nonblocking(&pipe)?;
        Ok((Self { pipe: Some(pipe), output: Output::default(), cap }, far_end))
    }

    fn drain(&mut self) -> io::Result<()> {
        let Some(pipe) = &mut self.pipe else { return Ok(()) };
        let kept = &mut self.output.kept;
        let read = pipe.take(TURN).read_to_end(kept);
        self.output.dropped += kept.len().saturating_sub(self.cap) as u64;
        kept.truncate(self.cap);
        match read {
            Ok(bytes) if (bytes as u64) < TURN => self.pipe = None,
            Err(error) if error.kind() != ErrorKind::WouldBlock => return Err(error),
            Ok(_) | Err(_) => {}
        }
        Ok(())
    }
}

fn set_nonblocking(pipe: impl AsFd) -> io::Result<()> {
    fcntl(pipe, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
    Ok(())
}
