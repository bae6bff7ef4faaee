//! The `hookproof` command, driven as a user drives it.
//!
//! A test is reported as ignored if it needs a program, a backend of confinement or a real harness
//! that is missing. Variables such as `HOOKPROOF_CODEX` name the harnesses.

mod blame;
mod cache;
mod config;
mod discovery;
mod dispatch;
mod docs;
mod doctor;
mod fix;
mod gate;
mod guard;
mod harnesses;
mod init;
mod live;
mod loading;
mod plugin;
mod provocation;
mod readme;
mod relay;
mod reports;
mod respellings;
mod run;
mod samples;
mod secrets;
mod state;
mod suite;
mod suite_live;
mod support;
mod surroundings;
mod traps;
mod travel;
mod unruly;
mod usage;
mod vet;
mod why;

fn main() -> std::process::ExitCode {
    let suites = [
        blame::tests,
        cache::tests,
        config::tests,
        discovery::tests,
        dispatch::tests,
        docs::tests,
        doctor::tests,
        fix::tests,
        gate::tests,
        guard::tests,
        harnesses::tests,
        init::tests,
        loading::tests,
        live::tests,
        plugin::tests,
        provocation::tests,
        readme::tests,
        relay::tests,
        reports::tests,
        respellings::tests,
        run::tests,
        samples::tests,
        secrets::tests,
        state::tests,
        suite::tests,
        suite_live::tests,
        surroundings::tests,
        traps::tests,
        travel::tests,
        unruly::tests,
        usage::tests,
        vet::tests,
        why::tests,
    ];
    let tests = suites.into_iter().flat_map(|suite| suite()).collect();
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), tests).exit_code()
}
