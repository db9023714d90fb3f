"""Encode a run's data, account for every row, and refuse data that would teach nothing."""

import random
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

import xxhash

from core.config.access import data_file
from core.config.declaration import AUTO
from core.config.options import Options
from core.data.encode import IGNORE, Encoded, Encoder
from core.data.examples import Dropped, Example, ExampleFile, Unusable
from core.locale import text
from core.problems import Problem, UserError

DEFAULT_CUTOFF = 2048
ALWAYS_TOLERATED = 5
Progress = Callable[[int, int], None]


@dataclass
class Audit:
    """One set of data, encoded. An example is a list of sequences, usually of one."""

    cutoff: int
    rows: int = 0
    examples: list[list[Encoded]] = field(default_factory=list)
    dropped: list[Dropped] = field(default_factory=list)
    truncated: int = 0
    warnings: list[Problem] = field(default_factory=list)
    lengths_needed: list[int] = field(default_factory=list)  # of the examples that the cutoff left with no answer

    def as_json(self) -> dict[str, Any]:
        sequences = flatten(self.examples)
        return {
            "rows": self.rows,
            "examples": len(self.examples),
            "dropped": [asdict(row) for row in self.dropped],
            "truncated": self.truncated,
            "tokens": sum(len(sequence.input_ids) for sequence in sequences),
            "trained_tokens": sum(sequence.trained for sequence in sequences),
            "warnings": [str(warning) for warning in self.warnings],
            "samples": [asdict(sequence) for sequence in sequences[:20]],
        }


@dataclass(frozen=True)
class Prepared:
    audit: Audit
    train: list[Encoded]
    validation: list[Encoded]
    held_out: int

    def fingerprint(self) -> str:
        digest = xxhash.xxh3_128()
        for sequence in (*self.train, None, *self.validation):
            digest.update(repr(sequence).encode())
        return digest.hexdigest()


def prepare(options: Options, encoder: Encoder, limit: int | None, progress: Progress | None = None) -> Prepared:
    """`limit` is the longest sequence that the model takes."""
    wanted = DEFAULT_CUTOFF if options.cutoff_len == AUTO else options.cutoff_len
    cutoff = min(wanted, limit or wanted)
    audit = _audit(options, "dataset", encoder, cutoff, progress)
    if options.cutoff_len != AUTO and cutoff < wanted:
        audit.warnings.append(Problem("cutoff_held", "cutoff_len", wanted=wanted, limit=limit))
    if options.eval_dataset:
        second = _audit(options, "eval_dataset", encoder, cutoff, progress)
        audit.warnings += second.warnings
        train, validation = audit.examples, second.examples
    else:
        train, validation = _split(audit.examples, options)
    audit.warnings += encoder.warnings
    return Prepared(audit, flatten(train), flatten(validation), len(validation))


def flatten(examples: list[list[Encoded]]) -> list[Encoded]:
    return [sequence for example in examples for sequence in example]


def _audit(options: Options, key: str, encoder: Encoder, cutoff: int, progress: Progress | None) -> Audit:
    audit = Audit(cutoff)
    entries = list(_read(options, key, audit.warnings))
    for entry in entries:
        audit.rows += 1
        try:
            if isinstance(entry, Dropped):
                audit.dropped.append(entry)
            else:
                _keep(audit, encoder.encode(entry.messages))
        except Unusable as reason:
            audit.dropped.append(Dropped(entry.file, entry.row, str(reason)))
        if progress:
            progress(audit.rows, len(entries))
    _judge(audit, key, options.max_dropped_share)
    return audit


def _read(options: Options, key: str, warnings: list[Problem]) -> Iterator[Example | Dropped]:
    for name in getattr(options, key):
        file = ExampleFile(data_file(name), key, options.columns, options.dataset_encoding)
        roles, rows = file.roles(), list(file.rows)
        warnings += file.warnings
        if options.max_samples and options.max_samples < len(rows):
            rows = random.Random(options.dataset_seed).sample(rows, options.max_samples)
            rows.sort(key=lambda row: row.number)
        yield from (file.example(row, roles, options.default_system) for row in rows)


def _keep(audit: Audit, sequences: list[Encoded]) -> None:
    cut = [Encoded(whole.input_ids[: audit.cutoff], whole.labels[: audit.cutoff]) for whole in sequences]
    kept = [sequence for sequence in cut if sequence.trained]
    if not kept:
        audit.lengths_needed.append(max(len(whole.input_ids) for whole in sequences))
        raise Unusable("beyond_cutoff", cutoff=audit.cutoff)
    audit.examples.append(kept)
    audit.truncated += any(label != IGNORE for whole in sequences for label in whole.labels[audit.cutoff :])


def _judge(audit: Audit, key: str, tolerated_share: float) -> None:
    dropped = len(audit.dropped)
    counts = {"dropped": dropped, "rows": audit.rows, "reasons": summarise(audit.dropped)}
    if not audit.examples or dropped > max(ALWAYS_TOLERATED, tolerated_share * audit.rows):
        if 2 * len(audit.lengths_needed) >= dropped:
            lengths = {"cutoff": audit.cutoff, "needed": max(audit.lengths_needed)}
            raise UserError(Problem("cutoff_short", "cutoff_len", count=len(audit.lengths_needed), **counts, **lengths))
        raise UserError(Problem("too_many_dropped" if audit.examples else "nothing_usable", key, **counts))
    if dropped:
        audit.warnings.append(Problem("rows_dropped", key, **counts))
    if audit.truncated:
        audit.warnings.append(Problem("answers_cut", "cutoff_len", count=audit.truncated, cutoff=audit.cutoff))


def summarise(dropped: list[Dropped]) -> str:
    """The commonest reasons, each with its first rows."""
    parts = []
    for (file, reason), count in Counter((row.file, row.reason) for row in dropped).most_common(3):
        numbers = [str(row.row) for row in dropped if (row.file, row.reason) == (file, reason)][:5]
        rows = ", ".join(numbers + ["…"] * (count > 5))
        parts.append(text("reasons.at_row" if count == 1 else "reasons.at_rows", file=file, rows=rows, reason=reason))
    return "; ".join(parts)


def _split(examples: list[list[Encoded]], options: Options) -> tuple[list[list[Encoded]], list[list[Encoded]]]:
    total, size = len(examples), options.val_size
    if size == AUTO:
        count = 0 if total < 40 else min(max(round(0.05 * total), 8), 200)
    else:
        count = max(1, round(size * total)) if 0 < size < 1 else int(size)
    if count >= total:
        raise UserError(Problem("validation_takes_all", "val_size", count=count, total=total))
    held = set(random.Random(options.dataset_seed).sample(range(total), count))
    return [example for at, example in enumerate(examples) if at not in held], [examples[at] for at in sorted(held)]
