//! The destinations that a command may reach.

use std::io;
use std::net::{SocketAddr, TcpStream, ToSocketAddrs};
use std::time::Duration;

/// A destination on the allow-list.
#[derive(Debug, Clone)]
pub(crate) struct Route {
    pub(crate) host: String,
    /// Where the command connects to take it.
    pub(crate) entrance: SocketAddr,
}

impl Route {
    /// How long the real destination gets to accept.
    const PATIENCE: Duration = Duration::from_secs(10);

    /// Connects to the real destination, from outside confinement.
    pub(crate) fn connect(&self) -> io::Result<TcpStream> {
        let mut outcome = Err(io::ErrorKind::HostUnreachable.into());
        for address in (self.host.as_str(), self.entrance.port()).to_socket_addrs()? {
            outcome = outcome.or_else(|_| TcpStream::connect_timeout(&address, Self::PATIENCE));
        }
        outcome
    }
}
