//! `hookproof vet`

use std::path::PathBuf;
use std::time::Duration;

use super::Status;
use super::shared::{self, HumanOrJson};
use crate::check::views::Viewer;
use crate::check::{CheckOptions, render};

/// Show what the hooks of a plugin read, run, write and contact, before you install it
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  hookproof vet path/to/plugin
  hookproof vet path/to/plugin --format json")]
pub(super) struct Args {
    /// The plugin, marketplace or project
    #[arg(default_value = ".")]
    path: PathBuf,
    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    format: HumanOrJson,
    /// How long to search each hook, and to wait for one whose own deadline is over 30 seconds
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = shared::seconds)]
    patience: Duration,
}

impl Args {
    pub(super) fn execute(self) -> anyhow::Result<Status> {
        let options =
            CheckOptions::new().patience(self.patience).progress(shared::progress("hooks")?);
        let vetting = Viewer::open_whole(&self.path, &options)?.vet()?;
        match self.format {
            HumanOrJson::Human => shared::print(&render::vet::render(&vetting))?,
            HumanOrJson::Json => shared::print_json(&vetting)?,
        }
        Ok(Status::Passed)
    }
}
