"""Generate with transformers' `generate`, one padded batch after another: for the rows that the engine cannot run."""

import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from transformers import LogitsProcessor

from core.data.tokens.encode import Encoder
from core.data.tokens.encoded import Encoded
from core.diagnosis import is_out_of_memory
from core.inference.completion_row import Row
from core.inference.constraints.guides import BeamMask
from core.inference.decoding import IGNORED_SETTINGS, OWN_OVERRIDES, Decoding
from core.inference.iteration import iterate_callbacks
from core.inference.loaded_model import max_sequence_length, num_virtual_tokens
from core.inference.sampler import add_next_tokens
from core.inference.shared_prefix import SharedPrefix, shared_prefix
from core.model.batches import Batch, image_inputs, logits_and_labels, padded_batch
from core.model.overflow import Float16Overflow
from core.model.private.transformers import takes_static_cache
from core.model.shapes import PAD_MULTIPLE, bucket, empty_shape_cache, needs_few_shapes

_DEFAULT_BATCH_SIZE = 32
_SEED_LOCK = threading.RLock()  # Sampled beams draw from torch's random state, which all threads share.

Pause = Callable[[None], None]


class _RowSampler(LogitsProcessor):
    """Chooses each row's token, and leaves `generate` no other. In a batch that is run again, rows repeat theirs."""

    def __init__(self, rows: list[Row]) -> None:
        self._rows = rows
        self._position = 0

    def __deepcopy__(self, memo: object) -> "_RowSampler":
        """PEFT copies the arguments of `generate` for a prompt-tuned encoder-decoder model. The rows must stay ours."""
        return self

    def __call__(self, input_ids: Any, scores: Any) -> Any:
        rows = self._rows
        if due := [at for at, row in enumerate(rows) if len(row.token_ids) == self._position and not row.is_over]:
            add_next_tokens([rows[at] for at in due], scores[due])
        tokens = [row.token_ids[self._position :][:1] or [0] for row in rows]
        self._position += 1
        return torch.full_like(scores, -torch.inf).scatter_(1, input_ids.new_tensor(tokens), 0)


class StaticBatches:
    """Steps through one call of `generate` at a time.

    A batch that runs out of memory is halved. Beam search ends and streams its rows only when its batch ends.
    """

    def __init__(self, model: Any, encoder: Encoder, batch_size: int | None, overrides: Mapping[str, Any]) -> None:
        self._model = model
        self._encoder = encoder
        self._batch_size = batch_size or _DEFAULT_BATCH_SIZE
        self._overrides = {name: value for name, value in overrides.items() if name not in OWN_OVERRIDES}
        self._rows: list[Row] = []  # all that have not left
        self._batch: list[Row] = []
        self._steps: Generator[None, None, None] | None = None  # of the batch
        self._prefix: SharedPrefix | None = None
        self._has_new_rows = False

    @property
    def is_busy(self) -> bool:
        return bool(self._rows)

    def add(self, rows: Iterable[Row]) -> None:
        for row in rows:
            self._rows.append(row)
            self._has_new_rows = True

    def step(self) -> list[Row]:
        """Advance the present batch by a token, and return the rows that have left."""
        if not self._steps and (waiting := [row for row in self._rows if not row.is_over]):
            self._steps = iterate_callbacks(partial(self._run_batch, waiting))
        if self._steps and next(self._steps, True):
            self._steps = None
        return self.sweep()

    def sweep(self) -> list[Row]:
        """Let the rows leave that are over, and return them."""
        if self._steps and all(row.is_over for row in self._batch):
            self._steps.close()
            self._steps = None
        left: list[Row] = []
        staying: list[Row] = []
        for row in self._rows:
            (left if row.is_over else staying).append(row)
        self._rows = staying
        return left

    def forget_prompts(self) -> None:
        self._prefix = None

    def _run_batch(self, waiting: list[Row], pause: Pause) -> None:
        rows = self._batch = waiting[:1]
        try:
            if self._has_new_rows:
                self._has_new_rows = False
                self._prefix = shared_prefix(self._model, [row.prompt for row in waiting], self._prefix)
            rows = self._batch = self._next_batch(waiting)
            (self._beam_search if rows[0].decoding.num_beams > 1 else self._sample)(rows, pause)
        except Float16Overflow:  # The model is in a wider dtype now.
            self._prefix = None
        except Exception as error:
            if len(rows) > 1 and is_out_of_memory(error):
                self._batch_size = len(rows) // 2
                return
            for row in rows:
                if not row.is_over:
                    row.error = error
        finally:
            empty_shape_cache(self._model.device)

    def _next_batch(self, waiting: list[Row]) -> list[Row]:
        """The oldest request's longest prompt, so that a lack of memory shows at once, and those that can join it."""
        oldest = waiting[0].request
        waiting.sort(key=lambda row: (row.request is not oldest, not row.prompt.images, -row.prompt.length))
        first = waiting[0]
        if first.prompt.images:
            return [first]
        follows_prefix = self._follows_prefix(first)
        # Padding would come between the prompt and the virtual tokens of prompt tuning, or a prefix.
        allows_padding = not (num_virtual_tokens(self._model) or follows_prefix)

        def can_join(row: Row) -> bool:
            # Near the model's limit, a long prompt would leave the others in its batch no room for their answers.
            has_same_room = row.decoding.max_new_tokens == first.decoding.max_new_tokens
            has_same_search = row.request is oldest or row.decoding.num_beams == first.decoding.num_beams == 1
            can_be_padded = row.prompt.length == first.prompt.length or allows_padding
            has_same_prefix = self._follows_prefix(row) == follows_prefix
            return has_same_room and has_same_search and can_be_padded and has_same_prefix and not row.prompt.images

        return [*filter(can_join, waiting[: self._batch_size])]

    def _follows_prefix(self, row: Row) -> bool:
        return bool(self._prefix and self._prefix.begins(row.prompt) and row.decoding.num_beams == 1)

    def _arguments(self, rows: list[Row], pause: Pause, last: LogitsProcessor | None) -> dict[str, Any]:
        """The arguments for a greedy `generate` that pauses after each token. `last` is its last logits processor."""

        def are_over(input_ids: torch.Tensor, scores: Any, **_: Any) -> torch.Tensor:
            pause(None)
            return input_ids.new_full([len(input_ids)], all(row.is_over for row in rows), dtype=torch.bool)

        decoding = rows[0].decoding
        arguments: dict[str, Any] = dict.fromkeys(IGNORED_SETTINGS) | {
            "do_sample": False,
            "num_beams": 1,
            "repetition_penalty": 1.0,
            "suppress_tokens": None,
            "max_new_tokens": decoding.max_new_tokens,
            "use_cache": True,
            "eos_token_id": [*decoding.eos_token_ids],
            "pad_token_id": decoding.eos_token_ids[0],
            "stopping_criteria": [are_over],
            **self._overrides,
        }
        if last:
            arguments["logits_processor"] = [*arguments.get("logits_processor", ()), last]
        if any(row.guide for row in rows):
            # Some models' configs force an EOS token at the limit, which the mask would leave without any token.
            arguments["forced_eos_token_id"] = None
        return arguments

    def _few_shapes(self, rows: list[Row]) -> tuple[int, dict[str, Any]]:
        """A width for the prompts, or 0, and arguments for `generate`, with which a device meets few shapes.

        The usual KV cache grows, and so has a new shape at every token.
        """
        model = self._model
        width = bucket(max(row.prompt.length for row in rows))
        total = width + rows[0].decoding.max_new_tokens
        is_plain = not (model.config.is_encoder_decoder or num_virtual_tokens(model) or rows[0].prompt.images)
        if not (needs_few_shapes(model.device) and is_plain and takes_static_cache(model)):
            return 0, {}
        has_room = total <= (max_sequence_length(model) or total)
        cache = {"cache_implementation": "static", "max_cache_len": bucket(total), "disable_compile": True}
        return width if has_room else 0, cache

    def _inputs(self, rows: list[Row], min_width: int = 0, skipped: int = 0) -> Batch:
        model = self._model
        prompts = [row.prompt._replace(input_ids=row.prompt.input_ids[skipped:]) for row in rows]
        if model.config.is_encoder_decoder:
            return padded_batch(prompts, model, None, PAD_MULTIPLE if needs_few_shapes(model.device) else 1)
        width = max(min_width, *(prompt.length for prompt in prompts))
        padded, masks = [], []
        for prompt in prompts:
            padding = width - prompt.length
            # The beams' repetition penalty counts padding too, so each row is padded with a token that it has anyway.
            padded.append(prompt.input_ids[:1] * padding + prompt.input_ids)
            masks.append([0] * padding + [1] * prompt.length)
        input_ids = torch.tensor(padded, device=model.device)
        inputs = {"input_ids": input_ids, "attention_mask": input_ids.new_tensor(masks)}
        return inputs | image_inputs(prompts, input_ids, model, self._encoder.vision)

    def _sample(self, rows: list[Row], pause: Pause) -> None:
        """Greedy decoding or sampling, in which each step's token is final."""
        width, cache = self._few_shapes(rows)
        prefix = self._prefix if self._follows_prefix(rows[0]) else None
        inputs = self._inputs(rows, width, len(prefix) if prefix else 0)
        inputs |= prefix.arguments(inputs["attention_mask"]) if prefix else {}
        self._model.generate(**inputs, **cache | self._arguments(rows, pause, _RowSampler(rows)))
        for row in rows:
            if not row.is_over:  # The model's own config has a `max_time`.
                with row.failing_alone():
                    row.finish("length")

    def _beam_search(self, rows: list[Row], pause: Pause) -> None:
        """No token is final until the search ends."""
        decoding = rows[0].decoding
        inputs = self._inputs(rows)
        start = 1 if self._model.config.is_encoder_decoder else inputs["input_ids"].shape[1]
        mask = BeamMask([row.guide for row in rows], start) if rows[0].request.guides else None
        with _seeded(decoding):
            output = self._model.generate(**inputs, **self._arguments(rows, pause, mask) | _beam_arguments(decoding))
        for row, tokens in zip(rows, output[:, start:].tolist(), strict=True):
            if row.is_over:
                continue
            steps = self._logprobs(row.prompt, tokens) if row.request.logprobs else [None] * len(tokens)
            with row.failing_alone():
                for token, logprobs in zip(tokens, steps, strict=True):
                    if not row.finish_reason:
                        row.add(token, logprobs)
                if not row.finish_reason:
                    row.finish("length")
            row.was_steered = bool(row.guide)  # A free search may have kept other beams.

    @torch.no_grad()
    def _logprobs(self, prompt: Encoded, token_ids: list[int]) -> torch.Tensor:
        """The model's log-probabilities before each of these tokens, from a forward pass: (tokens, vocabulary)."""
        input_ids = prompt.input_ids + token_ids
        sequence = Encoded(input_ids, [(prompt.length, len(input_ids), 1.0)], prompt.length, prompt.images)
        return logits_and_labels(self._model, [sequence], self._encoder.vision)[0][0].float().log_softmax(-1).cpu()


def _beam_arguments(decoding: Decoding) -> dict[str, Any]:
    sampling = {
        "do_sample": True,
        "temperature": decoding.temperature,
        "top_p": decoding.top_p,
        "top_k": decoding.top_k,
    }
    return {
        "num_beams": decoding.num_beams,
        "repetition_penalty": decoding.repetition_penalty,
        "suppress_tokens": [*decoding.suppressed] or None,
        **(sampling if decoding.temperature else {}),
    }


@contextmanager
def _seeded(decoding: Decoding) -> Iterator[None]:
    if decoding.seed is None or not decoding.temperature:
        yield
        return
    with _SEED_LOCK:
        torch.manual_seed(decoding.seed)
        yield
