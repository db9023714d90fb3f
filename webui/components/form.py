"""The form, generated from the options' declaration: its widgets, and values into and out of them."""

from collections.abc import Iterable, Mapping
from typing import Any

import gradio as gr
from pydantic import BaseModel

from core.config.declaration import OptionSpec, declared, groups_of
from core.config.yaml_text import dump_value, parse_value
from core.locale import text
from core.problems import Problem, UserError
from webui.components.groups import Groups
from webui.markup import html, render, render_problems

Updates = dict[Any, Any]
_LAID_OUT_BY_TABS = ("main", "weights")


class Form:
    """The widgets of a class of options. An empty box means the default, which it shows as a placeholder."""

    def __init__(self, model: type[BaseModel], prefix: str) -> None:
        """`prefix` keeps the ids of this form's elements apart from another's."""
        self._model = model
        self._prefix = prefix
        self._options = declared(model)
        self._defaults = {name: option.default for name, option in self._options.items()}
        self.widgets: dict[str, Any] = {}
        self._cells: dict[str, gr.Column] = {}
        self._notes: dict[str, gr.HTML] = {}

    def add(self, name: str, widget: Any = None, **settings: Any) -> None:
        """Lay out an option here, with room for its problems beneath it. `widget` is a class to use instead."""
        option = self._options[name]
        with gr.Column(min_width=0, elem_classes="field", elem_id=f"{self._prefix}field-{name}") as self._cells[name]:
            widget_class, defaults = (widget, {}) if widget else _widget_for(option)
            self.widgets[name] = widget_class(**{"label": option.label, "info": option.help, **defaults, **settings})
            self._notes[name] = html(visible=False, elem_classes="field-note")

    def add_groups(self) -> None:
        """Lay out every option but the main ones, in closed groups."""
        members = grouped_options(self._model)
        self._grouped = {option.name: group for group, options in members.items() for option in options}
        self.groups = Groups(members, self._prefix)

    @property
    def inputs(self) -> list[Any]:
        return [*self.widgets.values(), self.groups.values_json]

    @property
    def feedback(self) -> list[Any]:
        """Everything that `show` updates."""
        return [*self._notes.values(), self.groups.display_json, *(self._cells[name] for name in self._conditional())]

    def read(self, inputs: Mapping[Any, Any]) -> tuple[dict[str, Any], list[Problem]]:
        """The options that were set and that apply, unchecked; and the problems of boxes that cannot be read."""
        values: dict[str, Any] = {}
        problems: list[Problem] = []
        entries = self.groups.read(inputs) | {name: inputs[widget] for name, widget in self.widgets.items()}
        for name, option in self._options.items():
            entry = dump_value(entries.get(name))
            try:
                value = parse_value(name, entry)
            except UserError as error:
                problems += error.problems
                continue
            is_untouched_choice = option.choices and entry == dump_value(option.default)
            if value is not None and not is_untouched_choice:
                values[name] = value
        applying = self._applying(values)
        return {name: value for name, value in values.items() if name in applying}, problems

    def fill(self, values: Mapping[str, Any]) -> Updates:
        """Show checked values; the options that are not among them go back to their defaults."""
        return self.change({self.groups.values_json: "{}"}, dict.fromkeys(self.widgets) | dict(values))

    def change(self, inputs: Mapping[Any, Any], values: Mapping[str, Any]) -> Updates:
        """Show these values, or for None the default, and leave the other options as they were typed."""
        updates = {}
        for name in values.keys() & self.widgets.keys():
            value = self._defaults[name] if values[name] is None and self._options[name].choices else values[name]
            updates[self.widgets[name]] = value if isinstance(self.widgets[name], gr.Checkbox) else dump_value(value)
        entries = self.groups.read(inputs) | {
            name: dump_value(values[name]) for name in values if name in self._grouped
        }
        return updates | self.groups.fill({name: entry for name, entry in entries.items() if entry})

    def show(
        self, values: Mapping[str, Any], problems: Iterable[Problem], reveal: bool = False, unused: Iterable[str] = ()
    ) -> Updates:
        """Hide what does not apply or is `unused`, and put each problem beside its field. `reveal` opens groups."""
        applying = self._applying(values) - set(unused)
        markup = notes_by_field(problems)
        updates = {self._cells[name]: gr.update(visible=name in applying) for name in self._conditional()}
        for name, note in self._notes.items():
            updates[note] = gr.update(value=markup.get(name, ""), visible=name in markup)
        opened = [group for name, group in self._grouped.items() if reveal and name in markup and name in applying]
        return updates | self.groups.show(opened, hidden=[*self._grouped.keys() - applying], notes=markup)

    def report(
        self, values: Mapping[str, Any], problems: list[Problem], refusal: gr.HTML, unused: Iterable[str] = ()
    ) -> Updates:
        """Show the problems of a submit: each beside its field, and those whose field is out of sight in `refusal`.

        A question shows once, in `refusal`, with a button for each answer that this form can take.
        """
        beside_fields = [problem for problem in problems if not problem.choices]
        beside_button = [problem for problem in problems if problem.choices or problem.field not in self.widgets]
        markup = render("reading.questions", beside_button, None, self._options)
        updates = self.show(values, beside_fields, reveal=True, unused=unused)
        return updates | {refusal: gr.update(value=markup, visible=bool(beside_button))}

    def _applying(self, values: Mapping[str, Any]) -> set[str]:
        with_defaults = self._defaults | dict(values)
        return {name for name, option in self._options.items() if option.applies(with_defaults)}

    def _conditional(self) -> list[str]:
        return [name for name in self.widgets if self._options[name].when]


def grouped_options(model: type[BaseModel]) -> dict[str, list[OptionSpec]]:
    """The options of each closed group, in the page's order."""
    options = declared(model).values()
    groups = [group for group in groups_of(model) if group not in _LAID_OUT_BY_TABS]
    return {group: [option for option in options if option.metadata.group == group] for group in groups}


def notes_by_field(problems: Iterable[Problem], warnings: Iterable[Problem] = ()) -> dict[str, str]:
    """The markup to go beneath each option's box. An option's errors take the place of its warning."""
    errors: dict[str, str] = {}
    for problem in problems:
        if problem.field:
            errors[problem.field] = errors.get(problem.field, "") + render_problems([problem])
    return {warning.field: render_problems([warning], "warning") for warning in warnings if warning.field} | errors


def _widget_for(option: OptionSpec) -> tuple[Any, dict[str, Any]]:
    if isinstance(option.default, bool):
        return gr.Checkbox, {"value": option.default}
    if option.choices:
        choices = [(choice or text("train.none"), choice) for choice in option.choices]
        return gr.Dropdown, {"choices": choices, "value": dump_value(option.default), "filterable": False}
    lines = {"max_lines": 4 if option.may_span_lines else 1}
    return gr.Textbox, {"value": "", "placeholder": dump_value(option.default) or text("train.none"), **lines}
