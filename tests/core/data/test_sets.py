"""Workbooks, columnar files, folders, registries and the Hub."""

import datetime
import hashlib
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import datasets
import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet

from core.problems import UserError
from tests.core.data.using import entries_of, pairs, source_of, words_of
from tests.driving import command, write_config
from tests.tiny import ROWS, write_jsonl

PAIRS = [(row["prompt"], row["response"]) for row in ROWS]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append([cell[0] if isinstance(cell, tuple) else cell for cell in row])
            for column, cell in enumerate(row, 1):
                if isinstance(cell, tuple):
                    sheet.cell(sheet.max_row, column).number_format = cell[1]
    book.save(path)
    return path


def test_a_workbooks_cells_are_text_as_shown(tmp_path):
    shown = {7: "7", 0.1 + 0.2: "0.3", (7, "000"): "007", (1.5, "0.00"): "1.50", (0.25, "0%"): "25%", True: "TRUE"}
    shown |= {(1234.5, "#,##0.00"): "1,234.50", datetime.date(2024, 2, 1): "2024-02-01", "a_x000D_\nb": "a\nb"}
    rows = [["Tickets of May"], [], [None, " Prompt", "RESPONSE"], *([None, "q", cell] for cell in (*shown, "#N/A"))]
    path = workbook(tmp_path / "a.xlsx", Data=rows)
    assert pairs(path) == [*(("q", words) for words in shown.values()), "a cell shows the error #N/A"]
    assert entries_of(path)[0].row.number == 4


def test_a_display_format_that_is_not_applied_is_pointed_out(tmp_path):
    source = source_of(workbook(tmp_path / "a.xlsx", Data=[["prompt", "response"], ["q", (12.5, "[DBNum1]General")]]))
    assert words_of(next(source.entries()).example) == ("q", "12.5")
    assert "cell B2 is read as 12.5" in source.warnings[0].cause


def test_a_sheet_is_chosen_only_where_that_is_clear(tmp_path):
    table = [["prompt", "response"], ["q", "a"]]
    one = source_of(workbook(tmp_path / "one.xlsx", Notes=[["Read me"]], Data=table))
    assert [words_of(entry.example) for entry in one.entries()] == [("q", "a")]
    assert [warning.code for warning in one.warnings] == ["one_sheet_read"]
    two = workbook(tmp_path / "two.xlsx", May=table, June=[table[0], ["q", "b"]])
    with pytest.raises(UserError, match="It has: May, June"):
        pairs(two)
    assert pairs(f"{two}:June") == [("q", "b")]


def test_parquet_both_forms_of_arrow_and_a_saved_dataset_give_the_same(tmp_path):
    table = pa.Table.from_pylist(ROWS)
    parquet.write_table(table, tmp_path / "a.parquet", row_group_size=7)
    for name, opener in (("file.arrow", pa.ipc.new_file), ("stream.arrow", pa.ipc.new_stream)):
        with opener(tmp_path / name, table.schema) as writer:
            writer.write_table(table)
    splits = {"train": datasets.Dataset.from_list(ROWS), "test": datasets.Dataset.from_list(ROWS[:1])}
    datasets.DatasetDict(splits).save_to_disk(tmp_path / "saved")
    for name in ("a.parquet", "file.arrow", "stream.arrow", "saved"):
        assert pairs(tmp_path / name) == PAIRS


def test_class_numbers_become_their_names_and_nan_is_blank(tmp_path):
    features = datasets.Features(
        {"prompt": datasets.Value("string"), "response": datasets.ClassLabel(names=["no", "yes"])}
    )
    datasets.Dataset.from_dict({"prompt": ["q", "q"], "response": [1, -1]}, features).to_parquet(tmp_path / "a.parquet")
    parquet.write_table(pa.table({"prompt": ["q", "q"], "response": [1.5, float("nan")]}), tmp_path / "b.parquet")
    assert pairs(tmp_path) == [("q", "yes"), "the answer is empty", ("q", "1.5"), "the answer is empty"]


def test_each_tool_call_keeps_just_its_own_arguments(tmp_path):
    def row(arguments):
        call = {"role": "assistant", "content": "", "tool_calls": [{"function": {"name": "f", "arguments": arguments}}]}
        return {"messages": [{"role": "user", "content": "q"}, call]}

    rows = [row({"city": "Oslo"}), row({"amount": 3})]
    parquet.write_table(pa.Table.from_pylist(rows), tmp_path / "a.parquet")
    for path in (tmp_path / "a.parquet", write_jsonl(tmp_path / "a.jsonl", rows)):
        calls = [entry.example.messages[1]["tool_calls"][0]["function"]["arguments"] for entry in entries_of(path)]
        assert calls == [{"city": "Oslo"}, {"amount": 3}]


def test_a_folder_gives_its_data_files_and_names_those_it_leaves_out(tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "more" / "b.csv").write_text("question,answer\nq,a\n")
    for name in ("a-train.jsonl", "a-test.jsonl", ".hidden.jsonl"):
        write_jsonl(tmp_path / name, ROWS[:2])
    (tmp_path / "notes.txt").write_text("Not data.")
    source = source_of(tmp_path)
    assert [words_of(entry.example) for entry in source.entries()] == [*PAIRS[:2], ("q", "a")]
    assert "(notes.txt)" in source.warnings[0].cause
    assert [*source.dataset.held_out["test"].files] == ["a-test.jsonl"]


def test_a_registered_name_brings_its_columns_and_tags_and_a_path_wins_over_it(tmp_path):
    write_jsonl(tmp_path / "a.jsonl", [{"talk": [{"who": "me", "said": "q"}, {"who": "it", "said": "a"}]}])
    write_jsonl(tmp_path / "b.jsonl", [{"body": "words", "url": "u"}])
    tags = {"role_tag": "who", "content_tag": "said", "user_tag": "me", "assistant_tag": "it"}
    registry = {
        "talks": {"file_name": "a.jsonl", "formatting": "sharegpt", "columns": {"messages": "talk"}, "tags": tags},
        "texts": {"file_name": "b.jsonl", "columns": {"prompt": "body"}},
        "odd": {"script_url": "x"},
    }
    (tmp_path / "dataset_info.json").write_text(json.dumps(registry))
    assert (pairs("talks", dataset_dir=tmp_path), pairs("texts", dataset_dir=tmp_path)) == ([("q", "a")], [("words",)])
    for name, words in (("talk", "Did you mean talks"), ("odd", "file_name or an hf_hub_url")):
        with pytest.raises(UserError, match=words):
            pairs(name, dataset_dir=tmp_path)
    (tmp_path / "talks").mkdir()
    write_jsonl(tmp_path / "talks" / "c.jsonl", ROWS[:1])
    assert pairs("talks", dataset_dir=tmp_path) == PAIRS[:1]


COMMIT = "a" * 40
CARD = """---
configs:
- {config_name: big, default: true, data_files: [{split: train, path: big.jsonl}]}
- {config_name: small, data_files: [{split: train, path: big.jsonl}, {split: test, path: small.jsonl}]}
---
"""
FILES = {"README.md": CARD} | {
    f"{name}.jsonl": "\n".join(map(json.dumps, ROWS[:n])) for name, n in (("big", 30), ("small", 7))
}


class Hub(BaseHTTPRequestHandler):
    """As much of the Hub as `datasets` asks for, with one set: owner/boxes."""

    def answer(self):
        path = unquote(urlsplit(self.path).path)
        asked = unquote(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode())
        listing = [
            {"type": "file", "path": name, "size": len(content), "oid": COMMIT} for name, content in FILES.items()
        ]
        status, error, body = 200, "", json.dumps({"id": "owner/boxes", "sha": COMMIT, "siblings": []})
        if "owner/boxes" not in path:
            status, error = 404, "RepoNotFound"
        elif "/resolve/" in path:
            body = FILES.get(path.rpartition("/")[2], "")
            status, error = (200, "") if body else (404, "EntryNotFound")
        elif "/tree/" in path or "/paths-info/" in path:
            body = json.dumps([entry for entry in listing if "/tree/" in path or entry["path"] in asked])
        self.send_response(status)
        headers = {"X-Error-Code": error, "X-Repo-Commit": COMMIT, "ETag": hashlib.sha1(body.encode()).hexdigest()}
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body.encode())

    do_GET = do_HEAD = do_POST = answer

    def log_message(self, *_):
        pass


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        (["dataset=owner/boxes#20,owner/boxes:small@test"], 27),
        (["dataset=owner/boxes", "streaming=true", "max_steps=1"], 30),
        (["dataset=owner/boxes:small@dev"], "owner/name:subset@split"),
        (["dataset=owner/absent"], "was not found"),
    ],
)
@pytest.mark.slow
def test_a_hub_id_with_subset_and_split(config, workspace, tmp_path, overrides, expected):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(tmp_path / "hf")}
        ended = command("check", write_config(tmp_path / "c.yaml", config), *overrides, "--json", env=os.environ | hub)
        server.shutdown()
    if isinstance(expected, int):
        assert ended.returncode == 0, ended.stderr
        assert json.loads(ended.stdout)["examples"] == expected
    else:
        assert ended.returncode == 1 and expected in ended.stderr, ended.stderr
