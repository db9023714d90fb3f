"""The part of vLLM 0.36 that Tuneboard calls, with its names and defaults, over transformers on a CPU."""

import sys
from dataclasses import dataclass
from enum import Enum
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pkgutil import resolve_name
from types import SimpleNamespace

import torch
from peft import PeftModel
from transformers import AutoModelForCausalLM

RequestOutputKind = Enum("RequestOutputKind", ["CUMULATIVE", "DELTA", "FINAL_ONLY"])


@dataclass
class EngineArgs:
    model: str
    dtype: str = "auto"
    skip_tokenizer_init: bool = False
    generation_config: str = "auto"
    logprobs_mode: str = "raw_logprobs"
    max_model_len: int | None = None
    gpu_memory_utilization: float | None = None
    seed: int = 0
    disable_log_stats: bool = False
    worker_extension_cls: str = ""
    enable_lora: bool | None = None
    max_lora_rank: int = 16


@dataclass
class SamplingParams:
    repetition_penalty: float = 1.0
    temperature: float = 1.0
    top_p: float = 1.0
    top_k: int = 0
    seed: int | None = None
    stop_token_ids: list[int] | None = None
    ignore_eos: bool = False
    max_tokens: int | None = 16
    logprobs: int | None = None
    detokenize: bool = True
    output_kind: RequestOutputKind = RequestOutputKind.CUMULATIVE


@dataclass
class LoRARequest:
    lora_name: str
    lora_int_id: int
    lora_path: str = ""


def tokens_input(prompt_token_ids):
    return {"type": "token", "prompt_token_ids": prompt_token_ids}


class LLMEngine:
    """It decodes greedily, whatever is asked. `asked` has each request's parameters."""

    started: list["LLMEngine"]

    def __init__(self, arguments):
        self.arguments = arguments
        self.asked = []
        self.requests = {}
        self.is_shut_down = False
        self.model_config = SimpleNamespace(max_model_len=128)
        self.engine_core = SimpleNamespace(shutdown=lambda: setattr(self, "is_shut_down", True))
        self._models = {}
        self.started.append(self)

    @classmethod
    def from_engine_args(cls, engine_args):
        return cls(engine_args)

    def collective_rpc(self, method):
        return [getattr(resolve_name(self.arguments.worker_extension_cls)(), method)()]

    def add_request(self, request_id, prompt, params, arrival_time=None, lora_request=None):
        assert request_id not in self.requests and params.output_kind == RequestOutputKind.DELTA
        assert self.arguments.enable_lora or not lora_request
        self.asked.append(params)
        self.requests[request_id] = (prompt["prompt_token_ids"], [], params, lora_request and lora_request.lora_path)

    def abort_request(self, request_ids):
        for request_id in request_ids:
            self.requests.pop(request_id, None)

    def has_unfinished_requests(self):
        return bool(self.requests)

    def step(self):
        assert self.requests, "vLLM would wait for ever."
        outputs = [self._advance(request_id, *request) for request_id, request in self.requests.items()]
        self.abort_request([output.request_id for output in outputs if output.finished])
        return outputs

    @torch.no_grad()
    def logits(self, input_ids, adapter):
        if adapter not in self._models:
            model = AutoModelForCausalLM.from_pretrained(self.arguments.model, dtype=self.arguments.dtype)
            self._models[adapter] = PeftModel.from_pretrained(model, adapter) if adapter else model
        return self._models[adapter](torch.tensor([input_ids])).logits[0, -1]

    def _advance(self, request_id, prompt, written, params, adapter):
        logprobs = self.logits(prompt + written, adapter).log_softmax(-1)
        token = int(logprobs.argmax())
        written.append(token)
        shown = [token, *logprobs.topk(params.logprobs or 0).indices.tolist()]
        position = {one: SimpleNamespace(logprob=logprobs[one].item()) for one in shown}
        piece = SimpleNamespace(token_ids=[token], logprobs=None if params.logprobs is None else [position])
        finished = token in (params.stop_token_ids or ()) or len(written) == params.max_tokens
        return SimpleNamespace(request_id=request_id, outputs=[piece], finished=finished)


def install(monkeypatch):
    """Make it importable as `vllm`. Returns the list to which each engine is added when it starts."""
    modules = {
        "vllm": [EngineArgs, LLMEngine],
        "vllm.inputs": [tokens_input],
        "vllm.lora.request": [LoRARequest],
        "vllm.sampling_params": [RequestOutputKind, SamplingParams],
    }
    for name, members in modules.items():
        module = module_from_spec(ModuleSpec(name, None, is_package=True))
        vars(module).update({member.__name__: member for member in members})
        monkeypatch.setitem(sys.modules, name, module)
    monkeypatch.setattr(LLMEngine, "started", [], raising=False)
    return LLMEngine.started
