//! The examples of the manual. [`manual`] says how a page marks them.

use crate::{PROGRAM, Tests, manual, named};

pub(crate) const TESTS: Tests = named![
    the_testing_page_works,
    the_guard_page_works,
    the_check_page_works,
    the_confinement_page_works,
    the_install_page_works,
    the_verdicts_page_works,
    the_hosting_page_works
];

fn the_testing_page_works() {
    follow(include_str!("../../../../docs/testing.md"));
}

fn the_guard_page_works() {
    follow(include_str!("../../../../docs/guard.md"));
}

fn the_check_page_works() {
    follow(include_str!("../../../../docs/check.md"));
}

fn the_confinement_page_works() {
    follow(include_str!("../../../../docs/confinement.md"));
}

fn the_install_page_works() {
    follow(include_str!("../../../../docs/install.md"));
}

fn the_verdicts_page_works() {
    follow(include_str!("../../../../docs/verdicts.md"));
}

fn the_hosting_page_works() {
    follow(include_str!("../../../../docs/hosting.md"));
}

fn follow(page: &str) {
    manual::follow(page, PROGRAM, |_, _| ());
}
