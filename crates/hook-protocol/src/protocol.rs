use std::sync::Arc;

use serde_json::Value;

use crate::{
    Answer, ConditionGrammar, HookInput, MatcherSyntax, Printed, Stdout, TextLimit,
    parse_hook_output,
};

const USUAL_CONTEXT: &str =
    r#"{"hookSpecificOutput":{"hookEventName":"EVENT","additionalContext":"…"}}"#;

/// Says what a harness makes of a hook's stdout.
pub type StdoutReader = fn(&Printed<'_>, &HookProtocol) -> Stdout;

/// Given a tool's name and the input that a hook offers for it, returns the input that the tool
/// gets, or `None` if the call then fails.
pub type InputRewriter = fn(&str, &Value) -> Option<Value>;

/// A rule of a harness that holds on all of its events.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Convention {
    /// Stdout is read only when the hook succeeds.
    ReadsStdoutOnlyOnSuccess,
    /// The block exit code counts only together with text on stderr.
    BlockExitNeedsReason,
    /// Hooks with the same name, command and condition run once.
    Deduplicates,
    /// Answers count in the order in which hooks finish, not in the order of the config.
    CountsInFinishingOrder,
    /// A hook runs until its pipes close, even if a child holds them.
    WaitsForPipes,
    /// A hook that runs in the background has no deadline.
    BackgroundHasNoDeadline,
    /// With the block exit code and nothing on stderr, plain stdout is the reason.
    StdoutIsFallbackReason,
    /// A hook's standard streams are sockets, which Linux cannot open as `/dev/stdin` and the like.
    StreamsAreSockets,
    /// The answer is stdout or, if that is blank, stderr. If it is JSON, the exit code is ignored.
    /// Other text blocks at any exit code above 1.
    ReadsOneStream,
    /// Stdout is read when the hook succeeds or ends with the block exit code, and never else.
    ReadsStdoutUnlessFailed,
    /// Of several rewrites, the last in the config counts, whichever hook ends last.
    LastRewriteWins,
    /// A hook starts in the root of the project, wherever the agent works.
    RunsInProjectRoot,
}

/// How one harness talks to its hooks, on every event.
#[derive(Debug, Clone)]
#[non_exhaustive]
#[must_use]
pub struct HookProtocol {
    /// The name of the harness.
    pub name: &'static str,
    /// The exit code with which a hook blocks.
    #[doc(alias = "blockExitCode")]
    pub block_exit_code: i32,
    /// The decision values that refuse an action.
    #[doc(alias = "denyDecisionValues")]
    pub deny_decision_values: &'static [&'static str],
    /// The JSON field whose value `false` halts the turn.
    #[doc(alias = "haltsTurnField")]
    pub halts_turn_field: Option<&'static str>,
    /// The events known to take `additionalContext`. Only a harness without a table needs it.
    #[doc(alias = "injectableEvents")]
    pub injectable_events: &'static [&'static str],
    /// The payload field that names the event.
    pub event_field: &'static str,
    /// The events whose payloads lack that field.
    pub unnamed_events: &'static [&'static str],
    /// How matchers are written.
    pub matcher: MatcherSyntax,
    /// The grammar of conditions. A harness without one ignores them.
    pub condition: Option<Arc<dyn ConditionGrammar>>,
    /// Pairs of a tool's name and another name that it answers to.
    pub tool_aliases: &'static [(&'static str, &'static str)],
    /// How much context a hook may add at once.
    pub context_limit: Option<TextLimit>,
    /// JSON that adds context, for instructions. `EVENT` stands for the name of the event.
    pub context_example: &'static str,
    /// How stdout is read.
    pub read_stdout: StdoutReader,
    /// How a rewritten tool input is taken.
    pub rewrite_input: InputRewriter,
    /// The rules that hold on all events.
    pub conventions: &'static [Convention],
}

impl HookProtocol {
    /// A protocol that blocks by exit code, and takes any JSON object on stdout as it stands.
    pub fn new(name: &'static str, block_exit_code: i32) -> Self {
        Self {
            name,
            block_exit_code,
            deny_decision_values: &[],
            halts_turn_field: None,
            injectable_events: &[],
            event_field: HookInput::EVENT_FIELD,
            unnamed_events: &[],
            matcher: MatcherSyntax::default(),
            condition: None,
            tool_aliases: &[],
            context_limit: None,
            context_example: USUAL_CONTEXT,
            read_stdout: read_leniently,
            rewrite_input: |_, offered| Some(offered.clone()),
            conventions: &[],
        }
    }

    /// Sets the decision values that refuse an action.
    pub fn denying_with(self, deny_decision_values: &'static [&'static str]) -> Self {
        Self { deny_decision_values, ..self }
    }

    /// Sets the JSON field that halts the turn.
    pub fn halting_with(self, field: &'static str) -> Self {
        Self { halts_turn_field: Some(field), ..self }
    }

    /// Whether `rule` holds.
    pub fn has(&self, rule: Convention) -> bool {
        self.conventions.contains(&rule)
    }

    /// The name of the event in `input`, or an empty string if it has none.
    pub fn event_of<'a>(&self, input: &'a HookInput) -> &'a str {
        input.unsent_event().or(input.text(self.event_field)).unwrap_or_default()
    }

    /// `input` as a payload of `event`.
    ///
    /// If the harness does not send the name of this event, the payload has no field for it, and
    /// only [`event_of`](Self::event_of) knows it. Such a name is lost when the payload is
    /// serialised.
    pub fn name_event(&self, mut input: HookInput, event: &str) -> HookInput {
        if self.unnamed_events.contains(&event) {
            input.fields_mut().retain(|field, _| field != self.event_field);
            input.with_unsent_event(Some(event))
        } else {
            input.with_unsent_event(None).with(self.event_field, event)
        }
    }

    /// `name`, then the other names that it answers to.
    pub fn names_of<'a>(&self, name: &'a str) -> Vec<&'a str> {
        let aliases = self.tool_aliases.iter().filter(|(tool, _)| *tool == name);
        std::iter::once(name).chain(aliases.map(|(_, alias)| *alias)).collect()
    }
}

fn read_leniently(printed: &Printed<'_>, protocol: &HookProtocol) -> Stdout {
    match parse_hook_output(printed.stdout) {
        Some(output) => Answer::new(output, protocol).into(),
        None => Stdout::text(printed.stdout.trim()),
    }
}
