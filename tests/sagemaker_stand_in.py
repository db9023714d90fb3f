"""What Tuneboard uses of SageMaker's SDK, on this machine. A job is a folder in `$CLOUD`, and a process.

`install` puts it on the path under the SDK's name. Like AWS's training toolkit, a job passes no signal to its script.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil


def install(folder, monkeypatch):
    """Returns the folder of the jobs."""
    (folder / "sdk/sagemaker").mkdir(parents=True)
    shutil.copyfile(__file__, folder / "sdk/sagemaker/__init__.py")
    for module, name in {"session": "Session", "huggingface": "HuggingFace", "s3": "S3Downloader"}.items():
        (folder / f"sdk/sagemaker/{module}.py").write_text(f"from sagemaker import {name}")
    monkeypatch.syspath_prepend(folder / "sdk")
    monkeypatch.setenv("PYTHONPATH", str(folder / "sdk"))
    monkeypatch.setenv("CLOUD", str(folder))
    return folder / "jobs"


def _job(name):
    if Path(os.environ["CLOUD"], "offline").exists():
        raise ConnectionError("no route")
    return Path(os.environ["CLOUD"], "jobs", name)


class Session:
    def __init__(self):
        self.sagemaker_config = {}

    def describe_training_job(self, job_name):
        if not (job := _job(job_name)).exists():
            raise RuntimeError("An error occurred (ValidationException): Requested resource not found.")
        status = (job / "status").read_text() if (job / "status").exists() else "InProgress"
        stored = {"ModelArtifacts": {"S3ModelArtifacts": str(job / "model.tar.gz")}}
        return {"TrainingJobStatus": status, "SecondaryStatus": status} | stored

    def stop_training_job(self, job_name):
        (_job(job_name) / "stop").touch()

    def logs_for_job(self, job_name, wait):
        with (_job(job_name) / "output").open() as output:
            while wait:
                print(output.read(), end="")
                time.sleep(0.1)


class HuggingFace:
    def __init__(self, sagemaker_session, **settings):
        assert sagemaker_session.sagemaker_config["SageMaker"]["PythonSDK"]["Modules"]["TelemetryOptOut"]
        self._settings = settings

    def fit(self, inputs, wait, job_name):
        if self._settings["role"] == "nobody":
            raise RuntimeError("Could not assume role nobody")
        shutil.copytree(self._settings["source_dir"], (job := _job(job_name)) / "code")
        (job / "model").mkdir()
        (job / "settings.json").write_text(json.dumps(self._settings))
        variables = {"SM_MODEL_DIR": str(job / "model"), "TUNEBOARD_CACHE": str(job / "cache"), "TMPDIR": str(job)}
        variables |= {name: os.environ[name] for name in ("PATH", "HOME", "OMP_NUM_THREADS") if name in os.environ}
        with (job / "output").open("w") as output:
            command = [sys.executable, "-P", __file__, str(job), self._settings["entry_point"]]
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            subprocess.Popen(command, env=variables | self._settings["environment"], start_new_session=True, **streams)


class S3Downloader:
    @staticmethod
    def download(s3_uri, local_path, sagemaker_session):
        return [shutil.copy(s3_uri, local_path)] if Path(s3_uri).exists() else []


def _be_the_machine(job, entry_point):
    script = psutil.Popen([sys.executable, entry_point], cwd=job / "code")
    while script.poll() is None and not (job / "stop").exists():
        time.sleep(0.05)
    status = {None: "Stopped", 0: "Completed"}.get(script.poll(), "Failed")
    for process in [script, *script.children(recursive=True)] if status == "Stopped" else ():
        with suppress(psutil.NoSuchProcess):
            process.kill()
    if status != "Failed":
        time.sleep(0.2)
        shutil.make_archive(job / "model", "gztar", job / "model")
    for folder in ("code", "model", "cache"):
        shutil.rmtree(job / folder, ignore_errors=True)
    (job / "ending").write_text(status)
    (job / "ending").rename(job / "status")


if __name__ == "__main__":
    _be_the_machine(Path(sys.argv[1]), sys.argv[2])
