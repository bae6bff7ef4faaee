//! Which trials there are, which of them this machine can run, and the process that each gets.

mod allocation;
mod calls;
mod copies;
mod files;
mod ladder;
mod lifetime;
mod manual;
mod network;
mod oversight;
mod process;
mod secrets;
mod surroundings;
mod world;

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitCode};

use libtest_mimic::{Arguments, Failed, Trial};
use nix::unistd::{Uid, User, geteuid};
use run_script::Rung;

use self::world::{NOBODY, SEARCH_PATH, SECRET, World};

/// Tells a child process which trial it is.
const TRIAL: &str = "RUN_SCRIPT_TRIAL";

/// The ways in which a check is run; `None` is unconfined.
type Rungs = &'static [Option<Rung>];
const CONFINED: Rungs = &[Some(Rung::Namespaces), Some(Rung::Landlock)];
const EVERYWHERE: Rungs = &[None, Some(Rung::Namespaces), Some(Rung::Landlock)];
const UNCONFINED: Rungs = &[None];
const COPYING: Rungs = &[None, Some(Rung::Landlock)];
const NAMESPACES: Rungs = &[Some(Rung::Namespaces)];
const LANDLOCK: Rungs = &[Some(Rung::Landlock)];

#[derive(Clone, Copy)]
struct Check {
    name: &'static str,
    run: fn(&World),
    rungs: Rungs,
    /// Programs, `own-network`, or `root`, which also gives the trial its own mounts.
    needs: &'static [&'static str],
}

macro_rules! checks {
    ($($rungs:ident $name:ident $($need:literal)*;)*) => {
        pub(super) const CHECKS: &[super::Check] = &[$(super::Check {
            name: stringify!($name), run: $name, rungs: super::$rungs, needs: &[$($need),*]
        }),*];
    };
}
use checks;

/// A check, on one backend, as one user.
#[derive(Clone, Copy)]
struct Case {
    check: Check,
    rung: Option<Rung>,
    as_root: bool,
}

impl Case {
    fn all() -> impl Iterator<Item = Self> {
        let modules = [
            allocation::CHECKS,
            calls::CHECKS,
            copies::CHECKS,
            files::CHECKS,
            ladder::CHECKS,
            lifetime::CHECKS,
            manual::CHECKS,
            network::CHECKS,
            oversight::CHECKS,
            process::CHECKS,
            secrets::CHECKS,
            surroundings::CHECKS,
        ];
        modules.into_iter().flatten().flat_map(|&check| {
            let users: &[bool] =
                if check.needs.contains(&"root") { &[true] } else { &[true, false] };
            check.rungs.iter().flat_map(move |&rung| {
                users.iter().map(move |&as_root| Self { check, rung, as_root })
            })
        })
    }

    fn name(&self) -> String {
        let user = if self.as_root { "root" } else { "user" };
        format!("{}::{user}::{}", self.rung.map_or("unconfined", Rung::name), self.check.name)
    }

    fn run_in_child(&self) -> Result<(), Failed> {
        let yard = tempfile::Builder::new().prefix("run-script-").tempdir_in("/tmp")?;
        let home = yard.path().join("home");
        let output = Command::new(std::env::current_exe()?)
            .env_clear()
            .env(TRIAL, self.name())
            .env("PATH", format!("{}/tools/bin:{SEARCH_PATH}", home.display()))
            .env("HOME", home)
            .env("TMPDIR", yard.path().join("tmp"))
            .env("DECOY_TOKEN", SECRET)
            .current_dir(yard.path())
            .output()?;
        if output.status.success() {
            Ok(())
        } else {
            Err(String::from_utf8_lossy(&output.stderr).into())
        }
    }
}

/// What the machine offers, found without the code under test, so that a broken backend fails its
/// trials instead of skipping them.
struct Machine {
    namespaces_for_us: bool,
    namespaces_for_user: bool,
    landlock: bool,
}

impl Machine {
    fn probe() -> Self {
        let unshares = |user: Option<u32>| {
            let mut unshare = Command::new("unshare");
            unshare.args(["--map-root-user", "--net", "--pid", "--fork", "--mount-proc", "true"]);
            if let Some(id) = user {
                unshare.uid(id).gid(id);
            }
            unshare.output().is_ok_and(|output| output.status.success())
        };
        Self {
            namespaces_for_us: unshares(None),
            namespaces_for_user: unshares(geteuid().is_root().then_some(NOBODY)),
            landlock: has_landlock(),
        }
    }

    fn can_run(&self, case: &Case) -> bool {
        let has_rung = match case.rung {
            Some(Rung::Namespaces) if case.as_root => self.namespaces_for_us,
            Some(Rung::Namespaces) => self.namespaces_for_user,
            Some(_) => self.landlock,
            None => true,
        };
        let has_user = if case.as_root {
            geteuid().is_root()
        } else {
            !geteuid().is_root() || matches!(User::from_uid(Uid::from_raw(NOBODY)), Ok(Some(_)))
        };
        let has = |need: &&str| match *need {
            "own-network" | "root" => self.namespaces_for_us,
            program => SEARCH_PATH.split(':').any(|bin| Path::new(bin).join(program).exists()),
        };
        has_rung && has_user && case.check.needs.iter().all(has)
    }
}

fn has_landlock() -> bool {
    use landlock::{AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr};
    let ruleset = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    ruleset.handle_access(AccessFs::Truncate).is_ok()
}

pub(crate) fn main() -> ExitCode {
    if let Ok(name) = std::env::var(TRIAL) {
        let case = Case::all().find(|case| case.name() == name).expect("the trial exists");
        let world = World::enter(case.rung, case.as_root, case.check.needs);
        allocation::forbid_in_children(|| (case.check.run)(&world));
        return ExitCode::SUCCESS;
    }
    let machine = Machine::probe();
    let trials = Case::all().map(|case| {
        Trial::test(case.name(), move || case.run_in_child())
            .with_ignored_flag(!machine.can_run(&case))
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}
