"""The check job: run the data audit that every training run starts with, and keep its results for the Data tab."""

from functools import partial

from core.check.cures import write_cures
from core.check.report import audit_with_source, report_of
from core.check.start import CheckFolder
from core.data.audit.report import overview, write_dropped
from core.files import write_json
from core.launch.job import Job
from core.model.source import fetch_config_and_tokenizer
from core.runs.stored import stored_options
from core.runs.workspace import Workspace


def run(job: Job) -> None:
    check = CheckFolder(job.run.path)
    options = stored_options(job.run)
    source = fetch_config_and_tokenizer(options)
    job.phase("tokenizing")
    plan = audit_with_source(options, source, partial(job.phase, "tokenizing"), Workspace.of(job.run.read_record()))
    write_dropped(plan.data, check.dropped_rows)
    write_json(check.full_report, report_of(plan))
    sets = [str(encoded.folder) for encoded in plan.data.examples.sets]
    write_json(check.report, overview(plan.data, plan.audit, options) | write_cures(check, plan) | {"sets": sets})
