"""`stage: distill`: a student nears its teacher, whatever that teacher's template, embeddings or context."""

import json
import shutil
from dataclasses import replace

import pytest
import torch
from peft import PeftModel
from safetensors.torch import load_file
from transformers import AutoModelForCausalLM, AutoTokenizer

import tuneboard
from core.config.check import check_options
from core.config.jobs import EVALUATE
from core.evaluate.predictions import Predictions
from core.evaluate.wording import verdict_in_words, verdict_notes
from core.guidance.outlook import DataSize, outlook
from core.hardware import Machine
from core.inference.generation import Completion
from core.inference.local_generator import LocalGenerator
from core.model.teacher import differing_tokens
from core.problems import UserError
from core.runs.workspace import Workspace
from core.scheduler import control
from core.scheduler.request import JobRequest
from core.train import job
from tests.driving import ANYWHERE, curve, evaluate_here, export_here, finished, launching_here, resume_here, train_here
from tests.tiny import CHATML, LLAMA_8B, THINGS, make_encoder_decoder, make_model, make_tokenizer, write_jsonl

PROMPTS = [{"prompt": row["prompt"] + "?" * (n % 5)} for n, row in enumerate(THINGS[:48])]
SHARP = {"initializer_range": 0.2, "hidden_size": 48}
ANSWER = [70, 71, 72]


@pytest.fixture(scope="module")
def teacher(tmp_path_factory):
    return make_model(tmp_path_factory.mktemp("larger"), **SHARP)


@pytest.fixture
def distill(config, teacher, workspace, tmp_path):
    def train(rows=PROMPTS, stop_when=None, **values):
        usual = {"stage": "distill", "teacher_model": str(teacher), "max_completion_length": 4, "val_size": 0}
        usual |= {"dataset": str(write_jsonl(tmp_path / "prompts.jsonl", rows)), "max_steps": 1, "plot_loss": False}
        return train_here(workspace, config | usual | values, stop_when)

    return train


@pytest.fixture
def fixed_answers(monkeypatch):
    def generate(self, prompts, sampling):
        return [Completion(at, "", ANSWER, "length", 0) for at in range(len(prompts))]

    monkeypatch.setattr(LocalGenerator, "generate", generate)


def logprobs(folder, messages, answer, model=None):
    """With stock libraries: (answer's tokens, vocabulary)."""
    prompt = AutoTokenizer.from_pretrained(folder).apply_chat_template(messages, add_generation_prompt=True)[
        "input_ids"
    ]
    with torch.no_grad():
        logits = (model or AutoModelForCausalLM.from_pretrained(folder))(torch.tensor([prompt + answer])).logits
    return logits[0, len(prompt) - 1 : -1].log_softmax(1)


def kl(first, second):
    return (first.exp() * (first - second)).sum(1).mean().item()


def asked(row):
    return [{"role": "user", "content": row["prompt"]}]


def test_a_student_learns_resumes_evaluates_and_exports(distill, workspace, teacher, model, tmp_path):
    own_teacher = shutil.copytree(teacher, tmp_path / "larger")
    values = {
        "teacher_model": str(own_teacher),
        "max_steps": 12,
        "eval_steps": 6,
        "val_size": 12,
        "learning_rate": 1e-2,
    }
    run = distill(**values)
    finished(run)
    validations = [value for _, value in curve(run, "eval_loss")]
    assert validations[-1] < validations[0]
    assert all("lora_" in name for name in load_file(run.path / "adapter_model.safetensors"))

    broken = distill(stop_when=lambda job: len(curve(job.run)) >= 5, **values)
    assert broken.current_record().state == "aborted"
    finished(resume_here(broken))
    for key in ("loss", "eval_loss"):
        assert dict(curve(broken, key)) == pytest.approx(dict(curve(run, key)), abs=1e-5)

    evaluation = evaluate_here(workspace, run)
    summary = finished(evaluation)
    assert (summary["verdict"]["measure"], summary["verdict"]["outcome"]) == ("reverse_kl", "better")
    assert "nearer to its teacher" in verdict_in_words(summary)[0]
    assert summary["measures"]["reverse_kl"]["tuned"]["value"] == pytest.approx(validations[-1], abs=1e-4)
    row = Predictions(evaluation).read()[0]
    [messages] = [asked(one) for at, one in enumerate(PROMPTS, 1) if at == row["row"]]
    inputs = AutoTokenizer.from_pretrained(teacher).apply_chat_template(
        messages, add_generation_prompt=True, return_tensors="pt"
    )
    answer = AutoModelForCausalLM.from_pretrained(teacher).generate(**inputs, max_new_tokens=4, do_sample=False)
    theirs, ours = (
        logprobs(one, messages, answer[0, inputs["input_ids"].shape[1] :].tolist()) for one in (teacher, model)
    )
    agreement = (theirs.argmax(1) == ours.argmax(1)).float().mean().item()
    measured = [row[f"base_{name}"] for name in ("forward_kl", "reverse_kl", "teacher_agreement")]
    assert measured == pytest.approx([kl(theirs, ours), kl(ours, theirs), agreement], abs=1e-4)

    shutil.rmtree(own_teacher)
    without = finished(evaluate_here(workspace, run, max_samples=2))
    assert "reverse_kl" not in without["measures"] and "larger, is gone" in " ".join(verdict_notes(without))
    assert finished(export_here(run, tmp_path / "merged"))["same_top_token"] == 1
    assert "Distilled from the teacher `larger`" in (tmp_path / "merged" / "README.md").read_text()


def test_the_gradient_does_not_depend_on_the_split_even_with_learnt_positions(distill, tmp_path):
    plain = {"resid_pdrop": 0, "embd_pdrop": 0, "attn_pdrop": 0}
    values = {"model_name_or_path": str(make_model(tmp_path / "gpt2", "gpt2", **plain)), "finetuning_type": "full"}
    together = distill(max_tokens_per_pass=9999, fast_path=False, max_steps=2, **values)
    apart = distill(max_tokens_per_pass=1, max_steps=2, **values)
    for key in ("loss", "grad_norm"):
        assert dict(curve(apart, key)) == pytest.approx(dict(curve(together, key)), rel=1e-4) != {}


def test_a_run_teaches_with_its_adapter_template_and_system_prompt(
    distill, config, workspace, model, tmp_path, fixed_answers, monkeypatch
):
    base = make_model(tmp_path / "other", template="Hello. " + CHATML, **SHARP)
    values = {"model_name_or_path": str(base), "default_system": "Be brief.", "additional_target": "lm_head"}
    taught = train_here(workspace, config | values | {"max_steps": 2, "learning_rate": 3e-2, "val_size": 0})
    trainers, build = [], job.build_trainer
    monkeypatch.setattr(job, "build_trainer", lambda *given: trainers.append(build(*given)) or trainers[-1])
    run = distill([PROMPTS[0] | {"response": "Not trained on."}], teacher_model=str(taught.path))
    tuned = PeftModel.from_pretrained(AutoModelForCausalLM.from_pretrained(base), taught.path)
    theirs = logprobs(base, [{"role": "system", "content": "Be brief."}, *asked(PROMPTS[0])], ANSWER, tuned)
    assert curve(run)[0][1] == pytest.approx(kl(logprobs(model, asked(PROMPTS[0]), ANSWER), theirs), rel=1e-4)
    assert not any(weight.requires_grad or weight.grad is not None for weight in trainers[0].teacher.model.parameters())


@pytest.mark.parametrize(("students_spare", "teachers_spare"), [(0, 24), (24, 0)])
def test_embeddings_may_be_padded_to_other_sizes(distill, tmp_path, fixed_answers, students_spare, teachers_spare):
    size = len(make_tokenizer())
    student = make_model(tmp_path / "student", vocab_size=size + students_spare)
    teacher = make_model(tmp_path / "teacher", vocab_size=size + teachers_spare, **SHARP)
    run = distill(PROMPTS[:1], model_name_or_path=str(student), teacher_model=str(teacher))
    ours, theirs = (logprobs(one, asked(PROMPTS[0]), ANSWER) for one in (student, teacher))
    theirs = torch.cat([theirs[:, :size], theirs.mean(1, keepdim=True).expand(-1, students_spare)], 1).log_softmax(1)
    assert curve(run)[0][1] == pytest.approx(kl(ours, theirs), rel=1e-4)


def test_the_teachers_end_token_counts_as_the_students(distill, model, tmp_path, fixed_answers):
    tokenizer = make_tokenizer(CHATML.replace("<|im_end|>", "<s>"))
    tokenizer.eos_token = "<s>"
    teacher = make_model(tmp_path / "teacher", tokenizer=tokenizer, **SHARP)
    run = distill(PROMPTS[:1], teacher_model=str(teacher))
    ours, theirs = (logprobs(one, asked(PROMPTS[0]), ANSWER) for one in (model, teacher))
    ends = tokenizer.convert_tokens_to_ids(["<s>", "<|im_end|>"])
    theirs[:, ends] = theirs[:, ends[::-1]]
    assert curve(run)[0][1] == pytest.approx(kl(ours, theirs), rel=1e-5)


def test_a_shorter_context_of_the_teachers_bounds_the_prompts(distill, tmp_path):
    short = str(make_model(tmp_path / "short", "gpt2", max_position_embeddings=64))
    run = distill([*PROMPTS, {"prompt": "Why? " * 20}], teacher_model=short, per_device_train_batch_size=49)
    finished(run)
    assert (run.current_record().auto["cutoff_len"]["value"], run.current_record().data["training"]) == (60, 48)
    assert (
        distill(teacher_model=short, max_completion_length=64).current_record().error["code"] == "answer_fills_teacher"
    )


def test_another_vocabulary_is_pointed_to_answer_before_any_weights_load(distill, tmp_path):
    other = make_model(tmp_path / "other", tokenizer=make_tokenizer(extra_tokens=["<think>"]))
    (other / "model.safetensors").write_bytes(b"not read")
    error = distill(teacher_model=str(other)).current_record().error
    assert error["code"] == "teacher_vocabulary" and "<think>" in error["cause"] and "recipe answer" in error["remedy"]
    assert differing_tokens({"a": 0, "b": 1}, {"a": 1, "b": 0}) == ["a", "b"]
    assert differing_tokens({"a": 0, "<|reserved_special_token_2|>": 1}, {"a": 0, "<|image|>": 1}) == []


def test_what_cannot_teach_is_refused_at_the_start(distill, model, tmp_path):
    cases = {
        "teacher_missing": {"teacher_model": None},
        "teacher_is_student": {"teacher_model": str(model)},
        "teacher_is_remote": {"teacher_url": "anywhere"},
        "teacher_unfit": {"teacher_model": str(make_encoder_decoder(tmp_path / "t5"))},
        "model_no_config": {"teacher_model": str(tmp_path)},
    }
    for code, values in cases.items():
        with pytest.raises(UserError) as refusal:
            distill(**values)
        assert [(problem.code, problem.field) for problem in refusal.value.problems] == [(code, "teacher_model")]


def test_a_run_does_not_resume_with_another_teacher(distill, teacher, tmp_path):
    own = shutil.copytree(teacher, tmp_path / "larger")
    run = distill(stop_when=lambda job: len(curve(job.run)) >= 1, teacher_model=str(own), max_steps=3)
    make_model(own, initializer_range=0.3)
    assert resume_here(run).current_record().error["code"] == "teacher_changed"


def test_a_teachers_code_is_not_run_where_code_is_forbidden(distill, config, teacher, workspace):
    own = {"model_name_or_path": str(teacher), "max_steps": 1, "val_size": 0, "trust_remote_code": True}
    taught = train_here(workspace, config | own)
    run = distill(stop_when=lambda job: len(curve(job.run)) >= 1, teacher_model=str(taught.path), max_steps=3)
    page = replace(ANYWHERE, remote_code=False)
    evaluation = JobRequest(EVALUATE, workspace, page, {"eval_dataset": config["dataset"]}).on_run(run)
    for start in (evaluation.start, lambda: control.resume(run, workspace, page)):
        with pytest.raises(UserError) as refusal, launching_here():
            start()
        assert refusal.value.problems[0].code == "remote_code_forbidden"


def test_a_pack_brings_the_teachers_run_and_resumes_elsewhere(config, teacher, workspace, tmp_path):
    there = Workspace(tmp_path / "there")
    taught = train_here(there, config | {"model_name_or_path": str(teacher), "max_steps": 1, "val_size": 0})
    values = {"stage": "distill", "teacher_model": str(taught.path), "max_completion_length": 2, "val_size": 0}
    run = train_here(
        there, config | values | {"max_steps": 3, "run_name": "pupil"}, lambda job: len(curve(job.run)) > 0
    )
    tuneboard.pack("pupil", tmp_path / "pupil.zip", workspace=there.path)
    losses = dict(curve(resume_here(run)))
    shutil.rmtree(there.path)
    assert tuneboard.main(["open", str(tmp_path / "pupil.zip")]) == 0
    opened = resume_here(workspace.find("pupil"))
    finished(opened)
    assert dict(curve(opened)) == pytest.approx(losses)


def test_the_plan_counts_the_teachers_weights(config, teacher, tmp_path):
    large = shutil.copytree(teacher, tmp_path / "large")
    (large / "config.json").write_text(json.dumps(LLAMA_8B | {"model_type": "llama"}))

    def peak(folder):
        options = check_options(config | {"stage": "distill", "teacher_model": str(folder), "use_cpu": True})
        return outlook(options, DataSize(100, [40]), Machine.this()).memory.plan.peak_bytes

    assert peak(large) - peak(teacher) == pytest.approx(4 * 8.03e9, rel=0.05)
