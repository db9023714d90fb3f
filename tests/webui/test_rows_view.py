"""The Rows view's routes, and how the draft follows the edits, called as the page's scripts call them."""

import html
import re
from itertools import count

import pytest

from core.check.start import find_check
from core.data.version_file import version_number
from core.packs.contents import contents_of
from core.packs.unpack import open_pack
from core.packs.write import write_pack
from core.runs.provenance import provenance_of
from core.runs.workspace import Workspace
from core.scheduler import control
from tests.core.data.tables import workbook
from tests.core.mend.editing import examples_of, pairs_of
from tests.driving import ANYWHERE, launching_here, work
from tests.webui.tabs import HOSTILE, Tab
from webui.tabs.runs import _render_run

KINDS = ("billing", "shipping", "accounts")
_uploads = count()


class Rows(Tab):
    def shown(self, **query):
        """The ids of a page's rows, by their numbers."""
        self.slots = self.ask("data/rows", **query)["slots"]
        found = re.findall(r'data-row="(.*?)".*?<th title=".*?">(\d+)<', self.slots["table"], re.DOTALL)
        return {int(number): row for row, number in found}

    def form(self, row):
        markup = self.ask("data/rows/form", row=row)["form"]
        return {
            html.unescape(name): seen for name, seen in re.findall(r'data-field="(.*?)".*?data-seen="(\w+)"', markup)
        }

    def save(self, row, seen=None, **values):
        seen = seen or self.form(row)
        fields = {name: {"seen": seen[name], "value": value} for name, value in values.items()}
        return self.ask("data/rows/edit", action="save", row=row, fields=fields)


@pytest.fixture
def tab(page, model):
    tab = Rows(page, f"model_name_or_path: {model}\nuse_cpu: true\nplot_loss: false\nmax_steps: 1\n")
    lines = [f"Ticket n{number}x,{KINDS[number % 3]}" for number in range(120)]
    lines += ["No answer,", "One, too many,billing", f"Upload u{next(_uploads)}x,billing"]
    tab.drop("tickets.csv", "\n".join(["prompt,response", *lines]).encode())
    return tab


def test_rows_are_paged_searched_and_filtered_with_their_edits(tab):
    rows = tab.shown()
    assert ([*rows], [*tab.shown(page=9)]) == ([*range(2, 52)], [*range(102, 125)])
    assert [*tab.shown(search="N7X ticket")] == [9]
    assert [*tab.shown(search="123")] == [123]
    assert [*tab.shown(filter="dropped")] == [122, 123]
    assert "more cells" in tab.slots["table"]

    tab.save(rows[2], prompt=HOSTILE, response=["refunds"])
    tab.ask("data/rows/edit", action="leave_out", row=rows[3])
    tab.save(None, prompt="A new one", response=["refunds"])
    tab.save(tab.shown(search="too many")[123])
    assert [*tab.shown(filter="changed")] == [2, 3, 123, 125]
    assert "<img" not in "".join(tab.slots.values())
    assert ([*tab.shown(filter="left_out")], [*tab.shown(filter="dropped")]) == ([3], [122])
    assert ([*tab.shown(search="n0x")], [*tab.shown(search="onerror")]) == ([], [2])
    assert [*tab.shown(label="refunds")] == [2, 125]
    assert all(words in tab.slots["filters"] for words in ("refunds (2)", "shipping (39)", "billing (41)"))
    assert [*tab.shown(selection={"places": [["tickets.csv", 5], ["other.csv", 6]]})] == [5]

    reply = tab.ask("data/rows/edit", action="leave_out_all", label="accounts")
    assert len(tab.shown(filter="left_out")) == 41
    tab.ask("data/rows/edit", action="undo", change=re.search(r'data-change="(\d+)"', reply["done"])[1])
    assert [*tab.shown(filter="left_out")] == [3]


def test_a_cell_that_another_has_changed_is_not_overwritten_unseen(tab):
    row = tab.shown()[2]
    seen = tab.form(row)
    tab.save(row, prompt="Theirs")
    assert "done" in tab.save(row, seen, response=["shipping"])
    refused = tab.save(row, seen, prompt="Ours")
    assert "Theirs" in refused["problems"]
    tab.save(row, refused["seen"], prompt="Ours")
    tab.edit("latest")
    assert [turn["content"] for turn in examples_of(tab.config["dataset"])[0].messages] == ["Ours", "shipping"]


def test_the_draft_follows_the_edits_unless_a_version_was_chosen(tab):
    original = tab.config["dataset"]
    rows = tab.shown()
    tab.ask("data/rows/edit", action="leave_out", row=rows[2])
    assert tab.ask("data/open", check="") == {"isOutdated": True}
    assert tab.ask("train/preview")["isBehind"]
    tab.edit("latest")
    first = tab.config["dataset"]
    assert "tickets: Version 1." in tab.ask("train/preview")["slots"]["task"]
    download = tab.client.get("/tuneboard/data/versions/{}/{}".format(*tab.ask("data/rows/download")["download"]))
    assert download.text.splitlines()[1] == "Ticket n1x,shipping"
    assert tab.client.get("/tuneboard/data/versions/uploads/1").status_code == 404

    tab.ask("data/rows/edit", action="leave_out", row=rows[3])
    for number, entry, left_out in ((0, original, []), (1, first, [2])):
        tab.edit("version", dataset=0, number=number)
        tab.edit("latest")
        assert (tab.config["dataset"], [*tab.shown(filter="left_out")]) == (entry, left_out)
        assert "Use the latest" in tab.ask("train/preview")["slots"]["task"]
    tab.edit("version", dataset=0, number=None)
    tab.edit("latest")
    assert tab.config["dataset"].endswith("tickets.v2.jsonl")
    tab.edit("entry", name="dataset", entry=first)
    tab.edit("latest")
    assert tab.config["dataset"] == first


def test_start_trains_on_the_edits_and_a_pack_takes_the_version_along(tab, context, tmp_path):
    tab.ask("data/rows/edit", action="leave_out_all", filter="dropped")
    with launching_here():
        run = context.run(tab.ask("train/start")["run"])
        work(run)
    record = run.read_record()
    assert (record.state, record.data["rows"], record.name[:8]) == ("finished", 121, "tickets-")
    assert [(file.name, file.version) for file in provenance_of(run).files] == [("tickets.v1.jsonl", 1)]
    write_pack(contents_of(run, context.access, with_data=True), tmp_path / "run.zip")
    opened = open_pack(Workspace(tmp_path / "there"), tmp_path / "run.zip", ANYWHERE)
    [entry] = opened.read_record().dataset
    assert (entry.startswith(str(tmp_path)), version_number(entry)) == (True, 1)
    assert pairs_of(entry) == pairs_of(record.dataset)


def test_rows_that_only_the_audit_drops_have_their_reason_until_they_are_mended(tab, context):
    row = tab.shown()[2]
    tab.save(row, prompt="word " * 200)
    tab.edit("yaml", source=tab.kept["draft"]["source"] + "cutoff_len: 64\nlong_examples: drop\n")
    tab.edit("latest")
    with launching_here():
        check = tab.ask("data/rows/audit")["check"]
        work(find_check(context.workspace, check))
    assert [*tab.shown(filter="dropped", check=check)] == [2, 122, 123]
    tab.save(row, prompt="Short")
    assert [*tab.shown(filter="dropped", check=check)] == [122, 123]


def test_another_sheet_is_read_when_it_is_asked_for_and_each_keeps_its_edits(tab, tmp_path):
    sheets = {name: [["prompt", "response"], ["a", name], ["b", name]] for name in ("May", "June")}
    tab.drop("book.xlsx", workbook(tmp_path / "book.xlsx", **sheets).read_bytes())
    tab.edit("entry", name="sheet", entry="May")
    tab.ask("data/rows/edit", action="leave_out", row=tab.shown()[2])
    tab.edit("latest")
    for sheet, expected in (("June", [("a", "June"), ("b", "June")]), ("May", [("b", "May")])):
        tab.edit("entry", name="sheet", entry=sheet)
        tab.edit("latest")
        assert pairs_of(tab.config["dataset"], sheet=sheet) == expected


def test_a_file_that_is_uploaded_again_is_offered_the_edits_that_find_their_rows(tab):
    assert "earlier upload" not in tab.drop("again.csv", b"prompt,response\na,1\nb,2\nc,3\n")["task"]
    rows = tab.shown()
    tab.ask("data/rows/edit", action="leave_out", row=rows[2])
    tab.save(rows[3], prompt="bee")
    tab.save(rows[4], prompt="sea")
    assert "earlier upload" in tab.drop("again.csv", b"prompt,response\nc,33\nb,2\na,1\n")["task"]
    assert "2 of 3" in tab.ask("data/rows/edit", action="take_over")["done"]
    tab.edit("latest")
    assert pairs_of(tab.config["dataset"]) == [("c", "33"), ("bee", "2")]


def test_edits_and_versions_are_deleted_once_no_run_needs_them(tab, context):
    original = tab.config["dataset"]
    tab.save(None, prompt="Only in a version", response=["billing"])
    tab.edit("latest")
    with launching_here():
        run = work(context.run(tab.ask("train/start")["run"]))
    assert "tickets: Version 1. 1 added" in _render_run(run, context.workspace)["slots"]["head"]
    assert run.read_record().name in tab.ask("data/rows/edit", action="delete")["problems"]
    assert version_number(tab.config["dataset"]) == 1
    control.delete(run, context.workspace)
    tab.edit("original", dataset=0, entry=tab.ask("data/rows/edit", action="delete")["original"])
    assert (tab.config["dataset"], tab.shown(filter="changed")) == (original, {})
    files = [file for file in context.workspace.path.rglob("*") if file.is_file()]
    assert not [file for file in files if b"Only in a version" in file.read_bytes()]
