//! The SQLite file, and what happens when it misbehaves.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use hook_relay::{Event, Handoff, Hook};
use rusqlite::Connection;
use serde_json::{Value, json};

use crate::mcp::Client;
use crate::support::{Mesh, complains, context, payload, quoted, succeeds};

pub(crate) fn cases() -> crate::Cases {
    crate::cases![
        the_default_store_is_private,
        a_file_that_is_no_store_of_ours_is_refused_and_left_alone,
        a_newer_format_is_refused,
        a_locked_store_lets_the_agent_carry_on,
        failing_presence_gates_neither_delivery_nor_the_stop_wake,
        the_log_stays_short,
        a_running_server_follows_a_store_that_was_deleted,
        a_late_commit_spares_the_messages_of_a_new_store,
        damaged_rows_are_set_aside_and_the_user_is_told,
    ]
}

const SEND: [&str; 4] = ["send", "--to", "bob", "hello"];

fn the_default_store_is_private() {
    let mesh = Mesh::sqlite();
    succeeds(&mut mesh.bare_command(&SEND), "");
    let directory = mesh.directory().join(".local/share/hook-relay");
    let files = fs::read_dir(&directory).unwrap().map(|entry| entry.unwrap().path());
    for path in files.chain([directory.join("relay.db"), directory.clone()]) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{}", path.display());
    }
}

fn a_file_that_is_no_store_of_ours_is_refused_and_left_alone() {
    let (text, database) = (Mesh::sqlite(), Mesh::sqlite());
    fs::write(&text.store, "notes\n".repeat(200)).unwrap();
    Connection::open(&database.store).unwrap().execute_batch("CREATE TABLE t (c)").unwrap();
    for (mesh, cause) in [(text, "not a database"), (database, "another program")] {
        let before = fs::read(&mesh.store).unwrap();
        complains(&mut mesh.command("alice", &SEND), "", 2, cause);
        let reply = succeeds(&mut mesh.command("bob", &["hook"]), &payload("UserPromptSubmit"));
        assert!(context(&reply).is_empty() && reply.contains(cause), "{reply}");
        assert_eq!(fs::read(&mesh.store).unwrap(), before);
    }
}

fn a_newer_format_is_refused() {
    for upgrade in
        ["PRAGMA user_version = 2", r#"UPDATE messages SET json = '{"version":2,"data":0}'"#]
    {
        let mesh = Mesh::sqlite();
        mesh.send("hello");
        Connection::open(&mesh.store).unwrap().execute_batch(upgrade).unwrap();
        complains(&mut mesh.command("bob", &["inbox"]), "", 2, "version 2, newer than 1");
    }
}

fn a_locked_store_lets_the_agent_carry_on() {
    let mesh = Mesh::sqlite();
    mesh.send("hello");
    let lock = Connection::open(&mesh.store).unwrap();
    lock.execute_batch("BEGIN IMMEDIATE").unwrap();
    complains(&mut mesh.command("bob", &["hook"]), &payload("UserPromptSubmit"), 0, "gave up");
    drop(lock);
    assert_eq!(quoted(&mesh.hook("UserPromptSubmit")), ["hello"]);
}

fn failing_presence_gates_neither_delivery_nor_the_stop_wake() {
    let mesh = Mesh::sqlite();
    mesh.send("first");
    let sabotage = "CREATE TRIGGER no_presence BEFORE INSERT ON records WHEN new.kind = 'presence'
                    BEGIN SELECT RAISE(ABORT, 'presence is down'); END";
    Connection::open(&mesh.store).unwrap().execute_batch(sabotage).unwrap();
    assert_eq!(quoted(&mesh.hook("UserPromptSubmit")), ["first"]);

    let mut client = Client::connect(&mesh, true);
    mesh.send("second");
    client.next_wake();
    complains(&mut mesh.command("bob", &["hook"]), &payload("Stop"), 0, "presence is down");
    assert_eq!(client.next_wake()["meta"]["kind"], "batch");
    assert_eq!(mesh.inbox("bob"), ["second"]);
}

fn the_log_stays_short() {
    let mesh = Mesh::sqlite();
    for _ in 0..40 {
        mesh.send(&"a".repeat(9000));
    }
    assert!(fs::metadata(format!("{}-wal", mesh.store)).unwrap().len() <= 128 * 1024);
}

fn delete(mesh: &Mesh, suffixes: &[&str]) {
    for suffix in suffixes {
        fs::remove_file(format!("{}{suffix}", mesh.store)).unwrap();
    }
}

fn a_running_server_follows_a_store_that_was_deleted() {
    for suffixes in [&["", "-wal", "-shm"][..], &[""], &["-wal", "-shm"]] {
        let mesh = Mesh::sqlite();
        let mut client = Client::connect(&mesh, true);
        mesh.send("first");
        client.next_wake();
        crate::support::eventually("it is listed", || mesh.relay("carol").peers().unwrap().pop());
        delete(&mesh, suffixes);
        client.call("send", &json!({"to": "carol", "text": "second"})).unwrap();
        assert_eq!(mesh.inbox("carol"), ["second"], "{suffixes:?}");
        mesh.send("third");
        client.next_wake();
    }
}

fn a_late_commit_spares_the_messages_of_a_new_store() {
    let mesh = Mesh::sqlite();
    mesh.send("old");
    let hook = Hook::new(mesh.relay("bob"));
    let reply = hook.handle(Event::parse(payload("PostToolUse").as_bytes()).unwrap());
    delete(&mesh, &["", "-wal", "-shm"]);
    mesh.send("new, with the same id");
    hook.on_reply(reply, Handoff::Delivered);
    assert_eq!(mesh.inbox("bob"), ["new, with the same id"]);
}

fn damaged_rows_are_set_aside_and_the_user_is_told() {
    for damage in ["'{'", "NULL", "x'ff00'", "7", r#"'{"version":1,"data":{"from":"a b"}}'"#] {
        let mesh = Mesh::sqlite();
        mesh.hook("SessionStart");
        for text in ["first", "second", "third"] {
            mesh.send(text);
        }
        let database = Connection::open(&mesh.store).unwrap();
        let update = format!("UPDATE messages SET json = {damage} WHERE id = 2");
        database.execute_batch(&update).unwrap();
        complains(&mut mesh.command("bob", &["inbox"]), "", 0, "damaged message for bob (id 2)");

        let reply = succeeds(&mut mesh.command("bob", &["hook"]), &payload("PostToolUse"));
        assert_eq!(quoted(&context(&reply)), ["first", "third"]);
        let told = reply.parse::<Value>().unwrap()["systemMessage"].to_string();
        assert!(told.contains("(id 2), which was set aside"), "{reply}");

        mesh.send("fourth");
        let update = "UPDATE records SET json = '[', revision = NULL WHERE kind != 'damaged'";
        database.execute_batch(update).unwrap();
        let reply = succeeds(&mut mesh.command("bob", &["hook"]), &payload("PostToolUse"));
        assert!(reply.contains("> fourth") && reply.contains("damaged inbox record"), "{reply}");
        assert_eq!(succeeds(&mut mesh.command("bob", &["hook"]), &payload("PostToolUse")), "{}\n");
        let kept = "SELECT (SELECT count(*) FROM messages WHERE lane = 'damaged'),
                           (SELECT count(*) FROM records WHERE kind = 'damaged' AND json = '[')";
        let kept = database.query_row(kept, [], |row| Ok((row.get(0)?, row.get(1)?)));
        assert_eq!(kept.unwrap(), (1_i64, 2_i64));
    }
}
