//! The reference page of a harness, from its table.

use adapters::Harness;
use hook_protocol::{Consequence, EventCapability};

const LEGEND: &str = "\
*Context* is `hookSpecificOutput.additionalContext`, *plain* is stdout that is not JSON, and *halt*
is `continue: false`. A dash means that the answer has no effect.

| Word | Meaning |
| --- | --- |
| tells | The model gets the text that goes with the answer. |
| vetoes | The action does not happen. |
| ends turn | The model is not called again in this turn. Without *vetoes*, the action still happens. |
| cancels veto | The action happens, whatever any hook said. |
| preempts | The rest of the answer, and every later hook's, is ignored. |
| mutes | The model gets no text from any hook. |
";

pub(super) fn render(harness: &Harness) -> Option<String> {
    let table = harness.table.as_ref()?;
    let (title, version, code) =
        (harness.title, table.captured_from(), harness.protocol.block_exit_code);
    let rows: String =
        table.events().filter_map(|event| Some(row(event, table.row(event)?))).collect();
    let unmeasured: Vec<_> = table.events().filter(|event| table.row(event).is_none()).collect();
    let notes = [
        harness
            .protocol
            .context_limit
            .map(|limit| format!("\nContext of more than {limit} is cut.\n")),
        (!unmeasured.is_empty()).then(|| {
            format!("\nNot measured, so every verdict is `unknown`: {}.\n", unmeasured.join(", "))
        }),
    ];
    Some(format!(
        "# {title}\n\n\
         What each event does with a hook's answer, as of version {version}. `cargo xtask` writes this page\n\
         from the table that hookproof judges by. [Verdicts](../verdicts.md) has the rules that hold on all events.\n\n\
         | Event | Matcher on | Context | Plain | Exit {code} | JSON block | Halt |\n\
         | --- | --- | --- | --- | --- | --- | --- |\n{rows}\n{LEGEND}{}",
        notes.into_iter().flatten().collect::<String>()
    ))
}

fn row(event: &str, row: &EventCapability) -> String {
    let matcher = row.matcher_field.map_or("–".to_owned(), |field| format!("`{field}`"));
    let cells =
        [row.context, row.plain_stdout, row.block_exit, row.block_decision, row.halt].map(cell);
    let echo = if row.has(hook_protocol::Quirk::EchoesOutput) {
        " (its output is echoed to the model)"
    } else {
        ""
    };
    format!("| {event}{echo} | {matcher} | {} |\n", cells.join(" | "))
}

fn cell(consequences: &[Consequence]) -> String {
    let word = |consequence: &Consequence| match consequence {
        Consequence::Tell => "tells".to_owned(),
        Consequence::Veto => "vetoes".to_owned(),
        Consequence::EndTurn => "ends turn".to_owned(),
        Consequence::CancelVeto => "cancels veto".to_owned(),
        Consequence::Preempt => "preempts".to_owned(),
        Consequence::Mute => "mutes".to_owned(),
        other => format!("{other:?}"),
    };
    if consequences.is_empty() {
        "–".to_owned()
    } else {
        consequences.iter().map(word).collect::<Vec<_>>().join(", ")
    }
}
