//! Where the workspace is, and how to call cargo in it.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};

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

/// Builds one binary of the workspace for release and returns its path.
///
/// It lies beside this program, which is a release build whenever it measures.
pub(crate) fn release_binary(package: &str, name: &str) -> anyhow::Result<PathBuf> {
    run(cargo().args(["build", "--quiet", "--release", "--package", package, "--bin", name]))?;
    Ok(std::env::current_exe()?.with_file_name(name))
}
