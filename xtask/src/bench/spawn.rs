//! What a run costs, against a plain spawn and two other sandboxes.

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, ensure};
use run_script::{RunOptions, Rung, confined_home, run_script};

use super::measure::{Target, interleaved, plain_spawn, report};
use crate::workspace;

const ROUNDS: usize = 61;

/// The runs in one sample, so that each contender pays for its own work in the background.
const BATCH: u32 = 20;

pub(super) fn run() -> anyhow::Result<()> {
    let hookproof = workspace::release_binary("hookproof", "hookproof")?;
    let (project, other_project) = (tempfile::tempdir()?, tempfile::tempdir()?);
    let trusted = RunOptions::new().project(project.path());
    let [namespaces, landlock] =
        [Rung::Namespaces, Rung::Landlock].map(|rung| trusted.clone().rung(rung));
    let mut bubblewrap = bubblewrap(project.path(), &namespaces)?;
    let mut runtime = SandboxRuntime::start(other_project.path())?;

    let batch = |run: &mut dyn FnMut() -> anyhow::Result<()>| (0..BATCH).try_for_each(|_| run());
    let [batches @ .., runtime] = interleaved(
        ROUNDS,
        [
            &mut || batch(&mut plain_spawn),
            &mut || batch(&mut || run_true(&trusted)),
            &mut || batch(&mut || run_true(&namespaces)),
            &mut || batch(&mut || run_true(&landlock)),
            &mut || batch(&mut || succeed(&mut bubblewrap)),
            &mut || runtime.run_true(),
        ],
    )?;
    let [plain, unconfined, confined, landlock, wrapped] = batches.map(|batch| batch / BATCH);

    let mut whole = Command::new(hookproof);
    whole.args(["run", "--event", "Stop", "--", "true"]).current_dir(project.path());
    let [whole, once] =
        interleaved(5 * ROUNDS, [&mut || succeed(&mut whole), &mut || succeed(&mut bubblewrap)])?;

    for (name, time) in [
        ("plain spawn", plain),
        ("unconfined", unconfined),
        ("namespaces", confined),
        ("landlock", landlock),
        ("bubblewrap", wrapped),
        ("sandbox-runtime", runtime),
        ("a whole `hookproof run`", whole),
        ("one bubblewrap call", once),
    ] {
        println!("{name}: {time:.2?} ({:.2} x plain)", time.div_duration_f64(plain));
    }
    let ratio = Duration::div_duration_f64;
    report("unconfined / plain", ratio(unconfined, plain), Target::AtMost(1.15));
    report("bubblewrap / namespaces", ratio(wrapped, confined), Target::AtLeast(3.0));
    report("`hookproof run` / bubblewrap", ratio(whole, once), Target::AtMost(1.0));
    Ok(())
}

fn run_true(options: &RunOptions) -> anyhow::Result<()> {
    let result = run_script("true", options)?;
    ensure!(result.exit.is_success(), "`true` failed: {result:?}");
    Ok(())
}

fn succeed(command: &mut Command) -> anyhow::Result<()> {
    let output = command.stdin(Stdio::piped()).output()?;
    ensure!(output.status.success(), "{command:?} failed: {output:?}");
    Ok(())
}

fn installed(variable: &str) -> anyhow::Result<std::ffi::OsString> {
    std::env::var_os(variable)
        .with_context(|| format!("{variable} is not set; see docs/benchmarks.md"))
}

/// Bubblewrap with the namespaces and the read-only paths that a confined run reports having.
///
/// It has the lighter job: binds where we use overlays, no seccomp filter, and no record.
fn bubblewrap(project: &Path, confined: &RunOptions) -> anyhow::Result<Command> {
    let mut bwrap = Command::new(installed("HOOKPROOF_BWRAP")?);
    bwrap.args(["--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-net"]);
    bwrap.args(["--die-with-parent", "--new-session", "--clearenv", "--cap-drop", "ALL"]);
    bwrap.args(["--proc", "/proc", "--dev", "/dev", "--dir", "/tmp", "--dir"]).arg(confined_home());

    let mounts = run_script("cat /proc/self/mounts", confined)?;
    let mounts = mounts.stdout.text();
    let mut covered = vec![Path::new("/dev"), Path::new("/proc")];
    for line in mounts.lines() {
        if let [_, path, _, options, ..] = line.split(' ').collect::<Vec<_>>()[..]
            && options.starts_with("ro,")
            && !covered.iter().any(|above| Path::new(path).starts_with(above))
        {
            bwrap.args(["--ro-bind", path, path]);
            covered.push(path.as_ref());
        }
    }
    for link in ["/bin", "/lib", "/lib64", "/sbin"] {
        if let Ok(target) = std::fs::read_link(link) {
            bwrap.arg("--symlink").arg(target).arg(link);
        }
    }
    bwrap.arg("--overlay-src").arg(project).arg("--tmp-overlay").arg(project);
    bwrap.arg("--chdir").arg(project).args(["/bin/sh", "-c", "true"]);
    Ok(bwrap)
}

/// A Node process that keeps `@anthropic-ai/sandbox-runtime` loaded, as a host program would.
struct SandboxRuntime {
    node: Child,
    exit_codes: Lines<BufReader<ChildStdout>>,
}

impl SandboxRuntime {
    fn start(project: &Path) -> anyhow::Result<Self> {
        let mut node = Command::new("node")
            .arg(workspace::root().join("xtask/src/bench/sandbox_runtime.mjs"))
            .arg(installed("HOOKPROOF_SANDBOX_RUNTIME")?)
            .arg(project.join("secrets"))
            .current_dir(project)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .context("cannot start node")?;
        let exit_codes = BufReader::new(node.stdout.take().context("no stdout")?).lines();
        Ok(Self { node, exit_codes })
    }

    fn run_true(&mut self) -> anyhow::Result<()> {
        writeln!(self.node.stdin.as_ref().context("no stdin")?)?;
        let code = self.exit_codes.next().context("sandbox-runtime has exited")??;
        ensure!(code == "0", "`true` ended with {code} under sandbox-runtime");
        Ok(())
    }
}

impl Drop for SandboxRuntime {
    fn drop(&mut self) {
        // Waiting closes its stdin, on which it exits.
        let _ = self.node.wait();
    }
}
