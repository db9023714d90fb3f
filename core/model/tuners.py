"""Make a loaded model trainable in the way that `finetuning_type` asks."""

from peft import LoraConfig, get_peft_model
from torch import nn
from transformers import PreTrainedModel, set_seed
from transformers.pytorch_utils import Conv1D

from core.config.options import Options
from core.problems import Problem, UserError


def apply_tuner(model: PreTrainedModel, options: Options) -> nn.Module:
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
    config = LoraConfig(
        task_type="CAUSAL_LM",
        r=options.lora_rank,
        lora_alpha=_whole_if_possible(options.lora_alpha),
        lora_dropout=options.lora_dropout,
        target_modules="all-linear" if everything else options.lora_target,
        fan_in_fan_out=any(isinstance(layer, Conv1D) for layer in layers.values()),
        revision=options.model_revision,
    )
    set_seed(options.seed)
    return get_peft_model(model, config)


def _whole_if_possible(alpha: object) -> float:
    """Other programs read `adapter_config.json` and expect an integer there."""
    assert isinstance(alpha, int | float)
    return int(alpha) if alpha == int(alpha) else alpha
