//! Concurrent senders, two sessions with a role and waiters, hooks that are killed at random, and
//! a server that is killed in between.
//!
//! `HOOKPROOF_SOAK_MESSAGES` sets the number of messages.

use std::collections::BTreeMap;
use std::fs::{self, OpenOptions};
use std::path::Path;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::sessions::{self, Waiter};
use crate::support::{Mesh, context, eventually, output, spawn};

const SENDERS: usize = 4;
const HOOKS: u64 = 2;

pub(crate) fn cases() -> crate::StoreCases {
    crate::cases![nothing_is_lost_reordered_or_repeated_without_a_label]
}

/// A message: the number of its sender, and its own.
type Serial = (usize, usize);

fn nothing_is_lost_reordered_or_repeated_without_a_label(mesh: &mut Mesh) {
    let total = std::env::var("HOOKPROOF_SOAK_MESSAGES").map_or(200, |n| n.parse().unwrap());
    mesh.run("bob", &["role", "worker"]);
    let addresses: &Vec<_> = &(0..HOOKS).map(|it| sessions::start(mesh, &it.to_string())).collect();
    let mut server = mesh.server.take();
    let mesh = &*mesh;
    // All hooks append to one file, which so has their replies in the order of the handoffs.
    let replies = &mesh.directory().join("replies");
    let (progress, done) = (&AtomicUsize::new(0), &AtomicBool::new(false));

    let (sent, kills) = thread::scope(|scope| {
        let senders: Vec<_> = (0..SENDERS)
            .map(|sender| {
                scope.spawn(move || send_all(mesh, sender, addresses, total / SENDERS, progress))
            })
            .collect();
        let hooks: Vec<_> = (0..HOOKS)
            .map(|seed| scope.spawn(move || run_hooks(mesh, replies, seed, done)))
            .collect();
        if let Some(server) = &mut server {
            while progress.load(Relaxed) < total / 2 && !senders[0].is_finished() {
                thread::sleep(Duration::from_millis(5));
            }
            server.kill();
            server.resume();
        }
        let sent: Vec<_> = senders.into_iter().map(thread::ScopedJoinHandle::join).collect();
        done.store(true, Relaxed);
        let sent: Vec<Serial> = sent.into_iter().flat_map(Result::unwrap).collect();
        (sent, hooks.into_iter().map(|hook| hook.join().unwrap()).sum::<usize>())
    });
    // What is left is delivered only to a session that its waiter wakes.
    let mut waiters: Vec<_> = (0..HOOKS).map(|it| Waiter::start(mesh, &it.to_string())).collect();
    let bob = mesh.relay("bob");
    eventually("the inbox is empty", || {
        for (session, waiter) in (0..).zip(&mut waiters) {
            if let Some(status) = waiter.status() {
                assert_eq!(status, 2);
                run_hook(mesh, session, replies, None);
                *waiter = Waiter::start(mesh, &session.to_string());
            }
        }
        bob.inbox().unwrap().is_empty().then_some(())
    });

    let duplicates = check(&sent, &deliveries(&fs::read_to_string(replies).unwrap()));
    print!("({} sent, {kills} hooks killed, {duplicates} labelled duplicates) ", sent.len());
}

/// Sends until `count` messages were accepted, and returns those.
fn send_all(
    mesh: &Mesh,
    sender: usize,
    addresses: &[String],
    count: usize,
    progress: &AtomicUsize,
) -> Vec<Serial> {
    let mut serial = 0;
    let mut attempt = || {
        serial += 1;
        let text = format!("{sender} {serial}");
        let mut send = mesh.command(&format!("sender{sender}"), &["send"]);
        // Order holds within a mailbox, so each sender keeps to one.
        match (sender, serial % 3) {
            (0, _) => send.args(["--role", "worker", &text]),
            (1, 0) => send.args(["--channel", "soak", "--mention", &addresses[0], &text]),
            (1, _) => send.args(["--to", &addresses[0], &text]),
            _ => send.args(["--to", "bob", &text]),
        };
        output(&mut send, "").status.success().then_some((sender, serial))
    };
    let accepted = (0..count).map(|_| eventually("a send succeeds", &mut attempt));
    accepted.inspect(|_| _ = progress.fetch_add(1, Relaxed)).collect()
}

/// Runs hooks until `done`, with a kill aimed at every other one. Returns how many that hit.
fn run_hooks(mesh: &Mesh, replies: &Path, seed: u64, done: &AtomicBool) -> usize {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut kills = 0;
    while !done.load(Relaxed) {
        // It is killed at whatever step it has reached.
        let _waiter = Waiter::start(mesh, &seed.to_string());
        let start = Instant::now();
        run_hook(mesh, seed, replies, None);
        let lifetime = start.elapsed().mul_f64(random.f64());
        kills += usize::from(!run_hook(mesh, seed, replies, Some(lifetime)));
    }
    kills
}

/// Runs one hook, for at most `lifetime`, and says whether it ended by itself.
fn run_hook(mesh: &Mesh, session: u64, replies: &Path, lifetime: Option<Duration>) -> bool {
    let stdout = OpenOptions::new().append(true).create(true).open(replies).unwrap();
    let mut command = mesh.command("bob", &["hook"]);
    let event = sessions::event("PostToolUse", &session.to_string());
    let mut hook = spawn(command.stdout(stdout).stderr(Stdio::null()), &event);
    if let Some(lifetime) = lifetime {
        thread::sleep(lifetime);
        hook.kill().unwrap();
    }
    hook.wait().unwrap().success()
}

/// Each message in a complete reply, and whether it was labelled as a repeat.
fn deliveries(replies: &str) -> Vec<(Serial, bool)> {
    let mut deliveries = Vec::new();
    // A reply that a kill cut short has no line break after it.
    let replies = replies.replace(r#"{"hookSpecificOutput""#, "\n{\"hookSpecificOutput\"");
    for reply in replies.lines().filter(|reply| reply.parse::<Value>().is_ok()) {
        let frame = context(reply);
        for (header, line) in frame.lines().zip(frame.lines().skip(1)) {
            if let Some((sender, serial)) =
                line.strip_prefix("> ").and_then(|text| text.split_once(' '))
            {
                let serial = (sender.parse().unwrap(), serial.parse().unwrap());
                deliveries.push((serial, header.ends_with("possible repeat]")));
            }
        }
    }
    deliveries
}

/// Holds the deliveries to the relay's promises, and returns the number of duplicates.
fn check(sent: &[Serial], deliveries: &[(Serial, bool)]) -> usize {
    let mut first_seen = BTreeMap::new();
    let mut unlabelled = BTreeMap::new();
    for (position, &(serial, labelled)) in deliveries.iter().enumerate() {
        first_seen.entry(serial).or_insert(position);
        assert!(labelled || unlabelled.insert(serial, position).is_none(), "{serial:?} came twice");
    }
    for serial in sent {
        assert!(first_seen.contains_key(serial), "{serial:?} was lost");
    }
    for (earlier, later) in sent.iter().zip(&sent[1..]).filter(|(a, b)| a.0 == b.0) {
        assert!(first_seen[earlier] < first_seen[later], "{later:?} overtook {earlier:?}");
    }
    deliveries.len() - first_seen.len()
}
