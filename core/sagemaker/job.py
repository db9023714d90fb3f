"""The worker's job for a run on SageMaker: check the data, submit the job, wait for it, and download the result."""

import secrets
import shutil
import time
from datetime import datetime
from functools import partial
from typing import Any

from core.config.options import Options
from core.diagnosis import find_shortage
from core.launch.job import Job, Stopped
from core.model.inputs import prepare_inputs
from core.model.source import fetch_config_and_tokenizer
from core.problems import ExitCode, Failure, Problem, UserError, stored_values
from core.runs import log
from core.runs.lineage import takes_shared_system_prompt
from core.runs.record import State
from core.runs.seen import history_for_run
from core.runs.stored import stored_options
from core.sagemaker.download import adopt_remote_run
from core.sagemaker.estimator import estimator_for
from core.sagemaker.service import TrainingJob, reason_of
from core.sagemaker.upload import pack
from core.train.data_record import record_data

_POLL_SECONDS = 3
_LONGEST_NAME = 63


def run(job: Job) -> None:
    """Train on SageMaker, or follow the remote job that is open already.

    While the record has `sagemaker_open`, a remote job may be running: the launcher stops it, or Resume follows it.
    """
    options = stored_options(job.run)
    record = job.run.read_record()
    training = TrainingJob(record.sagemaker_job, options) if record.sagemaker_open else None
    if training and _describe_with_retries(job, training):
        job.defer_stop()
    else:
        training = _submit(job, options)
    description = _wait_for(job, training)
    remote_record = _download(job, training, description, options)
    job.run.update(sagemaker_open=False)
    if remote_record.get("state") == State.FINISHED:
        return
    if error := remote_record.get("error"):
        error_class = UserError if remote_record["exit_code"] == ExitCode.USER_FAULT else Failure
        raise error_class(Problem(error["code"], error["field"], **stored_values(error)))
    if job.stop_requested or (training.name == record.sagemaker_job and _was_stopped(description)):
        raise Stopped
    reason = description.get("FailureReason") or description.get("SecondaryStatus") or description["TrainingJobStatus"]
    raise Failure(Problem("sagemaker_ended", job=training.name, reason=reason))


def _was_stopped(description: dict[str, Any]) -> bool:
    """Whether the job was stopped on request, and not by a time limit."""
    return description.get("SecondaryStatus") == "Stopped"


def _submit(job: Job, options: Options) -> TrainingJob:
    """Upload and start the job. The data is read here first, so that no instance is paid for only to refuse it."""
    job.run.update(sagemaker_open=False)
    job.phase("tokenizing")
    began = datetime.fromisoformat(job.run.read_record().created_at)
    source = fetch_config_and_tokenizer(options)
    adopt = takes_shared_system_prompt(options, job.run)
    history = history_for_run(job.run)
    inputs = prepare_inputs(
        options, source, partial(job.phase, "tokenizing"), began, history=history, adopt_system_prompt=adopt
    )
    record_data(job, inputs, options)
    log.rewind(job.run.trainer_log, 0)
    job.phase("uploading")
    shutil.rmtree(job.run.unfinished, ignore_errors=True)
    estimator, channels = estimator_for(options, pack(options, inputs.data, job.run.unfinished))
    suffix = f"-{job.run.read_record().id}-{secrets.token_hex(2)}"
    name = estimator["base_job_name"][: _LONGEST_NAME - len(suffix)] + suffix
    try:
        training = TrainingJob(name, options)
        training.describe()  # A login that cannot follow a job must not start one.
        job.run.update(sagemaker_job=name, sagemaker_open=True)
        training.submit(estimator, channels)
    except Exception as error:
        refusal = Problem("sagemaker_refuses", "accelerate_config_file", reason=reason_of(error))
        raise find_shortage(error) or UserError(refusal) from error
    job.defer_stop()
    return training


def _wait_for(job: Job, training: TrainingJob) -> dict[str, Any]:
    """Poll the remote job until it ends, and return its last description."""
    job.phase("on_sagemaker")
    job.log_message("sagemaker_job", job=training.name)
    training.echo()
    while True:
        if job.save_requested:
            job.save_requested = False
            job.warn(Problem("sagemaker_cannot_save"))
        if job.stop_requested:
            _stop(job, training)
        description = _describe_with_retries(job, training) or {"TrainingJobStatus": "Deleted"}
        if description["TrainingJobStatus"] not in ("InProgress", "Stopping"):
            return description
        time.sleep(_POLL_SECONDS)


def _stop(job: Job, training: TrainingJob) -> None:
    try:
        training.stop()
    except Exception as error:  # It is tried again at the next poll.
        job.log_message("warning", problem=Problem("sagemaker_not_stopped", job=training.name, reason=reason_of(error)))


def _describe_with_retries(job: Job, training: TrainingJob) -> dict[str, Any] | None:
    """Describe the job, trying until it works. A lost connection or an expired login must not end hours of training."""
    while True:
        try:
            return training.describe()
        except Exception as error:
            if job.stop_requested:
                raise Stopped from error
            warning = Problem("sagemaker_unreachable", job=training.name, reason=type(error).__name__)
            if warning.as_json() not in job.run.read_record().warnings:
                job.warn(warning)
            time.sleep(_POLL_SECONDS)


def _download(job: Job, training: TrainingJob, description: dict[str, Any], options: Options) -> dict[str, Any]:
    """Download the result into the run's folder, and return the remote record; an empty one if nothing was stored."""
    job.phase("fetching")
    shutil.rmtree(job.run.unfinished, ignore_errors=True)
    job.run.unfinished.mkdir()
    address = description.get("ModelArtifacts", {}).get("S3ModelArtifacts")
    try:
        archive = training.download(address, job.run.unfinished) if address else None
    except Exception as error:
        problem = Problem("sagemaker_not_fetched", address=address, reason=reason_of(error))
        raise find_shortage(error) or Failure(problem) from error
    return adopt_remote_run(archive, job.run, options) if archive else {}
