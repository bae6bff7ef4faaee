//! A seeded sample of the recordings, run again. `cargo xtask record` runs them all.

use std::collections::HashSet;

use libtest_mimic::Trial;
use run_harness::Observed;
use serde_json::Value;

use crate::{Subject, fixture};

const SEED: u64 = 7;

/// The options of a hook whose outcome depends on the clock, and so on the machine's load.
const TIMED: [&str; 7] =
    ["sleep", "timeout", "timeoutSec", "async", "asyncRewake", "background", "detached"];

/// One recording of each event, and one of each family with each kind of outcome.
pub(crate) fn trials(subject: &Subject) -> Vec<Trial> {
    let text =
        std::fs::read_to_string(fixture(&format!("conformance/{}.jsonl", subject.name))).unwrap();
    let mut recordings: Vec<Value> =
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    recordings.retain(|recording| !is_timed(recording));
    fastrand::Rng::with_seed(SEED).shuffle(&mut recordings);

    let (mut events, mut outcomes) = (HashSet::new(), HashSet::new());
    recordings.retain(|recording| {
        let outcome =
            (recording["family"].clone(), recording["observed"]["action_happened"].clone());
        events.insert(recording["event"].clone()) | outcomes.insert(outcome)
    });
    let trial = |recording: Value| {
        let name = format!("recording::{}", recording["id"].as_str().unwrap());
        subject.trial(&name, move |harness| {
            let recorded: Observed = serde_json::from_value(recording["observed"].clone()).unwrap();
            assert_eq!(harness.record(&recording).unwrap(), recorded);
        })
    };
    recordings.into_iter().map(trial).collect()
}

fn is_timed(recording: &Value) -> bool {
    recording["hooks"].as_array().unwrap().iter().any(|hook| {
        let announces = hook["stdout"].as_str().is_some_and(|stdout| stdout.contains("\"async\""));
        announces || TIMED.iter().any(|option| hook.get(option).is_some())
    })
}
