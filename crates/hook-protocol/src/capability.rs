use crate::{MatcherSyntax, TextLimit};

/// What a harness does because of one part of a hook's answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Consequence {
    /// The model gets the text that goes with it.
    Tell,
    /// The action does not happen.
    Veto,
    /// The model is not called again in this turn.
    EndTurn,
    /// The action happens, whatever any hook said.
    CancelVeto,
    /// The rest of this answer, and every later hook's, is ignored.
    Preempt,
    /// The model gets no text from any hook.
    Mute,
}

/// What an event is about.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Carries {
    /// One tool call.
    Tool,
    /// The user's prompt.
    Prompt,
    /// An agent's wish to stop.
    Stop,
    /// A step in the life of the session.
    Session,
    /// None of these.
    #[default]
    None,
}

/// What an event holds back until its hooks have answered.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Gate {
    /// An action that happens unless it is vetoed.
    Action,
    /// A tool call, which permission rules or a prompt then decide on.
    ToolCall,
    /// A permission prompt, which a hook can answer in the user's place.
    Prompt,
}

/// Which reasons the model gets when several hooks give one.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Keep {
    /// All of them.
    #[default]
    All,
    /// The first.
    First,
    /// The last.
    Last,
}

/// A rule that holds on one event.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Quirk {
    /// The model gets one text per hook, as the output of the command that caused the event.
    EchoesOutput,
    /// The model gets what is meant for the user, as the output of the command that caused the
    /// event: a `systemMessage`, JSON that is for another event, and the stderr of a failure.
    EchoesNotices,
    /// A matcher is tried on the last component of its field, which is a path.
    MatchesFileName,
    /// The block exit code does not count if stdout is empty and stderr, in lower case, holds one
    /// of these phrases.
    MissingScriptPasses(&'static [&'static str]),
    /// The block exit code still vetoes when JSON for another event has voided the answer.
    VetoSurvivesWrongEvent,
    /// The first hook that allows or denies settles the matter.
    FirstDecisionWins,
    /// The model gets the stderr of a background hook that ends with the block exit code.
    BackgroundFeedback,
    /// As `BackgroundFeedback`, but only from a hook that may wake the agent.
    RewakeFeedback,
    /// The text of a halt is lost if the model called the tool from code, and no hook blocked.
    HaltTextNeedsDirectCall,
    /// A message for the user is not shown.
    DiscardsUserMessage,
    /// The hook does the action itself, and the last line of its stdout must be the path that it made.
    NeedsPathOnStdout,
    /// After this many vetoes in a row, the action happens all the same.
    VetoLimit(u8),
    /// A hook that ends with a signal, or any code but 0 and the block exit code, counts as set to
    /// block on failure, and no hook is started after it. One that misses its deadline does not.
    FailsClosed,
    /// With the block exit code, the reason is the [remark](crate::Answer::remark) of the hook's
    /// JSON, and stderr goes nowhere.
    ExitReasonInJson,
    /// With the block exit code, stdout is not read.
    ExitReplacesStdout,
    /// Hooks run one after another, and none is started once one has refused or asked.
    RefusalSkipsLaterHooks,
    /// Once any hook blocks or halts, the model gets no hook's context.
    RefusalDropsContext,
    /// A refusal carries the texts of the halts or, if they have none, the reasons of all hooks,
    /// even of those that allow.
    PoolsReasons,
    /// A hook's decision replaces those of the hooks before it.
    LastDecisionWins,
    /// A hook's context replaces that of the hooks before it.
    LastContextWins,
    /// A question that nobody answers ends the turn.
    OpenQuestionEndsTurn,
    /// The matcher takes the tool's alias for its name.
    MatchesUnderAlias,
}

/// Something that a hook may want from an event.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Capability {
    /// A block stops the action.
    Veto,
    /// `additionalContext` reaches the model.
    Inject,
    /// The text of a block reaches the model.
    Feedback,
    /// The halt field ends the turn.
    Halt,
    /// Plain stdout reaches the model.
    StdoutContext,
}

type Consequences = &'static [Consequence];

/// What one event of one harness does with the answers of its hooks.
///
/// ```
/// use hook_protocol::Consequence::{Tell, Veto};
/// use hook_protocol::{Capability, Carries, EventCapability, Gate};
///
/// let row = EventCapability::new(Carries::Tool)
///     .matching("tool_name")
///     .gating(Gate::Action)
///     .on_block(&[Veto, Tell]);
/// assert!(row.honours(Capability::Veto) && !row.honours(Capability::Inject));
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
#[must_use]
pub struct EventCapability {
    /// What the event is about.
    pub carries: Carries,
    /// The payload field that a matcher is tried on. Without one, matchers are ignored.
    pub matcher_field: Option<&'static str>,
    /// What the event holds back.
    pub gate: Option<Gate>,
    /// What follows from `additionalContext`.
    pub context: Consequences,
    /// What follows from plain text on stdout.
    pub plain_stdout: Consequences,
    /// What follows from the block exit code.
    pub block_exit: Consequences,
    /// What follows from a refusal in JSON.
    pub block_decision: Consequences,
    /// What follows from the halt field.
    pub halt: Consequences,
    /// What follows when a hook fails that is set to block on failure.
    pub failure: Consequences,
    /// Which reasons the model gets.
    pub reasons: Keep,
    /// How long a reason may be.
    pub reason_limit: Option<TextLimit>,
    /// A limit on the context of all hooks together, which replaces the protocol's.
    pub context_limit: Option<TextLimit>,
    /// How matchers are written, where that differs from the protocol.
    pub matcher: Option<MatcherSyntax>,
    /// JSON that blocks, for instructions, where that is a better way than the block exit code.
    pub block_example: Option<&'static str>,
    /// The other rules of the event.
    pub quirks: Vec<Quirk>,
}

impl EventCapability {
    /// An event on which no answer has any consequence.
    pub fn new(carries: Carries) -> Self {
        Self { carries, ..Self::default() }
    }

    /// Sets the payload field that a matcher is tried on.
    pub fn matching(self, field: &'static str) -> Self {
        Self { matcher_field: Some(field), ..self }
    }

    /// Sets what the event holds back.
    pub fn gating(self, gate: Gate) -> Self {
        Self { gate: Some(gate), ..self }
    }

    /// Sets what follows from `additionalContext`.
    pub fn on_context(self, context: Consequences) -> Self {
        Self { context, ..self }
    }

    /// Sets what follows from plain text on stdout.
    pub fn on_plain_stdout(self, plain_stdout: Consequences) -> Self {
        Self { plain_stdout, ..self }
    }

    /// Sets what follows from a block of any kind: by exit code, in JSON, or on failure.
    pub fn on_block(self, block: Consequences) -> Self {
        Self { block_exit: block, block_decision: block, failure: block, ..self }
    }

    /// Sets what follows from a refusal in JSON alone.
    pub fn on_block_decision(self, block_decision: Consequences) -> Self {
        Self { block_decision, ..self }
    }

    /// Sets what follows from the halt field.
    pub fn on_halt(self, halt: Consequences) -> Self {
        Self { halt, ..self }
    }

    /// Sets what follows when a hook fails that is set to block on failure.
    pub fn on_failure(self, failure: Consequences) -> Self {
        Self { failure, ..self }
    }

    /// Sets which reasons the model gets.
    pub fn keeping(self, reasons: Keep) -> Self {
        Self { reasons, ..self }
    }

    /// Sets how long a reason may be.
    pub fn limiting_reasons(self, limit: TextLimit) -> Self {
        Self { reason_limit: Some(limit), ..self }
    }

    /// Sets how much context all hooks together may add on this event.
    pub fn limiting_context(self, limit: TextLimit) -> Self {
        Self { context_limit: Some(limit), ..self }
    }

    /// Sets how matchers are written on this event.
    pub fn matching_by(self, syntax: MatcherSyntax) -> Self {
        Self { matcher: Some(syntax), ..self }
    }

    /// Sets the JSON that instructions give as the way to block.
    pub fn best_blocked_by(self, example: &'static str) -> Self {
        Self { block_example: Some(example), ..self }
    }

    /// Adds a rule.
    pub fn with(mut self, quirk: Quirk) -> Self {
        self.quirks.push(quirk);
        self
    }

    /// Whether `quirk` holds.
    pub fn has(&self, quirk: Quirk) -> bool {
        self.quirks.contains(&quirk)
    }

    /// Whether the event gives a hook `capability`.
    pub fn honours(&self, capability: Capability) -> bool {
        let by_block = |consequence| {
            self.block_exit.contains(&consequence) || self.block_decision.contains(&consequence)
        };
        match capability {
            Capability::Veto => by_block(Consequence::Veto),
            Capability::Inject => self.context.contains(&Consequence::Tell),
            Capability::Feedback => by_block(Consequence::Tell),
            Capability::Halt => self.halt.contains(&Consequence::EndTurn),
            Capability::StdoutContext => self.plain_stdout.contains(&Consequence::Tell),
        }
    }
}

/// The events of one harness, and what each was measured to do.
#[doc(alias = "EventCapabilityTable")]
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct CapabilityTable {
    captured_from: &'static str,
    events: Vec<(&'static str, Option<EventCapability>)>,
}

impl CapabilityTable {
    /// An empty table for the version of a harness that was measured.
    pub fn new(captured_from: &'static str) -> Self {
        Self { captured_from, events: Vec::new() }
    }

    /// Sets the row of `event`.
    pub fn with_row(self, event: &'static str, row: EventCapability) -> Self {
        self.with_event(event, Some(row))
    }

    /// Adds events that exist but were not measured, and so have no row.
    pub fn with_unmeasured(self, events: &[&'static str]) -> Self {
        events.iter().fold(self, |table, event| table.with_event(event, None))
    }

    fn with_event(mut self, event: &'static str, row: Option<EventCapability>) -> Self {
        match self.events.iter_mut().find(|(name, _)| *name == event) {
            Some(entry) => entry.1 = row,
            None => self.events.push((event, row)),
        }
        self
    }

    /// The version of the harness that was measured.
    pub fn captured_from(&self) -> &'static str {
        self.captured_from
    }

    /// The row of `event`, if it was measured.
    pub fn row(&self, event: &str) -> Option<&EventCapability> {
        self.events.iter().find(|(name, _)| *name == event)?.1.as_ref()
    }

    /// Whether the harness has `event`, measured or not.
    pub fn knows(&self, event: &str) -> bool {
        self.events().any(|name| name == event)
    }

    /// Every event of the harness, measured or not.
    pub fn events(&self) -> impl Iterator<Item = &'static str> {
        self.events.iter().map(|(name, _)| *name)
    }
}
