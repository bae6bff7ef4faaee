//! The config that applies beside a project's own: the user's, the machine's, a package's.

use std::path::Path;

use adapters::config::FaultKind::{BadEntry, Disabled, PassedOver, Unread, Untrusted};
use serde_json::json;

use crate::{CLAUDE, CODEX, Project, SETTINGS, config, hook};

#[test]
fn a_variable_moves_the_users_folder() {
    let files = [
        (SETTINGS, hook("own")),
        ("/home/.claude/settings.json", hook("at home")),
        ("/elsewhere/settings.json", json!({"disableAllHooks": true}).to_string()),
        ("/elsewhere/hooks.json", hook("moved")),
    ];
    assert_eq!(Project::of(files.clone()).loaded_commands(CLAUDE), ["own"]);
    assert_eq!(
        Project::of(files.clone()).with_user(&[]).loaded_commands(CLAUDE),
        ["at home", "own"]
    );
    let moved = Project::of(files)
        .with_user(&[("CLAUDE_CONFIG_DIR", "/elsewhere"), ("CODEX_HOME", "/elsewhere")]);
    assert_eq!((moved.loaded_commands(CLAUDE).len(), moved.faults(CLAUDE)), (0, vec![Disabled]));
    assert_eq!(moved.load(CODEX)[0].path, Path::new("/elsewhere/hooks.json"));
}

#[test]
fn installed_plugins_load_where_they_are_enabled() {
    let copy = |name: &str| json!([{"scope": "user", "installPath": format!("/cache/{name}")}]);
    let mut installed = json!({"on@m": copy("on"), "off@m": copy("off"), "far@m": copy("far")});
    installed["far@m"][0]["projectPath"] = "/another".into();
    let enabled = json!({"enabledPlugins": {"on@m": true, "off@m": true, "far@m": true}});
    let project = Project::of([
        ("/home/.claude/plugins/installed_plugins.json", json!({"plugins": installed}).to_string()),
        ("/home/.claude/settings.json", enabled.to_string()),
        (SETTINGS, json!({"enabledPlugins": {"off@m": false}}).to_string()),
        ("/cache/on/hooks/hooks.json", hook("on")),
        ("/cache/off/hooks/hooks.json", hook("off")),
        ("/cache/far/hooks/hooks.json", hook("far")),
        ("/home/.codex/config.toml", "[plugins.'p@m']\nenabled = true\n".to_owned()),
        ("/home/.codex/plugins/cache/m/p/1.9.0/hooks/hooks.json", hook("old")),
        ("/home/.codex/plugins/cache/m/p/1.10.0/hooks/hooks.json", hook("new")),
        ("/home/.codex/plugins/cache/m/p/1.10.0/.claude-plugin/plugin.json", "{}".to_owned()),
    ])
    .with_user(&[]);
    assert_eq!(project.loaded_commands(CLAUDE), ["on"]);
    assert_eq!(project.loaded_commands(CODEX), ["new"]);
}

#[test]
#[cfg(target_os = "linux")]
fn managed_settings_can_leave_only_their_own_hooks() {
    let project = Project::of([
        (SETTINGS, hook("own")),
        ("/etc/claude-code/managed-settings.json", hook("managed")),
        ("/etc/claude-code/managed-settings.d/a.json", r#"{"allowManagedHooksOnly": true}"#.into()),
        (".codex/hooks.json", hook("own")),
        ("/etc/codex/hooks.json", hook("managed")),
        ("/etc/codex/requirements.toml", "allow_managed_hooks_only = true".into()),
    ])
    .with_user(&[]);
    for harness in [CLAUDE, CODEX] {
        assert_eq!(project.loaded_commands(harness), ["managed"]);
        assert_eq!(project.faults(harness), [Disabled]);
    }
}

#[test]
fn a_package_has_its_own_hooks_and_a_sample_gets_a_note() {
    for (harness, name) in [(CLAUDE, SETTINGS), (CODEX, ".codex/hooks.json")] {
        let project = Project::of([
            (format!("apps/web/{name}"), hook("web")),
            (format!("examples/demo/{name}"), hook("demo")),
        ]);
        assert_eq!(project.loaded_commands(harness), ["web"]);
        assert_eq!(project.load(harness)[0].start_folder, Path::new("apps/web"));
        assert_eq!(project.faults(harness), [PassedOver]);
    }
}

#[test]
fn a_wrong_value_in_a_package_spares_the_root() {
    let project = Project::of([
        (".codex/hooks.json", hook("root")),
        ("web/.codex/hooks.json", hook("web")),
        ("web/.codex/config.toml", "model = 5".into()),
    ]);
    assert_eq!(
        (project.loaded_commands(CODEX), project.faults(CODEX)),
        (vec!["root".into()], vec![BadEntry])
    );
}

#[test]
fn in_a_linked_worktree_codex_reads_the_main_checkout() {
    let worktree = |pointer: &str, own: &str| {
        Project::of([
            (".git", format!("gitdir: {pointer}\n")),
            (".codex/hooks.json", hook(own)),
            ("/main/.git/worktrees/w/commondir", "../..\n".into()),
            ("/main/.codex/hooks.json", hook("shared")),
        ])
    };
    for pointer in ["/main/.git/worktrees/w", "../main/.git/worktrees/w"] {
        let same = worktree(pointer, "shared").load(CODEX);
        assert_eq!(same[0].read_from.as_deref(), Some(Path::new("/main/.codex/hooks.json")));
        assert!(same.len() == 1 && same[0].faults.is_empty());

        let changed = worktree(pointer, "new");
        assert_eq!(
            (changed.loaded_commands(CODEX), changed.faults(CODEX)),
            (vec!["shared".into()], vec![Unread])
        );
    }
    assert_eq!(worktree("/main/.git/modules/w", "new").loaded_commands(CODEX), ["new"]);
}

/// The hashes are those that Codex lists for these handlers.
#[test]
fn options_that_change_nothing_do_not_count_for_trust() {
    let plain = "250c1e9748c7a3130fcf12b596c40e211966274196ce0e2fec7f5eb707626bb0";
    let limited = "b773f4ad25e1db6280f27f1fe212bc257e57598194ffe59c072a251894c1a7bb";
    let on_stop = "6f14477468be127a92604ce05b51030268ccd6077fa7a807515589cfcfc7fd17";
    for (event, key, option, value, hash, faults) in [
        ("PreToolUse", "pre_tool_use", "additionalContextLimit", json!(2500), plain, vec![]),
        ("PreToolUse", "pre_tool_use", "statusMessage", json!(null), plain, vec![]),
        ("PreToolUse", "pre_tool_use", "additionalContextLimit", json!(10), limited, vec![]),
        ("PreToolUse", "pre_tool_use", "additionalContextLimit", json!(10), plain, vec![Untrusted]),
        ("Stop", "stop", "additionalContextLimit", json!(10), on_stop, vec![]),
    ] {
        let mut hooks =
            config(event, "", &json!({"type": "command", "command": "x", option: value}));
        hooks["hooks"][event][0].as_object_mut().unwrap().remove("matcher");
        let trust = format!(
            "projects.'/project'.trust_level = 'trusted'\n\
             hooks.state.'/project/.codex/hooks.json:{key}:0:0'.trusted_hash = 'sha256:{hash}'"
        );
        let project = Project::of([
            (".codex/hooks.json", hooks.to_string()),
            ("/home/.codex/config.toml", trust),
        ]);
        assert_eq!(project.with_user(&[]).faults(CODEX), faults, "{event} {option}");
    }
}
