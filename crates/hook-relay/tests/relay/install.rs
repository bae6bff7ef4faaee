//! `hook-relay install`.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::{Mesh, complains, context, payload, quoted, succeeds};

pub(crate) fn cases() -> crate::Cases {
    crate::cases![
        claude_code_keeps_its_config_and_gains_the_relay_once,
        codex_keeps_its_config_and_gains_only_events_that_it_has,
        the_installed_command_runs_anywhere_and_yields_to_the_environment,
        a_second_install_keeps_what_the_user_added,
        a_config_that_cannot_be_understood_changes_nothing,
    ]
}

fn write(mesh: &Mesh, file: &str, text: &str) {
    let path = mesh.directory().join(file);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn read(mesh: &Mesh, file: &str) -> String {
    fs::read_to_string(mesh.directory().join(file)).unwrap()
}

fn read_json(mesh: &Mesh, file: &str) -> Value {
    read(mesh, file).parse().unwrap()
}

fn claude_code_keeps_its_config_and_gains_the_relay_once() {
    let mesh = Mesh::sqlite();
    let guard =
        json!({"matcher": "Bash", "hooks": [{"type": "command", "command": "./guard hook"}]});
    let settings = json!({"model": "opus", "hooks": {"PreToolUse": [guard]}});
    write(&mesh, ".claude/settings.json", &format!("\u{feff}{settings}\r\n"));
    write(&mesh, ".mcp.json", r#"{"mcpServers": {"docs": {"command": "docs"}}}"#);
    let shared = mesh.directory().join(".mcp.json");
    fs::set_permissions(&shared, Permissions::from_mode(0o666)).unwrap();
    mesh.run("old", &["install"]);
    assert_eq!(shared.metadata().unwrap().permissions().mode() & 0o777, 0o666);
    mesh.run("bob", &["install"]);
    assert!(!mesh.run("bob", &["install"]).contains("Updated"));

    let settings = read_json(&mesh, ".claude/settings.json");
    let groups = settings["hooks"]["PreToolUse"].as_array().unwrap();
    assert_eq!((&settings["model"], &groups[0], groups.len()), (&json!("opus"), &guard, 2));
    assert!(
        groups[1]["hooks"][0]["command"].as_str().unwrap().contains(" hook --default-name bob")
    );
    let servers = &read_json(&mesh, ".mcp.json")["mcpServers"];
    assert_eq!(
        (&servers["docs"]["command"], &servers["hook-relay"]["args"][0]),
        (&json!("docs"), &json!("mcp"))
    );
}

fn codex_keeps_its_config_and_gains_only_events_that_it_has() {
    let install = ["install", "--harness", "codex"];
    for config in [
        "# Ours.\n[mcp_servers.docs]\ncommand = 'docs'\n",
        "# Ours.\nmcp_servers = { docs = { command = 'docs' } }\n",
    ] {
        let mesh = Mesh::sqlite();
        write(&mesh, ".codex/config.toml", config);
        mesh.run("bob", &install);
        assert!(!mesh.run("bob", &install).contains("Updated"));

        let text = read(&mesh, ".codex/config.toml");
        let servers = &text.parse::<toml_edit::DocumentMut>().unwrap()["mcp_servers"];
        assert!(text.starts_with("# Ours.\n") && text.contains("command = 'docs'"), "{text}");
        assert_eq!(servers["hook-relay"]["args"][0].as_str(), Some("mcp"));
        let events = &read_json(&mesh, ".codex/hooks.json")["hooks"];
        assert!(events["Stop"].is_array() && events["Notification"].is_null());
    }
}

fn the_installed_command_runs_anywhere_and_yields_to_the_environment() {
    let mut mesh = Mesh::sqlite();
    mesh.store = "it's $HOME; a.db".into();
    write(&mesh, "Bob's App/README", "");
    succeeds(&mut mesh.bare_command(&["install", "Bob's App", "--store", &mesh.store]), "");
    let settings = read_json(&mesh, "Bob's App/.claude/settings.json");
    let command = settings["hooks"]["SessionStart"][0]["hooks"][0]["command"].as_str().unwrap();

    for (peer, environment) in [("bob-s-app", None), ("carol", Some(("HOOK_RELAY_NAME", "carol")))]
    {
        mesh.run("alice", &["send", "--to", peer, peer]);
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", command]).env_clear().envs(environment);
        shell
            .current_dir(mesh.directory().join("Bob's App"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        assert_eq!(quoted(&context(&succeeds(&mut shell, &payload("SessionStart")))), [peer]);
    }
}

fn a_config_that_cannot_be_understood_changes_nothing() {
    let mesh = Mesh::sqlite();
    let mut with_password =
        mesh.command("bob", &["install", "--store", "nats://u:decoy@127.0.0.1"]);
    complains(&mut with_password, "", 2, "credentials do not belong");
    for (servers, cause) in [
        ("{,}", "line 1 column 2"),
        (r#"{"mcpServers": []}"#, "not an object"),
        (r#"{"a": [{"b": 1, "b": 2}]}"#, "\"b\" stands twice"),
    ] {
        write(&mesh, ".mcp.json", servers);
        assert!(
            complains(&mut mesh.command("bob", &["install"]), "", 2, cause).contains(".mcp.json")
        );
        assert_eq!(read(&mesh, ".mcp.json"), servers);
    }
    assert!(!mesh.directory().join(".claude").exists());
}

fn a_second_install_keeps_what_the_user_added() {
    let mesh = Mesh::sqlite();
    let added = r#"--events "$CLAUDE_PROJECT_DIR/my  run.jsonl" 2>>log"#;
    let earlier =
        format!("'/old place/hook-relay' hook --store 'a b.db' {added} --default-name=old");
    let settings =
        json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": earlier}]}]}});
    write(&mesh, ".claude/settings.json", &settings.to_string());
    mesh.run("bob", &["install"]);
    let events = &read_json(&mesh, ".claude/settings.json")["hooks"];
    let command = |event: &str| events[event][0]["hooks"][0]["command"].as_str().unwrap();
    assert_eq!(command("Stop"), format!("{} {added}", command("SessionStart")));
}
