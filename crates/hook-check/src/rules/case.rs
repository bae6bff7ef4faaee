//! All that is known of one hook.

use std::path::Path;

use crate::assumption::Assumption;
use crate::code::{Code, Location};
use crate::experiment::Bench;
use crate::failure::Failure;
use crate::hook::Hook;
use crate::locate::Locator;
use crate::plan::{Evidence, Footprint, Pair};
use crate::report::Source;
use crate::scene::Witness;
use crate::trial::{Outcome, Trial};
use crate::wording::says_it_is_for_model;

#[derive(Clone, Copy)]
pub(crate) struct Case<'a> {
    pub(crate) hook: Hook<'a>,
    pub(crate) bench: Bench<'a>,
    pub(crate) code: &'a Code,
    pub(crate) evidence: &'a Evidence,
    pub(crate) neighbours: &'a [&'a Footprint],
}

impl<'a> Case<'a> {
    /// `text` from the hook, without what it quotes from the user's private files.
    pub(crate) fn mask(&self, text: &str) -> String {
        // A folder that does not exist may have its name from a pattern in a private file.
        let paths = self.evidence.trials.iter().filter_map(|trial| trial.experiment.path());
        let real = |folder: &&Path| self.bench.disk.kind(&self.hook.project.join(folder)).is_some();
        self.bench.mask(text, self.code, paths.filter_map(Path::parent).filter(real))
    }

    fn is_private(&self, text: &str) -> bool {
        self.mask(text) != text
    }

    /// `witness` without what is private, unless it needs that.
    pub(crate) fn masked_witness(&self, mut witness: Witness) -> Option<Witness> {
        let reaction = &mut witness.judged.reaction;
        reaction.model_text.retain(|text| !self.is_private(text));
        reaction.final_input.take_if(|input| self.is_private(&input.to_string()));
        witness.writes.retain(|path| !self.is_private(&path.to_string_lossy()));
        for (_, text) in &mut witness.files {
            *text = self.mask(text);
        }
        let input = witness.event.tool_input().map(ToString::to_string).unwrap_or_default();
        let text = self.hook.harness.fact(adapters::vocabulary::Fact::Text, &witness.event);
        let given = format!("{input} {}", text.cloned().unwrap_or_default());
        (!self.is_private(&given)).then_some(witness)
    }

    /// The place of `location` in a script. The command itself has none beyond the hook's.
    pub(crate) fn source_of(&self, location: Location, locator: &Locator<'_>) -> Option<Source> {
        let path = &self.code.scripts[location.script].0;
        (location.script != Code::COMMAND).then(|| locator.line_of(path, location.line.max(1)))
    }

    /// The first run that failed in a way that `pick` has something to say about.
    pub(super) fn failed<T>(&self, pick: impl Fn(&Failure) -> Option<T>) -> Option<(&'a Trial, T)> {
        self.evidence.confirmed().find_map(|trial| Some((trial, pick(trial.failure.as_ref()?)?)))
    }

    /// The misreading that rests on an assumption that `is_meant`, if there is one.
    pub(super) fn misreads(&self, is_meant: impl Fn(&Assumption) -> bool) -> Option<Pair> {
        let found = self.evidence.misreading?;
        let assumptions = &self.evidence.trials[found.control].experiment.assumptions;
        assumptions.iter().any(is_meant).then_some(found)
    }

    /// Whether something in a real event made the hook do its job.
    pub(super) fn works_on_some_event(&self) -> bool {
        let mut sound = self.evidence.real().filter(|trial| trial.failure.is_none());
        sound.any(|trial| {
            trial.trigger.is_some() && trial.outcome().is_some_and(|it| it < Outcome::Writes)
        })
    }

    /// Whether the hook reported the failure of a tool in some run.
    pub(super) fn works_on_failure(&self) -> bool {
        let mut failed = self.evidence.real().filter(|trial| trial.failed_tool().is_some());
        failed.any(|trial| trial.outcome().is_some_and(|it| it < Outcome::Acts))
    }

    /// Whether the head of the hook's first script says that it speaks to the model, although none
    /// of its code has a way to.
    pub(crate) fn only_means_to_tell(&self) -> bool {
        !self.hook.is_only_for_user()
            && !self.evidence.sways_model()
            && !self.code.mentions("additionalContext")
            && self.evidence.demanded().is_none_or(|outcome| outcome > Outcome::Tells)
            && self.says_it_tells()
    }

    /// Whether the comment at the head of its script says that its text is for the model.
    pub(crate) fn says_it_tells(&self) -> bool {
        const HEAD_LINES: usize = 20;
        let title = self.hook.harness.title.to_lowercase();
        let name = title.split(' ').next().unwrap_or_default();
        let head = self.code.scripts.get(1).map(|(_, script)| script.text.lines().take(HEAD_LINES));
        let mut prose = head.into_iter().flatten().filter(|line| !line.contains(['=', '{']));
        prose.any(|line| says_it_is_for_model(line, name))
    }

    pub(super) fn how_to_block(&self) -> String {
        hook_delivery::how_to_block(self.hook.event(), self.hook.facts()).unwrap_or_default()
    }

    pub(super) fn how_to_tell(&self) -> String {
        hook_delivery::how_to_tell(self.hook.event(), self.hook.facts()).unwrap_or_default()
    }
}
