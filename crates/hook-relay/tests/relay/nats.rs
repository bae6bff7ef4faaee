//! The NATS server: its consumers, its absence, and its demands for credentials.

use std::process::Command;

use async_nats::jetstream::consumer::{AckPolicy, PullConsumer};
use futures_util::StreamExt;

use crate::mcp::Client;
use crate::support::{Mesh, complains, output, payload, quoted, succeeds};

pub(crate) fn cases() -> crate::Cases {
    crate::cases![
        a_message_pulled_by_a_dead_process_is_neither_overtaken_nor_stuck,
        an_outage_fails_send_spares_the_agent_and_loses_nothing,
        a_login_comes_from_the_url_or_the_environment_and_is_never_printed,
    ]
}

pub(crate) fn tls_cases() -> crate::Cases {
    crate::cases![a_server_must_show_a_trusted_certificate]
}

const SEND: [&str; 4] = ["send", "--to", "bob", "hello"];

fn a_message_pulled_by_a_dead_process_is_neither_overtaken_nor_stuck() {
    let mesh = Mesh::nats();
    mesh.send("acknowledged");
    mesh.hook("SessionStart");
    mesh.send("pulled");
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let jetstream = async_nats::jetstream::new(async_nats::connect(&mesh.store).await.unwrap());
        let consumer: PullConsumer =
            jetstream.get_consumer_from_stream("bob_direct", "HOOK_RELAY").await.unwrap();
        let info = consumer.cached_info();
        assert_eq!(
            (info.config.ack_policy, info.ack_floor.consumer_sequence),
            (AckPolicy::Explicit, 1)
        );
        let mut pulled = consumer.fetch().max_messages(1).messages().await.unwrap();
        pulled.next().await.unwrap().unwrap();
    });
    mesh.send("later");
    assert_eq!(quoted(&mesh.hook("UserPromptSubmit")), ["pulled", "later"]);
    assert!(mesh.inbox("bob").is_empty());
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
