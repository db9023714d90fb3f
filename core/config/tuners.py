"""One record for each value of `finetuning_type`: which weights it trains, and what follows from that."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from core.lazy import Lazy
from core.locale import translated
from core.problems import Problem

if TYPE_CHECKING:
    from core.config.options import Options


class ParameterCounts(Protocol):
    """What a tuner needs to know of a model in order to count the weights that it trains."""

    @property
    def parameters(self) -> int: ...
    @property
    def embeddings(self) -> int: ...
    @property
    def layers(self) -> int: ...
    @property
    def hidden(self) -> int: ...
    @property
    def linear_features(self) -> int: ...
    @property
    def expert_features(self) -> int: ...


@dataclass(frozen=True, kw_only=True)
class Tuner:
    name: str
    title: str  # in English; a locale translates it as `tuners.<name>`
    options: tuple[str, ...] = ()  # those that apply only with the tuners that list them
    apply: Lazy  # (model, tokenizer, options, trained token ids) -> the model to train
    resume: Lazy | None = None  # replaces `apply` when a run resumes, and also takes the checkpoint's folder
    learning_rate: Callable[[float], float]  # the automatic rate, given LoRA's for a model of this size
    trained_parameters: Callable[[ParameterCounts, Options], float]
    is_adapter: bool = False  # The result is a PEFT adapter, not a whole model.
    trains_all_weights: bool = False
    # It trains virtual tokens that precede each example. They cannot be merged, sharded, packed or padded on the left.
    prepends_tokens: bool = False
    conflicts: Callable[[Options], Iterable[Problem]] = lambda options: ()

    @property
    def label(self) -> str:
        return translated(f"tuners.{self.name}", self.title)


_QUANTIZATION = (
    "quantization_bit", "quantization_method", "quantization_type", "double_quantization", "bnb_4bit_compute_dtype",
)  # fmt: skip
_LORA = (
    "lora_rank", "lora_alpha", "lora_dropout", "lora_target", "use_dora", "use_rslora", "loraplus_lr_ratio",
    "pissa_init", "pissa_iter", "pissa_convert", "lora_post_process_for_vllm", "lora_experts",
)  # fmt: skip


def _lora_conflicts(options: Options) -> Iterator[Problem]:
    for key in ("use_dora", "quantization_bit"):
        if options.pissa_init and getattr(options, key):
            yield Problem("pissa_conflict", key, key=key)


def _freeze_conflicts(options: Options) -> Iterator[Problem]:
    if not (options.freeze_trainable_layers or options.additional_target):
        yield Problem("nothing_unfrozen", "freeze_trainable_layers")


def _prompt_conflicts(options: Options) -> Iterator[Problem]:
    if options.add_special_tokens:
        yield Problem("prompt_adds_no_tokens", "add_special_tokens")


def _lora_parameters(model: ParameterCounts, options: Options) -> float:
    """The adapter's parameters with `lora_target: all`, which is the most that it can have."""
    return options.lora_rank * (model.linear_features + (model.expert_features if options.lora_experts else 0))


def _unfrozen_parameters(model: ParameterCounts, options: Options) -> float:
    share = min(abs(options.freeze_trainable_layers) / model.layers, 1)
    return share * (model.parameters - model.embeddings)


LORA = Tuner(
    name="lora",
    title="LoRA",
    options=(*_LORA, "additional_target", *_QUANTIZATION),
    apply=Lazy(".model.tuners:apply_lora"),
    resume=Lazy(".model.tuners:apply_lora"),
    learning_rate=lambda lora_rate: lora_rate,
    trained_parameters=_lora_parameters,
    is_adapter=True,
    conflicts=_lora_conflicts,
)
FULL = Tuner(
    name="full",
    title="Full",
    apply=Lazy(".model.tuners:apply_full"),
    learning_rate=lambda lora_rate: lora_rate / 10,
    trained_parameters=lambda model, options: model.parameters,
    trains_all_weights=True,
)
FREEZE = Tuner(
    name="freeze",
    title="Freeze",
    options=("freeze_trainable_layers", "additional_target"),
    apply=Lazy(".model.tuners:apply_freeze"),
    learning_rate=lambda lora_rate: lora_rate / 3,
    trained_parameters=_unfrozen_parameters,
    conflicts=_freeze_conflicts,
)
PROMPT = Tuner(
    name="prompt",
    title="Prompt",
    options=("num_virtual_tokens", "prompt_tuning_init_text", *_QUANTIZATION),
    apply=Lazy(".model.tuners:apply_prompt"),
    learning_rate=lambda lora_rate: 3e-2,
    trained_parameters=lambda model, options: options.num_virtual_tokens * model.hidden,
    is_adapter=True,
    prepends_tokens=True,
    conflicts=_prompt_conflicts,
)

TUNERS = {tuner.name: tuner for tuner in (LORA, FULL, FREEZE, PROMPT)}
