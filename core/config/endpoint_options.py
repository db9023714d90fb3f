"""How an endpoint is asked. The options of a job with a teacher or a judge inherit these."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field

from core.config.declaration import OptionSet, Positive, option, paths_of_kind
from core.config.paths import PathKind
from core.endpoints import Endpoint, vouch_for

Concurrency = Annotated[int, Field(ge=1, le=256)]


# fmt: off
class EndpointOptions(OptionSet):
    max_concurrency: Concurrency = option(
        8, "Max concurrent requests", "To an endpoint. Fewer are sent while it answers 429.", "endpoint",
        search_terms="parallel, rate limit")
    request_timeout: Positive = option(
        300.0, "Request timeout", "Seconds to wait for one answer from an endpoint, before asking again.", "endpoint")
# fmt: on


def vouch_for_typed(options: type[OptionSet], typed: Mapping[str, Any]) -> None:
    """`vouch_for` the endpoints among values that the user typed in a command or a call, and not in a file."""
    keys = [key for key in paths_of_kind(options, PathKind.ENDPOINT) if typed.get(key)]
    vouch_for(Endpoint.parse(str(typed[key]), key) for key in keys)
