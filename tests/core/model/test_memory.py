import json
from dataclasses import replace

import pytest
import torch
from transformers import AutoConfig, AutoModelForCausalLM

from core.config.check import check_options
from core.hardware import Machine
from core.model.forecast import forecast
from core.model.memory import MemoryBudget, ModelShape
from tests.tiny import LLAMA_8B


@pytest.mark.parametrize("kind", ["llama", "qwen2", "qwen3", "gemma2", "gpt2", "mixtral", "phi3", "bloom", "gpt_neox"])
def test_parameters_are_counted_from_the_config_alone(kind):
    config = AutoConfig.for_model(kind)
    with torch.device("meta"):
        model = AutoModelForCausalLM.from_config(config)
    assert ModelShape.of(json.loads(config.to_json_string())).parameters == pytest.approx(
        model.num_parameters(), rel=0.01
    )


def test_qlora_of_8b_with_two_long_examples_a_step_is_planned_within_8_gib():
    options = check_options({"model_name_or_path": "m", "dataset": "d", "quantization_bit": 4})
    assert MemoryBudget(ModelShape.of(LLAMA_8B), options, False, 2048, 2 * 2048).plan(8 * 2**30).fits


@pytest.mark.parametrize(
    ("values", "bytes_per_weight"),
    [
        ({"quantization_bit": 4}, 4 + 2 * 2),  # the LM head's gradient, and two copies of it in 16 bits
        ({"finetuning_type": "freeze"}, 4 + 2 * (4 + 8)),  # the same, and both matrices' gradients and Adam's moments
        ({"finetuning_type": "full"}, 0),
        ({"finetuning_type": "prompt"}, 0),
    ],
)
def test_an_untrained_end_token_takes_memory_where_it_makes_embeddings_trainable(values, bytes_per_weight):
    options = check_options({"model_name_or_path": "m", "dataset": "d", **values})
    shape = ModelShape.of(LLAMA_8B)
    shapes = (shape, replace(shape, has_untrained_tokens=True))
    usual, larger = (MemoryBudget(one, options, False, 512, 512).peak(512, shape.layers) for one in shapes)
    assert larger - usual == pytest.approx(bytes_per_weight * shape.vocabulary * shape.hidden, abs=1)


def test_ddp_holds_the_gradients_twice():
    shape = ModelShape.of(LLAMA_8B)
    values = {"model_name_or_path": "m", "dataset": "d", "finetuning_type": "full"}
    alone, shared = (
        MemoryBudget(shape, check_options(values | {"num_processes": count}), False, 512, 512).peak(512, 0)
        for count in (1, 2)
    )
    assert shared - alone == pytest.approx(4 * shape.parameters)


@pytest.fixture
def on_gpu(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps(LLAMA_8B))
    (tmp_path / "model.safetensors").touch()

    def look(gib, sizes=(), **values):
        options = check_options({"model_name_or_path": str(tmp_path), "dataset": "d", **values})
        return forecast(options, Machine("a GPU", gib, 8), list(sizes))

    return look


def test_what_does_not_fit_comes_with_the_changes_that_would(on_gpu):
    assert (on_gpu(80).plan.fits, on_gpu(80).plan.checkpointed_layers, on_gpu(80).remedies) == (True, 0, [])
    assert [changes for changes, _ in on_gpu(80, finetuning_type="full").remedies] == [{"finetuning_type": "lora"}]
    assert [changes for changes, _ in on_gpu(12).remedies] == [{"quantization_bit": 4}]
    assert on_gpu(24, gradient_checkpointing=False).remedies[0][0] == {"gradient_checkpointing": "auto"}
    assert (on_gpu(4).plan.fits, on_gpu(4).remedies) == (False, [])


def test_short_examples_need_less_and_a_share_of_the_gpu_offers_less(on_gpu):
    assert on_gpu(80, [200] * 50).plan.peak_bytes < 0.5 * on_gpu(80).plan.peak_bytes
    assert not on_gpu(80, gpu_memory_fraction=0.1).plan.fits


def test_a_config_without_sizes_gives_no_estimate(on_gpu, tmp_path):
    (tmp_path / "config.json").write_text('{"hidden_size": "wide"}')
    assert on_gpu(80) is None
