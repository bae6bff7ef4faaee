//! How long a run would have taken on an idle machine.

use std::time::{Duration, Instant};

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

/// Long enough for the scheduler to share the processor out.
const SAMPLE: Duration = Duration::from_millis(150);

/// It times the one child that runs from its start to its end.
#[derive(Debug)]
pub(super) struct Stopwatch {
    children_before: Duration,
    share_before: f64,
}

impl Stopwatch {
    pub(super) fn start() -> Self {
        Self { share_before: processor_share(), children_before: used(UsageWho::RUSAGE_CHILDREN) }
    }

    /// `elapsed` without the time for which the run waited for a processor. Time that it slept
    /// still counts.
    pub(super) fn on_idle_machine(self, elapsed: Duration) -> Duration {
        let work = used(UsageWho::RUSAGE_CHILDREN).saturating_sub(self.children_before);
        let share = self.share_before.midpoint(processor_share()).clamp(0.05, 1.0);
        // The share is an estimate, and no run takes less time than its work.
        elapsed.saturating_sub(work.mul_f64(1.0 / share - 1.0)).max(work.min(elapsed))
    }
}

/// The part of a processor that one busy thread gets just now.
fn processor_share() -> f64 {
    let (start, before) = (Instant::now(), used(UsageWho::RUSAGE_SELF));
    while start.elapsed() < SAMPLE {
        std::hint::spin_loop();
    }
    used(UsageWho::RUSAGE_SELF).saturating_sub(before).div_duration_f64(start.elapsed())
}

fn used(who: UsageWho) -> Duration {
    let micros =
        getrusage(who).map_or(0, |it| (it.user_time() + it.system_time()).num_microseconds());
    Duration::from_micros(micros.unsigned_abs())
}
