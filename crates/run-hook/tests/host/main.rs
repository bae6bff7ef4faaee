//! The contracts of namzu and Hari Seldon, with real processes and, for the verdicts, without any.

mod hari_seldon;
mod namzu;
mod substitution;

/// The text of a file that a hook wrote, or nothing if it wrote none.
fn written(directory: &tempfile::TempDir, name: &str) -> String {
    std::fs::read_to_string(directory.path().join(name)).unwrap_or_default()
}
