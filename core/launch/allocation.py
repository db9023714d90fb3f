"""What Slurm starts, and starts again after a requeue: the launcher of a run, on each node that it was given.

The first node starts the others through srun, with `--secondary`.
"""

import os
import signal
import socket
import subprocess
import sys

from core.launch.launcher import supervise
from core.runs.folder import RunFolder
from core.runs.processes import Role, command_for, own_arguments
from core.scheduler.placement import machine_job
from core.scheduler.spawn import SIGNALS, as_running, prepare_folder

_PORTS = range(20_000, 30_000)


def main(run: RunFolder, is_secondary: bool) -> int:
    signal.pthread_sigmask(signal.SIG_BLOCK, SIGNALS)
    with run.locked():
        record = run.read_record()
    if not record.is_live or record.slurm_job != os.environ["SLURM_JOB_ID"]:
        return 0  # It was aborted or submitted anew while this job waited.
    job = run
    if is_secondary:
        placement = {key: getattr(record, key) for key in ("environment", "processes", "machines", "accelerate")}
        job = machine_job(run, int(os.environ["SLURM_PROCID"]) + 1, placement)
    with job.locked():
        prepare_folder(job)
        life_lock = job.take_life_lock()
        port = _PORTS[int(os.environ["SLURM_JOB_ID"]) % len(_PORTS)]
        running = as_running(job.read_record(), os.getpid())
        job.write(running.updated(meeting=(socket.gethostname(), port)))
    if record.machines > 1 and not is_secondary:
        others = str(record.machines - 1)
        nodes = [f"--nodes={others}", f"--ntasks={others}", f"--exclude={os.environ['SLURMD_NODENAME']}"]
        command = ["srun", *nodes, *command_for(".launch.allocation", Role.LAUNCHER, run, "--secondary")]
        subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)
    return supervise(job, [life_lock])


if __name__ == "__main__":
    folder, flags = own_arguments()
    sys.exit(main(folder, "--secondary" in flags))
