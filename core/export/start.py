"""Start an export, after refusing what can be refused without loading a model; and clear up after one."""

import secrets
import shutil
from pathlib import Path

from core.config.check import no_effect_warnings
from core.config.job_options import ExportOptions
from core.config.jobs import EXPORT
from core.export.formats import default_format, format_problem, missing_onnx_package
from core.export.target import check_target
from core.problems import Problem, UserError
from core.runs.folder import RunFolder
from core.runs.model_ref import ModelRef
from core.runs.record import State
from core.scheduler.jobs import live_twin, queue_job
from core.scheduler.request import JobRequest

NATIVE_GGUF_TYPES = ("f16", "q8_0")  # The others need llama-quantize.
_STAGING_PREFIX = ".tuneboard-partial-"


def start_export(request: JobRequest) -> RunFolder:
    options: ExportOptions = request.options()
    model_ref = request.model_ref
    assert model_ref and model_ref.run
    if model_ref.is_classifier and "format" not in options.model_fields_set:
        options = options.model_copy(update={"format": default_format(model_ref)})
    remove_left_staging(model_ref.run)
    target = options.export_dir
    try:
        check_target(target, request.workspace)
    except UserError:
        if twin := live_twin(request, options):  # The same request has taken the folder.
            return twin
        raise
    _check_format(model_ref, options)
    if options.export_hub_model_id:
        _check_hub(options.export_hub_model_id)
    # A folder that exists may be a mount point or someone's current folder, so it is filled, not replaced.
    staging_parent = target if target.exists() else target.parent
    staging = staging_parent / f"{_STAGING_PREFIX}{secrets.token_hex(6)}"
    return queue_job(
        request,
        options,
        no_effect_warnings(options),
        export_dir=str(target),
        format=options.format,
        staging=str(staging),
        family=model_ref.family.name,
        stage=model_ref.options.stage,
    )


def remove_staging(job: RunFolder) -> None:
    """Remove the hidden folder in which an export is written until it has been verified."""
    record = job.read_record()
    staging = Path(record.staging)
    may_be_the_originals = record.has_moved and not staging.is_relative_to(record.workspace)
    if staging.name.startswith(_STAGING_PREFIX) and not may_be_the_originals:
        shutil.rmtree(staging, ignore_errors=True)


def remove_left_staging(run: RunFolder) -> None:
    """Clear up after the run's exports whose launchers did not live to do so."""
    for job in run.jobs_of(EXPORT):
        if job.current_record().state == State.INTERRUPTED:
            remove_staging(job)


def _check_format(model_ref: ModelRef, options: ExportOptions) -> None:
    """Refuse a format that does not suit the run, or that this machine cannot write."""
    if problem := format_problem(model_ref, options.format):
        raise UserError(problem)
    takes_vllm_form = model_ref.options.is_plain_lora and not model_ref.is_classifier
    if options.format == "adapter" and options.lora_post_process_for_vllm and not takes_vllm_form:
        code = "classifier_not_for_vllm" if model_ref.is_classifier else "vllm_takes_lora"
        raise UserError(Problem(code, "lora_post_process_for_vllm"))
    if options.format == "onnx" and (problem := missing_onnx_package()):
        raise UserError(problem)
    if options.format == "gguf" and options.gguf_type not in NATIVE_GGUF_TYPES and not shutil.which("llama-quantize"):
        raise UserError(Problem("no_quantizer", "gguf_type", type=options.gguf_type))


def _check_hub(repository: str) -> None:
    from huggingface_hub import get_token
    from huggingface_hub.errors import HFValidationError
    from huggingface_hub.utils import validate_repo_id

    try:
        validate_repo_id(repository)
    except HFValidationError:
        raise UserError(Problem("bad_repository", "export_hub_model_id", repository=repository)) from None
    if not get_token():
        raise UserError(Problem("no_token", "export_hub_model_id"))
