"""Each stage learns, resumes as if unbroken, and can be evaluated, exported and built upon."""

import json
import shutil

import pytest
import torch
from peft import PeftModel
from safetensors.torch import load_file
from transformers import AutoModelForCausalLM, AutoTokenizer

from core.config.access import Access
from core.evaluate.predictions import Predictions
from core.inference.generation import Completion
from core.inference.local_generator import LocalGenerator
from core.problems import UserError
from core.runs import log
from core.runs.checkpoints import complete_checkpoints
from core.scheduler import control, start
from core.train import job
from tests.driving import (
    curve,
    evaluate_here,
    export_here,
    export_of,
    finished,
    launching_here,
    resume_here,
    train_here,
    warning_codes,
    work,
)
from tests.tiny import PAIRS, THINGS, VERDICTS, greedy, make_model, write_jsonl

TEXTS = [{"text": f"{row['prompt']} and is {row['response']}. " * 3} for row in THINGS[:48]]
PROMPTS = [{"prompt": row["prompt"]} for row in THINGS[:48]]
ONLINE = {"reward_pattern": "^[a-z]", "max_completion_length": 1, "num_generations": 8}
ONLINE |= {"per_device_train_batch_size": 4, "additional_target": "lm_head", "learning_rate": 3e-2}
# The rows, the options, and the measure that must rise.
STAGES = {
    "pt": (TEXTS, {"cutoff_len": 48}, "accuracy"),
    "dpo": (PAIRS, {"lora_dropout": 0.1}, "margin"),
    "kto": (VERDICTS, {"finetuning_type": "freeze", "learning_rate": 3e-3}, "margin"),
    "rm": (PAIRS, {}, "margin"),
    "grpo": (PROMPTS, ONLINE, "reward"),
    "rloo": (PROMPTS, ONLINE | {"finetuning_type": "full", "learning_rate": 1e-2}, "reward"),
}


@pytest.fixture
def config_for(config, tmp_path):
    def make(stage, rows=None, **values):
        data = str(write_jsonl(tmp_path / f"{stage}.jsonl", rows or STAGES[stage][0]))
        usual = {
            "stage": stage,
            "dataset": data,
            "learning_rate": 1e-2,
            "max_steps": 16,
            "eval_steps": 8,
            "val_size": 12,
        }
        return config | usual | STAGES[stage][1] | values

    return make


def scores(folder, model, conversations):
    """A reward model's, with stock libraries."""
    tokenizer, head = AutoTokenizer.from_pretrained(folder), load_file(folder / "value_head.safetensors")
    inputs = [tokenizer.apply_chat_template(one, return_tensors="pt") for one in conversations]
    with torch.no_grad():
        states = torch.stack([model(**one, output_hidden_states=True).hidden_states[-1][0, -1] for one in inputs])
    return (states @ head["v_head.summary.weight"][0] + head["v_head.summary.bias"]).tolist()


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_learns_resumes_evaluates_and_exports(workspace, config_for, tmp_path, stage):
    config, key = config_for(stage), STAGES[stage][2]
    run = train_here(workspace, config)
    finished(run)
    values = [value for _, value in curve(run, key)]
    assert sum(values[-4:]) / 4 > sum(values[:4]) / 4 + 0.15

    broken = train_here(workspace, config, stop_when=lambda job: len(curve(job.run)) >= 5)
    assert broken.current_record().state == "aborted"
    finished(resume_here(broken))
    for name in ("loss", key):
        assert [value for _, value in curve(broken, name)] == pytest.approx([v for _, v in curve(run, name)], abs=1e-5)

    summary = finished(evaluate_here(workspace, run, max_new_tokens=1))
    measure = {"pt": "loss", "rm": "preferred", "dpo": "accuracy", "kto": "accuracy"}.get(stage, key)
    assert summary["verdict"]["measure"] == measure
    if stage in ("dpo", "kto"):  # The margin has grown, but no answer of one token is right.
        assert summary["measures"]["margin"]["outcome"] == "better" != summary["verdict"]["outcome"]
    else:
        assert summary["verdict"]["outcome"] == ("alone" if stage == "rm" else "better")
    if key == "reward":
        assert summary["measures"]["reward"]["tuned"]["value"] == curve(run, "eval_reward")[-1][1]
        assert {len(event["rows"]) for event in log.read_all(run.trained_rows)} == {4}
        assert [len(event["answers"]) for event in log.read_all(broken.rollouts)] == [8] * 16
    exported = finished(export_here(run, tmp_path / "merged"))
    assert exported["same_top_token"] == 1
    assert f"stage: {stage}" in (tmp_path / "merged" / "README.md").read_text()


@pytest.mark.parametrize("tuner", ["lora", "full", "prompt"])
def test_a_reward_model_gives_the_same_scores_from_every_copy(workspace, config_for, model, tmp_path, tuner):
    run = train_here(workspace, config_for("rm", finetuning_type=tuner, save_steps=4, max_steps=8, learning_rate=3e-3))
    assert [(one.path / "value_head.safetensors").exists() for one in complete_checkpoints(run)] == [True, True]
    rows = Predictions(evaluate_here(workspace, run)).read()
    margins = [row["model_for"] - row["model_against"] for row in rows]
    assert sum(margins) / len(rows) == pytest.approx(curve(run, "eval_margin")[-1][1], abs=1e-4)
    talks = [[{"role": "user", "content": r["prompt"]}, {"role": "assistant", "content": r["reference"]}] for r in rows]
    finished(export_here(run, tmp_path / "out", format="merged" if tuner == "full" else "adapter"))
    for folder in (run.path, run.path / "checkpoint-8", tmp_path / "out"):
        loaded = AutoModelForCausalLM.from_pretrained(folder if tuner == "full" else model)
        loaded = loaded if tuner == "full" else PeftModel.from_pretrained(loaded, folder)
        assert scores(folder, loaded, talks) == pytest.approx([row["model_for"] for row in rows], abs=1e-4)
    with pytest.raises(UserError, match=r"gguf is not written|cannot be merged"):
        export_of(run, tmp_path / "gguf", format="gguf")


def test_a_lora_runs_reference_shares_every_weight_and_stays_the_base(workspace, config_for, monkeypatch):
    seen, build = [], job.build_trainer
    monkeypatch.setattr(job, "build_trainer", lambda *given: seen.append(build(*given)) or seen[-1])
    run = train_here(workspace, config_for("dpo", max_steps=3, additional_target="norm", add_special_tokens="<x>"))
    [trainer] = seen
    frozen = {weight.data_ptr() for weight in trainer.model.parameters() if not weight.requires_grad}
    assert {weight.data_ptr() for weight in trainer.ref_model.parameters()} <= frozen
    assert [*trainer.model.peft_config] == ["default"]
    assert curve(run)[0][1] == pytest.approx(0.6931, abs=1e-4) and curve(run, "margin")[-1][1] > 0


def test_kto_takes_pairs_apart(workspace, config_for):
    run = train_here(workspace, config_for("kto", PAIRS, max_steps=4, finetuning_type="lora"))
    assert run.current_record().auto["kto_rejected_weight"]["value"] == 1
    assert finished(run)["eval_margin"] > 0


def test_padding_moves_no_learnt_positions(workspace, config_for, tmp_path, monkeypatch):
    def generate(self, prompts, sampling):
        return [Completion(at, "", [70 + at % 2] * (1 + at % 2) + [2], "eos", 0) for at in range(len(prompts))]

    monkeypatch.setattr(LocalGenerator, "generate", generate)
    gpt2 = make_model(tmp_path / "gpt2", "gpt2", resid_pdrop=0, embd_pdrop=0, attn_pdrop=0)
    rows = [{"prompt": "Box" + " red" * 3 * n} for n in range(4)]
    values = {"model_name_or_path": str(gpt2), "max_steps": 1, "val_size": 0, "reward_length": 2, "num_generations": 2}
    padded, flat = (train_here(workspace, config_for("grpo", rows, fast_path=fast, **values)) for fast in (False, True))
    assert curve(padded, "grad_norm")[0][1] == pytest.approx(curve(flat, "grad_norm")[0][1], rel=1e-4) != 0


def test_a_reward_model_run_steers_grpo(workspace, config_for, tmp_path):
    small = [
        {"prompt": row["prompt"], "chosen": "abcdefgh"[n % 8], "rejected": "XYZ0189#"[n % 8]}
        for n, row in enumerate(PAIRS)
    ]
    scorer = train_here(workspace, config_for("rm", small, run_name="scorer"))
    config = config_for("grpo", reward_pattern=None, reward_model="scorer", eval_first_step=True)
    with launching_here():
        run = start.start_training(workspace, config, Access((tmp_path,), find_run=workspace.path_of))
    with pytest.raises(UserError, match="needs the files"):
        control.delete(scorer, workspace)
    finished(work(run))
    assert finished(run)["eval_reward"] > finished(run)["first_eval_reward"] + 0.1
    drawn = log.read_all(run.rollouts)[-1]
    talks = [
        [{"role": "user", "content": drawn["prompt"]}, {"role": "assistant", "content": one["answer"]}]
        for one in drawn["answers"]
    ]
    loaded = AutoModelForCausalLM.from_pretrained(scorer.path)
    assert [one["reward"] for one in drawn["answers"]] == pytest.approx(scores(scorer.path, loaded, talks), abs=1e-4)


REWARDS = """
import json
from pathlib import Path

def size_reward(prompts, completions, size, **others):
    Path(__file__).with_name("seen.json").write_text(json.dumps([prompts[0], completions[0], size[0]]))
    return size

def compute_reward(text):
    raise AssertionError

async def idle_reward(completions, trainer_state):
    return [None] * len(completions)
"""


def test_the_users_rewards_need_consent_get_the_rows_columns_and_are_kept_with_the_run(workspace, config_for, tmp_path):
    (file := tmp_path / "mine.py").write_text(REWARDS)
    rows = [{"prompt": [{"role": "user", "content": "Box?"}], "size": 1.5}] * 4
    values = {"reward_pattern": None, "reward_file": str(file), "max_steps": 3, "val_size": 0}
    config = config_for("grpo", rows, reward_weights={"size_reward": 2}, **values)
    with pytest.raises(UserError, match="turn on trust_remote_code"):
        train_here(workspace, config)
    run = train_here(workspace, config | {"trust_remote_code": True}, stop_when=lambda job: curve(job.run))
    file.write_text("raise SystemExit")
    finished(resume_here(run))
    assert curve(run, "reward") == [(1, 3), (2, 3), (3, 3)]
    prompt, completion, size = json.loads((run.inputs / "seen.json").read_text())
    assert (prompt, completion[0]["role"], size) == (rows[0]["prompt"], "assistant", 1.5)
    assert "no_signal" in warning_codes(run)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("x = 1", "defines no function"),
        ("def reward(:", "line 1: SyntaxError"),
        ("def reward(completions):\n    return 1 / 0", "reward failed at line 2: ZeroDivisionError"),
        ("def reward(completions):\n    return [float('nan')] * len(completions)", "finite numbers"),
    ],
)
def test_a_faulty_reward_file_is_named_with_its_line(workspace, config_for, tmp_path, source, words):
    (tmp_path / "mine.py").write_text(source)
    run = train_here(workspace, config_for("grpo", reward_file=str(tmp_path / "mine.py"), trust_remote_code=True))
    assert (run.current_record().exit_code, words in run.current_record().error["cause"]) == (1, True)


def test_dpo_goes_on_from_a_lora_run_and_outlives_it(workspace, run, config_for, tmp_path):
    question = THINGS[1]["prompt"]
    config = config_for("dpo", model_name_or_path=str(run.path), max_steps=6, learning_rate=1e-4)
    child = train_here(workspace, config, stop_when=lambda job: len(curve(job.run)) >= 2)
    control.delete(run, workspace)
    finished(resume_here(child))
    assert curve(child)[0][1] == pytest.approx(0.6931, abs=1e-4)
    rows = Predictions(evaluate_here(workspace, child)).read()
    assert [row["base_answer"] for row in rows] == [row["reference"] for row in rows]
    finished(export_here(child, tmp_path / "merged"))
    assert greedy(tmp_path / "merged", question)[0] == "green"
    assert finished(export_here(child, tmp_path / "adapter", format="adapter"))["base"]["kind"] == "shipped"


def test_a_run_starts_from_another_programs_adapter_or_says_why_not(workspace, run, config, tmp_path):
    (foreign := tmp_path / "adapter").mkdir()
    for name in ("adapter_config.json", "adapter_model.safetensors"):
        shutil.copy(run.path / name, foreign)
    config |= {"dataset": str(write_jsonl(tmp_path / "things.jsonl", THINGS[:8])), "max_steps": 1}
    losses = [
        curve(train_here(workspace, config | named))[0][1]
        for named in (
            {},
            {"adapter_name_or_path": str(foreign)},
            {"model_name_or_path": str(run.path / "checkpoint-150")},
        )
    ]
    assert losses[1] == pytest.approx(losses[2], abs=1e-5) and losses[1] < losses[0] / 2
    wider = str(make_model(tmp_path / "wider", hidden_size=64))
    failed = train_here(workspace, config | {"model_name_or_path": wider, "adapter_name_or_path": str(foreign)})
    assert failed.current_record().error["code"] == "adapter_unfit"
    shallow = {"model_name_or_path": str(make_model(tmp_path / "shallow", num_hidden_layers=1))}
    failed = train_here(workspace, config | shallow | {"adapter_name_or_path": str(foreign)})
    assert "layers.1" in failed.current_record().error["cause"]
    with pytest.raises(UserError, match="was trained on another model"):
        train_here(workspace, config | {"model_name_or_path": wider, "adapter_name_or_path": str(run.path)})


def test_a_whole_model_that_another_run_began_from_is_kept_or_copied(workspace, config, tmp_path):
    config |= {"max_steps": 2, "val_size": 0}
    parent = train_here(workspace, config | {"finetuning_type": "full", "save_steps": 1})
    early = train_here(workspace, config | {"model_name_or_path": str(parent.path / "checkpoint-1")})
    late = train_here(workspace, config | {"model_name_or_path": str(parent.path), "finetuning_type": "full"})
    with pytest.raises(UserError, match="needs the files"):
        train_here(workspace, config | {"output_dir": str(parent.path), "overwrite_output_dir": True})
    control.delete(late, workspace)
    control.delete(parent, workspace)
    finished(export_here(early, tmp_path / "out"))


def test_an_8_bit_reference_rounds_as_the_model_does(workspace, config_for):
    run = train_here(workspace, config_for("dpo", quantization_bit=8, max_steps=1, lora_dropout=0, val_size=0))
    assert finished(run)["loss"] == pytest.approx(0.6931, abs=1e-4)
