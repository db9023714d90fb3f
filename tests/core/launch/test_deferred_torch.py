"""The stand-ins rest on the libraries' internals. When this fails after an upgrade, mend `STAND_INS`."""

import json
import sys
from pathlib import Path
from unittest import mock

import pytest

from core.launch import deferred_torch
from core.launch.imports import quick_imports
from tests.fresh_process import in_fresh_process


def run_jobs(config, folder):
    from core.runs.workspace import Workspace
    from tests.driving import curve, evaluate_here, finished, train_here

    workspace = Workspace(Path(folder))
    run = train_here(workspace, config)
    finished(run)
    assert run.read_record().execution["path"] == "fast"
    finished(evaluate_here(workspace, run, max_new_tokens=2))
    return [loss for _, loss in curve(run)]


def do_without_the_real_modules_and_then_use_them(config, folder, stock_losses):
    deferred_torch.defer()
    with mock.patch.object(deferred_torch, "_import_for_real", side_effect=KeyboardInterrupt):  # No job catches it.
        with quick_imports():
            import torch
        losses = run_jobs(json.loads(config), folder)
    assert losses == pytest.approx(json.loads(stock_losses), abs=1e-6)

    import sympy
    from torch.distributed.fsdp import FSDPModule

    skipped = torch.compiler.disable(lambda: torch.compiler.is_compiling())
    allowed = torch.compiler.allow_in_graph(lambda tensor: tensor + 1)
    constant = torch.compiler.assume_constant_result(lambda: 1)
    assert isinstance(1, FSDPModule | int)
    assert deferred_torch.is_deferred()

    class Sharded(FSDPModule):
        pass

    from accelerate.utils import is_compiled_module
    from torch._dynamo.trace_rules import is_callable_allowed

    from core.train.fast import attention

    assert issubclass(Sharded, FSDPModule)
    assert isinstance(object.__new__(Sharded), FSDPModule)
    assert is_compiled_module(torch.compile(torch.nn.ReLU(), backend="eager"))
    compiled = torch.compile(lambda tensor: (torch.compiler.is_compiling(), skipped(), tensor + 1), backend="eager")
    assert compiled(torch.ones(1))[:2] == (True, False)
    assert sympy.sympify("1/2 + 1/4") == sympy.Rational(3, 4)
    assert is_callable_allowed(allowed)
    assert constant._dynamo_marked_constant
    assert attention._attention_by_sequence._torchdynamo_disable
    assert torch.distributed.tensor.DTensor.__module__.startswith("torch.distributed.tensor")


def test_the_stand_ins_are_for_the_pinned_release_and_no_other(monkeypatch):
    pins = (Path(__file__).parents[3] / "constraints.txt").read_text()
    assert f"\ntorch=={deferred_torch.TORCH_RELEASE}." in pins, "check the stand-ins, and then raise TORCH_RELEASE"
    monkeypatch.setattr(deferred_torch, "version", lambda package: f"{deferred_torch.TORCH_RELEASE}0.0")
    monkeypatch.setattr("sys.meta_path", [*sys.meta_path])
    deferred_torch.defer()
    assert not deferred_torch.is_deferred()


@pytest.mark.slow
def test_a_cpu_job_needs_neither_the_compiler_nor_dtensor_and_gets_both_when_it_asks(config, tmp_path):
    config |= {"max_steps": 2, "val_size": 2}
    stock_losses = json.dumps(run_jobs(config, tmp_path / "stock"))
    in_fresh_process(
        do_without_the_real_modules_and_then_use_them, json.dumps(config), tmp_path / "deferred", stock_losses
    )
