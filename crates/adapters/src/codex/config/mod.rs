//! Where Codex finds hooks, and what it drops.

mod layer;
mod plugin;
mod trust;
mod worktree;

use std::path::Path;
use std::sync::LazyLock;

use self::layer::Layer;
use crate::config::events::EventRules;
use crate::config::form::Forms;
use crate::config::parse::Bom;
use crate::config::places::{Misplaced, packages, user_folder};
use crate::config::{ConfigFile, ConfiguredHook, Fault, Files, Owner, Source};

static FORMS: LazyLock<Forms> = LazyLock::new(|| Forms::recorded(include_str!("forms.json")));

const SYSTEM_FOLDER: &str = "/etc/codex";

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

/// The options that people expect a handler to have, each with what to do instead.
const IGNORED_OPTIONS: &[(&str, &str)] = &[
    ("args", "put the arguments in `command`"),
    ("env", "set the variables in the command"),
    ("cwd", "start the command with `cd`"),
];

pub(super) fn discover(files: &dyn Files) -> Vec<ConfigFile> {
    let mut notes = Vec::new();
    let packages = packages(files, &[".codex/hooks.json", ".codex/config.toml"], &mut notes);
    let user_folder = user_folder(files, "CODEX_HOME", ".codex");

    // Each layer outranks those before it. The packages come last, and do not see one another.
    let mut layers = Vec::new();
    let mut user_config = None;
    if let Some(folder) = &user_folder {
        layers.push(Layer::load(files, SYSTEM_FOLDER.as_ref(), &Owner::User));
        let mut user = Layer::load(files, folder, &Owner::User);
        user_config.clone_from(&user.config);
        user.files.extend(plugin::load_installed(files, folder, user_config.as_ref()));
        layers.push(user);
    }
    layers.push(worktree::load_project(files, Path::new("")));
    let mut packages: Vec<_> =
        packages.iter().map(|it| worktree::load_project(files, it)).collect();
    layer::settle_session(files, &mut layers, &mut packages);

    let mut loaded: Vec<_> = layers.into_iter().chain(packages).flat_map(|it| it.files).collect();
    if user_folder.is_some() {
        layer::keep_managed_only(files, &mut loaded);
        trust::check(&mut loaded, user_config.as_ref(), files.project());
    }
    plugin::load_all(files, &mut loaded);
    MISPLACED.add_to(&mut loaded, files, &Owner::Project, &rules());
    loaded.extend(notes);
    loaded
}

/// Loads what a host names. Which hooks to trust is then the host's decision.
pub(super) fn load(files: &dyn Files, sources: &[Source]) -> Vec<ConfigFile> {
    let mut layers = Vec::new();
    for source in sources {
        layers.push(match source {
            Source::Settings(path) if path.extension().is_some_and(|it| it == "toml") => {
                Layer::of_config(files, path, &Owner::Project)
            }
            Source::Settings(path) => {
                let file = load_hooks_file(files, path, &Owner::Project);
                Layer { files: Vec::from_iter(file), config: None }
            }
            Source::Plugin(root) => Layer { files: plugin::load_named(files, root), config: None },
        });
    }
    layer::settle_session(files, &mut layers, &mut []);
    layers.into_iter().flat_map(|layer| layer.files).collect()
}

fn rules() -> EventRules<'static> {
    EventRules {
        harness: super::harness(),
        kinds: &[("command", "command"), ("mcp_tool", ""), ("prompt", ""), ("agent", "")],
        option_types: &[],
        form: Some(FORMS.of("handler")),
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

fn load_hooks_file(files: &dyn Files, path: &Path, owner: &Owner) -> Option<ConfigFile> {
    let mut file = ConfigFile::open(files, path.to_owned(), owner.clone())?;
    if let Some(root) = file.parse_json(Bom::Rejected) {
        file.load_wrapped(&root, &rules());
        if !file.is_lost() {
            let (form, rest) = (FORMS.of("hooks-file"), root.without("hooks"));
            file.hold_to(form, &rest, "the file", "the whole file is dropped");
        }
    }
    Some(file)
}
