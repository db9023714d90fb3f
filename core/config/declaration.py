"""How an option is declared, and what the form, the checks and the docs read back from a declaration."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from inspect import get_annotations
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Protocol, Union, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, GetCoreSchemaHandler
from pydantic.fields import FieldInfo
from pydantic_core import CoreSchema, core_schema

from core.config.paths import VALUE_TYPES, PathKind, PathRule
from core.locale import Phrase, join_phrases, phrase, translated

AUTO: Literal["auto"] = "auto"
Auto = Literal["auto"]
Group = Literal[
    "main", "stage", "vision", "data", "reading", "prompting", "lora", "experts", "optimizer", "progress", "rules",
    "sweep", "trackers", "model", "hardware", "devices", "output", "weights", "rows", "files", "sampling", "hub",
    "endpoint",
]  # fmt: skip
Conditions = Mapping[str, tuple[object, ...]]  # for each other option, the values that it must have
_PLAIN_TYPES = (str, int, float, bool, list, dict, NoneType, Any)  # what an option may hold without a `PathRule`


def _split_commas(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return [part.strip() for part in value.split(",") if part.strip()]


Commas = BeforeValidator(_split_commas)
Digits = BeforeValidator(lambda value: int(value) if isinstance(value, str) and value.isdecimal() else value)
Names = Annotated[list[str], Commas, Field(min_length=1)]
DataSets = Annotated[Names, PathRule(PathKind.DATA)]
ClassNames = Annotated[Names, PathRule(PathKind.CODE)]
Count = Annotated[int, Field(ge=1)]
RowNumber = Annotated[int, Field(ge=0)]
Positive = Annotated[float, Field(gt=0)]
Share = Annotated[float, Field(ge=0, lt=1)]


class OptionSet(BaseModel):
    """The base of every class of options."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True, defer_build=True
    )

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        super().__pydantic_init_subclass__(**kwargs)
        for option in declared(cls).values():
            option.check_path_type()

    def applies(self, name: str) -> bool:
        """Whether an option matters, given the values of the others."""
        return declared(type(self))[name].applies(vars(self))

    def effective(self, name: str) -> Any:
        """An option's value where it applies, and its default where it does not."""
        return getattr(self, name) if self.applies(name) else declared(type(self))[name].default


class _Record(Protocol):
    """A stage or a tuner, as far as a declaration needs to know it."""

    @property
    def label(self) -> str: ...
    @property
    def options(self) -> tuple[str, ...]: ...


@dataclass(frozen=True, eq=False)
class NameOf:
    """Marks an option whose value names one of `records`, as `stage` names a stage.

    An option that some of the records list in their `options` applies only with those.
    """

    records: Mapping[str, _Record]

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_after_validator_function(self._check, handler(source))

    def _check(self, name: str) -> str:
        if name not in self.records:
            raise ValueError(name)
        return name


@dataclass(frozen=True)
class OptionMetadata:
    """The arguments of `option` that pydantic's `Field` has no place for."""

    group: Group
    when: Conditions
    forwarded: bool
    runs_code: bool
    search_terms: tuple[str, ...]


def option(
    default: Any,
    label: str,
    help: str,
    group: Group,
    *,
    when: Conditions | None = None,
    forwarded: bool = False,
    runs_code: bool = False,
    search_terms: str = "",
    **bounds: Any,
) -> Any:
    """Declare an option; a default of `...` makes it required.

    `when` lists the values that other options must have for this one to matter. Stages and tuners list their own.
    A `forwarded` option goes to transformers' `TrainingArguments` under its own name.
    One that `runs_code` can start other programs, so a dashboard that forbids remote code forbids it too.
    `search_terms` are its usual names and the symptoms that it helps with, in English and separated by commas.
    Its keys in other tools belong in `compat.foreign_keys`.
    """
    field = Field(default, title=label, description=help, **bounds)
    field.metadata.append(OptionMetadata(group, when or {}, forwarded, runs_code, tuple(_split_commas(search_terms))))
    return field


@dataclass(frozen=True)
class OptionSpec:
    """One option, as declared in the class `owner`. `class_fields` are all the fields of its class."""

    owner: str
    name: str
    field: FieldInfo
    class_fields: Mapping[str, FieldInfo]

    @cached_property
    def selectors(self) -> dict[str, NameOf]:
        """The options of its class whose value names a record, such as `stage`."""
        fields = self.class_fields.items()
        return {name: entry for name, field in fields for entry in field.metadata if isinstance(entry, NameOf)}

    @cached_property
    def metadata(self) -> OptionMetadata:
        return next(entry for entry in self.field.metadata if isinstance(entry, OptionMetadata))

    @cached_property
    def path_rule(self) -> PathRule | None:
        rules = (entry for _, metadata in self._members() for entry in metadata if isinstance(entry, PathRule))
        return next(rules, None)

    def path_kind(self, values: Mapping[str, Any]) -> PathKind | None:
        """The kind of path that it holds, given the other options' values."""
        rule = self.path_rule
        return rule.kind if rule and not values.get(rule.unless) else None

    @property
    def when(self) -> Conditions:
        """The values that other options must have for it to apply: the stages and tuners that list it, then its own."""
        listed_by = {
            key: tuple(name for name, record in selector.records.items() if self.name in record.options)
            for key, selector in self.selectors.items()
        }
        return {key: names for key, names in listed_by.items() if names} | dict(self.metadata.when)

    @property
    def label(self) -> str:
        return self.label_phrase.localized()

    @property
    def label_phrase(self) -> Phrase:
        """The label as a value of a `Problem`."""
        return Phrase(self.field.title or "", f"options.{self.owner}.{self.name}.label")

    @property
    def help(self) -> str:
        return translated(f"options.{self.owner}.{self.name}.help", self.field.description or "")

    @property
    def default(self) -> Any:
        return None if self.field.is_required() else self.field.default

    def applies(self, values: Mapping[str, Any]) -> bool:
        """Whether it has an effect, given the other options' values. They may be as typed, with numbers as text."""
        return all(str(values.get(name)) in map(str, allowed) for name, allowed in self.when.items())

    @property
    def applies_by_default(self) -> bool:
        return self.applies({name: field.default for name, field in self.class_fields.items()})

    def takes(self, kind: type) -> bool:
        """Whether `kind` is one of the alternatives of its type."""
        return any((get_origin(member) or member) is kind for member, _ in self._members())

    @property
    def may_span_lines(self) -> bool:
        return self.takes(str) or self.takes(dict)

    @property
    def choices(self) -> list[str] | None:
        """Every value that the option takes, if they can be listed."""
        choices: list[str] = []
        for member, _ in self._members():
            if member is NoneType:
                choices.insert(0, "")
            elif member is bool:
                choices += ["true", "false"]
            elif get_origin(member) is Literal:
                choices += map(str, get_args(member))
            else:
                return None
        return choices

    @property
    def literals(self) -> list[str]:
        """The words that its type spells out, at any depth, such as `wandb` in a list of trackers."""
        parts = [part for member, _ in self._members() for part in _parts_of(member)]
        values = [value for part in parts if get_origin(part) is Literal for value in get_args(part)]
        return [value for value in values if isinstance(value, str)]

    @property
    def expects(self) -> Phrase:
        """The option's type and bounds, in words."""
        alternatives: list[Phrase] = []
        for member, constraints in self._members():
            if get_origin(member) is Literal:
                alternatives += [Phrase(str(choice)) for choice in get_args(member)]
            elif member is not NoneType:
                bounds = [
                    phrase(f"expects.{bound}", bound=getattr(constraint, bound))
                    for bound in ("gt", "ge", "lt", "le")
                    for constraint in constraints
                    if hasattr(constraint, bound)
                ]
                kind = phrase(f"expects.{(get_origin(member) or member).__name__}")
                limits = join_phrases(bounds, phrase("expects.and"))
                alternatives.append(join_phrases([kind, limits], " ") if bounds else kind)
        return join_alternatives(alternatives)

    def check_path_type(self) -> None:
        """Raise TypeError if its type could hold a path that `Access.locate` would not find."""
        for member, metadata in self._members():
            rules = {entry for entry in metadata if isinstance(entry, PathRule)}
            if not rules:
                is_safe = _is_plain(member)
            elif rules == {self.path_rule}:
                is_safe = member is NoneType or all(member in VALUE_TYPES[rule.kind] for rule in rules)
            else:
                is_safe = False  # Only the first rule would be applied.
            if not is_safe:
                raise TypeError(f"{self.owner}.{self.name} may hold a path: give it one type from core.config.paths")

    def _members(self) -> Iterator[tuple[Any, list[Any]]]:
        """Each alternative of the option's type, with its metadata."""
        if selector := self.selectors.get(self.name):
            yield Literal[tuple(selector.records)], []
            return
        annotation = self.field.annotation
        is_union = get_origin(annotation) in (Union, UnionType)
        members = get_args(annotation) if is_union else [annotation]
        for member in members:
            kind, *extras = get_args(member) if get_origin(member) is Annotated else [member]
            # A `Field` among the extras holds several constraints.
            metadata = [entry for extra in extras for entry in getattr(extra, "metadata", [extra])]
            yield kind, self.field.metadata + metadata


@cache
def declared(model: type[BaseModel]) -> dict[str, OptionSpec]:
    """The options of a class, by name."""
    fields = model.model_fields
    owners = {name: base.__name__ for base in reversed(model.__mro__) for name in get_annotations(base)}
    return {name: OptionSpec(owners[name], name, field, fields) for name, field in fields.items()}


def _parts_of(annotation: Any) -> Iterator[Any]:
    """The leaves of a type, such as `str` and `Path` in `dict[str, Path]`, and any `PathRule` inside it."""
    origin = get_origin(annotation)
    if origin is Annotated:
        kind, *extras = get_args(annotation)
        yield from _parts_of(kind)
        yield from (extra for extra in extras if isinstance(extra, PathRule))
    elif origin is None or origin is Literal:
        yield annotation
    else:
        for argument in get_args(annotation):
            yield from _parts_of(argument)


def _is_plain(annotation: Any) -> bool:
    return all(get_origin(part) is Literal or part in _PLAIN_TYPES for part in _parts_of(annotation))


def join_alternatives(phrases: list[Phrase]) -> Phrase:
    """Join as "a, b or c". It takes one phrase at least."""
    *others, last = phrases
    return join_phrases([join_phrases(others, ", "), last], phrase("expects.or")) if others else last


def groups_of(model: type[BaseModel]) -> list[Group]:
    """The groups that hold any of a class's options, in the page's order."""
    used = {declaration.metadata.group for declaration in declared(model).values()}
    return [group for group in get_args(Group) if group in used]


def paths_of_kind(model: type[BaseModel], kind: PathKind) -> list[str]:
    """The names of the options whose type has this kind of path."""
    return [name for name, option in declared(model).items() if option.path_rule and option.path_rule.kind is kind]
