from types import SimpleNamespace

from starlette.applications import Starlette
from starlette.testclient import TestClient

from core.check.start import start_check
from core.config.draft import Draft
from core.config.yaml_text import dump_config
from core.hardware import Machine
from core.problems import Problem
from tests.driving import ANYWHERE, launching_here, work
from tests.tiny import ROWS, write_jsonl
from webui.components.cures import Cures
from webui.context import Context
from webui.markup import render


def test_a_cure_is_refused_once_the_data_is_not_what_was_audited(workspace, config, tmp_path):
    client = TestClient(Starlette(routes=Cures(Context(workspace, ANYWHERE, Machine.this())).routes))
    source = dump_config(config)

    def audited(rows):
        write_jsonl(tmp_path / "boxes.jsonl", rows)
        return work(start_check(workspace, Draft(source).values, ANYWHERE)).path.name

    def press(check):
        request = {"user": None, "draft": {"source": source}, "check": check, "cure": 0}
        reply = client.post("/tuneboard/data/cures/apply", json=request).json()
        assert ("nothing was changed" in reply["slots"]["cured"]) != ("changes" in reply)
        return "changes" in reply

    with launching_here():
        earlier = audited([*ROWS[:9], ROWS[0]])
        present = audited([ROWS[0], *ROWS[:10]])  # The place of the copy now has another row.
        assert [press(earlier), press(present), press(present)] == [False, True, False]


def test_a_runs_warning_leads_to_the_audit_if_that_can_mend_it():
    warnings = [Problem(code, count=1, where="row 2").as_json() for code in ("duplicates", "unanswered")]
    markup = render("runs.warnings", SimpleNamespace(warnings=warnings, record=SimpleNamespace(kind="train")), None)
    assert (markup.count('class="tb-note'), markup.count('<button class="tb-link" data-action="mend">')) == (2, 1)
