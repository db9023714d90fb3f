import gc
import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from core.files import cache_home
from core.launch.imports import quick_imports
from core.private import private_places
from core.runs.folder import RunFolder
from core.runs.workspace import Workspace
from tests.classifiers import colours, tags  # noqa: F401 - fixtures
from tests.driving import processes_of, train_here
from tests.tiny import ROWS, THINGS, make_config, make_model, write_jsonl

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["WANDB_MODE"] = "offline"
MEMORY = Path("/dev/shm")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that skips, unless its reason says GPU")


def _has_room_in_memory():
    """The tests write 2 GiB, and run some of it."""
    if not os.access(MEMORY, os.W_OK) or os.statvfs(MEMORY).f_flag & os.ST_NOEXEC:
        return False
    return min(shutil.disk_usage(MEMORY).free, psutil.virtual_memory().available) > 12 * 2**30


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    def temporary_folder():
        folder = tempfile.TemporaryDirectory(prefix="tuneboard-tests-", dir=place, ignore_cleanup_errors=True)
        config.add_cleanup(folder.cleanup)
        return folder.name

    # On a disk, a tiny run spends a tenth of its time waiting for `fsync`.
    place = MEMORY if _has_room_in_memory() else None
    if place and not config.option.basetemp:
        config.option.basetemp = temporary_folder()
    # These are needed before any fixture: collecting imports transformers, which fills the cache, and Trackio reads its
    # variable only when it is imported.
    for variable in ("TUNEBOARD_CACHE", "TRACKIO_DIR", "XDG_STATE_HOME"):
        os.environ[variable] = temporary_folder()
    # A shell starts a background command with SIGINT ignored, and some tests press Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Import the libraries as a worker does, which is faster, and puts the import hooks under every test."""
    with quick_imports():
        return (yield)


def pytest_itemcollected(item):
    """Mark as slow each test that has a workspace, in which jobs run, or the trained run. `make quick` omits those."""
    if {"workspace", "taught"} & set(item.fixturenames):
        item.add_marker(pytest.mark.slow)
    if any("GPU" in mark.kwargs.get("reason", "") for mark in item.iter_markers("skipif")):
        item.add_marker(pytest.mark.gpu)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item):
    return _refuse_skip((yield), item.config)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report(collector):
    return _refuse_skip((yield), collector.config)


def _refuse_skip(report, config):
    """Under --no-skips, turn a skip into a failure: CI must not pass because something could not be installed."""
    if config.getoption("no_skips") and report.skipped and not hasattr(report, "wasxfail"):
        _, _, reason = report.longrepr
        if "GPU" not in reason:
            report.outcome = "failed"
            report.longrepr = f"{reason} (a failure, because of --no-skips)"
    return report


@pytest.fixture(autouse=True)
def frozen_heap():
    """Every job collects garbage, and would spend half a second each time on the libraries' own objects."""
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    return make_model(tmp_path_factory.mktemp("tiny-llama"))


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("TUNEBOARD_HOME", str(tmp_path / "workspace"))
    registers = (cache_home() / "workspaces", private_places()[0])
    yield Workspace.locate()
    for _, process in processes_of(tmp_path):
        with suppress(psutil.NoSuchProcess):
            process.kill()
    # A delete reads the runs of every known workspace, and a queue every kept environment. Take ours out.
    for file in (file for register in registers for file in register.glob("[!.]*")):
        with suppress(OSError):
            if bytes(tmp_path) in file.read_bytes():
                file.unlink()


@pytest.fixture
def bf16_cpu(monkeypatch):
    """bfloat16 is computed when asked for, even if this CPU must emulate it."""
    monkeypatch.setattr("core.model.device.Device.computes_bf16", True)


@pytest.fixture
def config(model, tmp_path):
    return make_config(model, tmp_path)


@pytest.fixture(scope="session")
def taught(model, tmp_path_factory):
    """A finished run that has learnt to name a thing's colour. Copy it before you change it."""
    folder = tmp_path_factory.mktemp("taught")
    config = {"model_name_or_path": str(model), "dataset": str(write_jsonl(folder / "things.jsonl", THINGS))}
    config |= {"use_cpu": True, "plot_loss": False, "max_steps": 150, "learning_rate": 1e-2, "val_size": 24}
    return train_here(Workspace(folder), config | {"run_name": "taught", "eval_steps": 75, "save_steps": 75})


@pytest.fixture
def run(taught, workspace):
    """That run, as if it had been trained in this test's workspace. A bare copy would count as moved."""
    run = RunFolder(shutil.copytree(taught.path, workspace.runs_dir / "taught"))
    run.write(taught.read_record().updated(path=run.path, folder=str(run.path), workspace=str(workspace.path)))
    return run


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", disk]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True, check=False).returncode:
        pytest.skip("mounting a small disk needs root on Linux")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.fixture
def overfitting(config, tmp_path):
    """The loss of its twelve validation rows falls and then rises."""
    data = write_jsonl(tmp_path / "red.jsonl", [row | {"response": "It is red."} for row in ROWS[:16]])
    held = write_jsonl(tmp_path / "blue.jsonl", [row | {"response": "It is blue blue blue"} for row in ROWS[16:28]])
    files = {"dataset": str(data), "eval_dataset": str(held), "eval_samples": 0}
    return config | files | {"max_steps": 30, "eval_steps": 2, "learning_rate": 1e-2, "finetuning_type": "full"}
