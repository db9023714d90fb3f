"""When the asking of a judge ends early, and what is then counted."""

from collections import Counter
from unittest.mock import Mock

from core.evaluate.judge.asking import ask_judge
from core.evaluate.judge.tally import JudgedCase
from core.inference.chat_model_ref import ChatModelRef
from core.inference.pairwise import Judgement, Pair
from tests.judges import LONGER, always
from tests.mock_endpoint import MODEL, error, mock_endpoint


def asked(script, pairs, cap=None, phase=None):
    cases = [JudgedCase(n, n, pair, Judgement()) for n, pair in enumerate(pairs)]
    with mock_endpoint(script) as server:
        judge = ChatModelRef("judge", MODEL, server.url)
        job = Mock(stop_requested=False, phase=phase or Mock())
        findings = ask_judge(job, lambda: judge.open(cap=cap), cases, "Be right.")
    return Counter(case.judgement.winner or case.judgement.failure for case in findings.cases), server


def test_identical_answers_cost_no_request():
    results, server = asked(LONGER, [Pair("Why?", "<think>Hm.</think>So.", "So.")] * 3)
    assert (results, server.calls) == ({"tie": 3}, [])


def test_the_progress_counts_the_sanity_checks_too():
    references = ("Red.", "A green one.", "Blue, as ever before.", "Yellow like some ripe lemon.", "Grey " * 9)
    phase = Mock()
    asked(LONGER, [Pair(f"Why {n}?", "Because.", "So.", words) for n, words in enumerate(references)], phase=phase)
    assert [call.args[1:] for call in phase.call_args_list if call.args[0] == "judging"] == [(n, 9) for n in range(10)]


def test_a_reason_is_bounded_unless_the_endpoint_refuses_that():
    def script(call):
        is_bounded = "maxLength" in str(call.body["response_format"])
        return error(400, "Invalid schema: 'maxLength' is not permitted") if is_bounded else LONGER(call)

    results, server = asked(script, [Pair("Why?", "Because.", "So.")])
    assert (results, len(server.calls)) == ({"first": 1}, 3)
    assert server.calls[-1].body["response_format"]["type"] == "json_schema"


def test_a_judge_that_always_says_the_first_is_not_paid_for_every_row():
    results, server = asked(always("A"), [Pair(f"Why {n}?", "Because.", "So.") for n in range(300)])
    assert results["not_asked"] > 200 and len(server.calls) < 200


def test_beyond_the_cap_identical_answers_are_left_out_like_the_others():
    results, server = asked(LONGER, [Pair(f"Why {n}?", "So." * (1 + n % 2), "So.") for n in range(400)], cap=8000)
    assert server.tokens <= 8000 and results["over_cap"] > 300
    assert 0 < results["tie"] < 2 * results["first"]
