"""A reward model: TRL's trainer, on a decoder with a value head."""

from pathlib import Path
from typing import Any

import torch
from trl import RewardConfig, RewardTrainer

from core.data.encoded import Encoded
from core.model import value_head
from core.train.passes import Result
from core.train.stages.dpo import OfPairs
from core.train.stepping import Setting


class Scoring(OfPairs, RewardTrainer):
    config_class = RewardConfig

    def __init__(self, setting: Setting, **arguments: Any) -> None:
        arguments["model"].config.num_labels = 1  # By which TRL knows a model that gives one score.
        super().__init__(setting, **arguments)

    def compute_pass(self, model: torch.nn.Module, sequences: list[Encoded]) -> Result:
        batch = self.batch(sequences)
        del batch["completion_mask"]
        with value_head.scoring(self.model, batch["attention_mask"]):
            loss, output = self.compute_loss(model, batch, return_outputs=True)
        return self.result(loss * len(sequences), torch.sub(*output.logits[:, 0].chunk(2)))

    def _save(self, output_dir: str, state_dict: dict[str, Any] | None = None) -> None:
        super()._save(output_dir, state_dict)
        if self.args.should_save:
            value_head.save_head(self.model, Path(output_dir))
