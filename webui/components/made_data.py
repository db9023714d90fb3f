"""Between the draft and `synthesize`: which data is offered a recipe, and the draft that trains on what was made."""

from dataclasses import replace
from typing import Any

from core.config.check import given_values
from core.config.draft import FILE_OPTIONS, Draft
from core.config.jobs import SYNTHESIZE
from core.config.stages import DPO, SFT
from core.data.preview import Preview
from core.data.sets.resolve import find_sets
from core.data.sets.validation_files import with_validation_files
from core.problems import Problem, UserError
from core.runs.record import State
from core.scheduler.request import JobRequest
from core.synthesize.seed_data import data_options
from core.synthesize.start import outline, stored_options
from webui.components.job_list import find_job
from webui.context import RUN_ENVIRONMENT, Context
from webui.downloads import output_problem
from webui.markup import collect_problems

# What the draft says of its data. Its `seed`, `teacher_model` and the like are about training.
_OF_THE_DRAFT = (
    "dataset", "eval_dataset", "val_size", "dataset_seed", "max_samples", "dataset_dir", "default_system",
    "multi_label", "stage", "data_formatter_template", *FILE_OPTIONS,
)  # fmt: skip
_SPLIT_OPTIONS = ("val_size", "dataset_seed", "multi_label")
_MOST_BYTES_TO_OFFER = 20 * 2**20  # An outline reads all the data, and the Train tab's preview would wait for it.
_last_offer: dict[int, tuple[Preview, str | None]] = {}  # The same preview comes again until the data changes.


def request_for(draft: Draft, context: Context, values: dict[str, Any]) -> JobRequest:
    """A synthesis of the draft's data."""
    of_data = {name: draft.values[name] for name in _OF_THE_DRAFT if name in draft.values}
    return JobRequest(SYNTHESIZE, context.workspace, context.access, of_data | values, environment=RUN_ENVIRONMENT)


def recipe_to_offer(draft: Draft, preview: Preview | None, context: Context) -> str | None:
    """`documents` or `answer`, for data that has few answers or none to learn from yet."""
    if not preview or draft.options.stage_spec.dataset_type.is_prompt_only:
        return None
    is_text = preview.shape and preview.shape.kind == "text"
    if not (is_text or preview.error or 2 * len(preview.sizes) < preview.rows):
        return None
    if not (last := _last_offer.get(id(preview))):
        last = preview, _recipe_for(draft, context)
        _last_offer.clear()
        _last_offer[id(preview)] = last
    return last[1]


def _recipe_for(draft: Draft, context: Context) -> str | None:
    with collect_problems():
        datasets = find_sets(draft.options, "dataset", context.access)
        size = sum(file.stat().st_size for dataset in datasets for file in dataset.files.values())
        if size <= _MOST_BYTES_TO_OFFER and not any(dataset.hub for dataset in datasets):
            recipe = outline(request_for(draft, context, {}))["recipe"]
            return recipe if recipe in ("documents", "answer") else None
    return None


def with_made_data(draft: Draft, job_id: object, context: Context) -> Draft:
    """The draft with a job's output as its data. The rows that the teacher was not shown still validate."""
    job = find_job(context, SYNTHESIZE, {"job": job_id})
    if not job or (record := job.read_record()).state != State.FINISHED or not record.summary:
        raise UserError(Problem("not_found", name=job_id))
    if problem := output_problem(record, context.access):
        raise UserError(problem)
    options = stored_options(job)
    given = given_values(options)
    recipe = record.summary["recipe"]
    values = dict.fromkeys(("eval_dataset", "max_samples")) | {name: given.get(name) for name in _SPLIT_OPTIONS}
    draft = draft.with_data(record.output_file)
    if recipe in ("answer", "expand"):
        with collect_problems():  # The job's own data may be gone by now.
            if validation := with_validation_files(data_options(options)).eval_dataset:
                values |= {name: given.get(name) for name in ("columns", "column_types", "dataset_dir")}
                values["eval_dataset"] = validation
    draft = draft.with_answers(values)
    stage = draft.options.stage_spec
    if recipe == "prefer":
        return draft if stage.dataset_type.has_rejected else draft.with_values({"stage": DPO.name})
    takes_answers = stage.dataset_type is SFT.dataset_type or (stage.dataset_type.has_classes and recipe != "documents")
    if takes_answers:
        return draft
    return replace(draft.with_values({"stage": SFT.name}), suggested={**draft.suggested, "stage": SFT.name})
