"""Run a synthesis in this process, against a stand-in teacher."""

import json
import zlib
from pathlib import Path

from core.config.jobs import SYNTHESIZE
from core.data.held_out.trainable import trainable_rows
from core.scheduler import control
from core.scheduler.request import JobRequest
from core.scheduler.review import startable_options
from tests.driving import ANYWHERE, launching_here, work
from tests.mock_endpoint import MODEL

LABELS = ("billing", "delivery", "login")


def tickets(count, start=0):
    """The first label has half of them, and the last a sixth."""
    labels = [LABELS[(number % 6 > 2) + (number % 6 > 4)] for number in range(start, start + count)]
    return [
        {"id": f"{number:03}", "text": f"My {label} went wrong with order {number}, please look", "category": label}
        for number, label in enumerate(labels, start)
    ]


def wanted(call):
    """The schemas of the members that a request asks for."""
    return call.body.get("response_format", {}).get("json_schema", {}).get("schema", {}).get("properties", {})


def fresh(call):
    """A text that no other request gets."""
    return f"Something new about case {zlib.crc32(json.dumps(call.body).encode())}"


def obliging(call):
    """A valid reply. A label is the one that the prompt names."""
    members = wanted(call)
    if "label" in members:
        choices = members["label"]["enum"]
        return {"label": next((label for label in choices if label in call.prompt), choices[0])}
    return {name: f"{fresh(call)} {name}" for name in members} or fresh(call)


def request_for(workspace, server, dataset, **values):
    teacher = {"teacher_model": MODEL, "teacher_url": server.url} if server else {}
    return JobRequest(SYNTHESIZE, workspace, ANYWHERE, {"dataset": str(dataset), **teacher, **values})


def synthesize(workspace, server, dataset, stop_when=None, **values):
    with launching_here():
        return work(request_for(workspace, server, dataset, **values).start(), stop_when)


def resume(job, workspace, **values):
    with launching_here():
        control.resume(job, workspace, ANYWHERE, values=values)
    return work(job)


def rows_of(job):
    record = job.current_record()
    assert record.state == "finished", record.error
    return [json.loads(line) for line in Path(record.output_file).read_text().splitlines()]


def made_rows(job):
    return [row for row in rows_of(job) if row.get("model_made")]


def as_trained(model, dataset, **values):
    """How a run with no other option reads and splits a file."""
    config = {"model_name_or_path": str(model), "dataset": str(dataset), **values}
    split = trainable_rows(startable_options(config, ANYWHERE))
    assert not split.unusable
    return split


def error_code(job):
    return (job.current_record().error or {}).get("code")
