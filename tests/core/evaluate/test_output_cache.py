import json
import os
import shutil

import pytest
from PIL import Image
from safetensors.torch import load_file, save_file

from core.config.options import Options
from core.data.tokens.encoded import Encoded
from core.evaluate import baselines
from core.evaluate.evaluated_model import tokens_of
from core.evaluate.predictions import Predictions
from core.files import cache_home
from core.inference.identity import LOADING_OPTIONS, base_identity, tuned_identity
from core.inference.loading import ModelLoader
from core.inference.local_generator import LocalGenerator
from core.runs import output_cache
from core.runs.model_ref import ModelRef
from core.runs.output_cache import OutputCache, key_of, prune_outputs
from core.scheduler import control
from tests.driving import evaluate_here, finished, train_here
from tests.tiny import THINGS, write_jsonl

NEW = [row | {"prompt": row["prompt"].replace("Box ", "Box 900")} for row in THINGS[:6]]


@pytest.fixture
def empty_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("TUNEBOARD_CACHE", str(tmp_path / "cache"))
    return cache_home() / "outputs"


@pytest.fixture
def computed(monkeypatch):
    """What the evaluations of a test have loaded, answered and fitted."""
    seen = {"loads": 0, "rows": 0, "fits": 0}

    def count(owner, name, key, size=lambda *_: 1):
        original = getattr(owner, name)

        def counted(*args, **kwargs):
            seen[key] += size(*args)
            return original(*args, **kwargs)

        monkeypatch.setattr(owner, name, counted)

    count(ModelLoader, "load", "loads")
    count(LocalGenerator, "generate", "rows", lambda _, prompts, *__: len(prompts))
    count(baselines, "tfidf_labels", "fits")
    return seen


def test_an_evaluation_computes_only_the_rows_that_are_new_or_damaged(workspace, run, tmp_path, empty_cache, computed):
    def evaluate(rows):
        computed.update(loads=0, rows=0, fits=0)
        data = str(write_jsonl(tmp_path / "test.jsonl", rows))
        job = evaluate_here(workspace, run, eval_dataset=data, uses_cache=True, baselines=None)
        return finished(job), Predictions(job).read()

    first = evaluate(NEW[:5])
    assert (computed, [*first[0]["baselines"]]) == (
        {"loads": 2, "rows": 15, "fits": 1},
        ["commonest", "tfidf", "few_shot"],
    )
    assert (evaluate(NEW[:5]), computed) == (first, {"loads": 0, "rows": 0, "fits": 0})
    assert (evaluate(NEW)[1][:5], computed["rows"]) == (first[1], 3)
    assert empty_cache.stat().st_mode & 0o077 == 0

    for file in empty_cache.iterdir():
        file.write_bytes(file.read_bytes().replace(b"steered", b"stirred", 1)[:-3])
    assert evaluate(NEW[:5])[1] == [pytest.approx(row, abs=1e-5) for row in first[1]]
    assert 0 < computed["rows"] < 15


def test_runs_share_their_base_and_a_deleted_run_takes_its_answers_along(workspace, config, empty_cache, computed):
    first, second = (train_here(workspace, config | {"max_steps": 2, "learning_rate": rate}) for rate in (1e-2, 1e-3))
    loads = []
    for run in (first, second):
        computed["loads"] = 0
        finished(evaluate_here(workspace, run, max_new_tokens=2, baselines="none", uses_cache=True))
        loads.append(computed["loads"])
    assert (loads, len([*empty_cache.iterdir()])) == ([2, 1], 3)
    control.delete(first, workspace)
    assert len([*empty_cache.iterdir()]) == 1


def test_other_decoding_is_not_answered_from_the_cache(workspace, model, tmp_path, empty_cache, computed):
    def rows_computed(rows=NEW[:2], **values):
        computed["rows"] = 0
        data = str(write_jsonl(tmp_path / "test.jsonl", rows))
        finished(evaluate_here(workspace, model, eval_dataset=data, uses_cache=True, **{"max_new_tokens": 2} | values))
        return computed["rows"]

    changes = [{}, {"max_new_tokens": 3}, {"num_beams": 2}, {"temperature": 1}, {"temperature": 1, "seed": 1}]
    assert [rows_computed(**values) for values in changes] == [2] * 5
    # A sampled row's tokens depend on its place.
    assert (rows_computed(temperature=1), rows_computed(NEW[1:2], temperature=1), rows_computed(NEW[1:2])) == (0, 1, 0)


def test_a_models_identity_follows_its_files_and_settings_and_not_its_place(model, run, tmp_path):
    def identity(folder, dtype=None, **values):
        options = Options.partial(model_name_or_path=str(folder), **values)
        return base_identity(ModelLoader(ModelRef(options), dtype))

    copy = shutil.copytree(model, tmp_path / "copy")
    found = [identity(model), identity(model, "bfloat16"), identity(model, quantization_bit=4)]
    assert identity(copy, learning_rate=1) == found[0]
    weights = load_file(copy / "model.safetensors")
    next(iter(weights.values())).view(-1)[0] += 1
    save_file(weights, copy / "model.safetensors")
    found.append(identity(copy))
    for name, changes in (("config", {"rms_norm_eps": 0.1}), ("generation_config", {"eos_token_id": 7})):
        file = copy / f"{name}.json"
        file.write_text(json.dumps(json.loads(file.read_text()) | changes))
        found.append(identity(copy))
    found += [tuned_identity(ModelLoader(ModelRef.of_run(run, step))) for step in (None, 75)]
    assert len({*map(key_of, found)}) == len(found)

    (copy / "processor_config.json").write_text('{"auto_map": {}}')
    assert identity(copy, trust_remote_code=True) is None


def test_every_option_that_the_weights_are_loaded_by_is_in_the_identity(run, monkeypatch):
    loader = ModelLoader(ModelRef.of_run(run, None))
    loader.checked_base, loader.encoder()
    read = set()
    monkeypatch.setattr(
        Options, "__getattribute__", lambda self, name: read.add(name) or object.__getattribute__(self, name)
    )
    loader.tuned()
    monkeypatch.undo()
    known_otherwise = {"stage", "finetuning_type", "pissa_init", "trust_remote_code", "use_cpu"}
    assert "flash_attn" in read and read & Options.model_fields.keys() - known_otherwise <= {*LOADING_OPTIONS}


def test_an_image_counts_by_its_content(tmp_path):
    keys = set()
    for colour in ("red", "blue"):
        Image.new("RGB", (2, 2), colour).save(tmp_path / "a.png")
        keys.add(key_of(tokens_of(Encoded([1], [], images=[str(tmp_path / "a.png")]))))
    assert len(keys) == 2


def test_the_cache_is_bounded_and_keeps_nothing_of_a_model_that_it_does_not_know(empty_cache, monkeypatch):
    key = key_of("row")
    OutputCache("job", None).put(key, 1)
    OutputCache("job", "widened", lambda: False).put(key, 1)
    assert not any(empty_cache.iterdir())

    monkeypatch.setattr(output_cache, "MAX_BYTES", 1000)
    OutputCache("job", "huge").put(key, "x" * 500)
    for age, name in enumerate(("new", "older", "oldest")):
        before = {*empty_cache.iterdir()}
        OutputCache("job", name).put(key, "x" * 400)
        [file] = {*empty_cache.iterdir()} - before
        os.utime(file, (file.stat().st_mtime - 60 * age,) * 2)
    prune_outputs()
    kept = [name for name in ("huge", "new", "older", "oldest") if OutputCache("other", name).get(key)]
    assert kept == ["new", "older"]
    for file in empty_cache.iterdir():
        os.utime(file, (0, 0))
    prune_outputs()
    assert not any(empty_cache.iterdir())
