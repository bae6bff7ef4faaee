//! The changes that `--fix` makes, as data, and their application to the text of a config file.
//!
//! An edit touches only the bytes of one key or one string. Its result is parsed again, and counts
//! only if it is the old document with just that change.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::node::{Content, Node};
use super::parse::{Format, toml_key_spans};
use super::{ConfigFile, ConfiguredHook, Span};

/// The one fix of a fault.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Repair {
    /// Changes a config file.
    Edit {
        /// The file.
        path: PathBuf,
        /// The change.
        edit: Edit,
    },
    /// Sets the run bits of a script.
    MakeExecutable(PathBuf),
}

/// A new text for one key, or for one string.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edit {
    part: Part,
    span: Span,
    old: String,
    new: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Part {
    Key,
    Text,
}

/// Why edits cannot be made.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    /// The file is not the one that the edit was made for.
    #[error("it has changed since it was checked")]
    Stale,
    /// A key would get the name of another.
    #[error("it has a key `{0}` already")]
    KeyExists(String),
    /// No spelling of the new text leaves the rest of the document as it is.
    #[error("the edit would change more than `{0}`")]
    SideEffect(String),
}

impl Repair {
    /// Gives an `option` of `hook` that is a string the value `new`, if it has another.
    pub fn set_option(
        file: &ConfigFile,
        hook: &ConfiguredHook,
        option: &str,
        new: &str,
    ) -> Option<Self> {
        let old = hook.options.get(option)?.as_str()?;
        if old == new {
            return None;
        }
        let (old, new) = (old.to_owned(), new.to_owned());
        let edit = Edit { part: Part::Text, span: hook.span_of(option), old, new };
        Some(Self::Edit { path: file.path.clone(), edit })
    }

    pub(crate) fn rename_key(file: &ConfigFile, span: Span, old: &str, new: &str) -> Self {
        let edit = Edit { part: Part::Key, span, old: old.to_owned(), new: new.to_owned() };
        Self::Edit { path: file.path.clone(), edit }
    }

    /// The file that it changes.
    pub fn path(&self) -> &Path {
        let (Self::Edit { path, .. } | Self::MakeExecutable(path)) = self;
        path
    }
}

/// Applies `edits`, each of which was made for `text`, the content of the config file at `path`.
///
/// # Errors
///
/// One of them does not fit the text, or cannot be made without changing something else.
pub fn apply_edits(path: &Path, text: &str, edits: &[&Edit]) -> Result<String, EditError> {
    let format = Format::of(path);
    let (original, _) = format.parse(text).ok_or(EditError::Stale)?;
    let mut text = text.to_owned();
    let mut done = Vec::new();
    for edit in edits {
        // Hooks of one group share its matcher, and so ask for the same edit.
        if done.contains(edit) {
            continue;
        }
        // Spans move with each edit, while the route from the root stays the same.
        let route = edit.route_in(&original).ok_or(EditError::Stale)?;
        text = edit.apply(format, &text, &route)?;
        done.push(edit);
    }
    Ok(text)
}

impl Edit {
    /// The indices of the children that lead from `node` to the member or item to change.
    fn route_in(&self, node: &Node) -> Option<Vec<usize>> {
        for (index, child) in node.children().enumerate() {
            let is_target = match self.part {
                Part::Key => node
                    .members()
                    .get(index)
                    .is_some_and(|member| member.key_span == self.span && member.key == self.old),
                Part::Text => child.span == self.span && child.text() == Some(&self.old),
            };
            if is_target {
                return Some(vec![index]);
            }
            if let Some(mut route) = self.route_in(child) {
                route.insert(0, index);
                return Some(route);
            }
        }
        None
    }

    fn apply(&self, format: Format, text: &str, route: &[usize]) -> Result<String, EditError> {
        let (mut expected, was_strict) = format.parse(text).ok_or(EditError::Stale)?;
        let span = self.change(&mut expected, route)?;
        let candidates = match self.part {
            Part::Key => self.renamed(format, text, span),
            Part::Text => self.rewritten(text, span),
        };
        for candidate in candidates {
            if let Some((document, is_strict)) = format.parse(&candidate)
                && document.has_content_of(&expected)
                && (is_strict || !was_strict)
            {
                return Ok(candidate);
            }
        }
        Err(EditError::SideEffect(self.old.clone()))
    }

    /// Makes the edit in the parsed `document`, and returns where it stands in the text.
    fn change(&self, document: &mut Node, route: &[usize]) -> Result<Span, EditError> {
        let (&index, above) = route.split_last().ok_or(EditError::Stale)?;
        let mut parent = document;
        for &step in above {
            parent = parent.child_mut(step).ok_or(EditError::Stale)?;
        }
        if self.part == Part::Text {
            let value = parent.child_mut(index).ok_or(EditError::Stale)?;
            value.content = Content::Scalar(self.new.as_str().into());
            return Ok(value.span.clone());
        }
        if parent.get(&self.new).is_some() {
            return Err(EditError::KeyExists(self.new.clone()));
        }
        let Content::Object(members) = &mut parent.content else {
            return Err(EditError::Stale);
        };
        let member = members.get_mut(index).ok_or(EditError::Stale)?;
        member.key.clone_from(&self.new);
        Ok(member.key_span.clone())
    }

    fn renamed(&self, format: Format, text: &str, span: Span) -> Vec<String> {
        // TOML repeats a key in the header of each table below it.
        let spans =
            if format == Format::Toml { toml_key_spans(text, &self.old) } else { vec![span] };
        let mut renamed = text.to_owned();
        for span in spans.into_iter().rev() {
            let Some(written) = text.get(span.clone()) else { return Vec::new() };
            renamed.replace_range(span, &written.replace(&self.old, &self.new));
        }
        vec![renamed]
    }

    /// The text with each spelling of the new string, the closest to the old spelling first.
    fn rewritten(&self, text: &str, span: Span) -> Vec<String> {
        let Some(written) = text.get(span.clone()) else { return Vec::new() };
        // The span of a block scalar takes in the line breaks after it.
        let written = written.trim_end();
        // A JSON string is a TOML and a YAML string too.
        let quoted = Value::from(self.new.as_str()).to_string();
        let spellings = [self.in_place(written), Some(quoted)];
        let (before, after) = (&text[..span.start], &text[span.start + written.len()..]);
        spellings.into_iter().flatten().map(|new| format!("{before}{new}{after}")).collect()
    }

    /// `written` with each changed word replaced where it stands, which keeps quotes and folds.
    fn in_place(&self, written: &str) -> Option<String> {
        let (mut result, mut rest) = (String::new(), written);
        for (old, new) in self.old.split_whitespace().zip(self.new.split_whitespace()) {
            let (before, after) = rest.split_once(old)?;
            result.extend([before, new]);
            rest = after;
        }
        Some(result + rest)
    }
}
