"""Reading the HTTP API's replies."""

from pathlib import Path

from core.runs.folder import RunFolder


def folder(response):
    assert response.status_code in (201, 202), response.text
    return RunFolder(Path(response.json()["path"]))
