"""One HTTP request to an endpoint, and its response as plain values. It is the only module that holds a key."""

import json
import re
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import httpx2
import openai

from core.diagnosis import causes, first_line
from core.endpoints import Endpoint

_CONNECT_SECONDS = 10
_MOST_BYTES = 32 * 2**20
_SHORTEST_SECRET = 8  # A shorter key, such as vLLM's EMPTY, is a word that an answer may well hold.
_MASKED_KEY = re.compile(r"\bsk-[\w*.-]{8,}|[\w-]*\*{4,}[\w-]*")
_PLAIN_HEADERS = (
    "host", "accept", "accept-encoding", "connection", "content-length", "content-type", "user-agent",
    "x-stainless-raw-response",  # The client reads it back, to leave the response unparsed.
)  # fmt: skip


@dataclass(frozen=True)
class Response:
    status: int  # 0 if none came
    body: Any = None  # its JSON, or else its text; without a status, why there is none
    headers: Mapping[str, str] = field(default_factory=dict)
    was_sent: bool = True  # The request may have reached the server.
    timed_out: bool = False

    @property
    def error(self) -> Mapping[str, Any]:
        """The error's fields, wherever the server nests them."""
        body = self.body[0] if isinstance(self.body, list) and self.body else self.body  # as Gemini has it
        if not isinstance(body, dict):
            return {"message": body or ""}
        error = body.get("error") or body.get("detail") or body
        return error if isinstance(error, dict) else {"message": error}

    @property
    def message(self) -> str:
        """The server's words, as one short line."""
        words = str(self.error.get("message", self.error))
        words = re.sub(r"<[^<>]*>", " ", words) if words.lstrip().startswith("<") else words
        words = _MASKED_KEY.sub("<key>", " ".join(words.split()))
        words = "".join(filter(str.isprintable, words[:300]))
        return f"HTTP {self.status}: {words}".removesuffix(": ") if self.status else words


class Client:
    """It never retries, and follows no redirect. Several threads may use it."""

    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        self._endpoint = endpoint
        self._key = endpoint.key()
        self._timeout = timeout
        http_client = openai.DefaultHttpx2Client(
            follow_redirects=False,
            trust_env=not endpoint.is_local,  # A proxy would take what is meant for this machine off it.
            event_hooks={"request": [self._set_headers]},
        )
        self._openai = openai.OpenAI(
            base_url=endpoint.url,
            api_key="set by the hook",
            max_retries=0,
            timeout=openai.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
            http_client=http_client,
        )

    def complete(self, arguments: Mapping[str, Any]) -> Response:
        body = json.loads(json.dumps(arguments, ensure_ascii=False).encode(errors="replace"))  # without lone surrogates
        return self._send(lambda: self._openai.chat.completions.with_streaming_response.create(**body))

    def models(self) -> Response:
        return self._send(self._openai.models.with_streaming_response.list)

    def close(self) -> None:
        self._openai.close()

    def _set_headers(self, request: httpx2.Request) -> None:
        """The client adds what `OPENAI_ORG_ID`, `OPENAI_CUSTOM_HEADERS` and their kin hold, whatever the host is."""
        for name in list(request.headers):
            is_meant = self._endpoint.is_openais and name != "authorization" and not name.startswith("x-stainless")
            if name not in _PLAIN_HEADERS and not is_meant:
                del request.headers[name]
        if self._key:
            request.headers["authorization"] = f"Bearer {self._key}"

    def _send(self, start: Callable[[], Any]) -> Response:
        deadline = time.monotonic() + self._timeout
        timed_out = Response(0, f"No answer within {self._timeout:g} s", timed_out=True)
        try:
            with start() as response:
                content = bytearray()
                for piece in response.iter_bytes():
                    content += piece
                    if time.monotonic() > deadline:  # Some servers keep a connection alive with white space.
                        return timed_out
                    if len(content) > _MOST_BYTES:
                        return Response(response.status_code, "The response does not end")
                return Response(response.status_code, self._read(bytes(content)), response.headers)
        except openai.APIStatusError as error:
            return Response(error.status_code, self._cleaned(error.body, is_error=True), error.response.headers)
        except (openai.APIConnectionError, httpx2.HTTPError) as error:
            chain = list(causes(error))
            never_sent = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError)
            was_sent = not any(isinstance(cause, never_sent) for cause in chain)
            if was_sent and any(isinstance(cause, httpx2.TimeoutException) for cause in chain):
                return timed_out
            reason = next((cause for cause in chain if isinstance(cause, httpx2.HTTPError) and str(cause)), error)
            return Response(0, self._cleaned(first_line(reason)), was_sent=was_sent)

    def _read(self, content: bytes) -> Any:
        text = content.decode(errors="replace")
        with suppress(ValueError, RecursionError):
            return self._cleaned(json.loads(text))
        return self._cleaned(text)

    def _cleaned(self, value: Any, is_error: bool = False) -> Any:
        """A copy of a JSON value, without the key or half a surrogate pair, which UTF-8 cannot hold."""
        if isinstance(value, dict):
            return {self._cleaned(name): self._cleaned(entry, is_error) for name, entry in value.items()}
        if isinstance(value, list):
            return [self._cleaned(entry, is_error) for entry in value]
        if not isinstance(value, str):
            return value
        value = value.encode(errors="replace").decode()
        if self._key and len(self._key) >= _SHORTEST_SECRET:
            return value.replace(self._key, "<key>")
        return re.sub(rf"(?<!\w){re.escape(self._key)}(?!\w)", "<key>", value) if self._key and is_error else value
