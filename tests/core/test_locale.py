"""The code and the locales agree: every problem has its words, with the same slots, and none is left over."""

import ast
import json
import re
from pathlib import Path
from string import Formatter

import pytest

from core.config.check import check_options
from core.config.options import OPTIONS
from core.data.audit.findings import Dropped, describe_dropped
from core.data.rows import UnusableRow
from core.launch.outcome import Outcome
from core.locale import PLURAL, section, text, use_language
from core.problems import Failure, Problem, UserError, cause_phrase, localize
from tests.translations import (
    TRANSLATED,
    all_english,
    declared_english,
    make_stamps,
    read_locale,
    read_stamps,
    record,
    stale_keys,
    unrecorded_keys,
    write_stamps,
)

ROOT = Path(__file__).parents[2]
NODES = [
    node
    for top in ("core", "webui")
    for file in (ROOT / top).rglob("*.py")
    for node in ast.walk(ast.parse(file.read_text()))
]


def test_each_problem_is_given_the_values_that_its_words_need():
    calls = [node for node in NODES if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Problem"]
    plain = [call for call in calls if isinstance(call.args[0], ast.Constant)]
    assert len(plain) > 50
    for call in plain:
        words = section(f"problems.{call.args[0].value}")
        needed = {slot for part in ("cause", "remedy") for _, slot, _, _ in Formatter().parse(words[part]) if slot}
        given = {keyword.arg for keyword in call.keywords}
        assert None in given or needed <= given, call.args[0].value


def test_no_problem_or_reason_is_unused():
    strings = {node.value.rpartition(".")[2] for node in NODES if isinstance(getattr(node, "value", None), str)}
    assert {*section("problems"), *section("reasons"), *section("values")} - strings == set()


def slots(words):
    return {(slot, form, conversion) for _, slot, form, conversion in Formatter().parse(words) if slot is not None}


ENGLISH = all_english()
NOT_ON_THE_PAGE = ("cli.", "log.", "card.", "api.")
# So that a new option, problem, stage, tuner, family or job phase needs only its English.
MAY_LAG = {*declared_english(), *(key for key in ENGLISH if key.startswith(("problems.", "values.")))}


@pytest.mark.parametrize("code", TRANSLATED)
def test_a_translation_has_the_pages_keys_and_no_others_with_the_same_slots(code):
    own = read_locale(code)
    assert own.keys() - ENGLISH.keys() == set()
    assert {key for key in ENGLISH.keys() - own.keys() - MAY_LAG if not key.startswith(NOT_ON_THE_PAGE)} == set()
    assert {key: words for key, words in own.items() if slots(words) != slots(ENGLISH[key])} == {}
    for part in ("options.", "problems."):
        wanted = [key for key in ENGLISH if key.startswith(part)]
        assert sum(own.get(key, ENGLISH[key]) != ENGLISH[key] for key in wanted) > 0.9 * len(wanted)


@pytest.mark.parametrize("code", TRANSLATED)
def test_no_translation_is_behind_its_english(code):
    recorded, current = read_stamps()[code], make_stamps(ENGLISH, read_locale(code))
    assert stale_keys(recorded, current) == [], "Translate these again, then run python -m tests.translations"
    assert unrecorded_keys(recorded, current) == [], "Run python -m tests.translations"


@pytest.mark.parametrize(
    "key", ["train.start", "options.Options.columns.help", "stages.dpo", "tuners.freeze", "phases.reloading"]
)
def test_changed_english_is_noticed_and_not_stamped_until_its_translation_follows(tmp_path, key):
    file, russian = tmp_path / "stamps.tsv", read_locale("ru")
    write_stamps({"ru": make_stamps(ENGLISH, russian)}, file)
    english = ENGLISH | {key: "Something else", "problems.new.cause": "Not translated yet."}

    def behind(translation):
        recorded, current = read_stamps(file)["ru"], make_stamps(english, translation)
        return stale_keys(recorded, current), unrecorded_keys(recorded, current)

    assert behind(russian) == ([key], [])
    assert record(english, {"ru": russian}, [f"{key}:zh"], file) == [f"{key}:ru"]
    assert behind(russian) == ([key], [])

    updated = russian | {key: "Что-то другое"}
    assert behind(updated) == ([], [key])
    assert (record(english, {"ru": updated}, file=file), behind(updated)) == ([], ([], []))

    english[key] = "Something else."
    assert behind(updated) == ([key], [])
    assert (record(english, {"ru": updated}, [key], file), behind(updated)) == ([], ([], []))


def test_what_is_stored_in_english_is_read_in_the_readers_language():
    with use_language("ru"):
        stored = Problem("config_missing", path="/a.yaml").as_json()
        assert stored["cause"] == "There is no config file at /a.yaml."
        assert localize(stored)[0] == read_locale("ru")["problems.config_missing.cause"].format(path="/a.yaml")
        assert localize(stored | {"code": "of_a_later_release"}) == (stored["cause"], stored["remedy"])
        assert OPTIONS["columns"].help == read_locale("ru")["options.Options.columns.help"].format()
        assert text("cli.error") == "Error"


def test_the_reasons_for_dropped_rows_are_stored_in_english_and_retold():
    with use_language("ru"):
        reasons = [UnusableRow("no_answer")] * 6 + [UnusableRow("too_many_cells"), UnusableRow("too_long", cutoff=64)]
        dropped = [Dropped("a, b.csv", row, reason.reason, reason.code) for row, reason in enumerate(reasons, 2)]
        stored = Problem("rows_dropped", dropped=8, rows=9, reasons=describe_dropped(dropped)).as_json()
        assert "a, b.csv, rows 2, 3, 4, 5, 6, …: the answer is empty (6 rows); a, b.csv, row 8: more" in stored["cause"]
        # Each reason ends in its count, in brackets.
        assert re.sub(r" \([^()]*\)(?=[;.]( a, b|$))", "", localize(stored)[0]) == (
            "Пропущено строк: 8 из 9. a, b.csv, строки 2, 3, 4, 5, 6, …: пустой ответ; a, b.csv, строка 8: ячеек "
            "больше, чем в заголовке (ячейке с разделителем нужны кавычки); "
            "a, b.csv, строка 9: длина больше cutoff_len (64)."
        )


def through_json(problem):
    return json.loads(json.dumps(problem.as_json()))


def test_a_problem_of_a_release_without_phrases_shows_its_values_in_their_stored_english():
    problem = through_json(Problem("bad_conversation", reason=UnusableRow("no_answer").reason))
    assert problem["values"] == {"reason": "the answer is empty"}
    with use_language("ru"):
        assert "пустой ответ" in localize(problem)[0]
        del problem["phrases"]
        assert localize(problem)[0] == text("problems.bad_conversation.cause", reason="the answer is empty")
    assert Problem.from_json(problem).as_json() == problem


def test_a_users_text_that_reads_like_a_reason_is_not_translated():
    problem = through_json(
        Problem("bad_conversation", reason=UnusableRow("template_refuses", reason="the answer is empty").reason)
    )
    with use_language("ru"):
        assert text("reasons.template_refuses", reason="the answer is empty") in localize(problem)[0]


def test_a_refused_value_is_stored_in_english_whoever_typed_it_and_read_in_a_third_language():
    with use_language("ru"), pytest.raises(UserError) as refusal:
        check_options({"model_name_or_path": "a/b", "dataset": "a.csv", "lora_rank": 0})
    problem, option = through_json(refusal.value.problems[0]), OPTIONS["lora_rank"]
    assert (problem["values"]["label"], problem["values"]["expects"]) == (option.label, "a whole number from 1")
    with use_language("zh"):
        cause, remedy = localize(problem)
    assert read_locale("zh")["options.Options.lora_rank.label"] in cause and "整数 ≥ 1" in remedy


def test_a_cause_inside_another_problem_is_translated_with_its_rank():
    crash = Outcome.failed(Failure(Problem("worker_crashed", signal="Bus error")), rank=1).error
    problem = through_json(Problem("auto_resumed", count=1, limit=2, cause=cause_phrase(crash)))
    assert problem["values"]["cause"] == crash["cause"] == "Rank 1: The worker crashed (Bus error)."
    with use_language("ja"):
        cause = text("status.of_rank", rank=1, cause=text("problems.worker_crashed.cause", signal="Bus error"))
        assert localize(crash)[0] == cause and cause in localize(problem)[0]
        assert localize(crash | {"code": "of_a_later_release"})[0].count("1") == 1


@pytest.mark.parametrize(
    ("count", "words"), [(1, "1 of its 8 answers was cut off"), (2, "2 of its 8 answers were cut")]
)
def test_a_word_agrees_with_its_count(count, words):
    assert text("verdict.cut_off", count=count, rows=8, tokens=64).startswith(words)


def test_a_stored_count_agrees_too_and_every_plural_names_a_slot_of_its_text():
    stored = Problem("rows_dropped", dropped=1, rows=9, reasons="Blank").as_json()
    assert localize(stored)[0] == "1 of 9 rows is skipped. Blank."
    for line in (ROOT / "locales/en.yaml").read_text().splitlines():
        shown = {slot for slot, _, _ in slots(PLURAL.sub("", line))} if PLURAL.search(line) else set()
        assert {found["slot"] for found in PLURAL.finditer(line)} <= shown, line
