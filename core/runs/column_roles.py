"""Which columns played which role in a run's data, whether the user named them or they were recognised."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from core.data.columns.paths import Columns
from core.data.encoded_set import EncodedSet
from core.runs.folder import RunFolder

Roles = dict[str, Columns]  # as `Shape.roles`


def column_roles(sets: Iterable[EncodedSet]) -> list[Roles]:
    """The roles of these datasets' files, each different one once."""
    found: list[Roles] = []
    for encoded in sets:
        for layout in encoded.metadata["layouts"].values():
            if layout["shape"]["roles"] not in found:
                found.append(layout["shape"]["roles"])
    return found


def trained_roles(run: RunFolder) -> list[Roles]:
    """The roles that a run trained with, from its record or else from the cache. Empty if neither tells."""
    record = run.read_record()
    with suppress(OSError, KeyError, ValueError):
        return record.column_roles or column_roles(EncodedSet(Path(folder)) for folder in record.encoded["sets"])
    return []
