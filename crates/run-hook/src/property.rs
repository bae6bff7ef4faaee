//! Testing a hook's decision over generated events.

use std::convert::Infallible;
use std::fmt;

use hook_protocol::shrink;

/// The most decisions for each of the two ways to shrink, since each may start a process.
const SHRINK_BUDGET: usize = 1000;

type Mutate<'a, E> = Box<dyn Fn(&E, u32) -> E + 'a>;
type Simplify<'a, E> = Box<dyn Fn(&E) -> Vec<E> + 'a>;
type Invariant<'a, E, D> = Box<dyn Fn(&D, &E) -> bool + 'a>;

/// What [`property_hook`] tests: events of type `E`, and decisions of type `D` about them.
#[must_use]
pub struct Property<'a, E, D> {
    seed: E,
    mutate: Mutate<'a, E>,
    decide: Box<dyn Fn(&E) -> D + 'a>,
    simplify: Simplify<'a, E>,
    invariants: Vec<(String, Invariant<'a, E, D>)>,
    iterations: usize,
    random_seed: u64,
}

/// What came of [`property_hook`].
#[doc(alias = "HookPropertyResult")]
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
#[must_use]
pub struct PropertyResult<E> {
    /// Whether every invariant held for every event.
    pub passed: bool,
    /// The mutations that were made before the end or the first failure.
    pub iterations: usize,
    /// The shrunk event that breaks an invariant, unless the test passed.
    pub counterexample: Option<E>,
    /// The name of that invariant.
    #[doc(alias = "failedInvariant")]
    pub failed_invariant: Option<String>,
}

impl<'a, E, D> Property<'a, E, D> {
    /// Starts at the event `seed`. `mutate` makes the next event from the last one and a random
    /// number, and must depend on nothing else. `decide` is called once for each event.
    pub fn new(seed: E, mutate: impl Fn(&E, u32) -> E + 'a, decide: impl Fn(&E) -> D + 'a) -> Self {
        Self {
            seed,
            mutate: Box::new(mutate),
            decide: Box::new(decide),
            simplify: Box::new(|_| Vec::new()),
            invariants: Vec::new(),
            iterations: 100,
            random_seed: 1,
        }
    }

    /// Adds something that must hold of every decision and its event.
    #[doc(alias = "invariants")]
    pub fn invariant(
        mut self,
        name: impl Into<String>,
        holds: impl Fn(&D, &E) -> bool + 'a,
    ) -> Self {
        self.invariants.push((name.into(), Box::new(holds)));
        self
    }

    /// The number of mutations: 100 by default.
    pub fn iterations(self, iterations: usize) -> Self {
        Self { iterations, ..self }
    }

    /// Where the random numbers start: 1 by default. The same value gives the same events.
    pub fn random_seed(self, random_seed: u64) -> Self {
        Self { random_seed, ..self }
    }

    /// Offers simpler forms of an event, to shrink a counterexample further than dropping mutations
    /// can.
    pub fn simplify(self, simplify: impl Fn(&E) -> Vec<E> + 'a) -> Self {
        Self { simplify: Box::new(simplify), ..self }
    }
}

impl<E: fmt::Debug, D> fmt::Debug for Property<'_, E, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Property")
            .field("seed", &self.seed)
            .field("iterations", &self.iterations)
            .finish_non_exhaustive()
    }
}

/// Checks the invariants on the seed event and on each mutation in turn, until one fails.
///
/// The counterexample is shrunk by dropping every mutation that the failure does not need.
///
/// ```
/// use run_hook::{Events, HookOptions, Property, property_hook, run_hook};
///
/// let guard = r#"grep -q '"git push --force' || exit 0; echo No. >&2; exit 2"#;
/// let prefix = |random: u32| ["", "env ", ""][random as usize % 3];
/// let wrap = |line: &String, random: u32| format!("{}{line}", prefix(random));
/// let is_blocked = |line: &String| {
///     let event = Events::new().shell("PreToolUse", line);
///     run_hook(guard, &event, &HookOptions::new()).is_ok_and(|run| run.blocked)
/// };
/// let property = Property::new("git push --force".to_owned(), wrap, is_blocked)
///     .invariant("a wrapper changes nothing", |blocked, _| *blocked);
///
/// let result = property_hook(&property);
/// assert_eq!(result.counterexample.as_deref(), Some("env git push --force"));
/// ```
///
/// # Panics
///
/// The property has no invariant, so that it could not fail.
#[doc(alias = "propertyHook")]
#[track_caller]
pub fn property_hook<E: Clone, D>(property: &Property<'_, E, D>) -> PropertyResult<E> {
    assert!(
        !property.invariants.is_empty(),
        "the property has no invariant, so it checks nothing: add one with `Property::invariant`"
    );
    let mut random = fastrand::Rng::with_seed(property.random_seed);
    let (mut event, mut steps) = (property.seed.clone(), Vec::new());
    loop {
        let iterations = steps.len();
        let decision = (property.decide)(&event);
        let broken = property.invariants.iter().find(|(_, holds)| !holds(&decision, &event));
        if let Some((name, invariant)) = broken {
            return PropertyResult {
                passed: false,
                iterations,
                counterexample: Some(property.smallest(steps, invariant)),
                failed_invariant: Some(name.clone()),
            };
        }
        if iterations == property.iterations {
            return PropertyResult {
                passed: true,
                iterations,
                counterexample: None,
                failed_invariant: None,
            };
        }
        let step = random.u32(..);
        event = (property.mutate)(&event, step);
        steps.push(step);
    }
}

impl<'a, E: Clone, D> Property<'a, E, D> {
    /// The simplest event that breaks `invariant`, as the one after these `steps` does.
    fn smallest(&self, steps: Vec<u32>, invariant: &Invariant<'a, E, D>) -> E {
        let Ok(steps) = shrink(
            steps,
            SHRINK_BUDGET,
            |steps| without_a_run(steps.clone()),
            |fewer| {
                let breaks = self.breaks(invariant, &self.event_after(&fewer));
                Ok::<_, Infallible>(breaks.then_some(fewer))
            },
        );
        let Ok(event) =
            shrink(self.event_after(&steps), SHRINK_BUDGET, &self.simplify, |simpler| {
                Ok::<_, Infallible>(self.breaks(invariant, &simpler).then_some(simpler))
            });
        event
    }

    fn event_after(&self, steps: &[u32]) -> E {
        steps.iter().fold(self.seed.clone(), |event, step| (self.mutate)(&event, *step))
    }

    fn breaks(&self, invariant: &Invariant<'a, E, D>, event: &E) -> bool {
        !invariant(&(self.decide)(event), event)
    }
}

/// `steps` without one run of them, for each half, then each quarter, down to each single step.
fn without_a_run(steps: Vec<u32>) -> impl Iterator<Item = Vec<u32>> {
    let (mut runs, mut width) = (Vec::new(), steps.len().div_ceil(2));
    while width > 0 {
        let starts = (0..steps.len()).step_by(width);
        runs.extend(starts.map(|start| start..steps.len().min(start + width)));
        width /= 2;
    }
    runs.into_iter().map(move |run| [&steps[..run.start], &steps[run.end..]].concat())
}
