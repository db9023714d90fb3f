"""On a CPU with bfloat16 units, time mixed precision against float32, and take it where it is faster and agrees."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, cycle, islice
from typing import NamedTuple

import torch
from transformers import PreTrainedModel

from core.data.tokens.encoded import Encoded
from core.inference.trained_outputs import read_probes
from core.launch.job import Job
from core.model.device import Device
from core.model.memory import MemoryBudget
from core.model.prompt_choices import Choice
from core.model.schedule import total_steps
from core.train.fast.path import FastPath
from core.train.fast.selfcheck import LOW_PRECISION_TOLERANCE, LossAndGradient
from core.train.prepare import PreparedRun
from core.train.resolve import Resolver, Workload

_TIMED_TOKENS = 256
_WARM_UP_TOKENS = 8
_MIN_RUN_TOKENS = 40 * _TIMED_TOKENS  # A shorter run would not repay the comparison.
_MIN_PARAMETERS = 10**7  # A smaller model's time goes to Python, and not to its products.
_MIN_SPEED_UP = 1.2  # Timings are noisy, and float32 is the more exact.


class _Pass(NamedTuple):
    result: LossAndGradient
    seconds: float


def choose_cpu_precision(
    job: Job, resolver: Resolver, prepared: PreparedRun, model: PreTrainedModel, workload: Workload
) -> None:
    """Have `bf16: auto` become true, if the model's own forward and backward pass show that it should."""
    if prepared.inputs.family.fast_path and _may_gain(resolver, prepared.device, workload):
        job.phase("checking")
        tokens = chain.from_iterable(probe.input_ids for probe in read_probes(job.run))
        if choice := compare_precisions(model, list(islice(cycle(tokens), _TIMED_TOKENS))):
            resolver.adopt({"bf16": choice})


def compare_precisions(model: PreTrainedModel, tokens: list[int]) -> Choice | None:
    """Whether to compute in bfloat16, and why; None if a pass fails. `model` is in float32, and is left as it was."""
    try:
        with _frozen(model), FastPath(model).enabled() as path:
            for bf16 in (False, True):
                _run(path, tokens[:_WARM_UP_TOKENS], bf16)
            exact, mixed = (_run(path, tokens, bf16) for bf16 in (False, True))
    except Exception:  # The fast path's own self-check will name the cause, if it has to do with that path.
        return None
    if not mixed.result.error_from(exact.result).is_within(LOW_PRECISION_TOLERANCE):
        return Choice(False, "cpu_bf16_differs")
    is_faster = exact.seconds >= _MIN_SPEED_UP * mixed.seconds
    return Choice(is_faster, "cpu_bf16_faster" if is_faster else "cpu_bf16_no_faster")


def _may_gain(resolver: Resolver, device: Device, workload: Workload) -> bool:
    options = resolver.options
    is_open = "bf16" in resolver.choices and not options.fp16 and options.dtype == "float32"
    has_units = device.is_cpu and device.computes_bf16
    # Decoding would cast every weight for each token. Several processes could each measure another winner.
    is_suited = options.applies("fast_path") and options.fast_path and not options.is_online and options.processes == 1
    is_quantized = options.effective("quantization_bit") or workload.shape.bits
    if not (is_open and has_units and is_suited) or is_quantized or workload.shape.parameters < _MIN_PARAMETERS:
        return False
    run_tokens = total_steps(options, workload.train_items) * options.global_batch_size * workload.mean_item
    mixed = MemoryBudget(workload.shape, options.model_copy(update={"bf16": True}), True, _TIMED_TOKENS, _TIMED_TOKENS)
    return run_tokens >= _MIN_RUN_TOKENS and mixed.plan(device.free_bytes).checkpointed_layers == 0


def _run(path: FastPath, tokens: list[int], bf16: bool) -> _Pass:
    """The loss on one sequence, and its gradient at the embeddings, which has gone back through every layer."""
    embedded: list[torch.Tensor] = []

    def watch(embeddings: torch.nn.Module, args: object, output: torch.Tensor) -> None:
        embedded.append(output.requires_grad_())

    began = time.perf_counter()
    with path.base.get_input_embeddings().register_forward_hook(watch), torch.autocast("cpu", enabled=bf16):
        loss = path.token_loss(path.base, [Encoded(tokens, [(1, len(tokens), 1.0)])]).loss
    [gradient] = torch.autograd.grad(loss, embedded[:1])
    # A token's gradient counts by its direction: a few, such as the first, have one that would drown all others.
    directions = torch.nn.functional.normalize(gradient, dim=-1)
    return _Pass(LossAndGradient(loss.item(), directions), time.perf_counter() - began)


@contextmanager
def _frozen(model: torch.nn.Module) -> Iterator[None]:
    trained = [weight for weight in model.parameters() if weight.requires_grad]
    for weight in trained:
        weight.requires_grad_(False)
    try:
        yield
    finally:
        for weight in trained:
            weight.requires_grad_(True)
