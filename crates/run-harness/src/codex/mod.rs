//! Codex, driven by one `codex exec` for each turn.

mod api;
mod config;
mod events;
mod survey;

use crate::console::{Console, Gone, command_line, quote};
use crate::driver::{Driver, Identity, ModelApi};
use crate::plan::Plan;
use crate::script::{Reply, Start};
use crate::session::Session;
use crate::stage::Stage;
use crate::survey::Inspector;
use crate::trigger::Trigger;

/// The status of a turn that failed or was cut short, which is no crash.
const TURN_FAILED: i32 = 1;

#[derive(Debug)]
pub(crate) struct Codex;

impl Driver for Codex {
    fn identity(&self) -> Identity {
        Identity { name: "codex", program: "codex", variable: "HOOKPROOF_CODEX" }
    }

    fn api(&self) -> &'static dyn ModelApi {
        &api::Responses
    }

    fn plan(&self, trigger: &Trigger<'_>) -> Result<Plan, String> {
        events::plan(trigger)
    }

    fn configure(&self, plan: &Plan, stage: &mut Stage) {
        config::write(plan, stage);
    }

    fn inspector(&self) -> Option<Box<dyn Inspector>> {
        Some(Box::new(survey::AppServerClient))
    }

    fn converse(&self, session: &Session<'_>, console: &mut Console) -> Result<(), Gone> {
        let exec = [session.program.to_string_lossy().into_owned(), "exec".to_owned()];
        let exec = command_line(exec.into_iter().chain(config::arguments(session.plan)));
        for plugin in &session.plan.setup.plugins {
            console.succeed(&config::install_plugin(plugin))?;
        }
        let mut forked = false;
        for (index, turn) in session.plan.script.turns.iter().enumerate() {
            session.begin_turn(index);
            let thread = match turn.start {
                Start::Next if index == 0 => String::new(),
                Start::Next | Start::Resume => format!("resume {}", thread_id(forked)),
                Start::Fork => format!("fork {}", thread_id(forked)),
            };
            forked |= turn.start == Start::Fork;
            let command = format!("printf %s {} | {exec} {thread} -", quote(&turn.prompt));
            let before = session.journal.read().len();
            let status = if turn.replies.last() == Some(&Reply::Silence) {
                console.run(&format!("{{ {command} & }}"))?;
                session.await_last_reply();
                console.run("kill -INT $!; wait $!")?
            } else {
                console.run(&command)?
            };
            let did_something = session.journal.read().len() > before;
            if status != 0 && !(status == TURN_FAILED && did_something) {
                return Err(Gone { status: Some(status) });
            }
        }
        Ok(())
    }

    fn is_tool_script(&self, _: &str) -> bool {
        true
    }
}

/// A shell word for the id of the session's thread, which ends the name of its transcript.
///
/// `resume --last` will not do: it passes over a thread whose only prompt a hook has stopped. The
/// later transcripts are those of subagents, unless the thread has been forked.
fn thread_id(forked: bool) -> String {
    let pick = if forked { "tail" } else { "head" };
    format!(
        r#""$(ls "$CODEX_HOME"/sessions/*/*/*/*.jsonl | {pick} -n 1 | tail -c 43 | head -c 36)""#
    )
}
