import random
from array import array
from collections import Counter

import numpy as np
import pytest
import torch
from peft import LoraConfig, get_peft_model
from transformers import AutoModelForCausalLM, TopKLogitsWarper, TopPLogitsWarper

from core.config.job_options import Sampling
from core.data.tokens.encoded import Encoded
from core.inference import sampler
from core.inference.engine import runner, scheduler
from core.inference.engine.kv_cache import SCRATCH_SLOT, KvCache
from core.inference.generation import in_prompt_order
from core.inference.loading import ModelLoader
from core.inference.local_generator import LocalGenerator
from core.inference.static_batches import StaticBatches
from core.runs.model_ref import ModelRef
from tests.families import FAMILIES, auto_class_of, family_config, family_tokenizer
from tests.tiny import make_model

SHARED = [*range(40, 110)]
PROMPTS = [Encoded([*SHARED, *range(120 + n, 120 + n + more)], []) for n, more in enumerate((1, 4, 4, 11))]
PROMPTS += [Encoded(SHARED[:20:-1], []), Encoded([50], []), PROMPTS[1]]
SIX = Sampling(max_new_tokens=6)
ENDLESS = {"eos_token_id": [10**6]}
RECURRENT = {"qwen3_5", "granite4_hybrid", "lfm2", "nemotron_h", "nemotron_h_moe"}


@pytest.fixture(scope="module")
def encoder(model):
    return ModelLoader(ModelRef.of_model(str(model), False)).encoder()


@pytest.fixture
def llama(model):
    return AutoModelForCausalLM.from_pretrained(model)


@pytest.fixture
def static_rows(monkeypatch):
    """The indices of the rows that went to transformers' `generate`."""
    indices = set()
    sample = StaticBatches._sample

    def noting(self, rows, pause):
        indices.update(row.index for row in rows)
        sample(self, rows, pause)

    monkeypatch.setattr(StaticBatches, "_sample", noting)
    return indices


def computed_tokens(model):
    """A list that gets the count of tokens of each forward pass."""
    counts = []
    model.get_input_embeddings().register_forward_hook(lambda _, arguments, output: counts.append(arguments[0].numel()))
    return counts


def tokens_of(generator, prompts=PROMPTS, sampling=SIX, **settings):
    return [one.token_ids for one in in_prompt_order(generator.generate(prompts, sampling, **settings))]


def assert_greedy_as_stock(model, encoder, prompts=PROMPTS, batch_size=None):
    """Each token is the likeliest of a plain forward pass, and has its log-probability."""
    completions = in_prompt_order(
        LocalGenerator(model, encoder, batch_size, ENDLESS).generate(prompts, SIX, logprobs=True)
    )
    for prompt, completion in zip(prompts, completions, strict=True):
        with torch.no_grad():
            logits = model(torch.tensor([prompt.input_ids + completion.token_ids]), use_cache=False).logits
        expected = logits[0, -7:-1].log_softmax(-1).max(-1)
        assert completion.token_ids == expected.indices.tolist()
        assert completion.logprobs == pytest.approx(expected.values.tolist(), abs=1e-4)


@pytest.mark.parametrize("family", [name for name in FAMILIES if name not in RECURRENT] + ["qwen3_5"])
def test_each_family_answers_as_its_stock_forward_pass(family, encoder, static_rows, monkeypatch):
    monkeypatch.setattr(scheduler, "_CPU_SIZES", (4, 48))  # Rows wait, and prompts take several passes.
    torch.manual_seed(0)
    model = auto_class_of(family).from_config(family_config(family, family_tokenizer(family))).eval()
    prompts = PROMPTS[:4] if family in RECURRENT else PROMPTS
    counts = computed_tokens(model)
    assert_greedy_as_stock(model, encoder, prompts)
    assert len(static_rows) == (len(prompts) if family in RECURRENT else 0)
    assert sum(count >= len(SHARED) for count in counts[: -len(prompts)]) <= 2  # the prefix, and its self-check


@pytest.mark.parametrize(
    ("kind", "settings", "is_static"),
    [
        ("gemma2", {"attn_logit_softcapping": 0.05, "sliding_window": 8, "head_dim": 8}, False),
        ("mistral", {"sliding_window": 16}, False),
        ("gpt2", {}, False),
        ("bloom", {}, True),
        ("llama", {"rope_parameters": {"rope_type": "dynamic", "factor": 2.0, "rope_theta": 1e4}}, True),
    ],
)
def test_soft_capping_windows_and_learnt_positions(tmp_path, encoder, static_rows, kind, settings, is_static):
    model = AutoModelForCausalLM.from_pretrained(make_model(tmp_path, kind, **settings), attn_implementation="eager")
    assert_greedy_as_stock(model, encoder)
    assert bool(static_rows) == is_static


@pytest.mark.parametrize("variant", ["merged", "no_room", "dora"])
def test_an_adapter_answers_without_a_change_to_the_model(llama, encoder, static_rows, monkeypatch, variant):
    if variant == "no_room":
        monkeypatch.setattr(runner, "_COPY_SHARE", 0)
    config = LoraConfig(target_modules="all-linear", init_lora_weights=False, lora_dropout=0.5, lora_alpha=3)
    config.use_dora = variant == "dora"
    base_tokens = tokens_of(LocalGenerator(llama, encoder, None, ENDLESS))
    tuned = get_peft_model(llama, config).train()
    weights = {name: weight.clone() for name, weight in tuned.state_dict().items()}
    in_training = tokens_of(LocalGenerator(tuned, encoder, None, ENDLESS))
    assert all(module.training for module in tuned.modules()) and tuned.config._attn_implementation == "sdpa"
    assert all(weight.equal(weights[name]) for name, weight in tuned.state_dict().items())
    assert base_tokens != in_training == tokens_of(LocalGenerator(tuned.eval(), encoder, None, ENDLESS))
    assert_greedy_as_stock(tuned, encoder)
    assert not static_rows


def test_no_token_is_computed_twice_nor_as_padding(llama, encoder):
    generator = LocalGenerator(llama, encoder, None, ENDLESS)
    tokens_of(generator, [Encoded([7], [])])  # the self-check
    counts = computed_tokens(llama)
    answers = tokens_of(generator)
    sequences = [prompt.input_ids + answer[:-1] for prompt, answer in zip(PROMPTS, answers, strict=True)]
    assert sum(counts) == len({tuple(tokens[: end + 1]) for tokens in sequences for end in range(len(tokens))})
    counts.clear()
    tokens_of(generator, [Encoded([*SHARED, 9, 9], [])])
    assert counts == [2, 1, 1, 1, 1, 1]


@pytest.mark.parametrize(("length", "gathered"), [(100, [100 + 5 * 4]), (200, [5 * 4, 200])])
def test_rows_meet_their_prefix_together_and_only_logits_need_the_last_mlp(
    llama, encoder, length, gathered, static_rows
):
    for layer in llama.model.layers:  # With random weights, attention is nearly uniform.
        layer.self_attn.q_proj.weight.data *= 50
    prefix = [40 + n % 70 for n in range(length)]
    prompts = [Encoded([*prefix, *range(120 + n, 124 + n)], []) for n in range(5)]
    assert_greedy_as_stock(llama, encoder, prompts, batch_size=3)
    generator = LocalGenerator(llama, encoder, None, ENDLESS)
    tokens_of(generator, [Encoded(prefix, [])])
    tokens = []
    llama.model.layers[-1].mlp.register_forward_hook(lambda _, arguments, output: tokens.append(output.shape[1]))
    with torch.profiler.profile(record_shapes=True) as profile:
        tokens_of(generator, prompts, Sampling(max_new_tokens=1))
    keys = [event.input_shapes[1] for event in profile.events() if "flash_attention" in event.name]
    assert ([blocks * width for blocks, _, width, _ in keys], tokens) == (gathered * len(llama.model.layers), [5])
    assert not static_rows


def test_a_row_that_ends_makes_way_for_the_next_at_once(llama, encoder):
    generator = LocalGenerator(llama, encoder, 2, ENDLESS)
    prompts = [Encoded([50 + n], []) for n in range(4)]
    generator.add(generator.rows(prompts, SIX, ends_early=lambda index, tokens: index > 0 and len(tokens) == 2))
    assert [[row.index for row in generator.step()] for _ in range(6)] == [[], [1], [], [2], [], [0, 3]]
    assert not generator.is_busy


def test_a_seeded_row_is_the_same_among_others_and_one_that_fails_or_is_dropped_leaves_alone(llama, encoder):
    seeded = Sampling(max_new_tokens=8, temperature=1.0, top_p=0.9, repetition_penalty=1.3, seed=5)
    alone = tokens_of(LocalGenerator(llama, encoder, 1, ENDLESS), [PROMPTS[0]] * 2, seeded)
    assert alone[0] != alone[1]
    assert tokens_of(LocalGenerator(llama, encoder, 2, ENDLESS | {"min_length": 0}), [PROMPTS[0]] * 2, seeded) == alone
    generator = LocalGenerator(llama, encoder, None, ENDLESS)
    others = generator.rows(PROMPTS, Sampling(max_new_tokens=5, temperature=2.0), ends_early=lambda at, _: not 1 / at)
    generator.add(others)
    left = generator.step()
    others[1].drop()
    generator.add(own := generator.rows([PROMPTS[0]] * 2, seeded))
    while generator.is_busy:
        left += generator.step()
    assert Counter(left) == Counter(others + own)
    assert [row.completion().token_ids for row in own] == alone
    assert others[1].is_dropped and [len(row.completion().token_ids) for row in others[2:]] == [5] * 5
    with pytest.raises(ZeroDivisionError):
        others[0].completion()


def test_a_small_cache_changes_no_answer_and_is_never_outgrown(llama, encoder, static_rows, monkeypatch):
    prompts = [*(Encoded([50 + n] * 5, []) for n in range(5)), Encoded(SHARED[:40], []), PROMPTS[0]]
    long = Sampling(max_new_tokens=30)
    expected = tokens_of(LocalGenerator(llama, encoder, None, ENDLESS), prompts, long)
    monkeypatch.setattr(runner, "_COPY_SHARE", 0)
    monkeypatch.setattr(runner, "_free_bytes", lambda device: 2 * 60 * runner._bytes_per_token[llama])
    generator = LocalGenerator(llama, encoder, None, ENDLESS)
    assert tokens_of(generator, prompts, long) == expected
    assert static_rows == {5, 6}  # One outgrows the cache, and one never fits.
    assert {len(keys) for keys, _ in generator._engine._cache._layers.values()} == {61}


def test_the_cache_gives_each_prefix_a_slot_of_its_own():
    rng = random.Random(0)
    cache = KvCache(24)
    written = {}
    sequences = [([], array("q")) for _ in range(4)]
    for _ in range(3000):
        tokens, slots = rng.choice(sequences)
        if not cache.room or rng.random() < 0.15:
            tokens.clear()
            cache.release(slots)
            continue
        tokens.append(rng.randrange(2))
        if (slot := cache.append(slots, tokens[-1])) != SCRATCH_SLOT:
            written[slot] = [*tokens]
        assert all(written[slot] == own[: at + 1] for own, held in sequences for at, slot in enumerate(held))
        assert cache.in_use == len({slot for _, held in sequences for slot in held})
    assert len(written) == 24


def test_a_model_that_mixes_tokens_outside_attention_fails_the_self_check(llama, encoder, static_rows, capsys):
    llama.model.layers[0].mlp.register_forward_hook(lambda _, arguments, output: output + arguments[0].cumsum(1))
    assert len(tokens_of(LocalGenerator(llama, encoder))) == len(static_rows) == len(PROMPTS)
    assert "SelfCheckFailed" in capsys.readouterr().err


def test_after_a_fault_rows_go_on_where_they_were(llama, encoder, static_rows, monkeypatch):
    sampled = Sampling(max_new_tokens=6, temperature=1.0, seed=1)
    generator = LocalGenerator(llama, encoder, None, ENDLESS)
    expected = tokens_of(generator, PROMPTS, sampled)

    def break_the_engine(index, tokens):
        if len(tokens) == 3:
            monkeypatch.setattr(runner.Runner, "logits", lambda *_: 1 / 0)

    assert tokens_of(generator, PROMPTS, sampled, ends_early=break_the_engine) == expected
    assert len(static_rows) == len(PROMPTS)


def test_a_min_p_of_one_leaves_only_the_likeliest_token(llama, encoder):
    sampled = Sampling(max_new_tokens=6, temperature=2.0, seed=0)
    generator = LocalGenerator(llama, encoder, None, ENDLESS)
    truncating = LocalGenerator(llama, encoder, None, ENDLESS | {"min_p": 1.0})
    assert tokens_of(truncating, PROMPTS, sampled) == tokens_of(generator) != tokens_of(generator, PROMPTS, sampled)


@pytest.mark.parametrize(("top_k", "top_p"), [(0, 0.5), (0, 0.97), (40, 1.0), (40, 0.8)])
def test_top_k_and_top_p_keep_what_transformers_keeps(top_k, top_p):
    logits = torch.randn(5, 1000, generator=torch.Generator().manual_seed(0))
    expected = TopPLogitsWarper(top_p)(None, TopKLogitsWarper(top_k or 1000)(None, logits)).isfinite()
    assert (sampler._truncated(logits.softmax(-1), top_k, top_p) > 0).equal(expected)


def test_tokens_are_drawn_by_their_probabilities():
    weights = torch.tensor([0.3, 0, 0.05, 0.15, 0, 0, 0, 0, 0.1, 0, 0.4])
    tokens = sampler._draw(weights.expand(20_000, -1), [np.random.default_rng(0)] * 20_000)
    shares = torch.tensor(tokens).bincount() / len(tokens)
    assert shares.allclose(weights, atol=0.01) and not shares[weights == 0].any()
    assert sampler._draw(weights[None] * torch.nan, [np.random.default_rng(0)]) == [-1]
