"""Load the models that Chat and `serve` answer with. Each is prompted as it was trained."""

from core.inference.generation import Generator
from core.inference.loading import load_generators
from core.runs.model_ref import ModelRef


def load_alone(model_ref: ModelRef) -> Generator:
    [generator] = load_generators(model_ref, with_base=False).values()
    return generator


def load_sides(model_ref: ModelRef, against: ModelRef | None) -> dict[str, Generator]:
    """The Chat tab's two sides, `base` and `tuned`. `against` takes the place of the base."""
    if against:
        tuned = load_alone(model_ref)  # first, so that it gets the accelerator if that has room for one
        return {"base": load_alone(against), "tuned": tuned}
    return load_generators(model_ref, with_base=True)
