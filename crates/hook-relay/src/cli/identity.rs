//! The options that every command has.

use anyhow::Context;

use super::input::unless_empty;
use super::output::note;
use crate::install::{Harness, Receipts, directory_name, repository_root};
use crate::names::{NAME_VARIABLE, STORE_VARIABLE};
use crate::{Location, Name, Relay};

/// Which peer this is, on which store.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Peer and store")]
pub(super) struct Identity {
    /// A SQLite file or a nats:// URL [default: hook-relay/relay.db in your data directory]
    // Parsed later, since clap would repeat a bad value with its password.
    #[arg(long, global = true, env = unless_empty(STORE_VARIABLE), hide_env_values = true)]
    store: Option<String>,
    /// The name of this peer
    #[arg(long, global = true, env = unless_empty(NAME_VARIABLE))]
    name: Option<Name>,
    /// The name to use if neither --name nor its variable is set
    #[arg(long, global = true, value_name = "NAME")]
    default_name: Option<Name>,
}

impl Identity {
    /// Fills in what was not given from the install that covers the working directory or, in a
    /// hook of `harness`, its project.
    pub(super) fn or_installed(self, harness: Option<Harness>) -> Self {
        // A command that `install` wrote for a project says all that there is to say.
        if self.default_name.is_some() || (self.name.is_some() && self.store.is_some()) {
            return self;
        }
        let variable = harness.and_then(|it| it.adapter().vocabulary().project_variable);
        let directory = variable.and_then(std::env::var_os).unwrap_or_else(|| ".".into());
        let Ok(directory) = std::fs::canonicalize(directory) else { return self };
        let receipts = Receipts::load().unwrap_or_else(|error| {
            note(format_args!("going on without the name and store of an install: {error:#}"));
            Receipts::default()
        });
        let Some(installed) = receipts.covering(&directory) else { return self };
        let after_directory = directory_name(repository_root(&directory)).ok();
        Self {
            store: self.store.or_else(|| installed.store.clone()),
            name: self.name,
            default_name: installed.name.clone().or(after_directory),
        }
    }

    pub(super) fn chosen_location(&self) -> Result<Option<Location>, crate::Error> {
        self.store.as_deref().map(str::parse).transpose()
    }

    pub(super) fn location(&self) -> Result<Location, crate::Error> {
        self.chosen_location()?.map_or_else(Location::user_default, Ok)
    }

    pub(super) fn name(&self) -> anyhow::Result<Name> {
        let name = self.name.clone().or_else(|| self.default_name.clone());
        name.with_context(|| {
            format!(
                "this peer has no name; give --name or set {NAME_VARIABLE} \
                 (`hook-relay peers` lists the names in use)"
            )
        })
    }

    pub(super) fn open(&self) -> anyhow::Result<Relay> {
        let name = self.name()?;
        Ok(Relay::open(self.location()?, name)?.for_caller())
    }

    /// Opens the store for a command that people and scripts run without being a peer.
    pub(super) fn open_as_anyone(&self) -> anyhow::Result<Relay> {
        let name = self.name().or_else(|_| "anonymous".parse())?;
        Ok(Relay::open(self.location()?, name)?.for_caller())
    }
}

/// The roles that a peer runs with.
#[derive(Debug, clap::Args)]
pub(super) struct Roles {
    /// Take this role first, as `hook-relay role` does. Repeatable
    #[arg(long = "role", value_name = "ROLE")]
    roles: Vec<Name>,
}

impl Roles {
    pub(super) fn give_to(&self, relay: Relay) -> Result<Relay, crate::Error> {
        for role in &self.roles {
            relay.take_role(role)?;
        }
        Ok(relay)
    }
}
