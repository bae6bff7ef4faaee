//! The YAML at the head of a Markdown file, read as Claude Code reads it.
//!
//! The head ends at the first `---`, wherever in a line that stands. If it is no YAML, the harness
//! tries once more with tabs as spaces and with awkward top-level values in quotes. If that fails
//! too, the page loads without any of its keys.

use serde_json::Value;

use super::BOM;
use super::yaml::{self, SyntaxError};
use crate::config::node::Node;
use crate::config::{ConfigFile, Span};

const FENCE: &str = "---";

/// The characters for which a top-level value is put in quotes on the second try.
const AWKWARD: [char; 13] = ['{', '}', '[', ']', '*', '&', '#', '!', '|', '>', '%', '@', '`'];

impl ConfigFile {
    /// Parses the front matter of a Markdown file that seems to have hooks there.
    ///
    /// If the harness cannot read it, this notes the fault and parses the `hooks` key alone, so
    /// that the lost hooks can be named.
    pub(crate) fn parse_front_matter(&mut self) -> Option<Node> {
        let block = hooks_block(&self.text)?;
        let key = block.start..block.start + "hooks".len();
        let head = head(&self.text);
        let (span, problem, fix) = match (&head, parse(&self.text)) {
            (Some(head), _) if head.end <= block.start => (
                head.end..head.end + FENCE.len(),
                "this `---` ends the front matter".to_owned(),
                "remove it, or move `hooks` above it",
            ),
            (_, Some(Ok((document, _)))) => return Some(document),
            (Some(head), Some(Err(error))) => (
                line_of(&self.text, head, error.line).unwrap_or(key),
                format!("the front matter is not valid YAML ({})", error.cause),
                "mend the syntax: quote the value, or write long text as a `|` block",
            ),
            _ if opening(&self.text).is_some() => {
                (key, "the front matter is never closed".to_owned(), "end it with a line of `---`")
            }
            _ => (
                key,
                "the front matter does not start on the first line".to_owned(),
                "remove what stands before the first `---`",
            ),
        };
        self.reject(span, format!("{problem}, so its hooks are dropped"), fix);
        yaml::parse(&self.text[block.clone()], &|offset| block.start + offset).ok()
    }
}

/// The front matter of `text`, if it has any, and whether the first try could read it.
pub(super) fn parse(text: &str) -> Option<Result<(Node, bool), SyntaxError>> {
    let head = head(text)?;
    let source = &text[head.clone()];
    let error = match yaml::parse(source, &|offset| head.start + offset) {
        Ok(document) => return Some(Ok((document, true))),
        Err(error) => error,
    };
    let mended = Mended::of(source);
    let second = yaml::parse(&mended.text, &|offset| head.start + mended.original(offset));
    Some(match second {
        Ok(document) if document.text_of("hooks").is_none() => Ok((document, false)),
        // Quotes make a mere string of hooks on one line. The first error names the cause.
        _ => Err(error),
    })
}

/// Where the line after the opening fence starts.
fn opening(text: &str) -> Option<usize> {
    let (first, _) = text.split_once('\n')?;
    is_fence(first).then_some(first.len() + 1)
}

fn head(text: &str) -> Option<Span> {
    let start = opening(text)?;
    Some(start..start + text[start..].find(FENCE)?)
}

fn is_fence(line: &str) -> bool {
    line.trim_start_matches(BOM).trim_end() == FENCE
}

/// The lines from `hooks:` up to the next top-level key, in what a person takes for front matter.
fn hooks_block(text: &str) -> Option<Span> {
    let (mut is_open, mut start, mut offset) = (false, None, 0);
    let mut margin = None;
    for line in text.split_inclusive('\n') {
        let content = line.trim_start_matches(' ');
        let indent = line.len() - content.len();
        let is_blank = content.trim_start_matches(BOM).trim().is_empty();
        if is_open && is_fence(line) {
            break;
        } else if is_fence(line) {
            is_open = true;
        } else if !is_open && !is_blank {
            return None;
        } else if !is_blank && !content.starts_with(['#', '\t', '-']) {
            // The keys of the top level are those that are indented no more than the first.
            let is_top_level = indent <= *margin.get_or_insert(indent);
            if is_top_level && start.is_some() {
                break;
            } else if is_top_level && is_hooks_key(content) {
                start = Some(offset);
            }
        }
        offset += line.len();
    }
    Some(start?..offset)
}

fn is_hooks_key(line: &str) -> bool {
    let key = line.split_once(':').map_or("", |(key, _)| key);
    key.trim_end().trim_matches(['"', '\'']).eq_ignore_ascii_case("hooks")
}

/// The line of `head` with this `index`, without its end.
fn line_of(text: &str, head: &Span, index: usize) -> Option<Span> {
    let mut lines = text[head.clone()].split_inclusive('\n');
    let start = head.start + lines.by_ref().take(index).map(str::len).sum::<usize>();
    Some(start..start + lines.next()?.trim_end().len())
}

/// The text of the second try.
struct Mended {
    text: String,
    /// For each line, where it ends in `text` and in the original.
    line_ends: Vec<(usize, usize)>,
}

impl Mended {
    fn of(source: &str) -> Self {
        let (mut text, mut line_ends, mut consumed) = (String::new(), Vec::new(), 0);
        for line in source.split_inclusive('\n') {
            let untabbed = line.trim_start_matches('\t');
            text += &"  ".repeat(line.len() - untabbed.len());
            text += quoted_line(line).as_deref().unwrap_or(untabbed);
            consumed += line.len();
            line_ends.push((text.len(), consumed));
        }
        Self { text, line_ends }
    }

    /// The offset in the original that is as far from the end of its line as `offset` is.
    fn original(&self, offset: usize) -> usize {
        let line = self.line_ends.partition_point(|(end, _)| *end <= offset);
        let start = line.checked_sub(1).map_or(0, |previous| self.line_ends[previous].1);
        match self.line_ends.get(line) {
            Some((end, original_end)) => original_end.saturating_sub(end - offset).max(start),
            None => start,
        }
    }
}

/// A top-level `key: value` line with its value in quotes, if the harness would add them.
fn quoted_line(line: &str) -> Option<String> {
    let (key, rest) = line.split_once(':')?;
    let is_plain_key = key.chars().all(|c| c.is_ascii_alphabetic() || c == '_' || c == '-');
    let value = rest.strip_prefix([' ', '\t'])?.trim();
    let is_quoted =
        ['"', '\''].iter().any(|&quote| value.starts_with(quote) && value.ends_with(quote));
    if key.is_empty() || !is_plain_key || is_quoted {
        return None;
    }
    if value.contains(AWKWARD) || value.contains(": ") {
        return Some(format!("{key}: {}\n", Value::from(value)));
    }
    None
}
