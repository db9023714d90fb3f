"""`run.json` is typed, and keeps what it does not know."""

import json
import os
import re
from pathlib import Path

import pytest

from core.config.jobs import TRAIN
from core.problems import Problem
from core.runs.folder import RunFolder
from core.runs.record import RunRecord, State
from core.scheduler.status import Status

LATER = {
    "format_version": 1,
    "id": "0123456789ab",
    "kind": "kind_of_a_later_release",
    "name": os.fsdecode(b"caf\xe9"),
    "state": "aborted",
    "stage": "stage_of_a_later_release",
    "labels": ["a", {"b": None}],
    "copy": 1,
    "wants": {"count": 1, "among": ["0"], "memory_gib": 8},
    "meeting": ["node", 20_001],
    "warnings": [],
}


@pytest.fixture
def later(tmp_path):
    (tmp_path / "run.json").write_text(json.dumps(LATER))
    return RunFolder(tmp_path)


def test_a_write_keeps_unknown_keys_at_every_level_and_adds_no_defaults(later):
    later.update(notes="kept")
    assert json.loads(later.record_file.read_text()) == LATER | {"notes": "kept"}
    warning = Problem("run_unfinished", step=3)
    later.warn(warning, warning)
    assert later.current_record().as_json() == LATER | {"notes": "kept", "warnings": [warning.as_json()]}


def test_a_kind_or_a_stage_of_a_later_release_still_shows(later):
    status = Status.of(later)
    assert (status.activity, status.record.stage_spec.charts, status.record.job_kind.resume) == (
        "Aborted",
        ("loss",),
        None,
    )


def test_a_misspelt_field_or_a_wrong_type_is_refused():
    record = RunRecord.new(TRAIN, "mine")
    assert record.updated(state="running").state is State.RUNNING
    with pytest.raises(TypeError, match="staet"):
        record.updated(staet="running")
    with pytest.raises(ValueError, match="progress"):
        record.updated(progress={"done": 1})


def test_the_docs_name_every_field():
    docs = " ".join(file.read_text() for file in (Path(__file__).parents[3] / "docs").glob("*.md"))
    assert RunRecord.model_fields.keys() - set(re.findall(r"`(\w+)`", docs)) == set()
