import json

import pytest
import torch
from peft import AutoPeftModelForCausalLM
from safetensors.torch import load_file
from transformers import AutoModelForCausalLM, AutoTokenizer, LlamaForCausalLM

from core.config.options import OPTIONS
from core.config.yaml_text import read_config
from core.model.memory import MemoryBudget
from core.runs import log
from core.runs.checkpoints import all_checkpoints, complete_checkpoints
from tests.driving import curve, export_here, resume_here, train_here, warning_codes
from tests.tiny import ROWS, make_model, write_jsonl


def summed_loss(model, tokenizer, rows):
    """Plain PyTorch, one example at a time: the answers' summed loss, and their count of tokens."""
    total, count = 0, 0
    for row in rows:
        prompt = tokenizer(f"<|im_start|>user\n{row['prompt']}<|im_end|>\n<|im_start|>assistant\n").input_ids
        answer = tokenizer(row["response"] + "<|im_end|>").input_ids
        logits = model(torch.tensor([prompt + answer])).logits[0, len(prompt) - 1 : -1]
        total += torch.nn.functional.cross_entropy(logits, torch.tensor(answer), reduction="sum")
        count += len(answer)
    return total, count


@pytest.mark.parametrize(
    ("batch", "batches", "micro_batch_tokens"), [(6, 1, 4096), (6, 1, 70), (1, 6, 4096), (2, 3, 1)]
)
def test_losses_equal_plain_pytorch_however_a_step_is_split(
    workspace, config, model, tmp_path, batch, batches, micro_batch_tokens
):
    config |= {
        "finetuning_type": "full",
        "max_steps": 4,
        "learning_rate": 1e-2,
        "lr_scheduler_type": "constant",
        "train_sampling_strategy": "sequential",
        "eval_dataset": str(write_jsonl(tmp_path / "held.jsonl", ROWS[-7:])),
        "per_device_train_batch_size": batch,
        "gradient_accumulation_steps": batches,
        "max_tokens_per_pass": micro_batch_tokens,
    }
    run = train_here(workspace, config)
    reference, tokenizer = AutoModelForCausalLM.from_pretrained(model), AutoTokenizer.from_pretrained(model)
    optimizer, losses, norms = torch.optim.AdamW(reference.parameters(), lr=1e-2, weight_decay=0), [], []
    for step in range(4):
        loss = torch.div(*summed_loss(reference, tokenizer, ROWS[6 * step : 6 * step + 6]))
        loss.backward()
        losses.append(loss.item())
        norms.append(torch.nn.utils.clip_grad_norm_(reference.parameters(), 1.0).item())
        optimizer.step()
        optimizer.zero_grad()
    assert [loss for _, loss in curve(run)] == pytest.approx(losses, abs=1e-4)
    assert [norm for _, norm in curve(run, "grad_norm")] == pytest.approx(norms, rel=1e-3)
    validation = torch.div(*summed_loss(reference, tokenizer, ROWS[-7:])).item()
    assert curve(run, "eval_loss")[-1] == (4, pytest.approx(validation, abs=1e-4))
    saved = AutoModelForCausalLM.from_pretrained(run.path)
    assert torch.div(*summed_loss(saved, tokenizer, ROWS[-7:])).item() == pytest.approx(validation, abs=1e-4)


def test_a_run_with_defaults_learns_and_leaves_a_whole_folder(workspace, config, model):
    run = train_here(workspace, config | {"plot_loss": None})
    record, events = run.current_record(), log.read_all(run.trainer_log)
    assert (record.state, record.warnings, run.complete.exists()) == ("finished", [], True)
    assert [step for step, _ in curve(run)] == list(range(1, 16))
    assert record.summary["eval_loss"] < record.summary["first_eval_loss"] == curve(run, "eval_loss")[0][1]
    assert events[-1]["percentage"] == 100 and events[-1]["remaining_time"] == "0:00:00"
    assert {"learning_rate", "epoch", "throughput", "grad_norm", "timestamp", "ram"} < events[0].keys()
    resolved = read_config(run.resolved)
    open_ended = {key for key, value in resolved.items() if value == "auto" and OPTIONS[key].applies(resolved)}
    open_ended -= {"sweep_measure", "sweep_trials", "load_best_model_at_end"}
    open_ended.remove("enable_thinking")  # This template has no switch for it.
    assert open_ended <= {"bnb_4bit_compute_dtype", "do_image_splitting", "flash_attn", "num_processes"}
    assert record.auto["learning_rate"]["value"] == 1e-3
    assert (run.path / "training_loss.png").read_bytes().startswith(b"\x89PNG")
    adapter = json.loads((run.path / "adapter_config.json").read_text())
    assert (adapter["base_model_name_or_path"], adapter["r"], adapter["lora_alpha"]) == (str(model), 16, 32)
    tokenizer = AutoTokenizer.from_pretrained(run.path)
    tuned, base = AutoPeftModelForCausalLM.from_pretrained(run.path), AutoModelForCausalLM.from_pretrained(model)
    assert summed_loss(tuned, tokenizer, ROWS)[0] < summed_loss(base, tokenizer, ROWS)[0]


def test_tokens_are_counted_without_padding(workspace, config):
    run = train_here(workspace, config | {"num_train_epochs": 1, "val_size": 0})
    assert curve(run, "total_tokens")[-1][1] == run.current_record().data["tokens"]


def test_a_base_model_without_a_template_learns_to_answer_and_stop(workspace, config, tmp_path):
    base = make_model(tmp_path / "base", "gpt2", template=None)
    data = write_jsonl(tmp_path / "red.jsonl", [row | {"response": "It is red."} for row in ROWS[:16]])
    config |= {"model_name_or_path": str(base), "dataset": str(data), "finetuning_type": "full"}
    run = train_here(workspace, config | {"learning_rate": 2e-2, "max_steps": 40})
    tokenizer = AutoTokenizer.from_pretrained(run.path)
    prompt = tokenizer.apply_chat_template(
        [{"role": "user", "content": ROWS[0]["prompt"]}], add_generation_prompt=True, return_tensors="pt"
    )
    output = AutoModelForCausalLM.from_pretrained(run.path).generate(**prompt, max_new_tokens=30)
    assert tokenizer.decode(output[0, prompt["input_ids"].shape[1] :]) == "It is red.<|im_end|>"
    assert warning_codes(run) == ["plain_template"]


def without_end_token(folder, tied):
    base = make_model(folder, tie_word_embeddings=tied, initializer_range=0.3)
    model = AutoModelForCausalLM.from_pretrained(base)
    rows = model.get_output_embeddings().weight.data
    rows[1:3] = rows[0]  # Greedy decoding takes the first of equals, and never the end token, 2.
    model.save_pretrained(base)
    return base


def test_an_untrained_end_token_is_planned_for_and_still_trained_after_a_resume(
    workspace, config, tmp_path, monkeypatch
):
    shapes, plan = [], MemoryBudget.plan
    monkeypatch.setattr(MemoryBudget, "plan", lambda self, free: shapes.append(self.shape) or plan(self, free))
    config |= {"model_name_or_path": str(without_end_token(tmp_path / "base", True)), "finetuning_type": "freeze"}
    config |= {"learning_rate": 5e-2, "max_steps": 6, "val_size": 0}
    whole = train_here(workspace, config)
    assert shapes[-1].has_untrained_tokens
    broken = resume_here(train_here(workspace, config, stop_when=lambda job: len(curve(job.run)) >= 3))
    assert dict(curve(broken)) == pytest.approx(dict(curve(whole)))


@pytest.mark.parametrize("tied", [True, False])
def test_lora_teaches_an_end_token_that_the_base_has_never_learnt(workspace, config, tmp_path, tied):
    base = without_end_token(tmp_path / "base", tied)
    data = write_jsonl(tmp_path / "red.jsonl", [row | {"response": "It is red."} for row in ROWS[:16]])
    run = train_here(
        workspace,
        config | {"model_name_or_path": str(base), "dataset": str(data), "learning_rate": 2e-2, "max_steps": 60},
    )
    assert warning_codes(run) == ["end_token_trained"]
    assert export_here(run, tmp_path / "out").current_record().summary["answer"] == "It is red."
    tokenizer = AutoTokenizer.from_pretrained(tmp_path / "out")
    prompt = tokenizer.apply_chat_template(
        [{"role": "user", "content": ROWS[0]["prompt"]}], add_generation_prompt=True, return_tensors="pt"
    )
    assert AutoModelForCausalLM.from_pretrained(tmp_path / "out").generate(**prompt, max_new_tokens=30)[0, -1] == 2


@pytest.mark.parametrize("micro_batch_tokens", [1, 4096])
def test_weights_multiply_their_tokens_loss(workspace, config, model, tmp_path, micro_batch_tokens):
    def weighted(row, weight):
        answer = {"role": "assistant", "content": row["response"], "weight": weight}
        return {"messages": [{"role": "user", "content": row["prompt"]}, answer]}

    data = write_jsonl(tmp_path / "w.jsonl", [weighted(ROWS[0], 3), weighted(ROWS[1], 1), weighted(ROWS[2], 0.5)])
    config |= {
        "dataset": str(data),
        "finetuning_type": "full",
        "max_steps": 1,
        "max_tokens_per_pass": micro_batch_tokens,
    }
    run = train_here(workspace, config)
    reference, tokenizer = AutoModelForCausalLM.from_pretrained(model), AutoTokenizer.from_pretrained(model)
    losses, counts = zip(*(summed_loss(reference, tokenizer, [row]) for row in ROWS[:3]), strict=True)
    loss = (3 * losses[0] + losses[1] + 0.5 * losses[2]) / sum(counts)
    loss.backward()
    assert curve(run)[0][1] == pytest.approx(loss.item(), abs=1e-4)
    assert curve(run, "grad_norm")[0][1] == pytest.approx(
        torch.nn.utils.clip_grad_norm_(reference.parameters(), 1).item(), rel=1e-3
    )


def test_the_loss_is_by_token_even_for_a_model_that_disowns_the_count(workspace, config, monkeypatch):
    config |= {"max_steps": 1, "val_size": 0}
    whole = curve(train_here(workspace, config))[0][1]
    monkeypatch.setattr(LlamaForCausalLM, "accepts_loss_kwargs", False, raising=False)
    assert curve(train_here(workspace, config | {"max_tokens_per_pass": 1}))[0][1] == pytest.approx(whole, abs=1e-5)


def test_a_stream_in_order_gives_the_losses_of_the_stored_data(workspace, config):
    config |= {"max_steps": 12, "train_sampling_strategy": "sequential"}
    stored, streamed = train_here(workspace, config), train_here(workspace, config | {"streaming": True})
    assert (curve(streamed), curve(streamed, "eval_loss")) == (curve(stored), curve(stored, "eval_loss"))


def test_a_generation_config_that_transformers_will_not_save_does_not_fail_the_run(workspace, config, tmp_path):
    base = make_model(tmp_path / "base")
    (base / "generation_config.json").write_text('{"temperature": 0.6, "top_p": 0.9, "repetition_penalty": 1.1}')
    run = train_here(workspace, config | {"model_name_or_path": str(base), "max_steps": 1})
    assert json.loads((run.path / "generation_config.json").read_text())["repetition_penalty"] == 1.1


def test_a_loss_that_is_no_number_stops_the_run_and_only_good_checkpoints_stay(workspace, config):
    config |= {"finetuning_type": "full", "learning_rate": 1e30, "save_steps": 1, "val_size": 0, "logging_steps": 5}
    run = train_here(workspace, config)
    record = run.current_record()
    assert (record.state, record.error["code"], run.complete.exists()) == ("failed", "not_finite", False)
    assert complete_checkpoints(run) == all_checkpoints(run) != []
    for checkpoint in all_checkpoints(run):
        assert all(weight.isfinite().all() for weight in load_file(checkpoint.path / "model.safetensors").values())


def test_a_run_that_made_the_model_worse_says_so(workspace, config):
    run = train_here(workspace, config | {"finetuning_type": "full", "learning_rate": 5, "max_steps": 4})
    assert (run.current_record().state, warning_codes(run)) == ("finished", ["rate_too_high", "got_worse"])


@pytest.mark.parametrize(
    ("values", "code"),
    [
        ({"lora_target": "q_proj, v_prj"}, "unknown_target"),
        ({"lora_target": "lm_head"}, "unknown_target"),
        ({"cutoff_len": 4}, "cutoff_short"),
        ({"extra_args": {"adam_beta": 0.9}}, "extra_unknown"),
        ({"extra_args": {"adam_beta2": 1.5}}, "trainer_refuses"),
        ({"extra_args": {"log_level": "loud"}}, "trainer_refuses"),
    ],
)
def test_faults_that_only_the_worker_can_see_are_the_users(workspace, config, values, code):
    record = train_here(workspace, config | values).current_record()
    assert (record.state, record.exit_code, record.error["code"]) == ("failed", 1, code)
    assert record.error["field"] in values


def test_checkpointing_activations_changes_no_loss_and_extra_args_reach_the_trainer(workspace, config):
    config |= {"max_steps": 4, "val_size": 0}
    plain = [loss for _, loss in curve(train_here(workspace, config))]
    saving = [loss for _, loss in curve(train_here(workspace, config | {"gradient_checkpointing": True}))]
    other = [loss for _, loss in curve(train_here(workspace, config | {"extra_args": {"adam_epsilon": 1.0}}))]
    assert plain == pytest.approx(saving, abs=1e-6)
    assert plain != pytest.approx(other, abs=1e-3)


@pytest.mark.skipif(not torch.accelerator.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("method", ["lora", "full"])
def test_defaults_learn_on_a_gpu(workspace, config, monkeypatch, method):
    monkeypatch.setenv("RECORD_VRAM", "1")
    run = train_here(workspace, config | {"use_cpu": False, "finetuning_type": method})
    summary = run.current_record().summary
    assert summary["eval_loss"] < summary["first_eval_loss"]
    assert curve(run, "vram_reserved")
