"""A request's `response_format`, and its answer's `logprobs`, in OpenAI's shapes."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from core.inference.generation import JsonSchema, ScoredToken
from core.problems import Problem, UserError

LOWEST_LOGPROB = -9999.0  # OpenAI's stand-in for minus infinity, which JSON lacks


class _NamedSchema(BaseModel):
    """`name`, `description` and `strict` change nothing: every schema is held strictly, and the model sees none."""

    definition: dict[str, Any] = Field({"type": "object"}, alias="schema")


class ResponseFormat(BaseModel):
    """`answer_format` is our own type. It stands for the labels or the schema that the run was trained on."""

    type: Literal["text", "json_object", "json_schema", "answer_format"]
    json_schema: _NamedSchema | None = None

    def given_schema(self) -> JsonSchema | None:
        if self.type != "json_schema":
            return JsonSchema({"type": "object"}) if self.type == "json_object" else None
        if not self.json_schema:
            raise UserError(Problem("schema_missing", "response_format"))
        return JsonSchema(self.json_schema.definition)


def as_openai_logprobs(tokens: list[ScoredToken]) -> dict[str, Any]:
    content = [_entry(token) | {"top_logprobs": [*map(_entry, token.likeliest)]} for token in tokens]
    return {"content": content, "refusal": None}


def _entry(token: ScoredToken) -> dict[str, Any]:
    return {
        "token": token.written.decode(errors="backslashreplace"),
        "logprob": token.logprob if token.logprob > LOWEST_LOGPROB else LOWEST_LOGPROB,
        "bytes": [*token.written],
    }
