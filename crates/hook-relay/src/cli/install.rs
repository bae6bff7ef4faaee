//! `hook-relay install`.

use std::path::{Path, PathBuf};

use anyhow::Context;

use super::{Identity, print};
use crate::Name;
use crate::install::{Harness, Launch, install};

/// Add the relay's hooks and MCP server to a project's config, and keep what is there.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  hook-relay install
  hook-relay install ~/src/api --harness codex --name api --store nats://localhost")]
pub(super) struct Args {
    /// The project. Its directory's name is the peer's name, unless you give one
    #[arg(default_value = ".")]
    path: PathBuf,
    /// The harness to configure
    #[arg(long, default_value = "claude-code")]
    harness: Harness,
}

impl Args {
    pub(super) fn execute(self, identity: &Identity) -> anyhow::Result<()> {
        let name = identity.name().or_else(|_| directory_name(&self.path))?;
        // A default, so that each of several sessions in one project can have a name of its own.
        let mut options = vec!["--default-name".to_owned(), name.to_string()];
        if let Some(location) = identity.chosen_location()? {
            options.extend(["--store".to_owned(), location.for_config()?]);
        }
        // A harness's PATH need not be that of the user's shell.
        let program = std::env::current_exe().context("cannot find this program")?;
        let program = program.to_str().context("the path of this program is not UTF-8")?.to_owned();

        let changed = install(&self.path, self.harness, &Launch { program, options })?;
        if changed.is_empty() {
            print("The config is up to date.\n")?;
        }
        for file in changed {
            print(format!("Updated {}\n", file.strip_prefix(".").unwrap_or(&file).display()))?;
        }
        let next_step = match self.harness {
            Harness::ClaudeCode => {
                "To let messages wake an idle session, start it with\n  \
                 claude --dangerously-load-development-channels server:hook-relay"
            }
            Harness::Codex => "Codex skips these hooks until you trust the project and each hook.",
        };
        print(format!("Sessions in this project are the peer `{name}`.\n{next_step}\n"))
    }
}

fn directory_name(project: &Path) -> anyhow::Result<Name> {
    let project =
        project.canonicalize().with_context(|| format!("cannot open {}", project.display()))?;
    let directory = project.file_name().unwrap_or_default().to_string_lossy();
    let name = directory.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
    let name = name.trim_matches(['-', '_']).parse();
    name.with_context(|| format!("cannot name a peer after {}; give --name", project.display()))
}
