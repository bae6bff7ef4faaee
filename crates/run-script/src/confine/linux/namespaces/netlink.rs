//! Requests (rtnetlink(7)) that make a new network namespace refuse everything at once.

use std::net::Ipv4Addr;

use nix::libc;

use crate::confine::linux::launch::Step;

/// The index of the loopback interface, the only one there is.
const LOOPBACK: u32 = 1;

/// Resolvers ask for no IPv4 address on a host that has none but 127.0.0.1.
const OWN_ADDRESS: Ipv4Addr = Ipv4Addr::new(198, 18, 0, 1);

const INET: u8 = 2;
const INET6: u8 = 10;

/// Brings loopback up and makes every address local, so that a connection finds a closed port.
pub(super) fn isolate() -> [Step; 4] {
    let (index, up) = (LOOPBACK.to_ne_bytes(), libc::IFF_UP.to_ne_bytes());
    let link = [[0; 4], index, up, up].concat();
    let address =
        [&[INET, 32, 0, 0], &index[..], &attribute(libc::IFA_LOCAL, OWN_ADDRESS.octets())];
    let route = |family| {
        let (table, origin) = (libc::RT_TABLE_LOCAL, libc::RTPROT_BOOT);
        let head =
            [family, 0, 0, 0, table, origin, libc::RT_SCOPE_HOST, libc::RTN_LOCAL, 0, 0, 0, 0];
        request(libc::RTM_NEWROUTE, &[&head[..], &attribute(libc::RTA_OIF, index)].concat())
    };
    [
        request(libc::RTM_SETLINK, &link),
        request(libc::RTM_NEWADDR, &address.concat()),
        route(INET),
        // The kernel may have no IPv6.
        route(INET6).optional(),
    ]
}

#[expect(clippy::cast_possible_truncation, reason = "the flags and the length are small")]
fn request(kind: u16, body: &[u8]) -> Step {
    let flags = (libc::NLM_F_REQUEST | libc::NLM_F_ACK | libc::NLM_F_CREATE) as u16;
    let length = (size_of::<libc::nlmsghdr>() + body.len()) as u32;
    let head = [&length.to_ne_bytes()[..], &kind.to_ne_bytes(), &flags.to_ne_bytes(), &[0; 8]];
    Step::Configure([&head.concat(), body].concat())
}

fn attribute(kind: u16, value: [u8; 4]) -> Vec<u8> {
    [&8_u16.to_ne_bytes()[..], &kind.to_ne_bytes(), &value].concat()
}
