"""Generate rows with vLLM, on a second copy of the weights. It is given token ids, and gives token ids back."""

import json
import os
import secrets
import tempfile
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from typing import Any

import torch

from core.data.tokens.encoded import Encoded
from core.diagnosis import first_line
from core.inference.completion_row import Row
from core.lazy import module_name
from core.model.adapter_files import ADAPTER_CONFIG
from core.model.batches import logits_and_labels
from core.model.device import release_memory
from core.model.memory import GIB
from core.problems import Problem

FEWEST_ROWS = 64  # that are worth starting it for, since it loads the weights again and compiles
_ENVIRONMENT = {
    "VLLM_NO_USAGE_STATS": "1",
    "VLLM_LOGGING_LEVEL": "WARNING",
    "VLLM_LOGGING_STREAM": "ext://sys.stderr",
    "VLLM_HOST_IP": "127.0.0.1",
    "GLOO_SOCKET_IFNAME": "lo",
}
_LORA_RANKS = (8, 16, 32, 64, 128, 256, 320, 512)  # those that it takes as `max_lora_rank`
_BEYOND_PLAIN_LORA = ("use_dora", "modules_to_save", "trainable_token_indices", "target_parameters", "rank_pattern")
_TEMPERATURES = (1e-2, 2)  # It raises a lower one, and refuses a higher one.
_FREE_SHARE = 3 / 4  # The rest is for the rows that it does not take.
_PROBE_TOKENS = 16
_PROBE_ALTERNATIVES = 5
_TOLERANCE = {torch.bfloat16: 0.15, torch.float32: 0.02}  # of the mean difference in log-probability


def is_turned_on() -> bool:
    return os.environ.get("TUNEBOARD_VLLM") != "0"


def is_available(model: Any) -> bool:
    """A float16 model stays with us, who move it to a wider dtype when it overflows."""
    return is_turned_on() and _is_on_cuda(model) and model.dtype in _TOLERANCE and bool(find_spec("vllm"))


class VllmEngine:
    """The model in `folder`, with the adapter that `write_adapter` writes. It takes no row until it has been started.

    A row that it returns unfinished can be continued another way. vLLM's process ends when this is collected.
    """

    def __init__(
        self, folder: Path, write_adapter: Callable[[Path], None] | None, warn: Callable[[Problem], None]
    ) -> None:
        self._folder = folder
        self._write_adapter = write_adapter
        self._warn = warn
        self._was_tried = False
        self._engine: Any = None
        self._adapter: Any = None
        self._rows: dict[str, Row] = {}  # by their requests' ids
        self._waiting: list[Row] = []
        self._ids = map(str, count())

    @property
    def is_busy(self) -> bool:
        return bool(self._rows or self._waiting)

    def takes(self, row: Row) -> bool:
        length = row.prompt.length + row.decoding.max_new_tokens
        return bool(self._engine) and _suits(row) and length <= self._engine.model_config.max_model_len

    def start_for(self, model: Any, rows: list[Row]) -> None:
        """Start, if enough of these rows suit it."""
        if not self._was_tried and len(suited := [*filter(_suits, rows)]) >= FEWEST_ROWS:
            self.start(model, min((row.prompt.input_ids for row in suited), key=len))

    def start(self, model: Any, prompt: list[int]) -> None:
        """Start vLLM, once, and check on this prompt that it computes what `model` does."""
        if self._was_tried:
            return
        self._was_tried = True
        try:
            self._load(model)
            if self._engine:
                self._self_check(model, prompt)
        except Exception as error:
            self._give_up(error)

    def add(self, rows: Iterable[Row]) -> None:
        self._waiting += rows

    def step(self) -> list[Row]:
        """Take vLLM's next tokens, and return the rows that have left."""
        try:
            while self._waiting:
                self._submit_row(self._waiting[0])
                del self._waiting[0]
            left = []
            for output in self._engine.step():
                _extend(self._rows[output.request_id], output.outputs[0])
                if output.finished:
                    left.append(output.request_id)
        except Exception as error:
            return self._give_up(error)
        return [*map(self._rows.pop, left), *self.sweep()]

    def sweep(self) -> list[Row]:
        """Let the rows leave that are over, as at a stop text, and return them."""
        over = [request_id for request_id, row in self._rows.items() if row.is_over]
        if over:
            self._engine.abort_request(over)
        return [*map(self._rows.pop, over)]

    def _load(self, model: Any) -> None:
        """Leaves no engine if the GPU has no room for it, or if the adapter is more than plain LoRA."""
        release_memory()
        free_bytes, total_bytes = torch.cuda.mem_get_info(model.device)
        weight_bytes = model.get_memory_footprint()
        budget = min(_FREE_SHARE * free_bytes, 2 * weight_bytes + 8 * GIB)
        if budget < weight_bytes + 4 * GIB:
            return
        lora_arguments = {}
        if self._write_adapter:
            self._adapter_folder = tempfile.TemporaryDirectory(prefix="tuneboard-vllm-")
            folder = Path(self._adapter_folder.name)
            self._write_adapter(folder)
            config = json.loads((folder / ADAPTER_CONFIG).read_bytes())
            ranks = [rank for rank in _LORA_RANKS if rank >= config.get("r", 0)]
            if config["peft_type"] != "LORA" or any(map(config.get, _BEYOND_PLAIN_LORA)) or not ranks:
                return
            lora_arguments = {"enable_lora": True, "max_lora_rank": ranks[0]}
        os.environ.update(_ENVIRONMENT | os.environ)
        from vllm import EngineArgs, LLMEngine
        from vllm.lora.request import LoRARequest

        arguments = EngineArgs(
            model=str(self._folder),
            dtype=str(model.dtype).removeprefix("torch."),
            skip_tokenizer_init=True,
            generation_config="vllm",  # so that the model's own changes nothing
            logprobs_mode="raw_logprobs",
            max_model_len=-1,  # as much as fits
            gpu_memory_utilization=budget / total_bytes,
            seed=secrets.randbits(31),
            disable_log_stats=True,
            worker_extension_cls=module_name(".inference.vllm_worker.ExitsWithParent"),
            **lora_arguments,
        )
        self._adapter = LoRARequest("tuned", 1, str(folder)) if lora_arguments else None
        self._engine = LLMEngine.from_engine_args(arguments)
        self._engine.collective_rpc("exit_with_parent")

    def _self_check(self, model: Any, prompt: list[int]) -> None:
        difference = self._difference(model, prompt, self._adapter)
        if not difference <= _TOLERANCE[model.dtype]:
            raise ValueError(f"its log-probabilities differ by {difference:.3f}")
        # An adapter that changes little would pass that even if it were ignored.
        if self._adapter and not 2 * difference < self._difference(model, prompt, None):
            raise ValueError("the adapter's effect could not be confirmed")

    @torch.no_grad()
    def _difference(self, model: Any, prompt: list[int], adapter: Any) -> float:
        """How far, on average, the likeliest tokens' log-probabilities are from ours, along vLLM's greedy answer."""
        self._submit(prompt, adapter, temperature=0, max_tokens=_PROBE_TOKENS, logprobs=_PROBE_ALTERNATIVES)
        pieces = []
        while self._engine.has_unfinished_requests():
            pieces += [output.outputs[0] for output in self._engine.step()]
        input_ids = prompt + [token for piece in pieces for token in piece.token_ids]
        sequence = Encoded(input_ids, [(len(prompt), len(input_ids), 1.0)], len(prompt))
        ours = logits_and_labels(model, [sequence], None)[0][0].float().log_softmax(-1).cpu()
        theirs = [position for piece in pieces for position in piece.logprobs]
        differences = [
            abs(own[token].item() - entry.logprob)
            for own, position in zip(ours, theirs, strict=True)
            for token, entry in position.items()
        ]
        return sum(differences) / len(differences)

    def _submit_row(self, row: Row) -> None:
        decoding = row.decoding
        request_id = self._submit(
            row.prompt.input_ids,
            self._adapter,
            temperature=decoding.temperature,
            top_p=decoding.top_p,
            top_k=min(decoding.top_k, 2**31 - 1),
            repetition_penalty=decoding.repetition_penalty,
            seed=None if decoding.seed is None else int(row.random.integers(2**31)),
            max_tokens=decoding.max_new_tokens,
            stop_token_ids=[*decoding.eos_token_ids],
            logprobs=row.request.top_logprobs if row.request.logprobs else None,
        )
        self._rows[request_id] = row

    def _submit(self, prompt: list[int], adapter: Any, **settings: Any) -> str:
        from vllm.inputs import tokens_input
        from vllm.sampling_params import RequestOutputKind, SamplingParams

        request_id = next(self._ids)
        parameters = SamplingParams(ignore_eos=True, detokenize=False, output_kind=RequestOutputKind.DELTA, **settings)
        self._engine.add_request(request_id, tokens_input(prompt), parameters, lora_request=adapter)
        return request_id

    def _give_up(self, error: Exception) -> list[Row]:
        self._warn(Problem("vllm_failed", reason=first_line(error)))
        rows = [*self._rows.values(), *self._waiting]
        self._rows = {}
        self._waiting = []
        if self._engine:
            self._engine.engine_core.shutdown()
        self._engine = None
        return rows


def _suits(row: Row) -> bool:
    """A constraint, and the confidence under it, need all the logits at every step, which vLLM keeps to itself."""
    decoding = row.decoding
    is_plain = not (row.request.guides or row.prompt.images or decoding.suppressed) and decoding.num_beams == 1
    return is_plain and (not decoding.temperature or _TEMPERATURES[0] <= decoding.temperature <= _TEMPERATURES[1])


def _is_on_cuda(model: Any) -> bool:
    return model.device.type == "cuda"


def _extend(row: Row, piece: Any) -> None:
    for at, token in enumerate(piece.token_ids):
        if not row.is_over:
            logprobs = _as_tensor(piece.logprobs[at]) if row.request.logprobs else None
            with row.failing_alone():
                row.add(token, logprobs)


def _as_tensor(position: dict[int, Any]) -> torch.Tensor:
    """By token. vLLM gives only the chosen token's and the likeliest, which is all that an unconstrained row reads."""
    logprobs = torch.full([max(position) + 1], -torch.inf)
    logprobs[[*position]] = torch.tensor([entry.logprob for entry in position.values()])
    return logprobs
