//! The relay as its users meet it: the binary, on real stores, with real clients.

mod install;
mod live;
mod mcp;
mod nats;
mod samples;
mod sessions;
mod soak;
mod sqlite;
mod stores;
mod support;
#[path = "../../../../xtask/src/codegen/surface.rs"]
mod surface;
mod usage;

use libtest_mimic::{Arguments, Trial};

use crate::support::{Mesh, NatsServer};

/// Pairs each of the functions with its full name.
macro_rules! cases {
    ($($test:ident),* $(,)?) => {
        vec![$((concat!(module_path!(), "::", stringify!($test)), $test as _)),*]
    };
}
pub(crate) use cases;

/// Tests that set up what they need.
type Cases = Vec<(&'static str, fn())>;

/// Tests that must pass on every store.
type StoreCases = Vec<(&'static str, fn(&mut Mesh))>;

fn trial(name: &str, can_run: bool, test: impl FnOnce() + Send + 'static) -> Trial {
    let passes_unless_it_panics = || {
        test();
        Ok(())
    };
    Trial::test(name.trim_start_matches("relay::"), passes_unless_it_panics)
        .with_ignored_flag(!can_run)
}

fn main() {
    let has_nats = NatsServer::program().is_some();
    let mut groups = vec![
        (usage::cases(), true),
        (install::cases(), true),
        (sqlite::cases(), true),
        (sessions::cases(), true),
        (sessions::linux_cases(), cfg!(target_os = "linux")),
        (samples::sqlite_cases(), true),
        (live::terminal_cases(), live::has_terminal()),
        (live::pair_cases(), live::has_terminal() && live::harness("codex").is_some()),
        (mcp::sdk_cases(), mcp::sdk().is_some()),
    ];
    if cfg!(feature = "nats") {
        groups.extend([
            (nats::cases(), has_nats),
            (samples::nats_cases(), has_nats),
            (nats::tls_cases(), has_nats && support::find_program("openssl").is_some()),
        ]);
    }
    let mut trials = Vec::new();
    for (cases, can_run) in groups {
        trials.extend(cases.into_iter().map(|(name, test)| trial(name, can_run, test)));
    }
    for (name, test) in
        [stores::cases(), sessions::store_cases(), mcp::cases(), soak::cases()].concat()
    {
        trials.push(trial(&format!("{name}::sqlite"), true, move || test(&mut Mesh::sqlite())));
        if cfg!(feature = "nats") {
            trials.push(trial(&format!("{name}::nats"), has_nats, move || test(&mut Mesh::nats())));
        }
    }
    for name in run_harness::Harness::names() {
        for (test_name, test) in live::cases() {
            let harness = live::harness(name);
            let name = format!("{test_name}::{name}");
            trials.push(trial(&name, harness.is_some(), move || test(&harness.unwrap())));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
