"""Encoded examples as questions to a model, with the answers that are expected."""

from collections.abc import Iterable
from dataclasses import dataclass

from core.data.encode import Encoded, Encoder
from core.data.prepare import Examples

_LEAST_ROOM, _ROOM_WITHOUT_REFERENCE, _MOST_ROOM, _ROOM_TO_THINK = 32, 256, 1024, 1024


@dataclass(frozen=True)
class Case:
    """Plain text has no prompt, and a prompt may have no reference. `sequences` are what loss is taken on."""

    file: str
    row: int
    sequences: list[Encoded]
    prompt_ids: list[int]
    prompt: str
    reference: str | None
    reference_tokens: int


def cases_of(examples: Examples, chosen: Iterable[int], encoder: Encoder) -> list[Case]:
    """A conversation is asked for its last answer, after just the tokens that preceded that in training."""
    unanswered = {
        start + int(place)
        for start, encoded in zip(examples.starts, examples.sets, strict=False)
        for place in encoded.having("no_reference")
    }
    cases = []
    for example in map(int, chosen):
        sequences = examples.sequences_of(example)
        ids, spans, asked = sequences[-1]
        start, end = asked if asked > 1 else spans[-1][0], spans[-1][1]
        prompt = ids[:start] if 1 < start < end else []
        answer = ids[start : end - (ids[end - 1] in (encoder.end_token_id, encoder.tokenizer.eos_token_id))]
        if encoder.trains_prompts and prompt:  # A prompt's loss would drown the answer's.
            sequences = [Encoded(ids, [(max(left, start), right, 1.0) for left, right, _ in spans if right > start])]
        known = example not in unanswered
        words = encoder.question_in(encoder.decode(prompt)) if prompt else encoder.decode(ids)
        reference = encoder.decode(answer).strip() if known and prompt else None
        size = len(answer) if reference is not None else 0
        cases.append(Case(*examples.row_of(example), sequences if known else [], prompt, words, reference, size))
    return cases


def room_for(cases: list[Case], encoder: Encoder) -> int:
    """Tokens enough for a right answer, and few enough that a model which never stops does not take for ever."""
    unknown = _ROOM_WITHOUT_REFERENCE * any(case.prompt_ids and case.reference is None for case in cases)
    thinking = _ROOM_TO_THINK * ("</think>" in encoder.tokenizer.get_chat_template())
    return min(max(_LEAST_ROOM, unknown, *(3 * case.reference_tokens // 2 for case in cases)), _MOST_ROOM) + thinking
