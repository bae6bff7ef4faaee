//! The places at which a hook can speak or act on its event, which the runs should reach.

use hook_protocol::{Capability, Quirk};

use crate::code::{Code, Location};
use crate::dispatch::{Dispatch, Flags};
use crate::hook::Hook;
use crate::source::{Language, Site, SiteKind};
use crate::text::{contains_any, is_among, is_identifier};
use crate::tools::{Purpose, Tool};
use crate::trial::{Outcome, Trial};
use crate::wording::json_refuses;

#[derive(Debug, Clone)]
pub(crate) struct Goal {
    pub(crate) script: usize,
    pub(crate) site: Site,
    /// What the hook must be seen to do, at the least, if it has this site.
    pub(crate) demands: Option<Outcome>,
}

impl Goal {
    pub(crate) fn location(&self) -> Location {
        Location { script: self.script, line: *self.site.lines.start() }
    }

    /// What the hook does there.
    pub(crate) fn describe(&self) -> &'static str {
        match self.site.kind {
            SiteKind::Exit(_) | SiteKind::Refusal => "objects",
            SiteKind::Rewrite => "rewrites the call",
            SiteKind::Starts(_) | SiteKind::Calls(_) => "starts its tool",
            SiteKind::Context | SiteKind::UserMessage | SiteKind::Stdout | SiteKind::Stderr => {
                "speaks"
            }
        }
    }

    /// Whether a hook that has it can do more than keep a log.
    pub(crate) fn is_beyond_logging(&self) -> bool {
        !matches!(self.site.kind, SiteKind::Stdout | SiteKind::Stderr) || self.demands.is_some()
    }

    /// Whether the hook starts a tool there that has this `purpose`.
    pub(crate) fn starts(&self, purpose: Purpose) -> bool {
        let SiteKind::Starts(words) = &self.site.kind else {
            return false;
        };
        Tool::started_by(words).is_some_and(|tool| tool.purpose() == purpose)
    }

    pub(crate) fn is_reached_in(&self, trial: &Trial, code: &Code) -> bool {
        let (trace, run) = (&trial.trace, &trial.run);
        let script = code.script(self.script);
        let mut lines = self.site.lines.clone().map(|line| Location { script: self.script, line });
        // Where no probe shows the lines, what the run did must do.
        let is_untraced = self.site.scope.is_embedded || !trace.has_run(self.script);
        let has_run = (is_untraced && script.language != Language::Shell)
            || self.site.scope.is_embedded
            || trace.marks.is_empty()
            || lines.any(|location| trace.has_line(location))
            || self.is_in_literal(code);
        has_run
            && match &self.site.kind {
                SiteKind::Exit(code) => {
                    run.code == Some(*code) || trace.exits.iter().any(|(_, own)| own == code)
                }
                SiteKind::Refusal => json_refuses(&run.stdout),
                SiteKind::Context | SiteKind::Rewrite | SiteKind::UserMessage => {
                    run.stdout.contains('{') && run.stdout.trim().len() > 2
                }
                SiteKind::Stdout => !run.stdout.trim().is_empty(),
                SiteKind::Stderr => !run.stderr.trim().is_empty(),
                SiteKind::Starts(words) => {
                    let name = Tool::started_by(words).map(|tool| tool.name().to_owned());
                    trace.tools().any(|(tool, _)| Some(tool.name()) == name.as_deref())
                }
                SiteKind::Calls(_) => true,
            }
    }

    /// Python has no line event for the later lines of some literals.
    fn is_in_literal(&self, code: &Code) -> bool {
        let is_json = matches!(self.site.kind, SiteKind::Context | SiteKind::UserMessage);
        is_json && code.script(self.script).language == Language::Python
    }
}

/// The goals of `hook`, in the order of its code.
pub(crate) fn goals(hook: Hook<'_>, code: &Code) -> Vec<Goal> {
    let dispatch = Dispatch::of(hook);
    let flags = Flags::of(code);
    let sites = code.live_sites(|condition| {
        let value = dispatch.value_of(&condition.text).or_else(|| flags.value_of(&condition.text));
        value.is_some_and(|value| value != condition.must_hold)
    });
    let mut goals = Vec::new();
    for (script, site) in sites {
        if let SiteKind::Starts(words) = &site.kind {
            let tool = Tool::started_by(words).filter(|it| !is_for_other_system(it, code));
            let demands = match tool.map(|tool| tool.purpose()) {
                Some(Purpose::Formats | Purpose::Notifies) => Some(Outcome::Acts),
                Some(Purpose::Checks | Purpose::PrintsFormatted | Purpose::Installs) => None,
                Some(Purpose::Unknown) | None => continue,
            };
            goals.push(Goal { script, site, demands });
        } else if !is_about_setup(&site) {
            let demands = demands(hook, &site.kind);
            goals.push(Goal { script, site, demands });
        }
    }
    goals
}

/// Whether `tool` is one of macOS, which the hook starts only there.
fn is_for_other_system(tool: &Tool, code: &Code) -> bool {
    is_among(tool.name(), "osascript afplay say terminal-notifier")
        && !cfg!(target_os = "macos")
        && code.mentions_any("Darwin darwin")
}

fn demands(hook: Hook<'_>, kind: &SiteKind) -> Option<Outcome> {
    let objection = if hook.guards() {
        Some(Outcome::Asks)
    } else if hook.honours(Capability::Feedback) || hook.config.handler.rewakes {
        Some(Outcome::Tells)
    } else {
        None
    };
    match kind {
        SiteKind::Exit(code) if *code == hook.harness.protocol.block_exit_code => objection,
        SiteKind::Refusal => objection,
        SiteKind::Rewrite if hook.guards() => Some(Outcome::Rewrites),
        SiteKind::Context if hook.honours(Capability::Inject) => Some(Outcome::Tells),
        SiteKind::Stdout if hook.honours(Capability::StdoutContext) => Some(Outcome::Tells),
        SiteKind::UserMessage if !hook.has(Quirk::DiscardsUserMessage) => Some(Outcome::Notifies),
        _ => None,
    }
}

/// Whether `site` only reports that the hook lacks a program or its input, or helps to debug it.
fn is_about_setup(site: &Site) -> bool {
    const SETUP: &str = "command -v|which |which(|type -|hash |isatty|isTTY|-t 0|--help|DEBUG|\
        debug|VERBOSE|verbose|--test|--self|$#|argv.length|len(sys.argv)";
    let condition = site.scope.tests().next_back().unwrap_or_default().trim_start_matches('(');
    let tests_for_nothing = contains_any(condition, "-z |! -|cd |>>|mkdir |mktemp|.error|.signal")
        || ["not ", "!"].iter().any(|start| {
            condition
                .strip_prefix(start)
                .is_some_and(|rest| is_identifier(rest.trim_end_matches(')')))
        });
    let is_minor = matches!(site.kind, SiteKind::Exit(1) | SiteKind::Stderr);
    site.scope.is_handler || contains_any(condition, SETUP) || (is_minor && tests_for_nothing)
}
