"""The `Generator` for a model in this process. Rows can also be added at any time, and advanced a step at a time."""

import threading
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from core.config.job_options import Sampling
from core.data.rows import UnusableRow
from core.data.tokens.encode import Encoder
from core.data.tokens.encoded import Encoded
from core.inference.completion_row import EndsEarly, Request, Row
from core.inference.constraints.guides import Guides
from core.inference.decoding import OWN_OVERRIDES, Decoding, ending_tokens
from core.inference.engine.scheduler import Engine
from core.inference.engine.scoring import Score
from core.inference.generation import Chat, Completions, Constraint, Prompt, TextCallback, TokensCallback
from core.inference.prompts import read_chat, require_room
from core.inference.static_batches import StaticBatches
from core.inference.vllm_engine import VllmEngine
from core.problems import Problem, UserError

# Only transformers' `generate` applies these, if a model's generation config has them.
_STOCK_SETTINGS = (
    "begin_suppress_tokens", "forced_bos_token_id", "forced_eos_token_id", "sequence_bias", "guidance_scale",
    "exponential_decay_length_penalty", "watermarking_config", "max_time",
)  # fmt: skip
_PROBE = Chat([{"role": "user", "content": "Describe a harbour at dawn."}])


@dataclass(eq=False)
class LocalGenerator:
    """Offers each row to vLLM, then to our own engine, and then to transformers' `generate`.

    The model's weights must not change while it is in use, since it keeps what it has computed from them.
    """

    model: Any
    encoder: Encoder
    batch_size: int | None = None  # the most rows at once; by default, what suits the device
    overrides: Mapping[str, Any] = field(default_factory=dict)  # arguments as transformers' `generate` takes them
    vllm: VllmEngine | None = None  # of the same model. Once started, it is the first to be offered each row.

    def __post_init__(self) -> None:
        self._added: deque[Row] = deque()
        self._static = StaticBatches(self.model, self.encoder, self.batch_size, self.overrides)
        self._left: dict[int, deque[Row]] = {}  # for each open call of `generate`, by its request's id
        self._turn = threading.RLock()

    def generate(self, prompts: Sequence[Prompt], sampling: Sampling, **settings: Any) -> Completions:
        """`Generator.generate`, with the keywords of `request`. Calls from several threads take turns."""
        return self._generate(*self.request(prompts, sampling, **settings))

    def rows(self, prompts: Sequence[Prompt], sampling: Sampling, **settings: Any) -> list[Row]:
        """The rows of such a call, to `add`. Any thread may make them."""
        return self._rows(*self.request(prompts, sampling, **settings))

    def request(
        self,
        prompts: Sequence[Prompt],
        sampling: Sampling,
        *,
        stop: Sequence[str] = (),
        constraint: Constraint | None = None,
        logprobs: bool = False,
        top_logprobs: int = 0,
        on_tokens: TokensCallback | None = None,
        on_text: TextCallback | None = None,
        on_reasoning: TextCallback | None = None,
        cancel: threading.Event | None = None,
        ends_early: EndsEarly | None = None,
        only_confidence: bool = False,
    ) -> tuple[list[Encoded], Request]:
        """Encode the prompts and compile the grammars. Raises `UserError` for what cannot be answered.

        `ends_early` is asked after each token. If it says so, that row ends as at `max_new_tokens`.
        `only_confidence` lets the model skip the logits of tokens that the constraint forbids. A completion then has
        its `confidence`, but no `logprobs`, and counts as steered.
        """
        must_call = any(isinstance(prompt, Chat) and prompt.must_call for prompt in prompts)
        guides = None
        if constraint or must_call:
            guides = Guides(self.encoder, ending_tokens(self.model, self.overrides), constraint)
        encoded = []
        tools = {}
        for index, prompt in enumerate(prompts):
            if isinstance(prompt, Encoded):
                encoded.append(prompt)
                continue
            try:
                conversation = read_chat(prompt)
                encoded.append(Encoded(self.encoder.prompt_ids(conversation), [], images=conversation.images))
                require_room(self.model, encoded[-1])
                tools[index] = conversation.tools
                if guides and conversation.tools and (constraint or prompt.must_call):
                    guides.allow_calls(index, conversation, prompt.must_call)
            except UnusableRow as error:
                raise UserError(Problem("bad_conversation", "messages", reason=error.reason)) from None
        return encoded, Request(
            sampling,
            stop,
            logprobs or only_confidence,
            on_text,
            on_reasoning,
            cancel or threading.Event(),
            tools,
            guides,
            top_logprobs,
            on_tokens,
            ends_early,
            only_confidence,
        )

    def add(self, rows: Iterable[Row]) -> None:
        """The rows join at the next step. Any thread may add some."""
        self._added.extend(rows)

    @property
    def is_busy(self) -> bool:
        return bool(self._added) or self._static.is_busy or any(engine.is_busy for engine in self._engines)

    def step(self) -> list[Row]:
        """Run the model once, for about a token a row, and return the rows that have left. One thread must do it."""
        rows = [self._added.popleft() for _ in range(len(self._added))]
        if self.vllm and self._engine:
            self.vllm.start_for(self.model, rows)
        left: list[Row] = []
        for engine in self._engines:  # What one cannot take or finish goes to the next.
            engine.add(filter(engine.takes, rows))
            rows = [row for row in rows if not engine.takes(row)]
            for row in engine.step() if engine.is_busy else ():
                (left if row.is_over else rows).append(row)
        self._static.add(rows)
        return left + self._static.step()

    def start_vllm(self) -> None:
        """Start vLLM now, if it may be used. Otherwise it starts only when many rows come at once."""
        if self.vllm and self._engine:
            self.vllm.start(self.model, self.encoder.prompt_ids(read_chat(_PROBE)))

    def hold(self, sequence: Encoded) -> None:
        """Keep its prompt, which has just been answered, for the next `score`."""
        if self._engine:
            self._engine.hold(sequence)

    def score(self, sequences: Sequence[Encoded]) -> dict[int, Score]:
        """The losses on the trained tokens, by the sequence's index. One that needs the stock forward pass has none."""
        with self._turn:
            return self._engine.score(sequences) if self._engine else {}

    def forget_prompts(self) -> None:
        """Empty the KV cache, so that what comes next is not even rounded by what came before."""
        self._static.forget_prompts()
        if self._engine:
            self._engine.forget_prompts()

    @property
    def _engines(self) -> list[VllmEngine | Engine]:
        return [engine for engine in (self.vllm, self._engine) if engine]

    @cached_property
    def _engine(self) -> Engine | None:
        needs_stock = self.overrides.keys() - {*OWN_OVERRIDES} or any(
            getattr(self.model.generation_config, name, None) is not None for name in _STOCK_SETTINGS
        )
        return None if needs_stock else Engine(self.model, self.batch_size)

    def _rows(self, prompts: list[Encoded], request: Request) -> list[Row]:
        lengths = {prompt.length for prompt in prompts}
        decodings = {length: Decoding.of(request.sampling, self.model, self.overrides, length) for length in lengths}
        return [Row(at, prompt, request, self.encoder, decodings[prompt.length]) for at, prompt in enumerate(prompts)]

    def _generate(self, prompts: list[Encoded], request: Request) -> Completions:
        with self._turn:
            pending = dict.fromkeys(self._rows(prompts, request))
            left = self._left[id(request)] = deque()
            self.add(pending)
            try:
                while pending and not request.cancel.is_set():
                    if not left:
                        self._hand_out(self.step())
                    elif not (row := left.popleft()).is_dropped:
                        del pending[row]
                        yield row.completion()
            finally:
                del self._left[id(request)]
                for row in pending:
                    row.drop()
                self._hand_out(self._static.sweep() + [row for engine in self._engines for row in engine.sweep()])

    def _hand_out(self, rows: list[Row]) -> None:
        for row in rows:
            if id(row.request) in self._left:
                self._left[id(row.request)].append(row)
