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
        install_keeps_the_layout_and_uninstall_gives_back_the_bytes,
        uninstall_keeps_what_the_user_changed_since,
        the_local_and_user_scopes_leave_shared_files_alone,
        commands_know_the_name_and_store_of_their_project,
        codex_in_a_linked_worktree_is_installed_where_it_reads,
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
    let cause = if cfg!(feature = "nats") { "credentials do not belong" } else { "`nats` is off" };
    assert!(!complains(&mut with_password, "", 2, cause).contains("decoy"));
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

fn install_keeps_the_layout_and_uninstall_gives_back_the_bytes() {
    let tabs =
        "{\r\n\t\"n\": 1.50,\r\n\t\"hooks\": {\r\n\t\t\"Stop\": [ ]\r\n\t},\r\n\t\"é\": [1,2]\r\n}";
    let guarded = r#"{"hooks":{"Stop":[{"hooks":[{"command":"./guard"}]}]},"z":"\u00e9"}"#;
    let toml = "# Ours.\r\nmodel  =  'x'\r\n\r\n[mcp_servers.docs]\r\ncommand = 'docs'";
    for (harness, file, text, kept) in [
        ("claude-code", ".claude/settings.json", tabs, "\t\"n\": 1.50,\r\n"),
        ("claude-code", ".claude/settings.json", guarded, r#""z":"\u00e9""#),
        ("claude-code", ".mcp.json", "\u{feff}{ \"mcpServers\": {} }\n", "mcpServers"),
        ("codex", ".codex/config.toml", toml, "model  =  'x'\r\n"),
        ("codex", ".codex/hooks.json", "", ""),
        ("gemini-cli", ".gemini/settings.json", tabs, "\t\"é\": [1,2]"),
        ("copilot-cli", ".github/mcp.json", "{}", ""),
    ] {
        let mesh = Mesh::sqlite();
        let path = format!("app/{file}");
        write(&mesh, &path, text);
        for peer in ["old", "bob"] {
            mesh.run(peer, &["install", "app", "--harness", harness]);
        }
        let installed = read(&mesh, &path);
        assert!(installed.contains("hook-relay") && installed.contains(kept), "{installed}");
        if text.contains('\r') {
            assert!(!installed.replace("\r\n", "").contains('\n'), "{installed:?}");
        }
        mesh.run("bob", &["uninstall", "app", "--harness", harness]);
        assert_eq!(read(&mesh, &path), text);
        for folder in mesh.directory().join(&path).ancestors().skip(1) {
            if folder.starts_with(mesh.directory().join("app")) {
                assert_eq!(fs::read_dir(folder).unwrap().count(), 1, "{}", folder.display());
            }
        }
    }
}

fn uninstall_keeps_what_the_user_changed_since() {
    let mesh = Mesh::sqlite();
    mesh.run("bob", &["install"]);
    let mut settings = read_json(&mesh, ".claude/settings.json");
    let own = json!({"type": "command", "command": "./mine wait"});
    settings["hooks"]["Stop"][1]["hooks"].as_array_mut().unwrap().push(own.clone());
    write(&mesh, ".claude/settings.json", &settings.to_string());
    mesh.run("bob", &["uninstall"]);
    let left = json!({"hooks": {"Stop": [{"hooks": [own]}]}});
    assert_eq!(read_json(&mesh, ".claude/settings.json"), left);
    assert!(mesh.run("bob", &["uninstall"]).contains("no relay"));
}

fn the_local_and_user_scopes_leave_shared_files_alone() {
    let mesh = Mesh::sqlite();
    fs::create_dir_all(mesh.directory().join("app/.git")).unwrap();
    let app = mesh.directory().join("app").canonicalize().unwrap();
    for harness in ["claude-code", "codex", "gemini-cli", "copilot-cli"] {
        let install = ["install", "app", "--scope", "user", "--harness", harness];
        succeeds(&mut mesh.bare_command(&install), "");
    }
    assert_eq!(fs::read_dir(&app).unwrap().count(), 1);
    succeeds(&mut mesh.bare_command(&["send", "--to", "app", "hello"]), "");
    let mut hook = mesh.bare_command(&["hook", "--harness", "claude-code"]);
    let reply = succeeds(hook.env("CLAUDE_PROJECT_DIR", &app), &payload("SessionStart"));
    assert_eq!(quoted(&context(&reply)), ["hello"]);

    mesh.run("bob", &["install", "app", "--scope", "local"]);
    assert!(read(&mesh, "app/.claude/settings.local.json").contains("asyncRewake"));
    assert!(!app.join(".mcp.json").exists() && !app.join(".claude/settings.json").exists());
    let state = read_json(&mesh, ".claude.json");
    assert!(state["projects"][app.to_str().unwrap()]["mcpServers"]["hook-relay"].is_object());
    let local_codex = ["install", "--scope", "local", "--harness", "codex"];
    complains(&mut mesh.command("bob", &local_codex), "", 2, "use --scope user");
}

fn commands_know_the_name_and_store_of_their_project() {
    let mesh = Mesh::sqlite();
    write(&mesh, "app/src/README", "");
    mesh.run("bob", &["install", "app"]);
    mesh.send("hello");
    let mut inbox = mesh.bare_command(&["inbox"]);
    inbox.current_dir(mesh.directory().join("app/src"));
    assert_eq!(quoted(&succeeds(&mut inbox, "")), ["hello"]);
    mesh.run("bob", &["uninstall", "app"]);
    complains(&mut inbox, "", 2, "no name");
}

fn codex_in_a_linked_worktree_is_installed_where_it_reads() {
    let mesh = Mesh::sqlite();
    write(&mesh, "main/.git/worktrees/side/commondir", "../..\n");
    write(&mesh, "side/.git", "gitdir: ../main/.git/worktrees/side\n");
    let mut install = mesh.bare_command(&["install", "side", "--harness", "codex"]);
    complains(&mut install, "", 0, "runs the hooks of");
    assert!(read(&mesh, "main/.codex/hooks.json").contains("--default-name main"));
    assert!(read(&mesh, "side/.codex/config.toml").contains(r#""main""#));
    assert!(!mesh.directory().join("side/.codex/hooks.json").exists());
}
