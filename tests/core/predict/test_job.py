import csv
import json
import os
import shutil
from collections import Counter
from pathlib import Path
from unittest import mock

import pytest

import tuneboard
from core.config.access import Access
from core.config.jobs import PREDICT
from core.inference.predictor import Predictor
from core.predict import job as predict_job
from core.predict.summary import LEAST_SURE_ROWS, read_preview
from core.predict.target import FORMATS
from core.runs.model_ref import ModelRef
from core.runs.validations import validations_in
from core.runs.workspace import Workspace
from core.scheduler import control
from core.scheduler.request import JobRequest
from core.terminal.summaries import print_ending
from tests.classifiers import TAGGED
from tests.driving import ANYWHERE, command, evaluate_here, finished, launching_here, resume_here, train_here, work
from tests.refusals import refusal_code
from tests.tiny import COLOURS, THINGS, make_encoder, write_jsonl


@pytest.fixture
def file(tmp_path):
    rows = [[f"{number:03}", thing["prompt"]] for number, thing in enumerate(THINGS[:20])]
    rows[2][1] = ""
    rows[5][1] = "x " * 5000
    with (path := tmp_path / "new.csv").open("w", newline="") as opened:
        csv.writer(opened).writerows([["id", "message"], *rows])
    return path


@pytest.fixture
def asked(monkeypatch):
    """The prompts that have been put to the model."""
    prompts = []
    predict = Predictor.predict

    def spy(self, examples, *arguments):
        prompts.extend(example.messages[-2]["content"] for example in examples)
        return predict(self, examples, *arguments)

    monkeypatch.setattr(Predictor, "predict", spy)
    return prompts


def started(run, workspace, file, name="out.csv", access=ANYWHERE):
    values = {"file": file, "output_file": file.parent / name, "per_device_eval_batch_size": 2}
    with launching_here():
        return JobRequest(PREDICT, workspace, access, values, ModelRef.of_run(run, None)).start()


def after_two_chunks(job):
    return job.run.read_record().data["done"] >= 8


def test_a_resumed_job_answers_no_row_twice_and_writes_the_same_file(run, workspace, file, asked, capsys):
    with mock.patch.object(predict_job, "acceptance_of", lambda _: {"threshold": 0.0, "accuracy": 0.95}):
        whole = work(started(run, workspace, file, "whole.csv"))
    summary = finished(whole)
    rows = [*csv.DictReader((file.parent / "whole.csv").open())]
    expected = ["" if number in (2, 5) else thing["response"] for number, thing in enumerate(THINGS[:20])]
    assert [(row["id"], row["prediction"]) for row in rows] == [(f"{n:03}", one) for n, one in enumerate(expected)]
    assert (summary["rows"], summary["answered"], summary["acceptance"]["accepted"]) == (20, 18, 18)
    assert [(one["count"], one["rows"]) for one in summary["skipped"]] == [(1, [4]), (1, [7])]
    assert summary["labels"] == {"red": 5, "black": 5, "green": 4, "blue": 4}
    confidences = sorted(float(row["confidence"]) for row in rows if row["confidence"])
    assert [row["confidence"] for row in read_preview(whole)["least_sure"]] == confidences[:LEAST_SURE_ROWS]
    print_ending(whole, whole.read_record())
    assert "Row 4 has no prediction: the prompt is empty." in capsys.readouterr().out

    once = [*asked]
    asked.clear()
    job = work(started(run, workspace, file), after_two_chunks)
    assert (job.current_record().state, (file.parent / "out.csv").exists(), len(asked)) == ("aborted", False, 7)
    with (job.path / "answers.jsonl").open("ab") as answers:
        answers.write(b'[[10, "half a li')  # as a power cut leaves it
    finished(resume_here(job))
    assert asked == once
    assert (file.parent / "out.csv").read_bytes() == (file.parent / "whole.csv").read_bytes()
    assert not [*file.parent.glob(".tuneboard-*"), *job.path.glob("answers.jsonl")]


def test_a_changed_file_or_model_and_a_taken_name_stop_a_resume_and_lose_nothing(run, workspace, file, asked):
    job = work(started(run, workspace, file), after_two_chunks)
    content = file.read_bytes()
    file.write_bytes(content.replace(b"JAM", b"INK"))
    assert refusal_code(resume_here, job) == "predict_file_changed"
    file.write_bytes(content)
    assert refusal_code(control.resume, job, workspace, Access((workspace.path,), (workspace.path,))) == "path_outside"

    weights = run.path / "adapter_model.safetensors"
    trained = weights.read_bytes()
    weights.write_bytes(trained[:-1] + bytes([trained[-1] ^ 1]))
    assert resume_here(job).current_record().error["code"] == "predict_model_changed"
    weights.write_bytes(trained)

    output = file.parent / "out.csv"
    failed = resume_here(job, lambda _: output.write_text("mine") and False)
    assert (failed.current_record().error["code"], output.read_text()) == ("predict_output_appeared", "mine")
    assert refusal_code(resume_here, job) == "predict_output_appeared"
    output.unlink()
    publish = predict_job.publish

    def dies_after(*paths):
        publish(*paths)
        raise RuntimeError

    with mock.patch.object(predict_job, "publish", dies_after):
        assert resume_here(job).current_record().state == "failed"
    assert (finished(resume_here(job))["answered"], len(asked)) == (18, 19)


def test_an_output_that_would_lose_something_is_refused_at_once(run, workspace, file):
    for name, code in {
        "new.csv": "predict_output_exists",
        "out.xls": "predict_output_format",
        "new.csv/out.csv": "file_in_the_way",
        run.path / "out.csv": "predict_output_in_own",
    }.items():
        assert refusal_code(started, run, workspace, file, name) == code
    assert not run.jobs()
    first = started(run, workspace, file)
    assert started(run, workspace, file) == first
    other = file.with_name("other.csv")
    other.write_text("prompt\nBox 1 is for JAM\n")
    assert refusal_code(started, run, workspace, other) == "predict_output_exists"
    work(first, lambda _: True)
    assert refusal_code(tuneboard.predict, run.path, other, to=file) == "predict_output_exists"


def test_a_classifier_counts_and_names_the_texts_that_it_read_in_part(colours, file):
    job = started(colours, Workspace.of(colours.read_record()), file)
    work(job)
    record = job.read_record()
    assert (record.summary["answered"], record.summary["truncated"], record.summary["cut"]) == (19, 1, 0)
    assert [(one["code"], one["values"]["rows"]) for one in record.warnings] == [("predict_texts_truncated", "7")]
    shutil.rmtree(job.path)  # The run is shared.


@pytest.mark.parametrize("suffix", FORMATS)
def test_only_its_owner_can_read_the_output(colours, workspace, file, suffix):
    umask = os.umask(0o022)
    try:
        work(job := started(colours, workspace, file, f"out{suffix}"))
    finally:
        os.umask(umask)
    assert Path(finished(job)["output_file"]).stat().st_mode & 0o777 == 0o600
    shutil.rmtree(job.path)  # The run is shared.


@pytest.mark.parametrize(
    "labels",
    [
        ["0", "007", "-1", "TRUE"],
        ["NA", "None", "Food, drink", "Tax; fees"],
        ["NA; late", "late", "", "None; NA; 1"],
    ],
    ids=["numbers", "words", "several"],
)
def test_training_evaluate_the_baselines_and_predict_read_labels_alike(labels, workspace, tmp_path):
    by_colour = dict(zip(COLOURS, labels, strict=True))
    rows = [[thing["prompt"], by_colour[thing["response"]]] for thing in THINGS]
    with (data := tmp_path / "labelled.csv").open("w", newline="") as opened:
        csv.writer(opened).writerows([["text", "category"], *rows])
    config = {"stage": "classify", "model_name_or_path": str(make_encoder(tmp_path / "bert")), "dataset": str(data)}
    config |= {"max_steps": 1, "learning_rate": 1e-5, "val_size": 16, "use_cpu": True, "plot_loss": False}
    run = train_here(workspace, config)
    summary = finished(evaluate_here(workspace, run, baselines="tfidf"))
    measure = summary["verdict"]["measure"]
    assert summary["measures"][measure]["model"]["value"] > 0.8
    assert summary["baselines"]["tfidf"][measure]["value"] == 1
    work(started(run, workspace, data))
    with (tmp_path / "out.csv").open(newline="") as opened:
        pairs = Counter((row["category"], frozenset(row["prediction"].split("; "))) for row in csv.DictReader(opened))
    assert {pair for pair, _ in pairs.most_common(4)} == {(label, frozenset(label.split("; "))) for label in labels}


def test_a_generative_run_with_several_labels_logs_its_accuracy_and_gives_only_those(workspace, config, file):
    data = {"dataset": str(write_jsonl(file.with_name("tagged.jsonl"), TAGGED)), "predict_with_generate": True}
    run = train_here(workspace, config | data | {"max_steps": 1, "val_size": 16})
    validation = validations_in(run.trainer_log)[-1]
    assert validation["eval_accuracy"] == 0
    work(job := started(run, workspace, file))
    summary = finished(job)
    assert (
        summary["labels"].keys() <= {*COLOURS, "round"} and sum(summary["labels"].values()) >= summary["answered"] > 0
    )


def test_the_command(run, file):
    result = command("predict", "taught", file.name, "--to", "sub/out.jsonl", "--json", cwd=file.parent)
    summary = json.loads(result.stdout)["summary"]
    first = json.loads((file.parent / "sub/out.jsonl").read_text().splitlines()[0])
    assert (result.returncode, summary["columns"]) == (0, ["prediction", "confidence"])
    assert (first["id"], first["prediction"], 0 < first["confidence"] <= 1) == ("000", "red", True)
