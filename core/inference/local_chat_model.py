"""The `ChatModel` for a model or a run on this machine."""

import json
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import closing

from core.config.job_options import Sampling
from core.data.reasoning import strip_reasoning
from core.data.rows import UnusableRow
from core.data.tokens.encoded import Encoded
from core.inference.chat_model import Answer, Answers, Outcome, Request, TokenCapReached, Usage
from core.inference.chat_model_ref import ChatModelRef
from core.inference.generation import Chat, Completion, JsonSchema
from core.inference.loading import ModelLoader
from core.inference.local_generator import LocalGenerator
from core.inference.predictor import merged_if_exact
from core.inference.prompts import read_chat, require_room
from core.problems import UserError

_ENCODED_AT_ONCE = 256


class _StopEvent(threading.Event):
    """An event that is also set while `stop()` is true."""

    def __init__(self, stop: Callable[[], bool]) -> None:
        super().__init__()
        self._stop = stop

    def is_set(self) -> bool:
        return super().is_set() or self._stop()


class LocalChatModel:
    """A schema is enforced. On a stop, unfinished answers are dropped."""

    def __init__(self, ref: ChatModelRef, cap: int | None) -> None:
        self.name = ref.name
        self.usage = Usage()
        self._cap = cap
        self._role = ref.role
        model_ref = ref.model_ref()
        loader = ModelLoader(model_ref)
        loaded = merged_if_exact(loader.tuned() if model_ref.run else loader.base())
        self._generator = LocalGenerator(loaded.model, loaded.encoder, vllm=loaded.vllm)

    def ask(self, requests: Sequence[Request], sampling: Sampling, stop: Callable[[], bool] = bool) -> Answers:
        alike: dict[tuple[str, int], deque[int]] = {}
        for index, request in enumerate(requests):
            alike.setdefault((json.dumps(request.schema), request.answer_limit(sampling)), deque()).append(index)
        for (_, limit), waiting in alike.items():
            while waiting and not stop():
                schema = requests[waiting[0]].schema
                # Under one seed, each call would draw the same numbers, and equal prompts would get equal answers.
                seed = None if sampling.seed is None else (sampling.seed + waiting[0]) % 2**32
                prompts, unanswerable = self._take(requests, waiting, limit)
                yield from unanswerable
                completions = self._generator.generate(
                    list(prompts.values()),
                    sampling.model_copy(update={"max_new_tokens": limit, "seed": seed}),
                    constraint=JsonSchema(schema) if schema else None,
                    cancel=_StopEvent(stop),
                )
                indexes = list(prompts)
                with closing(completions):
                    for completion in completions:
                        yield self._answer(indexes[completion.index], completion)

    def _take(
        self, requests: Sequence[Request], waiting: deque[int], limit: int
    ) -> tuple[dict[int, Encoded], list[Answer]]:
        """Encode the next requests, as far as the cap allows. Also returns the answers of those that cannot be."""
        prompts: dict[int, Encoded] = {}
        unanswerable = []
        reserved = 0
        while waiting and len(prompts) < _ENCODED_AT_ONCE:
            index = waiting[0]
            try:
                conversation = read_chat(Chat(requests[index].messages))
                prompt = Encoded(self._generator.encoder.prompt_ids(conversation), [], images=conversation.images)
                require_room(self._generator.model, prompt)
            except UnusableRow as error:
                unanswerable.append(Answer(index, "rejected", detail=str(error.reason)))
            except UserError as error:
                if error.problems[0].code != "conversation_too_long":
                    raise
                unanswerable.append(Answer(index, "too_long", detail=error.problems[0].cause))
            else:
                reserved += prompt.length + limit
                if self._cap and self.usage.at_most + reserved > self._cap:
                    if prompts or unanswerable:
                        break
                    raise TokenCapReached.at(self._role, self._cap, self.usage, reserved)
                prompts[index] = prompt
            waiting.popleft()
        return prompts, unanswerable

    def _answer(self, index: int, completion: Completion) -> Answer:
        usage = Usage(completion.prompt_tokens, len(completion.token_ids))
        self.usage += usage
        text = completion.text if completion.text.startswith(("{", "[")) else strip_reasoning(completion.text)
        outcome: Outcome = "ok" if text else "empty"
        return Answer(index, outcome if completion.ended else "cut_off", text, usage)
