//! Installs hookproof in each way that a user can, and has each copy check a project.
//!
//! The commands come from `docs/install.md`, so that the page cannot go stale.

mod action;
mod packages;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::Instant;

use anyhow::{Context, ensure};
use clap::ValueEnum;

use crate::workspace::{self, run};

const MANUAL: &str = include_str!("../../../docs/install.md");

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The routes to try [default: all]
    routes: Vec<Route>,
}

/// In the order that lets them share a build.
///
/// Cargo takes a build of the workspace for that of any copy whose files are no newer. The first
/// route has cargo check the commit out, the second builds it, and the next seven use that build.
#[derive(Debug, Clone, Copy, ValueEnum)]
enum Route {
    /// New crates that depend on one library each
    Library,
    /// The pre-commit hooks, which see only what is committed
    PreCommit,
    /// `cargo install --git`, which also sees only what is committed
    Git,
    /// `pip install` of the wheel; needs `maturin` and Python's `venv`
    Wheel,
    /// `pipx install` in the checkout
    Pipx,
    /// `uv tool install` in the checkout
    Uv,
    /// `cargo install` in the checkout
    Checkout,
    /// The steps of the GitHub Action, without a runner
    Action,
    /// `cargo install` of hook-relay in the checkout
    Relay,
    /// `cargo install` from the packaged crates
    Crates,
}

/// The files that a route builds our crates from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Sources {
    Commit,
    ChangedCheckout,
    Packages,
}

impl Args {
    pub(crate) fn execute(self) -> anyhow::Result<()> {
        let routes = if self.routes.is_empty() { Route::value_variants() } else { &self.routes };
        let mut status = Command::new("git");
        status.current_dir(workspace::root()).args(["status", "--porcelain"]);
        let is_changed = !workspace::stdout(&mut status)?.is_empty();
        let mut built = None;
        for route in routes {
            let (scratch, start) = (Scratch::new()?, Instant::now());
            let sources = route.sources(is_changed);
            if built.replace(sources) != Some(sources) {
                forget_own_crates(&scratch)?;
            }
            route.follow(&scratch).with_context(|| format!("the route {route:?} failed"))?;
            println!("{route:?}: works ({} s)", start.elapsed().as_secs());
        }
        Ok(())
    }
}

impl Route {
    fn sources(self, is_checkout_changed: bool) -> Sources {
        match self {
            Self::Library | Self::Crates => Sources::Packages,
            Self::PreCommit | Self::Git => Sources::Commit,
            _ if is_checkout_changed => Sources::ChangedCheckout,
            _ => Sources::Commit,
        }
    }

    fn follow(self, scratch: &Scratch) -> anyhow::Result<()> {
        match self {
            Self::Library => {
                packages::depend_on_delivery(scratch)?;
                return depend_on_host(scratch);
            }
            Self::Action => return shows_lost_text(&action::run_on_shop(scratch)?),
            Self::PreCommit => return shows_lost_text(&run_pre_commit(scratch)?),
            Self::Relay => return pass_a_message(scratch),
            Self::Checkout => scratch.follow("cargo install --locked --path crates/hookproof")?,
            Self::Git => scratch.follow("cargo install --locked --git REPOSITORY hookproof")?,
            Self::Pipx => scratch.follow("pipx install .")?,
            Self::Uv => scratch.follow("uv tool install .")?,
            Self::Crates => packages::install(scratch)?,
            Self::Wheel => install_from_wheel(scratch)?,
        }
        let mut check = Command::new(scratch.join("bin/hookproof"));
        shows_lost_text(&check.current_dir(scratch.join("shop")).arg("check").output()?)
    }
}

/// A directory outside the checkout, with a copy of the example. Programs are installed in `bin`.
struct Scratch(tempfile::TempDir);

impl Scratch {
    fn new() -> anyhow::Result<Self> {
        let (scratch, shop) = (Self(tempfile::tempdir()?), workspace::root().join("examples/shop"));
        run(Command::new("cp").arg("-R").arg(shop).arg(scratch.join("shop")))?;
        Ok(scratch)
    }

    fn join(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    /// A command that starts in `directory`, and installs nothing outside the scratch directory.
    fn command(&self, program: &str, directory: &Path) -> Command {
        let places = [
            ("CARGO_INSTALL_ROOT", ""),
            ("PIPX_BIN_DIR", "bin"),
            ("PIPX_HOME", "pipx"),
            ("PIPX_MAN_DIR", "man"),
            ("PRE_COMMIT_HOME", "pre-commit"),
            ("UV_CACHE_DIR", "uv-cache"),
            ("UV_TOOL_BIN_DIR", "bin"),
            ("UV_TOOL_DIR", "uv"),
        ];
        let mut command = Command::new(program);
        command
            .current_dir(directory)
            .envs(places.map(|(variable, path)| (variable, self.join(path))))
            .env("CARGO_TARGET_DIR", target_directory())
            .env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0");
        command
    }

    /// Runs `line` in the checkout, provided that the manual has it.
    fn follow(&self, line: &str) -> anyhow::Result<()> {
        ensure!(MANUAL.contains(&format!("`{line}`")), "the manual does not say `{line}`");
        run(self.command("sh", workspace::root()).args(["-c", &with_repository(line)]))
    }
}

/// All routes build here, with the same settings, so that the dependencies are compiled once.
fn target_directory() -> PathBuf {
    workspace::root().join("target/install-check")
}

/// Cargo would take our crates as they were built from other sources, and not read this route's.
fn forget_own_crates(scratch: &Scratch) -> anyhow::Result<()> {
    let own = workspace::published()?.into_iter().map(|it| format!("--package={}", it.name));
    let mut cargo = scratch.command(env!("CARGO"), workspace::root());
    run(cargo.args(["clean", "--quiet", "--release"]).args(own))
}

fn with_repository(text: &str) -> String {
    text.replace("REPOSITORY", &format!("file://{}", workspace::root().display()))
}

/// Only a run shows that a hook's text is lost, so this finding needs all of the program.
fn shows_lost_text(check: &Output) -> anyhow::Result<()> {
    let is_found = String::from_utf8_lossy(&check.stdout).contains("stderr-at-exit-0");
    ensure!(is_found && check.status.code() == Some(1), "the lost text was not found: {check:?}");
    Ok(())
}

/// Adds the dependency as the guide to hosting says, and sees that cargo can resolve it.
fn depend_on_host(scratch: &Scratch) -> anyhow::Result<()> {
    const LINE: &str = "cargo add hookproof-hook-host --git REPOSITORY";
    ensure!(include_str!("../../../docs/hosting.md").contains(LINE), "the guide lacks `{LINE}`");
    let script = format!("cargo new --quiet --vcs=none agent && cd agent && {LINE} && cargo fetch");
    run(scratch.command("sh", &scratch.join("")).args(["-c", &with_repository(&script)]))
}

fn install_from_wheel(scratch: &Scratch) -> anyhow::Result<()> {
    let wheels = target_directory().join("wheels");
    if wheels.exists() {
        fs::remove_dir_all(&wheels)?;
    }
    scratch.follow("maturin build --release")?;
    run(Command::new("python3").args(["-m", "venv"]).arg(scratch.join("")))?;
    let mut pip = Command::new(scratch.join("bin/pip"));
    run(pip.args(["install", "--quiet", "--no-index", "hookproof", "--find-links"]).arg(wheels))
}

fn run_pre_commit(scratch: &Scratch) -> anyhow::Result<Output> {
    let mut blocks = MANUAL.split("```").filter_map(|block| block.strip_prefix("yaml\n"));
    let config = blocks.find(|it| it.starts_with("repos:")).context("the manual has no config")?;
    let mut git = scratch.command("git", workspace::root());
    let commit = workspace::stdout(git.args(["rev-parse", "HEAD"]))?;
    let shop = scratch.join("shop");
    let config = with_repository(config).replace("COMMIT", commit.trim());
    fs::write(shop.join(".pre-commit-config.yaml"), config)?;
    run(scratch.command("sh", &shop).args(["-c", "git init --quiet && git add --all"]))?;
    Ok(scratch.command("pre-commit", &shop).args(["run", "hookproof-check"]).output()?)
}

fn pass_a_message(scratch: &Scratch) -> anyhow::Result<()> {
    scratch.follow("cargo install --locked --path crates/hook-relay")?;
    let relay = |arguments: &[&str]| {
        let mut relay = Command::new(scratch.join("bin/hook-relay"));
        workspace::stdout(relay.env("HOOK_RELAY_STORE", scratch.join("relay.db")).args(arguments))
    };
    relay(&["send", "--name=ann", "--to=bob", "Hello."])?;
    ensure!(relay(&["inbox", "--name=bob"])?.contains("Hello."), "the message did not arrive");
    Ok(())
}
