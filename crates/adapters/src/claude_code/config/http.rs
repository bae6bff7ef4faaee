//! What keeps the request of an `http` handler from being what its author means.
//!
//! No message quotes a URL or a header's value, which often hold a token.

use crate::config::request::{Piece, pieces};
use crate::config::{ConfiguredHook, Fault, FaultKind};

pub(super) fn faults(hook: &ConfiguredHook) -> Vec<Fault> {
    let mut faults = Vec::from_iter(url_fault(hook));
    for (name, value) in hook.written_headers() {
        let is_token =
            |char: char| char.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(char);
        if name.is_empty() || !name.chars().all(is_token) {
            let message = "a header has a name that HTTP does not allow, so no request is sent";
            faults.push(hook.unsupported("headers", message, "use letters, digits and `-` only"));
        } else if let Some((problem, fix)) = unfilled_variable(hook, value) {
            let message = format!("in the header `{name}`, {problem}");
            faults.push(Fault::new(
                FaultKind::RequestVariable,
                hook.span_of("headers"),
                message,
                fix,
            ));
        }
    }
    faults
}

fn url_fault(hook: &ConfiguredHook) -> Option<Fault> {
    let url = hook.url()?;
    // What is no URL at all is a bad entry.
    let (scheme, rest) = url.split_once(':')?;
    if !scheme.eq_ignore_ascii_case("http") && !scheme.eq_ignore_ascii_case("https") {
        let message = "the URL is not one of HTTP, so no request is sent";
        return Some(hook.unsupported("url", message, "start it with http:// or https://"));
    }
    if !pieces(rest).iter().any(|piece| matches!(piece, Piece::Variable(_))) {
        return None;
    }
    let message =
        "variables are not filled in in a URL, so the request goes to the text as it stands";
    let fix = "write the URL out, and send a secret in a header with `allowedEnvVars`";
    Some(Fault::new(FaultKind::RequestVariable, hook.span_of("url"), message, fix))
}

fn unfilled_variable(hook: &ConfiguredHook, value: &str) -> Option<(String, String)> {
    let pieces = pieces(value);
    for (index, piece) in pieces.iter().enumerate() {
        match (piece, pieces.get(index + 1)) {
            (Piece::Variable(name), _) if !hook.allows_variable(name) => {
                let problem =
                    format!("`${name}` becomes empty, since `allowedEnvVars` does not list it");
                return Some((
                    problem,
                    format!("add \"{name}\" to the handler's `allowedEnvVars`"),
                ));
            }
            (Piece::Text("$"), Some(Piece::Text(rest))) if rest.starts_with('{') => {
                let fix = "write `${NAME}`, in capitals and without a default";
                return Some(("a `${…}` is sent as it stands".to_owned(), fix.to_owned()));
            }
            _ => {}
        }
    }
    None
}
