//! The destinations that a command tries to reach.
//!
//! Each name that it looks up gets a made-up address of its own, which turns the connection that
//! follows back into a host and a port.

use std::collections::{HashMap, HashSet};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use nix::errno::Errno;
use nix::libc;

use super::dns::Query;
use super::{Address, Call, Route};
use crate::{EgressAttempt, Limit, ScriptResult};

/// The names, and the attempts, that one run's record keeps.
const MAX_ENTRIES: usize = 4096;

/// The first made-up address, in the range that RFC 2544 sets aside for testing.
const FIRST_ADDRESS: Ipv4Addr = Ipv4Addr::new(198, 18, 1, 0);

/// The lowest port that the kernel picks by itself.
const EPHEMERAL: u16 = 32768;

#[derive(Debug, Default)]
pub(crate) struct Egress {
    pub(crate) routes: Vec<Route>,
    /// Where the command's resolver sends its queries, which is no egress.
    resolvers: Vec<IpAddr>,
    /// A name's address is its index after the first.
    names: Vec<String>,
    indices: HashMap<String, u32>,
    looked_up: HashSet<u32>,
    attempts: Vec<EgressAttempt>,
    tried: HashSet<SocketAddr>,
    /// The ports on which the command itself may be serving; 0 stands for the ephemeral ones.
    own_ports: HashSet<u16>,
    used_network: bool,
    incomplete: bool,
}

impl Egress {
    pub(crate) fn new(allowed: &[(String, u16)], resolvers: Vec<IpAddr>) -> Self {
        let mut egress = Self { resolvers, ..Self::default() };
        for (host, port) in allowed {
            let host = host.trim_matches(['[', ']']);
            let literal = host.parse().ok();
            let local = (host == "localhost").then_some(Ipv4Addr::LOCALHOST.into());
            let ip = literal.or(local).or_else(|| egress.index_of(host).map(|i| address(i).into()));
            let entrance = ip.map(|ip: IpAddr| SocketAddr::new(ip, *port));
            if let Some(entrance) = entrance.filter(|&entrance| egress.route_at(entrance).is_none())
            {
                egress.routes.push(Route { host: host.into(), entrance });
            }
        }
        egress
    }

    pub(crate) fn route_at(&self, destination: SocketAddr) -> Option<&Route> {
        self.routes.iter().find(|route| route.entrance == destination)
    }

    /// Whether the command used an internet address at all.
    pub(crate) fn used_network(&self) -> bool {
        self.used_network
    }

    /// Records the name in a DNS query, and returns the answer to it.
    pub(crate) fn resolve(&mut self, packet: &[u8]) -> Option<Vec<u8>> {
        let query = Query::parse(packet)?;
        if query.name == "localhost" {
            return Some(query.answer(Some(Ipv4Addr::LOCALHOST)));
        }
        let index = if query.is_reverse() { None } else { self.index_of(&query.name) };
        self.looked_up.extend(index);
        Some(query.answer(index.map(address)))
    }

    pub(super) fn record(&mut self, call: &Call<'_>) {
        // A bad pointer fails the call itself; only a closed door loses something.
        self.incomplete |= self.try_record(call) == Err(Errno::EPERM);
    }

    fn try_record(&mut self, call: &Call<'_>) -> nix::Result<()> {
        let in_message = |header| {
            let [name, length] = call.words(header)?;
            call.address(name, length & 0xFFFF_FFFF)
        };
        match call.number {
            libc::SYS_bind => {
                if let Some(Address::Inet(own)) = call.peer()? {
                    self.used_network = true;
                    self.own_ports.insert(own.port());
                }
            }
            libc::SYS_connect => self.note(call.peer()?.as_ref()),
            libc::SYS_sendto => self.note(call.address(call.pointer(4), call.pointer(5))?.as_ref()),
            libc::SYS_sendmsg => self.note(in_message(call.pointer(1))?.as_ref()),
            libc::SYS_sendmmsg => {
                for index in 0..call.pointer(2).min(libc::UIO_MAXIOV as usize) {
                    let header = call.pointer(1).wrapping_add(index * size_of::<libc::mmsghdr>());
                    self.note(in_message(header)?.as_ref());
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn note(&mut self, address: Option<&Address>) {
        let Some(&Address::Inet(destination)) = address else { return };
        self.used_network = true;
        if !self.is_egress(destination) || self.tried.contains(&destination) {
            return;
        }
        if self.tried.len() >= MAX_ENTRIES {
            self.incomplete = true;
            return;
        }
        self.tried.insert(destination);
        let (ip, port) = (destination.ip(), destination.port());
        // `localhost` has two addresses, and a client tries both.
        let is_local_route = |route: &&Route| {
            route.host == "localhost" && ip.is_loopback() && route.entrance.port() == port
        };
        let route = self.route_at(destination).or_else(|| self.routes.iter().find(is_local_route));
        let host = route.map(|route| &route.host).or_else(|| self.name_at(ip));
        let host = host.map_or_else(|| ip.to_string(), String::clone);
        let attempt = EgressAttempt { host, port, allowed: route.is_some() };
        if !attempt.allowed || !self.attempts.contains(&attempt) {
            self.attempts.push(attempt);
        }
    }

    fn is_egress(&self, destination: SocketAddr) -> bool {
        let (ip, port) = (destination.ip(), destination.port());
        let is_own = (ip.is_loopback() || ip.is_unspecified())
            && (self.own_ports.contains(&port)
                || (port >= EPHEMERAL && self.own_ports.contains(&0)));
        let is_lookup = port == 53 && self.resolvers.contains(&ip);
        // A resolver connects to port 0 to rank addresses, and sends nothing.
        self.route_at(destination).is_some() || !(port == 0 || is_own || is_lookup)
    }

    fn index_of(&mut self, name: &str) -> Option<u32> {
        if !self.indices.contains_key(name) {
            if self.names.len() >= MAX_ENTRIES {
                self.incomplete = true;
                return None;
            }
            self.indices.insert(name.into(), self.names.len().try_into().ok()?);
            self.names.push(name.into());
        }
        self.indices.get(name).copied()
    }

    fn name_at(&self, ip: IpAddr) -> Option<&String> {
        let IpAddr::V4(ip) = ip else { return None };
        self.names.get(ip.to_bits().checked_sub(FIRST_ADDRESS.to_bits())? as usize)
    }

    pub(super) fn finish(self, result: &mut ScriptResult) {
        let reached: HashSet<&str> = self.attempts.iter().map(|attempt| &*attempt.host).collect();
        let only_looked_up: Vec<_> = (self.names.iter().zip(0..))
            .filter(|(name, index)| self.looked_up.contains(index) && !reached.contains(&***name))
            .map(|(name, _)| EgressAttempt::new(name, 0))
            .collect();
        result.egress = Some([self.attempts, only_looked_up].concat());
        if self.incomplete {
            result.reach(Limit::Record);
        }
    }
}

fn address(index: u32) -> Ipv4Addr {
    Ipv4Addr::from_bits(FIRST_ADDRESS.to_bits() + index)
}
