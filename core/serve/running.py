"""Run a web application until a signal ends it."""

import logging
import socket
from typing import Any

import uvicorn
from starlette.types import ASGIApp


class _Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Some requests wait for news by design. Each would leave a traceback as it is cut off."""
        logging.getLogger("uvicorn.error").disabled = True
        await super().shutdown(sockets)


def run_app(app: ASGIApp, listener: socket.socket, **tls: Any) -> None:
    _Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=1, ws="none", **tls)).run([listener])
