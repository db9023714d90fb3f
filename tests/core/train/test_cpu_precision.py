import pytest
import torch
from transformers import AutoModelForCausalLM

from core.runs.stored import stored_options
from core.train import cpu_precision
from tests.driving import curve, resume_here, train_here, warning_codes

SHORT = {"max_steps": 3, "val_size": 0, "eval_samples": 0, "logging_steps": 1}


@pytest.fixture
def cpu(monkeypatch, bf16_cpu):
    """A CPU on which a pass takes 1 s in float32 and `seconds` in bfloat16, where the loss is `error` too high."""
    facts = {"seconds": 0.5, "error": 0.0, "passes": 0}
    run = cpu_precision._run

    def timed(path, tokens, bf16):
        facts["passes"] += 1
        result = run(path, tokens, bf16).result
        result = result._replace(loss=result.loss * (1 + bf16 * facts["error"]))
        return cpu_precision._Pass(result, facts["seconds"] if bf16 else 1.0)

    monkeypatch.setattr(cpu_precision, "_run", timed)
    monkeypatch.setattr(cpu_precision, "_MIN_PARAMETERS", 0)
    monkeypatch.setattr(cpu_precision, "_MIN_RUN_TOKENS", 100)
    return facts


def choice(run):
    return stored_options(run).bf16, run.read_record().auto["bf16"]["code"]


def test_a_faster_bfloat16_is_taken_and_a_resumed_run_keeps_it(workspace, config, cpu):
    exact = train_here(workspace, config | SHORT | {"bf16": False})
    assert cpu["passes"] == 0
    run = train_here(workspace, config | SHORT, stop_when=lambda job: len(curve(job.run, "loss")) >= 1)
    assert len(curve(run, "loss")) < 3
    cpu["seconds"] = 9.0
    resume_here(run)
    assert choice(run) == (True, "cpu_bf16_faster") and cpu["passes"] == 4
    assert stored_options(run).dtype == "float32"
    assert run.read_record().execution["path"] == "fast" and not warning_codes(run)
    losses, exact_losses = ([loss for _, loss in curve(each, "loss")] for each in (run, exact))
    assert losses != exact_losses and losses == pytest.approx(exact_losses, rel=0.02)


@pytest.mark.parametrize(
    ("facts", "values", "code"),
    [
        ({"seconds": 0.9}, {}, "cpu_bf16_no_faster"),
        ({"error": 0.05}, {}, "cpu_bf16_differs"),
        ({}, {"max_steps": 1, "per_device_train_batch_size": 1}, "cpu"),
    ],
)
def test_float32_stays_unless_bfloat16_wins_clearly_and_agrees(workspace, config, cpu, facts, values, code):
    cpu |= facts
    assert choice(train_here(workspace, config | SHORT | values)) == (False, code)


def test_the_comparison_leaves_the_model_as_it_was(model):
    loaded = AutoModelForCausalLM.from_pretrained(model)
    ids = torch.arange(5, 45)
    before = loaded(ids[None]).logits
    assert cpu_precision.compare_precisions(loaded, ids.tolist()).reason != "cpu_bf16_differs"
    assert all(weight.requires_grad and weight.grad is None for weight in loaded.parameters())
    assert torch.equal(loaded(ids[None]).logits, before)
