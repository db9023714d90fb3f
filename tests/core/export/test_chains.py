"""Adapters of runs that build on other runs, and that no export holds a path of this machine."""

import json
import shutil
import tempfile

import pytest
import torch
from huggingface_hub import constants
from peft import PeftModel
from safetensors.torch import load_file, save_file
from transformers import AutoModelForCausalLM

from core.export.adapter_base import describe_base
from core.export.snippets import local_snippet
from core.files import cache_home
from core.inference.loading import ModelLoader
from core.runs.model_ref import ModelRef
from core.scheduler import control
from tests.core.export.snippets import card_snippet, chat_answer, printed_by
from tests.driving import evaluate_here, export_here, finished, train_here
from tests.tiny import THINGS, make_model, write_jsonl

IDS = torch.tensor([[1, 40, 41, 42, 43, 2]])


@pytest.fixture
def train(workspace, config):
    def train(parent=None, **values):
        values = {"max_steps": 3, "learning_rate": 1e-2, "val_size": 0} | values
        return train_here(workspace, config | ({"model_name_or_path": str(parent.path)} if parent else {}) | values)

    return train


def assert_same_logits(run, base, adapter):
    shipped = PeftModel.from_pretrained(AutoModelForCausalLM.from_pretrained(base), adapter)
    trained = ModelLoader(ModelRef.of_run(run, None)).tuned().model
    torch.testing.assert_close(shipped(IDS).logits, trained(IDS).logits, atol=1e-4, rtol=0)


def test_a_chain_of_loras_becomes_one_adapter_on_the_first_base(train, model, tmp_path):
    first = train(lora_rank=4, lora_target="q_proj", pissa_init=True)
    last = train(train(first, lora_rank=2, use_rslora=True), lora_rank=3, lora_alpha=5, lora_target="v_proj,up_proj")
    job = export_here(last, tmp_path / "out", format="adapter", max_new_tokens=8)
    assert (finished(job)["stacked"], finished(job)["lora_rank"]) == (3, 2 * 4 + 2 + 3)
    assert not [path for path in (tmp_path / "out").iterdir() if path.is_dir()]
    assert_same_logits(last, model, tmp_path / "out")
    assert printed_by(local_snippet(job.current_record()).code, tmp_path) == chat_answer(last, max_new_tokens=8)


@pytest.mark.parametrize("reason", ["full", "dora", "tokens", "deleted", "edited"])
def test_otherwise_the_base_comes_with_it(train, workspace, tmp_path, reason):
    values = {"full": {"finetuning_type": "full"}, "dora": {"use_dora": True}, "tokens": {"add_special_tokens": "<a>"}}
    parent = train(**values.get(reason, {}))
    child = train(parent)
    if reason == "deleted":
        control.delete(parent, workspace)
    if reason == "edited":
        file = parent.path / "adapter_model.safetensors"
        save_file({name: weight * 1.2 for name, weight in load_file(file).items()}, file)
    summary = finished(export_here(child, tmp_path / "out", format="adapter", max_new_tokens=8))
    assert summary["base"]["kind"] == "shipped" and "base/run.json" not in summary["files"]
    assert_same_logits(child, tmp_path / "out" / "base", tmp_path / "out")
    answer = chat_answer(child, max_new_tokens=8)
    shutil.rmtree(workspace.path)
    assert printed_by(card_snippet(tmp_path / "out"), tmp_path / "out") == answer


def test_a_quantized_child_comes_with_its_base(train, tmp_path, monkeypatch):
    monkeypatch.setattr("bitsandbytes.nn.modules.has_avx512bf16", lambda: True)
    child = train(train(), quantization_bit=4, max_steps=1)
    assert (
        finished(export_here(child, tmp_path / "out", format="adapter", max_new_tokens=8))["base"]["kind"] == "shipped"
    )
    code = card_snippet(tmp_path / "out")
    assert "load_in_4bit=True" in code and printed_by(code, tmp_path / "out") == chat_answer(child, max_new_tokens=8)


def test_a_chain_on_a_published_model_loads_from_its_id_and_commit(train, model, tmp_path, monkeypatch):
    commit, repository = "a" * 40, tmp_path / "hub" / "models--acme--tiny"
    shutil.copytree(model, repository / "snapshots" / commit)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(commit)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    child = train(train(model_name_or_path="acme/tiny"))
    finished(export_here(child, tmp_path / "out", format="adapter", max_new_tokens=8))
    named = json.loads((tmp_path / "out" / "adapter_config.json").read_text())
    assert (named["base_model_name_or_path"], named["revision"]) == ("acme/tiny", commit)
    assert printed_by(card_snippet(tmp_path / "out"), tmp_path / "out") == chat_answer(child, max_new_tokens=8)
    assert "base_model: acme/tiny" in (tmp_path / "out" / "README.md").read_text()

    finished(export_here(child, tmp_path / "merged"))
    finished(export_here(train(model_name_or_path=str(tmp_path / "merged")), tmp_path / "on-merged", format="adapter"))
    card = (tmp_path / "on-merged" / "README.md").read_text()
    assert "acme/tiny" in card and "base_model:" not in card


def test_a_base_in_the_hubs_cache_is_named_by_its_id(run):
    path = f"/home/me/.cache/huggingface/hub/models--me--my-model/snapshots/{'a' * 40}"
    options = ModelRef.of_run(run, None).options.model_copy(update={"model_name_or_path": path})
    assert describe_base(options) == {"kind": "hub", "name": "me/my-model", "revision": "a" * 40}


def test_no_byte_of_any_format_names_a_folder_of_this_machine(train, workspace, config, tmp_path):
    base = make_model(tmp_path / "secret-place" / "model")
    for name, key in (("config.json", "_name_or_path"), ("tokenizer_config.json", "special_tokens_map_file")):
        (base / name).write_text(json.dumps(json.loads((base / name).read_text()) | {key: str(base / "gone")}))
    named = {"dataset_dir": str(tmp_path), "tokenizer_name_or_path": str(base), "cache_dir": str(tmp_path / "cache")}
    first = train(model_name_or_path=str(base), output_dir=str(tmp_path / "first"), **named)
    chained = train(first)
    on_full = train(train(first, finetuning_type="full"))
    evaluate_here(
        workspace, chained, eval_dataset=str(write_jsonl(tmp_path / "new.jsonl", THINGS[:4])), max_new_tokens=2
    )
    exports = [(first, "adapter"), (on_full, "adapter"), *((chained, kind) for kind in ("merged", "adapter", "gguf"))]
    places = (f"{tempfile.gettempdir()}/", f"{tmp_path.parent}/", f"{cache_home()}/")
    for number, (run, kind) in enumerate(exports):
        folder = tmp_path / "exports" / str(number)
        for name in finished(export_here(run, folder, format=kind))["files"]:
            content = (folder / name).read_bytes()
            for word in (*places, tmp_path.name, "secret-place", "tuneboard-partial"):
                assert word.encode() not in content, (kind, name)
