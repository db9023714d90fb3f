import json
import signal
import subprocess
from argparse import Namespace

import pytest

from core.runs.checkpoints import complete_checkpoints
from core.runs.folder import RunFolder
from core.terminal.jobs import config_from_arguments
from tests.driving import TUNEBOARD, command, curve, until, write_config
from tuneboard import main


@pytest.fixture
def config_file(config, workspace, tmp_path):
    return write_config(tmp_path / "config.yaml", config)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["train", "{config}", "epochs=1"], "no option epochs"),
        (["train", "{config}", "--detach", "num_train_epochs=0"], "above 0"),
        (["train", "{config}", "dataset=absent.csv"], "no file or folder at"),
        (["train", "{config}", "columns.prompt=text"], "Its columns are: prompt, response"),
        (["train", "{config}", "output_dir={config}/x"], "is a file"),
        (["train", "{config}", "fast"], "key=value"),
        (["train", "absent.yaml"], "no config file"),
        (["resume", "nothing"], "no run nothing"),
        (["export", "nothing"], "--to"),
        (["trian"], "invalid choice"),
        (["--host", "0.0.0.0"], "needs a login"),
        (["ui", "--port", "70000"], "Port 70000"),
    ],
)
def test_a_users_fault_exits_with_1_and_its_cause(config_file, workspace, capsys, words, said):
    assert main([word.format(config=config_file) for word in words]) == 1
    printed = capsys.readouterr().err
    assert said in printed and len(printed.splitlines()) == 2
    assert workspace.records() == []


def test_check_reports_the_data_as_the_model_will_see_it(config_file, capsys):
    assert main(["check", str(config_file), "max_samples=30", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["rows"], report["examples"], report["dropped"], len(report["samples"])) == (30, 30, [], 20)
    assert 0 < report["trained_tokens"] < report["tokens"]
    assert report["samples"][0]["labels"][0] == -100


def test_a_bundled_config_needs_no_checkout(model, workspace, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["check", "example:support_tickets", f"model_name_or_path={model}", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["rows"] == 96


@pytest.mark.slow
def test_train_abort_resume_and_export_beside_a_folder_named_core(config_file, tmp_path):
    (tmp_path / "core").mkdir()
    (tmp_path / "core" / "__init__.py").write_text("raise SystemExit('shadowed')")

    def run(*words):
        ended = command(*words, cwd=tmp_path)
        assert ended.returncode == 0, ended.stderr
        return ended.stdout

    run("train", "config.yaml", "dataset=boxes.jsonl", "max_steps=120", "output_dir=[b]out", "--detach")
    folder = RunFolder(tmp_path / "[b]out")
    until(lambda: curve(folder))
    run("abort", "[b]out", "--wait")
    assert [(listed["name"], listed["state"]) for listed in json.loads(run("runs", "--json"))] == [
        ("[b]out", "aborted")
    ]
    assert "Finished 120 steps" in run("resume", "./[b]out")
    assert run("runs").splitlines()[1].split()[:3] == ["[b]out", "finished", "120/120"]
    assert "logits differ" in run("export", "[b]out/checkpoint-120", "--to", "merged")
    assert (tmp_path / "merged" / "model.safetensors").exists()
    assert command("resume", folder.path).returncode == command("abort", folder.path).returncode == 1


@pytest.mark.parametrize(("number", "exit_code"), [(signal.SIGINT, 0), (signal.SIGTERM, 143)])
@pytest.mark.slow
def test_a_signal_to_the_command_saves_and_stops_the_run(config_file, tmp_path, number, exit_code):
    run = RunFolder(tmp_path / "out")
    process = subprocess.Popen([TUNEBOARD, "train", config_file, "max_steps=9999", f"output_dir={run.path}"])
    until(lambda: curve(run))
    process.send_signal(number)
    assert (process.wait(60), run.current_record().state) == (exit_code, "aborted")
    assert complete_checkpoints(run)[-1].step >= curve(run)[-1][0]


@pytest.mark.slow
def test_a_fault_found_by_the_worker_reaches_the_terminal(config_file):
    ended = command("train", config_file, "cutoff_len=4")
    assert ended.returncode == 1
    assert "Raise cutoff_len to" in ended.stderr and "Traceback" not in ended.stderr


def test_a_data_file_in_the_place_of_the_config_is_the_dataset(model, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a, b.csv").write_text("prompt,response\nBox?,red\nBall?,blue\n")
    assert main(["check", "a, b.csv", f"model_name_or_path={model}", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["examples"] == 2


@pytest.mark.parametrize(
    ("name", "content", "is_data"),
    [
        ("questions.txt", "Why?\nNote: which dataset: ours?\n", True),
        ("rows.json", ' [{"dataset": "ours"}]', True),
        ("run.txt", "# Ours\ndataset: ours\n", False),
        ("run.json", '{"dataset": "ours"}', False),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_text_or_json_file_is_data_unless_it_sets_options(workspace, tmp_path, name, content, is_data, encoding):
    (file := tmp_path / name).write_text(content, encoding=encoding)
    values, _ = config_from_arguments(workspace, Namespace(config=str(file), overrides=[]))
    assert values == {"dataset": [str(file)] if is_data else "ours"}
