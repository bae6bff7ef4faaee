//! Says what a run has found.

use hookproof::doctor;
use serde_json::json;

use super::progress::Progress;
use super::recording::Recording;

/// Prints every change, with where it departs from the table, and returns how many there are.
pub(super) fn print_changes(
    table: &adapters::Harness,
    recordings: &[&Recording],
    progress: &Progress,
) -> anyhow::Result<usize> {
    let (mut changed, mut departures) = (0, 0);
    for recording in recordings {
        let Some(now) = recording.change(progress) else { continue };
        changed += 1;
        let differences = doctor::differences(table, &recording.inputs, &now)?;
        if recording.observed.is_some() && differences.is_empty() {
            println!("{}: now {}, as the table says", recording.id, json!(now));
        }
        departures += usize::from(!differences.is_empty());
        for difference in differences {
            println!("{}: {difference}", recording.id);
        }
    }
    if departures > 0 {
        println!("{departures} recordings depart from the table of {}", table.title);
    }
    Ok(changed)
}
