"""Render, tokenize and truncate a dataset's entries, a batch at a time."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

from core.config.options import Options
from core.data.cutoff import block_size_for
from core.data.examples import Example, RawText, Tokens
from core.data.rows import UnusableRow
from core.data.source import Entry
from core.data.tokens.encode import Encoder
from core.data.tokens.encoded import Encoded
from core.data.tokens.sequences import Rendered

_BATCH_CHARACTERS = 400_000
_ROW_OVERHEAD = 100  # counted for each row, so that dropped and tiny rows fill a batch too


class EncodedRow(NamedTuple):
    """A row's sequences. A dropped row has none, and its entry has the reason."""

    entry: Entry
    sequences: list[Encoded]
    length: int  # of its longest sequence before any cut; 0 if it could not be encoded


def encode_entries(entries: Iterable[Entry], encoder: Encoder, cutoff: int, options: Options) -> Iterator[EncodedRow]:
    """Encode entries in order. While a thread tokenizes one batch, without the GIL, the next is read and rendered."""
    block_size = block_size_for(options, cutoff)

    def finish(batch: list[Entry], tokenized: Future[list[list[Encoded]]]) -> Iterator[EncodedRow]:
        return (
            _apply_cutoff(*pair, encoder, cutoff, block_size, options)
            for pair in zip(batch, tokenized.result(), strict=True)
        )

    with ThreadPoolExecutor(max_workers=1) as thread:
        waiting = None
        for batch, rendered in _rendered_batches(entries, encoder):
            earlier = waiting
            waiting = (batch, thread.submit(encoder.tokenize, rendered))
            if earlier:
                yield from finish(*earlier)
        if waiting:
            yield from finish(*waiting)


def _rendered_batches(entries: Iterable[Entry], encoder: Encoder) -> Iterator[tuple[list[Entry], list[Any]]]:
    """Batches of entries with their rendered examples. A dropped row's is an empty list."""
    batch: list[Entry] = []
    rendered: list[Any] = []
    size = 0
    for entry in entries:
        try:
            sequences = encoder.render(entry.example, entry.flags) if entry.example else []
        except UnusableRow as error:
            entry = _dropped(entry, error)
            sequences = []
        batch.append(entry)
        rendered.append(sequences)
        size += _ROW_OVERHEAD
        size += len(sequences.ids) if isinstance(sequences, Tokens) else sum(map(_characters, sequences))
        if size > _BATCH_CHARACTERS:
            yield batch, rendered
            batch = []
            rendered = []
            size = 0
    if batch:
        yield batch, rendered


def _characters(sequence: Rendered) -> int:
    return len(sequence.text) + sum(map(len, sequence.images))


def _apply_cutoff(
    entry: Entry, sequences: list[Encoded], encoder: Encoder, cutoff: int, block_size: int, options: Options
) -> EncodedRow:
    """Fit a row's sequences to the max sequence length: split plain text, and truncate or drop anything else."""
    if entry.example is None:
        return EncodedRow(entry, [], 0)
    sequences = [sequence for sequence in sequences if all(side.spans for side in sequence.sides)]
    if not sequences:
        return EncodedRow(_dropped(entry, UnusableRow("nothing_trained")), [], 0)
    length = max(sequence.length for sequence in sequences)
    if length > block_size and not sequences[0].images and _is_split(entry.example, options):
        return EncodedRow(entry, [block for text in sequences for block in text.windows(block_size)], block_size)
    if length <= cutoff:
        return EncodedRow(entry, sequences, length)
    if options.long_examples == "drop":
        return EncodedRow(_dropped(entry, UnusableRow("too_long", cutoff=cutoff)), [], length)
    truncated = [encoder.truncate(sequence, cutoff) for sequence in sequences]
    kept = [*filter(_is_trainable, truncated)]
    cuts_answer = any(side.spans[-1][1] > cutoff for whole in sequences for side in whole.sides if not side.metadata)
    if options.long_examples == "whole" and (cuts_answer or len(kept) < len(sequences)):
        return EncodedRow(_dropped(entry, UnusableRow("over_cutoff", length=length, cutoff=cutoff)), [], length)
    if not kept:
        return EncodedRow(_dropped(entry, UnusableRow("beyond_cutoff", cutoff=cutoff)), [], length)
    if cuts_answer:
        entry.flags.add("answers_cut")
    elif options.stage_spec.dataset_type.has_classes:
        entry.flags.add("texts_cut")
    return EncodedRow(entry, kept, length)


def _is_split(example: Example, options: Options) -> bool:
    """Whether a long example is split into blocks. That suits plain text, where no answer needs its prompt."""
    if options.stage_spec.dataset_type.is_plain_text:
        return True
    if options.long_examples != "whole":
        return False
    if isinstance(example, Tokens):
        return all(example.loss_mask[1:])
    return isinstance(example, RawText) and not example.prompt and not options.data_formatter_template


def _is_trainable(sequence: Encoded) -> bool:
    """Whether a truncated sequence still has a loss, all its images' tokens and, for a pair, two different sides."""
    if sequence.images and sequence.prompt_length >= len(sequence.input_ids):
        return False
    if sequence.rejected and sequence.rejected.input_ids == sequence.input_ids:
        return False
    return all(side.spans for side in sequence.sides)


def _dropped(entry: Entry, error: UnusableRow) -> Entry:
    return entry._replace(example=None, flags={error.code}, reason=error.reason)
