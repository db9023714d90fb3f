"""The `Generator` for a model in this process, which runs transformers' `generate` on one batch after another."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import torch
from peft import PeftModel
from transformers import LogitsProcessor, StoppingCriteria

from core.config.declaration import AUTO
from core.config.job_options import Sampling
from core.data.rows import UnusableRow
from core.data.tokens.encode import Encoder
from core.data.tokens.encoded import Encoded
from core.diagnosis import is_out_of_memory
from core.inference.completion_row import Request, Row
from core.inference.constraints.guides import BeamMask, Guides
from core.inference.generation import Chat, Completion, Completions, Constraint, Prompt, TextCallback, TokensCallback
from core.inference.iteration import iterate_callbacks
from core.inference.loaded_model import eos_token_ids, max_sequence_length, num_virtual_tokens
from core.inference.prompts import read_chat, require_room
from core.inference.shared_prefix import SharedPrefix
from core.model.batches import Batch, image_inputs, logits_and_labels, padded_batch
from core.model.overflow import Float16Overflow
from core.model.private.transformers import takes_static_cache
from core.model.shapes import PAD_MULTIPLE, bucket, empty_shape_cache, needs_few_shapes
from core.problems import Problem, UserError

DEFAULT_MAX_NEW_TOKENS = 1024
# These are passed as None unless we give a value, so that none comes unseen from the model's own generation config.
IGNORED_SETTINGS = (
    "temperature", "top_p", "top_k", "min_p", "typical_p", "max_length", "min_length", "min_new_tokens",
    "no_repeat_ngram_size", "bad_words_ids", "prompt_lookup_num_tokens",
)  # fmt: skip
_SEED_LOCK = threading.RLock()  # All threads share torch's random state, so seeded generations take turns.


class _RowTracker(StoppingCriteria):
    """`generate` calls this after each step. It hands each row its new token, and emits the rows that end."""

    def __init__(self, rows: list[Row], cancel: threading.Event, emit: Callable[[Completion], None]) -> None:
        self._rows = rows
        self._cancel = cancel
        self._emit = emit
        self._step_logprobs: torch.Tensor | None = None  # of the latest step only: (rows, vocabulary)

    def __deepcopy__(self, memo: object) -> "_RowTracker":
        """PEFT copies the arguments of `generate` for a prompt-tuned encoder-decoder model. The rows must stay ours."""
        return self

    @contextmanager
    def recording_logprobs(self, model: Any) -> Iterator[None]:
        """Read the logits as they leave the model. A logits processor would see them after the repetition penalty."""

        def record(module: torch.nn.Module, arguments: Any, output: Any) -> None:
            self._step_logprobs = output.logits[:, -1].float().log_softmax(-1).cpu()

        base_model = model.get_base_model() if isinstance(model, PeftModel) else model
        with base_model.register_forward_hook(record):
            yield

    def __call__(self, input_ids: torch.Tensor, scores: Any, **_: Any) -> torch.Tensor:
        logprobs = self._step_logprobs  # Whoever is given a completion may run the model.
        for at, (row, token) in enumerate(zip(self._rows, input_ids[:, -1].tolist(), strict=True)):
            if not row.finish_reason and not self._cancel.is_set():
                row.add(token, None if logprobs is None else logprobs[at])
                if row.finish_reason:
                    self._emit(row.completion())
        is_done = [bool(row.finish_reason) or self._cancel.is_set() for row in self._rows]
        return input_ids.new_tensor(is_done, dtype=torch.bool)


class _RowMask(LogitsProcessor):
    def __init__(self, rows: list[Row]) -> None:
        self._rows = rows

    def __deepcopy__(self, memo: object) -> "_RowMask":
        return self

    def __call__(self, input_ids: Any, scores: Any) -> Any:
        return torch.stack([row.masked(own) for row, own in zip(self._rows, scores, strict=True)])


@dataclass(frozen=True)
class TransformersGenerator:
    """A batch that runs out of memory is halved. Beam search yields and streams only when its batch ends."""

    model: Any
    encoder: Encoder
    batch_size: int = 1
    longest_first: bool = True  # So a lack of memory shows at once. Under a seed, a row's place decides its tokens.
    overrides: Mapping[str, Any] = field(default_factory=dict)  # further arguments for transformers' `generate`
    prefix: SharedPrefix | None = None  # It is not computed again for the prompts that begin with it.

    def generate(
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
    ) -> Completions:
        must_call = any(isinstance(prompt, Chat) and prompt.must_call for prompt in prompts)
        guides = None
        if constraint or must_call:
            guides = Guides(self.encoder, self.overrides.get("eos_token_id") or eos_token_ids(self.model), constraint)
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
        cancel = cancel or threading.Event()
        request = Request(
            sampling, stop, logprobs, on_text, on_reasoning, cancel, tools, guides, top_logprobs, on_tokens
        )
        return self._generate(encoded, request)

    def _generate(self, prompts: list[Encoded], request: Request) -> Completions:
        order = list(range(len(prompts)))
        if self.longest_first:
            order.sort(key=lambda index: (not prompts[index].images, -prompts[index].length))
        waiting = {index: prompts[index] for index in order}
        batch_size = self.batch_size
        with _seeded(request.sampling):
            while waiting and not request.cancel.is_set():
                rows, kwargs = self._next_batch(waiting, batch_size, request)
                run_batch = self._beam_search if kwargs["num_beams"] > 1 else self._sample
                try:
                    with closing(iterate_callbacks(partial(run_batch, rows, kwargs, request))) as completions:
                        for completion in completions:
                            del waiting[completion.index]
                            yield completion
                except Float16Overflow:  # The model is in a wider dtype now.
                    if _would_repeat_text(rows):
                        raise
                except RuntimeError as error:
                    if len(rows) == 1 or _would_repeat_text(rows) or not is_out_of_memory(error):
                        raise
                    batch_size = len(rows) // 2
                empty_shape_cache(self.model.device)

    def _next_batch(self, waiting: dict[int, Encoded], size: int, request: Request) -> tuple[list[Row], dict]:
        """The first waiting prompt with those that can share its batch, and the arguments for `generate`."""
        first = next(iter(waiting.values()))
        kwargs = self._kwargs(request.sampling, first)
        # Padding would come between the prompt and the virtual tokens of prompt tuning, or a prefix.
        follows_prefix = self.prefix and self.prefix.begins(first) and not self.prefix.allows_padding
        allows_padding = not (num_virtual_tokens(self.model) or follows_prefix)
        rows = []
        for index in list(waiting)[: 1 if first.images else size]:
            prompt = waiting[index]
            # Near the model's limit, a long prompt would leave the others in its batch no room for their answers.
            has_same_room = self._kwargs(request.sampling, prompt)["max_new_tokens"] == kwargs["max_new_tokens"]
            can_be_padded = prompt.length == first.length or allows_padding
            has_same_prefix = not self.prefix or self.prefix.begins(prompt) == self.prefix.begins(first)
            if has_same_room and can_be_padded and has_same_prefix and (prompt is first or not prompt.images):
                rows.append(Row(index, prompt, request, self.encoder, kwargs))
        return rows, kwargs

    def _kwargs(self, sampling: Sampling, prompt: Encoded) -> dict[str, Any]:
        max_new_tokens = DEFAULT_MAX_NEW_TOKENS if sampling.max_new_tokens == AUTO else sampling.max_new_tokens
        if limit := max_sequence_length(self.model):
            taken = 1 if self.model.config.is_encoder_decoder else prompt.length
            max_new_tokens = max(min(max_new_tokens, limit - taken), 1)
        kwargs: dict[str, Any] = dict.fromkeys(IGNORED_SETTINGS) | {
            "do_sample": _does_sample(sampling),
            "num_beams": getattr(sampling, "num_beams", 1),
            "repetition_penalty": sampling.repetition_penalty,
            "max_new_tokens": max_new_tokens,
            "use_cache": True,
            "eos_token_id": eos_token_ids(self.model),
            "pad_token_id": eos_token_ids(self.model)[0],
        }
        if kwargs["do_sample"]:
            temperature = max(sampling.temperature or 1.0, 1e-3)
            kwargs |= {"temperature": temperature, "top_p": sampling.top_p, "top_k": sampling.top_k}
        return kwargs | dict(self.overrides)

    def _few_shapes(self, rows: list[Row], kwargs: dict) -> tuple[int, dict[str, Any]]:
        """A width for the prompts, or 0, and arguments for `generate`, with which a device meets few shapes.

        The usual KV cache grows, and so has a new shape at every token.
        """
        width = bucket(max(row.prompt.length for row in rows))
        total = width + kwargs["max_new_tokens"]
        is_plain = not (self.model.config.is_encoder_decoder or num_virtual_tokens(self.model) or rows[0].prompt.images)
        if not (needs_few_shapes(self.model.device) and is_plain and takes_static_cache(self.model)):
            return 0, {}
        has_room = total <= (max_sequence_length(self.model) or total)
        cache = {"cache_implementation": "static", "max_cache_len": bucket(total), "disable_compile": True}
        return width if has_room else 0, cache

    def _inputs(self, rows: list[Row], min_width: int = 0, skipped: int = 0) -> Batch:
        prompts = [row.prompt._replace(input_ids=row.prompt.input_ids[skipped:]) for row in rows]
        if self.model.config.is_encoder_decoder:
            return padded_batch(prompts, self.model, None, PAD_MULTIPLE if needs_few_shapes(self.model.device) else 1)
        width = max(min_width, *(prompt.length for prompt in prompts))
        padded, masks = [], []
        for prompt in prompts:
            padding = width - prompt.length
            # A repetition penalty counts padding too, so each row is padded with a token that it has anyway.
            padded.append(prompt.input_ids[:1] * padding + prompt.input_ids)
            masks.append([0] * padding + [1] * prompt.length)
        input_ids = torch.tensor(padded, device=self.model.device)
        inputs = {"input_ids": input_ids, "attention_mask": input_ids.new_tensor(masks)}
        return inputs | image_inputs(prompts, input_ids, self.model, self.encoder.vision)

    def _completion_start(self, inputs: Batch) -> int:
        return 1 if self.model.config.is_encoder_decoder else inputs["input_ids"].shape[1]

    def _sample(self, rows: list[Row], kwargs: dict, request: Request, emit: Callable[[Completion], None]) -> None:
        """Greedy decoding or sampling, in which each step's token is final."""
        tracker = _RowTracker(rows, request.cancel, emit)
        width, cache = self._few_shapes(rows, kwargs)
        # A repetition penalty has to see the whole prompt.
        shares = self.prefix and self.prefix.begins(rows[0].prompt) and kwargs["repetition_penalty"] == 1
        prefix = self.prefix if shares else None
        inputs = self._inputs(rows, width, len(prefix) if prefix else 0)
        inputs |= prefix.arguments(inputs["attention_mask"]) if prefix else {}
        kwargs = cache | (_with_mask(kwargs, _RowMask(rows)) if request.guides else kwargs)
        recording = tracker.recording_logprobs(self.model) if request.logprobs else nullcontext()
        with recording, prefix.in_use() if prefix else nullcontext():
            self.model.generate(**inputs, stopping_criteria=[tracker], **kwargs)
        for row in rows:
            if not row.finish_reason and not request.cancel.is_set():  # The model's own config has a `max_time`.
                row.finish("length")
                emit(row.completion())

    def _beam_search(self, rows: list[Row], kwargs: dict, request: Request, emit: Callable[[Completion], None]) -> None:
        """No token is final until the search ends."""

        def is_cancelled(input_ids: torch.Tensor, scores: Any, **_: Any) -> torch.Tensor:
            return input_ids.new_full([len(input_ids)], request.cancel.is_set(), dtype=torch.bool)

        inputs = self._inputs(rows)
        if request.guides:
            kwargs = _with_mask(kwargs, BeamMask([row.guide for row in rows], self._completion_start(inputs)))
        output = self.model.generate(**inputs, stopping_criteria=[is_cancelled], **kwargs)
        for row, tokens in zip(rows, output[:, self._completion_start(inputs) :].tolist(), strict=True):
            if request.cancel.is_set():
                return
            steps = self._logprobs(row.prompt, tokens) if request.logprobs else [None] * len(tokens)
            for token, logprobs in zip(tokens, steps, strict=True):
                if not row.finish_reason:
                    row.add(token, logprobs)
            if not row.finish_reason:
                row.finish("length")
            row.was_steered = bool(row.guide)  # A free search may have kept other beams.
            emit(row.completion())

    @torch.no_grad()
    def _logprobs(self, prompt: Encoded, token_ids: list[int]) -> torch.Tensor:
        """The model's log-probabilities before each of these tokens, from a forward pass: (tokens, vocabulary)."""
        input_ids = prompt.input_ids + token_ids
        sequence = Encoded(input_ids, [(prompt.length, len(input_ids), 1.0)], prompt.length, prompt.images)
        return logits_and_labels(self.model, [sequence], self.encoder.vision)[0][0].float().log_softmax(-1).cpu()


def _with_mask(kwargs: dict, mask: LogitsProcessor) -> dict:
    """Some models' configs force an EOS token at the limit, which the mask would leave without any token."""
    return kwargs | {"logits_processor": [*kwargs.get("logits_processor", ()), mask], "forced_eos_token_id": None}


def _would_repeat_text(rows: list[Row]) -> bool:
    return any(row.has_streamed and not row.finish_reason for row in rows)


def _does_sample(sampling: Sampling) -> bool:
    return sampling.temperature > 0 if sampling.do_sample == AUTO else sampling.do_sample


@contextmanager
def _seeded(sampling: Sampling) -> Iterator[None]:
    if sampling.seed is None or not _does_sample(sampling):
        yield
        return
    with _SEED_LOCK:
        torch.manual_seed(sampling.seed)
        yield
