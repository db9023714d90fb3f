"""`shift_attn` against plain attention under a mask."""

import random

import pytest
import torch
from transformers import AttentionInterface, AutoModelForCausalLM

from core.config.compat.llamafactory import from_llamafactory
from core.data.tokens.encoded import Encoded
from core.train.fast import attention
from core.train.fast.path import FastPath
from tests.driving import curve, finished, train_here, warning_codes
from tests.gpu_stand_ins import H100, play
from tests.tiny import make_model

GROUP = 6


def masked_attention(module, query, key, value, attention_mask, scaling, s_aux=None, sliding_window=None, **_):
    """For one sequence. The later heads' groups begin half a group on."""
    heads, length = query.shape[1:3]
    positions = torch.arange(length)
    shifts = (torch.arange(heads) >= heads / 2) * (GROUP // 2)
    groups = (positions + shifts[:, None]) // GROUP
    behind = positions[:, None] - positions
    sees = (groups[:, :, None] == groups[:, None, :]) & (behind >= 0) & (behind < (sliding_window or length))
    key, value = (states.repeat_interleave(heads // states.shape[1], 1) for states in (key, value))
    scores = (query @ key.mT * scaling).masked_fill(~sees, -torch.inf)
    if s_aux is not None:
        scores = torch.cat([scores, s_aux.view(1, -1, 1, 1).expand(1, -1, length, 1)], -1)
    return (scores.softmax(-1)[..., :length] @ value).transpose(1, 2), None


AttentionInterface.register("shifted_by_mask", masked_attention)


def examples():
    draw = random.Random(0).choices
    prefix = draw(range(300), k=8)
    rows = [prefix + draw(range(300), k=length) for length in (17, 11, 1)] + [draw(range(300), k=3)]
    return [Encoded(ids, [(1, len(ids), 1.0)]) for ids in rows]


def with_gradient(model, loss):
    loss.backward()
    gradient = torch.cat([weight.grad.flatten() for weight in model.parameters()])
    model.zero_grad()
    return loss.item(), gradient


def one_by_one(folder, implementation):
    model = AutoModelForCausalLM.from_pretrained(folder, attn_implementation=implementation)
    rows = [torch.tensor(sequence.input_ids) for sequence in examples()]
    losses = [
        torch.nn.functional.cross_entropy(model(ids[None]).logits[0, :-1], ids[1:], reduction="sum") for ids in rows
    ]
    return with_gradient(model, sum(losses))


def shifted_path(folder):
    model = AutoModelForCausalLM.from_pretrained(folder).train()
    path = FastPath(model)
    path.shift_group_size = GROUP
    path.set_enabled(True)
    return model, path


def assert_same(actual, expected, share=1e-4):
    assert actual[0] == pytest.approx(expected[0], rel=share / 10)
    assert (actual[1] - expected[1]).norm() < share * expected[1].norm()


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("llama", {}),
        ("llama", {"hidden_size": 72, "num_attention_heads": 9, "num_key_value_heads": 3}),
        ("mistral", {"num_key_value_heads": 1, "sliding_window": 4}),
        ("gpt_oss", {"head_dim": 8, "num_local_experts": 4, "sliding_window": 4}),
    ],
)
def test_training_attends_within_groups_and_validation_to_everything(tmp_path, kind, settings):
    folder = make_model(tmp_path, kind, **settings)
    model, path = shifted_path(folder)
    assert_same(with_gradient(model, path.token_loss(model, examples()).loss), one_by_one(folder, "shifted_by_mask"))
    assert_same(with_gradient(model, path.token_loss(model.eval(), examples()).loss), one_by_one(folder, "eager"))


def test_a_gpu_gives_the_groups_to_the_variable_length_kernel(model, monkeypatch):
    expected = one_by_one(model, "shifted_by_mask")
    play(H100, monkeypatch)
    monkeypatch.setattr(attention, "_attention_by_sequence", None)
    model, path = shifted_path(model)
    with torch.autocast("cpu", torch.bfloat16):
        loss = path.token_loss(model, examples()).loss
    assert_same(with_gradient(model, loss), expected, share=0.04)


def test_no_token_depends_on_what_follows_it(model):
    model, path = shifted_path(model)
    whole = examples()[0]
    cut_short, ids = whole.truncate(14), whole.input_ids
    other_end = whole._replace(input_ids=ids[:14] + ids[:13:-1])
    first, *others = (path.log_probs(model, [each]).values[:13] for each in (whole, cut_short, other_end))
    assert all(torch.allclose(first, other, atol=1e-5) for other in others)


def test_a_run_has_it_in_training_alone_and_never_loses_it_in_silence(workspace, config, monkeypatch):
    given, warnings = from_llamafactory({"do_train": True, "shift_attn": True, "flash_attn": "fa2", "cutoff_len": 48})
    config = given | config | {"max_steps": 2, "val_size": 4, "eval_samples": 0, "learning_rate": 1e-9}
    plain = train_here(workspace, config | {"shift_attn": False})
    compute = FastPath.compute
    steps = []

    def failing_in_the_second_step(path, model, sequences):
        steps.extend([1] * model.training)
        assert len(steps) < 2
        return compute(path, model, sequences)

    monkeypatch.setattr(FastPath, "compute", failing_in_the_second_step)
    run = train_here(workspace, config)
    finished(run)
    (_, shifted), (_, fallen_back) = curve(run)
    assert abs(shifted - curve(plain)[0][1]) > 1e-3 and fallen_back == pytest.approx(curve(plain)[1][1], abs=1e-5)
    assert curve(run, "eval_loss")[0] == pytest.approx(curve(plain, "eval_loss")[0], abs=1e-5)
    assert not warnings and "shift_attn_dropped" in warning_codes(run)
    error = train_here(workspace, config | {"fast_path": False}).current_record().error
    assert error["code"] == "shift_attn_needs_fast_path"
