"""Finish each checkpoint once the trainer has written it, and remove older ones."""

from collections.abc import Callable
from typing import Any

from torch import nn
from transformers import TrainerCallback, TrainerControl, TrainerState, TrainingArguments

from core.inference.trained_outputs import TrainedOutputs
from core.launch.job import Job
from core.model import vllm_adapter
from core.runs.checkpoints import checkpoint_at, complete_checkpoints
from core.runs.folder import RunFolder
from core.train.callbacks.log import LogCallback
from core.train.callbacks.rules import RuleCallback
from core.train.callbacks.validation import ValidationHistory
from core.train.parallel.ranks import Ranks


class CheckpointCallback(TrainerCallback):
    """Marks each checkpoint as complete, with the callbacks' state. Only then removes older ones, but not the best."""

    def __init__(
        self,
        job: Job,
        ranks: Ranks,
        save_total_limit: int,
        log: LogCallback,
        rules: RuleCallback,
        validations: ValidationHistory,
    ) -> None:
        self.measure_outputs: Callable[[], TrainedOutputs | None] = lambda: None  # `connect_callbacks` sets it.
        self._job = job
        self._ranks = ranks
        self._save_total_limit = save_total_limit
        self._log = log
        self._rules = rules
        self._validations = validations

    def on_save(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        self._ranks.barrier()  # Every rank writes files of its own.
        if not self._job.is_main:
            return
        self._log.flush()
        progress = self._log.state_dict() | self._rules.state_dict()
        progress["best"] = self._validations.best()
        progress["outputs"] = self.measure_outputs()
        progress["is_extra"] = self._validations.extra_step == state.global_step
        checkpoint_at(self._job.run, state.global_step).seal(progress)
        self._job.log_message("saved", step=state.global_step)
        self._remove_old_checkpoints()

    def _remove_old_checkpoints(self) -> None:
        remove_extra_checkpoints(self._job.run, keep=self._validations.best_step)
        checkpoints = [one for one in complete_checkpoints(self._job.run) if not one.progress().get("is_extra")]
        excess = max(len(checkpoints) - self._save_total_limit, 0)
        kept = (self._validations.best_step, self._job.run.read_record().chosen_step)
        removable = [checkpoint for checkpoint in checkpoints[:-1] if checkpoint.step not in kept]
        for checkpoint in removable[:excess]:
            checkpoint.remove()


def remove_extra_checkpoints(run: RunFolder, keep: int | None) -> None:
    """Remove those that were saved outside `save_steps` in case they became the result. The newest stays."""
    for checkpoint in complete_checkpoints(run)[:-1]:
        if checkpoint.step not in (keep, run.read_record().chosen_step) and checkpoint.progress().get("is_extra"):
            checkpoint.remove()


class VllmAdapterCallback(TrainerCallback):
    """Rewrites each checkpoint's adapter as vLLM takes it. It must come before `CheckpointCallback`."""

    def __init__(self, job: Job, ranks: Ranks, model: nn.Module, new_tokens: list[int]) -> None:
        self._job = job
        self._ranks = ranks
        self._model = model
        self._new_tokens = new_tokens

    def on_save(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        self._ranks.barrier()
        if self._job.is_main:
            folder = checkpoint_at(self._job.run, state.global_step).path
            embeddings = vllm_adapter.embedding_matrices(self._model)["input_embeddings"]
            vllm_adapter.write_added_tokens_info(folder, self._new_tokens, len(embeddings))
            vllm_adapter.move_added_embeddings(folder, self._model, self._new_tokens, keep_whole=True)
