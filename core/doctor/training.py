"""Train the tiny model as a user's run would be trained, and compare two trainings' curves."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import torch
from transformers import TrainerCallback

from core.config.access import Access
from core.doctor.bench import Bench, Failed, require
from core.doctor.tiny import made_up_rows, write_model
from core.files import replace_file
from core.launch.in_process import run_in_process
from core.model.device import Device
from core.runs import log
from core.runs.folder import RunFolder
from core.runs.record import RunRecord, State
from core.runs.stored import stored_options
from core.scheduler.start import start_training

STEPS = 8
BATCH = 8
LEARNING_RATE = 1e-3
ROWS = made_up_rows(BATCH, words=6)  # Every step sees them all.
FLOAT32: dict[str, Any] = {"dtype": "float32", "bf16": False, "fp16": False}
_LEAST_LEARNT = 0.1  # the share by which the loss must fall, which is well above any tolerance


@dataclass(frozen=True)
class Tolerance:
    """The largest relative differences between two curves that rounding explains."""

    loss: float
    gradient_norm: float


IN_32_BITS = Tolerance(loss=1e-3, gradient_norm=1e-2)
IN_16_BITS = Tolerance(loss=2e-2, gradient_norm=0.15)


@dataclass(frozen=True)
class Curve:
    losses: list[float]
    gradient_norms: list[float]

    @staticmethod
    def of(run: RunFolder) -> "Curve":
        steps = [event for event in log.read_all(run.trainer_log) if "grad_norm" in event]
        return Curve([step["loss"] for step in steps], [step["grad_norm"] for step in steps])


def device_of(bench: Bench) -> Device:
    return Device.find(bench.use_cpu)


@cache
def tiny_model(bench: Bench) -> Path:
    return write_model(bench.folder / "model")


def write_rows(bench: Bench, name: str, rows: list[dict[str, str]]) -> str:
    file = bench.folder / f"{name}.jsonl"
    replace_file(file, "".join(json.dumps(row) + "\n" for row in rows).encode())
    return str(file)


def config_for(bench: Bench, **values: Any) -> dict[str, Any]:
    """A short LoRA run. The precision, the fast path and the optimizer are the defaults."""
    config = {"model_name_or_path": str(tiny_model(bench)), "dataset": write_rows(bench, "rows", ROWS), "val_size": 0}
    config |= {"max_steps": STEPS, "per_device_train_batch_size": BATCH, "logging_steps": 1, "save_steps": 10**6}
    config |= {"learning_rate": LEARNING_RATE, "lr_scheduler_type": "constant", "warmup_ratio": 0}
    return config | {"use_cpu": bench.use_cpu, "plot_loss": False, "torch_compile": False} | values


def access_to(bench: Bench) -> Access:
    return Access((bench.folder,))


def train(bench: Bench, callbacks: Sequence[TrainerCallback] = (), **values: Any) -> RunFolder:
    """Train in this process, as `tuneboard.train` does. The run must finish."""
    config = config_for(bench, **values)
    run = run_in_process(
        bench.workspace,
        lambda take: start_training(bench.workspace, config, access_to(bench), take_life_lock=take),
        callbacks,
    )
    require_state(run.current_record(), State.FINISHED)
    return run


@cache
def trained(bench: Bench, **values: Any) -> RunFolder:
    """`train`, once for all the checks that compare with such a run."""
    return train(bench, **values)


def require_state(record: RunRecord, state: State) -> None:
    if error := record.error:
        print(log.output_tail(RunFolder(record.path).output))  # Its folder is about to be deleted.
        raise Failed(f"The {record.kind} job failed ({error['code']}): {error['cause']} {error['remedy']}")
    require(record.state == state, f"The {record.kind} job ended as {record.state}, not as {state}.")


def require_execution(run: RunFolder, **expected: Any) -> None:
    """Fail unless `execution` in the run's record has these values. A run that falls back says why in a warning."""
    record = run.read_record()
    reasons = "".join(f" {warning['cause']}" for warning in record.warnings)
    for key, value in expected.items():
        found = (record.execution or {}).get(key)
        require(found == value, f"The run's `{key}` is {found}, not {value}.{reasons}")


def tolerance_of(run: RunFolder) -> Tolerance:
    options = stored_options(run)
    return IN_16_BITS if options.bf16 or options.fp16 or options.dtype != "float32" else IN_32_BITS


def compare(run: RunFolder, expected: Curve, source: str, tolerance: Tolerance | None = None) -> str:
    """Fail unless the run learnt, with the `expected` losses and gradient norms. `source` says whose those are."""
    curve = Curve.of(run)
    tolerance = tolerance or tolerance_of(run)
    steps = min(len(curve.losses), len(expected.losses))
    require(steps > STEPS // 2, f"Only {steps} steps changed the weights.")
    loss = _largest_difference(curve.losses[:steps], expected.losses[:steps])
    norm = _largest_difference(curve.gradient_norms[:steps], expected.gradient_norms[:steps])
    first, last = curve.losses[0], curve.losses[-1]
    measured = (
        f"Loss {first:.2f} → {last:.2f}. Against {source}, losses differ by {loss:.1e} (allowed: {tolerance.loss:g}) "
        f"and gradient norms by {norm:.1e} ({tolerance.gradient_norm:g})."
    )
    require(loss <= tolerance.loss and norm <= tolerance.gradient_norm, measured)
    require(last < (1 - _LEAST_LEARNT) * first, f"It did not learn. {measured}")
    return measured


def _largest_difference(actual: list[float], expected: list[float]) -> float:
    """The largest difference, relative to `expected`. It is NaN if any value is."""
    ratios = torch.tensor(actual, dtype=torch.float64) / torch.tensor(expected, dtype=torch.float64)
    return (ratios - 1).abs().max().item()
