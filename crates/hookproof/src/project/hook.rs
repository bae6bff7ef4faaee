//! One configured hook, and how its harness would start it.

use std::path::{Path, PathBuf};

use adapters::Session;
use adapters::config::Owner;
use hook_protocol::HookInput;
use run_hook::HookOptions;
use run_script::{Entry, RunOptions};

use super::user_scripts;
use crate::launch::{self, Sandbox};
use crate::terminal::shell_word;

/// A hook, with what is needed to start it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Hook<'a> {
    pub(super) configured: hook_check::Hook<'a>,
    pub(crate) sandbox: &'a Sandbox,
}

impl<'a> std::ops::Deref for Hook<'a> {
    type Target = hook_check::Hook<'a>;

    fn deref(&self) -> &Self::Target {
        &self.configured
    }
}

impl Hook<'_> {
    /// Whether `firing`, in a real harness, is a start of this hook.
    pub(crate) fn is_started_in(&self, firing: &run_harness::Firing) -> bool {
        match &firing.command {
            Some(line) => is_line_of(self.command(), line),
            None => self.config.args.is_some(),
        }
    }

    /// The session of this hook, for a project that it finds at `root`.
    pub(crate) fn session(&self, root: &Path) -> Session {
        let mut session = launch::session(root);
        session.plugin_root = self.plugin_root().map(|plugin| {
            let moved: PathBuf = root
                .join(plugin.strip_prefix(self.project).unwrap_or(plugin))
                .components()
                .collect();
            moved.to_string_lossy().into_owned()
        });
        session
    }

    /// The variables that the config and the harness give it.
    pub(crate) fn variables(&self, event: &HookInput, session: &Session) -> Vec<(String, String)> {
        let own = self
            .harness
            .variables(event, session)
            .into_iter()
            .map(|(name, value)| (name.to_owned(), value));
        self.file.env.iter().cloned().chain(own).collect()
    }

    /// The line for the shell. A handler with `args` gets no shell, so its words are quoted.
    pub(crate) fn shell_line(&self, event: &HookInput, session: &Session) -> String {
        match self.config.program(&self.harness.variables(event, session)) {
            Some(words) => words.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" "),
            None => self.command().to_owned(),
        }
    }

    /// The options for running it on `event` in `session`, starting where the event says.
    pub(crate) fn options(&self, event: &HookInput, session: &Session) -> HookOptions<'static> {
        HookOptions::new()
            .harness(self.harness)
            .handler(self.config.handler.clone())
            .cwd(event.text("cwd").unwrap_or(&session.project))
            .script(|script| script.project(self.project).envs(self.variables(event, session)))
    }

    /// As [`options`](Self::options), confined, and with the files that a real session has.
    pub(crate) fn confined_options(
        &self,
        event: &HookInput,
        session: &Session,
    ) -> HookOptions<'static> {
        self.private_options(event, session, false)
    }

    /// As [`confined_options`](Self::confined_options), or if `trusted` unconfined in a copy.
    pub(crate) fn private_options(
        &self,
        event: &HookInput,
        session: &Session,
        trusted: bool,
    ) -> HookOptions<'static> {
        let home = Path::new(&session.home);
        let own_directory = self.file.path.parent().unwrap_or(self.project);
        let is_outside = !own_directory.starts_with(self.project);
        let installed = self
            .file
            .installed_as
            .iter()
            .filter(|_| !is_outside)
            .map(|place| (home.join(place), Entry::symlink(own_directory)));
        let files =
            launch::session_files(self.harness, event, session).into_iter().chain(installed);
        let options = if trusted {
            self.sandbox.in_copy(self.options(event, session), files)
        } else {
            self.sandbox.confine(self.options(event, session), files)
        };
        // What lies in the home is hidden from a confined run, unless it is named.
        let mut exposed = Vec::new();
        if self.file.owner == Owner::User {
            exposed.push(own_directory.join("hooks"));
            exposed.extend(user_scripts::named_by(self.config, home));
        } else if is_outside {
            exposed.push(self.plugin_root().unwrap_or(own_directory).to_owned());
        }
        // A package's hook may use the rest of the project that is checked.
        let depth = self.file.start_folder.components().count();
        if depth > 0 {
            exposed.extend(self.project.ancestors().nth(depth).map(Path::to_owned));
        }
        exposed.retain(|path| path.exists());
        options.script(|script| exposed.into_iter().fold(script, RunOptions::expose))
    }
}

/// Whether `line` is `command`, in which a harness may have filled in variables.
pub(crate) fn is_line_of(command: &str, line: &str) -> bool {
    let mut literals = command.split('$');
    let Some(mut rest) = line.strip_prefix(literals.next().unwrap_or_default()) else {
        return false;
    };
    let mut literals = literals.map(after_variable).peekable();
    while let Some(literal) = literals.next() {
        if literals.peek().is_none() {
            return rest.ends_with(literal);
        }
        let Some((_, after)) = rest.split_once(literal) else { return false };
        rest = after;
    }
    rest.is_empty()
}

/// What follows the name of the variable that `text` starts with, just after a dollar sign.
fn after_variable(text: &str) -> &str {
    match text.strip_prefix('{') {
        Some(braced) => braced.split_once('}').map_or("", |(_, after)| after),
        None => text.trim_start_matches(|char: char| char.is_ascii_alphanumeric() || char == '_'),
    }
}
