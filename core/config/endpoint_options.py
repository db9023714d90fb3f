"""How an endpoint is asked. The options of a job with a teacher or a judge inherit these."""

from typing import Annotated

from pydantic import Field

from core.config.declaration import OptionSet, Positive, option

Concurrency = Annotated[int, Field(ge=1, le=256)]


# fmt: off
class EndpointOptions(OptionSet):
    max_concurrency: Concurrency = option(
        8, "Max concurrent requests", "To an endpoint. Fewer are sent while it answers 429.", "endpoint",
        search_terms="parallel, rate limit")
    request_timeout: Positive = option(
        300.0, "Request timeout", "Seconds to wait for one answer from an endpoint, before asking again.", "endpoint")
# fmt: on
