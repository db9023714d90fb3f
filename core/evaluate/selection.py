"""Count an evaluation's rows on which its weights were chosen, and which therefore flatter them."""

import numpy as np

from core.data.cache import encode_set
from core.data.held_out.stored import HeldOutSource
from core.data.prepare import Examples
from core.data.tokens.encode import Encoder
from core.evaluate.rows import EvaluationRows
from core.runs.best import best_validation, default_step
from core.runs.model_ref import ModelRef


def selection_rows(model_ref: ModelRef, encoder: Encoder, rows: EvaluationRows, are_held_out: bool) -> int:
    """How many of the rows have a prompt of the run's validation data, if that chose these weights; else 0."""
    run = model_ref.run
    if not (run and _was_chosen(model_ref)):
        return 0
    if are_held_out and not run.test_rows.exists():
        return len(rows.indices)
    if not (run.held_out_rows.exists() and run.held_out_rows.stat().st_size):
        return 0
    options = model_ref.options
    source = HeldOutSource(run.held_out_rows, options)
    encoded = encode_set(source, encoder.for_evaluation(), options, int(options.cutoff_len), lambda *_: None)
    return int(np.isin(rows.examples.column("prompt")[rows.indices], Examples([encoded]).column("prompt")).sum())


def _was_chosen(model_ref: ModelRef) -> bool:
    """Whether they are of the best validation and not simply the last, or of a sweep's trial."""
    assert model_ref.run
    record = model_ref.run.read_record()
    summary = record.summary or {}
    step = model_ref.step or default_step(model_ref.run)
    if step and step == record.chosen_step:
        return True
    best = best_validation(model_ref.run)
    if best:
        return bool(record.sweep) or step == best["step"] != best["last_step"]
    return bool(record.sweep) or step == summary.get("best_eval_step", 0) != summary.get("steps")
