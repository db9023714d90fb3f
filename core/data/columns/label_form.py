"""Decide once for a run whether a row has one label or several, and what separates them."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from core.config.declaration import AUTO
from core.config.options import Options
from core.data.examples import Conversation
from core.data.labels import SEPARATORS, find_separator, has_label_lists, listed_labels, separator_name, separator_named
from core.data.sets.dataset import DataSet
from core.data.sets.resolve import all_sets
from core.data.source import Source
from core.lazy import Lazy
from core.problems import UserError

_SCANNED_ROWS = 100_000  # of each dataset
_answer_of = Lazy(".data.tokens.classification:answer_of")  # Other stages start without the encoder and Jinja.


def with_label_form(options: Options, datasets: Sequence[DataSet] = (), rows: int = _SCANNED_ROWS) -> Options:
    """The options without `auto` in `multi_label` and `label_separator`, where the stage has labels.

    The form is needed before the rows are read for good, since it says whether a blank cell is a row without labels.
    It is that of `datasets`, or else of the training datasets.
    """
    if not options.stage_spec.dataset_type.has_classes or AUTO not in (options.multi_label, options.label_separator):
        return options
    is_multi = None if options.multi_label == AUTO else options.multi_label
    separator = separator_named(options.label_separator)
    if is_multi is not False and not separator:
        answers = _training_answers(options, datasets, rows)
        if options.label_separator == AUTO:
            separator = find_separator(answers) or (_any_separator(answers) if is_multi else None)
        if is_multi is None and not separator:
            is_multi = has_label_lists(answers)
    is_multi = bool(separator) if is_multi is None else is_multi
    name = separator_name(separator if is_multi else None)
    return options.model_copy(update={"multi_label": is_multi, "label_separator": name})


def _training_answers(options: Options, datasets: Sequence[DataSet], rows: int) -> Counter[str]:
    answers: Counter[str] = Counter()
    with suppress(UserError):  # It comes again, and at its proper place, when the data is read for good.
        for dataset in datasets or all_sets(options)[: len(options.dataset)]:
            examples = (entry.example for entry in islice(Source(dataset, options).entries(), rows))
            answers.update(_answer_of(example) for example in examples if isinstance(example, Conversation))
    return answers


def _any_separator(answers: Counter[str]) -> str | None:
    """For answers that are said to have several labels: the first mark that any has. None if all are lists."""
    typed = [answer for answer in answers if listed_labels(answer) is None]
    found = (mark for mark in SEPARATORS if any(mark in answer for answer in typed))
    return next(found, SEPARATORS[0]) if typed else None
