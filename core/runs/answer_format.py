"""A run's answer format: stored when it trains, and recovered from its data for a run that has stored none."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import TypeAdapter, ValidationError

from core.config.options import Options
from core.data.answer_format import AnswerFormat
from core.data.examples import Example, answer_text
from core.data.marks import once_a_fact
from core.data.prepare import Examples, PreparedData
from core.files import replace_file
from core.problems import UserError
from core.runs.checkpoints import all_checkpoints
from core.runs.folder import RunFolder
from core.runs.model_ref import ModelRef
from core.runs.seen import exported_from, has_same_data, trained_examples
from core.runs.stored import stored_options
from core.runs.trace import cached_examples
from core.runs.workspace import Workspace

_STORED = TypeAdapter[AnswerFormat | None](AnswerFormat | None)  # null for free text


class _Split(NamedTuple):
    trained: Iterable[Example]
    held_out: Iterable[Example] = ()


def answer_format_of(model_ref: ModelRef) -> AnswerFormat | None:
    """The format of a model's answers. None for free text, without a run, and for a model that generates no text."""
    return _of_run(model_ref.run, ()) if model_ref.run else None


def record_answer_format(run: RunFolder, data: PreparedData, options: Options) -> None:
    """Store the format of the training answers. A stream's are not known yet, and are read when they are needed."""
    is_kept = run.answer_format.exists() and all_checkpoints(run)  # The earlier runs may be gone by now.
    if options.stage_spec.generates and data.examples.has_text and not (options.streaming or is_kept):
        answer_format = _infer(run, options, _split(data.examples, data.train, options), ())
        replace_file(run.answer_format, _STORED.dump_json(answer_format, indent=2) + b"\n")


def _of_run(run: RunFolder, descendants: tuple[Path, ...]) -> AnswerFormat | None:
    with suppress(OSError, ValidationError):
        return _STORED.validate_json(run.answer_format.read_bytes())
    with suppress(UserError, OSError, ValueError):
        options = stored_options(run)
        if options.stage_spec.generates and (split := _recovered_split(run, options)):
            return _infer(run, options, split, descendants)
    return None


def _infer(run: RunFolder, options: Options, split: _Split, descendants: tuple[Path, ...]) -> AnswerFormat | None:
    parent = _parent(run)
    is_loop = parent and parent.path in (*descendants, run.path)  # A run has taken the place of a deleted one.
    earlier = _of_run(parent, (*descendants, run.path)) if parent and not is_loop else None
    if options.stage_spec.dataset_type.is_prompt_only:
        # Rewards teach no answer to the letter. The earlier format holds, unless the references are of another kind.
        references = [one for one in split.trained if _has_reference(one)]
        return earlier and AnswerFormat.of_examples(references, earlier, last_only=True)
    return AnswerFormat.of_examples(split.trained, earlier, options.effective("mask_history"), split.held_out)


def _has_reference(example: Example) -> bool:
    return answer_text(example) not in ("", "?")  # The mark stands in for a missing one.


def _parent(run: RunFolder) -> RunFolder | None:
    """The run whose result, checkpoint or export this one started from."""
    record = run.read_record()
    for folder in (Path(name) for name in (record.started_from, record.model) if name and Path(name).is_absolute()):
        for parent in (RunFolder(folder), RunFolder(folder.parent)):
            if parent.is_run() and parent.read_record().job_kind.trains:
                return parent
        if source := exported_from(folder, Workspace.of(record)):
            return source[0]
    return None


def _recovered_split(run: RunFolder, options: Options) -> _Split | None:
    """The examples from the cache; or else from the data's files, if those have not changed."""
    cached = cached_examples(run)
    if cached and cached.has_text and run.held_out.exists() and not options.streaming:
        trained = np.setdiff1d(np.arange(cached.starts[len(options.dataset)]), np.load(run.held_out))
        return _split(cached, trained, options)
    return _Split(trained_examples(run)) if run.trained_rows.exists() and has_same_data(run) else None


def _split(examples: Examples, trained: np.ndarray, options: Options) -> _Split:
    """The texts of the trained and the held-out examples.

    An `eval_dataset` is no part of it, since that may hold another task.
    """
    others = np.setdiff1d(np.arange(examples.starts[len(options.dataset)]), trained)
    marks = examples.marks
    once = np.fromiter(once_a_fact(trained.tolist(), marks.__getitem__), np.int64)
    return _Split(_texts(examples, once), _texts(examples, others[~marks.has_fact[others]]))


def _texts(examples: Examples, indices: np.ndarray) -> Iterator[Example]:
    """These examples, each once, in the order of their files."""
    is_wanted = np.zeros(examples.starts[-1], bool)
    is_wanted[indices] = True
    for encoded, start in zip(examples.sets, examples.starts, strict=False):
        yield from encoded.texts_of(np.flatnonzero(is_wanted[start : start + len(encoded.index)]))
