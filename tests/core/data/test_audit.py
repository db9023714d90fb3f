import csv
import json
from collections import Counter
from itertools import islice
from types import SimpleNamespace

import pytest

from core.data import cache
from core.data.audit.checks import audit
from core.data.audit.findings import describe_dropped
from core.data.audit.report import full_report, write_dropped
from core.data.encoded_set import EncodedSet
from core.data.prepare import prepare
from core.data.stream import Stream
from core.data.tokens.encode import Encoder
from core.problems import UserError
from tests.core.data.using import options_for
from tests.tiny import PAIRS, ROWS, make_tokenizer, write_jsonl

BLANK = {"prompt": "a", "response": ""}
LONG_ANSWER, LONG_PROMPT = {"prompt": "a", "response": "red " * 200}, {"prompt": "box " * 200, "response": "red"}


@pytest.fixture
def checked(tmp_path):
    def checked(*sets, limit=None, suffix="", **values):
        files = [
            f"{write_jsonl(tmp_path / f'{name}.jsonl', rows)}{suffix}" for name, rows in zip("abc", sets, strict=False)
        ]
        options = options_for(files, **values)
        encoder = Encoder(make_tokenizer(), options)
        data = prepare(options, encoder, limit)
        verdict = audit(data, options)
        found = {finding.problem.code: finding.problem.cause for finding in verdict.findings}
        report = json.loads(json.dumps(full_report(data, verdict, options)))
        return SimpleNamespace(
            data=data, refusal=verdict.refusal, found=found, report=report, stream=Stream(data, options, encoder)
        )

    return checked


def test_clean_data_has_no_findings_and_its_counts_add_up(checked):
    result = checked(ROWS[:20])
    report, samples = result.report, result.report["samples"]
    assert (result.refusal, report["warnings"], report["rows"], sum(report["lengths"]["bins"])) == (None, [], 20, 20)
    assert report["tokens"] == sum(len(sample["input_ids"]) for sample in samples)
    assert report["trained_tokens"] == sum(label != -100 for sample in samples for label in sample["labels"])


def test_a_cutoff_before_every_answer_is_refused_naming_the_length_that_would_do(checked):
    refusal = checked([LONG_PROMPT] * 3, cutoff_len=64).refusal
    enough = checked([LONG_PROMPT] * 3, cutoff_len=refusal.values["needed"])
    assert (refusal.field, enough.refusal, enough.report["examples"], enough.report["truncated"]) == (
        "cutoff_len",
        None,
        3,
        0,
    )
    assert "few_trained" in checked([LONG_PROMPT | {"prompt": "box " * 500}]).found


def test_cut_answers_and_skipped_rows_are_reported_with_their_rows(checked):
    result = checked([*ROWS[:3], LONG_ANSWER, BLANK], limit=64, cutoff_len=100, long_examples="truncate")
    report = result.report
    assert (report["rows"], report["examples"], report["truncated"], len(report["samples"][3]["labels"])) == (
        5,
        4,
        1,
        64,
    )
    assert report["dropped"] == [{"file": "a.jsonl", "row": 5, "reason": "the answer is empty"}]
    assert list(result.found) == ["rows_dropped", "answers_cut", "cutoff_held"]
    assert "a.jsonl, row 4" in result.found["answers_cut"] and report["lengths"]["over_cutoff"] == 1


def test_long_examples_can_be_dropped_or_refused(checked):
    rows = [*ROWS[:3], *[LONG_ANSWER] * 9]
    dropped = checked(rows, cutoff_len=64, long_examples="drop")
    assert (dropped.refusal, dropped.report["examples"], dropped.report["truncated"]) == (None, 3, 0)
    assert "rows 4, 5" in checked(rows, cutoff_len=64, long_examples="refuse").refusal.cause
    assert checked([*ROWS[:9], LONG_PROMPT], cutoff_len=64, long_examples="refuse").refusal.field == "cutoff_len"


def test_too_many_bad_rows_in_any_set_refuse_the_run_unless_allowed(checked):
    rows = ROWS[:10] + [BLANK] * 6
    assert "6 of 16 rows cannot be used" in checked(ROWS, rows).refusal.cause
    assert checked(rows, max_dropped_share=0.5).refusal is None
    assert checked([BLANK]).refusal.code == "nothing_usable"


def test_data_whose_weights_are_all_zero_would_teach_nothing(checked):
    assert "none of its tokens is trained" in checked([{"input_ids": [5, 6], "labels": [-100, -100]}]).refusal.cause
    assert "outside this model's vocabulary" in checked([{"input_ids": [5, 99999]}]).refusal.cause


def test_duplicates_conflicts_and_overlap_are_found(checked, tmp_path):
    held = write_jsonl(tmp_path / "held.jsonl", [ROWS[40], ROWS[2] | {"response": "other"}])
    found = checked([*ROWS[:5], ROWS[1], ROWS[3] | {"response": "No."}], eval_dataset=str(held)).found
    assert list(found) == ["conflicts", "duplicates", "overlap_left_out"]
    assert "1 (a.jsonl, row 6)" in found["duplicates"] and "2 (a.jsonl, rows 4, 7)" in found["conflicts"]
    assert "1 (held.jsonl, row 2)" in found["overlap_left_out"]


def test_settings_that_do_nothing_and_stray_control_codes_are_pointed_out(checked):
    rows = [ROWS[0] | {"response": "a<|im_end|>\0"}]
    found = checked(rows, loss_scale="react", response_template="A:", suffix="#5").found
    assert set(found) == {"fewer_rows", "marker_unused", "control_codes", "no_rule_matched"}


@pytest.mark.parametrize(
    ("rows", "size", "held"), [(39, "auto", 0), (48, "auto", 8), (48, 0.25, 12), (48, 5, 5), (48, 0, 0)]
)
def test_the_validation_split_is_apart_from_training(checked, rows, size, held):
    data = checked(ROWS[:rows], val_size=size).data
    assert (len(data.validation), sorted([*data.train, *data.validation])) == (held, list(range(rows)))


def test_the_split_leaves_no_twin_behind_and_never_takes_everything(checked):
    assert "overlap" not in checked(ROWS[:10] * 3 + ROWS[10:16], val_size=6).found
    assert list(checked(ROWS[:10] * 3, val_size=2).found) == ["duplicates"]
    assert "Only 0 examples are held out, not 8" in checked(ROWS[:1] * 50).found["too_few_prompts"]
    assert checked(ROWS[:4], val_size=4).refusal.code == "validation_takes_all"


def test_the_split_is_the_same_for_any_template_system_prompt_and_stage(checked):
    pairs = PAIRS + [pair | {"rejected": "No"} for pair in PAIRS]
    settings = ({"stage": "dpo"}, {"stage": "kto"}, {"chat_template": "alpaca", "default_system": "Be brief."})
    first, *others = (checked(pairs, **values).data.validation.tolist() for values in settings)
    assert others == [first, first] and (len(first), len({example % 48 for example in first})) == (8, 4)


def test_a_stream_withholds_late_rows_that_the_validation_data_has(checked, tmp_path):
    rows = numbered(1100)
    values = {"streaming": True, "max_steps": 1, "train_sampling_strategy": "sequential"}
    for held, withheld in ((rows[1050:1052], {1051, 1052}), (rows, set())):
        stream = checked(rows, eval_dataset=str(write_jsonl(tmp_path / "held.jsonl", held)), **values).stream
        assert {*range(1, 1101)} - {origin.row for _, origin in islice(stream, 1100)} == withheld


def test_samples_and_splits_are_random_and_follow_the_seed(checked):
    first, again, other = (checked(ROWS, max_samples=20, val_size=5, dataset_seed=seed).data for seed in (1, 1, 2))
    assert first.fingerprint(False) == again.fingerprint(False) != other.fingerprint(False)
    rows = list(first.examples.column("row"))
    assert len(rows) == 20 and rows == sorted(rows) and rows[-1] > 30
    assert list(first.validation) not in ([0, 1, 2, 3, 4], [15, 16, 17, 18, 19])


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({}, (40, 8)),
        ({"suffix": "#6"}, (6, 6)),
        ({"interleave_probs": [2, 1]}, (40, 20)),
        ({"interleave_probs": [0.75, 0.25], "mix_strategy": "interleave_under"}, (24, 8)),
    ],
)
def test_sets_are_mixed_by_count_or_by_weight(checked, values, expected):
    data = checked(ROWS[:40], ROWS[40:], val_size=0, **values).data
    files = Counter(data.examples.row_of(example)[0] for example in data.train)
    assert (files["a.jsonl"], files["b.jsonl"]) == expected


def test_columns_are_for_the_sets_that_have_them(checked):
    result = checked(ROWS[:3], [{"x": "q", "y": "a"}], columns={"prompt": "x", "response": "y"})
    assert (result.report["examples"], list(result.found)) == (4, ["mapping_not_used"])


def test_the_cache_follows_content_and_settings(checked, monkeypatch):
    encodings, original = [], cache.encode_entries
    monkeypatch.setattr(cache, "encode_entries", lambda *arguments: encodings.append(1) or original(*arguments))
    first, again = checked(ROWS), checked(ROWS, val_size=3, learning_rate=1)
    assert (len(encodings), first.report["samples"]) == (1, again.report["samples"])
    others = [checked(ROWS[::-1]), checked(ROWS, train_on_prompt=True), checked(ROWS, chat_template="alpaca")]
    assert len(encodings) == 4 and all(other.report["samples"] != first.report["samples"] for other in others)


def test_dropped_rows_are_saved_with_their_content_and_without_formulas(tmp_path):
    options = options_for(write_jsonl(tmp_path / "=1+1.jsonl", [ROWS[0], {"prompt": "=A1 é", "response": ""}]))
    write_dropped(prepare(options, Encoder(make_tokenizer(), options), None), tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file))[1:] == [["'=A1 é", "", "the answer is empty", "'=1+1.jsonl", "2"]]


def numbered(count):
    return [{"input_ids": [1, 3 + n // 300, 3 + n % 300]} for n in range(count)]


def test_a_stream_audits_its_start_then_gives_each_row_once_a_round_but_not_those_held_out(checked):
    result = checked(numbered(1500), streaming=True, max_steps=1, buffer_size=100, val_size=10)
    held = [result.data.examples.sequences_of(example)[0].input_ids for example in result.data.validation]
    one_round = [sequence.input_ids for sequence, _ in islice(result.stream, 1490)]
    assert (result.report["rows"], "stream_audited" in result.found) == (1000, True)
    assert one_round != sorted(one_round) and sorted(one_round + held) == [row["input_ids"] for row in numbered(1500)]


def test_a_stream_that_turns_bad_after_the_audited_rows_is_stopped(checked):
    result = checked(numbered(1000) + [{"input_ids": "x"}] * 1000, streaming=True, max_steps=1)
    assert result.refusal is None
    with pytest.raises(UserError, match="rows cannot be used"):
        list(islice(result.stream, 1000))


@pytest.mark.parametrize("columns", [{}, {"query": "input"}])
def test_a_column_that_only_a_late_row_has_is_read_or_in_a_stream_reported(checked, columns):
    rows = [{"instruction": str(n), "output": "a"} for n in range(250)] + [
        {"instruction": "Say", "input": "it", "output": "a"}
    ]
    [late] = checked(rows, columns=columns).data.examples.sequences_of(250)
    assert "Say\nit" in make_tokenizer().decode(late.input_ids)
    assert "row 251: it has the column input" in checked(rows, streaming=True, max_steps=1).found["rows_dropped"]
    rows[-1] = {"instruction": "Say", " Input": "it", "output": "a"}
    assert "row 251: it has the column  Input" in checked(rows, streaming=True, max_steps=1).found["rows_dropped"]


def test_labels_that_may_mean_good_or_bad_are_never_passed_over(checked):
    def labelled(*labels):
        return [row | {"label": label} for row, label in zip(ROWS, labels, strict=False)]

    for labels in ((True, False), (True, None), (1, 0)):
        with pytest.raises(UserError, match="not clear what the column label"):
            checked(labelled(*labels))
    assert checked(labelled(1, 0), columns={"kto_tag": "label"}).report["examples"] == 1
    assert checked(labelled(1, 0), columns={"kto_tag": ""}).found == {}


def test_conflicts_are_found_when_prompts_are_trained_too(checked):
    assert list(checked([ROWS[0], ROWS[0] | {"response": "No."}], train_on_prompt=True).found) == ["conflicts"]


def test_a_greeting_is_context_and_a_last_question_is_reported(checked):
    turns = [("assistant", "Hello"), ("user", "q"), ("assistant", "a"), ("user", "And?")]
    result = checked([{"messages": [{"role": role, "content": words} for role, words in turns]}])
    labels = [label for label in result.report["samples"][0]["labels"] if label != -100]
    assert (make_tokenizer().decode(labels), list(result.found)) == ("a<|im_end|>", ["unanswered"])


def test_prompts_without_answers_are_reported_for_a_reward_that_needs_none(checked):
    report = checked([{"prompt": row["prompt"]} for row in ROWS[:3]], stage="grpo", reward_length=5).report
    assert (report["examples"], report["files"][0]["columns"]) == (3, {"prompt": "prompt"})


def test_dropped_rows_that_an_earlier_release_cached_with_plain_reasons_are_read(tmp_path):
    write_jsonl(
        tmp_path / "dropped.jsonl", [["a.csv", row, "the answer is empty", "no_answer", "{}"] for row in (2, 5)]
    )
    assert str(describe_dropped(EncodedSet(tmp_path).dropped)) == "a.csv, rows 2, 5: the answer is empty (2 rows)"
