"""`dpo`, `kto` and `rm` on the fast path: the stock path's results, and the reference model run once for a sequence."""

import math

import pytest
import torch
from accelerate import Accelerator
from torch.nn.modules.module import register_module_forward_pre_hook

from core.data.tokens.encoded import Encoded
from core.packs.format import TRAINER_STATE
from core.runs.checkpoints import complete_checkpoints
from core.train import reference_cache
from core.train.fast.flat import flatten, split
from core.train.fast.path import FastPath
from core.train.stages import log_ratios
from core.train.stages.dpo import DpoTrainer, side_by_side
from core.train.stages.kto import KtoTrainer
from core.train.stages.log_ratios import LogRatioTrainer
from tests.driving import curve, finished, resume_here, train_here, warning_codes
from tests.tiny import PAIRS, VERDICTS, write_jsonl

ROWS, HELD_OUT = 8, 3


@pytest.fixture
def config_for(config, tmp_path):
    """Two shuffled epochs of two steps, with a validation after each. A step has several micro-batches."""

    def make(stage, **values):
        rows = (VERDICTS if stage == "kto" else PAIRS)[: ROWS + HELD_OUT]
        data = {"stage": stage, "dataset": str(write_jsonl(tmp_path / "rows.jsonl", rows)), "val_size": HELD_OUT}
        steps = {"max_steps": 4, "eval_steps": 2, "per_device_train_batch_size": 4, "max_tokens_per_pass": 100}
        no_samples = {} if stage == "rm" else {"eval_samples": 0}
        tuner = {} if "finetuning_type" in values else {"lora_target": "v_proj"}
        return config | data | steps | no_samples | tuner | {"learning_rate": 3e-3} | values

    return make


def curves(run):
    finished(run)
    return [value for key in ("loss", "margin", "eval_loss", "eval_margin") for _, value in curve(run, key)]


def outcome(run):
    return run.current_record().execution["path"], warning_codes(run)


@pytest.fixture
def scored_by_reference(monkeypatch):
    """The sequences that a run's reference model is given on the fast path, after the self-check."""
    scored, log_probs = [], FastPath.log_probs

    def recording(path, model, sequences, *more):
        if not hasattr(model, "peft_config"):
            scored.extend(tuple(sequence.input_ids) for sequence in sequences if sequence.prompt_length)
        return log_probs(path, model, sequences, *more)

    monkeypatch.setattr(FastPath, "log_probs", recording)
    return scored


@pytest.mark.parametrize(
    ("stage", "values"),
    [("dpo", {"pref_ftx": 0.5}), ("dpo", {"pref_loss": "orpo"}), ("kto", {}), ("rm", {})],
    ids=str,
)
def test_an_adapter_learns_as_on_the_stock_path(workspace, config_for, monkeypatch, stage, values):
    monkeypatch.setattr(Accelerator, "gather_for_metrics", lambda *_: pytest.fail("Other ranks would have to join."))
    fast, stock = (train_here(workspace, config_for(stage, **values, fast_path=on)) for on in (True, False))
    assert [outcome(fast), outcome(stock)] == [("fast", []), ("stock", [])]
    assert curves(fast) == pytest.approx(curves(stock), abs=1e-4)
    assert dict(curve(fast, "grad_norm")) == pytest.approx(dict(curve(stock, "grad_norm")), rel=1e-3)


def test_the_reference_scores_a_sequence_once_even_across_a_resume(workspace, config_for, scored_by_reference):
    config = config_for("dpo")
    unbroken = train_here(workspace, config)
    assert len(scored_by_reference) == 2 * (ROWS + HELD_OUT)
    scored_by_reference.clear()
    run = resume_here(train_here(workspace, config, lambda job: len(curve(job.run)) >= 2))
    assert len(scored_by_reference) == 2 * (ROWS + HELD_OUT)
    assert curves(run) == curves(unbroken)
    weights = [(one.path / "adapter_model.safetensors").read_bytes() for one in (run, unbroken)]
    assert weights[0] == weights[1]
    assert (complete_checkpoints(run)[-1].path / reference_cache.FILE).exists()
    assert not (run.path / reference_cache.FILE).exists() and TRAINER_STATE.fullmatch(reference_cache.FILE)


def test_a_full_cache_keeps_what_it_has_and_room_for_validation(
    workspace, config_for, scored_by_reference, monkeypatch
):
    monkeypatch.setattr(log_ratios, "_CACHE_CAPACITY", 6)
    run = train_here(workspace, config_for("kto"))
    mismatched = 2 * ROWS + HELD_OUT  # In training they are new in each epoch.
    assert len(scored_by_reference) <= ROWS + (ROWS - 6) + HELD_OUT + mismatched
    assert len(torch.load(run.path / "checkpoint-4" / reference_cache.FILE)["keys"]) == 6 + 2 * HELD_OUT


def test_the_cache_takes_no_nan_and_no_values_of_another_precision(tmp_path):
    one_process = type("Accelerator", (), {"num_processes": 1})
    first, other_span, failed = (Encoded([1, 2, 3, 4], [(start, 4, 1.0)]) for start in (1, 2, 3))
    cache = reference_cache.ReferenceCache("float32")
    cache.add([first, failed], torch.tensor([-1.5, math.nan]))
    cache.commit([first, other_span, failed], 9, one_process)
    cache.save(tmp_path)
    for key, expected in {"float32": [True, False, False], "float16": [False] * 3}.items():
        loaded = reference_cache.ReferenceCache(key)
        loaded.load(tmp_path)
        assert [sequence in loaded for sequence in (first, other_span, failed)] == expected
    loaded = reference_cache.ReferenceCache("float32")
    loaded.load(tmp_path)
    loaded.add([other_span], torch.tensor([-2.5]))
    assert loaded.get([other_span, first], torch.device("cpu")).tolist() == [-2.5, -1.5]


@pytest.mark.parametrize(("stage", "tuner"), [("dpo", "lora"), ("kto", "full")])
def test_the_self_check_tells_the_policy_from_a_reference_that_still_equals_it(
    workspace, config_for, monkeypatch, stage, tuner
):
    def of_the_policy(trainer, sequences):
        path = FastPath(trainer.model)
        return path.log_probs(trainer.model, sequences).rows().sum(1).detach()

    monkeypatch.setattr(LogRatioTrainer, "reference_log_probs", of_the_policy)
    run = train_here(workspace, config_for(stage, finetuning_type=tuner, max_steps=1, val_size=0))
    assert outcome(run) == ("stock", ["fast_path_differs"])


@pytest.mark.parametrize("error", [RuntimeError("no kernel"), torch.OutOfMemoryError("CUDA out of memory.")], ids=repr)
def test_a_fault_in_the_reference_of_the_kl_term_changes_no_loss(workspace, config_for, monkeypatch, error):
    config = config_for("kto", max_steps=3, val_size=0)
    expected, faults = curves(train_here(workspace, config)), [error]
    original = KtoTrainer.reference_log_probs

    def fail(module, args):
        raise faults.pop()

    def faulty(trainer, sequences):
        if not (trainer.state.global_step == 1 and faults):
            return original(trainer, sequences)
        with register_module_forward_pre_hook(fail):
            return original(trainer, sequences)

    monkeypatch.setattr(KtoTrainer, "reference_log_probs", faulty)
    run = train_here(workspace, config)
    assert curves(run) == pytest.approx(expected, abs=1e-5) and not faults
    is_retried = isinstance(error, torch.OutOfMemoryError)
    assert outcome(run) == (("fast", []) if is_retried else ("stock", ["fast_path_failed"]))


@pytest.mark.parametrize(
    ("stage", "values"),
    [
        ("kto", {"extra_args": {"loss_type": "apo_zero_unpaired"}}),
        ("dpo", {"extra_args": {"loss_type": ["apo_zero", "ipo"], "loss_weights": [1, 0.01]}, "pref_ftx": 0.5}),
    ],
    ids=str,
)
def test_trls_other_losses_pass_the_self_check(workspace, config_for, stage, values):
    assert outcome(train_here(workspace, config_for(stage, max_steps=1, val_size=0, **values))) == ("fast", [])


def test_a_loss_that_needs_the_references_single_tokens_takes_the_stock_path(workspace, config_for):
    run = train_here(workspace, config_for("dpo", max_steps=1, val_size=0, extra_args={"ld_alpha": 0.5}))
    assert outcome(run) == ("stock", ["fast_path_bypassed"])


def test_a_pairs_prompt_counts_once_but_not_in_the_memory_trial():
    def tokens(pairs):
        return flatten(side_by_side(pairs), torch.device("cpu")).input_ids.numel()

    sides = [[Encoded([n] * 20 + [answer] * 6, [(20, 26, 1.0)]) for answer in (8, 9)] for n in range(4)]
    pairs = [chosen._replace(rejected=rejected) for chosen, rejected in sides]
    assert [*map(tokens, split(pairs, 70))] == [2 * (20 + 5 + 5)] * 2
    assert tokens([DpoTrainer.dummy_example(None, Encoded([*range(52)], [(1, 52, 1.0)]))]) == 2 * 25
