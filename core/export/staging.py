"""Where an export is written until it has been verified."""

from pathlib import Path

from core.runs.folder import Record


def staging_dir(job: Record) -> Path:
    """Beside the target, so that giving it the target's name is one atomic rename."""
    return Path(job["export_dir"]).resolve().with_name(f".tuneboard-partial-{job['id']}")
