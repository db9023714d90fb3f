"""`tuneboard doctor`: say each check as it ends, and then the remedies and the report."""

import json
from argparse import Namespace
from typing import Any

from rich.text import Text

from core.config.jobs import DOCTOR
from core.config.yaml_text import apply_overrides
from core.doctor.verdict import verdict_in_words
from core.locale import text
from core.problems import ExitCode
from core.runs.folder import RunFolder
from core.runs.record import RunRecord, State
from core.runs.workspace import Workspace
from core.scheduler.request import JobRequest
from core.scheduler.status import Status
from core.terminal.follow import StopSignals, follow
from core.terminal.jobs import run_job_command
from core.terminal.report import err, out, plain
from core.terminal.summaries import print_ending


def doctor(workspace: Workspace, args: Namespace) -> int:
    """Run the checks, and exit with 0 only if all hold. `--json` prints the summary: the record names the host."""
    if args.detach:
        return run_job_command(DOCTOR, workspace, args)
    request = JobRequest(DOCTOR, workspace, workspace.local_access(), apply_overrides({}, args.overrides))
    with StopSignals() as signals:
        job = request.start()
        if job.current_record().state == State.QUEUED:
            err.print(plain(Status.of(job).activity))
        record = follow(job, signals, echo=True, quiet=True)
    summary: dict[str, Any] = record.summary or {"ok": False, "checks": []}
    if args.json:
        print(json.dumps(summary, indent=2))
    if record.error or not args.json:
        print_ending(job, record)
    return record.exit_code or (ExitCode.OK if summary["ok"] else ExitCode.USER_FAULT)


def print_summary(job: RunFolder, record: RunRecord) -> None:
    summary = record.summary
    if not summary:
        out.print(text("doctor.unfinished"))
        return
    out.print(plain(f"\n{text('doctor.report_help')}\n\n```\n{summary['report']}\n```\n"))
    failures = [check for check in summary["checks"] if not check["ok"]]
    for check in failures:
        title = text(f"doctor.checks.{check['name']}.title")
        out.print(Text.assemble((title, "bold red"), ": ", plain(check["detail"]), "\n  ", check["remedy"]))
    if failures:
        out.print(plain(text("cli.see_log", path=job.path / "checks_log.txt")))
    out.print(Text(verdict_in_words(summary), "bold"))
