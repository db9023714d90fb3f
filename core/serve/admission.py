"""Bound the work that a server has accepted, and drop that of a client who has gone."""

import asyncio
import threading
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from core.locale import text

MAX_PLACES = 512


class Places:
    """One model's room for answers that are being computed or wait for it."""

    def __init__(self) -> None:
        self._taken = 0
        self._lock = threading.Lock()

    def take(self, count: int) -> None:
        """Raises with status 429 if there are too few. OpenAI's clients then wait, and try again."""
        with self._lock:
            if self._taken + count > MAX_PLACES:
                raise HTTPException(429, text("api.busy", limit=MAX_PLACES), {"Retry-After": "1"})
            self._taken += count

    def release(self, count: int) -> None:
        with self._lock:
            self._taken -= count

    @contextmanager
    def holding_one(self) -> Iterator[None]:
        self.take(1)
        try:
            yield
        finally:
            self.release(1)


async def unless_disconnected(request: Request, respond: Coroutine[Any, Any, Response]) -> Response:
    """Await the response to a request whose body has been read. It is cancelled as soon as the client disconnects."""
    response = asyncio.create_task(respond)
    disconnect = asyncio.create_task(request.receive())  # type: ignore[arg-type, var-annotated]
    try:
        await asyncio.wait([response, disconnect], return_when=asyncio.FIRST_COMPLETED)
        return response.result() if response.done() else Response()
    finally:
        response.cancel()
        disconnect.cancel()
