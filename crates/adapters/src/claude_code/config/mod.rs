//! Where Claude Code finds hooks, and what it drops.

mod front_matter;
mod handler;
mod http;
mod installed;
mod options;
mod plugin;
mod session;
mod settings;

use std::path::Path;
use std::sync::LazyLock;

use self::settings::Settings;
use crate::config::events::EventRules;
use crate::config::form::Forms;
use crate::config::places::packages;
use crate::config::{ConfigFile, Files, Owner, Source};

static FORMS: LazyLock<Forms> = LazyLock::new(|| Forms::recorded(include_str!("forms.json")));

pub(super) fn discover(files: &dyn Files) -> Vec<ConfigFile> {
    let mut notes = Vec::new();
    let packages = packages(files, &settings::NAMES, &mut notes);

    let (settings, mut loaded) = Settings::load(files, Path::new(""));
    let installed = installed::plugins(files, &settings);
    for root in &installed {
        loaded.extend(plugin::load_one(files, root));
    }
    settings.apply(&mut loaded);
    let mut plugins = plugin::load(files, &mut loaded);
    plugins.extend(installed);
    front_matter::load(files, &packages, &plugins, &mut loaded);

    for package in &packages {
        let (settings, mut own) = Settings::load(files, package);
        settings.apply(&mut own);
        // The user's and the managed hooks are among those of the root already.
        loaded.extend(own.into_iter().filter(|file| file.start_folder == *package));
    }
    session::inspect(files, &mut loaded);
    settings::add_unread(files, &mut loaded);
    loaded.extend(notes);
    loaded
}

/// Loads what a host names, as `--settings` and `--plugin-dir` would.
pub(super) fn load(files: &dyn Files, sources: &[Source]) -> Vec<ConfigFile> {
    let (mut settings, mut loaded) = (Settings::default(), Vec::new());
    for source in sources {
        match source {
            Source::Settings(path) => {
                loaded.extend(settings.add(files, path.clone(), Owner::Project));
            }
            Source::Plugin(root) => loaded.extend(plugin::load_one(files, root)),
        }
    }
    settings.apply(&mut loaded);
    session::inspect(files, &mut loaded);
    loaded
}

fn rules() -> EventRules<'static> {
    EventRules {
        harness: super::harness(),
        kinds: &[
            ("command", "command"),
            ("http", "url"),
            ("mcp_tool", "tool"),
            ("prompt", "prompt"),
            ("agent", "prompt"),
        ],
        option_types: &[],
        form: Some(FORMS.of("handler")),
        is_strict: |event| {
            matches!(event, "PreToolUse" | "PermissionRequest" | "PreSkillShellCommand")
        },
        is_exacting: true,
        inspect: handler::inspect,
    }
}
