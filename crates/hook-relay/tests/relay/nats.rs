//! The NATS server: its distance, its limits, its absence, and its demands for credentials.

use std::process::Command;
use std::time::Duration;

use futures_util::StreamExt;

use crate::mcp::Client;
use crate::support::{
    Mesh, PATIENCE, complains, context, output, payload, proxy, quoted, succeeds,
};

pub(crate) fn cases() -> crate::Cases {
    crate::cases![
        a_message_pulled_by_a_dead_process_is_neither_overtaken_nor_stuck,
        a_message_comes_once_from_250_ms_away,
        an_account_may_demand_sizes_and_cap_consumers,
        a_damaged_message_is_set_aside,
        an_outage_fails_send_spares_the_agent_and_loses_nothing,
        a_login_comes_from_the_url_or_the_environment_and_is_never_printed,
    ]
}

pub(crate) fn tls_cases() -> crate::Cases {
    crate::cases![a_server_must_show_a_trusted_certificate]
}

const SEND: [&str; 4] = ["send", "--to", "bob", "hello"];

/// Makes a request of the server as another client, and returns the answer.
fn request(mesh: &Mesh, subject: &'static str, payload: &'static str) -> String {
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let client = async_nats::connect(&mesh.store).await.unwrap();
        // A pulled message keeps its own subject, by which the client cannot match it to a request.
        let inbox = client.new_inbox();
        let mut answers = client.subscribe(inbox.clone()).await.unwrap();
        client.publish_with_reply(subject, inbox, payload.into()).await.unwrap();
        let answer = tokio::time::timeout(PATIENCE, answers.next()).await.unwrap().unwrap();
        String::from_utf8_lossy(&answer.payload).into_owned()
    })
}

/// The first release committed through consumers, which its stores still have.
fn a_message_pulled_by_a_dead_process_is_neither_overtaken_nor_stuck() {
    let mesh = Mesh::nats();
    mesh.send("pulled");
    let consumer = r#"{"stream_name": "HOOK_RELAY", "config": {"durable_name": "bob_direct",
        "filter_subject": "hook-relay.bob.direct", "ack_policy": "explicit"}}"#;
    request(&mesh, "$JS.API.CONSUMER.DURABLE.CREATE.HOOK_RELAY.bob_direct", consumer);
    let pulled = request(&mesh, "$JS.API.CONSUMER.MSG.NEXT.HOOK_RELAY.bob_direct", "1");
    assert!(pulled.contains("pulled"), "{pulled}");
    mesh.send("later");
    assert_eq!(quoted(&mesh.hook("UserPromptSubmit")), ["pulled", "later"]);
    assert!(mesh.inbox("bob").is_empty());
}

fn a_message_comes_once_from_250_ms_away() {
    let mesh = Mesh::nats();
    mesh.hook("SessionStart");
    mesh.send("from afar");
    let frames = ["UserPromptSubmit", "PostToolUse"].map(|event| {
        let distant = proxy::delaying(&mesh.store, Duration::from_millis(250));
        let mut hook = mesh.command("bob", &["hook", "--store", &distant]);
        context(&succeeds(&mut hook, &payload(event)))
    });
    assert_eq!(frames.each_ref().map(|frame| quoted(frame)), [vec!["from afar"], vec![]]);
    assert!(mesh.inbox("bob").is_empty());
}

fn an_account_may_demand_sizes_and_cap_consumers() {
    let mesh = Mesh::sqlite();
    let config = "no_auth_user: relay
        accounts: {small: {users: [{user: relay, password: decoy}],
                   jetstream: {max_file: 20M, max_bytes_required: true, max_consumers: 1}}}";
    std::fs::write(mesh.directory().join("nats.conf"), config).unwrap();
    let mesh = mesh.with_server(&["--config", "nats.conf"]);
    for peer in ["bob", "carol", "dave"] {
        mesh.run("alice", &["send", "--to", peer, "hello"]);
        let reply = succeeds(&mut mesh.command(peer, &["hook"]), &payload("UserPromptSubmit"));
        assert_eq!(quoted(&context(&reply)), ["hello"]);
        assert!(mesh.inbox(peer).is_empty());
    }
    assert!(
        request(&mesh, "$JS.API.STREAM.INFO.HOOK_RELAY", "").contains(r#""max_bytes":8388608"#)
    );
}

fn a_damaged_message_is_set_aside() {
    let mesh = Mesh::nats();
    mesh.send("first");
    request(&mesh, "hook-relay.bob.direct", "not JSON");
    mesh.send("third");
    let (mut texts, mut told) = (Vec::new(), 0);
    // On a busy machine a page may end early.
    for _ in 0..3 {
        let reply = succeeds(&mut mesh.command("bob", &["hook"]), &payload("PostToolUse"));
        texts.extend(quoted(&context(&reply)).into_iter().map(str::to_owned));
        told += reply.matches("(id 2), which was set aside").count();
    }
    assert_eq!((texts, told), (vec!["first".to_owned(), "third".to_owned()], 1));
    let last = r#"{"last_by_subj": "hook-relay.bob.damaged"}"#;
    assert!(request(&mesh, "$JS.API.STREAM.MSG.GET.HOOK_RELAY", last).contains("bm90IEpTT04="));
}

fn an_outage_fails_send_spares_the_agent_and_loses_nothing() {
    let mut mesh = Mesh::nats();
    mesh.send("before");
    mesh.server.as_mut().unwrap().kill();
    complains(&mut mesh.command("alice", &SEND), "", 2, &mesh.store);
    assert_eq!(mesh.hook("UserPromptSubmit"), "");
    let mut client = Client::connect(&mesh, true);

    mesh.server.as_mut().unwrap().resume();
    assert_eq!(client.next_wake()["meta"]["kind"], "batch");
    assert_eq!(quoted(&mesh.hook("UserPromptSubmit")), ["before"]);
}

fn a_login_comes_from_the_url_or_the_environment_and_is_never_printed() {
    let mesh = Mesh::sqlite().with_server(&["--user", "relay", "--pass", "decoy/word"]);
    let with_login = |login| mesh.store.replace("://", &format!("://{login}@"));
    let send = || mesh.command("alice", &SEND);
    succeeds(send().args(["--store", &with_login("relay:decoy%2Fword")]), "");
    succeeds(send().env("NATS_USER", "relay").env("NATS_PASSWORD", "decoy/word"), "");

    let wrong = with_login("relay:wrong-decoy");
    let refusal = complains(send().args(["--store", &wrong]), "", 2, "authorization");
    let hook = output(mesh.command("bob", &["hook"]).args(["--store", &wrong]), &payload("Stop"));
    let help = succeeds(mesh.bare_command(&["--help"]).env("HOOK_RELAY_STORE", &wrong), "");
    assert!(!format!("{refusal}{hook:?}{help}").contains("decoy"));
}

fn a_server_must_show_a_trusted_certificate() {
    let mesh = Mesh::sqlite();
    let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=relay \
                   -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE \
                   -keyout key.pem -out cert.pem";
    let mut openssl = Command::new("openssl");
    openssl.args(request.split(' ')).current_dir(mesh.directory());
    assert!(openssl.output().unwrap().status.success());

    let mesh = mesh.with_server(&["--tls", "--tlscert", "cert.pem", "--tlskey", "key.pem"]);
    complains(&mut mesh.command("alice", &SEND), "", 2, "certificate");
    succeeds(mesh.command("alice", &SEND).env("NATS_CA", "cert.pem"), "");
}
