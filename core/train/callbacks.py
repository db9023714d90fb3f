"""The callbacks that keep a run safe: stopping on request, refusing non-finite numbers, and sealing checkpoints."""

import math
from collections.abc import Callable
from typing import Any

import torch
from transformers import TrainerCallback, TrainerControl, TrainerState, TrainingArguments

from core.launch.job import Job
from core.problems import Failure, Problem
from core.runs.checkpoints import checkpoint_at, whole_checkpoints
from core.train.log_callback import LogCallback
from core.train.stepping import EvaluationCut
from core.train.watching import Validations


class NothingLeft(Exception):
    """The checkpoint was of the run's last step. The stock loop would train one more."""


class FlowCallback(TrainerCallback):
    """Reports the phase, and turns a request to stop into a checkpoint of the step that it came in."""

    def __init__(self, job: Job, validate_first_step: bool, validations: Validations) -> None:
        self._job, self._validate_first_step, self._validations = job, validate_first_step, validations
        self._validated_batches = 0
        self.validate: Callable[[], object] | None = None  # the trainer's `evaluate`, if there is data for it

    def on_train_begin(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        step = state.global_step
        due = step in (state.max_steps, int(self._validate_first_step)) or step % state.eval_steps == 0
        if self.validate and due and step > self._validations.last_step:  # An abort skipped it.
            self.validate()
            control.should_save = False  # This step has its checkpoint.
        if step >= state.max_steps or self._validations.out_of_patience:
            raise NothingLeft
        self._job.phase("training")

    def on_step_begin(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        self._job.defer_stop()

    def on_step_end(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        if self.validate and self._validate_first_step and state.global_step == 1:
            control.should_evaluate = True
        if self._job.stop_requested:
            self._stop(control)
        if control.should_evaluate or control.should_save:
            self._job.phase("validating" if control.should_evaluate else "saving")

    def on_prediction_step(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, eval_dataloader: Any, **_: Any
    ) -> None:
        if self._job.stop_requested:
            self._stop(control)
            self._job.phase("saving")
            raise EvaluationCut
        self._validated_batches += 1
        self._job.phase("validating", self._validated_batches, len(eval_dataloader))

    def on_evaluate(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        self._validated_batches = 0
        self._job.phase("saving" if control.should_save else "training")

    def on_save(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        if self._job.stop_requested:
            control.should_training_stop = True
        elif not control.should_training_stop:
            self._job.phase("training")

    @staticmethod
    def _stop(control: TrainerControl) -> None:
        control.should_evaluate, control.should_save, control.should_training_stop = False, True, True


class FiniteCallback(TrainerCallback):
    """Ends the run at the first loss, gradient or weight that is not a number, before it can be saved as good."""

    def on_log(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, logs: dict[str, Any], **_: Any
    ) -> None:
        # With float16 the scaler expects some gradients to overflow, and skips those steps.
        watched = ("loss", "eval_loss") if args.fp16 else ("loss", "eval_loss", "grad_norm")
        if not all(math.isfinite(logs.get(key, 0.0)) for key in watched):
            raise self._failure(args, state)

    def on_save(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, model: torch.nn.Module, **_: Any
    ) -> None:
        if not all(weight.isfinite().all() for weight in model.parameters() if weight.requires_grad):
            raise self._failure(args, state)

    @staticmethod
    def _failure(args: TrainingArguments, state: TrainerState) -> Failure:
        return Failure(Problem("not_finite", "learning_rate", step=state.global_step, rate=f"{args.learning_rate:g}"))


class SealCallback(TrainerCallback):
    """Seals each checkpoint once the trainer has written it, and only then removes older ones, but not the best."""

    def __init__(self, job: Job, logger: LogCallback, keep: int, validations: Validations) -> None:
        self._job, self._logger, self._keep, self._validations = job, logger, keep, validations

    def on_save(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        self._logger.flush()
        checkpoint_at(self._job.run, state.global_step).seal(self._logger.carry())
        self._job.say("saved", step=state.global_step)
        *older, _newest = whole_checkpoints(self._job.run)
        others = [checkpoint for checkpoint in older if checkpoint.step != self._validations.kept_step]
        for old in others[: max(len(older) + 1 - self._keep, 0)]:
            old.remove()
