//! `hookproof why`

use std::path::{Path, PathBuf};
use std::time::Duration;

use adapters::vocabulary::{Act, Role, ToolKind};
use adapters::{Harness, Session};
use anyhow::{Context, ensure};
use hook_protocol::HookInput;
use serde_json::{Map, Value};

use super::Status;
use super::shared::{self, HumanOrJson};
use crate::check::views::{Viewer, usual_harness};
use crate::check::{CheckOptions, render};
use crate::terminal::inert;
use crate::toml_file::suggestion;
use crate::{last_call, launch, project};

/// Send one event to the hooks configured here, and show what each did or why it did not run
#[derive(Debug, clap::Args)]
#[command(after_help = r#"Examples:
  hookproof why 'git push origin main'
  hookproof why --edit src/app.py --event PostToolUse
  hookproof why --prompt 'deploy it'
  hookproof why --last --user
  hookproof why --tool WebFetch --input '{"url":"https://example.com"}'"#)]
#[command(group = clap::ArgGroup::new("action").args(["command_line", "edit", "prompt", "last", "tool"]))]
pub(super) struct Args {
    /// A shell command that the agent is about to run; it is only ever text
    #[arg(required_unless_present_any = ["edit", "prompt", "last", "tool", "event"])]
    command_line: Option<String>,
    /// The agent is about to edit this file
    #[arg(long, value_name = "PATH")]
    edit: Option<PathBuf>,
    /// The user submits this prompt
    #[arg(long, value_name = "TEXT")]
    prompt: Option<String>,
    /// The latest tool call in this project's newest transcript
    #[arg(long)]
    last: bool,
    /// The agent is about to call this tool
    #[arg(long)]
    tool: Option<String>,
    /// The tool's input
    #[arg(long, value_name = "JSON", value_parser = shared::json_object)]
    #[arg(conflicts_with_all = ["command_line", "edit", "prompt", "last"])]
    input: Option<Map<String, Value>>,
    /// The event [default: the one before a tool call, or that of a prompt]
    #[arg(long)]
    event: Option<String>,
    /// The harness whose rules apply [default: the one that the project has hooks for]
    #[arg(long, value_parser = shared::harness_parser())]
    harness: Option<&'static Harness>,
    /// Also send it to your own hooks, and to those of installed plugins
    #[arg(long)]
    user: bool,
    /// Run the hooks unconfined, with all your rights, in a copy of the project
    #[arg(long)]
    trusted: bool,
    #[command(flatten)]
    expose: shared::ExposeArg,
    /// How long to wait for a hook whose own deadline is over 30 seconds
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = shared::seconds)]
    patience: Duration,
    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    format: HumanOrJson,
}

impl Args {
    pub(super) fn execute(self) -> anyhow::Result<Status> {
        let here = Path::new(".");
        let harness = self.harness.map_or_else(|| usual_harness(here), Ok)?;
        let mut options =
            CheckOptions::new().judge_for(harness).trusted(self.trusted).patience(self.patience);
        for path in self.expose.paths(here)? {
            options = options.expose(path);
        }
        if self.user {
            options =
                options.user_home(std::env::home_dir().context("--user needs HOME to be set")?);
        }
        let viewer = Viewer::open(here, &options)?;
        let event = self.event(harness, &launch::session(viewer.root()))?;
        let explanation = viewer.why(harness, &event)?;
        match self.format {
            HumanOrJson::Human => shared::print(&render::why::render(&explanation))?,
            HumanOrJson::Json => shared::print_json(&explanation)?,
        }
        if explanation.hooks.is_empty()
            && let Some(root) = project::enclosing(here)
        {
            let root = inert(&root.to_string_lossy());
            eprintln!("note: did you mean the project above it, {root}?");
        }
        Ok(Status::Passed)
    }

    fn event(&self, harness: &Harness, session: &Session) -> anyhow::Result<HookInput> {
        let name = self.event_name(harness)?;
        let plain = harness.event(name, session);
        let is_call =
            self.command_line.is_some() || self.edit.is_some() || self.last || self.tool.is_some();
        let is_about_tool = plain.tool_name().is_some();
        ensure!(is_about_tool || !is_call, "{name} is not about a tool call");
        ensure!(!is_about_tool || self.prompt.is_none(), "{name} is not about a prompt");
        Ok(if let Some(line) = &self.command_line {
            harness.shell_call(name, line, session)
        } else if let Some(path) = &self.edit {
            let path = path.strip_prefix(".").unwrap_or(path).to_owned();
            let act = Act::File { path, clean: "old\n".to_owned(), added: "new\n".to_owned() };
            harness.build(name, harness.tool_on(name, ToolKind::Edit), &act, session)
        } else if let Some(prompt) = &self.prompt {
            harness.build(name, None, &Act::Text(prompt.clone()), session)
        } else if self.last {
            let (tool, input) = last_call::find(harness, Path::new(&session.project))?;
            harness.tool_event(name, Some(&tool), Some(input), session)
        } else {
            let input = self.input.clone().map(Value::Object);
            harness.tool_event(name, self.tool.as_deref(), input, session)
        })
    }

    fn event_name<'a>(&'a self, harness: &Harness) -> anyhow::Result<&'a str> {
        let title = harness.title;
        let Some(name) = &self.event else {
            let role = if self.prompt.is_some() { Role::Prompt } else { Role::BeforeTool };
            return harness.event_for(role).with_context(|| format!("{title} needs --event"));
        };
        if harness.row(name).is_none() {
            let meant = harness.event_meant_by(name).filter(|meant| meant != name);
            let hint = suggestion(name, meant.into_iter());
            eprintln!("warning: {title} was not measured to send `{}`{hint}", inert(name));
        }
        Ok(name)
    }
}
