import json
import os
import signal
import stat
import threading

import pytest

import tuneboard
from core.config.access import Access
from core.endpoints import Endpoint
from core.mend.edits import LeaveOut
from core.problems import UserError
from core.runs.folder import RunFolder
from core.scheduler import control
from core.terminal.synthesize import print_summary
from tests.core.mend.editing import editor_for, ids_of
from tests.core.synthesize.synthesizing import error_code, obliging, request_for, resume, rows_of, synthesize, tickets
from tests.driving import command, finished, launching_here, process_of, until, warning_codes, work
from tests.mock_endpoint import CUT_OFF, MODEL, NO_QUOTA, mock_endpoint
from tests.tiny import write_csv


def fallible(call):
    return CUT_OFF if call.body["seed"] % 5 == 0 else obliging(call)


def paid(server):
    return sorted(json.dumps(call.body) for call in server.answered)


@pytest.fixture
def source(tmp_path):
    return write_csv(tmp_path / "tickets.csv", tickets(36))


def test_however_it_is_stopped_it_pays_for_no_row_twice_and_writes_the_same_file(workspace, source, tmp_path):
    with mock_endpoint(fallible) as server:
        whole = synthesize(workspace, server, source)
        unbroken = paid(server)
        tokens = server.tokens
        assert finished(whole)["dropped"]["cut_off"] > 3
        server.answered.clear()
        server.tokens = 0

        out = tmp_path / "out.jsonl"
        values = {"output_file": str(out), "max_teacher_tokens": 3500}
        job = synthesize(workspace, server, source, lambda _: len(server.answered) >= 3, **values)
        assert job.read_record().state == "aborted"
        with (job.path / "replies.jsonl").open("a") as file:
            file.write('["half a li')
        assert error_code(resume(job, workspace)) == "synthesize_cap"
        assert 1500 < server.tokens <= 3500
        kept = (job.path / "rows_so_far.jsonl").read_text().splitlines()
        assert len(kept) == 36 + job.read_record().data["made"] > 40
        server.faults = [NO_QUOTA]
        assert error_code(resume(job, workspace, max_teacher_tokens=10**6)) == "endpoint_quota"
        assert not out.exists()
        with pytest.raises(UserError, match="cannot change instruction"):
            resume(job, workspace, instruction="Other")
        assert rows_of(resume(job, workspace)) == rows_of(whole)
    assert paid(server) == unbroken
    assert finished(job)["tokens"]["total"] == tokens
    assert stat.S_IMODE(out.stat().st_mode) == 0o600


def test_a_preview_writes_no_file_and_is_reused_while_the_instruction_stands(workspace, source):
    with mock_endpoint(obliging) as server:
        preview = finished(synthesize(workspace, server, source, preview=True))
        assert (len(preview["samples"]), len(server.calls), preview["estimate"]["rows"]) == (5, 5, 36)
        assert not (workspace.path / "exports").exists()
        summary = finished(synthesize(workspace, server, source, instruction=preview["instruction"]))
        assert (len(server.calls), summary["reused_tokens"]) == (36, preview["tokens"]["total"])
        assert summary["samples"] == preview["samples"]
        assert not finished(synthesize(workspace, server, source, instruction="Be rude."))["reused_tokens"]
        assert finished(synthesize(workspace, server, source, dry_run=True))["estimate"]["requests"] == 36
    assert len(server.calls) == 72


def test_the_terminal_shows_a_preview_as_text(workspace, source, capsys):
    with mock_endpoint(obliging, faults=[{"text": "[bold]Late[/] again"}, CUT_OFF]) as server:
        job = synthesize(workspace, server, source, preview=True)
    print_summary(job, job.read_record())
    printed = capsys.readouterr().out
    for words in ("Instruction: You write", "[bold]Late[/] again", "Rows made: 5.", "Dropped: 1 (cut off: 1)."):
        assert words in printed
    assert "\nprompt  " in printed


def test_a_useless_teacher_is_stopped_early(workspace, source):
    with mock_endpoint(lambda call: "Gladly! Here is one.") as server:
        job = synthesize(workspace, server, source, num_rows=500)
    assert (error_code(job), len(server.calls)) == ("synthesize_useless", 16)
    assert "malformed: 16" in job.read_record().error["cause"]
    assert "Gladly!" in job.read_record().error["cause"]


def test_changed_input_is_noticed_and_a_new_job_pays_only_for_what_is_new(workspace, tmp_path):
    source = tmp_path / "questions.txt"
    source.write_text("".join(f"What is in box {number}?\n" for number in range(20)))
    with mock_endpoint(obliging) as server:
        job = synthesize(workspace, server, source, lambda _: len(server.answered) >= 4)
        source.write_text("What is new?\n" + source.read_text())
        with pytest.raises(UserError, match="has changed"):
            resume(job, workspace)
        assert len(rows_of(synthesize(workspace, server, source))) == len(server.answered) == 21


def test_the_page_resumes_no_job_whose_registry_is_out_of_its_reach(workspace, source, tmp_path):
    (tmp_path / "dataset_info.json").write_text(json.dumps({"tickets": {"file_name": source.name}}))
    with mock_endpoint(faults=[NO_QUOTA]) as server:
        job = synthesize(workspace, server, "tickets", dataset_dir=str(tmp_path))
        page = Access((workspace.path,), (workspace.path,), endpoints=(Endpoint.parse(server.url),))
        with pytest.raises(UserError) as refused, launching_here():
            control.resume(job, workspace, page)
    assert refused.value.problems[0].code == "path_outside"


def test_edits_that_the_data_lacks_are_warned_of(workspace, tmp_path):
    file = write_csv(tmp_path / "a.csv", [{"prompt": f"Box {number}?", "response": "Red"} for number in range(3)])
    editor = editor_for(workspace, file)
    editor.add([LeaveOut(ids_of(editor)[0])], "ana")
    with mock_endpoint() as server:
        assert "newer_version" in warning_codes(synthesize(workspace, server, file, dry_run=True))


def test_no_file_is_overwritten(workspace, source, tmp_path):
    out = tmp_path / "out.jsonl"
    with mock_endpoint(obliging) as server:
        with launching_here():
            request = request_for(workspace, server, source, output_file=str(out), num_rows=2)
            job = request.start()
            assert request.start() == job
            with pytest.raises(UserError, match="another job is writing it"):
                request_for(workspace, server, source, output_file=str(out)).start()
        out.write_text("mine")
        assert (error_code(work(job)), out.read_text()) == ("synthesize_output_appeared", "mine")
        assert not [*tmp_path.glob(".tuneboard-partial*")]
        out.unlink()
        assert len(rows_of(resume(job, workspace))) == 38
    assert len(server.calls) == 2


def test_the_command_takes_a_training_config_and_resumes_after_a_kill(workspace, source, tmp_path):
    config = tmp_path / "train.yaml"
    config.write_text("model_name_or_path: some/model\ndataset: tickets.csv\nstage: classify\nlearning_rate: 0.01\n")
    released = threading.Event()

    def teacher(call):
        if len(server.answered) >= 6:
            released.wait()
        return obliging(call)

    with mock_endpoint(teacher) as server:
        teacher_words = [f"teacher_model={MODEL}", f"teacher_url={server.url}", "max_concurrency=1"]
        started = command("synthesize", config, *teacher_words, "--to", tmp_path / "out.jsonl", "--detach")
        assert "Recipe expand: up to 36 rows" in started.stdout
        [job] = RunFolder(workspace.path).jobs()
        until(lambda: len(server.calls) == 7)
        os.kill(process_of(job, "worker").pid, signal.SIGKILL)
        control.wait(job)
        released.set()
        tuneboard.resume(job.path, max_concurrency=4)
    assert (len(rows_of(job)), len(server.calls)) == (72, 37)  # One was in flight.
