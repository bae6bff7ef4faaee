//! Guessing what a misspelt event name meant.

/// `name` in lower case and without separators.
pub(crate) fn folded(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|char| char.to_ascii_lowercase()).collect()
}

pub(crate) fn closest_event(
    name: &str,
    events: impl Iterator<Item = &'static str>,
) -> Option<&'static str> {
    const CLOSE_ENOUGH: f64 = 0.6;
    let normal = |name: &str| folded(name).replace("before", "pre").replace("after", "post");
    // Of two spellings of one event, the one in the same dialect is meant.
    let is_capital = name.starts_with(char::is_uppercase);
    let is_alike = |event: &str| event.starts_with(char::is_uppercase) == is_capital;
    let name = normal(name);
    // Similarity alone would turn a `Pre` into a `Post`.
    let is_at_same_time = |event: &str| {
        ["pre", "post"].iter().all(|time| !name.starts_with(time) || event.starts_with(time))
    };
    events
        .map(|event| (event, normal(event)))
        .filter(|(_, normal)| is_at_same_time(normal))
        .map(|(event, normal)| (event, strsim::normalized_damerau_levenshtein(&name, &normal)))
        .filter(|(_, similarity)| *similarity >= CLOSE_ENOUGH)
        .max_by(|left, right| {
            left.1.total_cmp(&right.1).then(is_alike(left.0).cmp(&is_alike(right.0)))
        })
        .map(|(event, _)| event)
}

/// Whether `name` is one that people take for a tool's, or that a tool had in an earlier version.
#[doc(hidden)]
pub fn is_mistaken_tool(name: &str) -> bool {
    const MISTAKEN: [&str; 10] =
        ["MultiEdit", "Task", "LS", "shell", "Shell", "Terminal", "Create", "Update", "git", "npm"];
    MISTAKEN.contains(&name)
}

/// Whether a condition on `tool` never matches if it has a pattern.
#[doc(hidden)]
pub fn takes_no_pattern(tool: &str) -> bool {
    tool == "Agent" || tool.starts_with("mcp__")
}
