//! The crates as they would be published.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::ensure;

use super::{Scratch, target_directory};
use crate::dependencies;
use crate::workspace::{self, run};

fn cargo(scratch: &Scratch, directory: &Path) -> Command {
    scratch.command(env!("CARGO"), directory)
}

pub(super) fn install(scratch: &Scratch) -> anyhow::Result<()> {
    unpack(scratch)?;
    let package = scratch.join("hookproof");
    // The packaged lock file expects our other crates from a registry. The rest stays pinned.
    run(cargo(scratch, &package).args(["update", "--quiet", "--workspace"]))?;
    run(cargo(scratch, &package).args(["install", "--locked", "--path", "."]))
}

pub(super) fn depend_on_delivery(scratch: &Scratch) -> anyhow::Result<()> {
    unpack(scratch)?;
    run(cargo(scratch, &scratch.join("")).args(["new", "--quiet", "--lib", "--vcs=none", "user"]))?;
    let user = || cargo(scratch, &scratch.join("user"));
    run(user().args(["add", "--quiet", "--path", "../hookproof-hook-delivery"]))?;
    let tree = ["tree", "--quiet", "--edges=normal,no-proc-macro", "--target=all", "--prefix=none"];
    let tree = workspace::stdout(user().args(tree))?;
    let linked = tree.lines().skip(1).filter_map(|line| line.split(' ').next()).collect();
    dependencies::ensure_free_of_io(&linked)
}

/// Unpacks each of our packages in `scratch`, where it stands in for the published one.
fn unpack(scratch: &Scratch) -> anyhow::Result<()> {
    let package = ["package", "--quiet", "--workspace", "--no-verify", "--allow-dirty"];
    run(cargo(scratch, workspace::root()).args(package))?;
    let mut patches = vec!["[patch.crates-io]".to_owned()];
    for workspace::Package { name, version, .. } in workspace::published()? {
        let directory = scratch.join(&name);
        fs::create_dir(&directory)?;
        let archive = target_directory().join(format!("package/{name}-{version}.crate"));
        run(Command::new("tar")
            .current_dir(&directory)
            .args(["--touch", "--strip-components=1", "-xzf"])
            .arg(archive))?;
        for file in ["README.md", "LICENSE-APACHE", "LICENSE-MIT"] {
            ensure!(directory.join(file).is_file(), "the package {name} has no {file}");
        }
        patches.push(format!("{name}.path = {name:?}"));
    }
    fs::create_dir(scratch.join(".cargo"))?;
    Ok(fs::write(scratch.join(".cargo/config.toml"), patches.join("\n"))?)
}
