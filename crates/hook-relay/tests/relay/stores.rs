//! What holds on every store.

use std::fs::File;
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;

use hook_relay::{Attention, Event, Handoff, Hook, Status};

use crate::support::{BINARY, Mesh, complains, payload, quoted};

pub(crate) fn cases() -> crate::StoreCases {
    crate::cases![
        a_message_is_delivered_once_and_only_to_its_recipient,
        a_failed_write_commits_nothing_and_labels_the_repeat,
        a_lost_confirmation_labels_the_repeat,
        a_late_confirmation_commits_only_its_own_batch,
        a_backlog_comes_in_order_and_within_the_limit,
        a_post_reaches_each_peer_as_it_listens,
        held_posts_do_not_stand_in_the_way_of_direct_messages,
        presence_follows_the_hooks,
    ]
}

const PROMPT: &str = "UserPromptSubmit";

fn prompt() -> Event {
    Event::parse(payload(PROMPT).as_bytes()).unwrap()
}

fn a_message_is_delivered_once_and_only_to_its_recipient(mesh: &mut Mesh) {
    mesh.send("one\ntwo\n");
    mesh.run("alice", &["send", "--to", "Carol", "for carol"]);
    assert_eq!(mesh.inbox("bob"), ["one\ntwo\n"]);

    let frame = mesh.hook(PROMPT);
    assert!(frame.contains("\n[DM from alice, id 1]\n> one\n> two\n["), "{frame}");
    assert!(!frame.contains("repeat") && !frame.contains("carol"), "{frame}");
    assert_eq!(mesh.hook(PROMPT), "");
    assert_eq!((mesh.inbox("bob").len(), mesh.inbox("carol").len()), (0, 1));
}

fn a_failed_write_commits_nothing_and_labels_the_repeat(mesh: &mut Mesh) {
    let read_only = File::open(BINARY).unwrap();
    let (broken, _) = UnixStream::pair().unwrap();
    broken.shutdown(Shutdown::Write).unwrap();
    mesh.send("first");
    for stdout in [OwnedFd::from(read_only), broken.into()] {
        let mut hook = mesh.command("bob", &["hook"]);
        complains(hook.stdout(stdout), &payload(PROMPT), 0, "cannot write the reply");
        assert_eq!(mesh.inbox("bob"), ["first"]);
    }

    mesh.send("second");
    let frame = mesh.hook(PROMPT);
    assert!(frame.contains("id 1, possible repeat]\n> first\n[DM from alice, id 2]\n"), "{frame}");
}

fn a_lost_confirmation_labels_the_repeat(mesh: &mut Mesh) {
    mesh.send("hello");
    drop(Hook::new(mesh.relay("bob")).handle(prompt()));
    assert!(mesh.hook(PROMPT).contains("possible repeat]\n> hello\n"));
    assert!(mesh.inbox("bob").is_empty());
}

fn a_late_confirmation_commits_only_its_own_batch(mesh: &mut Mesh) {
    let hook = Hook::new(mesh.relay("bob"));
    mesh.send("early");
    let stalled = hook.handle(prompt());
    assert_eq!(quoted(&mesh.hook(PROMPT)), ["early"]);

    mesh.send("late");
    let problems = hook.on_reply(stalled, Handoff::Delivered);
    assert!(problems.is_empty(), "{problems:?}");
    assert_eq!(mesh.inbox("bob"), ["late"]);
}

fn a_backlog_comes_in_order_and_within_the_limit(mesh: &mut Mesh) {
    let (alice, bob) = (mesh.relay("alice"), mesh.relay("bob"));
    let channel = "news".parse().unwrap();
    let sizes = [2990, 10, 2990, 1500, 1500].into_iter().chain([1; 120]);
    let texts: Vec<String> =
        sizes.enumerate().map(|(n, size)| format!("{n} {}", "語".repeat(size))).collect();
    for (n, text) in texts.iter().enumerate() {
        if n % 3 == 0 {
            alice.post(&channel, &[bob.name().clone()], text).unwrap();
        } else {
            alice.send(bob.name(), text).unwrap();
        }
    }
    assert_eq!(mesh.inbox("bob"), texts);

    let mut delivered: Vec<String> = Vec::new();
    while delivered.len() < texts.len() {
        let frame = mesh.hook(PROMPT);
        assert!((1..=10_000).contains(&frame.len()), "{} bytes", frame.len());
        delivered.extend(quoted(&frame).into_iter().map(str::to_owned));
        assert_eq!(frame.contains("more messages are queued"), delivered.len() < texts.len());
    }
    assert_eq!(delivered, texts);
}

fn a_post_reaches_each_peer_as_it_listens(mesh: &mut Mesh) {
    let post = ["send", "--channel", "news"];
    mesh.run("alice", &["join", "news"]);
    complains(mesh.command("alice", &post).arg("echo"), "", 2, "nobody else listens in #news");

    for (peer, mode) in
        [("bob", "quiet"), ("carol", "normal"), ("dave", "muted"), ("erin", "normal")]
    {
        mesh.run(peer, &["join", "news", "--mode", mode]);
    }
    mesh.run("erin", &["leave", "news"]);
    mesh.run("alice", &[&post[..], &["ambient"]].concat());
    let mentions = ["--mention", "bob", "--mention", "dave", "--mention", "erin", "urgent"];
    mesh.run("alice", &[&post[..], &mentions].concat());

    assert!(mesh.hook(PROMPT).contains("[#news @you from alice, id "));
    assert_eq!(mesh.inbox("bob"), ["ambient"]);
    assert_eq!(mesh.inbox("carol"), ["ambient", "urgent"]);
    assert_eq!(mesh.inbox("erin"), ["urgent"]);
    assert!(mesh.inbox("alice").is_empty() && mesh.inbox("dave").is_empty());
}

fn held_posts_do_not_stand_in_the_way_of_direct_messages(mesh: &mut Mesh) {
    mesh.run("bob", &["join", "news"]);
    mesh.run("bob", &["attention", "focus"]);
    let post = "p".repeat(9000);
    mesh.run("alice", &["send", "--channel", "news", &post]);
    mesh.send("direct");
    assert_eq!(quoted(&mesh.hook(PROMPT)), ["direct"]);

    let frame = mesh.hook("SessionStart");
    assert_eq!(quoted(&frame), [&post], "a new session has its attention open");
    assert!(!frame.contains("repeat"));
}

fn presence_follows_the_hooks(mesh: &mut Mesh) {
    assert_eq!(mesh.run("alice", &["peers"]), "");
    mesh.hook(PROMPT);
    mesh.run("bob", &["attention", "dnd"]);
    assert!(mesh.run("alice", &["peers"]).starts_with("bob  working  dnd  "));

    mesh.hook("SessionEnd");
    let peers = mesh.relay("alice").peers().unwrap();
    assert_eq!((peers[0].status, peers[0].attention), (Status::Offline, Attention::Dnd));
}
