"""What Slurm starts, and starts again after a requeue: the launcher of a run, on each node that it was given.

Started as `python -m core.launch.allocation RUN_FOLDER`; on further nodes through srun, with `--further`.
"""

import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

from core.launch.launcher import attend
from core.runs.folder import LIVE, RunFolder
from core.runs.placing import machine_job
from core.runs.spawn import SIGNALS, clear_for_start, started

_PORTS = range(20_000, 30_000)


def main(run: RunFolder, is_further: bool) -> int:
    signal.pthread_sigmask(signal.SIG_BLOCK, SIGNALS)
    with run.locked():
        record = run.stored()
    if record["state"] not in LIVE or record["slurm_job"] != os.environ["SLURM_JOB_ID"]:
        return 0  # It was aborted or submitted anew while this job waited.
    job = run
    if is_further:
        placing = {key: record[key] for key in ("environment", "processes", "machines", "accelerate")}
        job = machine_job(run, int(os.environ["SLURM_PROCID"]) + 1, placing)
    with job.locked():
        clear_for_start(job)
        life = job.take_life_lock()
        meeting = [socket.gethostname(), _PORTS[int(record["slurm_job"]) % len(_PORTS)]]
        job.write(started(job.stored(), os.getpid()) | {"meeting": meeting})
    if record["machines"] > 1 and not is_further:
        others = str(record["machines"] - 1)
        nodes = [f"--nodes={others}", f"--ntasks={others}", f"--exclude={os.environ['SLURMD_NODENAME']}"]
        command = ["srun", *nodes, sys.executable, "-m", "core.launch.allocation", str(run.path), "--further"]
        subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)
    return attend(job, [life])


if __name__ == "__main__":
    sys.exit(main(RunFolder(Path(sys.argv[1])), "--further" in sys.argv[2:]))
