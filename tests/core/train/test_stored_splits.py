"""Runs as release 0.1 stored them: with a split by rows, no text in the cache, and no hashes of their prompts."""

import json
import shutil

import numpy as np
import pytest

import tuneboard
from core.data.source import Source
from core.problems import Problem, UserError
from core.runs import log
from core.runs.trace import cached_examples
from tests.driving import curve, evaluate_here, finished, resume_here, train_here
from tests.tiny import ROWS, write_jsonl


def as_released(run):
    """Take from the run and its folders in the cache all that the release did not write. Returns those folders."""
    for file in (run.held_out_rows, run.trained_prompts, run.short_answers, run.baseline_rows, run.data_hashes):
        file.unlink()
    [encoded] = cached_examples(run).sets
    folder = encoded.folder.with_name("released")
    index = np.array(encoded.index)
    np.save(encoded.folder / "index.npy", index[[name for name in index.dtype.names if name not in ("line", "turns")]])
    for name in ("examples.jsonl", "turns.npy"):
        (encoded.folder / name).unlink()
    encoded.folder.rename(folder)
    record = json.loads(run.record_file.read_text())
    del record["encoded"]["by_prompt"]
    record["encoded"]["sets"] = [str(folder)]
    run.record_file.write_text(json.dumps(record))
    return folder


@pytest.fixture
def config(config, tmp_path, monkeypatch):
    monkeypatch.setenv("TUNEBOARD_CACHE", str(tmp_path / "cache"))
    return config | {"max_steps": 3, "val_size": 4, "eval_samples": 0, "logging_steps": 1}


def test_a_file_that_now_raises_a_question_resumes_from_the_cache_or_says_why_not(workspace, config, monkeypatch):
    unbroken = train_here(workspace, config)
    run = train_here(workspace, config, stop_when=lambda job: log.read_all(job.run.trained_rows))
    folder = as_released(run)

    def ask(*_):
        raise UserError(Problem("data_empty", "dataset", file="boxes.jsonl"))

    monkeypatch.setattr(Source, "entries", ask)
    away = folder.rename(folder.with_name("away"))
    error = resume_here(run).current_record().error
    assert error["code"] == "data_read_otherwise" and "checkpoint-1" in error["remedy"]
    away.rename(folder)
    finished(resume_here(run))
    assert (curve(run), curve(run, "eval_loss")[-1]) == (curve(unbroken), curve(unbroken, "eval_loss")[-1])

    loss = finished(evaluate_here(workspace, run, max_new_tokens=1))["measures"]["loss"]["tuned"]["value"]
    assert loss == pytest.approx(curve(run, "eval_loss")[-1][1], abs=1e-4)
    shutil.rmtree(folder)
    assert evaluate_here(workspace, run).current_record().error["code"] == "held_out_changed"


def test_an_edited_file_does_not_resume_from_the_cache(workspace, config, tmp_path):
    run = train_here(workspace, config, stop_when=lambda job: log.read_all(job.run.trained_rows))
    as_released(run)
    write_jsonl(tmp_path / "boxes.jsonl", ROWS[::-1])
    assert resume_here(run).current_record().error["code"] == "data_changed"


def test_a_parents_prompts_are_derived_from_its_data_or_said_to_be_unknown(workspace, config, tmp_path):
    parent = train_here(workspace, config)
    as_released(parent)
    trained = {row for event in log.read_all(parent.trained_rows) for _, row, _ in event["rows"]}
    values = {"dataset": str(write_jsonl(tmp_path / "again.jsonl", ROWS[::-1])), "val_size": 40}

    def check():
        report = tuneboard.check(model_name_or_path=str(parent.path), **values)
        return report["validation"], "trained_prompts_unknown" in [finding["code"] for finding in report["findings"]]

    assert check() == (48 - len(trained), False)
    (tmp_path / "boxes.jsonl").unlink()
    assert check() == (40, True)
