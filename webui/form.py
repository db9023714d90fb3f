"""The form, generated from the options' declaration: its widgets, and values into and out of them."""

from collections.abc import Iterable, Mapping
from typing import Any

import gradio as gr
from pydantic import BaseModel

from core.config.declaration import Declared, declared, groups_of
from core.config.options import Options
from core.config.yaml_text import dump_value, parse_value
from core.locale import text
from core.problems import Problem, UserError
from webui.markup import html, notes

Updates = dict[Any, Any]
_LAID_OUT_BY_TABS = ("main", "weights")


class Form:
    """An empty box means the option's default, which it shows as a placeholder."""

    def __init__(self, model: type[BaseModel] = Options, prefix: str = "") -> None:
        """`prefix` keeps the ids of this form's elements apart from another's."""
        self._model, self._prefix, self._options = model, prefix, declared(model)
        self._defaults = {name: option.default for name, option in self._options.items()}
        self.widgets: dict[str, Any] = {}
        self._cells: dict[str, gr.Column] = {}
        self._notes: dict[str, gr.HTML] = {}
        self.groups: dict[str, gr.Accordion] = {}

    def add(self, name: str, widget: Any = None, **settings: Any) -> None:
        """Lay out an option here, with room for its problems beneath it. `widget` is a class to use instead."""
        option = self._options[name]
        with gr.Column(min_width=0, elem_classes="field", elem_id=f"{self._prefix}field-{name}") as self._cells[name]:
            kind, usual = (widget, {}) if widget else _widget_for(option)
            self.widgets[name] = kind(**{"label": option.label, "info": option.help, **usual, **settings})
            self._notes[name] = html(visible=False, elem_classes="field-note")

    def add_groups(self) -> None:
        """Lay out every option but the main ones, in closed groups."""
        for group in (group for group in groups_of(self._model) if group not in _LAID_OUT_BY_TABS):
            accordion = gr.Accordion(
                text(f"groups.{group}"),
                open=False,
                visible=group not in ("stage", "vision"),
                elem_id=f"{self._prefix}group-{group}",
                elem_classes="group",
            )
            with accordion as self.groups[group], gr.Column(elem_classes="fields"):
                for option in self._options.values():
                    if option.placement.group == group:
                        self.add(option.name)

    @property
    def inputs(self) -> list[Any]:
        return list(self.widgets.values())

    @property
    def feedback(self) -> list[Any]:
        """Everything that `show` updates."""
        return [*self._notes.values(), *self.groups.values(), *(self._cells[name] for name in self._conditional())]

    def read(self, typed: Mapping[Any, Any]) -> tuple[dict[str, Any], list[Problem]]:
        """The options that were set and that apply, unchecked; and the problems of boxes that cannot be read."""
        values: dict[str, Any] = {}
        problems: list[Problem] = []
        for name, option in self._options.items():
            if name in self.widgets:
                entry = dump_value(typed[self.widgets[name]])
                try:
                    value = parse_value(name, entry)
                except UserError as error:
                    problems += error.problems
                    continue
                if value is not None and not (option.choices and entry == dump_value(option.default)):
                    values[name] = value
        return {
            name: value for name, value in values.items() if self._options[name].applies(self._defaults | values)
        }, problems

    def fill(self, values: Mapping[str, Any]) -> Updates:
        """Show checked values; the options that are not among them go back to their defaults."""
        updates = {}
        for name, widget in self.widgets.items():
            value = values.get(name, self._defaults[name] if self._options[name].choices else None)
            updates[widget] = value if isinstance(widget, gr.Checkbox) else dump_value(value)
        return updates

    def show(self, values: Mapping[str, Any], problems: Iterable[Problem], reveal: bool = False) -> Updates:
        """Hide what does not apply, and put each problem beside its field. `reveal` opens the groups that have one."""
        problems = list(problems)
        applying = {name for name, option in self._options.items() if option.applies(self._defaults | dict(values))}
        updates = {self._cells[name]: gr.update(visible=name in applying) for name in self._conditional()}
        for name, note in self._notes.items():
            markup = notes(problem for problem in problems if problem.field == name)
            updates[note] = gr.update(value=markup, visible=bool(markup))
        for group, accordion in self.groups.items():
            members = {name for name in applying if self._options[name].placement.group == group}
            opened = {"open": True} if reveal and any(problem.field in members for problem in problems) else {}
            # Whether the model takes images is for the tab to find out.
            updates[accordion] = gr.update(**({} if group == "vision" else {"visible": bool(members)}), **opened)
        return updates

    def report(self, values: Mapping[str, Any], problems: list[Problem], refusal: gr.HTML) -> Updates:
        """After a press of the form's button. Beside it, in `refusal`, go the problems whose field is out of sight."""
        in_sight = [name for name in self.widgets if self._options[name].placement.group == "main"]
        distant = notes(problem for problem in problems if problem.field not in in_sight)
        return self.show(values, problems, reveal=True) | {refusal: gr.update(value=distant, visible=bool(distant))}

    def reveal(self, name: str | None) -> Updates:
        """Open an option's group."""
        group = self.groups.get(self._options[name].placement.group) if name in self._options else None
        return {group: gr.update(open=True)} if group else {}

    def _conditional(self) -> list[str]:
        return [name for name in self.widgets if self._options[name].placement.when]


def _widget_for(option: Declared) -> tuple[Any, dict[str, Any]]:
    if isinstance(option.default, bool):
        return gr.Checkbox, {"value": option.default}
    if option.choices:
        choices = [(choice or text("train.none"), choice) for choice in option.choices]
        return gr.Dropdown, {"choices": choices, "value": dump_value(option.default), "filterable": False}
    lines = {"max_lines": 4 if option.takes(str) or option.takes(dict) else 1}
    return gr.Textbox, {"value": "", "placeholder": dump_value(option.default) or text("train.none"), **lines}
