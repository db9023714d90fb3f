import csv
import json
import random

import pytest

from core.check.report import audit_config
from core.data.repeats import find
from core.mend.cures.conflicts import picked_cure
from core.mend.cures.cure import REFUSAL, Cure
from core.mend.editor import editors_of
from core.scheduler.review import startable_options
from tests.driving import ANYWHERE
from tests.tiny import make_encoder, write_jsonl
from tuneboard import main

TEAMS = ("cards", "loans", "fraud")


def row(number, answer=None, **more):
    return {"prompt": f"Where is parcel {number} of my order?", "response": answer or TEAMS[number % 3], **more}


def near(number):
    return row(number) | {"prompt": f"hi, where is parcle {number} of my order"}


def rows(count):
    return [*map(row, range(count))]


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return str(make_encoder(tmp_path_factory.mktemp("bert")))


class Mending:
    """A config whose data is audited, cured and audited again, as the page does it."""

    def __init__(self, workspace, values):
        self.workspace = workspace
        self.values = values
        self.audit()

    def audit(self):
        self.options = startable_options(self.values, ANYWHERE)
        self.plan = audit_config(self.options, lambda *_: None, self.workspace)
        self.codes = [finding.problem.code for finding in self.plan.audit.findings]
        self.labels = {cure.label.english: cure for cure in self.plan.cures}

    def cure(self, cure):
        cure = Cure.from_json(json.loads(json.dumps((self.labels[cure] if isinstance(cure, str) else cure).as_json())))
        editors = editors_of(self.workspace, self.options)
        changes = cure.apply(editors, "")
        self.values = self.values | {
            "dataset": [one.save("") if one.is_edited else one.dataset.entry for one in editors]
        }
        self.values |= dict([cure.setting[:2]] if cure.setting else [])
        self.audit()
        return changes

    @property
    def places(self):
        examples = self.plan.data.examples
        return [examples.row_of(at)[1] for at in range(self.plan.audit.repeats.count)]

    @property
    def answers(self):
        repeats = self.plan.audit.repeats
        return [example.messages[-1]["content"] for example in repeats.texts_of(range(repeats.count))]


@pytest.fixture
def mending(workspace, model, tmp_path):
    def mending(*sets, test=None, **values):
        files = [str(write_jsonl(tmp_path / f"{name}.jsonl", own)) for name, own in zip("ab", sets, strict=False)]
        if test:
            values["eval_dataset"] = str(write_jsonl(tmp_path / "exam.jsonl", test))
        return Mending(workspace, {"model_name_or_path": str(model), "dataset": files} | values)

    return mending


@pytest.mark.parametrize("seed", range(4))
def test_each_button_removes_its_finding_and_as_many_rows_as_it_says(mending, encoder, tmp_path, seed):
    rng = random.Random(seed)
    faults = [row, row, near, lambda n: row(n, rng.choice(TEAMS)), lambda n: row(n, " "), lambda n: near(n + 60)]
    faults += [lambda n: row(n + 60), lambda n: row(n, model_made="teacher"), lambda n: row(n, TEAMS[n % 3].upper())]
    data = rows(40) + [rng.choice(faults)(rng.randrange(12)) for _ in range(40)]
    rng.shuffle(data)
    values = {"stage": "classify", "model_name_or_path": encoder} if seed % 2 else {}
    values |= {"max_samples": 35} if seed % 3 == 2 else {}
    mended = mending(data[:40], data[40:], test=[row(n + 60) for n in range(12)], **values)
    files = {file: file.read_bytes() for file in tmp_path.glob("*.jsonl")}
    pressed = set()
    while mended.plan.cures:
        cure = rng.choice(mended.plan.cures)
        code = mended.codes[cure.finding]
        siblings = {one.name for one in mended.plan.cures if one.finding == cure.finding} - {cure.name}
        before = sum(encoded.metadata["rows"] for encoded in mended.plan.data.examples.sets)
        count = mended.codes.count(code)
        mended.cure(cure)
        after = sum(encoded.metadata["rows"] for encoded in mended.plan.data.examples.sets)
        assert before - after == (0 if cure.name == "label_spellings" else len(cure.rows))
        if siblings:  # A conflict is either outvoted or tied.
            assert cure.name not in {one.name for one in mended.plan.cures}
        else:
            assert mended.codes.count(code) == count - 1
        pressed.add(cure.name)
    assert len(pressed) >= 4 and set(mended.codes) <= {"made_rows"}
    assert len(mended.plan.data.validation) == 12
    assert files == {file: file.read_bytes() for file in files}


def test_a_real_row_stays_before_a_made_one_and_a_pinned_one_before_the_rest(mending):
    mended = mending(
        [row(0, model_made="teacher"), near(0), row(0), row(1), row(1, train_only="yes"), near(1), near(1)]
    )
    changes = mended.cure("Leave out 4 near-duplicates")
    assert mended.places == [2, 4, 5]
    mended.cure("Leave out 1 copy")
    assert mended.places == [2, 5]
    [editor] = editors_of(mended.workspace, mended.options)
    editor.undo([change for _, change in changes], "")
    assert [one.number for one in editor.rows() if one.is_left_out] == [4]


def test_a_clear_majority_wins_and_a_tie_waits_for_the_user(mending):
    made = {"model_made": "teacher"}
    conflicts = [row(0), row(0, "loans"), row(1, "cards"), *[row(2, "cards", **made)] * 3]
    conflicts += [row(3), row(3, "fraud", train_only="yes"), row(4), row(4, "cards"), row(4, "fraud")]
    mended = mending(rows(30) + conflicts)
    mended.cure("Leave out 4 outvoted rows")
    assert mended.places == [*range(1, 32), 33, 37, 38, 39, 40, 41]
    assert "Leave out all 9 tied rows" in mended.labels
    mended.cure(picked_cure(mended.plan.data.examples, mended.plan.conflicts, {0: 1, 2: None}))
    assert ({2, 5, 39, 40, 41} & {*mended.places}, len(mended.places), len(mended.plan.conflicts)) == (set(), 32, 1)


def test_free_texts_are_offered_for_comparison_and_never_outvoted(mending):
    stories = [row(n, f"It left the depot in van {n}, and should come soon.") for n in range(30)]
    mended = mending([*stories, stories[0], row(0, "It is on its way.")])
    assert [*mended.labels] == ["Leave out 1 copy"]
    assert mended.plan.conflicts == [([[0, 30], [31]], None)]


def test_rows_that_only_a_cut_makes_equal_are_neither_copies_nor_conflicts(mending, encoder):
    texts = [
        {"prompt": "word " * 80 + end, "response": team} for end, team in zip("abc", TEAMS[:1] + TEAMS, strict=False)
    ]
    mended = mending(rows(9) + texts, stage="classify", model_name_or_path=encoder)
    assert mended.codes == ["texts_cut"]
    answers = [row(0, "word " * 80 + end) for end in ("yes", "no")]
    assert "duplicates" not in mending(answers, cutoff_len=64, long_examples="truncate").codes


def test_overlap_with_a_test_file_that_the_run_does_not_read_leaves_training(mending, tmp_path):
    folder = tmp_path / "parcels"
    folder.mkdir()
    write_jsonl(folder / "train.jsonl", [*rows(20), near(30)])
    write_jsonl(folder / "validation.jsonl", [row(0), row(40)])
    write_jsonl(folder / "test.jsonl", [row(1), row(2), row(30)])
    mended = mending(dataset=str(folder))
    assert mended.plan.pairs["near_overlap"][0][0][0] is None
    for code in ("test_overlap", "near_overlap", "overlap_left_out"):
        mended.cure(next(cure for cure in mended.plan.cures if mended.codes[cure.finding] == code))
    assert (mended.places, len(mended.plan.data.validation)) == ([*range(4, 21)], 2)
    assert mended.codes == ["validates_on_files", "files_held_out"]


def test_no_button_empties_a_dataset_or_takes_a_row_for_its_own_copy(mending, tmp_path):
    file = str(write_jsonl(tmp_path / "own.jsonl", rows(20)))
    for values, code in [
        ({"dataset": [f"{file}#5", file]}, "duplicates"),
        ({"dataset": file, "eval_dataset": file}, "overlap"),
    ]:
        mended = mending(**values)
        assert (mended.codes, mended.plan.cures) == ([code], [])


def test_control_codes_are_stripped_also_inside_messages(mending):
    chat = [{"role": "user", "content": "Colour?"}, {"role": "assistant", "content": "\x1b[1;31mred\x1b[0m [1m]\0"}]
    mended = mending([{"messages": chat}, {"messages": json.dumps(chat)}])
    mended.cure("Strip the codes from 2 rows")
    assert (mended.answers, "control_codes" in mended.codes) == (["red [1m]"] * 2, False)


@pytest.mark.parametrize(("usual", "misspelt"), [("a b; c", "A b;C"), (["a b", "c"], ["A b", "c"])])
def test_labels_get_their_commonest_spelling_in_the_files_form(mending, encoder, usual, misspelt):
    other = "c" if isinstance(usual, str) else ["c"]
    data = [row(n, answer) for n, answer in enumerate([usual, other] * 4 + [misspelt])]
    mended = mending(data, stage="classify", model_name_or_path=encoder)
    mended.cure("Respell the label of 1 row")
    [editor] = editors_of(mended.workspace, mended.options)
    assert ([*editor.rows()][-1].cells["response"], mended.codes) == (usual, [])


@pytest.mark.parametrize("long_examples", ["whole", "truncate", "refuse"])
def test_over_long_rows_get_room_or_are_left_out(mending, long_examples):
    for wants_room in (True, False):
        data = [*rows(9), row(9 + wants_room, "red " * 60)]
        mended = mending(data, cutoff_len=96, long_examples=long_examples)
        assert (REFUSAL in {cure.finding for cure in mended.plan.cures}) == (long_examples == "refuse")
        mended.cure(next(cure for cure in mended.plan.cures if bool(cure.setting) == wants_room))
        assert (mended.codes, mended.plan.audit.refusal, len(mended.places)) == ([], None, 9 + wants_room)


def test_near_duplicates_are_found_among_documents_and_then_come_from_the_cache(mending, monkeypatch):
    rng = random.Random(0)
    words = ["".join(rng.choices("bcdfghklmp", k=6)) for _ in range(600)]
    texts = [" ".join(words[start : start + 60]) for start in range(0, 600, 60)]
    mended = mending([{"text": text} for text in [*texts, texts[3].replace(words[200], "other")]], stage="pt")
    monkeypatch.setattr(find, "coarse_keys", None)
    mended.audit()
    [cure] = mended.plan.cures
    assert [(one.place.row, one.kept.row) for one in cure.rows] == [(11, 4)]


def test_the_terminal_offers_cures_and_applies_them_in_a_safe_order(workspace, model, tmp_path, capsys):
    file = tmp_path / "parcels.csv"
    with file.open("w", newline="") as stream:
        csv.writer(stream).writerows([row(0), *(one.values() for one in [*rows(30), row(0), row(0, "loans")])])
    check = ["check", str(file), f"model_name_or_path={model}"]
    assert main(check) == 0
    assert "--cure duplicates: Leave out 1 copy" in capsys.readouterr().out
    assert main([*check, "--cure", "duplicates", "--cure", "conflicts", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert [cure["label"] for cure in report["cured"]] == ["Leave out 1 outvoted row", "Leave out 1 copy"]
    assert main([*check, f"dataset={report['dataset'][0]}", "--json"]) == 0
    again = json.loads(capsys.readouterr().out)
    assert (again["rows"], again["findings"], again["cures"]) == (30, [], [])


def test_no_cure_takes_one_value_of_a_line_for_the_other(workspace, model, tmp_path):
    lines = [*map(json.dumps, rows(4)), json.dumps(row(4)) + json.dumps(row(0)), json.dumps(row(1))]
    file = tmp_path / "joined.jsonl"
    file.write_text("\n".join(lines))
    data = Mending(workspace, {"model_name_or_path": str(model), "dataset": [str(file)]})
    assert editors_of(workspace, data.options)[0].ids_at([(file.name, 5)]) == {}
    while copies := [cure for cure in data.plan.cures if cure.name == "duplicates"]:
        data.cure(copies[0])
    assert data.places == [1, 2, 3, 4, 5]
    assert data.answers == [one["response"] for one in rows(5)]
