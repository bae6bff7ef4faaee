//! Adding the relay to a project's config, and keeping all else that is there.

mod config_file;
mod hooks;

use std::path::{Path, PathBuf};

use adapters::{claude_code, codex};
use anyhow::Context;
use serde_json::{Map, Value, json};
use toml_edit::{DocumentMut, Item, Table, TableLike};

use self::config_file::ConfigFile;
use crate::cli::{NAME_VARIABLE, STORE_VARIABLE};
use crate::mcp::SERVER_NAME;
use crate::store::NATS_VARIABLES;

/// A harness whose config the relay can be added to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Harness {
    ClaudeCode,
    Codex,
}

/// How a harness is to start the relay.
#[derive(Debug)]
pub(crate) struct Launch {
    pub(crate) program: String,
    /// What follows the subcommand.
    pub(crate) options: Vec<String>,
}

impl Launch {
    fn arguments<'a>(&'a self, subcommand: &[&'a str]) -> Vec<&'a str> {
        subcommand.iter().copied().chain(self.options.iter().map(String::as_str)).collect()
    }
}

/// Adds the hooks and the MCP server to `project`, and returns the files that changed.
///
/// Nothing is written unless every file could be read and understood.
pub(crate) fn install(
    project: &Path,
    harness: Harness,
    launch: &Launch,
) -> anyhow::Result<Vec<PathBuf>> {
    anyhow::ensure!(project.is_dir(), "{} is not a directory", project.display());
    let read = |file| ConfigFile::read(project.join(file));
    let files = match harness {
        Harness::ClaudeCode => [
            read(".claude/settings.json")?
                .edit_json(|root| hooks::add(root, claude_code::harness(), launch))?,
            read(".mcp.json")?.edit_json(|root| add_claude_code_server(root, launch))?,
        ],
        Harness::Codex => [
            read(".codex/hooks.json")?
                .edit_json(|root| hooks::add(root, codex::harness(), launch))?,
            read(".codex/config.toml")?.edit_toml(|root| add_codex_server(root, launch))?,
        ],
    };
    files.into_iter().filter_map(|file| file.save().transpose()).collect()
}

fn add_claude_code_server(root: &mut Map<String, Value>, launch: &Launch) -> anyhow::Result<()> {
    let server = object_at(object_at(root, "mcpServers")?, SERVER_NAME)?;
    server.insert("command".to_owned(), json!(launch.program));
    // Claude Code takes channel pushes without declaring the capability.
    server.insert("args".to_owned(), json!(launch.arguments(&["mcp", "--wake", "always"])));
    Ok(())
}

fn add_codex_server(root: &mut DocumentMut, launch: &Launch) -> anyhow::Result<()> {
    let array = |items: Vec<&str>| Item::Value(items.into_iter().collect());
    let server = table_at(table_at(root.as_table_mut(), "mcp_servers")?, SERVER_NAME)?;
    server.insert("command", launch.program.as_str().into());
    server.insert("args", array(launch.arguments(&["mcp"])));
    // Codex hides its environment from a server but not from a hook, and both must be one peer.
    let variables =
        [NAME_VARIABLE, STORE_VARIABLE, "XDG_DATA_HOME"].into_iter().chain(NATS_VARIABLES);
    server.entry("env_vars").or_insert(array(variables.collect()));
    Ok(())
}

fn object_at<'a>(
    parent: &'a mut Map<String, Value>,
    key: &str,
) -> anyhow::Result<&'a mut Map<String, Value>> {
    let value = parent.entry(key).or_insert_with(|| json!({}));
    value.as_object_mut().with_context(|| format!("`{key}` is not an object"))
}

fn table_at<'a>(parent: &'a mut dyn TableLike, key: &str) -> anyhow::Result<&'a mut dyn TableLike> {
    if !parent.contains_key(key) {
        let mut table = Table::new();
        table.set_implicit(true);
        parent.insert(key, table.into());
    }
    let table = parent.get_mut(key).and_then(Item::as_table_like_mut);
    table.with_context(|| format!("`{key}` is not a table"))
}
