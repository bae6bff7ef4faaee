//! Taking a passing case as proof of a hook that `check` could not bring to act.

use std::path::{Path, PathBuf};

use hook_protocol::Decision;
use indicatif::ProgressBar;

use super::format::{Case, Delivery};
use super::{FILE_NAME, Runner, Suite, Verdict};
use crate::check::{HookReport, ReasonCode, Report, Status};

/// Marks as working each unverified hook that a case of the suite at `project` shows to act.
pub(crate) fn vouch(
    report: &mut Report,
    project: &Path,
    exposed: Vec<PathBuf>,
) -> anyhow::Result<()> {
    let path = project.join(FILE_NAME);
    if !report.hooks.iter().any(is_open_to_proof) || !path.is_file() {
        return Ok(());
    }
    let cases = Suite::load(&path)?.cases;
    let mut claims = Vec::new();
    for case in cases.into_iter().filter(expects_effect) {
        // With several hooks, the case does not say which of them acted.
        let fired = report.hooks.iter().enumerate().filter(|(_, hook)| is_sent_to(&case, hook));
        if let [(index, hook)] = fired.collect::<Vec<_>>()[..]
            && is_open_to_proof(hook)
        {
            claims.push((index, case));
        }
    }
    if claims.is_empty() {
        return Ok(());
    }
    let mut runner = Runner::new(project, false)?;
    runner.expose(exposed);
    for (index, case) in claims {
        let hook = &mut report.hooks[index];
        if hook.status == Status::Works {
            continue;
        }
        let reason = format!("it passes the case {:?} of {FILE_NAME}", case.name);
        let assumed = case.stand_ins.keys().map(|name| format!("a stand-in for `{name}`"));
        let assumed = assumed.chain(case.files.keys().chain(case.env.keys()).cloned()).collect();
        let results = runner.run(&Suite { cases: vec![case] }, &ProgressBar::hidden());
        hook.runs += results.cases.len();
        if results.count(Verdict::Passed) == results.cases.len() {
            (hook.status, hook.reason, hook.assumed) = (Status::Works, Some(reason), assumed);
            (hook.reason_code, hook.gave_up_at, hook.try_next) = (None, None, None);
        }
    }
    Ok(())
}

/// A case cannot overrule a warning or an ignore, nor show what was never measured.
fn is_open_to_proof(hook: &HookReport) -> bool {
    let is_settled = matches!(
        hook.reason_code,
        Some(ReasonCode::NotRun | ReasonCode::Suspected | ReasonCode::Unmeasured)
    );
    hook.status == Status::Unverified && !is_settled
}

/// Whether a hook that does nothing would fail `case`.
fn expects_effect(case: &Case) -> bool {
    let expect = &case.expect;
    [expect.blocked, expect.halts_turn].contains(&Some(true))
        || expect.decision == Some(Decision::Ask)
        || expect.delivery == Some(Delivery::Delivered)
        || expect.model_gets.is_some()
        || expect.rewritten.is_some()
        || expect.file_has.is_some()
}

fn is_sent_to(case: &Case, hook: &HookReport) -> bool {
    let harness = case.harness();
    case.command.is_none()
        && harness.name() == hook.harness
        && harness.is_same_event(&case.event, &hook.event)
        && case.hook.as_ref().is_none_or(|part| hook.command.contains(part))
}
