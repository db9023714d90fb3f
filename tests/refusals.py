"""The problem with which a call is refused."""

import pytest

from core.problems import UserError


def refusal(action, *arguments, **keywords):
    with pytest.raises(UserError) as refused:
        action(*arguments, **keywords)
    return refused.value.problems[0]


def refusal_code(action, *arguments, **keywords):
    return refusal(action, *arguments, **keywords).code
