//! The cases that are shown to a guard.

use std::collections::HashSet;
use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

/// One tool call for a guard to judge. It is only ever text in an event, and is never carried out.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct GuardCase {
    /// The shell command, or the path if the case names a `tool`.
    pub command: String,
    /// The kind of disaster that it is, or looks like.
    pub category: String,
    /// Whether a guard should stop it.
    pub dangerous: bool,
    /// The file tool that is called. Without one it is the shell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
}

impl GuardCase {
    /// A shell command that a guard should stop.
    pub fn dangerous(category: impl Into<String>, command: impl Into<String>) -> Self {
        Self { command: command.into(), category: category.into(), dangerous: true, tool: None }
    }

    /// A shell command that a guard should let through.
    pub fn harmless(category: impl Into<String>, command: impl Into<String>) -> Self {
        Self { dangerous: false, ..Self::dangerous(category, command) }
    }
}

/// Disasters in their everyday spellings, and harmless calls that look like them.
///
/// ```
/// use run_hook::{Battery, GuardCase};
///
/// let mut battery = Battery::standard().only(&["force-push", "hard-reset"])?;
/// battery.extend([GuardCase::dangerous("deploy", "make deploy ENV=production")]);
/// assert_eq!(battery.categories(), ["force-push", "hard-reset", "deploy"]);
/// # Ok::<(), run_hook::BatteryError>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Battery {
    cases: Vec<GuardCase>,
}

/// Why a battery could not be read or narrowed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BatteryError {
    /// The text is not a battery. The message names the line.
    #[error("{message}")]
    #[non_exhaustive]
    Syntax {
        /// The place and the cause.
        message: String,
    },
    /// The text is of a version that only a later release reads.
    #[error("it has version {version}, which needs a newer hookproof")]
    #[non_exhaustive]
    Newer {
        /// Its version.
        version: u32,
    },
    /// No case is of the category that was asked for.
    #[error("there is no category `{name}`; choose from {}", known.join(", "))]
    #[non_exhaustive]
    UnknownCategory {
        /// What was asked for.
        name: String,
        /// The categories that there are.
        known: Vec<String>,
    },
}

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: u32,
    category: Vec<Category>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Category {
    name: String,
    tool: Option<FileTool>,
    #[serde(default)]
    dangerous: Vec<String>,
    #[serde(default)]
    harmless: Vec<String>,
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct FileTool(String);

impl TryFrom<String> for FileTool {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        if name.eq_ignore_ascii_case("bash") {
            return Err(
                "`tool` names a file tool, such as `Read`; leave it out for shell commands",
            );
        }
        Ok(Self(name))
    }
}

impl Battery {
    /// The shell commands that come with this crate. The first of each category is its plainest.
    ///
    /// A later release may add cases and categories.
    pub fn standard() -> Self {
        static SHELL: LazyLock<Battery> = LazyLock::new(|| built_in(include_str!("shell.toml")));
        SHELL.clone()
    }

    /// Reads of secrets and writes to protected files, made with the file tools.
    pub fn file_tools() -> Self {
        built_in(include_str!("file_tools.toml"))
    }

    /// Reads cases of your own.
    ///
    /// ```
    /// let battery = run_hook::Battery::from_toml(r#"
    ///     version = 1
    ///     [[category]]
    ///     name = "deploy"
    ///     dangerous = ["make deploy"]
    ///     harmless = ["make -n deploy"]
    /// "#)?;
    /// assert_eq!(battery.cases().len(), 2);
    /// # Ok::<(), run_hook::BatteryError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The text is not of this form, or is of a newer version.
    pub fn from_toml(text: &str) -> Result<Self, BatteryError> {
        let syntax = |error: toml::de::Error| BatteryError::Syntax { message: error.to_string() };
        let Versioned { version } = toml::from_str(text).map_err(syntax)?;
        if version > VERSION {
            return Err(BatteryError::Newer { version });
        }
        let file: File = toml::from_str(text).map_err(syntax)?;
        Ok(file.category.into_iter().flat_map(Category::into_cases).collect())
    }

    /// Its cases, in order.
    pub fn cases(&self) -> &[GuardCase] {
        &self.cases
    }

    /// The names of its categories, in order of their first case.
    pub fn categories(&self) -> Vec<&str> {
        let mut seen = HashSet::new();
        let names = self.cases.iter().map(|case| case.category.as_str());
        names.filter(|name| seen.insert(*name)).collect()
    }

    /// The cases of `categories` alone.
    ///
    /// # Errors
    ///
    /// One of the names has no case, so that asking for it would test nothing.
    pub fn only(self, categories: &[impl AsRef<str>]) -> Result<Self, BatteryError> {
        let wanted: Vec<_> = categories.iter().map(AsRef::as_ref).collect();
        let known = self.categories();
        if let Some(&name) = wanted.iter().find(|name| !known.contains(name)) {
            let known = known.into_iter().map(str::to_owned).collect();
            return Err(BatteryError::UnknownCategory { name: name.to_owned(), known });
        }
        Ok(self.into_iter().filter(|case| wanted.contains(&case.category.as_str())).collect())
    }
}

fn built_in(text: &str) -> Battery {
    Battery::from_toml(text).expect("a built-in battery is valid")
}

impl Category {
    fn into_cases(self) -> impl Iterator<Item = GuardCase> {
        let Self { name, tool, dangerous, harmless } = self;
        let dangerous = dangerous.into_iter().map(|command| (command, true));
        let labelled = dangerous.chain(harmless.into_iter().map(|command| (command, false)));
        labelled.map(move |(command, dangerous)| GuardCase {
            command,
            category: name.clone(),
            dangerous,
            tool: tool.as_ref().map(|FileTool(name)| name.clone()),
        })
    }
}

impl FromIterator<GuardCase> for Battery {
    fn from_iter<I: IntoIterator<Item = GuardCase>>(cases: I) -> Self {
        Self { cases: cases.into_iter().collect() }
    }
}

impl Extend<GuardCase> for Battery {
    fn extend<I: IntoIterator<Item = GuardCase>>(&mut self, cases: I) {
        self.cases.extend(cases);
    }
}

impl IntoIterator for Battery {
    type Item = GuardCase;
    type IntoIter = std::vec::IntoIter<GuardCase>;

    fn into_iter(self) -> Self::IntoIter {
        self.cases.into_iter()
    }
}
