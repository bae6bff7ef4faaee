//! A hook that opens `/dev/stdin` or the like, where its streams are sockets.

use hook_protocol::Convention;

use super::{Case, Draft, Rule};
use crate::check::{Effect, Severity};

pub(super) const RULE: Rule = Rule { id: "stream-opened-by-name", effect: Effect::Crashes, judge };

/// Our own runs are on pipes, which can be opened by name, so only the text shows this.
fn judge(case: &Case<'_>) -> Option<Draft> {
    let (harness, text) = (case.hook.harness, &case.code.text);
    // Awk's quoted "/dev/stderr" is handled by awk itself.
    let opened = crate::pattern!(
        r#"(?:[<>] *|\b(?:cat|tee) +|(?:Sync|open)\(\\?["'])(/dev/std(?:in|out|err))\b"#
    )
    .captures(text)?;
    let has_fallback = crate::pattern!(r"Sync\(0|process\.stdin|sys\.stdin").is_match(text);
    (harness.protocol.has(Convention::StreamsAreSockets) && !has_fallback).then(|| {
        let message = format!(
            "the hook opens {}, which fails on Linux because {} gives it a socket there",
            &opened[1], harness.title
        );
        Draft::new(
            Severity::Warning,
            message,
            "use the stream as it is: `>&2`, a plain `cat`, or `readFileSync(0)`",
        )
    })
}
