"""The config being edited. It may be invalid, and no edit throws any of it away.

The YAML text is the draft. The form, the preview, the audit and Start all derive from it.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from core.config.check import check_draft, no_effect_warnings, typo_warnings, validated
from core.config.compat.llamafactory import from_llamafactory
from core.config.options import OPTIONS, PLACEHOLDER, PLACEHOLDERS, Options
from core.config.sweep_space import space_of
from core.config.yaml_edit import readable_values, with_value
from core.config.yaml_text import apply_overrides, dump_value, parse_config, parse_value
from core.problems import Problem, UserError

# The options that say how one particular file is read.
FILE_OPTIONS = ("columns", "column_types", "sheet", "header_row", "dataset_encoding", "read_hidden_rows", "file_splits")
_OUTLAST_THE_DATA = ("dataset", "stage")


@dataclass(frozen=True)
class Draft:
    source: str = ""
    # What an example or an answer about the data has set, as the form shows it. It goes when other data is chosen.
    of_data: Mapping[str, str] = field(default_factory=dict)
    # Values that another choice in the form made pointless, such as a LoRA rank under Full. They return with it.
    set_aside: Mapping[str, Any] = field(default_factory=dict)
    # What the page has chosen, and not the user, as the form shows it. Only this may be changed to fit other data.
    suggested: Mapping[str, str] = field(default_factory=dict)
    # The entries of `dataset` that the user has chosen over the latest version of that data.
    pinned: Sequence[str] = ()

    @cached_property
    def config(self) -> dict[str, Any]:
        """The keys as they were typed, as far as they can be read."""
        return readable_values(self.source)

    @cached_property
    def values(self) -> dict[str, Any]:
        """The options that are set, unchecked, with LLaMA-Factory's keys translated."""
        return _translated(self.config)

    @cached_property
    def options(self) -> Options:
        """The options without those that are refused, so that one bad number does not stop the preview."""
        known = PLACEHOLDERS | {name: value for name, value in self.values.items() if name in OPTIONS}
        try:
            return validated(Options, known)
        except UserError as error:
            refused = {problem.field for problem in error.problems}
        return validated(Options, PLACEHOLDERS | {name: known[name] for name in known.keys() - refused})

    @property
    def has_data(self) -> bool:
        return self.options.dataset != [PLACEHOLDER]

    def is_suggested(self, name: str) -> bool:
        """Whether an option is still as the page has chosen it."""
        return name in self.suggested and self.suggested[name] == self.entries.get(
            name, dump_value(OPTIONS[name].default)
        )

    @cached_property
    def problems(self) -> list[Problem]:
        """What would refuse the config, apart from its files and from required options that are still missing."""
        problems: list[Problem] = []
        for check in (
            lambda: parse_config(self.source),
            lambda: from_llamafactory(self.config),
            lambda: space_of(check_draft(self.values)),
        ):
            try:
                check()
            except UserError as error:
                problems += error.problems
        return problems

    @property
    def warnings(self) -> list[Problem]:
        unused: list[Problem] = []
        with suppress(UserError):
            _, unused = from_llamafactory(self.config)
        return [*unused, *no_effect_warnings(self.options), *typo_warnings(self.options)]

    @cached_property
    def entries(self) -> dict[str, str]:
        """What the form's boxes show, for each option that is set. A choice is spelt as the form spells it."""
        entries = {name: dump_value(value) for name, value in self.values.items() if name in OPTIONS}
        for name in entries.keys() & self.options.model_fields_set:
            if OPTIONS[name].choices:
                entries[name] = dump_value(getattr(self.options, name))
        return entries

    def with_entry(self, name: str, typed: str) -> "Draft":
        """The draft after `typed` was typed or chosen in an option's box."""
        try:
            value = parse_value(name, typed)
        except UserError:
            value = typed  # It is kept as text, which the option then refuses.
        draft = self.with_values({name: value})
        option = OPTIONS[name]
        is_default = typed == dump_value(option.default) and name not in self.options.stage_spec.own_defaults
        if option.choices and is_default:
            unset = self.with_values({name: None})
            draft = draft if name in unset.values else unset  # A LLaMA-Factory config has other defaults.
        if name == "dataset" and _files(self).isdisjoint(_files(draft)):
            return draft._without_data_options()
        return draft

    def with_values(self, values: Mapping[str, Any]) -> "Draft":
        """The draft with these options set by the user, or for None unset."""
        draft = self
        for name, value in values.items():
            draft = draft._spelling_out(name)._written({name: value})
        of_data = {name: entry for name, entry in self.of_data.items() if name not in values}
        set_aside = {name: value for name, value in self.set_aside.items() if name not in values}
        suggested = {name: entry for name, entry in self.suggested.items() if name not in values}
        return replace(draft, of_data=of_data, set_aside=set_aside, suggested=suggested)._settled(self)

    def with_answers(self, values: Mapping[str, Any]) -> "Draft":
        """The draft with options that hold for its present data only."""
        draft = self.with_values(values)
        users_own = self.values.keys() - self.of_data.keys() - {*FILE_OPTIONS}
        tied = (values.keys() & draft.entries.keys()) - users_own - {*_OUTLAST_THE_DATA}
        return replace(draft, of_data={**draft.of_data, **{name: draft.entries[name] for name in tied}})

    def with_overrides(self, overrides: Sequence[str]) -> "Draft":
        """The draft after a question about its data was answered with these `key=value` texts."""
        applied = apply_overrides(self.values, overrides)
        return self.with_answers({name: applied[name] for name in overridden(overrides)})

    def with_table(self, overrides: Sequence[str]) -> "Draft":
        """The draft with another sheet or header row of its one dataset, without what was picked in the last one."""
        outdated = ("columns", "header_row") if "sheet" in overridden(overrides) else ("columns",)
        picked = [name for name in outdated if name in self.of_data and len(self.options.dataset) == 1]
        return self.with_values(dict.fromkeys(picked)).with_overrides(overrides)

    def with_data(self, entry: str, keeps_file_options: bool = False) -> "Draft":
        """The draft for another dataset, without what was said of the previous one."""
        if self.options.dataset == [entry]:
            return self
        cleared = {} if keeps_file_options else {name: None for name in FILE_OPTIONS if name in self.values}
        if self._validates_on_own_split():
            cleared["eval_dataset"] = None
        dataset = [entry] if "," in entry else entry
        return self._without_data_options().with_values(cleared | {"dataset": dataset})

    def with_example(self, example: Mapping[str, Any]) -> "Draft":
        """The draft with an example's data, and with those of its options that the user has not set."""
        draft = self.with_data(example["dataset"])
        return draft.with_answers({name: value for name, value in example.items() if name not in draft.values})

    def _validates_on_own_split(self) -> bool:
        """Whether `eval_dataset` is a part of `dataset`, as `folder@validation` is of `folder`."""
        wholes = {entry.rpartition("@")[0] for entry in self.options.eval_dataset or []}
        return bool(wholes) and wholes <= {entry.removesuffix("@train") for entry in self.options.dataset}

    def _without_data_options(self) -> "Draft":
        unchanged = [name for name, entry in self.of_data.items() if self.entries.get(name) == entry]
        set_aside = {name: value for name, value in self.set_aside.items() if name not in self.of_data}
        return replace(self.with_values(dict.fromkeys(unchanged)), of_data={}, set_aside=set_aside)

    def _written(self, values: Mapping[str, Any]) -> "Draft":
        source = self.source
        for name, value in values.items():
            source = with_value(source, name, value)
        return replace(self, source=source)

    def _spelling_out(self, name: str) -> "Draft":
        """The draft with each LLaMA-Factory key that decides this option replaced by the options that it stands for."""
        config = {key: value for key, value in self.config.items() if key not in (name, "do_train")}
        whole = _translated(config)
        draft = self
        for key in [key for key in config if key not in OPTIONS] if name in whole else []:
            rest = _translated({other: value for other, value in config.items() if other != key})
            decided = {option: value for option, value in whole.items() if rest.get(option) != value}
            if name in decided:
                draft = draft._written({key: None} | decided)
        return draft

    def _settled(self, before: "Draft") -> "Draft":
        """The draft with the options that have just ceased to apply set aside, and those that apply again put back."""
        given = {name: value for name, value in self.config.items() if name in OPTIONS and value is not None}
        leaving = {
            name: value
            for name, value in given.items()
            if before.options.applies(name) and not self.options.applies(name)
        }
        returning = {name: value for name, value in self.set_aside.items() if self.options.applies(name)}
        if not leaving and not returning:
            return self
        changes = dict.fromkeys(leaving) | {name: value for name, value in returning.items() if name not in given}
        set_aside = {name: value for name, value in self.set_aside.items() if name not in returning} | leaving
        return replace(self._written(changes), set_aside=set_aside)._settled(self)


def overridden(overrides: Iterable[str]) -> list[str]:
    """The options that these `key=value` and `key.entry=value` texts set."""
    return [override.partition("=")[0].partition(".")[0] for override in overrides]


def _translated(config: Mapping[str, Any]) -> dict[str, Any]:
    """A config's values in Tuneboard's keys. A key that the translation refuses is left out."""
    try:
        values, _ = from_llamafactory(config)
    except UserError:
        accepted: dict[str, Any] = {}
        values = {}
        for key, value in config.items():
            with suppress(UserError):
                values, _ = from_llamafactory(accepted | {key: value})
                accepted[key] = value
    return {name: value for name, value in values.items() if value is not None}


def _files(draft: Draft) -> set[str]:
    """The names of a draft's datasets, without their `#count`."""
    return {entry.partition("#")[0] for entry in draft.options.dataset} if draft.has_data else set()
