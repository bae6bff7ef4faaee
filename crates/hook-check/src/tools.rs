//! What kind of program a hook starts, as far as its name and arguments show.

use crate::source::Language;
use crate::text::{base_name, is_among, words};

/// Programs that every machine has, or that no stand-in could replace.
const PLUMBING: &str = "[ [[ . : alias awk base64 basename bc break builtin case cat cd chmod \
    cksum cmp comm command continue cp curl cut date dd declare df diff dirname disown du echo egrep \
    env eval exec exit expr export false fgrep file find flock fold for getopts git grep gzip hash head \
    hostname iconv id jq kill let ln local ls lsof mapfile md5sum mkdir mktemp mv nc nl nohup od paste \
    pgrep popd printenv printf ps pushd pwd read readarray readlink readonly realpath return rev rg rm \
    rmdir sed select seq set setsid sha1sum sha256sum shasum shift shopt sleep sort source sqlite3 stat \
    stty tac tail tar tee test timeout touch tput tr trap true tty type typeset ulimit umask uname uniq \
    unset uuidgen wait wc wget which whoami xargs xxd yq";

/// Programs of other systems, which a hook looks for only to choose between two ways.
const ALTERNATIVES: &str = "cygpath wslpath gtimeout gdate gsed gstat ggrep greadlink grealpath md5 \
    py powershell powershell.exe pwsh cmd cmd.exe brew nvm fnm mise asdf volta direnv tmux";

const LAUNCHERS: &str = "uv uvx npx bunx pnpx bun tsx ts-node deno poetry pipenv pdm hatch pipx \
    python bundle";
const WRAPPERS: &str = "timeout xargs env nohup exec time nice";
const PACKAGE_MANAGERS: &str = "npm pnpm yarn make just task";
const INSTALLERS: &str = "npm pnpm yarn bun pip pip3 uv poetry pipenv pdm bundle gem composer cargo \
    go dotnet mix apt apt-get corepack pre-commit";
const INSTALLING: &str = "install i ci sync restore fetch download deps.get update enable";
const NOTIFIERS: &str = "afplay aplay paplay pw-play play mpv ffplay say espeak spd-say osascript \
    notify-send terminal-notifier ntfy canberra-gtk-play";
const CHECKERS: &str = "eslint tsc vue-tsc mypy pyright basedpyright ty flake8 pylint pytest jest \
    vitest mocha shellcheck rubocop phpstan phpunit rspec clippy vet staticcheck bandit semgrep \
    gitleaks pre-commit py_compile compileall json.tool unittest analyze validate";

/// Programs whose subcommand says what they do. Any other may be made for hooks, and answer as one.
const RUNNERS: &str = "npm pnpm yarn make just task cargo go ruff biome dotnet mix gradle gradlew \
    mvn flutter dart terraform tofu composer swift zig turbo nx rake tox nox buf";

/// The formatters that print the result unless they get one of the flags that follow their names.
const PRINTING_FORMATTERS: &[(&str, &str)] = &[
    ("autopep8", "-i --in-place"),
    ("biome", "--write --apply --apply-unsafe --fix"),
    ("clang-format", "-i"),
    ("gofmt", "-w"),
    ("gofumpt", "-w"),
    ("goimports", "-w"),
    ("prettier", "--write -w"),
    ("shfmt", "-w --write"),
    ("yapf", "-i --in-place"),
];
const WRITING_FORMATTERS: &str = "black isort rustfmt stylua swiftformat dprint oxfmt pint \
    php-cs-fixer mdformat alejandra";

/// What a program is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// It finds faults, and its result is of no use unless somebody learns it.
    Checks,
    /// It changes files.
    Formats,
    /// It would format a file, but prints the result.
    PrintsFormatted,
    /// It alerts the user.
    Notifies,
    /// It installs packages.
    Installs,
    Unknown,
}

/// One start of a program that is neither plumbing nor an interpreter.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Tool {
    /// The launcher that was named before it.
    pub(crate) launcher: Option<String>,
    /// The program, as it was named.
    pub(crate) program: String,
    /// Whether it is a module of Python.
    pub(crate) is_module: bool,
    pub(crate) arguments: Vec<String>,
}

impl Tool {
    /// The tool that a command with these `words` starts.
    pub(crate) fn started_by(words: &[String]) -> Option<Self> {
        let (mut launcher, mut is_module, mut rest) = (None, false, words);
        while let Some((first, tail)) = rest.split_first() {
            let name = base_name(first);
            let next = tail.first().map_or("", String::as_str);
            let module_flag =
                tail.iter().take_while(|it| it.starts_with('-')).position(|it| it == "-m");
            if let Some(at) = module_flag.filter(|_| name.starts_with("python")) {
                (is_module, rest) = (true, &tail[at + 1..]);
            } else if let Some((script, arguments)) = package_script(name, tail) {
                let program = format!("bun-{}", script.replace(':', "-"));
                let launcher = Some(first.clone());
                return Some(Self { launcher, program, is_module, arguments: arguments.to_vec() });
            } else if is_launch(name, next) && !is_among(next, INSTALLING) {
                launcher = Some(first.clone());
                rest = after_options(tail);
            } else if is_among(name, WRAPPERS) {
                rest = after_options(tail);
            } else if is_plumbing(name)
                || (is_script_or_interpreter(first) && !is_among(name, INSTALLERS))
                || first.contains('=')
            {
                return None;
            } else {
                let program = first.clone();
                return Some(Self { launcher, program, is_module, arguments: tail.to_vec() });
            }
        }
        None
    }

    pub(crate) fn name(&self) -> &str {
        let name = base_name(&self.program);
        name.split('@').next().unwrap_or(name)
    }

    /// Its name with its subcommand, such as `cargo test`.
    pub(crate) fn title(&self) -> String {
        let words = self.subcommands().take(2);
        std::iter::once(self.name()).chain(words).collect::<Vec<_>>().join(" ")
    }

    fn subcommands(&self) -> impl Iterator<Item = &str> {
        let words = self.arguments.iter().map(String::as_str).filter(|it| !it.starts_with('-'));
        words
            .take_while(|word| !word.is_empty() && !word.contains(['/', '.', ' ', '\u{1}']))
            .take(4)
    }

    fn has_flag(&self, flags: &str) -> bool {
        self.arguments.iter().any(|argument| is_among(argument, flags))
    }

    pub(crate) fn purpose(&self) -> Purpose {
        let name = self.name();
        let mut names = vec![name];
        if is_among(name, RUNNERS) {
            names.extend(self.subcommands());
        }
        let printing = PRINTING_FORMATTERS.iter().find(|(known, _)| names.contains(known));
        let is_formatter = printing.is_some() || names.iter().copied().any(names_a_formatter);
        let is_checker = names.iter().copied().any(names_a_checker);
        let only_looks = self.has_flag("--check -c --diff -d -l --list-different --dry-run");
        let fixes = self.has_flag("--fix --write -w --auto-correct --autocorrect -a -A --fix-only");
        if is_among(name, NOTIFIERS) {
            Purpose::Notifies
        } else if self.installs() {
            Purpose::Installs
        } else if self.asks_for_version() {
            Purpose::Unknown
        } else if fixes || printing.is_some_and(|(_, flags)| self.has_flag(flags)) {
            if is_formatter || is_checker { Purpose::Formats } else { Purpose::Unknown }
        } else if is_checker || (is_formatter && only_looks) {
            Purpose::Checks
        } else if printing.is_some() {
            Purpose::PrintsFormatted
        } else if is_formatter {
            Purpose::Formats
        } else {
            Purpose::Unknown
        }
    }

    pub(crate) fn asks_for_version(&self) -> bool {
        self.has_flag("--version -V")
    }

    fn installs(&self) -> bool {
        let mut subcommands = self.subcommands().take(2);
        self.name() == "venv"
            || (is_among(self.name(), INSTALLERS) && subcommands.any(|it| is_among(it, INSTALLING)))
    }

    /// The flag with which it would write the file that it formats.
    pub(crate) fn write_flag(&self) -> Option<&'static str> {
        let title = self.title();
        let (_, flags) = PRINTING_FORMATTERS.iter().find(|(name, _)| title.contains(name))?;
        flags.split(' ').next()
    }
}

fn names_a_formatter(name: &str) -> bool {
    is_among(name, WRITING_FORMATTERS)
        || words(name).any(|word| word.ends_with("fmt") || is_among(word, "format formatter fix"))
}

fn names_a_checker(name: &str) -> bool {
    const CHECKING: &str = "linter check checker typecheck test tests verify";
    is_among(name, CHECKERS) || words(name).any(|it| it.ends_with("lint") || is_among(it, CHECKING))
}

/// The status with which the tool `name` reports a fault.
pub(crate) fn failure_status(name: &str) -> i32 {
    match name {
        "make" | "tsc" | "vue-tsc" => 2,
        "cargo" => 101,
        _ => 1,
    }
}

/// Whether the tool `name` is known to report faults on stdout alone.
pub(crate) fn reports_on_stdout(name: &str) -> bool {
    is_among(name, "eslint tsc vue-tsc ruff mypy pyright flake8 pylint pytest shellcheck rubocop")
}

/// What the tool `name` prints when it finds nothing, and is not told to be quiet.
pub(crate) fn all_clear(name: &str) -> Option<&'static str> {
    Some(match name {
        "ruff" | "ty" => "All checks passed!",
        "mypy" => "Success: no issues found in 1 source file",
        "pyright" | "basedpyright" => "0 errors, 0 warnings, 0 informations",
        "pytest" => "1 passed in 0.01s",
        "rubocop" => "1 file inspected, no offenses detected",
        "biome" => "Checked 1 file in 2ms. No fixes applied.",
        "pylint" => "Your code has been rated at 10.00/10",
        _ => return None,
    })
}

pub(crate) fn is_plumbing(name: &str) -> bool {
    is_among(name, PLUMBING)
}

/// Whether a stand-in for the program `name` could show anything.
pub(crate) fn can_stand_in(name: &str) -> bool {
    let name = base_name(name);
    let is_interpreter = Language::of_interpreter(name).is_some() && !is_launcher(name);
    let is_name = name.starts_with(char::is_alphanumeric)
        && name.chars().all(|it| it.is_ascii_alphanumeric() || "_.+-".contains(it));
    is_name && !is_interpreter && !is_plumbing(name) && !is_among(name, ALTERNATIVES)
}

/// Whether `name` is one of several programs for one job, of which a machine has only some.
pub(crate) fn is_alternative(name: &str) -> bool {
    is_among(name, ALTERNATIVES) || (name.starts_with("python") && name != "python3")
}

/// Whether the program `name` only starts another.
pub(crate) fn is_launcher(name: &str) -> bool {
    is_among(base_name(name), LAUNCHERS)
}

/// The script of the package that Bun is to run, and its arguments. Bun also runs the hook itself,
/// so one stand-in could not take its place.
fn package_script<'a>(name: &str, words: &'a [String]) -> Option<(&'a String, &'a [String])> {
    let words = if words.first()? == "run" {
        &words[1..]
    } else {
        words.get(..1).filter(|it| it[0] == "test")?
    };
    words.split_first().filter(|(script, _)| {
        name == "bun" && !script.contains(['.', '/']) && !script.starts_with('-')
    })
}

/// Whether the program `name`, followed by the word `next`, only starts another.
pub(crate) fn is_launch(name: &str, next: &str) -> bool {
    (is_launcher(name) && name != "python")
        || (is_among(name, PACKAGE_MANAGERS) && is_among(next, "exec dlx"))
}

fn is_script_or_interpreter(word: &str) -> bool {
    Language::of_interpreter(word).is_some() || Language::of_path(word.as_ref()).is_some()
}

/// The launcher among the `words` of a command, after any wrapper such as `xargs` or `timeout`.
pub(crate) fn launcher_in(mut words: &[String]) -> Option<&String> {
    while is_among(base_name(words.first()?), WRAPPERS) {
        words = after_options(&words[1..]);
    }
    words.first().filter(|word| is_launcher(word))
}

/// The words after those that are a launcher's own.
fn after_options(mut words: &[String]) -> &[String] {
    const WITH_VALUE: &str = "--with --python --project --directory --from --group --extra \
        --env-file --package -p --filter --cwd --prefix -C -I";
    while let Some((first, tail)) = words.split_first() {
        let is_own = first.starts_with(|it: char| it == '-' || it.is_numeric())
            || first.contains('=')
            || is_among(first, "run exec dlx tool x");
        if is_among(first, WITH_VALUE) {
            words = tail.get(1..).unwrap_or_default();
        } else if is_own {
            words = tail;
        } else {
            break;
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::{Purpose, Tool};

    fn purpose(line: &str) -> Option<Purpose> {
        let words: Vec<_> = line.split(' ').map(str::to_owned).collect();
        Tool::started_by(&words).map(|tool| tool.purpose())
    }

    #[test]
    fn the_words_of_a_command_show_its_purpose() {
        let samples = [
            ("npx --no-install eslint a.js", Some(Purpose::Checks)),
            ("eslint --fix a.js", Some(Purpose::Formats)),
            ("uv run --with ruff ruff format a.py", Some(Purpose::Formats)),
            ("ruff format --check a.py", Some(Purpose::Checks)),
            ("timeout 5 python3 -m pytest", Some(Purpose::Checks)),
            ("npm run typecheck", Some(Purpose::Checks)),
            ("node_modules/.bin/prettier a.js", Some(Purpose::PrintsFormatted)),
            ("pnpm exec prettier --write a.js", Some(Purpose::Formats)),
            ("notify-send Done", Some(Purpose::Notifies)),
            ("npm ci --silent", Some(Purpose::Installs)),
            ("uv sync --frozen", Some(Purpose::Installs)),
            ("python3 -m pip install -r a.txt", Some(Purpose::Installs)),
            ("gh pr view", Some(Purpose::Unknown)),
            ("uv run hook.py", None),
            ("xargs -r grep x", None),
        ];
        for (line, expected) in samples {
            assert_eq!(purpose(line), expected, "{line}");
        }
    }
}
