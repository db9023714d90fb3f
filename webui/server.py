"""Serve the dashboard, on loopback only."""

import gc
import os
import threading
import webbrowser
from pathlib import Path

from core.config.access import Access
from core.locale import text
from core.model.suggestions import Machine
from core.problems import Problem, UserError
from core.runs.queue import advance
from core.runs.workspace import Workspace
from core.serve.listening import is_loopback, listen
from webui.context import Context


def serve(workspace: Workspace, host: str, port: int, allow: list[Path], remote_code: bool, browser: bool) -> None:
    if not is_loopback(host):
        raise UserError(Problem("host_not_loopback", host=host, port=port))
    folders = [folder.expanduser().absolute() for folder in allow]
    for folder in folders:
        if not folder.is_dir():
            raise UserError(Problem("allow_missing", path=folder))
    workspace.path.mkdir(parents=True, exist_ok=True)
    listener, url = listen(host, port)
    advance(workspace)  # After a reboot, nothing else would.
    roots = (workspace.path, *folders)
    context = Context(workspace, Access(roots, roots, remote_code, workspace.path_of), Machine.this())

    os.environ |= {"GRADIO_ANALYTICS_ENABLED": "False", "HF_HUB_DISABLE_TELEMETRY": "1"}
    gc.disable()  # Gradio takes seconds to import: only once the arguments have passed, and without collecting.
    import uvicorn

    from webui.app import create_app

    app = create_app(context)
    gc.freeze()
    gc.enable()

    print(text("cli.serving", url=url), flush=True)
    if browser:
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
    uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=1, ws="none")).run([listener])
