//! Reading a host's config from disk.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use adapters::hari_seldon::HooksConfig;
use adapters::host::ConfigError;
use adapters::namzu::ShellHooksConfig;

type Cause = Box<dyn std::error::Error + Send + Sync>;

const MAX_CONFIG_BYTES: u64 = 4 << 20;

/// A config that can be read from a file.
pub trait Load: Sized {
    /// Reads the config at `path`, and any file that it names.
    ///
    /// # Errors
    ///
    /// A file cannot be read, is larger than 4 MiB, or is not valid.
    fn load(path: &Path) -> Result<Self, LoadError>;
}

/// Why a config file could not be loaded.
#[derive(Debug, thiserror::Error)]
#[error("cannot load the hooks in {}", path.display())]
pub struct LoadError {
    path: PathBuf,
    source: Cause,
}

impl LoadError {
    /// The failure to load the file at `path`, for a [`Load`] of your own.
    pub fn new(path: impl Into<PathBuf>, cause: impl Into<Cause>) -> Self {
        Self { path: path.into(), source: cause.into() }
    }
}

impl Load for ShellHooksConfig {
    fn load(path: &Path) -> Result<Self, LoadError> {
        parse_file(path, Self::from_json)
    }
}

impl Load for HooksConfig {
    fn load(path: &Path) -> Result<Self, LoadError> {
        let config = parse_file(path, Self::from_yaml)?;
        match &config.hooks_file {
            Some(more) => {
                parse_file(&path.with_file_name("").join(more), |text| config.with_hooks_file(text))
            }
            None => Ok(config),
        }
    }
}

fn parse_file<T>(
    path: &Path,
    parse: impl FnOnce(&str) -> Result<T, ConfigError>,
) -> Result<T, LoadError> {
    let load = || -> Result<T, Cause> { Ok(parse(str::from_utf8(&read_bounded(path)?)?)?) };
    load().map_err(|cause| LoadError::new(path, cause))
}

pub(crate) fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(MAX_CONFIG_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_CONFIG_BYTES {
        return Err(io::Error::other("it is larger than 4 MiB"));
    }
    Ok(bytes)
}
