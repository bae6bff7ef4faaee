//! The harnesses that the relay sets up: where their config is, and how each starts a waiter.

use std::env;
use std::path::{Path, PathBuf};

use adapters::{claude_code, codex, copilot_cli, gemini_cli};
use anyhow::{Context, bail};

use crate::event::Event;

/// A harness whose config the relay can be added to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Harness {
    ClaudeCode,
    Codex,
    GeminiCli,
    CopilotCli,
}

/// Whose config the relay is added to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Scope {
    /// The project's, which is usually committed
    Project,
    /// Yours for this project
    Local,
    /// Yours for all projects
    User,
}

/// What a config file holds of the relay.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Part {
    Hooks,
    /// The MCP server, in the JSON object that these keys lead to.
    JsonServer(Vec<String>),
    TomlServer,
}

impl Harness {
    pub(crate) fn adapter(self) -> &'static adapters::Harness {
        match self {
            Self::ClaudeCode => claude_code::harness(),
            Self::Codex => codex::harness(),
            Self::GeminiCli => gemini_cli::harness(),
            Self::CopilotCli => copilot_cli::harness(),
        }
    }

    /// The harness that sent `event` to a hook that was installed for `installed`.
    pub(crate) fn sender_of(event: &Event, installed: Option<Self>) -> Option<Self> {
        // Copilot CLI runs the hooks of Claude Code's settings too. Its variable alone would be
        // inherited by a Claude Code in its shell, whose payloads have no timestamp.
        let is_borrowed = matches!(installed, None | Some(Self::ClaudeCode))
            && env::var_os("COPILOT_CLI").is_some()
            && event.json("timestamp").is_some();
        if is_borrowed { Some(Self::CopilotCli) } else { installed }
    }

    /// The option of a handler that lets it wake the session from the background.
    pub(super) fn waking_option(self) -> Option<&'static str> {
        (self == Self::ClaudeCode).then_some("asyncRewake")
    }

    /// Whether the session that started this hook runs a waiter in the background. Without a
    /// terminal, Claude Code would stand still until the waiter ends.
    pub(crate) fn can_be_woken(self) -> bool {
        self == Self::ClaudeCode
            && env::var_os("CLAUDE_CODE_ENTRYPOINT").is_some_and(|it| it == "cli")
            && env::var_os("CLAUDE_CODE_SESSION_ATTENDED").is_none_or(|it| it != "0")
    }

    /// What the user must do before the hooks run.
    pub(crate) fn next_step(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Sessions that start from now on are woken when mail arrives.",
            Self::Codex => "Codex skips these hooks until you trust the project and each hook.",
            Self::GeminiCli | Self::CopilotCli => "The hooks run only in a folder that you trust.",
        }
    }

    /// The checkout whose hooks it runs in `project`, which for Codex is never a linked worktree.
    pub(crate) fn hooks_checkout(self, project: &Path) -> PathBuf {
        match main_checkout(project) {
            Some(main) if self == Self::Codex => main,
            _ => project.to_owned(),
        }
    }

    /// The files of `scope`, each with what it holds of the relay. `project` is canonical.
    pub(super) fn files(
        self,
        scope: Scope,
        project: &Path,
    ) -> anyhow::Result<Vec<(PathBuf, Vec<Part>)>> {
        let server = Part::JsonServer(vec!["mcpServers".to_owned()]);
        let (hooks, servers, part) = match (self, scope) {
            (Self::ClaudeCode, Scope::Project) => {
                (project.join(".claude/settings.json"), project.join(".mcp.json"), server)
            }
            (Self::ClaudeCode, Scope::Local) => {
                let root = main_checkout(project).unwrap_or_else(|| project.to_owned());
                let root = repository_root(&root).to_str().context("the path is not UTF-8")?;
                let keys = ["projects", root, "mcpServers"].map(str::to_owned).into();
                let state = user_folder("CLAUDE_CONFIG_DIR", "")?.join(".claude.json");
                (project.join(".claude/settings.local.json"), state, Part::JsonServer(keys))
            }
            (Self::ClaudeCode, Scope::User) => (
                user_folder("CLAUDE_CONFIG_DIR", ".claude")?.join("settings.json"),
                user_folder("CLAUDE_CONFIG_DIR", "")?.join(".claude.json"),
                server,
            ),
            (Self::Codex, Scope::Project) => {
                let main = self.hooks_checkout(project);
                let mut files = vec![
                    (main.join(".codex/hooks.json"), vec![Part::Hooks]),
                    (main.join(".codex/config.toml"), vec![Part::TomlServer]),
                ];
                if main != project {
                    files.push((project.join(".codex/config.toml"), vec![Part::TomlServer]));
                }
                return Ok(files);
            }
            (Self::Codex, Scope::User) => {
                let folder = user_folder("CODEX_HOME", ".codex")?;
                (folder.join("hooks.json"), folder.join("config.toml"), Part::TomlServer)
            }
            (Self::GeminiCli, Scope::Project | Scope::User) => {
                let folder = match scope {
                    Scope::User => user_folder("GEMINI_CLI_HOME", "")?,
                    _ => project.to_owned(),
                };
                return Ok(vec![(folder.join(".gemini/settings.json"), vec![Part::Hooks, server])]);
            }
            (Self::CopilotCli, Scope::Project) => {
                let folder = project.join(".github");
                (folder.join("hooks/hook-relay.json"), folder.join("mcp.json"), server)
            }
            (Self::CopilotCli, Scope::User) => {
                let folder = user_folder("COPILOT_HOME", ".copilot")?;
                (folder.join("hooks/hook-relay.json"), folder.join("mcp-config.json"), server)
            }
            (_, Scope::Local) => {
                bail!("{} has no local scope for the relay; use --scope user", self.adapter().title)
            }
        };
        Ok(vec![(hooks, vec![Part::Hooks]), (servers, vec![part])])
    }
}

/// The folder that `variable` names, or else `usual` in the user's home.
fn user_folder(variable: &str, usual: &str) -> anyhow::Result<PathBuf> {
    match env::var_os(variable).filter(|folder| !folder.is_empty()) {
        Some(folder) => Ok(std::path::absolute(folder)?),
        None => Ok(etcetera::home_dir().context("this user has no home")?.join(usual)),
    }
}

/// The top of the checkout that `directory` is in, or else `directory`.
pub(crate) fn repository_root(directory: &Path) -> &Path {
    directory.ancestors().find(|it| it.join(".git").exists()).unwrap_or(directory)
}

/// The counterpart of `project` in the main checkout, if it is in a linked worktree.
fn main_checkout(project: &Path) -> Option<PathBuf> {
    let top = repository_root(project);
    let pointer = std::fs::read_to_string(top.join(".git")).ok()?;
    let own = top.join(pointer.strip_prefix("gitdir:")?.trim()).canonicalize().ok()?;
    let worktrees = own.parent().filter(|folder| folder.ends_with(".git/worktrees"))?;
    Some(worktrees.parent()?.parent()?.join(project.strip_prefix(top).ok()?).components().collect())
}
