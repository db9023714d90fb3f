"""End a sweep's trial early when it is losing."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from transformers import TrainerCallback, TrainerControl, TrainerState, TrainingArguments

from core.launch.job import Job
from core.runs.workspace import Workspace
from core.sweeps.folder import PRUNED, find_sweep
from core.sweeps.search import is_losing
from core.train.ranks import Ranks
from core.train.rules import RuleCallback


class PruningCallback(TrainerCallback):
    """It leaves its word with the `rules`, whose memory outlasts a resume."""

    def __init__(self, job: Job, ranks: Ranks, rules: RuleCallback, flush: Callable[[], None]) -> None:
        """`flush` waits for the run's log, from which the trial is judged."""
        self._job, self._ranks, self._rules, self._flush = job, ranks, rules, flush

    def on_evaluate(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        goes_on = state.global_step < state.max_steps and not control.should_training_stop
        if self._ranks.any(self._job.is_main and goes_on and self._is_losing())[0]:
            control.should_save = control.should_training_stop = True
            self._rules.memory["stopped_by"] = PRUNED

    def _is_losing(self) -> bool:
        self._flush()
        record = self._job.run.stored()
        sweep = find_sweep(Workspace(Path(record["workspace"])), record["sweep"]["id"])
        return bool(sweep and sweep.stored()["prunes"] and is_losing(sweep, record["sweep"]["trial"]))
