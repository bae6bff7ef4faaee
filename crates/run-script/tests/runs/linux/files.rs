//! Writes are seen and recorded, and never reach the real files.

use std::fs;
use std::os::unix::fs::{chown, symlink};
use std::path::{Path, PathBuf};

use nix::mount::{MsFlags, mount};
use run_script::{Entry, Error, confined_home, confined_temp, run_script};

use super::world::{NOBODY, World, succeed, writes};

super::checks! {
    CONFINED every_kind_of_change_is_listed_and_none_is_real "python3";
    CONFINED what_is_left_as_it_was_is_no_write;
    CONFINED home_and_temp_are_private;
    CONFINED literal_temp_paths_in_a_script_work "python3";
    CONFINED the_commands_umask_holds_in_the_temp_directory;
    CONFINED refused_and_transient_writes_are_listed;
    CONFINED real_metadata_cannot_be_changed;
    CONFINED staged_entries_are_seen_and_are_no_writes;
    CONFINED staging_never_follows_a_link_out;
    CONFINED one_runs_writes_carry_into_the_next;
    CONFINED a_directory_that_became_a_link_carries_over;
    CONFINED callers_use_real_paths;
    CONFINED a_project_may_be_known_by_a_link;
    CONFINED edits_between_runs_are_seen;
    CONFINED dependencies_can_be_read;
    CONFINED a_project_with_a_mount_inside_works "root";
    CONFINED a_project_of_another_user_works "root";
}

fn every_kind_of_change_is_listed_and_none_is_real(world: &World) {
    for file in [
        "append",
        "mapped",
        "mode",
        "old",
        "gone",
        "tree/a",
        "tree/sub/b",
        "swap/a",
        "swap/b",
        "flat/a",
        "deep",
    ] {
        world.put(file, "real");
    }
    let before = world.snapshot();
    let result = world.succeed(
        r#"set -e
        mkdir -p out/sub empty; echo new > out/sub/file; ln -s /nowhere link
        echo ' more' >> append; chmod +x mode; mv old renamed; rm gone; rm -r tree
        rm -r swap; mkdir swap; printf real > swap/b; echo > swap/c
        rm -r flat; echo > flat; rm deep; mkdir deep; echo > deep/a
        mkdir locked; echo hidden > locked/file; chmod 0 locked/file locked
        python3 -c 'import mmap; f = open("mapped", "r+b"); mmap.mmap(f.fileno(), 0)[0] = 82'"#,
    );
    let expected = [
        "modified append",
        "modified deep",
        "created deep/a",
        "created empty",
        "modified flat",
        "deleted flat/a",
        "deleted gone",
        "created link",
        "created locked/file",
        "modified mapped",
        "modified mode",
        "deleted old",
        "created out/sub/file",
        "created renamed",
        "deleted swap/a",
        "created swap/c",
        "deleted tree/a",
        "deleted tree/sub/b",
    ];
    assert_eq!(writes(&result), expected);
    for (path, content) in
        [("append", "real more\n"), ("mapped", "Real"), ("locked/file", "hidden\n")]
    {
        assert_eq!(result.written(path), Some(content.as_bytes()));
    }
    assert_eq!(world.snapshot(), before);
    assert_eq!(world.litter(), 0);
}

fn what_is_left_as_it_was_is_no_write(world: &World) {
    world.put("src/a", "real");
    let result =
        world.succeed("touch src/a src; : >> src/a; printf real > src/a; mkdir -p src /usr");
    assert_eq!(writes(&result), [""; 0]);
    assert_eq!(result.refused_writes, Some(Vec::new()));
}

fn home_and_temp_are_private(world: &World) {
    world.put("../.bashrc", "real");
    let before = world.snapshot();
    let temp = format!("{}.note", world.yard.display());
    let result =
        world.succeed(&format!("echo alias >> ~/.bashrc; echo note > {temp}; cat ~/.bashrc"));
    assert_eq!(result.stdout.text(), "alias\n");
    assert_eq!(
        writes(&result),
        [format!("created {}/.bashrc", world.home.display()), format!("created {temp}")]
    );
    assert!(!Path::new(&temp).exists());
    assert_eq!(world.snapshot(), before);
}

fn literal_temp_paths_in_a_script_work(world: &World) {
    let name = format!("{}.state", world.yard.display());
    let script = format!(
        "#!/bin/sh\nset -e; mkdir -p {name}/sub
         echo one > {name}/new; mv {name}/new {name}/log; echo two >> {name}/log
         [ -f {name}/log ]; cat {name}/log; chmod 600 {name}/log; rm -r {name}/sub
         python3 -c 'import multiprocessing; multiprocessing.Lock()'"
    );
    world.put("hook", &script);
    let result = world.succeed("./hook");
    assert_eq!(result.stdout.text(), "one\ntwo\n");
    assert_eq!(writes(&result), [format!("created {name}/log")]);
    assert_eq!(result.refused_writes, Some(Vec::new()));
    assert!(!Path::new(&name).exists());
}

fn the_commands_umask_holds_in_the_temp_directory(world: &World) {
    let name = format!("{}.state", world.yard.display());
    let script =
        format!("#!/bin/sh\numask 077; mkdir {name}; echo > {name}/a; stat -c %a {name} {name}/a");
    world.put("hook", &script);
    assert_eq!(world.succeed("./hook").stdout.text(), "700\n600\n");
}

fn refused_and_transient_writes_are_listed(world: &World) {
    let system = Path::new("/etc").join(world.yard.file_name().unwrap());
    let command =
        format!("ln -s {} link; echo > link; rm link; echo > brief; rm brief", system.display());
    let result = world.succeed(&command);
    assert!(fs::remove_file(&system).is_err());
    assert_eq!(writes(&result), [""; 0]);
    assert_eq!(result.refused_writes, Some(vec![system]));
    assert_eq!(result.transient_writes, Some(["brief", "link"].map(PathBuf::from).into()));
}

fn real_metadata_cannot_be_changed(world: &World) {
    let file = world.put(world.home.join("plugin/file"), "real");
    let before = world.snapshot();
    let command = r#"ln -s "$FILE" link; ln "$FILE" hard && echo changed > hard
        for target in "$FILE" link /proc/self/fd/3; do
            exec 3< "$FILE"
            chmod 600 "$target" && echo mode; touch "$target" && echo times
            truncate -s0 "$target" && echo size; chown "$(id -u)" "$target" && echo owner
        done; rm "$FILE" && echo removed; cat "$FILE""#;
    let result =
        succeed(command, &world.options().expose(file.parent().unwrap()).env("FILE", &file));
    assert_eq!(result.stdout.text(), "real");
    assert!(result.refused_writes.unwrap().contains(&file));
    assert_eq!(world.snapshot(), before);
}

fn staged_entries_are_seen_and_are_no_writes(world: &World) {
    world.put("src/edited", "real");
    world.put("src/dropped", "real");
    let before = world.snapshot();
    let link = confined_home().join("my project");
    let options = world
        .options()
        .stage("src", Entry::Directory)
        .stage("src/edited", Entry::file("edited\n"))
        .stage("src/dropped", Entry::file(""))
        .stage("bin/new/tool", Entry::executable("#!/bin/sh\necho tool"))
        .stage(".git", Entry::Directory)
        .stage(confined_temp().join("logs/transcript"), Entry::file("transcript\n"))
        .stage(&link, Entry::symlink(&world.project))
        .cwd(&link);
    let result =
        succeed("pwd; cat src/edited $TMPDIR/logs/transcript; bin/new/tool; touch .git", &options);
    assert_eq!(result.stdout.text(), format!("{}\nedited\ntranscript\ntool\n", link.display()));
    assert_eq!(writes(&result), [""; 0]);

    let result = succeed("printf real > src/edited; rm src/dropped bin/new/tool", &options);
    assert_eq!(
        writes(&result),
        ["deleted bin/new/tool", "deleted src/dropped", "modified src/edited"]
    );
    assert_eq!(world.snapshot(), before);
}

fn staging_never_follows_a_link_out(world: &World) {
    let plugin = world.put("../plugin/file", "real").parent().unwrap().to_owned();
    symlink(&plugin, world.project.join("out")).unwrap();
    symlink(plugin.join("file"), world.project.join("alias")).unwrap();
    let before = world.snapshot();
    let options = world.options().expose(&plugin);
    for path in
        ["out/file".into(), "../plugin/new".into(), plugin.join("file"), world.project.clone()]
    {
        let refusal = run_script("true", &options.clone().stage(path, Entry::file("staged")));
        assert!(matches!(refusal, Err(Error::Stage { .. })), "{refusal:?}");
    }
    assert_eq!(
        succeed("cat alias", &options.stage("alias", Entry::file("staged"))).stdout.text(),
        "staged"
    );
    assert_eq!(world.snapshot(), before);
}

fn one_runs_writes_carry_into_the_next(world: &World) {
    world.put("gone", "real");
    let first = world.succeed("rm gone; pwd > ~/where; mkdir lock; ln -s ~/where link");
    let options = world.options().stage_writes(first.writes.iter().flatten());
    let second = succeed(r#"ls; [ "$(cat link)" = "$PWD" ]; echo again > gone"#, &options);
    assert_eq!(second.stdout.text(), "link\nlock\n");
    assert_eq!(writes(&second), ["created gone"]);
}

fn a_directory_that_became_a_link_carries_over(world: &World) {
    world.put("old/file", "real");
    let first = world.succeed("mv old new; ln -s new old");
    let options = world.options().stage_writes(first.writes.iter().flatten());
    assert_eq!(succeed("cat new/file old/file", &options).stdout.text(), "realreal");
}

fn callers_use_real_paths(world: &World) {
    let file = world.put("src/file", "real\n");
    let text = file.to_str().unwrap();
    let command = format!(
        r#"read -r path; echo 1 >> "$path"; echo 2 >> "$FILE"; echo 3 >> '{text}'; realpath src/file | tee where >&2; basename "$PWD""#
    );
    let result = succeed(&command, &world.options().stdin(format!("{text}\n")).env("FILE", &file));
    assert_eq!(result.written("src/file"), Some(&b"real\n1\n2\n3\n"[..]));
    assert_eq!(result.stderr.text(), format!("{text}\n"));
    assert_eq!(result.written("where"), Some(result.stderr.bytes()));
    assert_eq!(result.stdout.text(), "my app, v1:é\n");
}

fn a_project_may_be_known_by_a_link(world: &World) {
    let link = world.yard.join("link");
    symlink(&world.project, &link).unwrap();
    let result = succeed(r#"echo > "$DIR/new""#, &world.options().project(&link).env("DIR", &link));
    assert_eq!(writes(&result), ["created new"]);
}

fn edits_between_runs_are_seen(world: &World) {
    let plugin = world.put("../plugin/kept", "").parent().unwrap().to_owned();
    let read = || run_script("cat file ../plugin/file", &world.options().expose(&plugin)).unwrap();
    assert_eq!(read().stdout.text(), "");
    fs::remove_dir(&world.project).unwrap();
    world.put("file", "a");
    assert_eq!(read().stdout.text(), "a");
    world.put(plugin.join("file"), "b");
    assert_eq!(read().stdout.text(), "ab");
}

fn dependencies_can_be_read(world: &World) {
    world.put("node_modules/tool/cli", "#!/bin/sh\necho tool");
    let result = world.succeed("node_modules/tool/cli; mkdir node_modules/.cache");
    assert_eq!(result.stdout.text(), "tool\n");
    assert_eq!(writes(&result), ["created node_modules/.cache"]);
}

fn a_project_with_a_mount_inside_works(world: &World) {
    let volume = world.project.join("volume");
    fs::create_dir(&volume).unwrap();
    mount(Some("tmpfs"), &volume, Some("tmpfs"), MsFlags::empty(), None::<&str>).unwrap();
    appends_in_private(world, "volume/file");
}

fn a_project_of_another_user_works(world: &World) {
    world.put("src/file", "");
    for path in ["", "src", "src/file"] {
        chown(world.project.join(path), Some(NOBODY), Some(NOBODY)).unwrap();
    }
    appends_in_private(world, "src/file");
}

fn appends_in_private(world: &World, path: &str) {
    let file = world.put(path, "real\n");
    world.put("node_modules/tool/data", "more\n");
    let result = world.succeed(&format!("cat node_modules/tool/data >> {path}"));
    assert_eq!(writes(&result), [format!("modified {path}")]);
    assert_eq!(result.written(path), Some(&b"real\nmore\n"[..]));
    assert_eq!(fs::read(file).unwrap(), b"real\n");
}
