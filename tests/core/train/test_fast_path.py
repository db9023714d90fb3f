"""The fast path gives the stock gradient, or is not used."""

import os
import random
import subprocess
import sys
from functools import partial

import pytest
import torch
from datasets import Dataset
from peft import LoraConfig, get_peft_model
from torch._dynamo.backends.debugging import aot_eager
from transformers import AutoModelForCausalLM, AutoTokenizer
from trl import SFTConfig, SFTTrainer

from core.data.tokens.encoded import Encoded
from core.model import products
from core.train.fast import attention, blocked_attention, lora, loss
from core.train.fast.flat import flatten, split
from core.train.fast.path import FastPath
from core.train.fast.selfcheck import enable_if_correct
from tests.driving import curve, train_here, warning_codes
from tests.families import auto_class_of, make_family
from tests.tiny import ROWS, make_model, write_jsonl

WINDOW = {"sliding_window": 6}
FAMILIES = {
    "llama": {"attention_bias": True},
    "qwen2": WINDOW | {"use_sliding_window": True, "max_window_layers": 1},
    "qwen3": {"head_dim": 8},
    "mistral": WINDOW,
    "gemma2": WINDOW | {"head_dim": 8, "attn_logit_softcapping": 0.3, "final_logit_softcapping": 1.0},
    "gemma3_text": WINDOW | {"head_dim": 8},
    "granite": {"logits_scaling": 4.0},
    "gpt2": {},
    "mixtral": WINDOW | {"num_local_experts": 4},
    "gpt_oss": WINDOW | {"head_dim": 8, "num_local_experts": 4},
}
LLAMA4 = {
    "head_dim": 8,
    "attention_chunk_size": 8,
    "intermediate_size_mlp": 64,
    "moe_layers": [],
    "router_aux_loss_coef": 0.0,
}


def examples():
    """Two prefixes within a shorter one, a twin, one that is another's start, and an untrained end."""
    draw = random.Random(0).choices
    start = draw(range(300), k=5)
    stems = [start + draw(range(300), k=6), start + draw(range(300), k=4), []]
    rows = [stems[n % 3] + draw(range(300), k=8 + 3 * n) for n in range(6)]
    rows += [rows[0], rows[3][:15]]
    return [Encoded(ids, [(1 + n % 3, 5, 0.5), (7, len(ids) - n % 2, 1.0 + n)]) for n, ids in enumerate(rows)]


def tuned(folder, method, device="cpu"):
    model = AutoModelForCausalLM.from_pretrained(folder, attn_implementation="eager").to(device)
    tuner = LoraConfig(r=4, target_modules="all-linear", init_lora_weights=False, task_type="CAUSAL_LM")
    return (model if method == "full" else get_peft_model(model, tuner)).eval()


def chunk_the_logits(monkeypatch):
    monkeypatch.setattr(loss, "logits_per_chunk", lambda on_cpu: 330 * 7)
    monkeypatch.setattr(loss, "_CACHED_LOGITS", 0)
    monkeypatch.setattr(loss, "_MIN_TILE", 100)


def gradient(model):
    parts = [weight.grad.flatten() for weight in model.parameters() if weight.requires_grad]
    model.zero_grad()
    return torch.cat(parts)


def one_by_one(model):
    total, correct = 0.0, 0
    for sequence in examples():
        ids, weights = (torch.tensor(row, device=model.device) for row in (sequence.input_ids, sequence.weights))
        logits = model(ids[None]).logits[0, :-1].float()
        summed = (torch.nn.functional.cross_entropy(logits, ids[1:], reduction="none") * weights[1:]).sum()
        summed.backward()
        total, correct = total + summed.item(), correct + ((logits.argmax(1) == ids[1:]) & (weights[1:] > 0)).sum()
    return total, correct, gradient(model)


def flat(path, model, tokens):
    results = [path.compute(model, part) for part in split(examples(), tokens)]
    total = sum(result.loss for result in results)
    total.backward()
    return total.item(), sum(result.metric_sums for result in results), gradient(model)


def assert_same(actual, expected, share=1e-4):
    assert actual[0] == pytest.approx(expected[0], rel=share / 10)
    assert share > 1e-3 or actual[1] == expected[1]
    assert (actual[2] - expected[2]).norm() < share * expected[2].norm()


@pytest.mark.parametrize("method", ["lora", "full"])
@pytest.mark.parametrize("kind", FAMILIES)
@pytest.mark.parametrize("onednn", {False, torch.backends.mkldnn.is_available()})
def test_gradients_equal_those_of_each_example_alone(tmp_path, monkeypatch, kind, method, onednn):
    monkeypatch.setattr(products, "PREFER_ONEDNN", onednn)
    chunk_the_logits(monkeypatch)
    monkeypatch.setattr(blocked_attention, "_BLOCK", 6 if onednn else 64)
    model = tuned(make_model(tmp_path, kind, **FAMILIES[kind]), method)
    expected, path = one_by_one(model), FastPath(model)
    assert enable_if_correct(path, model, list(range(9, 40)), low_precision=False) is None
    for tokens in (4096, 50, 1):
        assert_same(flat(path, model, tokens), expected)
    with path.suspended():
        assert_same(one_by_one(model), expected)


@pytest.mark.parametrize("kind", ["llama", "mistral", "qwen2", "qwen3", "qwen3_moe"])
def test_fused_norms_and_rope_follow_the_weights_and_yarn_and_come_off_again(tmp_path, kind):
    yarn = {"rope_type": "yarn", "rope_theta": 100.0, "factor": 4.0, "original_max_position_embeddings": 8}
    experts = {"num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 16} if "moe" in kind else {}
    model = tuned(make_model(tmp_path, kind, head_dim=8, rope_parameters=yarn, **experts), "full")
    torch.manual_seed(0)
    for weight in model.parameters():
        if weight.ndim == 1:
            weight.data.uniform_(0.5, 3)
    expected = one_by_one(model)
    classes = [*map(type, model.modules())]
    with FastPath(model).enabled() as path:
        model.train().eval()  # as after a validation, or a checkpoint's probes
        for module in (model.model.norm, model.model.layers[0].self_attn):
            assert module.forward.__module__ == "core.train.fast.fused"
        assert_same(flat(path, model, 50), expected)
    assert [*map(type, model.modules())] == classes


def test_shared_kv_layers_get_their_gradient_when_checkpointed_and_towers_keep_their_attention(tmp_path):
    model = auto_class_of("gemma4").from_pretrained(make_family(tmp_path, "gemma4")).eval()
    for name, weight in model.named_parameters():
        weight.requires_grad = "language_model" in name
    configs = [model.config, model.config.text_config, model.config.vision_config, model.config.audio_config]
    before = [config._attn_implementation for config in configs]
    expected, path = one_by_one(model), FastPath(model)
    path.set_enabled(True)
    model.train().activation_checkpointing_enable({"use_reentrant": False})
    assert_same(flat(path, model, 4096), expected)
    path.remove()
    assert [config._attn_implementation for config in configs] == before


@pytest.mark.slow
@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="needs oneDNN")
def test_micro_batches_of_ever_new_sizes_do_not_fill_the_memory_with_onednns_code():
    script = """
import psutil, torch
from core.model import products
products.PREFER_ONEDNN, weight, held = True, torch.ones(576, 576), []
for tokens in range(700, 100, -1):
    products.matmul(torch.ones(tokens, 576), weight)
    held.append(psutil.Process().memory_info().rss)
print(held[-1] - held[100])
"""
    unset = {name: value for name, value in os.environ.items() if not name.endswith("CACHE_CAPACITY")}
    assert int(subprocess.check_output([sys.executable, "-c", script], env=unset)) < 50 * 2**20


def test_the_kernel_is_given_the_examples_bounds_and_the_window(tmp_path, monkeypatch):
    def as_documented(query, key, value, bounds, _, longest, __, scale, window_size, enable_gqa):
        owner = torch.bucketize(torch.arange(len(query)), bounds, right=True)
        behind = torch.arange(len(query))[:, None] - torch.arange(len(query))
        assert longest >= bounds.diff().max() and bounds.dtype == torch.int32
        mask = (owner[:, None] == owner) & (behind >= -window_size[1])
        mask &= (behind <= window_size[0]) | (window_size[0] == -1)
        heads = (states.transpose(0, 1) for states in (query, key, value))
        output = torch.nn.functional.scaled_dot_product_attention(*heads, mask, scale=scale, enable_gqa=enable_gqa)
        return output.transpose(0, 1)

    monkeypatch.setattr(attention, "varlen_attn", as_documented)
    monkeypatch.setattr(attention, "has_flash_kernel", lambda *_: True)
    model = tuned(make_model(tmp_path, "qwen2", **FAMILIES["qwen2"]), "lora")
    expected, path = one_by_one(model), FastPath(model)
    path.set_enabled(True)
    assert_same(flat(path, model, 4096), expected)


def test_a_shared_prefix_is_computed_once_and_micro_batches_keep_to_their_size():
    twins = [Encoded([*range(20), tail, 1, 2], [(21, 23, 1.0)]) for tail in range(30, 38)]
    assert flatten(twins, torch.device("cpu")).input_ids.numel() == 20 + 8 * 2
    sizes = [flatten(part, torch.device("cpu")).input_ids.numel() for part in split(examples(), 50)]
    assert max(sizes) <= 50 and len(sizes) < len(examples())


@pytest.mark.parametrize(
    ("kind", "settings", "code"),
    [
        ("bloom", {}, "fast_path_leaks"),
        ("lfm2", {"layer_types": ["conv", "full_attention"]}, "fast_path_leaks"),
        ("llama4_text", LLAMA4, "fast_path_unsupported"),
    ],
)
def test_a_model_that_it_would_get_wrong_trains_on_the_stock_path(workspace, config, tmp_path, kind, settings, code):
    config |= {"model_name_or_path": str(make_model(tmp_path / kind, kind, **settings)), "max_steps": 2, "val_size": 0}
    run, alone = train_here(workspace, config), {"fast_path": False, "max_tokens_per_pass": 1}
    assert (run.current_record().execution["path"], warning_codes(run)) == ("stock", [code])
    expected = train_here(workspace, config | alone)
    assert dict(curve(run)) == pytest.approx(dict(curve(expected)), abs=1e-5)
    assert warning_codes(expected) == []


def test_a_wrong_gradient_is_noticed_at_start_up(workspace, config, monkeypatch):
    original = lora._LoraFunction.backward
    monkeypatch.setattr(lora._LoraFunction, "backward", lambda ctx, outer: original(ctx, 1.02 * outer))
    run = train_here(workspace, config | {"max_steps": 1})
    assert (run.current_record().execution["path"], warning_codes(run)) == ("stock", ["fast_path_differs"])


def test_a_factor_on_the_logits_that_is_misread_is_noticed_even_in_16_bits(workspace, config, tmp_path, bf16_cpu):
    base = make_model(tmp_path / "base", "hyperclovax", logits_scaling=1.04)
    run = train_here(workspace, config | {"model_name_or_path": str(base), "max_steps": 1, "bf16": True})
    assert warning_codes(run) == ["fast_path_unsupported"]


@pytest.mark.parametrize("fast", [True, False])
def test_a_long_example_does_not_change_the_frequencies_of_short_ones(workspace, config, tmp_path, fast):
    rope = {"rope_type": "longrope", "rope_theta": 1e4, "short_factor": [1.0] * 4, "long_factor": [9.0] * 4}
    base = make_model(
        tmp_path / "base", "phi3", rope_parameters=rope, original_max_position_embeddings=45, pad_token_id=0
    )
    data = write_jsonl(tmp_path / "long.jsonl", [*ROWS[:7], {"prompt": "Tell me. " * 15, "response": "It is red."}])
    config |= {"model_name_or_path": str(base), "dataset": str(data), "max_steps": 1, "fast_path": fast}
    together, alone = (curve(train_here(workspace, config | {"max_tokens_per_pass": size})) for size in (4096, 1))
    assert dict(together) == pytest.approx(dict(alone), abs=1e-5)


def test_lora_leaves_a_router_alone(workspace, config, tmp_path):
    base = make_model(tmp_path / "base", "phimoe", num_local_experts=4)
    assert (
        train_here(workspace, config | {"model_name_or_path": str(base), "max_steps": 1}).current_record().error is None
    )


@pytest.mark.parametrize("fast", [True, False])
def test_twenty_steps_give_stock_trls_losses(workspace, config, model, tmp_path, fast):
    shared = {"max_steps": 20, "learning_rate": 1e-2, "lr_scheduler_type": "constant", "use_cpu": True}
    shared |= {"train_sampling_strategy": "sequential", "per_device_train_batch_size": 4}
    run = train_here(workspace, config | shared | {"val_size": 0, "fast_path": fast})
    tokenizer, rows = AutoTokenizer.from_pretrained(model), []
    for row in ROWS:
        prompt = tokenizer(f"<|im_start|>user\n{row['prompt']}<|im_end|>\n<|im_start|>assistant\n").input_ids
        answer = tokenizer(row["response"] + "<|im_end|>").input_ids
        rows.append({"input_ids": prompt + answer, "labels": [-100] * len(prompt) + answer})
    args = SFTConfig(tmp_path / "trl", **shared, logging_steps=1, bf16=False, save_strategy="no", disable_tqdm=True)
    tuner = LoraConfig(r=16, lora_alpha=32, target_modules="all-linear", task_type="CAUSAL_LM")
    base = AutoModelForCausalLM.from_pretrained(model)
    stock = SFTTrainer(base, args, train_dataset=Dataset.from_list(rows), peft_config=tuner)
    stock.train()
    for ours, theirs in (("loss", "loss"), ("accuracy", "mean_token_accuracy")):
        expected = [event[theirs] for event in stock.state.log_history if "loss" in event]
        assert [value for _, value in curve(run, ours)] == pytest.approx(expected, abs=1e-4)
    assert run.current_record().execution["path"] == ("fast" if fast else "stock")


@pytest.mark.parametrize("fast", [True, False])
def test_a_mixture_of_experts_has_its_balancing_term_once_a_step(workspace, config, tmp_path, fast):
    def first_loss(weight):
        folder = make_model(tmp_path / str(weight), "mixtral", router_aux_loss_coef=weight)
        values = {"model_name_or_path": str(folder), "max_steps": 1, "max_tokens_per_pass": 64, "fast_path": fast}
        return curve(train_here(workspace, config | values))[0][1]

    assert first_loss(0.5) - first_loss(0.0) == pytest.approx(0.5 * 2, rel=0.25)  # An even load scores 2.


@pytest.mark.parametrize("values", [{"bf16": True}, {"quantization_bit": 4}, {"quantization_bit": 8}], ids=str)
def test_lower_precisions_pass_the_comparison_and_follow_the_stock_path(workspace, config, values, bf16_cpu):
    config |= values | {"max_steps": 3, "val_size": 0}
    fast, stock = train_here(workspace, config), train_here(workspace, config | {"fast_path": False})
    assert (fast.current_record().execution["path"], warning_codes(fast)) == ("fast", [])
    assert dict(curve(fast)) == pytest.approx(dict(curve(stock)), abs=0.05)


def test_a_trainer_argument_that_changes_the_loss_is_honoured(workspace, config):
    plain = train_here(workspace, config | {"max_steps": 1})
    other = train_here(workspace, config | {"max_steps": 1, "extra_args": {"loss_type": "dft"}})
    assert warning_codes(other) == ["fast_path_bypassed"]
    assert curve(other)[0][1] < 0.1 * curve(plain)[0][1]


def test_dft_multiplies_each_tokens_term_by_its_weight(workspace, config):
    config |= {"max_steps": 1, "extra_args": {"loss_type": "dft"}}
    plain = train_here(workspace, config)
    weighted = train_here(workspace, config | {"loss_scale": {"/.+/": 3}})
    assert 2 < curve(weighted)[0][1] / curve(plain)[0][1] < 3  # The EOS token keeps the weight 1.


@pytest.mark.parametrize("works", [True, False])
@pytest.mark.slow
def test_compiling_changes_no_loss_and_its_failure_ends_no_run(workspace, config, monkeypatch, works):
    def backend(graph, inputs):
        """Inductor would take minutes."""
        assert works, "no compiler"
        return aot_eager(graph, inputs)

    torch.compiler.reset()
    monkeypatch.setattr(torch, "compile", partial(torch.compile, backend=backend))
    config |= {"max_steps": 3}
    run = train_here(workspace, config | {"torch_compile": True})
    assert (run.current_record().execution["compiled"], warning_codes(run)) == (
        works,
        [] if works else ["not_compiled"],
    )
    assert dict(curve(run)) == pytest.approx(dict(curve(train_here(workspace, config))), abs=1e-5)


@pytest.mark.parametrize("values", [{}, {"streaming": True}, {"fast_path": False}], ids=str)
def test_a_pack_trains_as_a_batch_of_its_examples(workspace, config, tmp_path, values):
    data = tmp_path / "ids.jsonl"
    data.write_text("".join(f'{{"input_ids": {list(range(n, n + 10))}}}\n' for n in range(5, 53)))
    config |= {"dataset": str(data), "max_steps": 5, "val_size": 0, "train_sampling_strategy": "sequential"}
    packs = {"packing": True, "cutoff_len": 35, "per_device_train_batch_size": 2}
    packed, batched = (
        train_here(workspace, config | more) for more in (packs | values, {"per_device_train_batch_size": 6})
    )
    assert dict(curve(packed)) == pytest.approx(dict(curve(batched)), abs=1e-5)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("kind", ["llama", "qwen2", "mistral"])
def test_gradients_on_a_gpu_agree_within_bfloat16s_noise(tmp_path, kind, compiled):
    model = tuned(make_model(tmp_path, kind, **FAMILIES[kind]), "lora", "cuda")
    expected, path = one_by_one(model), FastPath(model, autocast=True)
    path.set_compiled(compiled)
    with torch.autocast("cuda", torch.bfloat16):
        assert enable_if_correct(path, model, list(range(9, 40)), low_precision=True) is None
        assert_same(flat(path, model, 4096), expected, share=0.1)


@pytest.mark.parametrize("method", ["lora", "full"])
def test_log_probs_at_a_temperature_take_any_loss(tmp_path, monkeypatch, method):
    chunk_the_logits(monkeypatch)
    model = tuned(make_model(tmp_path, "gemma2", **FAMILIES["gemma2"]), method)
    sequences, rows = examples(), []
    for sequence in sequences:
        ids = torch.tensor(sequence.input_ids)
        log_probs = (model(ids[None]).logits[0, :-1] / 0.7).log_softmax(1).gather(1, ids[1:, None])[:, 0]
        rows.append(log_probs[torch.tensor(sequence.weights[1:]) > 0])
    expected = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True)
    factors = torch.randn(expected.shape, generator=torch.Generator().manual_seed(0))
    (expected * factors).sum().backward()
    expected_gradient = gradient(model)
    with FastPath(model).enabled() as path:
        actual = path.log_probs(model, sequences, temperature=0.7)
        (actual.rows() * factors).sum().backward()
    assert torch.allclose(actual.rows(), expected, atol=1e-5) and torch.equal(actual.mask(), expected != 0)
    assert (gradient(model) - expected_gradient).norm() < 1e-4 * expected_gradient.norm()
