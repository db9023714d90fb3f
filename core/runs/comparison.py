"""Runs side by side: the options in which they differ, and their scores."""

import json
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from core.config.jobs import EVALUATE
from core.config.options import OPTIONS
from core.config.stages import LOSS_OPTIONS
from core.files import digest
from core.problems import UserError
from core.runs import log
from core.runs.best import value_at_result
from core.runs.folder import RunFolder
from core.runs.record import RunRecord, State
from core.runs.stored import stored_options
from core.runs.validations import validations_in

_UNIQUE_TO_A_RUN = ("run_name", "output_dir", "save_model_dir", "overwrite_output_dir")
_SCORES = ("loss", "eval_loss", "best_eval_loss", "reward", "eval_reward")
_CHANGE_THE_TOKENS = ("chat_template", "tokenizer_name_or_path", "block_size", "enable_thinking")


def differences(runs: list[RunFolder]) -> dict[str, list[Any]]:
    """For each option in which the runs differ, each run's value. It is None where the option does not apply."""
    used = [_used_values(run) for run in runs]
    columns = {key: [values.get(key) for values in used] for key in OPTIONS if key not in _UNIQUE_TO_A_RUN}
    return {key: values for key, values in columns.items() if any(value != values[0] for value in values)}


def _used_values(run: RunFolder) -> dict[str, Any]:
    with suppress(UserError):
        run.read_record().require_readable()
        values = stored_options(run).model_dump(mode="json") | {"model_name_or_path": run.read_record().model}
        return {key: value for key, value in values.items() if OPTIONS[key].applies(values)}
    return {}


def evaluation_of(run: RunFolder) -> RunRecord | None:
    """The newest finished evaluation of the run's final model."""
    records = (job.read_record() for job in run.jobs_of(EVALUATE))
    return next((job for job in records if job.state == State.FINISHED and not job.checkpoint), None)


def evaluation_scores(evaluations: list[RunRecord | None]) -> dict[str, list[float | None]]:
    """For each metric, each tuned model's score; None where it has none."""
    scores: list[dict[str, Any]] = [job.summary["measures"] if job and job.summary else {} for job in evaluations]
    # Wins are against each run's own rival, and by its own judge.
    names = dict.fromkeys(name for metrics in scores for name in metrics if name != "judge_wins")
    return {name: [_own_score(metrics[name]) if name in metrics else None for metrics in scores] for name in names}


def _own_score(score: dict[str, Any]) -> float:
    """The run's own value of a metric. It is under `model` where there is no base, as for a classifier."""
    return score["tuned" if "tuned" in score else "model"]["value"]


def training_scores(record: RunRecord) -> dict[str, float]:
    """A run's training and validation scores, of its result or else the latest; and its best validation loss."""
    trainer_log = RunFolder(record.path).trainer_log
    validations = validations_in(trainer_log)
    latest = log.latest(trainer_log) | (validations[-1] if validations else {})
    if losses := [event["eval_loss"] for event in validations if "eval_loss" in event]:
        latest["best_eval_loss"] = min(losses)
    found = latest | (record.summary if record.summary and record.state == State.FINISHED else {})
    return {key: value for key in _SCORES if (value := value_at_result(found, key)) is not None}


def have_comparable_losses(records: list[RunRecord]) -> bool:
    """Whether the runs that have begun validate on the same rows, in the same tokens, for the same objective."""
    begun = [record for record in records if "data" in record.fingerprints or record.was_rebuilt]
    return all(record.stage == begun[0].stage and _validate_alike(record, begun[0]) for record in begun[1:])


def _validate_alike(one: RunRecord, other: RunRecord) -> bool:
    runs = [RunFolder(record.path) for record in (one, other)]
    differing = differences(runs).keys()
    if not differing.isdisjoint(LOSS_OPTIONS):
        return False
    if one.fingerprints.get("data") and one.fingerprints["data"] == other.fingerprints.get("data"):
        return True
    with suppress(OSError, ValueError):
        rows, other_rows = (_rows_in(run.held_out_rows, run.held_out_rows.stat().st_mtime_ns) for run in runs)
        has_same_tokens = one.model == other.model or len({digest(run.path / "tokenizer.json") for run in runs}) == 1
        is_cut = any(record.data and record.data.get("truncated") for record in (one, other))
        decisive = (*_CHANGE_THE_TOKENS, "cutoff_len") if is_cut else _CHANGE_THE_TOKENS
        return rows == other_rows and has_same_tokens and differing.isdisjoint(decisive)
    return False


@lru_cache(64)
def _rows_in(held_out_rows: Path, _cache_key: int) -> int:
    """A hash of the rows' content, whichever file and order they came in."""
    rows = map(json.loads, held_out_rows.read_bytes().splitlines())
    return hash(tuple(sorted(json.dumps(row | {"file": None, "row": None}, sort_keys=True) for row in rows)))
