"""Workspaces that earlier releases wrote still work. tests/released/write.py wrote each archive.

These use only the command, the Python API, the dashboard's routes and the files, so that they outlast any refactoring.
"""

import io
import json
import subprocess
import tarfile
import zipfile
from pathlib import Path

import httpx2
import pytest
import xxhash
from safetensors.numpy import load_file

import tuneboard
from core.config.yaml_text import read_config
from tests.driving import TUNEBOARD
from tests.released.archives import ARCHIVES, TOLERANCE, read, working_here
from tests.released.write import ROOT, STEPS

STATES = {
    "finished": "finished",
    "aborted": "aborted",
    "whole-sweep-trial-1": "finished",
    "whole-sweep-trial-2": "finished",
    "whole-sweep-trial-3": "finished",
    "half-sweep-trial-1": "finished",
    "half-sweep-trial-2": "aborted",
}


def unpack(archive, root):
    """Unpack it as if it had been written at `root`: the paths change, and the digests of the files that hold them."""
    with tarfile.open(archive) as files:
        files.extractall(root, filter="data")
    edited = {}
    for file in root.rglob("*"):
        if file.suffix in (".json", ".yaml", ".md") and bytes(ROOT) in (content := file.read_bytes()):
            file.write_bytes(content.replace(bytes(ROOT), bytes(root)))
            edited[file] = xxhash.xxh3_64_hexdigest(content)

    def new_digest(file, recorded):
        assert recorded == edited[file]
        return xxhash.xxh3_64_hexdigest(file.read_bytes())

    for record_file in root.rglob("run.json"):
        record = read(record_file)
        for name, recorded in record["settings"].items():
            if (file := record_file.with_name(name)) in edited:
                record["settings"][name] = new_digest(file, recorded)
        record_file.write_text(json.dumps(record))
    for seal_file in root.rglob("checkpoint.json"):
        seal = read(seal_file)
        for name, entry in seal["files"].items():
            if (file := seal_file.parent / name) in edited:
                entry.update(xxh3=new_digest(file, entry["xxh3"]), bytes=file.stat().st_size)
        seal_file.write_text(json.dumps(seal))
    return root


def stored_runs(root):
    """Each run.json, with its folder as `path`, by the run's name."""
    files = (root / "workspace" / "runs").glob("*/run.json")
    return {file.parent.name: read(file) | {"path": str(file.parent)} for file in files}


def stored_job(root, name):
    return read(root / "workspace" / "runs" / "finished" / "jobs" / name / "run.json")


def assert_keeps(listed, stored):
    """A later release may add keys to a record, but must return each stored one as it is."""
    assert {key: listed[key] for key in stored} == stored


def curve(run, key="loss"):
    return {event["current_steps"]: event[key] for event in run.log if key in event}


def scores(leaderboard):
    return {trial["number"]: trial["score"] for trial in leaderboard["trials"]}


@pytest.fixture(scope="module", params=ARCHIVES, ids=lambda archive: archive.name.removesuffix(".tar.xz"))
def archive(request):
    return request.param


@pytest.fixture
def root(archive, workspace, tmp_path):
    """Its workspace is the one in TUNEBOARD_HOME."""
    return unpack(archive, tmp_path)


@pytest.fixture
def runs(root):
    return {path.name: tuneboard.Run(path) for path in (root / "workspace" / "runs").iterdir()}


@pytest.fixture(scope="module")
def served(archive, tmp_path_factory):
    """A second copy, which only the dashboard reads."""
    return unpack(archive, tmp_path_factory.mktemp("served"))


@pytest.fixture(scope="module")
def url(served):
    command = [TUNEBOARD, "ui", "--port", "0", "--workspace", served / "workspace", "--users", served / "users.json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(word for word in server.stdout.readline().split() if word.startswith("http"))
        finally:
            server.kill()


@pytest.fixture
def client(url):
    with httpx2.Client(base_url=url, timeout=120, trust_env=False) as client:
        yield client


@pytest.fixture
def api(client, served):
    """GETs a route of the HTTP API with the old token."""
    headers = {"authorization": f"Bearer {read(served / 'login.json')['token']}"}
    return lambda route: client.get(f"/api/v1/{route}", headers=headers).raise_for_status()


@pytest.fixture
def panel(client, served):
    """Asks one of the page's own routes, after a login with the old password."""
    login = read(served / "login.json")
    assert client.post("/login", data={"name": login["name"], "password": login["password"]}).status_code == 303
    return lambda route, **asked: client.post(f"/tuneboard/{route}", json=asked).raise_for_status().json()


def test_the_command_lists_the_runs_as_they_are_stored(root, capsys):
    stored = stored_runs(root)
    assert tuneboard.main(["runs", "--json"]) == 0
    listed = {record["name"]: record for record in json.loads(capsys.readouterr().out)}
    assert {name: record["state"] for name, record in listed.items()} == STATES
    for run in tuneboard.runs():
        name = run.path.name
        assert_keeps(listed[name], stored[name])
        assert_keeps(run.record | {"path": str(run.path)}, stored[name])
    assert tuneboard.main(["runs"]) == 0
    assert "aborted" in capsys.readouterr().out
    assert stored_runs(root) == stored


def test_a_change_to_a_record_keeps_its_other_keys(root):
    stored = stored_runs(root)["finished"]
    assert tuneboard.main(["note", "finished", "Still good."]) == 0
    assert_keeps(stored_runs(root)["finished"], stored | {"notes": "Still good."})


def test_the_aborted_run_resumes_to_the_losses_of_the_unbroken_one(root, runs):
    resumed = runs["aborted"]
    unbroken = runs["finished"]
    trained_before = resumed.log
    with working_here(root):
        assert tuneboard.main(["resume", "aborted", "--detach"]) == 0
    assert (resumed.state, resumed.record["warnings"]) == ("finished", unbroken.record["warnings"])
    assert resumed.log[: len(trained_before)] == trained_before  # It did not start again.
    assert len(curve(resumed)) == STEPS
    for key in ("loss", "eval_loss", "learning_rate"):
        assert curve(resumed, key) == pytest.approx(curve(unbroken, key), rel=TOLERANCE)


def test_the_finished_run_evaluates_to_its_old_scores(root):
    old = stored_job(root, "001-evaluate")["summary"]
    with working_here(root):
        assert tuneboard.main(["evaluate", "finished", "--detach"]) == 0
    new = stored_job(root, "003-evaluate")["summary"]
    assert (new["rows"], new["measures"]["loss"]["outcome"]) == (old["rows"], old["measures"]["loss"]["outcome"])
    for model in ("base", "tuned"):
        assert new["measures"]["loss"][model] == pytest.approx(old["measures"]["loss"][model], rel=TOLERANCE)


def test_the_finished_run_exports_to_its_old_weights(root):
    with working_here(root):
        assert tuneboard.main(["export", "finished", "--to", str(root / "again"), "--detach"]) == 0
    assert stored_job(root, "003-export")["state"] == "finished"
    old = load_file(root / "workspace" / "exports" / "finished" / "model.safetensors")
    new = load_file(root / "again" / "model.safetensors")
    assert new.keys() == old.keys()
    for name, weight in old.items():
        assert new[name] == pytest.approx(weight, abs=1e-6), name


def test_the_stopped_sweep_resumes_to_the_scores_of_the_unbroken_one(root, capsys):
    def leaderboard(name):
        capsys.readouterr()
        assert tuneboard.main(["sweep", name, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    old = read(root / "leaderboards.json")
    for name, board in old.items():
        assert_keeps(leaderboard(name), board)
    with working_here(root):
        assert tuneboard.main(["resume", "half-sweep", "--detach"]) == 0
    resumed = leaderboard("half-sweep")
    assert resumed["state"] == "finished"
    assert scores(resumed) == pytest.approx(scores(old["whole-sweep"]), rel=TOLERANCE)
    first, new = (root / "workspace" / "runs" / f"half-sweep-trial-{number}" for number in (1, 3))
    assert (new / "held_out.npy").read_bytes() == (first / "held_out.npy").read_bytes()
    for key in ("cutoff_len", "long_examples"):
        assert read_config(new / "resolved.yaml")[key] == read_config(first / "resolved.yaml")[key]


def test_only_the_old_password_and_token_get_in(client, api, served):
    name = read(served / "login.json")["name"]
    assert client.post("/login", data={"name": name, "password": "another one"}).status_code == 401
    assert client.get("/api/v1/runs", headers={"authorization": "Bearer tb_another"}).status_code == 401
    assert api("runs").status_code == 200


def test_the_http_api_returns_runs_jobs_and_sweeps_as_they_are_stored(api, served):
    stored = stored_runs(served)
    listed = {record["name"]: record for record in api("runs").json()}
    assert listed.keys() == STATES.keys()
    for name, record in stored.items():
        assert_keeps(listed[name], record)
        assert_keeps(api(f"runs/{record['id']}").json(), record)
    for job in ("001-evaluate", "002-export"):
        assert_keeps(api(f"runs/finished/jobs/{job}").json(), stored_job(served, job))
    for name, board in read(served / "leaderboards.json").items():
        assert_keeps(api(f"sweeps/{name}").json(), board)

    download = zipfile.ZipFile(io.BytesIO(api("runs/finished/jobs/002-export/download").content))
    assert {Path(name).name for name in download.namelist()} == {*stored_job(served, "002-export")["summary"]["files"]}


def test_the_runs_tab_shows_every_run_and_sweep(panel, served):
    stored = stored_runs(served)
    boards = read(served / "leaderboards.json")
    table = panel("runs/table", version=None)["all"]
    assert all(record["id"] in table for record in [*stored.values(), *boards.values()])
    for record in stored.values():
        view = panel("runs/watch", run=record["id"], cursor=[])
        assert (view["typed"]["name"], view["total"], view["live"]) == (record["name"], STEPS, False)
        assert ("resume" in view["slots"]["actions"]) == (record["state"] == "aborted")
    assert panel("runs/watch", run=stored["finished"]["id"], cursor=[])["typed"]["notes"] == stored["finished"]["notes"]

    compared = panel("runs/compare", runs=[stored["finished"]["id"], stored["aborted"]["id"]])
    assert [run["name"] for run in compared["runs"]] == ["finished", "aborted"]
    for board in boards.values():
        assert board["winner"] in panel("runs/compare", sweep=board["id"])["slots"]["tables"]


def test_the_evaluate_and_export_tabs_show_the_old_jobs(panel, served):
    run = stored_runs(served)["finished"]["id"]
    evaluation = stored_job(served, "001-evaluate")["id"]
    assert panel("evaluate/watch", run=run, job=evaluation)["finished"] == evaluation
    assert "is for" in panel("evaluate/answers", run=run, job=evaluation, change="improved", page=0)["slots"]["answers"]
    assert stored_job(served, "002-export")["id"] in panel("export/watch", run=run)["slots"]["jobs"]
