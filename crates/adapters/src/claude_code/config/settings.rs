//! The settings files of the project, the user and the machine.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use wildmatch::WildMatch;

use super::{FORMS, rules};
use crate::config::node::Node;
use crate::config::parse::Bom;
use crate::config::places::{self, Misplaced};
use crate::config::{ConfigFile, Fault, FaultKind, Files, Owner, Span};

/// The settings of a project, of which the later outranks the earlier.
pub(super) const NAMES: [&str; 2] = [".claude/settings.json", ".claude/settings.local.json"];

const MANAGED_FOLDER: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else {
    "/etc/claude-code"
};

const MISPLACED_IN_PROJECT: Misplaced = Misplaced {
    right_place: "`hooks` in .claude/settings.json",
    names: &[
        ".claude/hooks.json",
        ".claude/hooks/hooks.json",
        ".claude/hooks/settings.json",
        ".claude/config.json",
        ".claude/setting.json",
        ".claude/settings.jsonc",
        ".claude/settings.toml",
        ".claude/settings-local.json",
        ".claude/settings.project.json",
        ".claude/local.settings.json",
        ".claude.json",
        "claude/settings.json",
    ],
};

const MISPLACED_IN_HOME: Misplaced = Misplaced {
    right_place: "`hooks` in ~/.claude/settings.json",
    names: &[".claude/settings.local.json", ".claude/hooks.json", ".claude/hooks/hooks.json"],
};

pub(super) fn user_folder(files: &dyn Files) -> Option<PathBuf> {
    places::user_folder(files, "CLAUDE_CONFIG_DIR", ".claude")
}

/// What the settings of one session say about the hooks of all its files.
#[derive(Debug, Default)]
pub(super) struct Settings {
    env: Vec<(String, String)>,
    off_switch: Option<OffSwitch>,
    plugins: BTreeMap<String, bool>,
    allowed_urls: Option<Vec<WildMatch>>,
}

/// A setting that turns hooks off.
#[derive(Debug)]
struct OffSwitch {
    path: PathBuf,
    span: Span,
    message: &'static str,
    spares_managed: bool,
}

impl Settings {
    /// Loads the settings of a session that starts in `start_folder`.
    pub(super) fn load(files: &dyn Files, start_folder: &Path) -> (Self, Vec<ConfigFile>) {
        let project = files.project().join(start_folder);
        let mut places =
            Vec::from_iter(user_folder(files).map(|it| (it.join("settings.json"), Owner::User)));
        places.extend(NAMES.map(|name| (project.join(name), Owner::Project)));
        if files.user_home().is_some() {
            let managed = Path::new(MANAGED_FOLDER);
            let mut parts = files.walk(&managed.join("managed-settings.d"));
            parts.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
            parts.insert(0, managed.join("managed-settings.json"));
            places.extend(parts.into_iter().map(|path| (path, Owner::User)));
        }

        let (mut settings, mut loaded) = (Self::default(), Vec::new());
        for (path, owner) in places {
            let Some(mut file) = settings.add(files, path, owner) else { continue };
            if file.owner == Owner::Project {
                start_folder.clone_into(&mut file.start_folder);
            }
            loaded.push(file);
        }
        (settings, loaded)
    }

    /// Loads the file at `path`, if there is one, and lets its settings outrank those so far.
    pub(super) fn add(
        &mut self,
        files: &dyn Files,
        path: PathBuf,
        owner: Owner,
    ) -> Option<ConfigFile> {
        let mut file = ConfigFile::open(files, path, owner)?;
        if let Some(root) = file.parse_json(Bom::Skipped) {
            self.load_file(&mut file, &root);
        }
        Some(file)
    }

    fn load_file(&mut self, file: &mut ConfigFile, root: &Node) {
        file.load_wrapped(root, &rules());
        let faults = file.faults.len();
        // In managed settings a wrong value costs only itself.
        if !is_managed(file) {
            let cost = "the whole file is dropped, its hooks included";
            file.hold_to(FORMS.of("settings"), root, "the file", cost);
        }
        if !file.is_lost() {
            self.take_in(file, root);
        } else if file.hooks.is_empty() {
            // A wrong setting that costs no hook is not ours to report.
            file.faults.truncate(faults);
        }
    }

    /// Lets the settings in `root` outrank those so far.
    fn take_in(&mut self, file: &ConfigFile, root: &Node) {
        self.env.extend(variables(root));
        for plugin in root.get("enabledPlugins").into_iter().flat_map(Node::members) {
            self.plugins.insert(plugin.key.clone(), plugin.value.scalar() != false);
        }
        if let Some(patterns) = root.get("allowedHttpHookUrls").filter(|it| it.is_array()) {
            let patterns =
                patterns.items().iter().filter_map(Node::text).map(WildMatch::new_case_insensitive);
            self.allowed_urls.get_or_insert_default().extend(patterns);
        }

        let is_managed = is_managed(file);
        let switch = |node: &Node, message, spares_managed| {
            Some(OffSwitch {
                path: file.path.clone(),
                span: node.span.clone(),
                message,
                spares_managed,
            })
        };
        if let Some(only) =
            root.get("allowManagedHooksOnly").filter(|it| is_managed && it.scalar() == true)
        {
            self.off_switch =
                switch(only, "`allowManagedHooksOnly` turns all other hooks off", true);
        }
        match root.get("disableAllHooks") {
            Some(all) if all.scalar() == true => {
                self.off_switch =
                    switch(all, "`disableAllHooks` turns every hook off", !is_managed);
            }
            // The shared file's `false` does not undo the user's `true`.
            Some(_) if file.path.ends_with(NAMES[1]) => self.off_switch = None,
            _ => {}
        }
    }

    /// The names of the plugins that are enabled, each with its marketplace.
    pub(super) fn enabled_plugins(&self) -> impl Iterator<Item = &str> {
        self.plugins.iter().filter(|(_, is_on)| **is_on).map(|(id, _)| id.as_str())
    }

    /// Applies them to the files of their session.
    pub(super) fn apply(&self, loaded: &mut [ConfigFile]) {
        for file in loaded.iter_mut() {
            file.env.splice(0..0, self.env.iter().cloned());
            self.refuse_urls(file);
        }
        let Some(switch) = &self.off_switch else { return };
        let mut has_cost = false;
        for file in loaded.iter_mut().filter(|file| !(switch.spares_managed && is_managed(file))) {
            has_cost |= !file.hooks.is_empty();
            file.drop_hooks(FaultKind::Disabled);
        }
        if has_cost && let Some(file) = loaded.iter_mut().find(|file| file.path == switch.path) {
            let fault =
                Fault::new(FaultKind::Disabled, switch.span.clone(), switch.message, "remove it");
            let is_spared = switch.spares_managed && is_managed(file);
            file.faults.push(if is_spared { fault.within(&switch.span) } else { fault });
        }
    }

    fn refuse_urls(&self, file: &mut ConfigFile) {
        let Some(allowed) = &self.allowed_urls else { return };
        for hook in &file.hooks {
            if hook.url().is_some_and(|url| !allowed.iter().any(|pattern| pattern.matches(url))) {
                let message =
                    "no pattern in `allowedHttpHookUrls` admits the URL, so no request is sent";
                file.faults
                    .push(hook.unsupported("url", message, "add one that does").within(&hook.span));
            }
        }
    }
}

fn is_managed(file: &ConfigFile) -> bool {
    file.path.starts_with(MANAGED_FOLDER)
}

pub(super) fn add_unread(files: &dyn Files, loaded: &mut Vec<ConfigFile>) {
    MISPLACED_IN_PROJECT.add_to(loaded, files, &Owner::Project, &rules());
    MISPLACED_IN_HOME.add_to(loaded, files, &Owner::User, &rules());
}

fn variables(root: &Node) -> impl Iterator<Item = (String, String)> {
    root.get("env").into_iter().flat_map(Node::members).map(|variable| {
        let value = variable
            .value
            .text()
            .map_or_else(|| variable.value.to_value().to_string(), str::to_owned);
        (variable.key.clone(), value)
    })
}
