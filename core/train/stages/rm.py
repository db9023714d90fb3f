"""A reward model: TRL's trainer, on a decoder with a value head."""

from pathlib import Path
from typing import Any

import torch
from trl import RewardConfig, RewardTrainer

from core.data.encoded import Encoded
from core.model import value_head
from core.model.batches import both_sides, padded
from core.train.passes import Result
from core.train.stepping import Setting, Stepped


class Scoring(Stepped, RewardTrainer):
    config_class = RewardConfig
    measures = ("accuracy", "margin")

    def __init__(self, setting: Setting, **arguments: Any) -> None:
        arguments["model"].config.num_labels = 1  # By which TRL knows a model that gives one score.
        super().__init__(setting, **arguments)

    def trial(self, sequence: Encoded) -> Encoded:
        half = sequence.cut(max(sequence.length // 2, 2))
        return half._replace(rival=half)

    def compute_pass(self, model: torch.nn.Module, sequences: list[Encoded]) -> Result:
        batch = padded(both_sides(sequences), self.model, self.setting.encoder.vision, self.stock_path.multiple)
        with value_head.scoring(self.model, batch["attention_mask"]):
            loss = self.compute_loss(model, batch)
        return Result(loss * len(sequences), loss.new_tensor([*map(self.last_measure, self.measures)]) * len(sequences))

    def _save(self, output_dir: str, state_dict: dict[str, Any] | None = None) -> None:
        super()._save(output_dir, state_dict)
        if self.args.should_save:
            value_head.save_head(self.model, Path(output_dir))
