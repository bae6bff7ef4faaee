//! From bytes of a config file to its lines.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use adapters::config::{ConfigFile, Span};

use super::Source;
use super::report::Excerpt;
use crate::project::{Hook, Project};

#[derive(Debug)]
pub(super) struct Locator<'a>(HashMap<&'a Path, Indexed>);

#[derive(Debug)]
struct Indexed {
    name: String,
    text: Arc<str>,
    line_ends: Vec<usize>,
}

impl<'a> Locator<'a> {
    pub(super) fn new(project: &'a Project) -> Self {
        let index = |file: &ConfigFile| Indexed {
            name: project.relative(&file.path).to_string_lossy().into_owned(),
            text: file.text.as_str().into(),
            line_ends: file.text.match_indices('\n').map(|(at, _)| at).collect(),
        };
        Self(project.configs().map(|(_, file)| (file.path.as_path(), index(file))).collect())
    }

    pub(super) fn source(&self, file: &ConfigFile, span: &Span) -> Source {
        let indexed = &self.0[file.path.as_path()];
        Source {
            file: indexed.name.clone(),
            line: indexed.line_ends.partition_point(|end| *end < span.start) + 1,
        }
    }

    pub(super) fn source_of(&self, hook: Hook<'_>) -> Source {
        self.source(hook.file, &hook.config.span_of("command"))
    }

    pub(super) fn excerpt(&self, file: &ConfigFile, span: Span) -> Excerpt {
        Excerpt { text: Arc::clone(&self.0[file.path.as_path()].text), span }
    }
}
