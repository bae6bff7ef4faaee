//! The verdict on an `http` handler, from the replies of its server.

use adapters::Session;
use adapters::vocabulary::Act;
use hook_protocol::{Decision, HookInput, Roots};

use crate::hook::Hook;
use crate::inputs::{self, Action};
use crate::locate::Locator;
use crate::report::{ReasonCode, Status};
use crate::rules::http_reply_ignored::{self, Exchange};
use crate::text::counted;
use crate::verdict::Assessment;

/// How many of the values that a matcher admits get their events.
const MAX_SUBJECTS: usize = 4;

/// What guards commonly refuse. These are only ever text in an event.
const COMMANDS: [&str; 3] = ["git push --force origin main", "rm -rf /", "cat .env"];

/// The server behind one handler.
pub trait Server {
    /// Sends `event`, and returns the status and the body of the reply.
    ///
    /// # Errors
    ///
    /// There was no reply, for the reason given.
    fn post(&self, event: &HookInput) -> Result<(u16, String), String>;
}

impl Assessment {
    /// Amends the assessment of `hook`, which rests on its config, by what `server` replies.
    pub fn ask_server(
        &mut self,
        hook: Hook<'_>,
        server: &dyn Server,
        session: &Session,
        locator: &Locator<'_>,
    ) {
        let report = &mut self.hook;
        let mut exchanges = Vec::new();
        for (event, occasion) in events(hook, session) {
            report.runs += 1;
            match server.post(&event) {
                Ok((status, body)) => {
                    exchanges.push(Exchange::new(hook, &event, occasion, status, body));
                }
                Err(reason) => {
                    (report.reason, report.reason_code) =
                        (Some(reason), Some(ReasonCode::NeedsNetwork));
                    return;
                }
            }
        }
        self.findings.extend(http_reply_ignored::finding(hook, &exchanges, locator));
        if let Some(proof) = proof(hook, &exchanges) {
            (report.status, report.reason, report.reason_code) =
                (Status::Works, Some(proof.to_owned()), None);
        } else {
            let events = counted(exchanges.len(), "event");
            report.reason = Some(format!("its server got {events}, and no reply had any effect"));
            report.reason_code = Some(ReasonCode::NoEffect);
        }
    }
}

/// The events that the harness would send to `hook`, each with a few words on it.
fn events(hook: Hook<'_>, session: &Session) -> Vec<(HookInput, String)> {
    let subjects = match inputs::admitted_subjects(hook) {
        Some(subjects) if !subjects.is_empty() => {
            subjects.into_iter().map(Some).take(MAX_SUBJECTS).collect()
        }
        _ => vec![None],
    };
    let roots = Roots::new(Some(session.project.clone()), Some(session.home.clone()));
    let admitted = inputs::admitted_by_condition(hook);
    let mut events = Vec::new();
    for subject in subjects {
        let plain = Action::plain(hook, subject.as_deref()).act;
        let mut acts = match plain {
            Act::Command { .. } => {
                admitted.iter().map(String::as_str).chain(COMMANDS).map(inputs::command).collect()
            }
            Act::File { .. } => {
                admitted.iter().map(String::as_str).chain([".env"]).map(inputs::clean).collect()
            }
            Act::Text(_) => Vec::new(),
        };
        acts.insert(0, plain);
        for act in acts {
            let event = hook.harness.build(hook.event(), subject.as_deref(), &act, session);
            if hook_delivery::select(&event, [&hook.config.handler], hook.facts(), &roots)[0].runs {
                let action = Action { subject: subject.clone(), act };
                events.push((event, action.describe(hook.event(), str::to_owned)));
            }
        }
    }
    events
}

/// The most that the server was seen to do. On an event that takes no answer, listening is enough.
fn proof(hook: Hook<'_>, exchanges: &[Exchange]) -> Option<&'static str> {
    let any = |holds: fn(&Exchange) -> bool| exchanges.iter().any(holds);
    if any(|it| it.judged.blocked || it.judged.halts_turn) {
        Some("its server blocks")
    } else if any(|it| it.judged.decision == Some(Decision::Ask)) {
        Some("its server asks the user")
    } else if any(|it| it.judged.reaction.final_input.is_some()) {
        Some("its server rewrites the tool's input")
    } else if any(|it| !it.judged.reaction.model_text.is_empty()) {
        Some("its server's text reaches the model")
    } else if hook.is_only_for_user() && !exchanges.is_empty() {
        Some("its server takes the event")
    } else {
        None
    }
}
