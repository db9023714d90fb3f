"""An audit as JSON, and its dropped rows as a spreadsheet."""

import math
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from core.config.options import Options
from core.data.audit.checks import Audit
from core.data.audit.dropped_file import write_dropped_rows
from core.data.columns.paths import as_names, top_column
from core.data.labels import LabelSet
from core.data.marks import mark_keys
from core.data.prepare import PreparedData
from core.data.rows import column_key
from core.data.tokens.classification import ANSWER
from core.data.tokens.encoded import Encoded

SAMPLES = 20
_BINS = 40


def counts(data: PreparedData, options: Options) -> dict[str, int]:
    """Totals of the training datasets before any validation split, and the sizes of the two sides of the split."""
    sets = data.examples.sets[: len(options.dataset)]
    return {
        "rows": sum(encoded.metadata["rows"] for encoded in sets),
        "examples": sum(len(encoded.index) for encoded in sets),
        "truncated": sum(len(encoded.with_flag("answers_cut")) for encoded in sets),
        "tokens": sum(int(encoded.index["tokens"].sum()) for encoded in sets),
        "trained_tokens": sum(int(encoded.index["trained"].sum()) for encoded in sets),
        "training": len(data.train),
        "validation": len(data.validation),
    }


def overview(data: PreparedData, audit: Audit, options: Options) -> dict[str, Any]:
    """The audit as JSON, without the lists that grow with the data."""
    return counts(data, options) | {
        "cutoff_len": data.cutoff,
        "model_made": data.examples.marks.teachers(data.train),
        "refusal": audit.refusal.as_json() if audit.refusal else None,
        "findings": [finding.problem.as_json() | {"examples": finding.examples} for finding in audit.findings],
        "files": list(_files(data)),
        "lengths": _lengths(data),
        **({"labels": _labels(data, data.labels)} if data.labels and not audit.refusal else {}),
    }


def full_report(data: PreparedData, audit: Audit, options: Options) -> dict[str, Any]:
    """What `tuneboard check --json` prints."""
    report = overview(data, audit, options)
    dropped = [row for encoded in data.examples.sets for row in encoded.dropped]
    first = range(min(SAMPLES, report["examples"]))
    return report | {
        "dropped": [{"file": row.file, "row": row.row, "reason": row.reason.english} for row in dropped],
        "warnings": [str(finding.problem) for finding in audit.findings],
        "samples": [_sample(data.examples.sequences_of(example)) for example in first],
    }


def write_dropped(data: PreparedData, path: Path) -> None:
    """Write the dropped rows as a spreadsheet, beneath the columns of the files that they come from."""
    columns: list[str] = []
    rows = []
    for encoded in data.examples.sets:
        dropped = list(encoded.dropped_with_cells())
        files = {row.file for row, _ in dropped}
        layouts = encoded.metadata["layouts"].items()
        columns += [column for file, layout in layouts if file in files for column in layout["columns"]]
        rows += dropped
    write_dropped_rows(path, columns, rows)


def _sample(sequences: list[Encoded]) -> dict[str, Any]:
    """An example's tokens and labels. Of several sequences it is the last, with the others under `earlier`."""
    *earlier, last = sequences
    sample: dict[str, Any] = {"input_ids": last.input_ids, "labels": last.labels}
    if any(weight != 1 for _, _, weight in last.spans):
        sample["weights"] = last.weights
    if last.metadata and ANSWER in last.metadata:  # A classifier's loss is on its labels, and on no token.
        sample = {"input_ids": last.input_ids, ANSWER: last.metadata[ANSWER]}
    if last.rejected:
        sample["rejected"] = _sample([last.rejected])
    elif last.is_desirable is not None:
        sample["good"] = last.is_desirable
    if earlier:
        sample["earlier"] = [_sample([sequence]) for sequence in earlier]
    return sample


def _files(data: PreparedData) -> Iterator[dict[str, Any]]:
    for dataset, encoded in zip(data.datasets, data.examples.sets, strict=True):
        for name, layout in encoded.metadata["layouts"].items():
            columns = {column_key(column): column for column in layout["columns"]}
            # Where answers are optional, the shape has a response column that the file may lack.
            keys = {
                role: [key for key in as_names(given) if top_column(key, [*columns]) in columns]
                for role, given in layout["shape"]["roles"].items()
            }
            roles = {role: ", ".join(columns.get(key, key) for key in found) for role, found in keys.items() if found}
            used = {top_column(key, [*columns]) for found in keys.values() for key in found}
            unused = [column for key, column in columns.items() if key not in used | mark_keys(columns)]
            joined = layout.get("joined", {})
            layouts = {
                "prompt_layout": joined.get("prompt"),
                "answer_layout": joined.get("response", joined.get("chosen")),
            }
            yield {
                "file": name,
                "option": dataset.option,
                "shape": layout["shape"]["kind"],
                "platform": layout.get("platform", ""),
                "columns": roles,
                "unused": unused,
                **{key: text for key, text in layouts.items() if text},
            }


def _labels(data: PreparedData, labels: LabelSet) -> dict[str, Any]:
    """A classifier's labels with their rows on each side of the split, the commonest first."""
    held_out = Counter(label for at in data.validation for label in labels.read(data.examples.answers[at]))
    trained = Counter(dict(zip(labels.names, labels.counts, strict=True)))
    rows = [{"label": name, "training": trained[name], "validation": held_out[name]} for name in trained | held_out]
    rows.sort(key=lambda row: -trained[str(row["label"])])
    return {"multi_label": labels.is_multi, "unlabelled": labels.unlabelled, "counts": rows}


def _lengths(data: PreparedData) -> dict[str, Any] | None:
    """A histogram of the examples' lengths in tokens, before truncation. The last bin takes in the far tail."""
    dropped = [length for encoded in data.examples.sets for length in encoded.metadata["dropped_lengths"]]
    lengths = np.concatenate([data.examples.column("length").astype(np.int64), np.array(dropped, np.int64)])
    if not len(lengths):
        return None
    longest = int(lengths.max())
    width = math.ceil(min(longest, 3 * data.cutoff) / _BINS)
    # Widen the bins until the cutoff lies on the edge of one.
    while longest > data.cutoff and data.cutoff % width and width < data.cutoff // 8:
        width += 1
    last_bin = min(_BINS - 1, 3 * data.cutoff // width)
    return {
        "shortest": int(lengths.min()),
        "median": int(np.median(lengths)),
        "longest": longest,
        "over_cutoff": int((lengths > data.cutoff).sum()),
        "bin_width": width,
        "bins": np.bincount(np.minimum((lengths - 1) // width, last_bin)).tolist(),
    }
