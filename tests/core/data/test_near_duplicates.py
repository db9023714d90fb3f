import pytest

from core.data.examples import Conversation, RawText
from core.data.repeats.near import NearDuplicates, coarse_keys

INSTRUCTION = "You sort the messages that customers send to a bank, and you reply with the right team alone. " * 12
ESSAY = (
    "The old harbour was built from large blocks of grey stone, which the masons brought down the river on barges. "
    "Its wall is quite safe in a storm, and the boats that lie behind it can stay at their moorings all winter long. "
    "A survey that was led by Marta in the spring found 14 cracks in the part that faces the open sea. "
    "Verdict: sound"
)
CHINESE = "这座旧港口是用灰色的大石块建成的，工匠们用平底船把石块从河上运来。"
CHINESE += "风暴来临时港里的船可以安全地停在原处，直到春天再出海。"


def chat(prompt, answer="cards", system=None, **more):
    turns = [("system", system), ("user", prompt), ("assistant", answer)]
    return Conversation([{"role": role, "content": text} for role, text in turns if text], **more)


def essay(old, new):
    assert old in ESSAY
    return chat("Describe the harbour.", ESSAY), chat("Describe the harbour.", ESSAY.replace(old, new))


def are_alike(first, second, documents=False):
    """In both orders, which must agree. A pair that is alike must be among the audit's candidates too."""
    verdicts = set()
    for one, other in ((first, second), (second, first)):
        kept = NearDuplicates(documents)
        assert kept.add(one) is None
        verdicts.add(kept.add(other) == 0)
    [verdict] = verdicts
    assert not verdict or {*coarse_keys(first, documents)} & {*coarse_keys(second, documents)}
    return verdict


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("How do I reset my PIN?", "how do i  reset my pin"),
        ("I can't top-up the card.", "Hi, I cannot top up card, thank you!"),
        ("Why is my transfer still pending?", "Why is my tranfser still pending?"),
        ("Why is my transfer still pending?", "Why is my transfer still pendng?"),
        ("Где моя новая карта?", "где моя новая карта"),
        ("Когда придёт мой перевод?", "Когда придёт мой первод?"),
        ("我的卡什么时候到？", "请问，我的卡什么时候到"),
        ("カードはいつ届きますか。", "ｶｰﾄﾞはいつ届きますか？"),
        ("카드가 언제 도착하나요?", "카드가 언제  도착하나요"),
        ("أين بطاقتي الجديدة؟", "أين بطاقتي الجديدة"),
        (INSTRUCTION + "My card is late.", INSTRUCTION + "my card is late"),
    ],
)
def test_prompts_that_differ_in_form_or_by_a_typo_are_alike_if_their_answers_are(first, second):
    assert are_alike(chat(first), chat(second))
    assert are_alike(RawText(first, "cards"), RawText(second, "Cards."))
    assert not are_alike(chat(first), chat(second, "transfers"))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("I can use my card abroad", "I can't use my card abroad"),
        ("I can use my card abroad", "I cant use my card abroad"),
        ("我能在国外用我的卡", "我不能在国外用我的卡"),
        ("Voin käyttää korttia ulkomailla", "En voi käyttää korttia ulkomailla"),
        ("Is this a typical fee for that?", "Is this atypical fee for that?"),
        ("Send 1.5 euros to my account", "Send 15 euros to my account"),
        ("Send .5 euros to my account", "Send 5 euros to my account"),
        ("My balance says -5 today", "My balance says 5 today"),
        ("It left on 2024-03-01 by post", "It left on 2024-01-03 by post"),
        ("It is the seventh time now", "It is the seventy time now"),
        ("Send the money to Francis now", "Send the money to Frances now"),
        ("I want to insure my horse", "I want to insure my house"),
        ("Move it from savings to checking", "Move it from checking to savings"),
        ("What a day I had :)", "What a day I had :("),
        ("What a day I had 😀", "What a day I had 😡"),
        ("Hello!", "Thanks!"),
        ("What does vitamin A do?", "What does vitamin do?"),
        ("What is a + b", "What is + b"),
        ("Convert 5 mW to watts", "Convert 5 MW to watts"),
        ("Convert 6' to cm", 'Convert 6" to cm'),
        ("What is 5! + 3", "What is 5 + 3"),
        ("What is 10² now", "What is 102 now"),
        ("Where is f'(x) zero", "Where is f(x) zero"),
        ('What does "the" mean?', 'What does "a" mean?'),
        ("Translate: thank you", "Translate: hello"),
        ("How do I say please in German?", "How do I say thanks in German?"),
        ("if x:\n  stop()\ngo()", "if x:\n  stop()\n  go()"),
        (INSTRUCTION + "My card is late.", INSTRUCTION + "My card is lost."),
        (INSTRUCTION.replace("bank", "shop", 1), INSTRUCTION),
    ],
)
def test_prompts_that_differ_in_what_matters_are_not_alike_even_with_one_answer(first, second):
    for answer in ("cards", ESSAY):
        assert not are_alike(chat(first, answer), chat(second, answer))


def test_a_long_answer_may_differ_in_a_few_ordinary_words():
    assert are_alike(*essay("large", "heavy"))
    assert are_alike(*essay("Verdict", "Good luck. Verdict"))
    assert are_alike(chat("介绍港口", CHINESE), chat("介绍港口", CHINESE.replace("原处", "原地")))
    assert not are_alike(chat("介绍港口", CHINESE), chat("介绍港口", CHINESE.replace("可以", "不可以")))


@pytest.mark.parametrize(
    "change",
    [
        ("14", "41"),
        ("Marta", "Maria"),
        ("can stay", "can't stay"),
        ("safe", "unsafe"),
        ("sound", "weak"),
        ("can", "must"),
        ("winter", "summer"),
        (" Verdict", "\n    Verdict"),
    ],
    ids=" to ".join,
)
def test_no_long_text_hides_another_number_name_negation_or_verdict(change):
    assert not are_alike(*essay(*change))
    assert not are_alike(RawText("", ESSAY), RawText("", ESSAY.replace(*change)), documents=True)


def test_plain_text_may_differ_in_words_only_where_it_is_a_document():
    pair = RawText("", ESSAY), RawText("", ESSAY.replace("large", "heavy"))
    assert (are_alike(*pair, documents=True), are_alike(*pair)) == (True, False)


def test_all_that_is_not_prose_must_be_equal():
    def calling(city, call_id):
        call = {"id": call_id, "function": {"name": "weather", "arguments": {"city": city}}}
        return Conversation(
            [{"role": "user", "content": "Rain?"}, {"role": "assistant", "content": "", "tool_calls": [call]}]
        )

    def seeing(image):
        return chat("<image>What is it?", images=[f"data:image/png;base64,{image}"])

    def pair(rejected):
        return chat("Describe it.", ESSAY, rejected={"role": "assistant", "content": rejected})

    assert are_alike(calling("Oslo", "a"), calling("Oslo", "b")) and are_alike(seeing("AAAA"), seeing("AAAA"))
    for first, second in [
        (calling("Oslo", "a"), calling("Rome", "a")),
        (seeing("AAAA"), seeing("BBBB")),
        (chat("Which team?", system=INSTRUCTION + "Be brief."), chat("Which team?", system=INSTRUCTION + "Be kind.")),
        (chat("Which team?", is_desirable=True), chat("Which team?", is_desirable=False)),
        (pair(ESSAY.replace("large", "heavy")), pair(ESSAY.replace("large", "small"))),
        (chat("Grade?", "A+"), chat("Grade?", "A-")),
        (chat("Swap the case: abc", "ABC"), chat("Swap the case: ABC", "abc")),
        (
            chat("Correct: we recieve the mail", "we receive the mail"),
            chat("Correct: we receve the mail", "we receive the mail"),
        ),
    ]:
        assert not are_alike(first, second)


def test_the_words_in_a_templates_slot_are_not_taken_for_typos():
    kept = NearDuplicates()
    words = ["paper", "piano", "pillow", "potato", "plane", "planet", "plant", "plate"]
    assert [kept.add(chat(f"Tell me if the word {word} is a noun", "yes")) for word in words] == [None] * len(words)
