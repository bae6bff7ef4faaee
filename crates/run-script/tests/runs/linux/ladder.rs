//! Which backend runs, and that nothing runs without one.

use std::process::Command;
use std::{env, fs};

use nix::mount::{MsFlags, mount};
use nix::sched::{CloneFlags, unshare};
use run_script::{Error, RunOptions, Rung, confinement_support, run_script};

use super::world::{UNDERSTUDY, World, succeed};

super::checks! {
    CONFINED the_environment_forces_a_rung;
    UNCONFINED without_a_rung_nothing_runs;
    NAMESPACES the_best_rung_is_the_default;
    LANDLOCK without_user_namespaces_landlock_takes_over "root";
    LANDLOCK a_full_temp_directory_is_named_as_the_cause "root";
}

/// Repeats the trial in a process that has each value for `HOOKPROOF_CONFINEMENT`, and tells
/// whether this is such a process.
fn with_choice(values: &[&str]) -> bool {
    if env::var_os(UNDERSTUDY).is_some() {
        return true;
    }
    for value in values {
        let mut trial = Command::new("/proc/self/exe");
        assert!(
            trial
                .env(UNDERSTUDY, "1")
                .env("HOOKPROOF_CONFINEMENT", value)
                .status()
                .unwrap()
                .success()
        );
    }
    false
}

fn untrusted(world: &World) -> RunOptions {
    RunOptions::new().project(&world.project).trusted(false)
}

fn rung_of_an_untrusted_run(world: &World) -> Option<Rung> {
    succeed("true", &untrusted(world)).confinement.map(|confinement| confinement.rung)
}

fn the_environment_forces_a_rung(world: &World) {
    if with_choice(&[world.rung.unwrap().name()]) {
        assert_eq!(confinement_support().rung, world.rung);
        assert_eq!(rung_of_an_untrusted_run(world), world.rung);
    }
}

fn without_a_rung_nothing_runs(world: &World) {
    if with_choice(&["none", "seatbelt", "landlok"]) {
        let refusal = run_script("touch ran", &untrusted(world)).unwrap_err();
        assert!(
            matches!(&refusal, Error::NoConfinement(support) if !support.unavailable.is_empty())
        );
        assert!(!world.project.join("ran").exists());
        assert_eq!(confinement_support().rung, None);
    }
}

fn the_best_rung_is_the_default(world: &World) {
    assert_eq!(confinement_support().to_string(), "namespaces: available");
    assert_eq!(rung_of_an_untrusted_run(world), Some(Rung::Namespaces));
}

fn without_user_namespaces_landlock_takes_over(world: &World) {
    // The limit belongs to the user namespace that is made here, so the machine's own stays.
    unshare(CloneFlags::CLONE_NEWUSER).unwrap();
    for (file, content) in [("setgroups", "deny"), ("uid_map", "0 0 1"), ("gid_map", "0 0 1")] {
        fs::write(format!("/proc/self/{file}"), content).unwrap();
    }
    fs::write("/proc/sys/user/max_user_namespaces", "0").unwrap();

    assert_eq!(rung_of_an_untrusted_run(world), Some(Rung::Landlock));
    let support = confinement_support();
    assert_eq!(support.rung, Some(Rung::Landlock));
    assert!(support.unavailable[0].reason.starts_with("cannot create namespaces"), "{support}");
    assert!(support.unavailable[0].remedy.contains("user.max_user_namespaces"), "{support}");
    let forced = run_script("touch ran", &untrusted(world).rung(Rung::Namespaces));
    assert!(matches!(forced, Err(Error::NoConfinement(_))) && !world.project.join("ran").exists());
}

fn a_full_temp_directory_is_named_as_the_cause(world: &World) {
    if env::var_os(UNDERSTUDY).is_none() {
        let temp = world.yard.join("tmp");
        mount(Some("tmpfs"), &temp, Some("tmpfs"), MsFlags::empty(), Some("size=1m")).unwrap();
    }
    if with_choice(&["landlock"]) {
        let refusal = confinement_support().unavailable.last().unwrap();
        assert!(refusal.is_temporary && refusal.remedy.starts_with("make room"), "{refusal}");
    }
}
