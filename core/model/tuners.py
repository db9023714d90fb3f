"""Make a loaded model trainable in the way that `finetuning_type` asks. The tuners' records name these functions."""

from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, PromptTuningConfig, get_peft_model
from torch import nn
from transformers import PreTrainedModel, set_seed
from transformers.pytorch_utils import Conv1D

from core.config.options import Options
from core.diagnosis import first_line
from core.model.embeddings import embedding_layers, has_tied_embeddings
from core.model.loading import family_of_model
from core.model.lora_targets import Modules, has_experts, linear_layers, lora_targets, match_targets, saved_targets
from core.problems import Problem, UserError

# As a share of the median distance between rows. SmolLM2's <|im_end|>: 0.016 in the base model, 0.15 once tuned.
_UNTRAINED_DISTANCE = 0.05


@torch.no_grad()
def is_untrained(model: PreTrainedModel, token: int) -> bool:
    """Whether pretraining never saw this token.

    Such tokens have nearly the same row in the LM head, so no adapter beneath it can learn to predict one of them.
    """
    rows = model.get_output_embeddings().weight
    distances = torch.cat([(chunk.float() - rows[token].float()).norm(dim=1) for chunk in rows.split(8192)])
    nearest_other = distances.kthvalue(2).values
    return bool(nearest_other < _UNTRAINED_DISTANCE * distances.median())


def apply_tuner(
    model: PreTrainedModel, tokenizer: Any, options: Options, tokens: list[int], checkpoint: Path | None = None
) -> nn.Module:
    """Return the model to train. Every tuner but prompt tuning also trains the embeddings of `tokens`."""
    set_seed(options.seed)
    try:
        if checkpoint and options.tuner.resume:
            tuned = options.tuner.resume(model, tokenizer, options, tokens, checkpoint)
        else:
            tuned = options.tuner.apply(model, tokenizer, options, tokens)
    except (NotImplementedError, TypeError, ValueError) as error:
        raise UserError(Problem("tuner_refuses", "finetuning_type", reason=first_line(error))) from error
    if not options.trains_adapter:
        for weight, is_frozen in _vision_weights(model, options).items():
            weight.requires_grad_(not is_frozen)
    return tuned


def apply_full(model: PreTrainedModel, tokenizer: Any, options: Options, tokens: list[int]) -> nn.Module:
    """Train all weights.

    An encoder keeps its embedding tables, unless tokens were added: they are half its weights, and gain nothing.
    """
    if not (family_of_model(model).generates or tokens):
        for module in model.modules():
            if isinstance(module, nn.Embedding):
                module.requires_grad_(False)
    return model


def apply_freeze(model: PreTrainedModel, tokenizer: Any, options: Options, tokens: list[int]) -> nn.Module:
    """Train the last `freeze_trainable_layers` layers, or the first ones if that is negative."""
    count = options.freeze_trainable_layers
    layers: Any = next((module for module in model.get_decoder().modules() if isinstance(module, nn.ModuleList)), [])
    if abs(count) > len(layers):
        raise UserError(Problem("too_many_layers", "freeze_trainable_layers", count=abs(count), layers=len(layers)))
    trained_layers = layers[len(layers) - count :] if count >= 0 else layers[:-count]
    embeddings = embedding_layers(model) if tokens else []
    model.requires_grad_(False)
    for module in (*trained_layers, *embeddings, *_additional_targets(model, options).values()):
        module.requires_grad_(True)
    return model


def apply_prompt(model: PreTrainedModel, tokenizer: Any, options: Options, tokens: list[int]) -> nn.Module:
    """Prompt tuning. The virtual tokens are initialized here and not by PEFT, so that loading needs no tokenizer."""
    count = options.num_virtual_tokens
    embeddings = model.get_input_embeddings()
    text_ids = tokenizer.encode(options.prompt_tuning_init_text or "", add_special_tokens=False)
    initial_ids = torch.tensor((text_ids * count)[:count]) if text_ids else torch.randint(len(tokenizer), [count])
    config = PromptTuningConfig(
        task_type=family_of_model(model).peft_task_type,
        num_virtual_tokens=count,
        num_transformer_submodules=1,
        revision=options.model_revision,
    )
    tuned = get_peft_model(model, config)
    initial_embeddings = embeddings(initial_ids.to(embeddings.weight.device))
    tuned.prompt_encoder["default"].embedding.weight.data.copy_(initial_embeddings)
    return tuned


def apply_lora(
    model: PreTrainedModel, tokenizer: Any, options: Options, tokens: list[int], checkpoint: Path | None = None
) -> nn.Module:
    """Put a LoRA adapter on the model. A run that resumes from a `checkpoint` adapts what that one did."""
    lm_head = model.get_output_embeddings()
    linears = linear_layers(model)
    frozen = {weight for weight, is_frozen in _vision_weights(model, options).items() if is_frozen}
    targets = saved_targets(checkpoint) if checkpoint else lora_targets(model, options, frozen)
    modules_to_save = _modules_to_save(model, options)
    _check_lora_applies(model, linears, options)
    is_tied = has_tied_embeddings(model)
    saved_embeddings = [layer for layer in embedding_layers(model) if layer in modules_to_save.values()]
    token_indices = _trainable_token_indices(model, saved_embeddings, tokens)
    pissa = "pissa" if options.pissa_iter < 0 else f"pissa_niter_{options.pissa_iter}"
    config = LoraConfig(
        trainable_token_indices=token_indices or None,
        task_type=family_of_model(model).peft_task_type,
        r=options.lora_rank,
        lora_alpha=_int_if_whole(options.lora_alpha),
        lora_dropout=options.lora_dropout,
        modules_to_save=list(modules_to_save) or None,
        ensure_weight_tying=is_tied and bool(saved_embeddings),
        use_dora=options.use_dora,
        use_rslora=options.use_rslora,
        init_lora_weights=pissa if options.pissa_init else True,
        fan_in_fan_out=any(isinstance(layer, Conv1D) for layer in linears.values()),
        revision=options.model_revision,
        **targets,
    )
    tuned = get_peft_model(model, config)
    if has_experts(model):  # PEFT shortens a long list to bare names, which mean more when the adapter is loaded.
        tuned.active_peft_config.target_modules = set(targets["target_modules"])
    wrapped_head = model.get_output_embeddings()
    if token_indices and lm_head is not None and not hasattr(wrapped_head, "bias"):
        object.__setattr__(wrapped_head, "bias", lm_head.bias)  # TRL reads it, and PEFT's wrapper hides it.
    return tuned


def _modules_to_save(model: PreTrainedModel, options: Options) -> Modules:
    """The modules that are trained in full beside the adapter."""
    modules = _additional_targets(model, options)
    for name, module in modules.items():
        if not all(weight.is_floating_point() for weight in module.parameters()):
            raise UserError(Problem("target_is_quantized", "additional_target", target=name))
    lm_head = model.get_output_embeddings()
    if family_of_model(model).is_encoder_decoder and has_tied_embeddings(model) and lm_head in modules.values():
        # PEFT follows such a model's tie only from the input embeddings to the LM head.
        modules = {name: module for name, module in modules.items() if module is not lm_head}
        modules |= {name: module for name, module in model.named_modules() if module is model.get_input_embeddings()}
    return modules


def _check_lora_applies(model: PreTrainedModel, linears: Modules, options: Options) -> None:
    """Refuse to adapt a projector that has no linear layer."""
    unfrozen = {weight for weight, is_frozen in _vision_weights(model, options).items() if not is_frozen}
    if unfrozen and all(unfrozen.isdisjoint(layer.parameters()) for layer in linears.values()):
        raise UserError(Problem("projector_takes_no_lora", "freeze_multi_modal_projector"))


def _trainable_token_indices(
    model: PreTrainedModel, saved_embeddings: list[nn.Module], tokens: list[int]
) -> dict[str, list[int]]:
    """For PEFT: the rows to train in each embedding layer that is not trained in full."""
    if not tokens:
        return {}
    if has_tied_embeddings(model):  # PEFT follows the tie by itself.
        layers = [] if saved_embeddings else [model.get_input_embeddings()]
    else:
        layers = [layer for layer in embedding_layers(model) if layer not in saved_embeddings]
    return {name: tokens for name, module in model.named_modules() if module in layers}


def _vision_weights(model: PreTrainedModel, options: Options) -> dict[nn.Parameter, bool]:
    """The weights outside the language model, each with whether it is to be frozen."""
    if not family_of_model(model).takes_images:
        return {}
    tower = set(model.get_encoder("image").parameters())
    language_model = {*model.get_decoder().parameters(), *model.get_output_embeddings().parameters()}
    if tower & language_model:
        raise ValueError("its vision tower cannot be told from its language model")
    is_frozen = {}
    for name, weight in model.named_parameters():
        if weight in language_model:
            continue
        # Only an adapter's checkpoint names what it trains. Other runs resume only with the weights they began with.
        if options.trains_adapter and "audio" in name:  # No audio is trained.
            is_frozen[weight] = True
        elif weight in tower and not (options.trains_adapter and "merger" in name):  # Qwen's projector is in its tower.
            is_frozen[weight] = options.freeze_vision_tower
        else:
            is_frozen[weight] = options.freeze_multi_modal_projector
    return is_frozen


def _additional_targets(model: PreTrainedModel, options: Options) -> Modules:
    with_weights = {
        name: module for name, module in model.named_modules() if name and next(module.parameters(), None) is not None
    }
    return match_targets(with_weights, options.additional_target or [], "additional_target")


def _int_if_whole(alpha: object) -> float:
    """Other programs read `lora_alpha` from `adapter_config.json`, and expect an integer."""
    assert isinstance(alpha, int | float)
    return int(alpha) if alpha == int(alpha) else alpha
