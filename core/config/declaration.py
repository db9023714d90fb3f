"""The vocabulary in which an option is declared, and what the form and the docs read back from it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from inspect import get_annotations
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, Field
from pydantic.fields import FieldInfo

from core.locale import text, translated

AUTO: Literal["auto"] = "auto"
Auto = Literal["auto"]
Group = Literal[
    "main", "stage", "vision", "data", "reading", "prompting", "lora", "optimizer", "progress", "rules", "sweep",
    "trackers", "model", "hardware", "devices", "output", "weights", "rows", "files", "sampling", "hub",
]  # fmt: skip


def _split_commas(value: Any) -> Any:
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


Commas = BeforeValidator(_split_commas)
Digits = BeforeValidator(lambda value: int(value) if isinstance(value, str) and value.isdecimal() else value)
Names = Annotated[list[str], Commas, Field(min_length=1)]
Count = Annotated[int, Field(ge=1)]
Positive = Annotated[float, Field(gt=0)]
Share = Annotated[float, Field(ge=0, lt=1)]


@dataclass(frozen=True)
class Placement:
    group: Group
    when: Mapping[str, tuple[object, ...]]
    forwarded: bool


def option(
    default: Any,
    label: str,
    help: str,
    group: Group,
    *,
    when: Mapping[str, tuple[object, ...]] | None = None,
    forwarded: bool = False,
    **bounds: Any,
) -> Any:
    """Declare an option; a default of `...` makes it required.

    `when` lists the values that other options must have for this one to matter. A `forwarded` option goes to
    transformers' `TrainingArguments` under its own name.
    """
    field = Field(default, title=label, description=help, **bounds)
    field.metadata.append(Placement(group, when or {}, forwarded))
    return field


@dataclass(frozen=True)
class Declared:
    """One option, as declared in the class `owner`."""

    owner: str
    name: str
    field: FieldInfo

    @property
    def placement(self) -> Placement:
        return next(entry for entry in self.field.metadata if isinstance(entry, Placement))

    @property
    def label(self) -> str:
        return translated(f"options.{self.owner}.{self.name}.label", self.field.title or "")

    @property
    def help(self) -> str:
        return translated(f"options.{self.owner}.{self.name}.help", self.field.description or "")

    @property
    def default(self) -> Any:
        return None if self.field.is_required() else self.field.default

    def applies(self, values: Mapping[str, Any]) -> bool:
        """`values` may be as typed, with numbers as text."""
        return all(str(values.get(name)) in map(str, allowed) for name, allowed in self.placement.when.items())

    def takes(self, kind: type) -> bool:
        return any((get_origin(member) or member) is kind for member, _ in self._members())

    @property
    def may_span_lines(self) -> bool:
        return self.takes(str) or self.takes(dict)

    @property
    def choices(self) -> list[str] | None:
        """Every value that the option takes, if they can be listed."""
        choices: list[str] = []
        for member, _ in self._members():
            if member is type(None):
                choices.insert(0, "")
            elif member is bool or get_origin(member) is Literal:
                choices += ["true", "false"] if member is bool else map(str, get_args(member))
            else:
                return None
        return choices

    @property
    def expects(self) -> str:
        """The option's type and bounds, in words."""
        phrases: list[str] = []
        for member, constraints in self._members():
            if get_origin(member) is Literal:
                phrases += map(str, get_args(member))
            elif member is not type(None):
                bounds = [
                    text(f"expects.{bound}", bound=getattr(constraint, bound))
                    for bound in ("gt", "ge", "lt", "le")
                    for constraint in constraints
                    if hasattr(constraint, bound)
                ]
                kind = text(f"expects.{(get_origin(member) or member).__name__}")
                phrases.append(f"{kind} {text('expects.and').join(bounds)}".strip())
        return text("expects.or").join(filter(None, [", ".join(phrases[:-1]), phrases[-1]]))

    def _members(self) -> Iterator[tuple[Any, list[Any]]]:
        """Each alternative of the option's type, with its constraints."""
        annotation = self.field.annotation
        for member in get_args(annotation) if get_origin(annotation) in (Union, UnionType) else [annotation]:
            kind, *notes = get_args(member) if get_origin(member) is Annotated else [member]
            yield kind, self.field.metadata + [entry for note in notes for entry in getattr(note, "metadata", [])]


@cache
def declared(model: type[BaseModel]) -> dict[str, Declared]:
    owners = {name: base.__name__ for base in reversed(model.__mro__) for name in get_annotations(base)}
    return {name: Declared(owners[name], name, field) for name, field in model.model_fields.items()}


def groups_of(model: type[BaseModel]) -> list[Group]:
    return [group for group in get_args(Group) if any(one.placement.group == group for one in declared(model).values())]
