//! The rules. Each has a section in `docs/rules.md`, whose examples the tests run.

mod approves_everything;
mod bad_interpreter;
mod bashism;
mod block_ignored;
mod block_swallowed;
mod block_too_late;
mod blocks_everything;
mod case;
mod condition_never_matches;
mod config_faults;
mod draft;
mod ended_by_set_e;
mod event_read_as_text;
mod failure_swallowed;
mod field_not_sent;
mod file_not_yet_written;
mod filter_ignored;
mod form_missed;
mod formatter_does_not_write;
mod guard_inverted;
mod halt_does_not_block;
pub(crate) mod http_reply_ignored;
mod idiom_refused;
mod jq_output_quoted;
mod json_not_read;
mod json_rejected;
mod lost_text;
mod matcher_misses_tool;
mod matcher_never_matches;
mod message_for_user;
mod not_on_macos;
mod path_assumed_relative;
mod path_not_printed;
mod pattern_rejected;
mod plain_stdout_ignored;
mod plugin_path;
mod ported_matcher;
mod reason_lost;
mod relative_path;
mod result_replaced;
mod rewrite_breaks_call;
mod rewrite_hides_status;
mod rule_file_broken;
mod script_error;
mod script_missing;
mod script_not_executable;
mod state_not_kept;
mod stderr_at_exit_0;
mod stdin_read_twice;
mod stop_loop;
mod stream_opened_by_name;
mod success_taken_for_failure;
mod terminal_needed;
mod text_dropped;
mod timeout_too_short;
mod transcript_misread;
mod unquoted_path;
mod user_message_discarded;
mod variable_not_set;
mod wrong_exit_code;

use std::cmp::Reverse;

use adapters::Harness;
use adapters::config::ConfigFile;

pub(crate) use self::case::Case;
use self::draft::Draft;
use crate::locate::Locator;
use crate::report::{Effect, Finding};

const MANUAL: &str = include_str!("rules.md");

/// The rules about one hook, in no order that matters.
const HOOK_RULES: &[Rule] = &[
    approves_everything::RULE,
    bad_interpreter::RULE,
    bashism::RULE,
    block_ignored::RULE,
    block_swallowed::RULE,
    block_too_late::RULE,
    blocks_everything::RULE,
    condition_never_matches::RULE,
    ended_by_set_e::RULE,
    event_read_as_text::RULE,
    failure_swallowed::RULE,
    field_not_sent::RULE,
    file_not_yet_written::RULE,
    filter_ignored::RULE,
    form_missed::RULE,
    formatter_does_not_write::RULE,
    guard_inverted::RULE,
    halt_does_not_block::RULE,
    http_reply_ignored::RULE,
    idiom_refused::RULE,
    jq_output_quoted::RULE,
    json_not_read::RULE,
    json_rejected::RULE,
    matcher_misses_tool::RULE,
    matcher_never_matches::RULE,
    message_for_user::RULE,
    not_on_macos::RULE,
    path_assumed_relative::RULE,
    path_not_printed::RULE,
    pattern_rejected::RULE,
    plain_stdout_ignored::RULE,
    plugin_path::RULE,
    reason_lost::RULE,
    relative_path::RULE,
    result_replaced::RULE,
    rewrite_breaks_call::RULE,
    rewrite_hides_status::RULE,
    rule_file_broken::RULE,
    script_error::RULE,
    script_missing::RULE,
    script_not_executable::RULE,
    state_not_kept::RULE,
    stderr_at_exit_0::RULE,
    stdin_read_twice::RULE,
    stop_loop::RULE,
    stream_opened_by_name::RULE,
    success_taken_for_failure::RULE,
    terminal_needed::RULE,
    text_dropped::RULE,
    timeout_too_short::RULE,
    transcript_misread::RULE,
    unquoted_path::RULE,
    user_message_discarded::RULE,
    variable_not_set::RULE,
    wrong_exit_code::RULE,
];

/// How early in a hook's way from its config to the model a fault lies. An early fault causes later
/// ones, so of several with one effect only the earliest is reported.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Config,
    Path,
    Start,
    Input,
    Logic,
    Answer,
    Exit,
    Keys,
    Text,
    Wording,
}

/// One kind of fault.
#[derive(Debug, Clone, Copy)]
pub struct Rule {
    /// Its name in reports and in `hookproof.toml`.
    pub id: &'static str,
    /// Its usual effect. Lost text that was meant to stop something is `does-not-block` instead.
    pub effect: Effect,
    stage: Stage,
    judge: fn(&Case<'_>) -> Option<Draft>,
}

impl Rule {
    /// Its section of the manual, without the heading.
    pub fn explanation(&self) -> &'static str {
        let section =
            MANUAL.split_once(&format!("\n## {}\n", self.id)).map_or("", |(_, rest)| rest);
        section.split("\n## ").next().unwrap_or_default().trim()
    }

    /// The first paragraph of its explanation, on one line.
    pub fn summary(&self) -> String {
        self.explanation().split("\n\n").next().unwrap_or_default().replace('\n', " ")
    }
}

/// A name that no rule has.
#[derive(Debug, thiserror::Error)]
#[error("there is no rule {id:?}; did you mean {closest}? `hookproof explain` lists them all")]
pub struct UnknownRule {
    id: String,
    closest: &'static str,
}

/// Every rule, those about the config first.
pub fn all() -> impl Iterator<Item = Rule> {
    let mut rules = HOOK_RULES.to_vec();
    rules.sort_by_key(|rule| (rule.stage, rule.id));
    config_faults::RULES.iter().map(|(_, rule)| *rule).chain(rules)
}

/// The rule with this `id`.
///
/// # Errors
///
/// There is none.
pub fn find(id: &str) -> Result<Rule, UnknownRule> {
    all().find(|rule| rule.id == id).ok_or_else(|| {
        let known = all().map(|rule| rule.id);
        let closest = known.min_by_key(|it| (!it.contains(id), strsim::levenshtein(it, id)));
        UnknownRule { id: id.to_owned(), closest: closest.unwrap_or_default() }
    })
}

pub(crate) fn about_hook(case: &Case<'_>, locator: &Locator<'_>) -> Vec<Finding> {
    let mut findings: Vec<_> = config_faults::about_hook(case)
        .map(|(rule, draft)| draft.about_hook(rule, case, locator))
        .collect();
    if case.hook.config.dropped.is_some() {
        return findings;
    }
    let mut drafts: Vec<_> =
        HOOK_RULES.iter().filter_map(|rule| Some((rule, (rule.judge)(case)?))).collect();
    drafts.sort_by_key(|(rule, draft)| (Reverse(draft.severity), rule.stage, rule.id));
    for (rule, draft) in drafts {
        let finding = draft.about_hook(rule, case, locator);
        if !findings.iter().any(|earlier| explains(earlier, &finding)) {
            findings.push(finding);
        }
    }
    findings
}

/// Whether `later` is only a symptom of `earlier`.
fn explains(earlier: &Finding, later: &Finding) -> bool {
    // A block that fails also loses its text, which is the same fault.
    let kinds = [earlier, later].map(|finding| match finding.effect {
        Effect::DoesNotBlock => Effect::Undelivered,
        effect => effect,
    });
    let is_same_line =
        earlier.cause.is_some() && earlier.cause == later.cause && !later.detail.is_conditional;
    earlier.severity >= later.severity && (kinds[0] == kinds[1] || is_same_line)
}

/// The faults of `file` that cost all of it, or that concern no hook.
pub fn about_file(
    harness: &'static Harness,
    file: &ConfigFile,
    locator: &Locator<'_>,
) -> Vec<Finding> {
    let drafts = config_faults::about_file(file);
    drafts.map(|(rule, draft)| draft.about_file(rule, harness, file, locator)).collect()
}
