"""What goes with a deleted run, and what stays."""

import os
import shutil
import time
from pathlib import Path

import pytest

from core.check.start import start_check
from core.packs.relocation import relocate
from core.runs.unused_data import remove_stale_uploads
from core.runs.uploads import hold_uploads, keep_upload
from core.runs.workspace import Workspace
from core.scheduler import control
from core.scheduler.start import start_training
from core.sweeps import control as sweeps
from tests.core.synthesize.synthesizing import made_rows, obliging, resume, synthesize
from tests.driving import ANYWHERE, evaluate_here, finished, launching_here, train_here, work
from tests.mock_endpoint import NO_QUOTA, mock_endpoint
from tests.tiny import THINGS, write_jsonl

ME = ANYWHERE.who


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TUNEBOARD_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def upload(workspace, config):
    return keep_upload(workspace, Path(config["dataset"]), ME)


@pytest.fixture
def cancelled(workspace, config, monkeypatch):
    """Makes a run that never starts."""
    monkeypatch.setattr("core.scheduler.queue._lock_device", lambda *_: None)
    monkeypatch.setattr("core.scheduler.queue.keep_waiter", lambda *_: None)

    def cancelled(dataset, where=workspace):
        control.abort(run := start_training(where, config | {"dataset": str(dataset)}, ANYWHERE))
        return run

    return cancelled


def folders(parent):
    return [path for path in parent.glob("*") if path.is_dir()]


def let_pass(days, upload):
    for hold in upload.parent.glob(".held-*"):
        os.utime(hold, (time.time() - days * 86_400,) * 2)


def test_a_runs_uploads_checks_and_cached_data_go_with_it(workspace, config, cache, tmp_path):
    archive = Path(shutil.make_archive(tmp_path / "boxes", "zip", tmp_path, "boxes.jsonl"))
    config |= {"dataset": str(keep_upload(workspace, archive, ME)), "max_steps": 1}
    with launching_here():
        work(start_check(workspace, config | {"train_on_prompt": True}, ANYWHERE))
    run = train_here(workspace, config)
    other = keep_upload(workspace, write_jsonl(tmp_path / "things.jsonl", THINGS[:4]), ME)
    finished(evaluate_here(workspace, run, eval_dataset=str(other), max_new_tokens=1))
    places = (workspace.uploads_dir, workspace.path / "checks", cache / "encoded", cache / "unpacked")
    assert [len(folders(place)) for place in places] == [2, 1, 3, 1]
    control.delete(run, workspace)
    assert [folders(place) for place in places] == [[], [], [], []]
    assert archive.exists()


def test_a_synthesis_keeps_its_upload_only_while_it_can_be_resumed(workspace, upload, cancelled):
    with mock_endpoint(obliging) as server:
        preview = synthesize(workspace, server, upload, preview=True)
        server.faults = [NO_QUOTA]
        job = synthesize(workspace, server, upload, num_rows=6)
        control.delete(cancelled(upload), workspace)
        assert upload.exists() and preview.path.exists()
        resume(job, workspace)
    control.delete(cancelled(upload), workspace)
    assert not (upload.exists() or preview.path.exists())
    assert len(made_rows(job)) == 6


def test_deleting_a_synthesis_takes_its_replies_and_its_upload_and_leaves_its_output(workspace, upload):
    with mock_endpoint(obliging) as server:
        whole = synthesize(workspace, server, upload, num_rows=2)
        server.faults = [NO_QUOTA]
        stopped = synthesize(workspace, server, upload, num_rows=3)
    output = Path(whole.read_record().output_file)
    control.delete(workspace.find(str(whole.path)), workspace)
    assert (whole.path.exists(), upload.exists()) == (False, True)
    control.delete(stopped, workspace)
    assert (stopped.path.exists(), upload.exists(), output.exists()) == (False, False, True)


def test_old_previews_go_and_so_do_old_syntheses_whose_output_is_gone(workspace, config):
    with mock_endpoint(obliging) as server:
        jobs = [synthesize(workspace, server, config["dataset"], num_rows=1, preview=not at) for at in range(3)]
    Path(jobs[1].read_record().output_file).unlink()
    for days, stay in ((29, [True, True, True]), (31, [False, False, True])):
        for job in jobs:
            os.utime(job.record_file, (time.time() - days * 86_400,) * 2)
        remove_stale_uploads(workspace)
        assert [job.path.exists() for job in jobs] == stay


def test_cached_data_stays_while_another_workspace_uses_it(workspace, config, cache, tmp_path):
    other = Workspace(tmp_path / "other")
    ours, theirs = (train_here(each, config | {"max_steps": 1}) for each in (workspace, other))
    control.delete(ours, workspace)
    assert [*map(str, folders(cache / "encoded"))] == theirs.read_record().encoded["sets"]
    control.delete(theirs, other)
    assert folders(cache / "encoded") == [] and Path(config["dataset"]).exists()


def test_other_workspaces_are_not_read_while_this_one_still_needs_the_data(workspace, upload, cancelled, monkeypatch):
    asked = []
    monkeypatch.setattr("core.runs.unused_data.registered_workspaces", lambda: asked.append(True) or [])
    first, second = cancelled(upload), cancelled(upload)
    control.delete(first, workspace)
    assert upload.exists() and not asked
    control.delete(second, workspace)
    assert asked and not upload.exists()


def test_an_upload_stays_while_a_run_here_or_elsewhere_or_a_sweep_names_it(
    workspace, config, upload, cancelled, tmp_path
):
    other = Workspace(tmp_path / "other")
    first, second, theirs = cancelled(upload), cancelled(upload), cancelled(upload, other)
    values = config | {"dataset": str(upload), "val_size": 8, "sweep": {"lora_rank": [2, 4]}}
    sweeps.stop(sweep := sweeps.start_sweep(workspace, values, ANYWHERE))
    control.delete(first, workspace)
    sweeps.delete(sweep, workspace)
    control.delete(second, workspace)
    assert upload.exists()
    control.delete(theirs, other)
    sweeps.stop(sweep := sweeps.start_sweep(workspace, values, ANYWHERE))
    control.delete(sweep.status().trials[0].run, workspace)
    assert upload.exists()
    sweeps.delete(sweep, workspace)
    assert not upload.parent.exists()


@pytest.mark.parametrize("whose", ["another user's, from before", "the same user's, from after"])
def test_an_upload_in_a_draft_outlasts_the_run_by_a_day(workspace, upload, cancelled, whose):
    if "before" in whose:
        hold_uploads(workspace, f"dataset: {upload}", "bo")
    run = cancelled(upload)
    if "after" in whose:
        time.sleep(0.02)  # A file's time is that of the kernel's last tick.
        hold_uploads(workspace, f"dataset: {upload}", ME)
    control.delete(run, workspace)
    assert upload.exists()
    let_pass(1.1, upload)
    remove_stale_uploads(workspace)
    assert not upload.exists()


def test_an_upload_that_no_run_used_goes_after_30_days_and_a_used_one_stays(workspace, upload, cancelled, tmp_path):
    unused = keep_upload(workspace, write_jsonl(tmp_path / "things.jsonl", THINGS), ME)
    cancelled(upload)
    for days, stays in ((29, True), (31, False)):
        for each in (upload, unused):
            let_pass(days, each)
        remove_stale_uploads(workspace)
        assert (upload.exists(), unused.exists()) == (True, stays)


def test_an_old_upload_of_the_release_is_not_removed_at_once(workspace, upload):
    next(upload.parent.glob(".held-*")).unlink()
    os.utime(upload.parent, (0, 0))
    remove_stale_uploads(workspace)
    assert upload.exists()


def test_a_file_that_the_user_put_or_edited_among_the_uploads_stays(workspace, upload, cancelled):
    (notes := upload.with_name("notes.txt")).write_text("mine")
    upload.write_text(upload.read_text() * 2)
    control.delete(cancelled(upload), workspace)
    assert notes.exists() and upload.exists()


def test_another_workspaces_own_upload_of_the_same_content_keeps_only_itself(workspace, upload, cancelled, tmp_path):
    other = Workspace(tmp_path / "other")
    cancelled(theirs := keep_upload(other, upload, ME), other)
    control.delete(cancelled(upload), workspace)
    assert (upload.exists(), theirs.exists()) == (False, True)


def test_an_upload_that_stands_in_for_a_runs_file_stays(workspace, config, upload, cancelled):
    cancelled(config["dataset"])
    relocate(workspace, config["dataset"], str(upload), ANYWHERE)
    let_pass(31, upload)
    remove_stale_uploads(workspace)
    assert upload.exists()


@pytest.mark.parametrize("place", ["disk/run", "disk/deep/run"])
def test_an_upload_stays_while_a_run_may_be_on_a_disk_that_is_not_mounted(
    workspace, config, upload, cancelled, tmp_path, place
):
    here = cancelled(upload)
    config["output_dir"] = tmp_path / place
    away = cancelled(upload)
    (tmp_path / "disk").rename(tmp_path / "unmounted")
    (tmp_path / "disk").mkdir()
    control.delete(here, workspace)
    let_pass(31, upload)
    remove_stale_uploads(workspace)
    assert upload.exists()
    (tmp_path / "unmounted").rename(tmp_path / "disk")
    control.delete(away, workspace)
    assert not upload.exists() and workspace.folders() == []


def test_a_run_that_was_removed_by_hand_holds_no_upload(workspace, config, upload, cancelled, tmp_path):
    config["output_dir"] = tmp_path / "outside"
    shutil.rmtree(cancelled(upload).path)
    let_pass(31, upload)
    remove_stale_uploads(workspace)
    assert not upload.exists()
