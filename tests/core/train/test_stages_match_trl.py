"""Each stage gives stock TRL's losses and gradients over several steps, however each is split into micro-batches."""

import os

import pytest
import torch
import trl
from datasets import Dataset
from safetensors.torch import load_file
from transformers import AutoModelForCausalLM, AutoModelForSequenceClassification, AutoTokenizer

from core.inference.generation import Completion
from core.inference.local_generator import LocalGenerator
from core.model import value_head
from tests.driving import curve, train_here
from tests.tiny import PAIRS, VERDICTS, make_model, write_jsonl

os.environ["TRL_EXPERIMENTAL_SILENCE"] = "1"
# TRL trains on whatever follows an end token too, and some of its trainers add a start token.
TEMPLATE = (
    "<s>{% for message in messages %}<|im_start|>{{ message.role }}\n{{ message.content }}<|im_end|>{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
ROWS, STEPS = 6, 3
SHARED = {"learning_rate": 2e-3, "lr_scheduler_type": "constant", "max_steps": STEPS, "use_cpu": True}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return str(make_model(tmp_path_factory.mktemp("model"), template=TEMPLATE))


@pytest.fixture
def ours(workspace, model, tmp_path):
    def train(rows, **values):
        config = {"model_name_or_path": model, "dataset": str(write_jsonl(tmp_path / "rows.jsonl", rows))}
        config |= {"finetuning_type": "full", "per_device_train_batch_size": ROWS, "max_tokens_per_pass": 140}
        run = train_here(
            workspace, SHARED | config | {"train_sampling_strategy": "sequential", "plot_loss": False} | values
        )
        assert run.current_record().error is None
        return run

    return train


@pytest.fixture
def theirs(model, tmp_path):
    def train(trainer, config, rows, start=None, given=None, **values):
        values = SHARED | {"per_device_train_batch_size": ROWS, "logging_steps": 1, "save_strategy": "no"} | values
        arguments = config(str(tmp_path / "stock"), bf16=False, activation_checkpointing=False, **values)
        stock = trainer(
            model=start or AutoModelForCausalLM.from_pretrained(model),
            args=arguments,
            train_dataset=Dataset.from_list(rows),
            processing_class=AutoTokenizer.from_pretrained(model),
            **given or {},
        )
        stock.train()
        return stock.state.log_history[:STEPS]

    return train


def as_talk(row):
    roles = {"prompt": "user", "chosen": "assistant", "rejected": "assistant", "response": "assistant"}
    talk = {key: [{"role": roles[key], "content": words}] if key in roles else words for key, words in row.items()}
    return {key.replace("response", "completion"): value for key, value in talk.items()}


def assert_same(run, history, **names):
    for key, their_key in ({"loss": "loss", "grad_norm": "grad_norm"} | names).items():
        wanted = [float(event[their_key]) for event in history]
        assert [value for _, value in curve(run, key)] == pytest.approx(wanted, rel=2e-3, abs=2e-5), key
    assert curve(run, "grad_norm")[0][1] > 0


def assert_same_on_fast_path(run, history, **names):
    assert run.current_record().execution["path"] == "fast"
    assert [value for _, value in curve(run)] == pytest.approx([event["loss"] for event in history], abs=1e-4)
    assert_same(run, history, **names)


@pytest.mark.parametrize(("loss", "ftx"), [("sigmoid", 0), ("hinge", 0.5), ("ipo", 0)])
def test_dpo(ours, theirs, loss, ftx):
    run = ours(PAIRS[:ROWS], stage="dpo", pref_loss=loss, pref_beta=0.2, pref_ftx=ftx)
    losses = {"loss_type": [loss, "sft"], "loss_weights": [1, ftx]}
    history = theirs(trl.DPOTrainer, trl.DPOConfig, [*map(as_talk, PAIRS[:ROWS])], beta=0.2, **losses)
    assert_same_on_fast_path(run, history, margin="rewards/margins")


def test_orpo_and_simpo(ours, theirs):
    from trl.experimental import cpo, orpo

    rows, names = [*map(as_talk, PAIRS[:ROWS])], {"margin": "rewards/margins", "accuracy": "rewards/accuracies"}
    history = theirs(orpo.ORPOTrainer, orpo.ORPOConfig, rows, beta=0.1)
    assert_same_on_fast_path(ours(PAIRS[:ROWS], stage="dpo", pref_loss="orpo"), history, **names)
    history = theirs(cpo.CPOTrainer, cpo.CPOConfig, rows, loss_type="simpo", cpo_alpha=0, beta=2, simpo_gamma=0.5)
    assert_same_on_fast_path(ours(PAIRS[:ROWS], stage="dpo", pref_loss="simpo"), history, **names)


def test_kto(ours, theirs):
    rows = [row | {"response": "red"} if row["label"] else row for row in VERDICTS[:ROWS]]
    history = theirs(trl.KTOTrainer, trl.KTOConfig, [*map(as_talk, rows)], undesirable_weight=2.0)
    assert max(event["kl"] for event in history) > 0
    run = ours(Dataset.from_list(rows).shuffle(seed=42).to_list(), stage="kto")  # as TRL orders them
    assert run.current_record().auto["kto_rejected_weight"]["value"] == 2
    assert_same_on_fast_path(run, history, margin="rewards/margins")


def test_reward_model(ours, theirs, model, monkeypatch):
    heads, add_head = [], value_head.add_head

    def record_head(model, saved_in):
        add_head(model, saved_in)
        heads.append(model.v_head.summary.weight.detach().clone())

    monkeypatch.setattr(value_head, "add_head", record_head)
    run = ours(PAIRS[:ROWS], stage="rm")
    scorer = AutoModelForSequenceClassification.from_pretrained(model, num_labels=1)
    scorer.score.weight.data = heads[0]
    rows = [*map(as_talk, PAIRS[:ROWS])]
    # Where it pads with the end token, transformers scores the token before that one.
    history = theirs(trl.RewardTrainer, trl.RewardConfig, rows, start=scorer, pad_token="<s>")
    assert_same_on_fast_path(run, history, margin="margin", accuracy="accuracy")
    saved = load_file(run.path / "value_head.safetensors")
    assert saved.keys() == {"v_head.summary.weight", "v_head.summary.bias"}
    assert torch.allclose(saved["v_head.summary.weight"], scorer.score.weight, atol=1e-4)
    assert not any("v_head" in name for name in load_file(run.path / "model.safetensors"))


@pytest.mark.parametrize(
    ("stage", "beta", "fast_path"),
    [("grpo", 0.0, True), ("grpo", 0.1, True), ("rloo", 0.05, True), ("rloo", 0.05, False)],
)
def test_online(ours, theirs, monkeypatch, stage, beta, fast_path):
    trainer, config = getattr(trl, f"{stage.upper()}Trainer"), getattr(trl, f"{stage.upper()}Config")
    draw = trainer._generate_single_turn

    def fixed(prompt_ids):
        """The same for both, whatever the order of the prompts. Two of a prompt's are equal, and some prompts' tie."""
        lengths = [1 + at % 3 // 2 * (len(prompt) % 3) for at, prompt in enumerate(prompt_ids)]
        return [[40 + sum(prompt) % 50 + at % 3 // 2] * lengths[at] + [2] for at, prompt in enumerate(prompt_ids)]

    def answers(self, prompt_ids, *more):
        drawn = draw(self, prompt_ids, *more)
        return (fixed(prompt_ids), *drawn[1:]) if isinstance(drawn, tuple) else fixed(prompt_ids)

    def generate(self, prompts, sampling):
        return [Completion(at, "", ids, "eos", 0) for at, ids in enumerate(fixed([one.input_ids for one in prompts]))]

    monkeypatch.setattr(trainer, "_generate_single_turn", answers)
    monkeypatch.setattr(LocalGenerator, "generate", generate)
    rows = [{"prompt": pair["prompt"] + "?" * n} for n, pair in enumerate(PAIRS[:ROWS])]
    drawing = {"num_generations": 3, "max_completion_length": 4, "temperature": 0.8, "beta": beta}
    run = ours(rows, stage=stage, reward_length=3, fast_path=fast_path, **drawing)
    assert run.current_record().execution["path"] == ("fast" if fast_path else "stock")
    assert 0 < curve(run, "tied")[0][1] < 1
    given = {"reward_funcs": lambda completion_ids, **_: [(len(ids) - 1) / 3 for ids in completion_ids]}
    history = theirs(
        trainer, config, [*map(as_talk, rows)], given=given, per_device_train_batch_size=3 * ROWS, **drawing
    )
    assert_same(run, history, reward="reward", completion_length="completions/mean_length")
    assert curve(run, "grad_norm")[0][1] == pytest.approx(history[0]["grad_norm"], rel=1e-4)


@pytest.mark.parametrize("fast_path", [True, False])
def test_distillation(ours, theirs, monkeypatch, tmp_path, fast_path):
    def fixed(prompt_ids):
        return [[40 + sum(prompt) % 50] * (1 + len(prompt) % 3) + [2] for prompt in prompt_ids]

    def generate(self, prompts, sampling):
        return [Completion(at, "", ids, "eos", 0) for at, ids in enumerate(fixed([one.input_ids for one in prompts]))]

    monkeypatch.setattr(trl.DistillationTrainer, "_generate_single_turn", lambda self, ids, *_, **__: fixed(ids))
    monkeypatch.setattr(LocalGenerator, "generate", generate)
    teacher = str(make_model(tmp_path / "teacher", template=TEMPLATE, hidden_size=48))
    rows = [{"prompt": pair["prompt"] + "?" * n} for n, pair in enumerate(PAIRS[:ROWS])]
    drawing = {"max_completion_length": 4, "temperature": 0.8}
    run = ours(rows, stage="distill", teacher_model=teacher, distill_beta=0.4, fast_path=fast_path, **drawing)
    assert run.current_record().execution["path"] == ("fast" if fast_path else "stock")
    given = {"teacher_model": AutoModelForCausalLM.from_pretrained(teacher)}
    history = theirs(
        trl.DistillationTrainer, trl.DistillationConfig, [*map(as_talk, rows)], given=given, beta=0.4, **drawing
    )
    assert_same(run, history, completion_length="completions/mean_length")


def test_pretraining(ours, theirs):
    rows = [{"text": " ".join(pair.values())} for pair in PAIRS[:ROWS]]
    run = ours(rows, stage="pt", cutoff_len=100)
    assert run.current_record().auto["packing"]["value"] is True
    assert_same(run, theirs(trl.SFTTrainer, trl.SFTConfig, rows))
