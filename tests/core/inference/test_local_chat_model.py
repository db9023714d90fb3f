"""A teacher on this machine gives the same outcomes as one at an endpoint."""

import pytest

from core.config.job_options import Sampling
from core.inference.chat_model import Request, TokenCapReached
from core.inference.chat_model_ref import ChatModelRef
from core.problems import UserError
from tests.driving import ANYWHERE
from tests.tiny import THINGS


def asking(words, **more):
    return Request([{"role": "user", "content": words}], **more)


def test_a_run_answers_by_its_name_and_a_prompt_that_it_cannot_take_fails_alone(run, workspace):
    ref = ChatModelRef("teacher", run.read_record().id).located(workspace, ANYWHERE)
    teacher = ref.open(cap=1000)
    prompt = THINGS[0]["prompt"]
    requests = [asking(prompt), asking("word " * 9000), asking(prompt, max_new_tokens=1), Request([])]
    answers = sorted(teacher.ask(requests, Sampling(max_new_tokens=20)), key=lambda answer: answer.index)
    assert [answer.outcome for answer in answers] == ["ok", "too_long", "cut_off", "rejected"]
    assert answers[0].text == "red"
    assert not list(teacher.ask(requests, Sampling(), stop=lambda: True))
    with pytest.raises(TokenCapReached):
        list(teacher.ask([asking(prompt)] * 100, Sampling(max_new_tokens=20)))
    assert 900 < teacher.usage.total <= 1000


def test_an_endpoints_model_without_its_url_is_told_so(workspace):
    with pytest.raises(UserError, match="set judge_url too"):
        ChatModelRef("judge", "big-teacher").located(workspace, ANYWHERE)
