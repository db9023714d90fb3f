"""Leave the fast path in the middle of a run: after a fault there, the same work is done again on the stock path."""

from collections.abc import Callable
from typing import TypeVar

from core.diagnosis import diagnose, is_out_of_memory
from core.launch.job import Job
from core.launch.outcome import FAST_PATH_RESTART
from core.locale import Phrase, phrase
from core.problems import Failure, Problem
from core.train.execution import Execution
from core.train.fast.path import FastPath
from core.train.fast.selfcheck import reason_for
from core.train.micro_batches import ComputePath, MicroBatch

T = TypeVar("T")
Work = list[tuple[MicroBatch, int]]  # micro-batches, each with the factor of its loss


class Fallback:
    """Guards one rank's work. It makes no collective call, so a rank can fall back while the others wait for it."""

    def __init__(self, job: Job, execution: Execution, stock_path: ComputePath) -> None:
        self._job = job
        self._execution = execution
        self._stock_path = stock_path
        self._unreported: str | Phrase | None = None

    @property
    def is_on_fast_path(self) -> bool:
        return isinstance(self._execution.path, FastPath)

    def run(self, compute: Callable[[Work], T], work: Work, is_finite: Callable[[T], bool]) -> T:
        """Return `compute(work)`, from the stock path if the fast one raises or gives a NaN or an infinity.

        `compute` must start from nothing each time. Running out of memory is no fault: `Execution` has a remedy.
        """
        if isinstance(path := self._execution.path, FastPath):
            try:
                if is_finite(result := compute(work)):
                    return result
                self._unreported = phrase("values.not_finite_on_fast_path")
            except Exception as error:
                if is_out_of_memory(error):
                    raise
                self._unreported = reason_for(error)
            if self._execution.release_graphs():
                return self._run_without_graphs(compute, work, is_finite)
            self._leave(path)
            # The stock path pads, and computes a shared prefix for each sequence, so less fits in a micro-batch.
            work = [(part, factor) for micro_batch, factor in work for part in self._execution.split(micro_batch)]
        result = compute(work)
        if self._unreported and is_finite(result):  # Had the stock path failed too, the fast one was not to blame.
            self._job.warn(Problem("fast_path_failed", "fast_path", reason=self._unreported))
            self._unreported = None
        return result

    def run_or_restart(self, compute: Callable[[Work], T], work: Work) -> T:
        """For work that cannot be redone, since ranks reduce in it. After a fault the launcher starts the run again."""
        try:
            return compute(work)
        except Exception as error:
            if not self.is_on_fast_path or diagnose(error).problems[0].code != "unexpected":
                raise
            problem = Problem(FAST_PATH_RESTART, "fast_path", reason=reason_for(error))
            self._job.warn(problem)  # which keeps the run off the fast path from now on
            raise Failure(problem) from error

    def split(self, split: Callable[[], list[MicroBatch]]) -> list[MicroBatch]:
        """Return `split()`, from the stock path if the fast one raises."""
        return self.run(lambda _: split(), [], lambda _: True)

    def _run_without_graphs(self, compute: Callable[[Work], T], work: Work, is_finite: Callable[[T], bool]) -> T:
        """The graphs were to blame if the fast path does well without them."""
        reason, self._unreported = self._unreported, None
        result = self.run(compute, work, is_finite)
        if self.is_on_fast_path:
            self._job.warn(Problem("no_cuda_graphs", "cuda_graphs", reason=reason))
        return result

    def _leave(self, path: FastPath) -> None:
        if path.shift_group_size:
            self._job.warn(Problem("shift_attn_dropped", "shift_attn"))
        path.remove()
        self._execution.path = self._stock_path
        if recorded := self._job.run.read_record().execution:
            self._job.run.update(execution=recorded | {"path": "stock", "compiled": False})
