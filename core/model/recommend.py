"""The stage and the models that fit a task on this machine."""

from dataclasses import dataclass
from typing import Any

from core.config.options import Options
from core.config.stages import CLASSIFY, DPO, KTO, PT, SFT
from core.data.answer_kinds import Kind
from core.data.task import Task
from core.hardware import Machine, free_ram
from core.model.fit import fit_of, shape_of
from core.model.forecast import BYTES_PER_TOKEN
from core.model.listing import Listing
from core.model.memory import GIB
from core.model.suggestions import ENCODERS, SUGGESTIONS, EncoderSuggestion, default_model

_STAGES = {Kind.PREFERENCES: DPO.name, Kind.GOOD_BAD: KTO.name, Kind.PLAIN_TEXT: PT.name}
# Each is clearly better than the one before it. All are ungated.
_ENGLISH_DECODERS = ("HuggingFaceTB/SmolLM2-135M-Instruct", "HuggingFaceTB/SmolLM2-360M-Instruct")
_MULTILINGUAL_DECODERS = (
    *("Qwen/Qwen2.5-0.5B-Instruct", "Qwen/Qwen2.5-1.5B-Instruct"),
    *("Qwen/Qwen3-4B-Instruct-2507", "Qwen/Qwen3-8B"),
)
_VISION_MODELS = ("HuggingFaceTB/SmolVLM-256M-Instruct", "Qwen/Qwen3.5-0.8B", "Qwen/Qwen3.5-2B", "Qwen/Qwen3.5-4B")
_LONG_TEXT_TOKENS = 400  # Of texts that are so long on average, an encoder of 512 tokens cuts many short.
_MANY_ROWS = 5000  # From here on an encoder needs no head start on whole texts.
_MASKED_LM_HANDICAP = 1.5  # It has not learnt to embed whole texts.
_DECODER_HANDICAP = 4  # A decoder classifies about as well as an encoder of a sixteenth of its size.
_BYTES_PER_TRAINED_WEIGHT = 16  # the weight, its gradient and AdamW's two moments
_ENCODER_SPARE_BYTES = GIB


@dataclass(frozen=True)
class Candidate:
    stage: str
    model: str
    parameters: int
    active_parameters: int  # those that every token goes through. Time is about in proportion to them.
    needs_qlora: bool = False
    fits: bool = True  # in this machine's memory
    handicap: float = 0  # how far it is behind what its size suggests, in doublings of that size

    @property
    def values(self) -> dict[str, Any]:
        """The options that choose it."""
        return {"stage": self.stage, "model_name_or_path": self.model} | (
            {"quantization_bit": 4} if self.needs_qlora else {}
        )


def stage_for(task: Task) -> str:
    if task.has_labels and not task.has_images:
        return CLASSIFY.name
    return _STAGES.get(task.kind, SFT.name)


def suitable(task: Task, machine: Machine, stage: str | None = None) -> list[Candidate]:
    """The models that suit the task, cheapest first, whether or not they fit."""
    stage = stage or stage_for(task)
    if stage == CLASSIFY.name:
        return [_encoder(model, task, machine) for model in _encoders_for(task)]
    return decoders_for(task, machine, stage)


def decoders_for(task: Task, machine: Machine, stage: str) -> list[Candidate]:
    if task.has_images:
        return [_decoder(name, stage, machine) for name in _VISION_MODELS]
    names = _MULTILINGUAL_DECODERS if task.is_multilingual else (*_ENGLISH_DECODERS, *_MULTILINGUAL_DECODERS)
    return [_decoder(name, stage, machine) for name in names]


def candidates(task: Task, machine: Machine) -> list[Candidate]:
    """Those of `suitable` that fit this machine; the cheapest, if none does."""
    models = suitable(task, machine)
    return [model for model in models if model.fits] or models[:1]


def first_choice(task: Task, machine: Machine) -> Candidate:
    """The one to offer for a single run: quick on a CPU, and larger on a GPU."""
    fitting = candidates(task, machine)
    if not machine.gpu:
        return fitting[0]
    if fitting[0].stage == CLASSIFY.name:
        sentence_encoders = {model.name for model in ENCODERS if model.is_sentence_encoder}
        return next((model for model in reversed(fitting) if model.model in sentence_encoders), fitting[0])
    return next((model for model in fitting if model.model == default_model(machine)), fitting[0])


def _encoders_for(task: Task) -> list[EncoderSuggestion]:
    in_language = [model for model in ENCODERS if model.is_multilingual == task.is_multilingual]
    long_context = max(model.context_length for model in in_language)
    # With few rows, an encoder that has learnt to embed whole texts is far ahead of a larger one that has not.
    takes_long_context = _has_long_texts(task) or task.rows >= _MANY_ROWS
    return [
        model
        for model in in_language
        if model.is_sentence_encoder or (takes_long_context and model.context_length == long_context)
    ]


def _encoder(model: EncoderSuggestion, task: Task, machine: Machine) -> Candidate:
    parameters = model.millions * 10**6
    available = machine.memory_gib * GIB if machine.gpu else free_ram()
    fits = parameters * _BYTES_PER_TRAINED_WEIGHT + _ENCODER_SPARE_BYTES <= available
    handicap = 0 if model.is_sentence_encoder or _has_long_texts(task) else _MASKED_LM_HANDICAP
    active = model.compute_millions * 10**6
    return Candidate(CLASSIFY.name, model.name, parameters, active, fits=fits, handicap=handicap)


def _has_long_texts(task: Task) -> bool:
    return task.prompt_bytes > _LONG_TEXT_TOKENS * BYTES_PER_TOKEN


def _decoder(name: str, stage: str, machine: Machine) -> Candidate:
    parameters = round(next(model.billions for model in SUGGESTIONS if model.name == name) * 1e9)
    listing = Listing(name, parameters)
    shape = shape_of(listing)
    assert shape
    fit = fit_of(listing, shape, Options.partial(model_name_or_path=name), machine)
    needs_qlora = fit == "qlora" and machine.has_cuda
    fits = needs_qlora or fit in ("fits", "slow")
    handicap = _DECODER_HANDICAP if stage == CLASSIFY.name else 0
    return Candidate(stage, name, parameters, parameters, needs_qlora, fits, handicap)
