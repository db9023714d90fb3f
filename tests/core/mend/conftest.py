import pytest

from core.runs.workspace import Workspace


@pytest.fixture
def home(tmp_path):
    return Workspace(tmp_path / "home")
