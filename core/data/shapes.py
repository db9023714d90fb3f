"""Decide which column plays which role, from the columns' names or the user's mapping."""

from collections.abc import Mapping, Sequence

from core.data.read import column_key
from core.problems import Problem, UserError

ROLES = ("prompt", "query", "response", "system", "history", "messages")

# A file has a shape when it has all of the shape's columns.
_SHAPES: tuple[dict[str, str], ...] = (
    {"messages": "messages"},
    {"messages": "conversations"},
    {"prompt": "instruction", "response": "output"},
    {"prompt": "instruction", "response": "response"},
    {"prompt": "prompt", "response": "completion"},
    {"prompt": "prompt", "response": "response"},
    {"prompt": "question", "response": "answer"},
    {"prompt": "query", "response": "response"},
    {"prompt": "input", "response": "output"},
)
_COMPANIONS = {"system": "system", "history": "history"}


def expected_columns(mapping: Mapping[str, str]) -> set[str]:
    return {column_key(name) for shape in (*_SHAPES, _COMPANIONS, mapping) for name in shape.values()}


def assign_roles(columns: Sequence[str], mapping: Mapping[str, str], file: str) -> dict[str, str]:
    """Map each role that the file fills to its column's key."""
    keys = {column_key(name) for name in columns}
    found = ", ".join(columns[:30])
    for role, name in mapping.items():
        if role not in ROLES:
            raise UserError(Problem("unknown_role", "columns", role=role, roles=", ".join(ROLES)))
        if column_key(name) not in keys:
            raise UserError(Problem("column_missing", "columns", file=file, column=name, found=found))
    roles = {role: column_key(name) for role, name in mapping.items()}
    if "messages" not in roles and not {"prompt", "response"} <= roles.keys():
        roles = _detect(keys, roles, file, found)
    if "messages" not in roles and roles["prompt"] == roles["response"]:
        raise UserError(Problem("columns_same", "columns", column=roles["prompt"]))
    companions = _COMPANIONS | ({"query": "input"} if roles.get("prompt") == "instruction" else {})
    return {role: key for role, key in companions.items() if key in keys - set(roles.values())} | roles


def _detect(keys: set[str], given: dict[str, str], file: str, found: str) -> dict[str, str]:
    fits: list[dict[str, str]] = []
    for shape in _SHAPES:
        roles = shape | given
        is_alpaca_input = roles.get("prompt") == "input" and "instruction" in keys
        overruled = "messages" in shape and given.keys() & {"prompt", "response"}
        if set(roles.values()) <= keys and roles not in fits and not is_alpaca_input and not overruled:
            fits.append(roles)
    if not fits:
        raise UserError(Problem("shape_unknown", "columns", file=file, found=found))
    if len(fits) > 1:
        readings = "; ".join(" → ".join(roles.values()) for roles in fits)
        raise UserError(Problem("shape_ambiguous", "columns", file=file, readings=readings))
    return fits[0]
