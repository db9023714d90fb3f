"""Generation through vLLM's stand-in gives what our own engine gives, or does not go there."""

import os
from dataclasses import replace

import pytest
import torch

from core.config.job_options import Sampling
from core.inference import vllm_engine
from core.inference.generation import Chat, JsonSchema, in_prompt_order
from core.inference.loading import load_generators
from core.model.memory import GIB
from core.runs.model_ref import ModelRef
from tests import stand_in_vllm
from tests.stand_in_vllm import LLMEngine

CHATS = [Chat([{"role": "user", "content": text}]) for text in ("Box 77 is for SKY", "Why?")]
SHORT = Sampling(max_new_tokens=6)


@pytest.fixture(autouse=True)
def engines(monkeypatch):
    monkeypatch.setattr(os, "environ", os.environ.copy())
    monkeypatch.setattr(vllm_engine, "_is_on_cuda", lambda model: True)
    monkeypatch.setattr(vllm_engine, "FEWEST_ROWS", 2)
    monkeypatch.setattr(vllm_engine, "_PROBE_TOKENS", 3)
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda device: (40 * GIB, 80 * GIB))
    return stand_in_vllm.install(monkeypatch)


@pytest.fixture
def generators(taught):
    return load_generators(ModelRef.of_run(taught, None), with_base=True)


def completed(generator, chats=CHATS, sampling=SHORT, **settings):
    return in_prompt_order(generator.generate(chats, sampling, **settings))


def without_vllm(generator):
    return replace(generator, vllm=None)


@pytest.mark.parametrize("name", ["base", "tuned"])
def test_answers_logprobs_and_confidence_are_our_own(generators, engines, name):
    def scored(generator):
        tokens = {0: [], 1: []}
        settings = {
            "on_text": lambda index, text: None,
            "on_tokens": lambda index, new: tokens[index].extend(new),
            "top_logprobs": 2,
        }
        completions = completed(generator, logprobs=True, **settings)
        likeliest = [other for own in tokens.values() for token in own for other in token.likeliest]
        exact = [(one.text, one.token_ids, one.finish_reason) for one in completions]
        numbers = [number for one in completions for number in (*one.logprobs, one.confidence)]
        return exact + [one.written for one in likeliest], numbers + [one.logprob for one in likeliest]

    exact, numbers = scored(without_vllm(generators[name]))
    assert scored(generators[name]) == (exact, pytest.approx(numbers, abs=1e-4))
    [engine] = engines
    assert [asked.logprobs for asked in engine.asked[-2:]] == [2, 2]
    assert (engine.arguments.gpu_memory_utilization, os.environ["VLLM_NO_USAGE_STATS"]) == (
        pytest.approx(0.1, 0.01),
        "1",
    )


def test_a_stop_text_and_a_closed_call_end_their_requests(generators, engines):
    generator = generators["base"]
    stop = [completed(without_vllm(generator))[0].text[2:4]]
    assert completed(generator, stop=stop) == completed(without_vllm(generator), stop=stop)
    assert not engines[0].requests
    completions = generator.generate(CHATS, SHORT, ends_early=lambda index, tokens: index == 0)
    next(completions)
    assert engines[0].requests
    completions.close()
    assert not engines[0].requests and not generator.is_busy


def test_sampling_is_passed_on_with_a_seed_for_each_row(generators, engines):
    settings = {"temperature": 0.7, "top_p": 0.9, "top_k": 5, "repetition_penalty": 1.1}
    for _ in range(2):
        completed(generators["base"], sampling=Sampling(max_new_tokens=1, seed=3, **settings))
    first, second, *again = engines[0].asked[1:]
    assert vars(first).items() >= settings.items() and first.seed != second.seed and again == [first, second]


def test_what_vllm_cannot_do_alike_stays_with_us(generators, engines):
    generator = generators["base"]
    completed(generator, CHATS[:1])
    completed(generator, constraint=JsonSchema({"type": "object"}))
    assert not engines
    generator.start_vllm()
    completed(generator, constraint=JsonSchema({"type": "object"}))
    completed(generator, sampling=Sampling(max_new_tokens=1, temperature=0.001))
    completed(generator, [Chat([{"role": "user", "content": "x " * 130}])])
    assert len(engines[0].asked) == 1  # the self-check


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (lambda logits, ids, adapter: logits(ids, adapter) * 3, "differ by"),
        (lambda logits, ids, adapter: logits(ids, None), "effect could not be confirmed"),
        (lambda logits, ids, adapter: 1 / 0, "division by zero"),
    ],
)
def test_a_vllm_that_computes_otherwise_is_not_used(generators, engines, monkeypatch, capsys, fault, words):
    real = LLMEngine.logits
    monkeypatch.setattr(LLMEngine, "logits", lambda self, *given: fault(real.__get__(self), *given))
    if "effect" in words:  # as for an adapter that changes little
        monkeypatch.setitem(vllm_engine._TOLERANCE, torch.float32, 1e9)
    for _ in range(2):
        assert completed(generators["tuned"]) == completed(without_vllm(generators["tuned"]))
    assert [engine.is_shut_down for engine in engines] == [True] and words in capsys.readouterr().err


def test_rows_go_on_with_us_when_vllm_dies_half_way(generators, engines, monkeypatch, capsys):
    generator = generators["base"]
    generator.start_vllm()

    def die(index, tokens):
        if len(tokens) == 3:
            monkeypatch.setattr(LLMEngine, "step", lambda self: 1 / 0)

    assert completed(generator, ends_early=die) == completed(without_vllm(generator))
    assert engines[0].is_shut_down and "vLLM" in capsys.readouterr().err


def test_it_is_not_started_when_turned_off_or_without_room(taught, generators, engines, monkeypatch):
    monkeypatch.setenv("TUNEBOARD_VLLM", "0")
    completed(load_generators(ModelRef.of_run(taught, None), with_base=False)["tuned"])
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda device: (4 * GIB, 80 * GIB))
    completed(generators["tuned"])
    assert not engines
