"""The limits on uploads: on each, on all together, and the disk's room. One that fails leaves nothing behind."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from core.diagnosis import diagnose
from core.files import bytes_in
from core.problems import Failure, Problem
from core.runs.uploads import clearing_drafts
from webui.server.gradio_internals import UPLOAD_DRAFTS, UPLOAD_ROUTE, upload_folder
from webui.server.refusals import refusal


@dataclass
class UploadLimits:
    each: int  # in bytes, as is the total
    total: int
    folders: Sequence[Path]  # where uploads lie; the first keeps them, and the last is Gradio's
    _stored: int = 0
    _arriving: int = 0  # what the uploads under way have sent so far

    async def within_total(self, app: ASGIApp, stated_bytes: int, scope: Scope, receive: Receive, send: Send) -> None:
        """Pass an upload on, and stop it where all together would exceed the total."""
        full = Problem("uploads_full", limit=f"{self.total / 2**20:,g}", path=self.folders[0])
        await self._measure()
        if self._stored + self._arriving + stated_bytes > self.total:
            return await refusal(413, full)(scope, receive, send)
        is_gradios = scope["path"] == UPLOAD_ROUTE
        folder = self.folders[-1 if is_gradios else 0]
        if not _has_room(folder, stated_bytes):  # Even a brief full disk would fail a run that is saving.
            no_space = Problem("upload_no_space", path=folder)
            response = PlainTextResponse(str(no_space), 507) if is_gradios else refusal(507, no_space)
            return await response(scope, receive, send)
        received = 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            size = len(message.get("body", b""))
            received += size
            self._arriving += size
            if size and self._stored + self._arriving > self.total:
                raise HTTPException(413, str(full))
            return message

        try:
            await (_to_gradio(app, scope, counted, send) if is_gradios else app(scope, counted, send))
            await self._measure()
        finally:
            self._arriving -= received

    async def _measure(self) -> None:
        self._stored = await run_in_threadpool(lambda: sum(map(bytes_in, self.folders)))


async def save_body(request: Request, path: Path) -> None:
    with path.open("wb") as file:
        async for piece in request.stream():
            await run_in_threadpool(file.write, piece)


def upload_failure(error: OSError, folder: Path) -> Failure:
    """Why an upload could not be written."""
    failure = diagnose(error)
    return Failure(Problem("upload_no_space", path=folder)) if failure.problems[0].code == "disk_full" else failure


def _has_room(folder: Path, size: int) -> bool:
    with suppress(OSError):
        return size <= shutil.disk_usage(folder if Path(folder).exists() else Path(folder).parent).free
    return True


async def _to_gradio(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
    """Pass an upload to Gradio, which after a failure would keep the partial file and name no cause."""
    folder = upload_folder()
    response: list[Message] = []

    async def hold_back(message: Message) -> None:
        response.append(message)

    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        with clearing_drafts(folder, UPLOAD_DRAFTS):
            await app(scope, receive, hold_back)
    except OSError as error:  # Its page shows the body's text.
        await PlainTextResponse(str(upload_failure(error, folder)), 507)(scope, receive, send)
    else:
        for message in response:
            await send(message)
