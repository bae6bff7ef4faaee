//! One confined run of a harness, with the servers around it.

use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::Path;
use std::thread::{self, Scope};
use std::time::Duration;

use run_script::{Exit, RunOptions, run_script};
use tiny_http::{Method, Request, Response};

use crate::console::{self, Console, Gone};
use crate::driver::Driver;
use crate::error::{Error, Failure};
use crate::journal::{Entries, Journal};
use crate::plan::Plan;
use crate::stage::{Ports, Stage};
use crate::transcript::Purpose;
use crate::{http, mcp, model, stand_in};

/// How long hooks that run in the background may hold up the next step of a session.
pub(crate) const BACKGROUND_LIMIT: Duration = Duration::from_secs(5);

/// How long to wait for what the harness does in its own time, and a hook may keep it from.
const PATIENCE: Duration = Duration::from_secs(20);

/// What the driver and the servers share.
#[derive(Debug)]
pub(crate) struct Session<'a> {
    pub(crate) driver: &'static dyn Driver,
    pub(crate) program: &'a Path,
    pub(crate) plan: &'a Plan,
    pub(crate) journal: Journal,
}

/// Runs `plan`, whose setup has a project, and returns the journal.
pub(crate) fn run(
    driver: &'static dyn Driver,
    program: &Path,
    plan: &Plan,
) -> Result<Entries, Error> {
    let entries =
        run_with(driver, program, plan, |session, console| driver.converse(session, console))?;
    if entries.is_silent() {
        return Err(Error::Harness { failure: Failure::NeverCalledModel, stderr: entries.stderr });
    }
    Ok(entries)
}

/// As [`run`], with `converse` in place of the driver's conversation.
pub(crate) fn run_with(
    driver: &'static dyn Driver,
    program: &Path,
    plan: &Plan,
    converse: impl FnOnce(&Session<'_>, &mut Console) -> Result<(), Gone>,
) -> Result<Entries, Error> {
    let (server, http) = http::start().map_err(Error::io("start the scripted model"))?;
    let (listener, stand_in) =
        http::listen().map_err(Error::io("listen for the stand-in shell"))?;
    let mut stage = Stage::new(Ports { http, stand_in });
    driver.configure(plan, &mut stage);
    let options = stage.into_options(program, &plan.setup);

    let session = Session { driver, program, plan, journal: Journal::default() };
    thread::scope(|scope| {
        session.spawn_servers(scope, &server, &listener);
        let result = session.drive(options, converse);
        server.unblock();
        // Shutting the listener down would wake `accept` on Linux alone.
        session.journal.write(|entries| entries.ended = true);
        let _ = TcpStream::connect((Ipv4Addr::LOCALHOST, stand_in));
        result
    })?;
    Ok(session.journal.into_entries())
}

impl Session<'_> {
    /// A request that fails has lost its client, which the driver finds out for itself.
    fn spawn_servers<'scope>(
        &'scope self,
        scope: &'scope Scope<'scope, '_>,
        server: &'scope tiny_http::Server,
        listener: &'scope TcpListener,
    ) {
        scope.spawn(move || {
            for request in server.incoming_requests() {
                scope.spawn(move || serve(self, request));
            }
        });
        scope.spawn(move || {
            let connections = listener.incoming().map_while(Result::ok);
            for connection in connections.take_while(|_| !self.journal.read().ended) {
                scope.spawn(move || stand_in::serve(self, &connection));
            }
        });
    }

    /// Runs the confined console to its end, which is that of every process in it.
    fn drive(
        &self,
        options: RunOptions,
        converse: impl FnOnce(&Session<'_>, &mut Console) -> Result<(), Gone>,
    ) -> Result<(), Error> {
        let (options, pipes) = options.converse().map_err(Error::io("make the harness's pipes"))?;
        let (run, conversation, stderr) = thread::scope(|scope| {
            let stderr = scope.spawn(|| console::tail(pipes.stderr));
            let run = scope.spawn(|| {
                let result = run_script(console::SHELL, &options);
                self.journal.write(|entries| entries.ended = true);
                result
            });
            let mut console = Console::new(pipes.stdin, pipes.stdout);
            let conversation = self.enter(&mut console).and_then(|()| converse(self, &mut console));
            console.close();
            (join(run), conversation, join(stderr))
        });

        let exit = run?.exit;
        let silent = self.journal.read().is_silent();
        let failure = match (exit, conversation) {
            (Exit::Code(code), Err(gone)) => match gone.status.unwrap_or(code) {
                0 if silent => Failure::NeverCalledModel,
                status => Failure::Crashed(status),
            },
            (Exit::Code(_), Ok(())) => {
                self.journal.write(|entries| entries.stderr = stderr);
                return Ok(());
            }
            (Exit::Signal(_) | Exit::TimedOut | Exit::Cancelled, _) => {
                Failure::of(exit, self.plan.setup.timeout)
            }
        };
        Err(Error::Harness { failure, stderr })
    }

    /// Takes the console to the directory in which the harness starts.
    fn enter(&self, console: &mut Console) -> Result<(), Gone> {
        let start = self.plan.setup.workspace().join(&self.plan.start_in);
        if let Some(copy) = self.plan.setup.copy.as_ref().map(console::quote) {
            console.succeed(&format!("mkdir -p {copy} && cp -RPp . {copy}"))?;
        }
        console.succeed(&format!("cd {}", console::quote(start)))
    }

    pub(crate) fn begin_turn(&self, turn: usize) {
        self.journal.write(|entries| entries.turn = turn);
    }

    /// Runs the current turn as a process of its own: `command`, with `resume` after the first.
    ///
    /// A turn that a hook has cut short may end in failure, which is no crash. It may also leave
    /// nothing to resume, and then the next one starts afresh.
    pub(crate) fn run_turn(
        &self,
        console: &mut Console,
        command: &str,
        resume: &str,
    ) -> Result<(), Gone> {
        let before = self.journal.read().len();
        let did_nothing = || self.journal.read().len() == before;
        if self.journal.read().turn > 0 {
            console.run(&format!("{command} {resume}"))?;
        }
        let status = if did_nothing() { console.run(command)? } else { 0 };
        if status != 0 && did_nothing() { Err(Gone { status: Some(status) }) } else { Ok(()) }
    }

    /// Waits until the model is asked for the last of the current turn's replies.
    pub(crate) fn await_last_reply(&self) {
        self.journal.wait(PATIENCE, |entries| {
            let replies = self.plan.script.turns[entries.turn].replies.len();
            entries.count_requests(entries.turn, Purpose::Main) >= replies
        });
    }

    /// Waits for the session's event, if it belongs to this turn and the harness does not wait.
    pub(crate) fn await_detached_event(&self) {
        if let Some(target) = self.plan.target.as_ref().filter(|target| target.detached) {
            self.journal.wait(PATIENCE, |entries| {
                let hooks_are_off = entries.hooks.is_empty();
                target.payload(entries).is_some() || entries.turn != target.turn || hooks_are_off
            });
        }
    }
}

fn join<T>(thread: thread::ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Hands a request to the model or to an MCP server.
fn serve(session: &Session<'_>, mut request: Request) -> std::io::Result<()> {
    if *request.method() != Method::Post {
        let status = if request.url().starts_with(mcp::PATH) { 405 } else { 404 };
        return request.respond(Response::empty(status));
    }
    let Some(body) = http::read_json(&mut request)? else {
        return request.respond(Response::empty(400));
    };
    match request.url().strip_prefix(mcp::PATH).map(str::to_owned) {
        Some(server) => mcp::serve(session, &server, request, &body),
        None => model::serve(session, request, &body),
    }
}
