//! Runs a hook and copies what it reads and writes to the library, unnoticed by either side.

use std::fs::File;
use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::FileTypeExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

use crate::wire::{self, Tag};

/// How long the output may stay open after the hook's exit before a child is taken to hold it.
const DRAIN: Duration = Duration::from_millis(300);

#[derive(Clone)]
struct Library(Arc<Mutex<TcpStream>>);

impl Library {
    fn send(&self, tag: Tag, bytes: &[u8]) -> io::Result<()> {
        wire::send(&*self.0.lock().unwrap_or_else(PoisonError::into_inner), tag, bytes)
    }
}

pub(crate) fn run(
    connection: &TcpStream,
    mut shell: Command,
    command: &str,
    event: Vec<u8>,
) -> io::Result<ExitStatus> {
    let library = Library(Arc::new(Mutex::new(connection.try_clone()?)));
    library.send(Tag::Hook, command.as_bytes())?;
    library.send(Tag::Stdin, &event)?;

    let (hook_stdin, mut feed) = channel_like(&own(io::stdin())?)?;
    let (stdout, hook_stdout) = channel_like(&own(io::stdout())?)?;
    let (stderr, hook_stderr) = channel_like(&own(io::stderr())?)?;
    let mut hook = shell
        .args(["-c", command])
        .stdin(hook_stdin)
        .stdout(hook_stdout)
        .stderr(hook_stderr)
        .spawn()?;
    // The command holds the hook's ends of the streams, which would otherwise never close.
    drop(shell);
    thread::spawn(move || feed.write_all(&event));

    // Nothing is sent on this channel: it closes when both streams have.
    let (open, closed) = mpsc::channel::<()>();
    let streams =
        [(Tag::Stdout, stdout, own(io::stdout())?), (Tag::Stderr, stderr, own(io::stderr())?)];
    for (tag, from, to) in &streams {
        let (tag, from, to) = (*tag, from.try_clone()?, to.try_clone()?);
        let (library, open) = (library.clone(), open.clone());
        thread::spawn(move || (relay(from, to, &library, tag), drop(open)));
    }
    drop(open);

    let status = hook.wait()?;
    let held = closed.recv_timeout(DRAIN) == Err(mpsc::RecvTimeoutError::Timeout);
    library.send(Tag::Status, &status.into_raw().to_be_bytes())?;
    wire::receive(connection)?;
    if held {
        // The harness must see its streams held for as long as the hook's child holds ours.
        for (_, from, to) in streams {
            Command::new("cat").stdin(from).stdout(to).stderr(Stdio::null()).spawn()?;
        }
    }
    Ok(status)
}

fn own(stream: impl AsFd) -> io::Result<File> {
    stream.as_fd().try_clone_to_owned().map(File::from)
}

/// The reading and the writing end of a channel of the same kind as `stream`.
///
/// The kind shows: on a socket, a hook cannot open `/dev/stdin` or `/dev/stderr`.
fn channel_like(stream: &File) -> io::Result<(File, File)> {
    let (reader, writer): (OwnedFd, OwnedFd) = if stream.metadata()?.file_type().is_socket() {
        UnixStream::pair().map(|(reader, writer)| (reader.into(), writer.into()))?
    } else {
        io::pipe().map(|(reader, writer)| (reader.into(), writer.into()))?
    };
    Ok((reader.into(), writer.into()))
}

fn relay(mut from: File, mut to: File, library: &Library, tag: Tag) -> io::Result<()> {
    let mut buffer = vec![0; 64 << 10];
    loop {
        let length = from.read(&mut buffer)?;
        if length == 0 {
            return Ok(());
        }
        to.write_all(&buffer[..length])?;
        library.send(tag, &buffer[..length])?;
    }
}
