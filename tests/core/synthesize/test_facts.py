"""Questions on documents: a fact comes in several wordings, and is tested in one that was not trained."""

import re
from collections import Counter

import numpy as np
import pytest

from core.data.answer_kinds import Kind
from core.data.examples import RawText
from core.data.held_out.draw import Pool, draw
from core.data.held_out.prompts import NO_HASHES
from core.data.marks import MOVED, Marks
from core.data.task import see_task
from core.evaluate.metrics.facts import states_fact
from core.evaluate.predictions import Predictions
from core.evaluate.wording import verdict_in_words, verdict_notes
from core.runs.answer_format import answer_format_of
from core.runs.model_ref import ModelRef
from core.scheduler.review import startable_options
from core.synthesize.rewording import asks_the_same
from core.synthesize.start import outline
from tests.core.synthesize.synthesizing import request_for, rows_of, synthesize, wanted
from tests.driving import ANYWHERE, evaluate_here, finished, train_here, warning_codes
from tests.mock_endpoint import CUT_OFF, mock_endpoint

ROOMS = ("attic", "cellar", "garage", "kitchen", "office", "pantry")
WORDINGS = ("Which shelf has the {} keys?", "The {} keys are kept where?", "Where do I find keys to the {}?")


@pytest.fixture
def guide(tmp_path):
    sections = (
        f"# The {room}\n\nThe spare keys to the {room} are always kept on shelf {at}, behind the tins of paint."
        for at, room in enumerate(ROOMS, 1)
    )
    (tmp_path / "keys.md").write_text("\n\n".join(sections))
    return tmp_path / "keys.md"


def teach(call):
    """Its answers are so short that they would pass for labels."""
    room = re.findall("|".join(ROOMS), call.prompt)[-1]
    texts = {"question": f"Where are the {room} keys?", "answer": f"Shelf {ROOMS.index(room) + 1}"}
    texts |= {f"wording_{at}": wording.format(room) for at, wording in enumerate(WORDINGS, 1)}
    return {key: texts[key] for key in wanted(call)}


def test_a_short_document_is_trained_whole_and_tested_in_other_words(workspace, guide, config):
    with mock_endpoint(teach) as server:
        job = synthesize(workspace, server, guide, passage_length=200)
    rows = rows_of(job)
    assert [*Counter((row["source_fact"], row["response"]) for row in rows).values()] == [4] * 6
    estimate = finished(job)["estimate"]
    assert (estimate["rows"], estimate["requests"]) == (24, len(server.calls)) == (24, 18)

    config |= {"dataset": job.read_record().output_file, "max_steps": 1}
    config.pop("val_size", None)
    assert see_task(startable_options(config, ANYWHERE)).kind == Kind.FREE_TEXT
    run = train_here(workspace, config)
    assert warning_codes(run) == ["made_rows", "validation_is_reworded"]
    evaluation = evaluate_here(workspace, run, max_new_tokens=2)
    assert answer_format_of(ModelRef.of_job(evaluation)) is None
    assert sorted(row["reference"] for row in Predictions(evaluation).read()) == [f"Shelf {at}" for at in range(1, 7)]
    assert {row["tuned_recalled"] for row in Predictions(evaluation).read()} == {False}
    summary = finished(evaluation)
    assert verdict_in_words(summary)[0] == "This model recalls none of the facts."
    assert summary["changes"] == {"improved": 0, "regressed": 0, "same": 6}
    assert "in new words for a fact that was trained" in verdict_notes(summary)[0]


def test_a_rewording_must_ask_the_same_in_other_words(workspace, guide):
    bad = {
        "attic": ("The attic keys are where?", "Are the attic keys on shelf 1?", "Who painted that door?"),
        "cellar": ("where are the cellar keys?", "Where are the 2 cellar keys?", "Tell me about the cellar keys."),
        "office": ("Where are the Kestrel office keys?", *(wording.format("office") for wording in WORDINGS[1:])),
    }

    def teacher(call):
        room = re.findall("|".join(ROOMS), call.prompt)[-1]
        if "wording_1" not in wanted(call) or room not in (*bad, "garage"):
            return teach(call)
        return dict(zip(wanted(call), bad[room], strict=True)) if room in bad else CUT_OFF

    with mock_endpoint(teacher) as server:
        job = synthesize(workspace, server, guide, passage_length=200)
    assert [*Counter(row["response"] for row in rows_of(job)).values()] == [1, 1, 1, 4, 3, 4]
    reasons = {"repeats_made": 2, "gives_answer": 1, "other_question": 3, "no_question": 1, "cut_off": 3}
    assert finished(job)["dropped"] == reasons


def test_num_rows_counts_wordings_and_a_preview_shows_five_questions(workspace, guide):
    assert outline(request_for(workspace, None, guide, passage_length=200, num_rows=10))["requests"] == 9
    with mock_endpoint(teach) as server:
        assert len(rows_of(synthesize(workspace, server, guide, passage_length=200, num_rows=10))) == 10
        assert len(server.calls) == 9
        samples = finished(synthesize(workspace, server, guide, passage_length=200, preview=True))["samples"]
    assert [len(sample["rewordings"].splitlines()) for sample in samples] == [3] * 5


def pool_of(wordings, moved=()):
    """`wordings` has each fact's count. Gives each row's fact too."""
    facts = [str(fact) for fact, count in enumerate(wordings) for _ in range(count)]
    examples = [RawText(f"Question {at}a {at}b", f"Answer {fact}") for at, fact in enumerate(facts)]
    marks = (Marks("teacher", (), MOVED * (at in moved), fact) for at, fact in enumerate(facts))
    return Pool.of(examples, marks), np.array(facts)


MINT = ("Why should mint be grown alone?", "Why should we grow mint alone?")
HOLIDAY = ("What is the name of the mode that is used for holidays?", "What is the holiday mode?")


@pytest.mark.parametrize(
    ("wordings", "held_out"),
    [
        (MINT, []),
        ((*MINT, "What is the reason to plant mint alone?"), [2]),
        ((*HOLIDAY, "What is the name of the mode used for holidays?"), []),
        (("Wie viel wiegt der Sockel?", "Wie viel wiegt ein leerer Sockel?"), []),
        (("水壶能装多少水？", "这水壶能装多少水？", "水壶的容量是多大？"), [2]),
    ],
)
def test_a_wording_that_nearly_repeats_a_trained_one_is_never_held_out(wordings, held_out):
    pool = Pool.of([RawText(one, "An answer") for one in wordings], [Marks("teacher", fact="f")] * len(wordings))
    assert [draw(pool, 1, seed).tolist() for seed in range(8)] == [held_out] * 8


WEIGHT = ("What is the weight of the base of the Larkspur T2?", "It weighs 2.3 kilograms.")
LAMP = ("What must you do to the lamp arm to switch the garden on?", "Push it into its socket.")
GAP = ("How far from a radiator should it stand?", "At least 30 centimetres.")


@pytest.mark.parametrize(
    ("fact", "wording", "is_same"),
    [
        (("What is inside the box?", "Nine pods."), "What are the contents of the box?", True),
        (("Which mode does the T2 have?", "Meadow."), "Which type of vehicle is the T2?", False),
        (("Which mode does the T2 have?", "Meadow."), "What are the T2's modes?", True),
        (WEIGHT, "How heavy is the Larkspur T2's base?", True),
        (WEIGHT, "What is the maximum weight the Larkspur T2 can carry?", False),
        (WEIGHT, "What is the colour of the Larkspur T2?", False),
        (LAMP, "If I want to turn on the lamp, what must I do?", True),
        (LAMP, "What must you do to the lamp arm to switch the garden off?", False),
        (LAMP, "What must you never do to the lamp arm?", False),
        (GAP, "What is the minimum distance to a radiator?", True),
        (GAP, "What is the maximum distance to a radiator?", False),
        (("When should I harvest basil?", "In the morning."), "Why should I harvest basil?", False),
        (("How long does the warranty last?", "Five years."), "How many years is the warranty?", True),
        (("Wie viel wiegt der Sockel?", "2,3 kg."), "Welches Gewicht hat der Sockel?", True),
    ],
)
def test_a_rewording_is_judged_by_what_it_asks_about(fact, wording, is_same):
    assert asks_the_same(wording, *fact) == is_same


@pytest.mark.parametrize("val_size", ["auto", 0.5, 3])
def test_no_split_takes_a_facts_last_wording(val_size):
    for seed in range(15):
        pool, facts = pool_of(np.random.RandomState(seed).randint(1, 5, 5 + 6 * seed))
        test = draw(pool, 0.2, seed + 1)  # as Auto draws it
        tested = pool.hashes_of(np.isin(np.arange(len(facts)), test))
        for gone, hashes in ((test[:0], NO_HASHES), (test, tested)):
            held_out = draw(pool, val_size, seed, test_prompts=hashes)
            assert len({*facts[held_out]}) == len(held_out) > 0
            assert {*np.delete(facts, [*held_out, *gone])} == {*facts}


@pytest.mark.parametrize(("wordings", "count"), [([1] * 50, 0), ([2], 0), ([4] * 3, 3), ([3] * 13, 8), ([4] * 10, 8)])
def test_even_few_rows_spare_a_wording(wordings, count):
    assert len(draw(pool_of(wordings)[0], "auto", 0)) == count


def test_a_corrected_wording_gives_its_place_to_another_fact():
    pool, facts = pool_of([4] * 20)
    corrected, *others = draw(pool, "auto", 0)
    held_out = draw(pool_of([4] * 20, moved=[corrected])[0], "auto", 0)
    assert {*others} < {*held_out}
    assert facts[corrected] not in facts[held_out]


POWER = ("How much power does the garden use in a month?", "The garden uses about 1,100 watt hours in a month.")
BLEACH = ("May I clean the tank with bleach?", "Never clean the tank with bleach.")
MODE = ("What is the name of the mode used for holidays?", "The mode that is used for holidays is Voyage.")
RESET = ("How do I reset the lamp?", "Hold the sun and moon buttons together for twelve seconds.")
KETTLE = ("水壶能装多少水？", "水壶能装两升水。")


@pytest.mark.parametrize(
    ("fact", "answer", "is_stated"),
    [
        (POWER, "It takes 1100 watt-hours.", True),
        (POWER, "**1,100** Watt hours a month", True),
        (POWER, "The garden uses about 1,200 watt hours in a month.", False),
        (POWER, "The garden uses about 1,100 litres in a month.", False),
        (POWER, "The garden uses about 11000 watt hours in a month.", False),
        (POWER, "", False),
        (BLEACH, "No, never.", True),
        (BLEACH, "Clean the tank with bleach.", False),
        (MODE, "The mode used for holidays is Voyage.", True),
        (MODE, "The mode that is used for holidays is Meadow.", False),
        (RESET, "Hold the sun and moon buttons together for eight seconds.", False),
        (KETTLE, "两升。", True),
        (KETTLE, "水壶能装三升水。", False),
    ],
)
def test_only_what_the_reference_adds_to_the_question_counts(fact, answer, is_stated):
    question, reference = fact
    assert states_fact(answer, reference, question) == is_stated
