//! Arguments and output that several subcommands have in common.

use std::io::Write;
use std::path::{Path, PathBuf};

use adapters::Harness;
use anyhow::{Context, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::terminal::shell_word;

#[derive(Debug, clap::Args)]
pub(super) struct HarnessArg {
    /// The harness whose rules apply
    #[arg(long, default_value = adapters::default_harness().name(), value_parser = harness_parser())]
    pub(super) harness: &'static Harness,
}

#[derive(Debug, clap::Args)]
pub(super) struct ExposeArg {
    /// Let confined hooks read this path outside the project
    #[arg(long, value_name = "PATH")]
    expose: Vec<PathBuf>,
}

impl ExposeArg {
    pub(super) fn is_empty(&self) -> bool {
        self.expose.is_empty()
    }

    /// The paths that were asked for, and those that the user's own config has.
    pub(super) fn paths(&self, project: &Path) -> anyhow::Result<Vec<PathBuf>> {
        let mut paths = crate::launch::exposed_by_user(project)?;
        for path in &self.expose {
            paths.push(std::path::absolute(path).context("cannot expose an empty path")?);
        }
        for path in &paths {
            let refusal = || format!("cannot expose {}", path.display());
            let real = path.canonicalize().with_context(refusal)?;
            ensure!(
                !run_script::confined_home().starts_with(real),
                "{}: it holds your home, whose secrets a hook must not read; name a path below it",
                refusal()
            );
        }
        Ok(paths)
    }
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

/// Parses JSON that a JavaScript harness or host may have written.
pub(super) fn from_json<T: DeserializeOwned>(json: &str) -> serde_json::Result<T> {
    serde_json::from_str(&hook_protocol::mend_surrogates(json))
}

pub(super) fn json_object(text: &str) -> Result<Map<String, Value>, String> {
    from_json(text).map_err(|error| format!("expected a JSON object: {error}"))
}

/// The value on each line of stdin that is not blank, or what is wrong with that line.
pub(super) fn json_lines<T: DeserializeOwned>()
-> impl Iterator<Item = std::io::Result<Result<T, String>>> {
    use std::io::{BufRead, Read};

    const MAX_LINE_BYTES: usize = 64 << 20;
    let mut stdin = std::io::stdin().lock();
    let mut number = 0_u64;
    let mut next = move || loop {
        let mut line = Vec::new();
        number += 1;
        let parsed = match (&mut stdin).take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut line)? {
            0 => return Ok(None),
            MAX_LINE_BYTES if !line.ends_with(b"\n") => {
                stdin.skip_until(b'\n').map(|_| Err("it is longer than 64 MiB".to_owned()))?
            }
            _ => match line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii() {
                [] => continue,
                json => str::from_utf8(json).map_err(|error| error.to_string()).and_then(|json| {
                    from_json(json)
                        .map_err(|error| error.to_string().replace(" at line 1 ", " at "))
                }),
            },
        };
        return Ok(Some(parsed.map_err(|cause| format!("line {number} of stdin: {cause}"))));
    };
    std::iter::from_fn(move || next().transpose())
}
