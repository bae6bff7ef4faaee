//! Socket addresses as a command passes them.

use std::ffi::OsStr;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use nix::libc;

/// A socket address that a call names.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Address {
    Inet(SocketAddr),
    /// A Unix socket in the file system.
    Path(PathBuf),
}

impl Address {
    /// Reads a `struct sockaddr`. Any other kind, an abstract name included, is `None`.
    pub(super) fn parse(bytes: &[u8]) -> Option<Self> {
        let (family, rest) = bytes.split_first_chunk()?;
        let port = || rest.first_chunk().copied().map(u16::from_be_bytes);
        match u16::from_ne_bytes(*family).into() {
            libc::AF_INET => {
                let ip = Ipv4Addr::from(*rest.get(2..)?.first_chunk::<4>()?);
                Some(Self::Inet((ip, port()?).into()))
            }
            libc::AF_INET6 => {
                let ip = Ipv6Addr::from(*rest.get(6..)?.first_chunk::<16>()?);
                Some(Self::Inet((ip.to_canonical(), port()?).into()))
            }
            libc::AF_UNIX => {
                let path = rest.split(|&byte| byte == 0).next().filter(|path| !path.is_empty())?;
                Some(Self::Path(OsStr::from_bytes(path).into()))
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_read_only_if_it_is_whole() {
        let inet = [2, 0, 1, 187, 192, 0, 2, 1];
        assert_eq!(Address::parse(&inet), Some(Address::Inet("192.0.2.1:443".parse().unwrap())));
        assert!((0..inet.len()).all(|length| Address::parse(&inet[..length]).is_none()));
    }

    #[test]
    fn a_path_needs_no_nul_and_an_abstract_name_is_no_path() {
        assert_eq!(Address::parse(b"\x01\0a.sock"), Some(Address::Path("a.sock".into())));
        assert_eq!(Address::parse(b"\x01\0a.sock\0rest"), Some(Address::Path("a.sock".into())));
        assert_eq!(Address::parse(b"\x01\0\0name"), None);
    }
}
