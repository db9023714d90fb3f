"""Load the models that Chat and `serve` answer with. Each is prompted as it was trained."""

from functools import partial

from fastapi import FastAPI

from core.inference.loading import load_generators
from core.inference.local_generator import LocalGenerator
from core.runs.answer_format import answer_format_of
from core.runs.model_ref import ModelRef
from core.serve.api import create_api
from core.serve.classifier import MessageClassifier
from core.serve.classifier_api import create_classifier_api

Model = LocalGenerator | MessageClassifier


def load_alone(model_ref: ModelRef) -> Model:
    if model_ref.is_classifier:
        return MessageClassifier.load(model_ref)
    [generator] = load_generators(model_ref, with_base=False).values()
    return generator


def load_served(model_ref: ModelRef) -> Model:
    """The model of `tuneboard serve`. Chat does without vLLM, which is slow to start and takes much of a GPU."""
    model = load_alone(model_ref)
    if isinstance(model, LocalGenerator):
        model.start_vllm()
    return model


def load_sides(model_ref: ModelRef, against: ModelRef | None) -> dict[str, Model]:
    """The Chat tab's two sides, `base` and `tuned`. `against` takes the place of the base, which a classifier lacks."""
    if not (against or model_ref.is_classifier):
        return {**load_generators(model_ref, with_base=True)}
    tuned = load_alone(model_ref)  # first, so that it gets the accelerator if that has room for one
    return {"base": load_alone(against), "tuned": tuned} if against else {"tuned": tuned}


def api_for(name: str, model: Model, key: str | None, model_ref: ModelRef) -> FastAPI:
    """A request may ask for the answer format of `model_ref`."""
    if isinstance(model, MessageClassifier):
        return create_classifier_api(name, model, key)
    return create_api({name: model}, key, partial(answer_format_of, model_ref))
