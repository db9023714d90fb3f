"""Whether a teacher and a student fit each other: in their tokens, and in their context. Needs no weights."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from core.problems import Problem, UserError

TEACHER_OPTION = "teacher_model"
_SPARE_TOKEN = re.compile(r"[<\[].*(reserved|unused).*[>\]]")  # Later releases of a family give some of these a name.


@dataclass(frozen=True)
class TeacherDescription:
    name: str
    config: Mapping[str, Any]
    vocabulary: Mapping[str, int]
    context_limit: int | None

    def require_vocabulary(self, student: Mapping[str, int]) -> None:
        if differing := differing_tokens(self.vocabulary, student):
            values = {"teacher": self.name, "count": f"{len(differing):,}", "token": repr(differing[0])}
            raise UserError(Problem("teacher_vocabulary", TEACHER_OPTION, **values))

    def prompt_room(self, completion_length: int) -> int | None:
        """The longest prompt that its context holds, beside a completion."""
        if self.context_limit and self.context_limit <= completion_length:
            values = {"teacher": self.name, "limit": self.context_limit}
            raise UserError(Problem("answer_fills_teacher", "max_completion_length", **values))
        return self.context_limit and self.context_limit - completion_length


def differing_tokens(teacher: Mapping[str, int], student: Mapping[str, int]) -> list[str]:
    """A token for each id that does not mean the same to both. The sizes of their embeddings play no part."""
    theirs, ours = ({token_id: token for token, token_id in one.items()} for one in (teacher, student))
    pairs = ((theirs.get(token_id, ""), ours.get(token_id, "")) for token_id in sorted(theirs | ours))
    return [one or other for one, other in pairs if one != other and not any(map(_SPARE_TOKEN.fullmatch, (one, other)))]
