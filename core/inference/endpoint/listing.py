"""The chat models that an endpoint offers."""

import re
from contextlib import closing

from core.endpoints import Endpoint
from core.inference.endpoint.client import Client
from core.inference.endpoint.refusals import key_problem
from core.problems import Problem, UserError

_TIMEOUT_SECONDS = 5
_NO_CHAT = re.compile(r"embed|rerank|whisper|tts|dall-e|moderation|transcribe|realtime|image|sora", re.IGNORECASE)


def chat_models_at(endpoint: Endpoint) -> list[str]:
    """Empty if it lists none, as some servers do not. Raises if it cannot be reached, or refuses the key."""
    with closing(Client(endpoint, _TIMEOUT_SECONDS)) as client:
        response = client.models()
    if not response.was_sent:
        raise UserError(Problem("endpoint_unreachable", url=endpoint.url, reason=response.message))
    if response.status == 401:
        raise UserError(key_problem(endpoint, response))
    listed = response.body.get("data") if isinstance(response.body, dict) else response.body
    if response.status != 200 or not isinstance(listed, list):
        return []
    names = {entry["id"] for entry in listed if isinstance(entry, dict) and isinstance(entry.get("id"), str)}
    return sorted({name for name in names if not _NO_CHAT.search(name)} or names)
