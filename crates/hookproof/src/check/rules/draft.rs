//! What a rule has to say.

use adapters::config::{ConfigFile, Span};

use super::Rule;
use crate::check::live::{Ending, Scene};
use crate::check::locate::Locator;
use crate::check::probe::{Misreading, Trial};
use crate::check::repair::Repair;
use crate::check::{Effect, Finding, Severity, Source};

/// A finding, before it is given its rule and its place.
#[derive(Debug)]
pub(super) struct Draft {
    pub(super) severity: Severity,
    effect: Option<Effect>,
    message: String,
    fix: String,
    /// What the hook did, and the command that shows it.
    evidence: Option<(String, String)>,
    scene: Option<Scene>,
    pub(super) span: Option<Span>,
    repair: Option<Repair>,
}

impl Draft {
    pub(super) fn new(
        severity: Severity,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        Self {
            severity,
            effect: None,
            message: message.into(),
            fix: fix.into(),
            evidence: None,
            scene: None,
            span: None,
            repair: None,
        }
    }

    /// The first of the most severe.
    pub(super) fn gravest(drafts: impl Iterator<Item = Self>) -> Option<Self> {
        drafts.min_by_key(|draft| std::cmp::Reverse(draft.severity))
    }

    pub(super) fn seen_in(self, trial: &Trial) -> Self {
        Self {
            evidence: Some((trial.describe(), trial.reproduce.clone())),
            scene: trial.is_portable().then(|| scene_of(trial)),
            ..self
        }
    }

    /// Adds both runs as evidence.
    pub(super) fn seen_in_twins(self, Misreading { real, believed, .. }: &Misreading) -> Self {
        let seen = format!("{}\nwith what it expects, {}", real.describe(), believed.describe());
        let mut draft =
            Self { evidence: Some((seen, real.reproduce.clone())), ..self.seen_in(real) };
        if let Some(scene) = &mut draft.scene {
            scene.control = Some(scene_of(believed).ending);
        }
        draft
    }

    pub(super) fn at(self, span: Span) -> Self {
        Self { span: Some(span), ..self }
    }

    pub(super) fn repaired_by(self, repair: Option<Repair>) -> Self {
        Self { repair, ..self }
    }

    /// Makes it a finding about a block if the hook `refuses`, and else about text.
    pub(super) fn blocking(self, refuses: bool) -> Self {
        Self {
            effect: Some(if refuses { Effect::DoesNotBlock } else { Effect::Undelivered }),
            ..self
        }
    }

    pub(super) fn finish(
        self,
        rule: &Rule,
        source: Source,
        file: &ConfigFile,
        span: Span,
        locator: &Locator<'_>,
    ) -> Finding {
        let (evidence, reproduce) = self.evidence.unzip();
        Finding {
            rule: rule.id,
            effect: self.effect.unwrap_or(rule.effect),
            severity: self.severity,
            source,
            message: self.message,
            fix: self.fix,
            evidence,
            reproduce: reproduce.unwrap_or_else(|| "hookproof check".to_owned()),
            excerpt: locator.excerpt(file, self.span.unwrap_or(span)),
            repair: self.repair,
            scene: self.scene,
            live: None,
            not_replayed_because: None,
        }
    }
}

fn scene_of(trial: &Trial) -> Scene {
    let script = &trial.run.script;
    Scene {
        event: trial.event.clone(),
        files: trial.files.clone(),
        project_name: trial.project_name(),
        ending: Ending::of(script.exit.code(), &script.stdout.text(), &script.stderr.text()),
        control: None,
    }
}
