"""Starting a run never loses anything, and a refused start leaves nothing."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from core.runs.folder import RunFolder
from core.runs.stored import stored_options
from core.runs.uploads import keep_upload
from core.scheduler import control
from core.scheduler.start import start_training
from tests.driving import ANYWHERE, launching_here, resume, warning_codes
from tests.refusals import refusal_code


@pytest.fixture
def begin(workspace, config):
    with launching_here(held=False):
        yield lambda **values: start_training(workspace, config | values, ANYWHERE)


@pytest.mark.parametrize("name", ["thesis.txt", "run.json", "config.yaml"])
def test_a_folder_that_is_no_run_is_never_replaced(begin, tmp_path, name):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / name).write_text('{"state": "mine"}')
    assert refusal_code(lambda: begin(output_dir=tmp_path / "mine", overwrite_output_dir=True)) == "folder_in_use"
    assert [file.name for file in (tmp_path / "mine").iterdir()] == [name]


def test_an_earlier_run_is_replaced_only_on_request_and_is_kept(begin, workspace, tmp_path):
    out = tmp_path / "out"
    earlier = begin(output_dir=out).current_record().id
    assert refusal_code(lambda: begin(output_dir=out)) == "folder_has_run"
    assert (
        refusal_code(lambda: begin(output_dir=out, overwrite_output_dir=True, dataset="absent.csv")) == "data_missing"
    )
    assert RunFolder(out).current_record().id == earlier
    later = begin(output_dir=out, overwrite_output_dir=True)
    [kept] = (tmp_path / ".replaced").iterdir()
    assert RunFolder(kept).current_record().id == earlier != later.current_record().id
    assert [record.id for record in workspace.records()] == [later.current_record().id]
    assert warning_codes(later) == ["run_replaced"]


def test_a_live_run_and_a_run_that_holds_the_input_are_not_replaced(begin, workspace, tmp_path, config):
    run = begin(output_dir=tmp_path / "out")
    life = run.take_life_lock()
    run.update(state="running")
    assert refusal_code(lambda: begin(output_dir=run.path, overwrite_output_dir=True)) == "folder_has_live_run"
    assert refusal_code(lambda: control.delete(run, workspace)) == refusal_code(lambda: resume(run)) == "still_running"
    os.close(life)
    os.link(config["dataset"], run.path / "d.jsonl")
    values = {"output_dir": run.path, "overwrite_output_dir": True, "dataset": str(run.path / "d.jsonl")}
    assert refusal_code(lambda: begin(**values)) == "folder_has_input"


def test_no_run_is_made_where_deleting_one_would_delete_another(begin, workspace, tmp_path):
    assert refusal_code(lambda: begin(output_dir=workspace.runs_dir)) == "folder_is_workspaces"
    outer = begin(output_dir=tmp_path / "saves")
    assert refusal_code(lambda: begin(output_dir=outer.path / "a" / "b")) == "folder_in_run"


def test_starts_at_once_get_a_folder_each(begin):
    with ThreadPoolExecutor(6) as pool:
        names = {run.path.name for run in pool.map(lambda _: begin(), range(6))}
    assert names == {f"boxes-{n}" for n in range(1, 7)}


def test_any_name_stays_the_runs_name_and_inside_the_workspace(begin, workspace):
    name = "../../<b>é</b> $(x)"
    run = begin(run_name=name)
    assert (run.path.parent, run.current_record().name, workspace.find(name)) == (workspace.runs_dir, name, run)
    assert refusal_code(lambda: begin(run_name=name)) == "folder_has_run"


def test_a_reused_pid_does_not_make_a_dead_run_live(begin):
    run = begin()
    run.update(pid=os.getpid())
    assert run.current_record().state == "interrupted"
    assert refusal_code(lambda: control.abort(run)) == "not_running"


def test_one_unreadable_folder_does_not_hide_the_other_runs(begin, workspace):
    broken, whole = begin(), begin()
    broken.record_file.write_text("{")
    assert [record.name for record in workspace.records()] == [whole.path.name, broken.path.name]


def test_an_upload_never_overwrites_one_of_the_same_name(workspace, tmp_path):
    kept = []
    for content in ("first", "second"):
        (tmp_path / "data.csv").write_text(content)
        kept.append(keep_upload(workspace, tmp_path / "data.csv"))
    assert [(path.name, path.read_text()) for path in kept] == [("data.csv", "first"), ("data.csv", "second")]


def test_an_argument_that_rollouts_do_not_follow_stops_a_new_run_and_no_stored_one(begin):
    assert refusal_code(lambda: begin(extra_args={"use_vllm": True})) == "extra_is_reserved"
    run = begin()
    run.config.write_text(run.config.read_text() + "extra_args: {use_vllm: true}\n")
    assert stored_options(run).extra_args == {"use_vllm": True}
