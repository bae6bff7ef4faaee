//! The model of the bare harness, which must cost next to nothing.

use std::io::Write;
use std::thread;

use serde_json::{Value, json};

/// Starts the least model that will do: it calls the shell until it has a result. Returns its URL.
pub(super) fn serve() -> anyhow::Result<String> {
    let server = tiny_http::Server::http("127.0.0.1:0").map_err(anyhow::Error::from_boxed)?;
    let url = format!("http://{}", server.server_addr());
    thread::spawn(move || {
        server.incoming_requests().try_for_each(|mut request| {
            let done = std::io::read_to_string(request.as_reader())?.contains("canned_call");
            let events =
                if request.url().contains("responses") { responses(done) } else { messages(done) };
            let stream = events.iter().map(|it| {
                format!("event: {}\ndata: {it}\n\n", it["type"].as_str().unwrap_or_default())
            });
            let stream = stream.collect::<Vec<_>>().concat();
            let head = "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream";
            let mut connection = request.into_writer();
            // In one write, so that no delayed ACK slows the baseline.
            connection.write_all(
                format!("{head}\r\ncontent-length: {}\r\n\r\n{stream}", stream.len()).as_bytes(),
            )?;
            connection.flush()
        })
    });
    Ok(url)
}

fn responses(done: bool) -> Vec<Value> {
    let item = if done {
        json!({
            "type": "message",
            "role": "assistant",
            "content": [{"type": "output_text", "text": "Done."}],
        })
    } else {
        let arguments = r#"{"cmd": "touch ran"}"#;
        json!({
            "type": "function_call",
            "call_id": "canned_call",
            "name": "exec_command",
            "arguments": arguments,
        })
    };
    vec![
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": {"id": "canned"}}),
    ]
}

fn messages(done: bool) -> Vec<Value> {
    let (block, delta, stop) = if done {
        (
            json!({"type": "text", "text": ""}),
            json!({"type": "text_delta", "text": "Done."}),
            "end_turn",
        )
    } else {
        let delta =
            json!({"type": "input_json_delta", "partial_json": r#"{"command": "touch ran"}"#});
        (json!({"type": "tool_use", "id": "canned_call", "name": "Bash"}), delta, "tool_use")
    };
    let usage = json!({"input_tokens": 1, "output_tokens": 1});
    vec![
        json!({
            "type": "message_start",
            "message": {"id": stop, "role": "assistant", "usage": usage},
        }),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}),
        json!({"type": "message_stop"}),
    ]
}
