"""Seeing a dataset's task, and finding its texts and labels under any names."""

import csv
import json
import random
from collections import Counter

import pytest

from core.config.options import Options
from core.data.answer_kinds import Kind, kind_of_answers
from core.data.language import language_of
from core.data.task import see_task
from core.hardware import Machine
from core.model.recommend import candidates, first_choice, suitable
from core.problems import UserError, choices_of

TEAMS = ("billing", "shipping", "login")
THINGS = ("invoice", "parcel", "password")


def message(number):
    return f"Hello, I have a question about my {THINGS[number % 3]} with the number {number}, can you help?"


def table(folder, rows, name="data.csv"):
    path = folder / name
    with path.open("w", newline="") as file:
        if name.endswith(".jsonl"):
            file.writelines(json.dumps(row) + "\n" for row in rows)
        else:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)
    return path


def seen(path, **values):
    return see_task(Options.partial(dataset=[str(path)], **values))


@pytest.mark.parametrize(("text", "label"), [("text", "category"), ("text", "label"), ("prompt", "label"), ("A", "B")])
def test_two_columns_are_read_under_any_names(tmp_path, text, label):
    task = seen(table(tmp_path, [{label: TEAMS[n % 3], text: message(n)} for n in range(30)]))
    assert (task.kind, task.rows, task.labels) == (Kind.LABELS, 30, dict.fromkeys(TEAMS, 10))
    assert task.columns == {"prompt": text, "response": label}


def test_ids_dates_names_and_label_numbers_are_passed_over(tmp_path):
    rows = [
        {
            "Ticket": f"T-{1000 + n}",
            "Opened": f"2024-03-0{1 + n % 4}",
            "Customer": f"Client {n}",
            "Message": message(n),
            "Team": TEAMS[n % 3],
            "Team no": n % 3,
        }
        for n in range(60)
    ]
    assert seen(table(tmp_path, rows)).columns == {"prompt": "Message", "response": "Team"}


def test_a_file_sorted_by_label_shows_all_its_labels(tmp_path):
    rows = [{"body": message(n), "team": team} for team in TEAMS for n in range(2500)]
    assert seen(table(tmp_path, rows)).labels == dict.fromkeys(TEAMS, 2500)


def test_two_possible_answers_are_asked_about_and_each_choice_is_read(tmp_path):
    rows = [{"text": message(n), "intents": [*TEAMS[n % 3 :]], "slots": {"number": str(n)}} for n in range(30)]
    path = table(tmp_path, rows, "data.jsonl")
    with pytest.raises(UserError) as raised:
        seen(path)
    assert [choice.overrides for choice in choices_of(raised.value.problems[0])] == [
        ("columns.prompt=text", "columns.response=intents"),
        ("columns.prompt=text", "columns.response=slots"),
    ]
    assert seen(path, columns={"response": "intents"}).kind == Kind.MULTI_LABEL
    slots = seen(path, columns={"response": "slots"})
    assert (slots.kind, slots.fields) == (Kind.JSON, ("number",))


def test_two_texts_are_asked_about_since_one_may_give_the_label_away(tmp_path):
    rows = [{"Message": message(n), "Agent's note": message(n)[::-1], "Team": TEAMS[n % 3]} for n in range(30)]
    with pytest.raises(UserError) as raised:
        seen(table(tmp_path, rows))
    assert len(choices_of(raised.value.problems[0])) == 3


def call(n):
    calls = [{"function": {"name": "find", "arguments": {"number": n}}}]
    return {"messages": [{"role": "user", "content": message(n)}, {"role": "assistant", "tool_calls": calls}]}


@pytest.mark.parametrize(
    ("row", "kind", "stage"),
    [
        (lambda n: {"prompt": message(n), "response": "; ".join(TEAMS[n % 3 :])}, Kind.MULTI_LABEL, "classify"),
        (lambda n: {"prompt": message(n), "response": f"It is {n} days away."}, Kind.FREE_TEXT, "sft"),
        (lambda n: {"prompt": f"{n // 10} + {n % 10}", "response": n // 10 + n % 10}, Kind.FREE_TEXT, "sft"),
        (lambda n: {"prompt": "a" * (n + 1), "response": n % 20}, Kind.LABELS, "classify"),
        (call, Kind.TOOL_CALLS, "sft"),
        (lambda n: {"prompt": message(n), "chosen": "Yes", "rejected": "No"}, Kind.PREFERENCES, "dpo"),
        (lambda n: {"prompt": message(n), "response": "Yes", "kto_tag": n % 2}, Kind.GOOD_BAD, "kto"),
        (lambda n: {"text": message(n), "source": TEAMS[n % 3]}, Kind.PLAIN_TEXT, "pt"),
    ],
)
def test_each_kind_is_seen_and_given_its_stage(tmp_path, row, kind, stage):
    task = seen(table(tmp_path, [row(n) for n in range(100)], "data.jsonl"))
    assert (task.kind, first_choice(task, Machine(None, 16, 2)).stage) == (kind, stage)


def test_an_open_set_of_answers_is_not_labels_though_many_repeat():
    rng = random.Random(0)
    cities = Counter(f"City {int(rng.paretovariate(0.5))}" for _ in range(3000))
    assert kind_of_answers(cities) == Kind.FREE_TEXT


def test_an_edited_file_is_seen_anew(tmp_path):
    assert seen(table(tmp_path, [{"a": message(n), "b": TEAMS[n % 2]} for n in range(20)])).rows == 20
    assert seen(table(tmp_path, [{"a": message(n), "b": TEAMS[n % 2]} for n in range(22)])).rows == 22


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["Wo ist meine Karte", "Rechnung fehlt", "App startet nicht"], ("de", True)),
        (["No puedo pagar", "Quiero cancelar mi pedido"], ("es", True)),
        (["我的卡丢了", "无法登录"], ("zh", True)),
        (["hi", "top up failed", "pin", "ok", "12:45", "the café took my card", "refund"], ("en", False)),
        ([*map(message, range(7)), *3 * ["Ich kann mich nicht anmelden"]], ("en", True)),
    ],
)
def test_language(texts, expected):
    assert language_of(texts) == expected


def test_german_labels_get_only_multilingual_encoders(tmp_path):
    rows = [{"Nachricht": f"Meine Rechnung {n} ist nicht angekommen", "Team": TEAMS[n % 3]} for n in range(30)]
    models = candidates(seen(table(tmp_path, rows)), Machine("L4", 24, 8))
    assert len(models) > 1
    assert all("multilingual" in model.model for model in models)


def test_a_small_gpu_is_offered_only_what_fits_it(tmp_path):
    task = seen(table(tmp_path, [{"prompt": message(n), "response": message(n + 1)} for n in range(30)]))
    machine = Machine("T600", 4, 8)
    sizes = [model.parameters for model in candidates(task, machine)]
    assert sizes == sorted(sizes)
    assert max(sizes) < 8e9 < suitable(task, machine)[-1].parameters
