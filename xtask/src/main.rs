//! The chores of the workspace. Run them as `cargo xtask COMMAND`.

mod bench;
mod codegen;
mod dependencies;
mod install_check;
mod loading;
mod record;
mod survey;
mod workspace;

use clap::Parser;

#[derive(Debug, Parser)]
#[command(name = "cargo xtask", bin_name = "cargo xtask")]
struct Cli {
    #[command(subcommand)]
    task: Option<Task>,
}

#[derive(Debug, clap::Subcommand)]
enum Task {
    /// Regenerate the schemas, the reference pages and the snapshots. This is the default.
    Codegen(codegen::Args),
    /// Measure speed as ratios, side by side, on a release build.
    Bench(bench::Args),
    /// Check a folder of real projects, and count statuses, runs and processor time.
    Survey(survey::Args),
    /// Run the recordings against a real harness, and rewrite those that have changed.
    Record(record::Args),
    /// Measure which config a real harness loads, and rewrite the forms of its adapter.
    RecordLoading(loading::Args),
    /// Install hookproof in each way that a user can, and check a project with each copy.
    InstallCheck(install_check::Args),
    /// Fail if the licence of a dependency is not on the list of permitted ones.
    Licences,
    /// Fail if a library without its default features needs more packages than its limit.
    Lean,
}

fn main() -> anyhow::Result<()> {
    match Cli::parse().task.unwrap_or(Task::Codegen(codegen::Args::default())) {
        Task::Codegen(args) => args.execute(),
        Task::Bench(args) => args.execute(),
        Task::Survey(args) => args.execute(),
        Task::Record(args) => args.execute(),
        Task::RecordLoading(args) => args.execute(),
        Task::InstallCheck(args) => args.execute(),
        Task::Lean => dependencies::check_lean_forms(),
        Task::Licences => dependencies::check_licences(),
    }
}
