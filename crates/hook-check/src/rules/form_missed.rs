//! A hook that misses an everyday form of what it reacts to.

use super::{Case, Draft, Rule, Stage};
use crate::plan::Form;
use crate::report::{Effect, Severity};

pub(super) const RULE: Rule =
    Rule { id: "form-missed", effect: Effect::DoesNotBlock, stage: Stage::Wording, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let (form, found) = case.evidence.missed_form?;
    let (when, fix) = match form {
        Form::Chained => (
            "after `cd app &&`",
            "test the whole command, with what follows a quote, `&&`, `;` or `|`",
        ),
        Form::Long => (
            "when much text follows it",
            "give grep its text with `<<<`: under `pipefail`, a pipe that it leaves early fails",
        ),
        Form::Outside => ("outside the project, where it dies", "catch the error of `relative_to`"),
        Form::Unspaced => (
            "among Japanese words",
            r"do not rely on `\b`, which sees no boundary between letters of two scripts",
        ),
    };
    let control = &case.evidence.trials[found.control];
    let refuses = control.outcome() <= Some(crate::trial::Outcome::Asks);
    let verb = if refuses { "refuses" } else { "reacts to" };
    let message = format!("the hook misses what it {verb} {when}");
    let test = control.trace.tests.iter().rfind(|test| test.holds);
    let draft = Draft::new(Severity::Warning, message, fix).seen_beside(case, found);
    Some(draft.caused_at(test.map(|test| test.location)).blocking(refuses).conditional())
}
