"""One record for each family of models. Whatever differs between families is said here, and asked of the record."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from core.lazy import Lazy
from core.locale import Phrase

# Sentence encoders and classifiers are saved without the masked-LM head that tells any other encoder.
_ENCODER_TYPES = frozenset({
    "albert", "bert", "big_bird", "camembert", "convbert", "data2vec-text", "deberta", "deberta-v2", "distilbert",
    "electra", "ernie", "eurobert", "longformer", "megatron-bert", "mobilebert", "modernbert", "mpnet", "nomic_bert",
    "rembert", "roberta", "roberta-prelayernorm", "roformer", "squeezebert", "xlm-roberta", "xlm-roberta-xl",
})  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class Family:
    name: str  # as `run.json` stores it
    title: str  # in English; a locale has it as `families.<name>`
    matches: Callable[[Mapping[str, Any]], bool]  # is given the model's `config.json`
    auto_class: str  # transformers' class that loads it
    peft_task_type: str
    encoder: Lazy  # (source, tokenizer, options, today) -> the `Encoder` that turns its examples into tokens
    unused_modules: tuple[str, ...] = ()  # They are dropped on loading, and a checkpoint may lack them.
    generates: bool = True  # It has a language-model head, an end token and a generation config.
    takes_images: bool = False  # It has a vision tower and a processor, and takes the options of the group `vision`.
    is_encoder_decoder: bool = False
    fast_path: bool = False  # The fast path can train it, on data without images.
    sequence_parallel: bool = False  # `cp_size` and `sp_size` work with it.
    export_formats: tuple[str, ...] = ("merged", "adapter")
    pipeline_tag: str | None = None  # for the model card
    snippet: str | None = None  # the entry in core/export/snippets.py that shows how to load an export

    @property
    def label(self) -> Phrase:
        """The title as a value of a `Problem`."""
        return Phrase(self.title, f"families.{self.name}")


DECODER = Family(
    name="decoder",
    title="decoder",
    matches=lambda config: True,
    auto_class="AutoModelForCausalLM",
    peft_task_type="CAUSAL_LM",
    encoder=Lazy(".model.description:text_encoder"),
    fast_path=True,
    sequence_parallel=True,
    export_formats=("merged", "adapter", "gguf", "onnx"),
    pipeline_tag="text-generation",
    snippet="chat",
)
VISION = Family(
    name="vision",
    title="vision-language",
    matches=lambda config: bool(config.get("vision_config")),
    auto_class="AutoModelForImageTextToText",
    peft_task_type="CAUSAL_LM",
    encoder=Lazy(".model.description:vision_encoder"),
    takes_images=True,
    export_formats=("merged", "adapter", "gguf"),  # The GGUF is of the language model alone.
    fast_path=True,
    pipeline_tag="image-text-to-text",
    snippet="image_chat",
)
ENCODER_DECODER = Family(
    name="two_part",
    title="encoder-decoder",
    matches=lambda config: bool(config.get("is_encoder_decoder")),
    auto_class="AutoModelForSeq2SeqLM",
    peft_task_type="SEQ_2_SEQ_LM",
    encoder=Lazy(".model.description:seq2seq_encoder"),
    is_encoder_decoder=True,
    snippet="seq2seq",
)


def _is_encoder(config: Mapping[str, Any]) -> bool:
    is_masked_lm = any(str(name).endswith("ForMaskedLM") for name in config.get("architectures") or ())
    has_decoder = config.get("is_decoder") or config.get("is_encoder_decoder")
    return (is_masked_lm or str(config.get("model_type")) in _ENCODER_TYPES) and not has_decoder


ENCODER = Family(
    name="encoder",
    title="encoder",
    matches=_is_encoder,
    auto_class="AutoModel",
    peft_task_type="FEATURE_EXTRACTION",
    encoder=Lazy(".model.description:classification_encoder"),
    unused_modules=("pooler",),
    generates=False,
    export_formats=("merged", "adapter", "onnx"),
    pipeline_tag="text-classification",
)

# From the most general to the most special: the last that matches a model is its family.
FAMILIES = {family.name: family for family in (DECODER, VISION, ENCODER_DECODER, ENCODER)}


def family_of(config: Mapping[str, Any]) -> Family:
    """The family of the model that has this `config.json`."""
    return next(family for family in reversed(FAMILIES.values()) if family.matches(config))
