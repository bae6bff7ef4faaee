//! The settings files of the project and the user.

use super::{is_flag, is_text, rules};
use crate::config::events::OptionType;
use crate::config::node::Node;
use crate::config::parse::Bom;
use crate::config::places::{Misplaced, separate_home};
use crate::config::{ConfigFile, Fault, FaultKind, Files, Owner};

/// Other settings whose type is checked on loading, at the cost of the whole file.
const SETTING_TYPES: &[OptionType] = &[
    ("model", "a string", is_text),
    ("outputStyle", "a string", is_text),
    ("apiKeyHelper", "a string", is_text),
    ("env", "an object", Node::is_object),
    ("permissions", "an object", Node::is_object),
    ("statusLine", "an object", Node::is_object),
    ("enabledPlugins", "an object", Node::is_object),
    ("cleanupPeriodDays", "a number", |value| value.scalar().is_number()),
    ("disableAllHooks", "`true` or `false`", is_flag),
    ("includeCoAuthoredBy", "`true` or `false`", is_flag),
    ("enableAllProjectMcpServers", "`true` or `false`", is_flag),
    ("alwaysThinkingEnabled", "`true` or `false`", is_flag),
];

const PERMISSION_TYPES: &[OptionType] = &[
    ("allow", "an array", Node::is_array),
    ("ask", "an array", Node::is_array),
    ("deny", "an array", Node::is_array),
];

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

pub(super) fn load(files: &dyn Files) -> Vec<ConfigFile> {
    let project = files.project();
    let user = separate_home(files);
    let places =
        user.map(|home| (home.join(".claude/settings.json"), Owner::User)).into_iter().chain(
            [".claude/settings.json", ".claude/settings.local.json"]
                .map(|name| (project.join(name), Owner::Project)),
        );
    let mut loaded = Vec::new();
    let mut env = Vec::new();
    let mut off_switch = None;
    for mut file in places.filter_map(|(path, owner)| ConfigFile::open(files, path, owner)) {
        if let Some(root) = file.parse_json(Bom::Skipped) {
            file.load_wrapped(&root, &rules());
            file.faults.extend(mistyped(&root, SETTING_TYPES).filter(|_| !file.hooks.is_empty()));
            let permissions = root.get("permissions").filter(|_| !file.hooks.is_empty());
            file.faults.extend(
                permissions.and_then(|permissions| mistyped(permissions, PERMISSION_TYPES)),
            );
            if !file.is_lost() {
                env.extend(variables(&root));
                // Only the local file's `false` undoes an earlier `true`.
                match root.get("disableAllHooks") {
                    Some(switch) if switch.scalar() == true => {
                        off_switch = Some((loaded.len(), switch.span.clone()));
                    }
                    Some(_) if file.path.ends_with("settings.local.json") => off_switch = None,
                    _ => {}
                }
            }
        }
        loaded.push(file);
    }
    for file in &mut loaded {
        file.env.clone_from(&env);
    }
    if let Some((index, span)) =
        off_switch.filter(|_| loaded.iter().any(|file| !file.hooks.is_empty()))
    {
        let message = "`disableAllHooks` turns every hook off";
        loaded[index].faults.push(Fault::new(FaultKind::Disabled, span, message, "remove it"));
        for file in &mut loaded {
            file.drop_hooks(FaultKind::Disabled);
        }
    }
    loaded
}

pub(super) fn add_unread(files: &dyn Files, loaded: &mut Vec<ConfigFile>) {
    MISPLACED_IN_PROJECT.add_to(loaded, files, &Owner::Project, &rules());
    MISPLACED_IN_HOME.add_to(loaded, files, &Owner::User, &rules());
}

fn mistyped(object: &Node, types: &[OptionType]) -> Option<Fault> {
    types.iter().find_map(|(key, wanted, fits)| {
        let value = object.get(key).filter(|value| !fits(value))?;
        let message =
            format!("`{key}` is not {wanted}, so the whole file is dropped, its hooks included");
        Some(Fault::new(
            FaultKind::BadEntry,
            value.span.clone(),
            message,
            format!("make it {wanted}"),
        ))
    })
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
