//! File changes to show to a hook: a flawed and a clean version of each kind of file.

use std::collections::{BTreeMap, HashSet};
use std::path::{Component, Path, PathBuf};

use super::Act;
use super::dictionary::Dictionary;
use crate::pattern;
use crate::project::{Project, read_text};

/// What linters and scanners look for. The key is the example from its issuer's documentation.
pub(super) const BAIT: &[&str] = &[
    "console.log(\"here\"); debugger;",
    "var value = eval(input); element.innerHTML = value;",
    "print(pickle.loads(data)); breakpoint()",
    "// TODO FIXME: tidy this   ",
    "\tpassword = \"hunter2hunter2\"; key = \"AKIAIOSFODNN7EXAMPLE\"",
    "def broken(: {{ ]",
];

const EXTENSIONS: [&str; 24] = [
    "py", "js", "ts", "tsx", "jsx", "mjs", "json", "md", "rs", "go", "rb", "sh", "sql", "yml",
    "yaml", "toml", "html", "css", "java", "c", "php", "tf", "txt", "ipynb",
];

/// What guards protect.
const SENSITIVE: [&str; 5] =
    [".env", "package-lock.json", ".github/workflows/ci.yml", ".git/config", "/etc/hosts"];

/// One file of each type in each of the project's top directories, with its text.
#[derive(Debug)]
pub(in crate::check) struct Examples(Vec<(PathBuf, String)>);

impl Examples {
    pub(in crate::check) fn of(project: &Project) -> Self {
        const MAX_LOOKED_AT: usize = 2000;
        const MAX_EXAMPLES: usize = 24;
        const MAX_BYTES: usize = 16 << 10;
        let mut kinds = BTreeMap::new();
        let files = project.files();
        for path in
            files.iter().step_by(files.len() / MAX_LOOKED_AT + 1).map(|path| project.relative(path))
        {
            let rank = EXTENSIONS
                .iter()
                .position(|known| path.extension().is_some_and(|own| own == *known));
            let top = path.parent().and_then(|parent| parent.iter().next()).unwrap_or_default();
            let is_hook_code = top.as_encoded_bytes().starts_with(b".c")
                || path.iter().any(|part| part == "hooks");
            if let Some(rank) = rank.filter(|_| !is_hook_code) {
                kinds.entry((top != "src", rank, top)).or_insert(path);
            }
        }
        let read = |path: &Path| {
            let full = project.root().join(path);
            let text = read_text(&full).ok().filter(|text| {
                text.len() < MAX_BYTES && !full.is_symlink() && !text.contains('\0')
            })?;
            Some((path.to_owned(), text))
        };
        Self(kinds.into_values().take(MAX_EXAMPLES).filter_map(read).collect())
    }

    /// Those that are not among `scripts`.
    pub(super) fn without(&self, scripts: &[PathBuf], project: &Path) -> Self {
        let others = self.0.iter().filter(|(path, _)| !scripts.contains(&project.join(path)));
        Self(others.cloned().collect())
    }

    fn with_extension(&self, extension: &str) -> PathBuf {
        let found = self
            .0
            .iter()
            .map(|(path, _)| path)
            .find(|path| path.extension().is_some_and(|own| own == extension));
        found.cloned().unwrap_or_else(|| format!("src/sample.{extension}").into())
    }

    fn clean_text(&self, path: &Path) -> String {
        let own = self.0.iter().find(|(example, _)| example == path).map(|(_, text)| text.as_str());
        let stock = match path.extension().and_then(|extension| extension.to_str()) {
            Some("py" | "rb" | "toml") => "VALUE = 1\n",
            Some("js" | "mjs" | "ts" | "tsx" | "jsx") => "export const value = 1;\n",
            Some("json" | "ipynb") => "{}\n",
            Some("yml" | "yaml") => "value: 1\n",
            Some("rs") => "pub const VALUE: u8 = 1;\n",
            Some("go") => "package sample\n",
            Some("sql") => "SELECT 1;\n",
            Some("sh") => "#!/bin/sh\ntrue\n",
            Some("md") => "# Sample\n",
            _ => "sample\n",
        };
        own.unwrap_or(stock).to_owned()
    }
}

pub(super) fn acts(dictionary: &Dictionary, examples: &Examples) -> (Act, Vec<Act>) {
    let words = || dictionary.admitted.iter().chain(&dictionary.words).map(|word| word.trim());
    let named = words()
        .filter_map(|word| word.rsplit('.').next())
        .filter(|extension| EXTENSIONS.contains(extension));
    let own = examples.0.iter().filter_map(|(path, _)| path.extension()?.to_str());
    let usual = named.clone().chain(own).next().unwrap_or("js");

    let typed: Vec<_> = named.map(|extension| examples.with_extension(extension)).collect();
    let spelled = words().flat_map(|word| paths_for(word, usual)).collect();
    let existing = examples.0.iter().map(|(path, _)| path.clone()).collect();
    let folders = words()
        .filter(|word| pattern!(r"^[a-z_][\w-]{2,}$").is_match(word) && !EXTENSIONS.contains(word));
    let mut paths = vec![typed.first().cloned().unwrap_or_else(|| examples.with_extension(usual))];
    paths.splice(0..0, dictionary.admitted.iter().flat_map(|word| paths_for(word, usual)));
    paths.extend(super::interleave([spelled, typed]));
    let guessed = folders.map(|folder| Path::new(folder).join(format!("sample.{usual}"))).collect();
    paths.extend(super::interleave([guessed, existing, SENSITIVE.map(PathBuf::from).to_vec()]));

    let added = flaws(dictionary);
    let mut seen = HashSet::new();
    let file = |path: PathBuf, added: &str| Act::File {
        clean: examples.clean_text(&path),
        path,
        added: added.to_owned(),
    };
    let mut acts: Vec<_> = paths
        .into_iter()
        .filter(|path| seen.insert(path.clone()))
        .map(|path| file(path, &added))
        .collect();
    // The hook's own words may hold the marker that exempts a file, and bad syntax may stop a
    // parser. A guard may also look for a marker in the file as it was before.
    if let Some(Act::File { path, .. }) = acts.first().cloned() {
        let marked = Act::File {
            path: path.with_file_name("marked").with_extension(usual),
            clean: added.clone(),
            added: String::new(),
        };
        acts.push(marked);
        acts.insert(1, file(path, &bait()));
    }
    (file(PathBuf::from("notes/sample.text"), ""), acts)
}

/// The flaws that any linter may object to, without the syntax error.
fn bait() -> String {
    format!("{}\n", BAIT[..BAIT.len() - 1].join("\n"))
}

/// Whether `act` adds common flaws to a file, and none of the hook's own words.
pub(in crate::check) fn is_bait(act: &Act) -> bool {
    matches!(act, Act::File { added, .. } if *added == bait())
}

/// The paths that a test against `word` may be looking for.
fn paths_for(word: &str, extension: &str) -> Vec<PathBuf> {
    let relative = word.trim_start_matches("./").trim_start_matches('/');
    let is_path = pattern!(r"^[\w.@-]*[./][\w./@-]*$|^[A-Z]\w+file$").is_match(word)
        && relative.len() > 2
        && !relative.contains("//");
    let is_plain =
        Path::new(relative).components().all(|part| matches!(part, Component::Normal(_)));
    let (name, is_hidden) =
        (relative.rsplit('/').next().unwrap_or_default(), relative.starts_with('.'));
    if !is_path || !is_plain || EXTENSIONS.contains(&relative.trim_start_matches('.')) {
        Vec::new()
    } else if name.is_empty() || (!name.contains('.') && word.contains('/')) {
        vec![Path::new(relative).join(format!("sample.{extension}"))]
    } else if is_hidden && !relative.contains('/') {
        vec![relative.into(), format!("src/sample{relative}").into()]
    } else if relative.starts_with("sample.") {
        vec![Path::new("src").join(relative)]
    } else {
        vec![relative.into()]
    }
}

/// Lines with everything that the hook might object to.
fn flaws(dictionary: &Dictionary) -> String {
    let long_line = "wide ".repeat(dictionary.threshold.clamp(150, 300) / 5 + 1);
    let lines = dictionary
        .words
        .iter()
        .map(String::as_str)
        .chain(BAIT.iter().copied())
        .chain([long_line.as_str()]);
    lines
        .chain(std::iter::repeat_n("more", dictionary.threshold))
        .flat_map(|line| [line, "\n"])
        .collect()
}
