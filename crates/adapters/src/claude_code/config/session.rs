//! Hooks that Claude Code loads, and that an ordinary session still cannot run as they are meant.

use std::path::{Path, PathBuf};
use std::time::Duration;

use hook_protocol::Carries;

use super::super::{harness, tools};
use crate::config::places::resolve;
use crate::config::{ConfigFile, ConfiguredHook, Fault, FaultKind, Files, Owner};

/// The time that all hooks share at a session's end, and the most that settings can make of it.
const END_BUDGET: Duration = Duration::from_millis(1500);
const MAX_END_BUDGET: Duration = Duration::from_secs(60);

pub(super) fn inspect(files: &dyn Files, loaded: &mut [ConfigFile]) {
    let watched = watched_names(loaded);
    for file in loaded.iter_mut() {
        let mut faults = Vec::new();
        for hook in &file.hooks {
            let found = [
                unstartable_program(files, file, hook),
                lacking_tool(file, hook),
                unwatched_file(files, file, hook, &watched),
            ];
            faults.extend(found.into_iter().flatten().map(|fault| fault.within(&hook.span)));
        }
        file.faults.extend(faults);
    }
    cut_to_end_budget(loaded);
}

/// With `args` there is no shell to split a line, or to run a script that names no interpreter.
fn unstartable_program(
    files: &dyn Files,
    file: &ConfigFile,
    hook: &ConfiguredHook,
) -> Option<Fault> {
    hook.args.as_ref()?;
    let command = &hook.handler.command;
    if command.split_once(' ').is_some_and(|(first, _)| !first.contains(['/', '$'])) {
        let message = "with `args`, the whole of `command` is the name of one program";
        return Some(hook.unsupported("command", message, "move its other words into `args`"));
    }
    let project = files.project().join(&file.start_folder);
    let mut path = command.replace("${CLAUDE_PROJECT_DIR}", &project.to_string_lossy());
    let mut home = files.project();
    if let Owner::Plugin(root) = &file.owner {
        path = path.replace("${CLAUDE_PLUGIN_ROOT}", &root.to_string_lossy());
        home = root;
    }
    let script = resolve(&project, &path);
    if !path.contains('/') || !script.starts_with(home) {
        return None;
    }
    let text = files.read(&script)?.ok()?;
    if text.starts_with("#!") || text.contains('\0') {
        return None;
    }
    let message = "with `args` there is no shell, and the script cannot start without a `#!` line";
    Some(hook.unsupported("command", message, "make `#!/bin/sh`, or the like, its first line"))
}

fn lacking_tool(file: &ConfigFile, hook: &ConfiguredHook) -> Option<Fault> {
    // An agent's own list of tools can bring them back.
    if file.path.iter().any(|part| part == "agents") && is_page(file) {
        return None;
    }
    let (awaited, option) = match hook.event.as_str() {
        "TaskCreated" => (vec!["TaskCreate"], "command"),
        "TaskCompleted" => (vec!["TaskUpdate"], "command"),
        _ => (awaited_tools(hook)?, "matcher"),
    };
    let mut remedies = Vec::new();
    for tool in &awaited {
        let (_, remedy) = tools::NOT_OFFERED.iter().find(|(names, _)| names.contains(tool))?;
        // A remedy names the variable that it is about.
        if file
            .env
            .iter()
            .any(|(name, _)| name.starts_with("CLAUDE_CODE_") && remedy.contains(name))
        {
            return None;
        }
        remedies.push(*remedy);
    }
    let remedy = remedies.first()?;
    let message =
        format!("a default session has no tool {}, so the hook never runs", awaited.join(" or "));
    Some(Fault::new(FaultKind::ToolNotOffered, hook.span_of(option), message, *remedy))
}

/// The built-in tools that the hook's matcher admits, unless it is meant for others too.
fn awaited_tools(hook: &ConfiguredHook) -> Option<Vec<&'static str>> {
    let source = hook.handler.matcher.as_deref().filter(|source| !source.contains("mcp"))?;
    if harness().row(&hook.event)?.carries != Carries::Tool {
        return None;
    }
    let protocol = &harness().protocol;
    let matcher = protocol.matcher.parse(source).ok()?;
    let is_admitted =
        |tool: &&str| protocol.names_of(tool).iter().any(|name| matcher.matches(name) != Ok(false));
    Some(tools::NAMES.iter().copied().filter(is_admitted).collect())
}

/// The names of the files that are watched: each part of a matcher, taken literally.
fn watched_names(loaded: &[ConfigFile]) -> Vec<String> {
    let hooks =
        loaded.iter().flat_map(|file| &file.hooks).filter(|hook| hook.event == "FileChanged");
    let parts =
        hooks.filter_map(|hook| hook.handler.matcher.as_deref()).flat_map(|it| it.split('|'));
    let is_name = |part: &&str| !part.contains(['*', '\\', '^', '$', '(', ')', ',']);
    let names = parts.filter(is_name).filter_map(|part| Path::new(part.trim()).file_name());
    names.map(|name| name.to_string_lossy().into_owned()).collect()
}

fn unwatched_file(
    files: &dyn Files,
    file: &ConfigFile,
    hook: &ConfiguredHook,
    watched: &[String],
) -> Option<Fault> {
    if hook.event != "FileChanged" {
        return None;
    }
    // One that does not compile is a matter for the rule on matchers.
    let matcher = harness()
        .matcher_syntax(&hook.event)
        .parse(hook.handler.matcher.as_deref().unwrap_or_default())
        .ok()?;
    if watched.iter().any(|name| matcher.matches(name) != Ok(false)) || may_add_watches(files, file)
    {
        return None;
    }
    let message = "only files that a matcher names literally are watched, and this one admits none";
    let fix =
        "list the names, as in \".env|.envrc\", or return `watchPaths` from a SessionStart hook";
    Some(Fault::new(FaultKind::FileNotWatched, hook.span_of("matcher"), message, fix))
}

/// Whether the config, or a file that one of its commands names, speaks of `watchPaths`.
fn may_add_watches(files: &dyn Files, file: &ConfigFile) -> bool {
    const FIELD: &str = "watchPaths";
    let home = match &file.owner {
        Owner::Plugin(root) => root,
        Owner::Project => files.project(),
        Owner::User => file.path.parent().unwrap_or(&file.path),
    };
    let is_named = |path: &&PathBuf| {
        path.file_name().is_some_and(|name| file.text.contains(&*name.to_string_lossy()))
    };
    let has_field = |path: &PathBuf| {
        files.read(path).is_some_and(|text| text.is_ok_and(|text| text.contains(FIELD)))
    };
    file.text.contains(FIELD) || files.walk(home).iter().filter(is_named).any(has_field)
}

/// Only a `timeout` in the settings gives the hooks of a session's end more time.
fn cut_to_end_budget(loaded: &mut [ConfigFile]) {
    let is_at_end = |hook: &ConfiguredHook| hook.event == "SessionEnd";
    let is_plugin = |file: &ConfigFile| matches!(file.owner, Owner::Plugin(_)) && !is_page(file);
    let raising = loaded.iter().filter(|file| !is_plugin(file)).flat_map(|file| &file.hooks);
    let longest =
        raising.filter(|hook| is_at_end(hook)).filter_map(|hook| hook.handler.timeout).max();
    let budget = longest.unwrap_or_default().clamp(END_BUDGET, MAX_END_BUDGET);
    for file in loaded {
        let who = if is_plugin(file) { "a plugin's `timeout`" } else { "`timeout`" };
        for hook in &mut file.hooks {
            if is_at_end(hook) && hook.handler.timeout > Some(budget) {
                hook.handler.timeout = Some(budget);
                let message = format!(
                    "{who} does not raise the {budget:?} that hooks get at a session's end"
                );
                let fix = "finish in that time, or leave the work to a detached process";
                let fault =
                    Fault::new(FaultKind::IgnoredOption, hook.span_of("timeout"), message, fix);
                file.faults.push(fault.within(&hook.span));
            }
        }
    }
}

fn is_page(file: &ConfigFile) -> bool {
    file.path.extension().is_some_and(|extension| extension == "md")
}
