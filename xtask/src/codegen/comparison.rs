//! The page that sets the harnesses side by side.

use adapters::vocabulary::{Fact, Role, ToolKind};
use adapters::{Harness, Session};
use hook_delivery::{
    DeliveryFacts, how_to_block, how_to_block_on_all, how_to_tell, how_to_tell_on_all,
};
use serde_json::Map;

/// A heading, and what one harness has under it.
type Row = (&'static str, fn(&Harness) -> Option<String>);

const ROWS: &[Row] = &[
    ("Measured on", |it| Some(it.table.as_ref()?.captured_from().to_owned())),
    ("Config in", |it| Some(code_list(it.vocabulary().config_folders.iter().copied()))),
    ("Before a tool", |it| each_dialect(it, Role::BeforeTool, |event| Some(code(event)))),
    ("After a tool", |it| each_dialect(it, Role::AfterTool, |event| Some(code(event)))),
    ("A prompt", |it| each_dialect(it, Role::Prompt, |event| Some(code(event)))),
    ("The end of a turn", |it| each_dialect(it, Role::Stop, |event| Some(code(event)))),
    ("The shell tool", |it| tool(it, ToolKind::Shell)),
    ("The tool that edits", |it| tool(it, ToolKind::Edit)),
    ("An MCP tool", |it| Some(code(it.vocabulary().mcp_tool))),
    ("The edited path", |it| each_dialect(it, Role::AfterTool, |event| edited_path(it, event))),
    ("To block a tool", |it| advice(it, Role::BeforeTool, how_to_block)),
    ("To keep a turn going", |it| advice(it, Role::Stop, how_to_block)),
    ("To add context at the start", |it| advice(it, Role::SessionStart, how_to_tell)),
    ("To add context after a tool", |it| advice(it, Role::AfterTool, how_to_tell)),
    ("Timeout", timeout),
    ("A script of the project", |it| Some(code(&it.project_path("x.sh")))),
];

pub(super) fn render(harnesses: &[&Harness]) -> String {
    let mut lines = vec![
        "# The harnesses side by side\n".to_owned(),
        "`cargo xtask` writes this page from the tables that hookproof judges by. Where a cell has two"
            .to_owned(),
        "lines, the harness has two dialects, and the spelling of the event picks one.\n".to_owned(),
    ];
    let links = harnesses.iter().map(|it| format!("[{}]({}.md)", it.title, it.name()));
    lines.push(table_row("", links));
    lines.push(table_row("---", harnesses.iter().map(|_| "---".to_owned())));
    for (heading, cell) in ROWS {
        lines.push(table_row(heading, harnesses.iter().map(|it| cell(it).unwrap_or("–".into()))));
    }
    lines.push("\n## One answer for all\n".to_owned());
    lines.push(format!(
        "These work on every harness above, in the dialect whose events are spelled as {}'s.\n",
        adapters::default_harness().title,
    ));
    lines.push("| To | Do |\n| --- | --- |".to_owned());
    for (aim, role, is_block) in [
        ("Block a tool", Role::BeforeTool, true),
        ("Refuse a prompt", Role::Prompt, true),
        ("Keep a turn going", Role::Stop, true),
        ("Add context at the start", Role::SessionStart, false),
        ("Add context after a tool", Role::AfterTool, false),
    ] {
        lines.push(table_row(aim, [one_answer(harnesses, role, is_block)]));
    }
    lines.join("\n") + "\n"
}

/// The answer that works on all `harnesses`, or else on all but one.
fn one_answer(harnesses: &[&Harness], role: Role, is_block: bool) -> String {
    let usual = adapters::default_harness().event_for(role).unwrap_or_default();
    let how = if is_block { how_to_block_on_all } else { how_to_tell_on_all };
    for left_out in [None].into_iter().chain(harnesses.iter().map(|it| Some(it.title))) {
        let kept = harnesses.iter().filter(|it| Some(it.title) != left_out);
        let events: Vec<_> =
            kept.filter_map(|it| Some((it.event_like(usual)?, facts(it)))).collect();
        if let Some(answer) = how(&events) {
            let exception = left_out.map(|title| format!("on all but {title}: "));
            return exception.unwrap_or_default() + &with_code(&answer);
        }
    }
    "there is no one answer".to_owned()
}

fn table_row(heading: &str, cells: impl IntoIterator<Item = String>) -> String {
    format!("| {heading} | {} |", Vec::from_iter(cells).join(" | "))
}

fn facts(harness: &Harness) -> DeliveryFacts<'_> {
    DeliveryFacts::new(&harness.protocol, harness.table.as_ref())
}

/// What `cell` says of each spelling of the usual event of `role`, a line each if they differ.
fn each_dialect(
    harness: &Harness,
    role: Role,
    cell: impl Fn(&'static str) -> Option<String>,
) -> Option<String> {
    let usual = harness.event_for(role)?;
    let events = harness.events().filter(|event| harness.is_same_event(event, usual));
    let mut lines: Vec<_> = events.filter_map(cell).collect();
    lines.dedup();
    Some(lines.join("<br>"))
}

fn tool(harness: &Harness, kind: ToolKind) -> Option<String> {
    each_dialect(harness, Role::BeforeTool, |event| harness.tool_on(event, kind).map(code))
}

fn edited_path(harness: &Harness, event: &str) -> Option<String> {
    let tool = harness.tool_on(event, ToolKind::Edit);
    let call = harness.tool_event(event, tool, None, &Session::new("/", "/"));
    match harness.patch_field(&call) {
        Some(field) => Some(format!("inside the patch in {}", code(field))),
        None => harness.field(Fact::Path, &call).map(code),
    }
}

fn advice(
    harness: &Harness,
    role: Role,
    how: fn(&str, DeliveryFacts<'_>) -> Option<String>,
) -> Option<String> {
    each_dialect(harness, role, |event| Some(with_code(&how(event, facts(harness))?)))
}

fn timeout(harness: &Harness) -> Option<String> {
    let (key, unit) = harness.vocabulary().timeout;
    let default = harness.read_handler(harness.event_for(Role::BeforeTool)?, &Map::new()).timeout?;
    Some(format!("{}, in {}; {} s by default", code(key), unit.name(), default.as_secs()))
}

fn code(text: &str) -> String {
    format!("`{text}`")
}

fn code_list<'a>(words: impl Iterator<Item = &'a str>) -> String {
    words.map(code).collect::<Vec<_>>().join(", ")
}

/// `instruction` with its JSON marked as code.
fn with_code(instruction: &str) -> String {
    let words = instruction.split(' ');
    let marked = words.map(|word| if word.starts_with('{') { code(word) } else { word.to_owned() });
    marked.collect::<Vec<_>>().join(" ")
}
