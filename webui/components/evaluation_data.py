"""The Evaluate tab's look at its data: what is unclear about it, and the pickers of its columns."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from core.config.job_options import EvaluateOptions
from core.data.columns.joined import MULTI_COLUMN_ROLES
from core.data.columns.paths import Columns, as_names
from core.data.columns.shapes import roles_are_compatible
from core.data.preview import Preview, preview
from core.evaluate.start import data_options, evaluation_sets, named_sets
from core.problems import Problem, UserError
from core.runs.model_ref import ModelRef
from webui.components.columns import Picker

_PAIR = ("prompt", "response")
_ROLES_BY_KIND = {
    "conversation": ("messages",),
    "preference": ("prompt", "chosen", "rejected"),
    "template": (),
    "tokens": (),
}


def look_at(model_ref: ModelRef, options: EvaluateOptions) -> tuple[list[Problem], list[Picker]]:
    """The errors and questions of all of the data, and pickers for its first set."""
    problems: list[Problem] = []
    try:
        sets = evaluation_sets(model_ref, options)
    except UserError as error:
        problems += error.problems
        sets = []
        with suppress(UserError):
            sets = named_sets(model_ref, options)
    previews = []
    with suppress(*([UserError] if problems else [])):
        previews = [preview(dataset, data_options(model_ref, options)) for dataset in sets]
    for data in () if problems else previews:
        problems += [data.error] if data.error else [warning for warning in data.warnings if warning.choices]
    return problems, _pickers(previews[0], model_ref, options) if previews else []


def with_role(columns: Mapping[str, Columns], role: str, names: Sequence[str]) -> dict[str, Columns]:
    """Set one role's columns, and keep the other roles that go with it and have other columns."""
    names = list(dict.fromkeys(names))
    kept = {
        other: theirs
        for other, theirs in columns.items()
        if roles_are_compatible(role, other) and {*names}.isdisjoint(as_names(theirs))
    }
    return kept | {role: names if len(names) > 1 else "".join(names)}


def _pickers(data: Preview, model_ref: ModelRef, options: EvaluateOptions) -> list[Picker]:
    dataset_type = model_ref.options.stage_spec.dataset_type
    roles: Sequence[str] = _PAIR
    if data.shape:
        roles = ("text",) if dataset_type.is_plain_text and data.shape.kind == "text" else roles
        roles = _ROLES_BY_KIND.get(data.shape.kind, roles)
    elif model_ref.options.data_formatter_template:
        roles = ()
    elif not model_ref.options.stage_spec.generates and dataset_type.has_rejected:
        roles = _ROLES_BY_KIND["preference"]
    pickers = []
    for role in roles if len(data.columns) > 1 or not data.shape else ():
        names = data.shape.keys_of(role) if data.shape else as_names(options.columns.get(role))
        pickers.append(Picker.of(data, role, names, role in MULTI_COLUMN_ROLES))
    return pickers if data.columns or data.paths else []
