"""Runs Claude Code on a terminal against a scripted model, until the file `quit` appears.

It must run where the network is loopback alone. Each request of the main agent is appended to
`requests.jsonl`. The model answers a peer's line `> ping` through the relay's `send` tool.
"""

import json
import os
import pty
import re
import select
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

KEY = "dummy"
answered = threading.Event()


def reply(conversation: str) -> tuple[dict[str, Any], dict[str, Any], str]:
    asker = re.search(r"\[DM from ([\w-]+), id \d+\]\\n> ping", conversation)
    if asker is None or answered.is_set():
        return {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}, "end_turn"
    answered.set()
    call = {"type": "tool_use", "id": "call_1", "name": "mcp__hook-relay__send", "input": {}}
    answer = json.dumps({"to": asker[1], "text": "pong"})
    return call, {"type": "input_json_delta", "partial_json": answer}, "tool_use"


class Model(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        conversation = json.dumps(request["messages"]) if request.get("tools") else ""
        if conversation:
            with open("requests.jsonl", "a") as log:
                print(conversation, file=log)
        block, delta, stop = reply(conversation)
        usage = {"input_tokens": 10, "output_tokens": 1}
        message = {"id": f"msg_{os.urandom(6).hex()}", "type": "message", "role": "assistant",
                   "model": request["model"], "content": [], "usage": usage}
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in [
            {"type": "message_start", "message": message},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
            {"type": "message_stop"},
        ]:
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass


def environment(home: Path, port: int) -> dict[str, str]:
    """A home in which the user has accepted the key, the project and the relay's server."""
    state = {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": [KEY]},
             "projects": {os.getcwd(): {"hasTrustDialogAccepted": True}}}
    settings = {"enableAllProjectMcpServers": True, "permissions": {"allow": ["mcp__hook-relay"]}}
    (home / ".claude").mkdir()
    (home / ".claude.json").write_text(json.dumps(state))
    (home / ".claude/settings.json").write_text(json.dumps(settings))
    return {"HOME": str(home), "PATH": "/usr/bin:/bin", "TERM": "xterm", "ANTHROPIC_API_KEY": KEY,
            "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{port}", "ENABLE_TOOL_SEARCH": "false",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "DISABLE_AUTOUPDATER": "1"}


def main(command: list[str]) -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    variables = environment(Path(tempfile.mkdtemp()), server.server_port)
    child, terminal = pty.fork()
    if child == 0:
        os.execve(command[0], command, variables)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with open("screen", "wb", buffering=0) as screen:
        while not Path("quit").exists():
            if select.select([terminal], [], [], 0.1)[0]:
                try:
                    screen.write(os.read(terminal, 65536))
                except OSError:
                    return
    # No hook hears of this end, so the waiter must notice it by itself.
    os.kill(child, 9)
    os.waitpid(child, 0)


main(sys.argv[1:])
