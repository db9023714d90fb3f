"""A run's held-out rows and trained prompts, from training through to the verdict."""

import json
import shutil

import numpy as np
import pytest

import tuneboard
from core.config.yaml_text import apply_overrides
from core.data.cache import cache_dir
from core.data.held_out.prompts import Prompts
from core.evaluate.predictions import Predictions
from core.evaluate.wording import verdict_in_words, verdict_notes
from core.problems import UserError, choices_of
from core.runs import log
from core.runs.seen import read_prompts
from tests.core.data.conversations import conversation
from tests.driving import curve, evaluate_here, export_here, finished, resume_here, train_here, warning_codes
from tests.tiny import THINGS, write_jsonl


def numbered(count, start=0):
    return [{"prompt": f"Box {n}?", "response": f"Red {n}"} for n in range(start, start + count)]


def kept(run):
    return [json.loads(line) for line in run.held_out_rows.read_text().splitlines()]


def kept_rows(run):
    return {line["row"] for line in kept(run)}


def stepped_on(run):
    return {row for event in log.read_all(run.trained_rows) for _, row, _ in event["rows"]}


@pytest.fixture
def train(workspace, config, tmp_path, monkeypatch):
    monkeypatch.setenv("TUNEBOARD_CACHE", str(tmp_path / "cache"))

    def train(rows, **values):
        data = {"dataset": str(write_jsonl(tmp_path / "rows.jsonl", rows)), "max_steps": 1, "eval_samples": 0}
        run = train_here(workspace, config | data | values)
        finished(run)
        return run

    return train


@pytest.fixture
def evaluate(workspace, tmp_path):
    def evaluate(run, rows=None, **values):
        data = {"eval_dataset": str(write_jsonl(tmp_path / "other.jsonl", rows))} if rows else {}
        job = evaluate_here(workspace, run, **{"max_new_tokens": 2} | data | values)
        return finished(job), Predictions(job).read()

    return evaluate


def test_a_run_is_evaluated_alike_when_its_data_and_the_cache_are_gone(train, evaluate, tmp_path):
    run = train(THINGS, val_size=3)
    before = evaluate(run)
    (tmp_path / "rows.jsonl").unlink()
    shutil.rmtree(cache_dir())
    assert evaluate(run) == before and before[0]["kind"] == "labels"
    assert str(tmp_path) not in run.held_out_rows.read_text()
    for line in kept(run):
        assert [message["content"] for message in line["messages"]] == [*THINGS[line["row"] - 1].values()]


def test_a_run_holds_out_nothing_that_its_ancestors_trained_on(train, tmp_path):
    parent = train(numbered(400), val_size=20)
    unseen = kept_rows(parent) | {*range(401, 601)}
    child = train(numbered(600), model_name_or_path=str(parent.path), val_size=30, dataset_seed=7)
    assert len(kept_rows(child)) == 30 and kept_rows(child) <= unseen
    values = {"model_name_or_path": str(parent.path), "dataset": str(tmp_path / "rows.jsonl"), "val_size": 300}
    report = tuneboard.check(**values)
    assert report["validation"] == len(unseen)

    finished(export_here(parent, tmp_path / "export"))
    assert tuneboard.check(**values | {"model_name_or_path": str(tmp_path / "export")})["validation"] == len(unseen)

    grandchild = train(numbered(400), model_name_or_path=str(child.path), val_size=50)
    assert kept_rows(grandchild) == kept_rows(parent) & kept_rows(child)
    assert "prompts_trained_before" in warning_codes(grandchild)


def test_a_run_that_resumes_after_its_parent_was_deleted_still_knows_its_prompts(train, workspace, config):
    parent = train(numbered(5), val_size=0)
    config |= {"model_name_or_path": str(parent.path), "max_steps": 3, "val_size": 0}
    child = train_here(workspace, config, stop_when=lambda job: log.read_all(job.run.trained_rows))
    assert child.current_record().state == "aborted"
    shutil.rmtree(parent.path)
    finished(resume_here(child))
    assert len(read_prompts(child.trained_prompts)) == 5 + 48


def test_only_unseen_rows_are_scored_and_with_none_there_is_no_verdict(train, evaluate, tmp_path):
    turns = ("Box 900?", "Red", "And box 901?", "Blue")
    rows = [{"messages": conversation(row["prompt"], row["response"]).messages} for row in numbered(10)]
    run = train([*rows, {"messages": conversation(*turns).messages}], val_size=0)
    shutil.rmtree(cache_dir())
    seen = [{"prompt": " BOX  1? ", "response": "Red 1"}, {"prompt": "Box 900?", "response": "Red"}]

    summary, answers = evaluate(run, seen)
    assert (summary["verdict"]["measure"], summary["measures"], len(answers)) == (None, {}, 2)
    assert "no verdict" in verdict_in_words(summary)[0] and answers[0]["tuned_answer"] is not None

    alone, _ = evaluate(run, numbered(3, 50))
    summary, answers = evaluate(run, seen + numbered(3, 50))
    assert (summary["measures"], summary["rows"], summary["seen_rows"]) == (alone["measures"], 3, 2)
    assert "trained on their prompt: 2" in " ".join(verdict_notes(summary))


def test_validation_leaves_out_trained_prompts_and_trained_turns(train, evaluate, tmp_path):
    def talk(*texts, first_weight=1):
        messages = conversation(*texts).messages
        messages[1]["weight"] = first_weight
        return {"messages": messages}

    def validated_on(rows):
        training = [talk("Hi", "Hello there", f"Box {n}?", "Red") for n in range(4)]
        return train(training, eval_dataset=str(write_jsonl(tmp_path / "held.jsonl", rows)))

    run = validated_on([talk("Hi", "Hello there", "Box 1?", "Red"), talk("Hi", "Hello there", "Box 9?", "Blue")])
    expected = validated_on([talk("Hi", "Hello there", "Box 9?", "Blue", first_weight=0)])
    loss = curve(expected, "eval_loss")[-1][1]
    assert curve(run, "eval_loss")[-1][1] == pytest.approx(loss) and "overlap_left_out" in warning_codes(run)
    assert evaluate(run)[0]["measures"]["loss"]["tuned"]["value"] == pytest.approx(loss, abs=1e-4)


def test_validating_on_the_training_file_works_and_is_warned_of(train, tmp_path):
    run = train(numbered(6), eval_dataset=str(tmp_path / "rows.jsonl"))
    assert run.read_record().data["validation"] == 6 and "overlap" in warning_codes(run)


def test_a_stream_skips_late_copies_of_held_out_prompts_and_records_what_it_trained_on(train, monkeypatch):
    monkeypatch.setattr("core.data.cache.STREAM_AUDIT_ROWS", 10)
    rows = numbered(10) * 2 + numbered(50, 10)
    values = {"streaming": True, "train_sampling_strategy": "sequential", "gradient_accumulation_steps": 1}
    run = train(rows, **values, val_size=3, max_steps=2, per_device_train_batch_size=8)
    held = kept_rows(run)
    assert stepped_on(run) == {*range(1, 23)} - held - {row + 10 for row in held}
    [withheld] = [warning for warning in run.read_record().warnings if warning["code"] == "stream_withheld"]
    assert withheld["values"]["count"] == "3"
    prompts = Prompts.of(conversation(*row.values()) for row in numbered(60))
    seen, _ = prompts.seen(np.arange(60), read_prompts(run.trained_prompts))
    assert {*np.flatnonzero(seen) + 1} == {*range(1, 13)} - held


def test_references_and_samples_are_the_files_text_even_where_the_tokens_are_cut(train, evaluate):
    rows = [{"prompt": f"Box {n}?", "response": f"Red  {n}" + " and blue" * 60} for n in range(8)]
    run = train(rows, val_size=2, cutoff_len=64, long_examples="truncate", eval_samples=2)
    expected = [(rows[row - 1]["prompt"], rows[row - 1]["response"]) for row in sorted(kept_rows(run))]
    _, answers = evaluate(run)
    samples = log.read_all(run.samples)[-1]["samples"]
    for found in (answers, samples):
        assert sorted((row["prompt"], row["reference"]) for row in found) == expected


def test_copies_of_a_held_out_row_count_once(train, evaluate):
    summary, _ = evaluate(train(numbered(48) * 2, val_size=8))
    assert (summary["rows"], summary["repeated_rows"], summary["seen_rows"]) == (4, 4, 0)


def test_max_samples_counts_unseen_rows(train, evaluate):
    run = train(numbered(90), val_size=0)
    summary, answers = evaluate(run, numbered(100), max_samples=5)
    assert summary["rows"] == 5 and all(answer["row"] > 90 for answer in answers)
    summary, _ = evaluate(run, numbered(20), max_samples=3)
    assert (summary["rows"], summary["all_seen"]) == (3, True)


@pytest.mark.parametrize("packed", [False, True])
def test_a_folder_with_unclear_names_is_a_question(workspace, model, tmp_path, packed):
    data = tmp_path / "data"
    data.mkdir()
    write_jsonl(data / "train.jsonl", numbered(5))
    write_jsonl(data / "blood_test.jsonl", numbered(2, 5))
    values = {"eval_dataset": shutil.make_archive(data, "zip", data) if packed else str(data), "max_new_tokens": 1}
    with pytest.raises(UserError) as raised:
        evaluate_here(workspace, model, **values)
    [choice] = choices_of(raised.value.problems[0])
    assert finished(evaluate_here(workspace, model, **apply_overrides(values, choice.overrides)))["rows"] == 2
