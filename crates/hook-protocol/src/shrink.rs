//! Cutting a case down to what matters, for findings, drafted suites and property tests alike.

/// Replaces `case` by the first of its `smaller` forms that is as good, over and over.
///
/// `attempt` returns the new case if a form is as good. Each call may start a process, so there are
/// at most `budget` of them.
///
/// # Errors
///
/// An attempt could not be made.
pub fn shrink<Case, Forms: IntoIterator, E>(
    mut case: Case,
    mut budget: usize,
    smaller: impl Fn(&Case) -> Forms,
    mut attempt: impl FnMut(Forms::Item) -> Result<Option<Case>, E>,
) -> Result<Case, E> {
    'shrunk: loop {
        for form in smaller(&case).into_iter().take(budget) {
            budget -= 1;
            if let Some(next) = attempt(form)? {
                case = next;
                continue 'shrunk;
            }
        }
        return Ok(case);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::shrink;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn the_case_stays_good_and_is_least_unless_the_budget_is_spent(
            least in 0..50_u32,
            above in 0..1000_u32,
            budget in 0..80_usize,
        ) {
            let mut attempts = 0;
            let smaller = |number: &u32| number.checked_sub(1).map_or(vec![], |it| vec![it / 2, it]);
            let Ok(shrunk) = shrink(least + above, budget, smaller, |number| {
                attempts += 1;
                Ok::<_, std::convert::Infallible>((number >= least).then_some(number))
            });
            prop_assert!(shrunk >= least && attempts <= budget);
            prop_assert!(shrunk == least || attempts == budget);
        }
    }
}
