//! The probes, and how a run is told to load them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use hook_protocol::HookInput;

use crate::code::Code;
use crate::lab::{Disk, FileKind, Staged};
use crate::source::{Language, SiteKind, UNKNOWN, interpreter_of};
use crate::text::base_name;
use crate::tools::Tool;

const FILES: [(&str, &str); 3] = [
    ("probe.bash", include_str!("probes/probe.bash")),
    ("probe.cjs", include_str!("probes/probe.cjs")),
    ("sitecustomize.py", include_str!("probes/sitecustomize.py")),
];

/// The folder of the probes, for a run whose temporary folder is `temp`.
pub fn folder(temp: &Path) -> PathBuf {
    temp.join(".hookproof/probes")
}

/// The file in which the probes log.
pub fn log_file(temp: &Path) -> PathBuf {
    folder(temp).join("log")
}

/// The files of the probes.
pub fn files(temp: &Path) -> impl Iterator<Item = (PathBuf, Staged)> {
    let folder = folder(temp);
    // Dash cannot log, so bash takes its place for whoever finds `sh` on the `PATH`.
    let shell =
        (folder.join("bin/sh"), Staged::Program("#!/bin/sh\nexec bash \"$@\"\n".to_owned()));
    FILES
        .into_iter()
        .map(move |(name, text)| (folder.join(name), Staged::File(text.to_owned())))
        .chain([shell])
}

/// What the probes of one run are to watch.
#[derive(Debug)]
pub(crate) struct Watch<'a> {
    pub(crate) event: &'a HookInput,
    /// What is laid on the disk. A link leads to more of the hook's own code.
    pub(crate) files: &'a [(PathBuf, Staged)],
    /// The texts of the event whose tests are of interest.
    pub(crate) inputs: Vec<String>,
    /// Whether `jq` is given `-r`.
    pub(crate) raw_jq: bool,
}

impl Watch<'_> {
    pub(crate) fn variables(
        &self,
        code: &Code,
        disk: &dyn Disk,
        temp: &Path,
    ) -> Vec<(String, String)> {
        const MAX_INPUT_CHARS: usize = 2000;
        let folder = folder(temp).display().to_string();
        let links = self.files.iter().filter(|(_, staged)| matches!(staged, Staged::Link(_)));
        let roots = code.roots.iter().chain(links.map(|(link, _)| link));
        let roots: Vec<_> = roots.map(|root| root.to_string_lossy()).collect();
        let inputs = self.inputs.iter().map(|text| text.chars().take(MAX_INPUT_CHARS).collect());
        let keys: Vec<_> = self.event.fields().keys().map(String::as_str).collect();
        let variables = [
            ("BASH_ENV", format!("{folder}/probe.bash")),
            // The first shell takes a socket on stdin for a remote login, and then skips BASH_ENV.
            ("SHLVL", "2".to_owned()),
            ("NODE_OPTIONS", format!("--require \"{folder}/probe.cjs\"")),
            ("PATH", format!("{folder}/bin")),
            ("PYTHONPATH", folder.clone()),
            ("HOOKPROOF_PROBES", folder),
            ("HOOKPROOF_ROOTS", roots.join(":")),
            ("HOOKPROOF_INPUTS", inputs.collect::<Vec<String>>().join("\x1f")),
            ("HOOKPROOF_EVENT_KEYS", keys.join(" ")),
            ("HOOKPROOF_WATCH", watched_programs(code, disk)),
            ("HOOKPROOF_RAW_JQ", if self.raw_jq { "1" } else { "" }.to_owned()),
        ];
        variables.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
    }
}

/// A line for each program that the bash probe wraps in a function: how, and its name or path.
fn watched_programs(code: &Code, disk: &dyn Disk) -> String {
    let mut entries = BTreeSet::new();
    for name in ["jq", "cat", "grep", "egrep", "fgrep", "sh", "dash", "bash", "python3", "node"] {
        if code.mentions(name) && disk.is_installed(name) {
            let how = match name {
                "jq" | "cat" => name,
                "sh" | "dash" => "sh",
                _ if name.ends_with("grep") => "grep",
                _ => "program",
            };
            entries.insert((how, name.to_owned()));
        }
    }
    entries.insert(("sh", "/bin/sh".to_owned()));
    for (_, script) in code.scripts.iter().filter(|(_, it)| it.language == Language::Shell) {
        for site in &script.sites {
            if let SiteKind::Starts(words) = &site.kind
                && (Tool::started_by(words).is_some() || crate::tools::is_launcher(&words[0]))
                && !words[0].contains(['/', UNKNOWN])
                && disk.is_installed(&words[0])
            {
                entries.insert(("program", words[0].clone()));
            }
        }
    }
    for (path, script) in code.scripts.iter().skip(1) {
        if disk.kind(path) == Some(FileKind::Executable) && !script.text.contains('\r') {
            let interpreter = interpreter_of(&script.text).unwrap_or("sh");
            let is_sh = matches!(interpreter, "/bin/sh" | "sh" | "/bin/dash" | "/usr/bin/sh");
            let how = if is_sh { "sh-script" } else { "program" };
            entries.extend(spellings(path, code).map(|spelling| (how, spelling)));
        }
    }
    // A function of the hook's own would replace ours, and could then call itself.
    let is_name = |name: &str| name.chars().all(|it| it.is_alphanumeric() || "/._-+@".contains(it));
    let usable = entries.iter().filter(|(_, name)| is_name(name) && !base_name(name).is_empty());
    usable.map(|(how, name)| format!("{how} {name}")).collect::<Vec<_>>().join("\n")
}

/// The ways in which a command may name the script at `path`.
fn spellings<'a>(path: &'a Path, code: &'a Code) -> impl Iterator<Item = String> + 'a {
    let inner = code.roots.iter().filter_map(|root| path.strip_prefix(root).ok());
    let relative = inner.flat_map(|inner| [Path::new(".").join(inner), inner.to_owned()]);
    let all = relative.chain([path.to_owned()]).map(|path| path.display().to_string());
    all.filter(|spelling| spelling.contains('/'))
}
