"""Start or resume a prediction, after refusing what can be refused without loading a model; and clear up after one."""

from contextlib import suppress
from pathlib import Path

from core.config.check import validated
from core.config.job_options import PredictOptions
from core.config.yaml_text import read_config
from core.data.formats.workbook import WORKBOOK_FORMATS
from core.data.read import format_of
from core.files import digest, require_writable
from core.predict.input_file import OPTION
from core.predict.prompts import Prompts
from core.predict.target import FIELD, check_target, draft_of, own_format
from core.problems import Problem, UserError
from core.runs.folder import RunFolder
from core.runs.model_ref import ModelRef
from core.runs.record import RunRecord
from core.scheduler.control import requeue
from core.scheduler.jobs import live_twin, queue_job
from core.scheduler.request import JobRequest


def start_prediction(request: JobRequest) -> RunFolder:
    options: PredictOptions = request.options()
    model_ref = request.model_ref
    assert model_ref and model_ref.run
    require_answers(model_ref)
    require_writable(model_ref.run.path)
    fingerprints = {"file": digest(options.file)}
    if twin := live_twin(request, options, fingerprints=fingerprints):
        return twin
    check_target(options.output_file, options.file, request.workspace)
    prompts = Prompts(model_ref, options)
    warnings = [*prompts.columns.warnings, *prompts.file.warnings, *_conversion_warnings(prompts, options)]
    next(iter(prompts), None)  # A column of formulas without values refuses the file.
    paths = {"dataset": [str(options.file)], "output_file": str(options.output_file)}
    return queue_job(request, options, warnings, fingerprints=fingerprints, **paths)


def require_answers(model_ref: ModelRef) -> None:
    """Refuse a run that has no answer to give to a row."""
    options = model_ref.options
    stage = options.stage_spec
    if stage.is_reward_model:
        raise UserError(Problem("scorer_cannot_talk", run=model_ref.name))
    if stage.dataset_type.is_plain_text or (options.data_formatter_template and not options.response_template):
        raise UserError(Problem("predict_plain_text", run=model_ref.name))


def resume_prediction(job: RunFolder, request: JobRequest) -> None:
    record = job.read_record()
    options = stored_options(job)
    request.access.path(options.file, OPTION)
    request.access.target(options.output_file, FIELD)
    ModelRef.of_run(job.owner(), record.checkpoint, request.access)
    if not is_published(record):
        require_same_file(record, options.file)
        try:
            check_target(options.output_file, options.file, request.workspace, job)
        except UserError as error:
            if error.problems[0].code == "predict_output_exists":
                raise UserError(Problem("predict_output_appeared", FIELD, path=options.output_file)) from None
            raise
    requeue(job, request)


def remove_draft(job: RunFolder) -> None:
    if (record := job.read_record()).output_file:
        with suppress(OSError):
            draft_of(record, Path(record.output_file)).unlink()


def stored_options(job: RunFolder) -> PredictOptions:
    """The job's options, with its files where they are now."""
    record = job.read_record()
    options = validated(PredictOptions, read_config(job.config))
    if not (record.dataset and record.output_file):  # The record was rebuilt.
        return options
    return options.model_copy(update={OPTION: Path(record.dataset[0]), FIELD: Path(record.output_file)})


def require_same_file(record: RunRecord, file: Path) -> None:
    if not file.is_file():
        raise UserError(Problem("file_missing", OPTION, path=file))
    if digest(file) != record.fingerprints.get("file"):
        raise UserError(Problem("predict_file_changed", OPTION, path=file))


def is_published(record: RunRecord) -> bool:
    """Whether the output is there, just as this job wrote it."""
    output = Path(record.output_file)
    return "output" in record.fingerprints and output.is_file() and digest(output) == record.fingerprints["output"]


def _conversion_warnings(prompts: Prompts, options: PredictOptions) -> list[Problem]:
    """A warning if a workbook goes in and out, and cannot be kept as it is."""
    own = format_of(prompts.file.data_file.path)
    suffix = options.output_file.suffix.lower()
    is_workbook_to_workbook = own in WORKBOOK_FORMATS and suffix == ".xlsx"
    if is_workbook_to_workbook and (own in (".xls", ".ods") or own_format(options.file) != suffix):
        return [Problem("predict_workbook_converted", FIELD, file=prompts.file.name)]
    return []
