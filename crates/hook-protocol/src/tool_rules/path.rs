//! Patterns for the path that a file tool works on.

use std::path::Path;

use ignore::gitignore::GitignoreBuilder;

use super::wildcard::Wildcard;

/// The longest pattern or path that is tried as a gitignore rule, which is also `PATH_MAX`.
const MAX_BYTES: usize = 4096;

pub(super) fn matches(
    pattern: &str,
    file: &str,
    project: Option<&str>,
    home: Option<&str>,
) -> bool {
    let (root, rule) = if pattern.starts_with("//") {
        (Some("/"), &pattern[1..])
    } else if pattern.starts_with("~/") {
        (home, &pattern[1..])
    } else {
        (project, pattern.strip_prefix("./").unwrap_or(pattern))
    };
    pattern == file
        || (pattern.starts_with('*') && Wildcard::new(pattern).matches(file))
        || root.is_some_and(|root| is_ignored(rule, Path::new(file), root))
}

fn is_ignored(rule: &str, file: &Path, root: &str) -> bool {
    let Ok(relative) = file.strip_prefix(root) else {
        return false;
    };
    if rule.len().max(relative.as_os_str().len()) > MAX_BYTES || relative.has_root() {
        return false;
    }
    // Braces are plain characters in a rule, but alternatives to the library.
    let rule = rule.replace('{', "\\{").replace('}', "\\}");
    // A final `/**` also matches what comes before it.
    let stem = rule.strip_suffix("/**").map(|stem| format!("/{}", stem.trim_start_matches('/')));
    let mut builder = GitignoreBuilder::new(".");
    let rules = builder.allow_unclosed_class(false).case_insensitive(true).and_then(|builder| {
        builder.add_line(None, &rule)?.add_line(None, &stem.unwrap_or_default())?.build()
    });
    let mut places = relative.ancestors().take_while(|place| !place.as_os_str().is_empty());
    rules.is_ok_and(|rules| places.any(|place| rules.matched(place, place != relative).is_ignore()))
}
