"""A model's reply to a conversation, a piece of text at a time."""

import threading
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any

import torch
from tokenizers.decoders import DecodeStream
from transformers import StoppingCriteria

from core.config.job_options import Sampling
from core.data.conversation import MessageReader, place_images, read_tools
from core.data.encoded import Encoded
from core.data.examples import Conversation
from core.data.rows import Unusable
from core.model.generation import Speaker, end_tokens, room_in, settings_for
from core.model.trained import Models
from core.problems import Problem, UserError
from core.runs.subject import Subject

BASE, TUNED = "base", "tuned"
_SEEDED = threading.Lock()  # All threads draw from one generator, so seeded replies take turns.


def load_speakers(subject: Subject, with_base: bool) -> dict[str, Speaker]:
    """A model without a run is its own base, and has no other."""
    subject.refuse_unless_talks()
    models = Models(subject)
    base = models.base() if with_base or not subject.run else None
    return ({BASE: base} if base else {}) | ({TUNED: models.tuned(base)} if subject.run else {})


def prompt_for(speaker: Speaker, messages: list[Any], tools: Any = None) -> Encoded:
    """`messages` and `tools` are in any form that a data file may have them in. Images must be data URLs."""
    try:
        reader = MessageReader({})
        turns = reader.read(messages)
        if not any(turn["role"] == "user" for turn in turns):
            raise Unusable("no_prompt")
        if reader.has_marks:
            place_images(turns, reader.images)
        prompt = speaker.encoder.prompt(Conversation(turns, read_tools(tools) or None, reader.images))
    except Unusable as reason:
        raise UserError(Problem("bad_conversation", "messages", reason=reason)) from None
    if (limit := room_in(speaker.model)) and len(prompt) >= limit:
        raise UserError(Problem("conversation_too_long", "messages", tokens=len(prompt), limit=limit))
    return Encoded(prompt, [], images=reader.images)


@dataclass
class Reply(StoppingCriteria):
    """`generate` calls this after each token. Setting `cancelled`, from any thread, ends it at the next."""

    speaker: Speaker
    prompt: Encoded
    sampling: Sampling
    stops: Sequence[str] = ()
    cancelled: threading.Event = field(default_factory=threading.Event)
    tokens: int = 0
    ended: bool = False

    def write(self, say: Callable[[str], object]) -> None:
        self._say, self._held, self._begun = say, "", False
        self._decoder = DecodeStream(skip_special_tokens=False)
        model = self.speaker.model
        inputs, settings = self.speaker.inputs([self.prompt]), settings_for(model, self.sampling, self.prompt.length)
        seeded = settings["do_sample"] and self.sampling.seed is not None
        with _SEEDED if seeded else nullcontext():
            if seeded:
                torch.manual_seed(self.sampling.seed)
            model.generate(**inputs, stopping_criteria=[self], **settings)
        if self._held:
            say(self._held)

    def __call__(self, input_ids: torch.Tensor, scores: Any, **_: Any) -> torch.Tensor:
        token = int(input_ids[0, -1])
        self.tokens += 1
        if token in end_tokens(self.speaker.model):
            self.ended = True
        else:
            self._take(self._decoder.step(self.speaker.encoder.tokenizer.backend_tokenizer, token) or "")
        return input_ids.new_tensor([self.ended or self.cancelled.is_set()], dtype=torch.bool)

    def _take(self, piece: str) -> None:
        """What may be the start of a stop text is held back."""
        text = self._held + (piece if self._begun else piece.lstrip())
        self._begun = self._begun or bool(text)
        if found := [at for stop in self.stops if (at := text.find(stop)) >= 0]:
            text, self._held, self.ended = text[: min(found)], "", True
        else:
            starts = (at for at in range(len(text)) if any(stop.startswith(text[at:]) for stop in self.stops))
            safe = next(starts, len(text))
            text, self._held = text[:safe], text[safe:]
        if text:
            self._say(text)
