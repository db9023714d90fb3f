import csv
import os
import random

import pytest

from core.config.jobs import SUSPECTS
from core.config.options import Options
from core.data.held_out.trainable import trainable_rows
from core.data.marks import TRAIN_ONLY
from core.mend.editor import editors_of
from core.mend.edits import Correct
from core.problems import Problem, UserError
from core.runs.unused_data import remove_stale_uploads
from core.runs.uploads import keep_upload
from core.runs.workspace import Workspace
from core.scheduler.request import JobRequest
from core.suspects.results import SuspectsFolder
from core.suspects.review import Decision, Review
from core.suspects.rows import as_classification
from core.suspects.start import options_of
from core.terminal.suspects import print_summary
from tests.driving import ANYWHERE, finished, launching_here, warning_codes, work
from tests.tickets import WORDS, ticket, tickets, write_csv
from tests.tiny import make_encoder, write_jsonl

WRONG = (4, 20, 33, 71, 102, 140)


@pytest.fixture
def search(tmp_path):
    def search(dataset, **values):
        values = {"dataset": str(dataset), "encoder": "none"} | values
        with launching_here():
            job = work(JobRequest(SUSPECTS, Workspace(tmp_path / "home"), ANYWHERE, values).start())
        return SuspectsFolder(job.path)

    return search


def likely(job):
    finished(job)
    return {suspect.row: suspect for suspect in job.results().suspects if suspect.is_likely_wrong}


def review_of(job, dataset=None):
    options = options_of(job)
    options = options.model_copy(update={"dataset": [dataset]}) if dataset else options
    return Review(job.results(), editors_of(Workspace.of(job.read_record()), options), "ana")


def split_of(entry, **values):
    return trainable_rows(as_classification(Options.partial(dataset=[str(entry)], **values)))


def test_the_wrong_labels_are_listed_with_their_true_ones(search, tmp_path, capsys):
    rows = tickets(wrong=WRONG)
    rows[4][0] = "=" + rows[4][0]
    encoder = str(make_encoder(tmp_path / "bert"))
    job = search(write_csv(tmp_path / "a.csv", rows), encoder=encoder, output_file=str(tmp_path / "out.csv"))
    count = len(likely(job))
    assert count in (5, 6)  # The encoder's weights are random.
    assert {one.row: one.suggested for one in job.results().suspects[:6]} == {
        at + 2: [tickets()[at][1]] for at in WRONG
    }
    summary = job.read_record().summary
    assert (summary["likely_wrong"], summary["checked"], summary["encoder"]) == (count, 150, encoder)
    listed = {int(row["row"]): row for row in csv.DictReader((tmp_path / "out.csv").open(encoding="utf-8-sig"))}
    assert (listed[6]["text"], listed[6]["suggested_label"]) == ("'" + rows[4][0], "delivery")
    print_summary(job, job.read_record())
    assert f"Likely wrong: {count} of 150 labels." in capsys.readouterr().out


def test_clean_labels_and_rare_ones_raise_no_alarm(search, tmp_path):
    rows = [*tickets(), ["refund my invoice payment", "biling"], ["a cat", "pets"], ["a dog", "pets"]]
    job = search(write_csv(tmp_path / "a.csv", rows))
    assert likely(job) == {}
    assert job.read_record().summary["rare"] == 3
    [misspelt] = [one for one in job.results().suspects if one.given == ["biling"]]
    assert (misspelt.suggested, misspelt.wrong) == (["billing"], None)


def test_labels_that_the_text_does_not_decide_are_not_called_wrong(search, tmp_path):
    rng = random.Random(0)
    job = search(write_csv(tmp_path / "a.csv", [[text, rng.choice("ab")] for text, _ in tickets()]))
    assert likely(job) == {}
    assert warning_codes(job) == ["suspects_weak"]


def test_labels_that_are_all_too_rare_are_refused_and_not_reported_as_agreed(search, tmp_path):
    rows = [{"prompt": f"Ticket {at}", "response": f"team{at // 2}"} for at in range(12)]
    assert search(write_jsonl(tmp_path / "pairs.jsonl", rows)).read_record().error["code"] == "suspects_all_rare"


def test_copies_of_a_wrong_row_do_not_vouch_for_each_other(search, tmp_path):
    rows = tickets(wrong=WRONG)
    rows += [[rows[4][0].upper() if copy % 2 else rows[4][0], rows[4][1]] for copy in range(8)]
    assert likely(search(write_csv(tmp_path / "a.csv", rows))).keys() == {at + 2 for at in (*WRONG, *range(150, 158))}


def test_chats_are_judged_without_their_shared_instruction_and_mended_in_place(search, tmp_path):
    instruction = "Sort this ticket into one of our queues. " * 80

    def chat(text, label):
        return {"messages": [{"role": "user", "content": instruction + text}, {"role": "assistant", "content": label}]}

    data = write_jsonl(tmp_path / "a.jsonl", [chat(*row) for row in tickets(wrong=WRONG)])
    job = search(data, stage="sft", val_size=0, apply=True)
    assert {one.text for one in likely(job).values()} == {tickets()[at][0] for at in WRONG}
    [version] = job.read_record().summary["dataset"]
    assert [row.example.messages for row in split_of(version, val_size=0).rows] == [
        chat(*row)["messages"] for row in tickets()
    ]


def test_several_labels_a_row_and_several_prompt_columns(search, tmp_path):
    rng = random.Random(0)
    truth = [sorted(rng.sample([*WORDS], rng.choice((1, 2)))) for _ in range(200)]
    given = [*truth]
    for at in WRONG:  # One label is added or forgotten.
        given[at] = truth[at][:1] if len(truth[at]) > 1 else [*truth[at], min(WORDS.keys() - truth[at])]
    rows = [[f"mail {at}", ticket(rng, *truth[at]), "; ".join(given[at])] for at in range(200)]
    data = write_csv(tmp_path / "a.csv", rows, ("subject", "body", "tags"))
    job = search(data, columns={"prompt": ["subject", "body"], "response": "tags"})
    assert set() < likely(job).keys() <= {at + 2 for at in WRONG}
    assert {one.row: one.suggested for one in job.results().suspects[:6]} == {at + 2: truth[at] for at in WRONG}


def test_the_bulk_action_spares_held_out_rows_and_none_of_its_own_becomes_one(search, tmp_path):
    wrong = range(1, 300, 17)
    data = write_csv(tmp_path / "a.csv", tickets(300, wrong))
    before = data.read_bytes()
    held_out = {row.row.number for row in split_of(data, val_size=0.3).withheld}
    job = search(data, val_size=0.3, apply=True)
    found = likely(job)
    assert {row for row, one in found.items() if one.is_held_out} == held_out & found.keys() != set()
    decided = {item.suspect.row for item in review_of(job).items if item.decision is not Decision.OPEN}
    assert decided == found.keys() - held_out != set()
    after = split_of(job.read_record().summary["dataset"][0], val_size=0.3)
    assert not decided & {row.row.number for row in after.withheld}
    assert data.read_bytes() == before


@pytest.mark.parametrize("as_validation", [False, True])
def test_the_bulk_action_spares_a_test_file_that_is_named_as_the_data(search, tmp_path, as_validation):
    data = write_csv(tmp_path / ("a.csv" if as_validation else "test.csv"), tickets(wrong=WRONG))
    job = search(data, apply=True, **({"eval_dataset": str(data)} if as_validation else {}))
    assert len(likely(job)) == 6
    assert job.read_record().summary["dataset"] == [str(data)]


def test_decisions_hold_in_the_next_version_and_the_next_search(search, tmp_path):
    data = write_csv(tmp_path / "a.csv", tickets(wrong=WRONG))
    job = search(data, val_size=0)
    accepted, kept, left_out, undone, *others = likely(job).values()
    review = review_of(job)
    review.relabel(accepted, accepted.suggested)
    review.relabel(kept, kept.given)
    review.leave_out(left_out)
    review.relabel(undone, undone.suggested)
    review.reopen(undone)
    [editor] = editors_of(Workspace.of(job.read_record()), options_of(job))
    version = editor.save("ana")
    assert editor.rows().counts == {"rows": 149, "corrected": 1, "left_out": 1, "added": 0}
    assert TRAIN_ONLY not in editor.rows().columns
    review = review_of(job, version)
    assert [item.decision for item in review.items[:4]] == ["relabelled", "kept", "left_out", "open"]
    assert review.bulk == [undone, *others]
    review.apply_bulk()
    review.undo_bulk(job.read_record().created_at)
    assert review_of(job).bulk == [undone, *others]

    again = search(version, val_size=0)
    assert likely(again).keys() == {one.row for one in (kept, undone, *others)}
    assert {one.row for one in review_of(again).bulk} == {one.row for one in (undone, *others)}


def test_without_its_encoder_it_uses_tfidf_and_says_so(search, tmp_path, monkeypatch):
    asked = []

    def offline(options):
        asked.append(options.model_name_or_path)
        raise UserError(Problem("model_offline", model=asked[-1]))

    monkeypatch.setattr("core.suspects.encoder.fetch_config_and_tokenizer", offline)
    rows = [[f"Здравствуйте, у меня вопрос по заказу {text}", label] for text, label in tickets(wrong=WRONG)]
    data = write_csv(tmp_path / "a.csv", [[f"{at} {text}", label] for at, (text, label) in enumerate(rows)])
    job = search(data, encoder="auto", max_checked_rows=120)
    assert likely(job).keys() <= {at + 2 for at in WRONG} and likely(job)
    assert warning_codes(job) == ["suspects_sampled", "suspects_without_encoder"]
    assert "multilingual" in asked[0]
    assert search(data, encoder="some/encoder").read_record().error["code"] == "model_offline"


@pytest.mark.parametrize(
    ("values", "code"),
    [
        ({}, "suspects_no_labels"),
        ({"output_file": "a.jsonl"}, "predict_output_format"),
        ({"encodr": "x"}, "unknown_key"),
    ],
)
def test_refusals(search, tmp_path, values, code):
    data = write_jsonl(tmp_path / "a.jsonl", [{"prompt": text, "response": text[::-1]} for text, _ in tickets()])
    with pytest.raises(UserError) as refusal:
        search(data, **values)
    assert refusal.value.problems[0].code.startswith(code)


def test_a_file_that_is_sorted_during_the_search_gets_the_right_rows_mended(search, tmp_path, monkeypatch):
    data = write_csv(tmp_path / "a.csv", tickets(wrong=WRONG))

    def sort_meanwhile(*_):
        write_csv(data, tickets(wrong=WRONG)[::-1])
        return None, None

    monkeypatch.setattr("core.suspects.job.embed_texts", sort_meanwhile)
    job = search(data, val_size=0, apply=True)
    [editor] = editors_of(Workspace.of(job.read_record()), options_of(job))
    assert {149 - row.index for row in editor.rows() if row.is_corrected or row.is_left_out} == {*WRONG}


def test_undoing_a_decision_keeps_the_pin_of_a_correction_and_not_that_of_the_bulk_action(search, tmp_path):
    job = search(write_csv(tmp_path / "a.csv", tickets(wrong=WRONG)), val_size=0)
    taught, mended, *_ = likely(job).values()
    [editor] = editors_of(Workspace.of(job.read_record()), options_of(job))
    editor.add([Correct(taught.id, {TRAIN_ONLY: "moved"})], "ana")
    review = review_of(job)
    review.apply_bulk()
    assert editor.history().rows[mended.id].corrected[TRAIN_ONLY]
    review.relabel(taught, taught.suggested)
    review.reopen(taught)
    review.reopen(mended)
    assert editor.history().rows[taught.id].corrected[TRAIN_ONLY] == "moved"
    assert mended.id not in editor.history().rows


def test_a_list_goes_with_its_upload_and_kept_labels_stay(search, tmp_path):
    home = Workspace(tmp_path / "home")
    data = write_csv(tmp_path / "a.csv", tickets(wrong=WRONG))
    upload = keep_upload(home, data, "ana")
    job = search(upload, val_size=0)
    kept = next(iter(likely(job).values()))
    review_of(job).relabel(kept, kept.given)
    for hold in home.uploads_dir.glob("*/.held-*"):
        os.utime(hold, (0, 0))
    remove_stale_uploads(home)
    assert not [file for file in home.path.rglob("*") if file.is_file() and kept.text.encode() in file.read_bytes()]

    again = search(keep_upload(home, data, "ana"), val_size=0)
    assert [item.suspect.id for item in review_of(again).items if item.decision is Decision.KEPT] == [kept.id]
