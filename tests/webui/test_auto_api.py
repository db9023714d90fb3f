from tests.driving import launching_here, work
from tests.tiny import THINGS, write_jsonl


def test_auto_starts_over_http_and_keeps_to_the_pages_roots(script, context, model, tmp_path):
    context.workspace.path.mkdir(exist_ok=True)
    data = write_jsonl(context.workspace.path / "for-auto.jsonl", THINGS)
    config = {"dataset": data.name, "models": [str(model)], "time_limit": 5, "max_steps": 1, "use_cpu": True}
    outside = str(write_jsonl(tmp_path / "outside.jsonl", THINGS[:8]))
    for key in ("dataset", "test_dataset", "models"):
        refusal = script.post("/api/v1/sweeps/auto", json=config | {key: [outside]}).json()
        assert refusal["problems"][0]["code"] == "path_outside"
        assert key == "models" or refusal["problems"][0]["field"] == key

    with launching_here():
        started = script.post("/api/v1/sweeps/auto", json=config)
        sweep = started.json()
        assert (started.status_code, sweep["state"], sweep["task"]["kind"]) == (201, "running", "labels")
        work(context.workspace.find(sweep["trials"][0]["id"]))
        stopped = script.post(f"/api/v1/sweeps/{sweep['id']}/abort").json()
    assert (stopped["state"], stopped["winner"], stopped["test"]) == ("aborted", sweep["trials"][0]["id"], None)
    for path in (f"sweeps/{sweep['id']}", f"runs/{stopped['winner']}"):
        assert script.delete(f"/api/v1/{path}").status_code == 204
