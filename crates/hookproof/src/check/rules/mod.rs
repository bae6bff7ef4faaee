//! The rules. Each has a section in `docs/rules.md`, whose examples the tests run.

mod bad_interpreter;
mod bashism;
mod block_ignored;
mod block_too_late;
mod blocks_everything;
mod condition_never_matches;
mod config_faults;
mod draft;
mod event_read_as_text;
mod field_not_sent;
mod file_not_yet_written;
mod filter_ignored;
mod guard_inverted;
mod halt_does_not_block;
mod jq_output_quoted;
mod json_not_read;
mod json_rejected;
mod lost_text;
mod matcher_misses_tool;
mod matcher_never_matches;
mod message_for_user;
mod path_assumed_relative;
mod plain_stdout_ignored;
mod plugin_path;
mod reason_lost;
mod relative_path;
mod rewrite_breaks_call;
mod rule_file_broken;
mod script_error;
mod script_missing;
mod script_not_executable;
mod stderr_at_exit_0;
mod stdin_read_twice;
mod stop_loop;
mod stream_opened_by_name;
mod terminal_needed;
mod text_dropped;
mod timeout_too_short;
mod transcript_misread;
mod unquoted_path;
mod variable_not_set;
mod wrong_exit_code;

use adapters::config::ConfigFile;

use self::draft::Draft;
use super::code::Code;
use super::locate::Locator;
use super::probe::{Evidence, Failure, Misreading, State, Trial};
use super::stimuli::Belief;
use super::{Effect, Finding, Severity};
use crate::project::Hook;

const MANUAL: &str = include_str!("rules.md");

/// The rules about one hook. Of those with the same effect the first is reported, so a rule that
/// names a cause comes before one that only sees its symptom.
const HOOK_RULES: &[Rule] = &[
    matcher_never_matches::RULE,
    condition_never_matches::RULE,
    matcher_misses_tool::RULE,
    unquoted_path::RULE,
    script_not_executable::RULE,
    bad_interpreter::RULE,
    script_missing::RULE,
    plugin_path::RULE,
    bashism::RULE,
    stream_opened_by_name::RULE,
    terminal_needed::RULE,
    script_error::RULE,
    relative_path::RULE,
    rule_file_broken::RULE,
    path_assumed_relative::RULE,
    event_read_as_text::RULE,
    field_not_sent::RULE,
    file_not_yet_written::RULE,
    transcript_misread::RULE,
    variable_not_set::RULE,
    stdin_read_twice::RULE,
    jq_output_quoted::RULE,
    halt_does_not_block::RULE,
    json_rejected::RULE,
    block_ignored::RULE,
    wrong_exit_code::RULE,
    json_not_read::RULE,
    block_too_late::RULE,
    reason_lost::RULE,
    text_dropped::RULE,
    stderr_at_exit_0::RULE,
    plain_stdout_ignored::RULE,
    message_for_user::RULE,
    rewrite_breaks_call::RULE,
    filter_ignored::RULE,
    stop_loop::RULE,
    guard_inverted::RULE,
    blocks_everything::RULE,
    timeout_too_short::RULE,
];

#[derive(Debug, Clone, Copy)]
pub(crate) struct Rule {
    pub(crate) id: &'static str,
    /// Its usual effect. Lost text that was meant to stop something is `does-not-block` instead.
    pub(crate) effect: Effect,
    judge: fn(&Case<'_>) -> Option<Draft>,
}

impl Rule {
    /// Its section of the manual, without the heading.
    pub(crate) fn explanation(&self) -> &'static str {
        let section =
            MANUAL.split_once(&format!("\n## {}\n", self.id)).map_or("", |(_, rest)| rest);
        section.split("\n## ").next().unwrap_or_default().trim()
    }

    /// The first paragraph of its explanation, on one line.
    pub(crate) fn summary(&self) -> String {
        self.explanation().split("\n\n").next().unwrap_or_default().replace('\n', " ")
    }
}

pub(crate) fn all() -> impl Iterator<Item = Rule> {
    config_faults::RULES.iter().map(|(_, rule)| *rule).chain(HOOK_RULES.iter().copied())
}

pub(crate) fn find(id: &str) -> anyhow::Result<Rule> {
    all().find(|rule| rule.id == id).ok_or_else(|| {
        let closest = all()
            .map(|rule| rule.id)
            .min_by_key(|known| (!known.contains(id), strsim::levenshtein(known, id)))
            .unwrap_or_default();
        anyhow::anyhow!(
            "there is no rule {id:?}; did you mean {closest}? `hookproof explain` lists them all"
        )
    })
}

/// All that is known of one hook.
#[derive(Debug, Clone, Copy)]
pub(super) struct Case<'a> {
    pub(super) hook: Hook<'a>,
    pub(super) code: &'a Code,
    pub(super) state: &'a State,
    pub(super) evidence: &'a Evidence,
}

impl Case<'_> {
    /// The first run that failed in a way that `pick` has something to say about.
    fn failed<T>(&self, pick: impl Fn(&Failure) -> Option<T>) -> Option<(&Trial, T)> {
        self.evidence.trials.iter().find_map(|trial| Some((trial, pick(trial.failure.as_ref()?)?)))
    }

    /// The misreading that rests on a belief that `is_meant`, if there is one.
    fn misreads(&self, is_meant: impl Fn(&Belief) -> bool) -> Option<&Misreading> {
        self.evidence.misreading.as_ref().filter(|found| found.beliefs.iter().any(is_meant))
    }

    /// Whether a hook of this event can stop its action in any way.
    fn guards(&self) -> bool {
        self.hook.honours(hook_protocol::Capability::Veto)
    }

    fn how_to_block(&self) -> String {
        let code = self.hook.harness.protocol.block_exit_code;
        format!("write the reason to stderr and exit {code}")
    }
}

fn drafts<'a>(case: &'a Case<'_>) -> impl Iterator<Item = (&'static Rule, Draft)> + 'a {
    let is_loaded = case.hook.config.dropped.is_none();
    HOOK_RULES
        .iter()
        .filter(move |_| is_loaded)
        .filter_map(|rule| Some((rule, (rule.judge)(case)?)))
}

/// Whether the runs so far show an error, so that more would add nothing.
pub(super) fn condemns(case: &Case<'_>) -> bool {
    drafts(case).any(|(_, draft)| draft.severity == Severity::Error)
}

pub(super) fn about_hook(case: &Case<'_>, locator: &Locator<'_>) -> Vec<Finding> {
    let hook = case.hook;
    let finish = |(rule, draft): (&Rule, Draft)| {
        draft.finish(
            rule,
            locator.source_of(hook),
            hook.file,
            hook.config.span_of("command"),
            locator,
        )
    };
    let mut judged: Vec<_> = drafts(case).map(finish).collect();
    judged.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    let mut findings: Vec<_> = config_faults::about_hook(case).map(finish).collect();
    // A block that fails also loses its text, which is the same fault.
    let kind = |finding: &Finding| {
        if finding.effect == Effect::DoesNotBlock { Effect::Undelivered } else { finding.effect }
    };
    for finding in judged {
        if findings
            .iter()
            .all(|earlier| kind(earlier) != kind(&finding) || earlier.severity < finding.severity)
        {
            findings.push(finding);
        }
    }
    findings
}

pub(super) fn about_file(file: &ConfigFile, locator: &Locator<'_>) -> Vec<Finding> {
    let finish = |(rule, draft): (&Rule, Draft)| {
        let span = draft.span.clone().unwrap_or_default();
        draft.finish(rule, locator.source(file, &span), file, span, locator)
    };
    config_faults::about_file(file).map(finish).collect()
}
