"""The pickers that say which columns play which role. They write the draft's `columns`."""

from collections.abc import Sequence
from typing import NamedTuple

from core.config.draft import Draft
from core.data.columns.joined import MULTI_COLUMN_ROLES
from core.data.columns.paths import as_names
from core.data.columns.shapes import roles_are_compatible
from core.data.preview import Preview
from core.data.rows import column_key

_MAIN_ROLES = ("prompt", "response", "chosen", "rejected", "kto_tag")
_ALL_ROLES = (*_MAIN_ROLES, "query", "system", "messages", "images", "text")


class Picker(NamedTuple):
    role: str
    chosen: list[str]
    columns: list[str]  # all that are offered, nested values too
    takes_several: bool
    is_for_classifier: bool = False  # Its role is then named as a text or a label.

    @staticmethod
    def of(
        data: Preview, role: str, names: Sequence[str], takes_several: bool, is_for_classifier: bool = False
    ) -> "Picker":
        """A picker of the data's columns, with those of `names` chosen that the data has."""
        columns = list(dict.fromkeys([*data.columns, *data.paths]))
        column_by_key = {column_key(column): column for column in columns}
        chosen = [column_by_key[key] for key in map(column_key, names) if key in column_by_key]
        return Picker(role, chosen, columns, takes_several, is_for_classifier)


def pickers(data: Preview | None, draft: Draft, compact: bool = False) -> list[Picker]:
    """A picker for each role that the draft's stage reads. `compact` leaves out those that few files need."""
    if not data or not data.columns or (data.shape and data.shape.kind == "template"):
        return []
    read = draft.options.stage_spec.dataset_type.column_roles
    roles = [role for role in _ALL_ROLES if role in read]
    if compact:
        roles = [role for role in roles if role in _MAIN_ROLES or (role == "text" and "response" not in read)]
    has_classes = draft.options.stage_spec.dataset_type.has_classes
    offered = []
    for role in roles:
        names = data.shape.keys_of(role) if data.shape else as_names(draft.options.columns.get(role, ""))
        offered.append(Picker.of(data, role, names, role in MULTI_COLUMN_ROLES, has_classes))
    return offered


def with_columns(draft: Draft, role: str, columns: Sequence[str]) -> Draft:
    """Set one role's columns, and keep those of the earlier roles that go with it."""
    kept = {other: names for other, names in draft.options.columns.items() if roles_are_compatible(role, other)}
    names = list(dict.fromkeys(columns))
    return draft.with_answers({"columns": kept | {role: names if len(names) > 1 else "".join(names)}})
