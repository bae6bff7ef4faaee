//! Playing a case in the real harness.

use std::collections::HashMap;
use std::time::Duration;

use adapters::config::Owner;
use run_harness::{Error, Firing, ModelRequest, Outcome, Setup};
use run_hook::{HookOptions, HookRun, RunOptions, run_hook_with};
use run_script::{Exit, ScriptResult};
use serde_json::{Value, json};

use super::Suite;
use super::format::Expect;
use super::judge::{Judged, Observation};
use super::scene::Scene;
use crate::lineup::Member;
use crate::project::Project;

/// The time that a session gets, on top of its hooks'.
const SESSION_TIME: Duration = Duration::from_secs(90);

/// How long a session goes on so that a hook in the background is heard.
const LINGER: Duration = Duration::from_secs(1);

const NOT_RECORDED: &str = "`writes` and `egress` are not checked in a real harness";

/// The real binaries of the harnesses that a suite names, where we can drive them.
#[derive(Debug)]
pub(super) struct Binaries(HashMap<&'static str, run_harness::Harness>);

impl Binaries {
    pub(super) fn locate(suite: &Suite) -> Result<Self, Error> {
        let is_named = |name: &&str| suite.cases.iter().any(|case| case.harness().name() == *name);
        let locate = |name| Ok((name, run_harness::Harness::locate(name)?));
        run_harness::Harness::names()
            .filter(is_named)
            .map(locate)
            .collect::<Result<_, _>>()
            .map(Self)
    }

    pub(super) fn judge(
        &self,
        scene: &Scene<'_>,
        members: &[Member<'_>],
        project: &Project,
    ) -> anyhow::Result<Judged> {
        let case = scene.case;
        let expect = Expect { writes: None, egress: None, ..case.expect.clone() };
        let Some(binary) = self.0.get(case.harness().name()) else {
            return Ok(Judged::Skipped(format!("{} cannot be driven", case.harness().title)));
        };
        if !case.stand_ins.is_empty() || !case.before.is_empty() || expect.file_has.is_some() {
            let why = "`stand_ins`, `before` and `file_has` do not work in the real harness";
            return Ok(Judged::Skipped(why.to_owned()));
        }
        if expect == Expect::default() {
            return Ok(Judged::Skipped(NOT_RECORDED.to_owned()));
        }
        if members.iter().any(Member::is_in_front_matter) {
            return Ok(Judged::Skipped(
                "the hook only applies while its skill or agent is in use".to_owned(),
            ));
        }
        let mut payload = Value::Object(scene.event.fields().clone());
        payload["hook_event_name"] = case.event.as_str().into();
        let outcome = match binary.fire(&setup(scene, members, project), &payload) {
            Err(error @ Error::CannotTrigger { .. }) => {
                return Ok(Judged::Skipped(error.to_string()));
            }
            fired => fired?,
        };
        if outcome.refused_by_harness && expect.blocked.is_some() {
            return Ok(Judged::Skipped(
                "the harness refuses this call by itself, whatever the hooks say".to_owned(),
            ));
        }
        Ok(match observe(scene, members, outcome)?.judge(&expect) {
            Judged::Passed { .. } if expect != case.expect => {
                Judged::Passed { unchecked: vec![NOT_RECORDED.to_owned()] }
            }
            judged => judged,
        })
    }
}

fn setup(scene: &Scene<'_>, members: &[Member<'_>], project: &Project) -> Setup {
    let mut setup = Setup::new().project(project.root()).timeout(SESSION_TIME + scene.timeout());
    if let [Member::Command { harness, handler, .. }] = members {
        // The command stands alone, so the session sees the project's own config as empty.
        let own = project.configs().filter(|(of, file)| {
            of.name() == harness.name() && file.owner == Owner::Project && !file.hooks.is_empty()
        });
        for (_, file) in own {
            let is_json = file.path.extension().is_some_and(|extension| extension == "json");
            setup = setup.file(&file.path, if is_json { r#"{"hooks": {}}"# } else { "" });
        }
        let mut hook = json!({"type": "command", "command": handler.command});
        let (key, unit) = harness.vocabulary().timeout;
        hook[key] = (scene.timeout().as_secs().max(1) * unit.per_second()).into();
        if let Some(condition) = &handler.condition {
            hook["if"] = condition.as_str().into();
        }
        let mut group = json!({"hooks": [hook]});
        if let Some(matcher) = &handler.matcher {
            group["matcher"] = matcher.as_str().into();
        }
        setup = setup.hook(&scene.case.event, group);
    }
    let mut plugins: Vec<_> = members.iter().filter_map(Member::plugin_root).collect();
    plugins.dedup();
    setup = plugins.into_iter().fold(setup, Setup::plugin);
    if members.iter().any(|member| member.handler().background) {
        setup = setup.linger(LINGER);
    }
    setup = scene.files.iter().fold(setup, |setup, (path, text)| setup.file(path, text.as_str()));
    scene.env.iter().fold(setup, |setup, (name, value)| setup.env(name, value))
}

fn observe(
    scene: &Scene<'_>,
    members: &[Member<'_>],
    outcome: Outcome,
) -> anyhow::Result<Observation> {
    let run = |member: &Member<'_>| {
        let firing = outcome.hooks.iter().find(|firing| member.is_started_in(firing));
        as_run(scene, member, firing)
    };
    Ok(Observation {
        hooks: members.iter().map(run).collect::<Result<_, _>>()?,
        blocked: outcome.action_happened == Some(false),
        halts_turn: outcome.turn_halted,
        model_text: outcome.transcript.requests.iter().map(ModelRequest::text).collect(),
        final_input: outcome.final_input,
    })
}

/// What the real harness saw of `member`, read by the tables so that a failure can name its fix.
fn as_run(
    scene: &Scene<'_>,
    member: &Member<'_>,
    firing: Option<&Firing>,
) -> Result<HookRun, run_hook::Error> {
    let mut handler = member.handler().clone();
    (handler.matcher, handler.condition) = (None, None);
    handler.refused = firing.is_none().then_some("the real one did not");
    let firing = firing.cloned().unwrap_or_default();
    let result = ScriptResult::new(firing.exit_code.map_or(Exit::TimedOut, Exit::Code))
        .with_stdout(firing.stdout)
        .with_stderr(firing.stderr);
    let options = HookOptions::new().harness(scene.case.harness()).handler(handler);
    let replay = |_: &str, _: &RunOptions| Ok(result.clone());
    let event = match member {
        Member::Configured(hook) => hook.harness.respell(&scene.event, hook.event()),
        Member::Command { .. } => scene.event.clone(),
    };
    run_hook_with(&member.handler().command, &event, &options, &replay)
}
