"""A sample of the conversations that a run held out."""

import json
from itertools import islice

from core.data.example_files import example_from
from core.data.examples import Conversation
from core.runs.folder import RunFolder

_MAX_ROWS = 5000


def held_out_conversations(run: RunFolder) -> list[Conversation]:
    """The first few thousand. The list is empty if the run held out no rows."""
    if not run.evaluation_rows.exists():
        return []
    with run.evaluation_rows.open("rb") as lines:
        examples = [example_from(json.loads(line)) for line in islice(lines, _MAX_ROWS)]
    return [example for example in examples if isinstance(example, Conversation)]
