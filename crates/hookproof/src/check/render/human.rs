//! The report for a person, in the manner of a compiler.

use std::collections::BTreeSet;
use std::collections::HashMap;
use std::fmt::Write;
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use hook_check::Excerpt;

use crate::check::{Finding, HookReport, Live, Report, Severity, Status};
use crate::terminal::{acts_on_terminal, counted, inert, shell_word, shortened};

/// The report on the project at `project`, with colour. With `verbose` it lists every hook, and
/// not only those of note.
pub(crate) fn render(report: &Report, project: &Path, verbose: bool) -> String {
    let mut text = String::new();
    for group in with_shared_causes(&report.findings) {
        let again = from_here(&group[0].reproduce, project, verbose);
        text.extend([diagnostic(&group, report.matrix.is_some(), &again).as_str(), "\n\n"]);
    }
    let is_of_note = |hook: &&HookReport| {
        hook.status == Status::Unverified
            || !hook.writes_outside.is_empty()
            || !hook.egress.is_empty()
    };
    let listed = report.hooks.iter().filter(|hook| verbose || is_of_note(hook));
    let listed: String = listed.map(|hook| entry(hook, project, verbose)).collect();
    if !listed.is_empty() {
        text.extend([listed.as_str(), "\n"]);
    }
    text.extend(report.matrix.as_ref().filter(|it| !it.rows.is_empty()).map(super::matrix::render));
    if let Some(reason) = report.not_run_because.as_ref().filter(|_| !report.hooks.is_empty()) {
        text.extend([
            "No hook was run, so only the config was checked: ",
            reason.trim(),
            "\nFor hooks that you trust, pass --trusted.\n\n",
        ]);
    } else if let Some(advice) = next_step(report) {
        text.extend([advice.as_str(), "\n"]);
    }
    text + &summary(report) + "\n"
}

/// The findings, each with the later ones that have the same cause, such as one line of a script
/// that several hooks start.
fn with_shared_causes(findings: &[Finding]) -> Vec<Vec<&Finding>> {
    let mut groups: Vec<Vec<&Finding>> = Vec::new();
    let mut places = HashMap::new();
    for finding in findings {
        // Without a line of a script, only the very same advice shows the cause to be one.
        let cause = finding.cause.as_ref().map(|cause| (&cause.file, cause.line));
        let advice = cause.is_none().then_some((&finding.message, &finding.fix));
        let key =
            (finding.rule, finding.severity as u8, finding.live.map(|it| it as u8), cause, advice);
        let place = *places.entry(key).or_insert(groups.len());
        if place == groups.len() {
            groups.push(Vec::new());
        }
        groups[place].push(finding);
    }
    groups
}

fn next_step(report: &Report) -> Option<String> {
    if let Some(gravest) = report.findings.iter().rev().max_by_key(|finding| finding.severity) {
        Some(format!("For a broken and a fixed example, run `hookproof explain {}`.", gravest.rule))
    } else if report.count(Status::Unverified) > 0 {
        Some("To try an unverified hook on an event of your own, use `hookproof run`.".to_owned())
    } else {
        None
    }
}

/// The command `line`, which is for the root of the project, from where the user is.
fn from_here(line: &str, project: &Path, verbose: bool) -> String {
    const MAX_SHOWN_BYTES: usize = 600;
    if !verbose && (line.len() > MAX_SHOWN_BYTES || line.contains('\n')) {
        "the command is long; --verbose shows it".to_owned()
    } else if project == Path::new(".") {
        line.to_owned()
    } else {
        format!("(cd {} && {line})", shell_word(&project.to_string_lossy()))
    }
}

pub(super) fn summary(report: &Report) -> String {
    if report.hooks.is_empty() && report.findings.is_empty() {
        return "No hooks found in settings, plugins, skills or agents.".to_owned();
    }
    let [works, broken, unverified] =
        [Status::Works, Status::Broken, Status::Unverified].map(|status| report.count(status));
    let severe =
        |severity| report.findings.iter().filter(|finding| finding.severity == severity).count();
    let mut line = format!(
        "{}: {works} working, {broken} broken, {unverified} unverified; {}, {}",
        counted(report.hooks.len(), "hook"),
        counted(severe(Severity::Error), "error"),
        counted(severe(Severity::Warning), "warning"),
    );
    let repairable = report.findings.iter().filter(|finding| finding.fixable).count();
    for (count, what) in [(report.ignored.len(), "ignored"), (repairable, "fixable with --fix")] {
        if count > 0 {
            let _ = write!(line, ", {count} {what}");
        }
    }
    let cached = report.hooks.iter().filter(|hook| hook.cached).count();
    if cached > 0 {
        let _ = write!(line, "; {cached} from the cache");
    }
    line
}

fn entry(hook: &HookReport, project: &Path, verbose: bool) -> String {
    let status = hook.status.name();
    let heading = format!(
        "{}:{} {} `{}`",
        hook.source.file,
        hook.source.line,
        hook.event,
        shortened(&hook.command, 60)
    );
    let list = |verb: &str, items: &[String]| {
        (!items.is_empty()).then(|| format!("{verb} {}", shortened(&items.join(", "), 200)))
    };
    let details = [
        hook.reason.clone(),
        hook.gave_up_at.as_ref().map(|at| format!("gave up at {}:{}", at.file, at.line)),
        list("assumed", &hook.assumed),
        hook.trace_cut.then(|| "its trace was cut short".to_owned()),
        hook.try_next.as_ref().map(|line| format!("try {}", from_here(line, project, verbose))),
        list("writes", &hook.writes_outside),
        list("tries to reach", &hook.egress),
    ];
    let details =
        details.into_iter().flatten().map(|detail| format!("{:12}{}\n", "", inert(&detail)));
    std::iter::once(format!("{status:>10}: {}\n", inert(&heading))).chain(details).collect()
}

fn diagnostic(findings: &[&Finding], names_harnesses: bool, again: &str) -> String {
    let finding = findings[0];
    let mut alike = findings[1..].to_vec();
    alike.retain(|other| other.source != finding.source);
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let title = level.primary_title(inert(&finding.message)).id(finding.rule);
    let file = inert(&finding.source.file);
    let mut group = match first_line(&finding.detail.excerpt) {
        Some((number, line, span)) => {
            let mark = AnnotationKind::Primary.span(span).label(finding.effect.name());
            title.element(Snippet::source(line).path(file).line_start(number).annotation(mark))
        }
        None => title.element(Origin::path(file)),
    };
    let note = |name: &'static str, text: &str| {
        Level::NOTE
            .with_name(name)
            .message(text.split('\n').map(inert).collect::<Vec<_>>().join("\n"))
    };
    if names_harnesses {
        let names: BTreeSet<_> = findings.iter().map(|finding| finding.harness).collect();
        group = group.element(note("on", &Vec::from_iter(names).join(", ")));
    }
    if let Some(cause) = &finding.cause {
        group = group.element(note("cause", &format!("{}:{}", cause.file, cause.line)));
    }
    if !alike.is_empty() {
        let places: Vec<_> =
            alike.iter().map(|it| format!("{}:{}", it.source.file, it.source.line)).collect();
        group = group.element(note("also", &shortened(&places.join(", "), 400)));
    }
    if let Some(evidence) = &finding.evidence {
        group = group.element(note("seen", evidence)).element(note("again", again));
    }
    if let Some(live) = finding.live {
        let verdict = match live {
            Live::Confirmed => "confirmed in the real harness",
            Live::Refuted => {
                "refuted: the real harness does otherwise; see `hookproof doctor --live`"
            }
            Live::NotReplayed => "not replayed: ",
        };
        let reason = finding.not_replayed_because.as_deref().unwrap_or_default();
        group = group.element(note("live", &format!("{verdict}{reason}")));
    }
    Renderer::styled()
        .render(&[group.element(Level::HELP.with_name("fix").message(inert(&finding.fix)))])
}

/// The line on which the excerpt starts: its number, its text, and the part of it to mark.
fn first_line(excerpt: &Excerpt) -> Option<(usize, String, Range<usize>)> {
    const CONTEXT_CHARS: usize = 120;
    let (before, rest) = excerpt.text.split_at_checked(excerpt.span.start)?;
    let rest = rest.lines().next()?;
    let (marked, after) = rest.split_at_checked(excerpt.span.len()).unwrap_or((rest, ""));
    let shown = |chars: &mut dyn Iterator<Item = char>| -> String {
        chars
            .map(|char| {
                if char == '\t' {
                    ' '
                } else if acts_on_terminal(char) || char == '\u{feff}' {
                    '\u{fffd}'
                } else {
                    char
                }
            })
            .collect()
    };
    let lead = before.rsplit('\n').next().unwrap_or_default();
    let lead = shown(&mut lead.chars().skip(lead.chars().count().saturating_sub(CONTEXT_CHARS)));
    let is_cut = marked.chars().nth(CONTEXT_CHARS).is_some();
    let after = if is_cut { "…" } else { after };
    let [marked, after] = [marked, after].map(|part| shown(&mut part.chars().take(CONTEXT_CHARS)));
    let span = lead.len()..lead.len() + marked.len();
    Some((before.matches('\n').count() + 1, lead + &marked + &after, span))
}
