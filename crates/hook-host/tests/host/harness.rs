//! What a host of Claude Code's or Codex's hooks does beyond the recordings.

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use hook_host::hook_protocol::Consequence::Veto;
use hook_host::hook_protocol::{CapabilityTable, Carries, EventCapability, Gate, HookProtocol};
use hook_host::{
    Approval, Assumptions, CancelToken, EventError, Harness, HookInput, Host, HostOptions,
    claude_code, codex,
};
use serde_json::{Value, json};

const LONG: Duration = Duration::from_secs(60);

/// A directory with a project in it, and room for plugins.
struct Place(tempfile::TempDir);

impl Place {
    fn new() -> Self {
        let place = Self(tempfile::tempdir().unwrap());
        fs::create_dir(place.path("project")).unwrap();
        place
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(relative)
    }

    fn write(&self, relative: &str, content: &(impl ToString + ?Sized)) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content.to_string()).unwrap();
        path
    }

    fn options(&self, settings: &Value) -> HostOptions {
        let path = self.write("project/.claude/settings.json", settings);
        HostOptions::new(claude_code::harness()).config(path)
    }

    fn host(&self, event: &str, handlers: &[Value]) -> Host {
        self.options(&config(event, handlers)).load().unwrap()
    }
}

fn command(line: &str) -> Value {
    json!({"type": "command", "command": line})
}

fn config(event: &str, handlers: &[Value]) -> Value {
    json!({"hooks": {event: [{"hooks": handlers}]}})
}

fn call(host: &Host) -> HookInput {
    host.event("PreToolUse").with_tool("Bash", json!({"command": "ls"}))
}

fn prompt(host: &Host) -> HookInput {
    host.event("UserPromptSubmit").with("prompt", "Hello.")
}

fn told(host: &Host, event: &HookInput) -> Vec<String> {
    let mut texts = host.dispatch(event).unwrap().reaction.model_text;
    texts.sort();
    texts
}

fn refusal(options: HostOptions) -> String {
    let error = options.load().unwrap_err();
    format!("{error}: {}", std::error::Error::source(&error).unwrap())
}

#[test]
fn hooks_run_side_by_side_and_each_has_its_own_deadline() {
    let meet = |own, other| {
        let line = format!("touch {own}; until [ -e {other} ]; do sleep 0.02; done; echo {own}");
        command(&line)
    };
    let late = json!({"type": "command", "command": "echo late; sleep 600", "timeout": 0.2});
    let place = Place::new();
    let host = place.host("UserPromptSubmit", &[meet("a", "b"), late, meet("b", "a")]);
    let mut response = host.dispatch(&prompt(&host)).unwrap();
    response.reaction.model_text.sort();
    assert_eq!(response.reaction.model_text, ["a", "b"]);
    let failures: Vec<_> = response.hooks.iter().map(|hook| hook.failure.as_deref()).collect();
    assert_eq!(failures, [None, Some("timed out"), None]);
}

#[test]
fn more_hooks_than_run_at_once_all_run() {
    let hooks: Vec<_> = (0..100).map(|index| command(&format!("echo {index}"))).collect();
    let place = Place::new();
    let host = place.host("UserPromptSubmit", &hooks);
    assert_eq!(told(&host, &prompt(&host)).len(), 100);
}

#[test]
fn a_hook_in_the_background_is_not_waited_for_and_is_heard_on_a_later_event() {
    let line = r#"until [ -e go ]; do sleep 0.02; done; echo '{"systemMessage":"Done."}'"#;
    let place = Place::new();
    let host =
        place.host("PreToolUse", &[json!({"type": "command", "command": line, "async": true})]);
    assert_eq!(told(&host, &call(&host)), [""; 0]);
    place.write("project/go", "");
    let mut polls = (0..3000).map(|_| {
        std::thread::sleep(Duration::from_millis(20));
        told(&host, &prompt(&host))
    });
    assert_eq!(polls.find(|texts| !texts.is_empty()).unwrap(), ["Done."]);
    assert_eq!(host.background_text(LONG), [""; 0]);
}

#[test]
fn dropping_the_host_kills_what_is_in_the_background() {
    let line = "echo $$ >id.part; mv id.part id; exec sleep 600";
    let place = Place::new();
    let host =
        place.host("PreToolUse", &[json!({"type": "command", "command": line, "async": true})]);
    assert!(host.dispatch(&call(&host)).unwrap().hooks[0].ran);
    while !place.path("project/id").exists() {
        std::thread::sleep(Duration::from_millis(10));
    }
    let is_alive = || {
        let mut probe = std::process::Command::new("sh");
        probe.args(["-c", "kill -0 $(cat id)"]).current_dir(place.path("project"));
        probe.output().unwrap().status.success()
    };
    assert!(is_alive());
    drop(host);
    assert!(!is_alive());
}

#[test]
fn a_cancelled_guard_has_allowed_nothing() {
    let place = Place::new();
    let (host, cancel) = (place.host("PreToolUse", &[command("sleep 600")]), CancelToken::new());
    cancel.cancel();
    let response = host.dispatch_with(&call(&host), Assumptions::default(), &cancel).unwrap();
    assert_eq!((response.reaction.action_happened, response.if_approved), (Some(false), None));
}

#[test]
fn only_an_action_that_lacks_approval_has_a_second_reaction() {
    let outcome = |decision: &str, approval| {
        let specific = json!({"hookEventName": "PreToolUse", "permissionDecision": decision});
        let line = format!("echo '{}'", json!({ "hookSpecificOutput": specific }));
        let place = Place::new();
        let host =
            place.host("PreToolUse", &[command(if decision.is_empty() { ":" } else { &line })]);
        let mut assume = Assumptions::default();
        assume.approval = approval;
        let response = host.dispatch_with(&call(&host), assume, &CancelToken::new()).unwrap();
        (response.reaction.action_happened.unwrap(), response.if_approved.is_some())
    };
    assert_eq!(outcome("ask", Approval::Allowed), (false, true));
    assert_eq!(outcome("deny", Approval::Unanswered), (false, false));
    assert_eq!(outcome("allow", Approval::Unanswered), (true, false));
    assert_eq!(outcome("", Approval::Unanswered), (false, true));
}

#[test]
fn each_plugin_has_its_own_root_and_data_and_equal_settings_run_once() {
    let count = r#"echo >>"$CLAUDE_PLUGIN_DATA/n"; echo $(cat "$CLAUDE_PLUGIN_ROOT/name" "$CLAUDE_PLUGIN_DATA/n" | wc -l)"#;
    for harness in [claude_code::harness(), codex::harness()] {
        let place = Place::new();
        let (plugin, own) = (config("UserPromptSubmit", &[command(count)]), command("echo own"));
        place.write("a/1.0/hooks/hooks.json", &plugin);
        place.write("a/1.0/name", "");
        place.write("b/1.0/name", "\n\n\n");
        let options = HostOptions::new(harness)
            .project(place.path("project"))
            .state(place.path("state"))
            .config(place.path("a/1.0"))
            .config(place.write("b/1.0/hooks/hooks.json", &plugin))
            .config(place.write("one.json", &config("UserPromptSubmit", &[own.clone(), own])));
        let own = if harness.name() == "codex" { &["own", "own"][..] } else { &["own"] };
        for counts in [["1", "4"], ["2", "5"]] {
            let host = options.clone().load().unwrap();
            assert_eq!(told(&host, &prompt(&host)), [&counts[..], own].concat());
        }
    }
}

#[test]
fn a_hook_gets_the_variables_of_the_settings_the_harness_and_the_host() {
    let line = r#"echo "$A $B ${CLAUDECODE-none} $CLAUDE_PROJECT_DIR"; echo x >"$CLAUDE_ENV_FILE""#;
    let mut settings = config("SessionStart", &[command(line)]);
    settings["env"] = json!({"A": "settings", "B": "settings"});
    let place = Place::new();
    let options = place.options(&settings).state(place.path("state"));
    let host = options.script(|it| it.env("B", "host").env_remove("CLAUDECODE")).load().unwrap();
    let expected = format!("settings host none {}", place.path("project").display());
    assert_eq!(told(&host, &host.event("SessionStart")), [expected]);
    assert!(place.path("state/CLAUDE_ENV_FILE").is_file());
}

#[test]
fn arguments_reach_their_program_unexpanded() {
    let args = ["%s|", "it's $HOME; `x`", "${CLAUDE_PROJECT_DIR}"];
    let place = Place::new();
    let host = place
        .host("UserPromptSubmit", &[json!({"type": "command", "command": "printf", "args": args})]);
    let expected = format!("{}|{}|", args[1], place.path("project").display());
    assert_eq!(told(&host, &prompt(&host)), [expected]);
}

#[test]
fn a_hook_starts_where_the_agent_is_or_else_in_the_project() {
    let place = Place::new();
    place.write("project/src/file", "");
    let host = place.host("UserPromptSubmit", &[command("basename \"$(pwd -P)\"")]);
    for (cwd, expected) in [("src", "src"), ("gone", "project"), ("src/file", "project")] {
        let cwd = place.path("project").join(cwd);
        assert_eq!(told(&host, &prompt(&host).with("cwd", cwd.to_str())), [expected]);
    }
}

#[test]
fn an_event_that_would_skip_its_guards_is_refused() {
    let place = Place::new();
    let host = place.host("PreToolUse", &[command("exit 2")]);
    let error = |event: HookInput| host.dispatch(&event).unwrap_err();
    assert_eq!(error(HookInput::default()).to_string(), "the event has no `hook_event_name`");
    assert_eq!(error(host.event("PreToolUse")), EventError::NoTool);
    let misspelt = error(host.event("pre_tool_use")).to_string();
    assert_eq!(misspelt, "there is no event `pre_tool_use`; send `PreToolUse`");
}

#[test]
fn a_file_that_the_harness_would_drop_is_an_error_with_its_place() {
    let place = Place::new();
    let of = |path: PathBuf| refusal(HostOptions::new(claude_code::harness()).config(path));
    let comma = of(place.write("comma.json", "{\r\n\"hooks\": {},\r\n}"));
    assert!(comma.contains("comma.json: line 2: ") && comma.contains("trailing comma"), "{comma}");
    let guard = of(place.write("guard.json", &config("PreToolUse", &[json!({"type": "command"})])));
    assert!(guard.contains("the whole file is dropped"), "{guard}");
    assert!(of(place.path("missing.json")).contains("missing.json: No such file"));
    assert!(of(place.write("large.json", &" ".repeat(5 << 20))).contains("larger than 4 MiB"));
    fs::create_dir_all(place.path("plugin/hooks/hooks.json")).unwrap();
    assert!(of(place.path("plugin")).contains("not an ordinary file"));
}

#[test]
fn a_hook_that_is_lost_or_cannot_be_hosted_is_warned_of() {
    let place = Place::new();
    let mut settings = config("Stop", &[json!({"type": "prompt", "prompt": "Done?"})]);
    settings["hooks"]["AfterEdit"] = json!([{"hooks": [command("true")]}]);
    let host = place.options(&settings).config(place.path("project")).load().unwrap();
    let [lost, foreign, empty] = host.warnings() else { panic!("{:?}", host.warnings()) };
    assert!(lost.contains("settings.json:1: ") && lost.contains("AfterEdit"), "{lost}");
    assert!(foreign.contains("its type is `prompt`"), "{foreign}");
    assert!(empty.ends_with("project: it has no hooks"), "{empty}");
    let run = host.dispatch(&host.event("Stop")).unwrap().hooks.remove(0);
    assert!(!run.ran && run.failure.is_some());
}

#[test]
fn settings_can_turn_off_a_plugin() {
    let place = Place::new();
    let plugin =
        place.write("plugin/hooks/hooks.json", &config("PreToolUse", &[command("exit 2")]));
    let host = place.options(&json!({"disableAllHooks": true})).config(plugin).load().unwrap();
    assert_eq!(host.dispatch(&call(&host)).unwrap().reaction.action_happened, Some(true));
    assert!(host.warnings()[0].contains("`disableAllHooks`"));
}

#[test]
fn codex_reads_its_toml() {
    let place = Place::new();
    let toml =
        "[[hooks.UserPromptSubmit]]\nhooks = [{type = 'command', command = 'basename $PWD'}]";
    let options = HostOptions::new(codex::harness());
    let host = options.config(place.write("project/.codex/config.toml", toml)).load().unwrap();
    assert_eq!(told(&host, &prompt(&host)), ["project"]);
}

#[test]
fn a_harness_from_elsewhere_is_hosted_and_one_without_a_loader_is_refused() {
    static MINE: LazyLock<Harness> = LazyLock::new(|| {
        let row = EventCapability::new(Carries::None).gating(Gate::Action).on_block(&[Veto]);
        Harness::new("Mine", HookProtocol::new("mine", 9))
            .with_table(CapabilityTable::new("1").with_row("Deploy", row))
            .with_settings_files(&[".mine/settings.json"])
    });
    let place = Place::new();
    let settings = place.write("settings.json", &config("Deploy", &[command("exit 9")]));
    let host = HostOptions::new(&MINE).config(&settings).load().unwrap();
    assert_eq!(host.dispatch(&host.event("Deploy")).unwrap().reaction.action_happened, Some(false));
    let other = HostOptions::new(hook_host::adapters::copilot_cli::harness()).config(settings);
    assert!(refusal(other).ends_with("cannot be hosted"));
}
