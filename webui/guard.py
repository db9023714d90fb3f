"""Let through only what the dashboard's own page asks, from this machine."""

import json
import re
from collections.abc import Iterator
from typing import Any

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from core.locale import text
from core.serve.listening import is_loopback

# Gradio has further routes, which serve files, fetch URLs and edit code. The page uses none of them.
_EVENTS = "/gradio_api/run/predict"
_OTHERS = re.compile(
    r"/|/(config|theme\.css|favicon\.ico|manifest\.json)|/(assets|static|svelte|tuneboard)/.+"
    r"|/gradio_api/(app_id|info|upload|upload_progress|heartbeat/[\w-]+)"
)


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        if scope["type"] != "http":
            return await send({"type": "websocket.close"})
        allowed = _is_own(scope)
        if allowed and scope["path"] == _EVENTS:
            body = await Request(scope, receive).body()
            allowed, receive = _fetches_nothing(body), _replay(body, receive)
        elif not _OTHERS.fullmatch(scope["path"]):
            allowed = False
        del MutableHeaders(scope=scope)["accept-encoding"]  # On loopback, compressing costs more than it saves.
        app = self._app if allowed else PlainTextResponse(text("app.refused"), status_code=403)

        async def send_unframed(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).append("Content-Security-Policy", "frame-ancestors 'none'")
            await send(message)

        return await app(scope, receive, send_unframed)


def _is_own(scope: Scope) -> bool:
    headers = Headers(scope=scope)
    host = headers.get("host", "")
    if not is_loopback(re.sub(r":\d+$", "", host)):  # another site's name, pointed at this machine
        return False
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        return False
    followed_link = scope["method"] == "GET" and scope["path"] == "/" and headers.get("sec-fetch-dest") == "document"
    return followed_link or headers.get("sec-fetch-site", "none") in ("same-origin", "none")


def _fetches_nothing(body: bytes) -> bool:
    """Gradio downloads any URL that an event's data gives as the path of a file."""
    try:
        return not any(path.lstrip().lower().startswith("http") for path in _paths(json.loads(body)))
    except (ValueError, RecursionError):
        return False


def _paths(data: Any) -> Iterator[str]:
    if isinstance(data, dict) and "path" in data:
        yield str(data["path"])
    if isinstance(data, dict | list):
        for entry in data.values() if isinstance(data, dict) else data:
            yield from _paths(entry)


def _replay(body: bytes, receive: Receive) -> Receive:
    pending = [{"type": "http.request", "body": body}]

    async def replayed() -> Message:
        return pending.pop() if pending else await receive()

    return replayed
