"""Starting auto, and working its trials in this process."""

import json

from core.config.jobs import AUTO_SWEEP
from core.scheduler.queue import advance
from core.scheduler.request import JobRequest
from tests.driving import ANYWHERE, work


def start(workspace, **values):
    return JobRequest(AUTO_SWEEP, workspace, ANYWHERE, {"use_cpu": True, "plot_loss": False} | values).start()


def work_off(sweep, workspace, stop_when=None):
    """Do the part of each of its launchers. Call under `launching_here`."""
    while (status := sweep.status()).is_live:
        work(status.live[0].run if status.live else status.test_job, stop_when)
        advance(workspace)
    return status


def prompts_in(file):
    return {json.loads(line)["messages"][0]["content"] for line in file.read_text().splitlines()}
