"""A run's training job, through SageMaker's SDK. Run as a program, it stops the job that a dead worker has left."""

import os
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from core.config.devices import accelerate_settings
from core.config.options import Options
from core.diagnosis import first_line
from core.problems import Problem
from core.runs.folder import RunFolder
from core.runs.processes import own_arguments
from core.runs.stored import stored_options


class TrainingJob:
    def __init__(self, name: str, options: Options) -> None:
        settings = accelerate_settings(options)
        os.environ["AWS_DEFAULT_REGION"] = settings.get("region", "us-east-1")  # As accelerate sets them.
        if profile := settings.get("profile"):
            os.environ["AWS_PROFILE"] = profile
        from sagemaker.session import Session

        self.name = name
        self._session = Session()
        section = self._session.sagemaker_config = {"SchemaVersion": "1.0"} | self._session.sagemaker_config
        for key in ("SageMaker", "PythonSDK", "Modules"):
            section = section.setdefault(key, {})
        section["TelemetryOptOut"] = True

    def submit(self, estimator: dict[str, Any], channels: dict[str, str] | None) -> None:
        """Uploads the estimator's `source_dir`, and returns once the job exists."""
        from sagemaker.huggingface import HuggingFace

        HuggingFace(**estimator, sagemaker_session=self._session).fit(channels, wait=False, job_name=self.name)

    def describe(self) -> dict[str, Any] | None:
        """SageMaker's description of the job; None if it has no such job."""
        try:
            return self._session.describe_training_job(self.name)
        except Exception as error:
            if "resourcenotfound" in str(error).lower().replace(" ", ""):  # Its class is that of any refusal.
                return None
            raise

    def stop(self) -> None:
        """Stop the job if it is running. SageMaker refuses to stop one that has ended."""
        if (self.describe() or {}).get("TrainingJobStatus") == "InProgress":
            self._session.stop_training_job(self.name)

    def echo(self) -> None:
        """Print the job's output as it comes. The run does not depend on it."""

        def follow() -> None:
            with suppress(Exception):
                self._session.logs_for_job(self.name, wait=True)

        threading.Thread(target=follow, daemon=True).start()

    def download(self, address: str, folder: Path) -> Path | None:
        """Download the model archive. A job that was stopped early, or that failed, may have left none."""
        from sagemaker.s3 import S3Downloader

        files = S3Downloader.download(address, str(folder), sagemaker_session=self._session)
        return Path(files[0]) if files else None


def reason_of(error: Exception) -> str:
    return f"{type(error).__name__}: {first_line(error)}"


def main(run: RunFolder) -> None:
    name = run.read_record().sagemaker_job
    try:
        TrainingJob(name, stored_options(run)).stop()
    except Exception as error:
        run.warn(Problem("sagemaker_not_stopped", job=name, reason=reason_of(error)))


if __name__ == "__main__":
    main(own_arguments()[0])
