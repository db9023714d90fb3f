"""Which rows each step trained on, so that a spike in the loss can be traced to them."""

import json
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from core.data.pieces import pieces
from core.data.prepare import Examples, Origin
from core.data.store import EncodedSet
from core.runs import log
from core.runs.folder import RunFolder

SHOWN_ROWS = 64


@dataclass(frozen=True)
class TrainedRow:
    """Its text is known while the encoded data is in the cache, and never for a stream."""

    step: int
    origin: Origin
    text: list[tuple[str, bool]]  # stretches, and whether each is trained


def cached_examples(run: RunFolder) -> Examples | None:
    folders = [Path(folder) for folder in run.stored().get("encoded", {}).get("sets", [])]
    return Examples([*map(EncodedSet, folders)]) if folders and all(map(Path.is_dir, folders)) else None


def note_rows(run: RunFolder, step: int, origins: list[Origin]) -> None:
    with run.trained_rows.open("ab") as file:
        file.write(log.encode({"current_steps": step, "rows": [*dict.fromkeys(origins)]}))


def rows_of(run: RunFolder, first: int, last: int) -> tuple[list[TrainedRow], int]:
    """The first rows of these steps, and the count of all."""
    starts = tuple(b'{"current_steps": %d,' % step for step in range(first, last + 1))
    lines = run.trained_rows.read_bytes().split(b"\n")[:-1] if run.trained_rows.exists() else []
    events = [json.loads(line) for line in lines if line.startswith(starts)]
    found = [(event["current_steps"], Origin(*row)) for event in events for row in event["rows"]]
    examples = cached_examples(run)

    def text(origin: Origin) -> list[tuple[str, bool]]:
        if examples is None or origin.example is None:
            return []
        tokens = pieces(examples.sequences_of(origin.example)[-1], examples.sets[0].tokenizer_file)
        stretches = groupby(tokens, lambda piece: piece.weight > 0)
        return [
            ("".join(piece.text for piece in stretch if not piece.special), trained) for trained, stretch in stretches
        ]

    return [TrainedRow(step, origin, text(origin)) for step, origin in found[:SHOWN_ROWS]], len(found)
