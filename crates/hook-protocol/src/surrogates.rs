//! JSON as JavaScript writes and reads it.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// `json` with `\ufffd` for each escape that is half of a surrogate pair.
///
/// JavaScript writes one for a string that was cut inside an emoji, and reads it back. Rust's
/// strings cannot hold it, so its parsers refuse the whole document.
///
/// ```
/// let json = r#""\ud83d\ude00 \\ud83d \ud83d""#;
/// assert_eq!(hook_protocol::mend_surrogates(json), r#""\ud83d\ude00 \\ud83d \ufffd""#);
/// ```
pub fn mend_surrogates(json: &str) -> Cow<'_, str> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        let pair = r"\\u(?i:d[89ab][0-9a-f]{2})\\u(?i:d[c-f][0-9a-f]{2})";
        let half = r"\\u(?i:d[89a-f][0-9a-f]{2})";
        Regex::new(&format!(r"(?-u)\\\\|{pair}|({half})")).expect("the pattern is valid")
    });
    if !json.contains(r"\u") {
        return json.into();
    }
    ESCAPE.replace_all(json, |escape: &Captures<'_>| {
        if escape.get(1).is_some() { r"\ufffd" } else { &escape[0] }.to_owned()
    })
}
