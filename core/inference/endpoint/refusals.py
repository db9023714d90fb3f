"""The errors of an endpoint that no retry and no other prompt can get past, each with its remedy."""

import os
import re

from core.endpoints import OPENAI_KEY, Endpoint
from core.inference.chat_model_ref import ChatModelRef
from core.inference.endpoint.client import Response
from core.inference.endpoint.responses import error_words, is_out_of_quota
from core.problems import Problem

_WRONG_KEY = re.compile(r"api.key.(not.valid|invalid)|(invalid|incorrect|valid).api.key")  # 400 at Gemini and xAI
_WRONG_MODEL = re.compile(r"model.not.found|(invalid|unknown|valid|no such).model|model.{0,80}not (exist|found)")


def fatal_problem(response: Response, ref: ChatModelRef) -> Problem | None:
    assert ref.endpoint
    status = response.status
    words = error_words(response)
    said = {"url": ref.url, "reason": response.message}
    url_field = f"{ref.role}_url"
    if 300 <= status < 400:
        return Problem("endpoint_redirects", url_field, url=ref.url, status=status)
    if is_out_of_quota(response):
        return Problem("endpoint_quota", url_field, **said)
    is_wrong_key = status == 401 or (status == 400 and _WRONG_KEY.search(words))
    if is_wrong_key or (status == 403 and not ref.endpoint.key_source()):
        return key_problem(ref.endpoint, response, url_field)
    if status in (403, 407):
        return Problem("endpoint_forbidden", url_field, name=ref.model, **said)
    if (status == 404 and "model" in words) or (status == 400 and _WRONG_MODEL.search(words)):
        return Problem("endpoint_model_unknown", f"{ref.role}_model", name=ref.model, **said)
    return Problem("endpoint_not_found", url_field, **said) if status in (404, 405) else None


def key_problem(endpoint: Endpoint, response: Response, field: str | None = None) -> Problem:
    said = {"url": endpoint.url, "reason": response.message}
    if source := endpoint.key_source():
        return Problem("endpoint_key_wrong", field, variable=source, **said)
    if os.environ.get(OPENAI_KEY) and not endpoint.is_openais:
        return Problem("endpoint_key_withheld", field, variable=endpoint.key_variable, **said)
    variable = OPENAI_KEY if endpoint.is_openais else endpoint.key_variable
    return Problem("endpoint_key_missing", field, variable=variable, **said)
