"""Prune a sweep's trial when it is losing, and fail it when it cannot be scored."""

from typing import Any

from transformers import TrainerCallback, TrainerControl, TrainerState, TrainingArguments

from core.launch.job import Job
from core.lazy import Lazy
from core.problems import Problem, UserError
from core.runs.workspace import Workspace
from core.sweeps.folder import PRUNED, find_sweep
from core.train.callbacks.log import LogCallback
from core.train.callbacks.rules import RuleCallback
from core.train.parallel.ranks import Ranks

_should_prune = Lazy(".sweeps.search:should_prune")  # It imports Optuna, which other runs do without.


class PruningCallback(TrainerCallback):
    """Compares the trial with the sweep's others at each validation."""

    def __init__(self, job: Job, ranks: Ranks, rules: RuleCallback, log: LogCallback) -> None:
        self._job = job
        self._ranks = ranks
        self._rules = rules
        self._log = log

    def on_evaluate(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        would_continue = state.global_step < state.max_steps and not control.should_training_stop
        verdict = self._check_trial(would_continue) if self._job.is_main else (False, False)
        is_unscored, should_prune = self._ranks.any(*verdict)
        if is_unscored:
            raise UserError(Problem("trial_unscored", "sweep_measure"))
        if should_prune:
            control.should_save = control.should_training_stop = True
            self._rules.stopped_by = PRUNED  # The rules' state is saved, so this outlasts a resume.

    def _check_trial(self, would_continue: bool) -> tuple[bool, bool]:
        """Whether the trial has no score, and whether it should be pruned."""
        self._log.flush()  # The sweep reads the scores from the run's log.
        record = self._job.run.read_record()
        assert record.sweep
        sweep = find_sweep(Workspace.of(record), record.sweep["id"])
        if not sweep or not sweep.read_record().is_readable:
            return False, False
        trial = record.sweep["trial"]
        is_unscored = not sweep.status().trials[trial - 1].scores
        return is_unscored, would_continue and sweep.read_record().prunes and _should_prune(sweep, trial)
