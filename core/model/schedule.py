"""A run's length and learning rate. Training and the plan beside Start both ask here, so neither needs torch for it."""

import math

from core.config.options import Options
from core.model.memory import ModelShape


def steps_per_epoch(options: Options, train_items: int) -> int:
    """The optimizer steps in one epoch. An item is what a batch counts: a sequence, or a pack of them."""
    return math.ceil(train_items / options.global_batch_size)


def total_steps(options: Options, train_items: int) -> int:
    return options.max_steps or math.ceil(options.num_train_epochs * steps_per_epoch(options, train_items))


def auto_learning_rate(options: Options, shape: ModelShape) -> float:
    """What `learning_rate: auto` becomes."""
    if shape.is_encoder:  # In full, 1e-4 for MiniLM-L6 and 3.5e-5 for BERT-base, whatever their vocabulary.
        layers = max(shape.parameters - shape.embeddings, 1)
        rate = options.tuner.learning_rate(min(1e-3, 1e-3 * (10.7e6 / layers) ** 0.5))
    else:
        lora_rate = min(1e-3, 1e-3 * (135e6 / shape.parameters) ** 0.4)
        rate = options.tuner.learning_rate(lora_rate) * options.stage_spec.learning_rate_factor(options)
    rate /= math.sqrt(options.effective("loraplus_lr_ratio") or 1)  # LoRA+'s two rates lie to either side of it.
    return float(f"{rate:.1e}")
