//! The patches with which some models change files.

const START: &str = "*** Begin Patch";
const END: &str = "*** End Patch";
const HEADERS: [&str; 3] = ["*** Add File: ", "*** Update File: ", "*** Delete File: "];

pub(super) fn is_patch(text: &str) -> bool {
    text.starts_with(START)
}

/// A patch that creates the file at `path`.
pub(super) fn adding(path: &str, content: &str) -> String {
    format!("{START}\n*** Add File: {path}\n{}{END}\n", marked("+", content))
}

/// A patch that puts `new` in the place of `old`.
pub(super) fn updating(path: &str, old: &str, new: &str) -> String {
    let (old, new) = (marked("-", old), marked("+", new));
    format!("{START}\n*** Update File: {path}\n@@\n{old}{new}{END}\n")
}

/// The path of the first file in `patch`, and the lines that are added to it.
pub(super) fn first_file(patch: &str) -> Option<(&str, String)> {
    let mut lines = patch.lines();
    let path = lines.find_map(header_path)?;
    let body = lines.take_while(|line| header_path(line).is_none());
    let added = body.filter_map(|line| line.strip_prefix('+')).flat_map(|line| [line, "\n"]);
    Some((path, added.collect()))
}

fn header_path(line: &str) -> Option<&str> {
    HEADERS.iter().find_map(|header| line.strip_prefix(header))
}

fn marked(sign: &str, text: &str) -> String {
    text.lines().flat_map(|line| [sign, line, "\n"]).collect()
}
