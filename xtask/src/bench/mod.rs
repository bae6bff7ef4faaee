//! Benchmarks. Each is a module that measures ratios and holds them to its targets.

mod backends;
mod cache;
mod check;
mod dispatch;
mod guard;
mod harness;
mod measure;
mod relay;
mod soak;
mod spawn;
mod verdict;

use clap::ValueEnum;

use crate::workspace;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The benchmarks to run [default: all]
    benchmarks: Vec<Benchmark>,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum Benchmark {
    /// The cost of one verdict
    Verdict,
    /// The speed of `hookproof check`
    Check,
    /// What the cache spares a second `hookproof check`
    Cache,
    /// What `hookproof check` costs on each backend as a project grows
    Backends,
    /// The cost of dispatching to a host's hooks
    Dispatch,
    /// The overhead of a session in a real harness
    Harness,
    /// The guard battery against a shell guard
    Guard,
    /// The cost of `hook-relay hook`
    Relay,
    /// What thousands of confined runs leave behind
    Soak,
    /// The cost of a run, unconfined and confined
    Spawn,
}

impl Args {
    pub(crate) fn execute(self) -> anyhow::Result<()> {
        if cfg!(debug_assertions) {
            return workspace::run(
                workspace::cargo()
                    .args(["run", "--quiet", "--release", "--package", "xtask", "--"])
                    .args(std::env::args_os().skip(1)),
            );
        }
        let chosen = match self.benchmarks.as_slice() {
            [] => Benchmark::value_variants(),
            named => named,
        };
        chosen.iter().try_for_each(|benchmark| benchmark.run())
    }
}

impl Benchmark {
    fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Verdict => verdict::run(),
            Self::Check => check::run(),
            Self::Cache => cache::run(),
            Self::Backends => backends::run(),
            Self::Dispatch => dispatch::run(),
            Self::Harness => harness::run(),
            Self::Guard => guard::run(),
            Self::Relay => relay::run(),
            Self::Soak => soak::run(),
            Self::Spawn => spawn::run(),
        }
    }
}
