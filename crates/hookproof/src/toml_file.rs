//! `hookproof.toml`, which holds a project's suite and the findings that it sets aside.

use anyhow::{anyhow, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::pattern;
use crate::terminal::inert_lines;

/// The newest version that this program reads.
const VERSION: u32 = 1;

/// Reads the part of the file that `T` describes, unless the file is of a later version.
pub(crate) fn parse<T: DeserializeOwned>(text: &str) -> anyhow::Result<T> {
    #[derive(Deserialize)]
    struct Versioned {
        version: Option<u32>,
    }
    let Versioned { version } = toml::from_str(text).map_err(|error| explain(&error))?;
    let version = version.unwrap_or(VERSION);
    ensure!(version <= VERSION, "it has version {version}, which needs a newer hookproof");
    toml::from_str(text).map_err(|error| explain(&error))
}

/// `error`, with the likeliest meaning of a misspelt key or value.
fn explain(error: &toml::de::Error) -> anyhow::Error {
    let mut quoted = pattern!(r"`([^`]*)`")
        .captures_iter(error.message())
        .map(|found| found.extract::<1>().1[0]);
    let written = quoted.next().filter(|_| error.message().starts_with("unknown "));
    let hint = written.map(|written| suggestion(written, quoted)).unwrap_or_default();
    anyhow!("{}{hint}", inert_lines(error.to_string().trim_end()))
}

/// A question that names the one of `known` that is most like `written`, or nothing if none is.
pub(crate) fn suggestion<'a>(written: &str, known: impl Iterator<Item = &'a str>) -> String {
    const CLOSE_ENOUGH: f64 = 0.75;
    let written = written.to_lowercase();
    known
        .map(|word| (word, strsim::jaro_winkler(&written, word)))
        .filter(|(_, similarity)| *similarity >= CLOSE_ENOUGH)
        .max_by(|left, right| left.1.total_cmp(&right.1))
        .map(|(word, _)| format!("; did you mean `{word}`?"))
        .unwrap_or_default()
}
