"""Follow a run's validations, to keep its best checkpoint, to choose its result, and for early stopping."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from transformers import TrainerCallback, TrainerControl, TrainerState, TrainingArguments

from core.config.declaration import AUTO
from core.config.options import Options
from core.launch.job import Job
from core.runs import log
from core.runs.best import BestValidation
from core.runs.measure import leading_metric
from core.train.significance import is_clear_gain
from core.train.validation import Validator


class ValidationHistory(TrainerCallback):
    """Saves at each new best validation, and stops the run when patience runs out.

    It reads the earlier validations from the run folder, so that a resumed run decides as an unbroken one would.
    """

    def __init__(self, job: Job, options: Options) -> None:
        self.validator: Validator | None = None  # `connect_callbacks` sets it.
        self.extra_step = 0  # the latest step that was saved only because it may become the result
        self._job = job
        self._options = options
        self._is_automatic = options.load_best_model_at_end == AUTO
        events = filter(log.is_validation, log.read_all(job.run.trainer_log))
        self._metrics = {event["current_steps"]: event for event in events}
        self._rows = {event["current_steps"]: event for event in log.read_all(job.run.validations)}

    @property
    def last_step(self) -> int:
        """The step of the latest validation, or 0."""
        return max(self._metrics, default=0)

    @property
    def best_step(self) -> int | None:
        """The step with the best validation, if its checkpoint is to be kept."""
        # After one step the model is still the base model, which is not worth a checkpoint.
        if self._is_automatic:
            return min(self._metrics.keys() - {1}, key=self._rank_by(self._metric()), default=None)
        step = min(self._metrics, key=self._rank_by(self._metric()), default=None)
        is_worth_keeping = self._options.keep_best_checkpoint is True and step != 1
        return step if is_worth_keeping or self._options.load_best_model_at_end else None

    def best(self) -> BestValidation | None:
        """The best validation, and whether it would be the result if the run ended now."""
        step, last_step = self.best_step, self.last_step
        if step is None:
            return None
        metric = self._metric()
        value, last_value = self._metrics[step].get(metric), self._metrics[last_step].get(metric)
        if value is None or last_value is None or not math.isfinite(value + last_value):
            return None
        is_better = self._is_automatic and value != last_value
        is_clear = is_better and self._is_clearly_better(step, metric)
        return BestValidation(
            metric=metric,
            step=step,
            value=value,
            last_step=last_step,
            last_value=last_value,
            is_result=is_clear or self._options.load_best_model_at_end is True,
            is_noise=is_better and not is_clear,
        )

    @property
    def out_of_patience(self) -> bool:
        """Whether `early_stopping_steps` validations in a row have failed to improve on the best."""
        metric = f"eval_{self._options.metric}"
        margin = self._options.early_stopping_threshold
        best = best_loss = math.inf
        since_best = 0
        for event in self._metrics.values():
            score, loss = -_sign(metric) * event.get(metric, math.nan), log.validation_score(event)
            # An accuracy on few rows moves in jumps. While it stays level, the loss tells of progress.
            if score < best - margin or (score == best and loss < best_loss - margin):
                best, best_loss = score, loss
                since_best = 0
            else:
                since_best += 1
        return since_best >= (self._options.early_stopping_steps or math.inf)

    def on_evaluate(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, metrics: dict[str, float], **_: Any
    ) -> None:
        step = state.global_step
        self._metrics[step] = dict(metrics)
        if self._is_automatic:
            self._keep_rows(step)
        if self.best_step == step:
            if self._is_automatic and not (control.should_save or self._options.keep_best_checkpoint):
                self.extra_step = step
            control.should_save = True
        if self.out_of_patience and step < state.max_steps:
            control.should_save = control.should_training_stop = True

    def _metric(self) -> str:
        """The task's own metric. An explicit `load_best_model_at_end` goes by the loss or reward, as elsewhere."""
        if not self._is_automatic:
            return f"eval_{self._options.metric}"
        return leading_metric(self._options.result_metrics, [one for step, one in self._metrics.items() if step != 1])

    def _rank_by(self, metric: str) -> Callable[[int], tuple[float, float, int]]:
        """A key by which the best step sorts first. The loss settles a tie."""

        def rank(step: int) -> tuple[float, float, int]:
            event = self._metrics[step]
            score = -_sign(metric) * event.get(metric, math.nan)
            return math.inf if math.isnan(score) else score, log.validation_score(event), step

        return rank

    def _keep_rows(self, step: int) -> None:
        assert self.validator
        names = self._options.result_metrics
        rows = {name: values for name, values in self.validator.row_scores.items() if name in names}
        if not all(np.isfinite(values).all() for values in rows.values()):
            return
        rounded = {name: [float(f"{value:.5g}") for value in values] for name, values in rows.items()}
        self._rows[step] = {"current_steps": step, **rounded}
        if self._job.is_main:
            with self._job.run.validations.open("ab") as file:
                file.write(log.encode(self._rows[step]))

    def _is_clearly_better(self, step: int, metric: str) -> bool:
        scored = [one for one in self._metrics if one != 1 and metric in self._rows.get(one, {})]
        if step not in scored or self.last_step not in scored:
            return False
        rows = np.array([self._rows[one][metric] for one in scored])
        return is_clear_gain(_sign(metric) * (rows - rows[scored.index(self.last_step)]), scored.index(step))


def _sign(metric: str) -> int:
    """1 if higher is better."""
    return -1 if metric == "eval_loss" else 1
