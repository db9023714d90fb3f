"""The doctor as a job: the whole run, the queue, abort, checks that crash or hang, and what its report leaves out."""

import getpass
import json
import os
import socket
from contextlib import closing
from pathlib import Path

import psutil
import pytest

import tuneboard
from core.config.doctor_options import CHECK_NAMES
from core.config.jobs import DOCTOR
from core.doctor import job as doctor_job
from core.doctor.bench import Bench
from core.doctor.checks import CHECKS
from core.doctor.examiner import Examiner, Result
from core.doctor.redaction import redact
from core.doctor.start import scratch_of
from core.lazy import Lazy
from core.locale import section
from core.problems import UserError
from core.scheduler import control, start
from core.scheduler.request import JobRequest
from tests.driving import ANYWHERE, command, launching_here, processes_of, until, work


def faulty(name):
    return Lazy(f"tests.core.doctor.faulty:{name}")


def start_doctor(workspace, **values):
    return JobRequest(DOCTOR, workspace, ANYWHERE, values).start()


def left_running(folder):
    return [role for role, process in processes_of(folder) if process.status() != psutil.STATUS_ZOMBIE]


def test_every_check_has_its_code_and_its_words():
    assert {*CHECK_NAMES} == CHECKS.keys() == section("doctor.checks").keys()


@pytest.mark.timeout(1500)
def test_this_machine_is_proven(workspace):
    ended = command("doctor", "--json", "use_cpu=true", "check_minutes=20")
    summary = json.loads(ended.stdout)
    failed = {check["name"]: check["detail"] for check in summary["checks"] if not check["ok"]}
    skipped = {check["name"] for check in summary["skipped"]}
    assert skipped | {check["name"] for check in summary["checks"]} == {*CHECK_NAMES}
    assert {"float16", "cuda_graphs", "two_ranks"} == skipped - {"bfloat16"}
    assert (summary["ok"], ended.returncode) == ((False, 1) if failed else (True, 0))
    assert str(workspace.path) not in ended.stdout
    assert tuneboard.runs() == []
    assert [path.name for path in (workspace.path / "jobs").iterdir()] == ["001-doctor"]
    assert failed == {}


@pytest.mark.slow
def test_a_crash_or_a_hang_costs_only_its_own_check(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_secret")
    log = tmp_path / "log.txt"
    with closing(Examiner(Bench(tmp_path / "scratch", ("4", "5")), log)) as examiner:
        first = examiner.run(faulty("holds"), 120)
        assert first.detail.split()[1:] == ["None", "4"]
        assert examiner.run(faulty("skips"), 120) == Result("skipped", "Not here.")
        assert examiner.run(faulty("holds"), 120) == first  # the same process
        hung = examiner.run(faulty("hangs"), 1)
        assert (hung.verdict, hung.detail) == ("failed", "It hung: no result after 1 s.")
        until(lambda: not left_running(tmp_path))
        assert examiner.run(faulty("crashes"), 120) == Result("failed", "Its process was killed by SIGKILL.")
        raised = examiner.run(faulty("raises"), 120)
        assert (raised.verdict, raised.detail) == ("failed", "KeyError: 'gone'")
        assert raised.trace.endswith(" in raises")


def test_a_failure_has_a_remedy_and_the_later_checks_run(workspace, monkeypatch):
    checks = {"versions": faulty("raises"), "devices": faulty("skips"), "compiler": faulty("holds")}
    monkeypatch.setattr(doctor_job, "CHECKS", checks)
    with launching_here():
        summary = work(start_doctor(workspace, checks=[*checks])).current_record().summary
    assert [(check["name"], check["ok"]) for check in summary["checks"]] == [("versions", False), ("compiler", True)]
    assert (summary["ok"], summary["skipped"]) == (False, [{"name": "devices", "detail": "Not here."}])
    assert "pip install" in summary["checks"][0]["remedy"]
    assert "<tuneboard>/tests/core/doctor/faulty.py" in summary["report"]


def test_the_command_fails_where_a_check_does_and_python_gets_the_summary(workspace):
    ended = command("doctor", "checks=devices", "check_minutes=0.0001")
    assert ended.returncode == 1
    assert "FAILED  devices: It hung" in ended.stdout and "pytorch.org" in ended.stdout
    assert tuneboard.doctor(checks=["versions"])["ok"]
    with pytest.raises(UserError, match="checks"):
        tuneboard.doctor(checks=["everything"])


def test_it_takes_two_gpus_in_its_turn(workspace, config, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,5,6")
    with launching_here():
        start.start_training(workspace, config | {"use_cpu": False, "gpu_ids": "5"}, ANYWHERE)
        first = start_doctor(workspace)
        assert start_doctor(workspace) == first
        second = start_doctor(workspace, gpu_ids="5")
    assert first.current_record().devices == ["4", "6"]
    assert (second.current_record().state, second.current_record().wants["count"]) == ("queued", 1)


def test_an_abort_leaves_no_process_and_no_file_and_proves_nothing(workspace):
    job = start_doctor(workspace, checks="versions,float32", use_cpu=True)
    until(lambda: (job.current_record().summary or {}).get("checks"))
    control.abort(job)
    record = control.wait(job)
    assert (record.state, record.summary["ok"], record.summary["pending"]) == ("aborted", False, ["float32"])
    until(lambda: not left_running(workspace.path))
    assert not scratch_of(job).exists()


def test_the_report_tells_nobody_who_or_where(monkeypatch):
    monkeypatch.setenv("HOME", "/data/people/m.okafor")
    monkeypatch.setenv("WANDB_API_KEY", "0123abcd4567")
    monkeypatch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
    monkeypatch.setattr(socket, "gethostname", lambda: "gpu-17.lab.example.org")
    monkeypatch.setattr(getpass, "getuser", lambda: "mokafor")
    words = (
        "/data/people/m.okafor/x /mnt/acme/runs/a /home/other/y /tmp/torchinductor_mokafor/k.py 0123abcd4567 "
        f"hf_{'a' * 34} https://me:pw@proxy.acme.com:80/z GPU-17:4242 gpu-17.lab.example.org 10.1.2.3. torch 2.11.0"
    )
    assert redact(words, {Path("/mnt/acme"): "workspace"}) == (
        "<home>/x <workspace>/runs/a <home>/y /tmp/torchinductor_<user>/k.py <secret> "
        "<secret> https://<host>/z <host>:4242 <host> <address>. torch 2.11.0"
    )
    assert redact(os.__file__, {}).startswith("<python>/")
