import os
from contextlib import suppress

import psutil
import pytest

from core.runs.workspace import Workspace
from tests.driving import processes_of
from tests.tiny import ROWS, make_model, write_jsonl

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"


@pytest.fixture(scope="session", autouse=True)
def cache(tmp_path_factory):
    os.environ["TUNEBOARD_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    return make_model(tmp_path_factory.mktemp("tiny-llama"))


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("TUNEBOARD_HOME", str(tmp_path / "workspace"))
    yield Workspace.locate()
    for _, process in processes_of(tmp_path):
        with suppress(psutil.NoSuchProcess):
            process.kill()


@pytest.fixture
def config(model, tmp_path):
    data = write_jsonl(tmp_path / "boxes.jsonl", ROWS)
    return {"model_name_or_path": str(model), "dataset": str(data), "use_cpu": True, "plot_loss": False}
