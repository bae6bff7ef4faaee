//! Narrowing a check to the hooks whose command has some text.

use adapters::config::{ConfigFile, Fault};
use anyhow::ensure;

use super::Finding;
use crate::project::{Hook, Project};

/// The hooks of `project` that have `part` in their command or its arguments.
pub(super) fn hooks<'a>(project: &'a Project, part: &str) -> anyhow::Result<Vec<Hook<'a>>> {
    let has_part = |hook: &Hook<'_>| {
        let mut arguments = hook.config.args.iter().flatten();
        hook.command().contains(part) || arguments.any(|argument| argument.contains(part))
    };
    let hooks: Vec<_> = project.hooks().filter(has_part).collect();
    ensure!(
        !hooks.is_empty() || project.configs().any(|(_, file)| hides(file, part)),
        "no hook has `{part}` in its command; `hookproof check --verbose` lists them"
    );
    Ok(hooks)
}

/// Whether `finding`, which is about `file`, bears on the `hooks` that were chosen by `part`.
pub(super) fn bears_on(
    finding: &Finding,
    file: &ConfigFile,
    hooks: &[Hook<'_>],
    part: &str,
) -> bool {
    let costs_one = |fault: &Fault| {
        hooks.iter().any(|hook| {
            // One file can turn off the hooks of another.
            (std::ptr::eq(hook.file, file) && fault.is_whole_file())
                || hook.config.dropped == Some(fault.kind)
        })
    };
    let mut faults = file.faults.iter().filter(|it| it.span == finding.detail.excerpt.span);
    hides(file, part) || faults.any(costs_one)
}

/// Whether a hook with `part` may stand in `file`, which is too faulty for any to be made out.
fn hides(file: &ConfigFile, part: &str) -> bool {
    file.hooks.is_empty() && !file.faults.is_empty() && file.text.contains(part)
}
