import csv
import io
import json
import re
import shutil
import zipfile
from pathlib import Path

import pytest

from core.runs.folder import RunFolder
from core.scheduler import control
from tests.driving import curve, launching_here, work
from tests.tiny import ROWS, make_tokenizer, write_jsonl
from tests.webui.replies import folder

MARKUP = "<img src=x onerror=alert(1)>"
BODY = "".join(json.dumps(row) + "\n" for row in ROWS)


@pytest.fixture
def config(script, model):
    path = script.put("/api/v1/uploads/boxes.jsonl", content=BODY).json()["path"]
    return {"model_name_or_path": str(model), "dataset": path, "max_steps": 4, "plot_loss": False, "eval_samples": 1}


def code(response):
    return response.status_code, response.json()["problems"][0]["code"]


@pytest.mark.slow
def test_check_start_follow_abort_resume_export_and_download(script, config, monkeypatch):
    report = script.post("/api/v1/checks", json=config | {"template": "qwen"}).json()
    assert (report["examples"], report["dropped"], len(report["samples"])) == (48, [], 20)
    assert "template qwen" in report["warnings"][-1]

    signals = []
    monkeypatch.setattr(control, "_signal", lambda *asked: signals.append(asked))
    with launching_here():
        run = folder(script.post("/api/v1/runs", json=config | {"run_name": "by script"}))
        assert run.current_record().started_by == "ana"
        assert code(script.post("/api/v1/runs/by script/resume")) == (409, "still_running")
        assert [script.post("/api/v1/runs/by script/abort").json()["state"] for _ in range(2)] == ["stopping"] * 2
        assert len(signals) == 1
        work(run, lambda job: len(curve(job.run)) >= 1)
        address = f"/api/v1/runs/{run.current_record().id}"
        work(folder(script.post(f"{address}/resume")))
        export = work(folder(script.post(f"{address}/exports", json={"format": "adapter"})))
    lines = [json.loads(line) for line in script.get(f"{address}/log?follow=true").iter_lines()]
    assert [line["current_steps"] for line in lines if "loss" in line] == [1, 2, 3, 4]
    assert script.get(address).json()["latest"]["current_steps"] == 4
    described = script.get(address).json()
    assert (described["validation"]["value"], described["advice"]) == (curve(run, "eval_loss")[-1][1], None)
    assert code(script.post(f"{address}/advice", json={"action": "retry"})) == (409, "no_such_advice")
    assert [one["state"] for one in script.get("/api/v1/runs?search=script").json()] == ["finished"]

    job = f"{address}/jobs/{export.current_record().id}"
    assert script.get(job).json()["state"] == "finished"
    assert (
        "by-script/adapter_config.json" in zipfile.ZipFile(io.BytesIO(script.get(f"{job}/download").content)).namelist()
    )
    card = Path(export.current_record().export_dir, "README.md")
    card.unlink()
    card.symlink_to(__file__)
    assert script.get(f"{job}/download").status_code == 404


def test_no_path_or_link_leaves_the_allowed_folders(script, config, context, tmp_path, taught):
    outside = write_jsonl(tmp_path / "secret.jsonl", ROWS)
    (context.workspace.path / "link.jsonl").symlink_to(outside)
    (context.workspace.path / "door").symlink_to(tmp_path)
    escapes = [{"dataset": name} for name in (str(outside), "link.jsonl", "door", "../secret.jsonl", "~/a.csv")]
    escapes += [
        {key: "door/new"} for key in ("output_dir", "save_model_dir", "cache_dir", "dataset_dir", "model_name_or_path")
    ]
    escapes += [{"chat_template": "door/a.jinja"}, {"sweep": {"dataset": [config["dataset"], "link.jsonl"]}}]
    for more in escapes:
        for route in ("sweeps",) if "sweep" in more else ("runs", "checks"):
            assert code(script.post(f"/api/v1/{route}", json=config | more)) == (422, "path_outside"), more
    trusting = {"callbacks": "json:JSONEncoder", "trust_remote_code": True}
    assert code(script.post("/api/v1/runs", json=config | trusting)) == (422, "remote_code_forbidden")
    for name in ("%2e%2e%2fa.csv", "%2e%2e", ".hidden", "a%00b"):
        assert script.put(f"/api/v1/uploads/{name}", content="x").status_code in (404, 422)
    assert script.get(f"/api/v1/runs/{str(taught.path).replace('/', '%2f')}").status_code == 404

    shutil.copytree(taught.path, context.workspace.runs_dir / "taught")
    assert code(script.post("/api/v1/runs/taught/exports", json={"export_dir": "door/out"})) == (422, "path_outside")
    assert code(script.post("/api/v1/runs/taught/evaluations", json={"eval_dataset": "link.jsonl"})) == (
        422,
        "path_outside",
    )
    assert [*tmp_path.iterdir()] == [outside]


def test_a_faulty_request_is_told_why(script, config):
    assert code(script.post("/api/v1/runs", json=config | {"lora_rank": -1})) == (422, "bad_value")
    assert code(script.post("/api/v1/runs", json=config | {"stage": {"a": []}})) == (422, "bad_value")
    assert code(script.post("/api/v1/runs", content="dataset: a.csv")) == (422, "bad_request")
    assert code(script.get("/api/v1/runs/nothing")) == (404, "not_found")


def test_the_openapi_page_asks_no_other_host(script):
    links = re.findall(r"""(?:src|href)=["']([^"']+)""", script.get("/api/docs").text)
    assert len(links) == 3 and [script.get(link).status_code for link in links if link.startswith("/api/")] == [200] * 3
    assert "/v1/runs/{run}/abort" in script.get("/api/openapi.json").json()["paths"]


@pytest.mark.slow
def test_users_text_stays_text_in_pages_and_downloads(page, model):
    rows = "".join(json.dumps({"prompt": f"=1+{n}{MARKUP}", "response": f"@A{n}{MARKUP}"}) + "\n" for n in range(12))
    data = page.put(f"/api/v1/uploads/{MARKUP}.jsonl", content=rows).json()["path"]
    config = {"model_name_or_path": str(model), "dataset": data, "max_steps": 1, "val_size": 2, "plot_loss": False}
    config |= {"run_name": MARKUP, "sweep": {"default_system": [MARKUP, "plain"]}}
    with launching_here():
        sweep = page.post("/api/v1/sweeps", json=config).json()
        first = work(RunFolder(Path(sweep["trials"][0]["path"]))).current_record().id
        job = (
            work(folder(page.post(f"/api/v1/runs/{first}/evaluations", json={"max_new_tokens": 2}))).current_record().id
        )
        [path] = [
            one["path"] for one in page.get(f"/api/v1/sweeps/{sweep['id']}").json()["trials"] if one["number"] == 2
        ]
        second = work(RunFolder(Path(path))).current_record().id
    page.post("/tuneboard/runs/notes", json={"run": first, "base": "", "notes": f'"{MARKUP}'})
    for route, asked in (
        ("runs/table", {"version": None}),
        ("runs/watch", {"run": first, "cursor": [0, 0]}),
        ("runs/rows", {"run": first, "first": 1, "last": 1}),
        ("runs/compare", {"runs": [first, second]}),
        ("runs/compare", {"sweep": sweep["id"]}),
        ("runs/open", {"folder": MARKUP}),
        ("evaluate/answers", {"run": first, "job": job, "change": "", "page": 0}),
    ):
        answer = page.post(f"/tuneboard/{route}", json=asked).json()
        markup = str(
            {key: value for key, value in answer.items() if key not in ("typed", "runs", "log")}
        )  # set as text
        assert "&lt;img" in markup and "<img" not in markup, route
    sheet = page.get(f"/tuneboard/evaluate/download/{first}/{job}/csv").content.decode("utf-8-sig")
    cells = [cell for row in csv.reader(io.StringIO(sheet)) for cell in row if MARKUP in cell]
    assert any(cell.startswith("'@A") for cell in cells) and not any(cell.startswith(("=", "@")) for cell in cells)


def test_lists_of_columns_are_taken(script, model):
    path = script.put("/api/v1/uploads/crates.csv", content="box,size,colour,count\n1,big,red,2\n").json()["path"]
    columns = {"prompt": ["box", "size"], "response": ["colour", "count"]}
    report = script.post("/api/v1/checks", json={"model_name_or_path": str(model), "dataset": path, "columns": columns})
    text = make_tokenizer().decode(report.json()["samples"][0]["input_ids"])
    assert "user\nbox: 1\nsize: big<" in text and 'assistant\n{"colour": "red", "count": 2}<' in text
