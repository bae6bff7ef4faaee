//! Choosing a rung and running a command on it.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::{Error, RunOptions, Rung, ScriptResult, Support, Unavailable};

/// Which rung this machine gives, and why not a better one. The answer is cached.
pub fn confinement_support() -> &'static Support {
    static SUPPORT: OnceLock<Support> = OnceLock::new();
    SUPPORT.get_or_init(|| {
        let missing = |rung| Unavailable {
            rung,
            reason: "this build lacks it".into(),
            remedy: "run the command as trusted".into(),
        };
        Support { rung: None, unavailable: Rung::ALL.map(missing).into() }
    })
}

/// Whether [`RunOptions::allow_egress`] works on this machine.
pub fn egress_routes() -> bool {
    confinement_support().rung.is_some()
}

/// The home directory of a confined command: the path of the real one, with nothing in it.
pub fn confined_home() -> PathBuf {
    std::env::home_dir().unwrap_or_else(|| "/home/user".into())
}

/// The temp directory of a confined command, which starts empty.
pub fn confined_temp() -> PathBuf {
    Path::new("/tmp").into()
}

pub(crate) fn run(_: &str, _: &RunOptions) -> Result<ScriptResult, Error> {
    Err(Error::NoConfinement(confinement_support().clone()))
}
