//! Why a command did not run.

use std::io;
use std::path::PathBuf;

use crate::Support;

/// Why a command did not run, or could not be followed to its end.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The command or an option cannot be used.
    #[error("{0}")]
    Invalid(String),

    /// The project or the working directory is missing or is no directory.
    #[error("cannot use {} as a directory", path.display())]
    #[non_exhaustive]
    Directory {
        /// The directory as it was given.
        path: PathBuf,
        /// What is wrong with it.
        source: io::Error,
    },

    /// The shell could not be started.
    #[error("cannot start {}", shell.display())]
    #[non_exhaustive]
    Shell {
        /// The shell as it was given.
        shell: PathBuf,
        /// What is wrong with it.
        source: io::Error,
    },

    /// The command had to be confined, and no backend could do it.
    #[error("cannot confine the command, so it was not run\n{0}")]
    NoConfinement(Support),

    /// An entry could not be laid into the command's private view.
    #[error("cannot stage {}", path.display())]
    #[non_exhaustive]
    Stage {
        /// The entry's path as the command would see it.
        path: PathBuf,
        /// What went wrong.
        source: io::Error,
    },

    /// The operating system refused something that running the command needs.
    #[error("cannot {action}")]
    #[non_exhaustive]
    System {
        /// What was being done.
        action: &'static str,
        /// How it failed.
        source: io::Error,
    },
}

/// Names the action behind an operating system error.
pub(crate) trait During<T> {
    fn during(self, action: &'static str) -> Result<T, Error>;
}

impl<T, E: Into<io::Error>> During<T> for Result<T, E> {
    fn during(self, action: &'static str) -> Result<T, Error> {
        self.map_err(|source| Error::System { action, source: source.into() })
    }
}
