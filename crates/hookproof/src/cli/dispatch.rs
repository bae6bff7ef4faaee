//! `hookproof dispatch`

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{bail, ensure};
use hook_host::hari_seldon::HooksConfig;
use hook_host::namzu::ShellHooksConfig;
use hook_host::{
    Approval, Assumptions, CancelToken, Dialect, Dispatcher, Harness, HookInput, HostOptions, Load,
    Notice, Response, RunOptions, claude_code, codex,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};

use super::shared::ExposeArg;
use super::{Status, shared};
use crate::dispatch_result::{Answer, HostedResult};
use crate::terminal::{inert, shortened};

/// How long hooks in the background may go on after the last event.
const LAST_WAIT: Duration = Duration::from_secs(5);

/// Run a host's hooks for it: one event per line on stdin, one result per line on stdout
///
/// One process is one session. A line that is no event gets {"error": "…"}, and the session goes
/// on.
#[derive(Debug, clap::Args)]
#[command(after_help = r#"Examples:
  echo '{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"ls"}}' |
    hookproof dispatch --host claude-code --config .claude/settings.json
  hookproof dispatch --host codex --config plugins/linter --confined
  hookproof dispatch --host hari-seldon --config config.yaml"#)]
pub(super) struct Args {
    /// Whose hooks these are
    #[arg(long, value_enum)]
    host: Host,
    /// The config. For claude-code and codex it is a settings file or a plugin, and may repeat
    #[arg(long, value_name = "FILE", required = true)]
    config: Vec<PathBuf>,
    /// Run the hooks without the host's secrets or the network, and without changing any file
    #[arg(long)]
    confined: bool,
    #[command(flatten, next_help_heading = "For claude-code and codex")]
    session: SessionArgs,
}

#[derive(Debug, clap::Args)]
struct SessionArgs {
    /// The root of the project [default: that of the settings, else the current directory]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// Where unconfined plugins keep their data [default: a directory that ends with the session]
    #[arg(long, value_name = "DIR", conflicts_with = "confined")]
    state: Option<PathBuf>,
    /// Take a tool call to need the approval of a hook or of the user
    #[arg(long)]
    ask: bool,
    #[command(flatten)]
    expose: ExposeArg,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Host {
    ClaudeCode,
    Codex,
    Namzu,
    HariSeldon,
}

impl Args {
    pub(super) fn execute(self) -> anyhow::Result<Status> {
        if self.confined {
            let support = run_script::confinement_support();
            ensure!(support.rung.is_some(), "cannot confine hooks here\n{support}");
        }
        match self.host {
            Host::ClaudeCode => self.serve_harness(claude_code::harness()),
            Host::Codex => self.serve_harness(codex::harness()),
            Host::Namzu => self.serve_dialect::<ShellHooksConfig>(),
            Host::HariSeldon => self.serve_dialect::<HooksConfig>(),
        }
    }

    fn serve_harness(self, harness: &'static Harness) -> anyhow::Result<Status> {
        let SessionArgs { project, state, ask, expose } = self.session;
        let exposed = expose.paths(project.as_deref().unwrap_or(".".as_ref()))?;
        let mut options = HostOptions::new(harness)
            .confined(self.confined)
            .script(|script| exposed.into_iter().fold(script, RunOptions::expose));
        options = self.config.into_iter().fold(options, HostOptions::config);
        if let Some(project) = project {
            options = options.project(project);
        }
        if let Some(state) = state {
            options = options.state(state);
        }
        let host = options.load()?;
        for warning in host.warnings() {
            warn(warning);
        }

        let mut assume = Assumptions::default();
        if ask {
            assume.approval = Approval::Unanswered;
        }
        serve(|event: HookInput| {
            let response = host.dispatch_with(&event, assume, &CancelToken::new())?;
            warn_of_failures(&response);
            Ok(HostedResult::from(response))
        })?;
        if !host.background_text(LAST_WAIT).is_empty() {
            warn("a hook in the background had text for the model after the last event");
        }
        Ok(Status::Passed)
    }

    fn serve_dialect<D>(&self) -> anyhow::Result<Status>
    where
        D: Dialect<Event: DeserializeOwned, Answer: Serialize> + Load,
    {
        let SessionArgs { project, state, ask, expose } = &self.session;
        ensure!(
            project.is_none() && state.is_none() && !ask && expose.is_empty(),
            "this host takes none of --project, --state, --ask and --expose"
        );
        let [path] = &self.config[..] else { bail!("this host takes one --config") };
        let config = D::load(path)?;
        if config.hook_count() == 0 {
            warn(&format!("{} has no hooks, so nothing will run", path.display()));
        }
        let dispatcher = Dispatcher::new(config).confined(self.confined).observe(|notice| {
            if let Notice::Error { error, .. } = notice {
                warn(error);
            }
        });
        let mut warned_of = HashSet::new();
        serve(|Line { event, unknown }: Line<D::Event>| {
            for field in unknown.iter().filter(|&field| warned_of.insert(field.clone())) {
                warn(&format!("events have no field `{field}`; names are in camel case"));
            }
            Ok(dispatcher.dispatch(&event))
        })?;
        Ok(Status::Passed)
    }
}

/// Answers each line of stdin with what `dispatch` makes of it.
fn serve<E: DeserializeOwned, R: Serialize>(
    mut dispatch: impl FnMut(E) -> anyhow::Result<R>,
) -> anyhow::Result<()> {
    for line in shared::json_lines() {
        let answer = match line?.map_err(anyhow::Error::msg).and_then(&mut dispatch) {
            Ok(result) => Answer::Result(result),
            Err(error) => Answer::Error { error: error.to_string() },
        };
        writeln!(io::stdout(), "{}", serde_json::to_string(&answer)?)?;
    }
    Ok(())
}

fn warn_of_failures(response: &Response) {
    for hook in &response.hooks {
        if let Some(failure) = &hook.failure {
            warn(&format!("`{}` {failure}", shortened(&hook.command, 80)));
        }
    }
}

/// An event, and those of its fields that the contract lacks.
///
/// To refuse the event for them would skip its guards, and so would a misspelt `toolName`.
struct Line<E> {
    event: E,
    unknown: Vec<String>,
}

impl<'de, E: Deserialize<'de>> Deserialize<'de> for Line<E> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut unknown = Vec::new();
        let event =
            serde_ignored::deserialize(deserializer, |path| unknown.push(path.to_string()))?;
        Ok(Self { event, unknown })
    }
}

fn warn(text: &str) {
    // `eprintln!` would panic if the host has closed its end.
    let _ = writeln!(io::stderr(), "warning: {}", inert(text));
}
