"""Tuneboard's public Python names. docs/python.md describes them.

They are imported when they are first used, because every process of a run imports this module once it is installed.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from core import __version__

if TYPE_CHECKING:
    from core.public import Error, Run, UserError, auto, check, delete, pack, relocate, resume, runs, train
    from core.public import open as open  # Not in `__all__`, where `import *` would hide the built-in.
    from core.runs.workspace import Workspace
    from core.serve.hosting import Hosting

    doctor: Callable[..., dict[str, Any]]
    evaluate: Callable[..., dict[str, Any]]
    export: Callable[..., dict[str, Any]]
    predict: Callable[..., dict[str, Any]]
    suspects: Callable[..., dict[str, Any]]
    synthesize: Callable[..., dict[str, Any]]

__all__ = [
    "Error",
    "Run",
    "UserError",
    "__version__",
    "auto",
    "check",
    "delete",
    "doctor",
    "evaluate",
    "export",
    "main",
    "pack",
    "predict",
    "relocate",
    "resume",
    "runs",
    "suspects",
    "synthesize",
    "train",
]


def main(argv: Sequence[str] | None = None) -> int:
    """Run the `tuneboard` command and return its exit code."""
    from core import cli

    return cli.main(argv, dashboard=_dashboard)


def _dashboard(workspace: "Workspace", hosting: "Hosting") -> None:
    from webui.server.main import serve  # Gradio takes seconds to import, and no other command needs it.

    serve(workspace, hosting)


def __getattr__(name: str) -> Any:
    if not name.startswith("_"):
        from core.public import public_names

        if found := public_names().get(name):
            return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    from core.public import public_names

    return sorted({*__all__, *public_names()})
