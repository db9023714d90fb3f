from dataclasses import replace

from core.endpoints import Endpoint
from core.runs.folder import RunFolder
from tests.driving import launching_here, work
from tests.mock_endpoint import MODEL, mock_endpoint


def test_prompts_go_up_and_come_down_answered_within_the_path_rules(script, context, tmp_path, monkeypatch):
    file = script.put("/api/v1/uploads/asked.txt", content=b"Why?\nHow?\n").json()["path"]
    (outside := tmp_path / "secret.txt").write_text("Who?\n")
    with mock_endpoint() as server, launching_here():
        config = {"dataset": file, "teacher_model": MODEL, "teacher_url": server.url, "max_teacher_tokens": 10}

        def refusal(**values):
            return script.post("/api/v1/syntheses", json=config | values).json()["problems"][0]["code"]

        assert refusal() == "endpoint_not_named"
        access = replace(context.base_access, endpoints=(Endpoint.parse(server.url),))
        monkeypatch.setitem(vars(context), "base_access", access)
        assert refusal(dataset=str(outside)) == refusal(output_file=str(tmp_path / "out.jsonl")) == "path_outside"

        link = f"/api/v1/jobs/{script.post('/api/v1/syntheses', json=config).json()['id']}"
        job = work(RunFolder(context.workspace.path).jobs()[-1])
        assert script.get(link).json()["error"]["code"] == "synthesize_cap"
        assert script.get(f"{link}/download").status_code == 404
        assert script.post(f"{link}/resume", json={"max_teacher_tokens": 9000}).status_code == 202
        work(job)
    assert script.get(f"{link}/download").text.startswith('{"text": "Why?", "response": "An answer to: Why?"')
    assert script.delete(link).status_code == 204
    assert not job.path.exists()
