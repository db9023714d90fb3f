"""`LogCallback`: turns the trainer's events into the lines of `trainer_log.jsonl`."""

import math
import os
import re
import time
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from statistics import fmean
from typing import Any, NamedTuple

import psutil
from transformers import TrainerCallback, TrainerControl, TrainerState, TrainingArguments

from core.config.options import Options
from core.files import replace_file
from core.launch.job import Job
from core.model.device import Device
from core.model.memory import GIB
from core.runs import log
from core.runs.record import now
from core.train.callbacks.trackers import Tracker

# These are logged in any stage that reports them. A stage's record may name more, as `charts` and `eval_metrics`.
_TRAIN_METRICS = ("loss", "accuracy", "margin", "reward", "completion_length", "tied")
_EVAL_METRICS = re.compile(
    r"eval_(loss|bits_per_byte|reward|margin|exact_match|json_valid|(answer_)?accuracy|(m[ai]cro|field|call)_f1"
    r"|rouge_.|bleu|ended)"
)
_SPEED_WINDOW_STEPS = 20
_PRINT_EVERY_SECONDS = 2


class _StepCost(NamedTuple):
    seconds: float
    tokens: int


class LogCallback(TrainerCallback):
    """Logs each validation, and the mean of every `logging_steps` steps. The trainer itself reports every step.

    Every rank makes the lines, for its stop rules. Rank 0 writes them, from a thread.
    """

    def __init__(
        self, job: Job, device: Device, options: Options, saved_state: dict[str, Any], keeps_log_history: bool
    ) -> None:
        """`saved_state` is a checkpoint's `state_dict`. The user's callbacks may need `TrainerState.log_history`."""
        assert isinstance(options.logging_steps, int)
        self.line: dict[str, Any] = {}  # that the latest `on_log` made; empty if it made none
        self.log_next_step = False  # whatever `logging_steps` says
        self.trackers: list[Tracker] = []
        self._job = job
        self._device = device
        self._logging_steps = options.logging_steps
        self._keeps_log_history = keeps_log_history
        self._train_metrics = tuple(dict.fromkeys((*_TRAIN_METRICS, *options.stage_spec.charts)))
        self._stage_eval_metrics = options.stage_spec.eval_metrics
        # A copy of the log in fms-hf-tuning's format.
        self._fms_log = job.run.path / options.training_logs_filename if options.training_logs_filename else None
        if self._fms_log and job.is_main:
            replace_file(self._fms_log, b"".join(map(log.encode_for_fms, log.read_all(job.run.trainer_log))))
        self._unlogged_steps: list[dict[str, float]] = saved_state.get("unlogged", [])
        self._seconds_before_resume: float = saved_state.get("elapsed_seconds", 0.0)
        self._recent_steps: deque[_StepCost] = deque(maxlen=_SPEED_WINDOW_STEPS)
        self._began_at = self._step_began_at = self._printed_at = time.monotonic()
        self._tokens_before_step = 0
        self._validation_seconds = 0.0
        self._writer = ThreadPoolExecutor(max_workers=1)
        self._pending_writes: deque[Future[None]] = deque()

    def state_dict(self) -> dict[str, Any]:
        """What a resumed run needs in order to log as an unbroken one would."""
        return {"unlogged": self._unlogged_steps, "elapsed_seconds": self.elapsed_seconds()}

    def elapsed_seconds(self) -> float:
        return self._seconds_before_resume + time.monotonic() - self._began_at

    def flush(self) -> None:
        """Wait for the lines to be written, and raise what their writing raised."""
        while self._pending_writes:
            self._pending_writes.popleft().result()

    def on_train_begin(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        self._began_at = time.monotonic()

    def on_step_begin(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        self._step_began_at = time.monotonic()
        self._tokens_before_step = state.num_input_tokens_seen

    def on_step_end(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        seconds = time.monotonic() - self._step_began_at
        self._recent_steps.append(_StepCost(seconds, state.num_input_tokens_seen - self._tokens_before_step))

    def on_log(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, logs: dict[str, Any], **_: Any
    ) -> None:
        if not self._keeps_log_history:  # It would grow by an entry a step, and be saved with every checkpoint.
            state.log_history.clear()
        self.line = {}
        if log.is_validation(logs):
            self._log_validation(state, logs)
        elif "loss" in logs:
            self._unlogged_steps.append({key: logs[key] for key in self._train_metrics if key in logs})
            is_last = state.global_step == state.max_steps
            if state.global_step % self._logging_steps == 0 or is_last or self.log_next_step:
                self._log_steps(state, logs)

    def _log_validation(self, state: TrainerState, logs: dict[str, Any]) -> None:
        self._validation_seconds = logs["eval_runtime"]
        keys = [key for key in logs if _EVAL_METRICS.fullmatch(key) or key in self._stage_eval_metrics]
        self._emit(state, {key: logs[key] for key in keys})
        self._job.log_message("validated" if "eval_loss" in logs else "rewarded", step=state.global_step, **logs)

    def _log_steps(self, state: TrainerState, logs: dict[str, Any]) -> None:
        """Log the mean of the steps since the last line, with the latest learning rate and gradient norm."""
        series = {key: [step[key] for step in self._unlogged_steps if key in step] for key in self._train_metrics}
        means = {key: fmean(values) for key, values in series.items() if values}
        self._unlogged_steps = []
        self.log_next_step = False
        self._emit(state, means | {key: logs.get(key) for key in ("learning_rate", "grad_norm")})
        if time.monotonic() - self._printed_at > _PRINT_EVERY_SECONDS:
            message = "step_reward" if "reward" in means else "step"
            self._job.log_message(message, step=state.global_step, total=state.max_steps, **means)
            self._printed_at = time.monotonic()

    def _emit(self, state: TrainerState, metrics: dict[str, Any]) -> None:
        """Make a line of the metrics, and hand it to the writer and the trackers."""
        self.line = {key: value for key, value in self._event(state, metrics).items() if _is_loggable(value)}
        while self._pending_writes and self._pending_writes[0].done():
            self._pending_writes.popleft().result()
        if self._job.is_main:
            self._pending_writes.append(self._writer.submit(self._append, self.line))
        for tracker in self.trackers:
            tracker.log(state.global_step, self.line)

    def _event(self, state: TrainerState, metrics: dict[str, Any]) -> log.Event:
        elapsed = self.elapsed_seconds()
        seconds = sum(step.seconds for step in self._recent_steps)
        tokens = sum(step.tokens for step in self._recent_steps)
        steps_left = state.max_steps - state.global_step
        validations_left = math.ceil(steps_left / state.eval_steps) if self._validation_seconds else 0
        seconds_per_step = seconds / max(len(self._recent_steps), 1)
        remaining = steps_left * seconds_per_step + validations_left * self._validation_seconds
        vram = self._device.peak_memory() if os.environ.get("RECORD_VRAM") == "1" else {}
        return {
            "current_steps": state.global_step,
            "total_steps": state.max_steps,
            "percentage": round(100 * state.global_step / state.max_steps, 2),
            "elapsed_time": log.format_duration(elapsed),
            "remaining_time": log.format_duration(remaining),
            **metrics,
            "epoch": round(state.epoch, 4),
            "throughput": round(tokens / seconds, 1) if seconds else None,
            "total_tokens": state.num_input_tokens_seen,
            "ram": round(psutil.Process().memory_info().rss / GIB, 2),
            **vram,
            "elapsed_seconds": round(elapsed, 2),
            "timestamp": now(),
        }

    def _append(self, event: log.Event) -> None:
        with self._job.run.trainer_log.open("ab") as file:
            file.write(log.encode(event))
        if self._fms_log:
            with self._fms_log.open("ab") as file:
                file.write(log.encode_for_fms(event))


def _is_loggable(value: object) -> bool:
    """JSON has no NaN or infinity."""
    return value is not None and (not isinstance(value, float) or math.isfinite(value))
