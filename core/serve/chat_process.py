"""Start, watch and stop the dashboard's chat process. Models live in a process so that all their memory is freed."""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

import httpx2

from core.diagnosis import diagnose_death
from core.lazy import module_name
from core.problems import Problem, UserError, localize
from core.runs.model_ref import ModelRef
from core.scheduler.spawn import child_environment

_SOCKET_NAME = "chat.sock"
_LOOK_EVERY_SECONDS = 0.2
_HELD_SECONDS = 1.0  # after it was asked for, so that both panes' requests find it
_KEEP_ALIVE = b": waiting\n\n"  # a comment among server-sent events, or a proxy would give up on the request


@dataclass
class ChatSession:
    """A chat process that has been started, and what it serves."""

    model_ref: ModelRef
    against: ModelRef | None
    name: str
    label: str  # the caller's own, to recognize it by
    process: subprocess.Popen[bytes]
    folder: tempfile.TemporaryDirectory[str]
    models: list[str] = field(default_factory=list)  # empty while they load
    last_used: float = 0.0
    asked_for_at: float = 0.0
    open_requests: int = 0
    ending: dict[str, Any] | None = None  # the problem that unloaded it

    @property
    def is_in_use(self) -> bool:
        return bool(self.open_requests) or time.monotonic() - self.asked_for_at < _HELD_SECONDS

    @property
    def warnings(self) -> list[Problem]:
        model_refs = filter(None, (self.model_ref, self.against))
        return [warning for one in model_refs for warning in (*one.warnings, *one.prompt_warnings())]

    @property
    def socket(self) -> str:
        return f"{self.folder.name}/{_SOCKET_NAME}"


class ChatProcess:
    """Keeps one run or model loaded at a time, with what it is compared with. Callers take turns.

    `unload_reason` is the problem that unloaded the last, if the user did not.
    """

    def __init__(self) -> None:
        self.loaded: ChatSession | None = None
        self.unload_reason: dict[str, Any] | None = None
        self._idle_seconds = float(os.environ.get("TUNEBOARD_CHAT_IDLE_SECONDS") or 600)
        self._lock = threading.RLock()

    def load(self, model_ref: ModelRef, label: str, against: ModelRef | None = None) -> ChatSession:
        """Start a process for this model in place of the current one. It loads in the background."""
        with self._lock:
            self._stop(None)
            folder = tempfile.TemporaryDirectory(prefix="tuneboard-chat-")
            request = {"model": _as_json(model_ref), "against": against and _as_json(against)}
            socket = f"{folder.name}/{_SOCKET_NAME}"
            process = subprocess.Popen(
                [sys.executable, "-m", module_name(".serve.server"), socket, json.dumps(request)],
                stdin=subprocess.PIPE,  # Nothing is written to it. The process notices our death when it closes.
                stdout=subprocess.PIPE,
                cwd=folder.name,
                env=child_environment(),
                start_new_session=True,
            )
            self.loaded = ChatSession(model_ref, against, model_ref.name, label, process, folder)
            threading.Thread(target=self._watch, args=[self.loaded], daemon=True).start()
            return self.loaded

    def switch_to(self, model_ref: ModelRef, label: str, against: ModelRef | None = None) -> ChatSession:
        """Load this model, unless it is loaded already. Refused while another is in use."""
        with self._lock:
            self._refuse_if_another_is_in_use(label)
            loaded = self.loaded
            if not loaded or loaded.label != label:
                loaded = self.load(model_ref, label, against)
            loaded.asked_for_at = loaded.last_used = time.monotonic()
            return loaded

    def unload(self, label: str) -> None:
        """Free the memory. Refused while a model with another label is in use."""
        with self._lock:
            self._refuse_if_another_is_in_use(label)
            self._stop(None)

    def _refuse_if_another_is_in_use(self, label: str) -> None:
        if self.loaded and self.loaded.label != label and self.loaded.is_in_use:
            raise UserError(Problem("chat_busy", name=self.loaded.name))

    def _stop(self, problem: dict[str, Any] | None) -> None:
        with self._lock:
            if self.loaded:
                self.loaded.ending = problem
                self.loaded.process.kill()
                self.loaded.process.wait()
                self.loaded.folder.cleanup()
            self.unload_reason = problem
            self.loaded = None

    async def relay(
        self, model_ref: ModelRef, label: str, body: dict[str, Any], against: ModelRef | None = None
    ) -> AsyncIterator[bytes]:
        """Pass a request in OpenAI's form to this model, and yield its response. Closing this stops the model.

        It first waits for its turn, and for the model to load.
        """
        while True:
            with suppress(UserError):
                loaded = await asyncio.to_thread(self.switch_to, model_ref, label, against)
                break
            yield _KEEP_ALIVE
            await asyncio.sleep(_LOOK_EVERY_SECONDS)
        loaded.open_requests += 1
        try:
            while not loaded.models and loaded is self.loaded:
                yield _KEEP_ALIVE
                await asyncio.sleep(_LOOK_EVERY_SECONDS)
            if loaded is not self.loaded:
                message = " ".join(localize(loaded.ending or Problem("chat_unloaded")))
                yield f"data: {json.dumps({'error': {'message': message}})}\n\n".encode()
                return
            url = f"http://localhost/{quote(str(body['model']), safe='')}/v1/chat/completions"
            transport = httpx2.AsyncHTTPTransport(uds=loaded.socket)
            async with httpx2.AsyncClient(transport=transport, timeout=None) as client:
                with suppress(httpx2.TransportError):  # It has been unloaded or killed, which the page will be told.
                    async with client.stream("POST", url, json=body) as response:
                        async for piece in response.aiter_bytes():
                            yield piece
        finally:
            loaded.last_used = time.monotonic()
            loaded.open_requests -= 1

    def _watch(self, loaded: ChatSession) -> None:
        """Wait for the process to be ready. Unload it when it fails to load, dies or has been idle for too long."""
        assert loaded.process.stdout
        status = json.loads(loaded.process.stdout.readline() or "{}")
        loaded.last_used = time.monotonic()
        loaded.models = status.get("models", [])
        problem = status.get("problem")
        while not problem:
            with suppress(subprocess.TimeoutExpired):
                problem = diagnose_death(loaded.process.wait(1)).problems[0].as_json()
            if not loaded.open_requests and time.monotonic() - loaded.last_used > self._idle_seconds:
                problem = Problem("chat_idle", minutes=f"{self._idle_seconds / 60:g}").as_json()
        with self._lock:
            if loaded is self.loaded:  # Otherwise the user has unloaded it, or loaded another.
                self._stop(problem)


def _as_json(model_ref: ModelRef) -> dict[str, Any]:
    run = model_ref.run and str(model_ref.run.path)
    return {"run": run, "step": model_ref.step, "model": model_ref.options.model_name_or_path}
