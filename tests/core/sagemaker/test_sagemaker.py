"""Runs on SageMaker, with accelerate's own parser and builder, and a stand-in for the SDK. Nothing here reaches AWS."""

import json
import os
import shutil
from pathlib import Path
from unittest import mock

import pytest
from accelerate.commands.config.config_args import SageMakerConfig
from PIL import Image

from core.config.access import Access
from core.config.check import check_options
from core.config.yaml_text import read_config
from core.model.compatibility import machine_problems
from core.model.inputs import prepare_inputs
from core.model.source import fetch_config_and_tokenizer
from core.problems import UserError
from core.runs.checkpoints import complete_checkpoints
from core.runs.trace import read_trained_rows
from core.sagemaker.estimator import estimator_for
from core.sagemaker.upload import pack
from core.scheduler import control
from core.scheduler.review import startable_options
from core.scheduler.start import start_training
from tests import sagemaker_stand_in
from tests.driving import (
    ANYWHERE,
    curve,
    evaluate_here,
    export_here,
    finished,
    process_of,
    processes_of,
    resume,
    train_here,
    until,
    warning_codes,
)
from tests.tiny import ROWS, make_seeing, write_jsonl

SECRET = "a-secret-of-this-test"
SETTINGS = {"compute_environment": "AMAZON_SAGEMAKER", "distributed_type": "NO", "mixed_precision": "no"}
SETTINGS |= {"ec2_instance_type": "ml.g5.xlarge", "iam_role_name": "trainer", "image_uri": "images.invalid/torch"}
SETTINGS |= {"use_cpu": False, "debug": False, "additional_args": {"max_run": 600}}
LONG = {"max_steps": 10**6, "save_steps": 20, "logging_steps": 1, "val_size": 0}


@pytest.fixture
def jobs(tmp_path, monkeypatch):
    with mock.patch.dict(os.environ, AWS_ACCESS_KEY_ID="an-id", AWS_SECRET_ACCESS_KEY=SECRET):
        yield (folder := sagemaker_stand_in.install(tmp_path / "cloud", monkeypatch))
    for job in folder.glob("*"):
        (job / "stop").touch()


@pytest.fixture
def sending(config, tmp_path, jobs):
    def values(**settings):
        SageMakerConfig(**SETTINGS | settings).to_yaml_file(file := tmp_path / "sagemaker.yaml")
        return config | {"accelerate_config_file": str(file)}

    return values


def saved_there(jobs):
    return until(lambda: [*jobs.glob("*/model/run/checkpoint-*/checkpoint.json")])[0].parents[3]


def test_the_upload_starts_elsewhere_and_holds_only_what_the_run_reads(sending, tmp_path):
    (data := tmp_path / "data").mkdir()
    write_jsonl(data / "rows.jsonl", ROWS)
    write_jsonl(data / "private.jsonl", ROWS)
    (data / "dataset_info.json").write_text('{"rows": {"file_name": "rows.jsonl"}}')
    values = sending(dynamo_config={"dynamo_backend": "EAGER"}, mixed_precision="bf16")
    values |= {"dataset": "rows#9", "dataset_dir": str(data), "eval_dataset": values["dataset"]}
    options = startable_options(values | {"num_processes": 2, "output_dir": str(tmp_path / "out")}, ANYWHERE)
    prepared = prepare_inputs(options, fetch_config_and_tokenizer(options), lambda *_: None).data
    estimator, _ = estimator_for(options, pack(options, prepared, tmp_path / "parcel"))
    assert [estimator[key] for key in ("instance_type", "role", "max_run")] == ["ml.g5.xlarge", "trainer", 600]

    there = Path(shutil.copytree(estimator["source_dir"], tmp_path / "there"))
    shutil.rmtree(data)
    assert all((there / name).is_file() for name in (estimator["entry_point"], "core/cli.py", "locales/en.yaml"))
    assert not [*there.rglob("private.jsonl")]
    wanted = (there / "requirements.txt").read_text()
    assert "transformers" in wanted and "pytest" not in wanted
    theirs = startable_options(read_config(there / "config.yaml"), Access((there,), roots=(there,)))
    assert (theirs.processes, theirs.bf16, theirs.accelerate_launch_args) == (2, True, {"dynamo_backend": "eager"})
    assert (theirs.dataset, theirs.output_dir, theirs.accelerate_config_file) == (["rows#9"], None, None)


def test_the_images_that_rows_name_go_with_them(sending, tmp_path):
    for name in ("named.png", "private.png"):
        Image.new("RGB", (8, 8)).save(tmp_path / name)
    rows = write_jsonl(tmp_path / "seen.jsonl", [{"prompt": "What is it?", "response": "black", "images": "named.png"}])
    values = {"model_name_or_path": str(make_seeing(tmp_path / "seeing")), "dataset": str(rows)}
    options = startable_options(sending() | values, ANYWHERE)
    pack(
        options, prepare_inputs(options, fetch_config_and_tokenizer(options), lambda *_: None).data, tmp_path / "parcel"
    )
    [sent] = (tmp_path / "parcel/files").rglob("*.png")
    assert sent.name == "named.png" and sent.with_name("seen.jsonl").is_file()


@pytest.mark.parametrize(
    ("settings", "values", "words"),
    [
        ({"num_machines": 2}, {}, "takes one machine"),
        ({"distributed_type": "DATA_PARALLEL"}, {}, "takes one machine"),
        ({"image_uri": None}, {}, "Python before 3.11"),
        ({"additional_args": {"environment": {"HF_TOKEN": "x"}}}, {}, "hold HF_TOKEN"),
        ({}, {"accelerate_launch_args": {"aws-secret-access-key": "x"}}, "hold aws_secret_access_key"),
        ({}, {"auto_resume": 1}, "auto_resume does not work"),
        ({}, {"report_to": "mlflow"}, "Use tensorboard"),
    ],
)
def test_what_cannot_work_there_is_refused(sending, settings, values, words):
    with pytest.raises(UserError, match=words):
        startable_options(sending(**settings) | values, ANYWHERE)


@pytest.mark.parametrize(("stage", "key"), [("distill", "teacher_model"), ("grpo", "reward_model")])
def test_a_second_model_is_refused_since_it_is_not_uploaded(sending, tmp_path, stage, key):
    options = check_options(sending() | {"stage": stage, key: str(tmp_path)})
    assert [(problem.code, problem.field) for problem in machine_problems(options)] == [("sagemaker_cannot_take", key)]


def test_it_needs_a_login_but_no_gpu_here(sending):
    del os.environ["AWS_ACCESS_KEY_ID"]
    with pytest.raises(UserError, match="no login"):
        startable_options(sending(), ANYWHERE)
    assert startable_options(
        sending(profile="work") | {"use_cpu": False, "num_processes": 8, "fsdp": "full_shard"}, ANYWHERE
    )


def test_a_job_that_cannot_be_submitted_fails_the_run_with_the_reason(workspace, sending, jobs):
    record = train_here(workspace, sending(iam_role_name="nobody")).current_record()
    assert (record.exit_code, record.error["cause"][-28:]) == (1, "Could not assume role nobody")
    (jobs.parent / "offline").touch()
    record = train_here(workspace, sending()).current_record()
    assert (record.error["cause"][-8:], record.sagemaker_open) == ("no route", False)


@pytest.mark.cluster
def test_a_run_comes_back_as_if_trained_here_despite_a_lost_connection(workspace, config, sending, jobs, tmp_path):
    values = {"max_steps": 6, "val_size": 4, "report_to": "tensorboard"}
    run = start_training(workspace, sending() | values, ANYWHERE)
    until(lambda: run.current_record().phase in ("on_sagemaker", None))
    (jobs.parent / "offline").touch()
    until(lambda: warning_codes(run) == ["sagemaker_unreachable"], seconds=20)
    (jobs.parent / "offline").unlink()
    control.wait(run)
    alone = train_here(workspace, config | values)
    assert (finished(run)["steps"], run.complete.exists(), len(run.current_record().warnings)) == (6, True, 1)
    assert dict(curve(run)) == pytest.approx(dict(curve(alone)), abs=1e-5)
    assert complete_checkpoints(run)[-1].is_complete(thorough=True) and read_trained_rows(run, 1, 1)[0][0].text
    assert "Training for 6 steps" in run.output.read_text() and (run.path / "tensorboard").is_dir()
    assert not [file for file in run.path.rglob("*") if file.is_file() and SECRET.encode() in file.read_bytes()]
    finished(evaluate_here(workspace, run, max_new_tokens=2))
    exported = finished(export_here(run, tmp_path / "out", format="adapter"))
    base = json.loads((run.path / "adapter_config.json").read_text())["base_model_name_or_path"]
    assert base == exported["base"]["folder"] == config["model_name_or_path"]


@pytest.mark.cluster
def test_abort_stops_the_job_and_brings_back_its_checkpoints(workspace, sending, jobs, tmp_path):
    run = start_training(workspace, sending() | LONG, ANYWHERE)
    job = saved_there(jobs)
    control.save_now(run)
    until(lambda: "sagemaker_cannot_save" in warning_codes(run))
    control.abort(run)
    assert (control.wait(run).state, (job / "status").read_text()) == ("aborted", "Stopped")
    assert not processes_of(job)
    finished(export_here(run, tmp_path / "out"))
    with pytest.raises(UserError, match="cannot go on from a checkpoint"):
        resume(run)


@pytest.mark.cluster
@pytest.mark.parametrize("killed", [["worker"], ["launcher", "worker"]], ids=str)
def test_killed_processes_leave_no_job_running_and_resume_fetches_it(workspace, sending, jobs, killed):
    run = start_training(workspace, sending() | LONG, ANYWHERE)
    job = saved_there(jobs)
    for process in [process_of(run, name) for name in killed]:
        process.kill()
    until((job / "status").exists, seconds=30)
    assert control.wait(run).state in ("failed", "interrupted") and not complete_checkpoints(run)
    resume(run)
    assert (control.wait(run).state, [*jobs.iterdir()]) == ("aborted", [job])
    assert complete_checkpoints(run)


@pytest.mark.cluster
@pytest.mark.parametrize(
    ("values", "code"),
    [({"learning_rate": 1e30, "max_steps": 9}, "not_finite"), ({"use_cpu": False, "gpu_ids": "99"}, "too_few_gpus")],
)
def test_a_failure_over_there_is_the_runs_own(workspace, sending, values, code):
    record = control.wait(start_training(workspace, sending() | values, ANYWHERE))
    assert record.error["code"] == code
