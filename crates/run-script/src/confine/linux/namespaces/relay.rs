//! Carrying an allowed connection from the cell to its real destination.

use std::io;
use std::net::{Shutdown, TcpStream};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::confine::linux::observe::Route;

/// The connections that one run may have open. Further ones are closed at once.
const MAX_CONNECTIONS: usize = 128;

/// How long what the command sent last may take to arrive after it has ended.
const FLUSH: Duration = Duration::from_millis(200);

/// The open connections of one run. Dropping it ends them.
#[derive(Debug, Default)]
pub(super) struct Relays(Vec<(JoinHandle<()>, Arc<Upstream>)>);

/// The connection to the destination, shared so that the run's end can cut it.
#[derive(Debug, Default)]
struct Upstream(Mutex<State>);

#[derive(Debug, Default)]
enum State {
    #[default]
    Connecting,
    Open(TcpStream),
    Cut,
}

impl Relays {
    pub(super) fn start(&mut self, client: TcpStream, route: Route) {
        self.0.retain(|(thread, _)| !thread.is_finished());
        if self.0.len() >= MAX_CONNECTIONS {
            return;
        }
        let upstream = Arc::new(Upstream::default());
        let shared = Arc::clone(&upstream);
        // Any failure closes the client's connection, which is how it learns of it.
        let thread = thread::Builder::new().spawn(move || drop(relay(&client, &route, &shared)));
        self.0.extend(thread.map(|thread| (thread, upstream)));
    }
}

impl Drop for Relays {
    fn drop(&mut self) {
        let start = Instant::now();
        for (thread, upstream) in &self.0 {
            while !thread.is_finished() && start.elapsed() < FLUSH {
                thread::sleep(Duration::from_millis(1));
            }
            if let State::Open(server) = upstream.swap(State::Cut) {
                let _ = server.shutdown(Shutdown::Both);
            }
        }
    }
}

impl Upstream {
    fn swap(&self, state: State) -> State {
        std::mem::replace(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner), state)
    }
}

fn relay(client: &TcpStream, route: &Route, upstream: &Upstream) -> io::Result<()> {
    let server = route.connect()?;
    if matches!(upstream.swap(State::Open(server.try_clone()?)), State::Cut) {
        return Ok(());
    }
    thread::scope(|scope| {
        thread::Builder::new().spawn_scoped(scope, || pass(&server, client))?;
        pass(client, &server);
        Ok(())
    })
}

fn pass(mut from: &TcpStream, mut to: &TcpStream) {
    // The sender has done any batching that it wants.
    let _ = to.set_nodelay(true);
    let end = if io::copy(&mut from, &mut to).is_ok() { Shutdown::Write } else { Shutdown::Both };
    let _ = to.shutdown(end);
}
