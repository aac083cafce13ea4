"""A model server on loopback, whose answers a test scripts."""

import json
import random
import re
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-SECRET-0123"


@dataclass
class Response:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)
    drip: float = 0
    """Seconds between the body's bytes."""


def chat(content, finish="stop", usage=None, **message):
    choice = {"message": {"role": "assistant", "content": content, **message}}
    usage = usage or {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    choices = [choice | {"finish_reason": finish}]
    return Response({"model": "served-1", "choices": choices, "usage": usage})


def first_open_cell(messages):
    """Plays Battleship alone by reading the grid, as a model would have to."""
    row, cells = re.search(r"^([A-Z]) ([oX ]*)\.", messages[1]["content"], re.MULTILINE).groups()
    return json.dumps({"explanation": "It is next.", "move": f"{row}{len(cells) // 2 + 1}"})


def any_legal_move(body):
    """The same move for the same prompt, in any game whose schema lists the moves."""
    moves = body["response_format"]["json_schema"]["schema"]["properties"]["move"]["enum"]
    move = random.Random(body["messages"][1]["content"]).choice(moves)
    return chat(json.dumps({"explanation": "my scheme", "move": move, "say": "=hello"}))


class Provider(ThreadingHTTPServer):
    """Gives the responses in `script`, and after those whatever `answer` returns."""

    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = []
        self.answer = lambda body: chat(first_open_cell(body["messages"]))
        self.requests, self.headers, self.paths = [], [], []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def settings(self, **more):
        return {"provider": "openai", "model": "m", "base_url": f"{self.url}/v1", **more}

    def handle_error(self, request, client_address):
        """A client that was killed or timed out is part of some tests."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.paths.append(self.path)
        self.server.requests.append(body)
        self.server.headers.append({name.lower(): value for name, value in self.headers.items()})
        response = self.server.script.pop(0) if self.server.script else self.server.answer(body)
        if response is None:
            self.close_connection = True
            return
        data = response.body
        if not isinstance(data, bytes):
            data = (data if isinstance(data, str) else json.dumps(data)).encode()
        self.send_response(response.status)
        headers = {"content-type": "application/json", "content-length": len(data)}
        for name, value in (headers | response.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        for piece in [bytes([byte]) for byte in data] if response.drip else [data]:
            self.wfile.write(piece)
            time.sleep(response.drip)

    def log_message(self, *arguments):
        pass
