"""Serve a GGUF file with llama.cpp's `llama-server`, on loopback."""

import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2


@contextmanager
def serving(gguf: Path, *settings: str, parallel: int = 8) -> Iterator[str]:
    """Yields the server's address. Each of its `parallel` requests has room for 1,024 tokens."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    sizes = ["--ctx-size", str(1024 * parallel), "--parallel", str(parallel)]
    command = ["llama-server", "--model", str(gguf), "--host", "127.0.0.1", "--port", str(port), *sizes, *settings]
    with subprocess.Popen([*command, "--jinja", "--log-verbosity", "1"]) as server:
        try:
            while server.poll() is None and not _is_ready(port):
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def _is_ready(port: int) -> bool:
    with suppress(httpx2.TransportError):
        return httpx2.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
    return False
