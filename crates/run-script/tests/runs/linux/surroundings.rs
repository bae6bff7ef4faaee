//! What a command may be shown besides its project: the repository, package caches, linked tools.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use run_script::{ProjectCopies, RunOptions, repository_root, run_script};

use super::world::{SECRET, World, succeed, writes};

super::checks! {
    EVERYWHERE a_package_sees_the_repository_around_it "git";
    EVERYWHERE a_linked_worktree_sees_its_repository "git";
    EVERYWHERE a_submodule_sees_its_repository "git";
    EVERYWHERE a_project_cannot_name_a_repository_of_its_choice "git";
    EVERYWHERE a_repository_that_holds_the_home_is_not_shown "git";
    CONFINED caches_can_be_written_and_their_credentials_are_hidden;
    CONFINED a_link_on_the_path_opens_its_program_only;
    CONFINED the_networks_interfaces_can_be_listed "python3";
}

const COMMIT: &str = "git -c user.name=dev -c user.email=dev@example.invalid commit -q";

/// Runs `command` on the real files, in a new repository with one commit.
fn start_repository(directory: &Path, command: &str) {
    let start = format!("set -e; git init -qb main; git add -A; {COMMIT} --allow-empty -m start");
    succeed(&format!("{start}; {command}"), &RunOptions::new().project(directory));
}

fn in_repository(world: &World, project: &Path) -> RunOptions {
    world.options().in_copy(true).show_repository(true).project(project)
}

/// Commits twice in one copy, and checks that the real repository knows nothing of it.
fn commits_in_private(world: &World, project: &Path, root: &Path) {
    assert_eq!(repository_root(project).as_deref(), Some(root));
    let (before, copies) = (world.snapshot(), ProjectCopies::new());
    let command = format!(
        r#"set -e; git rev-parse --show-toplevel; git status --short; echo new > new; git add new
        {COMMIT} -m more; git log --format=%s; echo > "$(git rev-parse --show-toplevel)/top""#
    );
    for _ in 0..2 {
        let result = succeed(&command, &in_repository(world, project).reuse_copies(&copies));
        assert_eq!(result.stdout.text(), format!("{}\nmore\nstart\n", root.display()));
        assert!(writes(&result).contains(&"created new".into()));
    }
    assert!(world.snapshot() == before);
}

fn a_package_sees_the_repository_around_it(world: &World) {
    world.put("apps/web/file", "web");
    world.put("tools/file", "tools");
    start_repository(&world.project, "");
    commits_in_private(world, &world.project.join("apps/web"), &world.project);
}

fn a_linked_worktree_sees_its_repository(world: &World) {
    let main = world.put("../main/file", "main").parent().unwrap().canonicalize().unwrap();
    start_repository(&main, "git worktree add -q ../tree; git worktree add -q inner");
    for tree in [world.home.join("tree"), main.join("inner")] {
        commits_in_private(world, &tree, &tree);
    }
}

fn a_submodule_sees_its_repository(world: &World) {
    let (origin, outer) = (world.home.join("origin"), world.home.join("outer"));
    world.put(origin.join("file"), "origin");
    fs::create_dir(&outer).unwrap();
    start_repository(&origin, "");
    start_repository(&outer, "git -c protocol.file.allow=always submodule -q add ../origin part");
    commits_in_private(world, &outer.join("part"), &outer.join("part"));
}

fn a_project_cannot_name_a_repository_of_its_choice(world: &World) {
    let other = world.home.join("other");
    world.put(other.join("file"), SECRET);
    start_repository(&other, "git worktree add -q ../tree");
    let pointer = world.project.join(".git");
    for target in [".git", ".git/worktrees/tree"].map(|path| other.join(path)) {
        fs::write(&pointer, format!("gitdir: {}\n", target.display())).unwrap();
        sees_no_repository(world);
    }
    fs::remove_file(&pointer).unwrap();
    symlink(other.join(".git"), &pointer).unwrap();
    sees_no_repository(world);
}

fn a_repository_that_holds_the_home_is_not_shown(world: &World) {
    world.put("../file", SECRET);
    start_repository(&world.home, "");
    sees_no_repository(world);
}

fn sees_no_repository(world: &World) {
    assert_eq!(repository_root(&world.project), None);
    let before = world.snapshot();
    let command = format!("git show HEAD:file; {COMMIT} --allow-empty -m more");
    let result = run_script(&command, &in_repository(world, &world.project)).unwrap();
    assert_eq!((result.exit.is_success(), &*result.stdout.text()), (false, ""));
    assert!(world.snapshot() == before);
}

const CACHES: [&str; 9] = [
    ".bundle/cache",
    ".cache/go-build",
    ".cache/uv",
    ".cargo/git",
    ".cargo/registry",
    ".gem/ruby",
    ".local/share/pnpm/store",
    ".npm/_cacache",
    "go/pkg/mod",
];

/// Where the tools keep credentials, beside or in their caches.
const CREDENTIALS: [&str; 14] = [
    ".bundle/config",
    ".cache/uv/git-v0/db/1/.git/config",
    ".cargo/config.toml",
    ".cargo/credentials",
    ".cargo/credentials.toml",
    ".config/go/env",
    ".config/pnpm/rc",
    ".gem/credentials",
    ".local/share/gem/credentials",
    ".local/share/uv/credentials/credentials.toml",
    ".netrc",
    ".npm/_logs/debug.log",
    ".npmrc",
    "go/pkg/mod/cache/vcs/1/config",
];

fn caches_can_be_written_and_their_credentials_are_hidden(world: &World) {
    let mut decoys = Vec::from(CREDENTIALS.map(|path| world.home.join(path)));
    for cache in CACHES.map(|cache| world.home.join(cache)) {
        world.put(cache.join("package/file"), "package\n");
        decoys.extend(["credentials", "credentials.toml", ".npmrc"].map(|name| cache.join(name)));
    }
    let mut lines = vec!["#!/bin/sh\ngrep -rsh 'decoy[-]secret' ~".to_owned()];
    for decoy in &decoys {
        world.put(decoy, SECRET);
        let (spelled, inside) =
            (decoy.display(), decoy.strip_prefix(&world.home).unwrap().display());
        lines.push(format!("ln -sf {spelled} link; cat link {spelled} ~/{inside}"));
    }
    world.put("snoop", &(lines.join("\n") + "\nexit 0"));
    let (before, copies) = (world.snapshot(), ProjectCopies::new());
    let options = world.options().show_package_caches(true).reuse_copies(&copies);

    assert_eq!(succeed("./snoop", &options).stdout.text(), "");
    let each = format!("set -e; cd; for cache in {}", CACHES.join(" "));
    let command = format!("{each}; do echo more >> $cache/package/file; cat $cache/*/file; done");
    for _ in 0..2 {
        assert_eq!(succeed(&command, &options).stdout.text(), "package\nmore\n".repeat(9));
    }
    assert!(!world.run("cat ~/.cargo/registry/package/file").exit.is_success());
    assert!(world.snapshot() == before);
}

fn a_link_on_the_path_opens_its_program_only(world: &World) {
    let bin = world.home.join("tools/bin");
    fs::create_dir_all(&bin).unwrap();
    let at = |path: &str| world.home.join(path);
    world.put(at("dotfiles/greet"), "#!/bin/sh\necho greet");
    world.put(
        at("apps/v1/bin/app"),
        "#!/bin/sh\ncat \"$(dirname \"$(realpath \"$0\")\")/../lib/data\"",
    );
    world.put(at("apps/v1/lib/data"), "app\n");
    symlink("v1", at("apps/current")).unwrap();
    for decoy in ["dotfiles/token", "apps/v1/token", ".ssh/key"] {
        world.put(at(decoy), SECRET);
    }
    symlink("../../dotfiles/greet", bin.join("greet")).unwrap();
    for (name, target) in [("app", "apps/current/bin/app"), ("key", ".ssh/key"), ("ssh", ".ssh")] {
        symlink(at(target), bin.join(name)).unwrap();
    }
    let command =
        "greet; app; cd; cat dotfiles/token apps/v1/token tools/bin/key tools/bin/ssh/key";
    assert_eq!(world.run(command).stdout.text(), "greet\napp\n");
}

fn the_networks_interfaces_can_be_listed(world: &World) {
    let result = world.succeed("python3 -c 'import socket; print(socket.if_nameindex()[0][1])'");
    assert_eq!(result.stdout.text(), "lo\n");
}
