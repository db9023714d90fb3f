"""Hold a queued run back until the runs that it builds on have finished; or fail it, if one of them will not."""

from collections.abc import Iterable
from pathlib import Path

from core.config.access import Access
from core.config.check import check_options, given_values
from core.config.options import Options
from core.config.yaml_text import dump_config
from core.files import digest, replace_file
from core.locale import Phrase
from core.problems import Problem, UserError
from core.runs.folder import RunFolder
from core.runs.lineage import with_lineage
from core.runs.pending import live_parents
from core.runs.record import AwaitedRun, RunRecord, State
from core.runs.stored import stored_values
from core.scheduler import kept_environment
from core.scheduler.auto_resume import will_auto_resume
from core.scheduler.spawn import as_failed


def awaited_runs(options: Options, joins_queue: bool) -> list[AwaitedRun]:
    """The runs that a new run must wait for. One that Slurm or SageMaker starts cannot wait, and is refused."""
    awaited: dict[str, AwaitedRun] = {}
    for key, parent in live_parents(options).items():
        record = parent.read_record()
        if not joins_queue:
            raise UserError(Problem("run_not_finished", key, run=record.name, path=parent.path))
        awaited[record.id] = {"id": record.id, "name": record.name, "path": str(parent.path)}
    return list(awaited.values())


def settle(runs: Iterable[RunFolder]) -> None:
    """Release or fail each of these queued runs whose wait is over. A failure passes down a whole chain."""
    waiting = list(runs)
    while settled := [run for run in waiting if _settle(run)]:
        waiting = [run for run in waiting if run not in settled]


def _settle(run: RunFolder) -> bool:
    """Release or fail the run if its wait is over, and return whether it is."""
    with run.locked():
        record = run.read_record()
        if record.state != State.QUEUED:
            return True
        try:
            has_finished = [_has_finished(awaited) for awaited in record.waits_for]
            if not all(has_finished):
                return False
            run.write(_released(run, record))
        except UserError as error:
            run.write(as_failed(record, error))
            kept_environment.forget(run.path)
    return True


def _has_finished(awaited: AwaitedRun) -> bool:
    """Whether the awaited run has finished. Raises if it has ended without a result, or is gone."""
    parent = RunFolder(Path(awaited["path"]))
    record = parent.current_record() if parent.is_run() else None
    if not record or record.id != awaited["id"]:
        raise UserError(Problem("parent_deleted", run=awaited["name"]))
    if record.is_live or will_auto_resume(record):
        return False
    if record.state != State.FINISHED:
        raise UserError(Problem("parent_ended", run=record.name, state=Phrase(record.state, f"states.{record.state}")))
    return True


def _released(run: RunFolder, record: RunRecord) -> RunRecord:
    """Complete the run's config with what it inherits. Its paths were checked against its user's when it was queued."""
    options = with_lineage(check_options(stored_values(run)), Access((run.path,)))
    replace_file(run.config, dump_config(given_values(options)).encode())
    return record.updated(
        waits_for=[],
        model=options.model_name_or_path,
        started_from=options.adapter_name_or_path,
        settings={run.config.name: digest(run.config)},
    )
