//! Several sessions of one name: addresses, roles, waiters, and the end of a turn.

use std::process::{Child, Command, Stdio};

use hook_delivery::wake::MAX_UNATTENDED_TURNS;
use hook_relay::{Attention, Event, Handoff, Hook, Listening, Status};
use serde_json::{Value, json};

use crate::mcp::Client;
use crate::support::{BINARY, Mesh, complains, context, eventually, quoted, spawn, succeeds};

pub(crate) fn store_cases() -> crate::StoreCases {
    crate::cases![
        each_session_has_its_own_address_presence_and_attention,
        the_shared_name_reaches_one_session_and_never_the_sender,
        a_role_message_goes_to_one_holder_or_to_another_if_that_dies,
        a_peer_can_run_with_a_role,
        a_waiter_makes_way_for_the_next_wakes_and_ends_with_its_session,
        a_late_joiner_reads_a_bounded_history,
    ]
}

pub(crate) fn cases() -> crate::Cases {
    crate::cases![
        a_post_reaches_every_other_session_of_a_member,
        shared_mail_wakes_one_session_and_a_held_mention_wakes_once,
        a_session_that_cannot_be_woken_gets_its_mail_at_stop_up_to_a_bound,
        copilot_gets_its_own_reply_even_from_a_hook_of_claude_code,
        a_peer_that_runs_only_the_server_is_listed,
    ]
}

pub(crate) fn linux_cases() -> crate::Cases {
    crate::cases![the_mail_of_a_session_that_was_killed_goes_to_another]
}

pub(crate) fn event(name: &str, session: &str) -> String {
    json!({"hook_event_name": name, "session_id": session}).to_string()
}

/// Runs the hook of one of bob's sessions, and returns the context that it adds.
#[track_caller]
pub(crate) fn hook(mesh: &Mesh, name: &str, session: &str) -> String {
    context(&succeeds(&mut mesh.command("bob", &["hook"]), &event(name, session)))
}

/// Runs a command in the shell of one of bob's sessions.
#[track_caller]
fn run_in(mesh: &Mesh, session: &str, arguments: &[&str]) -> String {
    succeeds(mesh.command("bob", arguments).env("AGENT_SESSION_ID", session), "")
}

/// Starts one of bob's sessions, and returns its address.
pub(crate) fn start(mesh: &Mesh, session: &str) -> String {
    hook(mesh, "SessionStart", session);
    let peers = run_in(mesh, session, &["peers", "--format", "json"]);
    let peers: Vec<Value> = serde_json::from_str(&peers).unwrap();
    let own = peers.iter().find(|peer| peer["you"] == true).unwrap();
    own["session"].as_str().unwrap().to_owned()
}

pub(crate) struct Waiter(pub(crate) Child);

impl Waiter {
    pub(crate) fn start(mesh: &Mesh, session: &str) -> Self {
        Self(spawn(&mut mesh.command("bob", &["wait"]), &event("Stop", session)))
    }

    pub(crate) fn status(&mut self) -> Option<i32> {
        self.0.try_wait().unwrap()?.code()
    }

    #[track_caller]
    fn wakes(mut self) -> String {
        assert_eq!(eventually("the waiter ends", || self.status()), 2);
        std::io::read_to_string(self.0.stderr.take().unwrap()).unwrap()
    }

    /// Starts two, and returns the one that is left. That one has therefore begun to wait.
    fn settled(mesh: &Mesh, session: &str) -> Self {
        let mut pair = vec![Self::start(mesh, session), Self::start(mesh, session)];
        let ended =
            eventually("a waiter ends", || pair.iter_mut().position(|it| it.status().is_some()));
        assert_eq!(pair.remove(ended).status(), Some(0));
        pair.remove(0)
    }
}

impl Drop for Waiter {
    fn drop(&mut self) {
        let _ = self.0.kill();
        self.0.wait().unwrap();
    }
}

fn each_session_has_its_own_address_presence_and_attention(mesh: &mut Mesh) {
    let [one, two] = ["one", "two"].map(|session| start(mesh, session));
    hook(mesh, "UserPromptSubmit", "one");
    mesh.run(&one, &["attention", "focus"]);
    let state = |address: &str| {
        let mut peers = mesh.relay("alice").peers().unwrap().into_iter();
        let peer =
            peers.find(|peer| peer.session.as_ref().is_some_and(|it| it.as_str() == address));
        peer.map(|peer| (peer.status, peer.attention))
    };
    assert_eq!(state(&one), Some((Status::Working, Attention::Focus)));
    assert_eq!(state(&two), Some((Status::Idle, Attention::Open)));

    assert_eq!(complains(&mut mesh.command("alice", &["send", "--to", &two, "a"]), "", 0, ""), "");
    assert_eq!(hook(mesh, "PostToolUse", "one"), "");
    assert_eq!(quoted(&hook(mesh, "PostToolUse", "two")), ["a"]);

    mesh.run("alice", &["send", "--to", &two, "b"]);
    hook(mesh, "SessionEnd", "two");
    assert_eq!((state(&one).unwrap().0, state(&two)), (Status::Working, None));
    assert_eq!(quoted(&hook(mesh, "PostToolUse", "one")), ["b"]);
}

fn the_shared_name_reaches_one_session_and_never_the_sender(mesh: &mut Mesh) {
    let [one, _, _] = ["one", "two", "three"].map(|session| start(mesh, session));
    run_in(mesh, "one", &["send", "--to", "bob", "question"]);
    mesh.send("behind it");
    assert_eq!(quoted(&hook(mesh, "PostToolUse", "one")), ["behind it"]);
    let frame = hook(mesh, "PostToolUse", "two");
    assert!(frame.contains(&format!("[DM from {one}, id 1]\n> question\n")), "{frame}");
    assert_eq!(hook(mesh, "PostToolUse", "three"), "");
}

fn a_post_reaches_every_other_session_of_a_member() {
    let mesh = Mesh::sqlite();
    let sessions = ["one", "two", "three"];
    let [_, two, _] = sessions.map(|session| start(&mesh, session));
    mesh.run("bob", &["join", "news"]);
    run_in(&mesh, "one", &["send", "--channel", "news", "--mention", &two, "hello"]);
    let frames = sessions.map(|session| hook(&mesh, "PostToolUse", session));
    assert_eq!(frames.each_ref().map(|frame| quoted(frame).len()), [0, 1, 1]);
    assert_eq!(frames.map(|frame| frame.contains("@you")), [false, true, false]);
}

fn the_mail_of_a_session_that_was_killed_goes_to_another() {
    let mesh = Mesh::sqlite();
    // This shell stands for a harness: it runs a hook, and lives until its stdin is closed.
    let script = format!("echo '{}' | \"$1\" hook --name bob\n", event("SessionStart", "doomed"));
    let mut shell = Command::new("/bin/sh");
    shell.args(["-s", BINARY]).env_clear().env("HOME", mesh.directory());
    shell.env("HOOK_RELAY_STORE", &mesh.store).stdin(Stdio::piped()).stdout(Stdio::null());
    let mut harness = shell.spawn().unwrap();
    std::io::Write::write_all(harness.stdin.as_mut().unwrap(), script.as_bytes()).unwrap();
    let alice = mesh.relay("alice");
    let address = eventually("it is listed", || alice.peers().unwrap().pop()?.session);
    alice.send(&address, "for the doomed").unwrap();
    assert_eq!(hook(&mesh, "SessionStart", "other"), "");

    harness.kill().unwrap();
    harness.wait().unwrap();
    assert_eq!(alice.peers().unwrap().len(), 1);
    assert_eq!(quoted(&hook(&mesh, "PostToolUse", "other")), ["for the doomed"]);
}

fn a_peer_can_run_with_a_role(mesh: &mut Mesh) {
    let run_hook = |peer: &str, flags: &[&str]| {
        let mut command = mesh.command(peer, &[&["hook"], flags].concat());
        succeeds(&mut command, &event("UserPromptSubmit", peer))
    };
    mesh.run("alice", &["send", "--to-role", "reviewer", "first"]);
    assert!(!run_hook("dave", &[]).contains("first"));
    assert!(run_hook("carol", &["--role", "reviewer"]).contains("> first"));
    assert!(!run_hook("dave", &["--role", "reviewer"]).contains("first"));
}

fn a_role_message_goes_to_one_holder_or_to_another_if_that_dies(mesh: &mut Mesh) {
    let send = ["send", "--role", "reviewer", "first"];
    complains(&mut mesh.command("alice", &send), "", 0, "no live session has the role");
    let [one, _] = ["one", "two"].map(|session| start(mesh, session));
    mesh.run(&one, &["role", "reviewer"]);
    let carol = mesh.relay("carol");
    carol.take_role(&"reviewer".parse().unwrap()).unwrap();
    let carol = Hook::new(carol);
    let prompt = || Event::parse(event("UserPromptSubmit", "c").as_bytes()).unwrap();

    assert_eq!(hook(mesh, "PostToolUse", "two"), "");
    assert!(hook(mesh, "PostToolUse", "one").contains("[@reviewer from alice, id 1]\n> first"));
    assert_eq!(carol.handle(prompt()).json(), "{}");

    mesh.run("alice", &["send", "--to-role", "reviewer", "second"]);
    assert!(carol.handle(prompt()).json().contains("> second"));
    let frame = eventually("another holder gets it", || {
        Some(hook(mesh, "PostToolUse", "one")).filter(|frame| !frame.is_empty())
    });
    assert!(frame.contains("possible repeat]\n> second"), "{frame}");

    mesh.run(&one, &["role", "reviewer", "--drop"]);
    mesh.run("alice", &["send", "--role", "reviewer", "third"]);
    assert_eq!(hook(mesh, "PostToolUse", "one"), "");
    let reply = carol.handle(prompt());
    assert_eq!(quoted(&context(reply.json())), ["third"]);
    assert!(carol.on_reply(reply, Handoff::Delivered).is_empty());
}

fn a_waiter_makes_way_for_the_next_wakes_and_ends_with_its_session(mesh: &mut Mesh) {
    start(mesh, "one");
    let waiter = Waiter::settled(mesh, "one");
    mesh.send("the body");
    let notice = waiter.wakes();
    assert!(notice.contains("from alice waits") && !notice.contains("the body"), "{notice}");
    assert_eq!(quoted(&hook(mesh, "UserPromptSubmit", "one")), ["the body"]);

    let mut waiter = Waiter::settled(mesh, "one");
    hook(mesh, "SessionEnd", "one");
    assert_eq!(eventually("the waiter ends", || waiter.status()), 0);
}

fn shared_mail_wakes_one_session_and_a_held_mention_wakes_once() {
    let mesh = Mesh::sqlite();
    let sessions = ["one", "two"];
    let addresses = sessions.map(|session| start(&mesh, session));
    let mut waiters = Vec::from(sessions.map(|session| Waiter::settled(&mesh, session)));
    mesh.send("for either");
    let woken = eventually("one wakes", || waiters.iter_mut().position(|it| it.status().is_some()));
    waiters.remove(woken).wakes();
    // Each waiter has had several looks at the message by then.
    std::thread::sleep(std::time::Duration::from_millis(600));
    assert_eq!(quoted(&hook(&mesh, "UserPromptSubmit", sessions[woken])), ["for either"]);

    let (other, address) = (sessions[1 - woken], &addresses[1 - woken]);
    mesh.run(address, &["attention", "focus"]);
    mesh.run("carol", &["send", "--channel", "ops", "--mention", address, "held"]);
    assert!(waiters.remove(0).wakes().contains("A mention from carol"));
    let waiter = Waiter::settled(&mesh, other);
    mesh.run("dave", &["send", "--to", address, "direct"]);
    assert!(waiter.wakes().contains("A message from dave"));
}

fn a_session_that_cannot_be_woken_gets_its_mail_at_stop_up_to_a_bound() {
    let mesh = Mesh::sqlite();
    let stop = |harness, name, entry_point| -> Value {
        let mut hook = mesh.command("bob", &["hook", "--harness", harness]);
        succeeds(hook.env("CLAUDE_CODE_ENTRYPOINT", entry_point), &event(name, "one"))
            .parse()
            .unwrap()
    };
    let (alice, bob) = (mesh.relay("alice"), "bob".parse().unwrap());
    for (harness, name) in [
        ("codex", "Stop"),
        ("gemini-cli", "AfterAgent"),
        ("copilot-cli", "Stop"),
        ("claude-code", "Stop"),
    ] {
        alice.send(&bob, harness).unwrap();
        assert_eq!(stop("claude-code", "Stop", "cli"), json!({}), "its waiter wakes it");
        let reply = stop(harness, name, "sdk-cli");
        let frame = if harness == "claude-code" {
            context(&reply.to_string())
        } else {
            assert_eq!(reply["decision"], "block");
            reply["reason"].as_str().unwrap().to_owned()
        };
        assert_eq!(quoted(&frame), [harness]);
    }

    hook(&mesh, "UserPromptSubmit", "one");
    let ours = json!({"hook_event_name": "UserPromptSubmit", "session_id": "one",
                      "prompt": "[hook-relay: A message from alice waits.]"});
    for turn in 1..=MAX_UNATTENDED_TURNS {
        succeeds(&mut mesh.command("bob", &["hook"]), &ours.to_string());
        alice.send(&bob, "again").unwrap();
        assert_eq!(stop("codex", "Stop", "") == json!({}), turn == MAX_UNATTENDED_TURNS);
    }
    assert_eq!(quoted(&hook(&mesh, "UserPromptSubmit", "one")), ["again"]);
}

fn copilot_gets_its_own_reply_even_from_a_hook_of_claude_code() {
    let mesh = Mesh::sqlite();
    mesh.send("hello");
    let payload = json!({"hook_event_name": "PostToolUse", "session_id": "one", "timestamp": "0"});
    let run = |subcommand| {
        let mut command = mesh.command("bob", &[subcommand, "--harness", "claude-code"]);
        command.envs([("COPILOT_CLI", "1"), ("CLAUDE_CODE_ENTRYPOINT", "cli")]);
        succeeds(&mut command, &payload.to_string())
    };
    assert_eq!(run("wait"), "");
    let reply: Value = run("hook").parse().unwrap();
    assert_eq!(quoted(reply["additionalContext"].as_str().unwrap()), ["hello"]);
}

fn a_peer_that_runs_only_the_server_is_listed() {
    let mesh = Mesh::sqlite();
    let mut client = Client::connect(&mesh, false);
    let alice = mesh.relay("alice");
    assert_eq!(eventually("it is listed", || alice.peers().unwrap().pop()).status, Status::Idle);
    client.close();
    assert_eq!(alice.peers().unwrap()[0].status, Status::Offline);
}

fn a_late_joiner_reads_a_bounded_history(mesh: &mut Mesh) {
    let (alice, news) = (mesh.relay("alice"), "news".parse().unwrap());
    mesh.relay("carol").join(&news, Listening::Normal).unwrap();
    for number in 1..=52 {
        alice.post(&news, &[], &number.to_string()).unwrap();
    }
    let expected: Vec<String> = (3..=52).map(|number| number.to_string()).collect();
    assert_eq!(quoted(&mesh.run("bob", &["history", "news"])), expected);
    assert!(mesh.inbox("bob").is_empty());

    let large = ["a", "b", "c", "d"].map(|letter| letter.repeat(9000));
    for text in &large {
        alice.post(&news, &[], text).unwrap();
    }
    assert_eq!(alice.history(&news).unwrap().len(), 3);
    let frame = Client::connect(mesh, false).call("history", &json!({"channel": "news"})).unwrap();
    assert_eq!(quoted(&frame), [&large[3]]);
}
