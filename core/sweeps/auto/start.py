"""Start auto: see the task, choose the models that may be tried, hold out the test rows, and make the sweep."""

import math
import time
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from core.config.access import Access
from core.config.auto_options import AutoOptions
from core.config.check import check_draft, validated
from core.config.compat.llamafactory import from_llamafactory
from core.config.declaration import AUTO, declared
from core.config.options import PLACEHOLDER, Options
from core.config.search import nearest_key
from core.config.stages import CLASSIFY, SFT
from core.config.sweep_space import BITS_PER_BYTE, needs_answers, sweep_metric
from core.data.answer_kinds import Kind
from core.data.columns.label_form import with_label_form
from core.data.columns.types import with_column_types
from core.data.held_out.prompts import Prompts
from core.data.held_out.stored import write_rows
from core.data.sets.resolve import locate
from core.data.task import Task, see_task
from core.hardware import Machine
from core.model.memory import ModelShape
from core.model.recommend import Candidate, decoders_for, stage_for, suitable
from core.model.source import read_model_config
from core.problems import Problem, UserError
from core.runs.pending import stand_in
from core.scheduler.request import JobRequest
from core.scheduler.review import startable_options
from core.sweeps.auto.rows import divide, limits_for
from core.sweeps.auto.setup import Contender, Setup
from core.sweeps.control import make_sweep, refuse_options_of_one_run
from core.sweeps.folder import SweepFolder
from core.sweeps.record import AutoState

_MODEL = "model_name_or_path"
_NOT_WITH_AUTO = ("sweep", "sweep_trials", "streaming")
_READING = ("dataset", "columns", "column_types", "multi_label", "label_separator")
_GENERATED_MEASURES = {
    Kind.LABELS: "eval_exact_match",
    Kind.MULTI_LABEL: "eval_micro_f1",
    Kind.JSON: "eval_field_f1",
    Kind.TOOL_CALLS: "eval_call_f1",
}
_SHORT_ANSWER_BYTES = 30  # Such answers are right or wrong.
_EMBEDDINGS_WORK = 0.1  # An embedding costs only the optimizer's step.
_PRIOR_OF_NAMED = 0.3  # The user's models may be of any kind, so their sizes say less.


def start_auto(request: JobRequest) -> SweepFolder:
    began = time.time()
    access = request.access
    auto, values, warnings = _read(request.values)
    given = [key for key in values if key != "dataset"]
    draft = locate(check_draft(values | {_MODEL: None}), access)
    task = see_task(draft, downloads=True)
    if not task:
        raise UserError(Problem("auto_needs_rows", "dataset", rows=0, fewest=1))
    values |= {"columns": draft.columns | task.columns} if task.columns else {}
    machine = Machine.this().limited_to(draft.gpu_ids)
    machine = replace(machine, gpu=None) if draft.use_cpu else machine

    names = auto.models or ([values.pop(_MODEL)] if _MODEL in values else [])
    if names:
        values["stage"] = values.get("stage") or _stage_for_all(names, task, values, access)
        contenders = _named(names, values, access)
    else:
        values["stage"] = values.get("stage") or stage_for(task)
        contenders = _recommended(task, machine, values)
    first = next(contender for contender in contenders if not contender.refusal)
    options = startable_options(values | first.values, access, asks_hub=False)
    refuse_options_of_one_run([options])
    options = options.model_copy(update={"eval_dataset": draft.eval_dataset})  # A test split must not validate.
    options = with_label_form(with_column_types(options))

    measure = _measure(task, options, len(contenders))
    generates_to_validate = needs_answers(measure, options)
    division = divide(
        options, auto, limits_for(task, 60 * auto.time_limit, bool(machine.gpu), options.stage_spec.generates), access
    )
    setup = Setup(
        seconds=60 * auto.time_limit,
        measure=measure,
        task=asdict(task),
        contenders=contenders,
        train_rows=division.train_rows,
        validation_rows=division.validation_rows,
        test_rows=len(division.test),
        has_own_validation=bool(division.values["eval_dataset"]),
        has_own_test=division.has_own_test,
        tries_all=bool(auto.models),
        given=given,
        on_gpu=bool(machine.gpu),
        generates=options.stage_spec.generates and task.kind != Kind.PLAIN_TEXT,
        generates_to_validate=generates_to_validate,
        answer_share=task.answer_bytes / max(task.prompt_bytes + task.answer_bytes, 1),
        turns=float(Prompts.of(row.example for row in division.test).counts.mean()),
    )
    settled = options.model_dump(mode="json", include={*_READING}, exclude_defaults=True)
    values = {key: value for key, value in (values | settled | division.values).items() if value is not None}
    state = AutoState(setup=setup.as_json(), spent=0, since=began, winner=None, test_job=None)
    fields = {"measure": measure, "count": 1, "prunes": False, "at_once": 1, "auto": state}

    def fill(sweep: SweepFolder) -> None:
        write_rows(sweep.test_rows, division.test)

    return make_sweep(request, values, options, warnings, fields, "auto", fill)


def _read(typed: Mapping[str, Any]) -> tuple[AutoOptions, dict[str, Any], list[Problem]]:
    """Auto's own options, and the values of the training options that are set."""
    own = declared(AutoOptions)
    for key in typed.keys() - own.keys() - declared(Options).keys():
        if nearest := nearest_key(key, own):
            raise UserError(Problem("unknown_key_near", key=key, nearest=nearest))
    auto = validated(AutoOptions, {key: value for key, value in typed.items() if key in own})
    values, warnings = from_llamafactory({key: value for key, value in typed.items() if key not in own})
    values = {key: value for key, value in values.items() if value is not None}
    options = validated(Options, {_MODEL: PLACEHOLDER} | values)
    for key in _NOT_WITH_AUTO:
        if getattr(options, key) != declared(Options)[key].default:
            raise UserError(Problem("not_with_auto", key, key=key))
    if auto.models and _MODEL in values:
        raise UserError(Problem("models_given_twice", "models"))
    return auto, values, warnings


def _stage_for_all(names: list[str], task: Task, values: dict[str, Any], access: Access) -> str:
    """The task's stage; or SFT, to write the labels, if none of the user's models can take a classifier's head."""
    stage = stage_for(task)
    if stage == CLASSIFY.name and all(_contender(name, values | {"stage": stage}, access).refusal for name in names):
        takes_sft = any(not _contender(name, values | {"stage": SFT.name}, access).refusal for name in names)
        return SFT.name if takes_sft else stage
    return stage


def _named(names: list[str], values: dict[str, Any], access: Access) -> list[Contender]:
    contenders = [_contender(name, values, access) for name in dict.fromkeys(names)]
    refusals = [contender.refusal for contender in contenders if contender.refusal]
    if len(refusals) == len(contenders):
        raise UserError(Problem.from_json(refusals[0]))
    return sorted(contenders, key=lambda contender: contender.work)


def _contender(name: str, values: dict[str, Any], access: Access) -> Contender:
    try:
        options = startable_options(values | {_MODEL: name}, access)
        config = read_model_config(stand_in(options))
    except UserError as error:
        return Contender({_MODEL: name}, 0, 1, 0, error.problems[0].as_json())
    shape = ModelShape.of(config)
    parameters, embeddings = (shape.parameters, shape.embeddings) if shape else (10**8, 0)
    is_classifier = options.stage_spec.dataset_type.has_classes
    active = max(parameters - embeddings, 1) if is_classifier else parameters
    contender = _of_candidate(Candidate(options.stage, name, parameters, active))
    return replace(contender, prior=_PRIOR_OF_NAMED * contender.prior)


def _recommended(task: Task, machine: Machine, values: dict[str, Any]) -> list[Contender]:
    stage = values["stage"]
    contenders = [_of_candidate(model) for model in suitable(task, machine, stage)]
    if stage == CLASSIFY.name and machine.gpu:
        contenders += [_of_candidate(model) for model in decoders_for(task, machine, stage)]
    if "quantization_bit" in values:
        contenders = [replace(contender, values={_MODEL: contender.model}) for contender in contenders]
    if all(contender.refusal for contender in contenders):  # The estimate may be wrong, and the trial will say so.
        contenders[0] = replace(contenders[0], refusal=None)
    return sorted(contenders, key=lambda contender: contender.work)


def _of_candidate(model: Candidate) -> Contender:
    active = model.active_parameters
    return Contender(
        values={key: value for key, value in model.values.items() if key != "stage"},
        parameters=model.parameters,
        work=active + _EMBEDDINGS_WORK * (model.parameters - active),
        prior=math.log2(active) - model.handicap,
        refusal=None if model.fits else Problem("model_too_large_here").as_json(),
    )


def _measure(task: Task, options: Options, models: int) -> str:
    """The task's own measure. A loss per token is not one, since tokenizers differ in how many tokens a text has."""
    stage = options.stage_spec
    if options.sweep_measure != AUTO:
        if options.sweep_measure in ("eval_loss", "eval_margin") and models > 1 and stage != CLASSIFY:
            raise UserError(Problem("measure_needs_one_model", "sweep_measure", measure=options.sweep_measure))
        return sweep_metric(options)
    if stage.dataset_type.has_rejected:
        return "eval_accuracy"
    if stage.metric != "loss" or stage.has_teacher:  # A teacher's students all have its tokenizer.
        return sweep_metric(options)
    if stage == SFT and task.kind in _GENERATED_MEASURES:
        return _GENERATED_MEASURES[task.kind]
    is_short = stage == SFT and task.kind == Kind.FREE_TEXT and task.answer_bytes <= _SHORT_ANSWER_BYTES
    return "eval_exact_match" if is_short else BITS_PER_BYTE
