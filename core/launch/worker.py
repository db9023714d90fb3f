"""The worker: the process that does a job's work, one for each rank, and tells the launcher how it ended.

`Supervision` starts it, directly or through `agent.py`. Next: the function that the job's kind names as `run` in
`core/config/jobs.py`. For training, that is `run` in `core/train/job.py`.
"""

import os
import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress

from core.diagnosis import diagnose
from core.gpus import CPU
from core.launch import deferred_torch
from core.launch.imports import quick_imports
from core.launch.job import Job, Stopped
from core.launch.outcome import Outcome
from core.problems import Failure
from core.runs.processes import own_arguments
from core.runs.record import State


def run_job(job: Job, importing: Callable[[], AbstractContextManager[None]] = nullcontext) -> Outcome:
    """Run the job, and return how it ended. Its code is imported under `importing`, which takes seconds."""
    try:
        with job.run.locked():
            kind = job.run.read_record().job_kind
        assert kind.entry_point
        with importing():
            run = kind.entry_point.load()
        run(job)
    except Stopped:
        return job.stopped()
    except Exception as error:
        job.defer_stop()
        job.run.reserve.unlink(missing_ok=True)  # On a full disk, this makes room to report the failure.
        failure = diagnose(error)
        with suppress(OSError):
            if not isinstance(error, Failure) or error.__cause__:
                traceback.print_exception(error)
            job.log_message("failure", problem=failure)
        return Outcome.failed(failure, job.rank)
    return Outcome(State.FINISHED)


def main() -> None:
    folder, locks = own_arguments()
    for lock in locks:  # A subprocess that outlives us must not inherit a lock, and keep the run alive.
        os.set_inheritable(int(lock), False)
    record = folder.read_record()
    rank = int(os.environ.get("RANK", 0)) if record.accelerate else 0
    job = Job(folder, rank)
    job.install_handlers()
    if record.devices == [CPU] and not record.accelerate:  # Elsewhere a run may well compile or shard.
        deferred_torch.defer()
    outcome = run_job(job, importing=quick_imports)
    job.exit(outcome)


if __name__ == "__main__":
    main()
