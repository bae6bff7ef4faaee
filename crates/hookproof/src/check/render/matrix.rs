//! The table of hooks by harness.

use hook_check::Matrix;

use crate::check::Status;
use crate::terminal::{inert, shortened};

/// The widest that a status gets, which is `unverified`.
const NARROWEST: usize = 10;

/// A line for each hook, with its statuses first, since those have a known width.
pub(super) fn render(matrix: &Matrix) -> String {
    let mut text = line(matrix, matrix.harnesses.iter().copied(), "hook");
    for row in &matrix.rows {
        let (source, command) = (&row.source, shortened(&row.command, 50));
        let hook = format!("{}:{} {} `{command}`", source.file, source.line, row.event);
        let cells = row.statuses.iter().map(|status| status.map_or("-", Status::name));
        text += &line(matrix, cells, &inert(&hook));
    }
    text + "\n"
}

fn line<'a>(matrix: &Matrix, cells: impl Iterator<Item = &'a str>, last: &str) -> String {
    let mut line = String::new();
    for (cell, harness) in cells.zip(&matrix.harnesses) {
        line.extend([format!("{cell:0$}  ", harness.len().max(NARROWEST))]);
    }
    line + last + "\n"
}
