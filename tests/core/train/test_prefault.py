"""Pages are faulted in ahead only where the allocator keeps them and memory is plentiful."""

from types import SimpleNamespace
from unittest import mock

import pytest

from core.config.options import Options
from core.launch.environment import KEEP_PAGES
from core.model.memory import MemoryPlan
from core.train import prefault
from core.train.plan import RunPlan

MEMORY = MemoryPlan(micro_batch_tokens=100, checkpointed_layers=0, peak_bytes=1000, fits=True, bytes_per_token=7)


@pytest.mark.parametrize(
    ("mean_item", "free_bytes", "is_cpu", "keeps_pages", "expected"),
    [
        (10, 2000, True, True, [2 * 3 * 10 * 7]),
        (50, 2000, True, True, [100 * 7]),
        (10, 1999, True, True, []),
        (10, 2000, False, True, []),
        (10, 2000, True, False, []),
    ],
)
def test_a_block_is_an_average_micro_batch(monkeypatch, mean_item, free_bytes, is_cpu, keeps_pages, expected):
    for name, value in KEEP_PAGES.items():
        monkeypatch.setenv(name, value if keeps_pages else "")
    options = Options.partial(per_device_train_batch_size=2, gradient_accumulation_steps=3)
    plan = RunPlan(options, 1, SimpleNamespace(mean_item=mean_item), MEMORY)
    with mock.patch.object(prefault.np, "empty", wraps=prefault.np.empty) as allocate:
        prefault.prefault_activations(plan, SimpleNamespace(is_cpu=is_cpu, free_bytes=free_bytes))
    assert [call.args[0] for call in allocate.call_args_list] == expected
