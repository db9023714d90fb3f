"""See what task a dataset holds, without a tokenizer: its kind, its labels, its size and its language."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from statistics import fmean

from core.config.dataset_types import PREFERENCE
from core.config.options import OPTIONS, Options
from core.config.stages import DPO, KTO, SFT
from core.data.answer_kinds import Answered, Kind, kind_of_answers
from core.data.cells import parse_if_json
from core.data.columns.paths import Columns
from core.data.examples import Conversation, Example, RawText, answer_text, prompt_text
from core.data.labels import LabelSet
from core.data.language import ENGLISH, language_of
from core.data.marks import are_mostly_facts, once_a_fact
from core.data.sample import sample_of
from core.data.sets.dataset import DataSet
from core.data.sets.resolve import find_sets
from core.data.source import HEAD_ROWS, Source

_TOOL_CALLS_SHARE = 0.1
_REMEMBERED = 16
_READING_OPTIONS = {name for name, option in OPTIONS.items() if option.metadata.group == "reading"}
_seen: dict[str, "Task"] = {}


@dataclass(frozen=True)
class Task:
    kind: Kind
    rows: int  # that can be trained on. Beyond a million in one dataset, they are not counted.
    labels: dict[str, int] = field(default_factory=dict)  # each with its rows, commonest first; from a sample if many
    fields: tuple[str, ...] = ()  # of a JSON answer
    language: str = ENGLISH  # the commonest, as an ISO 639 code
    is_multilingual: bool = False  # An English model would not do.
    has_images: bool = False
    prompt_bytes: float = 0  # of text in an example, on average
    answer_bytes: float = 0
    columns: dict[str, Columns] = field(default_factory=dict)  # the `columns` that were found by what they hold
    is_counted: bool = True  # Otherwise there are more than `rows`: beyond the million, or on the Hub.
    teaches_facts: bool = False  # Most rows are questions on documents.

    @property
    def has_labels(self) -> bool:
        return self.kind in (Kind.LABELS, Kind.MULTI_LABEL)


def see_task(options: Options, downloads: bool = False) -> Task | None:
    """The task of the training data, whatever the options' stage. They must be located.

    None if no row can be used, or if the data is all on the Hub and nothing `downloads`. Raises what reading raises.
    """
    datasets = [dataset for dataset in find_sets(options, "dataset") if downloads or not dataset.hub]
    key = _cache_key(datasets, options) + ascii(options.dataset)
    if task := _seen.get(key):
        return task
    if not datasets:
        return None
    reading, columns = reading_options(datasets, options)
    samples = [sample_of(Source(dataset, reading, scanned_rows=HEAD_ROWS)) for dataset in datasets]
    rows = [row for sample in samples for row in sample.rows]
    examples = [row.example for row in once_a_fact(rows, lambda row: row.marks)]
    if not examples:
        return None
    if len(_seen) >= _REMEMBERED:
        _seen.clear()
    is_counted = len(datasets) == len(options.dataset) and all(sample.is_counted for sample in samples)
    task = task_of(examples, sum(sample.total for sample in samples))
    teaches_facts = are_mostly_facts([row.marks for row in rows])
    task = _seen[key] = replace(task, columns=columns, is_counted=is_counted, teaches_facts=teaches_facts)
    return task


def task_of(examples: Sequence[Example], rows: int | None = None) -> Task:
    """The task of these examples, which are a random sample of `rows`, or all there are."""
    rows = rows or len(examples)
    prompts = [*map(prompt_text, examples)]
    answers = [*map(answer_text, examples)]
    kind = kind_of(examples)
    language = language_of(answers if kind == Kind.PLAIN_TEXT else prompts)
    return Task(
        kind,
        rows,
        labels=_label_counts(answers, rows) if kind in (Kind.LABELS, Kind.MULTI_LABEL) else {},
        fields=_fields(answers) if kind == Kind.JSON else (),
        language=language.code,
        is_multilingual=language.is_multilingual,
        has_images=any(isinstance(example, Conversation) and example.images for example in examples),
        prompt_bytes=_mean_bytes(map(_context, examples)),
        answer_bytes=_mean_bytes(answers),
    )


def reading_options(datasets: Sequence[DataSet], options: Options) -> tuple[Options, dict[str, Columns]]:
    """Options under which the data shows all that it holds, and the columns that were found for them."""
    reading = options.model_copy(update={"streaming": False})
    dataset_type = options.stage_spec.dataset_type
    if dataset_type.is_plain_text or dataset_type.has_labels or dataset_type.is_prompt_only:
        return reading, {}  # These stages read a file in a way of their own, and the user has chosen one.
    columns = next(filter(None, (Source(dataset, reading).label_columns() for dataset in datasets)), {})
    reading = reading.model_copy(update={"stage": SFT.name, "columns": options.columns | columns})
    first = Source(datasets[0], reading, scanned_rows=HEAD_ROWS)
    shape = first.layout(first.names[0], list(islice(first.rows(first.names[0]), HEAD_ROWS))).shape
    if shape.kind in PREFERENCE.shapes:
        return reading.model_copy(update={"stage": DPO.name}), columns
    return reading.model_copy(update={"stage": KTO.name} if "kto_tag" in shape.roles else {}), columns


def _cache_key(datasets: Sequence[DataSet], options: Options) -> str:
    files = [file for dataset in datasets for file in (*dataset.files.values(), dataset.registry) if file]
    stamps = [(file, (stat := file.stat()).st_size, stat.st_mtime_ns, stat.st_ctime_ns) for file in files]
    values = options.model_dump(include={*_READING_OPTIONS, "stage", "max_samples", "default_system"})
    return ascii(([dataset.entry for dataset in datasets], stamps, values))


def kind_of(examples: Sequence[Example]) -> Kind:
    prompts = [*map(prompt_text, examples)]
    answers = [*map(answer_text, examples)]
    chats = [example for example in examples if isinstance(example, Conversation)]
    if any(chat.rejected for chat in chats):
        return Kind.PREFERENCES
    if any(chat.is_desirable is False for chat in chats):
        return Kind.GOOD_BAD
    if 2 * sum(map(bool, prompts)) < len(examples) and not chats:
        return Kind.PLAIN_TEXT
    calling = sum(any("tool_calls" in message for message in chat.messages) for chat in chats)
    if calling >= _TOOL_CALLS_SHARE * len(examples):
        return Kind.TOOL_CALLS
    return kind_of_answers(Counter(answers), [*map(Answered, prompts, answers)])


def _label_counts(answers: list[str], rows: int) -> dict[str, int]:
    labels = LabelSet.of(answers)
    counts = Counter(dict(zip(labels.names, labels.counts, strict=True)))
    return {name: round(count * rows / len(answers)) for name, count in counts.most_common()}


def _fields(answers: Iterable[str]) -> tuple[str, ...]:
    objects = (value for value in map(parse_if_json, answers) if isinstance(value, dict))
    return tuple(dict.fromkeys(key for value in objects for key in value))


def _context(example: Example) -> str:
    """All that comes before the last answer."""
    if isinstance(example, Conversation):
        earlier = (str(part) for message in example.messages[:-1] for key, part in message.items() if key != "role")
        return "".join((*earlier, str(example.tools or "")))
    return example.prompt if isinstance(example, RawText) else "word" * len(example.ids)


def _mean_bytes(texts: Iterable[str]) -> float:
    return fmean(len(text.encode(errors="replace")) for text in texts)
