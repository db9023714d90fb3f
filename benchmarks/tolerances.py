"""How far right and faulty code are from the limits of the self-check and of export, in 16 bits, on real weights.

python -m benchmarks.tolerances
"""

import argparse
import copy
import csv
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest import mock

import torch
from peft import LoraConfig, get_peft_model, get_peft_model_state_dict, set_peft_model_state_dict
from torch.utils._python_dispatch import TorchDispatchMode
from transformers import AutoModelForCausalLM, AutoTokenizer

from core.data.tokens.encoded import Encoded
from core.export import verify
from core.train.fast import attention, selfcheck
from core.train.fast.lora import FusedLinear
from core.train.fast.path import FastPath

_TICKETS = Path(__file__).parents[1] / "examples" / "support_tickets.csv"
_PRODUCTS = (torch.ops.aten.mm.default, torch.ops.aten.bmm.default, torch.ops.aten.addmm.default)
_STEPS = (1, 20)
Trained = tuple[Any, torch.Tensor]  # an adapter's weights, and its logits on the probes in float32


class SumsInFloat32(TorchDispatchMode):
    """16-bit products as tensor cores make them: summed in float32, and rounded once. On a CPU it is also faster."""

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        is_in_place = func is torch.ops.aten.addmm_.default
        if (func in _PRODUCTS or is_in_place) and args[0].element_size() == 2:
            result = func(*(tensor.float() for tensor in args), **kwargs or {})
            return args[0].copy_(result) if is_in_place else result.to(args[0].dtype)
        return func(*args, **kwargs or {})


def leak() -> AbstractContextManager[Any]:
    attend = attention._attention_by_sequence

    def as_one_sequence(qkv: Any, layout: Any, *rest: Any) -> Any:
        return attend(qkv, replace(layout, lengths=[sum(layout.lengths)]), *rest)

    return mock.patch.object(attention, "_attention_by_sequence", as_one_sequence)


@contextmanager
def scaled_adapter(factor: float) -> Iterator[None]:
    forward = FusedLinear.forward

    def scaled(layer: Any, x: torch.Tensor) -> torch.Tensor:
        with mock.patch.dict(layer.scaling, default=layer.scaling["default"] * factor):
            return forward(layer, x)

    with mock.patch.object(FusedLinear, "forward", scaled):
        yield


_FAULTS: dict[str, Callable[[], AbstractContextManager[Any]]] = {
    "leak": leak,
    "no adapter": lambda: scaled_adapter(0),
    "adapter at half": lambda: scaled_adapter(0.5),
}


def with_lora(name: str, dtype: torch.dtype) -> Any:
    torch.manual_seed(0)
    base = AutoModelForCausalLM.from_pretrained(name, dtype=dtype)
    return get_peft_model(base, LoraConfig(r=16, lora_alpha=32, target_modules="all-linear"))


def measure_self_check(model: Any, samples: list[list[int]]) -> None:
    path = FastPath(model, autocast=True)
    for number, tokens in enumerate(samples):
        sequences = selfcheck._test_sequences(tokens)
        cases = {"right": nullcontext} | (_FAULTS if number == 0 else {})
        with selfcheck._perturbed(model):
            with path.suspended(), torch.autocast("cpu", model.dtype):
                reference = selfcheck._run_reference(path, model, sequences[1:])
            for name, fault in cases.items():
                with fault(), torch.autocast("cpu", model.dtype):
                    fast, leaks = selfcheck._run_fast(path, model, sequences)
                error = fast.error_from(reference)
                print(f"  self-check, {name}: loss {error.loss:.2%}, gradient {error.gradient:.1%}, leaks {leaks}")
    path.set_enabled(False)


def train(name: str, examples: list[Encoded], probes: list[Encoded]) -> dict[int, Trained]:
    """The adapter after each of `_STEPS`, trained in float32 at the rate that a run would choose."""
    model = with_lora(name, torch.float32)
    path = FastPath(model)
    path.set_enabled(True)
    optimizer = torch.optim.AdamW([weight for weight in model.parameters() if weight.requires_grad], 1e-3)
    adapters = {}
    for step in range(1, max(_STEPS) + 1):
        path.compute(model, examples[4 * step : 4 * step + 4]).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        if step in _STEPS:
            with path.suspended():
                adapters[step] = copy.deepcopy(get_peft_model_state_dict(model)), logits_of(model, probes)
    return adapters


@torch.no_grad()
def logits_of(model: Any, probes: list[Encoded]) -> torch.Tensor:
    """(probes, positions, vocabulary), at the last 128 positions, which an export compares."""
    return model.eval()(input_ids=torch.tensor([probe.input_ids for probe in probes])).logits[:, -128:].float()


def measure_export(model: Any, trained: dict[int, Trained], probes: list[Encoded], dtype: str) -> None:
    with model.disable_adapter():
        base = logits_of(model, probes)
    for steps, (adapter, in_float32) in trained.items():
        set_peft_model_state_dict(model, adapter)
        expected = logits_of(model, probes)
        merged = logits_of(copy.deepcopy(model).merge_and_unload(), probes)
        for name, actual in {"right": merged, "no adapter": base}.items():
            share = verify.compare(actual, expected, dtype).difference / expected.abs().max()
            is_base = verify.is_nearer_to_base(actual, base, expected)
            print(f"  export, {steps} steps, {name}: {share:.2%}, nearer to base {is_base}")
        with torch.autocast("cpu", model.dtype):
            top = logits_of(model, probes)[:, -8:].topk(4)  # what a checkpoint keeps
        for name, actual in {"right": expected, "right, in float32": in_float32, "no adapter": base}.items():
            share = (actual[:, -8:].gather(2, top.indices) - top.values).abs().mean() / top.values.abs().max()
            print(f"  as trained, {steps} steps, {name}: {share:.2%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--samples", type=int, default=6, help="texts that the self-check takes its tokens from")
    args = parser.parse_args()
    tokenizer = AutoTokenizer.from_pretrained(args.model)
    with _TICKETS.open() as file:
        rows = list(csv.DictReader(file))
    examples = []
    for row in rows:
        chat = [{"role": "user", "content": row["prompt"]}, {"role": "assistant", "content": row["response"]}]
        asked = len(tokenizer.apply_chat_template(chat[:1], add_generation_prompt=True)["input_ids"])
        input_ids = tokenizer.apply_chat_template(chat)["input_ids"]
        examples.append(Encoded(input_ids, [(asked, len(input_ids), 1.0)], asked))
    texts = [tokenizer.encode(" ".join(row["prompt"] for row in rows[n * 4 : n * 4 + 4])) for n in range(args.samples)]
    stream = [token for example in examples[-16:] for token in example.input_ids]
    probes = [Encoded(stream[start : start + 160], []) for start in range(0, 640, 160)]
    adapters = train(args.model, examples, probes)
    for dtype in ("bfloat16", "float16"):
        print(dtype)
        model = with_lora(args.model, getattr(torch, dtype))
        with SumsInFloat32():
            measure_self_check(model, [examples[0].input_ids, *texts[1:]])
            measure_export(model, adapters, probes, dtype)


if __name__ == "__main__":
    main()
