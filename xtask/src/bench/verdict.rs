//! The cost of one verdict, against that of starting a process.

use std::hint::black_box;

use hook_delivery::{DeliveryFacts, Exit, HookEmission, hook_output_delivery};
use hook_protocol::HookInput;

use super::measure::{self, Target};

const ANSWERS: [(&str, i32, &str, &str); 4] = [
    ("PostToolUse", 0, "", "src/a.js:3: no-console\n"),
    ("PreToolUse", 2, "", "Open a pull request.\n"),
    (
        "PreToolUse",
        0,
        r#"{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"Open a pull request."}}"#,
        "",
    ),
    (
        "SessionStart",
        0,
        r#"{"hookSpecificOutput":{"hookEventName":"SessionStart","additionalContext":"Write British English."}}"#,
        "",
    ),
];

pub(super) fn run() -> anyhow::Result<()> {
    const REPEATS: u32 = 50;
    let cases = ANSWERS.map(|(event, code, stdout, stderr)| {
        (HookInput::new(event), HookEmission::new(Exit::Code(code), stdout, stderr))
    });
    for harness in [adapters::claude_code::harness(), adapters::codex::harness()] {
        let facts = DeliveryFacts::new(&harness.protocol, harness.table.as_ref());
        let mut verdicts = || {
            for (event, emission) in (0..REPEATS).flat_map(|_| &cases) {
                black_box(hook_output_delivery(black_box(event), black_box(emission), facts));
            }
            Ok(())
        };
        let [spawn, batch] = measure::interleaved(300, [&mut measure::plain_spawn, &mut verdicts])?;
        let verdict = batch / REPEATS / u32::try_from(cases.len())?;
        let what = format!("{}: verdicts per spawn ({verdict:?} against {spawn:?})", harness.title);
        measure::report(&what, spawn.div_duration_f64(verdict), Target::AtLeast(200.0));
    }
    Ok(())
}
