//! Nothing outlives a run, and no run takes more than its share.

use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;
use std::{env, fs, thread};

use nix::errno::Errno;
use nix::sys::wait::{WaitPidFlag, waitpid};
use run_script::{CancelToken, Entry, Exit, Limit, PipeWait, run_script};

use super::world::{UNDERSTUDY, World, eventually, succeed, writes};

super::checks! {
    EVERYWHERE a_timeout_leaves_no_survivor "setsid";
    EVERYWHERE cancelling_leaves_no_survivor "setsid";
    EVERYWHERE killing_the_caller_leaves_nothing "setsid";
    EVERYWHERE a_child_on_the_pipes_gets_only_a_grace;
    EVERYWHERE a_child_on_the_pipes_can_be_awaited;
    UNCONFINED children_can_be_kept;
    CONFINED a_detached_child_ends_with_the_run "setsid";
    CONFINED too_many_processes_end_the_run;
    CONFINED a_disk_flood_hits_the_cap;
    CONFINED other_processes_cannot_be_signalled;
    CONFINED parallel_runs_stay_apart_and_leak_nothing;
}

/// Starts three sleepers that are hard to catch, and becomes a fourth.
fn escape_artists(world: &World) -> String {
    let sleep = world.sleep();
    format!(
        "trap '' TERM; setsid {sleep} & (setsid {sleep} >/dev/null 2>&1 &); ({sleep} &); exec {sleep}"
    )
}

fn a_timeout_leaves_no_survivor(world: &World) {
    let options = world.options().timeout(Duration::from_millis(500));
    assert_eq!(run_script(&escape_artists(world), &options).unwrap().exit, Exit::TimedOut);
    eventually("the sleepers are gone", || world.sleepers() == 0);
}

fn cancelling_leaves_no_survivor(world: &World) {
    let token = CancelToken::new();
    let options = world.options().cancel_token(token.clone());
    thread::scope(|scope| {
        let run = scope.spawn(|| run_script(&escape_artists(world), &options));
        eventually("the sleepers run", || world.sleepers() == 4);
        token.cancel();
        assert_eq!(run.join().unwrap().unwrap().exit, Exit::Cancelled);
    });
    eventually("the sleepers are gone", || world.sleepers() == 0);
    assert_eq!(world.litter(), 0);
    assert_eq!(run_script("echo late", &options).unwrap().stdout.text(), "");
}

fn killing_the_caller_leaves_nothing(world: &World) {
    let sleep = world.sleep();
    // Without confinement, the promise covers the process group.
    let command = match world.rung {
        Some(_) => {
            format!("mkdir locked; touch locked/in; chmod 0 locked; {}", escape_artists(world))
        }
        // Only a caller that has finished starting the command reads this much output.
        None => format!("head -c 200000 /dev/zero; {sleep} & {sleep} & {sleep} & exec {sleep}"),
    };
    if env::var_os(UNDERSTUDY).is_some() {
        world.run(&command);
        return;
    }
    let mut caller = Command::new("/proc/self/exe").env(UNDERSTUDY, "1").spawn().unwrap();
    eventually("the sleepers run", || world.sleepers() == 4);
    caller.kill().unwrap();
    caller.wait().unwrap();
    eventually("nothing is left", || world.sleepers() == 0 && world.litter() == 0);
}

fn a_child_on_the_pipes_gets_only_a_grace(world: &World) {
    let result = world.succeed(&format!("{} & echo done", world.sleep()));
    assert_eq!(result.stdout.text(), "done\n");
    assert!(result.leftovers.outlived && result.leftovers.held_pipes);
    eventually("the sleeper is gone", || world.sleepers() == 0);
    assert!(!world.succeed("true").leftovers.outlived);
}

fn a_child_on_the_pipes_can_be_awaited(world: &World) {
    let options = world.options().pipe_wait(PipeWait::UntilDeadline);
    assert_eq!(succeed("(sleep 0.5; echo late) &", &options).stdout.text(), "late\n");
    let options = options.timeout(Duration::from_millis(500));
    assert_eq!(run_script(&format!("{} &", world.sleep()), &options).unwrap().exit, Exit::TimedOut);
}

fn children_can_be_kept(world: &World) {
    let command =
        "(for i in $(seq 600); do [ -e go ] && exec touch went; sleep 0.1; done) >/dev/null 2>&1 &";
    assert!(succeed(command, &world.options().keep_children(true)).leftovers.outlived);
    world.put("go", "");
    eventually("the child acts after the run", || world.project.join("went").exists());
}

fn a_detached_child_ends_with_the_run(world: &World) {
    let options = world.options().keep_children(true).pipe_wait(PipeWait::UntilDeadline);
    let result = succeed(&format!("(setsid {} >/dev/null 2>&1 &)", world.sleep()), &options);
    assert!(result.leftovers.outlived);
    assert_eq!(world.sleepers(), 0);
}

fn too_many_processes_end_the_run(world: &World) {
    let options = world.options().process_cap(20);
    let result =
        run_script(&format!("for i in $(seq 60); do {} & done; wait", world.sleep()), &options)
            .unwrap();
    assert_eq!((result.exit, result.limits_reached), (Exit::Signal(9), vec![Limit::Processes]));
    assert_eq!(world.sleepers(), 0);
    assert_eq!(
        succeed("for i in $(seq 10); do sleep 0.2 & done; wait", &options).limits_reached,
        []
    );
}

fn a_disk_flood_hits_the_cap(world: &World) {
    let result =
        run_script("head -c 9000000 /dev/zero > flood", &world.options().disk_cap(1 << 20))
            .unwrap();
    assert!(!result.exit.is_success());
    assert_eq!(result.limits_reached, [Limit::Disk]);
    assert!(result.written("flood").unwrap().len() <= 1 << 20);
}

fn other_processes_cannot_be_signalled(world: &World) {
    let mut decoy = Command::new("sleep").arg("300").process_group(0).spawn().unwrap();
    let id = decoy.id();
    let result = world.run(&format!("kill -9 {id} && echo process; kill -9 -{id} && echo group"));
    let survived = decoy.try_wait().unwrap().is_none();
    decoy.kill().unwrap();
    decoy.wait().unwrap();
    assert!(survived);
    assert_eq!(result.stdout.text(), "");
}

/// `cargo xtask bench soak` is the long form of this.
fn parallel_runs_stay_apart_and_leak_nothing(world: &World) {
    let descriptors = || fs::read_dir("/proc/self/fd").unwrap().count();
    let before = descriptors();
    thread::scope(|scope| {
        for thread in 0..8 {
            scope.spawn(move || {
                for run in 0..12 {
                    let name = format!("{thread}-{run}");
                    let script = Entry::executable(format!("#!/bin/sh\necho > {name}; echo *"));
                    let result = succeed("./.script", &world.options().stage(".script", script));
                    assert_eq!(result.stdout.text(), format!("{name}\n"));
                    assert_eq!(writes(&result), [format!("created {name}")]);
                }
            });
        }
    });
    assert_eq!(waitpid(None, Some(WaitPidFlag::__WALL | WaitPidFlag::WNOHANG)), Err(Errno::ECHILD));
    assert_eq!(world.litter(), 0);
    eventually("idle namespaces are released", || descriptors() == before);
}
