"""Print problems, runs and results. Users' text is never read as markup or as terminal codes."""

import re
import shlex
from pathlib import PurePath
from typing import Any

from rich.console import Console
from rich.filesize import decimal
from rich.table import Column, Table
from rich.text import Text

from core.files import bytes_in
from core.guidance.advice import Advice
from core.locale import text
from core.problems import choices_of
from core.runs import log
from core.runs.folder import RunFolder
from core.runs.measure import measure_of
from core.runs.record import RunRecord, State
from core.runs.workspace import Workspace
from core.scheduler.places import places
from core.scheduler.status import Status

out = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
err = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)

_LABELS_AT_EACH_END = 10


def plain(words: object) -> str:
    """The text with its control characters replaced, so that it cannot act on the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", str(words))


def say(key: str, **values: object) -> None:
    """Print the locale's text `cli.<key>`."""
    out.print(plain(text(f"cli.{key}", **values)))


def folding_table(*headings: str) -> Table:
    """A table without borders, whose long cells wrap instead of being cut."""
    columns = (Column(heading, overflow="fold") for heading in headings)
    return Table(*columns, box=None, pad_edge=False)


def print_error(problem: dict[str, Any]) -> None:
    _print_problem(problem, Text(text("cli.error"), "bold red"))


def print_warning(problem: dict[str, Any]) -> None:
    _print_problem(problem, Text(text("cli.warning"), "bold yellow"))


def _print_problem(problem: dict[str, Any], label: Text) -> None:
    field = problem["field"]
    where = f" [{field}]" if field and field not in problem["cause"] else ""
    err.print(Text.assemble(label, where, ": ", plain(problem["cause"]), "\n  ", plain(problem["remedy"])))
    for choice in choices_of(problem):
        err.print(Text.assemble("    ", (plain(shlex.join(choice.overrides)), "bold"), "  ", plain(choice.label)))
        if choice.sample:
            err.print(Text(f"      {plain(' '.join(choice.sample.split()))}", "dim"))


def print_advice(run: RunFolder, advice: Advice) -> None:
    """What the run's curves show, and the command that acts on it."""
    _print_problem(advice.problem.as_json(), Text(text("cli.advice"), "bold yellow"))
    if advice.action:
        command = f"tuneboard advice {shlex.quote(str(run.path))} --take"
        err.print(Text.assemble("    ", (plain(command), "bold"), "  ", text(f"advice.actions.{advice.action}")))


def print_runs(records: list[RunRecord]) -> None:
    columns = ("name", "state", "steps", "validation", "model", "user", "disk")
    table = folding_table(*(text(f"runs.columns.{column}") for column in columns))
    for record in records:
        status = Status(record, log.latest(RunFolder(record.path).trainer_log))
        measure = measure_of(record)
        steps = f"{status.step}/{status.total_steps}" if status.total_steps else ""
        cells = (
            record.name,
            record.state,
            steps,
            f"{measure} {measure.name.localized()}" if measure else "",
            PurePath(record.model).name,
            record.started_by,
            decimal(bytes_in(record.path)),
        )
        table.add_row(*(Text(plain(cell)) for cell in cells))
    Console(width=None if out.is_terminal else 500).print(table)
    _print_waits([record for record in records if record.state == State.QUEUED])
    for record in records:
        for found in (record, *(job.read_record() for job in RunFolder(record.path).jobs())):
            if found.damage:
                print_warning(found.damage)


def _print_waits(queued: list[RunRecord]) -> None:
    """Each queued job's place, and what it waits for."""
    known = places(Workspace.of(queued[0])) if queued and queued[0].workspace else None
    for record in sorted(queued, key=lambda record: record.place):
        say("waits", name=record.name, activity=Status(record, {}, known).activity)


def _print_labels(labels: dict[str, Any], report: dict[str, Any]) -> None:
    """A classifier's labels with their rows. Of many, the commonest and the rarest."""
    counts = labels["counts"]
    say("checked_multi_label" if labels["multi_label"] else "checked_labels", **report, count=len(counts))
    for place, row in enumerate(counts):
        if min(place, len(counts) - 1 - place) < _LABELS_AT_EACH_END:
            say("label_line", **row)
        elif place == _LABELS_AT_EACH_END:
            say("more_labels", count=len(counts) - 2 * _LABELS_AT_EACH_END)


def print_audit(report: dict[str, Any]) -> None:
    for file in report["files"]:
        columns = ", ".join(f"{role}={column}" for role, column in file["columns"].items())
        name = file["file"] if file["option"] == "dataset" else f"{file['file']} ({text('data.validation_file')})"
        shape = text(f"data.shapes.{file['shape']}")
        if platform := file.get("platform"):
            shape = text("data.from_platform", shape=shape, platform=platform)
        say("file", file=name, shape=shape, columns=columns)
        if file["unused"]:
            say("unused", columns=", ".join(file["unused"]))
    for key in ("prompt_layout", "answer_layout"):
        for layout in dict.fromkeys(file[key] for file in report["files"] if key in file):
            say(key)
            for line in layout.splitlines():
                say("layout_line", line=line)
    if labels := report.get("labels"):
        _print_labels(labels, report)
    else:
        say("checked", **report)
    if report["lengths"]:
        say("lengths", cutoff=report["cutoff_len"], **report["lengths"])
    for finding in report["findings"]:
        print_warning(finding)
