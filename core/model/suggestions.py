"""The models that the page offers without asking the Hub, and the one that a new config starts with."""

from dataclasses import dataclass

from core.config.families import DECODER, ENCODER_DECODER, VISION, Family
from core.hardware import Machine
from core.model.memory import GIB


@dataclass(frozen=True)
class Suggestion:
    name: str
    billions: float  # of parameters in the checkpoint
    is_gated: bool = False
    is_moe: bool = False
    embedding_billions: float = 0  # where they are far more than is usual. QLoRA does not shrink them.
    family: Family = DECODER


@dataclass(frozen=True)
class EncoderSuggestion:
    """An encoder, for `stage: classify`."""

    name: str
    millions: int  # of parameters
    embedding_millions: int  # of those, in the token embeddings
    context_length: int  # in tokens
    is_multilingual: bool = False
    is_sentence_encoder: bool = False  # It was trained to embed whole texts, so it learns labels from few rows.

    @property
    def compute_millions(self) -> int:
        """The parameters that every token goes through. Time is about in proportion to them."""
        return self.millions - self.embedding_millions


# Ungated, and without a thinking mode. A first run should not begin with a download of many gigabytes.
_DEFAULTS = (
    Suggestion("HuggingFaceTB/SmolLM2-135M-Instruct", 0.135),
    Suggestion("HuggingFaceTB/SmolLM2-360M-Instruct", 0.36),
    Suggestion("Qwen/Qwen2.5-0.5B-Instruct", 0.49),
    Suggestion("Qwen/Qwen2.5-1.5B-Instruct", 1.54),
)
SUGGESTIONS = (
    *_DEFAULTS,
    Suggestion("HuggingFaceTB/SmolLM3-3B", 3.08),
    Suggestion("HuggingFaceTB/SmolVLM-256M-Instruct", 0.256, family=VISION),
    Suggestion("LiquidAI/LFM2.5-350M", 0.35),
    Suggestion("LiquidAI/LFM2.5-1.2B-Instruct", 1.17),
    Suggestion("Qwen/Qwen3-0.6B", 0.75),
    Suggestion("Qwen/Qwen3-4B-Instruct-2507", 4.02),
    Suggestion("Qwen/Qwen3-8B", 8.19),
    Suggestion("Qwen/Qwen3.5-0.8B", 0.87, family=VISION),
    Suggestion("Qwen/Qwen3.5-2B", 2.27, family=VISION),
    Suggestion("Qwen/Qwen3.5-4B", 4.66, family=VISION),
    Suggestion("Qwen/Qwen3.5-9B", 9.65, family=VISION),
    Suggestion("allenai/Olmo-3-7B-Instruct", 7.3),
    Suggestion("google/flan-t5-small", 0.077, family=ENCODER_DECODER),
    Suggestion("google/gemma-3-1b-it", 1.0, is_gated=True),
    Suggestion("google/gemma-3-4b-it", 4.3, is_gated=True, family=VISION),
    Suggestion("google/gemma-4-E2B-it", 5.12, embedding_billions=2.8, family=VISION),
    Suggestion("google/gemma-4-E4B-it", 8.0, embedding_billions=3.5, family=VISION),
    Suggestion("google/gemma-4-12B-it", 11.96, family=VISION),
    Suggestion("google/gemma-4-31B-it", 30.7, family=VISION),
    Suggestion("ibm-granite/granite-4.0-micro", 3.4),
    Suggestion("meta-llama/Llama-3.2-1B-Instruct", 1.24, is_gated=True),
    Suggestion("meta-llama/Llama-3.2-3B-Instruct", 3.21, is_gated=True),
    Suggestion("meta-llama/Llama-3.1-8B-Instruct", 8.03, is_gated=True),
    Suggestion("microsoft/Phi-4-mini-instruct", 3.84),
    Suggestion("microsoft/phi-4", 14.7),
    Suggestion("mistralai/Ministral-3-3B-Instruct-2512-BF16", 4.25, family=VISION),
    Suggestion("mistralai/Ministral-3-8B-Instruct-2512-BF16", 8.92, family=VISION),
    Suggestion("openai/gpt-oss-20b", 20.9, is_moe=True),
)
# Cheapest first. All are ungated, and need no remote code.
# fmt: off
ENCODERS = (
    EncoderSuggestion("sentence-transformers/all-MiniLM-L6-v2", 23, 12, 512, is_sentence_encoder=True),
    EncoderSuggestion("sentence-transformers/all-MiniLM-L12-v2", 33, 12, 512, is_sentence_encoder=True),
    EncoderSuggestion("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", 118, 96, 512,
                      is_multilingual=True, is_sentence_encoder=True),
    EncoderSuggestion("sentence-transformers/all-mpnet-base-v2", 109, 23, 512, is_sentence_encoder=True),
    EncoderSuggestion("sentence-transformers/paraphrase-multilingual-mpnet-base-v2", 278, 192, 512,
                      is_multilingual=True, is_sentence_encoder=True),
    EncoderSuggestion("FacebookAI/roberta-base", 125, 39, 512),
    EncoderSuggestion("FacebookAI/xlm-roberta-base", 279, 192, 512, is_multilingual=True),
    EncoderSuggestion("answerdotai/ModernBERT-base", 150, 39, 8192),
    EncoderSuggestion("jhu-clsp/mmBERT-base", 308, 197, 8192, is_multilingual=True),
    EncoderSuggestion("answerdotai/ModernBERT-large", 396, 52, 8192),
)
# fmt: on
_GIB_PER_BILLION = 2.4
_SPARE_GIB = 3
# Ungated chat models without a thinking mode, each better than the one before it.
_TEACHERS = (
    "HuggingFaceTB/SmolLM2-360M-Instruct",
    "Qwen/Qwen2.5-1.5B-Instruct",
    "Qwen/Qwen3-4B-Instruct-2507",
    "microsoft/phi-4",
)
_TEACHER_BYTES_PER_WEIGHT = 3  # two for the weight, and room for a batch's KV cache
_MOST_BILLIONS_UNASKED = 5  # A larger one is a long download.


def default_model(machine: Machine) -> str:
    """The largest of the defaults that a GPU trains with room to spare; on a CPU, the smallest."""
    room = machine.memory_gib - _SPARE_GIB if machine.gpu else 0
    fitting = [model for model in _DEFAULTS if model.billions * _GIB_PER_BILLION <= room]
    return (fitting[-1] if fitting else _DEFAULTS[0]).name


def default_encoder(needs_multilingual: bool = False) -> str:
    """The cheapest encoder that reads the text's language."""
    return next(model.name for model in ENCODERS if model.is_multilingual or not needs_multilingual)


def suggested_teachers(machine: Machine) -> list[str]:
    """The teachers and judges that fit, the default first. On a CPU that is the smallest, as the others take hours."""
    billions = {model.name: model.billions for model in SUGGESTIONS}
    if not machine.gpu:
        return list(_TEACHERS[:2])
    most_billions = machine.memory_gib * GIB / _TEACHER_BYTES_PER_WEIGHT / 1e9
    fitting = [name for name in _TEACHERS if billions[name] <= most_billions]
    best_first = fitting[::-1] or [_TEACHERS[0]]
    return sorted(best_first, key=lambda name: billions[name] > _MOST_BILLIONS_UNASKED)
