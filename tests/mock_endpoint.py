"""A stand-in for an OpenAI-compatible endpoint on loopback, with scripted answers and faults.

    with mock_endpoint(lambda call: f"About {call.prompt}", faults=[error(429, retry_after=0), DROP]) as server:
        ...  # teacher_url=server.url teacher_model=MODEL
    server.calls, server.answered, server.tokens, server.most_in_flight

A script returns a text, a dict or list (sent as JSON text), `completion(…)`, `error(…)`, `Raw(…)`, `DROP` or `HANG`.
A word counts as a token.
"""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODEL = "big-teacher"
DROP = object()  # The connection closes without a response.
HANG = object()  # No response comes, until the server ends.


@dataclass
class Raw:
    status: int
    body: object  # bytes, or what is sent as JSON
    headers: dict = field(default_factory=dict)


@dataclass
class Call:
    body: dict
    headers: dict  # by their names in lower case

    @property
    def prompt(self):
        """The last message."""
        return self.body["messages"][-1]["content"]

    @property
    def text(self):
        """All the messages."""
        return "\n".join(str(message["content"]) for message in self.body["messages"])


@dataclass
class Completion:
    message: dict
    finish_reason: str
    usage: object


def completion(content, finish_reason="stop", usage=True, **message):
    """`usage` may be the dict to send, or None. `message` takes `refusal` and `reasoning_content`."""
    return Completion({"role": "assistant", "content": content, **message}, finish_reason, usage)


def error(status, message="It failed", retry_after=None, **fields):
    headers = {} if retry_after is None else {"Retry-After": str(retry_after)}
    return Raw(status, {"error": {"message": message, **fields}}, headers)


CUT_OFF = completion("It begins well, but", "length")
REFUSAL = completion(None, refusal="I cannot help with that.")
TOO_LONG = error(400, "This model's maximum context length is 8192 tokens.", code="context_length_exceeded")
NO_QUOTA = error(429, "You exceeded your current quota.", type="insufficient_quota", code="insufficient_quota")


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, script, faults, key, models):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script = script
        self.faults = list(faults)  # The first requests get these, one each, in place of the script's.
        self.key = key
        self.models = models
        self.calls = []
        self.answered = []  # the calls that got a completion, and so were paid for
        self.tokens = 0
        self.in_flight = 0
        self.most_in_flight = 0
        self.lock = threading.Lock()
        self.ended = threading.Event()

    def respond(self, call):
        given = call.headers.get("authorization", "").removeprefix("Bearer ")
        if self.key and given != self.key:
            return error(401, f"Incorrect API key provided: {given}", code="invalid_api_key")
        if not call.body:
            return Raw(200, {"object": "list", "data": [{"id": name, "object": "model"} for name in self.models]})
        if call.body["model"] not in self.models:
            return error(404, f"The model `{call.body['model']}` does not exist", code="model_not_found")
        with self.lock:
            fault = self.faults.pop(0) if self.faults else None
        reply = fault or self.script(call)
        if isinstance(reply, str | dict | list):
            reply = completion(reply if isinstance(reply, str) else json.dumps(reply))
        return self._bill(call, reply) if isinstance(reply, Completion) else reply

    def _bill(self, call, reply):
        usage = reply.usage
        if usage is True:
            written = str(reply.message["content"] or "")
            usage = {"prompt_tokens": len(call.text.split()), "completion_tokens": len(written.split())}
        with self.lock:
            self.answered.append(call)
            self.tokens += usage["prompt_tokens"] + usage["completion_tokens"] if usage else 0
        choice = {"index": 0, "message": reply.message, "finish_reason": reply.finish_reason}
        return Raw(200, {"object": "chat.completion", "choices": [choice], "usage": usage})


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        call = Call(body, {name.lower(): value for name, value in self.headers.items()})
        with server.lock:
            server.calls.append(call)
            server.in_flight += 1
            server.most_in_flight = max(server.most_in_flight, server.in_flight)
        is_known = self.path in ("/v1/chat/completions", "/v1/models")
        reply = server.respond(call) if is_known else Raw(404, {"detail": "Not Found"})
        with server.lock:
            server.in_flight -= 1
        if reply is HANG:
            server.ended.wait()
        elif reply is not DROP:
            self.send(reply)

    do_GET = do_POST

    def send(self, reply):
        content = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        with suppress(ConnectionError):
            self.send_response(reply.status)
            headers = {"Content-Type": "application/json", "Content-Length": str(len(content))} | reply.headers
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def mock_endpoint(script=lambda call: f"An answer to: {call.prompt}", faults=(), key=None, models=(MODEL,)):
    """`script` is called in each request's own thread, so it may block, as on an event."""
    server = Server(script, faults, key, models)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield server
    finally:
        server.ended.set()
        server.shutdown()
        server.server_close()
