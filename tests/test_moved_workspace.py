"""A workspace that is moved or copied works in its new place, and a copy leaves the original alone."""

import json
import shutil
import sys
import tarfile
from contextlib import contextmanager
from pathlib import Path

import pytest

import tuneboard
from core.config.access import Access
from core.config.moves import Moves
from core.config.options import Options
from core.problems import UserError
from core.runs.folder import RunFolder
from core.runs.model_ref import ModelRef
from core.runs.stored import stored_options
from core.runs.workspace import Workspace
from core.scheduler import control, queue, start
from core.sweeps import control as sweeps
from core.sweeps.folder import find_sweep
from tests.driving import (
    ANYWHERE,
    curve,
    evaluate_here,
    export_here,
    finished,
    launching_here,
    past,
    resume_here,
    train_here,
)
from tests.released.archives import ARCHIVES, TOLERANCE, working_here
from tests.tiny import THINGS, write_jsonl

_OPENED = []
sys.addaudithook(lambda event, args: _OPENED and event == "open" and _OPENED[0].append(str(args[0])))


@contextmanager
def never_opening(folder):
    def state():
        return {file: file.stat().st_mtime_ns for file in folder.rglob("*")}

    before = state()
    _OPENED.append([])
    try:
        yield
    finally:
        opened = _OPENED.pop()
    assert opened and [path for path in opened if path.startswith(f"{folder}/")] == []
    assert state() == before


def codes(refusal):
    return [problem.code for problem in refusal.value.problems]


@pytest.fixture
def inside(workspace, model):
    """A config whose model and data lie in the workspace."""
    (workspace.path / "uploads" / "0123456789").mkdir(parents=True)
    data = write_jsonl(workspace.path / "uploads" / "0123456789" / "things.jsonl", THINGS)
    base = shutil.copytree(model, workspace.path / "models" / "tiny")
    settings = {"use_cpu": True, "plot_loss": False, "max_steps": 6, "val_size": 8, "learning_rate": 1e-2}
    return settings | {"model_name_or_path": str(base), "dataset": str(data)}


def test_a_copy_resumes_evaluates_and_exports_without_touching_the_original(workspace, inside, tmp_path):
    parent = train_here(workspace, inside | {"run_name": "parent", "finetuning_type": "full"})
    child = inside | {"model_name_or_path": str(parent.path), "output_dir": workspace.path / "mine" / "child"}
    original = train_here(workspace, child, past(2))
    copy = Workspace(shutil.copytree(workspace.path, tmp_path / "copy"))

    with never_opening(workspace.path):
        assert {record.path for record in copy.records()} == {copy.runs_dir / "parent", copy.path / "mine" / "child"}
        run = resume_here(copy.find("child"))
        assert finished(evaluate_here(copy, run, max_new_tokens=2))
        assert finished(export_here(run, copy.path / "exports" / "child"))
    assert stored_options(run).model_name_or_path == str(copy.runs_dir / "parent")
    assert curve(run) == curve(resume_here(original))

    again = Workspace(copy.path.rename(tmp_path / "again"))
    run = again.find("child")
    assert stored_options(run).dataset == [str(again.path / "uploads" / "0123456789" / "things.jsonl")]
    assert run.jobs()[-1].read_record().export_dir == str(again.path / "exports" / "child")
    with pytest.raises(UserError, match="needs the files of parent"):
        control.delete(again.find("parent"), again)


def test_a_run_moved_alone_names_what_is_gone_and_can_be_told_where_it_is(workspace, inside, tmp_path):
    left = train_here(workspace, inside | {"run_name": "alone"}, past(2))
    other = Workspace(tmp_path / "other")
    run = RunFolder(shutil.copytree(left.path, other.runs_dir / "alone"))
    with pytest.raises(UserError) as refusal:
        resume_here(run)
    gone = {problem.values["path"] for problem in refusal.value.problems}
    assert gone == {str(other.path / "models" / "tiny"), str(other.path / "uploads" / "0123456789" / "things.jsonl")}

    data = Path(shutil.copy(inside["dataset"], tmp_path / "renamed.jsonl"))
    assert tuneboard.relocate(other.path / "models", workspace.path / "models", workspace=other.path) == ["alone"]
    assert tuneboard.main(["relocate", max(gone), str(data), "--workspace", str(other.path)]) == 0

    page = Access((other.path,), (other.path,))
    for use in (lambda: control.resume(run, other, page), lambda: ModelRef.of_run(run, None, page)):
        with pytest.raises(UserError) as refusal:
            use()
        assert codes(refusal) == ["path_outside"]
    assert curve(resume_here(run)) == curve(resume_here(left))


def test_a_copy_starts_nothing_by_itself_and_has_no_hold_on_the_originals_jobs(workspace, inside, tmp_path):
    with launching_here():
        running = start.start_training(workspace, inside | {"run_name": "running", "auto_resume": 3}, ANYWHERE)
        start.start_training(workspace, inside | {"run_name": "queued"}, ANYWHERE)
        running.update(slurm_job="17")
        copy = Workspace(shutil.copytree(workspace.path, tmp_path / "copy"))
        queue.advance(copy)
        assert {one.name: one.state for one in copy.records()} == {"running": "interrupted", "queued": "aborted"}
        control.resume(copy.find("queued"), copy, ANYWHERE)
    assert copy.find("queued").current_record().state == "running"


def test_a_copy_beside_its_original_is_a_run_of_its_own(workspace, run):
    run.update()
    twin = RunFolder(shutil.copytree(run.path, workspace.runs_dir / "twin"))
    assert twin.read_record().id != run.read_record().id
    assert (workspace.find("twin"), workspace.find("taught")) == (twin, run)


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda archive: archive.name)
def test_a_released_workspace_works_wherever_it_is_unpacked(archive, workspace, tmp_path):
    with tarfile.open(archive) as files:
        files.extractall(tmp_path, filter="data")
    assert len(tuneboard.runs()) == 7
    whole = workspace.find("finished")
    assert whole.jobs()[1].read_record().export_dir == str(workspace.path / "exports" / "finished")

    resumed = resume_here(workspace.find("aborted"))
    assert dict(curve(resumed)) == pytest.approx(dict(curve(whole)), abs=TOLERANCE)
    assert finished(evaluate_here(workspace, whole, max_new_tokens=2))
    assert finished(export_here(whole, tmp_path / "export"))

    sweep = find_sweep(workspace, "half-sweep")
    with working_here(tmp_path):
        sweeps.resume(sweep, workspace, ANYWHERE)
        for _ in range(2):
            queue.advance(workspace)
    with working_here(tmp_path):
        queue.advance(workspace)
    trials = sweep.status().trials
    assert [(trial.state, trial.run.path.parent) for trial in trials] == 3 * [("finished", workspace.runs_dir)]
    assert json.loads(sweep.record_file.read_text())["place"] == str(workspace.runs_dir)


def test_each_kind_of_path_is_translated_and_text_is_not():
    moves = Moves({"/old": "/new", "/data/a.xlsx": "/here/b.xlsx"}, is_exact=True)
    before = {
        "dataset": "/data/a.xlsx:June#10, /old/set@train, /older/x.csv, org/name",
        "header_row": {"/data/a.xlsx": "2", "a.xlsx": "3"},
        "callbacks": ["/old/hooks.py:Hook"],
        "reward_model": "/old/runs/rm",
        "save_model_dir": "/old/out",
        "sweep": {"model_name_or_path": ["/old/a", "org/b"]},
        "default_system": "/old/is text",
    }
    assert moves.values(before, Options) == {
        "dataset": "/here/b.xlsx:June#10, /new/set@train, /older/x.csv, org/name",
        "header_row": {"/here/b.xlsx": "2", "a.xlsx": "3"},
        "callbacks": ["/new/hooks.py:Hook"],
        "reward_model": "/new/runs/rm",
        "save_model_dir": "/new/out",
        "sweep": {"model_name_or_path": ["/new/a", "org/b"]},
        "default_system": "/old/is text",
    }


@pytest.mark.parametrize("homes", [("/a", "/b", "/a"), ("/a", "/a/sub", "/c"), ("/a/sub", "/a", "/a/sub")])
def test_moves_add_up(homes):
    first, second, third = homes
    moves = Moves({first: second}).followed_by(Moves({second: third}))
    assert [moves.path(f"{home}/x") for home in homes] == 3 * [f"{third}/x"]


def test_a_run_outside_the_workspace_follows_a_move_and_not_a_copy(workspace, inside, tmp_path):
    run = train_here(workspace, inside | {"output_dir": tmp_path / "outside"}, past(2))
    Workspace.locate(shutil.copytree(workspace.path, tmp_path / "copy"))
    assert stored_options(run).dataset == [inside["dataset"]]

    moved = Workspace.locate(workspace.path.rename(tmp_path / "moved"))
    assert stored_options(run).dataset == [str(moved.uploads_dir / "0123456789" / "things.jsonl")]
    assert finished(resume_here(moved.find("outside")))
    assert not workspace.path.exists()
