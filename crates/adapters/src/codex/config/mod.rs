//! Where Codex finds hooks, and what it drops.

mod trust;

use std::path::Path;

use crate::config::events::{EventRules, OptionType};
use crate::config::node::Node;
use crate::config::parse::Bom;
use crate::config::places::{Misplaced, holders_of, resolve, separate_home};
use crate::config::{ConfigFile, ConfiguredHook, Fault, FaultKind, Files, Owner};

const MANIFEST: &str = ".codex-plugin/plugin.json";

const MISPLACED: Misplaced = Misplaced {
    right_place: ".codex/hooks.json",
    names: &[
        ".codex/hooks/hooks.json",
        ".codex/hooks.toml",
        ".codex/hook.json",
        ".codex/config.json",
        ".codex/settings.json",
        "codex/hooks.json",
    ],
};

const REPLACED: Misplaced = Misplaced {
    right_place: "a file that the manifest's `hooks` names, since that key replaces this one",
    names: &["hooks/hooks.json"],
};

const OTHER_MANIFESTS: &[&str] = &[
    ".claude-plugin/marketplace.json",
    ".claude-plugin/plugin.json",
    ".cursor-plugin/plugin.json",
    "gemini-extension.json",
];

const OPTION_TYPES: &[OptionType] = &[
    ("timeout", "a whole number of seconds", |value| value.scalar().is_u64()),
    ("additionalContextLimit", "a whole number", |value| value.scalar().is_u64()),
    ("async", "`true` or `false`", |value| value.scalar().is_boolean()),
    ("statusMessage", "a string", |value| value.text().is_some()),
    ("commandWindows", "a string", |value| value.text().is_some()),
    ("onFailure", r#""block" or "continue""#, |value| {
        matches!(value.text(), Some("block" | "continue"))
    }),
];

/// The options that people expect a handler to have, each with what to do instead.
const IGNORED_OPTIONS: &[(&str, &str)] = &[
    ("args", "put the arguments in `command`"),
    ("env", "set the variables in the command"),
    ("cwd", "start the command with `cd`"),
];

pub(super) fn discover(files: &dyn Files) -> Vec<ConfigFile> {
    let project = files.project();
    let mut loaded = Vec::new();
    let user = separate_home(files);
    let user_config = user
        .and_then(|home| load_directory(files, &home.join(".codex"), &Owner::User, &mut loaded));
    let project_config =
        load_directory(files, &project.join(".codex"), &Owner::Project, &mut loaded);
    switch_off(&mut loaded, [(Owner::Project, &project_config), (Owner::User, &user_config)]);
    if user.is_some() {
        trust::check(&mut loaded, user_config.as_ref(), project);
    }
    for root in holders_of(files, MANIFEST) {
        load_plugin(files, &root, &mut loaded);
    }
    MISPLACED.add_to(&mut loaded, files, &Owner::Project, &rules());
    loaded
}

fn rules() -> EventRules<'static> {
    EventRules {
        harness: super::harness(),
        kinds: &[("command", "command"), ("mcp_tool", ""), ("prompt", ""), ("agent", "")],
        option_types: OPTION_TYPES,
        is_strict: |_| true,
        is_exacting: false,
        inspect,
    }
}

fn inspect(hook: &mut ConfiguredHook, _: &Owner) -> Vec<Fault> {
    let mut faults = Vec::new();
    if matches!(hook.kind.as_str(), "prompt" | "agent") {
        let message = format!("Codex skips handlers of type `{}`", hook.kind);
        faults.push(hook.unsupported("type", message, "use a `command` handler"));
    }
    if let Some(reason) = hook.handler.refused {
        let message = format!("Codex never starts this hook: {reason}");
        faults.push(hook.unsupported("onFailure", message, "remove `onFailure`"));
    }
    faults.extend(hook.ignored_options(super::harness().title, IGNORED_OPTIONS));
    faults
}

/// Loads a `.codex` directory, and returns its parsed `config.toml`.
fn load_directory(
    files: &dyn Files,
    directory: &Path,
    owner: &Owner,
    loaded: &mut Vec<ConfigFile>,
) -> Option<Node> {
    loaded.extend(load_hooks_file(files, &directory.join("hooks.json"), owner));
    let mut file = ConfigFile::open(files, directory.join("config.toml"), owner.clone())?;
    let config = file.parse_toml();
    if let Some(events) = config.as_ref().and_then(|config| config.get("hooks")) {
        file.load_events(&events.without("state"), &rules());
    }
    loaded.push(file);
    config
}

fn load_hooks_file(files: &dyn Files, path: &Path, owner: &Owner) -> Option<ConfigFile> {
    let mut file = ConfigFile::open(files, path.to_owned(), owner.clone())?;
    if let Some(root) = file.parse_json(Bom::Rejected) {
        file.load_wrapped(&root, &rules());
        let stranger = root
            .members()
            .iter()
            .find(|member| !matches!(member.key.as_str(), "hooks" | "description"));
        if let Some(member) = stranger.filter(|_| !file.is_lost()) {
            let message = format!(
                "Codex knows no top-level key `{}`, so the whole file is dropped",
                member.key
            );
            file.faults.push(Fault::new(
                FaultKind::BadEntry,
                member.key_span.clone(),
                message,
                "keep only `hooks` and `description`",
            ));
        }
    }
    Some(file)
}

/// Applies `features.hooks = false` from the first of `configs` that sets the feature.
fn switch_off(loaded: &mut [ConfigFile], configs: [(Owner, &Option<Node>); 2]) {
    let switch = configs
        .into_iter()
        .find_map(|(owner, config)| Some((owner, config.as_ref()?.get("features")?.get("hooks")?)));
    let Some((owner, switch)) = switch.filter(|(_, switch)| switch.scalar() == false) else {
        return;
    };
    let has_hooks = loaded.iter().any(|file| !file.hooks.is_empty());
    for file in loaded.iter_mut().filter(|_| has_hooks) {
        file.drop_hooks(FaultKind::Disabled);
        if file.owner == owner && file.path.ends_with("config.toml") {
            let message = "`features.hooks = false` turns every hook off";
            file.faults.push(Fault::new(
                FaultKind::Disabled,
                switch.span.clone(),
                message,
                "remove it",
            ));
        }
    }
}

/// A manifest's `hooks` replaces the standard file.
fn load_plugin(files: &dyn Files, root: &Path, loaded: &mut Vec<ConfigFile>) {
    let owner = Owner::Plugin(root.to_owned());
    let Some(mut manifest) = ConfigFile::open(files, root.join(MANIFEST), owner.clone()) else {
        return;
    };
    let document = manifest.parse_json(Bom::Rejected);
    let Some(sources) = document.as_ref().and_then(|document| document.get("hooks")) else {
        loaded.extend(load_hooks_file(files, &root.join("hooks/hooks.json"), &owner));
        return loaded.push(manifest);
    };
    for source in sources.one_or_many() {
        let Some(named) = source.text() else {
            manifest.load_events(source.get("hooks").unwrap_or(source), &rules());
            continue;
        };
        let file = load_hooks_file(files, &resolve(root, named), &owner);
        if file.is_none() {
            manifest.lacks_file(named, &source.span);
        }
        loaded.extend(file);
    }
    loaded.push(manifest);
    // A plugin for several agents leaves the standard file to the others.
    let has = |root: &Path, name: &&str| files.read(&root.join(name)).is_some();
    if !root.ancestors().any(|above| OTHER_MANIFESTS.iter().any(|name| has(above, name))) {
        REPLACED.add_to(loaded, files, &owner, &rules());
    }
}
