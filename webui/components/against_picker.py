"""The dropdown that chooses what a run is compared with: its base, another run, a checkpoint, or any model."""

import re
from typing import Any

import gradio as gr

from core.locale import text
from core.problems import Problem, UserError
from core.runs.checkpoints import complete_checkpoints
from core.runs.lineage import run_model_at
from core.runs.model_ref import ModelRef
from core.runs.stored import stored_options
from webui.components.events import NO_PREPROCESS
from webui.components.model_picker import ModelPicker, usable_runs
from webui.components.panels import import_script
from webui.context import Context
from webui.markup import collect_problems

_DEFAULT = ":default"  # `static/against.js` has it too.
_RUN_AND_STEP = re.compile(r"([0-9a-f]{12})(?::(\d+))?")


class AgainstPicker:
    """A tab's dropdown of what to compare with. The browser keeps the choice for each run, in `static/against.js`."""

    def __init__(self, context: Context, name: str, has_baselines: bool = False) -> None:
        self._context = context
        self._has_baselines = has_baselines
        self.box = gr.Dropdown(
            label=text("subject.against"),
            interactive=True,
            allow_custom_value=True,
            elem_id=f"{name}-against",
            elem_classes="takes-any",
        )

    def wire(self, picker: ModelPicker, choice_events: list[Any]) -> None:
        """Fill the dropdown after each of the `choice_events`, which `ModelPicker.wire` returned."""
        inputs = [picker.run, self.box]
        recall = f"async (run) => [run, (await {import_script('against')}).againstOf(run)]"
        remember = f"async (run, against) => void (await {import_script('against')}).setAgainst(run, against)"
        for event in choice_events:
            event.then(self._choices, inputs, self.box, js=recall, **NO_PREPROCESS).then(None, inputs, js=remember)
        self.box.input(None, inputs, js=remember)

    def model_ref(self, chosen: object) -> ModelRef | None:
        """The chosen model, or None for the default. The page's rules on paths and on remote code apply to it."""
        if not isinstance(chosen, str) or chosen.strip() in ("", _DEFAULT):
            return None
        access = self._context.access
        if match := _RUN_AND_STEP.fullmatch(chosen):
            if not (run := self._context.run(match[1])):
                raise UserError(Problem("needs_run", "against"))
            return ModelRef.of_run(run, int(match[2]) if match[2] else None, access)
        located = access.model(chosen, "against")
        return run_model_at(located, "against", access) or ModelRef.of_model(located, False, access)

    def _choices(self, selected: str | None, wanted: str | None) -> Any:
        choices = {_DEFAULT: text("subject.against_nothing")}
        choices |= {key: name for key, name in usable_runs(self._context).items() if key != selected}
        with collect_problems():
            if run := self._context.run(selected):
                stage = stored_options(run).stage_spec
                if self._has_baselines and not stage.is_reward_model:
                    choices[_DEFAULT] = text("evaluate.against_both" if stage.generates else "evaluate.baselines")
                elif stage.generates:
                    choices[_DEFAULT] = text("subject.against_base")
                for checkpoint in reversed(complete_checkpoints(run, weights_only=True)):
                    choices[f"{selected}:{checkpoint.step}"] = text("subject.against_step", step=checkpoint.step)
        if wanted and not _RUN_AND_STEP.fullmatch(wanted):
            choices.setdefault(wanted, wanted)
        value = wanted if wanted in choices else _DEFAULT
        return gr.update(choices=[(name, key) for key, name in choices.items()], value=value)
