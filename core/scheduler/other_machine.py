"""Fit a moved run to the machine on which it resumes. Each step keeps its examples, so the run stays the same run."""

from typing import Any

from core.config.declaration import AUTO
from core.config.devices import strategy_of
from core.config.options import OPTIONS, Options
from core.config.yaml_text import dump_value
from core.hardware import Machine
from core.model.memory import MEMORY_PLAN_OPTIONS
from core.problems import Problem, UserError
from core.runs.checkpoints import complete_checkpoints, drop_loss_scale
from core.runs.folder import RunFolder
from core.runs.stored import stored_options

DEVICE_OPTIONS = [key for key, option in OPTIONS.items() if option.metadata.group == "devices"]
_ON_A_CPU = {"dtype": "float32", "bf16": False, "fp16": False, "torch_compile": False, "device_map": None}
_WARNING = "adapted_to_machine"


def check_can_resume_here(run: RunFolder) -> None:
    """Refuse a moved run that would go on as another run, or from its start."""
    record = run.read_record()
    if record.withheld:
        raise UserError(Problem("code_withheld", run=record.name, keys=", ".join(record.withheld)))
    if record.opened_from and complete_checkpoints(run, weights_only=True) and not complete_checkpoints(run):
        raise UserError(Problem("state_not_packed", run=record.name))
    if record.has_moved:
        _changes(run)


def adapt_to_machine(run: RunFolder) -> None:
    """Record the options that differ on this machine, which `stored_options` then applies, and warn of them."""
    if not run.read_record().has_moved:
        return
    changes = _changes(run)
    if changes.get("fp16") is False:
        drop_loss_scale(run)
    with run.locked():
        record = run.read_record()
        record = record.updated(adapted=changes, warnings=[one for one in record.warnings if one["code"] != _WARNING])
        shown = [
            f"{key}={dump_value(value) or 'null'}" for key, value in changes.items() if key not in MEMORY_PLAN_OPTIONS
        ]
        run.write(record.with_warnings(Problem(_WARNING, changes=", ".join(shown))) if shown else record)


def _changes(run: RunFolder) -> dict[str, Any]:
    """The options that must differ on this machine. Raises if its checkpoints are sharded over more devices."""
    record = run.read_record()
    options = stored_options(run, adapted=False)
    machine = Machine.this()
    devices = () if options.use_cpu else machine.devices
    changes: dict[str, Any] = {key: AUTO for key in MEMORY_PLAN_OPTIONS if key in record.auto}
    if not devices and not options.use_cpu and record.hardware.get("device", "cpu") != "cpu":
        changes |= _ON_A_CPU
    if options.gpu_ids and not set(map(machine.device_id, options.gpu_ids)) <= set(devices):
        changes |= {"gpu_ids": None, "num_processes": options.processes}
    has_too_few = options.processes > max(len(devices), 1) and not options.use_cpu
    if has_too_few and not options.slurm:
        changes |= _in_one_process(run, options)
    return {key: value for key, value in changes.items() if getattr(options, key) != value}


def _in_one_process(run: RunFolder, options: Options) -> dict[str, Any]:
    kind = strategy_of(options).kind
    if kind != "DDP" and complete_checkpoints(run):
        raise UserError(Problem("state_is_sharded", run=run.read_record().name, kind=kind, count=options.processes))
    defaults = {key: OPTIONS[key].field.get_default(call_default_factory=True) for key in DEVICE_OPTIONS}
    accumulation = options.global_batch_size // options.per_device_train_batch_size
    return defaults | {"num_processes": 1, "gradient_accumulation_steps": accumulation}
