"""The body of a request to `/v1/chat/completions`, and what it asks of a generator."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from core.config.check import validated
from core.config.job_options import Sampling
from core.data.answer_format import AnswerFormat
from core.data.conversation import read_tools
from core.data.rows import UnusableRow
from core.inference.generation import Chat, Constraint
from core.problems import Problem, UserError
from core.serve.response_format import ResponseFormat

_MAX_CHOICES = 128  # as at OpenAI


class _FunctionName(BaseModel):
    name: str


class _NamedTool(BaseModel):
    type: Literal["function"]
    function: _FunctionName


class ChatRequest(BaseModel):
    """The body of a request. A parameter that we cannot honour is refused, unless its value changes nothing."""

    model: str
    messages: list[dict[str, Any]]
    tools: list[dict[str, Any]] | None = None
    stream: bool | None = False
    stream_options: dict[str, Any] | None = None
    max_tokens: int | None = None
    max_completion_tokens: int | None = None
    temperature: float | None = None
    top_p: float | None = None
    top_k: int | None = None
    repetition_penalty: float | None = None
    seed: int | None = None
    stop: str | list[str] | None = None
    n: Annotated[int, Field(ge=1, le=_MAX_CHOICES)] | None = 1
    logprobs: bool | None = None
    top_logprobs: Annotated[int, Field(ge=0, le=20)] | None = None
    logit_bias: Annotated[dict[str, float], Field(max_length=0)] | None = None
    frequency_penalty: Annotated[float, Field(ge=0, le=0)] | None = None
    presence_penalty: Annotated[float, Field(ge=0, le=0)] | None = None
    response_format: ResponseFormat | None = None
    functions: None = None
    tool_choice: Literal["auto", "none", "required"] | _NamedTool | None = None
    parallel_tool_calls: bool | None = None

    @property
    def choices(self) -> int:
        return self.n or 1

    def chat(self) -> Chat:
        if self.tool_choice in (None, "auto", "none"):
            return Chat(self.messages, None if self.tool_choice == "none" else self.tools)
        try:
            names = [tool["function"]["name"] for tool in read_tools(self.tools)]
        except UnusableRow as error:
            raise UserError(Problem("bad_conversation", "tools", reason=error.reason)) from None
        if isinstance(self.tool_choice, _NamedTool):
            names = [name for name in names if name == self.tool_choice.function.name]
        if not names:
            raise UserError(Problem("tool_not_given", "tool_choice"))
        return Chat(self.messages, self.tools, names)

    def constraint(self, answer_format: Callable[[], AnswerFormat | None]) -> Constraint | None:
        if not self.response_format:
            return None
        if self.response_format.type != "answer_format":
            return self.response_format.given_schema()
        if own := answer_format():
            return own
        raise UserError(Problem("no_answer_format", "response_format", model=self.model))

    def sampling(self) -> Sampling:
        values = self.model_dump(include={"temperature", "top_p", "top_k", "repetition_penalty"})
        if self.top_p == 0:  # OpenAI takes this for the likeliest token alone.
            values |= {"top_p": None, "top_k": 1}
        values["max_new_tokens"] = self.max_tokens if self.max_completion_tokens is None else self.max_completion_tokens
        values["seed"] = self.seed and self.seed % 2**32
        return validated(Sampling, values)

    def stop_texts(self) -> list[str]:
        texts = [self.stop] if isinstance(self.stop, str) else self.stop
        return [stop for stop in texts or [] if stop]
