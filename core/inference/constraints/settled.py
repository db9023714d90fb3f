"""Tell when the first tokens of a constrained answer leave only one label, so that its guide can complete it."""

from bisect import bisect_left
from collections.abc import Sequence

from core.data.answer_format import AnswerFormat
from core.data.tokens.encode import Encoder
from core.inference.completion_row import EndsEarly
from core.inference.constraints.vocabulary import vocabulary_of


def label_is_settled(answer_format: AnswerFormat, encoder: Encoder, eos_token_ids: Sequence[int]) -> EndsEarly | None:
    """None if an answer may be more than one label, or may have reasoning, which could begin as a label does."""
    if answer_format.kind != "labels" or answer_format.has_reasoning or encoder.thinking.may_reason:
        return None
    spellings = vocabulary_of(encoder, tuple(eos_token_ids)).spellings
    forms = {form for label in answer_format.literals for form in (label, *spellings(label))}
    in_order = sorted(forms)

    def is_settled(_index: int, token_ids: list[int]) -> bool:
        written = encoder.reader.read(encoder.decode(token_ids), is_partial=True).content
        first = bisect_left(in_order, written)
        continued = sum(form.startswith(written) for form in in_order[first : first + 2])
        follows_a_label = any(written[:length] in forms for length in range(1, len(written)))
        return bool(written) and continued == 1 and not follows_a_label

    return is_settled
