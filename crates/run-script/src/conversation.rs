//! Talking to a command while it runs.

use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::OwnedFd;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// The caller's ends of a running command's three streams. See
/// [`RunOptions::converse`](crate::RunOptions::converse).
#[derive(Debug)]
#[non_exhaustive]
pub struct Conversation {
    /// Feeds the command. Drop it to send end of file.
    pub stdin: PipeWriter,
    /// Reaches end of file when the run is over.
    pub stdout: PipeReader,
    /// Reaches end of file when the run is over.
    pub stderr: PipeReader,
}

/// The command's ends of a [`Conversation`], good for one run.
#[derive(Debug, Clone)]
pub(crate) struct FarEnds(Arc<Mutex<Option<[OwnedFd; 3]>>>);

impl FarEnds {
    pub(crate) fn open() -> io::Result<(Self, Conversation)> {
        let (far_stdin, stdin) = io::pipe()?;
        let (stdout, far_stdout) = io::pipe()?;
        let (stderr, far_stderr) = io::pipe()?;
        let ends = [far_stdin.into(), far_stdout.into(), far_stderr.into()];
        Ok((Self(Arc::new(Mutex::new(Some(ends)))), Conversation { stdin, stdout, stderr }))
    }

    /// Copies of the ends, so that another backend can still be tried if this one fails to start.
    pub(crate) fn duplicate(&self) -> io::Result<[OwnedFd; 3]> {
        match &*self.lock() {
            Some([stdin, stdout, stderr]) => {
                Ok([stdin.try_clone()?, stdout.try_clone()?, stderr.try_clone()?])
            }
            None => Err(io::Error::other("an earlier run has used up the conversation")),
        }
    }

    pub(crate) fn close(&self) {
        self.lock().take();
    }

    fn lock(&self) -> MutexGuard<'_, Option<[OwnedFd; 3]>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
