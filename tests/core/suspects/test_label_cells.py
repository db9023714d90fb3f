import pytest

from core.data.columns.shapes import Shape
from core.data.labels import LabelSet
from core.suspects.label_cells import cells_for, label_keys

ONE = LabelSet.of(["a", "b", "1", "2", "true", "false"])
LISTS = LabelSet.of(['["a", "b"]', '["0", "2"]', '["1"]'])
TYPED = LabelSet.of(["a; b", "a", "b"])
PAIR = Shape("pair", {"prompt": "text", "response": "y"})
QUESTION = {"from": "human", "value": "?"}


@pytest.mark.parametrize(
    ("label_set", "old", "given", "wanted", "new"),
    [
        (ONE, "A ", ["a"], ["b"], "b"),
        (ONE, 1, ["1"], ["2"], 2),
        (ONE, True, ["true"], ["false"], False),
        (ONE, ["a"], ["a"], ["b"], ["b"]),
        (TYPED, "a", ["a"], ["a", "b"], "a; b"),
        (TYPED, "", [], ["b"], "b"),
        (TYPED, "a", ["a"], [], ""),
        (LISTS, ["a"], ["a"], ["a", "b"], ["a", "b"]),
        (LISTS, "['a']", ["a"], ["b"], "['b']"),
        (LISTS, {"a": True, "b": False}, ["a"], ["b"], {"a": False, "b": True}),
        (LISTS, "[1, 0, 0]", ["0"], ["1", "2"], "[0, 1, 1]"),
    ],
)
def test_a_label_is_written_in_the_form_of_its_cell(label_set, old, given, wanted, new):
    cells = {"text": "?", "Y": old}
    written = cells_for(cells, label_keys(cells, PAIR, given, label_set), wanted, label_set)
    assert repr(written) == repr({"Y": new})


def test_columns_of_flags_are_each_set():
    cells = {"text": "?", "a": "TRUE", "b": "FALSE"}
    keys = label_keys(cells, Shape("pair", {"prompt": "text", "response": ["a", "b"]}), ["a"], LISTS)
    assert cells_for(cells, keys, ["b"], LISTS) == {"a": "FALSE", "b": "TRUE"}
    assert cells_for(cells, keys, ["1"], LISTS) is None


def test_a_conversation_gets_a_new_last_answer():
    cells = {"chat": [QUESTION, {"from": "gpt", "value": "a"}]}
    keys = label_keys(cells, Shape("conversation", {"messages": "chat"}), ["a"], ONE)
    assert cells_for(cells, keys, ["b"], ONE) == {"chat": [QUESTION, {"from": "gpt", "value": "b"}]}
