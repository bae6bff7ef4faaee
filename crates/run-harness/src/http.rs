//! The one HTTP server of a session, which is both its model and its MCP servers.

use std::io::{self, Read};
use std::net::{Ipv4Addr, TcpListener};

use nix::sys::socket::{setsockopt, sockopt};
use serde_json::Value;
use tiny_http::{Header, Request, Response, Server};

/// The largest request that is read, far above the largest context of any model.
const MAX_BODY: u64 = 64 << 20;

/// Listens on a free loopback port.
pub(crate) fn listen() -> io::Result<(TcpListener, u16)> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    // Connections inherit this. Without it, a reply in two writes waits 40 ms for an ACK.
    setsockopt(&listener, sockopt::TcpNoDelay, &true)?;
    let port = listener.local_addr()?.port();
    Ok((listener, port))
}

pub(crate) fn start() -> io::Result<(Server, u16)> {
    let (listener, port) = listen()?;
    Ok((Server::from_listener(listener, None).map_err(io::Error::other)?, port))
}

/// The body of `request`, if that is JSON.
pub(crate) fn read_json(request: &mut Request) -> io::Result<Option<Value>> {
    let mut body = Vec::new();
    request.as_reader().take(MAX_BODY).read_to_end(&mut body)?;
    Ok(serde_json::from_slice(&body).ok())
}

pub(crate) fn respond(request: Request, status: u16, media: &str, body: String) -> io::Result<()> {
    let media = Header::from_bytes("content-type", media).expect("a media type is ASCII");
    request.respond(Response::from_string(body).with_status_code(status).with_header(media))
}

pub(crate) fn respond_json(request: Request, status: u16, body: &Value) -> io::Result<()> {
    respond(request, status, "application/json", body.to_string())
}
