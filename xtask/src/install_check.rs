//! Installs hookproof in each way that a user can, and has each copy check a project.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};
use clap::ValueEnum;
use serde_json::Value;

use crate::dependencies;
use crate::workspace::{self, run};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The routes to try [default: all]
    routes: Vec<Route>,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum Route {
    /// A new crate that depends on hook-delivery alone
    Library,
    /// `cargo install` from the packaged crates
    Crates,
    /// `cargo install --git`, which sees only what is committed
    Git,
    /// `pip install` of the wheel; needs `maturin` and Python's `venv`
    Wheel,
}

impl Args {
    pub(crate) fn execute(self) -> anyhow::Result<()> {
        let routes = if self.routes.is_empty() { Route::value_variants() } else { &self.routes };
        for route in routes {
            let scratch = tempfile::tempdir()?;
            let seen = route.follow(scratch.path()).with_context(|| format!("{route:?} failed"))?;
            println!("{route:?}: {seen}");
        }
        Ok(())
    }
}

impl Route {
    /// Says what was seen to work. `scratch` is empty and outside the checkout.
    fn follow(self, scratch: &Path) -> anyhow::Result<String> {
        match self {
            Self::Library => return depend_on_delivery(scratch),
            Self::Crates => install_from_crates(scratch)?,
            Self::Git => install_from_git(scratch)?,
            Self::Wheel => install_from_wheel(scratch)?,
        }
        check_the_shop(scratch)
    }
}

/// All routes build here, with the same settings, so that the dependencies are compiled once.
fn target_directory() -> PathBuf {
    workspace::root().join("target/install-check")
}

fn builder(program: &str, directory: &Path) -> Command {
    let mut command = Command::new(program);
    command
        .current_dir(directory)
        .env("CARGO_TARGET_DIR", target_directory())
        .env("CARGO_INCREMENTAL", "0")
        // A package does not carry the profiles of the workspace.
        .env("CARGO_PROFILE_DEV_DEBUG", "0");
    command
}

fn cargo(directory: &Path) -> Command {
    builder(env!("CARGO"), directory)
}

fn cargo_install(scratch: &Path) -> Command {
    let mut install = cargo(scratch);
    install.args(["install", "--debug", "--locked", "--root"]).arg(scratch);
    install
}

fn install_from_git(scratch: &Path) -> anyhow::Result<()> {
    let url = format!("file://{}", workspace::root().display());
    run(cargo_install(scratch).args(["--git", &url, "hookproof"]))
}

fn install_from_crates(scratch: &Path) -> anyhow::Result<()> {
    unpack_crates(scratch)?;
    let package = scratch.join("hookproof");
    // The packaged lock file expects our other crates from a registry. The rest stays pinned.
    run(cargo(&package).args(["update", "--quiet", "--workspace"]))?;
    run(cargo_install(scratch).arg("--path").arg(package))
}

fn install_from_wheel(scratch: &Path) -> anyhow::Result<()> {
    let wheels = scratch.join("wheels");
    run(builder("maturin", workspace::root()).args(["build", "--out"]).arg(&wheels))?;
    run(Command::new("python3").args(["-m", "venv"]).arg(scratch))?;
    run(Command::new(scratch.join("bin/pip"))
        .current_dir(scratch)
        .args(["install", "--quiet", "--no-index", "hookproof", "--find-links"])
        .arg(wheels))
}

/// Unpacks each of our packages in `scratch`, where it stands in for the published one.
fn unpack_crates(scratch: &Path) -> anyhow::Result<()> {
    let package = ["package", "--quiet", "--workspace", "--no-verify", "--allow-dirty"];
    run(cargo(workspace::root()).args(package))?;
    let mut patches = vec!["[patch.crates-io]".to_owned()];
    for workspace::Package { name, version, .. } in workspace::published()? {
        let directory = scratch.join(&name);
        fs::create_dir(&directory)?;
        let archive = target_directory().join(format!("package/{name}-{version}.crate"));
        run(Command::new("tar")
            .current_dir(&directory)
            .args(["--strip-components=1", "-xzf"])
            .arg(archive))?;
        for file in ["README.md", "LICENSE-APACHE", "LICENSE-MIT"] {
            ensure!(directory.join(file).is_file(), "the package {name} has no {file}");
        }
        patches.push(format!("{name}.path = {name:?}"));
    }
    fs::create_dir(scratch.join(".cargo"))?;
    Ok(fs::write(scratch.join(".cargo/config.toml"), patches.join("\n"))?)
}

fn depend_on_delivery(scratch: &Path) -> anyhow::Result<String> {
    unpack_crates(scratch)?;
    run(cargo(scratch).args(["new", "--quiet", "--lib", "--vcs=none", "user"]))?;
    let user = scratch.join("user");
    run(cargo(&user).args(["add", "--quiet", "--path", "../hookproof-hook-delivery"]))?;
    let tree = ["tree", "--quiet", "--edges=normal,no-proc-macro", "--target=all", "--prefix=none"];
    let tree = workspace::stdout(cargo(&user).args(tree))?;
    let linked = tree.lines().skip(1).filter_map(|line| line.split(' ').next()).collect();
    dependencies::ensure_free_of_io(&linked)?;
    Ok(format!("hook-delivery links {} crates, all on the list", linked.len()))
}

/// Only a run shows that a hook's text is lost, so this finding needs all of the program.
fn check_the_shop(scratch: &Path) -> anyhow::Result<String> {
    run(Command::new("cp").arg("-R").arg(workspace::root().join("examples/shop")).arg(scratch))?;
    let output = Command::new(scratch.join("bin/hookproof"))
        .current_dir(scratch.join("shop"))
        .args(["check", "--format=json"])
        .output()
        .context("cannot start the installed hookproof")?;
    ensure!(output.status.code() == Some(1), "`hookproof check` should exit with 1: {output:?}");
    let report: Value = serde_json::from_slice(&output.stdout)?;
    let findings = report["findings"].as_array().context("the report has no findings")?;
    let rules: Vec<_> = findings.iter().filter_map(|finding| finding["rule"].as_str()).collect();
    ensure!(rules.contains(&"stderr-at-exit-0"), "the lost text was not found: {report:#}");
    Ok(format!("the installed hookproof found {}", rules.join(", ")))
}
