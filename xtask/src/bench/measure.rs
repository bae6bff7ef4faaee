//! Side-by-side timing.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

/// One of the things that are timed against each other.
pub(super) type Contender<'a> = &'a mut dyn FnMut() -> anyhow::Result<()>;

/// The median time of each contender over `rounds`.
///
/// The contenders take turns, in an order that rotates, so that the machine's load and warm caches
/// favour none of them.
pub(super) fn interleaved<const N: usize>(
    rounds: usize,
    contenders: [Contender<'_>; N],
) -> anyhow::Result<[Duration; N]> {
    let start = Instant::now();
    take_turns(rounds, contenders, &|| Ok(start.elapsed()))
}

/// As [`interleaved`], in the processor time of this process and of all that it has waited for.
pub(super) fn processor_time<const N: usize>(
    rounds: usize,
    contenders: [Contender<'_>; N],
) -> anyhow::Result<[Duration; N]> {
    take_turns(rounds, contenders, &processor_clock)
}

fn processor_clock() -> anyhow::Result<Duration> {
    let mut microseconds = 0;
    for who in [UsageWho::RUSAGE_SELF, UsageWho::RUSAGE_CHILDREN] {
        let usage = getrusage(who)?;
        microseconds += (usage.user_time() + usage.system_time()).num_microseconds();
    }
    Ok(Duration::from_micros(microseconds.try_into()?))
}

#[expect(clippy::needless_pass_by_value, reason = "an array literal reads best at the call")]
fn take_turns<const N: usize>(
    rounds: usize,
    contenders: [Contender<'_>; N],
    clock: &dyn Fn() -> anyhow::Result<Duration>,
) -> anyhow::Result<[Duration; N]> {
    let mut samples: [Vec<Duration>; N] = std::array::from_fn(|_| Vec::with_capacity(rounds));
    for round in 0..rounds {
        for turn in 0..N {
            let index = (round + turn) % N;
            let start = clock()?;
            contenders[index]()?;
            samples[index].push(clock()?.saturating_sub(start));
        }
    }
    Ok(samples.map(median))
}

pub(super) fn median(mut samples: Vec<Duration>) -> Duration {
    samples.sort_unstable();
    samples[samples.len() / 2]
}

/// The baseline of most ratios: `sh -c true` with three pipes.
pub(super) fn plain_spawn() -> anyhow::Result<()> {
    let output = Command::new("/bin/sh").args(["-c", "true"]).stdin(Stdio::piped()).output()?;
    anyhow::ensure!(output.status.success(), "`sh -c true` failed");
    Ok(())
}

/// The bound that a figure should keep.
#[derive(Debug, Clone, Copy)]
pub(super) enum Target {
    AtMost(f64),
    AtLeast(f64),
}

/// Prints a figure beside its target, and whether it met it.
pub(super) fn report(what: &str, figure: f64, target: Target) {
    let (met, sign, bound) = match target {
        Target::AtMost(bound) => (figure <= bound, "<=", bound),
        Target::AtLeast(bound) => (figure >= bound, ">=", bound),
    };
    let verdict = if met { "met" } else { "MISSED" };
    println!("{what}: {figure:.4} (target {sign} {bound}: {verdict})");
}
