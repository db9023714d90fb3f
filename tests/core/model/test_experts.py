"""What LoRA adapts on MoE and hybrid models, and what the plan expects that to cost."""

import json
import warnings
from contextlib import contextmanager

import pytest
import torch
from peft import PeftModel
from safetensors.torch import load_file
from transformers import AutoConfig, AutoModelForCausalLM

from core.config.check import check_options
from core.model.loading import shape_of
from core.model.memory import GIB, MemoryBudget, ModelShape
from core.model.tuners import apply_tuner
from core.problems import UserError
from core.scheduler.review import review_config
from core.train.fast.path import FastPath
from core.train.fast.selfcheck import enable_if_correct
from tests.driving import ANYWHERE, curve, export_here, finished, resume_here, train_here
from tests.families import auto_class_of, family_config, family_tokenizer, make_family
from tests.tiny import make_model

IDS = torch.arange(5, 29).view(2, 12)
ATTENTION = {f"self_attn.{letter}_proj" for letter in "qkvo"}
MLP = {"gate_proj", "up_proj", "down_proj"}
NEMOTRON = {f"mixer.{name}_proj" for name in ("q", "k", "v", "o", "in")}
TINY = {
    "qwen3_moe": ATTENTION,
    "gpt_oss": ATTENTION,
    "gemma4_moe": ATTENTION | {f"mlp.{name}" for name in MLP},
    "granite4_hybrid": ATTENTION | {"mamba.in_proj", "shared_mlp.input_linear", "shared_mlp.output_linear"},
    "nemotron_h_moe": NEMOTRON | {"shared_experts.up_proj", "shared_experts.down_proj"},
    "mixtral": ATTENTION,
    "phimoe": ATTENTION,
    "qwen2_moe": ATTENTION | {f"shared_expert.{name}" for name in MLP},
}
# Deep enough that PEFT shortens its list of targets.
QWEN2_MOE = {"num_experts": 4, "moe_intermediate_size": 16, "shared_expert_intermediate_size": 24}
OTHERS = {"mixtral": {}, "phimoe": {"num_local_experts": 4}, "qwen2_moe": QWEN2_MOE | {"num_hidden_layers": 4}}


def sizes(hidden, layers, heads, key_heads, vocabulary, **more):
    names = ("hidden_size", "num_hidden_layers", "num_attention_heads", "num_key_value_heads", "vocab_size")
    return dict(zip(names, (hidden, layers, heads, key_heads, vocabulary), strict=True)) | more


FULL_SIZE = {
    "qwen3_moe": sizes(2048, 48, 32, 4, 151936, head_dim=128, num_experts=128, moe_intermediate_size=768),
    "gpt_oss": sizes(2880, 24, 64, 8, 201088, num_local_experts=32),
    "gemma4_text": sizes(2816, 30, 16, 8, 262144, intermediate_size=2112, hidden_size_per_layer_input=0)
    | {"enable_moe_block": True, "num_experts": 128, "top_k_experts": 8, "moe_intermediate_size": 704}
    | {"attention_k_eq_v": True, "num_global_key_value_heads": 2},
    "granitemoehybrid": sizes(1536, 40, 12, 4, 100352, intermediate_size=512, num_local_experts=64)
    | {"layer_types": 4 * (5 * ["mamba"] + ["attention"] + 4 * ["mamba"]), "mamba_n_heads": 48, "mamba_d_state": 128},
    "nemotron_h": sizes(2688, 52, 32, 2, 131072, mamba_num_heads=64, n_routed_experts=128, moe_intermediate_size=1856)
    | {"moe_shared_expert_intermediate_size": 3712}
    | {"hybrid_override_pattern": "MEMEM*EMEMEM*EMEMEM*EMEMEM*EMEMEM*EMEMEMEM*EMEMEMEME"},
    "mixtral": {},
}


def options_with(**values):
    return check_options({"model_name_or_path": "m", "dataset": "d", "lora_alpha": 32} | values)


def tiny(folder, name):
    """Returns a function that loads it."""
    if name in OTHERS:
        make_model(folder, name, **OTHERS[name])
        return lambda: AutoModelForCausalLM.from_pretrained(folder)
    make_family(folder, name)
    return lambda: auto_class_of(name).from_pretrained(folder)


def adapted_in(folder):
    owners = {key.partition(".lora_")[0] for key in load_file(folder / "adapter_model.safetensors")}
    return {".".join(owner.removesuffix(".base_layer").split(".")[-2:]) for owner in owners}


@pytest.mark.parametrize("experts", [False, True])
@pytest.mark.parametrize("name", TINY)
def test_stock_peft_loads_and_merges_just_what_was_chosen(tmp_path, name, experts):
    load = tiny(tmp_path / "base", name)
    tuned = apply_tuner(load(), None, options_with(lora_experts=experts), []).eval()
    before = tuned(IDS).logits
    for weight in tuned.parameters():
        if weight.requires_grad:
            weight.data.normal_(std=0.05)
    tuned.save_pretrained(tmp_path / "adapter")
    adapted = adapted_in(tmp_path / "adapter")
    assert {part for part in adapted if not part.endswith(".experts")} == TINY[name]
    assert (adapted != TINY[name]) == experts
    expected = tuned(IDS).logits
    assert not torch.allclose(expected, before, atol=1e-3)

    with warnings.catch_warnings():
        warnings.filterwarnings("error", ".*missing adapter keys")
        stock = PeftModel.from_pretrained(load(), tmp_path / "adapter")
    assert stock.state_dict().keys() == tuned.state_dict().keys()
    assert torch.equal(stock(IDS).logits, expected)
    assert torch.allclose(stock.merge_and_unload()(IDS).logits, expected, atol=1e-4)


def test_a_named_target_is_not_taken_for_the_experts_of_that_name(tmp_path):
    options = options_with(lora_target="down_proj, gate_proj")
    apply_tuner(tiny(tmp_path / "base", "qwen2_moe")(), None, options, []).save_pretrained(tmp_path / "adapter")
    assert adapted_in(tmp_path / "adapter") == {"shared_expert.down_proj", "shared_expert.gate_proj"}


def test_a_dense_hybrid_takes_all(tmp_path):
    apply_tuner(tiny(tmp_path / "base", "nemotron_h")(), None, options_with(), []).save_pretrained(tmp_path / "adapter")
    assert adapted_in(tmp_path / "adapter") == NEMOTRON | {"mixer.up_proj", "mixer.down_proj"}


def test_only_adapted_experts_rule_out_dropout(config, tmp_path):
    load = tiny(tmp_path / "base", "mixtral")
    assert apply_tuner(load(), None, options_with(lora_dropout=0.1), []).active_peft_config.lora_dropout == 0.1
    config |= {"model_name_or_path": str(tmp_path / "base"), "lora_dropout": 0.1}
    assert review_config(config, ANYWHERE)[1] == []
    with pytest.raises(UserError, match="turn lora_experts off"):
        review_config(config | {"lora_experts": True}, ANYWHERE)


def test_a_dense_model_has_no_use_for_the_option(config):
    assert [warning.code for warning in review_config(config | {"lora_experts": True}, ANYWHERE)[1]] == ["no_experts"]


@pytest.mark.parametrize("kind", FULL_SIZE)
def test_the_plan_counts_what_peft_trains_at_full_size(kind):
    config = AutoConfig.for_model(kind, **json.loads(json.dumps(FULL_SIZE[kind])))
    saved = json.loads(config.to_json_string())
    from_config = ModelShape.of(saved)
    published = {key: value for key, value in saved.items() if key not in ("per_layer_config", "layers_block_type")}
    published |= FULL_SIZE[kind] | ({"global_head_dim": 512} if "gemma" in kind else {})
    assert ModelShape.of(published) == from_config
    for options in (options_with(), options_with(lora_experts=True)):
        with torch.device("meta"):
            model = AutoModelForCausalLM.from_config(config)
            loaded = shape_of(model)
            trained, _ = apply_tuner(model, None, options, []).get_nb_trainable_parameters()
        assert [options.tuner.trained_parameters(shape, options) for shape in (from_config, loaded)] == [trained] * 2
    assert from_config.parameters == pytest.approx(loaded.parameters, rel=1e-3)
    assert (from_config.experts, from_config.expert_layers) == (loaded.experts, loaded.expert_layers)


@pytest.mark.parametrize("name", ["qwen3_5", "gemma4", "granite4", "lfm2", "nemotron_h"])
def test_a_dense_hybrid_is_counted_from_its_config(name):
    config = family_config(name, family_tokenizer(name))
    with torch.device("meta"):
        model = auto_class_of(name).from_config(config)
    loaded, from_config = shape_of(model), ModelShape.of(json.loads(config.to_json_string()))
    assert from_config.linear_features == pytest.approx(loaded.linear_features, rel=0.02)


@contextmanager
def kept_copies_of_experts(tuned):
    """Yields the sizes of those that are saved for a backward pass, by their address."""
    experts = [weight for name, weight in tuned.named_parameters() if weight.ndim == 3]
    originals, copies = {weight.data_ptr() for weight in experts}, {}

    def note(tensor):
        is_whole = tensor.ndim == 3 and any(sorted(tensor.shape) == sorted(weight.shape) for weight in experts)
        if is_whole and tensor.data_ptr() not in originals:
            copies[tensor.data_ptr()] = tensor.numel()
        return tensor

    with torch.autograd.graph.saved_tensors_hooks(note, lambda tensor: tensor):
        yield copies


def test_the_self_check_keeps_no_copy_of_the_experts_of_a_checkpointed_layer(tmp_path):
    tuned = apply_tuner(tiny(tmp_path, "qwen3_moe")(), None, options_with(lora_experts=True), []).eval()
    tuned.activation_checkpointing_enable({"use_reentrant": False})
    with kept_copies_of_experts(tuned) as copies:
        problem = enable_if_correct(FastPath(tuned), tuned, [], low_precision=False)
    assert (problem, copies) == (None, {})
    assert not any(module.training for module in tuned.modules())


def test_the_plan_counts_the_copies_of_adapted_experts(tmp_path):
    tuned = apply_tuner(tiny(tmp_path, "qwen3_moe")(), None, options_with(lora_experts=True), [])
    with kept_copies_of_experts(tuned) as copies:
        loss = tuned(IDS, labels=IDS).loss
    assert loss.requires_grad
    assert sum(copies.values()) == sum(weight.numel() for weight in tuned.parameters() if weight.ndim == 3)

    shape = ModelShape.of(FULL_SIZE["qwen3_moe"] | {"hidden_act": "silu"})

    def extra_gib(checkpointed):
        budgets = [MemoryBudget(shape, options_with(lora_experts=on), False, 512, 512) for on in (False, True)]
        return (budgets[1].peak(512, checkpointed) - budgets[0].peak(512, checkpointed)) / GIB

    adapter, layer = 16 * shape.expert_features * 16 / GIB, 54 / 48  # with its gradient and Adam's state
    assert (extra_gib(0), extra_gib(48)) == pytest.approx((adapter + 54 + layer, adapter + 2 * layer))


def test_a_run_says_that_it_adapts_experts_and_exports_them(workspace, config, tmp_path, capsys):
    base = make_family(tmp_path / "base", "qwen3_moe")
    run = train_here(workspace, config | {"model_name_or_path": str(base), "lora_experts": True, "max_steps": 3})
    finished(run)
    assert "adapts this model's routed experts" in capsys.readouterr().out
    finished(export_here(run, tmp_path / "merged"))
    name = "model.layers.0.mlp.experts.0.down_proj.weight"
    assert not torch.equal(*(load_file(folder / "model.safetensors")[name] for folder in (base, tmp_path / "merged")))


def test_a_run_resumes_with_the_targets_that_it_began_with(workspace, config, tmp_path, monkeypatch):
    """Stored runs have adapters from PEFT's "all-linear", which takes in routers and experts."""
    make_model(tmp_path / "base", "qwen2_moe", **QWEN2_MOE)
    config |= {"model_name_or_path": str(tmp_path / "base"), "max_steps": 4, "logging_steps": 1}
    with monkeypatch.context() as patch:
        patch.setattr("core.model.tuners.lora_targets", lambda *_: {"target_modules": "all-linear"})
        patch.setattr("core.model.tuners.has_experts", lambda model: False)
        whole = train_here(workspace, config)
        broken = train_here(
            workspace, config, lambda job: len(curve(job.run)) >= 2 if job.run.trainer_log.exists() else False
        )
    assert broken.current_record().state == "aborted"
    finished(resume_here(broken))
    assert {"mlp.gate", "mlp.experts"} < adapted_in(broken.path)
    assert curve(broken) == curve(whole)
    finished(export_here(broken, tmp_path / "merged"))
