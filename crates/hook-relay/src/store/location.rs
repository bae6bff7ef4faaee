//! The address of a store.

use std::fmt;
use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::Context;
#[cfg(feature = "nats")]
use async_nats::ServerAddr;
use etcetera::base_strategy::{BaseStrategy, choose_native_strategy};

use crate::error::{Error, Result};

/// Where a store is: a SQLite file, or NATS servers.
///
/// It parses from a path, or from `nats://` and `tls://` URLs with commas between them. It prints
/// without the credentials of a URL. Without the feature `nats`, a URL is an error.
///
/// ```
/// # #[cfg(feature = "nats")] {
/// let store: hook_relay::Location = "nats://user:password@localhost".parse()?;
/// assert_eq!(store.to_string(), "nats://localhost:4222");
/// # }
/// # Ok::<(), hook_relay::Error>(())
/// ```
#[derive(Clone)]
pub struct Location(Backend);

#[derive(Clone)]
pub(super) enum Backend {
    Sqlite(PathBuf),
    #[cfg(feature = "nats")]
    Nats(Vec<ServerAddr>),
}

impl Location {
    /// The SQLite file at `path`, whose directory must exist.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self(Backend::Sqlite(path.into()))
    }

    /// The user's own store, `hook-relay/relay.db` in their data directory.
    ///
    /// # Errors
    ///
    /// If the user has no home, or the directory cannot be made.
    pub fn user_default() -> Result<Self> {
        let directory = data_directory()?;
        let location = Self::file(directory.join("relay.db"));
        let made = DirBuilder::new().recursive(true).mode(0o700).create(directory);
        made.map_err(|cause| location.error(cause.into()))?;
        Ok(location)
    }

    pub(super) fn backend(&self) -> &Backend {
        &self.0
    }

    pub(crate) fn error(&self, cause: crate::error::Cause) -> Error {
        Error::Store { location: self.to_string(), cause }
    }

    /// The location as a project's config may hold it: valid in any directory, and with no secret.
    pub(crate) fn for_config(&self) -> anyhow::Result<String> {
        match &self.0 {
            Backend::Sqlite(path) => {
                let path = std::path::absolute(path)?;
                Ok(path.to_str().context("the path of the store is not UTF-8")?.to_owned())
            }
            #[cfg(feature = "nats")]
            Backend::Nats(servers) if servers.iter().any(ServerAddr::has_user_pass) => {
                anyhow::bail!(
                    "credentials do not belong in a project's config; take them out of the URL, and \
                 set NATS_USER and NATS_PASSWORD, or NATS_TOKEN"
                )
            }
            #[cfg(feature = "nats")]
            Backend::Nats(_) => Ok(self.to_string()),
        }
    }
}

fn bad(why: impl fmt::Display) -> Error {
    Error::BadLocation { reason: why.to_string() }
}

/// The directory for what the relay keeps of this user. It may not exist yet.
pub(crate) fn data_directory() -> Result<PathBuf> {
    let user =
        choose_native_strategy().map_err(|_| bad("there is no home for the default store"))?;
    Ok(user.data_dir().join("hook-relay"))
}

#[cfg(feature = "nats")]
fn servers(urls: &str) -> Result<Backend> {
    Ok(Backend::Nats(urls.split(',').map(server).collect::<Result<_>>()?))
}

#[cfg(not(feature = "nats"))]
fn servers(_urls: &str) -> Result<Backend> {
    Err(bad("this build has no NATS, since its cargo feature `nats` is off"))
}

#[cfg(feature = "nats")]
fn without_credentials(server: &ServerAddr) -> String {
    let url = server.clone().into_inner();
    format!("{}://{}:{}", url.scheme(), url.host_str().unwrap_or_default(), server.port())
}

#[cfg(feature = "nats")]
fn server(url: &str) -> Result<ServerAddr> {
    let server: ServerAddr = url.trim().parse().map_err(bad)?;
    if server.is_websocket() {
        return Err(bad("WebSocket is not supported"));
    }
    Ok(server)
}

impl FromStr for Location {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text.is_empty() {
            Err(bad("the store is blank"))
        } else if text.contains("://") {
            servers(text).map(Self)
        } else {
            Ok(Self::file(text))
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Backend::Sqlite(path) => path.display().fmt(f),
            #[cfg(feature = "nats")]
            Backend::Nats(servers) => {
                f.write_str(&servers.iter().map(without_credentials).collect::<Vec<_>>().join(","))
            }
        }
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Location").field(&self.to_string()).finish()
    }
}
