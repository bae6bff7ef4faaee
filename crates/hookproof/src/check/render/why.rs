//! What became of one event, for a person.

use hook_check::why::{Explanation, Row};

use super::labelled;
use crate::terminal::{counted, inert, shortened};

const MAX_SHOWN_CHARS: usize = 300;

pub(crate) fn render(explanation: &Explanation) -> String {
    let mut text = format!("{}\n\n", inert(&explanation.sent));
    for unloaded in &explanation.unloaded {
        let source = &unloaded.source;
        text += &labelled("not loaded", &format!("{}:{}", source.file, source.line));
        text += &labelled("", &unloaded.because);
    }
    let (rows, others): (Vec<_>, Vec<_>) =
        explanation.hooks.iter().partition(|row| !row.is_for_other_event);
    for row in rows {
        text += &entry(row);
    }
    if explanation.hooks.is_empty() {
        text += "No hooks are configured here.\n";
    } else if !others.is_empty() {
        text += &labelled("not run", &format!("{} of other events", counted(others.len(), "hook")));
    }
    text += "\n";
    text += &labelled("outcome", &explanation.outcome);
    if let Some(input) = &explanation.final_input {
        text += &labelled("new input", &shortened(input, MAX_SHOWN_CHARS));
    }
    for told in &explanation.model_text {
        text += &labelled("model gets", &shortened(told, MAX_SHOWN_CHARS));
    }
    if explanation.model_text.is_empty() {
        text += &labelled("model gets", "nothing");
    }
    text
}

fn entry(row: &Row) -> String {
    let source = &row.source;
    let heading = format!("{}:{} `{}`", source.file, source.line, shortened(&row.command, 60));
    let mut text = labelled(if row.ran { "ran" } else { "not run" }, &heading);
    let mut details = vec![row.because.clone()];
    details.extend(row.left_at.iter().map(|at| format!("it left at {}:{}", at.file, at.line)));
    details.extend(row.model_text.iter().map(|told| format!("for the model: {told}")));
    details.extend(row.lost.iter().cloned());
    details.extend(row.doubt.iter().map(|doubt| format!("a real session may differ: {doubt}")));
    for detail in details {
        text += &labelled("", &shortened(&detail, MAX_SHOWN_CHARS));
    }
    text
}
