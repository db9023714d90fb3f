"""Move an auto sweep on once its trial has ended: plan the next, or choose the winner and start its test."""

import shutil
from collections.abc import Mapping

from core.config.access import Access
from core.config.jobs import EVALUATE
from core.config.moves import Moves
from core.config.options import Options
from core.data.held_out.stored import IMAGES
from core.diagnosis import diagnose
from core.problems import Failure
from core.runs.folder import RunFolder
from core.runs.record import State
from core.runs.workspace import Workspace
from core.scheduler.jobs import make_job
from core.scheduler.request import JobRequest
from core.sweeps.auto.costs import options_for_test
from core.sweeps.auto.planner import next_plan
from core.sweeps.auto.status import AutoStatus
from core.sweeps.folder import SweepFolder
from core.sweeps.record import SweepRecord


def plan_or_decide(
    status: AutoStatus, workspace: Workspace, access: Access, variables: Mapping[str, str] | None
) -> SweepRecord:
    """The record with one more planned trial; or decided; or stopped, if the machine went down under its trial."""
    record = status.record
    if status.trials and status.trials[-1].state == State.INTERRUPTED:
        return status.paused_at_crash()
    plan = next_plan(status.setup, status.attempts, status.spent)
    if not plan:
        return _decided(status, workspace, access, variables)
    model = Moves(record.moved).values(status.setup.contenders[plan.contender].values, Options)
    params = model | plan.settings | ({"val_size": 0} if plan.refits else {})
    trials = [*record.trials, record.next_trial(params) | {"plan": plan.as_json()}]
    return record.updated(trials=trials, count=len(trials) + 1)


def copy_test_rows(source: SweepFolder | RunFolder, run: RunFolder) -> None:
    """Give a run the test rows. It leaves them out of training and validation, and Evaluate takes them by default."""
    shutil.copyfile(source.test_rows, run.test_rows)
    if (source.path / IMAGES).is_dir():
        shutil.copytree(source.path / IMAGES, run.path / IMAGES, dirs_exist_ok=True)


def _decided(
    status: AutoStatus, workspace: Workspace, access: Access, variables: Mapping[str, str] | None
) -> SweepRecord:
    """The record with the winner chosen, and with its test queued."""
    winner = status.best
    record = status.record.updated(count=len(status.trials))
    if not winner:
        return record
    auto = status.auto | {"winner": winner.number}
    refitted = status.plan_of(winner).refits
    pace = status.pace_of(status.trials[refitted - 1] if refitted else winner)
    values = options_for_test(status.setup, pace, status.setup.seconds - status.spent)
    try:
        request = JobRequest(EVALUATE, workspace, access, values).on_run(winner.run)
        job = make_job(request, request.options(), variables=variables)
    except (Failure, OSError) as error:
        return record.updated(auto=auto).with_warnings(diagnose(error).problems[0])
    return record.updated(auto=auto | {"test_job": job.path.name})
