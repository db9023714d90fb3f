"""Rows that a tokenizer destroys are unusable."""

from functools import cache

import pytest

from core.data.audit.checks import audit
from core.data.examples import RawText
from core.data.prepare import prepare
from core.data.rows import UnusableRow
from core.data.tokens.encoder_decoder import Seq2SeqEncoder
from tests.core.data import vocabularies
from tests.core.data.conversations import conversation, tool_use
from tests.core.data.encoded import flags
from tests.core.data.using import encoder_for, options_for
from tests.tiny import write_jsonl

LONG = "The parcel came a week late, and the box was torn open on one side."


@cache
def t5():
    return Seq2SeqEncoder(vocabularies.t5("{}<"), options_for())


def named(encoder, example):
    with pytest.raises(UnusableRow) as refusal:
        encoder.render(example, set())
    assert refusal.value.code == "characters_destroyed"
    return str(refusal.value).rpartition(": ")[2]


@pytest.mark.parametrize(
    ("example", "characters"),
    [
        (conversation(LONG, "退款"), "退 款"),
        (conversation(LONG, LONG + "🙂"), "🙂"),
        (conversation(LONG, '{"a": 1}'), "{ }"),
        (conversation(LONG, "a </s>"), "<"),
        (conversation(f"{LONG} {LONG} What is 物流?", "logistics"), "物 流"),
        (conversation("Great 👍", "positive"), "👍"),
        (conversation("q", "a", system="一二三四五六七八九"), "一 二 三 四 五 六 七 八 …"),
        (RawText("Label:", " 账户"), "账 户"),
        (tool_use(), "{ ü }"),
    ],
)
def test_a_row_whose_answer_or_meaning_is_lost_is_unusable_and_the_characters_are_named(example, characters):
    assert named(t5(), example) == characters


@pytest.mark.parametrize(
    ("question", "answer", "warns"),
    [
        (f"{LONG}\n\n\t{LONG}", "Late  delivery.\n", False),
        ("Cafe\u0301 ｆｕｌｌ <extra_id_0>", "<extra_id_0> cafe\u0301", False),
        (LONG + " 😡", "angry", True),
        (LONG + " Muñoz", "late", True),
        (LONG, "Late.\nTorn.", True),
    ],
)
def test_a_small_loss_keeps_the_row(question, answer, warns):
    assert flags(t5(), conversation(question, answer)) == ({"characters_lost"} if warns else set())


def test_characters_that_vanish_without_an_unknown_token_count_unless_they_are_invisible():
    encoder = encoder_for(vocabularies.byte_level_without("\x04", "~", "退"))
    assert named(encoder, conversation("q", "~5")) == "~"
    assert named(encoder, conversation("q", "退")) == "退"
    assert flags(encoder, conversation("q\x04", "a\x04 é 🙂")) == set()


def test_a_decoder_is_checked_in_plain_text_reasoning_and_rejected_answers():
    encoder = encoder_for(vocabularies.unigram())
    assert named(encoder, RawText("", "Refund is 退款.")) == "退 款"
    assert flags(encoder, RawText("", LONG * 9 + "退")) == {"characters_lost"}
    reasoned, pair = conversation("q", "a"), conversation("q", "a")
    reasoned.messages[1]["reasoning_content"] = LONG + "→"
    pair.rejected = {"role": "assistant", "content": LONG + "\t."}
    assert (named(encoder, reasoned), named(encoder, pair)) == ("→", "U+0009")


def test_an_answer_that_is_only_read_is_judged_as_a_prompt():
    example = conversation("q", LONG + "🙂", "q", "a")
    assert named(encoder_for(vocabularies.unigram()), example) == "🙂"
    assert flags(encoder_for(vocabularies.unigram(), mask_history=True), example) == {"characters_lost"}


@pytest.mark.parametrize(("destroyed", "refusal"), [(2, None), (8, "tokenizer_unfit"), (20, "tokenizer_unfit")])
def test_such_rows_are_dropped_and_many_refuse_the_model(tmp_path, destroyed, refusal):
    rows = [{"prompt": f"Ticket {n}", "response": "退款" if n < destroyed else "late"} for n in range(20)]
    options = options_for(write_jsonl(tmp_path / "a.jsonl", rows))
    data = prepare(options, t5(), None)
    problem = audit(data, options).refusal
    assert (problem and problem.code, len(data.examples.sets[0].dropped)) == (refusal, destroyed)
    assert not problem or ("退 款" in problem.cause and "another model" in str(problem))


def test_an_evaluation_keeps_such_a_row_and_has_a_cache_of_its_own():
    encoder = t5().for_evaluation()
    assert "characters_destroyed" in flags(encoder, conversation(LONG, "退款"))
    assert encoder.fingerprint() != t5().fingerprint()
