//! The confined shell in which the harness is started.
//!
//! A session can take several processes, which must share one private home. So the confined command
//! is a shell that reads its commands from us.

use std::collections::VecDeque;
use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter, Read, Write};

/// The confined command.
pub(crate) const SHELL: &str = "exec /bin/sh -s";

/// Starts the line with which the shell reports that a command is done.
const DONE: &str = "hookproof-status:";

/// Longer lines are read in pieces.
const MAX_LINE: u64 = 64 << 20;

/// How much of the end of the error output is kept.
const STDERR_TAIL: usize = 4 << 10;

/// The harness went away before its work was done.
#[derive(Debug)]
pub(crate) struct Gone {
    /// Its exit status, if the shell outlived it.
    pub(crate) status: Option<i32>,
}

impl From<io::Error> for Gone {
    fn from(_: io::Error) -> Self {
        Self { status: None }
    }
}

#[derive(Debug)]
pub(crate) struct Console {
    stdin: PipeWriter,
    stdout: BufReader<PipeReader>,
}

impl Console {
    pub(crate) fn new(stdin: PipeWriter, stdout: PipeReader) -> Self {
        Self { stdin, stdout: BufReader::new(stdout) }
    }

    pub(crate) fn send(&mut self, line: &str) -> Result<(), Gone> {
        Ok(self.stdin.write_all(format!("{line}\n").as_bytes())?)
    }

    pub(crate) fn receive(&mut self) -> Result<String, Gone> {
        let mut line = Vec::new();
        match self.stdout.by_ref().take(MAX_LINE).read_until(b'\n', &mut line)? {
            0 => Err(Gone { status: None }),
            _ => Ok(String::from_utf8_lossy(&line).into_owned()),
        }
    }

    /// Runs a command that does not read the console, and returns its exit status.
    pub(crate) fn run(&mut self, command: &str) -> Result<i32, Gone> {
        self.send(&format!("{command}; printf '\\n{DONE}%s\\n' $?"))?;
        self.await_status()
    }

    /// Runs a command without which the session cannot go on.
    pub(crate) fn succeed(&mut self, command: &str) -> Result<(), Gone> {
        match self.run(command)? {
            0 => Ok(()),
            status => Err(Gone { status: Some(status) }),
        }
    }

    /// Replaces the shell with a program, which is the other side of the console from then on.
    pub(crate) fn hand_over(&mut self, command: &str) -> Result<(), Gone> {
        // Nothing more may be sent until the shell has read this line, or it would read that too.
        self.send(&format!("echo {DONE}0; exec {command}"))?;
        self.await_status().map(drop)
    }

    fn await_status(&mut self) -> Result<i32, Gone> {
        loop {
            let line = self.receive()?;
            if let Some(Ok(status)) = line.trim_end().strip_prefix(DONE).map(str::parse) {
                return Ok(status);
            }
        }
    }

    /// Closes the input and reads the output to its end.
    pub(crate) fn close(self) {
        let Self { stdin, mut stdout } = self;
        drop(stdin);
        // A failed read means the same as the end.
        let _ = io::copy(&mut stdout, &mut io::sink());
    }
}

/// Reads a stream to its end and returns the last of it.
pub(crate) fn tail(mut stream: impl Read) -> String {
    let mut kept = VecDeque::new();
    let mut buffer = [0; STDERR_TAIL];
    while let Ok(length @ 1..) = stream.read(&mut buffer) {
        kept.extend(&buffer[..length]);
        kept.drain(..kept.len().saturating_sub(STDERR_TAIL));
    }
    String::from_utf8_lossy(kept.make_contiguous()).into_owned()
}

/// One shell word with this text. No word can hold a NUL, so that becomes U+FFFD.
pub(crate) fn quote(text: impl AsRef<OsStr>) -> String {
    let text = text.as_ref().to_string_lossy().replace('\0', "\u{fffd}");
    shlex::try_quote(&text).expect("only a NUL cannot be quoted").into_owned()
}

/// A command line with these words.
pub(crate) fn command_line(words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> String {
    words.into_iter().map(quote).collect::<Vec<_>>().join(" ")
}
