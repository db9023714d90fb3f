"""The plan of a run before Start: its steps, its learning rate, its memory and its time. It needs no tokenizer."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from core.config.declaration import AUTO
from core.config.families import family_of
from core.config.options import Options
from core.data.answer_kinds import Kind
from core.data.cutoff import block_size_for, cutoff_for
from core.data.held_out.split import wanted_count
from core.data.task import Task
from core.guidance.duration import Duration, Work, estimate_duration
from core.hardware import Machine
from core.model.forecast import Forecast, forecast, known_config, tokens_in
from core.model.memory import ModelShape
from core.model.schedule import auto_learning_rate, total_steps
from core.model.stage_defaults import TrainingRows, with_stage_defaults
from core.runs.record import RunRecord
from core.runs.teacher import known_teacher_config


@dataclass(frozen=True)
class DataSize:
    rows: int | None = None  # None if they have not been counted, as on the Hub
    sizes: Sequence[int] = ()  # of some examples, in bytes of text
    is_plain_text: bool = False
    task: Task | None = None


@dataclass(frozen=True)
class Outlook:
    """What is not known is None."""

    options: Options  # with the stage's own defaults
    steps: int | None
    learning_rate: float | None
    memory: Forecast | None
    duration: Duration | None


def outlook(options: Options, data: DataSize, machine: Machine, records: Sequence[RunRecord] = ()) -> Outlook:
    """Plan a run of these options.

    `options` must be located. `records` are the workspace's runs, newest first, which have measured its speed.
    """
    config = known_config(options)
    shape = ModelShape.of(config)
    kind, are_facts = (data.task.kind, data.task.teaches_facts) if data.task else (Kind.FREE_TEXT, False)
    rows = _training_rows(options, data.rows, are_facts)
    options = with_stage_defaults(options, config, TrainingRows(rows, kind, are_facts) if rows else None)
    automatic_rate = auto_learning_rate(options, shape) if shape else None
    rate = automatic_rate if options.learning_rate == AUTO else options.learning_rate
    teacher = known_teacher_config(options)
    memory = forecast(options, machine, [*data.sizes], data.is_plain_text, teacher, _trains_eos(options, records))

    row_tokens = _mean_tokens(options, data, records)
    items = _items(options, rows, row_tokens, data.is_plain_text) if rows and row_tokens else None
    steps = total_steps(options, items) if items else options.max_steps
    duration = None
    # Generating, reading images and another machine's speed are not modelled.
    if steps and shape and memory and row_tokens and not (options.is_online or options.slurm or _takes_images(options)):
        item_tokens = row_tokens * rows / items if rows and items else row_tokens
        tokens = steps * min(options.global_batch_size, items or math.inf) * item_tokens
        work = Work(steps, tokens, memory.plan.checkpointed_layers / shape.layers)
        duration = estimate_duration(options, shape, work, machine, records)
    return Outlook(options, steps, rate, memory, duration)


def _trains_eos(options: Options, records: Sequence[RunRecord]) -> bool:
    """Whether the run must train its EOS token's embedding. Only the weights tell, so an earlier run has to have."""
    warnings = (warning for one in records if one.model == options.model_name_or_path for warning in one.warnings)
    return options.stage_spec.learns_to_stop and any(warning["code"] == "end_token_trained" for warning in warnings)


def _training_rows(options: Options, rows: int | None, are_facts: bool) -> int | None:
    if not rows or options.interleave_probs:  # Weights repeat or leave out rows by each dataset's own count.
        return None
    return max(rows - (0 if options.eval_dataset else wanted_count(options.val_size, rows, are_facts)), 1)


def _mean_tokens(options: Options, data: DataSize, records: Sequence[RunRecord]) -> float | None:
    """The tokens in a row: as an earlier run of this model counted them in these files, or else from their bytes."""
    if not data.sizes:
        return None
    for record in records:
        is_same = (record.model, record.stage) == (options.model_name_or_path, options.stage)
        counts = record.data or {}
        if is_same and record.dataset == options.dataset and counts.get("examples") == data.rows and "tokens" in counts:
            return float(counts["tokens"] / counts["examples"])
    return fmean(tokens_in(size, options) for size in data.sizes)


def _items(options: Options, rows: int, row_tokens: float, is_plain_text: bool) -> int:
    """What a batch counts: rows; or packs; or the blocks that long plain text is split into."""
    block_size = block_size_for(options, cutoff_for(options, None))
    blocks = math.ceil(rows * row_tokens / block_size)
    if options.packs:
        return blocks
    return max(rows, blocks) if is_plain_text else rows


def _takes_images(options: Options) -> bool:
    return family_of(known_config(options)).takes_images
