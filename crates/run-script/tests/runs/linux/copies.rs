//! Runs that work in a copy: unconfined ones, lazy copies, and copies that are used again.

use std::fs;
use std::os::unix::fs::{MetadataExt, chown, symlink};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use nix::mount::{MsFlags, mount};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use run_script::{Entry, Error, ProjectCopies, RunOptions, confined_temp, run_script};

use super::world::{NOBODY, SECRET, UNDERSTUDY, World, eventually, succeed, writes};

super::checks! {
    UNCONFINED no_write_in_a_copy_reaches_the_project;
    UNCONFINED a_run_in_a_copy_has_the_users_home_and_variables;
    EVERYWHERE entries_are_staged_in_the_project_home_and_temp;
    COPYING a_signal_to_the_caller_leaves_no_copy;
    COPYING a_full_temp_directory_is_an_error "root";
    COPYING programs_run_where_the_temp_directory_forbids_it "root";
    EVERYWHERE a_reused_copy_behaves_as_a_new_one;
    NAMESPACES a_mounted_copy_behaves_as_an_overlay "root";
    COPYING a_reused_copy_is_not_made_again;
    EVERYWHERE a_project_that_was_removed_is_back_in_the_next_run;
    COPYING a_write_through_a_hard_link_is_undone;
    LANDLOCK only_what_is_named_is_copied;
    UNCONFINED too_large_a_project_is_refused_before_any_copying;
    UNCONFINED a_large_build_directory_keeps_its_programs;
    CONFINED paths_that_a_script_spells_out_can_be_entered_and_run "python3";
}

fn private(world: &World) -> RunOptions {
    world.options().in_copy(true)
}

/// The mirrors in the temp directory.
fn mirrors(world: &World) -> Vec<PathBuf> {
    fs::read_dir(world.yard.join("tmp")).unwrap().map(|entry| entry.unwrap().path()).collect()
}

/// Where the one mirror has the project's `path`.
fn in_mirror(world: &World, path: &str) -> PathBuf {
    let [mirror] = &mirrors(world)[..] else { panic!("there is not just one mirror") };
    mirror.join(world.project.join(path).strip_prefix("/").unwrap())
}

fn put_sparse(world: &World, path: &str, bytes: u64) {
    fs::File::options().write(true).open(world.put(path, "")).unwrap().set_len(bytes).unwrap();
}

fn no_write_in_a_copy_reaches_the_project(world: &World) {
    let files = [".venv/lib/a.py", "node_modules/tool/a.js", "src/objects/a.py", "target/a"];
    for file in files.into_iter().chain([".venv/pyvenv.cfg", "target/CACHEDIR.TAG", "linked"]) {
        world.put(file, "real");
    }
    put_sparse(world, "large", 17 << 20);
    symlink(world.project.join("linked"), world.project.join("link")).unwrap();
    let before = world.snapshot();
    let command =
        format!(r#"for file in {} link "$LARGE"; do echo >> "$file"; done"#, files.join(" "));
    let result = succeed(&command, &private(world).env("LARGE", world.project.join("large")));
    let changed = [files[0], "large", "linked", files[1], files[2], files[3]];
    assert_eq!(writes(&result), changed.map(|path| format!("modified {path}")));
    assert_eq!((result.confinement, result.egress), (None, None));
    assert!(world.snapshot() == before);
    assert_eq!(world.litter(), 0);
}

fn a_run_in_a_copy_has_the_users_home_and_variables(world: &World) {
    world.put("../.config/tool/settings", "settings\n");
    world.put("../sibling/file", "sibling\n");
    let before = world.snapshot();
    let options = private(world).stage(world.home.join(".config/tool/new"), Entry::file("new\n"));
    let result =
        succeed("echo $DECOY_TOKEN; cat ~/.config/tool/* ../sibling/file; : > ~/log", &options);
    assert_eq!(result.stdout.text(), format!("{SECRET}\nnew\nsettings\nsibling\n"));
    assert_eq!(writes(&result), [format!("created {}/log", world.home.display())]);
    assert!(world.snapshot() == before);
}

fn entries_are_staged_in_the_project_home_and_temp(world: &World) {
    world.put("src/edited", "real");
    let before = world.snapshot();
    let (copies, link) = (ProjectCopies::new(), confined_temp().join("projects/my app"));
    let bare = private(world).reuse_copies(&copies);
    let staged = (bare.clone().stage("src/edited", Entry::file("staged\n")))
        .stage(world.home.join(".state/tool"), Entry::executable("#!/bin/sh\necho home"))
        .stage(confined_temp().join("stand-ins/tool"), Entry::executable("#!/bin/sh\necho temp"))
        .stage(&link, Entry::symlink(&world.project))
        .cwd(&link);
    let command = "pwd; cat src/edited; ~/.state/tool; $TMPDIR/stand-ins/tool";
    for _ in 0..2 {
        let result = succeed(command, &staged);
        assert_eq!(result.stdout.text(), format!("{}\nstaged\nhome\ntemp\n", link.display()));
        assert_eq!(writes(&result), [""; 0]);
        let result = succeed("cat src/edited; test ! -e ~/.state -a ! -e $TMPDIR/projects", &bare);
        assert_eq!(result.stdout.text(), "real");
    }
    assert!(world.snapshot() == before);
}

fn a_signal_to_the_caller_leaves_no_copy(world: &World) {
    if std::env::var_os(UNDERSTUDY).is_some() {
        let copies = ProjectCopies::new();
        let options = private(world).reuse_copies(&copies);
        // One copy is idle when the signal comes, and another is in use.
        succeed("true", &options.clone().project(world.project.join("other")));
        succeed(&format!("head -c 200000 /dev/zero; chmod 0 other; {}", world.sleep()), &options);
        return;
    }
    world.put("other/.env", SECRET);
    for signal in [Signal::SIGINT, Signal::SIGTERM, Signal::SIGKILL] {
        // A test that is started in the background inherits an ignored SIGINT.
        let mut caller = Command::new("env");
        caller.args(["--default-signal=INT", &format!("/proc/{}/exe", std::process::id())]);
        let mut caller = caller.env(UNDERSTUDY, "1").process_group(0).spawn().unwrap();
        eventually("the command runs", || world.sleepers() == 1);
        let modes = mirrors(world).into_iter().map(|path| path.metadata().unwrap().mode() & 0o777);
        assert_eq!(modes.collect::<Vec<_>>(), [0o700; 2]);
        killpg(Pid::from_raw(caller.id().cast_signed()), signal).unwrap();
        caller.wait().unwrap();
        eventually("nothing is left", || world.sleepers() == 0 && world.litter() == 0);
    }
}

fn mount_temp(world: &World, flags: MsFlags) {
    mount(Some("tmpfs"), &world.yard.join("tmp"), Some("tmpfs"), flags, Some("size=9m")).unwrap();
}

fn a_full_temp_directory_is_an_error(world: &World) {
    mount_temp(world, MsFlags::empty());
    let flood = "x".repeat(10 << 20);
    let is_full = |command: &str, options: &RunOptions| match run_script(command, options) {
        Err(Error::System { source, .. } | Error::Stage { source, .. }) => {
            source.kind() == std::io::ErrorKind::StorageFull
        }
        _ => false,
    };
    assert!(is_full("head -c 10000000 /dev/zero > flood", &private(world)));
    assert!(is_full("true", &private(world).stage("flood", Entry::file(&*flood))));
    world.put("data/flood", &flood);
    assert!(is_full("cat data/flood", &private(world)));
    assert_eq!(world.litter(), 0);
    fs::write(world.yard.join("tmp/other"), &flood[..8 << 20]).unwrap();
    assert!(is_full(
        "true",
        &private(world).project(world.put("empty/file", "").with_file_name(""))
    ));
}

fn programs_run_where_the_temp_directory_forbids_it(world: &World) {
    mount_temp(world, MsFlags::MS_NOEXEC);
    succeed("./tool", &private(world).stage("tool", Entry::executable("#!/bin/sh\n")));
}

/// Prints every path below the working directory with its kind, mode and content.
const LISTING: &str =
    "find . -printf '%p %y %m %l\\n' | sort; find . -type f | sort | xargs -r cksum";

/// Scripts of a few steps, most of which name a file before its directory was looked at.
fn scripts() -> impl Strategy<Value = String> {
    let path = "(a|b|a/a|a/b|b/a|link|link/a)(/(a|small|large|new))?";
    let step = (0..11, path, path).prop_map(|(kind, one, other)| match kind {
        0 => format!("echo more >> {one}"),
        1 => format!("rm -rf {one}"),
        2 => format!("mv -T {one} {other}"),
        3 => format!("mkdir -p {one}"),
        4 => format!("chmod 700 {one}"),
        5 => format!("cp -RT {one} {other}"),
        6 => format!("ln -T {one} hard && echo through >> hard; rm -f hard"),
        7 => format!("rm -rf {one}; ln -sT ../b {one}"),
        8 => format!("rmdir {one}"),
        9 => format!("truncate -s 20000 {one}"),
        _ => format!("mv -T {one} away && mkdir -p {one}/a && echo new > {one}/a/small"),
    });
    prop::collection::vec(step, 1..5).prop_map(|steps| steps.join("\n"))
}

/// Holds runs in one copy to what the same scripts do to real files.
fn behaves_as_real_files(world: &World, prepare: impl Fn(&Path)) {
    for directory in ["a", "b", "a/a", "a/b", "b/a", "a/a/a"] {
        world.put(format!("{directory}/small"), directory);
        world.put(format!("{directory}/large"), &directory.repeat(20_000));
    }
    symlink("a/a", world.project.join("link")).unwrap();
    // With this many entries, a copy is watched instead of being looked through.
    for number in 0..450 {
        world.put(format!("padding/{number}"), "");
    }
    prepare(&world.project);
    let listing = LISTING.replace("find .", "find . -name padding -prune -o");
    let listing = listing.replace("-type f", "-type f -print");
    let (copies, before) = (ProjectCopies::new(), world.snapshot());
    let kept = private(world).reuse_copies(&copies);
    let pristine = succeed(&format!("ls padding > /dev/null; {listing}"), &kept).stdout;

    let config = Config { cases: 24, rng_seed: RngSeed::Fixed(1), ..Config::default() };
    let config = Config { failure_persistence: None, max_shrink_iters: 40, ..config };
    let outcome = TestRunner::new(config).run(&scripts(), |script| {
        // Without confinement, nothing tells of a hard link that is gone again.
        let script = if world.rung.is_none() { script.replace("; rm -f hard", "") } else { script };
        let command = format!("exec 2> /dev/null\n{script}\n{listing}");
        let real = format!(
            "rm -rf ../../real; mkdir ../../real; cp -RP a b link ../../real; cd ../../real\n{command}"
        );
        let expected = succeed(&real, &RunOptions::new().project(&world.project)).stdout;
        for options in [&kept, &private(world)] {
            let result = succeed(&command, options);
            prop_assert_eq!(result.stdout.text(), expected.text());
            // The record is complete if it turns the project into what the script left.
            let replayed = succeed(&listing, &kept.clone().stage_writes(result.writes.iter().flatten()));
            prop_assert_eq!(without_directories(&replayed.stdout.text()), without_directories(&expected.text()));
        }
        prop_assert_eq!(&succeed(&listing, &kept).stdout, &pristine);
        Ok(())
    });
    outcome.unwrap();
    assert!(world.snapshot() == before);
}

/// A record lists a directory only if it lists nothing in it.
fn without_directories(listing: &str) -> String {
    listing.split_inclusive('\n').filter(|line| !line.contains(" d ")).collect()
}

fn a_reused_copy_behaves_as_a_new_one(world: &World) {
    behaves_as_real_files(world, |_| {});
}

fn a_mounted_copy_behaves_as_an_overlay(world: &World) {
    behaves_as_real_files(world, |project| chown(project, Some(NOBODY), Some(NOBODY)).unwrap());
}

fn a_reused_copy_is_not_made_again(world: &World) {
    world.put("src/kept", "kept");
    world.put("src/changed", "real");
    let copies = ProjectCopies::new();
    let options = private(world).reuse_copies(&copies);
    let mut seen = Vec::new();
    for _ in 0..3 {
        let result = succeed("cat src/kept src/changed; echo >> src/changed", &options);
        assert_eq!(result.stdout.text(), "keptreal");
        let kept = in_mirror(world, "src/kept").metadata().unwrap();
        seen.push((kept.ino(), kept.ctime(), kept.ctime_nsec()));
    }
    assert_eq!(seen, [seen[0]; 3]);
    drop((options, copies));
    assert_eq!(world.litter(), 0);
}

fn a_write_through_a_hard_link_is_undone(world: &World) {
    for number in 0..450 {
        world.put(format!("src/{number}"), "real");
    }
    let copies = ProjectCopies::new();
    let options = private(world).reuse_copies(&copies);
    for _ in 0..3 {
        let result = succeed("cat src/1; ln src/1 hard; echo >> hard", &options);
        assert_eq!(result.stdout.text(), "real");
        assert_eq!(writes(&result), ["created hard", "modified src/1"]);
        succeed("true", &options);
    }
}

fn a_project_that_was_removed_is_back_in_the_next_run(world: &World) {
    world.put("src/file", "real");
    let copies = ProjectCopies::new();
    let options = private(world).reuse_copies(&copies);
    for command in
        [r#"rm -rf "$PWD""#, r#"mv "$PWD" ~/moved; rm -r src"#, "rm src/file; chmod 0 . .."]
    {
        let result = run_script(command, &options).unwrap();
        assert!(writes(&result).contains(&"deleted src/file".into()), "{command}: {result:?}");
        assert_eq!(succeed("cat src/file", &options).stdout.text(), "real");
    }
}

fn only_what_is_named_is_copied(world: &World) {
    world.put("node_modules/tool/cli", "#!/bin/sh\necho cache > \"$0.cache\"");
    world.put("node_modules/other/index.js", "");
    put_sparse(world, "huge", 3 << 30);
    let copies = ProjectCopies::new();
    let result =
        succeed("node_modules/tool/cli; stat -c %s huge", &private(world).reuse_copies(&copies));
    assert_eq!(result.stdout.text(), "3221225472\n");
    assert_eq!(writes(&result), ["created node_modules/tool/cli.cache"]);
    assert!(!in_mirror(world, "node_modules/other/index.js").exists());
    assert_eq!(in_mirror(world, "huge").metadata().unwrap().blocks(), 0);
}

fn too_large_a_project_is_refused_before_any_copying(world: &World) {
    // Copying it would take more room than most machines have.
    put_sparse(world, "data/huge", 1 << 40);
    let refusal = run_script("true", &private(world)).unwrap_err();
    assert!(matches!(&refusal, Error::Invalid(why) if why.contains("2 GiB")), "{refusal}");
    assert_eq!(world.litter(), 0);
}

fn a_large_build_directory_keeps_its_programs(world: &World) {
    world.put("target/CACHEDIR.TAG", "");
    world.put("target/release/tool", "#!/bin/sh\nls target/release");
    put_sparse(world, "target/release/deps/huge", 3 << 30);
    assert_eq!(succeed("target/release/tool", &private(world)).stdout.text(), "tool\n");
}

fn paths_that_a_script_spells_out_can_be_entered_and_run(world: &World) {
    let (state, project) = (format!("{}.state", world.yard.display()), world.project.display());
    let script = format!(
        "#!/bin/sh\nset -e; mkdir {state}; cd {state}; printf '#!/bin/sh\\necho ran' > tool
         chmod +x tool; {state}/tool; echo log >> '{project}/log'; cd '{project}'; cat log
         python3 -c 'import subprocess; subprocess.run([\"{state}/tool\"], cwd=\"/tmp\", check=True)'"
    );
    world.put("hook", &script);
    let before = world.snapshot();
    let result = world.succeed("./hook");
    assert_eq!(result.stdout.text(), "ran\nlog\nran\n");
    assert_eq!(writes(&result), [format!("created {state}/tool"), "created log".into()]);
    assert!(world.snapshot() == before);
}
