"""The private and undocumented names that `core/model/private/` relies on are still in the installed libraries."""

import ast
import inspect
from functools import reduce
from importlib import import_module
from pathlib import Path

import pytest
import torch

from core.model import private

ROLLOUT = "self, prompt_ids, images, multimodal_fields, num_generations"
PREPARE = "self, dataset, processing_class, args, dataset_name"
# Methods that we call, override or replace, with their parameters.
METHODS = {
    "transformers:Trainer._load_from_checkpoint": "self, resume_from_checkpoint, model",
    "transformers:PreTrainedModel._can_set_attn_implementation": "",
    "trl:DPOTrainer._prepare_dataset": PREPARE,
    "trl:KTOTrainer._prepare_dataset": PREPARE,
    "trl:RewardTrainer._prepare_dataset": PREPARE,
    "trl:KTOTrainer._compute_kl_logps": "self, model, batch",
    "trl:GRPOTrainer._tokenize_prompts": "self, prompts",
    "trl:RLOOTrainer._tokenize_prompts": "self, prompts",
    "trl:GRPOTrainer._generate_and_score_completions": "self, inputs",
    "trl:RLOOTrainer._generate_and_score_completions": "self, inputs",
    "trl:GRPOTrainer._generate_single_turn": f"{ROLLOUT}, has_tool_images",
    "trl:RLOOTrainer._generate_single_turn": ROLLOUT,
    "accelerate:Accelerator.reduce": "self, tensor, reduction, scale",
    "accelerate:Accelerator.gather": "self, tensor",
    "accelerate:Accelerator.gather_for_metrics": "self, input_data, use_gather_object",
    "accelerate:Accelerator.deepspeed_ulysses_dl_adapter": "self, dl, model",
    "bitsandbytes.nn:Linear8bitLt.init_8bit_state": "self",
}
# Attributes that we read or set, each with a function or class of the library's whose source must still use it.
ATTRIBUTES = [
    ("_attn_implementation", "transformers:PreTrainedModel.set_attn_implementation"),
    ("_attn_implementation_internal", "transformers:PreTrainedModel.set_attn_implementation"),
    ("_keys_to_ignore_on_save", "transformers:PreTrainedModel.save_pretrained"),
    ("_can_compile_fullgraph", "transformers:PreTrainedModel"),
    *(("_metrics", f"trl:{name}Trainer.log") for name in ("SFT", "DPO", "KTO", "Reward", "GRPO", "RLOO")),
    *(
        (name, f"trl:{trainer}Trainer._compute_loss")
        for trainer in ("GRPO", "RLOO")
        for name in ("_get_per_token_logps_and_entropies", "compute_entropy=True")
    ),
    ("CB", "bitsandbytes.nn:Linear8bitLt.init_8bit_state"),
    ("support_avx512bf16_for_cpu", "bitsandbytes.nn:Linear4bit.forward"),
]
ADVICE = "Adapt core/model/private/ to this version of the library."


def find(name):
    module, _, path = name.partition(":")
    try:
        return reduce(getattr, path.split("."), import_module(module))
    except AttributeError:
        pytest.fail(f"{name} is gone. {ADVICE}")


@pytest.mark.parametrize(("name", "parameters"), METHODS.items(), ids=METHODS)
def test_a_private_method_still_has_its_signature(name, parameters):
    found = ", ".join(inspect.signature(find(name)).parameters)
    assert found == parameters, f"{name} now takes ({found}). {ADVICE}"


@pytest.mark.parametrize(("attribute", "user"), ATTRIBUTES)
def test_a_private_attribute_is_still_used_by_its_library(attribute, user):
    assert attribute in inspect.getsource(find(user)), f"{user} no longer uses {attribute}. {ADVICE}"


def test_onednns_linear_operator_still_multiplies():
    name = "torch:ops.mkldnn._linear_pointwise"
    if torch.backends.mkldnn.is_available():  # Without oneDNN, nothing calls it.
        inputs, weight = torch.randn(3, 4), torch.randn(5, 4)
        find(name)
        product = import_module("core.model.private.torch").onednn_linear(inputs, weight)
        assert torch.allclose(product, inputs @ weight.T, atol=1e-5), f"{name} has changed. {ADVICE}"


def foreign_private_names(file):
    """The attributes with one leading underscore that a file takes from an object other than `self`."""
    return {
        node.attr
        for node in ast.walk(ast.parse(file.read_text()))
        if isinstance(node, ast.Attribute)
        and node.attr.startswith("_")
        and not node.attr.startswith("__")
        and node.attr not in ("_replace", "_asdict")  # public, in a named tuple
        and ast.unparse(node.value) != "self"
    }


def test_no_other_module_of_training_reaches_for_a_private_name():
    folder = Path(private.__file__).parent
    core = folder.parent.parent
    files = [file for package in ("model", "train") for file in (core / package).rglob("*.py")]
    users = {file for file in files if foreign_private_names(file)}
    assert users and {file.parent for file in users} == {folder}
