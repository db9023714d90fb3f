import random

import pytest
import torch

from core.config.job_options import Sampling
from core.data.tokens.encoded import Encoded
from core.inference.engine import scoring
from core.inference.engine.kv_cache import KvCache
from core.inference.engine.runner import Runner
from core.inference.loading import ModelLoader
from core.inference.local_generator import LocalGenerator
from core.runs.model_ref import ModelRef


@pytest.fixture(scope="module")
def loaded(model):
    return ModelLoader(ModelRef.of_model(str(model), False)).base()


def made_up_sequences(count):
    """They share beginnings, some are equal, and their trained tokens are in one span or in two."""
    rng = random.Random(0)
    sequences = []
    for _ in range(count):
        ids = [7, 8, 9][: rng.randint(1, 3)] + rng.choices(range(5, 8), k=rng.randint(5, 40))
        edges = sorted(rng.sample(range(1, len(ids) + 1), rng.choice([2, 4])))
        sequences.append(Encoded(ids, [(start, end, 0.5) for start, end in zip(edges[::2], edges[1::2], strict=True)]))
    return sequences + sequences[:2]


@torch.no_grad()
def stock_score(model, sequence):
    labels = torch.tensor(sequence.labels[1:])
    logits = model(torch.tensor([sequence.input_ids])).logits[0, :-1]
    loss = torch.nn.functional.cross_entropy(logits, labels, reduction="sum").item()
    return pytest.approx((loss, (logits.argmax(1) == labels).sum().item(), sequence.trained_tokens), rel=1e-5)


@pytest.mark.parametrize(("room", "most_tokens", "most_targets"), [(4096, 512, 256), (30, 16, 5)])
def test_scores_are_the_stock_models_however_the_passes_fall(loaded, monkeypatch, room, most_tokens, most_targets):
    monkeypatch.setattr(scoring, "_MOST_TARGETS", most_targets)
    sequences, cache = made_up_sequences(20), KvCache(room)
    found = dict(scoring.scores(Runner(loaded.model), cache, sequences, most_tokens))
    fitting = {at: one for at, one in enumerate(sequences) if one.spans[-1][1] - 1 <= room}
    assert (found, cache.in_use) == ({at: stock_score(loaded.model, one) for at, one in fitting.items()}, 0)


def test_a_prompt_that_was_answered_is_not_computed_again_and_a_fault_costs_no_answer(loaded, monkeypatch):
    prompts = [Encoded([7, token, *range(20, 50)], []) for token in (5, 6)]
    sequence = Encoded([*prompts[0].input_ids, 11, 12], [(32, 34, 1.0)])
    generator, sampling = LocalGenerator(loaded.model, loaded.encoder), Sampling(max_new_tokens=6)
    expected = {one.index: one.token_ids for one in generator.generate(prompts, sampling)}
    passes, logits = [], Runner.logits
    monkeypatch.setattr(Runner, "logits", lambda self, flat: passes.append(len(flat.tokens)) or logits(self, flat))
    generator.hold(sequence)
    assert (generator.score([sequence]), passes) == ({0: stock_score(loaded.model, sequence)}, [2])

    monkeypatch.setattr(scoring, "score_of", lambda *_: 1 / 0)
    answers = {}
    for one in generator.generate(prompts, sampling, ends_early=lambda index, ids: index == 0):
        answers[one.index] = one.token_ids
        assert generator.score([sequence]) == {}
    assert answers == {0: expected[0][:1], 1: expected[1]}
