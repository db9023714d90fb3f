import pytest

from core.config.check import check_options
from core.data.audit import prepare
from core.data.encode import Encoder
from core.problems import UserError
from tests.tiny import ROWS, make_tokenizer, write_jsonl


@pytest.fixture
def prepared(tmp_path):
    def prepared(rows, limit=None, **values):
        data = str(write_jsonl(tmp_path / "d.jsonl", rows))
        options = check_options({"model_name_or_path": "m", "dataset": data, **values})
        return prepare(options, Encoder(make_tokenizer()), limit)

    return prepared


def test_a_cutoff_before_every_answer_is_refused_naming_the_length_that_would_do(prepared):
    rows = [{"prompt": "box " * 200, "response": "red"}] * 3
    with pytest.raises(UserError) as refusal:
        prepared(rows, cutoff_len=64)
    [problem] = refusal.value.problems
    enough = prepared(rows, cutoff_len=problem.values["needed"]).audit
    assert (problem.field, len(enough.examples), enough.truncated) == ("cutoff_len", 3, 0)


def test_cut_answers_and_skipped_rows_are_reported(prepared):
    rows = [*ROWS[:3], {"prompt": "a", "response": "red " * 200}, {"prompt": "a", "response": ""}]
    audit = prepared(rows, limit=64, cutoff_len=100).audit
    assert (audit.rows, len(audit.examples), audit.truncated, len(audit.examples[3][0].labels)) == (5, 4, 1, 64)
    assert [warning.code for warning in audit.warnings] == ["rows_dropped", "answers_cut", "cutoff_held"]
    assert "d.jsonl, row 5: the answer is empty" in audit.warnings[0].cause


def test_too_many_bad_rows_refuse_the_run_unless_allowed(prepared):
    rows = ROWS[:10] + [{"prompt": "a", "response": ""}] * 6
    with pytest.raises(UserError, match="6 of 16 rows cannot be used"):
        prepared(rows)
    assert len(prepared(rows, max_dropped_share=0.5).train) == 10


@pytest.mark.parametrize(
    ("rows", "size", "held"), [(39, "auto", 0), (48, "auto", 8), (48, 0.25, 12), (48, 5, 5), (48, 0, 0)]
)
def test_the_validation_split_is_apart_from_training(prepared, rows, size, held):
    data = prepared(ROWS[:rows], val_size=size)
    assert (len(data.validation), len(data.train)) == (held, rows - held)
    assert not any(sequence in data.train for sequence in data.validation)


def test_samples_and_splits_are_random_and_follow_the_seed(prepared):
    first, again, other = (prepared(ROWS, max_samples=20, val_size=5, dataset_seed=seed) for seed in (1, 1, 2))
    assert first.fingerprint() == again.fingerprint() != other.fingerprint()
    assert first.audit.examples != prepared(ROWS[:20]).audit.examples


def test_a_split_that_leaves_nothing_is_refused(prepared):
    with pytest.raises(UserError, match="leave none"):
        prepared(ROWS[:4], val_size=4)
