//! From bytes of a config file to its lines.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use adapters::config::{ConfigFile, Span};

use crate::hook::Hook;
use crate::report::{Excerpt, Source};

/// The config files of a project, indexed by line.
#[derive(Debug)]
pub struct Locator<'a> {
    project: &'a Path,
    files: HashMap<&'a Path, Indexed>,
}

#[derive(Debug)]
struct Indexed {
    text: Arc<str>,
    line_ends: Vec<usize>,
}

impl<'a> Locator<'a> {
    /// Indexes the config `files` of the project at `project`.
    pub fn new(project: &'a Path, files: impl IntoIterator<Item = &'a ConfigFile>) -> Self {
        let mut indexed = HashMap::new();
        for file in files {
            let line_ends = file.text.match_indices('\n').map(|(at, _)| at).collect();
            indexed.insert(file.path.as_path(), Indexed { text: masked(file).into(), line_ends });
        }
        Self { project, files: indexed }
    }

    /// The place of `hook`, which is the line of its command.
    pub fn source_of(&self, hook: Hook<'_>) -> Source {
        self.source(hook.file, &hook.config.span_of("command"))
    }

    pub(crate) fn source(&self, file: &ConfigFile, span: &Span) -> Source {
        let line_ends = &self.files[file.path.as_path()].line_ends;
        self.line_of(&file.path, line_ends.partition_point(|end| *end < span.start) + 1)
    }

    pub(crate) fn line_of(&self, path: &Path, line: usize) -> Source {
        let file = path.strip_prefix(self.project).unwrap_or(path);
        Source { file: file.to_string_lossy().into_owned(), line }
    }

    pub(crate) fn excerpt(&self, file: &ConfigFile, span: Span) -> Excerpt {
        Excerpt { text: Arc::clone(&self.files[file.path.as_path()].text), span }
    }
}

/// The text of `file` with stars for the values of its variables, which may be keys. Each byte
/// keeps its place, and a file that does not parse is masked too.
fn masked(file: &ConfigFile) -> String {
    const SECRET_KEYS: &str = "key|token|secret|password|auth|webhook|credential";
    let mut text = String::with_capacity(file.text.len());
    let (mut key, mut is_in_variables) = (String::new(), false);
    let mut follows_key = false;
    for (index, part) in file.text.split('"').enumerate() {
        if index > 0 {
            text.push('"');
        }
        let is_string = index % 2 == 1;
        let is_secret = is_in_variables || crate::text::contains_any(&key, SECRET_KEYS);
        if is_string && follows_key && is_secret {
            text.extend(part.bytes().map(|byte| if byte == b'\n' { '\n' } else { '*' }));
            continue;
        }
        text.push_str(part);
        if is_string {
            key = part.to_lowercase();
        } else {
            follows_key = part.trim() == ":";
            let opens = part.trim_start().starts_with(':') && part.contains('{');
            is_in_variables = !part.contains('}')
                && (is_in_variables || (opens && (key == "env" || key == "headers")));
        }
    }
    text
}
