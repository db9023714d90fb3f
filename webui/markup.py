"""HTML for the page. Templates escape everything, so text from data, models and run names stays text."""

import json
import reprlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path, PurePath
from typing import Any

import gradio as gr
from jinja2 import Environment, FileSystemLoader
from markupsafe import Markup

from core.config.access import own_account
from core.config.draft import overridden
from core.config.yaml_text import dump_value
from core.data.images import as_data_url
from core.data.rows import UnusableRow
from core.data.sets.bundled import EXAMPLE_PREFIX
from core.diagnosis import diagnose
from core.evaluate.judge.wording import cost_in_words
from core.evaluate.results import format_metric
from core.evaluate.wording import (
    acceptance_in_words,
    against_in_words,
    change_title,
    headline_outcome,
    judge_in_words,
    model_title,
    rival_of,
    verdict_in_words,
    verdict_notes,
)
from core.locale import Phrase, language, section, text, translated
from core.mend.cures import MENDED_FINDINGS
from core.problems import Choice, Failure, Problem, choices_of, localize
from core.runs.best import result_in_words
from core.runs.log import format_duration
from core.runs.measure import measure_of
from core.runs.upkeep import searchable

STATIC = Path(__file__).with_name("static")


def _readable(value: Any) -> Any:
    """Replace lone surrogates, so that a file name that is not valid UTF-8 cannot break the whole response."""
    return value.encode(errors="replace").decode() if type(value) is str else value


def set_name(entry: str) -> str:
    """A dataset's name, without its folder."""
    return _readable(PurePath(entry).name if entry.startswith("/") else entry.removeprefix(EXAMPLE_PREFIX))


def upload_too_large(limit_bytes: int) -> Problem:
    return Problem("upload_too_large", limit=f"{limit_bytes / 2**20:,g}")


def _thumbnail(image: str) -> str:
    """An image as a data URL. Empty if it cannot be read; the audit says why."""
    with suppress(UnusableRow):
        return as_data_url(image)
    return ""


def _local_time(moment: str, form: str = "full") -> Markup:
    """An element that `static/time.js` fills with the time in the viewer's zone: `full`, `day` or `clock`."""
    utc = datetime.fromisoformat(moment).astimezone(UTC)
    return Markup('<tb-time datetime="{}" form="{}"></tb-time>').format(utc.isoformat(timespec="seconds"), form)


def _cell(value: Any) -> str:
    """A cell of the data's preview, shortened."""
    if value is None:
        return ""
    return (value if isinstance(value, str) else reprlib.repr(value))[:300]


def _tool_call(call: dict[str, Any]) -> str:
    """As in `get_weather(city="Lisbon")`."""
    function = call["function"]
    arguments = (f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in function["arguments"].items())
    return f"{function['name']}({', '.join(arguments)})"


def _wrong_fields(answer: str, reference: str) -> list[str]:
    from core.evaluate.metrics.fields import wrong_fields  # It loads numpy.

    return wrong_fields(answer, reference)


def _choices_for(problem: Problem | dict[str, Any], options: Collection[str] | None) -> list[Choice]:
    """A question's answers. With `options`, only those that a form of these options can take."""
    choices = choices_of(problem)
    return [choice for choice in choices if options is None or {*overridden(choice.overrides)} <= {*options}]


_templates = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    finalize=_readable,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals |= {
    "text": text,
    "translated": translated,
    "section": section,
    "mended_findings": MENDED_FINDINGS,
    "localized": lambda stored: Phrase.from_json(stored).localized(),
    "localize": localize,
    "choices_for": _choices_for,
    "language": language.get,
    "format_metric": format_metric,
    "verdict_in_words": verdict_in_words,
    "verdict_notes": verdict_notes,
    "acceptance_in_words": acceptance_in_words,
    "against_in_words": against_in_words,
    "headline_outcome": headline_outcome,
    "judge_in_words": judge_in_words,
    "judge_cost_in_words": cost_in_words,
    "change_title": change_title,
    "model_title": model_title,
    "rival_of": rival_of,
    "wrong_fields": _wrong_fields,
    "result_in_words": result_in_words,
    "measure_of": measure_of,
    "upload_too_large": upload_too_large,
    "own_account": own_account(),
}
_templates.filters |= {
    "basename": lambda path: PurePath(path).name,
    "set_name": set_name,
    "local_time": _local_time,
    "cell": _cell,
    "tool_call": _tool_call,
    "duration": format_duration,
    "searchable": searchable,
    "thumbnail": _thumbnail,
    "typed": dump_value,
}


def render(part: str, *arguments: Any) -> str:
    """Call a macro, named as `file.macro`."""
    file, macro = part.split(".")
    return str(getattr(_templates.get_template(f"{file}.html").module, macro)(*arguments))


def render_problems(problems: Iterable[Problem], kind: str = "error") -> str:
    return "".join(render("parts.problem", problem, kind) for problem in problems)


def html(value: str = "", **settings: Any) -> gr.HTML:
    """A plain block of our own markup."""
    return gr.HTML(value, apply_default_css=False, js_on_load=None, **settings)


@contextmanager
def collect_problems() -> Iterator[list[Problem]]:
    """Catch what a user can be told about, into the list that this yields."""
    problems: list[Problem] = []
    try:
        yield problems
    except (Failure, OSError) as error:
        problems += diagnose(error).problems
