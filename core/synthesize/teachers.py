"""The job's models behind its stored replies: a request is sent only if it has no reply yet, and all share one cap."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, replace
from functools import cached_property
from pathlib import Path

import xxhash

from core.config.job_options import Sampling
from core.config.synthesize_options import SynthesizeOptions
from core.files import digest
from core.inference.chat_model import Answer, ChatModel, Request, Usage
from core.inference.chat_model_ref import ChatModelRef, Role
from core.inference.pairwise import defused
from core.launch.job import Job
from core.synthesize.recipes.base import Ask
from core.synthesize.replies import ReplyLog

ROLES: tuple[Role, ...] = ("teacher", "rejected", "judge")
_TOP_P = 0.95


def model_refs(options: SynthesizeOptions) -> dict[Role, ChatModelRef]:
    """The teacher, and those of the other models that are named."""
    named = [role for role in ROLES if getattr(options, f"{role}_model") or getattr(options, f"{role}_url")]
    return {role: ChatModelRef.of(options, role) for role in named}


class Teachers:
    def __init__(self, job: Job, options: SynthesizeOptions, replies: ReplyLog) -> None:
        self.replies = replies
        self._job = job
        self._options = options
        self._refs = model_refs(options)
        self._opened: dict[Role, ChatModel] = {}

    @property
    def name(self) -> str:
        return self._refs["teacher"].name

    def answer(self, asks: Sequence[Ask], only_stored: bool = False) -> Iterator[tuple[int, Answer]]:
        """Each ask's index and its answer, as they come. After a stop, some are missing."""
        waiting: dict[tuple[Role, float], dict[str, list[int]]] = {}
        for index, ask in enumerate(asks):
            key = self._key(ask)
            if stored := self.replies.get(key):
                yield index, stored
            elif not only_stored:
                waiting.setdefault((ask.role, ask.temperature), {}).setdefault(key, []).append(index)
        for (role, temperature), indices in waiting.items():
            keys = [*indices]
            requests = [asks[indices[key][0]].request for key in keys]
            for answer in self._ask(role, temperature, keys, requests):
                yield from ((index, answer) for index in indices[keys[answer.index]])

    def _ask(self, role: Role, temperature: float, keys: list[str], requests: list[Request]) -> Iterator[Answer]:
        job = self._job
        if job.stop_requested:
            return
        ref = self._refs[role]
        if role not in self._opened:
            job.allow_stop()
            job.phase("loading")
            self._opened[role] = ref.open(
                self._options, self._options.max_teacher_tokens, on_pause=lambda: job.phase("endpoint_pause")
            )
            job.defer_stop()  # An answer in flight is paid for.
            job.phase("synthesizing")
        model = self._opened[role]
        model.usage = self.replies.spent
        sampling = Sampling(temperature=temperature, top_p=_TOP_P if temperature else 1, seed=int(keys[0][:8], 16))
        requests = [*map(_defused, requests)] if ref.url else requests  # A model here gets text as text anyway.
        try:
            for answer in model.ask(requests, sampling, stop=lambda: job.stop_requested):
                self.replies.add(keys[answer.index], answer)
                yield answer
        finally:
            counts = zip(astuple(model.usage)[:3], astuple(self.replies.spent)[:3], strict=True)
            if any(lost := [max(charged - stored, 0) for charged, stored in counts]):
                self.replies.add_unanswered(Usage(lost[0], lost[1], unconfirmed_tokens=lost[2]))

    def _key(self, ask: Ask) -> str:
        request = ask.request
        parts = (request.messages, request.schema, request.max_new_tokens, request.seed, float(ask.temperature))
        return xxhash.xxh3_128_hexdigest(ascii((self._identities[ask.role], *parts)).encode())

    @cached_property
    def _identities(self) -> dict[Role, object]:
        return {role: _identity(ref) for role, ref in self._refs.items()}


def _identity(ref: ChatModelRef) -> object:
    """What tells a model from another. A folder's weights may be trained further under the same name."""
    if ref.url or not Path(ref.model).is_absolute():
        return ref.url, ref.model
    model_ref = ref.model_ref()
    folder = model_ref.weights_folder() if model_ref.run else Path(ref.model)
    return [*map(digest, sorted(folder.glob("*.safetensors")))] or ref.model


def _defused(request: Request) -> Request:
    return replace(request, messages=[turn | {"content": defused(turn["content"])} for turn in request.messages])
