"""Generate with the model that is being trained."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from core.config.job_options import Sampling
from core.data.tokens.encoded import Encoded
from core.inference.decoding import OWN_OVERRIDES
from core.inference.generation import Completion, in_prompt_order
from core.inference.local_generator import LocalGenerator
from core.train.trainer import BaseTrainer


@contextmanager
def generating(trainer: BaseTrainer) -> Iterator[None]:
    """A context in which `trainer.model` is as a generator needs it: stock, with no dropout or checkpointing."""
    model = trainer.model
    was_training = model.training
    model.eval()
    # Autocast would convert every float32 weight for each token, which takes a CPU longer than the products save.
    stays_in_float32 = trainer.args.use_cpu and trainer.args.bf16 and trainer.context.options.dtype == "float32"
    try:
        with trainer.execution.path.suspended(), nullcontext() if stays_in_float32 else trainer.accelerator.autocast():
            yield
    finally:
        model.train(was_training)


def sample_completions(trainer: Any, prompts: list[Encoded]) -> list[Completion]:
    """A completion for each prompt, in their order, by the generation config of one of TRL's online trainers.

    Each has its own seed from torch's generator, whose state a checkpoint keeps.
    """
    config = trainer.generation_config
    encoder = trainer.context.encoder
    settings = config.to_dict()
    overrides = {name: settings[name] for name in OWN_OVERRIDES if settings[name] is not None}
    if encoder.vision:  # A sampled image token would have no image.
        overrides["suppress_tokens"] = [*encoder.vision.processor.image_token_ids]
    sampling = Sampling(
        do_sample=True, top_p=config.top_p, top_k=config.top_k or 0, repetition_penalty=config.repetition_penalty
    )
    with generating(trainer):
        generator = LocalGenerator(trainer.model, encoder, len(prompts), overrides)
        return in_prompt_order(generator.generate(prompts, sampling))
