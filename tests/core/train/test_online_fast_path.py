"""`grpo`, `rloo` and `distill` on the fast path: what they leave out changes nothing, and a fault is caught."""

import gc
import weakref

import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoModelForCausalLM, AutoTokenizer

from core.inference.engine.linear import FrozenLinear
from core.inference.generation import Completion
from core.inference.local_generator import LocalGenerator
from core.problems import UserError
from core.train.fast import divergence
from core.train.fast.divergence import Logits, linear_divergence
from core.train.fast.loss import LogitTransform
from core.train.fast.path import FastPath
from core.train.sampling import check_generation_kwargs
from core.train.stages import distill, online
from tests.driving import curve, finished, resume_here, train_here, warning_codes
from tests.tiny import make_model, write_jsonl

PROMPTS = [{"prompt": f"Box {n}" + "?" * n} for n in range(4)]


@pytest.fixture
def train(config, workspace, tmp_path):
    def train(stage, stop_when=None, rows=PROMPTS, **values):
        usual = {"stage": stage, "dataset": str(write_jsonl(tmp_path / "prompts.jsonl", rows)), "val_size": 0}
        usual |= {"max_steps": 2, "max_completion_length": 3, "per_device_train_batch_size": 2, "plot_loss": False}
        usual |= {"learning_rate": 1e-2, "lr_scheduler_type": "constant", "train_sampling_strategy": "sequential"}
        usual |= {} if stage == "distill" else {"reward_pattern": "^[a-z]"}
        return train_here(workspace, config | usual | values, stop_when)

    return train


@pytest.fixture(scope="module")
def teacher(tmp_path_factory):
    return str(make_model(tmp_path_factory.mktemp("teacher"), initializer_range=0.2, hidden_size=48))


def path_of(run):
    return run.current_record().execution["path"]


def assert_same_curves(run, other, *keys):
    for key in ("loss", "grad_norm", *keys):
        assert dict(curve(run, key)) == pytest.approx(dict(curve(other, key)), rel=1e-4, abs=1e-6) != {}, key


def test_ties_and_equal_rollouts_are_not_computed_and_the_weights_move_as_if_they_were(train, monkeypatch):
    def generate(self, prompts, sampling):
        """Only the first prompt's differ in reward. So in the second step all tie, and momentum alone moves."""
        is_first = ["Box 0" in self.encoder.decode(prompt.input_ids) for prompt in prompts]
        texts = ["a" if is_first[at] and at % 4 == 0 else "B" for at in range(len(prompts))]
        return [Completion(at, text, [ord(text), 2], "eos", 0) for at, text in enumerate(texts)]

    computed, log_probs = [], FastPath.log_probs
    monkeypatch.setattr(LocalGenerator, "generate", generate)
    monkeypatch.setattr(FastPath, "log_probs", lambda *given: computed.append(len(given[2])) or log_probs(*given))
    fast, stock = train("grpo"), train("grpo", fast_path=False)
    assert (path_of(fast), computed[-2:]) == ("fast", [2, 1])  # of 8 rollouts a step
    assert curve(fast, "tied") == [(1, 0.5), (2, 1)] and curve(fast, "grad_norm")[1] == (2, 0)
    assert_same_curves(fast, stock, "reward", "completion_length", "total_tokens")
    ours, theirs = (load_file(run.path / "adapter_model.safetensors") for run in (fast, stock))
    torch.testing.assert_close(ours, theirs, atol=2e-4, rtol=0)  # A step moves each by up to 1e-2.


def test_sampling_leaves_the_base_weights_alone_and_a_resumed_run_samples_the_same(train, model, monkeypatch):
    trainers, sample = [], online.sample_completions
    monkeypatch.setattr(online, "sample_completions", lambda *given: trainers.append(given[0]) or sample(*given))
    values = {"max_steps": 3, "eval_steps": 1, "val_size": 1, "gradient_checkpointing": True}
    run = train("rloo", **values)
    weights = trainers[0].model.get_base_model().state_dict()
    base = {name.replace(".base_layer", ""): weight for name, weight in weights.items() if "lora_" not in name}
    torch.testing.assert_close(base, AutoModelForCausalLM.from_pretrained(model).state_dict(), atol=0, rtol=0)
    broken = train("rloo", stop_when=lambda job: curve(job.run), **values)
    assert broken.current_record().state == "aborted"
    finished(resume_here(broken))
    assert path_of(broken) == "fast" and broken.rollouts.read_text() == run.rollouts.read_text()
    assert (curve(broken), curve(broken, "eval_reward")) == (curve(run), curve(run, "eval_reward"))


def test_the_merged_weights_are_let_go_before_the_gradient_is_computed(train, monkeypatch):
    layers, alive, forward, sample = weakref.WeakSet(), [], FrozenLinear.forward, online.sample_completions

    def sample_without_collecting(*given):
        gc.disable()
        try:
            completions = sample(*given)
            alive.append(len(layers))
            return completions
        finally:
            gc.enable()

    used = []
    monkeypatch.setattr(FrozenLinear, "forward", lambda *given: used.append(layers.add(given[0])) or forward(*given))
    monkeypatch.setattr(online, "sample_completions", sample_without_collecting)
    train("grpo")
    assert used and alive == [0, 0]


def test_rollouts_follow_the_policy_at_its_temperature(train, teacher, monkeypatch):
    sampled, sample = [], online.sample_completions
    monkeypatch.setattr(online, "sample_completions", lambda *given: sampled.extend(sample(*given)) or sampled)
    values = {"max_steps": 1, "max_completion_length": 1, "num_generations": 400, "per_device_train_batch_size": 1}
    train("grpo", rows=PROMPTS[:1], model_name_or_path=teacher, temperature=0.4, **values)
    messages = [{"role": "user", "content": PROMPTS[0]["prompt"]}]
    tokenizer = AutoTokenizer.from_pretrained(teacher)
    inputs = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt")
    logits = AutoModelForCausalLM.from_pretrained(teacher)(**inputs).logits[0, -1].detach()
    counts = torch.tensor([one.token_ids[0] for one in sampled]).bincount(minlength=len(logits))
    likeliest = logits.topk(5).indices

    def fits(temperature):
        expected = len(sampled) * (logits / temperature).softmax(0)[likeliest]
        return bool(((counts[likeliest] - expected).abs() < 4 * expected.sqrt()).all())

    assert (len(sampled), fits(0.4), fits(1.0)) == (400, True, False)


def test_generation_kwargs_that_the_engine_lacks_are_followed_and_resumed_or_refused(train, monkeypatch):
    sampled, sample = [], online.sample_completions

    def recording(*given):
        completions = sample(*given)
        sampled.extend(completion.token_ids for completion in completions)
        return completions

    monkeypatch.setattr(online, "sample_completions", recording)
    # The bias makes three tokens far likelier than the rest, of which `epsilon_cutoff` then leaves none.
    settings = {"sequence_bias": [[[token], 4.0] for token in (70, 71, 72)], "epsilon_cutoff": 0.05}
    run = train("grpo", extra_args={"generation_kwargs": settings})
    assert path_of(run) == "fast" and {token for tokens in sampled for token in tokens} == {70, 71, 72}
    broken = train("grpo", stop_when=lambda job: curve(job.run), extra_args={"generation_kwargs": settings})
    finished(resume_here(broken))
    assert sampled[:16] == sampled[16:] and {*map(len, sampled)} == {3}
    for settings, words in (({"num_return_sequences": 2}, "controls"), ({"typicalp": 0.5}, "typical_p")):
        with pytest.raises(UserError, match=words):
            check_generation_kwargs(settings)


def test_a_wrong_loss_fails_the_self_check_and_an_entropy_bonus_needs_the_stock_path(train, monkeypatch):
    run = train("grpo", max_steps=1, extra_args={"entropy_coef": 0.1})
    assert path_of(run) == "stock" and "fast_path_bypassed" in warning_codes(run)
    monkeypatch.setattr(LogitTransform, "at_temperature", lambda self, temperature: self)
    run = train("grpo", max_steps=1, temperature=0.7)
    assert path_of(run) == "stock" and "fast_path_differs" in warning_codes(run)


def test_a_fault_while_the_reference_scores_is_redone_on_the_stock_path(train, monkeypatch):
    log_probs, sample, steps = FastPath.log_probs, online.sample_completions, []

    def faulty(*given):
        assert len(steps) < 2, "out of order"
        return log_probs(*given)

    stock = train("grpo", beta=0.1, fast_path=False)
    monkeypatch.setattr(online, "sample_completions", lambda *given: steps.append(1) or sample(*given))
    monkeypatch.setattr(FastPath, "log_probs", faulty)
    run = train("grpo", beta=0.1)
    assert path_of(run) == "stock" and "fast_path_failed" in warning_codes(run)
    assert_same_curves(run, stock)


def test_the_divergence_that_a_gpu_takes_agrees_with_a_cpus(train, teacher, monkeypatch):
    values = {"teacher_model": teacher, "val_size": 2, "max_steps": 1}
    own = train("distill", **values)
    monkeypatch.setattr(distill, "takes_own_divergence", lambda device: False)
    trls = train("distill", **values)
    assert (path_of(own), path_of(trls)) == ("fast", "fast")
    assert_same_curves(own, trls, "eval_loss")


def test_a_teacher_that_would_mix_its_sequences_keeps_the_run_on_the_stock_path(train, tmp_path):
    teacher = make_model(tmp_path / "convolving", "lfm2", layer_types=["conv", "full_attention"])
    run = train("distill", teacher_model=str(teacher), max_steps=1)
    [warning] = [one for one in run.current_record().warnings if one["code"] == "fast_path_unsupported"]
    assert path_of(run) == "stock" and "its teacher fails the self-check" in warning["cause"]


@pytest.mark.parametrize("beta", [0, 0.3, 1])
@pytest.mark.parametrize("transform", [LogitTransform(), LogitTransform(0.7, 3.0)])
def test_the_chunked_divergence_is_its_definition(monkeypatch, beta, transform):
    monkeypatch.setattr(divergence, "logits_per_chunk", lambda on_cpu: 4 * 3 * 11)  # three tokens
    random = torch.Generator().manual_seed(0)
    ours = [torch.randn(shape, generator=random).requires_grad_() for shape in ((7, 4), (11, 4), (11,))]
    theirs = [torch.randn(shape, generator=random) for shape in ((7, 6), (11, 6), (11,))]
    student, teacher = (transform(torch.nn.functional.linear(*one)).softmax(1) for one in (ours, theirs))

    def kl(first, second):
        return (first * (first / second).log()).sum(1)

    mixture = beta * teacher + (1 - beta) * student
    jsd = beta * kl(teacher, mixture) + (1 - beta) * kl(student, mixture)
    expected = {0: kl(teacher, student), 1: kl(student, teacher)}.get(beta, jsd)
    total, by_token = linear_divergence(Logits(*ours, transform), Logits(*theirs, transform), beta)
    torch.testing.assert_close(by_token, expected)
    torch.testing.assert_close(torch.autograd.grad(2 * total, ours), torch.autograd.grad(2 * expected.sum(), ours))
