"""What a sweep varies: for each option, a list of values or a range."""

import math
import re
from dataclasses import dataclass
from typing import Any

from core.config.declaration import AUTO
from core.config.options import OPTIONS, Options
from core.config.search import nearest_key
from core.config.stages import LOSS_OPTIONS
from core.problems import Problem, UserError

_NUMBER = r"[-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?"
_RANGE = re.compile(rf"({_NUMBER})\s*\.\.\s*({_NUMBER})(?:\s+(log|linear))?", re.IGNORECASE)
BITS_PER_BYTE = "eval_bits_per_byte"  # the loss on each byte of text, which does not depend on the tokenizer
LOWER_IS_BETTER = ("eval_loss", BITS_PER_BYTE)
_DEFAULT_TRIALS = 12
_MAX_TRIALS = 1000
_NOT_SWEEPABLE = ("trust_remote_code", "run_name", "output_dir", "save_model_dir", "overwrite_output_dir")
# With these, one trial's loss does not mean what another's does.
_CHANGE_THE_LOSS = (
    "stage", *LOSS_OPTIONS, "model_name_or_path", "tokenizer_name_or_path", "cutoff_len", "block_size", "long_examples",
    "enable_thinking", "temperature", "max_completion_length",
)  # fmt: skip


@dataclass(frozen=True)
class Range:
    low: float
    high: float
    log: bool
    integers: bool


Space = dict[str, Range | list[Any]]


def space_of(options: Options) -> Space:
    """Parse the option `sweep`."""
    return {key: _parse_axis(key, given) for key, given in options.sweep.items()}


def _parse_axis(key: str, given: list[str | None] | str) -> Range | list[Any]:
    if key not in OPTIONS:
        nearest = nearest_key(key, OPTIONS, cutoff=0)
        raise UserError(Problem("unknown_key_near", "sweep", key=key, nearest=nearest))
    option = OPTIONS[key]
    if key in _NOT_SWEEPABLE or option.metadata.group == "sweep":
        raise UserError(Problem("cannot_be_swept", "sweep", key=key))
    if isinstance(given, list) and given:
        return [*dict.fromkeys(given)]
    is_numeric = option.takes(int) or option.takes(float)
    parsed = _parse_range(str(given), integers=not option.takes(float)) if is_numeric else None
    if not parsed:
        raise UserError(Problem("bad_sweep_values", "sweep", key=key, values=given))
    return parsed


def _parse_range(typed: str, integers: bool) -> Range | None:
    """Parse `low..high [log|linear]`; None if it is not a valid range. One that spans a factor of ten is log."""
    match = _RANGE.fullmatch(typed.strip())
    if not match:
        return None
    low, high = float(match[1]), float(match[2])
    scale = match[3]
    log = scale.lower() == "log" if scale else 0 < 10 * low <= high
    if not low < high < math.inf or (log and low <= 0):
        return None
    if not integers:
        return Range(low, high, log, integers=False)
    return Range(int(low), int(high), log, integers=True) if low.is_integer() and high.is_integer() else None


def boundary_values(space: Space) -> dict[str, list[Any]]:
    """The values to check before any trial runs."""
    return {key: [axis.low, axis.high] if isinstance(axis, Range) else axis for key, axis in space.items()}


def trial_count(options: Options, space: Space) -> int:
    if any(isinstance(axis, Range) for axis in space.values()):
        return _DEFAULT_TRIALS if options.sweep_trials == AUTO else options.sweep_trials
    combinations = math.prod(map(len, boundary_values(space).values()))
    return min(combinations, _MAX_TRIALS if options.sweep_trials == AUTO else options.sweep_trials)


def sweep_metric(options: Options) -> str:
    """The metric that ranks the trials."""
    if options.sweep_measure == AUTO:
        return f"eval_{options.metric}"
    if options.sweep_measure not in options.stage_spec.eval_metrics:
        raise UserError(
            Problem("measure_not_of_stage", "sweep_measure", measure=options.sweep_measure, stage=options.stage)
        )
    return options.sweep_measure


def needs_answers(measure: str, options: Options) -> bool:
    """Whether the metric is computed from generated answers, so that trials need `predict_with_generate`."""
    return options.applies("predict_with_generate") and measure not in LOWER_IS_BETTER


def comparability_warnings(options: Options, measure: str) -> list[Problem]:
    """A warning if the sweep varies an option that changes what the metric means, or the rows that it is taken on."""
    keys: list[str] = []
    if measure in ("eval_loss", "eval_margin"):
        keys += _CHANGE_THE_LOSS
    keys.append("eval_dataset")
    if not options.eval_dataset:
        keys += ["dataset", "val_size", "dataset_seed", "max_samples"]
    varied = [key for key in keys if key in options.sweep]
    return [Problem("scores_incomparable", "sweep", keys=", ".join(varied), measure=measure)] if varied else []
