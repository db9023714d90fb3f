"""ASGI middleware that refuses requests from other sites, from strangers, too large, or to unused routes."""

import asyncio
import ipaddress
from collections.abc import Iterator
from typing import Any, Protocol

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from core.nesting import load_json
from core.network import is_loopback
from core.problems import Problem
from core.serve.owner import is_forwarded
from webui.markup import upload_too_large
from webui.server.gradio_internals import EVENT_ROUTE, FILE_PATH_KEY, UPLOAD_ROUTE
from webui.server.login import Login
from webui.server.proxy import Proxy, without_port
from webui.server.refusals import refusal, refusal_for
from webui.server.routes import ALLOWED_ROUTES, LOGIN, LOGOUT, PAGES, UPLOAD_ROUTES
from webui.server.uploads import UploadLimits

_LOGIN_BYTES = 4096
_MULTIPART_BYTES = 4096  # what a form's encoding adds to an uploaded file
_OTHER_BYTES = 64 * 2**20  # A chat's images are the largest of these bodies.
_RECHECK_SECONDS = 0.5


class Gate(Protocol):
    """Decides who is admitted: `Login` with users, and `OwnerGate` without."""

    async def challenge(self, scope: Scope) -> Response | None: ...

    def has_lapsed(self, scope: Scope) -> bool: ...


class Guard:
    def __init__(self, app: ASGIApp, gate: Gate, proxy: Proxy, uploads: UploadLimits) -> None:
        self._app = app
        self._gate = gate
        self._proxy = proxy
        self._uploads = uploads

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        if scope["type"] != "http":
            return await send({"type": "websocket.close"})
        has_answered = False

        async def send_with_security_headers(message: Message) -> None:
            nonlocal has_answered
            if message["type"] == "http.response.start":
                has_answered = True
                headers = MutableHeaders(scope=message)
                if not self._proxy.framed:  # There, whoever frames the page must know its secret path.
                    headers.append("Content-Security-Policy", "frame-ancestors 'none'")
                headers["X-Content-Type-Options"] = "nosniff"
                headers["Referrer-Policy"] = "same-origin"
                headers["X-Accel-Buffering"] = "no"  # or nginx would hold back a stream
            await send(message)

        is_direct = not self._proxy.is_declared and not is_forwarded(scope)
        if is_direct and is_loopback((scope.get("client") or [""])[0]):  # There, compressing costs more than it saves.
            del MutableHeaders(scope=scope)["accept-encoding"]
        if refused := await self._refusal(scope):
            return await refused(scope, receive, send_with_security_headers)
        # The deadline is set once the login has ended, which cuts off a stream, a download or an upload.
        deadline = asyncio.timeout(None)
        watcher = asyncio.create_task(self._expire_with_login(scope, deadline))
        try:
            async with deadline:
                return await self._answer(scope, receive, send_with_security_headers)
        except ClientDisconnect:
            pass  # The page cancels a request that it no longer needs, such as an outdated preview.
        except TimeoutError:
            if not deadline.expired():
                raise
            if not has_answered:
                await refusal(401, Problem("login_needed"))(scope, receive, send_with_security_headers)
        finally:
            watcher.cancel()

    async def _expire_with_login(self, scope: Scope, deadline: asyncio.Timeout) -> None:
        while True:
            await asyncio.sleep(_RECHECK_SECONDS)
            if await run_in_threadpool(self._gate.has_lapsed, scope):
                return deadline.reschedule(0)

    async def _refusal(self, scope: Scope) -> Response | None:
        if problem := self._foreign_site(scope):
            return refusal_for(scope, 403, problem)
        if challenge := await self._gate.challenge(scope):
            return challenge
        return None if ALLOWED_ROUTES.fullmatch(scope["path"]) else _forbidden()

    def _foreign_site(self, scope: Scope) -> Problem | None:
        """None if the request comes from the dashboard's own page, from a script, or from a followed link."""
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if not self._accepts_host(host):
            return Problem("host_not_trusted", host=without_port(host))
        site = headers.get("sec-fetch-site")
        scheme, _, origin = headers.get("origin", f"http://{host}").partition("://")
        is_ours = scheme in ("http", "https") and (origin == host or self._proxy.trusts(origin))
        if site == "same-origin" and not is_ours:  # The browser vouches for the page, so a proxy has rewritten `Host`.
            return None if self._proxy.is_declared else Problem("host_not_trusted", host=without_port(origin))
        destinations = ("document", "iframe") if self._proxy.framed else ("document",)
        is_navigation = scope["method"] == "GET" and headers.get("sec-fetch-dest") in destinations
        followed_link = is_navigation and scope["path"] in (*PAGES, LOGIN)
        is_allowed = is_ours and (followed_link or site in (None, "none", "same-origin"))
        return None if is_allowed else Problem("request_refused")

    def _accepts_host(self, host: str) -> bool:
        """Whether `Host` is a name of this dashboard, which guards against DNS rebinding.

        With a login or a frame any name will do, since a rebound one gets neither the cookie nor the secret path.
        """
        if isinstance(self._gate, Login) or self._proxy.framed:
            return True
        name = without_port(host)
        return is_loopback(name) or self._proxy.trusts(host) or (self._proxy.is_declared and _is_address(name))

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Pass the request on, unless its body is too large, is no sound JSON, or would make Gradio fetch a URL."""
        path = scope["path"]
        uploads = self._uploads if UPLOAD_ROUTES.fullmatch(path) else None
        limit = uploads.each if uploads else _LOGIN_BYTES if path == LOGIN else _OTHER_BYTES
        too_large = upload_too_large(limit)
        if path == UPLOAD_ROUTE:
            limit += _MULTIPART_BYTES
        stated = int(Headers(scope=scope).get("content-length") or 0)
        if stated > limit:
            return await refusal(413, too_large)(scope, receive, send)
        receive = _limited(receive, limit, too_large)
        if uploads:
            return await uploads.within_total(self._app, stated, scope, receive, send)
        if scope["method"] != "POST" or path in (LOGIN, LOGOUT):
            return await self._app(scope, receive, send)
        try:
            body = await Request(scope, receive).body()
        except HTTPException:
            return await refusal(413, too_large)(scope, receive, send)
        try:
            data = load_json(body) if body else None
        except ValueError as error:
            return await refusal(422, Problem("bad_request", reason=f"body: {error}"))(scope, receive, send)
        app = _forbidden() if path == EVENT_ROUTE and _names_a_url(data) else self._app
        return await app(scope, _replay(body, receive), send)


def _forbidden() -> Response:
    return refusal(403, Problem("request_refused"))


def _is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return False
    return True


def _limited(receive: Receive, limit: int, too_large: Problem) -> Receive:
    """Count the body as it is read, and stop at the limit: a request need not state its length."""
    count = 0

    async def counted() -> Message:
        nonlocal count
        message = await receive()
        count += len(message.get("body", b""))
        if count > limit:
            raise HTTPException(413, str(too_large))
        return message

    return counted


def _names_a_url(data: Any) -> bool:
    """Whether an event's data names a URL as the path of a file. Gradio would download it."""
    return any(path.lstrip().lower().startswith("http") for path in _paths(data))


def _paths(data: Any) -> Iterator[str]:
    if isinstance(data, dict) and FILE_PATH_KEY in data:
        yield str(data[FILE_PATH_KEY])
    if isinstance(data, dict | list):
        for entry in data.values() if isinstance(data, dict) else data:
            yield from _paths(entry)


def _replay(body: bytes, receive: Receive) -> Receive:
    """A `receive` that gives the body once more, after it has been read."""
    pending = [{"type": "http.request", "body": body}]

    async def replayed() -> Message:
        return pending.pop() if pending else await receive()

    return replayed
