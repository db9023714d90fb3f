"""The check job: run the data audit that every training run starts with, and keep its results for the Data tab."""

from functools import partial

from core.check.start import CheckFolder
from core.data.audit.report import full_report, overview, write_dropped
from core.files import write_json
from core.inference.teacher_description import describe_teacher
from core.launch.job import Job
from core.model.inputs import prepare_inputs
from core.model.source import fetch_config_and_tokenizer
from core.runs.lineage import takes_shared_system_prompt
from core.runs.seen import history_for_options
from core.runs.stored import stored_options
from core.runs.workspace import Workspace


def run(job: Job) -> None:
    check = CheckFolder(job.run.path)
    options = stored_options(job.run)
    source = fetch_config_and_tokenizer(options)
    job.phase("tokenizing")
    history = history_for_options(options, Workspace.of(job.run.read_record()))
    inputs = prepare_inputs(
        options,
        source,
        partial(job.phase, "tokenizing"),
        history=history,
        adopt_system_prompt=takes_shared_system_prompt(options),
        teacher=describe_teacher(options),
    )
    write_dropped(inputs.data, check.dropped_rows)
    write_json(check.full_report, full_report(inputs.data, inputs.audit, options))
    sets = [str(encoded.folder) for encoded in inputs.data.examples.sets]
    write_json(check.report, overview(inputs.data, inputs.audit, options) | {"sets": sets})
