//! The folders whose config adds up in a session, and what one of them does to the others.

use std::path::Path;

use super::{FORMS, SYSTEM_FOLDER, load_hooks_file, rules};
use crate::config::node::Node;
use crate::config::{ConfigFile, Fault, FaultKind, Files, Owner};

const CONFIG: &str = "config.toml";

/// The key of the feature, and its older name.
const FEATURE_NAMES: [&str; 2] = ["hooks", "codex_hooks"];

/// The settings that name a file without which Codex does not start.
const NEEDED_FILES: [&str; 3] =
    ["experimental_compact_prompt_file", "model_catalog_json", "model_instructions_file"];

/// One folder such as `.codex`.
#[derive(Debug)]
pub(super) struct Layer {
    pub(super) files: Vec<ConfigFile>,
    /// Its parsed `config.toml`.
    pub(super) config: Option<Node>,
}

impl Layer {
    pub(super) fn load(files: &dyn Files, folder: &Path, owner: &Owner) -> Self {
        let mut layer = Self::of_config(files, &folder.join(CONFIG), owner);
        layer.files.splice(0..0, load_hooks_file(files, &folder.join("hooks.json"), owner));
        layer
    }

    /// The layer that has only the TOML file at `path`.
    pub(super) fn of_config(files: &dyn Files, path: &Path, owner: &Owner) -> Self {
        let mut layer = Self { files: Vec::new(), config: None };
        if let Some(mut file) = ConfigFile::open(files, path.to_owned(), owner.clone()) {
            layer.config = file.parse_toml();
            if let Some(events) = layer.config.as_ref().and_then(|config| config.get("hooks")) {
                file.load_events(&events.without("state"), &rules());
            }
            layer.files.push(file);
        }
        layer
    }

    fn config_file(&mut self) -> Option<&mut ConfigFile> {
        self.files.iter_mut().find(|file| file.path.extension().is_some_and(|it| it == "toml"))
    }

    fn has_hooks(&self) -> bool {
        self.files.iter().any(|file| !file.hooks.is_empty())
    }

    fn drop_hooks(&mut self, kind: FaultKind) {
        self.files.iter_mut().for_each(|file| file.drop_hooks(kind));
    }

    /// Notes the wrong values in its config, and returns whether Codex fails to load that.
    fn fails_to_load(&mut self, files: &dyn Files) -> bool {
        let config = self.config.as_ref().map(|config| config.without("hooks"));
        let Some(file) = self.config_file() else { return false };
        if let Some(config) = config {
            file.hold_to(
                FORMS.of("config"),
                &config,
                "the file",
                "Codex cannot load its config, nor any hook",
            );
            for named in NEEDED_FILES.iter().filter_map(|key| config.get(key)) {
                // A path from the root or the home may well exist on the machine that it is for.
                let relative = named.text().filter(|path| !path.starts_with(['/', '~']));
                if relative
                    .is_some_and(|path| files.read(&file.path.with_file_name(path)).is_none())
                {
                    let message = "this file does not exist, so Codex does not start";
                    let fix = "name it by its path from the folder of config.toml";
                    file.faults.push(Fault::new(
                        FaultKind::BadEntry,
                        named.span.clone(),
                        message,
                        fix,
                    ));
                }
            }
        }
        file.is_lost()
    }

    /// The value that it gives to the feature of hooks.
    fn switch(&self) -> Option<&Node> {
        let features = self.config.as_ref()?.get("features")?;
        FEATURE_NAMES.iter().find_map(|name| features.get(name))
    }

    fn report_switch(&mut self) {
        let span = self.switch().map(|switch| switch.span.clone());
        if let Some((file, span)) = self.config_file().zip(span) {
            let message = "this setting under `features` turns every hook off";
            file.faults.push(Fault::new(FaultKind::Disabled, span, message, "remove it"));
        }
    }
}

/// Applies what costs more than one file: a config that fails to load, and the feature's switch.
/// Every session has the `common` layers, and one that starts in a package has that on top.
pub(super) fn settle_session(files: &dyn Files, common: &mut [Layer], packages: &mut [Layer]) {
    if !common.iter().chain(packages.iter()).any(Layer::has_hooks) {
        return;
    }
    let mut is_broken = false;
    for layer in common.iter_mut() {
        is_broken |= layer.fails_to_load(files);
    }
    let deciding = common.iter_mut().rfind(|layer| layer.switch().is_some());
    let switched_off = deciding.filter(|layer| layer.switch().is_some_and(is_false));
    let is_off = switched_off.map(Layer::report_switch).is_some();

    for package in packages.iter_mut().filter(|package| package.has_hooks()) {
        let own_switch = package.switch().map(is_false);
        if package.fails_to_load(files) || is_broken {
            package.drop_hooks(FaultKind::BadEntry);
        } else if own_switch.unwrap_or(is_off) {
            package.report_switch();
            package.drop_hooks(FaultKind::Disabled);
        }
    }
    for layer in common {
        if is_broken {
            layer.drop_hooks(FaultKind::BadEntry);
        } else if is_off {
            layer.drop_hooks(FaultKind::Disabled);
        }
    }
}

fn is_false(switch: &Node) -> bool {
    switch.scalar() == false
}

/// Applies `allow_managed_hooks_only` from the requirements of the machine.
pub(super) fn keep_managed_only(files: &dyn Files, loaded: &mut Vec<ConfigFile>) {
    let path = Path::new(SYSTEM_FOLDER).join("requirements.toml");
    let Some(mut file) = ConfigFile::open(files, path, Owner::User) else { return };
    let requirements = file.parse_toml();
    let switch = requirements.as_ref().and_then(|it| it.get("allow_managed_hooks_only"));
    let Some(switch) = switch.filter(|switch| switch.scalar() == true) else { return };
    let mut has_cost = false;
    for other in loaded.iter_mut().filter(|other| !other.path.starts_with(SYSTEM_FOLDER)) {
        has_cost |= !other.hooks.is_empty();
        other.drop_hooks(FaultKind::Disabled);
    }
    if has_cost {
        let message = "`allow_managed_hooks_only` turns all other hooks off";
        let fix = "ask whoever manages this machine";
        file.faults.push(Fault::new(FaultKind::Disabled, switch.span.clone(), message, fix));
        loaded.push(file);
    }
}
