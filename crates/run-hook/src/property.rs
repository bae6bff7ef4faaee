//! Testing a hook's decision over generated events.

use std::fmt;

/// The most decisions that are spent on shrinking, since each may start a process.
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
            let mut shrinker = Shrinker { property, invariant, budget: SHRINK_BUDGET };
            let event = shrinker.drop_steps(steps, event);
            return PropertyResult {
                passed: false,
                iterations,
                counterexample: Some(shrinker.simplify(event)),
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

/// Looks for a smaller event that breaks the same invariant.
struct Shrinker<'p, 'a, E, D> {
    property: &'p Property<'a, E, D>,
    invariant: &'p Invariant<'a, E, D>,
    budget: usize,
}

impl<E: Clone, D> Shrinker<'_, '_, E, D> {
    fn still_fails(&mut self, event: &E) -> bool {
        let Some(rest) = self.budget.checked_sub(1) else {
            return false;
        };
        self.budget = rest;
        !(self.invariant)(&(self.property.decide)(event), event)
    }

    /// Drops ever shorter runs of the `steps` that led to `event`, until each one left is needed.
    fn drop_steps(&mut self, mut steps: Vec<u32>, mut event: E) -> E {
        let Property { seed, mutate, .. } = self.property;
        let mut width = steps.len().div_ceil(2);
        while width > 0 && self.budget > 0 {
            let (before, mut start) = (steps.len(), 0);
            while start < steps.len() && self.budget > 0 {
                let fewer = [&steps[..start], &steps[steps.len().min(start + width)..]].concat();
                let candidate =
                    fewer.iter().fold(seed.clone(), |event, step| mutate(&event, *step));
                if self.still_fails(&candidate) {
                    (steps, event) = (fewer, candidate);
                } else {
                    start += width;
                }
            }
            if steps.len() == before {
                width /= 2;
            }
        }
        event
    }

    fn simplify(&mut self, mut event: E) -> E {
        let offers = &self.property.simplify;
        while let Some(simpler) = offers(&event).into_iter().find(|offer| self.still_fails(offer)) {
            event = simpler;
        }
        event
    }
}
