"""Generate with the model that is being trained."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from difflib import get_close_matches
from typing import Any

import torch
from transformers import GenerationConfig
from trl.trainer.utils import pad

from core.config.job_options import Sampling
from core.data.tokens.encoded import Encoded
from core.inference.completion_row import Row
from core.inference.decoding import IGNORED_SETTINGS, OWN_OVERRIDES
from core.inference.generation import Completion, in_prompt_order
from core.inference.local_generator import LocalGenerator
from core.problems import Problem, UserError
from core.train.trainer import BaseTrainer

_SAMPLING_SETTINGS = ("do_sample", "top_p", "top_k", "repetition_penalty")
# The engine pads nothing, and is given whole prompts, so that it needs neither of the two tokens.
_ENGINE_SETTINGS = {*OWN_OVERRIDES, *_SAMPLING_SETTINGS, "pad_token_id", "bos_token_id"}
# A step needs one completion for each prompt as it stands, which ends at an EOS token or at `max_new_tokens`.
_RESERVED_SETTINGS = ("num_return_sequences", "return_dict_in_generate", "token_healing", "stop_strings", "max_length")


def check_generation_kwargs(settings: dict[str, Any]) -> None:
    """Refuse a key of TRL's `generation_kwargs` that rollouts cannot follow, or that transformers does not know."""
    known = [*GenerationConfig().to_dict()]
    for name in settings:
        key = f"generation_kwargs.{name}"
        if name in _RESERVED_SETTINGS:
            raise UserError(Problem("extra_is_reserved", "extra_args", key=key))
        if name not in known:
            [nearest] = get_close_matches(name, known, n=1, cutoff=0)
            raise UserError(Problem("extra_unknown", "extra_args", key=key, nearest=nearest))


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
    """A completion for each prompt, in their order, by the `generation_kwargs` of one of TRL's online trainers.

    The random numbers come from torch's generator, whose state a checkpoint keeps.
    """
    encoder = trainer.context.encoder
    settings = {name: value for name, value in trainer.generation_kwargs.items() if value is not None}
    if encoder.vision:  # A sampled image token would have no image.
        settings["suppress_tokens"] = [*settings.get("suppress_tokens", ()), *encoder.vision.processor.image_token_ids]
    if settings.get("temperature") == 0:
        settings |= {"do_sample": False, "temperature": 1.0}
    overrides = {name: settings[name] for name in OWN_OVERRIDES if name in settings}
    sampling = Sampling(**{name: settings[name] for name in _SAMPLING_SETTINGS if name in settings})
    with generating(trainer):
        generator = LocalGenerator(trainer.model, encoder, len(prompts), overrides)
        if settings.keys() <= _ENGINE_SETTINGS or not prompts:
            return in_prompt_order(generator.generate(prompts, sampling))
        return _stock_completions(trainer.model, generator.rows(prompts, sampling), settings)


def _stock_completions(model: Any, rows: list[Row], settings: dict[str, Any]) -> list[Completion]:
    """As TRL samples: by transformers' `generate`, which takes every setting, in one padded batch."""
    prompts = [torch.tensor(row.prompt.input_ids, device=model.device) for row in rows]
    input_ids = pad(prompts, settings["pad_token_id"], "left")
    attention_mask = pad([*map(torch.ones_like, prompts)], 0, "left")
    settings = dict.fromkeys(IGNORED_SETTINGS) | {"use_cache": True, "disable_compile": True} | settings
    output = model.generate(input_ids=input_ids, attention_mask=attention_mask, **settings)
    for row, tokens in zip(rows, output[:, input_ids.shape[1] :].tolist(), strict=True):
        for token in tokens:
            if not row.finish_reason:
                row.add(token)
        if not row.finish_reason:
            row.finish("length")
    return [row.completion() for row in rows]
