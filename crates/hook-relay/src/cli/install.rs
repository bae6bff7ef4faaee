//! `hook-relay install` and `uninstall`.

use std::path::PathBuf;

use anyhow::{Context, ensure};

use super::identity::Identity;
use super::output::{note, print};
use crate::install::{Harness, Launch, Receipts, Scope, Site, directory_name};

/// Which config is meant.
#[derive(Debug, clap::Args)]
struct Where {
    /// The project. Its directory's name is the peer's name, unless you give one
    #[arg(default_value = ".")]
    path: PathBuf,
    /// The harness to configure
    #[arg(long, default_value = "claude-code")]
    harness: Harness,
    /// Whose config to change
    #[arg(long, default_value = "project")]
    scope: Scope,
}

impl Where {
    fn site(self) -> anyhow::Result<Site> {
        ensure!(self.path.is_dir(), "{} is not a directory", self.path.display());
        let project = self.path.canonicalize();
        let project = project.with_context(|| format!("cannot open {}", self.path.display()))?;
        // A harness's PATH need not be that of the user's shell.
        let program = std::env::current_exe().context("cannot find this program")?;
        let program = program.to_str().context("the path of this program is not UTF-8")?.to_owned();
        let launch = Launch { harness: self.harness, program, options: Vec::new() };
        Ok(Site { project, scope: self.scope, launch })
    }
}

/// Add the relay's hooks and MCP server to a harness's config, and keep what is there.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  hook-relay install --scope local
  hook-relay install ~/src/api --harness codex --name api --store nats://localhost")]
pub(super) struct Args {
    #[command(flatten)]
    place: Where,
}

impl Args {
    pub(super) fn execute(self, identity: &Identity) -> anyhow::Result<()> {
        let mut site = self.place.site()?;
        let harness = site.launch.harness;
        let mut name = identity.name().ok();
        let mut store = identity.chosen_location()?.map(|it| it.for_config()).transpose()?;
        // The user's hooks serve every project, so they look their name and store up when they run.
        if site.scope != Scope::User {
            let checkout = harness.hooks_checkout(&site.project);
            if checkout != site.project {
                let title = harness.adapter().title;
                note(format_args!("{title} runs the hooks of {} here", checkout.display()));
                if let Some(shared) = Receipts::load()?.covering(&checkout) {
                    name = name.or_else(|| shared.name.clone());
                    store = store.or_else(|| shared.store.clone());
                }
            }
            let name = name.insert(name.clone().map_or_else(|| directory_name(&checkout), Ok)?);
            // A default, so that each of several sessions in one project can have a name of its own.
            site.launch.options.extend(["--default-name".to_owned(), name.to_string()]);
            if let Some(store) = &store {
                site.launch.options.extend(["--store".to_owned(), store.clone()]);
            }
        }
        report(&site.install(name.as_ref(), store.as_deref())?, "The config is up to date.")?;
        let peer = match (name, site.scope) {
            (Some(name), Scope::User) => format!("Your sessions are the peer `{name}`."),
            (Some(name), _) => format!("Sessions in this project are the peer `{name}`."),
            (None, _) => "Sessions are named after the directory of their project.".to_owned(),
        };
        print(format!("{peer}\n{}\n", harness.next_step()))
    }
}

/// Take out what `install` added, and give the files back the bytes that they had.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  hook-relay uninstall
  hook-relay uninstall --harness codex --scope user")]
pub(super) struct UninstallArgs {
    #[command(flatten)]
    place: Where,
}

impl UninstallArgs {
    pub(super) fn execute(self) -> anyhow::Result<()> {
        report(&self.place.site()?.uninstall()?, "This harness and scope have no relay.")
    }
}

fn report(changed: &[PathBuf], if_none: &str) -> anyhow::Result<()> {
    if changed.is_empty() {
        print(format!("{if_none}\n"))?;
    }
    let here = std::env::current_dir().unwrap_or_default();
    for file in changed {
        let verb = if file.exists() { "Updated" } else { "Removed" };
        print(format!("{verb} {}\n", file.strip_prefix(&here).unwrap_or(file).display()))?;
    }
    Ok(())
}
