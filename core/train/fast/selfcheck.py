"""Before a run trusts the fast path: does it keep sequences apart, and give the right loss and gradient?

The model is compared with transformers' plain forward pass and `cross_entropy`. A stage with a loss of its own is then
compared with TRL's. A MoE's auxiliary loss is not compared.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from itertools import cycle, islice
from typing import NamedTuple

import torch
from transformers.modeling_layers import GradientCheckpointingLayer

from core.data.examples import IGNORE_INDEX
from core.data.tokens.encoded import Encoded
from core.diagnosis import first_line
from core.locale import Phrase, phrase
from core.model.batches import pad_rows
from core.model.lora_targets import adapts_experts
from core.problems import Problem
from core.train.fast.compiled import watch_layers
from core.train.fast.flat import flatten
from core.train.fast.graphs import DecoderGraphs
from core.train.fast.path import FastPath
from core.train.micro_batches import ComputePath, MicroBatch

_PREFIX_LENGTH = 4
_SUFFIX_LENGTHS = (5, 9, 6)
_GRADIENT_SAMPLES = 4096  # numbers compared from each gradient, so that a whole model's need not be kept twice
_LOGIT_TOLERANCE = 0.01
_ADAPTER_NOISE = 0.005
_NORM_NOISE = 0.01


class _RelativeError(NamedTuple):
    loss: float
    gradient: float

    def is_within(self, tolerance: "_RelativeError") -> bool:
        return self.loss <= tolerance.loss and self.gradient <= tolerance.gradient


_TOLERANCE = _RelativeError(loss=1e-4, gradient=2e-3)
LOW_PRECISION_TOLERANCE = _RelativeError(loss=2e-2, gradient=0.2)
# A stage's loss may take differences of sums of log-probabilities, in which their rounding errors stay whole.
_LOW_PRECISION_STAGE_TOLERANCE = _RelativeError(loss=0.1, gradient=0.3)


class StageCheck(NamedTuple):
    """What it takes to compare a stage's own loss on the two paths."""

    stock_path: ComputePath
    batch_of: Callable[[list[Encoded]], MicroBatch]  # `BaseTrainer.self_check_batch`


class LossAndGradient(NamedTuple):
    loss: float
    gradient: torch.Tensor  # (samples,)

    def error_from(self, expected: "LossAndGradient") -> _RelativeError:
        loss = abs(self.loss - expected.loss) / max(abs(expected.loss), 1.0)
        gradient = (self.gradient - expected.gradient).norm() / expected.gradient.norm().clamp(min=1e-12)
        return _RelativeError(loss, gradient.item())


def enable_if_correct(
    path: FastPath, model: torch.nn.Module, tokens: list[int], low_precision: bool, stage: StageCheck | None = None
) -> Problem | None:
    """Enable the path; or leave it off, and return why. `tokens` are any from the data, to make up sequences from."""
    try:
        sequences = _test_sequences(tokens)
        with _perturbed(model):
            if adapts_experts(model):
                _allow_checkpointing(model)
            problem = _compare_model(path, model, sequences, LOW_PRECISION_TOLERANCE if low_precision else _TOLERANCE)
            if stage and not problem:
                problem = _compare_stage(path, model, stage, sequences, low_precision)
    except Exception as exception:  # Running out of memory too: training may fit, as it can checkpoint more.
        model.zero_grad()
        problem = Problem("fast_path_unsupported", "fast_path", reason=reason_for(exception))
    path.set_enabled(problem is None)
    return problem


def check_frozen(path: FastPath, model: torch.nn.Module) -> Problem | None:
    """Whether a model that is never trained, such as a teacher, keeps sequences apart. It leaves the path off.

    Its norms take a gradient for the while, which shows a leak and is not compared. The stage's check is the finer one.
    """
    for weight in model.parameters():
        if weight.ndim == 1 and weight.is_floating_point():
            weight.requires_grad_(True)
    try:
        return _compare_model(path, model, _test_sequences([]), LOW_PRECISION_TOLERANCE._replace(gradient=torch.inf))
    except Exception as exception:
        return Problem("fast_path_unsupported", "fast_path", reason=reason_for(exception))
    finally:
        model.requires_grad_(False).zero_grad()
        path.set_enabled(False)


def check_compiled(path: FastPath, model: torch.nn.Module, tokens: list[int]) -> Problem | None:
    """Run a forward and a backward pass as training will, and return a problem unless each layer ran compiled.

    `enable_if_correct` cannot tell: it runs in eval mode, which has other graphs, and mostly no checkpointing.
    """
    try:
        with watch_layers(model) as were_compiled:
            _run_fast(path, model, _test_sequences(tokens))
    except Exception as exception:
        model.zero_grad()
        return Problem("not_compiled", "torch_compile", reason=reason_for(exception))
    if were_compiled and all(were_compiled):
        return None
    return Problem("not_compiled", "torch_compile", reason="")  # torch gives none.


def capture_and_compare(
    path: FastPath, graphs: DecoderGraphs, model: torch.nn.Module, micro_batches: list[MicroBatch]
) -> None:
    """Capture the path's graphs, and raise unless they give the eager loss and gradient of each micro-batch.

    The capture sees neither these inputs nor these weights, so whatever it has frozen shows.
    """

    def run(sequences: MicroBatch) -> LossAndGradient:
        torch.manual_seed(0)
        with graphs.autocast():
            loss = path.token_loss(model, sequences).loss
        return _backward(model, loss / max(sum(sequence.trained_tokens for sequence in sequences), 1))

    def run_all() -> list[LossAndGradient]:
        with _perturbed(model):
            model.train()
            return [run(sequences) for sequences in micro_batches]

    graphs.warm_up()
    # Dropout draws the same masks only for the same shapes. So with it, the eager pass is padded too.
    has_dropout = any(isinstance(module, torch.nn.Dropout) and module.p for module in model.modules())
    with nullcontext() if has_dropout else graphs.suspended():
        references = run_all()
    graphs.capture()
    for replayed, reference in zip(run_all(), references, strict=True):
        if problem := _judge(replayed.error_from(reference), LOW_PRECISION_TOLERANCE):
            raise RuntimeError(phrase("values.replay_differs", **problem.values))


def reason_for(error: Exception) -> str | Phrase:
    """What a warning says of an error on the fast path."""
    our_reason = next((argument for argument in error.args if isinstance(argument, Phrase)), None)
    return our_reason or first_line(error) or type(error).__name__


def _compare_model(
    path: FastPath, model: torch.nn.Module, sequences: list[Encoded], tolerance: _RelativeError
) -> Problem | None:
    with path.suspended():
        reference = _run_reference(path, model, sequences[1:])
    # Leaving `suspended` has enabled the path.
    fast, leaks = _run_fast(path, model, sequences)
    if leaks:
        return Problem("fast_path_leaks", "fast_path")
    return _judge(fast.error_from(reference), tolerance)


def _compare_stage(
    path: FastPath, model: torch.nn.Module, stage: StageCheck, sequences: list[Encoded], low_precision: bool
) -> Problem | None:
    with path.suspended():
        if not (micro_batch := stage.batch_of(sequences)):
            return None
        reference = _backward(model, stage.stock_path.compute(model, micro_batch).loss)
    fast = _backward(model, path.compute(model, micro_batch).loss)
    return _judge(fast.error_from(reference), _LOW_PRECISION_STAGE_TOLERANCE if low_precision else _TOLERANCE)


def _judge(error: _RelativeError, tolerance: _RelativeError) -> Problem | None:
    if error.is_within(tolerance):
        return None
    return Problem("fast_path_differs", "fast_path", loss=f"{error.loss:.2g}", gradient=f"{error.gradient:.2g}")


def _test_sequences(tokens: list[int]) -> list[Encoded]:
    """Three sequences that share a prefix, and differ right after it."""
    distinct = cycle(dict.fromkeys([*tokens, *range(_PREFIX_LENGTH + sum(_SUFFIX_LENGTHS))]))
    prefix = list(islice(distinct, _PREFIX_LENGTH))
    rows = [prefix + list(islice(distinct, length)) for length in _SUFFIX_LENGTHS]
    return [Encoded(input_ids, [(_PREFIX_LENGTH - 1, len(input_ids), 1.0)]) for input_ids in rows]


def _run_reference(path: FastPath, model: torch.nn.Module, sequences: list[Encoded]) -> LossAndGradient:
    """Run the model as transformers does, with the loss from its logits. Padding on the right needs no mask."""
    device = next(model.parameters()).device
    input_ids = pad_rows([sequence.input_ids for sequence in sequences], 0, device)
    labels = pad_rows([sequence.labels for sequence in sequences], IGNORE_INDEX, device)
    lm_head_outputs: list[torch.Tensor] = []

    def record(lm_head: torch.nn.Module, args: object, output: torch.Tensor) -> None:
        lm_head_outputs.append(output.detach().float())

    with path.base.get_output_embeddings().register_forward_hook(record):
        logits = model(input_ids=input_ids, use_cache=False).logits.float()
    # In 16 bits a slightly wrong factor would pass for noise further on. Here only one rounding lies between the two.
    if (path.logit_transform(lm_head_outputs[0]) - logits).norm() > _LOGIT_TOLERANCE * logits.norm():
        raise NotImplementedError(phrase("values.own_logit_scale"))
    loss = torch.nn.functional.cross_entropy(logits[:, :-1].flatten(0, 1), labels[:, 1:].flatten(), reduction="sum")
    return _backward(model, loss)


def _run_fast(path: FastPath, model: torch.nn.Module, sequences: list[Encoded]) -> tuple[LossAndGradient, bool]:
    """Run the fast path, and tell whether one sequence leaks into another.

    The first sequence has no loss. So its own tokens get a gradient only if another sequence has attended to them.
    """
    first, *others = sequences
    unweighted = first._replace(spans=[(start, end, 0.0) for start, end, _ in first.spans])
    sequences = [unweighted, *others]
    batch = flatten(sequences, path.base.device)
    probes: list[torch.Tensor] = []

    def add_probe(embeddings: torch.nn.Module, args: object, output: torch.Tensor) -> torch.Tensor:
        probes.append(torch.zeros_like(output, requires_grad=True))
        return output + probes[-1]

    with path.base.get_input_embeddings().register_forward_hook(add_probe):
        result = _backward(model, path.compute_flat(model, batch, sequences).loss)
    embedding_gradient = probes[0].grad  # (1, tokens, hidden size)
    assert embedding_gradient is not None
    own_tokens = embedding_gradient[0, _PREFIX_LENGTH : first.length - 1]
    return result, bool(own_tokens.nan_to_num(0, 0, 0).any())  # An overflow is no leak.


def _backward(model: torch.nn.Module, loss: torch.Tensor) -> LossAndGradient:
    """Run the backward pass, sample each trained weight's gradient, and clear it."""
    loss.backward()
    samples = []
    for weight in model.parameters():
        if weight.requires_grad:
            gradient = torch.zeros_like(weight) if weight.grad is None else weight.grad
            stride = max(weight.numel() // _GRADIENT_SAMPLES, 1) | 1  # odd, so that it meets many columns
            samples.append(gradient.flatten()[::stride].float().cpu().clone())
            weight.grad = None
    return LossAndGradient(loss.item(), torch.cat(samples))


def _allow_checkpointing(model: torch.nn.Module) -> None:
    """Put the layers in train mode, in which alone they checkpoint, but leave their parts in eval mode.

    A layer that does not checkpoint keeps an adapted copy of its experts, however few tokens it is given. Other models
    do without, since some layers, such as OPT's, apply dropout themselves.
    """
    for layer in model.modules():
        if isinstance(layer, GradientCheckpointingLayer):
            layer.training = True


@contextmanager
def _perturbed(model: torch.nn.Module) -> Iterator[None]:
    """A context with dropout off, and noise on `lora_B`; or, without one, on the trained norms and biases.

    A new adapter is zero, and would hide any fault in it. And while a policy equals its reference model, every
    log-ratio is 0, whichever of the two is taken for the other.
    """
    weights = [weight.data for name, weight in model.named_parameters() if "lora_B" in name]
    noise = _ADAPTER_NOISE if weights else _NORM_NOISE
    weights = weights or [weight.data for weight in model.parameters() if weight.requires_grad and weight.ndim == 1]
    originals = [weight.clone() for weight in weights]
    was_training = model.training
    generator = torch.Generator().manual_seed(0)
    model.eval()
    for weight in weights:
        weight += noise * torch.randn(weight.shape, generator=generator).to(weight)
    try:
        yield
    finally:
        model.train(was_training)
        for weight, original in zip(weights, originals, strict=True):
            weight.copy_(original)
