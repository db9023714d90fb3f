"""A Slurm of one node on loopback, in a folder of its own."""

import os
import shutil
import socket
import subprocess
from contextlib import ExitStack, contextmanager

import pytest
from accelerate.utils.other import get_free_port

from tests.driving import until


@contextmanager
def slurm_node(folder):
    """Yields its config file."""
    if os.getuid() or not all(map(shutil.which, ("slurmctld", "slurmd", "munged", "sbatch"))):
        pytest.skip("needs root, and the packages slurmctld, slurmd, slurm-client and munge")
    host, key, file = socket.gethostname().partition(".")[0], folder / "key", folder / "slurm.conf"
    key.write_bytes(os.urandom(64))
    key.chmod(0o600)
    settings = {
        "ClusterName": "test",
        "SlurmctldHost": f"{host}(127.0.0.1)",
        "CommunicationParameters": "NoCtldInAddrAny,NoInAddrAny",
        "SlurmctldPort": get_free_port(),
        "SlurmdPort": get_free_port(),
        "AuthInfo": f"socket={folder}/munge,cred_expire=5",
        "ProctrackType": "proctrack/linuxproc",
        "SchedulerParameters": "sched_interval=1,batch_sched_delay=0",
        "StateSaveLocation": folder,
        "SlurmdSpoolDir": folder,
        "SlurmctldPidFile": folder / "ctld.pid",
        "SlurmdPidFile": folder / "d.pid",
        "NodeName": f"{host} NodeAddr=127.0.0.1",
        "PartitionName": f"main Nodes={host} Default=YES State=UP",
    }
    file.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    files = [f"--{name}-file={folder}/munge.{name}" for name in ("pid", "log", "seed")]
    with ExitStack() as stack:

        def start(*command):
            process = stack.enter_context(subprocess.Popen(command, env=os.environ | {"SLURM_CONF": str(file)}))
            stack.callback(process.terminate)

        start("munged", "--foreground", "--force", f"--key-file={key}", f"--socket={folder}/munge", *files)
        until((folder / "munge").exists)
        start("slurmctld", "-D")
        start("slurmd", "-D")
        asking = {"env": os.environ | {"SLURM_CONF": str(file)}, "capture_output": True, "check": False}
        until(lambda: b"idle" in subprocess.run(["sinfo"], **asking).stdout, seconds=60)
        yield file
