"""What is decided while the data is read still holds in the commands, the APIs, Evaluate and exports."""

import io
import json
import zipfile

import pytest
from gguf import GGUFReader
from PIL import Image
from transformers import AutoTokenizer

import tuneboard
from core.check.start import start_check
from core.evaluate.predictions import Predictions
from core.inference.generation import Completion
from core.inference.local_generator import LocalGenerator
from tests.driving import ANYWHERE, evaluate_here, export_here, finished, launching_here, train_here, work
from tests.tiny import ROWS, make_seeing, write_jsonl

SYSTEM = 'Name the "colour".'
QUESTION = [{"role": "user", "content": "Box 77?"}]


@pytest.fixture
def prompts(monkeypatch):
    """The text of every prompt that a model is given."""
    given = []

    def note(self, prompts, request):
        for index, prompt in enumerate(prompts):
            given.append(self.encoder.tokenizer.decode(prompt.input_ids))
            yield Completion(index, "red", [], "eos", prompt.length)

    monkeypatch.setattr(LocalGenerator, "_generate", note)
    return given


def trained_text(model, report):
    return [AutoTokenizer.from_pretrained(model).decode(sample["input_ids"]) for sample in report["samples"]]


def test_a_shared_system_prompt_reaches_chat_evaluate_and_exports(workspace, config, tmp_path, prompts, monkeypatch):
    data = write_jsonl(tmp_path / "rows.jsonl", [row | {"system": SYSTEM} for row in ROWS[:4]])
    run = train_here(workspace, config | {"dataset": str(data), "max_steps": 1})
    expected = f"<|im_start|>system\n{SYSTEM}<|im_end|>\n<|im_start|>user\nBox 77?<|im_end|>\n<|im_start|>assistant\n"

    monkeypatch.setattr("sys.stdin", io.StringIO("Box 77?\n"))
    assert tuneboard.main(["chat", str(run.path)]) == 0
    other = write_jsonl(tmp_path / "other.jsonl", [{"prompt": "Box 77?", "response": "red"}])
    finished(evaluate_here(workspace, run, eval_dataset=str(other)))
    assert prompts == [expected] * 3  # in the chat, for the base, and for the tuned model

    monkeypatch.undo()
    finished(export_here(run, tmp_path / "adapter", format="adapter"))
    finished(export_here(run, tmp_path / "gguf", format="gguf"))
    tokenizer = AutoTokenizer.from_pretrained(tmp_path / "adapter")
    [file] = (tmp_path / "gguf").glob("*.gguf")
    for template in (None, GGUFReader(file).fields["tokenizer.chat_template"].contents()):
        settings = {"chat_template": template, "add_generation_prompt": True, "tokenize": False}
        assert tokenizer.apply_chat_template(QUESTION, **settings) == expected


def test_lists_of_columns_go_through_the_python_api_to_evaluate(workspace, config, tmp_path, prompts):
    (tmp_path / "a.csv").write_text("box,size,colour,count\n1,big,red,2\n")
    (tmp_path / "b.csv").write_text("crate,size,colour,count\n2,small,blue,3\n")
    columns = {"prompt": ["box", "size"], "response": ("colour", "count")}
    run = tuneboard.train(config, dataset=tmp_path / "a.csv", columns=columns, max_steps=1)
    values = {"eval_dataset": str(tmp_path / "b.csv"), "columns": columns | {"prompt": ["size", "crate"]}}
    job = evaluate_here(workspace, workspace.find(str(run.path)), **json.loads(json.dumps(values)))
    finished(job)
    [row] = Predictions(job).read()
    assert (row["prompt"], row["reference"]) == ("box: 2\nsize: small", '{"colour": "blue", "count": 3}')


def test_a_long_answer_about_an_image_is_left_out_and_not_cut(tmp_path):
    Image.new("RGB", (16, 16)).save(tmp_path / "a.png")
    rows = [{"image": "a.png", "prompt": f"Box {n}?", "response": "red" + " and blue" * n} for n in (0, 1, 200)]
    values = {"model_name_or_path": make_seeing(tmp_path / "model"), "dataset": write_jsonl(tmp_path / "a.jsonl", rows)}
    whole = tuneboard.check(**values)
    length = len(whole["samples"][2]["input_ids"])
    assert (whole["examples"], whole["truncated"]) == (3, 0)
    assert tuneboard.check(**values, cutoff_len=length - 1)["examples"] == 3  # Only a line break follows the EOS token.
    [dropped] = tuneboard.check(**values, cutoff_len=length - 2)["dropped"]
    assert dropped["row"] == 3 and str(length) in dropped["reason"]


def test_a_zipped_chatgpt_export_is_its_conversations(model, tmp_path):
    def node(role, text, parent):
        message = {"author": {"role": role}, "content": {"content_type": "text", "parts": [text]}}
        return {"parent": parent, "message": message}

    mapping = {"q": node("user", "Box 1?", None), "old": node("assistant", "Blue", "q")}
    mapping["new"] = node("assistant", "Red", "q")
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        archive.writestr("conversations.json", json.dumps([{"mapping": mapping, "current_node": "new"}]))
        archive.writestr("chat.html", "<html></html>")
        archive.writestr("user.json", '{"email": "ann@example.com"}')
        archive.writestr("message_feedback.json", "[]")
        archive.writestr("file-abc-test.csv", "prompt,response\na,b\n")
    report = tuneboard.check(model_name_or_path=model, dataset=tmp_path / "export.zip")
    assert trained_text(model, report) == ["<|im_start|>user\nBox 1?<|im_end|>\n<|im_start|>assistant\nRed<|im_end|>\n"]
    assert report["validation"] == 0


def test_the_data_tab_splits_a_run_that_builds_on_another_as_its_start_does(workspace, config, tmp_path):
    config |= {"max_steps": 1, "val_size": 5, "eval_samples": 0}
    parent = train_here(workspace, config)
    config |= {"model_name_or_path": str(parent.path), "val_size": 20}
    with launching_here():
        check = start_check(workspace, config, ANYWHERE)
        work(check)
    shown = json.loads(check.full_report.read_bytes())["validation"]
    assert shown == train_here(workspace, config).read_record().data["validation"] == 5
