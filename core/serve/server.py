"""Serve a run or a model over OpenAI's API: for `tuneboard serve`, or as the dashboard's chat process.

The chat process is started as `python -m core.serve.server SOCKET MODELS_JSON`, and lives until its stdin closes.
"""

import json
import os
import socket
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.routing import Mount

from core.diagnosis import diagnose
from core.launch.imports import quick_imports
from core.problems import Failure
from core.runs.folder import RunFolder
from core.runs.model_ref import ModelRef
from core.serve.http_server import run_app
from core.serve.owner import OwnerOnly, token_file


def serve(
    model_ref: ModelRef,
    listener: socket.socket,
    key: str | None,
    on_ready: Callable[[list[str]], None],
    side_by_side: bool = False,
    against: ModelRef | None = None,
) -> None:
    """Serve the model under its own name; or, `side_by_side`, as `base` and `tuned`, each under that path.

    `on_ready` is given the names.
    """
    with quick_imports():
        import torch
        from transformers.utils import logging

        from core.serve.models import api_for, load_served, load_sides

    logging.disable_progress_bar()
    models = load_sides(model_ref, against) if side_by_side else {model_ref.name: load_served(model_ref)}
    torch.set_num_threads(max(torch.get_num_threads() // len(models), 1))  # They answer at the same time.
    model_refs = {"base": against} if against else {}
    apps = {name: api_for(name, model, key, model_refs.get(name, model_ref)) for name, model in models.items()}
    app = Starlette(routes=[Mount(f"/{name}" if side_by_side else "", one) for name, one in apps.items()])
    if not key and listener.family != socket.AF_UNIX:  # The chat process's socket lies in a private folder.
        app.add_middleware(OwnerOnly, key=owner_key_file().read_text().strip())
        # DNS rebinding: another site's page could reach us under a name that it points at this machine.
        app.add_middleware(TrustedHostMiddleware, allowed_hosts=["localhost", "[::1]", listener.getsockname()[0]])
    on_ready(list(models))
    run_app(app, listener)


def owner_key_file() -> Path:
    """The key of a server that was given none, for a client that cannot be recognised as this account's."""
    return token_file("serve-key")


def main() -> None:
    """Run the chat process. It prints one line of JSON, with the `models` that it serves or with a `problem`."""
    socket_path = Path(sys.argv[1])
    request = json.loads(sys.argv[2])
    threading.Thread(target=_exit_with_parent, args=[socket_path], daemon=True).start()
    to_parent = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # Whatever a library prints must not be taken for that line.

    def report(**status: object) -> None:
        print(json.dumps(status), file=to_parent, flush=True)

    try:
        model_ref = _model_ref(request["model"])
        against = _model_ref(request["against"]) if request["against"] else None
        listener = socket.create_server(str(socket_path), family=socket.AF_UNIX)
        serve(model_ref, listener, None, lambda names: report(models=names), side_by_side=True, against=against)
    except Exception as error:
        if not isinstance(error, Failure):
            traceback.print_exception(error)
        report(problem=diagnose(error).problems[0].as_json())


def _model_ref(named: dict[str, Any]) -> ModelRef:
    """The dashboard has checked it against the page's rules."""
    if named["run"]:
        return ModelRef.of_run(RunFolder(Path(named["run"])), named["step"])
    return ModelRef.of_model(named["model"], trust_remote_code=False)


def _exit_with_parent(socket_path: Path) -> None:
    """Wait for stdin to close, as it does when the dashboard dies. Then remove the socket's folder, and exit."""
    os.read(0, 1)
    with suppress(OSError):
        socket_path.unlink(missing_ok=True)
        socket_path.parent.rmdir()
    os._exit(0)


if __name__ == "__main__":
    main()
