"""What a run keeps of its training data: rows for the baselines to learn from, and hashes to compare it with another's.

Text is kept only where the answers are brief, as labels and JSON are. No baseline learns long answers.
"""

import io
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from core.data.examples import Conversation, Example, RawText
from core.data.prepare import Examples, PreparedData
from core.data.reasoning import strip_reasoning
from core.files import replace_file
from core.problems import UserError
from core.runs.folder import RunFolder
from core.runs.seen import has_same_data, trained_examples
from core.runs.stored import stored_options
from core.runs.trace import cached_examples

_MAX_ROWS = 50_000
_MAX_BYTES = 20_000_000
_MAX_BRIEF_WORDS = 20
_LOOKED_AT = 200  # rows, which tell whether the answers are brief
_MAX_LABELS = 5000
_MAX_LONG_ANSWERS = 100_000  # Each has to be read to be hashed, so with more they are left unknown.


class TrainingRow(NamedTuple):
    prompt: str
    answer: str


def write_training_rows(run: RunFolder, data: PreparedData, default_system: str | None, is_stream: bool) -> None:
    rows = _kept(_sample(data.examples, data.train), default_system)
    replace_file(run.baseline_rows, b"".join(map(_line, rows)))
    if data.groups and not is_stream:  # Of a stream, only the first rows are known.
        content = io.BytesIO()
        np.save(content, _hashes(data.examples, len(data.groups.hashes)))
        replace_file(run.data_hashes, content.getvalue())


def training_rows(run: RunFolder) -> list[TrainingRow] | None:
    """The run's training rows with brief answers, or a sample of them if they are many. None if they cannot be had.

    A run that kept none has them read from the cache, or from its files if those have not changed.
    """
    with suppress(UserError, OSError, ValueError, KeyError):
        if run.baseline_rows.exists():
            lines = map(json.loads, run.baseline_rows.read_bytes().splitlines())
            return [TrainingRow(line["prompt"], line["answer"]) for line in lines]
        default_system = stored_options(run).default_system
        if cached := _cached(run):
            examples, count = cached
            return _kept(_sample(examples, np.setdiff1d(np.arange(count), np.load(run.held_out))), default_system)
        if run.trained_rows.exists() and has_same_data(run):
            return _kept(trained_examples(run), default_system)
    return None


def is_sample(rows: list[TrainingRow]) -> bool:
    """Whether these `training_rows` reach a limit, so that the run had more."""
    return len(rows) == _MAX_ROWS or sum(len(_line(row)) for row in rows) > 0.99 * _MAX_BYTES


def data_hashes(run: RunFolder) -> np.ndarray | None:
    """A line for each row of the run's `dataset`, held out or not: its prompt's hash, and its answer's or 0."""
    with suppress(UserError, OSError, ValueError, EOFError):
        if run.data_hashes.exists():
            return np.load(run.data_hashes).reshape(-1, 2)
        if (cached := _cached(run)) and not stored_options(run).streaming:
            return _hashes(*cached)
    return None


def prompt_text(example: Conversation | RawText, default_system: str | None, answer_index: int = -1) -> str:
    """What precedes an answer, without what every row has: the run's system prompt, or a row template's own text."""
    if isinstance(example, RawText):
        cells = [example.prompt[start:end] for start, end in example.cells if start < len(example.prompt)]
        return "\n".join(cells) or example.prompt
    messages = example.messages[:answer_index]
    own = (one for one in messages if one["role"] != "system" or one["content"] != default_system)
    return "\n".join(message["content"] for message in own)


def _cached(run: RunFolder) -> tuple[Examples, int] | None:
    """The run's examples in the cache, and how many of them are of its `dataset`."""
    examples = cached_examples(run)
    if not (examples and examples.has_text and run.held_out.exists()):
        return None
    return examples, examples.starts[len(stored_options(run).dataset)]


def _sample(examples: Examples, indices: np.ndarray) -> Iterator[Example]:
    """These examples in a random order, but first one of each label, so that a sample lacks none."""
    shuffled = np.random.RandomState(0).permutation(np.unique(indices))
    prompts = examples.prompts
    firsts = np.sort(np.unique(prompts.turns["label"][prompts.last[shuffled]], return_index=True)[1])
    if len(shuffled) > _MAX_ROWS and len(firsts) <= _MAX_LABELS:
        shuffled = np.concatenate([shuffled[firsts], np.delete(shuffled, firsts)])
    return filter(None, map(examples.text_of, shuffled[:_MAX_ROWS].tolist()))


def _kept(examples: Iterator[Example], default_system: str | None) -> list[TrainingRow]:
    first = list(islice(examples, _LOOKED_AT))
    first_rows = list(_rows(first, default_system))
    if not first_rows or 2 * sum(_is_brief(row.answer) for row in first_rows) < len(first_rows):
        return []
    kept = []
    size = 0
    for row in islice(chain(first_rows, _rows(islice(examples, _MAX_ROWS), default_system)), _MAX_ROWS):
        size += len(_line(row))
        if size > _MAX_BYTES:
            break
        kept.append(row)
    return kept


def _rows(examples: Iterable[Example], default_system: str | None) -> Iterator[TrainingRow]:
    """A row for each answer that is trained as a good one. Tool calls are left out."""
    for example in examples:
        if isinstance(example, RawText) and example.prompt:
            yield TrainingRow(prompt_text(example, default_system), strip_reasoning(example.answer).strip())
        if not isinstance(example, Conversation) or example.is_desirable is False:
            continue
        last = len(example.messages) - 1
        trains_only_last = example.rejected or example.is_desirable or example.metadata
        for index in [last] if trains_only_last else range(1, last + 1):
            message = example.messages[index]
            if message["role"] == "assistant" and message.get("weight", 1) and "tool_calls" not in message:
                answer = strip_reasoning(message["content"]).strip()
                yield TrainingRow(prompt_text(example, default_system, index), answer)


def _is_brief(answer: str) -> bool:
    is_structured = answer.startswith(("{", "[", "```"))
    return is_structured or (len(answer.split()) <= _MAX_BRIEF_WORDS and len(answer) <= 20 * _MAX_BRIEF_WORDS)


def _line(row: TrainingRow) -> bytes:
    return json.dumps(row._asdict(), ensure_ascii=False).encode(errors="backslashreplace") + b"\n"


def _hashes(examples: Examples, count: int) -> np.ndarray:
    turns = examples.prompts.turns[examples.prompts.last[:count]]
    hashes = np.stack([turns["question"], turns["label"]], 1)
    unhashed = np.flatnonzero(turns["label"] == 0)
    for index in unhashed.tolist() if len(unhashed) <= _MAX_LONG_ANSWERS else ():
        example = examples.text_of(index)
        if isinstance(example, Conversation):
            last = example.messages[-1]
            answer = [last["content"], *(call["function"] for call in last.get("tool_calls", ()))]
            hashes[index, 1] = xxh3_64_intdigest(json.dumps(answer, sort_keys=True).encode())
        elif isinstance(example, RawText):
            hashes[index, 1] = xxh3_64_intdigest(json.dumps([example.answer]).encode())
    return hashes
