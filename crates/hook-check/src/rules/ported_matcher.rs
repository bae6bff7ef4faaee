//! A matcher that is right for another harness, and admits nothing on this one.

use adapters::config::Repair;
use hook_protocol::Matcher;

use super::Draft;
use crate::hook::Hook;
use crate::report::Severity;

/// The finding for `matcher`, which is compiled from `source`, if it is such a one.
pub(super) fn judge(hook: Hook<'_>, source: &str, matcher: &Matcher) -> Option<Draft> {
    if hook.is_about_tools() {
        foreign_tools(hook, source, matcher)
    } else {
        list(hook, source, matcher)
    }
}

/// Whether `matcher` admits any of the values that the event of `hook` is known to have.
pub(super) fn admits_known(hook: Hook<'_>, matcher: &Matcher) -> bool {
    let mut known = hook.harness.subjects(hook.event()).known().iter();
    known.any(|name| matcher.matches_tool(&hook.harness.protocol.names_of(name)) != Ok(false))
}

fn foreign_tools(hook: Hook<'_>, source: &str, matcher: &Matcher) -> Option<Draft> {
    let (harness, is_alive) = (hook.harness, admits_known(hook, matcher));
    let own = harness.matcher_like(hook.event(), source);
    let names_server = harness.has_foreign_mcp_name(source);
    let is_cured = hook.matcher_syntax().parse(&own).is_ok_and(|it| admits_known(hook, &it));
    // A name in the wrong case is a slip, whichever harness happens to spell it so.
    if own.eq_ignore_ascii_case(source) || !(is_cured || names_server) {
        return None;
    }
    // A matcher that works in part may list the names of several harnesses on purpose.
    if is_alive && !(names_server && hook.file.borrowed) {
        return None;
    }
    let severity = if is_alive { Severity::Warning } else { Severity::Error };
    let message = format!("the matcher names tools that {} calls otherwise", harness.title);
    if hook.file.borrowed {
        // The file's own harness needs the names that are there.
        let fix = format!("add \"{own}\" to it, after a `|`");
        return Some(Draft::new(severity, message, fix));
    }
    let repair = Repair::set_option(hook.file, hook.config, "matcher", &own);
    Some(Draft::new(severity, message, format!("write \"{own}\"")).repaired_by(repair))
}

fn list(hook: Hook<'_>, source: &str, matcher: &Matcher) -> Option<Draft> {
    let known = hook.harness.subjects(hook.event()).known();
    let named: Vec<_> = known
        .iter()
        .filter(|name| source.split(['|', '(', ')']).any(|it| it.trim() == **name))
        .collect();
    let joined = named.iter().map(|name| **name).collect::<Vec<_>>().join("|");
    let takes_lists =
        hook.matcher_syntax().parse(&format!("{joined}|")).is_ok_and(|it| admits_known(hook, &it));
    if named.is_empty() || takes_lists || admits_known(hook, matcher) {
        return None;
    }
    let message =
        format!("on {} the matcher must equal one value, so this matches none", hook.event());
    Some(Draft::new(
        Severity::Error,
        message,
        "write a group for each value, or remove the matcher",
    ))
}
