//! The scripted model.

use std::io;
use std::time::Duration;

use serde_json::{Value, json};

use crate::driver::{Completion, Content, Request};
use crate::http;
use crate::journal::Issued;
use crate::script::Reply;
use crate::session::{BACKGROUND_LIMIT, Session};
use crate::transcript::{ModelRequest, Purpose};

/// How many requests past the script a turn may make. A Stop hook can prolong a turn for ever.
const MAX_UNSCRIPTED: usize = 12;

const LAST_WORDS: &str = "Done.";
const SUMMARY: &str = "<summary>The work so far.</summary>";

pub(crate) fn serve(
    session: &Session<'_>,
    connection: tiny_http::Request,
    body: &Value,
) -> io::Result<()> {
    let api = session.driver.api();
    let path = connection.url().split('?').next().unwrap_or_default();
    let request = Request { path, headers: connection.headers(), body, plan: session.plan };
    let Some(purpose) = api.purpose(&request) else {
        return http::respond_json(connection, 200, &json!({"input_tokens": 10}));
    };
    let (id, reply) = take_reply(session, purpose, body);
    let content = match &reply {
        Reply::Text(text) => Content::Text(text),
        Reply::Call(call) | Reply::Trusted(call) | Reply::Overflow(call) => Content::Call(call),
        Reply::Late(call) => {
            session.journal.settle(session.plan.setup.linger, BACKGROUND_LIMIT);
            Content::Call(call)
        }
        Reply::Refusal => return refuse(connection),
        Reply::Silence => {
            session.journal.wait(Duration::MAX, |_| false);
            return refuse(connection);
        }
    };
    let completion =
        Completion { id: &id, content, overflows: matches!(reply, Reply::Overflow(_)) };
    let mut stream = String::new();
    for event in api.events(&request, &completion) {
        if let Some(name) = event["type"].as_str() {
            stream.extend(["event: ", name, "\n"]);
        }
        let data = event.as_str().map_or_else(|| event.to_string(), str::to_owned);
        stream.extend(["data: ", &data, "\n\n"]);
    }
    http::respond(connection, 200, "text/event-stream", stream)
}

/// Notes a request, and returns the id and the content of the reply that is due.
fn take_reply(session: &Session<'_>, purpose: Purpose, body: &Value) -> (String, Reply) {
    session.journal.write(|entries| {
        let turn = entries.turn;
        let earlier = entries.count_requests(turn, purpose);
        let scripted = &session.plan.script.turns[turn].replies;
        let reply = match purpose {
            _ if earlier > scripted.len() + MAX_UNSCRIPTED => Reply::Refusal,
            Purpose::Main if earlier < scripted.len() => scripted[earlier].clone(),
            // A harness may try again without the options that it suspects.
            Purpose::Main if scripted.last() == Some(&Reply::Refusal) => Reply::Refusal,
            Purpose::Compaction => Reply::Text(SUMMARY.to_owned()),
            Purpose::Main | Purpose::Subagent | Purpose::Other => {
                Reply::Text(LAST_WORDS.to_owned())
            }
        };
        entries.requests.push(ModelRequest { turn, purpose, body: body.clone() });
        let id = format!("reply_{:02}", entries.requests.len());
        if let Some(call) = reply.call() {
            let trusted = matches!(reply, Reply::Trusted(_));
            entries.calls.push(Issued {
                id: id.clone(),
                turn,
                call: call.clone(),
                trusted,
                served: false,
            });
        }
        (id, reply)
    })
}

fn refuse(connection: tiny_http::Request) -> io::Result<()> {
    let error = json!({"type": "invalid_request_error", "message": "no"});
    http::respond_json(connection, 400, &json!({"type": "error", "error": error}))
}
