//! The command line that makes a run again.

use std::path::Path;
use std::time::Duration;

use adapters::vocabulary::Fact;
use serde_json::Value;

use crate::lab::Staged;
use crate::rules::Case;
use crate::text::shell_word;
use crate::trial::Trial;

/// The deadline that `hookproof run` has anyway.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) fn command_line(case: &Case<'_>, trial: &Trial) -> String {
    let bench = case.bench;
    let (hook, setup) = (bench.hook, &trial.setup);
    let (harness, event) = (hook.harness, &setup.event);
    let mut flags: Vec<(&str, String)> = Vec::new();
    if harness.name() != adapters::default_harness().name() {
        flags.push(("harness", harness.name().to_owned()));
    }
    flags.push(("event", hook.event().to_owned()));
    let input = event.tool_input().cloned();
    if let Some((tool, input)) = event.tool_name().zip(input.as_ref()) {
        flags.extend([("tool", tool.to_owned()), ("input", masked(case, input).to_string())]);
    }
    let ordinary = harness.tool_event(hook.event(), event.tool_name(), input, &setup.session);
    let mut implied = vec![harness.field(Fact::Cwd, event)];
    // The id of the session matters only where it may be a part of a file's name.
    if trial.experiment.world.files.is_empty() {
        implied.push(harness.field(Fact::Session, event));
    }
    for (field, value) in event.fields() {
        if !implied.contains(&Some(field)) && ordinary.get(field) != Some(value) {
            flags.push(("set", format!("{field}={}", masked(case, value))));
        }
    }
    for (path, staged) in &setup.files {
        let path = path.display();
        match staged {
            Staged::File(text) if !path.to_string().ends_with(".untyped") => {
                flags.push(("file", format!("{path}={}", Value::from(case.mask(text)))));
            }
            Staged::Link(target) | Staged::Copy(target) => {
                flags.push(("link", format!("{path}={}", target.display())));
            }
            Staged::Directory if setup.cwd.ends_with(path.to_string()) => {}
            Staged::Directory => flags.push(("file", format!("{path}/.keep="))),
            Staged::File(_) | Staged::Program(_) => {}
        }
    }
    flags.extend(setup.stand_ins.iter().map(|(name, how)| ("stand-in", format!("{name}={how}"))));
    flags.extend(setup.variables.iter().map(|(name, value)| ("env", format!("{name}={value}"))));
    if let Some(root) = hook.plugin_root() {
        let relative = root.strip_prefix(hook.project).unwrap_or(root);
        flags.push(("plugin-root", Path::new(".").join(relative).display().to_string()));
    }
    flags.extend(trial.experiment.place.subdirectory.map(|folder| ("cwd", folder.to_owned())));
    flags.extend(setup.project_name.map(|name| ("project-name", name.to_owned())));
    if let Some(deadline) = bench.deadline().filter(|deadline| *deadline < DEFAULT_TIMEOUT) {
        flags.push(("timeout", deadline.as_secs_f64().to_string()));
    }
    let mut words: Vec<_> =
        flags.iter().map(|(name, value)| format!("--{name} {}", shell_word(value))).collect();
    // The values of the config's variables may be secret, so the command takes them from there.
    if !hook.file.env.is_empty() {
        words.push("--config-env".to_owned());
    }
    if hook.config.handler.background {
        words.push("--async".to_owned());
    }
    let line = format!("hookproof run {} -- {}", words.join(" "), shell_word(&setup.line));
    match &*hook.file.start_folder.to_string_lossy() {
        "" => line,
        package => format!("cd {} && {line}", shell_word(&format!("./{package}"))),
    }
}

/// `value` without what its strings have from a private file, such as a guard's list of patterns.
fn masked(case: &Case<'_>, value: &Value) -> Value {
    match value {
        Value::String(text) => match text.strip_prefix(&*case.hook.project.to_string_lossy()) {
            Some(inner) => format!("{}{}", case.hook.project.display(), case.mask(inner)).into(),
            None => case.mask(text).into(),
        },
        Value::Array(items) => items.iter().map(|item| masked(case, item)).collect(),
        Value::Object(fields) => fields.iter().map(|(key, it)| (key, masked(case, it))).collect(),
        Value::Null | Value::Bool(_) | Value::Number(_) => value.clone(),
    }
}
