//! `cargo xtask record`, as the manual shows it. It is reported as ignored unless `HOOKPROOF_CODEX`
//! names the harness and this machine can confine it.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use hookproof_tests::manual;
use libtest_mimic::{Arguments, Failed, Trial};
use run_script::Rung;

fn main() -> std::process::ExitCode {
    let can_run = std::env::var_os("HOOKPROOF_CODEX").is_some()
        && run_script::confinement_support().rung == Some(Rung::Namespaces);
    let trial = Trial::test("the_page_on_harness_versions_works", follow_the_page);
    libtest_mimic::run(&Arguments::from_args(), vec![trial.with_ignored_flag(!can_run)]).exit_code()
}

/// The page is followed outside the workspace, where cargo does not know the alias.
fn follow_the_page() -> Result<(), Failed> {
    let programs = tempfile::tempdir()?;
    let cargo = programs.path().join("cargo");
    fs::write(&cargo, "#!/bin/sh\n[ \"$1\" = xtask ] && shift && exec \"$XTASK\" \"$@\"\n")?;
    fs::set_permissions(&cargo, fs::Permissions::from_mode(0o755))?;
    let page = include_str!("../../docs/harness-versions.md");
    manual::follow(page, &cargo.to_string_lossy(), |shell, _| {
        shell.env("XTASK", env!("CARGO_BIN_EXE_xtask"));
    });
    Ok(())
}
