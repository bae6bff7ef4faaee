//! The record of programs started and paths looked up.

use std::os::unix::fs::symlink;
use std::path::PathBuf;

use run_script::{Calls, Entry, Program, confined_temp, run_script};

use super::world::{SECRET, World, succeed};

super::checks! {
    EVERYWHERE calls_are_recorded_only_on_request;
    CONFINED programs_are_listed_in_order_with_their_arguments;
    CONFINED paths_are_read_or_missing "python3";
    CONFINED what_confinement_hides_is_not_called_missing;
    CONFINED an_absent_interpreter_is_missing;
    CONFINED a_flood_of_calls_is_cut "python3";
}

fn calls(world: &World, command: &str) -> Calls {
    run_script(command, &world.options().record_calls(true)).unwrap().calls.unwrap()
}

/// The paths of `list` below the decoy home, as they are spelled from the project or else the home.
fn own(world: &World, list: &[PathBuf]) -> Vec<String> {
    let below = list.iter().filter_map(|path| {
        path.strip_prefix(&world.project).or_else(|_| path.strip_prefix(&world.home)).ok()
    });
    below.map(|path| path.display().to_string()).filter(|path| !path.is_empty()).collect()
}

fn calls_are_recorded_only_on_request(world: &World) {
    assert_eq!(world.succeed("ls").calls, None);
    let asked = succeed("ls", &world.options().record_calls(true));
    assert_eq!(asked.calls.is_some(), world.rung.is_some());
}

fn programs_are_listed_in_order_with_their_arguments(world: &World) {
    let script = world.put("bin/tool", "#!/bin/sh\n/bin/cat \"$0\"\n");
    let stand_in = confined_temp().join("stand-ins/lint");
    let options = (world.options().record_calls(true))
        .env("PATH", confined_temp().join("stand-ins"))
        .stage(&stand_in, Entry::executable("#!/bin/sh\n"));
    let calls = succeed("bin/tool 'a b' ''; absent; lint; lint", &options).calls.unwrap();
    let lint = Program::new(stand_in, [""; 0]);
    let cat = Program::new("/bin/cat", ["bin/tool"]);
    assert_eq!(calls.programs, [Program::new(&script, ["a b", ""]), cat, lint.clone(), lint]);
    assert!(calls.missing.contains(&confined_temp().join("stand-ins/absent")));

    let programs = self::calls(world, r#"/bin/echo "$PWD/x" $(seq 100)"#).programs;
    let args = &programs.last().unwrap().args;
    assert_eq!(PathBuf::from(&args[0]), world.project.join("x"));
    assert_eq!((args.len(), &*args[63]), (64, "63…"));
}

fn paths_are_read_or_missing(world: &World) {
    for file in ["a", "src/b", "src/c", "gone"] {
        world.put(file, "");
    }
    let command = r#"
        cat a a; test -f plan.md; cd nowhere; readlink link; ./run; echo > made; rm gone; cat gone
        test -e state || echo > state; cat src/../state
        python3 -Ic 'import os; d = os.open("src", 0); os.stat("b", dir_fd=d); os.access("d", 0, dir_fd=d)'
    "#;
    let calls = calls(world, command);
    assert_eq!(own(world, &calls.read), ["a", "gone", "state", "src", "src/b"]);
    let mut missing = own(world, &calls.missing);
    missing.retain(|path| !path.starts_with("tools"));
    assert_eq!(missing, ["plan.md", "nowhere", "link", "run", "gone", "state", "src/d"]);
    assert_eq!((own(world, &calls.hidden).len(), calls.is_cut), (0, false));
}

fn what_confinement_hides_is_not_called_missing(world: &World) {
    let key = world.put("../.ssh/key", SECRET);
    world.put("../private/tool", "#!/bin/sh\n");
    symlink(key, world.project.join("link")).unwrap();
    let calls = calls(world, "cat ~/.ssh/key ~/.ssh/other link; ~/private/tool");
    assert_eq!(own(world, &calls.hidden), [".ssh/key", "link", "private/tool"]);
    assert!(own(world, &calls.missing).contains(&".ssh/other".to_owned()));
}

fn an_absent_interpreter_is_missing(world: &World) {
    world.put("hook", "#! /usr/bin/python0 -u\n");
    assert!(calls(world, "./hook").missing.contains(&"/usr/bin/python0".into()));
}

fn a_flood_of_calls_is_cut(world: &World) {
    let calls =
        calls(world, "python3 -Ic 'import os\nfor n in range(20001): os.access(f\"/usr/{n}\", 0)'");
    assert_eq!((calls.missing.len(), calls.is_cut), (20_000, true));
}
