//! A command that names a script that is not there.

use std::path::Path;

use super::{Case, Draft, Rule};
use crate::check::probe::Failure;
use crate::check::{Effect, Severity};

pub(super) const RULE: Rule = Rule { id: "script-missing", effect: Effect::Crashes, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let hook = case.hook;
    let (trial, path) = case.failed(|failure| {
        if let Failure::MissingScript(path) = failure { Some(path.clone()) } else { None }
    })?;
    let shown = Path::new(&path)
        .strip_prefix(hook.project)
        .unwrap_or(Path::new(&path))
        .display()
        .to_string();
    let variables = hook.variables(&trial.event, &hook.session(hook.project));
    let mut used = crate::pattern!(r"\$\{?(\w*(?:DIR|ROOT)\w*)")
        .captures_iter(hook.command())
        .map(|found| found[1].to_owned());
    let unset = used.find(|name| {
        variables.iter().all(|(set, _)| set != name)
            && !hook.command().contains(&format!("{name}="))
    });
    let fix = if let Some(name) = unset {
        let root = if hook.plugin_root().is_some() {
            "${CLAUDE_PLUGIN_ROOT}".to_owned()
        } else {
            super::relative_path::project_root(hook)
        };
        format!("use \"{root}\": {} does not set {name} for this hook", hook.harness.title)
    } else if hook.config.args.is_some() && path.contains(['$', ' ']) {
        "with `args` there is no shell: make `command` the program alone, \
         and write a variable as ${NAME}"
            .to_owned()
    } else if path.contains(['$', '~']) {
        "put the path in double quotes and write $HOME for `~`: \
         as it is, the shell does not expand it"
            .to_owned()
    } else if let Some(similar) = similar_file(&hook.project.join(&path)) {
        format!("did you mean {similar}?")
    } else {
        "correct the path, or add the script".to_owned()
    };
    let blocks = if trial.run.blocked {
        ", and the interpreter's exit code then blocks the action"
    } else {
        ""
    };
    Some(Draft::new(Severity::Error, format!("{shown} does not exist{blocks}"), fix).seen_in(trial))
}

fn similar_file(missing: &Path) -> Option<String> {
    const MAX_LOOKED_AT: usize = 500;
    let wanted = missing.file_name()?.to_string_lossy().to_lowercase();
    let entries = std::fs::read_dir(missing.parent()?).ok()?.take(MAX_LOOKED_AT).flatten();
    let names = entries.map(|entry| entry.file_name().to_string_lossy().into_owned());
    let (distance, name) =
        names.map(|name| (strsim::levenshtein(&wanted, &name.to_lowercase()), name)).min()?;
    (distance <= 3).then_some(name)
}
