"""The worker: runs one job and tells the launcher how it ended. Started by the launcher, or by its agent."""

import gc
import importlib
import os
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import ModuleType

from core.diagnosis import diagnose
from core.launch.job import Job, Stopped
from core.launch.outcome import Outcome
from core.problems import Failure
from core.runs.folder import RunFolder, State

# Each has `run(job)`. They are imported by name, once the stop signals are handled, since that takes seconds.
_JOBS = {
    "train": "core.train.job",
    "sagemaker": "core.launch.sagemaker.job",
    "export": "core.export.job",
    "evaluate": "core.evaluate.job",
    "check": "core.train.check_job",
}


def _load_once(kind: str) -> ModuleType:
    gc.disable()  # Collecting during the imports finds nothing and costs a tenth of their time.
    module = _load(kind)
    gc.freeze()
    gc.enable()
    return module


def _load(kind: str) -> ModuleType:
    return importlib.import_module(_JOBS[kind])


def work(job: Job, load: Callable[[str], ModuleType] = _load) -> Outcome:
    try:
        with job.run.locked():
            kind = "sagemaker" if job.run.stored().get("sagemaker") else job.run.stored()["kind"]
        load(kind).run(job)
    except Stopped:
        return job.stopped()
    except Exception as error:
        job.defer_stop()
        job.run.reserve.unlink(missing_ok=True)
        failure = diagnose(error)
        with suppress(OSError):
            if not isinstance(error, Failure) or error.__cause__:
                traceback.print_exception(error)
            job.say("failure", problem=failure)
        return Outcome.failed(failure, job.rank)
    return Outcome(State.FINISHED)


def main() -> None:
    for lock in sys.argv[2:]:  # A helper program that outlives us must not keep the run alive.
        os.set_inheritable(int(lock), False)
    held = RunFolder(Path(sys.argv[1]))
    job = Job(held, int(os.environ.get("RANK", 0)) if held.stored().get("accelerate") else 0)
    job.listen()
    job.exit(work(job, _load_once))


if __name__ == "__main__":
    main()
