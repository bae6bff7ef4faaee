//! Each kind of host, with real processes.

mod features;
#[cfg(all(feature = "shell-parser", feature = "yaml"))]
mod hari_seldon;
mod harness;
mod namzu;
mod recordings;
#[cfg(all(feature = "shell-parser", feature = "yaml"))]
mod substitution;

/// The text of a file that a hook wrote, or nothing if it wrote none.
fn written(directory: &tempfile::TempDir, name: &str) -> String {
    std::fs::read_to_string(directory.path().join(name)).unwrap_or_default()
}
