//! Support for the tests that span the crates.

pub mod manual;

use std::path::{Path, PathBuf};

/// The path of a file or directory under `tests/fixtures`.
pub fn fixture(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(relative)
}
