"""Make a loaded model trainable in the way that `finetuning_type` asks."""

import torch
from peft import LoraConfig, get_peft_model
from torch import nn
from transformers import PreTrainedModel, set_seed
from transformers.pytorch_utils import Conv1D

from core.config.options import Options
from core.problems import Problem, UserError

_TWIN_DISTANCE = 0.05  # of the usual distance. SmolLM2's <|im_end|>: 0.016 in the base model, 0.15 once tuned.


@torch.no_grad()
def is_untrained(model: PreTrainedModel, token: int) -> bool:
    """Tokens that pretraining never met have nearly the same output row. No adapter beneath can tell them apart."""
    rows = model.get_output_embeddings().weight
    distances = torch.cat([(part.float() - rows[token].float()).norm(dim=1) for part in rows.split(8192)])
    return bool(distances.kthvalue(2).values < _TWIN_DISTANCE * distances.median())


def apply_tuner(model: PreTrainedModel, options: Options, tokens: list[int]) -> nn.Module:
    """LoRA also trains the embedding rows of `tokens`."""
    if options.finetuning_type == "full":
        return model
    head = model.get_output_embeddings()
    layers = {n: m for n, m in model.named_modules() if isinstance(m, nn.Linear | Conv1D) and m is not head}
    everything = options.lora_target in (["all"], ["all-linear"])
    # PEFT is content when any one name matches, so a typo in the others would go unnoticed.
    for target in [] if everything else options.lora_target:
        if not any(f".{name}".endswith(f".{target}") for name in layers):
            known = ", ".join(dict.fromkeys(name.rpartition(".")[2] for name in layers))
            raise UserError(Problem("unknown_target", "lora_target", target=target, known=known))
    embedding = model.get_input_embeddings()
    tables = [embedding] if head.weight is embedding.weight else [embedding, head]  # PEFT follows a tie by itself.
    rows = {name: tokens for name, module in model.named_modules() if any(module is table for table in tables)}
    config = LoraConfig(
        trainable_token_indices=rows if tokens else None,
        task_type="CAUSAL_LM",
        r=options.lora_rank,
        lora_alpha=_whole_if_possible(options.lora_alpha),
        lora_dropout=options.lora_dropout,
        target_modules="all-linear" if everything else options.lora_target,
        fan_in_fan_out=any(isinstance(layer, Conv1D) for layer in layers.values()),
        revision=options.model_revision,
    )
    set_seed(options.seed)
    tuned = get_peft_model(model, config)
    if tokens:  # TRL reads the output layer's bias, which PEFT's wrapper does not pass on.
        object.__setattr__(model.get_output_embeddings(), "bias", head.bias)
    return tuned


def _whole_if_possible(alpha: object) -> float:
    """Other programs read `adapter_config.json` and expect an integer there."""
    assert isinstance(alpha, int | float)
    return int(alpha) if alpha == int(alpha) else alpha
