use std::cell::RefCell;

use run_hook::{Property, property_hook};

/// Lists that grow by one digit at a time.
fn digits<'a>() -> Property<'a, Vec<u32>, Vec<u32>> {
    Property::new(
        Vec::new(),
        |list: &Vec<u32>, random| [list, &[random % 10][..]].concat(),
        Clone::clone,
    )
}

#[test]
fn a_counterexample_keeps_only_the_mutations_that_it_needs() {
    for seed in 0..20 {
        let property = digits()
            .random_seed(seed)
            .invariant("holds", |_, _| true)
            .invariant("never 3 and 7", |list, _| !(list.contains(&3) && list.contains(&7)));
        let result = property_hook(&property);
        let mut counterexample = result.counterexample.unwrap();
        counterexample.sort_unstable();
        assert_eq!(counterexample, [3, 7]);
        assert_eq!(
            (result.passed, result.failed_invariant.as_deref()),
            (false, Some("never 3 and 7"))
        );
    }
}

#[test]
fn a_seed_that_fails_is_simplified() {
    let property = Property::new(40, |number, _| *number, |number: &u32| *number)
        .invariant("small", |number, _| *number < 5)
        .simplify(|number| vec![number / 2, number - 1]);
    let result = property_hook(&property);
    assert_eq!((result.iterations, result.counterexample), (0, Some(5)));
}

#[test]
fn shrinking_ends_even_if_nothing_gets_simpler() {
    let property = digits().invariant("never", |_, _| false).simplify(|list| vec![list.clone()]);
    assert!(!property_hook(&property).passed);
}

#[test]
fn events_follow_from_the_random_seed_and_are_decided_once() {
    let decided = |seed| {
        let seen = RefCell::new(Vec::new());
        let property = Property::new(0, |_, random| random, |event| seen.borrow_mut().push(*event))
            .invariant("one", |(), _| true)
            .invariant("two", |(), _| true)
            .random_seed(seed);
        let result = property_hook(&property);
        assert_eq!((result.passed, result.iterations, result.counterexample), (true, 100, None));
        seen.take()
    };
    assert_eq!(decided(1).len(), 101);
    assert_eq!(decided(1), decided(1));
    assert_ne!(decided(1), decided(2));
}

#[test]
#[should_panic(expected = "no invariant")]
fn a_property_without_an_invariant_is_an_error() {
    let _ = property_hook(&digits());
}
