//! Putting stand-ins in the place of programs.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

use hook_check::lab::Staged;
use hook_check::world::{StandIn, stand_in_files, stand_in_folder};
use run_script::{Entry, RunOptions};

/// `script` with these stand-ins. Those that fail complain of `flawed_file`.
pub(crate) fn with_stand_ins(
    mut script: RunOptions,
    stand_ins: &BTreeMap<String, StandIn>,
    flawed_file: Option<&Path>,
) -> RunOptions {
    if stand_ins.is_empty() {
        return script;
    }
    let temp = run_script::confined_temp();
    for (path, staged) in stand_in_files(stand_ins, flawed_file, &temp) {
        script = script.stage(path, entry(staged));
    }
    let folder = stand_in_folder(&temp).display().to_string();
    with_first(with_first(script, "PATH", &folder), "PYTHONPATH", &folder)
}

/// `script` with the variable `name` set to `value`. In a list of folders or options, `value`
/// comes before what is there.
pub(crate) fn with_first(script: RunOptions, name: &str, value: &str) -> RunOptions {
    let own = script.get_envs().filter(|(set, _)| *set == name).last().and_then(|(_, it)| it);
    let rest = own.map(OsString::from).or_else(|| (name == "PATH").then(run_script::confined_path));
    let mut joined = OsString::from(value);
    if let Some(rest) = rest.filter(|_| matches!(name, "PATH" | "PYTHONPATH" | "NODE_OPTIONS")) {
        joined.push(if name == "NODE_OPTIONS" { " " } else { ":" });
        joined.push(rest);
    }
    script.env(name, joined)
}

pub(crate) fn entry(staged: Staged) -> Entry {
    match staged {
        Staged::File(text) => Entry::file(text),
        Staged::Program(text) => Entry::executable(text),
        Staged::Directory => Entry::Directory,
        Staged::Copy(original) => {
            Entry::file(crate::project::read_text(&original).unwrap_or_default())
        }
        Staged::Link(target) => Entry::symlink(target),
    }
}
