//! The SQLite file, and what happens when it misbehaves.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use rusqlite::Connection;

use crate::mcp::Client;
use crate::support::{Mesh, complains, payload, quoted, succeeds};

pub(crate) fn cases() -> crate::Cases {
    crate::cases![
        the_default_store_is_private,
        a_file_that_is_no_store_of_ours_is_refused_and_left_alone,
        a_newer_format_is_refused,
        a_locked_store_lets_the_agent_carry_on,
        failing_presence_gates_neither_delivery_nor_the_stop_wake,
        the_log_stays_short,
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
        assert_eq!(mesh.hook("UserPromptSubmit"), "");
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
