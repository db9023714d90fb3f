"""Model-made and pinned rows in the split, however the files are combined."""

import csv
import random
from itertools import islice

import numpy as np
import pytest

from core.data.audit.checks import audit
from core.data.audit.report import overview
from core.data.held_out.draw import Pool, draw
from core.data.held_out.history import History
from core.data.held_out.prompts import Prompts, turns_of
from core.data.held_out.trainable import trainable_rows
from core.data.marks import ADDED, MOVED, NO_MARKS, Marks, made_cells, marks_of
from core.data.prepare import prepare
from core.data.sets.label_columns import with_label_columns
from core.data.stream import Stream
from core.data.tokens.encode import Encoder
from core.problems import choices_of
from tests.core.data.conversations import conversation, hash_of, held
from tests.core.data.using import entries_of, options_for, words_of
from tests.tiny import make_tokenizer, write_jsonl


def real(count, start=0):
    return [{"prompt": f"Box {n}?", "response": f"Red {n}"} for n in range(start, start + count)]


def made_from(rows):
    return [{"prompt": f"And {row['prompt']}", "response": "Red"} | made_cells("big", [hash_of(row)]) for row in rows]


@pytest.fixture(scope="module")
def tokenizer():
    return make_tokenizer()


@pytest.fixture
def split(tmp_path, tokenizer):
    """Prepares lists of rows as files."""

    def split(*datasets, validation=None, history=None, **values):
        files = [write_jsonl(tmp_path / f"{number}.jsonl", rows) for number, rows in enumerate(datasets)]
        if validation:
            values["eval_dataset"] = str(write_jsonl(tmp_path / "own.jsonl", validation))
        options = options_for(files, **values)
        data = prepare(options, Encoder(tokenizer, options), 512, history=history)
        return data, options, {finding.problem.code: finding.problem for finding in audit(data, options).findings}

    return split


def prompts_at(data, indices):
    return {words_of(data.examples.text_of(index))[0] for index in indices}


def drawn(rows, size, seed):
    """The held-out ones of (example, marks) pairs."""
    return draw(Pool.of(*zip(*rows, strict=True)), size, seed).tolist()


@pytest.mark.parametrize("seed", range(60))
def test_marked_rows_move_only_the_real_rows_that_they_claim(seed):
    rng = random.Random(seed)
    labels = rng.choice([3, 20, 10**6])
    examples = [
        conversation(f"Question {rng.randrange(400)}", f"L{rng.randrange(labels)}") for _ in range(rng.randint(40, 300))
    ]
    size = rng.choice(["auto", 0.1, 12])
    questions = [turns_of(example)[0].question for example in examples]
    before = {questions[index] for index in held(examples, size, seed)}

    claimable = [at for at, question in enumerate(questions) if seed % 2 or question not in before]
    pinned, copied, sources = (rng.sample(claimable, len(claimable) // 8) for _ in range(3))
    rows = [(example, Marks(pin=MOVED) if at in pinned else NO_MARKS) for at, example in enumerate(examples)]
    rows += [(examples[at], Marks("big")) for at in copied]
    rows += [(conversation(f"Like {at}", "L0"), Marks("big", (questions[at],))) for at in sources]
    rows += [(conversation(f"Made {n}", f"L{n % 2}"), Marks("big")) for n in range(rng.randrange(500))]
    rows += [(conversation(f"Added {n}", "L1"), Marks(pin=ADDED)) for n in range(rng.randrange(30))]
    rng.shuffle(rows)

    indices = drawn(rows, size, seed)
    after = {turns_of(rows[index][0])[0].question for index in indices}
    claimed = {questions[at] for at in (*pinned, *copied, *sources)}
    assert {rows[index][1] for index in indices} == {NO_MARKS}
    assert not after & claimed
    assert before - claimed <= after
    assert after == before if not before & claimed else after - before


def test_made_rows_alone_are_split_as_usual_even_beside_corrections():
    examples = [conversation(f"Question {n}", f"Answer {n}") for n in range(100)]
    rows = [(example, Marks("big", (turns_of(example)[0].question,))) for example in examples]
    corrections = [(conversation(f"Typed {n}", "Yes"), Marks(pin=ADDED)) for n in range(50)]
    assert {*drawn(rows, "auto", 1)} == {*drawn(rows + corrections, "auto", 1)} == held(examples, "auto", 1)


def test_marks_survive_a_spreadsheet_and_are_no_columns_of_the_data(tmp_path):
    cells = made_cells("big", [0x1234567890123E45, 7]) | {
        "source_passage": "A long passage. " * 9,
        "train_only": "TRUE",
    }
    with (file := tmp_path / "a.csv").open("w", newline="") as sheet:
        rows = ([f"Where is box number {n}?", "ab"[n % 2], *cells.values()] for n in range(30))
        csv.writer(sheet).writerows([["Message", "Team", *map(str.upper, cells)], *rows])
    columns = with_label_columns(options_for(file, stage="classify")).columns
    assert columns == {"prompt": "Message", "response": "Team"}
    assert entries_of(file, columns=columns)[0].marks == Marks("big", (7, 0x1234567890123E45), "yes")
    assert marks_of({"model_made": "nan", "train_only": "no", "made_from": None}) == NO_MARKS
    assert marks_of(made_cells("0")).teacher


def test_a_column_that_has_a_role_is_no_mark_and_plain_text_may_be_marked(tmp_path):
    detector = write_jsonl(tmp_path / "a.jsonl", [{"text": "Hello", "model_made": "yes"}])
    assert entries_of(detector, columns={"prompt": "text", "response": "model_made"})[0].marks == NO_MARKS
    assert entries_of(detector)[0].marks == Marks("yes")
    gemini = [{"role": role, "parts": [{"text": "Hi"}]} for role in ("user", "model")]
    assert entries_of(write_jsonl(detector, [{"contents": gemini, "model_made": "big"}]))[0].marks == Marks("big")


@pytest.mark.parametrize("values", [{}, {"val_size": 0.2, "dataset_seed": 7}, {"max_samples": 60}])
def test_a_teacher_is_shown_what_a_run_trains_on(split, values):
    data, options, _ = split(real(120), real(20, 110), **values)
    found = trainable_rows(options)
    assert {words_of(row.example)[0] for row in found.rows} == prompts_at(data, data.train)
    assert {words_of(row.example)[0] for row in found.withheld} == prompts_at(data, data.validation)
    assert found.rows[0].hashes == (hash_of(found.rows[0].row.cells),)


def test_a_teacher_is_shown_no_prompt_of_a_test_file(tmp_path):
    write_jsonl(tmp_path / "train.jsonl", real(50))
    write_jsonl(tmp_path / "validation.jsonl", real(3, 48))
    write_jsonl(tmp_path / "test.jsonl", [{"prompt": "box 0?"}])
    found = trainable_rows(options_for(tmp_path))
    assert [row.row.number for row in found.withheld] == [1, 49, 50]
    assert len(found.withheld_prompts) == 4


def test_rows_made_from_every_training_row_leave_the_same_rows_held_out_under_another_seed(split):
    data, options, _ = split(real(100), val_size=10)
    made = made_from(row.row.cells for row in trainable_rows(options).rows)
    for datasets, seed in (([real(100) + made], 42), ([made, real(100)], 6)):
        mixed, options, findings = split(*datasets, val_size=10, dataset_seed=seed)
        assert prompts_at(mixed, mixed.validation) == prompts_at(data, data.validation)
        assert [*findings] == ["made_rows"]
    assert "90 of 180. They are by big (90)" in findings["made_rows"].cause
    report = overview(mixed, audit(mixed, options), options)
    assert (report["model_made"], report["files"][0]["unused"]) == ({"big": 90}, [])
    assert "Only 10 examples" in split(made, real(100), val_size=30)[2]["real_rows_claimed"].cause


def test_too_few_real_rows_give_no_validation_on_made_ones(split):
    made = made_from(real(60, 100))
    data, _, findings = split(real(20) + made)
    assert not len(data.validation)
    assert [choice.overrides for choice in choices_of(findings["too_few_real_rows"])] == [("val_size=8",)]
    data, _, findings = split(real(20) + made, val_size=50)
    assert data.validation.tolist() == [*range(20)]
    assert "validation_is_made" in split(made)[2]


def test_validation_data_loses_the_rows_that_were_moved_made_or_made_from(split):
    own = real(6, 100)
    moved = [own[0] | {"train_only": ADDED}]
    data, _, findings = split(real(10) + moved + made_from(own[1:2]), validation=own + made_from(real(1, 300)))
    assert prompts_at(data, data.validation) == {row["prompt"] for row in own[2:]}
    assert [*findings] == ["made_rows", "moved_left_out", "sources_left_out", "marked_left_out"]
    assert data.count_moved() == 1
    assert not len(split(real(10) + moved, validation=own[:1])[0].validation)


def test_a_later_run_holds_out_no_row_that_its_parents_rows_were_made_from(split):
    parent, _, _ = split(made_from(real(90)), val_size=0)
    data, _, _ = split(real(100), val_size=10, history=History(parent.trained_prompts))
    assert data.validation.min() == 90


def test_rows_made_from_a_test_row_are_not_trained_and_a_corrected_test_row_is(split):
    rows = real(60)
    test = Prompts.of(conversation(*row.values()) for row in rows[:3])
    rows[0] |= {"train_only": MOVED}
    data, _, findings = split(rows + made_from(rows[:5]), history=History(test=test))
    assert np.setdiff1d(np.arange(65), [*data.train, *data.validation]).tolist() == [1, 2, 61, 62]
    assert findings["made_from_test"].values["count"] == "2"


def test_a_sample_keeps_its_rows_and_gains_the_corrections(split):
    before, _, _ = split(real(200), max_samples=50)
    rows = real(200) + [row | {"train_only": ADDED} for row in real(3, 500)]
    after, _, _ = split(rows, max_samples=50)
    assert prompts_at(after, after.train) - prompts_at(before, before.train) == {"Box 500?", "Box 501?", "Box 502?"}
    assert prompts_at(after, after.validation) == prompts_at(before, before.validation)


def test_a_stream_never_trains_on_a_late_row_that_derives_from_a_held_out_one(split, tokenizer, monkeypatch):
    monkeypatch.setattr("core.data.cache.STREAM_AUDIT_ROWS", 50)
    data, options, _ = split(real(50) + made_from(real(50)), streaming=True, max_steps=1, val_size=5, buffer_size=1)
    origins = [origin for _, origin in islice(Stream(data, options, Encoder(tokenizer, options)), 90)]
    assert {origin.row - 1 for origin in origins} == {*range(100)} - {*data.validation, *(data.validation + 50)}
    assert np.frombuffer(origins[-1].prompts, "<u8")[-1] == hash_of(real(50)[origins[-1].row - 51])


def test_marks_whose_names_were_retyped_as_words_still_count():
    cells = {"prompt": "?", "Model Made": "small", "Source Fact": "f1", "Train only": "yes"}
    assert marks_of(cells) == Marks("small", (), "yes", "f1")
    assert marks_of(cells, used_keys=["model made"]) == Marks(pin="yes")
