"""Decide where a run trains: on this machine's devices, through Slurm, or as one node of a multi-node run."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

from core.config.devices import on_sagemaker, uses_accelerate
from core.config.jobs import MACHINE
from core.config.options import Options
from core.gpus import CPU
from core.problems import Problem, UserError
from core.runs.folder import RunFolder
from core.runs.record import RunRecord
from core.runs.workspace import Workspace
from core.scheduler.queue import advance, devices_wanted, enqueue

Placement = dict[str, Any]  # the fields of a `RunRecord` that say where and how its launcher runs

_JOIN_TIMEOUT_SECONDS = 600
_SLURM_WARNING_SECONDS = 120  # between Slurm's SIGTERM and the end of the allocation


def placement_of(
    options: Options, workspace: Workspace, environment: Mapping[str, str] | None, in_process: bool = False
) -> Placement:
    """Where and how the launcher is to run. A run `in_process` has none, and trains in its caller's process."""
    if in_process and (options.slurm or uses_accelerate(options)):
        raise UserError(Problem("needs_own_processes"))
    per_machine = options.processes // options.num_machines
    placement: Placement = {
        "workspace": str(workspace.path),
        "environment": dict(environment or {}),
        "stall_minutes": options.stall_minutes,
        "spread": bool(options.device_map),
        "attended": in_process,
        "processes": per_machine,
        "machines": options.num_machines,
        "accelerate": uses_accelerate(options),
    }
    if on_sagemaker(options):
        return placement | {"sagemaker": True, "accelerate": False, "stall_minutes": None}
    if options.slurm:
        return placement | {"slurm_flags": _slurm_flags(options, per_machine)}
    return placement | {"wants": devices_wanted(options, per_machine)}


def _slurm_flags(options: Options, gpus_per_node: int) -> dict[str, str]:
    flags = {
        "nodes": str(options.num_machines),
        "ntasks-per-node": "1",
        "open-mode": "append",
        "requeue": "",
        "signal": f"B:TERM@{_SLURM_WARNING_SECONDS}",
    }
    names_gpus = any(flag.startswith(("gres", "gpus")) for flag in options.slurm_args)
    if not options.use_cpu and not names_gpus:
        flags["gpus-per-node"] = str(gpus_per_node)
    return flags | options.slurm_args


def join_run(workspace: Workspace, options: Options, placement: Placement, stop_signals: Sequence[int]) -> RunFolder:
    """Wait for machine 0 to make the run, and queue this machine's part of it. A stop signal ends the wait."""
    assert options.output_dir
    run = RunFolder(options.output_dir)
    deadline = time.monotonic() + _JOIN_TIMEOUT_SECONDS
    while not (run.is_run() and run.current_record().is_live):
        if stop_signals:
            raise SystemExit(128 + stop_signals[0])
        if time.monotonic() > deadline:
            raise UserError(
                Problem("nothing_to_join", "output_dir", path=run.path, minutes=_JOIN_TIMEOUT_SECONDS // 60)
            )
        time.sleep(0.2)
    if placement["wants"]["among"] == [CPU]:  # Machine 0 may be this host, and would then hold the CPU's lock.
        placement |= {"wants": None, "devices": [CPU]}
    workspace.link(run)
    part = machine_job(run, options.machine_rank, placement)
    with part.locked():
        enqueue(part, part.read_record())
    advance(workspace)
    return part


def machine_job(run: RunFolder, rank: int, placement: Placement) -> RunFolder:
    """Make the folder of a secondary node's part of a run."""
    part = RunFolder(run.path / MACHINE.folder / f"machine-{rank}")
    if part.is_run() and part.current_record().is_live and not run.read_record().slurm_job:
        raise UserError(Problem("still_running", run=part.path.name))
    part.path.mkdir(parents=True, exist_ok=True)
    with part.locked():
        part.write(RunRecord.new(MACHINE, f"{run.read_record().name}/{part.path.name}", machine_rank=rank, **placement))
    return part
