"""Delete the copies that Gradio keeps of the files that its upload buttons receive."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_UNCLAIMED_SECONDS = 3600


@contextmanager
def claimed(upload: str) -> Iterator[Path]:
    """The file that a button has received, which is deleted afterwards."""
    from gradio.utils import get_upload_folder  # The dashboard imports this module before it sets up Gradio.

    file = Path(upload)
    try:
        yield file
    finally:
        if file.resolve().parent.parent == Path(get_upload_folder()).resolve():
            with suppress(OSError):
                file.unlink()
                file.parent.rmdir()


def remove_unclaimed(folder: Path) -> None:
    """Delete the files whose page was closed, or whose dashboard was killed, before they were claimed."""
    for entry in folder.glob("[!.]*"):
        with suppress(OSError):
            if time.time() - entry.stat().st_mtime > _UNCLAIMED_SECONDS:
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
