"""Start an evaluation or an export: refuse what can be refused at once, make the job's folder, and launch."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from core.config.access import Access
from core.config.check import asked, ineffective
from core.config.job_options import EvaluateOptions, ExportOptions
from core.config.options import Options
from core.config.yaml_text import read_config
from core.data.preview import preview
from core.data.sets import DataSet, find_sets
from core.files import is_free
from core.problems import Problem, UserError
from core.runs.folder import Record, RunFolder, State, new_record
from core.runs.queue import CPU, advance, devices_wanted
from core.runs.start import create_job
from core.runs.subject import Subject
from core.runs.workspace import Workspace

NATIVE_GGUF_TYPES = ("f16", "q8_0")


def start_evaluation(workspace: Workspace, subject: Subject, options: EvaluateOptions, access: Access) -> RunFolder:
    if options.eval_dataset:
        sets = evaluation_sets(subject, options, access)
        options = options.model_copy(update={"eval_dataset": [dataset.entry for dataset in sets]})
        for dataset in sets:
            if error := preview(dataset, data_options(subject, options), rows=1).error:
                raise UserError(error)
    elif not subject.run or not subject.run.stored().get("data", {}).get("validation"):
        raise UserError(Problem("nothing_held_out", "eval_dataset", name=subject.name))
    options = options.model_copy(update={"checkpoint": subject.step})
    with _new_job(workspace, subject, "evaluate", access) as (job, record):
        create_job(job, asked(options), record | {"dataset": options.eval_dataset})
    advance(workspace)
    return job


def data_options(subject: Subject, options: EvaluateOptions) -> Options:
    """The run's way of reading and prompting, turned on an evaluation's data."""
    changes = {"dataset": options.eval_dataset, "eval_dataset": None, "max_samples": options.max_samples}
    given = {"default_system": options.default_system or subject.options.default_system}
    return subject.options.model_copy(update=changes | given | {"streaming": False, "long_examples": "truncate"})


def evaluation_sets(subject: Subject, options: EvaluateOptions, access: Access | None = None) -> list[DataSet]:
    sets = find_sets(subject.options.model_copy(update={"eval_dataset": options.eval_dataset}), "eval_dataset", access)
    return [replace(one, answers_optional=True, columns=options.columns or one.columns) for one in sets]


def start_export(workspace: Workspace, subject: Subject, options: ExportOptions, access: Access) -> RunFolder:
    target = access.target(options.export_dir, "export_dir")
    for job in jobs_of("export", subject.run) if subject.run else []:
        if job.record()["state"] == State.INTERRUPTED:  # Its launcher did not live to clear up.
            shutil.rmtree(job.stored()["staging"], ignore_errors=True)
    if not is_free(target, "export_dir"):
        raise UserError(Problem("folder_in_use", "export_dir", path=target))
    _check_export(subject, options)
    warnings = [warning.as_json() for warning in ineffective(options)]
    options = options.model_copy(update={"export_dir": target, "checkpoint": subject.step})
    with _new_job(workspace, subject, "export", access) as (job, record):
        # A folder that exists may be a mount point or someone's current folder, so it is filled, not replaced.
        staging = (target if target.exists() else target.parent) / f".tuneboard-partial-{record['id']}"
        record |= {"export_dir": str(target), "format": options.format, "staging": str(staging)}
        record |= {"family": subject.family, "stage": subject.options.stage}
        create_job(job, asked(options), record | {"warnings": record["warnings"] + warnings})
    advance(workspace)
    return job


def subject_of(job: RunFolder) -> Subject:
    record = job.stored()
    if record["of_run"]:
        return Subject.of_run(RunFolder(job.path.parent.parent), record["checkpoint"])
    return Subject.of_model(record["model"], read_config(job.config).get("trust_remote_code") == "true")


def jobs_of(kind: str, owner: RunFolder | Workspace) -> list[RunFolder]:
    """Newest first. The workspace owns those of models without a run."""
    return [job for job in reversed(RunFolder(owner.path).jobs()) if job.path.name.endswith(kind)]


def _check_export(subject: Subject, options: ExportOptions) -> None:
    trained = subject.options
    if options.format == "adapter" and not trained.trains_adapter:
        raise UserError(Problem("no_adapter", "format"))
    if options.format != "adapter" and trained.finetuning_type == "prompt":
        raise UserError(Problem("prompt_cannot_merge", "format"))
    if options.format != "adapter" and subject.quantized_by:
        raise UserError(Problem("quantized_cannot_merge", "format", method=subject.quantized_by))
    if options.format == "gguf" and (trained.stage == "rm" or subject.family != "decoder"):
        raise UserError(Problem("gguf_takes_decoders", "format"))
    beyond_lora = (
        trained.stage == "rm" or trained.finetuning_type == "prompt" or trained.use_dora or trained.additional_target
    )
    if options.format == "adapter" and options.lora_post_process_for_vllm and beyond_lora:
        raise UserError(Problem("vllm_takes_lora", "lora_post_process_for_vllm"))
    if options.format == "gguf" and options.gguf_type not in NATIVE_GGUF_TYPES and not shutil.which("llama-quantize"):
        raise UserError(Problem("no_quantizer", "gguf_type", type=options.gguf_type))
    if repository := options.export_hub_model_id:
        from huggingface_hub import get_token
        from huggingface_hub.errors import HFValidationError
        from huggingface_hub.utils import validate_repo_id

        try:
            validate_repo_id(repository)
        except HFValidationError:
            raise UserError(Problem("bad_repository", "export_hub_model_id", repository=repository)) from None
        if not get_token():
            raise UserError(Problem("no_token", "export_hub_model_id"))


@contextmanager
def _new_job(workspace: Workspace, subject: Subject, kind: str, access: Access) -> Iterator[tuple[RunFolder, Record]]:
    """The next folder among the subject's jobs, which stays free while this is held."""
    owner = subject.run or workspace
    wants = devices_wanted(subject.options.model_copy(update={"gpu_ids": None}), 1)
    # A CPU can be shared, so only a GPU is waited for. An export does without one rather than wait.
    placing: Record = {"wants": None if wants["among"] == [CPU] else wants | {"or_none": kind == "export"}}
    placing |= {"workspace": str(workspace.path), "stall_minutes": subject.options.stall_minutes}
    with owner.locked():
        numbers = (Path(path).name.partition("-")[0] for path in owner.path.glob("jobs/*"))
        name = f"{max((int(number) for number in numbers if number.isdecimal()), default=0) + 1:03}-{kind}"
        about = {"of_run": bool(subject.run), "checkpoint": subject.step, "model": subject.options.model_name_or_path}
        about["started_by"] = access.who
        warnings = {"warnings": [warning.as_json() for warning in subject.warnings]}
        yield RunFolder(owner.path / "jobs" / name), new_record(kind, name) | placing | about | warnings
