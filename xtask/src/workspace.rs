//! Where the workspace is, and how to call cargo in it.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use serde::Deserialize;

/// The root of the checkout.
pub(crate) fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the workspace")
}

/// A cargo command that runs in the root.
pub(crate) fn cargo() -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(root());
    cargo
}

/// Runs `command` on our own streams, and fails if it does.
pub(crate) fn run(command: &mut Command) -> anyhow::Result<()> {
    let status = command.status().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(status.success(), "{command:?} ended with {status}");
    Ok(())
}

/// Runs `command` and returns what it printed, or fails if it does.
pub(crate) fn stdout(command: &mut Command) -> anyhow::Result<String> {
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot start {command:?}"))?;
    ensure!(output.status.success(), "{command:?} ended with {}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

/// What we read of a package in `cargo metadata`.
#[derive(Debug, Deserialize)]
pub(crate) struct Package {
    pub(crate) name: String,
    pub(crate) version: String,
    pub(crate) license: Option<String>,
    pub(crate) manifest_path: PathBuf,
    /// The registries that it is limited to.
    publish: Option<Vec<String>>,
}

/// The packages that `cargo metadata` lists when it is given `flag`.
pub(crate) fn packages(flag: &str) -> anyhow::Result<Vec<Package>> {
    #[derive(Deserialize)]
    struct Metadata {
        packages: Vec<Package>,
    }
    let json = stdout(cargo().args(["metadata", "--quiet", "--format-version=1", flag]))?;
    Ok(serde_json::from_str::<Metadata>(&json)?.packages)
}

/// The members of the workspace that are released.
pub(crate) fn published() -> anyhow::Result<Vec<Package>> {
    Ok(packages("--no-deps")?.into_iter().filter(|package| package.publish.is_none()).collect())
}

/// Builds one binary of the workspace for release and returns its path.
pub(crate) fn release_binary(package: &str, name: &str) -> anyhow::Result<PathBuf> {
    run(cargo().args(["build", "--quiet", "--release", "--package", package, "--bin", name]))?;
    let profile_folder = std::env::current_exe()?.with_file_name("");
    Ok(profile_folder.with_file_name("release").join(name))
}
