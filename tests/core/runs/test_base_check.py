"""An edit to the base that changes its outputs is refused by name, and any other is not noticed."""

import json
import shutil

import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModelForCausalLM, AutoTokenizer

from core.config.options import Options
from core.inference.loading import load_generators
from core.model.snapshot import check_description, check_weights, take_snapshot
from core.model.source import ModelSource
from core.model.weight_hashes import hash_weights
from core.problems import UserError
from core.runs.model_ref import ModelRef
from tests.driving import curve, evaluate_here, export_here, finished, resume_here, train_here
from tests.tiny import make_seeing


@pytest.fixture
def base(model, tmp_path):
    return shutil.copytree(model, tmp_path / "my-base")


def edit(file, **values):
    file.write_text(json.dumps(json.loads(file.read_text()) | values))


def nudge(file, name):
    tensors = load_file(file)
    save_file(tensors | {name: tensors[name] + 0.5}, file, {"format": "pt"})


def checker(folder, commit=None, **values):
    """A function that checks a folder against this one as it is now."""
    options = Options.partial(model_name_or_path=str(folder), **values)

    def source(path):
        return ModelSource(str(path), path, commit, options.trust_remote_code)

    snapshot = json.loads(json.dumps(take_snapshot(source(folder), options, hash_weights(source(folder)))))
    assert str(folder) not in json.dumps(snapshot)

    def check(path=folder):
        check_description(source(path), options, snapshot)
        check_weights(source(path), hash_weights(source(path)), snapshot)

    return check


@pytest.mark.parametrize(
    ("file", "change", "words"),
    [
        ("config.json", lambda file: edit(file, rms_norm_eps=0.5), "rms_norm_eps was 1e-06, and is now 0.5"),
        ("config.json", lambda file: edit(file, rope_parameters={"rope_theta": 5.0}), "rope_parameters.rope_theta"),
        ("generation_config.json", lambda file: edit(file, eos_token_id=7), "eos_token_id"),
        ("tokenizer.json", lambda file: edit(file, normalizer={"type": "Lowercase"}), "normalizer"),
        ("tokenizer_config.json", lambda file: edit(file, eos_token="<|im_start|>"), "eos_token"),
        ("chat_template.jinja", lambda file: file.write_text("Hi " + file.read_text()), "chat_template"),
        ("model.safetensors", lambda file: nudge(file, "model.norm.weight"), "model.norm.weight"),
    ],
)
def test_a_change_is_named_by_file_and_key_even_under_the_same_commit(base, file, change, words):
    check = checker(base, commit="a" * 40)
    change(base / file)
    with pytest.raises(UserError, match=f"in {file}, {words}"):
        check()


def test_saving_again_moving_and_describing_change_nothing(base, tmp_path):
    config = json.loads((base / "config.json").read_text())
    config["rope_theta"] = config.pop("rope_parameters")["rope_theta"]  # as an older library wrote it
    del config["mlp_bias"]
    (base / "config.json").write_text(json.dumps(config))
    check = checker(base)
    moved = tmp_path / "moved"
    AutoModelForCausalLM.from_pretrained(base).save_pretrained(moved, max_shard_size=20_000)
    AutoTokenizer.from_pretrained(base).save_pretrained(moved)
    edit(moved / "config.json", transformers_version="9.9.9", _name_or_path="elsewhere", use_cache=False)
    edit(moved / "generation_config.json", do_sample=True, temperature=0.3)
    edit(moved / "tokenizer.json")
    edit(moved / "tokenizer_config.json", padding_side="left")
    template = moved / "chat_template.jinja"
    template.write_bytes(template.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    (moved / "README.md").write_text("Hello")
    save_file({"other": torch.ones(1)}, moved / "stray.safetensors")
    assert len(list(moved.glob("model-*.safetensors"))) > 1
    check(moved)


def test_a_template_that_the_run_does_not_use_may_change(base):
    checks = [checker(base, stage="pt"), checker(base, chat_template="{{ messages }}")]
    used = checker(base)
    (base / "chat_template.jinja").write_text("other")
    for check in checks:
        check()
    with pytest.raises(UserError, match="chat_template"):
        used()


def test_the_models_own_code_counts_and_other_scripts_do_not(base):
    edit(base / "config.json", auto_map={"AutoModelForCausalLM": "modeling_mine.Mine"})
    (base / "modeling_mine.py").write_text("from .layers import SCALE\n")
    (base / "layers.py").write_text("SCALE = 1\n")
    check = checker(base, trust_remote_code=True)
    (base / "train.py").write_text("print(1)\n")
    (base / "layers.py").write_bytes(b"SCALE = 1\r\n")
    check()
    (base / "layers.py").write_text("SCALE = 2\n")
    with pytest.raises(UserError, match=r"in layers\.py, the code"):
        check()


def test_an_image_processors_settings_count(tmp_path):
    folder = make_seeing(tmp_path / "seeing")
    check = checker(folder)
    settings = json.loads((folder / "processor_config.json").read_text())["image_processor"]
    edit(folder / "processor_config.json")
    check()
    edit(folder / "processor_config.json", image_processor=settings | {"do_normalize": False})
    with pytest.raises(UserError, match=r"in processor_config\.json, do_normalize"):
        check()


def test_every_use_of_a_run_refuses_an_edited_base_until_it_is_put_back(workspace, config, base, tmp_path):
    config |= {"model_name_or_path": str(base), "max_steps": 4, "eval_samples": 0}
    run = train_here(workspace, config, lambda job: len(curve(job.run)) >= 2)
    original = (base / "config.json").read_bytes()
    edit(base / "config.json", rms_norm_eps=0.5)
    checkpoint = str(ModelRef.of_run(run, None).weights_folder())
    jobs = [
        evaluate_here(workspace, run),
        export_here(run, tmp_path / "out"),
        train_here(workspace, config | {"adapter_name_or_path": checkpoint}),
        resume_here(run),
    ]
    assert [job.current_record().error["values"]["key"] for job in jobs] == ["rms_norm_eps"] * 4
    with pytest.raises(UserError, match="rms_norm_eps"):
        load_generators(ModelRef.of_run(run, None), with_base=False)
    (base / "config.json").write_bytes(original)
    finished(resume_here(run))
    assert finished(export_here(run, tmp_path / "out"))["as_trained"] is True

    # What no hash covers, the logits that were kept in training give away.
    edit(run.path / "adapter_config.json", lora_alpha=400)
    assert export_here(run, tmp_path / "other").current_record().error["code"] == "outputs_changed"
