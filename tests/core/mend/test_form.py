"""What is typed in a row's form changes that, and nothing else."""

import json

import pytest

from core.data.labels import LabelSet
from core.data.rows import Decimal
from core.mend.cells import cells_with
from core.mend.form import RowForm, mendable_cells
from core.problems import UserError


def changed(cells, typed, like=None, **labels):
    form = RowForm(cells, [*(like or cells)], like or cells, {}, **labels)
    seen = {field.name: field.seen for field in form.fields()}
    return form.changed_cells({name: {"seen": seen[name], "value": value} for name, value in typed.items()})


def test_a_cell_keeps_its_type():
    cells = {"count": 3, "price": Decimal("1.10"), "code": "007", "tags": ["a"], "blank": None}
    typed = {"count": "4", "price": "2.50", "code": "12", "tags": '["b", 1.50]', "blank": "5"}
    new = changed(cells, typed, like=cells | {"blank": 1})
    assert new == {"count": 4, "price": "2.50", "code": "12", "tags": ["b", "1.50"], "blank": 5}
    assert [type(value) for value in (new["price"], new["code"], new["tags"][1])] == [Decimal, str, Decimal]
    assert changed(cells, {"count": "3", "price": "1.10"}) == {}
    with pytest.raises(UserError, match="tags is not valid JSON"):
        changed(cells, {"tags": '["b"], "count": [1'})


@pytest.mark.parametrize("as_stored", [list, json.dumps])
def test_a_conversation_keeps_what_was_not_touched(as_stored):
    picture = {"type": "image_url", "image_url": {"url": "a.png"}}
    call = {"role": "assistant", "content": None, "tool_calls": [{"name": "look", "arguments": {}}]}
    asked = {"role": "user", "content": [picture, {"type": "text", "text": "Whta?"}], "name": "ana"}
    messages = [{"role": "system", "content": "Gone"}, asked, call]
    turns = [
        {"index": 1, "role": "user", "text": "What?"},
        {"index": 2, "role": "assistant"},
        {"index": None, "role": "tool", "text": "A cat"},
    ]
    mended = asked | {"content": [picture, {"type": "text", "text": "What?"}]}
    expected = as_stored([mended, call, {"role": "tool", "content": "A cat"}])
    assert changed({"messages": as_stored(messages)}, {"messages": turns}) == {"messages": expected}


def test_a_new_conversation_has_the_files_own_keys():
    like = {"conversations": [{"from": "human", "value": "Hi", "weight": 0}, {"from": "gpt", "value": "Hello"}]}
    turns = [{"index": 0, "role": "human", "text": "A"}, {"index": 1, "role": "gpt", "text": "B"}]
    expected = [{"from": "human", "value": "A"}, {"from": "gpt", "value": "B"}]
    assert changed({}, {"conversations": turns}, like) == {"conversations": expected}


@pytest.mark.parametrize(
    ("answers", "cell", "expected"),
    [
        (["a; b", "a", "b"], "a", "b; new"),
        (['["a", "b"]'], ["a"], ["b", "new"]),
        (['["a", "b"]'], "[]", '["b", "new"]'),
    ],
)
def test_labels_are_written_in_the_files_own_form(answers, cell, expected):
    new = changed({"tags": cell}, {"tags": ["b", "new"]}, label_key="tags", labels=LabelSet.of(answers))
    assert new == {"tags": expected}


def test_a_path_sets_one_nested_value():
    assert cells_with({"Meta": {"Kinds": ["a", "b"], "id": 1}}, "meta.kinds.1", "c") == {
        "Meta": {"Kinds": ["a", "c"], "id": 1}
    }
    assert cells_with({"meta": '{"kind": "a", "n": 1.10}'}, "meta.kind", "b") == {"meta": '{"kind": "b", "n": 1.10}'}
    assert cells_with({"a": {"b": 1}, "a.b": 2}, "a.b", 3) == {"a.b": 3}


def test_surplus_cells_are_joined_in_the_column_of_long_texts():
    like = {"id": "1", "text": "Where is my card?", "label": "card_arrival"}
    mended = mendable_cells({"cells": ["7", "Hi", " help", "card_arrival"]}, [*like], like)
    assert mended == {"id": "7", "text": "Hi, help", "label": "card_arrival"}
