"""Make a trial of `tuneboard auto` end in time, with a schedule that completes, and measure its pace."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from statistics import fmean
from typing import Any

import numpy as np
import torch
from transformers import TrainerCallback, TrainerControl, TrainerState, TrainingArguments

from core.config.options import Options
from core.config.sweep_space import BITS_PER_BYTE
from core.data.examples import Conversation, RawText
from core.data.prepare import PreparedData
from core.launch.job import Job
from core.launch.outcome import Outcome
from core.model.classifier_settings import ClassifierSettings
from core.model.label_head import label_head_of
from core.problems import Problem, UserError
from core.runs.folder import RunFolder
from core.runs.record import State
from core.runs.workspace import Workspace
from core.sweeps.auto.costs import reserve_for_test, validation_seconds
from core.sweeps.auto.setup import Pace, Setup
from core.sweeps.auto.status import OUT_OF_TIME, AutoStatus
from core.sweeps.folder import find_sweep
from core.train.parallel.ranks import Ranks

_WINDOW_STEPS = 30
_WARM_STEPS = 3  # The first steps are slow, so they count only while there are no others.
_TOLERANCE = 0.03  # of the steps that are left. A smaller change of the estimate leaves the schedule as it is.
_SAVED_BYTES_PER_SECOND = 100e6
_ENDING_SECONDS = 2
_TRAINING_PHASES = ("training", "validating", "saving")
_NO_LIMIT = 1e9  # seconds, for a trial that is resumed by itself after auto has ended
_STARTUP_SHARE = 0.6  # of a trial's time, within which it must have begun to train


@dataclass(frozen=True)
class TimedTrial:
    """A run that is a trial of auto."""

    setup: Setup
    deadline: float  # as `time.time` counts, for the trial and its test
    is_needed: bool  # No trial has finished yet, so this one must give a model however late.
    repeats: RunFolder | None  # the trial that it is the refit of

    @staticmethod
    def of(run: RunFolder) -> "TimedTrial | None":
        record = run.read_record()
        sweep = find_sweep(Workspace.of(record), record.sweep["id"]) if record.sweep else None
        status = sweep.status() if sweep else None
        if not (record.sweep and isinstance(status, AutoStatus)):
            return None
        plan = status.plan_of(status.trials[record.sweep["trial"] - 1])
        return TimedTrial(
            status.setup,
            deadline=time.time() + (_NO_LIMIT if status.is_decided else plan.ends_at - status.spent),
            is_needed=not any(trial.state == State.FINISHED for trial in status.trials),
            repeats=status.trials[plan.refits - 1].run if plan.refits else None,
        )


def watch_startup(job: Job, trial: TimedTrial) -> None:
    """Fail a trial whose download or loading outlasts its time, unless it is needed or has trained before."""

    def check() -> None:
        record = job.run.read_record() if job.run.is_run() else None
        if record and record.state == State.RUNNING and record.phase not in _TRAINING_PHASES:
            job.exit(Outcome.failed(UserError(Problem(OUT_OF_TIME, "model_name_or_path")), job.rank))

    record = job.run.read_record()
    if not (trial.is_needed or record.is_in_process or record.pace):
        timer = threading.Timer(_STARTUP_SHARE * (trial.deadline - time.time()), check)
        timer.daemon = True
        timer.start()


class DeadlineCallback(TrainerCallback):
    """After each step, moves the last step to where the time allows, and fits the rest of the schedule before it.

    It comes before the other callbacks, which read `max_steps` and the metric that it adds.
    """

    def __init__(self, job: Job, ranks: Ranks, options: Options, trial: TimedTrial, data: PreparedData) -> None:
        self._job = job
        self._ranks = ranks
        self._options = options
        self._trial = trial
        self._validation_rows = len(data.validation)
        self._bits_per_byte = _bits_per_byte_factor(data) if trial.setup.measure == BITS_PER_BYTE else None
        self._step_seconds: deque[float] = deque(maxlen=_WINDOW_STEPS)
        self._steps_here = 0
        self._save_seconds = 0.0
        self._last_event = 0.0
        self._pace: Pace

    def on_train_begin(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **parts: Any
    ) -> None:
        record = self._job.run.read_record()
        assert record.started_at and isinstance(self._options.learning_rate, float)
        self._pace = Pace(
            measure=self._trial.setup.measure,
            startup_seconds=time.time() - datetime.fromisoformat(record.started_at).timestamp(),
            row_seconds=0,
            rows_per_step=self._options.global_batch_size,
            planned_steps=state.max_steps,
            steps=state.max_steps,
            schedule=[(0, 0), (state.max_steps, state.max_steps)],
            learning_rate=self._options.learning_rate,
            epochs=self._options.num_train_epochs,
        )
        if record.pace and state.global_step:
            self._pace = Pace.from_json(record.pace)
            state.max_steps = max(self._pace.steps, state.global_step)
        scheduler = getattr(parts["lr_scheduler"], "scheduler", parts["lr_scheduler"])  # DeepSpeed's is wrapped.
        if hasattr(scheduler, "lr_lambdas"):
            scheduler.lr_lambdas = [*map(self._on_schedule, scheduler.lr_lambdas)]
        trained_bytes = sum(weight.nbytes for weight in parts["model"].parameters() if weight.requires_grad)
        self._save_seconds = 3 * trained_bytes / _SAVED_BYTES_PER_SECOND  # The optimizer has two moments.
        if self._trial.repeats and self._options.stage_spec.dataset_type.has_classes:
            head = label_head_of(parts["model"])
            calibration = ClassifierSettings.read(self._trial.repeats.path).calibration
            head.settings = replace(head.settings, calibration=calibration)
        self._last_event = time.monotonic()

    def on_step_end(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        self._steps_here += 1
        if self._steps_here == _WARM_STEPS:
            self._step_seconds.clear()
        self._step_seconds.append(self._lap())
        self._pace = replace(self._pace, row_seconds=fmean(self._step_seconds) / self._pace.rows_per_step)
        if state.global_step >= state.max_steps:  # transformers has already decided that this step is the last.
            return
        last_step = torch.tensor(self._last_step(state))
        self._ranks.broadcast(last_step)
        if int(last_step) != state.max_steps:
            self._end_at(int(last_step), state)
        elif self._steps_here == _WARM_STEPS:
            self._store()

    def on_log(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, logs: dict[str, Any], **_: Any
    ) -> None:
        if "eval_runtime" not in logs:
            return
        if self._bits_per_byte:
            logs[BITS_PER_BYTE] = logs["eval_loss"] * self._bits_per_byte
        row_seconds = logs["eval_runtime"] / self._validation_rows
        other_seconds = self._pace.other_seconds + self._lap()
        self._pace = replace(self._pace, validation_row_seconds=row_seconds, other_seconds=other_seconds)
        self._store()

    def on_save(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        self._save_seconds = self._lap()
        self._pace = replace(self._pace, other_seconds=self._pace.other_seconds + self._save_seconds)
        self._store()

    def _last_step(self, state: TrainerState) -> int:
        """The step at which training must end. It is at least the next one, which then validates and saves."""
        setup, pace, step = self._trial.setup, self._pace, state.global_step
        pause = self._save_seconds + (validation_seconds(setup, pace) if self._validation_rows else 0)
        ending = pause + self._save_seconds + _ENDING_SECONDS + reserve_for_test(setup, pace)
        step_seconds = fmean(self._step_seconds) + pause / max(state.eval_steps, 1)
        seconds = self._trial.deadline - time.time()
        affordable = int((seconds - ending) / step_seconds)
        if self._steps_here < _WARM_STEPS:  # These steps say little, so only a lack of time for them ends the run.
            affordable = affordable if seconds < _WARM_STEPS * step_seconds else state.max_steps - step
        last_step = min(step + max(affordable, 1), pace.planned_steps)
        is_near = abs(last_step - state.max_steps) <= _TOLERANCE * (state.max_steps - step)
        return state.max_steps if is_near and last_step < pace.planned_steps else last_step

    def _end_at(self, last_step: int, state: TrainerState) -> None:
        step = state.global_step
        past = [point for point in self._pace.schedule if point[0] < step][:1]
        schedule = [*past, (step, self._position(step)), (last_step, self._pace.planned_steps)]
        self._pace = replace(self._pace, steps=last_step, schedule=schedule)
        state.max_steps = last_step
        self._store()

    def _position(self, step: int) -> float:
        """The planned step whose learning rate this step has."""
        steps, positions = zip(*self._pace.schedule, strict=True)
        return float(np.interp(step, steps, positions))

    def _on_schedule(self, factor_at: Callable[[float], float]) -> Callable[[int], float]:
        return lambda step: factor_at(self._position(step))

    def _lap(self) -> float:
        """The seconds since the last step, validation or save ended."""
        before, self._last_event = self._last_event, time.monotonic()
        return self._last_event - before

    def _store(self) -> None:
        if self._pace.row_seconds:
            self._job.run.update(pace=self._pace.as_json(), total_steps=self._pace.steps)


def _bits_per_byte_factor(data: PreparedData) -> float | None:
    """What turns the validation loss, in nats for each of this tokenizer's tokens, into bits for each byte of text."""
    tokens = size = 0
    for index in data.validation.tolist():
        trained = sum(sequence.trained_tokens for sequence in data.examples.sequences_of(index))
        example = data.examples.text_of(index)
        tokens += trained
        if isinstance(example, Conversation):
            answers = (message for message in example.messages if message["role"] == "assistant")
            parts = (str(part) for answer in answers for key, part in answer.items() if key != "role")
            size += len("".join(parts).encode(errors="replace"))
        else:
            size += len(example.answer.encode(errors="replace")) if isinstance(example, RawText) else trained
    return tokens / size / math.log(2) if size else None
