"""A MoE's experts go through grouped products, and are saved as the Hub has them."""

import pytest
import torch
from safetensors import safe_open
from torch.utils._python_dispatch import TorchDispatchMode
from transformers import AutoModelForCausalLM

from core.config.check import check_options
from core.model.experts import autocast_experts
from core.model.loading import load_model
from core.model.source import ModelSource
from core.model.tuners import apply_tuner
from core.runs.checkpoints import complete_checkpoints
from tests.driving import export_here, finished, train_here
from tests.tiny import make_model

IDS = torch.arange(5, 29).view(2, 12)
# Each kind's settings, and a weight of its last expert, as its published checkpoints name it.
KINDS = {
    "mixtral": ({"num_local_experts": 4}, "block_sparse_moe.experts.3.w2.weight"),
    "qwen3_moe": (
        {"num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 16},
        "experts.3.up_proj.weight",
    ),
    "gpt_oss": ({"num_local_experts": 4, "head_dim": 8}, "mlp.experts.gate_up_proj"),
}


class GroupedProducts(TorchDispatchMode):
    """Lists the dtype of each."""

    def __init__(self):
        super().__init__()
        self.dtypes = []

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        if operator is torch.ops.aten._grouped_mm.default:
            self.dtypes.append(args[1].dtype)
        return operator(*args, **kwargs or {})


@pytest.fixture(scope="module", params=KINDS)
def folder(request, tmp_path_factory):
    return make_model(tmp_path_factory.mktemp("moe") / request.param, request.param, **KINDS[request.param][0])


def gradient_of_experts(model):
    model(input_ids=IDS, labels=IDS).loss.backward()
    weights = [weight for name, weight in model.named_parameters() if "experts" in name and weight.requires_grad]
    return torch.cat([weight.grad.flatten() for weight in weights])


@pytest.mark.parametrize("values", [{"finetuning_type": "full"}, {"lora_experts": True, "lora_alpha": 32}], ids=str)
def test_grouped_products_give_the_gradient_of_a_loop_over_the_experts(folder, values):
    options = check_options({"model_name_or_path": str(folder), "dataset": "rows"} | values)
    looped = AutoModelForCausalLM.from_pretrained(folder, experts_implementation="eager")
    loaded = load_model(ModelSource.saved_in(folder, options), "float32", options)
    models = [apply_tuner(model, None, options, []) for model in (looped, loaded)]
    with GroupedProducts() as products:
        expected = gradient_of_experts(models[0])
        assert not products.dtypes
        assert (gradient_of_experts(models[1]) - expected).norm() < 1e-4 * expected.norm()
    assert len(products.dtypes) == 2 * 2 * 3  # layers, matrices, and a product with its two gradients


def test_float32_experts_compute_in_autocasts_dtype(folder):
    looped = AutoModelForCausalLM.from_pretrained(folder, experts_implementation="eager")
    model = AutoModelForCausalLM.from_pretrained(folder)
    autocast_experts(model)
    with torch.autocast("cpu", torch.bfloat16), GroupedProducts() as products:
        actual, expected = gradient_of_experts(model), gradient_of_experts(looped)
    assert set(products.dtypes) == {torch.bfloat16} and actual.dtype == torch.float32
    assert (actual - expected).norm() < 0.1 * expected.norm()


def layout_of(folder):
    with safe_open(folder / "model.safetensors", "pt") as file:
        return {name: file.get_slice(name).get_shape() for name in file.keys()}  # noqa: SIM118


def test_checkpoints_and_exports_keep_the_hubs_layout(workspace, config, tmp_path, folder, bf16_cpu):
    config |= {"model_name_or_path": str(folder), "max_steps": 1, "val_size": 0, "per_device_train_batch_size": 2}
    is_full = folder.name != "qwen3_moe"
    with GroupedProducts() as products:
        run = train_here(
            workspace, config | ({"finetuning_type": "full", "bf16": True} if is_full else {"lora_experts": True})
        )
    assert set(products.dtypes) == {torch.bfloat16 if is_full else torch.float32}
    finished(export_here(run, tmp_path / "merged"))
    expected = layout_of(folder)
    assert any(name.endswith(KINDS[folder.name][1]) for name in expected)
    for saved in [tmp_path / "merged", *([run.path, complete_checkpoints(run)[-1].path] if is_full else [])]:
        assert layout_of(saved) == expected and "tuneboard" not in (saved / "config.json").read_text()
