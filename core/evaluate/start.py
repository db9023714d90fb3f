"""Start an evaluation, after refusing what can be refused without loading a model."""

from dataclasses import replace

import xxhash

from core.config.job_options import EvaluateOptions
from core.config.options import Options
from core.data import file_settings
from core.data.preview import preview
from core.data.sets.dataset import DataSet
from core.data.sets.resolve import find_entries
from core.evaluate.against import against_ref, check_against, locate_against
from core.evaluate.answer_column import known_answers, with_answer_column
from core.evaluate.judge.start import with_judge_located
from core.files import require_writable
from core.problems import Problem, UserError
from core.runs.folder import RunFolder
from core.runs.lineage import check_consulted_code
from core.runs.model_ref import ModelRef
from core.scheduler.jobs import queue_job
from core.scheduler.request import JobRequest


def start_evaluation(request: JobRequest) -> RunFolder:
    options: EvaluateOptions = request.options()
    model_ref = request.model_ref
    assert model_ref
    require_writable(model_ref.run.path if model_ref.run else request.workspace.path)
    if model_ref.run and "reward_file" in (withheld := model_ref.run.read_record().withheld):
        raise UserError(Problem("code_withheld", run=model_ref.name, keys=", ".join(withheld)))  # Its rewards are code.
    check_consulted_code(model_ref.options, request.access)
    sets = evaluation_sets(model_ref, options) if options.eval_dataset else []
    if sets:
        for dataset in sets:
            if error := preview(dataset, data_options(model_ref, options), rows=1).error:
                raise UserError(error)
    elif not _has_validation_rows(model_ref):
        raise UserError(Problem("nothing_held_out", "eval_dataset", name=model_ref.name))
    options, warnings = with_judge_located(request, options)
    if options.against:
        located = locate_against(options.against, request.workspace, request.access)
        warnings += check_against(model_ref, against_ref(located, options.trust_remote_code, request.access))
        options = options.model_copy(update={"against": located})
    return queue_job(request, options, warnings, dataset=options.eval_dataset, fingerprints={"files": _stamp(sets)})


def _stamp(sets: list[DataSet]) -> str:
    """A hash that changes when one of the sets' files is edited, added or removed. No file is read for it."""
    files = (file for dataset in sets for file in (*dataset.files.values(), dataset.registry) if file)
    stamps = [(str(file), (stat := file.stat()).st_size, stat.st_mtime_ns, stat.st_ctime_ns) for file in files]
    return xxhash.xxh3_64_hexdigest(ascii(stamps).encode())


def data_options(model_ref: ModelRef, options: EvaluateOptions) -> Options:
    """The run's options for reading and prompting, applied to an evaluation's data."""
    changes = {
        "dataset": options.eval_dataset,
        "eval_dataset": None,
        "max_samples": options.max_samples,
        "default_system": options.default_system or model_ref.options.default_system,
        "streaming": False,
        **file_settings.for_evaluation(model_ref.options, options),
    }
    return model_ref.options.model_copy(update=changes)


def evaluation_sets(model_ref: ModelRef, options: EvaluateOptions, reads_hub: bool = False) -> list[DataSet]:
    """`named_sets`, each with the column of its answers found. For one on the Hub, that takes a download."""
    reading = data_options(model_ref, options)
    known = known_answers(model_ref.run)
    return [
        with_answer_column(dataset, reading, known) if reads_hub or not dataset.hub else dataset
        for dataset in named_sets(model_ref, options)
    ]


def named_sets(model_ref: ModelRef, options: EvaluateOptions) -> list[DataSet]:
    """The sets that `options.eval_dataset` names. They may lack answers, and may name their columns otherwise."""
    sets = find_entries(
        options.eval_dataset or [],
        "eval_dataset",
        model_ref.options.dataset_dir,
        None,
        model_ref.options.file_splits | options.file_splits,
        bool(options.sheet),
    )
    return [replace(dataset, answers_optional=True, columns=options.columns or dataset.columns) for dataset in sets]


def _has_validation_rows(model_ref: ModelRef) -> bool:
    run = model_ref.run
    if not run:
        return False
    if run.test_rows.exists():
        return True
    if counts := run.read_record().data:
        return bool(counts["validation"])
    return run.held_out.exists()  # A rebuilt record has no counts.
