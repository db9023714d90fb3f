"""A pack takes a run to another machine, and opening one is safe whoever made it."""

import json
import shutil
import stat
import zipfile
from pathlib import Path

import pytest
import torch
from PIL import Image

import tuneboard
from core.config.access import Access
from core.config.yaml_text import dump_config, parse_config, read_config
from core.data.sets.resolve import all_sets
from core.data.source import Source
from core.files import digest
from core.packs.contents import contents_of
from core.packs.unpack import open_pack
from core.problems import UserError
from core.runs.checkpoints import complete_checkpoints
from core.runs.folder import RunFolder
from core.runs.model_ref import ModelRef
from core.runs.stored import stored_options, stored_values
from core.runs.workspace import Workspace
from core.scheduler import control
from core.scheduler.start import start_training
from tests.driving import (
    ANYWHERE,
    curve,
    evaluate_here,
    export_here,
    finished,
    launching_here,
    past,
    resume_here,
    train_here,
    warning_codes,
)
from tests.mock_hub import mock_hub
from tests.refusals import refusal_code
from tests.tiny import PAIRS, THINGS, make_seeing, write_jsonl

QUICK = {"use_cpu": True, "plot_loss": False, "max_steps": 6, "val_size": 8, "learning_rate": 1e-2, "save_steps": 1}


def entries(pack):
    with zipfile.ZipFile(pack) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def edited(pack, target, changes, listed=True):
    """A pack with these entries replaced or added, as someone else could make it."""
    files = entries(pack) | changes
    if listed:
        manifest = json.loads(files["pack.json"])
        manifest["files"] = {name: len(content) for name, content in files.items() if name != "pack.json"}
        files["pack.json"] = json.dumps(manifest).encode()
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return target


def with_json(pack, name, **changes):
    return {name: json.dumps(json.loads(entries(pack)[name]) | changes).encode()}


def with_options(pack, **changes):
    names = ("runs/0/config.yaml", "runs/0/resolved.yaml")
    return {name: dump_config(parse_config(entries(pack)[name].decode()) | changes).encode() for name in names}


@pytest.fixture(scope="module")
def rented(model, tmp_path_factory):
    """The packs of a finished run and of an unfinished one that builds on it, from a machine that is then gone."""
    machine = tmp_path_factory.mktemp("rented")
    packs = tmp_path_factory.mktemp("packs")
    base = shutil.copytree(model, machine / "base-model")
    (base / ".env").write_text("HF_TOKEN=hunter2")
    (machine / "data").mkdir()
    write_jsonl(machine / "data" / "train.jsonl", THINGS[:-8])
    write_jsonl(machine / "data" / "validation.jsonl", THINGS[-8:])
    (machine / "data" / "keys.pem").write_text("hunter2")
    there = Workspace(machine / "workspace")
    things = write_jsonl(machine / "things.jsonl", THINGS[:-8])  # The child's validation rows must be unseen.
    config = QUICK | {"model_name_or_path": str(base), "dataset": str(things)}
    with mock_hub() as tracker:
        with_password = {"mlflow_tracking_uri": tracker.url.replace("://", "://me:hunter2@")}
        parent = train_here(there, config | with_password | {"run_name": "parent"})
    scores = finished(evaluate_here(there, parent, max_new_tokens=2))["measures"]
    further = {"model_name_or_path": str(parent.path), "dataset": str(machine / "data"), "val_size": None}
    child = train_here(there, config | further | {"run_name": "child", "keep_best_checkpoint": False}, past(3))
    child.output.write_text("hunter2")
    for name in ("parent", "child"):
        tuneboard.pack(name, packs / f"{name}.zip", workspace=there.path)
    losses = curve(resume_here(child))
    shutil.rmtree(machine)
    return {"parent": packs / "parent.zip", "child": packs / "child.zip", "scores": scores, "losses": losses}


def test_a_pack_holds_what_is_needed_and_no_more(rented):
    parent, child = entries(rented["parent"]), entries(rented["child"])
    assert [name for files in (parent, child) for name, content in files.items() if b"hunter2" in content] == []
    assert [name for name in parent if "checkpoint-" in name or name.endswith("things.jsonl")] == []
    assert [name for name in child if name.endswith("optimizer.pt")] == ["runs/1/checkpoint-3/optimizer.pt"]
    assert [name for name in child if name.endswith(("training_args.bin", "running_log.txt"))] == []
    assert stat.S_IMODE(rented["child"].stat().st_mode) == 0o600


def test_a_finished_run_evaluates_exports_and_trains_further_at_home(rented, workspace, tmp_path, capsys):
    assert tuneboard.main(["open", str(rented["parent"])]) == 0
    assert "is listed as the run parent" in capsys.readouterr().out
    run = workspace.find("parent")
    assert run.jobs()[0].read_record().summary["measures"] == rented["scores"]
    assert finished(evaluate_here(workspace, run, max_new_tokens=2))["measures"] == rented["scores"]
    assert finished(export_here(run, tmp_path / "export"))
    data = write_jsonl(tmp_path / "more.jsonl", THINGS)
    assert finished(train_here(workspace, QUICK | {"model_name_or_path": str(run.path), "dataset": str(data)}))


def test_an_unfinished_run_resumes_at_home_as_it_would_have_there(rented, workspace, tmp_path):
    page = Access((workspace.path,), (workspace.path,), remote_code=False)
    steps = []
    run = open_pack(workspace, rented["child"], page, progress=lambda done, total: steps.append(done / total))
    assert (steps[0] < 1, steps[-1]) == (True, 1)
    assert {record.name: record.state for record in workspace.records()} == {"parent": "finished", "child": "aborted"}
    assert ModelRef.of_run(run, None, page).step == 3
    assert curve(resume_here(run)) == rented["losses"]

    tuneboard.pack(run.path, tmp_path / "on.zip", with_data=True)
    onward = tuneboard.open(tmp_path / "on.zip", workspace=tmp_path / "third")
    shutil.rmtree(workspace.path)
    assert Path(stored_options(RunFolder(onward.path)).dataset[0].removesuffix("@train"), "train.jsonl").is_file()
    assert finished(export_here(RunFolder(onward.path), tmp_path / "export", format="adapter"))


def test_a_name_or_id_that_exists_is_not_replaced_and_an_ancestor_is_shared(rented, workspace):
    opened = [tuneboard.open(rented[name]) for name in ("parent", "child", "child")]
    assert sorted(record.name for record in workspace.records()) == ["child", "child-2", "parent"]
    assert len({run.record["id"] for run in opened}) == 3
    assert opened[2].record["started_from"] == str(opened[0].path)
    assert "pack_renamed" in warning_codes(RunFolder(opened[2].path))


def test_a_run_from_several_gpus_resumes_in_one_process_on_a_cpu(rented, workspace, tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    pack = rented["child"]
    stored = parse_config(entries(pack)["runs/1/resolved.yaml"].decode())
    halved = {"per_device_train_batch_size": int(stored["per_device_train_batch_size"]) // 2, "num_processes": 2}
    on_gpus = {"use_cpu": False, "fp16": True, "dtype": "float16", "torch_compile": True, "flash_attn": "fa2"}
    changes = {"runs/1/resolved.yaml": dump_config(stored | halved | on_gpus).encode()}
    changes |= with_json(pack, "runs/1/run.json", hardware={"device": "cuda"}, processes=2, devices=["0", "1"])
    run = open_pack(workspace, edited(pack, tmp_path / "gpus.zip", changes), ANYWHERE)
    [checkpoint] = complete_checkpoints(run)
    torch.save({"scale": 65536.0}, checkpoint.path / "scaler.pt")
    (checkpoint.path / "rng_state.pth").rename(checkpoint.path / "rng_state_0.pth")
    checkpoint.seal(checkpoint.progress())

    assert finished(resume_here(run))
    assert dict(curve(run)) == pytest.approx(dict(rented["losses"]), abs=1e-4)
    [warning] = [one for one in run.read_record().warnings if one["code"] == "adapted_to_machine"]
    assert "num_processes=1" in warning["cause"] and "dtype=float32" in warning["cause"]
    assert read_config(run.resolved)["dtype"] == "float16"


def test_a_reward_model_travels_with_its_run_even_under_a_new_id(workspace, model, tmp_path):
    there = Workspace(tmp_path / "there")
    config = QUICK | {"model_name_or_path": str(model), "max_steps": 2}
    scorer = train_here(there, config | {"stage": "rm", "dataset": str(write_jsonl(tmp_path / "pairs.jsonl", PAIRS))})
    online = {"stage": "grpo", "reward_model": str(scorer.path), "max_completion_length": 2, "val_size": 0}
    run = train_here(there, config | online | {"dataset": str(write_jsonl(tmp_path / "x.jsonl", THINGS))}, past(1))
    tuneboard.pack(run.path, tmp_path / "grpo.zip")
    namesake = RunFolder(shutil.copytree(scorer.path, workspace.runs_dir / scorer.path.name))
    namesake.update(ended_at="2020-01-01T00:00:00+00:00")
    shutil.rmtree(there.path)
    home = RunFolder(tuneboard.open(tmp_path / "grpo.zip").path)
    assert stored_options(home).reward_model == f"{namesake.path}-2"
    assert finished(resume_here(home))


def test_code_is_left_out_unless_it_is_trusted(rented, workspace, tmp_path):
    code = with_options(rented["parent"], trust_remote_code=True, callbacks="/gone/hook.py:Hook", report_to="wandb")
    code |= with_json(rented["parent"], "runs/0/run.json", state="queued", auto_resume=3, environment={"PATH": "/x"})
    pack = edited(rented["parent"], tmp_path / "code.zip", code | {"runs/0/inputs/callback-1.py": b"class Hook: ..."})
    run = open_pack(workspace, pack, ANYWHERE)
    record = run.current_record()
    assert (record.state, record.auto_resume, record.environment) == ("aborted", 0, {})
    assert not {"trust_remote_code", "callbacks", "report_to"} & stored_values(run).keys()
    assert list(run.path.rglob("*.py")) == []
    assert refusal_code(lambda: control.resume(run, workspace, ANYWHERE)) == "code_withheld"

    assert refusal_code(lambda: open_pack(workspace, pack, Access((), None, False), True)) == "remote_code_forbidden"
    trusted = open_pack(workspace, pack, ANYWHERE, trust_remote_code=True)
    assert stored_options(trusted).trust_remote_code and (trusted.inputs / "callback-1.py").exists()


def test_what_a_pack_names_is_held_to_the_pages_reach(rented, workspace, model, tmp_path):
    page = Access((workspace.path,), (workspace.path,))
    private = write_jsonl(tmp_path / "private.jsonl", THINGS)
    aborted = with_json(rented["parent"], "runs/0/run.json", state="aborted", foreign=str(model))
    names_data = edited(
        rented["parent"], tmp_path / "a.zip", aborted | with_options(rented["parent"], dataset=str(private))
    )
    run = open_pack(workspace, names_data, page)
    assert run.read_record().foreign is None
    assert refusal_code(lambda: control.resume(run, workspace, page)) == "path_outside"
    again = contents_of(run, page)
    assert private not in again.entries.values()
    assert [warning.values["path"] for warning in again.warnings] == [str(private)]

    names_model = with_options(rented["parent"], model_name_or_path=str(model))
    run = open_pack(workspace, edited(rented["parent"], tmp_path / "b.zip", names_model), page)
    assert refusal_code(lambda: ModelRef.of_run(run, None, page)) == "path_outside"


def test_a_base_that_is_left_out_is_asked_for_and_checked(run, workspace, model, tmp_path, capsys):
    base = shutil.copytree(model, tmp_path / "base")
    tuneboard.relocate(model, base)
    assert tuneboard.main(["pack", "taught", "--to", str(tmp_path / "small.zip"), "--without-base"]) == 0
    printed = capsys.readouterr()
    assert "The held-out rows of taught" in printed.out and f"{base} is not in the pack" in printed.err
    assert refusal_code(lambda: tuneboard.pack("taught", tmp_path / "small.zip")) == "pack_exists"
    shutil.rmtree(base)
    home = Workspace(tmp_path / "home")
    opened = open_pack(home, tmp_path / "small.zip", ANYWHERE)
    assert refusal_code(lambda: ModelRef.of_run(opened, None, ANYWHERE)) == "input_gone"
    assert tuneboard.relocate(base, model, workspace=home.path) == ["taught"]
    assert finished(export_here(opened, tmp_path / "export"))


def test_registered_and_zipped_data_travel_with_their_images(workspace, tmp_path):
    there = tmp_path / "there"
    for folder in ("registered", "loose", "zipped"):
        (there / folder / "images").mkdir(parents=True)
        for name in ("used.png", "unused.png"):
            Image.new("RGB", (8, 8)).save(there / folder / "images" / name)
        write_jsonl(there / folder / "rows.jsonl", [{"prompt": "What?", "response": "A", "images": "images/used.png"}])
    (there / "registered" / "dataset_info.json").write_text('{"mine": {"file_name": "rows.jsonl"}}')
    zipped = shutil.make_archive(there / "rows", "zip", there / "zipped")
    config = {"model_name_or_path": str(make_seeing(there / "model")), "dataset_dir": there / "registered"}
    config |= {"dataset": ["mine", f"{there}/loose/rows.jsonl#1", zipped], "use_cpu": True}
    with launching_here(held=False):
        run = start_training(Workspace(there / "workspace"), config, ANYWHERE)
    tuneboard.pack(run.path, tmp_path / "pack.zip")
    shutil.rmtree(there)

    assert [name for name in entries(tmp_path / "pack.zip") if "unused" in name] == []
    options = stored_options(open_pack(workspace, tmp_path / "pack.zip", ANYWHERE))
    images = [entry.example.images for dataset in all_sets(options) for entry in Source(dataset, options).entries()]
    assert [Path(image).is_file() for [image] in images] == [True, True, True]


def link(name):
    entry = zipfile.ZipInfo(name)
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


def flipped(pack):
    content = bytearray(pack.read_bytes())
    content[content.rindex(entries(pack)["runs/0/adapter_model.safetensors"][-64:])] ^= 1
    return bytes(content)


BASE = "inputs/0/base-model"
BAD_PACKS = {
    "cut short": (lambda pack: pack.read_bytes()[:-5000], "pack_damaged"),
    "a flipped bit": (flipped, "pack_damaged"),
    "no zip": (lambda pack: b"<html>Log in</html>", "not_a_pack"),
    "a newer pack": (lambda pack: with_json(pack, "pack.json", format_version=2), "pack_newer"),
    "a newer record": (lambda pack: with_json(pack, "runs/0/run.json", format_version=2), "pack_newer"),
    "an unknown option": (lambda pack: with_options(pack, from_the_future=1), "pack_config"),
    "a wrong record": (lambda pack: with_json(pack, "runs/0/run.json", warnings=[{}]), "pack_damaged"),
    "a way out": (lambda pack: {"runs/0/../../../out.json": b"{}"}, "pack_unsafe"),
    "a place outside": (lambda pack: with_json(pack, "pack.json", inputs=[{"/a": "../../b"}]), "pack_unsafe"),
    "a pickle": (lambda pack: {f"{BASE}/pytorch_model.bin": b"."}, "pack_unsafe"),
    "a hidden file": (lambda pack: {"runs/0/.environment": b"{}"}, "pack_unsafe"),
    "a run among the inputs": (lambda pack: {f"{BASE}/config.yaml": b""}, "pack_unsafe"),
    "a relative model": (lambda pack: with_options(pack, model_name_or_path="../../../../model"), "pack_unsafe"),
    "data in a home": (lambda pack: with_options(pack, dataset="~/notes.jsonl"), "pack_unsafe"),
    "a kernel": (lambda pack: with_json(pack, f"{BASE}/config.json", _attn_implementation="a/b"), "pack_unsafe"),
    "shards elsewhere": (
        lambda pack: {f"{BASE}/model.safetensors.index.json": b'{"weight_map": {"w": "../x.safetensors"}}'},
        "pack_unsafe",
    ),
}


@pytest.mark.parametrize("fault", BAD_PACKS)
def test_a_bad_pack_is_named_and_leaves_nothing(rented, workspace, tmp_path, fault):
    make, code = BAD_PACKS[fault]
    bad = tmp_path / "bad.zip"
    content = make(rented["child"])
    bad.write_bytes(content) if isinstance(content, bytes) else edited(rented["child"], bad, content)
    with pytest.raises(UserError, match=r"bad\.zip") as refused:
        open_pack(workspace, bad, ANYWHERE)
    assert refused.value.problems[0].code == code
    assert list(workspace.runs_dir.glob("*")) == []


def test_links_and_bombs_are_refused_and_a_pack_that_was_zipped_again_opens(rented, workspace, tmp_path, monkeypatch):
    linked = edited(rented["parent"], tmp_path / "link.zip", {link("runs/0/x.json"): b"elsewhere"}, listed=False)
    assert refusal_code(lambda: open_pack(workspace, linked, ANYWHERE)) == "pack_unsafe"
    monkeypatch.setattr("core.packs.archive._ALWAYS_ALLOWED_BYTES", 0)
    monkeypatch.setattr("core.packs.archive._MAX_RATIO", 10)
    bomb = edited(rented["parent"], tmp_path / "bomb.zip", {"runs/0/x.jsonl": bytes(20 * 2**20)})
    assert refusal_code(lambda: open_pack(workspace, bomb, ANYWHERE)) == "pack_too_large"

    shutil.unpack_archive(rented["parent"], tmp_path / "parent")
    assert refusal_code(lambda: tuneboard.open(tmp_path / "parent")) == "pack_unzipped"
    again = tuneboard.open(shutil.make_archive(tmp_path / "again", "zip", tmp_path, "parent"))
    weights = "adapter_model.safetensors"
    assert digest(again.path / weights) == digest(tmp_path / "parent" / "runs" / "0" / weights)
