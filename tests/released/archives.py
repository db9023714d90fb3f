"""The workspaces that earlier releases wrote, and working their jobs in this process."""

import json
from contextlib import contextmanager
from pathlib import Path

from core.runs.folder import RunFolder
from tests.driving import launching_here, work

ARCHIVES = sorted(Path(__file__).parent.glob("*.tar.xz"))
# Another CPU rounds float32 differently. Losing the optimizer's state or the place in the data is off by far more.
TOLERANCE = 1e-4


def read(file):
    return json.loads(file.read_text())


@contextmanager
def working_here(root):
    """Whatever is started in this block is then worked in this process, and so is what that starts in turn."""
    with launching_here():
        yield
        while running := [file for file in root.rglob("run.json") if read(file)["state"] == "running"]:
            work(RunFolder(running[0].parent))
