//! The text of a hook: its command, and the scripts and rule files that it names.

use std::path::{Path, PathBuf};

use crate::pattern;
use crate::project::{Hook, read_text};

const MAX_FILES: usize = 10;

/// Enough for any script that is not generated, and a bound on the work that a bundle causes.
const MAX_BYTES: usize = 96 << 10;

const SCRIPT_EXTENSIONS: [&str; 12] =
    ["sh", "bash", "zsh", "py", "js", "mjs", "cjs", "ts", "mts", "rb", "pl", "php"];
const DATA_EXTENSIONS: [&str; 8] = ["txt", "json", "yaml", "yml", "toml", "conf", "list", "csv"];

/// What hooks run if it is installed, and otherwise skip without a word.
const COMMON_PROGRAMS: &[&str] = &[
    "afplay",
    "biome",
    "eslint",
    "gofmt",
    "mypy",
    "notify-send",
    "osascript",
    "prettier",
    "pyright",
    "pytest",
    "rubocop",
    "ruff",
    "rustfmt",
    "shellcheck",
    "tsc",
    "uv",
];

#[derive(Debug, Default)]
pub(super) struct Code {
    /// The command and its scripts, without comment lines.
    pub(super) text: String,
    /// The content of the rule files.
    pub(super) data: String,
    /// The scripts, those that the command names first.
    pub(super) scripts: Vec<PathBuf>,
    /// The scripts and the rule files.
    pub(super) files: Vec<PathBuf>,
}

impl Code {
    pub(super) fn of(hook: Hook<'_>) -> Self {
        let mut code = Self::default();
        if !hook.is_runnable() {
            return code;
        }
        let args = hook.config.args.iter().flatten();
        let command = args.fold(hook.command().to_owned(), |line, arg| format!("{line} {arg}"));
        let config_directory = hook.file.path.parent().unwrap_or(hook.project);
        let roots: Vec<_> =
            hook.plugin_root().into_iter().chain([hook.project, config_directory]).collect();
        let mut files = named_files(&command, &roots, true);
        // A launcher comes before the script that it starts, whose words matter more.
        files.reverse();
        code.add_script(&command);
        let mut next = 0;
        while let Some(path) = files.get(next).filter(|_| next < MAX_FILES).cloned() {
            next += 1;
            let Ok(text) = read_text(&path) else {
                continue;
            };
            if is_script(&path) || text.starts_with("#!") {
                let bases: Vec<_> =
                    path.parent().into_iter().chain(roots.iter().copied()).collect();
                let added = code.add_script(&text);
                let named = named_files(added, &bases, false);
                files.extend(
                    named.into_iter().filter(|file| !files.contains(file)).collect::<Vec<_>>(),
                );
                code.scripts.push(path);
            } else if is_rule_file(&path) && !text.contains('\0') {
                code.data.extend(
                    text.lines()
                        .take(200)
                        .flat_map(|line| [line, "\n"])
                        .filter(|line| line.len() < 400),
                );
            }
        }
        Self { files, ..code }
    }

    fn add_script(&mut self, script: &str) -> &str {
        let start = self.text.len();
        let is_comment = |line: &str| {
            ["#", "//", "/*", "* "].iter().any(|mark| line.trim_start().starts_with(mark))
                && !line.trim_end().ends_with(')')
        };
        for line in script.lines().filter(|line| !is_comment(line)) {
            if self.text.len() + line.len() < MAX_BYTES {
                self.text.extend([line, "\n"]);
            }
        }
        &self.text[start..]
    }

    /// Whether `word` stands in the text as a whole word.
    pub(super) fn mentions(&self, word: &str) -> bool {
        let is_word = |char: char| char.is_alphanumeric() || char == '_';
        self.text.match_indices(word).any(|(at, _)| {
            !self.text[..at].ends_with(is_word)
                && !self.text[at + word.len()..].starts_with(is_word)
        })
    }

    /// The names that it looks up in some object, as fields or as keys.
    pub(super) fn looked_up(&self) -> impl Iterator<Item = &str> {
        let lookup = pattern!(
            r#"(?:\.get\(|\[)\s*\\?["'](\w+)|\.(\w+)\b(\()?"#,
            r"|\{([\w\s,:={}]+)\}\s*(?:=|\)\s*(?:=>|\{))",
        );
        let lookups = lookup.captures_iter(&self.text).filter(|found| found.get(3).is_none());
        let names = lookups.filter_map(|found| found.get(1).or(found.get(2)).or(found.get(4)));
        let is_gap = |char: char| !char.is_alphanumeric() && char != '_';
        names.flat_map(move |names| names.as_str().split(is_gap)).filter(|name| !name.is_empty())
    }

    /// A program that it looks for, or a common one that it names, which is not on the `PATH`.
    pub(super) fn missing_program(&self) -> Option<&str> {
        let sought = pattern!(r#"(?:command -v |\bwhich(?: |\(["']))([a-z][\w-]+)["') ]"#);
        let sought = sought.captures_iter(&self.text).filter_map(|found| found.get(1));
        let named = COMMON_PROGRAMS.iter().copied().filter(|name| self.mentions(name));
        let mut programs = sought.map(|name| name.as_str()).chain(named);
        programs.find(|name| which::which(name).is_err())
    }

    /// Whether a Node.js module tells that it is the main one by making a URL of its path by hand.
    pub(super) fn compares_raw_url(&self) -> bool {
        pattern!(r#"file://(\$\{|["'] *\+ *)process\.argv\[1\]"#).is_match(&self.text)
    }

    pub(super) fn reads_transcript(&self) -> bool {
        self.text.contains("transcript_path")
    }

    /// Whether `text`, such as a stack trace, names one of the scripts.
    pub(super) fn is_named_in(&self, text: &str) -> bool {
        self.scripts
            .iter()
            .filter_map(|script| script.file_name()?.to_str())
            .any(|name| text.contains(name))
    }
}

pub(super) fn is_script(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| SCRIPT_EXTENSIONS.iter().any(|known| extension == *known))
}

fn is_rule_file(path: &Path) -> bool {
    const NO_RULES: [&str; 5] =
        ["hooks.json", "package.json", "package-lock.json", "plugin.json", "settings.json"];
    !NO_RULES.iter().any(|name| path.ends_with(name))
        && path
            .extension()
            .is_none_or(|extension| DATA_EXTENSIONS.iter().any(|known| extension == *known))
}

/// The files below `bases` that `text` names. What comes before a path, such as a variable, is
/// dropped one component at a time until the rest is found.
fn named_files(text: &str, bases: &[&Path], is_command: bool) -> Vec<PathBuf> {
    const MAX_NAMES: usize = 200;
    let paths = pattern!(r"[\w@.-]*[/.][\w@./-]*\w").find_iter(text).map(|found| found.as_str());
    let paths = paths.filter(|path| {
        path.contains('/') || is_script(Path::new(path)) || is_rule_file(Path::new(path))
    });
    let imports = pattern!(r"(?m)^(?:from|import) (\w+)")
        .captures_iter(text)
        .filter_map(|found| Some(found.get(1)?.as_str()));
    let mut found = Vec::new();
    for name in paths.chain(imports).take(MAX_NAMES) {
        let tails =
            std::iter::once(name).chain(name.match_indices('/').map(|(at, _)| &name[at + 1..]));
        let endings: &[&str] = if is_command || Path::new(name).extension().is_some() {
            &[""]
        } else {
            &["", ".js", ".py"]
        };
        let mut candidates = tails.filter(|tail| !tail.starts_with('/')).flat_map(|tail| {
            bases.iter().flat_map(move |base| {
                endings.iter().map(move |ending| base.join(format!("{tail}{ending}")))
            })
        });
        // A script must not lead us to a file elsewhere, whose words would end up in the report.
        let is_within = |file: &PathBuf| bases.iter().any(|base| file.starts_with(base));
        let file = candidates
            .find(|path| path.is_file())
            .and_then(|path| path.canonicalize().ok())
            .filter(is_within);
        found.extend(file.filter(|file| !found.contains(file)));
    }
    found
}
