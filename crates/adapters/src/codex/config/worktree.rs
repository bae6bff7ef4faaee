//! In a linked git worktree, Codex takes the hooks of the main checkout.

use std::path::{Component, Path, PathBuf};

use super::layer::Layer;
use crate::config::{ConfigFile, ConfiguredHook, Fault, FaultKind, Files, Owner};

/// Loads the `.codex` of the folder `package` of the project.
pub(super) fn load_project(files: &dyn Files, package: &Path) -> Layer {
    let folder = package.join(".codex");
    let mut layer = Layer::load(files, &files.project().join(&folder), &Owner::Project);
    if let Some(main) = in_main_checkout(files) {
        let mut read = Layer::load(files, &main.join(&folder), &Owner::Project).files;
        for own in &mut layer.files {
            let index = read.iter().position(|it| it.path.file_name() == own.path.file_name());
            match index {
                Some(index) if read[index].text == own.text => {
                    own.read_from = Some(read.remove(index).path);
                }
                _ => keep_unread(own, index.map_or(&[], |index| &read[index].hooks), &main),
            }
        }
        layer.files.extend(read.into_iter().filter(|file| !file.hooks.is_empty()));
    }
    for file in &mut layer.files {
        package.clone_into(&mut file.start_folder);
    }
    layer
}

/// Leaves in `own` only the hooks that the `main` checkout lacks, each with that as its fault.
fn keep_unread(own: &mut ConfigFile, read: &[ConfiguredHook], main: &Path) {
    own.hooks
        .retain(|hook| !read.iter().any(|it| it.event == hook.event && it.options == hook.options));
    own.faults.retain(|fault| fault.kind == FaultKind::Unparsable);
    for hook in &own.hooks {
        let message =
            "in a linked worktree Codex reads the hooks of the main checkout, which lacks this one";
        let fix = format!("bring it into {}", main.display());
        own.faults.push(
            Fault::new(FaultKind::Unread, hook.span_of("command"), message, fix).within(&hook.span),
        );
    }
}

/// The project's counterpart in the main checkout, if the project is in a linked worktree.
fn in_main_checkout(files: &dyn Files) -> Option<PathBuf> {
    let project = files.project();
    // In a main checkout `.git` is a folder, which has no text.
    let (top, pointer) =
        project.ancestors().find_map(|top| Some((top, files.read(&top.join(".git"))?)))?;
    let own = without_dots(&top.join(pointer.ok()?.strip_prefix("gitdir:")?.trim()));
    let worktrees = own.parent().filter(|folder| folder.ends_with(".git/worktrees"))?;
    files.read(&own.join("commondir"))?.ok()?;
    Some(worktrees.parent()?.parent()?.join(project.strip_prefix(top).ok()?).components().collect())
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    plain
}
