"""Decide which of a file's columns make the prompt, so that it is made as the run's were; or ask."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from core.config.options import Options
from core.config.patterns import SLOT
from core.config.yaml_text import column_override
from core.data.columns.joined import as_trained
from core.data.columns.paths import MISSING, Columns, as_names, cell_at, has_column, nested_paths
from core.data.columns.shapes import check_roles, columns_of, detect_shape, sample_of
from core.data.examples import split_row_template
from core.data.rows import Decimal, Row, column_key
from core.locale import phrase
from core.predict.input_file import InputFile
from core.problems import Choice, Problem, UserError
from core.runs.column_roles import Roles, trained_roles
from core.runs.model_ref import ModelRef

_MAIN_ROLES = ("messages", "prompt")
CONTEXT_ROLES = ("query", "system", "history", "tools", "images", "media")
_ANSWER_ROLES = ("response", "reasoning", "chosen", "rejected", "kto_tag")
_ANSWER_NAMES = re.compile(r"output|response|completion|answer|labels?|prediction(_\d+)?|predicted_.*")
_NO_TEXT = re.compile(r"[\W\d_]*|\S*\d\S*|[\d\s/.:,+-]+(T|[AP]M|Z|UTC)?[\d\s:.+Z]*|true|false", re.IGNORECASE)
_MAX_CHOICES = 6

Names = dict[str, list[str]]  # for each role, its columns


@dataclass(frozen=True)
class PromptColumns:
    used: Names  # the file's
    trained: Names  # the run's that they stand in for; of a row template, `prompt` has the slots
    warnings: list[Problem] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        return [name for role in (*_MAIN_ROLES, *CONTEXT_ROLES) for name in self.used.get(role, [])]


class TrainedColumns:
    """What a run's prompts were made of. `layouts` has an entry for each way in which its files were read."""

    def __init__(self, model_ref: ModelRef) -> None:
        options = model_ref.options
        recorded = trained_roles(model_ref.run) if model_ref.run else []
        template = options.data_formatter_template
        if template:
            prompt, answer = split_row_template(template, options.response_template)
            self.layouts: list[Names] = [{"prompt": [*dict.fromkeys(SLOT.findall(prompt))]}]
            answers = SLOT.findall(answer)
        else:
            every = recorded or [options.columns]
            self.layouts = [layout for roles in every if (layout := _prompt_names(roles, options))]
            answers = [name for roles in every for role in _ANSWER_ROLES for name in as_names(roles.get(role))]
        self.answers = {*map(column_key, answers)}
        self.is_template = bool(template)
        self.is_recorded = bool(recorded or template)  # Otherwise recognised columns are not among `layouts`.
        self.has_system_prompt = bool(options.default_system)

    @property
    def keys(self) -> set[str]:
        return {*_keys(name for layout in self.layouts for names in layout.values() for name in names), *self.answers}


def find_prompt_columns(file: InputFile, trained: TrainedColumns, given: Mapping[str, Columns]) -> PromptColumns:
    """The columns that the user named, else the run's, else the only ones that can be meant. Raises if in doubt."""
    head = file.head
    check_roles(given)
    chosen = {role: as_names(given[role]) for role in (*_MAIN_ROLES, *CONTEXT_ROLES) if role in given}
    for name in (name for names in chosen.values() for name in names):
        if not has_column(head, column_key(name)):
            found = ", ".join([*columns_of(head), *(nested_paths(head) if "." in name else ())][:30])
            raise UserError(Problem("column_missing", "columns", file=file.name, column=name, found=found))

    fitting = [layout for layout in trained.layouts if all(_has(head, layout.get(role, [])) for role in _MAIN_ROLES)]
    layout = max(fitting, key=lambda one: sum(_has(head, names) for names in one.values()), default=None)
    layout = layout or next(iter(trained.layouts), {})
    main = {role: chosen[role] for role in _MAIN_ROLES if chosen.get(role)}
    if not main:
        main = {role: layout[role] for role in _MAIN_ROLES if role in layout} if fitting else {}
        main = main or _other_main_columns(file, trained, layout, chosen)
        if not file.repeated.isdisjoint(_keys(main.get("prompt", []))):
            raise UserError(_question(file, layout, _text_columns(head, trained.answers)))

    # A column that the run did not have stays out of the prompt, even if it is called `context` or `system`.
    context = {role: layout[role] for role in CONTEXT_ROLES if role in layout}
    if not trained.is_template and ("messages" in main or not trained.is_recorded):
        context = _recognised(head, main, CONTEXT_ROLES) | context
    taken = _keys(name for names in (main | chosen).values() for name in names)
    context = {role: names for role, names in context.items() if taken.isdisjoint(_keys(names))}
    used = {role: names for role, names in (context | chosen | main).items() if names}
    if trained.is_template and len(used.get("prompt", [])) != len(layout["prompt"]):
        raise UserError(_question(file, layout, []))
    return PromptColumns(used, layout, _differences(file, used, layout, trained))


def _prompt_names(roles: Roles, options: Options) -> Names:
    """The prompt's roles. Several columns are written under their names, so those are spelt as in `columns`."""
    spelling = {column_key(name): name for columns in options.columns.values() for name in as_names(columns)}
    names = {role: [spelling.get(key, key) for key in as_names(columns)] for role, columns in roles.items()}
    if "text" in names and options.response_template:
        return {"prompt": names["text"]}
    layout = {role: names[role] for role in (*_MAIN_ROLES, *CONTEXT_ROLES) if names.get(role)}
    return layout if layout.keys() & {*_MAIN_ROLES} else {}


def _other_main_columns(file: InputFile, trained: TrainedColumns, layout: Names, chosen: Names) -> Names:
    """For a file that lacks the run's columns: its conversations, its column of a usual name, or its only text."""
    head = file.head
    context = (name for role in CONTEXT_ROLES for name in (layout | chosen).get(role, []))
    candidates = _text_columns(head, {*trained.answers, *_keys(context)})
    recognised = {} if trained.is_template else _recognised(head, {}, _MAIN_ROLES)
    if "messages" in recognised:
        return {"messages": recognised["messages"]}
    if len(layout.get("prompt", [])) <= 1:
        if len(candidates) == 1:
            return {"prompt": candidates}
        if len(columns := columns_of(head)) == 1 and column_key(columns[0]) not in trained.answers:
            return {"prompt": columns}
        if "prompt" in recognised and _keys(recognised["prompt"]) <= _keys(candidates):
            return recognised
    raise UserError(_question(file, layout, candidates))


def _recognised(head: Sequence[Row], main: Names, roles: Sequence[str]) -> Names:
    """The columns that training would give these roles by their usual names."""
    answer = "\0answer"  # stands in, since a prompt alone is no shape
    with_answer = [Row(0, {answer: ""}), *head]
    for rows, mapping in ((head, {}), (with_answer, {"response": answer})):
        with suppress(UserError):
            shape = detect_shape(rows, {**main, **mapping}, None, "")
            if shape.kind != "text":
                return {role: shape.keys_of(role) for role in roles if role in shape.roles}
    return {}


def _text_columns(head: Sequence[Row], excluded: set[str]) -> list[str]:
    """The columns that hold words, and not answers, numbers, dates or identifiers. The longest texts come first."""
    lengths = {}
    for name in columns_of(head):
        key = column_key(name)
        cells = [cell for row in head if (cell := cell_at(row, key)) is not MISSING and cell not in (None, "")]
        texts = [str(cell) for cell in cells if _is_text(cell)]
        if 2 * len(texts) > len(cells) and key not in excluded and not _ANSWER_NAMES.fullmatch(key):
            lengths[name] = sum(map(len, texts))
    return sorted(lengths, key=lambda name: -lengths[name])


def _is_text(cell: object) -> bool:
    if isinstance(cell, str) and not isinstance(cell, Decimal):
        cell = cell.strip()
        return len(cell) > 64 or not (_NO_TEXT.fullmatch(cell) and (cell.isascii() or not any(map(str.isalpha, cell))))
    return isinstance(cell, list | dict)


def _question(file: InputFile, layout: Names, candidates: list[str]) -> Problem:
    head = file.head
    first = next(row for row in head if not row.parse_error)
    wanted = layout.get("prompt", [])
    if len(wanted) > 1:
        missing = [name for name in wanted if not _has(head, [name])]
        free = [name for name in columns_of(head) if name in candidates and column_key(name) not in _keys(wanted)]
        readings = []
        if len(missing) == 1:
            readings = [[other if name in missing else name for name in wanted] for other in free]
        elif missing and len(free) == len(missing):
            readings = [[*as_trained([*(name for name in wanted if name not in missing), *free], wanted).values()]]
        problem = Problem("predict_which_columns", "columns", file=file.name, columns=", ".join(wanted))
    else:
        readings = [[name] for name in candidates or columns_of(head)]
        problem = Problem("predict_which_column", "columns", file=file.name)
    return problem.asking(
        Choice(
            phrase("predict.read_column", columns=", ".join(names)),
            (column_override("prompt", names if len(names) > 1 else names[0]),),
            sample_of(first, [*map(column_key, names)]),
        )
        for names in readings[:_MAX_CHOICES]
    )


def _differences(file: InputFile, used: Names, layout: Names, trained: TrainedColumns) -> list[Problem]:
    """A warning if the prompts lack something that the run's had."""
    if "messages" in used:
        return []
    expected = [
        role for role in CONTEXT_ROLES if role in layout and not (role == "system" and trained.has_system_prompt)
    ]
    in_prompt = _keys(used["prompt"])
    lacking = [
        name
        for role in expected
        if role not in used or not _has(file.head, used[role])
        for name in layout[role]
        if column_key(name) not in in_prompt
    ]
    warnings = []
    if lacking:
        warnings.append(Problem("predict_column_lacking", "columns", file=file.name, columns=", ".join(lacking)))
    if len(used["prompt"]) != len(wanted := layout.get("prompt", used["prompt"])):
        names = {"trained": ", ".join(wanted), "used": ", ".join(used["prompt"])}
        warnings.append(Problem("predict_columns_differ", "columns", **names))
    return warnings


def _has(head: Sequence[Row], names: Iterable[str]) -> bool:
    return all(has_column(head, key) for key in _keys(names))


def _keys(names: Iterable[str]) -> set[str]:
    return {*map(column_key, names)}
