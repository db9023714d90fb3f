import shutil
from dataclasses import replace

from core.endpoints import Endpoint
from core.evaluate import intervals
from core.runs.folder import RunFolder
from tests.driving import launching_here, work
from tests.judges import ESSAYS, FAIR
from tests.mock_endpoint import MODEL, mock_endpoint
from tests.tiny import write_jsonl
from tests.webui.replies import folder


def test_a_script_has_a_run_judged_only_at_a_named_endpoint(script, context, taught, monkeypatch):
    monkeypatch.setattr(intervals, "_RESAMPLES", 20)
    run = RunFolder(shutil.copytree(taught.path, context.workspace.runs_dir / "judged"))
    place = {"path": run.path, "folder": str(run.path), "workspace": str(context.workspace.path)}
    run.write(taught.read_record().updated(id="abcdef012345", name="judged", **place))
    write_jsonl(context.workspace.path / "essays.jsonl", ESSAYS)
    values = {"eval_dataset": "essays.jsonl", "max_new_tokens": 6, "baselines": "none", "judge_model": MODEL}
    with mock_endpoint(FAIR) as server, launching_here():

        def start():
            return script.post("/api/v1/runs/judged/evaluations", json=values | {"judge_url": server.url})

        assert (start().json()["problems"][0]["code"], server.calls) == ("endpoint_not_named", [])
        access = replace(context.base_access, endpoints=(Endpoint.parse(server.url),))
        monkeypatch.setitem(vars(context), "base_access", access)
        job = work(folder(start())).read_record()
    judge = script.get(f"/api/v1/runs/judged/jobs/{job.id}").json()["summary"]["judge"]
    assert (judge["status"], judge["outcome"], judge["tokens"]["total"]) == ("sound", "better", server.tokens)
    shutil.rmtree(run.path)
