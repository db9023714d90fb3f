import pytest

from core.inference.loading import load_generators
from core.runs.model_ref import ModelRef


@pytest.fixture(scope="module")
def generators(taught):
    return load_generators(ModelRef.of_run(taught, None), with_base=True)
