//! Stores as the first release left them. The samples never change: every release must open them.

use serde_json::{Value, json};

use crate::support::{Mesh, quoted};

pub(crate) fn sqlite_cases() -> crate::Cases {
    crate::cases![a_sqlite_store_of_version_1_opens_whole]
}

pub(crate) fn nats_cases() -> crate::Cases {
    crate::cases![a_nats_store_of_version_1_opens_whole]
}

fn a_sqlite_store_of_version_1_opens_whole() {
    let mesh = Mesh::sqlite();
    let database = rusqlite::Connection::open(&mesh.store).unwrap();
    database.execute_batch(include_str!("sqlite-v1.sql")).unwrap();
    database.close().unwrap();
    holds_the_sample(&mesh);
}

fn a_nats_store_of_version_1_opens_whole() {
    let mesh = Mesh::nats();
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let client = async_nats::connect(&mesh.store).await.unwrap();
        for line in include_str!("nats-v1.jsonl").lines() {
            let (subject, payload): (String, Value) = serde_json::from_str(line).unwrap();
            let answer = client.request(subject, payload.to_string().into()).await.unwrap();
            let answer: Value = serde_json::from_slice(&answer.payload).unwrap();
            assert!(answer.get("error").is_none(), "{line}: {answer}");
        }
    });
    holds_the_sample(&mesh);
}

fn holds_the_sample(mesh: &Mesh) {
    let shown = |peer, command| mesh.run(peer, &[command, "--format", "json"]).parse::<Value>();
    let message = |id: u64, kind, channel: Option<&str>, text| {
        json!({"id": id, "kind": kind, "from": "alice", "channel": channel, "text": text,
               "sent_at": 1_700_000_000, "repeat": id == 1})
    };
    let inbox = json!([
        message(1, "direct", None, "Café at ten?\nBring the plan."),
        message(2, "mention", Some("news"), "urgent"),
        message(3, "ambient", Some("news"), "ambient"),
        message(4, "quiet", Some("chatter"), "quiet"),
    ]);
    assert_eq!(shown("bob", "inbox").unwrap(), inbox);
    let bob = json!({"name": "bob", "status": "waiting", "activity": "Bash", "attention": "dnd",
                     "seen_at": 1_700_000_000});
    assert_eq!(shown("alice", "peers").unwrap(), json!([bob]));

    let delivered = ["Café at ten?", "Bring the plan.", "urgent", "ambient"];
    assert_eq!(quoted(&mesh.hook("PostToolUse")), delivered);
    mesh.run("alice", &["send", "--channel", "news", "new"]);
    assert_eq!(mesh.inbox("bob"), ["quiet", "new"]);
    assert_eq!(shown("carol", "inbox").unwrap()[0]["kind"], "quiet");
    assert!(mesh.inbox("dave").is_empty());
}
