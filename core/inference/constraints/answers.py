"""The grammar of a whole reply whose answer is constrained. Its reasoning is free."""

from core.data.answer_format import AnswerFormat
from core.data.list_form import ListForm
from core.data.tokens.encode import Encoder
from core.inference.constraints.lark import Lark
from core.inference.constraints.vocabulary import Vocabulary
from core.inference.generation import Constraint

LONGEST_GAP = 40  # of white space in JSON whose layout is not known: a line break and its indentation
_MARGIN = r"/[ \t\r\n]{1,4}/"  # what a template or a tokenizer may put around an answer


def reply_grammar(constraint: Constraint, encoder: Encoder, vocabulary: Vocabulary, is_in_thought: bool) -> str:
    """`is_in_thought` says that the prompt has opened the reasoning."""
    if isinstance(constraint, AnswerFormat):
        lark = Lark(constraint.longest_gap, vocabulary.spellings)
        margin = lark.terminal(
            f"{_MARGIN}? {lark.one_of(constraint.margins)} | {_MARGIN}" if constraint.margins else _MARGIN
        )
        answer = _answer(lark, constraint, margin)
        may_reason = encoder.thinking.may_reason or constraint.has_reasoning
    else:
        lark = Lark(LONGEST_GAP)
        margin = lark.terminal(_MARGIN)
        answer = f"{lark.json_schema(constraint.schema)} {margin}?"
        may_reason = encoder.thinking.may_reason

    def optional(frames: list[str], then: str = "") -> str:
        return f"({' | '.join(f'{vocabulary.lark(frame)} {then}' for frame in frames)})?" if frames else ""

    leading, trailing = encoder.reader.frames
    start = f"{margin}? {optional(leading, f'{margin}?')}"
    bos = optional([encoder.answer_bos] if encoder.answer_bos else [])
    content = lark.rule(f"{start} ({answer}) {optional(trailing)}")
    thought_format = encoder.thinking.format
    thought = lark.text_up_to(thought_format.closing_tag, vocabulary)
    if is_in_thought:
        return lark.grammar(f"{thought} {content}")
    if may_reason:
        return lark.grammar(f"{bos} ({start} {vocabulary.lark(thought_format.opening_tag)} {thought})? {content}")
    return lark.grammar(f"{bos} {content}")


def _answer(lark: Lark, answer_format: AnswerFormat, margin: str) -> str:
    """The answer with the white space after it, which could be taken for a part of a longer label."""
    texts = [lark.one_of(answer_format.literals), *(_list(lark, form) for form in answer_format.lists.values())]
    choices = [lark.terminal(f"({' | '.join(filter(None, texts))}) {margin}?")] if any(texts) else []
    if answer_format.schema is not None:
        choices.append(f"{lark.inferred(answer_format.schema)} {margin}?")
    return " | ".join(choices)


def _list(lark: Lark, form: ListForm) -> str:
    item = lark.one_of(form.items)
    more = f"({lark.one_of(form.separators)} {item})*" if form.separators else ""
    return f"{lark.one_of(form.openings)} {item} {more} {lark.one_of(form.closings)}"
