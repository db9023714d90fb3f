"""Detect what kind of data a file holds and which column plays which role, or say why that is not clear."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Literal

from core.config.dataset_types import DatasetType
from core.config.patterns import SLOT
from core.config.yaml_text import column_override
from core.data.cells import parse_if_json
from core.data.columns.joined import MULTI_COLUMN_ROLES
from core.data.columns.paths import MISSING, Columns, as_names, cell_at, has_column, nested_paths, top_column
from core.data.excerpts import shortened
from core.data.marks import mark_keys
from core.data.rows import Row, column_key
from core.locale import phrase
from core.problems import Choice, Problem, UserError

Kind = Literal["pair", "conversation", "preference", "text", "template", "tokens"]
_GOOD_AND_BAD = (
    *(("true", "false"), ("good", "bad"), ("yes", "no"), ("1", "0")),
    ("1.0", "0.0"),  # as pandas writes a column that has blanks
    *(("correct", "incorrect"), ("right", "wrong"), ("pass", "fail"), ("accepted", "rejected")),
    *(("desirable", "undesirable"), ("👍", "👎")),
)
# Whether each spelling of a label marks a good answer.
KTO_LABELS = {label: label == good for good, bad in _GOOD_AND_BAD for label in (good, bad)}

# The names by which a column is recognised for each role.
_COLUMN_NAMES = {
    "prompt": ("instruction", "prompt", "question", "query", "input"),
    "query": ("input", "context"),
    "response": ("output", "response", "completion", "answer"),
    "reasoning": ("reasoning", "reasoning_content", "thinking"),
    "system": ("system", "system_prompt"),
    "history": ("history",),
    "messages": ("messages", "conversations", "conversation"),
    "tools": ("tools", "functions"),
    "chosen": ("chosen",),
    "rejected": ("rejected",),
    "kto_tag": ("kto_tag",),  # `label` may be one too: see `core.data.columns.label`.
    "text": ("text",),
    "input_ids": ("input_ids",),
    "labels": ("labels",),
    "attention_mask": ("attention_mask",),
    "images": ("images", "image"),
    "media": ("videos", "audios"),
}
ROLES = tuple(_COLUMN_NAMES)
_CONTEXT_ROLES = ("system", "tools", "images", "media")
# The roles that each kind needs, and those that it uses if they are there.
_KINDS: tuple[tuple[Kind, tuple[str, ...], tuple[str, ...]], ...] = (
    ("tokens", ("input_ids",), ("labels", "attention_mask")),
    ("preference", ("chosen", "rejected"), ("messages", "prompt", "query", "history", *_CONTEXT_ROLES)),
    ("conversation", ("messages",), ("response", "kto_tag", *_CONTEXT_ROLES)),
    ("pair", ("prompt", "response"), ("query", "history", "reasoning", "kto_tag", *_CONTEXT_ROLES)),
    ("text", ("text",), ()),
)
# Beside these, a column named "text" is plain text. Beside any other it may as well be a prompt.
METADATA_COLUMN = re.compile(
    r"(.*[_ ])?(id|index|url|source|date|timestamp|meta|metadata|title|lang|language|path|length)"
)
_MAX_CHOICES = 6
_LISTED_READINGS = 4
_SAMPLE_CHARACTERS = 60


@dataclass(frozen=True)
class Shape:
    """The kind of data that a file holds, and the role of each column that is used."""

    kind: Kind
    roles: dict[str, Columns]  # role -> the key of a column or a path, or several; a template's roles are its slots

    def keys_of(self, role: str) -> list[str]:
        return as_names(self.roles.get(role))

    @property
    def used_keys(self) -> list[str]:
        return [key for role in self.roles for key in self.keys_of(role)]


def suits_dataset_type(shape: Shape, dataset_type: DatasetType) -> bool:
    return shape.kind in dataset_type.shapes or (dataset_type.has_labels and "kto_tag" in shape.roles)


def expected_columns(mapping: Mapping[str, Columns], template: str | None) -> set[str]:
    """The keys of all columns that would have a role: the usual names, and those that the user gave."""
    known = [name for names in _COLUMN_NAMES.values() for name in names]
    given = named_keys(mapping, template)
    return {*known, "label", *given, *(key.partition(".")[0] for key in given)}


def named_keys(mapping: Mapping[str, Columns], template: str | None) -> set[str]:
    """The keys of the columns and paths that the user named."""
    names = [name for columns in mapping.values() for name in as_names(columns)]
    return {*map(column_key, (*names, *SLOT.findall(template or "")))}


def given_roles(mapping: Mapping[str, Columns]) -> dict[str, Columns]:
    """The user's `columns` as `Shape.roles`: by the columns' keys, and without the roles that name none."""
    roles: dict[str, Columns] = {}
    for role, columns in mapping.items():
        if keys := [*map(column_key, as_names(columns))]:
            roles[role] = keys if len(keys) > 1 else keys[0]
    return roles


def roles_are_compatible(role: str, other: str) -> bool:
    """Whether two roles can occur together in one shape."""
    both = {role, other}
    if both == {"messages", "response"}:
        return False
    is_preference = bool(both & {"chosen", "rejected"})
    kinds = [{*required, *optional} for kind, required, optional in _KINDS if (kind == "preference") == is_preference]
    return any(both <= roles for roles in kinds)


def all_columns_of(head: Sequence[Row]) -> list[str]:
    """The column names of these rows, in order, each once."""
    return list({column_key(name): name for row in head if not row.parse_error for name in row.cells}.values())


def columns_of(head: Sequence[Row]) -> list[str]:
    """`all_columns_of` without the rows' marks: the columns that may get a role unasked."""
    names = all_columns_of(head)
    marks = mark_keys([*map(column_key, names)])
    return [name for name in names if column_key(name) not in marks]


def detect_shape(head: Sequence[Row], mapping: Mapping[str, Columns], template: str | None, file: str) -> Shape:
    """The one shape that fits a file's first rows, given the user's column mapping or row template."""
    keys = [*map(column_key, columns_of(head))]
    option = "data_formatter_template" if template else "columns"
    if template:
        mapping = {slot: slot for slot in SLOT.findall(template)}
        _check_columns_exist(mapping, head, option, file)
        return Shape("template", {slot: column_key(slot) for slot in SLOT.findall(template)})
    check_roles(mapping)
    _check_columns_exist(mapping, head, option, file)
    given = given_roles(mapping)
    used = {top_column(key, keys) for key in named_keys(mapping, None)}
    unmapped = [key for key in keys if key not in used]
    excluded = mapping.keys() - given.keys()  # An empty name says that no column has the role.
    candidates = []
    for kind, required, optional in _KINDS:
        if excluded.isdisjoint(required):
            allowed = [role for role in optional if role not in excluded]
            candidates += _candidates(kind, required, allowed, given, unmapped, head)
    if given.keys() == {"prompt"} and not candidates and all(map(METADATA_COLUMN.fullmatch, unmapped)):
        return Shape("text", {"text": given["prompt"]})  # LLaMA-Factory's way to name a column of plain text
    if not candidates:
        problem = Problem("shape_unknown", option, file=file, found=", ".join(columns_of(head)[:30]))
        raise UserError(problem.asking(_choices(_obvious_readings(given, unmapped, head), given, head)))
    if candidates[0].kind in ("tokens", "preference"):  # Such datasets often keep the columns that they were made from.
        candidates = [shape for shape in candidates if shape.kind == candidates[0].kind]
    if len(candidates) > 1:
        raise UserError(which_reading(candidates, given, head, file))
    return candidates[0]


def which_reading(readings: Sequence[Shape], given: Mapping[str, Columns], head: Sequence[Row], file: str) -> Problem:
    """The question for a file that fits several shapes."""
    listed = "; ".join(
        " → ".join(" + ".join(shape.keys_of(role)) for role in shape.roles) for shape in readings[:_LISTED_READINGS]
    )
    return Problem("shape_ambiguous", "columns", file=file, readings=listed).asking(_choices(readings, given, head))


def sample_of(row: Row, keys: Sequence[str]) -> str:
    """The start of a row's values at these keys, on one line."""
    values = [cell_at(row, key) for key in keys]
    words = " ".join(str(value)[:1000] for value in values if value is not None and value is not MISSING)
    return shortened(" ".join(words.encode(errors="replace").decode().split()), _SAMPLE_CHARACTERS)


def check_roles(mapping: Mapping[str, Columns]) -> None:
    """Refuse a mapping that no file could fit."""
    for role, columns in mapping.items():
        if role not in ROLES:
            raise UserError(Problem("unknown_role", "columns", role=role, roles=", ".join(ROLES)))
        names = as_names(columns)
        if len(names) > 1 and role not in MULTI_COLUMN_ROLES:
            raise UserError(Problem("role_takes_one", "columns", role=role, roles=", ".join(MULTI_COLUMN_ROLES)))
        if len({*map(column_key, names)}) < len(names):
            raise UserError(Problem("column_named_twice", "columns", role=role))
    counts = [len(as_names(mapping.get(role))) for role in ("chosen", "rejected")]
    if max(counts) > 1 and counts[0] != counts[1]:
        raise UserError(Problem("pair_columns_differ", "columns"))
    answer_keys = [*map(column_key, as_names(mapping.get("response")))]
    for name in as_names(mapping.get("prompt")):
        if column_key(name) in answer_keys:
            raise UserError(Problem("columns_same", "columns", column=name))


def _check_columns_exist(mapping: Mapping[str, Columns], head: Sequence[Row], option: str, file: str) -> None:
    for name in (name for columns in mapping.values() for name in as_names(columns)):
        if not has_column(head, column_key(name)):
            found = [*columns_of(head), *(nested_paths(head) if "." in name else ())]
            raise UserError(Problem("column_missing", option, file=file, column=name, found=", ".join(found[:30])))


def _obvious_readings(given: Mapping[str, Columns], unmapped: list[str], head: Sequence[Row]) -> list[Shape]:
    """The prompts and answers that columns of unknown names could be, where few are left. The likeliest is first."""
    if not given.keys() <= {"prompt", "response", "system"}:
        return []
    open_roles = [role for role in ("prompt", "response") if role not in given]
    context_names = [name for role in _CONTEXT_ROLES for name in _COLUMN_NAMES[role]]
    free = [key for key in unmapped if key not in context_names]
    if len(without_metadata := [key for key in free if not METADATA_COLUMN.fullmatch(key)]) >= len(open_roles):
        free = without_metadata
    if not given and len(free) == 1:
        return [Shape("text", {"text": free[0]})]
    if not open_roles or len(free) > (2 if len(open_roles) == 2 else _MAX_CHOICES):
        return []
    orders = permutations(free, len(open_roles))
    return [Shape("pair", {**given, **dict(zip(open_roles, order, strict=True))}) for order in orders]


def _choices(readings: Sequence[Shape], given: Mapping[str, Columns], head: Sequence[Row]) -> list[Choice]:
    """A choice for each reading. It names the columns that the reading needs, and so leaves no other."""
    spelling = {column_key(name): name for name in columns_of(head)}
    first = next(row for row in head if not row.parse_error)
    choices = []
    for shape in readings[:_MAX_CHOICES]:
        required = next(roles for kind, roles, _ in _KINDS if kind == shape.kind)
        names = {role: [spelling.get(key, key) for key in shape.keys_of(role)] for role in required}
        overrides = tuple(
            column_override(role, name if len(name) > 1 else name[0])
            for role, name in names.items()
            if role not in given
        )
        columns = " → ".join(", ".join(name) for name in names.values())
        label = phrase("data.choices.columns", shape=phrase(f"data.shapes.{shape.kind}"), columns=columns)
        sample = " → ".join(sample_of(first, shape.keys_of(role)) for role in required)
        choices.append(Choice(label, overrides, sample))
    return choices


def _candidates(
    kind: Kind,
    required: Sequence[str],
    optional: Sequence[str],
    given: dict[str, Columns],
    unmapped: list[str],
    head: Sequence[Row],
) -> list[Shape]:
    """Every shape of this kind in which the unmapped columns take the roles that the user has not given."""
    if kind == "conversation" and "response" in given and "messages" not in given:
        return []
    if kind == "text" and not given and not _is_only_text(unmapped):
        return []
    if not given.keys() <= {*required, *optional}:
        return []
    assignments: list[dict[str, Columns]] = [{role: given[role] for role in required if role in given}]
    for role in required:
        if role not in given:
            names = [name for name in _COLUMN_NAMES[role] if name in unmapped]
            if "instruction" in unmapped and "input" in names:
                names.remove("input")  # Beside an instruction, it is what the instruction works on.
            assignments = [roles | {role: name} for roles in assignments for name in names]
    for roles in assignments:
        roles |= given
        for role in optional:
            names = [name for name in _COLUMN_NAMES[role] if name in unmapped and name not in roles.values()]
            if role not in roles and names and _can_take_role(names[0], role, roles, head):
                roles[role] = names[0]
    return [Shape(kind, roles) for roles in assignments]


def _ends_with_user_turn(messages: object) -> bool:
    messages = parse_if_json(messages)
    last = messages[-1] if isinstance(messages, list) and messages else None
    return isinstance(last, dict) and str(last.get("role", last.get("from"))).lower() in ("user", "human")


def _is_only_text(keys: list[str]) -> bool:
    return all(key == "text" or METADATA_COLUMN.fullmatch(key) for key in keys)


def _can_take_role(key: str, role: str, roles: Mapping[str, Columns], head: Sequence[Row]) -> bool:
    """Whether a column that has an optional role's usual name should get that role, beside the `roles` so far."""
    if role == "query":
        return isinstance(roles.get("prompt"), str) and (key == "context" or roles["prompt"] == "instruction")
    if role == "response":  # Beside a conversation, only if that ends with a question.
        messages = [cell_at(row, str(roles["messages"])) for row in head[:1]]
        return all(cell is MISSING or _ends_with_user_turn(cell) for cell in messages)
    if role == "prompt":
        return "messages" not in roles
    return True
