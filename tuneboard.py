"""Tuneboard's public Python names."""

from collections.abc import Sequence
from pathlib import Path

from core import __version__, cli
from core.runs.workspace import Workspace

__all__ = ["__version__", "main"]


def main(argv: Sequence[str] | None = None) -> int:
    """Run the `tuneboard` command and return its exit code."""
    return cli.main(argv, dashboard=_dashboard)


def _dashboard(workspace: Workspace, host: str, port: int, allow: list[Path], remote_code: bool, browser: bool) -> None:
    from webui.server import serve  # Gradio takes seconds to import, and no other command needs it.

    serve(workspace, host, port, allow, remote_code, browser)
