import shutil
from pathlib import Path

from core.runs.folder import RunFolder
from tests.driving import launching_here, work


def test_a_file_goes_up_and_comes_down_within_the_path_rules_and_the_login(script, context, taught, tmp_path):
    run = RunFolder(shutil.copytree(taught.path, context.workspace.runs_dir / "predicting"))
    run.update(id="predicting", name="predicting")
    file = script.put("/api/v1/uploads/new.tsv", content=b"id\tmessage\n01\tBox 3 is for SKY\n").json()["path"]
    (outside := tmp_path / "secret.csv").write_text("prompt\nhello\n")

    def start(**values):
        with launching_here():
            return script.post("/api/v1/runs/predicting/predictions", json=values).json()

    for values in ({"file": str(outside)}, {"file": file, "output_file": str(tmp_path / "out.csv")}):
        assert start(**values)["problems"][0]["code"] == "path_outside"
    assert start()["problems"][0]["field"] == "file"
    job, again = start(file=file), start(file=file)
    assert (again["id"], job["output_file"]) == (job["id"], str(context.workspace.path / "exports/new-predicted.tsv"))

    link = f"/api/v1/runs/predicting/jobs/{job['id']}"
    work(*run.jobs(), lambda _: True)
    assert script.get(f"{link}/download").status_code == 404
    with launching_here():
        assert script.post(f"{link}/resume").status_code == 202
    work(*run.jobs())
    download = script.get(f"{link}/download")
    assert download.text.startswith("id\tmessage\tprediction\tconfidence\n01\tBox 3 is for SKY\tblue\t")
    assert "new-predicted.tsv" in download.headers["content-disposition"]

    output = Path(job["output_file"])
    output.write_text("another file")
    assert script.get(f"{link}/download").json()["problems"][0]["code"] == "predict_output_gone"
    output.unlink()
    output.symlink_to(outside)
    assert script.get(f"{link}/download").json()["problems"][0]["code"] == "export_out_of_reach"
    del script.headers["authorization"]
    for path in (f"{link}/download", f"/tuneboard/predict/download/predicting/{job['id']}"):
        assert script.get(path).status_code in (303, 401)
