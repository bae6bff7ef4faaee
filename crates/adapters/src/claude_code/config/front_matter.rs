//! Hooks in the front matter of skills, commands and agents.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::rules;
use super::settings::user_folder;
use crate::config::places::holders_of;
use crate::config::{ConfigFile, Fault, FaultKind, Files, Owner};

const SKILL: &str = "SKILL.md";

pub(super) fn load(
    files: &dyn Files,
    packages: &BTreeSet<PathBuf>,
    plugins: &BTreeSet<PathBuf>,
    loaded: &mut Vec<ConfigFile>,
) {
    let project = files.project();
    let user = user_folder(files);
    let mut skills = holders_of(files, SKILL);
    skills.retain(|skill| !belongs_to_other_agent(skill.strip_prefix(project).unwrap_or(skill)));
    for home in user.iter().chain(plugins.iter().filter(|root| !root.starts_with(project))) {
        let found = files.walk(&home.join("skills"));
        let found = found.iter().filter(|path| path.ends_with(SKILL));
        skills.extend(found.filter_map(|path| path.parent()).map(Path::to_owned));
    }
    for skill in skills {
        let root =
            plugins.iter().rfind(|root| skill.starts_with(root.join("skills"))).unwrap_or(&skill);
        if let Some(mut file) =
            ConfigFile::open(files, skill.join(SKILL), Owner::Plugin(root.clone()))
        {
            file.installed_as =
                skill.file_name().map(|name| Path::new(".claude/skills").join(name));
            load_file(&mut file, None);
            loaded.push(file);
        }
    }

    let root = PathBuf::new();
    let mut homes = Vec::new();
    for package in std::iter::once(&root).chain(packages) {
        homes.push((project.join(package).join(".claude"), Owner::Project, package));
    }
    homes.extend(user.map(|folder| (folder, Owner::User, &root)));
    homes.extend(
        plugins.iter().map(|plugin| (plugin.clone(), Owner::Plugin(plugin.clone()), &root)),
    );
    for (home, owner, start_folder) in homes {
        for kind in ["commands", "agents"] {
            let is_ignored = kind == "agents" && matches!(owner, Owner::Plugin(_));
            let ignored_because =
                is_ignored.then_some("Claude Code ignores the hooks of a plugin's agent");
            let mut pages = files.walk(&home.join(kind));
            pages.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
            for mut file in
                pages.into_iter().filter_map(|path| ConfigFile::open(files, path, owner.clone()))
            {
                file.start_folder.clone_from(start_folder);
                load_file(&mut file, ignored_because);
                loaded.push(file);
            }
        }
    }
}

/// Copies of a skill for other agents lie in those agents' dot-directories.
fn belongs_to_other_agent(relative: &Path) -> bool {
    relative.iter().any(|part| part != ".claude" && part.as_encoded_bytes().starts_with(b"."))
}

fn load_file(file: &mut ConfigFile, ignored_because: Option<&str>) {
    // A page that cannot be read is not known to hold hooks, so it gets no more than a note.
    for fault in &mut file.faults {
        fault.kind = FaultKind::PassedOver;
        fault.message += ", so any hooks in its front matter were not checked";
    }
    let Some(document) = file.parse_front_matter() else {
        return;
    };
    file.load_misspelt_hooks_keys(&document, &rules());
    let Some(events) = document.get("hooks").filter(|events| !events.is_null()) else {
        return;
    };
    match ignored_because {
        Some(message) => {
            let fault = Fault::new(
                FaultKind::Unread,
                events.span.clone(),
                message,
                "move them to the plugin's hooks/hooks.json",
            );
            file.load_unread(events, &rules(), fault.within(&events.span));
        }
        None => file.load_events(events, &rules()),
    }
}
