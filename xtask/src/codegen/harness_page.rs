//! The reference page of a harness, from its table.

use adapters::Harness;
use hook_protocol::{Consequence, Convention, EventCapability, Quirk};

const LEGEND: &str = "\
| Word | Meaning |
| --- | --- |
| tells | The model gets the text that goes with the answer. |
| vetoes | The action does not happen. |
| ends turn | The model is not called again in this turn. Without *vetoes*, the action still happens. |
| cancels veto | The action happens, whatever any hook said. |
| preempts | The rest of the answer, and every later hook's, is ignored. |
| mutes | The model gets no text from any hook. |
";

/// The rules of all events that a hook's author has to know, where a harness has them.
const CONVENTIONS: &[(Convention, &str)] = &[
    (
        Convention::ReadsOneStream,
        "The answer is stdout or, if that is blank, stderr. If it is JSON, the exit code is ignored. \
         Other text blocks at any exit code above 1, so a missing script blocks too.",
    ),
    (Convention::ReadsStdoutOnlyOnSuccess, "Stdout is read at exit 0 only."),
    (Convention::ReadsStdoutUnlessFailed, "Stdout is read at exit 0 and 2 only."),
    (Convention::BlockExitNeedsReason, "A hook that exits 2 in silence does not block."),
    (Convention::Deduplicates, "Hooks that are configured alike run once."),
    (Convention::WaitsForPipes, "A hook runs until its pipes close, even if a child holds them."),
    (
        Convention::RunsInProjectRoot,
        "A hook starts in the project's root, wherever the agent works.",
    ),
    (Convention::StreamsAreSockets, "A hook's streams are sockets: `/dev/stdin` cannot be opened."),
];

/// Likewise the rules of single events.
const QUIRKS: &[(Quirk, &str)] = &[
    (Quirk::FailsClosed, "A hook that crashes or is missing blocks. One that times out does not."),
    (
        Quirk::ExitReasonInJson,
        "At exit 2 the model gets the JSON's top-level reason, never stderr.",
    ),
    (Quirk::ExitReplacesStdout, "At exit 2 stdout is not read."),
    (Quirk::RefusalSkipsLaterHooks, "No hook is started after one that refuses or asks."),
    (
        Quirk::RefusalDropsContext,
        "With a block or a halt all context is lost, and so is a tool's result.",
    ),
    (Quirk::PoolsReasons, "A refusal carries the `reason` of every hook, even of one that allows."),
    (Quirk::FirstDecisionWins, "The first hook that decides settles the matter."),
    (Quirk::LastDecisionWins, "The last hook that decides settles the matter."),
    (Quirk::LastContextWins, "Only the context of the last hook that gives some is sent."),
    (
        Quirk::DiscardsUserMessage,
        "`systemMessage` is not shown, according to the harness's manual.",
    ),
    (Quirk::NeedsPathOnStdout, "The last line of stdout must be the path that the hook has made."),
    (Quirk::VetoLimit(8), "After 8 vetoes in a row the turn ends all the same."),
    (Quirk::OpenQuestionEndsTurn, "An `ask` that nobody answers ends the turn."),
];

pub(super) fn render(harness: &Harness) -> Option<String> {
    let table = harness.table.as_ref()?;
    let (title, version, code) =
        (harness.title, table.captured_from(), harness.protocol.block_exit_code);
    let rows: String =
        table.events().filter_map(|event| Some(row(event, table.row(event)?))).collect();
    let unmeasured: Vec<_> = table.events().filter(|event| table.row(event).is_none()).collect();
    let notes = [
        Some(rules(harness)),
        Some(side_effects(harness)),
        Some(unobserved(harness)),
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
         | --- | --- | --- | --- | --- | --- | --- |\n{rows}\n{}\n{LEGEND}{}",
        columns(harness),
        notes.into_iter().flatten().collect::<String>()
    ))
}

/// What the headings of the table stand for.
fn columns(harness: &Harness) -> String {
    let halt = match harness.protocol.halts_turn_field {
        Some(field) => format!("`{field}: false`"),
        None => "the event's own way to end the turn: `continue: false` does nothing".to_owned(),
    };
    let context = harness.protocol.context_example;
    format!(
        "*Context* is `{context}`,\n*plain* is stdout that is not JSON, and *halt* is {halt}.\n\
         A dash means that the answer has no effect. [The comparison](README.md) shows how to block.\n"
    )
}

/// A table of the rules that the first table has no column for.
fn rules(harness: &Harness) -> String {
    let mut lines = vec!["\n| On | Rule |\n| --- | --- |\n".to_owned()];
    for (_, rule) in CONVENTIONS.iter().filter(|(rule, _)| harness.protocol.has(*rule)) {
        lines.push(format!("| All events | {rule} |\n"));
    }
    for (quirk, rule) in QUIRKS {
        let events: Vec<_> = harness
            .events()
            .filter(|event| harness.row(event).is_some_and(|row| row.has(*quirk)))
            .collect();
        if !events.is_empty() {
            lines.push(format!("| {} | {rule} |\n", events.join(", ")));
        }
    }
    for event in harness.events() {
        if let Some(limit) = harness.row(event).and_then(|row| row.context_limit) {
            lines.push(format!("| {event} | Context of more than {limit} is cut. |\n"));
        }
    }
    lines.concat()
}

fn side_effects(harness: &Harness) -> String {
    let mut text = String::new();
    for effect in harness.vocabulary().side_effects {
        if text.is_empty() {
            text += "\nThese fields count as a hook's work too, as the harness's published types have them.\n\n\
                     | Field | On | With it |\n| --- | --- | --- |\n";
        }
        let events = if effect.events.is_empty() {
            "every event".to_owned()
        } else {
            effect.events.join(", ")
        };
        text.extend(["| `", effect.field, "` | ", &events, " | ", effect.does, " |\n"]);
    }
    text
}

/// Says which rows rest on no observed action.
fn unobserved(harness: &Harness) -> String {
    let is_unobserved = |event: &&str| harness.row(event).is_some_and(|row| row.gate.is_none());
    format!(
        "\nOn these events the recordings observe no action, only what the model gets and whether the \
         turn goes on: {}.\n",
        harness.events().filter(is_unobserved).collect::<Vec<_>>().join(", ")
    )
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
