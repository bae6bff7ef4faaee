//! Arguments and output that several subcommands have in common.

use std::io::Write;

use adapters::Harness;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use crate::terminal::shell_word;

#[derive(Debug, clap::Args)]
pub(super) struct HarnessArg {
    /// The harness whose rules apply
    #[arg(long, default_value = "claude-code", value_parser = harness_parser())]
    pub(super) harness: &'static Harness,
}

pub(super) fn harness_parser() -> impl TypedValueParser<Value = &'static Harness> {
    PossibleValuesParser::new(adapters::all().map(Harness::name))
        .try_map(|name| adapters::find(&name).ok_or("no such harness"))
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum HumanOrJson {
    #[default]
    Human,
    Json,
}

/// The shell command that the words after `--` stand for. A single word is the command line itself.
pub(super) fn command_line(words: &[String]) -> String {
    match words {
        [line] => line.clone(),
        _ => words.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" "),
    }
}

/// Writes to stdout, in colour only where that is wanted. A reader that has left is no error.
pub(super) fn print(text: &str) -> anyhow::Result<()> {
    match anstream::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written?),
    }
}

pub(super) fn print_json(value: &impl Serialize) -> anyhow::Result<()> {
    // The colour filter would drop DEL, which JSON leaves unescaped.
    print(&format!("{}\n", serde_json::to_string_pretty(value)?.replace('\x7f', r"\u007f")))
}

/// A bar on stderr that counts `things`. It only shows on a terminal.
pub(super) fn progress(things: &str) -> anyhow::Result<ProgressBar> {
    let template = format!("{{bar:30}} {{pos}}/{{len}} {things}, {{elapsed}}");
    Ok(ProgressBar::no_length().with_style(ProgressStyle::with_template(&template)?))
}

pub(super) fn seconds(text: &str) -> Result<std::time::Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds.map(std::time::Duration::from_secs_f64).ok_or("expected seconds, from 0.001 to 86400")
}
