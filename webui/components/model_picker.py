"""The two dropdowns that choose what to evaluate, talk to or export: a run, and its weights."""

import re
from typing import Any

import gradio as gr

from core.locale import text
from core.model.suggestions import default_model
from core.problems import Problem, UserError
from core.runs.best import best_validation, default_step
from core.runs.checkpoints import complete_checkpoints
from core.runs.folder import RunFolder
from core.runs.model_ref import ModelRef
from core.runs.record import State
from webui.components.events import NO_PREPROCESS
from webui.context import Context

FINAL = "final"


def weight_choices(run: RunFolder) -> list[tuple[str, str]]:
    """Labels and values: the run's default weights, and then its checkpoints, newest first."""
    is_finished = run.current_record().state == State.FINISHED
    default = default_step(run)
    best = best_validation(run)
    best_step = best["step"] if best else None
    steps = [checkpoint.step for checkpoint in reversed(complete_checkpoints(run, weights_only=True))]
    choices = []
    if is_finished:
        is_best = best and best["step"] == default != best["last_step"]
        choices.append((text("subject.final_best", step=default) if is_best else text("subject.final"), FINAL))
    else:
        steps.sort(key=lambda step: step != default)
    for step in steps:
        choices.append((text("subject.best_step" if step == best_step else "subject.step", step=step), str(step)))
    return choices


def usable_runs(context: Context, selected: str | None = None) -> dict[str, str]:
    """By id, the names of the runs that have weights, and of the selected one."""
    return {
        record.id: record.name
        for record in context.workspace.records()
        if record.id == selected
        or record.state == State.FINISHED
        or complete_checkpoints(RunFolder(record.path), weights_only=True)
    }


class ModelPicker:
    """A tab's dropdowns for a run and its weights. With `any_model`, a model's name may stand in place of a run.

    The tab's panel finds the choice in `chosenModels` of `static/page.js`.
    """

    def __init__(self, context: Context, name: str, any_model: bool) -> None:
        self._context = context
        self._name = name
        self._any_model = any_model
        self.run = gr.Dropdown(
            label=text("subject.run_or_model" if any_model else "subject.run"),
            interactive=True,
            allow_custom_value=any_model,
            elem_id=f"{name}-run",
            elem_classes="takes-any" if any_model else None,
        )
        self.weights = gr.Dropdown(label=text("subject.checkpoint"), interactive=True, filterable=False)
        self.inputs = [self.run, self.weights]
        self.announce = {
            "fn": None,
            "inputs": self.inputs,
            "js": f"(...all) => window.tuneboard.pick('{name}', ...all)",
        }

    def wire(self, tab: gr.Tab) -> list[Any]:
        """Fill the dropdowns when the tab opens and when the run changes. Returns the events that change the choice."""
        recall = f"() => window.tuneboard.recall('{self._name}')"
        opened = tab.select(self._open, self.inputs, self.inputs, js=recall, **NO_PREPROCESS)
        recall_weights = "(run) => [run, window.tuneboard.weightsOf(run)]"
        run_changed = self.run.change(self._weights, self.inputs, self.weights, js=recall_weights, **NO_PREPROCESS)
        return [opened.then(**self.announce), run_changed.then(**self.announce), self.weights.input(**self.announce)]

    def show_unless_empty(self, opened: Any, content: gr.Row, empty: gr.HTML) -> None:
        """After the event `opened`, show the tab's `content`; or `empty`, if there is no run to choose."""

        def visibilities(run: str | None) -> list[Any]:
            return [gr.update(visible=not run), gr.update(visible=bool(run))]

        opened.then(visibilities, self.run, [empty, content], **NO_PREPROCESS)

    def model_ref(self, chosen: object, weights: object) -> ModelRef:
        if run := self._context.run(chosen):
            step = int(str(weights)) if str(weights).isdecimal() else None
            return ModelRef.of_run(run, step, self._context.access)
        if not self._names_model(chosen):
            raise UserError(Problem("needs_run"))
        return ModelRef.of_model(str(chosen), False, self._context.access)

    def _names_model(self, chosen: object) -> bool:
        """Whether the choice is a model's name. What looks like a run's id is not, though that run may be deleted."""
        return self._any_model and isinstance(chosen, str) and not re.fullmatch(r"[0-9a-f]{12}|\s*", chosen)

    def _open(self, selected: str | None, weights: str | None) -> tuple[Any, Any]:
        choices = usable_runs(self._context, selected)
        if self._any_model:
            model = default_model(self._context.machine)
            choices[model] = model
        if selected and self._names_model(selected):
            choices[selected] = selected
        chosen = selected if selected in choices else next(iter(choices), None)
        runs = gr.update(choices=[(name, key) for key, name in choices.items()], value=chosen)
        return runs, self._weights(chosen, weights if chosen == selected else None)

    def _weights(self, chosen: str | None, wanted: str | None) -> Any:
        """Offer the run's weights, and select the wanted ones or else its default."""
        choices = []
        if run := self._context.run(chosen):
            choices = weight_choices(run)
        keys = [key for _, key in choices]
        value = wanted if wanted in keys else next(iter(keys), None)
        return gr.update(choices=choices, value=value, visible=bool(choices))
