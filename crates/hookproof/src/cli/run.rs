//! `hookproof run`

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use adapters::vocabulary::Fact;
use adapters::{Harness, Session};
use anyhow::{Context, bail, ensure};
use hook_check::world::StandIn;
use hook_protocol::{Handler, HookInput};
use run_hook::{HookOptions, run_hook};
use run_script::Entry;
use serde_json::{Map, Value};

use super::Status;
use super::shared::{self, HarnessArg, HumanOrJson};
use crate::launch;
use crate::project::Project;
use crate::run_report::RunReport;

const MAX_PAYLOAD_BYTES: u64 = 64 << 20;

/// Run one command as a hook, and show what the harness would make of it
#[derive(Debug, clap::Args)]
#[command(after_help = r#"Examples:
  hookproof run --event PreToolUse --tool Bash --input '{"command":"git push -f"}' -- ./guard.sh
  hookproof run --event UserPromptSubmit --set prompt='deploy it' -- 'python3 hints.py'
  hookproof run --harness codex --payload event.json --format json -- ./guard.sh"#)]
pub(super) struct Args {
    #[command(flatten)]
    harness: HarnessArg,
    /// The event; its other fields are filled in as the harness would
    #[arg(long, required_unless_present = "payload")]
    event: Option<String>,
    /// The tool that the event is about
    #[arg(long, requires = "event")]
    tool: Option<String>,
    /// The tool's input
    #[arg(long, value_name = "JSON", requires = "event", value_parser = shared::json_object)]
    input: Option<Map<String, Value>>,
    /// A file that holds the whole event, or - for stdin
    #[arg(long, value_name = "FILE", conflicts_with = "event")]
    payload: Option<PathBuf>,
    /// Set a field of the event, to JSON or else to a string
    #[arg(long, value_name = "FIELD=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    /// The hook's `if` condition
    #[arg(long = "if", value_name = "COND")]
    condition: Option<String>,
    /// The hook's matcher
    #[arg(long)]
    matcher: Option<String>,
    /// Judge it as a hook with `async: true`
    #[arg(long = "async")]
    background: bool,
    /// The time after which the hook is killed
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = shared::seconds)]
    timeout: Duration,
    /// Run it as a hook of the plugin in this directory
    #[arg(long, value_name = "DIR")]
    plugin_root: Option<PathBuf>,
    /// Start it in this subdirectory of the project
    #[arg(long, value_name = "DIR")]
    cwd: Option<PathBuf>,
    /// Let it find the project under this folder name
    #[arg(long, value_name = "NAME", conflicts_with = "trusted")]
    project_name: Option<String>,
    /// Set an environment variable
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    env: Vec<(String, String)>,
    /// Let it see a file with this text or JSON string; the real project does not change
    #[arg(long, value_name = "PATH=TEXT", value_parser = assignment, conflicts_with = "trusted")]
    file: Vec<(String, String)>,
    #[command(flatten)]
    expose: shared::ExposeArg,
    /// Let it see a link to this target
    #[arg(long, value_name = "PATH=TARGET", value_parser = assignment, conflicts_with = "trusted")]
    link: Vec<(String, String)>,
    /// Replace a program by one that does this: pass, silent, fail, fail:SUBCOMMAND or launch
    #[arg(long, value_name = "PROGRAM=HOW", value_parser = stand_in, conflicts_with = "trusted")]
    stand_in: Vec<(String, StandIn)>,
    /// Set the variables that the project's config sets for its hooks
    #[arg(long)]
    config_env: bool,
    /// Run it unconfined, with all your rights
    #[arg(long)]
    trusted: bool,
    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    format: HumanOrJson,
    /// The hook's command line
    #[arg(last = true, required = true)]
    command: Vec<String>,
}

impl Args {
    pub(super) fn execute(self) -> anyhow::Result<Status> {
        let harness = self.harness.harness;
        let project = std::env::current_dir().context("cannot find the current directory")?;
        let seen_as = self.project_name.as_deref().map_or(project.clone(), launch::renamed_project);
        let cwd = self.cwd.as_ref().map(|directory| seen_as.join(directory));
        let mut session = launch::session(&seen_as);
        let plugin_root = self
            .plugin_root
            .as_ref()
            .map(|root| seen_as.join(root).components().collect::<PathBuf>());
        session.plugin_root = plugin_root.as_ref().map(|root| root.to_string_lossy().into_owned());
        let event = self.event(harness, &session, cwd.as_deref())?;

        let mut options =
            HookOptions::new().harness(harness).handler(self.handler()).timeout(self.timeout);
        let configured =
            if self.config_env { config_variables(&project, harness)? } else { Vec::new() };
        options = options.cwd(cwd.unwrap_or(seen_as.clone())).script(|script| {
            script
                .project(&project)
                .envs(configured)
                .envs(harness.variables(&event, &session))
                .envs(self.env.clone())
        });
        if !self.trusted {
            let link = (seen_as != project).then(|| (seen_as, Entry::symlink(&project)));
            let given = self.file.iter().map(|(path, text)| {
                (
                    path.into(),
                    Entry::file(serde_json::from_str(text).unwrap_or_else(|_| text.clone())),
                )
            });
            let files = launch::session_files(harness, &event, &session)
                .into_iter()
                .chain(link)
                .chain(given)
                .chain(
                    self.link.iter().map(|(path, target)| (path.into(), Entry::symlink(target))),
                );
            let mut sandbox = launch::Sandbox::default();
            sandbox.expose(self.expose.paths(&project)?);
            let stand_ins = self.stand_in.iter().cloned().collect();
            let path = harness.fact(Fact::Path, &event).and_then(Value::as_str).map(Path::new);
            options = sandbox.confine(options, files);
            options = options.script(|script| launch::with_stand_ins(script, &stand_ins, path));
            if let Some(root) =
                plugin_root.filter(|root| root.exists() && !root.starts_with(&project))
            {
                options = options.script(|script| script.expose(root));
            }
        }
        let report =
            RunReport::from(run_hook(&shared::command_line(&self.command), &event, &options)?);
        match self.format {
            HumanOrJson::Human => shared::print(&report.to_string())?,
            HumanOrJson::Json => shared::print_json(&report)?,
        }
        Ok(Status::Passed)
    }

    fn handler(&self) -> Handler {
        let mut handler = Handler::default();
        handler.condition.clone_from(&self.condition);
        handler.matcher.clone_from(&self.matcher);
        handler.background = self.background;
        handler
    }

    fn event(
        &self,
        harness: &Harness,
        session: &Session,
        cwd: Option<&Path>,
    ) -> anyhow::Result<HookInput> {
        let mut event = match (&self.payload, &self.event) {
            (Some(path), _) => read_payload(path, harness)?,
            (None, Some(name)) => self.build_event(name, harness, session),
            (None, None) => bail!("give --event or --payload"),
        };
        if let Some(cwd) = cwd {
            event = event.with("cwd", cwd.to_string_lossy());
        }
        Ok(self.set.iter().fold(event, |event, (field, value)| {
            event.with(
                field,
                serde_json::from_str(value).unwrap_or_else(|_| Value::from(value.as_str())),
            )
        }))
    }

    fn build_event(&self, name: &str, harness: &Harness, session: &Session) -> HookInput {
        if let Some(meant) = harness.event_meant_by(name).filter(|meant| *meant != name) {
            eprintln!("warning: {} has no event {name:?}; did you mean {meant}?", harness.title);
        }
        let input = self.input.clone().map(Value::Object);
        harness.tool_event(name, self.tool.as_deref(), input, session)
    }
}

fn read_payload(path: &Path, harness: &Harness) -> anyhow::Result<HookInput> {
    let read = || {
        let file: Box<dyn Read> = if path == Path::new("-") {
            Box::new(std::io::stdin())
        } else {
            Box::new(File::open(path)?)
        };
        let text = std::io::read_to_string(file.take(MAX_PAYLOAD_BYTES))?;
        ensure!((text.len() as u64) < MAX_PAYLOAD_BYTES, "it is larger than 64 MiB");
        let event: HookInput = shared::from_json(text.trim_start_matches('\u{feff}'))?;
        let field = harness.protocol.event_field;
        if event.text(field).is_some() {
            return Ok(event);
        }
        let name = harness.recognise(&event).with_context(|| format!("it has no `{field}`"))?;
        anyhow::Ok(harness.protocol.name_event(event, name))
    };
    read().with_context(|| format!("cannot use {} as the payload", path.display()))
}

/// The variables that the config of the project at `root` adds for the hooks of `harness`.
fn config_variables(root: &Path, harness: &Harness) -> anyhow::Result<Vec<(String, String)>> {
    let project = Project::open(root, None)?;
    let own = project.configs().filter(|(own, _)| own.name() == harness.name());
    Ok(own.flat_map(|(_, file)| file.env.clone()).collect())
}

fn stand_in(text: &str) -> Result<(String, StandIn), &'static str> {
    let (program, how) = assignment(text)?;
    Ok((program, how.parse()?))
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected a name, `=` and a value")?;
    Ok((name.to_owned(), value.to_owned()))
}
