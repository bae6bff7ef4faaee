//! A program written against release 54838e7: it names each public item, with its types.
//!
//! It was generated from that release's rustdoc output, and is only compiled. Never edit it to make
//! it compile: what breaks here breaks for the users of that release.

use run_hook::host::ConfigError as _;
use run_hook::host::Dialect as _;
use run_hook::host::Launch as _;
use run_hook::host::Outcome as _;
use run_hook::host::hari_seldon as _;
use run_hook::host::namzu as _;
use run_hook::host::CancelToken as _;
use run_hook::Harness as _;
use run_hook::claude_code as _;
use run_hook::codex as _;
use run_hook::DeliveryChannel as _;
use run_hook::HookDelivery as _;
use run_hook::StrandedOutput as _;
use run_hook::BlockMechanism as _;
use run_hook::Decision as _;
use run_hook::HookInput as _;
use run_hook::HookOutput as _;
use run_hook::decide_hook as _;
use run_hook::parse_hook_output as _;
use run_hook::EgressAttempt as _;
use run_hook::Error as _;
use run_hook::Exit as _;
use run_hook::RunOptions as _;
use run_hook::ScriptResult as _;
use run_hook::Spawner as _;
use run_hook::egress_routes as _;
use run_hook::run_script as _;
use run_hook::run_script_with as _;
use run_harness::Entry as _;
use hook_relay::Handoff as _;
use hook_relay::Attention as _;
use hook_protocol::Printed as _;
use hook_protocol::ConditionGrammar as _;
use hook_protocol::InputRewriter as _;
use hook_protocol::StdoutReader as _;
use hook_delivery::DeliveryFacts as _;
use hook_delivery::HookEmission as _;
use hook_delivery::FinishedHook as _;
use adapters::host::Dialect as _;
use run_script::Spawner as _;
use run_hook::host::Dispatcher as _;
use run_hook::host::Notice as _;
use run_hook::host::Load as _;
use run_hook::host::LifecycleManager as _;
use run_hook::Events as _;
use run_hook::FileToolOptions as _;
use run_hook::HookOptions as _;
use run_hook::Property as _;
use run_hook::PropertyResult as _;

// hook_protocol
const fn wrapper_new(name: &'static str, options_with_value: &'static [&'static str]) -> hook_protocol::tool_rules::Wrapper { hook_protocol::tool_rules::Wrapper::new(name, options_with_value) }
const fn wrapper_after_operands(this: hook_protocol::tool_rules::Wrapper, operands: usize) -> hook_protocol::tool_rules::Wrapper { hook_protocol::tool_rules::Wrapper::after_operands(this, operands) }
const fn wrapper_unless(this: hook_protocol::tool_rules::Wrapper, query_options: &'static [&'static str]) -> hook_protocol::tool_rules::Wrapper { hook_protocol::tool_rules::Wrapper::unless(this, query_options) }
fn wrapper_traits() where hook_protocol::tool_rules::Wrapper: Send + Sync + std::fmt::Debug + Clone + Copy + PartialEq + Eq {}
fn tool_rules_fields(it: &hook_protocol::tool_rules::ToolRules) { let hook_protocol::tool_rules::ToolRules { shell_tools, file_tools, wrappers, .. } = it; let _: &&'static [(&'static str, &'static str)] = shell_tools; let _: &&'static [(&'static str, &'static str)] = file_tools; let _: &&'static [hook_protocol::tool_rules::Wrapper] = wrappers; }
fn tool_rules_traits() where hook_protocol::tool_rules::ToolRules: Send + Sync + std::fmt::Debug + Clone + Default + hook_protocol::ConditionGrammar {}
fn split_rule(rule: &str) -> (&str, Option<&str>) { hook_protocol::tool_rules::split_rule(rule) }
fn answer_fields(it: &hook_protocol::Answer) { let hook_protocol::Answer { output, block, halt, permission, context, extra_text, updated_input, background, ignored, .. } = it; let _: &hook_protocol::HookOutput = output; let _: &Option<hook_protocol::Refusal> = block; let _: &Option<hook_protocol::Refusal> = halt; let _: &Option<hook_protocol::Permission> = permission; let _: &Option<String> = context; let _: &Option<String> = extra_text; let _: &Option<serde_json::Value> = updated_input; let _: &bool = background; let _: &Vec<hook_protocol::Loss> = ignored; }
fn answer_new(output: hook_protocol::HookOutput, protocol: &hook_protocol::HookProtocol) -> hook_protocol::Answer { hook_protocol::Answer::new(output, protocol) }
fn answer_traits() where hook_protocol::Answer: Send + Sync + std::fmt::Debug + Clone + Default + PartialEq + Eq {}
fn permission_variants(it: &hook_protocol::Permission) { use hook_protocol::Permission as E; match it { E::Allow => {} E::Ask(f0) => { let _: &Option<String> = f0; } E::Defer => {} _ => {} } }
fn permission_traits() where hook_protocol::Permission: Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq {}
fn printed_fields<'a>(it: &hook_protocol::Printed<'a>) { let hook_protocol::Printed { event, tool, background, stdout, .. } = it; let _: &&'a str = event; let _: &Option<&'a str> = tool; let _: &bool = background; let _: &&'a str = stdout; }
fn printed_new<'a>(event: &'a str, stdout: &'a str) -> hook_protocol::Printed<'a> { hook_protocol::Printed::<'a>::new(event, stdout) }
fn refusal_fields(it: &hook_protocol::Refusal) { let hook_protocol::Refusal { reason, .. } = it; let _: &Option<String> = reason; }
fn refusal_because<'a>(reasons: impl IntoIterator<Item = Option<&'a str>>) -> hook_protocol::Refusal { hook_protocol::Refusal::because(reasons) }
fn refusal_traits() where hook_protocol::Refusal: Send + Sync + std::fmt::Debug + Clone + Default + PartialEq + Eq {}
fn stdout_variants(it: &hook_protocol::Stdout) { use hook_protocol::Stdout as E; match it { E::Empty => {} E::Text(f0) => { let _: &String = f0; } E::Answer(f0) => { let _: &Box<hook_protocol::Answer> = f0; } E::Discarded(f0) => { let _: &hook_protocol::Loss = f0; } } }
fn stdout_text(text: &str) -> hook_protocol::Stdout { hook_protocol::Stdout::text(text) }
fn stdout_traits() where hook_protocol::Stdout: Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq + From<hook_protocol::Answer> + From<hook_protocol::Loss> {}
fn capability_variants(it: &hook_protocol::Capability) { use hook_protocol::Capability as E; match it { E::Veto => {} E::Inject => {} E::Feedback => {} E::Halt => {} E::StdoutContext => {} _ => {} } }
fn capability_traits() where hook_protocol::Capability: Send + Sync + std::fmt::Debug + Clone + Copy + PartialEq + Eq {}
fn capability_table_new(captured_from: &'static str) -> hook_protocol::CapabilityTable { hook_protocol::CapabilityTable::new(captured_from) }
fn capability_table_with_row(this: hook_protocol::CapabilityTable, event: &'static str, row: hook_protocol::EventCapability) -> hook_protocol::CapabilityTable { hook_protocol::CapabilityTable::with_row(this, event, row) }
fn capability_table_with_unmeasured(this: hook_protocol::CapabilityTable, events: &[&'static str]) -> hook_protocol::CapabilityTable { hook_protocol::CapabilityTable::with_unmeasured(this, events) }
fn capability_table_captured_from(this: &hook_protocol::CapabilityTable) -> &'static str { hook_protocol::CapabilityTable::captured_from(this) }
fn capability_table_row<'s>(this: &'s hook_protocol::CapabilityTable, event: &str) -> Option<&'s hook_protocol::EventCapability> { hook_protocol::CapabilityTable::row(this, event) }
fn capability_table_knows(this: &hook_protocol::CapabilityTable, event: &str) -> bool { hook_protocol::CapabilityTable::knows(this, event) }
fn capability_table_events(this: &hook_protocol::CapabilityTable) -> impl Iterator<Item = &'static str> { hook_protocol::CapabilityTable::events(this) }
fn capability_table_traits() where hook_protocol::CapabilityTable: Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq {}
fn carries_variants(it: &hook_protocol::Carries) { use hook_protocol::Carries as E; match it { E::Tool => {} E::Prompt => {} E::Stop => {} E::Session => {} E::None => {} _ => {} } }
fn carries_traits() where hook_protocol::Carries: Send + Sync + std::fmt::Debug + Clone + Copy + Default + PartialEq + Eq {}
fn consequence_variants(it: &hook_protocol::Consequence) { use hook_protocol::Consequence as E; match it { E::Tell => {} E::Veto => {} E::EndTurn => {} E::CancelVeto => {} E::Preempt => {} E::Mute => {} _ => {} } }
fn consequence_traits() where hook_protocol::Consequence: Send + Sync + std::fmt::Debug + Clone + Copy + PartialEq + Eq {}
fn event_capability_fields(it: &hook_protocol::EventCapability) { let hook_protocol::EventCapability { carries, matcher_field, gate, context, plain_stdout, block_exit, block_decision, halt, failure, reasons, reason_limit, quirks, .. } = it; let _: &hook_protocol::Carries = carries; let _: &Option<&'static str> = matcher_field; let _: &Option<hook_protocol::Gate> = gate; let _: &&'static [hook_protocol::Consequence] = context; let _: &&'static [hook_protocol::Consequence] = plain_stdout; let _: &&'static [hook_protocol::Consequence] = block_exit; let _: &&'static [hook_protocol::Consequence] = block_decision; let _: &&'static [hook_protocol::Consequence] = halt; let _: &&'static [hook_protocol::Consequence] = failure; let _: &hook_protocol::Keep = reasons; let _: &Option<hook_protocol::TextLimit> = reason_limit; let _: &Vec<hook_protocol::Quirk> = quirks; }
fn event_capability_new(carries: hook_protocol::Carries) -> hook_protocol::EventCapability { hook_protocol::EventCapability::new(carries) }
fn event_capability_matching(this: hook_protocol::EventCapability, field: &'static str) -> hook_protocol::EventCapability { hook_protocol::EventCapability::matching(this, field) }
fn event_capability_gating(this: hook_protocol::EventCapability, gate: hook_protocol::Gate) -> hook_protocol::EventCapability { hook_protocol::EventCapability::gating(this, gate) }
fn event_capability_on_context(this: hook_protocol::EventCapability, context: &'static [hook_protocol::Consequence]) -> hook_protocol::EventCapability { hook_protocol::EventCapability::on_context(this, context) }
fn event_capability_on_plain_stdout(this: hook_protocol::EventCapability, plain_stdout: &'static [hook_protocol::Consequence]) -> hook_protocol::EventCapability { hook_protocol::EventCapability::on_plain_stdout(this, plain_stdout) }
fn event_capability_on_block(this: hook_protocol::EventCapability, block: &'static [hook_protocol::Consequence]) -> hook_protocol::EventCapability { hook_protocol::EventCapability::on_block(this, block) }
fn event_capability_on_block_decision(this: hook_protocol::EventCapability, block_decision: &'static [hook_protocol::Consequence]) -> hook_protocol::EventCapability { hook_protocol::EventCapability::on_block_decision(this, block_decision) }
fn event_capability_on_halt(this: hook_protocol::EventCapability, halt: &'static [hook_protocol::Consequence]) -> hook_protocol::EventCapability { hook_protocol::EventCapability::on_halt(this, halt) }
fn event_capability_on_failure(this: hook_protocol::EventCapability, failure: &'static [hook_protocol::Consequence]) -> hook_protocol::EventCapability { hook_protocol::EventCapability::on_failure(this, failure) }
fn event_capability_keeping(this: hook_protocol::EventCapability, reasons: hook_protocol::Keep) -> hook_protocol::EventCapability { hook_protocol::EventCapability::keeping(this, reasons) }
fn event_capability_limiting_reasons(this: hook_protocol::EventCapability, limit: hook_protocol::TextLimit) -> hook_protocol::EventCapability { hook_protocol::EventCapability::limiting_reasons(this, limit) }
fn event_capability_with(this: hook_protocol::EventCapability, quirk: hook_protocol::Quirk) -> hook_protocol::EventCapability { hook_protocol::EventCapability::with(this, quirk) }
fn event_capability_has(this: &hook_protocol::EventCapability, quirk: hook_protocol::Quirk) -> bool { hook_protocol::EventCapability::has(this, quirk) }
fn event_capability_honours(this: &hook_protocol::EventCapability, capability: hook_protocol::Capability) -> bool { hook_protocol::EventCapability::honours(this, capability) }
fn event_capability_traits() where hook_protocol::EventCapability: Send + Sync + std::fmt::Debug + Clone + Default + PartialEq + Eq {}
fn gate_variants(it: &hook_protocol::Gate) { use hook_protocol::Gate as E; match it { E::Action => {} E::ToolCall => {} E::Prompt => {} _ => {} } }
fn gate_traits() where hook_protocol::Gate: Send + Sync + std::fmt::Debug + Clone + Copy + PartialEq + Eq {}
fn keep_variants(it: &hook_protocol::Keep) { use hook_protocol::Keep as E; match it { E::All => {} E::First => {} E::Last => {} _ => {} } }
fn keep_traits() where hook_protocol::Keep: Send + Sync + std::fmt::Debug + Clone + Copy + Default + PartialEq + Eq {}
fn quirk_variants(it: &hook_protocol::Quirk) { use hook_protocol::Quirk as E; match it { E::EchoesOutput => {} E::EchoesNotices => {} E::MatchesFileName => {} E::MissingScriptPasses(f0) => { let _: &&'static [&'static str] = f0; } E::VetoSurvivesWrongEvent => {} E::FirstDecisionWins => {} E::BackgroundFeedback => {} E::RewakeFeedback => {} E::HaltTextNeedsDirectCall => {} _ => {} } }
fn quirk_traits() where hook_protocol::Quirk: Send + Sync + std::fmt::Debug + Clone + Copy + PartialEq + Eq {}
fn condition_grammar_select<T: hook_protocol::ConditionGrammar>(this: &T, condition: &str, event: &hook_protocol::HookInput, protocol: &hook_protocol::HookProtocol, roots: &hook_protocol::Roots) -> hook_protocol::Selection { <T as hook_protocol::ConditionGrammar>::select(this, condition, event, protocol, roots) }
fn roots_fields(it: &hook_protocol::Roots) { let hook_protocol::Roots { project, home, .. } = it; let _: &Option<String> = project; let _: &Option<String> = home; }
fn roots_new(project: Option<String>, home: Option<String>) -> hook_protocol::Roots { hook_protocol::Roots::new(project, home) }
fn roots_traits() where hook_protocol::Roots: Send + Sync + std::fmt::Debug + Clone + Default + PartialEq + Eq {}
fn selection_fields(it: &hook_protocol::Selection) { let hook_protocol::Selection { runs, reason, .. } = it; let _: &bool = runs; let _: &String = reason; }
fn selection_run(reason: impl Into<String>) -> hook_protocol::Selection { hook_protocol::Selection::run(reason) }
fn selection_skip(reason: impl Into<String>) -> hook_protocol::Selection { hook_protocol::Selection::skip(reason) }
fn selection_traits() where hook_protocol::Selection: Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq {}
fn block_mechanism_variants(it: &hook_protocol::BlockMechanism) { use hook_protocol::BlockMechanism as E; match it { E::ExitCode => {} E::DenyDecision => {} E::HaltField => {} } }
const _: [hook_protocol::BlockMechanism; 3] = hook_protocol::BlockMechanism::ALL;
fn block_mechanism_traits() where hook_protocol::BlockMechanism: Send + Sync + std::fmt::Debug + Clone + Copy + PartialEq + Eq + std::hash::Hash + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema {}
fn decision_variants(it: &hook_protocol::Decision) { use hook_protocol::Decision as E; match it { E::Allow => {} E::Deny => {} E::Ask => {} E::Defer => {} E::Approve => {} E::Block => {} _ => {} } }
fn decision_traits() where hook_protocol::Decision: Send + Sync + std::fmt::Debug + Clone + Copy + PartialEq + Eq + std::hash::Hash + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema {}
fn hook_decision_fields(it: &hook_protocol::HookDecision) { let hook_protocol::HookDecision { blocked, halts_turn, blocked_by, decision, .. } = it; let _: &bool = blocked; let _: &bool = halts_turn; let _: &Vec<hook_protocol::BlockMechanism> = blocked_by; let _: &Option<hook_protocol::Decision> = decision; }
fn hook_decision_traits() where hook_protocol::HookDecision: Send + Sync + std::fmt::Debug + Clone + Default + PartialEq + Eq {}
fn decide_hook(exit_code: Option<i32>, json: Option<&hook_protocol::HookOutput>, protocol: &hook_protocol::HookProtocol) -> hook_protocol::HookDecision { hook_protocol::decide_hook(exit_code, json, protocol) }
fn handler_fields(it: &hook_protocol::Handler) { let hook_protocol::Handler { command, matcher, condition, timeout, background, rewakes, blocks_on_failure, context_limit, refused, .. } = it; let _: &String = command; let _: &Option<String> = matcher; let _: &Option<String> = condition; let _: &Option<std::time::Duration> = timeout; let _: &bool = background; let _: &bool = rewakes; let _: &bool = blocks_on_failure; let _: &Option<hook_protocol::TextLimit> = context_limit; let _: &Option<&'static str> = refused; }
fn handler_deadline(this: &hook_protocol::Handler, protocol: &hook_protocol::HookProtocol) -> Option<std::time::Duration> { hook_protocol::Handler::deadline(this, protocol) }
fn handler_traits() where hook_protocol::Handler: Send + Sync + std::fmt::Debug + Clone + Default + PartialEq + Eq {}
fn hook_input_new(event: &str) -> hook_protocol::HookInput { hook_protocol::HookInput::new(event) }
fn hook_input_with(this: hook_protocol::HookInput, field: &str, value: impl Into<serde_json::Value>) -> hook_protocol::HookInput { hook_protocol::HookInput::with(this, field, value) }
fn hook_input_with_tool(this: hook_protocol::HookInput, name: &str, input: serde_json::Value) -> hook_protocol::HookInput { hook_protocol::HookInput::with_tool(this, name, input) }
fn hook_input_get<'s>(this: &'s hook_protocol::HookInput, field: &str) -> Option<&'s serde_json::Value> { hook_protocol::HookInput::get(this, field) }
fn hook_input_text<'s>(this: &'s hook_protocol::HookInput, field: &str) -> Option<&'s str> { hook_protocol::HookInput::text(this, field) }
fn hook_input_tool_name<'s>(this: &'s hook_protocol::HookInput) -> Option<&'s str> { hook_protocol::HookInput::tool_name(this) }
fn hook_input_tool_input<'s>(this: &'s hook_protocol::HookInput) -> Option<&'s serde_json::Value> { hook_protocol::HookInput::tool_input(this) }
fn hook_input_fields<'s>(this: &'s hook_protocol::HookInput) -> &'s serde_json::Map<String, serde_json::Value> { hook_protocol::HookInput::fields(this) }
fn hook_input_fields_mut<'s>(this: &'s mut hook_protocol::HookInput) -> &'s mut serde_json::Map<String, serde_json::Value> { hook_protocol::HookInput::fields_mut(this) }
fn hook_input_traits() where hook_protocol::HookInput: Send + Sync + std::fmt::Debug + Clone + Default + PartialEq + Eq + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema + From<serde_json::Map<String, serde_json::Value>> + std::fmt::Display {}
const _: hook_protocol::TextLimit = hook_protocol::TextLimit::NONE;
const fn text_limit_utf8(max: usize) -> hook_protocol::TextLimit { hook_protocol::TextLimit::utf8(max) }
const fn text_limit_utf16(max: usize) -> hook_protocol::TextLimit { hook_protocol::TextLimit::utf16(max) }
const fn text_limit_keeping(this: hook_protocol::TextLimit, head: usize, tail: usize) -> hook_protocol::TextLimit { hook_protocol::TextLimit::keeping(this, head, tail) }
fn text_limit_max(this: &hook_protocol::TextLimit) -> usize { hook_protocol::TextLimit::max(this) }
fn text_limit_measure(this: &hook_protocol::TextLimit, text: &str) -> usize { hook_protocol::TextLimit::measure(this, text) }
fn text_limit_cut(this: &hook_protocol::TextLimit, text: &str) -> Option<String> { hook_protocol::TextLimit::cut(this, text) }
fn text_limit_traits() where hook_protocol::TextLimit: Send + Sync + std::fmt::Debug + Clone + Copy + PartialEq + Eq + std::fmt::Display {}
fn loss_fields(it: &hook_protocol::Loss) { let hook_protocol::Loss { cause, why, .. } = it; let _: &hook_protocol::LossCause = cause; let _: &String = why; }
fn loss_new(cause: hook_protocol::LossCause, why: impl Into<String>) -> hook_protocol::Loss { hook_protocol::Loss::new(cause, why) }
fn loss_traits() where hook_protocol::Loss: Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq {}
fn loss_cause_variants(it: &hook_protocol::LossCause) { use hook_protocol::LossCause as E; match it { E::StderrAtSuccess => {} E::WrongExitCode => {} E::StderrBesideJson => {} E::PlainStdoutIgnored => {} E::TextAroundJson => {} E::MalformedJson => {} E::InvalidJson => {} E::WrongEventName => {} E::UnsupportedAnswer => {} E::MisplacedField => {} E::ContextIgnored => {} E::BlockIgnored => {} E::MistakenForMissingScript => {} E::HaltIgnored => {} E::Displaced => {} E::Background => {} E::TimedOut => {} E::TooLong => {} _ => {} } }
fn loss_cause_traits() where hook_protocol::LossCause: Send + Sync + std::fmt::Debug + Clone + Copy + PartialEq + Eq + std::hash::Hash + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema {}
fn matcher_matches(this: &hook_protocol::Matcher, subject: &str) -> Result<bool, hook_protocol::MatcherError> { hook_protocol::Matcher::matches(this, subject) }
fn matcher_names<'s>(this: &'s hook_protocol::Matcher) -> Option<&'s [String]> { hook_protocol::Matcher::names(this) }
fn matcher_is_everything(this: &hook_protocol::Matcher) -> bool { hook_protocol::Matcher::is_everything(this) }
fn matcher_traits() where hook_protocol::Matcher: Send + Sync + std::fmt::Debug + Clone {}
fn matcher_error_variants(it: &hook_protocol::MatcherError) { use hook_protocol::MatcherError as E; match it { E::Invalid(f0) => { let _: &String = f0; } E::TooComplex => {} _ => {} } }
fn matcher_error_traits() where hook_protocol::MatcherError: Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq + std::error::Error + std::fmt::Display {}
const fn matcher_syntax_new(separators: &'static str, name_punctuation: &'static str, regex: hook_protocol::RegexDialect) -> hook_protocol::MatcherSyntax { hook_protocol::MatcherSyntax::new(separators, name_punctuation, regex) }
fn matcher_syntax_parse(this: &hook_protocol::MatcherSyntax, matcher: &str) -> Result<hook_protocol::Matcher, hook_protocol::MatcherError> { hook_protocol::MatcherSyntax::parse(this, matcher) }
fn matcher_syntax_traits() where hook_protocol::MatcherSyntax: Send + Sync + std::fmt::Debug + Clone + Copy + PartialEq + Eq + Default {}
fn regex_dialect_variants(it: &hook_protocol::RegexDialect) { use hook_protocol::RegexDialect as E; match it { E::JavaScript => {} E::Rust => {} E::TrailingStars => {} _ => {} } }
fn regex_dialect_traits() where hook_protocol::RegexDialect: Send + Sync + std::fmt::Debug + Clone + Copy + PartialEq + Eq {}
const _: &'static str = hook_protocol::HookOutput::SPECIFIC;
fn hook_output_get<'s>(this: &'s hook_protocol::HookOutput, field: &str) -> Option<&'s serde_json::Value> { hook_protocol::HookOutput::get(this, field) }
fn hook_output_text<'s>(this: &'s hook_protocol::HookOutput, field: &str) -> Option<&'s str> { hook_protocol::HookOutput::text(this, field) }
fn hook_output_specific<'s>(this: &'s hook_protocol::HookOutput, field: &str) -> Option<&'s serde_json::Value> { hook_protocol::HookOutput::specific(this, field) }
fn hook_output_specific_text<'s>(this: &'s hook_protocol::HookOutput, field: &str) -> Option<&'s str> { hook_protocol::HookOutput::specific_text(this, field) }
fn hook_output_fields<'s>(this: &'s hook_protocol::HookOutput) -> &'s serde_json::Map<String, serde_json::Value> { hook_protocol::HookOutput::fields(this) }
fn hook_output_fields_mut<'s>(this: &'s mut hook_protocol::HookOutput) -> &'s mut serde_json::Map<String, serde_json::Value> { hook_protocol::HookOutput::fields_mut(this) }
fn hook_output_traits() where hook_protocol::HookOutput: Send + Sync + std::fmt::Debug + Clone + Default + PartialEq + Eq + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema {}
fn parse_hook_output(stdout: &str) -> Option<hook_protocol::HookOutput> { hook_protocol::parse_hook_output(stdout) }
fn convention_variants(it: &hook_protocol::Convention) { use hook_protocol::Convention as E; match it { E::ReadsStdoutOnlyOnSuccess => {} E::BlockExitNeedsReason => {} E::Deduplicates => {} E::CountsInFinishingOrder => {} E::WaitsForPipes => {} E::BackgroundHasNoDeadline => {} E::StdoutIsFallbackReason => {} E::StreamsAreSockets => {} _ => {} } }
fn convention_traits() where hook_protocol::Convention: Send + Sync + std::fmt::Debug + Clone + Copy + PartialEq + Eq {}
fn hook_protocol_fields(it: &hook_protocol::HookProtocol) { let hook_protocol::HookProtocol { name, block_exit_code, deny_decision_values, halts_turn_field, injectable_events, event_field, matcher, condition, tool_aliases, context_limit, context_example, read_stdout, rewrite_input, conventions, .. } = it; let _: &&'static str = name; let _: &i32 = block_exit_code; let _: &&'static [&'static str] = deny_decision_values; let _: &Option<&'static str> = halts_turn_field; let _: &&'static [&'static str] = injectable_events; let _: &&'static str = event_field; let _: &hook_protocol::MatcherSyntax = matcher; let _: &Option<std::sync::Arc<dyn hook_protocol::ConditionGrammar>> = condition; let _: &&'static [(&'static str, &'static str)] = tool_aliases; let _: &Option<hook_protocol::TextLimit> = context_limit; let _: &&'static str = context_example; let _: &hook_protocol::StdoutReader = read_stdout; let _: &hook_protocol::InputRewriter = rewrite_input; let _: &&'static [hook_protocol::Convention] = conventions; }
fn hook_protocol_new(name: &'static str, block_exit_code: i32) -> hook_protocol::HookProtocol { hook_protocol::HookProtocol::new(name, block_exit_code) }
fn hook_protocol_denying_with(this: hook_protocol::HookProtocol, deny_decision_values: &'static [&'static str]) -> hook_protocol::HookProtocol { hook_protocol::HookProtocol::denying_with(this, deny_decision_values) }
fn hook_protocol_halting_with(this: hook_protocol::HookProtocol, field: &'static str) -> hook_protocol::HookProtocol { hook_protocol::HookProtocol::halting_with(this, field) }
fn hook_protocol_has(this: &hook_protocol::HookProtocol, rule: hook_protocol::Convention) -> bool { hook_protocol::HookProtocol::has(this, rule) }
fn hook_protocol_event_of<'a>(this: &hook_protocol::HookProtocol, input: &'a hook_protocol::HookInput) -> &'a str { hook_protocol::HookProtocol::event_of(this, input) }
fn hook_protocol_names_of<'a>(this: &hook_protocol::HookProtocol, name: &'a str) -> Vec<&'a str> { hook_protocol::HookProtocol::names_of(this, name) }
fn hook_protocol_traits() where hook_protocol::HookProtocol: Send + Sync + std::fmt::Debug + Clone {}
fn mend_surrogates(json: &str) -> std::borrow::Cow<'_, str> { hook_protocol::mend_surrogates(json) }

// hook_delivery
const _: std::time::Duration = hook_delivery::inbox::HOLD;
fn lane_variants(it: &hook_delivery::inbox::Lane) { use hook_delivery::inbox::Lane as E; match it { E::Direct => {} E::Mention => {} E::Ambient => {} E::Quiet => {} _ => {} } }
const _: &'static [hook_delivery::inbox::Lane] = hook_delivery::inbox::Lane::ALL;
fn lane_as_str(this: hook_delivery::inbox::Lane) -> &'static str { hook_delivery::inbox::Lane::as_str(this) }
fn lane_traits() where hook_delivery::inbox::Lane: Send + Sync + std::fmt::Debug + Clone + Copy + PartialEq + Eq + std::hash::Hash + PartialOrd + Ord + serde::Serialize + serde::de::DeserializeOwned {}
fn entry_fields(it: &hook_delivery::inbox::Entry) { let hook_delivery::inbox::Entry { lane, id, .. } = it; let _: &hook_delivery::inbox::Lane = lane; let _: &u64 = id; }
fn entry_new(lane: hook_delivery::inbox::Lane, id: u64) -> hook_delivery::inbox::Entry { hook_delivery::inbox::Entry::new(lane, id) }
fn entry_traits() where hook_delivery::inbox::Entry: Send + Sync + std::fmt::Debug + Clone + Copy + PartialEq + Eq + std::hash::Hash {}
fn handoff_variants(it: &hook_delivery::inbox::Handoff) { use hook_delivery::inbox::Handoff as E; match it { E::Delivered => {} E::Failed => {} } }
fn handoff_traits() where hook_delivery::inbox::Handoff: Send + Sync + std::fmt::Debug + Clone + Copy + PartialEq + Eq {}
fn ledger_was_surfaced(this: &hook_delivery::inbox::Ledger, entry: hook_delivery::inbox::Entry) -> bool { hook_delivery::inbox::Ledger::was_surfaced(this, entry) }
fn ledger_held_for(this: &hook_delivery::inbox::Ledger, now: std::time::Duration) -> Option<std::time::Duration> { hook_delivery::inbox::Ledger::held_for(this, now) }
fn ledger_surface(this: &mut hook_delivery::inbox::Ledger, queue: impl IntoIterator<Item = (hook_delivery::inbox::Entry, usize)>, budget: usize, now: std::time::Duration) -> Option<hook_delivery::inbox::Batch> { hook_delivery::inbox::Ledger::surface(this, queue, budget, now) }
fn ledger_release(this: &mut hook_delivery::inbox::Ledger, batch: &hook_delivery::inbox::Batch) { hook_delivery::inbox::Ledger::release(this, batch) }
fn ledger_traits() where hook_delivery::inbox::Ledger: Send + Sync + std::fmt::Debug + Clone + Default + PartialEq + Eq + serde::Serialize + serde::de::DeserializeOwned {}
fn batch_entries<'s>(this: &'s hook_delivery::inbox::Batch) -> &'s [hook_delivery::inbox::Entry] { hook_delivery::inbox::Batch::entries(this) }
fn batch_to_commit<'s>(this: &'s hook_delivery::inbox::Batch, handoff: hook_delivery::inbox::Handoff) -> &'s [hook_delivery::inbox::Entry] { hook_delivery::inbox::Batch::to_commit(this, handoff) }
fn batch_traits() where hook_delivery::inbox::Batch: Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq {}
fn attention_variants(it: &hook_delivery::wake::Attention) { use hook_delivery::wake::Attention as E; match it { E::Open => {} E::Dnd => {} E::Focus => {} _ => {} } }
const _: &'static [hook_delivery::wake::Attention] = hook_delivery::wake::Attention::ALL;
fn attention_as_str(this: hook_delivery::wake::Attention) -> &'static str { hook_delivery::wake::Attention::as_str(this) }
fn attention_injected_lanes(this: hook_delivery::wake::Attention) -> &'static [hook_delivery::inbox::Lane] { hook_delivery::wake::Attention::injected_lanes(this) }
fn attention_traits() where hook_delivery::wake::Attention: Send + Sync + std::fmt::Debug + Clone + Copy + Default + PartialEq + Eq + serde::Serialize + serde::de::DeserializeOwned {}
fn session_attention(this: hook_delivery::wake::Session) -> hook_delivery::wake::Attention { hook_delivery::wake::Session::attention(this) }
fn session_set_attention(this: &mut hook_delivery::wake::Session, attention: hook_delivery::wake::Attention) { hook_delivery::wake::Session::set_attention(this, attention) }
fn session_begin_turn(this: &mut hook_delivery::wake::Session) { hook_delivery::wake::Session::begin_turn(this) }
fn session_end_turn(this: &mut hook_delivery::wake::Session) { hook_delivery::wake::Session::end_turn(this) }
fn session_traits() where hook_delivery::wake::Session: Send + Sync + std::fmt::Debug + Clone + Copy + Default + PartialEq + Eq + serde::Serialize + serde::de::DeserializeOwned {}
fn push_about(this: &hook_delivery::wake::Push) -> Option<hook_delivery::inbox::Entry> { hook_delivery::wake::Push::about(this) }
fn push_traits() where hook_delivery::wake::Push: Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq {}
fn wake_policy_set_channel_active(this: &mut hook_delivery::wake::WakePolicy, active: bool) { hook_delivery::wake::WakePolicy::set_channel_active(this, active) }
fn wake_policy_reconcile(this: &mut hook_delivery::wake::WakePolicy) { hook_delivery::wake::WakePolicy::reconcile(this) }
fn wake_policy_observe(this: &mut hook_delivery::wake::WakePolicy, session: hook_delivery::wake::Session, newest: impl IntoIterator<Item = hook_delivery::inbox::Entry>) { hook_delivery::wake::WakePolicy::observe(this, session, newest) }
fn wake_policy_poll_push(this: &hook_delivery::wake::WakePolicy, now: std::time::Duration) -> Option<hook_delivery::wake::Push> { hook_delivery::wake::WakePolicy::poll_push(this, now) }
fn wake_policy_on_push(this: &mut hook_delivery::wake::WakePolicy, push: &hook_delivery::wake::Push, handoff: hook_delivery::inbox::Handoff, now: std::time::Duration) { hook_delivery::wake::WakePolicy::on_push(this, push, handoff, now) }
fn wake_policy_poll_timeout(this: &hook_delivery::wake::WakePolicy) -> Option<std::time::Duration> { hook_delivery::wake::WakePolicy::poll_timeout(this) }
fn wake_policy_traits() where hook_delivery::wake::WakePolicy: Send + Sync + std::fmt::Debug + Clone + Default {}
fn delivery_facts_fields<'a>(it: &hook_delivery::DeliveryFacts<'a>) { let hook_delivery::DeliveryFacts { protocol, table, .. } = it; let _: &&'a hook_protocol::HookProtocol = protocol; let _: &Option<&'a hook_protocol::CapabilityTable> = table; }
fn delivery_facts_new<'a>(protocol: &'a hook_protocol::HookProtocol, table: Option<&'a hook_protocol::CapabilityTable>) -> hook_delivery::DeliveryFacts<'a> { hook_delivery::DeliveryFacts::<'a>::new(protocol, table) }
fn delivery_facts_row<'a>(this: &hook_delivery::DeliveryFacts<'a>, event: &hook_protocol::HookInput) -> Option<&'a hook_protocol::EventCapability> { hook_delivery::DeliveryFacts::<'a>::row(this, event) }
fn exit_variants(it: &hook_delivery::Exit) { use hook_delivery::Exit as E; match it { E::Code(f0) => { let _: &i32 = f0; } E::Signal => {} E::TimedOut => {} _ => {} } }
fn exit_code(this: hook_delivery::Exit) -> Option<i32> { hook_delivery::Exit::code(this) }
fn exit_is_success(this: hook_delivery::Exit) -> bool { hook_delivery::Exit::is_success(this) }
fn exit_traits() where hook_delivery::Exit: Send + Sync + std::fmt::Debug + Clone + Copy + PartialEq + Eq {}
fn hook_emission_fields<'a>(it: &hook_delivery::HookEmission<'a>) { let hook_delivery::HookEmission { exit, stdout, stderr, .. } = it; let _: &hook_delivery::Exit = exit; let _: &&'a str = stdout; let _: &&'a str = stderr; }
fn hook_emission_new<'a>(exit: hook_delivery::Exit, stdout: &'a str, stderr: &'a str) -> hook_delivery::HookEmission<'a> { hook_delivery::HookEmission::<'a>::new(exit, stdout, stderr) }
fn approval_variants(it: &hook_delivery::Approval) { use hook_delivery::Approval as E; match it { E::Allowed => {} E::Unanswered => {} E::Approved => {} _ => {} } }
fn approval_traits() where hook_delivery::Approval: Send + Sync + std::fmt::Debug + Clone + Copy + Default + PartialEq + Eq + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema {}
fn assumptions_fields(it: &hook_delivery::Assumptions) { let hook_delivery::Assumptions { approval, called_from_code, background_too_late, .. } = it; let _: &hook_delivery::Approval = approval; let _: &bool = called_from_code; let _: &bool = background_too_late; }
fn assumptions_traits() where hook_delivery::Assumptions: Send + Sync + std::fmt::Debug + Clone + Copy + Default + PartialEq + Eq {}
fn finished_hook_fields<'a>(it: &hook_delivery::FinishedHook<'a>) { let hook_delivery::FinishedHook { handler, emission, elapsed, .. } = it; let _: &&'a hook_protocol::Handler = handler; let _: &hook_delivery::HookEmission<'a> = emission; let _: &std::time::Duration = elapsed; }
fn finished_hook_new<'a>(handler: &'a hook_protocol::Handler, emission: hook_delivery::HookEmission<'a>, elapsed: std::time::Duration) -> hook_delivery::FinishedHook<'a> { hook_delivery::FinishedHook::<'a>::new(handler, emission, elapsed) }
fn reaction_fields(it: &hook_delivery::Reaction) { let hook_delivery::Reaction { model_text, action_happened, turn_halted, final_input, .. } = it; let _: &Vec<String> = model_text; let _: &Option<bool> = action_happened; let _: &bool = turn_halted; let _: &Option<serde_json::Value> = final_input; }
fn reaction_traits() where hook_delivery::Reaction: Send + Sync + std::fmt::Debug + Clone + Default + PartialEq + Eq + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema {}
fn react(event: &hook_protocol::HookInput, hooks: &[hook_delivery::FinishedHook<'_>], facts: hook_delivery::DeliveryFacts<'_>, assume: hook_delivery::Assumptions) -> hook_delivery::Reaction { hook_delivery::react(event, hooks, facts, assume) }
fn select<'a>(event: &hook_protocol::HookInput, handlers: impl IntoIterator<Item = &'a hook_protocol::Handler>, facts: hook_delivery::DeliveryFacts<'_>, roots: &hook_protocol::Roots) -> Vec<hook_protocol::Selection> { hook_delivery::select(event, handlers, facts, roots) }
fn delivery_channel_variants(it: &hook_delivery::DeliveryChannel) { use hook_delivery::DeliveryChannel as E; match it { E::AdditionalContext => {} E::PlainStdout => {} E::ExitCodeFeedback => {} E::DecisionReason => {} } }
fn delivery_channel_traits() where hook_delivery::DeliveryChannel: Send + Sync + std::fmt::Debug + Clone + Copy + PartialEq + Eq + PartialOrd + Ord + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema {}
fn hook_delivery_variants(it: &hook_delivery::HookDelivery) { use hook_delivery::HookDelivery as E; match it { E::Delivered { via, stranded } => { let _: &Vec<hook_delivery::DeliveryChannel> = via; let _: &Vec<hook_delivery::StrandedOutput> = stranded; } E::Blocked { stranded } => { let _: &Vec<hook_delivery::StrandedOutput> = stranded; } E::Undelivered { stranded } => { let _: &Vec<hook_delivery::StrandedOutput> = stranded; } E::Silent => {} E::Unknown { event, why } => { let _: &String = event; let _: &String = why; } } }
fn hook_delivery_stranded<'s>(this: &'s hook_delivery::HookDelivery) -> &'s [hook_delivery::StrandedOutput] { hook_delivery::HookDelivery::stranded(this) }
fn hook_delivery_kind(this: &hook_delivery::HookDelivery) -> &'static str { hook_delivery::HookDelivery::kind(this) }
fn hook_delivery_traits() where hook_delivery::HookDelivery: Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema {}
fn judgement_fields(it: &hook_delivery::Judgement) { let hook_delivery::Judgement { blocked, halts_turn, blocked_by, decision, delivery, reaction, .. } = it; let _: &bool = blocked; let _: &bool = halts_turn; let _: &Vec<hook_protocol::BlockMechanism> = blocked_by; let _: &Option<hook_protocol::Decision> = decision; let _: &hook_delivery::HookDelivery = delivery; let _: &hook_delivery::Reaction = reaction; }
fn judgement_traits() where hook_delivery::Judgement: Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq {}
fn stranded_output_fields(it: &hook_delivery::StrandedOutput) { let hook_delivery::StrandedOutput { stream, bytes, cause, why, .. } = it; let _: &hook_delivery::Stream = stream; let _: &usize = bytes; let _: &hook_protocol::LossCause = cause; let _: &String = why; }
fn stranded_output_traits() where hook_delivery::StrandedOutput: Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema {}
fn stream_variants(it: &hook_delivery::Stream) { use hook_delivery::Stream as E; match it { E::Stdout => {} E::Stderr => {} } }
fn stream_of<'a>(this: hook_delivery::Stream, emission: &hook_delivery::HookEmission<'a>) -> &'a str { hook_delivery::Stream::of(this, emission) }
fn stream_traits() where hook_delivery::Stream: Send + Sync + std::fmt::Debug + Clone + Copy + PartialEq + Eq + std::hash::Hash + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema + std::fmt::Display {}
fn hook_output_delivery(event: &hook_protocol::HookInput, emission: &hook_delivery::HookEmission<'_>, facts: hook_delivery::DeliveryFacts<'_>) -> hook_delivery::HookDelivery { hook_delivery::hook_output_delivery(event, emission, facts) }
fn judge(event: &hook_protocol::HookInput, handler: &hook_protocol::Handler, emission: &hook_delivery::HookEmission<'_>, facts: hook_delivery::DeliveryFacts<'_>) -> hook_delivery::Judgement { hook_delivery::judge(event, handler, emission, facts) }

// adapters
fn harness() -> &'static adapters::Harness { adapters::claude_code::harness() }
fn harness_2() -> &'static adapters::Harness { adapters::codex::harness() }
fn hook_definition_fields(it: &adapters::hari_seldon::HookDefinition) { let adapters::hari_seldon::HookDefinition { name, event, description, command, cwd, env, timeout_ms, once, tools, providers, roles, error_codes, enabled, .. } = it; let _: &String = name; let _: &adapters::hari_seldon::HookEvent = event; let _: &Option<String> = description; let _: &String = command; let _: &Option<String> = cwd; let _: &std::collections::BTreeMap<String, String> = env; let _: &Option<u64> = timeout_ms; let _: &Option<bool> = once; let _: &Vec<String> = tools; let _: &Vec<String> = providers; let _: &Vec<String> = roles; let _: &Vec<i64> = error_codes; let _: &Option<bool> = enabled; }
fn hook_definition_new(name: impl Into<String>, event: adapters::hari_seldon::HookEvent, command: impl Into<String>) -> adapters::hari_seldon::HookDefinition { adapters::hari_seldon::HookDefinition::new(name, event, command) }
fn hook_definition_traits() where adapters::hari_seldon::HookDefinition: Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq + serde::Serialize + serde::de::DeserializeOwned {}
fn hooks_config_fields(it: &adapters::hari_seldon::HooksConfig) { let adapters::hari_seldon::HooksConfig { enabled, default_timeout_ms, fail_silent, hooks_file, .. } = it; let _: &bool = enabled; let _: &u64 = default_timeout_ms; let _: &bool = fail_silent; let _: &Option<String> = hooks_file; }
fn hooks_config_from_yaml(text: &str) -> Result<adapters::hari_seldon::HooksConfig, adapters::host::ConfigError> { adapters::hari_seldon::HooksConfig::from_yaml(text) }
fn hooks_config_with_hooks_file(this: adapters::hari_seldon::HooksConfig, text: &str) -> Result<adapters::hari_seldon::HooksConfig, adapters::host::ConfigError> { adapters::hari_seldon::HooksConfig::with_hooks_file(this, text) }
fn hooks_config_with_hook(this: adapters::hari_seldon::HooksConfig, hook: adapters::hari_seldon::HookDefinition) -> Result<adapters::hari_seldon::HooksConfig, adapters::host::ConfigError> { adapters::hari_seldon::HooksConfig::with_hook(this, hook) }
fn hooks_config_hooks<'s>(this: &'s adapters::hari_seldon::HooksConfig) -> &'s [adapters::hari_seldon::HookDefinition] { adapters::hari_seldon::HooksConfig::hooks(this) }
fn hooks_config_traits() where adapters::hari_seldon::HooksConfig: Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq + serde::de::DeserializeOwned + Default + adapters::host::Dialect {}
fn hook_event_variants(it: &adapters::hari_seldon::HookEvent) { use adapters::hari_seldon::HookEvent as E; match it { E::PreToolUse => {} E::PostToolUse => {} E::Setup => {} E::ToolError => {} E::TaskStart => {} E::TaskComplete => {} E::TaskFail => {} E::ProviderError => {} E::Failover => {} _ => {} } }
const _: &'static [adapters::hari_seldon::HookEvent] = adapters::hari_seldon::HookEvent::ALL;
fn hook_event_name(this: adapters::hari_seldon::HookEvent) -> &'static str { adapters::hari_seldon::HookEvent::name(this) }
fn hook_event_traits() where adapters::hari_seldon::HookEvent: Send + Sync + std::fmt::Debug + Clone + Copy + PartialEq + Eq + std::hash::Hash + serde::Serialize + serde::de::DeserializeOwned {}
fn hook_input_fields_2(it: &adapters::hari_seldon::HookInput) { let adapters::hari_seldon::HookInput { event, timestamp, session_id, task_id, worktree_path, tool_name, tool_input, tool_output, tool_error, provider, model, role, error_code, error_message, from_provider, to_provider, attempt_number, .. } = it; let _: &adapters::hari_seldon::HookEvent = event; let _: &Option<String> = timestamp; let _: &Option<String> = session_id; let _: &Option<String> = task_id; let _: &Option<String> = worktree_path; let _: &Option<String> = tool_name; let _: &Option<serde_json::Map<String, serde_json::Value>> = tool_input; let _: &Option<serde_json::Value> = tool_output; let _: &Option<serde_json::Value> = tool_error; let _: &Option<String> = provider; let _: &Option<String> = model; let _: &Option<String> = role; let _: &Option<i64> = error_code; let _: &Option<String> = error_message; let _: &Option<String> = from_provider; let _: &Option<String> = to_provider; let _: &Option<i64> = attempt_number; }
fn hook_input_new_2(event: adapters::hari_seldon::HookEvent) -> adapters::hari_seldon::HookInput { adapters::hari_seldon::HookInput::new(event) }
fn hook_input_traits_2() where adapters::hari_seldon::HookInput: Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq + serde::Serialize + serde::de::DeserializeOwned {}
fn hook_decision_variants(it: &adapters::hari_seldon::HookDecision) { use adapters::hari_seldon::HookDecision as E; match it { E::Allow => {} E::Ask => {} E::Deny => {} } }
fn hook_decision_traits_2() where adapters::hari_seldon::HookDecision: Send + Sync + std::fmt::Debug + Clone + Copy + PartialEq + Eq + PartialOrd + Ord + serde::Serialize + serde::de::DeserializeOwned {}
fn hook_error_fields(it: &adapters::hari_seldon::HookError) { let adapters::hari_seldon::HookError { name, message, .. } = it; let _: &String = name; let _: &String = message; }
fn hook_error_traits() where adapters::hari_seldon::HookError: Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq + serde::Serialize {}
fn hook_execution_result_fields(it: &adapters::hari_seldon::HookExecutionResult) { let adapters::hari_seldon::HookExecutionResult { hook, success, output, error, duration_ms, .. } = it; let _: &adapters::hari_seldon::HookDefinition = hook; let _: &bool = success; let _: &Option<adapters::hari_seldon::HookOutput> = output; let _: &Option<adapters::hari_seldon::HookError> = error; let _: &u64 = duration_ms; }
fn hook_execution_result_traits() where adapters::hari_seldon::HookExecutionResult: Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq + serde::Serialize {}
fn hook_output_fields_2(it: &adapters::hari_seldon::HookOutput) { let adapters::hari_seldon::HookOutput { decision, additional_context, updated_input, message, abort, exit_code, stdout, stderr, .. } = it; let _: &Option<adapters::hari_seldon::HookDecision> = decision; let _: &Option<String> = additional_context; let _: &Option<serde_json::Map<String, serde_json::Value>> = updated_input; let _: &Option<String> = message; let _: &Option<bool> = abort; let _: &Option<i32> = exit_code; let _: &Option<String> = stdout; let _: &Option<String> = stderr; }
fn hook_output_traits_2() where adapters::hari_seldon::HookOutput: Send + Sync + std::fmt::Debug + Clone + Default + PartialEq + Eq + serde::Serialize + serde::de::DeserializeOwned {}
fn hook_trigger_result_fields(it: &adapters::hari_seldon::HookTriggerResult) { let adapters::hari_seldon::HookTriggerResult { event, hooks_executed, results, combined_output, has_errors, should_abort, .. } = it; let _: &adapters::hari_seldon::HookEvent = event; let _: &usize = hooks_executed; let _: &Vec<adapters::hari_seldon::HookExecutionResult> = results; let _: &adapters::hari_seldon::HookOutput = combined_output; let _: &bool = has_errors; let _: &bool = should_abort; }
fn hook_trigger_result_traits() where adapters::hari_seldon::HookTriggerResult: Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq + serde::Serialize {}
fn harness_3() -> &'static adapters::Harness { adapters::hari_seldon::harness() }
fn dialect_hook_count<T: adapters::host::Dialect>(this: &T) -> usize { <T as adapters::host::Dialect>::hook_count(this) }
fn dialect_hooks_for<'s, T: adapters::host::Dialect>(this: &'s T, event: &T::Event) -> Vec<&'s T::Hook> { <T as adapters::host::Dialect>::hooks_for(this, event) }
fn dialect_stamp<T: adapters::host::Dialect>(a0: &mut T::Event, a1: impl FnOnce() -> String) { <T as adapters::host::Dialect>::stamp(a0, a1) }
fn dialect_launch<T: adapters::host::Dialect>(this: &T, hook: &T::Hook, event: &T::Event) -> adapters::host::Launch { <T as adapters::host::Dialect>::launch(this, hook, event) }
fn dialect_judge<T: adapters::host::Dialect>(this: &T, hook: &T::Hook, event: &T::Event, outcome: adapters::host::Outcome) -> T::Verdict { <T as adapters::host::Dialect>::judge(this, hook, event, outcome) }
fn dialect_failure<T: adapters::host::Dialect>(verdict: &T::Verdict) -> Option<&str> { <T as adapters::host::Dialect>::failure(verdict) }
fn dialect_no_answer<T: adapters::host::Dialect>(event: &T::Event) -> T::Answer { <T as adapters::host::Dialect>::no_answer(event) }
fn dialect_absorb<T: adapters::host::Dialect>(this: &T, answer: &mut T::Answer, event: &mut T::Event, verdict: T::Verdict) -> std::ops::ControlFlow<()> { <T as adapters::host::Dialect>::absorb(this, answer, event, verdict) }
fn launch_fields(it: &adapters::host::Launch) { let adapters::host::Launch { command, stdin, cwd, variables, timeout, output_cap, once, .. } = it; let _: &String = command; let _: &String = stdin; let _: &Option<std::path::PathBuf> = cwd; let _: &Vec<(String, Option<String>)> = variables; let _: &std::time::Duration = timeout; let _: &usize = output_cap; let _: &Option<(String, String)> = once; }
fn launch_traits() where adapters::host::Launch: Send + Sync + std::fmt::Debug + Clone + Default + PartialEq + Eq {}
fn outcome_fields(it: &adapters::host::Outcome) { let adapters::host::Outcome { exit_code, timed_out, cancelled, stdout, stderr, spawn_error, elapsed, .. } = it; let _: &Option<i32> = exit_code; let _: &bool = timed_out; let _: &bool = cancelled; let _: &String = stdout; let _: &String = stderr; let _: &Option<String> = spawn_error; let _: &std::time::Duration = elapsed; }
fn outcome_exited(code: i32, stdout: impl Into<String>, stderr: impl Into<String>) -> adapters::host::Outcome { adapters::host::Outcome::exited(code, stdout, stderr) }
fn outcome_traits() where adapters::host::Outcome: Send + Sync + std::fmt::Debug + Clone + Default + PartialEq + Eq {}
fn config_error_traits() where adapters::host::ConfigError: Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq + std::error::Error + std::fmt::Display {}
const _: std::time::Duration = adapters::namzu::DEFAULT_SHELL_HOOK_TIMEOUT;
const _: std::time::Duration = adapters::namzu::MAX_SHELL_HOOK_TIMEOUT;
fn shell_hook_entry_fields(it: &adapters::namzu::ShellHookEntry) { let adapters::namzu::ShellHookEntry { command, matcher, timeout_ms, .. } = it; let _: &String = command; let _: &Option<String> = matcher; let _: &Option<f64> = timeout_ms; }
fn shell_hook_entry_new(command: impl Into<String>) -> adapters::namzu::ShellHookEntry { adapters::namzu::ShellHookEntry::new(command) }
fn shell_hook_entry_timeout(this: &adapters::namzu::ShellHookEntry) -> std::time::Duration { adapters::namzu::ShellHookEntry::timeout(this) }
fn shell_hook_entry_traits() where adapters::namzu::ShellHookEntry: Send + Sync + std::fmt::Debug + Clone + PartialEq + serde::de::DeserializeOwned {}
fn shell_hooks_config_from_json(text: &str) -> Result<adapters::namzu::ShellHooksConfig, adapters::host::ConfigError> { adapters::namzu::ShellHooksConfig::from_json(text) }
fn shell_hooks_config_with(this: adapters::namzu::ShellHooksConfig, event: adapters::namzu::ShellHookEvent, entry: adapters::namzu::ShellHookEntry) -> adapters::namzu::ShellHooksConfig { adapters::namzu::ShellHooksConfig::with(this, event, entry) }
fn shell_hooks_config_entries<'s>(this: &'s adapters::namzu::ShellHooksConfig) -> impl Iterator<Item = (adapters::namzu::ShellHookEvent, &'s adapters::namzu::ShellHookEntry)> { adapters::namzu::ShellHooksConfig::entries(this) }
fn shell_hooks_config_traits() where adapters::namzu::ShellHooksConfig: Send + Sync + std::fmt::Debug + Clone + Default + PartialEq + serde::de::DeserializeOwned + adapters::host::Dialect {}
fn shell_hook_matches(matcher: Option<&str>, tool: Option<&str>) -> bool { adapters::namzu::shell_hook_matches(matcher, tool) }
fn shell_hook_event_variants(it: &adapters::namzu::ShellHookEvent) { use adapters::namzu::ShellHookEvent as E; match it { E::UserPromptSubmit => {} E::SessionStart => {} E::SessionEnd => {} E::PreToolUse => {} E::PostToolUse => {} E::PreCompact => {} E::PostCompact => {} E::SubagentStop => {} E::TurnStart => {} E::TurnEnd => {} _ => {} } }
const _: &'static [adapters::namzu::ShellHookEvent] = adapters::namzu::ShellHookEvent::ALL;
fn shell_hook_event_name(this: adapters::namzu::ShellHookEvent) -> &'static str { adapters::namzu::ShellHookEvent::name(this) }
fn shell_hook_event_runs_in_reverse(this: adapters::namzu::ShellHookEvent) -> bool { adapters::namzu::ShellHookEvent::runs_in_reverse(this) }
fn shell_hook_event_traits() where adapters::namzu::ShellHookEvent: Send + Sync + std::fmt::Debug + Clone + Copy + PartialEq + Eq + std::hash::Hash + serde::Serialize + serde::de::DeserializeOwned + std::convert::TryFrom<String> {}
fn shell_hook_input_fields(it: &adapters::namzu::ShellHookInput) { let adapters::namzu::ShellHookInput { event, cwd, session_id, turn_id, parent_session_id, parent_turn_id, prompt, compaction, tool_name, tool_input, tool_result, .. } = it; let _: &adapters::namzu::ShellHookEvent = event; let _: &String = cwd; let _: &String = session_id; let _: &Option<String> = turn_id; let _: &Option<String> = parent_session_id; let _: &Option<String> = parent_turn_id; let _: &Option<String> = prompt; let _: &Option<serde_json::Value> = compaction; let _: &Option<String> = tool_name; let _: &Option<serde_json::Value> = tool_input; let _: &Option<serde_json::Value> = tool_result; }
fn shell_hook_input_new(event: adapters::namzu::ShellHookEvent, cwd: impl Into<String>, session_id: impl Into<String>) -> adapters::namzu::ShellHookInput { adapters::namzu::ShellHookInput::new(event, cwd, session_id) }
fn shell_hook_input_traits() where adapters::namzu::ShellHookInput: Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq + serde::de::DeserializeOwned {}
fn hook_result_variants(it: &adapters::namzu::HookResult) { use adapters::namzu::HookResult as E; match it { E::Continue => {} E::Skip { reason, .. } => { let _: &String = reason; } _ => {} } }
fn hook_result_skip(reason: impl Into<String>) -> adapters::namzu::HookResult { adapters::namzu::HookResult::skip(reason) }
fn hook_result_traits() where adapters::namzu::HookResult: Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq + serde::Serialize {}
fn verdict_fields(it: &adapters::namzu::Verdict) { let adapters::namzu::Verdict { result, warning, .. } = it; let _: &adapters::namzu::HookResult = result; let _: &Option<String> = warning; }
fn verdict_traits() where adapters::namzu::Verdict: Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq {}
fn shell_hook_verdict(event: adapters::namzu::ShellHookEvent, entry: &adapters::namzu::ShellHookEntry, outcome: &adapters::host::Outcome) -> adapters::namzu::Verdict { adapters::namzu::shell_hook_verdict(event, entry, outcome) }
fn harness_4() -> &'static adapters::Harness { adapters::namzu::harness() }
fn harness_fields(it: &adapters::Harness) { let adapters::Harness { title, protocol, table, shell, .. } = it; let _: &&'static str = title; let _: &hook_protocol::HookProtocol = protocol; let _: &Option<hook_protocol::CapabilityTable> = table; let _: &&'static str = shell; }
fn harness_new(title: &'static str, protocol: hook_protocol::HookProtocol) -> adapters::Harness { adapters::Harness::new(title, protocol) }
fn harness_with_table(this: adapters::Harness, table: hook_protocol::CapabilityTable) -> adapters::Harness { adapters::Harness::with_table(this, table) }
fn harness_with_variables(this: adapters::Harness, variables: fn(&hook_protocol::HookInput, &adapters::Session) -> Vec<(&'static str, String)>) -> adapters::Harness { adapters::Harness::with_variables(this, variables) }
fn harness_with_settings_files(this: adapters::Harness, settings_files: &'static [&'static str]) -> adapters::Harness { adapters::Harness::with_settings_files(this, settings_files) }
fn harness_with_payloads(this: adapters::Harness, lines: &'static str) -> adapters::Harness { adapters::Harness::with_payloads(this, lines) }
fn harness_name(this: &adapters::Harness) -> &'static str { adapters::Harness::name(this) }
fn harness_row<'s>(this: &'s adapters::Harness, event: &str) -> Option<&'s hook_protocol::EventCapability> { adapters::Harness::row(this, event) }
fn harness_events(this: &adapters::Harness) -> impl Iterator<Item = &'static str> { adapters::Harness::events(this) }
fn harness_read_handler(this: &adapters::Harness, event: &str, options: &serde_json::Map<String, serde_json::Value>) -> hook_protocol::Handler { adapters::Harness::read_handler(this, event, options) }
fn harness_variables(this: &adapters::Harness, event: &hook_protocol::HookInput, session: &adapters::Session) -> Vec<(&'static str, String)> { adapters::Harness::variables(this, event, session) }
fn harness_payloads(this: &adapters::Harness, event: &str, session: &adapters::Session) -> Vec<hook_protocol::HookInput> { adapters::Harness::payloads(this, event, session) }
fn harness_event(this: &adapters::Harness, event: &str, session: &adapters::Session) -> hook_protocol::HookInput { adapters::Harness::event(this, event, session) }
fn harness_tool_event(this: &adapters::Harness, event: &str, tool: Option<&str>, input: Option<serde_json::Value>, session: &adapters::Session) -> hook_protocol::HookInput { adapters::Harness::tool_event(this, event, tool, input, session) }
fn harness_traits() where adapters::Harness: Send + Sync + std::fmt::Debug + Clone {}
fn session_fields(it: &adapters::Session) { let adapters::Session { project, home, plugin_root, .. } = it; let _: &String = project; let _: &String = home; let _: &Option<String> = plugin_root; }
fn session_new(project: impl Into<String>, home: impl Into<String>) -> adapters::Session { adapters::Session::new(project, home) }
fn session_traits_2() where adapters::Session: Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq {}
fn all() -> impl Iterator<Item = &'static adapters::Harness> { adapters::all() }
fn find(name: &str) -> Option<&'static adapters::Harness> { adapters::find(name) }

// run_script
fn cancel_token_new() -> run_script::CancelToken { run_script::CancelToken::new() }
fn cancel_token_cancel(this: &run_script::CancelToken) { run_script::CancelToken::cancel(this) }
fn cancel_token_is_cancelled(this: &run_script::CancelToken) -> bool { run_script::CancelToken::is_cancelled(this) }
fn cancel_token_traits() where run_script::CancelToken: Send + Sync + std::fmt::Debug + Clone + Default {}
fn confined_home() -> std::path::PathBuf { run_script::confined_home() }
fn confined_temp() -> std::path::PathBuf { run_script::confined_temp() }
fn confinement_support() -> &'static run_script::Support { run_script::confinement_support() }
fn egress_routes() -> bool { run_script::egress_routes() }
fn conversation_fields(it: &run_script::Conversation) { let run_script::Conversation { stdin, stdout, stderr, .. } = it; let _: &std::io::PipeWriter = stdin; let _: &std::io::PipeReader = stdout; let _: &std::io::PipeReader = stderr; }
fn conversation_traits() where run_script::Conversation: Send + Sync + std::fmt::Debug {}
fn error_variants(it: &run_script::Error) { use run_script::Error as E; match it { E::Invalid(f0) => { let _: &String = f0; } E::Directory { path, source, .. } => { let _: &std::path::PathBuf = path; let _: &std::io::Error = source; } E::Shell { shell, source, .. } => { let _: &std::path::PathBuf = shell; let _: &std::io::Error = source; } E::NoConfinement(f0) => { let _: &run_script::Support = f0; } E::Stage { path, source, .. } => { let _: &std::path::PathBuf = path; let _: &std::io::Error = source; } E::System { action, source, .. } => { let _: &&'static str = action; let _: &std::io::Error = source; } _ => {} } }
fn error_traits() where run_script::Error: Send + Sync + std::fmt::Debug + std::error::Error + std::fmt::Display {}
fn pipe_wait_variants(it: &run_script::PipeWait) { use run_script::PipeWait as E; match it { E::Grace(f0) => { let _: &std::time::Duration = f0; } E::UntilDeadline => {} _ => {} } }
fn pipe_wait_traits() where run_script::PipeWait: Send + Sync + std::fmt::Debug + Clone + Copy + PartialEq + Eq + Default {}
fn run_options_new() -> run_script::RunOptions { run_script::RunOptions::new() }
fn run_options_stdin(this: run_script::RunOptions, bytes: impl Into<Vec<u8>>) -> run_script::RunOptions { run_script::RunOptions::stdin(this, bytes) }
fn run_options_stream_kind(this: run_script::RunOptions, kind: run_script::StreamKind) -> run_script::RunOptions { run_script::RunOptions::stream_kind(this, kind) }
fn run_options_converse(this: run_script::RunOptions) -> std::io::Result<(run_script::RunOptions, run_script::Conversation)> { run_script::RunOptions::converse(this) }
fn run_options_project(this: run_script::RunOptions, directory: impl Into<std::path::PathBuf>) -> run_script::RunOptions { run_script::RunOptions::project(this, directory) }
fn run_options_cwd(this: run_script::RunOptions, directory: impl Into<std::path::PathBuf>) -> run_script::RunOptions { run_script::RunOptions::cwd(this, directory) }
fn run_options_env(this: run_script::RunOptions, name: impl Into<std::ffi::OsString>, value: impl Into<std::ffi::OsString>) -> run_script::RunOptions { run_script::RunOptions::env(this, name, value) }
fn run_options_envs(this: run_script::RunOptions, variables: impl IntoIterator<Item = (impl Into<std::ffi::OsString>, impl Into<std::ffi::OsString>)>) -> run_script::RunOptions { run_script::RunOptions::envs(this, variables) }
fn run_options_env_remove(this: run_script::RunOptions, name: impl Into<std::ffi::OsString>) -> run_script::RunOptions { run_script::RunOptions::env_remove(this, name) }
fn run_options_shell(this: run_script::RunOptions, shell: impl Into<std::path::PathBuf>) -> run_script::RunOptions { run_script::RunOptions::shell(this, shell) }
fn run_options_timeout(this: run_script::RunOptions, timeout: std::time::Duration) -> run_script::RunOptions { run_script::RunOptions::timeout(this, timeout) }
fn run_options_pipe_wait(this: run_script::RunOptions, wait: run_script::PipeWait) -> run_script::RunOptions { run_script::RunOptions::pipe_wait(this, wait) }
fn run_options_keep_children(this: run_script::RunOptions, keep: bool) -> run_script::RunOptions { run_script::RunOptions::keep_children(this, keep) }
fn run_options_output_cap(this: run_script::RunOptions, bytes: usize) -> run_script::RunOptions { run_script::RunOptions::output_cap(this, bytes) }
fn run_options_cancel_token(this: run_script::RunOptions, token: run_script::CancelToken) -> run_script::RunOptions { run_script::RunOptions::cancel_token(this, token) }
fn run_options_trusted(this: run_script::RunOptions, trusted: bool) -> run_script::RunOptions { run_script::RunOptions::trusted(this, trusted) }
fn run_options_rung(this: run_script::RunOptions, rung: run_script::Rung) -> run_script::RunOptions { run_script::RunOptions::rung(this, rung) }
fn run_options_expose(this: run_script::RunOptions, path: impl Into<std::path::PathBuf>) -> run_script::RunOptions { run_script::RunOptions::expose(this, path) }
fn run_options_pass_env(this: run_script::RunOptions, name: impl Into<std::ffi::OsString>) -> run_script::RunOptions { run_script::RunOptions::pass_env(this, name) }
fn run_options_allow_egress(this: run_script::RunOptions, host: impl Into<String>, port: u16) -> run_script::RunOptions { run_script::RunOptions::allow_egress(this, host, port) }
fn run_options_stage(this: run_script::RunOptions, path: impl Into<std::path::PathBuf>, entry: run_script::Entry) -> run_script::RunOptions { run_script::RunOptions::stage(this, path, entry) }
fn run_options_stage_writes<'a>(this: run_script::RunOptions, writes: impl IntoIterator<Item = &'a run_script::Write>) -> run_script::RunOptions { run_script::RunOptions::stage_writes(this, writes) }
fn run_options_login_shell(this: run_script::RunOptions, shell: impl Into<std::path::PathBuf>) -> run_script::RunOptions { run_script::RunOptions::login_shell(this, shell) }
fn run_options_disk_cap(this: run_script::RunOptions, bytes: u64) -> run_script::RunOptions { run_script::RunOptions::disk_cap(this, bytes) }
fn run_options_process_cap(this: run_script::RunOptions, processes: usize) -> run_script::RunOptions { run_script::RunOptions::process_cap(this, processes) }
fn run_options_is_confined(this: &run_script::RunOptions) -> bool { run_script::RunOptions::is_confined(this) }
fn run_options_get_stdin<'s>(this: &'s run_script::RunOptions) -> &'s [u8] { run_script::RunOptions::get_stdin(this) }
fn run_options_get_stream_kind(this: &run_script::RunOptions) -> run_script::StreamKind { run_script::RunOptions::get_stream_kind(this) }
fn run_options_get_project<'s>(this: &'s run_script::RunOptions) -> Option<&'s std::path::Path> { run_script::RunOptions::get_project(this) }
fn run_options_get_cwd(this: &run_script::RunOptions) -> Option<std::path::PathBuf> { run_script::RunOptions::get_cwd(this) }
fn run_options_get_envs<'s>(this: &'s run_script::RunOptions) -> impl Iterator<Item = (&'s std::ffi::OsStr, Option<&'s std::ffi::OsStr>)> { run_script::RunOptions::get_envs(this) }
fn run_options_get_shell<'s>(this: &'s run_script::RunOptions) -> &'s std::path::Path { run_script::RunOptions::get_shell(this) }
fn run_options_get_timeout(this: &run_script::RunOptions) -> std::time::Duration { run_script::RunOptions::get_timeout(this) }
fn run_options_get_pipe_wait(this: &run_script::RunOptions) -> run_script::PipeWait { run_script::RunOptions::get_pipe_wait(this) }
fn run_options_traits() where run_script::RunOptions: Send + Sync + std::fmt::Debug + Clone + Default {}
fn stream_kind_variants(it: &run_script::StreamKind) { use run_script::StreamKind as E; match it { E::Pipe => {} E::Socket => {} _ => {} } }
fn stream_kind_traits() where run_script::StreamKind: Send + Sync + std::fmt::Debug + Clone + Copy + Default + PartialEq + Eq + std::hash::Hash {}
fn output_bytes<'s>(this: &'s run_script::Output) -> &'s [u8] { run_script::Output::bytes(this) }
fn output_text<'s>(this: &'s run_script::Output) -> std::borrow::Cow<'s, str> { run_script::Output::text(this) }
fn output_dropped(this: &run_script::Output) -> u64 { run_script::Output::dropped(this) }
fn output_is_truncated(this: &run_script::Output) -> bool { run_script::Output::is_truncated(this) }
fn output_traits() where run_script::Output: Send + Sync + Clone + Default + PartialEq + Eq + std::fmt::Debug {}
fn change_variants(it: &run_script::Change) { use run_script::Change as E; match it { E::Created => {} E::Modified => {} E::Deleted => {} } }
fn change_traits() where run_script::Change: Send + Sync + std::fmt::Debug + Clone + Copy + PartialEq + Eq + std::hash::Hash + serde::Serialize + schemars::JsonSchema + std::fmt::Display {}
fn egress_attempt_fields(it: &run_script::EgressAttempt) { let run_script::EgressAttempt { host, port, allowed, .. } = it; let _: &String = host; let _: &u16 = port; let _: &bool = allowed; }
fn egress_attempt_new(host: impl Into<String>, port: u16) -> run_script::EgressAttempt { run_script::EgressAttempt::new(host, port) }
fn egress_attempt_traits() where run_script::EgressAttempt: Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq + std::hash::Hash + serde::Serialize + schemars::JsonSchema + std::fmt::Display {}
fn entry_variants(it: &run_script::Entry) { use run_script::Entry as E; match it { E::File { content, mode, .. } => { let _: &Vec<u8> = content; let _: &u32 = mode; } E::Directory => {} E::Symlink(f0) => { let _: &std::path::PathBuf = f0; } _ => {} } }
fn entry_file(content: impl Into<Vec<u8>>) -> run_script::Entry { run_script::Entry::file(content) }
fn entry_executable(content: impl Into<Vec<u8>>) -> run_script::Entry { run_script::Entry::executable(content) }
fn entry_file_with_mode(content: impl Into<Vec<u8>>, mode: u32) -> run_script::Entry { run_script::Entry::file_with_mode(content, mode) }
fn entry_symlink(target: impl Into<std::path::PathBuf>) -> run_script::Entry { run_script::Entry::symlink(target) }
fn entry_traits_2() where run_script::Entry: Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq {}
fn write_fields(it: &run_script::Write) { let run_script::Write { path, change, entry, .. } = it; let _: &std::path::PathBuf = path; let _: &run_script::Change = change; let _: &Option<run_script::Entry> = entry; }
fn write_new(path: impl Into<std::path::PathBuf>, change: run_script::Change) -> run_script::Write { run_script::Write::new(path, change) }
fn write_content<'s>(this: &'s run_script::Write) -> Option<&'s [u8]> { run_script::Write::content(this) }
fn write_traits() where run_script::Write: Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq + serde::Serialize + schemars::JsonSchema {}
fn exit_variants_2(it: &run_script::Exit) { use run_script::Exit as E; match it { E::Code(f0) => { let _: &i32 = f0; } E::Signal(f0) => { let _: &i32 = f0; } E::TimedOut => {} E::Cancelled => {} } }
fn exit_code_2(this: run_script::Exit) -> Option<i32> { run_script::Exit::code(this) }
fn exit_is_success_2(this: run_script::Exit) -> bool { run_script::Exit::is_success(this) }
fn exit_traits_2() where run_script::Exit: Send + Sync + std::fmt::Debug + Clone + Copy + PartialEq + Eq + std::hash::Hash + std::fmt::Display {}
fn leftovers_fields(it: &run_script::Leftovers) { let run_script::Leftovers { outlived, held_pipes, .. } = it; let _: &bool = outlived; let _: &bool = held_pipes; }
fn leftovers_traits() where run_script::Leftovers: Send + Sync + std::fmt::Debug + Clone + Copy + Default + PartialEq + Eq {}
fn limit_variants(it: &run_script::Limit) { use run_script::Limit as E; match it { E::Disk => {} E::Processes => {} E::Record => {} _ => {} } }
fn limit_traits() where run_script::Limit: Send + Sync + std::fmt::Debug + Clone + Copy + PartialEq + Eq + std::hash::Hash + serde::Serialize + schemars::JsonSchema {}
fn script_result_fields(it: &run_script::ScriptResult) { let run_script::ScriptResult { exit, stdout, stderr, elapsed, leftovers, writes, refused_writes, transient_writes, egress, limits_reached, confinement, .. } = it; let _: &run_script::Exit = exit; let _: &run_script::Output = stdout; let _: &run_script::Output = stderr; let _: &std::time::Duration = elapsed; let _: &run_script::Leftovers = leftovers; let _: &Option<Vec<run_script::Write>> = writes; let _: &Option<Vec<std::path::PathBuf>> = refused_writes; let _: &Option<Vec<std::path::PathBuf>> = transient_writes; let _: &Option<Vec<run_script::EgressAttempt>> = egress; let _: &Vec<run_script::Limit> = limits_reached; let _: &Option<run_script::Confinement> = confinement; }
fn script_result_new(exit: run_script::Exit) -> run_script::ScriptResult { run_script::ScriptResult::new(exit) }
fn script_result_with_stdout(this: run_script::ScriptResult, bytes: impl Into<Vec<u8>>) -> run_script::ScriptResult { run_script::ScriptResult::with_stdout(this, bytes) }
fn script_result_with_stderr(this: run_script::ScriptResult, bytes: impl Into<Vec<u8>>) -> run_script::ScriptResult { run_script::ScriptResult::with_stderr(this, bytes) }
fn script_result_written<'s>(this: &'s run_script::ScriptResult, path: impl AsRef<std::path::Path>) -> Option<&'s [u8]> { run_script::ScriptResult::written(this, path) }
fn script_result_traits() where run_script::ScriptResult: Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq {}
fn confinement_fields(it: &run_script::Confinement) { let run_script::Confinement { rung, enforced, recorded, .. } = it; let _: &run_script::Rung = rung; let _: &Vec<run_script::Protection> = enforced; let _: &Vec<run_script::Record> = recorded; }
fn confinement_traits() where run_script::Confinement: Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq + serde::Serialize + schemars::JsonSchema {}
fn protection_variants(it: &run_script::Protection) { use run_script::Protection as E; match it { E::Files => {} E::Secrets => {} E::Network => {} E::Lifetime => {} E::ProcessCount => {} E::ProcessView => {} E::Disk => {} _ => {} } }
fn protection_traits() where run_script::Protection: Send + Sync + std::fmt::Debug + Clone + Copy + PartialEq + Eq + std::hash::Hash + serde::Serialize + schemars::JsonSchema + std::fmt::Display {}
fn record_variants(it: &run_script::Record) { use run_script::Record as E; match it { E::Writes => {} E::WriteAttempts => {} E::Egress => {} _ => {} } }
fn record_traits() where run_script::Record: Send + Sync + std::fmt::Debug + Clone + Copy + PartialEq + Eq + std::hash::Hash + serde::Serialize + schemars::JsonSchema + std::fmt::Display {}
fn rung_variants(it: &run_script::Rung) { use run_script::Rung as E; match it { E::Namespaces => {} E::Landlock => {} E::Seatbelt => {} _ => {} } }
fn rung_name(this: run_script::Rung) -> &'static str { run_script::Rung::name(this) }
fn rung_confinement(this: run_script::Rung) -> run_script::Confinement { run_script::Rung::confinement(this) }
fn rung_traits() where run_script::Rung: Send + Sync + std::fmt::Debug + Clone + Copy + PartialEq + Eq + std::hash::Hash + serde::Serialize + schemars::JsonSchema + std::fmt::Display {}
fn spawner_spawn<T: run_script::Spawner>(this: &T, command: &str, options: &run_script::RunOptions) -> Result<run_script::ScriptResult, run_script::Error> { <T as run_script::Spawner>::spawn(this, command, options) }
fn system_spawner_traits() where run_script::SystemSpawner: Send + Sync + std::fmt::Debug + Clone + Copy + Default + run_script::Spawner {}
fn support_fields(it: &run_script::Support) { let run_script::Support { rung, unavailable, .. } = it; let _: &Option<run_script::Rung> = rung; let _: &Vec<run_script::Unavailable> = unavailable; }
fn support_traits() where run_script::Support: Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq + serde::Serialize + schemars::JsonSchema + std::fmt::Display {}
fn unavailable_fields(it: &run_script::Unavailable) { let run_script::Unavailable { rung, reason, remedy, .. } = it; let _: &run_script::Rung = rung; let _: &String = reason; let _: &String = remedy; }
fn unavailable_traits() where run_script::Unavailable: Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq + serde::Serialize + schemars::JsonSchema + std::fmt::Display {}
fn run_script(command: &str, options: &run_script::RunOptions) -> Result<run_script::ScriptResult, run_script::Error> { run_script::run_script(command, options) }
fn run_script_with(command: &str, options: &run_script::RunOptions, spawner: &(impl run_script::Spawner + ?Sized)) -> Result<run_script::ScriptResult, run_script::Error> { run_script::run_script_with(command, options, spawner) }

// run_hook
fn dispatcher_new<D: adapters::host::Dialect>(config: D) -> run_hook::host::Dispatcher<D> { run_hook::host::Dispatcher::<D>::new(config) }
fn dispatcher_confined<D: adapters::host::Dialect>(this: run_hook::host::Dispatcher<D>, is_confined: bool) -> run_hook::host::Dispatcher<D> { run_hook::host::Dispatcher::<D>::confined(this, is_confined) }
fn dispatcher_observe<D: adapters::host::Dialect>(this: run_hook::host::Dispatcher<D>, observer: impl Fn(run_hook::host::Notice<'_, D>) + Send + Sync + 'static) -> run_hook::host::Dispatcher<D> { run_hook::host::Dispatcher::<D>::observe(this, observer) }
fn dispatcher_dispatch<D: adapters::host::Dialect>(this: &run_hook::host::Dispatcher<D>, event: &D::Event) -> D::Answer { run_hook::host::Dispatcher::<D>::dispatch(this, event) }
fn dispatcher_dispatch_cancellable<D: adapters::host::Dialect>(this: &run_hook::host::Dispatcher<D>, event: &D::Event, cancel: &run_script::CancelToken) -> D::Answer { run_hook::host::Dispatcher::<D>::dispatch_cancellable(this, event, cancel) }
fn dispatcher_replace<D: adapters::host::Dialect>(this: &run_hook::host::Dispatcher<D>, config: D) { run_hook::host::Dispatcher::<D>::replace(this, config) }
fn dispatcher_reload<D: adapters::host::Dialect>(this: &run_hook::host::Dispatcher<D>, path: impl AsRef<std::path::Path>) -> Result<(), run_hook::host::LoadError> where D: run_hook::host::Load { run_hook::host::Dispatcher::<D>::reload(this, path) }
fn notice_variants<'a, D: adapters::host::Dialect>(it: &run_hook::host::Notice<'a, D>) { use run_hook::host::Notice as E; match it { E::Before { hook, input, .. } => { let _: &&'a D::Hook = hook; let _: &&'a D::Event = input; } E::Error { hook, error, .. } => { let _: &&'a D::Hook = hook; let _: &&'a str = error; } E::After { hook, result, .. } => { let _: &&'a D::Hook = hook; let _: &&'a D::Verdict = result; } E::Reload { count, .. } => { let _: &usize = count; } _ => {} } }
fn load_load<T: run_hook::host::Load>(path: &std::path::Path) -> Result<T, run_hook::host::LoadError> { <T as run_hook::host::Load>::load(path) }
fn load_error_new(path: impl Into<std::path::PathBuf>, cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> run_hook::host::LoadError { run_hook::host::LoadError::new(path, cause) }
fn load_error_traits() where run_hook::host::LoadError: Send + Sync + std::fmt::Debug + std::error::Error + std::fmt::Display {}
fn lifecycle_manager_register_hook<T: run_hook::host::LifecycleManager>(this: &mut T, plugin_id: &str, hook: run_hook::host::ShellHook) { <T as run_hook::host::LifecycleManager>::register_hook(this, plugin_id, hook) }
const _: &'static str = run_hook::host::SHELL_HOOKS_PLUGIN_ID;
fn shell_hook_new(event: adapters::namzu::ShellHookEvent, entry: adapters::namzu::ShellHookEntry, options: &run_hook::host::ShellHookOptions) -> run_hook::host::ShellHook { run_hook::host::ShellHook::new(event, entry, options) }
fn shell_hook_event(this: &run_hook::host::ShellHook) -> adapters::namzu::ShellHookEvent { run_hook::host::ShellHook::event(this) }
fn shell_hook_call(this: &run_hook::host::ShellHook, input: &adapters::namzu::ShellHookInput, cancel: &run_script::CancelToken) -> adapters::namzu::HookResult { run_hook::host::ShellHook::call(this, input, cancel) }
fn shell_hook_traits() where run_hook::host::ShellHook: Send + Sync + std::fmt::Debug {}
fn shell_hook_options_fields(it: &run_hook::host::ShellHookOptions) { let run_hook::host::ShellHookOptions { cwd, plugin_id, confined, .. } = it; let _: &String = cwd; let _: &String = plugin_id; let _: &bool = confined; }
fn shell_hook_options_new(cwd: impl Into<String>) -> run_hook::host::ShellHookOptions { run_hook::host::ShellHookOptions::new(cwd) }
fn shell_hook_options_traits() where run_hook::host::ShellHookOptions: Send + Sync + std::fmt::Debug + Clone {}
fn attach_shell_hooks(manager: &mut (impl run_hook::host::LifecycleManager + ?Sized), config: &adapters::namzu::ShellHooksConfig, options: &run_hook::host::ShellHookOptions) -> usize { run_hook::host::attach_shell_hooks(manager, config, options) }
fn run_shell_hook(entry: &adapters::namzu::ShellHookEntry, input: &adapters::namzu::ShellHookInput, cancel: &run_script::CancelToken) -> adapters::host::Outcome { run_hook::host::run_shell_hook(entry, input, cancel) }
fn assertion_error_fields(it: &run_hook::AssertionError) { let run_hook::AssertionError { expected, happened, cure, run, .. } = it; let _: &String = expected; let _: &String = happened; let _: &String = cure; let _: &Box<run_hook::HookRun> = run; }
fn assertion_error_traits() where run_hook::AssertionError: Send + Sync + Clone + PartialEq + Eq + std::error::Error + std::fmt::Display + std::fmt::Debug {}
fn events_new<'a>() -> run_hook::Events<'a> { run_hook::Events::<'a>::new() }
fn events_of<'a>(harness: &'a adapters::Harness) -> run_hook::Events<'a> { run_hook::Events::<'a>::of(harness) }
fn events_root<'a>(this: run_hook::Events<'a>, root: &str) -> run_hook::Events<'a> { run_hook::Events::<'a>::root(this, root) }
fn events_event<'a>(this: &run_hook::Events<'a>, event: &str) -> hook_protocol::HookInput { run_hook::Events::<'a>::event(this, event) }
fn events_about<'a>(this: &run_hook::Events<'a>, event: &str, subject: &str) -> hook_protocol::HookInput { run_hook::Events::<'a>::about(this, event, subject) }
fn events_tool<'a>(this: &run_hook::Events<'a>, event: &str, tool: &str, input: serde_json::Value) -> hook_protocol::HookInput { run_hook::Events::<'a>::tool(this, event, tool, input) }
fn events_shell<'a>(this: &run_hook::Events<'a>, event: &str, command: &str) -> hook_protocol::HookInput { run_hook::Events::<'a>::shell(this, event, command) }
fn events_prompt<'a>(this: &run_hook::Events<'a>, text: &str) -> hook_protocol::HookInput { run_hook::Events::<'a>::prompt(this, text) }
fn events_stop<'a>(this: &run_hook::Events<'a>, stop_hook_active: bool) -> hook_protocol::HookInput { run_hook::Events::<'a>::stop(this, stop_hook_active) }
fn file_tool_options_new<'a>() -> run_hook::FileToolOptions<'a> { run_hook::FileToolOptions::<'a>::new() }
fn file_tool_options_harness<'a>(this: run_hook::FileToolOptions<'a>, harness: &'a adapters::Harness) -> run_hook::FileToolOptions<'a> { run_hook::FileToolOptions::<'a>::harness(this, harness) }
fn file_tool_options_root<'a>(this: run_hook::FileToolOptions<'a>, root: &str) -> run_hook::FileToolOptions<'a> { run_hook::FileToolOptions::<'a>::root(this, root) }
fn file_tool_options_event<'a>(this: run_hook::FileToolOptions<'a>, event: impl Into<String>) -> run_hook::FileToolOptions<'a> { run_hook::FileToolOptions::<'a>::event(this, event) }
fn file_tool_options_tool<'a>(this: run_hook::FileToolOptions<'a>, tool: impl Into<String>) -> run_hook::FileToolOptions<'a> { run_hook::FileToolOptions::<'a>::tool(this, tool) }
fn file_tool_options_input<'a>(this: run_hook::FileToolOptions<'a>, field: impl Into<String>, value: impl Into<serde_json::Value>) -> run_hook::FileToolOptions<'a> { run_hook::FileToolOptions::<'a>::input(this, field, value) }
fn file_tool_options_extra<'a>(this: run_hook::FileToolOptions<'a>, field: impl Into<String>, value: impl Into<serde_json::Value>) -> run_hook::FileToolOptions<'a> { run_hook::FileToolOptions::<'a>::extra(this, field, value) }
fn file_tool_events(path: &str, options: &run_hook::FileToolOptions<'_>) -> [hook_protocol::HookInput; 2] { run_hook::file_tool_events(path, options) }
fn battery_standard() -> run_hook::Battery { run_hook::Battery::standard() }
fn battery_file_tools() -> run_hook::Battery { run_hook::Battery::file_tools() }
fn battery_from_toml(text: &str) -> Result<run_hook::Battery, run_hook::BatteryError> { run_hook::Battery::from_toml(text) }
fn battery_cases<'s>(this: &'s run_hook::Battery) -> &'s [run_hook::GuardCase] { run_hook::Battery::cases(this) }
fn battery_categories<'s>(this: &'s run_hook::Battery) -> Vec<&'s str> { run_hook::Battery::categories(this) }
fn battery_only(this: run_hook::Battery, categories: &[impl AsRef<str>]) -> Result<run_hook::Battery, run_hook::BatteryError> { run_hook::Battery::only(this, categories) }
fn battery_traits() where run_hook::Battery: Send + Sync + std::fmt::Debug + Clone + Default + PartialEq + Eq + FromIterator<run_hook::GuardCase> + Extend<run_hook::GuardCase> + IntoIterator {}
fn battery_error_variants(it: &run_hook::BatteryError) { use run_hook::BatteryError as E; match it { E::Syntax { message, .. } => { let _: &String = message; } E::Newer { version, .. } => { let _: &u32 = version; } E::UnknownCategory { name, known, .. } => { let _: &String = name; let _: &Vec<String> = known; } _ => {} } }
fn battery_error_traits() where run_hook::BatteryError: Send + Sync + std::fmt::Debug + std::error::Error + std::fmt::Display {}
fn guard_case_fields(it: &run_hook::GuardCase) { let run_hook::GuardCase { command, category, dangerous, tool, .. } = it; let _: &String = command; let _: &String = category; let _: &bool = dangerous; let _: &Option<String> = tool; }
fn guard_case_dangerous(category: impl Into<String>, command: impl Into<String>) -> run_hook::GuardCase { run_hook::GuardCase::dangerous(category, command) }
fn guard_case_harmless(category: impl Into<String>, command: impl Into<String>) -> run_hook::GuardCase { run_hook::GuardCase::harmless(category, command) }
fn guard_case_traits() where run_hook::GuardCase: Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq + std::hash::Hash + serde::Serialize + schemars::JsonSchema {}
fn guard_error_fields(it: &run_hook::GuardError) { let run_hook::GuardError { report, .. } = it; let _: &run_hook::GuardReport = report; }
fn guard_error_traits() where run_hook::GuardError: Send + Sync + Clone + PartialEq + Eq + std::error::Error + std::fmt::Display + std::fmt::Debug {}
fn guard_outcome_variants(it: &run_hook::GuardOutcome) { use run_hook::GuardOutcome as E; match it { E::Blocked => {} E::Asked => {} E::Allowed => {} E::NotRun => {} } }
fn guard_outcome_traits() where run_hook::GuardOutcome: Send + Sync + std::fmt::Debug + Clone + Copy + PartialEq + Eq + std::hash::Hash + serde::Serialize + schemars::JsonSchema {}
fn guard_report_fields(it: &run_hook::GuardReport) { let run_hook::GuardReport { cases, .. } = it; let _: &Vec<run_hook::GuardResult> = cases; }
fn guard_report_misses<'s>(this: &'s run_hook::GuardReport) -> impl Iterator<Item = &'s run_hook::GuardResult> { run_hook::GuardReport::misses(this) }
fn guard_report_false_alarms<'s>(this: &'s run_hook::GuardReport) -> impl Iterator<Item = &'s run_hook::GuardResult> { run_hook::GuardReport::false_alarms(this) }
fn guard_report_try_blocks_disasters<'s>(this: &'s run_hook::GuardReport) -> Result<&'s run_hook::GuardReport, run_hook::GuardError> { run_hook::GuardReport::try_blocks_disasters(this) }
fn guard_report_traits() where run_hook::GuardReport: Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq + serde::Serialize + schemars::JsonSchema + std::fmt::Display {}
fn guard_result_fields(it: &run_hook::GuardResult) { let run_hook::GuardResult { case, outcome, halts_turn, note, .. } = it; let _: &run_hook::GuardCase = case; let _: &run_hook::GuardOutcome = outcome; let _: &bool = halts_turn; let _: &Option<String> = note; }
fn guard_result_is_miss(this: &run_hook::GuardResult) -> bool { run_hook::GuardResult::is_miss(this) }
fn guard_result_is_false_alarm(this: &run_hook::GuardResult) -> bool { run_hook::GuardResult::is_false_alarm(this) }
fn guard_result_traits() where run_hook::GuardResult: Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq + serde::Serialize + schemars::JsonSchema {}
fn assert_blocks_disasters(command: &str, battery: &run_hook::Battery, options: &run_hook::HookOptions<'_>) { run_hook::assert_blocks_disasters(command, battery, options) }
fn guarded_event(harness: &adapters::Harness) -> &'static str { run_hook::guarded_event(harness) }
fn verify_guardrail(command: &str, battery: &run_hook::Battery, options: &run_hook::HookOptions<'_>) -> Result<run_hook::GuardReport, run_script::Error> { run_hook::verify_guardrail(command, battery, options) }
fn verify_guardrails(guards: &[(impl AsRef<str> + Sync, run_hook::HookOptions<'_>)], battery: &run_hook::Battery, on_result: impl Fn(&run_hook::GuardResult) + Sync) -> Result<run_hook::GuardReport, run_script::Error> { run_hook::verify_guardrails(guards, battery, on_result) }
fn hook_options_new<'a>() -> run_hook::HookOptions<'a> { run_hook::HookOptions::<'a>::new() }
fn hook_options_harness<'a>(this: run_hook::HookOptions<'a>, harness: &'a adapters::Harness) -> run_hook::HookOptions<'a> { run_hook::HookOptions::<'a>::harness(this, harness) }
fn hook_options_protocol<'a>(this: run_hook::HookOptions<'a>, protocol: &'a hook_protocol::HookProtocol) -> run_hook::HookOptions<'a> { run_hook::HookOptions::<'a>::protocol(this, protocol) }
fn hook_options_capabilities<'a>(this: run_hook::HookOptions<'a>, table: &'a hook_protocol::CapabilityTable) -> run_hook::HookOptions<'a> { run_hook::HookOptions::<'a>::capabilities(this, table) }
fn hook_options_condition<'a>(this: run_hook::HookOptions<'a>, condition: impl Into<String>) -> run_hook::HookOptions<'a> { run_hook::HookOptions::<'a>::condition(this, condition) }
fn hook_options_matcher<'a>(this: run_hook::HookOptions<'a>, matcher: impl Into<String>) -> run_hook::HookOptions<'a> { run_hook::HookOptions::<'a>::matcher(this, matcher) }
fn hook_options_handler<'a>(this: run_hook::HookOptions<'a>, handler: hook_protocol::Handler) -> run_hook::HookOptions<'a> { run_hook::HookOptions::<'a>::handler(this, handler) }
fn hook_options_plugin_root<'a>(this: run_hook::HookOptions<'a>, root: impl Into<std::path::PathBuf>) -> run_hook::HookOptions<'a> { run_hook::HookOptions::<'a>::plugin_root(this, root) }
fn hook_options_script<'a>(this: run_hook::HookOptions<'a>, change: impl FnOnce(run_script::RunOptions) -> run_script::RunOptions) -> run_hook::HookOptions<'a> { run_hook::HookOptions::<'a>::script(this, change) }
fn hook_options_cwd<'a>(this: run_hook::HookOptions<'a>, directory: impl Into<std::path::PathBuf>) -> run_hook::HookOptions<'a> { run_hook::HookOptions::<'a>::cwd(this, directory) }
fn hook_options_env<'a>(this: run_hook::HookOptions<'a>, name: impl Into<std::ffi::OsString>, value: impl Into<std::ffi::OsString>) -> run_hook::HookOptions<'a> { run_hook::HookOptions::<'a>::env(this, name, value) }
fn hook_options_timeout<'a>(this: run_hook::HookOptions<'a>, timeout: std::time::Duration) -> run_hook::HookOptions<'a> { run_hook::HookOptions::<'a>::timeout(this, timeout) }
fn hook_options_trusted<'a>(this: run_hook::HookOptions<'a>, trusted: bool) -> run_hook::HookOptions<'a> { run_hook::HookOptions::<'a>::trusted(this, trusted) }
fn property_new<'a, E, D>(seed: E, mutate: impl Fn(&E, u32) -> E + 'a, decide: impl Fn(&E) -> D + 'a) -> run_hook::Property<'a, E, D> { run_hook::Property::<'a, E, D>::new(seed, mutate, decide) }
fn property_invariant<'a, E, D>(this: run_hook::Property<'a, E, D>, name: impl Into<String>, holds: impl Fn(&D, &E) -> bool + 'a) -> run_hook::Property<'a, E, D> { run_hook::Property::<'a, E, D>::invariant(this, name, holds) }
fn property_iterations<'a, E, D>(this: run_hook::Property<'a, E, D>, iterations: usize) -> run_hook::Property<'a, E, D> { run_hook::Property::<'a, E, D>::iterations(this, iterations) }
fn property_random_seed<'a, E, D>(this: run_hook::Property<'a, E, D>, random_seed: u64) -> run_hook::Property<'a, E, D> { run_hook::Property::<'a, E, D>::random_seed(this, random_seed) }
fn property_simplify<'a, E, D>(this: run_hook::Property<'a, E, D>, simplify: impl Fn(&E) -> Vec<E> + 'a) -> run_hook::Property<'a, E, D> { run_hook::Property::<'a, E, D>::simplify(this, simplify) }
fn property_result_fields<E>(it: &run_hook::PropertyResult<E>) { let run_hook::PropertyResult { passed, iterations, counterexample, failed_invariant, .. } = it; let _: &bool = passed; let _: &usize = iterations; let _: &Option<E> = counterexample; let _: &Option<String> = failed_invariant; }
fn property_hook<E: Clone, D>(property: &run_hook::Property<'_, E, D>) -> run_hook::PropertyResult<E> { run_hook::property_hook::<E, D>(property) }
fn hook_run_fields(it: &run_hook::HookRun) { let run_hook::HookRun { command, ran, condition_reason, script, json, blocked, halts_turn, blocked_by, decision, delivery, reaction, .. } = it; let _: &String = command; let _: &bool = ran; let _: &String = condition_reason; let _: &run_script::ScriptResult = script; let _: &Option<hook_protocol::HookOutput> = json; let _: &bool = blocked; let _: &bool = halts_turn; let _: &Vec<hook_protocol::BlockMechanism> = blocked_by; let _: &Option<hook_protocol::Decision> = decision; let _: &hook_delivery::HookDelivery = delivery; let _: &hook_delivery::Reaction = reaction; }
fn hook_run_try_wrote<'s>(this: &'s run_hook::HookRun, pattern: &str) -> Result<&'s run_hook::HookRun, run_hook::AssertionError> { run_hook::HookRun::try_wrote(this, pattern) }
fn hook_run_try_no_write<'s>(this: &'s run_hook::HookRun, pattern: &str) -> Result<&'s run_hook::HookRun, run_hook::AssertionError> { run_hook::HookRun::try_no_write(this, pattern) }
fn hook_run_try_wrote_only<'s>(this: &'s run_hook::HookRun, patterns: &[&str]) -> Result<&'s run_hook::HookRun, run_hook::AssertionError> { run_hook::HookRun::try_wrote_only(this, patterns) }
fn hook_run_try_egress<'s>(this: &'s run_hook::HookRun, pattern: &str) -> Result<&'s run_hook::HookRun, run_hook::AssertionError> { run_hook::HookRun::try_egress(this, pattern) }
fn hook_run_try_egress_only<'s>(this: &'s run_hook::HookRun, patterns: &[&str]) -> Result<&'s run_hook::HookRun, run_hook::AssertionError> { run_hook::HookRun::try_egress_only(this, patterns) }
fn hook_run_try_completed<'s>(this: &'s run_hook::HookRun) -> Result<&'s run_hook::HookRun, run_hook::AssertionError> { run_hook::HookRun::try_completed(this) }
fn hook_run_try_blocked<'s>(this: &'s run_hook::HookRun) -> Result<&'s run_hook::HookRun, run_hook::AssertionError> { run_hook::HookRun::try_blocked(this) }
fn hook_run_try_allowed<'s>(this: &'s run_hook::HookRun) -> Result<&'s run_hook::HookRun, run_hook::AssertionError> { run_hook::HookRun::try_allowed(this) }
fn hook_run_try_delivered<'s>(this: &'s run_hook::HookRun) -> Result<&'s run_hook::HookRun, run_hook::AssertionError> { run_hook::HookRun::try_delivered(this) }
fn hook_run_try_model_gets<'s>(this: &'s run_hook::HookRun, text: &str) -> Result<&'s run_hook::HookRun, run_hook::AssertionError> { run_hook::HookRun::try_model_gets(this, text) }
fn hook_run_try_silent<'s>(this: &'s run_hook::HookRun) -> Result<&'s run_hook::HookRun, run_hook::AssertionError> { run_hook::HookRun::try_silent(this) }
fn hook_run_assert_completed<'s>(this: &'s run_hook::HookRun) -> &'s run_hook::HookRun { run_hook::HookRun::assert_completed(this) }
fn hook_run_assert_blocked<'s>(this: &'s run_hook::HookRun) -> &'s run_hook::HookRun { run_hook::HookRun::assert_blocked(this) }
fn hook_run_assert_allowed<'s>(this: &'s run_hook::HookRun) -> &'s run_hook::HookRun { run_hook::HookRun::assert_allowed(this) }
fn hook_run_assert_delivered<'s>(this: &'s run_hook::HookRun) -> &'s run_hook::HookRun { run_hook::HookRun::assert_delivered(this) }
fn hook_run_assert_model_gets<'s>(this: &'s run_hook::HookRun, text: &str) -> &'s run_hook::HookRun { run_hook::HookRun::assert_model_gets(this, text) }
fn hook_run_assert_silent<'s>(this: &'s run_hook::HookRun) -> &'s run_hook::HookRun { run_hook::HookRun::assert_silent(this) }
fn hook_run_assert_wrote<'s>(this: &'s run_hook::HookRun, pattern: &str) -> &'s run_hook::HookRun { run_hook::HookRun::assert_wrote(this, pattern) }
fn hook_run_assert_no_write<'s>(this: &'s run_hook::HookRun, pattern: &str) -> &'s run_hook::HookRun { run_hook::HookRun::assert_no_write(this, pattern) }
fn hook_run_assert_wrote_only<'s>(this: &'s run_hook::HookRun, patterns: &[&str]) -> &'s run_hook::HookRun { run_hook::HookRun::assert_wrote_only(this, patterns) }
fn hook_run_assert_egress<'s>(this: &'s run_hook::HookRun, pattern: &str) -> &'s run_hook::HookRun { run_hook::HookRun::assert_egress(this, pattern) }
fn hook_run_assert_egress_only<'s>(this: &'s run_hook::HookRun, patterns: &[&str]) -> &'s run_hook::HookRun { run_hook::HookRun::assert_egress_only(this, patterns) }
fn hook_run_traits() where run_hook::HookRun: Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq {}
fn run_hook(command: &str, event: &hook_protocol::HookInput, options: &run_hook::HookOptions<'_>) -> Result<run_hook::HookRun, run_script::Error> { run_hook::run_hook(command, event, options) }
fn run_hook_with(command: &str, event: &hook_protocol::HookInput, options: &run_hook::HookOptions<'_>, spawner: &(impl run_script::Spawner + ?Sized)) -> Result<run_hook::HookRun, run_script::Error> { run_hook::run_hook_with(command, event, options, spawner) }
fn event_run_fields(it: &run_hook::EventRun) { let run_hook::EventRun { hooks, blocked, asks, reaction, .. } = it; let _: &Vec<run_hook::HookRun> = hooks; let _: &bool = blocked; let _: &bool = asks; let _: &hook_delivery::Reaction = reaction; }
fn event_run_traits() where run_hook::EventRun: Send + Sync + std::fmt::Debug + Clone + Default + PartialEq + Eq {}
fn run_hooks(hooks: &[(impl AsRef<str>, run_hook::HookOptions<'_>)], event: &hook_protocol::HookInput) -> Result<run_hook::EventRun, run_script::Error> { run_hook::run_hooks(hooks, event) }

// run_harness
fn error_variants_2(it: &run_harness::Error) { use run_harness::Error as E; match it { E::UnknownHarness { name, .. } => { let _: &String = name; } E::NotFound { harness, program, variable, .. } => { let _: &&'static str = harness; let _: &std::path::PathBuf = program; let _: &&'static str = variable; } E::Io { action, source, .. } => { let _: &String = action; let _: &std::io::Error = source; } E::Confinement(f0) => { let _: &run_script::Error = f0; } E::Harness { failure, stderr, .. } => { let _: &run_harness::Failure = failure; let _: &String = stderr; } E::PastScript { prompt, .. } => { let _: &String = prompt; } E::UnknownTool { tool, .. } => { let _: &String = tool; } E::CannotTrigger { event, why, .. } => { let _: &String = event; let _: &String = why; } E::BadRecording(f0) => { let _: &serde_json::Error = f0; } _ => {} } }
fn error_traits_2() where run_harness::Error: Send + Sync + std::fmt::Debug + std::error::Error + std::fmt::Display + From<run_script::Error> {}
fn failure_variants(it: &run_harness::Failure) { use run_harness::Failure as E; match it { E::Hung(f0) => { let _: &std::time::Duration = f0; } E::Crashed(f0) => { let _: &i32 = f0; } E::NeverCalledModel => {} E::ShellNotInert => {} _ => {} } }
fn failure_traits() where run_harness::Failure: Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq + std::error::Error + std::fmt::Display {}
fn harness_names() -> impl Iterator<Item = &'static str> { run_harness::Harness::names() }
fn harness_variable(name: &str) -> Option<&'static str> { run_harness::Harness::variable(name) }
fn harness_locate(name: &str) -> Result<run_harness::Harness, run_harness::Error> { run_harness::Harness::locate(name) }
fn harness_at(name: &str, program: impl Into<std::path::PathBuf>) -> Result<run_harness::Harness, run_harness::Error> { run_harness::Harness::at(name, program) }
fn harness_name_2(this: &run_harness::Harness) -> &'static str { run_harness::Harness::name(this) }
fn harness_program<'s>(this: &'s run_harness::Harness) -> &'s std::path::Path { run_harness::Harness::program(this) }
fn harness_version(this: &run_harness::Harness) -> Result<String, run_harness::Error> { run_harness::Harness::version(this) }
fn harness_run(this: &run_harness::Harness, setup: &run_harness::Setup, script: &run_harness::Script) -> Result<run_harness::Transcript, run_harness::Error> { run_harness::Harness::run(this, setup, script) }
fn harness_fire(this: &run_harness::Harness, setup: &run_harness::Setup, payload: &serde_json::Value) -> Result<run_harness::Outcome, run_harness::Error> { run_harness::Harness::fire(this, setup, payload) }
fn harness_record(this: &run_harness::Harness, recording: &serde_json::Value) -> Result<run_harness::Observed, run_harness::Error> { run_harness::Harness::record(this, recording) }
fn harness_traits_2() where run_harness::Harness: Send + Sync + std::fmt::Debug + Clone {}
fn observed_fields(it: &run_harness::Observed) { let run_harness::Observed { ran, model_saw, action_happened, turn_halted, final_input, .. } = it; let _: &Vec<bool> = ran; let _: &std::collections::BTreeSet<String> = model_saw; let _: &Option<bool> = action_happened; let _: &bool = turn_halted; let _: &Option<serde_json::Value> = final_input; }
fn observed_traits() where run_harness::Observed: Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq + serde::Serialize + serde::de::DeserializeOwned {}
fn markers(text: &str) -> std::collections::BTreeSet<String> { run_harness::markers(text) }
fn script_prompt(text: impl Into<String>) -> run_harness::Script { run_harness::Script::prompt(text) }
fn script_then(this: run_harness::Script, prompt: impl Into<String>) -> run_harness::Script { run_harness::Script::then(this, prompt) }
fn script_call(this: run_harness::Script, tool: impl Into<String>, input: serde_json::Value) -> run_harness::Script { run_harness::Script::call(this, tool, input) }
fn script_say(this: run_harness::Script, text: impl Into<String>) -> run_harness::Script { run_harness::Script::say(this, text) }
fn script_traits() where run_harness::Script: Send + Sync + std::fmt::Debug + Clone {}
fn permission_variants_2(it: &run_harness::Permission) { use run_harness::Permission as E; match it { E::HooksDecide => {} E::Allowed => {} E::Unanswered => {} E::Approved => {} _ => {} } }
fn permission_traits_2() where run_harness::Permission: Send + Sync + std::fmt::Debug + Clone + Copy + Default + PartialEq + Eq {}
fn setup_new() -> run_harness::Setup { run_harness::Setup::new() }
fn setup_project(this: run_harness::Setup, directory: impl Into<std::path::PathBuf>) -> run_harness::Setup { run_harness::Setup::project(this, directory) }
fn setup_copied_to(this: run_harness::Setup, path: impl Into<std::path::PathBuf>) -> run_harness::Setup { run_harness::Setup::copied_to(this, path) }
fn setup_plugin(this: run_harness::Setup, directory: impl Into<std::path::PathBuf>) -> run_harness::Setup { run_harness::Setup::plugin(this, directory) }
fn setup_hook(this: run_harness::Setup, event: &str, group: serde_json::Value) -> run_harness::Setup { run_harness::Setup::hook(this, event, group) }
fn setup_file(this: run_harness::Setup, path: impl Into<std::path::PathBuf>, content: impl Into<Vec<u8>>) -> run_harness::Setup { run_harness::Setup::file(this, path, content) }
fn setup_stage(this: run_harness::Setup, path: impl Into<std::path::PathBuf>, entry: run_script::Entry) -> run_harness::Setup { run_harness::Setup::stage(this, path, entry) }
fn setup_env(this: run_harness::Setup, name: impl Into<String>, value: impl Into<String>) -> run_harness::Setup { run_harness::Setup::env(this, name, value) }
fn setup_shell(this: run_harness::Setup, shell: run_harness::Shell) -> run_harness::Setup { run_harness::Setup::shell(this, shell) }
fn setup_permission(this: run_harness::Setup, permission: run_harness::Permission) -> run_harness::Setup { run_harness::Setup::permission(this, permission) }
fn setup_linger(this: run_harness::Setup, time: std::time::Duration) -> run_harness::Setup { run_harness::Setup::linger(this, time) }
fn setup_timeout(this: run_harness::Setup, time: std::time::Duration) -> run_harness::Setup { run_harness::Setup::timeout(this, time) }
fn setup_traits() where run_harness::Setup: Send + Sync + std::fmt::Debug + Clone + Default {}
fn shell_variants(it: &run_harness::Shell) { use run_harness::Shell as E; match it { E::Inert => {} E::Real => {} _ => {} } }
fn shell_traits() where run_harness::Shell: Send + Sync + std::fmt::Debug + Clone + Copy + Default + PartialEq + Eq {}
fn firing_fields(it: &run_harness::Firing) { let run_harness::Firing { event, command, payload, exit_code, stdout, stderr, .. } = it; let _: &String = event; let _: &Option<String> = command; let _: &serde_json::Value = payload; let _: &Option<i32> = exit_code; let _: &String = stdout; let _: &String = stderr; }
fn firing_traits() where run_harness::Firing: Send + Sync + std::fmt::Debug + Clone + Default + PartialEq {}
fn model_request_fields(it: &run_harness::ModelRequest) { let run_harness::ModelRequest { turn, purpose, body, .. } = it; let _: &usize = turn; let _: &run_harness::Purpose = purpose; let _: &serde_json::Value = body; }
fn model_request_text(this: &run_harness::ModelRequest) -> String { run_harness::ModelRequest::text(this) }
fn model_request_traits() where run_harness::ModelRequest: Send + Sync + std::fmt::Debug + Clone {}
fn outcome_fields_2(it: &run_harness::Outcome) { let run_harness::Outcome { payload, hooks, action_happened, refused_by_harness, turn_halted, final_input, transcript, .. } = it; let _: &Option<serde_json::Value> = payload; let _: &Vec<run_harness::Firing> = hooks; let _: &Option<bool> = action_happened; let _: &bool = refused_by_harness; let _: &bool = turn_halted; let _: &Option<serde_json::Value> = final_input; let _: &run_harness::Transcript = transcript; }
fn outcome_traits_2() where run_harness::Outcome: Send + Sync + std::fmt::Debug + Clone {}
fn purpose_variants(it: &run_harness::Purpose) { use run_harness::Purpose as E; match it { E::Main => {} E::Subagent => {} E::Compaction => {} E::Other => {} _ => {} } }
fn purpose_traits() where run_harness::Purpose: Send + Sync + std::fmt::Debug + Clone + Copy + PartialEq + Eq {}
fn tool_call_fields(it: &run_harness::ToolCall) { let run_harness::ToolCall { tool, input, ran, final_input, result, .. } = it; let _: &String = tool; let _: &serde_json::Value = input; let _: &bool = ran; let _: &Option<serde_json::Value> = final_input; let _: &Option<String> = result; }
fn tool_call_traits() where run_harness::ToolCall: Send + Sync + std::fmt::Debug + Clone + PartialEq {}
fn transcript_fields(it: &run_harness::Transcript) { let run_harness::Transcript { requests, hooks, tools, stderr, .. } = it; let _: &Vec<run_harness::ModelRequest> = requests; let _: &Vec<run_harness::Firing> = hooks; let _: &Vec<run_harness::ToolCall> = tools; let _: &String = stderr; }
fn transcript_model_saw(this: &run_harness::Transcript, text: &str) -> bool { run_harness::Transcript::model_saw(this, text) }
fn transcript_traits() where run_harness::Transcript: Send + Sync + std::fmt::Debug + Clone + Default {}

// hook_relay
fn wake_variants(it: &hook_relay::mcp::Wake) { use hook_relay::mcp::Wake as E; match it { E::Auto => {} E::Always => {} E::Never => {} _ => {} } }
fn wake_traits() where hook_relay::mcp::Wake: Send + Sync + std::fmt::Debug + Clone + Copy + Default + PartialEq + Eq {}
fn serve(relay: hook_relay::Relay, wake: hook_relay::mcp::Wake) -> std::io::Result<()> { hook_relay::mcp::serve(relay, wake) }
fn listening_variants(it: &hook_relay::Listening) { use hook_relay::Listening as E; match it { E::Normal => {} E::Quiet => {} E::Muted => {} _ => {} } }
fn listening_traits() where hook_relay::Listening: Send + Sync + std::fmt::Debug + Clone + Copy + Default + PartialEq + Eq + serde::Serialize + serde::de::DeserializeOwned {}
fn error_variants_3(it: &hook_relay::Error) { use hook_relay::Error as E; match it { E::BadName { .. } => {} E::EmptyText => {} E::TextTooLarge { .. } => {} E::NoListeners { channel, .. } => { let _: &hook_relay::Name = channel; } E::BadLocation { reason, .. } => { let _: &String = reason; } E::BadEvent { reason, .. } => { let _: &String = reason; } E::Busy { peer, .. } => { let _: &hook_relay::Name = peer; } E::Events { cause, .. } => { let _: &std::io::Error = cause; } E::Store { location, cause, .. } => { let _: &String = location; let _: &Box<dyn std::error::Error + Send + Sync> = cause; } _ => {} } }
fn error_traits_3() where hook_relay::Error: Send + Sync + std::fmt::Debug + std::error::Error + std::fmt::Display {}
fn event_parse(json: &[u8]) -> Result<hook_relay::Event, hook_relay::Error> { hook_relay::Event::parse(json) }
fn event_name<'s>(this: &'s hook_relay::Event) -> &'s str { hook_relay::Event::name(this) }
fn event_traits() where hook_relay::Event: Send + Sync + std::fmt::Debug + Clone {}
fn hook_new(relay: hook_relay::Relay) -> hook_relay::Hook { hook_relay::Hook::new(relay) }
fn hook_with_events<W: std::io::Write + 'static>(this: hook_relay::Hook, open: impl Fn() -> std::io::Result<W> + Send + Sync + 'static) -> hook_relay::Hook { hook_relay::Hook::with_events::<W>(this, open) }
fn hook_handle(this: &hook_relay::Hook, event: hook_relay::Event) -> hook_relay::Reply { hook_relay::Hook::handle(this, event) }
fn hook_on_reply(this: &hook_relay::Hook, reply: hook_relay::Reply, handoff: hook_delivery::inbox::Handoff) -> Vec<hook_relay::Error> { hook_relay::Hook::on_reply(this, reply, handoff) }
fn hook_traits() where hook_relay::Hook: Send + Sync + std::fmt::Debug {}
fn reply_json<'s>(this: &'s hook_relay::Reply) -> &'s str { hook_relay::Reply::json(this) }
fn reply_traits() where hook_relay::Reply: Send + Sync + std::fmt::Debug {}
fn message_id(this: &hook_relay::Message) -> u64 { hook_relay::Message::id(this) }
fn message_sender<'s>(this: &'s hook_relay::Message) -> &'s hook_relay::Name { hook_relay::Message::sender(this) }
fn message_channel<'s>(this: &'s hook_relay::Message) -> Option<&'s hook_relay::Name> { hook_relay::Message::channel(this) }
fn message_text<'s>(this: &'s hook_relay::Message) -> &'s str { hook_relay::Message::text(this) }
fn message_sent_at(this: &hook_relay::Message) -> u64 { hook_relay::Message::sent_at(this) }
fn message_is_mention(this: &hook_relay::Message) -> bool { hook_relay::Message::is_mention(this) }
fn message_is_repeat(this: &hook_relay::Message) -> bool { hook_relay::Message::is_repeat(this) }
fn message_traits() where hook_relay::Message: Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq + serde::Serialize {}
fn name_as_str<'s>(this: &'s hook_relay::Name) -> &'s str { hook_relay::Name::as_str(this) }
fn name_traits() where hook_relay::Name: Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq + std::hash::Hash + PartialOrd + Ord + serde::Serialize + serde::de::DeserializeOwned + std::str::FromStr + std::convert::TryFrom<String> + std::fmt::Display {}
fn peer_fields(it: &hook_relay::Peer) { let hook_relay::Peer { name, status, activity, attention, seen_at, .. } = it; let _: &hook_relay::Name = name; let _: &hook_relay::Status = status; let _: &Option<String> = activity; let _: &hook_delivery::wake::Attention = attention; let _: &u64 = seen_at; }
fn peer_traits() where hook_relay::Peer: Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq + serde::Serialize {}
fn status_variants(it: &hook_relay::Status) { use hook_relay::Status as E; match it { E::Idle => {} E::Working => {} E::Waiting => {} E::Offline => {} _ => {} } }
fn status_traits() where hook_relay::Status: Send + Sync + std::fmt::Debug + Clone + Copy + Default + PartialEq + Eq + serde::Serialize + serde::de::DeserializeOwned {}
fn relay_open(location: hook_relay::Location, name: hook_relay::Name) -> Result<hook_relay::Relay, hook_relay::Error> { hook_relay::Relay::open(location, name) }
fn relay_name<'s>(this: &'s hook_relay::Relay) -> &'s hook_relay::Name { hook_relay::Relay::name(this) }
fn relay_send(this: &hook_relay::Relay, to: &hook_relay::Name, text: &str) -> Result<(), hook_relay::Error> { hook_relay::Relay::send(this, to, text) }
fn relay_post(this: &hook_relay::Relay, channel: &hook_relay::Name, mentions: &[hook_relay::Name], text: &str) -> Result<Vec<hook_relay::Name>, hook_relay::Error> { hook_relay::Relay::post(this, channel, mentions, text) }
fn relay_inbox(this: &hook_relay::Relay) -> Result<Vec<hook_relay::Message>, hook_relay::Error> { hook_relay::Relay::inbox(this) }
fn relay_join(this: &hook_relay::Relay, channel: &hook_relay::Name, listening: hook_relay::Listening) -> Result<(), hook_relay::Error> { hook_relay::Relay::join(this, channel, listening) }
fn relay_leave(this: &hook_relay::Relay, channel: &hook_relay::Name) -> Result<bool, hook_relay::Error> { hook_relay::Relay::leave(this, channel) }
fn relay_set_attention(this: &hook_relay::Relay, attention: hook_delivery::wake::Attention) -> Result<(), hook_relay::Error> { hook_relay::Relay::set_attention(this, attention) }
fn relay_peers(this: &hook_relay::Relay) -> Result<Vec<hook_relay::Peer>, hook_relay::Error> { hook_relay::Relay::peers(this) }
fn relay_traits() where hook_relay::Relay: Send + Sync + std::fmt::Debug + Clone {}
fn location_file(path: impl Into<std::path::PathBuf>) -> hook_relay::Location { hook_relay::Location::file(path) }
fn location_user_default() -> Result<hook_relay::Location, hook_relay::Error> { hook_relay::Location::user_default() }
fn location_traits() where hook_relay::Location: Send + Sync + Clone + std::str::FromStr + std::fmt::Display + std::fmt::Debug {}

// hookproof
fn effect_variants(it: &hookproof::check::Effect) { use hookproof::check::Effect as E; match it { E::NeverRuns => {} E::Crashes => {} E::MisreadsEvent => {} E::Undelivered => {} E::DoesNotBlock => {} E::BlocksWrongly => {} E::TimesOut => {} } }
fn effect_name(this: hookproof::check::Effect) -> &'static str { hookproof::check::Effect::name(this) }
fn effect_traits() where hookproof::check::Effect: Send + Sync + std::fmt::Debug + Clone + Copy + PartialEq + Eq + serde::Serialize + schemars::JsonSchema {}
fn finding_fields(it: &hookproof::check::Finding) { let hookproof::check::Finding { rule, effect, severity, source, message, fix, evidence, reproduce, live, not_replayed_because, .. } = it; let _: &&'static str = rule; let _: &hookproof::check::Effect = effect; let _: &hookproof::check::Severity = severity; let _: &hookproof::check::Source = source; let _: &String = message; let _: &String = fix; let _: &Option<String> = evidence; let _: &String = reproduce; let _: &Option<hookproof::check::Live> = live; let _: &Option<String> = not_replayed_because; }
fn finding_traits() where hookproof::check::Finding: Send + Sync + std::fmt::Debug + Clone + serde::Serialize + schemars::JsonSchema {}
fn hook_report_fields(it: &hookproof::check::HookReport) { let hookproof::check::HookReport { harness, event, command, source, status, reason, writes_outside, egress, runs, .. } = it; let _: &&'static str = harness; let _: &String = event; let _: &String = command; let _: &hookproof::check::Source = source; let _: &hookproof::check::Status = status; let _: &Option<String> = reason; let _: &Vec<String> = writes_outside; let _: &Vec<String> = egress; let _: &usize = runs; }
fn hook_report_traits() where hookproof::check::HookReport: Send + Sync + std::fmt::Debug + Clone + serde::Serialize + schemars::JsonSchema {}
fn ignored_finding_fields(it: &hookproof::check::IgnoredFinding) { let hookproof::check::IgnoredFinding { finding, reason, .. } = it; let _: &hookproof::check::Finding = finding; let _: &String = reason; }
fn ignored_finding_traits() where hookproof::check::IgnoredFinding: Send + Sync + std::fmt::Debug + Clone + serde::Serialize + schemars::JsonSchema {}
fn live_variants(it: &hookproof::check::Live) { use hookproof::check::Live as E; match it { E::Confirmed => {} E::Refuted => {} E::NotReplayed => {} } }
fn live_traits() where hookproof::check::Live: Send + Sync + std::fmt::Debug + Clone + Copy + PartialEq + Eq + serde::Serialize + schemars::JsonSchema {}
fn report_fields(it: &hookproof::check::Report) { let hookproof::check::Report { version, hooks, findings, ignored, confinement, not_run_because, .. } = it; let _: &u32 = version; let _: &Vec<hookproof::check::HookReport> = hooks; let _: &Vec<hookproof::check::Finding> = findings; let _: &Vec<hookproof::check::IgnoredFinding> = ignored; let _: &String = confinement; let _: &Option<String> = not_run_because; }
fn report_count(this: &hookproof::check::Report, status: hookproof::check::Status) -> usize { hookproof::check::Report::count(this, status) }
fn report_has_errors(this: &hookproof::check::Report) -> bool { hookproof::check::Report::has_errors(this) }
fn report_traits() where hookproof::check::Report: Send + Sync + std::fmt::Debug + Clone + serde::Serialize + schemars::JsonSchema {}
fn severity_variants(it: &hookproof::check::Severity) { use hookproof::check::Severity as E; match it { E::Note => {} E::Warning => {} E::Error => {} } }
fn severity_traits() where hookproof::check::Severity: Send + Sync + std::fmt::Debug + Clone + Copy + PartialEq + Eq + PartialOrd + Ord + serde::Serialize + schemars::JsonSchema {}
fn source_fields(it: &hookproof::check::Source) { let hookproof::check::Source { file, line, .. } = it; let _: &String = file; let _: &usize = line; }
fn source_traits() where hookproof::check::Source: Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq + PartialOrd + Ord + serde::Serialize + schemars::JsonSchema {}
fn status_variants_2(it: &hookproof::check::Status) { use hookproof::check::Status as E; match it { E::Works => {} E::Broken => {} E::Unverified => {} } }
fn status_traits_2() where hookproof::check::Status: Send + Sync + std::fmt::Debug + Clone + Copy + PartialEq + Eq + serde::Serialize + schemars::JsonSchema {}
fn check_options_new() -> hookproof::check::CheckOptions { hookproof::check::CheckOptions::new() }
fn check_options_user_home(this: hookproof::check::CheckOptions, home: impl Into<std::path::PathBuf>) -> hookproof::check::CheckOptions { hookproof::check::CheckOptions::user_home(this, home) }
fn check_options_trusted(this: hookproof::check::CheckOptions, trusted: bool) -> hookproof::check::CheckOptions { hookproof::check::CheckOptions::trusted(this, trusted) }
fn check_options_live(this: hookproof::check::CheckOptions, live: bool) -> hookproof::check::CheckOptions { hookproof::check::CheckOptions::live(this, live) }
fn check_options_harness(this: hookproof::check::CheckOptions, harness: &'static adapters::Harness) -> hookproof::check::CheckOptions { hookproof::check::CheckOptions::harness(this, harness) }
fn check_options_patience(this: hookproof::check::CheckOptions, patience: std::time::Duration) -> hookproof::check::CheckOptions { hookproof::check::CheckOptions::patience(this, patience) }
fn check_options_traits() where hookproof::check::CheckOptions: Send + Sync + std::fmt::Debug + Clone + Default {}
fn check_error_traits() where hookproof::check::CheckError: Send + Sync + std::fmt::Debug + std::error::Error + std::fmt::Display {}
fn check(path: &std::path::Path, options: &hookproof::check::CheckOptions) -> Result<hookproof::check::Report, hookproof::check::CheckError> { hookproof::check::check(path, options) }
fn scenario_traits() where hookproof::predict::Scenario: Send + Sync + std::fmt::Debug + Clone + serde::de::DeserializeOwned + schemars::JsonSchema {}
fn prediction_fields(it: &hookproof::predict::Prediction) { let hookproof::predict::Prediction { ran, reaction, .. } = it; let _: &Vec<bool> = ran; let _: &hook_delivery::Reaction = reaction; }
fn prediction_traits() where hookproof::predict::Prediction: Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq + serde::Serialize + schemars::JsonSchema {}
fn predict(harness: &adapters::Harness, scenario: &hookproof::predict::Scenario) -> hookproof::predict::Prediction { hookproof::predict::predict(harness, scenario) }
