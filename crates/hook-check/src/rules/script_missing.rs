//! A command that names a script that is not there.

use std::path::Path;

use adapters::config::Repair;

use super::{Case, Draft, Rule, Stage};
use crate::code::Code;
use crate::failure::Failure;
use crate::report::{Effect, Severity};
use crate::trial::Trial;

pub(super) const RULE: Rule =
    Rule { id: "script-missing", effect: Effect::Crashes, stage: Stage::Start, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let hook = case.hook;
    let (trial, path) = case.failed(|failure| {
        if let Failure::MissingScript(path) = failure { Some(path.clone()) } else { None }
    })?;
    let shown = Path::new(&path).strip_prefix(hook.project).unwrap_or(Path::new(&path));
    let shown = case.mask(&shown.to_string_lossy());
    let unset = unset_root(case, trial);
    let fix = if let Some(name) = unset {
        format!("use {}: {} does not set {name} for this hook", hook.own_root(), hook.harness.title)
    } else if hook.config.args.is_some() && path.contains(['$', ' ']) {
        "with `args` there is no shell: make `command` the program alone, \
         and write a variable as ${NAME}"
            .to_owned()
    } else if path.contains(['$', '~']) {
        "put the path in double quotes and write $HOME for `~`: \
         as it is, the shell does not expand it"
            .to_owned()
    } else if is_of_another_checkout(case, Path::new(&path)) {
        format!("start the path from {}: as it is, it holds on one machine only", hook.own_root())
    } else if let Some(similar) = similar_file(case, &hook.project.join(&path)) {
        format!("did you mean {similar}?")
    } else {
        "correct the path, or add the script".to_owned()
    };
    let blocks = if trial.judged.blocked {
        ", and the interpreter's exit code then blocks the action"
    } else {
        ""
    };
    let command =
        unset.filter(|_| case.code.scripts.len() > 1).and_then(|it| with_own_root(case, it));
    let repair = command.and_then(|it| Repair::set_option(hook.file, hook.config, "command", &it));
    let message = format!("{shown} does not exist{blocks}");
    // A hook can do its main job without a helper, such as one that keeps a log.
    let severity = if case.works_on_some_event() { Severity::Warning } else { Severity::Error };
    Some(Draft::new(severity, message, fix).seen_in(trial).repaired_by(repair))
}

/// Whether `path` leads to one of the project's scripts, but from another root.
fn is_of_another_checkout(case: &Case<'_>, path: &Path) -> bool {
    let mut scripts = case.code.paths().filter_map(|it| it.strip_prefix(case.hook.project).ok());
    path.is_absolute()
        && !path.starts_with(case.hook.project)
        && scripts.any(|it| path.ends_with(it))
}

/// The variable for a folder that the command uses, and that nothing sets.
fn unset_root<'a>(case: &'a Case<'_>, trial: &Trial) -> Option<&'a str> {
    let mut names = case.code.script(Code::COMMAND).variables.iter().map(|it| it.name.as_str());
    names.find(|name| {
        (name.contains("DIR") || name.contains("ROOT"))
            && !case.bench.lab.sets_variable(name, trial.event())
    })
}

/// The hook's command with the root that its harness does name in place of the variable `name`.
fn with_own_root(case: &Case<'_>, name: &str) -> Option<String> {
    let root = case.hook.own_root();
    let bare = root.trim_matches('"');
    let command = case.hook.command();
    let replaced =
        command.replace(&format!("${{{name}}}"), bare).replace(&format!("${name}"), bare);
    (case.hook.config.args.is_none() && replaced != command).then_some(replaced)
}

fn similar_file(case: &Case<'_>, missing: &Path) -> Option<String> {
    const MAX_LOOKED_AT: usize = 500;
    let wanted = missing.file_name()?.to_string_lossy().to_lowercase();
    let beside = case.bench.disk.files().iter().filter(|path| path.parent() == missing.parent());
    let names = beside.take(MAX_LOOKED_AT).filter_map(|path| path.file_name()?.to_str());
    let (distance, name) =
        names.map(|name| (strsim::levenshtein(&wanted, &name.to_lowercase()), name)).min()?;
    (distance <= 3).then(|| name.to_owned())
}
