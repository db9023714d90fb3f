"""Outline, start or resume a synthesis, after refusing what can be refused without asking a teacher."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import xxhash

from core.config.check import no_effect_warnings, validated
from core.config.compat.llamafactory import from_llamafactory
from core.config.declaration import declared
from core.config.moves import Moves, named_paths
from core.config.options import OPTIONS, PLACEHOLDER
from core.config.paths import PathKind
from core.config.synthesize_options import SynthesizeOptions
from core.config.yaml_text import read_config
from core.data.sets.resolve import DATA_OPTIONS, all_sets, locate
from core.files import digest
from core.mend.editor import newer_version_warnings
from core.predict.start import is_published
from core.predict.target import FIELD
from core.problems import Problem, UserError
from core.runs.folder import RunFolder
from core.runs.record import RunRecord
from core.scheduler.control import requeue
from core.scheduler.jobs import live_twin, queue_job
from core.scheduler.request import JobRequest
from core.synthesize.output import check_output, suggest_output
from core.synthesize.plan import Plan
from core.synthesize.seed_data import data_options
from core.synthesize.teachers import model_refs


def outline(request: JobRequest) -> dict[str, Any]:
    """The recipe, its instruction and the estimate of tokens. The request need not name a teacher yet."""
    teacher = {"teacher_model": PLACEHOLDER, "teacher_url": None}
    return Plan.of(_located(replace(request, values={**request.values, **teacher}))).outline()


def start_synthesis(request: JobRequest) -> RunFolder:
    options = _located(request)
    refs = {role: ref.located(request.workspace, request.access) for role, ref in model_refs(options).items()}
    options = options.model_copy(update={f"{role}_model": ref.model for role, ref in refs.items()})
    fingerprints = {"input": fingerprint(options)}
    if twin := live_twin(request, options, fingerprints=fingerprints):  # It has taken the output's name.
        return twin
    writes = not (options.preview or options.dry_run)
    if writes and options.output_file:
        check_output(options.output_file, request.workspace)
    plan = Plan.of(options)
    estimate = plan.outline()
    output_file = options.output_file or suggest_output(plan.recipe.data.name, request.workspace)
    resolved = options.model_copy(update={"recipe": plan.recipe.name})
    warnings = [*no_effect_warnings(resolved), *plan.recipe.data.warnings]
    warnings += newer_version_warnings(request.workspace, data_options(options), request.access)
    wants = None if options.dry_run else next(filter(None, (ref.wants() for ref in refs.values())), None)
    fields = {"dataset": options.dataset, "model": options.teacher_model, FIELD: str(output_file) if writes else ""}
    return queue_job(
        request, options, warnings, fingerprints=fingerprints, data={"estimate": estimate}, wants=wants, **fields
    )


def resume_synthesis(job: RunFolder, request: JobRequest) -> None:
    """Queue the job again. The request may raise the cap, which the record keeps, since a config never changes."""
    record = job.read_record()
    changed = {**(record.data or {}).get("changed", {}), **request.values}
    options = stored_options(job, changed)
    for key, path in named_paths(options, PathKind.DATA, PathKind.FOLDER, PathKind.MODEL):
        request.access.path(path, key)
    for ref in model_refs(options).values():
        ref.located(request.workspace, request.access)
    if not is_published(record):
        require_same_input(record, options)
        if record.output_file:
            check_output(request.access.target(record.output_file, FIELD), request.workspace, job)
    requeue(job, request, data={**(record.data or {}), "changed": changed})


def stored_options(job: RunFolder, changed: Mapping[str, Any] | None = None) -> SynthesizeOptions:
    """The job's options, with its files where they are now, and with what a resume has changed."""
    record = job.read_record()
    values = Moves(record.moved).values(read_config(job.config), SynthesizeOptions)
    return validated(SynthesizeOptions, values | dict(changed or (record.data or {}).get("changed", {})))


def fingerprint(options: SynthesizeOptions) -> str:
    """A hash of the content of the files that the job reads."""
    datasets = [part for dataset in all_sets(data_options(options)) for part in (dataset, *dataset.held_out.values())]
    digests = [(name, digest(file)) for dataset in datasets for name, file in dataset.files.items()]
    return xxhash.xxh3_64_hexdigest(ascii(digests).encode())


def require_same_input(record: RunRecord, options: SynthesizeOptions) -> None:
    if fingerprint(options) != record.fingerprints.get("input"):
        raise UserError(Problem("synthesize_input_changed", "dataset", name=Path(options.dataset[0]).name))


def _located(request: JobRequest) -> SynthesizeOptions:
    """The request's options, with every path absolute and within the asker's reach."""
    options = request.access.locate(validated(SynthesizeOptions, _own_values(request.values)))
    located = locate(data_options(options), request.access)
    keys = [key for key in (*DATA_OPTIONS, "dataset_dir") if getattr(located, key)]
    return options.model_copy(update={key: getattr(located, key) for key in keys})


def _own_values(values: Mapping[str, Any]) -> dict[str, Any]:
    """The values without those of a training config that are not about its data."""
    own = declared(SynthesizeOptions)
    given = {key: value for key, value in values.items() if key in own}
    if "model_name_or_path" in values:
        values = from_llamafactory({key: value for key, value in values.items() if key in OPTIONS or key not in own})[0]
    if values.get("data_formatter_template"):
        raise UserError(Problem("synthesize_row_template", "data_formatter_template"))
    return {key: value for key, value in values.items() if key in own or key not in OPTIONS} | given
