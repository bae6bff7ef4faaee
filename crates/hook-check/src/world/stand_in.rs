//! Programs that take the place of those that are absent or too slow.
//!
//! A stand-in proves only what holds for any program of its kind.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::lab::Staged;
use crate::text::{base_name, shell_word};
use crate::tools;

/// The words by which the complaint of a stand-in is known, wherever it ends up.
pub(crate) const COMPLAINT_MARK: &str = "made-up fault";

/// The other words of a complaint.
pub(crate) const COMPLAINT_WORDS: &str = "error TS1: FAILED with a made-up fault of, on this line";

/// The variable with the folder or the family of rules that a complaint starts with.
pub(crate) const COMPLAINT_ABOUT: &str = "HOOKPROOF_COMPLAINT_ABOUT";

const FOLDER: &str = ".hookproof/bin";

/// How a stand-in behaves.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum StandIn {
    /// It starts the script or the program that follows it, as `uv run` and `npx` do.
    Launches,
    /// It succeeds, with the summary that the real program would print.
    Passes,
    /// It succeeds and prints nothing.
    Silent,
    /// It complains and fails. If a subcommand is given, the others pass.
    Fails(Option<String>),
}

impl StandIn {
    pub(crate) fn describe(&self, program: &str) -> String {
        let program = program.strip_suffix(".py").unwrap_or(program);
        match self {
            Self::Launches => format!("a stand-in for the launcher `{program}`"),
            Self::Passes | Self::Silent => format!("a stand-in for `{program}` that passes"),
            Self::Fails(_) => format!("a stand-in for `{program}` that fails"),
        }
    }

    fn script(&self, name: &str, flawed_file: Option<&Path>) -> String {
        let file = flawed_file.map_or("sample".into(), Path::to_string_lossy);
        let (status, only) = match self {
            Self::Launches => {
                return format!(
                    "#!/bin/sh\nname={}\n{}",
                    shell_word(name),
                    include_str!("launcher.sh")
                );
            }
            Self::Passes | Self::Silent => (0, ""),
            Self::Fails(only) => (tools::failure_status(name), only.as_deref().unwrap_or_default()),
        };
        let all_clear = tools::all_clear(name).filter(|_| *self != Self::Silent);
        let variables = [
            ("name", name.to_owned()),
            ("status", status.to_string()),
            ("only", only.to_owned()),
            ("all_clear", all_clear.unwrap_or_default().to_owned()),
            (
                "complaint",
                format!("{file}:1:1: error TS1: FAILED with a {COMPLAINT_MARK} of {name}"),
            ),
            ("uses_stderr", if tools::reports_on_stdout(name) { "" } else { "1" }.to_owned()),
        ];
        let settings = variables.map(|(name, value)| format!("{name}={}\n", shell_word(&value)));
        format!("#!/bin/sh\n{}{}", settings.concat(), include_str!("stand_in.sh"))
    }
}

impl fmt::Display for StandIn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Launches => f.write_str("launch"),
            Self::Passes => f.write_str("pass"),
            Self::Silent => f.write_str("silent"),
            Self::Fails(None) => f.write_str("fail"),
            Self::Fails(Some(subcommand)) => write!(f, "fail:{subcommand}"),
        }
    }
}

impl FromStr for StandIn {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match (text, text.strip_prefix("fail:")) {
            ("launch", _) => Ok(Self::Launches),
            ("pass", _) => Ok(Self::Passes),
            ("silent", _) => Ok(Self::Silent),
            ("fail", _) => Ok(Self::Fails(None)),
            (_, Some(subcommand)) => Ok(Self::Fails(Some(subcommand.to_owned()))),
            _ => Err("expected pass, silent, fail, fail:SUBCOMMAND or launch"),
        }
    }
}

impl From<StandIn> for String {
    fn from(stand_in: StandIn) -> Self {
        stand_in.to_string()
    }
}

impl TryFrom<String> for StandIn {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

/// The folder of the stand-ins, which must lead a run's `PATH` and `PYTHONPATH`.
pub fn stand_in_folder(temp: &Path) -> PathBuf {
    temp.join(FOLDER)
}

/// The name of the program at `path`, if that lies in the folder of the stand-ins.
pub(crate) fn stand_in_name(path: &Path) -> Option<&str> {
    path.file_name()?.to_str().filter(|_| path.parent().is_some_and(|it| it.ends_with(FOLDER)))
}

/// The files of `stand_ins`. Those that fail complain of `flawed_file`.
pub fn stand_in_files(
    stand_ins: &BTreeMap<String, StandIn>,
    flawed_file: Option<&Path>,
    temp: &Path,
) -> Vec<(PathBuf, Staged)> {
    let folder = stand_in_folder(temp);
    let mut files = Vec::new();
    for (program, stand_in) in stand_ins {
        let mut name = base_name(program);
        if let Some(module) = name.strip_suffix(".py") {
            let text = "import os, sys\nos.execv(__file__[:-3], [__file__, *sys.argv[1:]])\n";
            files.push((folder.join(name), Staged::File(text.to_owned())));
            files.push((folder.join("python3"), Staged::Program(include_str!("python.sh").into())));
            name = module;
        }
        let path = if program.contains('/') { program.into() } else { folder.join(name) };
        files.push((path, Staged::Program(stand_in.script(name, flawed_file))));
    }
    if stand_ins.values().any(|stand_in| *stand_in == StandIn::Launches) {
        files.push((folder.join("runtime.cjs"), Staged::File(include_str!("runtime.cjs").into())));
    }
    files
}
