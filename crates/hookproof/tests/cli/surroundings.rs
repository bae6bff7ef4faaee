//! What a hook sees of the user's machine on each backend, and what it leaves there.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::{env, fs};

use libtest_mimic::Trial;
use run_script::Rung;
use serde_json::{Value, json};

use crate::support::{
    Project, Ran, SETTINGS, alarms, backends, events, hookproof, json_of, needing, settings, test,
    tests,
};

const DECOY: &str = "decoy-secret-value";
const GREETING: &str = "#!/bin/sh\necho Use tabs.\n";
const START: &str = "git init -qb main; git add -A; git -c user.name=dev -c user.email=d@e.invalid commit -qm start";

type OnBackend = fn(&Machine);

/// Each test, with the program that it needs from `HOOKPROOF_PACKAGE_MANAGERS`.
const ON_EACH_BACKEND: [(&str, OnBackend, Option<&str>); 11] = [
    ("expose_opens_a_path_to_each_command", expose_opens_a_path_to_each_command, None),
    ("only_the_users_config_can_expose", only_the_users_config_can_expose, None),
    ("links_into_dotfiles_open_scripts_only", links_into_dotfiles_open_scripts_only, None),
    ("other_links_open_nothing", other_links_open_nothing, None),
    ("a_package_and_a_worktree_see_their_root", a_package_and_a_worktree_see_their_root, None),
    ("settings_of_tools_come_without_secrets", settings_of_tools_come_without_secrets, None),
    ("cargo_finds_its_warm_cache", cargo_finds_its_warm_cache, None),
    ("npm_finds_its_warm_cache", npm_finds_its_warm_cache, None),
    ("pnpm_finds_its_warm_cache", pnpm_finds_its_warm_cache, Some("pnpm")),
    ("uv_finds_its_warm_cache", uv_finds_its_warm_cache, Some("uv")),
    ("the_shims_of_mise_work", the_shims_of_mise_work, Some("mise")),
];

pub(crate) fn tests() -> Vec<Trial> {
    let mut tests = tests![
        a_trusted_check_leaves_the_project_as_it_was,
        a_bad_user_config_is_named,
        without_a_temp_directory_nothing_passes
    ];
    for (rung, works) in backends() {
        for (name, body, program) in ON_EACH_BACKEND {
            // These three caches cannot be used without writing, which seatbelt has no place for.
            let writes_cache = ["npm_", "pnpm_", "uv_"].iter().any(|tool| name.starts_with(tool));
            if rung == Rung::Seatbelt && writes_cache {
                continue;
            }
            let has_program = program.is_none_or(|name| package_managers().join(name).exists());
            let trial = test(&format!("surroundings::{name}::{rung}"), move || {
                body(&Machine { project: Project::new(), rung });
            });
            tests.push(needing(trial, works && has_program));
        }
    }
    tests
}

fn package_managers() -> PathBuf {
    env::var_os("HOOKPROOF_PACKAGE_MANAGERS").map_or("/nonexistent".into(), PathBuf::from)
}

/// A project, a home and a backend.
struct Machine {
    project: Project,
    rung: Rung,
}

impl Machine {
    /// Writes a file at a path from the project or `~/`. Only a script can be executed.
    fn put(&self, path: &str, content: &str) -> PathBuf {
        use std::os::unix::fs::PermissionsExt;
        let path = self.at(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        let mode = if content.starts_with("#!") { 0o755 } else { 0o644 };
        fs::set_permissions(&path, fs::Permissions::from_mode(mode)).unwrap();
        path
    }

    fn at(&self, path: &str) -> PathBuf {
        let Project { root, home, .. } = &self.project;
        path.strip_prefix("~/").map_or(root.join(path), |inner| home.join(inner))
    }

    fn link(&self, at: &str, to: &str) {
        fs::create_dir_all(self.at(at).parent().unwrap()).unwrap();
        symlink(self.at(to), self.at(at)).unwrap();
    }

    /// Gives `command` this home and nothing else of ours but the toolchains.
    fn enter<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        let mut path = vec![self.at("~/.local/share/mise/shims"), package_managers()];
        path.extend(env::split_paths(&env::var_os("PATH").unwrap()));
        let rustup = env::var_os("RUSTUP_HOME").map(PathBuf::from);
        command
            .env_clear()
            .envs(env::var_os("RUSTUP_TOOLCHAIN").map(|name| ("RUSTUP_TOOLCHAIN", name)))
            .env("RUSTUP_HOME", rustup.unwrap_or(env::home_dir().unwrap().join(".rustup")))
            .env("PATH", env::join_paths(path).unwrap())
            .env("HOME", &self.project.home)
            .env("HOOKPROOF_CONFINEMENT", self.rung.name())
    }

    /// Runs `line` on the real files.
    fn prepare(&self, line: &str) {
        let mut shell = Command::new("sh");
        self.enter(shell.args(["-ec", line]).current_dir(&self.project.root))
            .output()
            .unwrap()
            .ends(0);
    }

    fn hookproof(&self, directory: &Path, arguments: &[&str]) -> Output {
        self.enter(&mut hookproof(directory)).args(arguments).output().unwrap()
    }

    /// The report of a confined run of `line`.
    fn run(&self, flags: &[&str], line: &str) -> Value {
        let start = ["run", "--event", "Stop", "--timeout", "120", "--format", "json"];
        json_of(&self.hookproof(&self.project.root, &[&start, flags, &["--", line]].concat()))
    }

    #[track_caller]
    fn prints(&self, line: &str, expected: &str) {
        let report = self.run(&[], line);
        assert_eq!(
            (&report["exit_code"], &report["stdout"]),
            (&0.into(), &expected.into()),
            "{report:#}"
        );
    }

    /// The status of the one hook that `check` finds in `directory`, and the whole report.
    fn check(&self, directory: &Path, flags: &[&str]) -> (bool, Value) {
        let report =
            json_of(&self.hookproof(directory, &[&["check", "--format", "json"], flags].concat()));
        (report["hooks"][0]["status"] == "works" && alarms(&report).is_empty(), report)
    }

    #[track_caller]
    fn works(&self, directory: &Path, flags: &[&str]) {
        let (works, report) = self.check(directory, flags);
        assert!(works, "{report:#}");
    }

    /// Whether a hook of the project's config can read the decoy at `path`.
    fn can_read(&self, config: &str, path: &str) -> bool {
        let hooks = events("SessionStart", &format!("grep -c decoy {path}"));
        self.put(config, &json!({ "hooks": hooks }).to_string());
        self.put(
            "hookproof.toml",
            "[[case]]\nname = 'a'\nevent = 'SessionStart'\nexpect.model_gets = '1'\n",
        );
        let output = self.hookproof(&self.project.root, &["test"]);
        assert!(!output.text().contains("loads no"), "{}", output.text());
        output.status.success()
    }
}

fn expose_opens_a_path_to_each_command(machine: &Machine) {
    let (root, rules) = (&machine.project.root, machine.put("~/notes/rules", "Use tabs.\n"));
    machine.put(SETTINGS, &settings("SessionStart", "cat ~/notes/rules"));
    machine.put(
        "hookproof.toml",
        "[[case]]\nname = 'a'\nevent = 'SessionStart'\nexpect.model_gets = 'tabs'\n",
    );
    let flags = ["--expose", rules.to_str().unwrap()];

    assert!(!machine.check(root, &[]).0);
    machine.works(root, &flags);
    machine.hookproof(root, &["test"]).ends(1);
    machine.hookproof(root, &["test", flags[0], flags[1]]).ends(0);
    assert_eq!(machine.run(&[], "cat ~/notes/rules")["stdout"], "");
    assert_eq!(machine.run(&flags, "cat ~/notes/rules")["stdout"], "Use tabs.\n");

    let home = machine.project.home.to_str().unwrap();
    machine.hookproof(root, &["check", "--expose", home]).ends(2).says("holds your home");
    machine.hookproof(root, &["check", "--expose", "absent"]).ends(2).says("cannot expose");
}

fn only_the_users_config_can_expose(machine: &Machine) {
    let config = "version = 1\nexpose = ['~/notes', '~/on-another-machine']\n";
    machine.put("~/notes/rules", DECOY);
    machine.put(".config/hookproof/config.toml", config);
    let mut moved = hookproof(&machine.project.root);
    machine.enter(&mut moved).env("XDG_CONFIG_HOME", machine.at(".config"));
    let output =
        moved.args(["run", "--event", "Stop", "--", "cat ~/notes/rules"]).output().unwrap();
    assert!(!output.ends(0).text().contains(DECOY));
    assert!(!machine.can_read(SETTINGS, "~/notes/rules"));

    machine.put("~/.config/hookproof/config.toml", config);
    assert!(machine.can_read(SETTINGS, "~/notes/rules"));
}

fn a_bad_user_config_is_named() {
    for (config, cause) in [
        ("version = 2", "version 2"),
        ("expose = ['notes']", "start it with / or ~/"),
        ("exposed = []", "unknown field"),
    ] {
        let project = Project::new().with("~/.config/hookproof/config.toml", config);
        let mut check = hookproof(&project.root);
        check.arg("check").env("HOME", &project.home).env_remove("XDG_CONFIG_HOME");
        check.output().unwrap().ends(2).says("hookproof/config.toml").says(cause);
    }
}

fn without_a_temp_directory_nothing_passes() {
    let project = Project::new().with(SETTINGS, settings("SessionStart", "echo Use tabs."));
    for (command, status) in [("check", 2), ("doctor", 0)] {
        let output = hookproof(&project.root).arg(command).env("TMPDIR", "/nonexistent").output();
        output.unwrap().ends(status).says("set TMPDIR");
    }
}

fn links_into_dotfiles_open_scripts_only(machine: &Machine) {
    let root = &machine.project.root;
    machine.put("~/.dotfiles/claude/hooks/greet.sh", "#!/bin/sh\n. \"$(dirname \"$0\")/words\"\n");
    machine.put("~/.dotfiles/claude/hooks/words", "echo Use tabs.\n");
    machine.put("~/.dotfiles/claude/token", DECOY);
    machine.link(".claude/shared", "~/.dotfiles/claude");
    let command = "\"$CLAUDE_PROJECT_DIR\"/.claude/shared/hooks/greet.sh";
    machine.put(SETTINGS, &settings("SessionStart", command));
    machine.works(root, &[]);
    assert!(!machine.can_read(SETTINGS, ".claude/shared/token"));

    // The whole folder may be a link too.
    fs::remove_dir_all(machine.at(".claude")).unwrap();
    machine.link(".claude", "~/.dotfiles/claude");
    machine.put(SETTINGS, &settings("SessionStart", &command.replace("shared/", "")));
    machine.works(root, &[]);
    assert!(!machine.can_read(SETTINGS, ".claude/token"));

    // The user's own links may lead anywhere.
    fs::remove_dir_all(machine.at(".claude")).unwrap();
    machine.put("~/setup/greet", GREETING);
    machine.link("~/.claude/scripts", "~/setup");
    machine.put("~/.claude/settings.json", &settings("SessionStart", "~/.claude/scripts/greet"));
    machine.works(root, &["--user"]);
}

fn other_links_open_nothing(machine: &Machine) {
    let script = format!("#!/bin/sh\necho {DECOY}\n");
    for (index, target) in ["~/.ssh", "~/work/hooks", "~/"].into_iter().enumerate() {
        machine.put(&format!("{target}/file").replace("//", "/"), &script);
        machine.link(&format!(".claude/link{index}"), target);
        assert!(!machine.can_read(SETTINGS, &format!(".claude/link{index}/file")), "{target}");
    }

    fs::remove_dir_all(machine.at(".claude")).unwrap();
    machine.put("~/dotfiles/hooks/file", &script);
    machine.put(".claude-plugin/plugin.json", r#"{"name": "plugin"}"#);
    machine.link("hooks/link", "~/dotfiles/hooks");
    assert!(!machine.can_read("hooks/hooks.json", "hooks/link/file"));
}

fn a_package_and_a_worktree_see_their_root(machine: &Machine) {
    let config = settings("SessionStart", "\"$(git rev-parse --show-toplevel)\"/tools/greet");
    machine.put("tools/greet", GREETING);
    machine.put(&format!("apps/web/{SETTINGS}"), &config);
    machine.prepare(&format!("{START}; git worktree add -q ../tree"));
    for package in ["apps/web", "../tree/apps/web"] {
        machine.works(&machine.at(package), &[]);
        machine.works(&machine.at(package), &["--trusted"]);
    }
}

fn settings_of_tools_come_without_secrets(machine: &Machine) {
    let address = format!("https://me:{DECOY}@own.invalid/");
    let files = [
        ("~/.cargo/config.toml", format!("[registries.a]\nindex = '{address}'\ntoken = '{DECOY}'")),
        ("~/.config/mise/config.toml", format!("env.A = '{DECOY}'\nplugins.a = '{address}'")),
        ("~/.config/uv/uv.toml", format!("[[index]]\nurl = '{address}'")),
        ("~/.gitconfig", format!("[user]\nemail = a@own.invalid\n[http]\nextraHeader = {DECOY}")),
        ("~/.npmrc", format!("registry={address}\n//own.invalid/:_authToken={DECOY}")),
    ];
    for (path, text) in &files {
        machine.put(path, text);
        let report = machine.run(&[], &format!("cat {path}"));
        let seen = report["stdout"].as_str().unwrap();
        assert!(seen.contains("own.invalid") && !seen.contains(DECOY), "{report:#}");
    }
}

fn cargo_finds_its_warm_cache(machine: &Machine) {
    let manifest =
        |name: &str| format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2021'\n");
    machine.put("~/origin/Cargo.toml", &manifest("words"));
    machine.put("~/origin/src/lib.rs", "pub const ADVICE: &str = \"Use tabs.\";");
    let dependency =
        format!("[dependencies]\nwords.git = 'file://{}'", machine.at("~/origin").display());
    machine.put("Cargo.toml", &(manifest("app") + &dependency));
    machine.put("src/main.rs", "fn main() { println!(\"{}\", words::ADVICE); }");
    machine.prepare(&format!("(cd ~/origin; {START}); cargo build; rm -rf ~/origin"));
    let line = "touch src/main.rs; cargo run 2> log; grep -c 'Compiling words' log || true";
    machine.prints(line, "Use tabs.\n0\n");
}

/// Serves a directory on loopback until it is dropped.
struct Server {
    process: Child,
    address: String,
}

impl Server {
    fn start(directory: &Path) -> Self {
        let mut python = Command::new("python3");
        python.args(["-um", "http.server", "--bind", "127.0.0.1", "0"]).current_dir(directory);
        let mut process = python.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        Self { process, address: line.split(['(', ')']).nth(1).unwrap().into() }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

/// Has `manager` install a package from a server that is gone afterwards.
fn install_node_package(machine: &Machine, manager: &str) {
    machine.put(
        "~/origin/package/package.json",
        r#"{"name":"greet","version":"1.0.0","bin":"greet"}"#,
    );
    machine.put("~/origin/package/greet", "#!/usr/bin/env node\nconsole.log('Use tabs.')\n");
    machine.put("package.json", "{}");
    let server = Server::start(&machine.at("~/origin"));
    machine.put(
        "~/.npmrc",
        &format!("registry={}\naudit=false\nupdate-notifier=false", server.address),
    );
    let pack = "cd ~/origin; tar -czf greet.tgz package; shasum greet.tgz | head -c 40 > sum";
    machine.prepare(pack);
    let sum = fs::read_to_string(machine.at("~/origin/sum")).unwrap();
    let dist = json!({"tarball": format!("{}greet.tgz", server.address), "shasum": sum});
    let version =
        json!({"name": "greet", "version": "1.0.0", "bin": {"greet": "greet"}, "dist": dist});
    let listing =
        json!({"name": "greet", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": version}});
    machine.put("~/origin/greet", &listing.to_string());
    machine.prepare(&format!("{manager} add greet"));
}

fn npm_finds_its_warm_cache(machine: &Machine) {
    install_node_package(machine, "npm");
    machine.prints("npm ci --silent && npx greet", "Use tabs.\n");
}

fn pnpm_finds_its_warm_cache(machine: &Machine) {
    install_node_package(machine, "pnpm");
    let line = "pnpm install --silent && rm -r node_modules && pnpm install >&2 && pnpm greet";
    machine.prints(line, "Use tabs.\n");
}

fn uv_finds_its_warm_cache(machine: &Machine) {
    let about = "~/origin/words-1.dist-info";
    machine.put("~/origin/words.py", "ADVICE = 'Use tabs.'\n");
    machine.put(&format!("{about}/METADATA"), "Metadata-Version: 2.1\nName: words\nVersion: 1\n");
    machine.put(
        &format!("{about}/WHEEL"),
        "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    );
    machine.put(&format!("{about}/RECORD"), "");
    machine.put(
        "hook.py",
        "# /// script\n# dependencies = ['words']\n# ///\nimport words\nprint(words.ADVICE)\n",
    );
    let server = Server::start(&machine.at("~/origin"));
    let index = format!("[[index]]\nurl = '{}simple'\ndefault = true", server.address);
    machine.put("~/.config/uv/uv.toml", &index);
    machine.prepare(
        "(cd ~/origin; mkdir -p simple/words
          python3 -m zipfile -c simple/words/words-1-py3-none-any.whl words.py words-1.dist-info)
         uv run --no-python-downloads hook.py",
    );
    drop(server);
    machine.prints("uv run hook.py", "Use tabs.\n");
}

fn the_shims_of_mise_work(machine: &Machine) {
    for version in ["20.0.0", "22.0.0"] {
        let program = format!("~/.local/share/mise/installs/node/{version}/bin/greet");
        machine.put(&program, &format!("#!/bin/sh\necho {version}\n"));
    }
    machine.put("~/.config/mise/config.toml", "[tools]\nnode = '20.0.0'\n");
    machine.prepare("MISE_OFFLINE=1 mise reshim");
    machine.prints("greet", "20.0.0\n");
    machine.put("mise.toml", "[tools]\nnode = '22.0.0'\n[env]\nSTYLE = 'tabs'\n");
    machine.prints("greet", "22.0.0\n");
}

fn a_trusted_check_leaves_the_project_as_it_was() {
    let files = ["src/objects/a.py", "node_modules/a/a.js", "target/debug/a", ".venv/lib/a.py"];
    let tidy = format!(
        "cd \"$CLAUDE_PROJECT_DIR\" && sed -i.old 's/ *$//' {} && git add -A && echo Tidied.",
        files.join(" ")
    );
    let project = Project::of(&files.map(|path| (path, "x = 1   \n")))
        .with(SETTINGS, settings("SessionStart", &tidy));
    project.shell(START).output().unwrap().ends(0);
    let before = project.state();
    assert_eq!(project.check(&["--trusted"])["hooks"][0]["status"], "works");
    assert!(project.state() == before);
}
