//! Where Gemini CLI finds hooks, and what it drops.

use std::path::{Path, PathBuf};

use crate::config::events::EventRules;
use crate::config::node::{Content, Node};
use crate::config::parse::Bom;
use crate::config::places::{Misplaced, holders_of, separate_home};
use crate::config::{ConfigFile, ConfiguredHook, Fault, FaultKind, Files, Owner};

const SETTINGS: &str = ".gemini/settings.json";
const MANIFEST: &str = "gemini-extension.json";

/// The manifests of agents that read an extension's `hooks/hooks.json` too.
const OTHER_MANIFESTS: [&str; 4] = [
    ".claude-plugin/marketplace.json",
    ".claude-plugin/plugin.json",
    ".codex-plugin/plugin.json",
    ".cursor-plugin/plugin.json",
];

/// Keys of `hooks` that were once settings, and are still passed over.
const FORMER_SETTINGS: [&str; 3] = ["enabled", "disabled", "notifications"];

const MISPLACED: Misplaced = Misplaced {
    right_place: "`hooks` in .gemini/settings.json",
    names: &[".gemini/hooks.json", ".gemini/hooks/hooks.json", ".gemini/settings.local.json"],
};

/// The options that people expect a handler to have, each with what to do instead.
const IGNORED_OPTIONS: &[(&str, &str)] =
    &[("args", "put the arguments in `command`"), ("cwd", "start the command with `cd`")];

pub(super) fn discover(files: &dyn Files) -> Vec<ConfigFile> {
    let user = separate_home(files).map(|home| (home.join(SETTINGS), Owner::User));
    let project = (files.project().join(SETTINGS), Owner::Project);
    let (mut loaded, mut switches) = (Vec::new(), Vec::new());
    for (path, owner) in user.into_iter().chain([project]) {
        let Some(mut file) = open(files, path, owner) else { continue };
        if let Some(root) = file.parse_json_with_comments(Bom::Rejected) {
            load(&mut file, &root);
            switches.extend(root.get("hooksConfig").map(|it| (loaded.len(), it.clone())));
        }
        loaded.push(file);
    }
    for root in holders_of(files, MANIFEST) {
        loaded.extend(load_extension(files, &root));
    }
    switch_off(&mut loaded, &switches);
    MISPLACED.add_to(&mut loaded, files, &Owner::Project, &rules());
    loaded
}

/// Opens a file, unless it plainly has nothing to do with hooks.
fn open(files: &dyn Files, path: PathBuf, owner: Owner) -> Option<ConfigFile> {
    ConfigFile::open(files, path, owner).filter(ConfigFile::may_hold_hooks)
}

fn rules() -> EventRules<'static> {
    EventRules {
        harness: super::harness(),
        kinds: &[("command", "command")],
        option_types: &[],
        form: None,
        is_strict: |_| false,
        is_exacting: true,
        inspect,
    }
}

fn inspect(hook: &mut ConfiguredHook, _: &Owner) -> Vec<Fault> {
    hook.ignored_options(super::harness().title, IGNORED_OPTIONS)
}

fn load(file: &mut ConfigFile, root: &Node) {
    let mut root = root.clone();
    if let Content::Object(members) = &mut root.content {
        for member in members.iter_mut().filter(|member| member.key == "hooks") {
            member.value = member.value.without_nulls();
            for key in FORMER_SETTINGS {
                member.value = member.value.without(key);
            }
        }
    }
    file.load_wrapped(&root, &rules());
    // Trying such a matcher throws, and takes the event's other hooks with it.
    for event in root.get("hooks").into_iter().flat_map(Node::members) {
        let matchers = event.value.items().iter().filter_map(|group| group.get("matcher"));
        let mistyped: Vec<_> = matchers.filter(|it| it.is_array() || it.is_object()).collect();
        for fault in &mut file.faults {
            if mistyped.iter().any(|matcher| matcher.span == fault.span) {
                fault.message = format!("`matcher` is not a string, so no {} hook runs", event.key);
                fault.extent = event.extent();
            }
        }
    }
}

/// An extension that is a plugin of another agent too shares its hooks file with that agent. The
/// file is then ours only if it has an event that no other harness has.
fn load_extension(files: &dyn Files, root: &Path) -> Option<ConfigFile> {
    let mut file = open(files, root.join("hooks/hooks.json"), Owner::Plugin(root.to_owned()))?;
    if let Some(document) = file.parse_json(Bom::Rejected) {
        load(&mut file, &document);
    }
    if OTHER_MANIFESTS.iter().any(|manifest| files.read(&root.join(manifest)).is_some()) {
        file.share_with_others(super::harness());
    }
    Some(file)
}

/// Applies each `hooksConfig`, given with the index of its file. The last `enabled` counts.
fn switch_off(loaded: &mut [ConfigFile], switches: &[(usize, Node)]) {
    for (index, switch) in switches {
        for name in switch.get("disabled").into_iter().flat_map(Node::items) {
            if drop_named(loaded, name.text().unwrap_or_default()) {
                let message = "`hooksConfig.disabled` turns this hook off";
                let fault =
                    Fault::new(FaultKind::Disabled, name.span.clone(), message, "remove it");
                loaded[*index].faults.push(fault.within(&name.span));
            }
        }
    }
    let last = switches.iter().rev().find_map(|(index, it)| Some((*index, it.get("enabled")?)));
    if let Some((index, enabled)) = last
        && enabled.scalar() == false
        && loaded.iter().any(|file| !file.hooks.is_empty())
    {
        let message = "`hooksConfig.enabled: false` turns every hook off";
        let fault = Fault::new(FaultKind::Disabled, enabled.span.clone(), message, "remove it");
        loaded[index].faults.push(fault);
        for file in loaded {
            file.drop_hooks(FaultKind::Disabled);
        }
    }
}

/// Drops the hooks called `name`, and returns whether there were any. A hook without a name is
/// called by its command.
fn drop_named(loaded: &mut [ConfigFile], name: &str) -> bool {
    let mut found = false;
    for hook in loaded.iter_mut().flat_map(|file| &mut file.hooks) {
        if hook.handler.name.as_ref().unwrap_or(&hook.handler.command) == name {
            hook.dropped = Some(FaultKind::Disabled);
            found = true;
        }
    }
    found
}
