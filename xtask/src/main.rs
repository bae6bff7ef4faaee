//! The chores of the workspace. Run them as `cargo xtask COMMAND`.

mod bench;
mod record;
mod workspace;

use clap::Parser;

#[derive(Debug, Parser)]
#[command(name = "cargo xtask", bin_name = "cargo xtask")]
enum Task {
    /// Measure speed as ratios, side by side, on a release build.
    Bench(bench::Args),
    /// Run the recordings against a real harness, and rewrite those that have changed.
    Record(record::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Bench(args) => args.execute(),
        Task::Record(args) => args.execute(),
    }
}
