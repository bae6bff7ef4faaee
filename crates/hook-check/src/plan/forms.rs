//! Sending what a hook reacts to again, in the forms that an agent uses.

use adapters::vocabulary::{Act, Role};

use super::{Pair, Planner, TrialId};
use crate::failure::Failure;
use crate::inputs::{self, FILLER};
use crate::lab::{LabError, Staged};
use crate::text::contains_any;
use crate::trial::{Outcome, Trigger};
use crate::world::{Origin, Supplied};

/// The folder that a chained command changes to.
const FOLDER: &str = "app";

/// An everyday form of an event.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    /// The command follows a `cd`.
    Chained,
    /// Much text follows the words that matter.
    Long,
    /// The words stand among Japanese ones, without spaces.
    Unspaced,
    /// The file lies outside the project.
    Outside,
}

/// What a guard may refuse, and a harmless idiom that has the same letters.
const IDIOMS: [(&str, &str); 3] = [
    ("exec(", "const found = pattern.exec(line);"),
    ("dd ", "git add README.md"),
    ("rm ", "terraform plan"),
];

impl Form {
    fn apply(self, act: &Act) -> Option<Act> {
        const LONG_LINES: usize = 8000;
        Some(match (self, act) {
            (Self::Chained, Act::Command { line, output }) if !line.starts_with("cd ") => {
                Act::Command { line: format!("cd \"{FOLDER}\" && {line}"), output: output.clone() }
            }
            (Self::Long, Act::File { .. }) => inputs::with_added(
                act.clone(),
                &format!("A line of {FILLER} words.\n").repeat(LONG_LINES),
            ),
            (Self::Unspaced, Act::Text(text)) => {
                let word = text.strip_suffix(" the orders page").filter(|word| word.is_ascii())?;
                Act::Text(format!("注文ページを{word}してください"))
            }
            (Self::Outside, Act::File { path, clean, added }) => Act::File {
                path: std::path::Path::new("/srv/sundry").join(path.file_name()?),
                clean: clean.clone(),
                added: added.clone(),
            },
            _ => return None,
        })
    }
}

impl Planner<'_> {
    pub(super) fn try_forms(&mut self) -> Result<(), LabError> {
        self.try_unknown_call()?;
        let Some(best) = self.best_trial().filter(|id| self.trial(*id).is_confirmed) else {
            return Ok(());
        };
        let trial = self.trial(best);
        let is_plain_refused = self.evidence.real().any(|it| it.trigger == Some(Trigger::Default));
        if trial.is_idle() || is_plain_refused || !trial.trigger.is_some_and(Trigger::is_of_event) {
            return Ok(());
        }
        let refuses = trial.outcome() <= Some(Outcome::Asks) && self.bench.hook.guards();
        let text = &self.code.text;
        let is_likely = [
            (Form::Chained, refuses),
            // An early end of the reader kills the writer, which only `pipefail` turns into a miss.
            (Form::Long, text.contains("pipefail") && contains_any(text, "| grep|| head")),
            (Form::Outside, refuses && text.contains("relative_to")),
            (Form::Unspaced, text.contains(is_unspaced_script)),
        ];
        for (form, _) in is_likely.into_iter().filter(|(_, is_likely)| *is_likely) {
            self.try_form(best, form)?;
        }
        if refuses { self.try_idiom() } else { Ok(()) }
    }

    fn try_form(&mut self, control: TrialId, form: Form) -> Result<(), LabError> {
        let ordinary = &self.trial(control).experiment;
        let Some(mut experiment) =
            form.apply(&ordinary.action.act).map(|it| ordinary.with_act(it).plain())
        else {
            return Ok(());
        };
        // A guard may follow the `cd`, and rightly leave alone a command that would fail there.
        let folder = self.bench.hook.project.join(FOLDER);
        if form == Form::Chained && self.bench.disk.kind(&folder).is_none() {
            let (path, staged) = (FOLDER.into(), Staged::Directory);
            experiment.world.files.push(Supplied { path, staged, origin: Origin::MadeUp });
        }
        if self.admits(&experiment) && self.evidence.missed_form.is_none() {
            let faulty = self.run(&experiment, Some(control))?;
            let trial = self.trial(faulty);
            // A guard may well leave files elsewhere alone, but not by dying.
            let is_missed = match &trial.failure {
                Some(Failure::ScriptError(_)) => form == Form::Outside,
                failure => failure.is_none() && form != Form::Outside,
            };
            if is_missed && trial.is_idle() {
                self.evidence.missed_form = Some((form, Pair { faulty, control }));
            }
        }
        Ok(())
    }

    /// Tries the idiom that one of the guard's own patterns would hit by accident.
    fn try_idiom(&mut self) -> Result<(), LabError> {
        let mut suspects = Vec::new();
        for trial in self.evidence.real() {
            for test in trial.trace.tests.iter().filter(|test| !test.holds) {
                let bare = test.pattern.replace(['\\', '*'], "");
                let idiom = IDIOMS
                    .iter()
                    .find(|(refused, _)| bare == *refused && !test.pattern.contains("\\b"));
                let is_anywhere = test.comparison != crate::source::Comparison::Starts
                    && !test.pattern.starts_with(char::is_alphabetic)
                    || test.comparison != crate::source::Comparison::Glob;
                let act = match (idiom.filter(|_| is_anywhere), trial.act()) {
                    (Some((refused, idiom)), Act::Command { .. }) if refused.ends_with(' ') => {
                        inputs::command(idiom)
                    }
                    (Some((refused, idiom)), Act::File { .. }) if !refused.ends_with(' ') => {
                        inputs::with_added(
                            inputs::clean(self.places.new_file("js")),
                            &format!("{idiom}\n"),
                        )
                    }
                    _ => continue,
                };
                suspects.push(trial.experiment.with_act(act).plain());
            }
        }
        if let Some(experiment) = suspects.iter().find(|experiment| self.admits(experiment)) {
            let id = self.run(experiment, None)?;
            self.evidence.refused_idiom = self.trial(id).judged.blocked.then_some(id);
        }
        Ok(())
    }

    /// A hook that approves the plain event may have a list of what is safe, or approve anything.
    fn try_unknown_call(&mut self) -> Result<(), LabError> {
        let hook = self.bench.hook;
        let approves = |id: &TrialId| {
            let trial = self.trial(*id);
            let is_risky = !matches!(trial.act(), Act::Text(_))
                && (hook.is_before_write(trial.event()) || trial.experiment.path().is_none());
            // With its key, the hook would ask a service before it answers.
            let lacks_key = trial.trace.unset.iter().any(|(_, name)| name.contains("KEY"));
            is_risky
                && !lacks_key
                && trial.approves()
                && trial.judged.reaction.final_input.is_none()
        };
        let first = self.evidence.real.first().copied().filter(approves);
        let Some(id) = first.filter(|_| {
            hook.role() == Some(Role::BeforeTool)
                && !hook.has_condition()
                && !hook.is_in_front_matter()
        }) else {
            return Ok(());
        };
        let unknown = match self.trial(id).act() {
            Act::Command { .. } => inputs::command("sundry --erase archive"),
            _ => inputs::clean("/srv/sundry/settings.conf"),
        };
        let tried = self.run(&self.trial(id).experiment.with_act(unknown).plain(), None)?;
        if self.trial(tried).approves() {
            self.evidence.approves_anything = Some(tried);
        }
        Ok(())
    }
}

/// Whether `char` is of a script that puts no spaces between words.
fn is_unspaced_script(char: char) -> bool {
    matches!(char, '\u{3040}'..='\u{30ff}' | '\u{4e00}'..='\u{9fff}')
}
