//! `hookproof check`, `run`, `predict` and `explain`, driven as a user drives them.
//!
//! A test that needs a program or a rung of confinement that is missing is reported as ignored.

mod config;
mod discovery;
mod dispatch;
mod live;
mod provocation;
mod readme;
mod reports;
mod run;
mod samples;
mod support;
mod unruly;
mod usage;

fn main() -> std::process::ExitCode {
    let suites = [
        config::tests,
        discovery::tests,
        dispatch::tests,
        live::tests,
        provocation::tests,
        readme::tests,
        reports::tests,
        run::tests,
        samples::tests,
        unruly::tests,
        usage::tests,
    ];
    let tests = suites.into_iter().flat_map(|suite| suite()).collect();
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), tests).exit_code()
}
