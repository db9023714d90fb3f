"""Turn encoded examples into test cases: a prompt for the model, and the answer that is expected."""

import sys
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

from core.data.examples import Conversation, Example, RawText
from core.data.prepare import Examples
from core.data.tokens.encode import Encoder
from core.data.tokens.encoded import Encoded
from core.data.tokens.lost_characters import DESTROYED
from core.evaluate.texts import Texts, own_texts

_MIN_NEW_TOKENS = 32
_MAX_NEW_TOKENS = 1024
_NEW_TOKENS_WITHOUT_REFERENCE = 256
_REASONING_TOKENS = 1024


@dataclass(frozen=True)
class Case:
    """One answer to evaluate. Plain text has no prompt to answer, and a prompt may have no reference."""

    file: str
    row: int
    example: int  # its index in `Examples`
    prompt: str  # as it is shown; of plain text, the text
    encoded_prompt: Encoded  # the prompt's tokens, which are empty for plain text
    reference: str | None
    reference_tokens: int = 0
    sequences: list[Encoded] = field(default_factory=list)  # those that the loss is taken on
    rejected: str | None = None  # the answer that the model should not give
    rejected_sequences: list[Encoded] = field(default_factory=list)
    is_pair: bool = False  # It has both answers. If the tokenizer destroys them, it has no sequences.
    turn: int = 0  # how many answers precede its own in the conversation
    message: int = -1  # the index of its answer among the example's messages

    @property
    def conversation(self) -> int:
        """What the turns of one conversation share. They are not independent of each other."""
        return self.example


def build_cases(examples: Examples, indices: Iterable[int], encoder: Encoder) -> list[Case]:
    """A case for each example's last answer. Its prompt is exactly the tokens before that answer in training."""
    without_reference = set(examples.with_flag("no_reference").tolist())
    cut = set(examples.with_flag("answers_cut").tolist())
    destroyed = set(examples.with_flag(DESTROYED).tolist())
    cases = []
    for index in map(int, indices):
        case = _case(examples, index, encoder, index not in without_reference, index in cut)
        # A loss on unknown tokens is low for any text. The answer is still compared with the reference.
        cases.append(replace(case, sequences=[], rejected_sequences=[]) if index in destroyed else case)
    return cases


def build_turn_cases(
    examples: Examples, indices: Iterable[int], encoder: Encoder, seen_turns: Mapping[int, Collection[int]]
) -> list[Case]:
    """A case for every answer that training would take a loss on, each after the conversation's true history.

    `seen_turns` has, for an example, the turns whose prompt was trained on. The earlier ones of them get no case.
    """
    cut = set(examples.with_flag("answers_cut").tolist())
    destroyed = set(examples.with_flag(DESTROYED).tolist())
    cases = []
    for last in build_cases(examples, indices, encoder):
        index = last.conversation
        example = examples.text_of(index)
        if not isinstance(example, Conversation):
            is_partly_seen = index in seen_turns and last.sequences
            cases.append(replace(last, sequences=[last_answer_only(last.sequences[-1])]) if is_partly_seen else last)
            continue
        *earlier, final = enumerate(_answer_positions(example))
        if not earlier or _trains_last_answer_only(example, encoder):
            cases.append(replace(last, turn=final[0]))
            continue
        seen = seen_turns.get(index, ())
        turns = [(turn, at) for turn, at in earlier if turn not in seen and example.messages[at].get("weight") != 0]
        # No loss is taken beyond the cutoff, nor on what the tokenizer destroys.
        length = max(sequence.length for sequence in examples.sequences_of(index)) if index in cut else sys.maxsize
        for turn, position in [*turns, final] if last.reference is not None else turns:
            case = _turn_case(last, example, position, encoder, 0 if index in destroyed else length)
            cases.append(replace(case, turn=turn))
        if last.reference is None:
            cases.append(replace(last, turn=final[0]))
    return cases


def _answer_positions(conversation: Conversation) -> list[int]:
    """Where its answers are among its messages. A greeting before the user's first message answers nothing."""
    roles = [message["role"] for message in conversation.messages]
    return [index for index in range(roles.index("user"), len(roles)) if roles[index] == "assistant"]


def _trains_last_answer_only(conversation: Conversation, encoder: Encoder) -> bool:
    is_judged = conversation.rejected or conversation.is_desirable is not None or conversation.metadata
    return bool(is_judged or encoder.mask_history)


def _turn_case(last: Case, conversation: Conversation, position: int, encoder: Encoder, length: int) -> Case:
    """The case of the answer at `position`, with a loss on what it has among the first `length` tokens."""
    *history, answer = conversation.messages[: position + 1]
    # With a label, only the last answer is rendered.
    so_far = replace(conversation, messages=[*history, answer | {"weight": 1.0}], is_desirable=True)
    sequence = last_answer_only(encoder.encode(so_far)[-1]._replace(is_desirable=None))
    answer_start, answer_ids = _last_answer(sequence, encoder)
    texts = own_texts(so_far, encoder, has_prompt=True)
    truncated = sequence.truncate(length)
    return replace(
        last,
        prompt=texts.prompt,
        encoded_prompt=Encoded(sequence.input_ids[:answer_start], [], images=sequence.images),
        reference=texts.answer,
        reference_tokens=len(answer_ids),
        sequences=[truncated] if truncated.spans and answer.get("weight") != 0 else [],
        message=position,
    )


def _case(examples: Examples, index: int, encoder: Encoder, has_reference: bool, is_cut: bool) -> Case:
    all_sequences = examples.sequences_of(index)
    example = examples.text_of(index)
    last = all_sequences[-1]
    sequences = [sequence for sequence in all_sequences if sequence.is_desirable is not False]
    rejected = (
        [last.rejected] if last.rejected else [sequence for sequence in all_sequences if sequence.is_desirable is False]
    )
    drowns_answer = encoder.train_on_prompt and _has_prompt(last, encoder)
    if sequences and drowns_answer:
        sequences = [last_answer_only(last)]
    if not has_reference:
        sequences = []

    # The last answer may have been cut off, or have no loss. The prompt and the reference are still that answer's.
    if example and (is_cut or _is_untrained(example)):
        last = encoder.encode(example)[-1]
    has_prompt = _has_prompt(last, encoder)
    answer_start, answer_ids = _last_answer(last, encoder) if has_prompt else (0, [])
    prompt_ids = last.input_ids[:answer_start]
    has_answer = has_prompt and bool(sequences)
    if isinstance(example, Conversation | RawText):
        texts = own_texts(example, encoder, has_prompt)
    else:
        texts = Texts(
            encoder.display_prompt(encoder.decode(prompt_ids)) if has_prompt else encoder.decode(last.input_ids),
            encoder.decode(answer_ids).strip(),
            encoder.decode(_last_answer(rejected[0], encoder)[1]).strip() if rejected else None,
        )
    file, row = examples.row_of(index)
    return Case(
        file=file,
        row=row,
        prompt=texts.prompt,
        encoded_prompt=Encoded(prompt_ids, [], images=last.images, metadata=last.metadata),
        reference=texts.answer if has_answer else None,
        reference_tokens=len(answer_ids) if has_answer else 0,
        sequences=sequences,
        rejected=texts.rejected,
        rejected_sequences=rejected,
        is_pair=bool(sequences and rejected),
        example=index,
    )


def last_answer_only(sequence: Encoded) -> Encoded:
    """The sequence with a loss on its last answer alone; or as it is, if none of that answer has a loss."""
    first = sequence.prompt_length if sequence.prompt_length > 1 else sequence.spans[-1][0]
    spans = [(max(start, first), end, weight) for start, end, weight in sequence.spans if end > first]
    return sequence._replace(spans=spans or sequence.spans)


def _is_untrained(example: Example) -> bool:
    return isinstance(example, Conversation) and example.messages[-1].get("weight") == 0


def _has_prompt(sequence: Encoded, encoder: Encoder) -> bool:
    return bool(sequence.spans) and 1 < _last_answer(sequence, encoder)[0] < sequence.spans[-1][1]


def _last_answer(sequence: Encoded, encoder: Encoder) -> tuple[int, list[int]]:
    """Where the last answer starts, and its tokens without the EOS token."""
    start, end, _ = sequence.spans[-1]
    if sequence.prompt_length > 1:
        start = sequence.prompt_length
    if sequence.input_ids[end - 1] in (*encoder.end_token_ids, encoder.tokenizer.eos_token_id):
        end -= 1
    return start, sequence.input_ids[start:end]


def max_new_tokens_for(cases: list[Case], encoder: Encoder) -> int:
    """Enough tokens for a right answer, and few enough that a model which never stops does not take for ever."""
    needed = [_MIN_NEW_TOKENS, *(3 * case.reference_tokens // 2 for case in cases)]
    if any(case.encoded_prompt.input_ids and case.reference is None for case in cases):
        needed.append(_NEW_TOKENS_WITHOUT_REFERENCE)
    longest = max((case.reference_tokens for case in cases), default=0)
    tokens = min(max(needed), max(_MAX_NEW_TOKENS, longest + _MIN_NEW_TOKENS))
    if encoder.tokenizer.chat_template and encoder.thinking.may_reason:
        tokens += _REASONING_TOKENS
    return tokens
