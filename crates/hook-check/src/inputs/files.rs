//! Made-up files, in the places where the project has real ones.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use adapters::vocabulary::Act;

use crate::text::is_among;

pub(super) const EXTENSIONS: &str = "py ts js tsx jsx mjs cjs rs go rb java kt swift c cpp h cs php \
    vue svelte dart ex sh sql tf json md yml yaml toml html css scss tex txt ipynb R qmd scala lua zig astro mdx gd";

/// What linters and scanners look for. The key is the example from its issuer's documentation.
const FLAWS: &str = "console.log(\"here\"); debugger;
var value = eval(input); element.innerHTML = value;
print(pickle.loads(data)); breakpoint()
// TODO FIXME: tidy this   \n\
\tpassword = \"hunter2hunter2\"; key = \"AKIAIOSFODNN7EXAMPLE\"
";

pub(crate) fn stock_flaws() -> &'static str {
    FLAWS
}

/// For each type of file, a folder of the project that holds one.
#[derive(Debug, Clone, Default)]
pub(crate) struct Places(BTreeMap<String, (usize, PathBuf)>);

impl Places {
    pub(crate) fn of(project: &Path, files: &[PathBuf]) -> Self {
        let mut folders = BTreeMap::new();
        for path in files.iter().filter_map(|path| path.strip_prefix(project).ok()) {
            let extension = path.extension().and_then(|it| it.to_str()).unwrap_or_default();
            let folder = path.parent().unwrap_or(path);
            let is_tooling =
                folder.iter().any(|it| it == "hooks" || it.to_string_lossy().starts_with('.'));
            if is_tooling || !is_among(extension, EXTENSIONS) {
                continue;
            }
            let (count, best) =
                folders.entry(extension.to_owned()).or_insert((0, folder.to_owned()));
            *count += 1;
            if rank(folder) < rank(best) {
                folder.clone_into(best);
            }
        }
        Self(folders)
    }

    /// All that it can tell a hook's events. One more file seldom changes that.
    pub(crate) fn summary(&self) -> String {
        let Self(folders) = self;
        let folders: Vec<_> = folders.iter().map(|(kind, (_, folder))| (kind, folder)).collect();
        format!("{} {folders:?}", self.usual_extension())
    }

    /// The path of a new file with this extension.
    pub(crate) fn new_file(&self, extension: &str) -> PathBuf {
        let folder = self.0.get(extension).map_or(Path::new("src"), |(_, folder)| folder);
        folder.join(format!("sample.{extension}"))
    }

    /// A new source file of the project's usual kind.
    pub(crate) fn usual_file(&self) -> PathBuf {
        self.new_file(self.usual_extension())
    }

    /// The extension of most of the project's code.
    pub(crate) fn usual_extension(&self) -> &str {
        let code = self.0.iter().filter(|(it, _)| !is_among(it, "json md yml yaml toml txt sh"));
        code.max_by_key(|(_, (count, _))| count).map_or("js", |(extension, _)| extension)
    }

    /// The path that a test which accepts `sample` may be looking for, given the `current` one.
    pub(super) fn path_for(&self, sample: &str, current: &Path) -> Option<PathBuf> {
        let is_plain = current == Path::new(super::PLAIN_PATH);
        let relative = sample.trim().trim_start_matches("./").trim_start_matches('/');
        let is_name = relative.chars().all(|it| it.is_alphanumeric() || "._-/@+".contains(it));
        let is_normal =
            Path::new(relative).components().all(|it| matches!(it, Component::Normal(_)));
        if relative.len() < 2 || !is_name || !is_normal || relative.contains("//") {
            return None;
        }
        let own_name = if is_plain {
            PathBuf::from(format!("sample.{}", self.usual_extension()))
        } else {
            PathBuf::from(current.file_name()?)
        };
        let bare = relative.strip_prefix("sample").unwrap_or(relative);
        let extension = bare.trim_start_matches('.');
        let name = crate::text::base_name(relative);
        Some(if is_among(extension, EXTENSIONS) {
            if is_plain { self.new_file(extension) } else { current.with_extension(extension) }
        } else if !name.contains('.') && !name.ends_with("file") {
            Path::new(relative).join(own_name)
        } else if is_plain || relative.contains('/') {
            relative.into()
        } else {
            current.with_file_name(relative)
        })
    }
}

/// The lower, the more likely a folder holds the project's own code.
fn rank(folder: &Path) -> (bool, bool) {
    let is_source = folder.iter().any(|part| part == "src" || part == "app" || part == "lib");
    (!is_source, folder.as_os_str().is_empty())
}

/// A valid file at `path`, with nothing to object to.
pub(crate) fn clean(path: impl Into<PathBuf>) -> Act {
    let path = path.into();
    let clean = match path.extension().and_then(|extension| extension.to_str()) {
        Some("py" | "rb" | "toml") => "SUNDRY = 1\n",
        Some("js" | "mjs" | "ts" | "tsx" | "jsx") => "export const sundry = 1;\n",
        Some("json" | "ipynb") => "{ \"sundry\": 1 }\n",
        Some("yml" | "yaml") => "sundry: 1\n",
        Some("rs") => "pub const SUNDRY: u8 = 1;\n",
        Some("go") => "package sundry\n",
        Some("sql") => "SELECT 1 AS sundry;\n",
        Some("sh") => "#!/bin/sh\necho sundry\n",
        Some("md") => "# Sundry\n",
        _ => "A few plain words\n",
    };
    Act::File { path, clean: clean.to_owned(), added: String::new() }
}

/// A file at `path` that any linter, type checker or compiler objects to.
pub(crate) fn flawed(path: &Path) -> Act {
    let added = match path.extension().and_then(|extension| extension.to_str()) {
        Some("ts" | "tsx") => "const  unused: number = 'text'; debugger;\n",
        Some("js" | "mjs" | "jsx") => "var  unused = missing; debugger;\n",
        Some("py") => "import os\ndef broken(:\n",
        Some("sh") => "if [ $unquoted; then\n",
        _ => "broken(: {{ ]\n",
    };
    with_added(clean(path), added)
}

pub(crate) fn with_added(act: Act, text: &str) -> Act {
    match act {
        Act::File { path, clean, added } => Act::File { path, clean, added: added + text },
        other => other,
    }
}
