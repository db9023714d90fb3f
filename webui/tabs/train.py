"""The Train tab: model, data, method and Start, with a preview of the data and the YAML beside them.

The browser keeps the draft (`static/draft.js`), and each route here derives one part of the tab from it.
Start calls `_start_run`, which makes a `JobRequest` of the config. Next: `core/scheduler/start.py`.
"""

from dataclasses import asdict
from typing import Any

from core.config.auto_options import DEFAULT_TIME_LIMIT
from core.config.draft import Draft
from core.config.families import family_of
from core.config.jobs import AUTO_SWEEP, SWEEP, TRAIN
from core.config.options import OPTIONS, Options
from core.config.stages import STAGES
from core.config.sweep_space import space_of, trial_count
from core.config.tuners import TUNERS
from core.config.yaml_text import parse_config
from core.data.preview import PREVIEW_ROWS
from core.guidance.outlook import DataSize, outlook
from core.locale import text
from core.model.forecast import known_config
from core.model.hubs import is_config_cached
from core.model.layer_sizes import TextConfig
from core.model.search import may_be_local
from core.runs.uploads import hold_uploads
from core.scheduler.request import JobRequest
from webui.components.columns import pickers
from webui.components.draft import Editing, draft_route, first_draft, located, unmended_failure
from webui.components.form import grouped_options, notes_by_field
from webui.components.made_data import recipe_to_offer
from webui.components.model_search import model_search_route
from webui.components.panels import Payload, json_route, live_panel
from webui.components.plan import duration_in_words, shown_defaults
from webui.components.reading import read_data
from webui.components.task import auto_values, located_data, offer_for, task_in
from webui.components.versions import versions_in_use, with_earlier_uploads, with_latest_data
from webui.context import RUN_ENVIRONMENT, Context, current_user
from webui.markup import collect_problems, render, render_problems

_MAIN = {name for name, option in OPTIONS.items() if option.metadata.group == "main"}
# These have a second box, outside their closed groups.
_AT_HAND = ("num_train_epochs", "learning_rate", "lora_rank", "quantization_bit", "run_name")
# Without a GPU or Slurm, these show only if they are set or searched for: the config may be for another machine.
_FOR_A_GPU = ("device_map", "gpu_memory_fraction", "cuda_graphs", "use_cpu", "gpu_ids")
# Auto's, in minutes, and whether each is the default.
_TIME_LIMITS = {limit: limit == DEFAULT_TIME_LIMIT for limit in (5, 10, 20, 60, 180, 480)}


class TrainTab:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.routes = [
            json_route("train/open", self._open),
            draft_route("train/edit", self._edit),
            draft_route("train/preview", self._preview),
            draft_route("train/estimate", self._estimate),
            draft_route("train/start", self._start_run),
            model_search_route(context),
        ]
        choices = {"stages": STAGES, "tuners": TUNERS, "at_hand": _AT_HAND, "time_limits": _TIME_LIMITS}
        groups = grouped_options(Options)
        live_panel("train", render("train.skeleton", OPTIONS, groups, choices, context.upload_bytes))

    def _open(self, _: Payload) -> dict[str, Any]:
        """Whose draft the browser is to take up, and the one to begin with if that user has none."""
        return {"user": current_user.get(), "draft": asdict(first_draft(self._context))}

    def _edit(self, draft: Draft, payload: Payload) -> dict[str, Any]:
        """Apply the page's edits, and show the result in the form. Only an edit of the data reads it."""
        editing = Editing(self._context, draft, payload["failedRun"])
        for edit in payload["edits"]:
            editing.apply(edit)
        draft = editing.draft
        hold_uploads(self._context.workspace, draft.source, self._context.access.who)
        last_kind = payload["edits"][-1]["kind"]
        hidden = _hidden(draft.options)

        # Beneath the YAML go the faults that have no box; and all of them, unless the user is typing in a box.
        has_box = OPTIONS.keys() - hidden if last_kind == "entry" else _MAIN
        errors = [problem for problem in draft.problems if problem.field not in has_box]
        warnings = [warning for warning in draft.warnings if warning.field not in has_box]
        yaml_note = render_problems([*editing.problems, *errors]) + render_problems(warnings, "warning")

        at_fault = [problem.field for problem in draft.problems]
        if failure := unmended_failure(draft, editing.failed_run, self._context):
            at_fault.append(failure["field"])
        form = {
            "hidden": hidden,
            "searchOnly": [] if self._context.machine.devices or draft.options.slurm else _FOR_A_GPU,
            "notes": notes_by_field(draft.problems, draft.warnings),
            "opened": _groups_of(at_fault) if last_kind in ("open", "load", "clone", "back") else [],
        }
        view = {"entries": draft.entries, "form": form, "start": _start_label(draft), "hasData": draft.has_data}
        return {"kept": editing.as_json(), "view": view | {"slots": {"yaml-note": yaml_note, "refusal": ""}}}

    def _preview(self, draft: Draft, payload: Payload) -> dict[str, Any]:
        """The data's first example, with any question about it and the pickers that answer it."""
        data, problems = read_data(draft, self._context.access)
        options = draft.options
        # A question about anything but the columns has its own buttons.
        about_columns = any(not problem.choices or problem.code.startswith("shape_") for problem in problems)
        needs_pickers = about_columns if problems else bool(options.columns)
        asked = [*problems, *(data.warnings if data else [])]
        failure = unmended_failure(draft, payload["failedRun"], self._context)
        is_asked_anew = failure and any(problem.code == failure["code"] for problem in asked)
        task = task_in(draft, self._context)
        offer = offer_for(draft, task, self._context) if task else {}
        is_fitted = draft.is_suggested("stage") and draft.is_suggested("model_name_or_path") and not offer
        in_use = versions_in_use(draft, self._context)
        task_note = render("train.task", task, offer, options if is_fitted else None, STAGES)
        slots = {
            "task": task_note + render("versions.notes", in_use, with_earlier_uploads(draft, self._context)),
            "question": render("reading.questions", problems, "warning" if data else None),
            "mapping": render("reading.pickers", pickers(data, draft, compact=True) if needs_pickers else [], "train"),
            "verdict": render("train.verdict", data, PREVIEW_ROWS, options, draft.has_data, task),
            "cloned-failure": render("train.failure", None if is_asked_anew else failure),
        }
        if recipe := recipe_to_offer(draft, data, self._context):  # In place of asking which column has the answers
            slots["question"] = render("make.offer", recipe)
            slots["mapping"] = slots["mapping"] if data and len(data.columns) > 1 else ""
        return {"slots": slots, "isBehind": not all(used.is_named for used in in_use)}

    def _estimate(self, draft: Draft, _: Payload) -> dict[str, Any]:
        """The plan, and which options suit the model. A route of its own: it may ask the Hub."""
        context = self._context
        plan = None
        config: dict[str, Any] = {}
        is_readable = False
        with collect_problems():
            options = located(draft.options, context)
            if options.teacher_model and _is_mistyped_path(options.teacher_model, options, context):
                options = options.model_copy(update={"teacher_model": None})
            if not _is_mistyped_path(options.model_name_or_path, options, context):
                config = known_config(options)
                data = read_data(draft, context.access).preview
                size = DataSize()
                if data and not data.error and not draft.problems:
                    is_readable = True
                    task = task_in(draft, context)
                    is_plain_text = data.shape is not None and data.shape.kind == "text"
                    size = DataSize(task.rows if task and task.is_counted else None, data.sizes, is_plain_text, task)
                    options = options.model_copy(update=located_data(options, context.access))
                machine = context.machine.limited_to(options.gpu_ids)
                plan = outlook(options, size, machine, context.workspace.records() if is_readable else ())
        shown = plan if is_readable else None
        slots = {
            "plan": render("train.plan", shown, shown and shown.duration and duration_in_words(shown.duration)),
            "memory": render("train.memory", shown.memory) if shown and shown.memory else "",
        }
        form = {
            "takesImages": family_of(config).takes_images,
            "hasExperts": TextConfig(config).has_experts,
            "defaults": shown_defaults(plan) if plan else {},
            "unused": sorted({*_hidden(plan.options)} - {*_hidden(draft.options)}) if plan else [],
        }
        return {"slots": slots, "form": form}

    def _start_run(self, draft: Draft, payload: Payload) -> dict[str, Any]:
        """The Start button, and auto's if there is a `timeLimit`: queue a run or a sweep, or show why it is refused."""
        context = self._context
        with collect_problems() as problems:
            draft = with_latest_data(draft, context)
            config = parse_config(draft.source)
            kind = SWEEP if config.get("sweep") else TRAIN
            if "timeLimit" in payload:
                kind, config = AUTO_SWEEP, auto_values(draft) | {"time_limit": payload["timeLimit"]}
            request = JobRequest(kind, context.workspace, context.access, config, environment=RUN_ENVIRONMENT)
            return {"run" if kind is TRAIN else "sweep": request.start().read_record().id}
        reading = read_data(draft, context.access)
        if not recipe_to_offer(draft, reading.preview, context):  # The offer hides the preview's problems.
            problems = reading.others(problems)
        beside_fields = [problem for problem in problems if not problem.choices]  # A question shows once.
        beside_start = [problem for problem in problems if problem.choices or problem.field not in _MAIN]
        form = {
            "notes": notes_by_field(beside_fields, draft.warnings),
            "opened": _groups_of([problem.field for problem in beside_fields]),
        }
        return {"form": form, "slots": {"refusal": render("reading.questions", beside_start, "error")}}


def _is_mistyped_path(model: str, options: Options, context: Context) -> bool:
    """Whether the name looks like a local path that has no model. The Hub is not asked for such a name."""
    is_at_hand = is_config_cached(options.model_copy(update={"model_name_or_path": model}))
    return may_be_local(model, context.access) and not is_at_hand


def _hidden(options: Options) -> list[str]:
    return [name for name in OPTIONS if not options.applies(name)]


def _groups_of(fields: list[str | None]) -> list[str]:
    return [OPTIONS[name].metadata.group for name in fields if name in OPTIONS]


def _start_label(draft: Draft) -> str:
    if draft.options.sweep and not draft.problems:
        with collect_problems():
            return text("train.start_sweep", count=trial_count(draft.options, space_of(draft.options)))
    return text("train.start")
