"""What the audit says of model-made and pinned rows: how many there are, and what they do to the split."""

from collections.abc import Iterator

import numpy as np

from core.config.declaration import AUTO
from core.config.options import Options
from core.config.public_options import public_name
from core.data.audit.findings import Finding, rows_finding
from core.data.excerpts import first_few
from core.data.held_out.split import AUTO_LEAST, FEWEST_TO_SPLIT
from core.data.prepare import PreparedData
from core.locale import phrase
from core.problems import Choice, Problem


def mark_findings(data: PreparedData, options: Options) -> Iterator[Finding]:
    examples = data.examples
    marks = examples.marks
    if teachers := marks.teachers(data.train):
        counts = {"count": f"{sum(teachers.values()):,}", "total": f"{len(np.unique(data.train)):,}"}
        named = first_few([f"{public_name(name)} ({count:,})" for name, count in teachers.items()])
        yield Finding(Problem("made_rows", "dataset", **counts, teachers=named))
    if made := int(marks.is_made[data.validation].sum()):
        are_reworded = marks.has_fact[data.validation].all() and not options.eval_dataset
        code = "validation_is_reworded" if are_reworded else "validation_is_made"
        yield Finding(Problem(code, "eval_dataset", count=f"{made:,}"))

    count = examples.starts[len(options.dataset)]
    own = np.arange(count, examples.starts[-1])
    left_out = np.setdiff1d(own, data.validation)
    has_real_rows = not marks.is_made[:count].all()
    for code, option, indices in (
        ("moved_left_out", "eval_dataset", np.intersect1d(left_out, data.moved)),
        ("sources_left_out", "eval_dataset", np.intersect1d(left_out, data.sources)),
        ("marked_left_out", "eval_dataset", np.setdiff1d(left_out, np.union1d(data.seen, data.tested))),
        ("made_from_test", "dataset", data.tested[marks.is_made[data.tested] & has_real_rows]),
    ):
        if len(indices):
            yield rows_finding(examples, indices, code, option)


def shortage_by_marks(data: PreparedData, options: Options) -> Problem | None:
    """Why few or no examples are held out, if that is for want of real rows which no marked row claims."""
    pool = data.pool
    if not (pool and pool.marks.marks):
        return None
    held = len(data.validation)
    drawn_from = pool.marks.is_drawn_from
    real = int(drawn_from.sum())
    free = int((drawn_from & ~pool.claimed(data.tested)).sum())
    wanted = pool.expected_count(options.val_size)
    if options.val_size == AUTO and not held and real < FEWEST_TO_SPLIT <= pool.marks.count:
        size = min(AUTO_LEAST, free, real // 2)
        choices = [Choice(phrase("data.choices.hold_out", count=size), (f"val_size={size}",))] if size else []
        return Problem("too_few_real_rows", "val_size", real=real, fewest=FEWEST_TO_SPLIT).asking(choices)
    if held < wanted and free < wanted and free < real:
        return Problem("real_rows_claimed", "val_size", held=held, wanted=wanted)
    return None
