"""The judge's part of the Evaluate tab's form: plain HTML, which `static/judge.js` reads when Evaluate is pressed."""

import json
from typing import Any

import gradio as gr

from core.config.declaration import declared
from core.config.job_options import EvaluateOptions
from core.inference.pairwise import DEFAULT_RUBRIC
from core.problems import Problem, UserError
from webui.components.panels import import_script, live_panel
from webui.context import Context
from webui.markup import render

_OPTIONS = ("judge_model", "judge_url", "judge_rubric", "max_judge_tokens")


class JudgeForm:
    """The judge's options. To be sent them, an event has `box` as its first input, and `fill_box` as its `js`."""

    fill_box = f"async (_, ...others) => [(await {import_script('judge')}).read(), ...others]"

    def __init__(self, context: Context) -> None:
        skeleton = render("judge.form", declared(EvaluateOptions), context.access.endpoints, DEFAULT_RUBRIC)
        live_panel("judge", skeleton, elem_id="evaluate-judge")
        self.box = gr.Textbox("{}", visible=False)

    @staticmethod
    def values(sent: str) -> dict[str, Any]:
        """The options that were set, unchecked."""
        entries = json.loads(sent)
        values = {name: entry for name in _OPTIONS if (entry := str(entries.get(name, "")).strip())}
        if entries and "judge_model" not in values:
            raise UserError(Problem("judge_not_chosen", "judge_model"))
        return values
