"""The split alone, on examples that are never tokenized."""

import random
import unicodedata
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from core.data.examples import RawText, Tokens
from core.data.held_out.prompts import Prompts
from core.data.held_out.split import Groups
from tests.core.data.conversations import conversation, held


def questions(count, answer=lambda n: f"Answer {n}"):
    return [conversation(f"Question {n}?", answer(n)) for n in range(count)]


def hashes(examples):
    prompts = Prompts.of(examples)
    return prompts.identities(Groups.of(prompts).generic)


def asked(example):
    """The messages before each answer, without the system prompt."""
    texts = [message["content"] for message in example.messages if message["role"] != "system"]
    return [tuple(texts[:end]) for end in range(1, len(texts), 2)]


def leaks(examples, indices):
    trained = {prompt for at, example in enumerate(examples) if at not in indices for prompt in asked(example)}
    return sum(asked(examples[at])[-1] in trained for at in indices)


def test_48_rows_given_twice_leak_none_of_8():
    examples = questions(48) * 2
    indices = held(examples, 8)
    assert (len(indices), leaks(examples, indices)) == (8, 0)


@pytest.mark.parametrize("respell", [str.upper, lambda text: f" {text}\n".replace(" ", "\u00a0 "), "\ufeff{}".format])
def test_case_spacing_and_unicode_form_do_not_make_another_prompt(respell):
    first = [f"Où est le café {n}?" for n in range(50)]
    second = [respell(unicodedata.normalize("NFD", text)) for text in first]
    indices = held([conversation(text, f"{at}") for at, text in enumerate(first + second)], 20)
    assert (len(indices), len({at % 50 for at in indices})) == (20, 10)


def test_rare_and_repeated_prompts_are_held_out_alike():
    examples = questions(80) * 3 + questions(100)[80:]
    prompts = [at for seed in range(200) for at in held(examples, 26, seed) if at < 80 or at >= 240]
    assert np.mean([at >= 240 for at in prompts]) == pytest.approx(0.2, abs=0.03)


def test_when_400_rows_grow_to_600_every_row_keeps_its_side():
    examples = questions(600)
    sizes = []
    for seed in range(30):
        before, after = held(examples[:400], seed=seed), held(examples, seed=seed)
        assert before == {at for at in after if at < 400}
        sizes.append(len(before))
    assert np.mean(sizes) == pytest.approx(20, abs=2)


@pytest.mark.parametrize("size", ["auto", 20])
def test_no_growth_moves_a_trained_row_to_the_held_out_side(size):
    examples = questions(6000)
    steps = [(count, held(examples[:count], size)) for count in (40, 41, 100, 170, 1000, 3900, 4100, 6000)]
    for (count, before), (_, after) in pairwise(steps):
        assert {at for at in after if at < count} <= before
    assert (len(steps[0][1]), len(steps[-1][1])) == ((8, 200) if size == "auto" else (20, 20))


@pytest.mark.parametrize(("size", "answer"), [(0.05, str), ("auto", lambda n: "abc"[n % 3])], ids=["share", "labels"])
def test_an_exact_size_keeps_nearly_all_of_20_held_out_rows(size, answer):
    examples = questions(600, answer)
    pairs = [(held(examples[:400], size, seed), held(examples, size, seed)) for seed in range(30)]
    assert {(len(before), len(after)) for before, after in pairs} == {(20, 30)}
    assert np.mean([len(before & after) for before, after in pairs]) > 17.5


def test_labels_are_held_out_in_proportion():
    examples = questions(400, lambda n: "aaaaaaabbc"[n % 10])
    for seed in range(10):
        assert Counter("aaaaaaabbc"[at % 10] for at in held(examples, seed=seed)) == {"a": 14, "b": 4, "c": 2}


def test_no_label_and_no_dataset_loses_its_last_row():
    labels = ["common"] * 40 + ["twice", "twice", "once", "common"]
    datasets = np.array([0] * 43 + [1])
    for seed in range(20):
        indices = held(questions(44, labels.__getitem__), 0.9, seed, datasets)
        assert (len(indices), indices & {42, 43}) == (40, set()) and not indices >= {40, 41}


def test_chats_that_all_open_alike_are_not_one_group():
    examples = [conversation("Hi", "Hello", "Help me", "Sure", f"Question {n}", f"{n}") for n in range(1000)]
    examples += [conversation("Hi", "Hello")] * 20
    for seed in range(10):
        indices = held(examples, 500, seed)
        assert (len(indices), max(indices) < 1000) == (500, True)


def test_a_chat_that_is_given_turn_by_turn_stays_on_one_side():
    chats = [[f"{n}.{turn}" for turn in range(24)] for n in range(20)]
    indices = held([conversation(*texts[:end]) for texts in chats for end in range(2, 25, 2)], 24)
    assert [*Counter(at // 12 for at in indices).values()] == [12, 12]


def test_one_instruction_with_its_content_in_the_system_prompt_or_an_image_is_many_prompts():
    documents = [conversation("Summarise it.", f"{n}", system=f"Document {n}") for n in range(60)]
    pictures = [conversation("<image>What is it?", f"{n}", images=[f"data:,{n:04}"]) for n in range(60)]
    for examples in (documents, pictures):
        indices = held(examples * 2, 12)
        assert (len(indices), len({at % 60 for at in indices})) == (12, 6)
        assert Prompts.of(examples).seen(np.arange(60), hashes(examples[:50]))[0].tolist() == [True] * 50 + [False] * 10


def test_a_question_under_several_personas_is_one_prompt():
    examples = [
        conversation(f"Question {n}?", f"{n} {who}", system=f"Persona {who}") for who in range(10) for n in range(50)
    ]
    assert {at % 50 for at in held(examples, 50)} == held(questions(50), 5)


def test_texts_and_token_ids_stay_with_their_copies():
    texts = [RawText("", f"Text {n}") for n in range(30)] * 2
    ids = [Tokens([1, 2, n, answer], [False, False, False, True]) for answer in (7, 8) for n in range(30)]
    for examples in (texts, ids):
        indices = held(examples, 10)
        assert (len(indices), len({at % 30 for at in indices})) == (10, 5)


@pytest.mark.parametrize(
    ("prompts", "size", "count"), [(1, "auto", 0), (1, 8, 0), (2, "auto", 0), (2, 8, 30), (6, "auto", 10)]
)
def test_very_few_prompts_never_leak_or_leave_training_empty(prompts, size, count):
    examples = [conversation(f"Write poem {n % prompts}.", f"Poem {n}") for n in range(60)]
    indices = held(examples, size)
    assert (len(indices), leaks(examples, indices)) == (count, 0)


@pytest.mark.parametrize("seed", range(40))
def test_any_data_is_split_without_a_leak_and_alike_in_any_order(seed):
    rng = random.Random(seed)
    words = [f"w{n}" for n in range(rng.choice([4, 12, 60]))]
    examples = [
        conversation(*(rng.choice(words[:2] if at % 2 else words) for at in range(2 * rng.randint(1, 3))))
        for _ in range(rng.randint(40, 200))
    ]
    earlier = rng.sample(examples, 5)
    size = rng.choice(["auto", 0.1, 0.5, 7])
    indices = held(examples, size, seed, before=hashes(earlier))
    assert leaks(examples + earlier, indices) == 0 and len(indices) < len(examples)
    order = rng.sample(range(len(examples)), len(examples))
    assert {order[at] for at in held([examples[at] for at in order], size, seed, before=hashes(earlier))} == indices
