//! The error messages of shells, and of the programs that they start.

use std::path::Path;

use super::{Diagnosis, Failure};
use crate::code::{Code, Location};
use crate::lab::FileKind;
use crate::source::Language;
use crate::text::{base_name, between, contains_any, is_among};

/// A line of the form `script: line 3: message`.
struct Message<'a> {
    speaker: &'a str,
    line: Option<usize>,
    text: &'a str,
}

impl<'a> Message<'a> {
    fn of(line: &'a str) -> Option<Self> {
        let (speaker, rest) = line.split_once(": ")?;
        let rest = rest.strip_prefix("-c: ").unwrap_or(rest);
        let numbered = rest.split_once(": ").and_then(|(number, text)| {
            Some((number.trim_start_matches("line ").parse().ok()?, text))
        });
        let text = numbered.map_or(rest, |(_, text)| text);
        let text = text.trim_start_matches("exec: ").trim_start_matches("eval: ");
        Some(Self { speaker, line: numbered.map(|(line, _)| line), text })
    }
}

impl Diagnosis<'_> {
    /// The failure that one line of stderr reports.
    pub(super) fn in_shell(&self, line: &str) -> Option<Failure> {
        let message = Message::of(line)?;
        let is_from_shell = self.speaker(&message).is_some();
        let has_carriage_return = contains_any(line, "\\r|\r") && message.speaker.ends_with("env");
        if has_carriage_return || (is_from_shell && self.has_crlf_script()) {
            Some(Failure::crlf())
        } else if let Some(program) = unstarted_program(line, &message) {
            Some(self.not_found(program))
        } else if self.is_from_jq(line) {
            Some(Failure::ScriptError(line.trim().to_owned()))
        } else if is_from_shell {
            self.shell_error(line, message.text)
        } else if line.contains("syntax error in expression") {
            Some(Failure::ScriptError("a syntax error in an expression of numbers".to_owned()))
        } else {
            unopened_file(&message).map(|file| self.missing_file(file))
        }
    }

    /// The line of the hook that a shell's message names.
    pub(super) fn place_of(&self, line: &str) -> Option<Location> {
        let message = Message::of(line)?;
        Some(Location { script: self.speaker(&message)?, line: message.line? })
    }

    /// The script whose shell prints `message`, if it is a shell's.
    fn speaker(&self, message: &Message<'_>) -> Option<usize> {
        if is_among(base_name(message.speaker), "sh bash dash zsh") {
            return Some(Code::COMMAND);
        }
        self.code.named_in(message.speaker)
    }

    fn shell_error(&self, line: &str, text: &str) -> Option<Failure> {
        const BASHISMS: &str = "Bad substitution|Illegal option -|unexpected operator|Bad for loop|\
            Syntax error: redirection unexpected|Syntax error: \"(\" unexpected";
        const BUILTINS: &str = "[[ source function declare shopt mapfile pushd let typeset";
        const SYNTAX: &str = "yntax error|unexpected EOF|bad substitution|ambiguous redirect|\
            integer expression expected|Illegal number|unary operator expected|too many arguments";
        let (subject, complaint) = text.split_once(": ").unwrap_or((text, ""));
        let error = Failure::ScriptError(without_directories(line));
        let unopened = ["cannot create ", "cannot open ", "cd: can't cd to ", "cd: "]
            .iter()
            .find_map(|start| text.strip_prefix(start));
        let is_absent =
            complaint.ends_with("not found") || complaint.ends_with("No such file or directory");
        if contains_any(text, BASHISMS) || (complaint == "not found" && is_among(subject, BUILTINS))
        {
            Some(Failure::Bashism)
        } else if let Some(rest) = unopened {
            Some(self.missing_file(rest.rsplit_once(": ").map_or(rest, |(file, _)| file)))
        } else if is_absent || complaint.contains("bad interpreter") {
            let is_data = complaint == "No such file or directory"
                && self.trial.run.code != Some(127)
                && Language::of_path(Path::new(subject)).is_none()
                && !self.trial.trace.missing.iter().any(|(_, name, _)| name == subject);
            Some(if is_data { self.missing_file(subject) } else { self.not_found(subject) })
        } else if complaint == "Permission denied" || complaint == "Is a directory" {
            Some(self.not_permitted(subject))
        } else if contains_any(complaint, "unbound variable|parameter not set|parameter null") {
            Some(self.unset(subject).unwrap_or(error))
        } else {
            contains_any(text, SYNTAX).then_some(error)
        }
    }

    fn not_permitted(&self, program: &str) -> Failure {
        let path = self.real(program);
        let is_own = self.code.roots.iter().any(|root| path.starts_with(root));
        match self.bench.disk.kind(&path) {
            Some(FileKind::Plain) if is_own && self.is_started(&path) => {
                Failure::NotExecutable(path)
            }
            Some(FileKind::Plain | FileKind::Executable) => Self::hidden(&path),
            Some(FileKind::Directory) | None => Failure::MissingScript(program.to_owned()),
        }
    }

    /// A shell is denied a file that it writes in the same words as one that it starts.
    fn is_started(&self, path: &Path) -> bool {
        self.trial.run.code == Some(126) || self.code.paths().any(|script| script == path)
    }

    fn is_from_jq(&self, line: &str) -> bool {
        // A linter may well pass on what jq says of a flawed file.
        let path = self.trial.experiment.path();
        let is_about_json = path.and_then(Path::extension).is_some_and(|it| it == "json");
        let is_error = line.starts_with("jq: error") || line.starts_with("parse error: ");
        is_error && !line.contains("Could not open") && !is_about_json
    }

    fn has_crlf_script(&self) -> bool {
        let mut scripts = self.code.scripts.iter().map(|(_, script)| script);
        scripts.any(|script| script.language == Language::Shell && script.text.contains("\r\n"))
    }
}

/// `line` with the bare name of the script that it starts with.
fn without_directories(line: &str) -> String {
    let (speaker, rest) = line.split_once(": ").unwrap_or((line, ""));
    format!("{}: {}", base_name(speaker), rest.trim())
}

/// The program or script that a wrapper or an interpreter says it could not find.
fn unstarted_program<'a>(line: &'a str, message: &Message<'a>) -> Option<&'a str> {
    const FRAMES: [(&str, &str); 6] = [
        ("can't open file '", "': [Errno 2]"),
        ("ruby: No such file or directory -- ", " ("),
        ("Can't open perl script \"", "\""),
        ("error: Failed to spawn: `", "`"),
        ("error: Module not found \"", "\""),
        ("sh: 0: cannot open ", ": No such file"),
    ];
    let speaker = base_name(message.speaker);
    if is_among(speaker, "env xargs timeout nohup make") {
        let (program, _) = message.text.split_once(": No such file")?;
        return Some(
            program.trim_start_matches("failed to run command ").trim_matches(['‘', '’', '\'']),
        );
    }
    // The stand-in for a launcher, and the shell of a package script, say it as any shell does.
    if crate::tools::is_launcher(speaker) {
        return message.text.strip_suffix(": not found");
    }
    FRAMES.iter().find_map(|(start, end)| between(line, start, end))
}

/// The file that a common tool says it could not open.
fn unopened_file<'a>(message: &Message<'a>) -> Option<&'a str> {
    if !is_among(message.speaker, "cat grep head tail sed awk wc tee touch cp ls jq") {
        return None;
    }
    let (start, _) = message.text.split_once(": No such file")?;
    let quoted = between(start, "'", "'").filter(|_| !start.starts_with("can't"));
    let file = quoted.unwrap_or(start).trim_start_matches("error: Could not open ");
    Some(file.trim_start_matches("file ").trim_start_matches("can't read "))
}
