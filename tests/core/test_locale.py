"""The code and the locale agree: every problem has its words, with the same slots, and none is left over."""

import ast
from pathlib import Path
from string import Formatter

from core.locale import section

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
    assert {*section("problems"), *section("reasons")} - strings == set()
