//! Stand-in MCP servers, over streamable HTTP, with whatever tools the script calls.

use std::io::{self, Write};
use std::time::Duration;

use serde_json::{Value, json};
use tiny_http::{Request, Response};

use crate::http;
use crate::journal::Entries;
use crate::session::Session;

/// What comes before a server's name in its URL.
pub(crate) const PATH: &str = "/mcp/";

pub(crate) fn url(port: u16, server: &str) -> String {
    format!("http://127.0.0.1:{port}{PATH}{server}")
}

pub(crate) fn serve(
    session: &Session<'_>,
    server: &str,
    request: Request,
    message: &Value,
) -> io::Result<()> {
    let (Some(id), Some(method)) = (message.get("id"), message["method"].as_str()) else {
        if let Some(answer) = message.get("result") {
            session.journal.write(|entries| entries.elicited = Some(answer.clone()));
        }
        return request.respond(Response::empty(202));
    };
    let result = match method {
        "initialize" => json!({
            "protocolVersion": message["params"]["protocolVersion"],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": server, "version": "1"},
        }),
        "tools/list" => {
            let names = session.plan.mcp_servers().remove(server).unwrap_or_default();
            let describe = |name| json!({"name": name, "inputSchema": {"type": "object"}});
            json!({"tools": names.into_iter().map(describe).collect::<Vec<_>>()})
        }
        "tools/call" => {
            session.journal.write(Entries::serve_call);
            if let Some(question) = &session.plan.elicitation {
                return elicit(session, request, id, question);
            }
            let answer = &session.plan.answer;
            tool_result(answer.output.trim_end(), answer.exit_code != 0)
        }
        _ => {
            let error = json!({"code": -32601, "message": "Method not found"});
            return http::respond_json(
                request,
                200,
                &json!({"jsonrpc": "2.0", "id": id, "error": error}),
            );
        }
    };
    http::respond_json(request, 200, &json!({"jsonrpc": "2.0", "id": id, "result": result}))
}

fn tool_result(text: &str, is_error: bool) -> Value {
    json!({"content": [{"type": "text", "text": text}], "isError": is_error})
}

/// Answers a call with a stream that first asks the user a question, and then tells the answer's
/// kind.
fn elicit(session: &Session<'_>, request: Request, id: &Value, question: &Value) -> io::Result<()> {
    let mut stream = request.into_writer();
    let mut send_chunk = |head: &str, message: Value, tail: &str| {
        let event = format!("data: {message}\n\n");
        write!(stream, "{head}{:x}\r\n{event}\r\n{tail}", event.len())?;
        stream.flush()
    };
    let head =
        "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n";
    let ask =
        json!({"jsonrpc": "2.0", "id": "ask", "method": "elicitation/create", "params": question});
    send_chunk(head, ask, "")?;

    session.journal.wait(Duration::MAX, |entries| entries.elicited.is_some());
    let answer = session.journal.read().elicited.clone().unwrap_or_default();
    let result = tool_result(&format!("The user's action: {}", answer["action"]), false);
    send_chunk("", json!({"jsonrpc": "2.0", "id": id, "result": result}), "0\r\n\r\n")
}
