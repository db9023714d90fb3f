"""Learning from rewards: we sample a step's completions, and TRL's GRPO or RLOO trainer gives their loss."""

from itertools import cycle, islice
from typing import Any

import torch
from trl import GRPOConfig, GRPOTrainer, RLOOConfig, RLOOTrainer
from trl.models import unwrap_model_for_generation
from trl.trainer.utils import add_fused_lm_head

from core.config.job_options import Sampling
from core.config.options import Options
from core.data.tokens.encoded import Encoded
from core.inference.generation import Completion, in_prompt_order
from core.inference.local_generator import LocalGenerator
from core.model.private.trl import GrpoRolloutMixin, RlooRolloutMixin, RolloutMixin
from core.rewards.combined import CombinedReward
from core.runs import log
from core.train.micro_batches import MicroBatch, MicroBatchOutput
from core.train.parallel.data_parallel import Shard
from core.train.trainer import BaseTrainer, TrainerContext
from core.train.validation import Validator

# Rollouts take these from TRL's generation config. `suppress_tokens` keeps a vision model from sampling an image token.
_ROLLOUT_SETTINGS = ("max_new_tokens", "temperature", "eos_token_id", "suppress_tokens", "disable_compile")


class RewardValidator(Validator):
    """Validates by the mean reward of greedy completions, as an evaluation does."""

    trainer: "OnlineTrainer"

    def batch_sums(self, model: torch.nn.Module, sequences: list[Encoded]) -> torch.Tensor:
        """The count of completions that have a reward, and the sum of those rewards."""
        trainer = self.trainer
        own_sequences = trainer.data_parallel.shard(sequences).sequences
        prompts = [*map(_prompt_of, own_sequences)]
        generator = LocalGenerator(trainer.model, trainer.context.encoder, batch_size=len(prompts))
        with trainer.accelerator.autocast():
            greedy = Sampling(max_new_tokens=trainer.max_completion_length)
            completions = in_prompt_order(generator.generate(prompts, greedy))
        rewards = trainer.combined_reward(prompts, completions) if prompts else []
        self.add_row_scores(own_sequences, {"reward": torch.tensor([reward or 0.0 for reward in rewards])})
        scored = [reward for reward in rewards if reward is not None]
        return torch.tensor([len(scored), float(sum(scored))], device=trainer.args.device)

    def metrics(self, totals: list[float]) -> dict[str, float]:
        count, reward = totals
        return {"reward": reward / max(count, 1)}


class OnlineTrainer(BaseTrainer, RolloutMixin):
    """Each step samples `num_generations` rollouts for each prompt, and takes one gradient step on them."""

    validator_class = RewardValidator

    def __init__(self, context: TrainerContext, **kwargs: Any) -> None:
        self.combined_reward = CombinedReward(context.options, context.job.run)
        super().__init__(context, reward_funcs=self._reward, **kwargs)
        self.args.per_device_train_batch_size //= self.num_generations  # the rows that TRL scores at once
        # This rank's rollouts in the current step. Those of one prompt are consecutive.
        self._prompts: list[Encoded] = []
        self._completions: list[Completion] = []
        self._rewards: list[float | None] = []
        self._loss_inputs: dict[str, Any] = {}  # TRL's tensors, with a row for each rollout
        if context.ref_model:  # Given a KL penalty at the start, TRL would load or add a reference model of its own.
            self.beta = self.args.beta = context.options.beta
            add_fused_lm_head(context.ref_model, temperature=self.temperature)
            self.ref_model = self.accelerator.prepare_model(context.ref_model, evaluation_mode=True)
        for model in filter(None, (self.model, self.ref_model)):
            model.register_forward_pre_hook(_add_position_ids, with_kwargs=True)

    @staticmethod
    def config_arguments(options: Options, batch_size: int) -> dict[str, Any]:
        return {
            "num_generations": options.num_generations,
            "num_generations_eval": 1,
            "per_device_train_batch_size": batch_size * options.num_generations,
            "max_completion_length": options.max_completion_length,
            "temperature": options.temperature,
            "repetition_penalty": 1.0,
            "top_p": 1.0,
            "top_k": 0,
            "beta": 0.0,  # `__init__` sets it.
        }

    def prepare_batch(self, sequences: list[Encoded]) -> Shard:
        """Sample and score this rank's rollouts, and return them. `metadata` has each one's row in TRL's tensors."""
        repeats = -len(sequences) % self.accelerator.num_processes  # TRL needs as many prompts on every rank.
        shard = self.data_parallel.shard([*sequences, *islice(cycle(sequences), repeats)])
        self._prompts = [_prompt_of(sequence) for sequence in shard.sequences for _ in range(self.num_generations)]
        tokens_seen = self.state.num_input_tokens_seen
        self._loss_inputs = self.generate_and_score([prompt.input_ids for prompt in self._prompts])
        self.state.num_input_tokens_seen = tokens_seen  # TRL has counted them, as `accumulate_gradients` will.
        lengths = self._loss_inputs["completion_mask"].sum(1).tolist()
        completion_ids = self._loss_inputs["completion_ids"].tolist()
        rollouts = []
        for row, prompt in enumerate(self._prompts):
            input_ids = prompt.input_ids + completion_ids[row][: lengths[row]]
            rollouts.append(Encoded(input_ids, [(prompt.length, len(input_ids), 1.0)], metadata={"row": row}))
        return Shard(rollouts, filler=rollouts[:1])

    def sample_rollouts(self) -> list[list[int]]:
        """Sample a completion for each of the step's prompts, and return their token ids.

        They form one batch in the prompts' order, so a seed gives the tokens that TRL's own sampling would.
        """
        settings = self.generation_config.to_dict()
        overrides = {name: settings[name] for name in _ROLLOUT_SETTINGS if settings[name] is not None}
        with unwrap_model_for_generation(
            self.model_wrapped, self.accelerator, gradient_checkpointing_kwargs=self.args.gradient_checkpointing_kwargs
        ) as model:
            generator = LocalGenerator(model, self.context.encoder, batch_size=len(self._prompts), overrides=overrides)
            self._completions = in_prompt_order(generator.generate(self._prompts, Sampling(do_sample=True)))
        return [completion.token_ids for completion in self._completions]

    def compute_micro_batch(self, model: torch.nn.Module, sequences: MicroBatch) -> MicroBatchOutput:
        rows = [sequence.metadata["row"] for sequence in sequences if sequence.metadata]
        mean_loss = self.compute_loss(model, self._select_rows(rows, sequences))
        rewards = [reward for row in rows if (reward := self._rewards[row]) is not None]
        completion_tokens = sum(sequence.trained_tokens for sequence in sequences)
        sums = [len(rewards), sum(rewards), completion_tokens, sum(map(self._is_tied, rows))]
        return MicroBatchOutput(mean_loss * len(rows), mean_loss.new_tensor(sums))

    def metrics_from_sums(self, num_items: float, sums: list[float]) -> dict[str, float]:
        num_scored, reward, completion_tokens, num_tied = sums
        metrics = {"completion_length": completion_tokens / num_items, "tied": num_tied / num_items}
        if num_scored:
            metrics["reward"] = reward / num_scored
        return metrics

    def _select_rows(self, rows: list[int], sequences: MicroBatch) -> dict[str, Any]:
        """The inputs of TRL's loss for a micro-batch, without the padding that only other rows need."""
        inputs = {name: tensor[rows] if tensor.ndim else tensor for name, tensor in self._loss_inputs.items()}
        prompt_length = max(sequence.spans[0][0] for sequence in sequences)
        completion_length = max(1, *(sequence.trained_tokens for sequence in sequences))
        for name in ("prompt_ids", "prompt_mask"):
            inputs[name] = inputs[name][:, -prompt_length:]
        for name in inputs.keys() & {"completion_ids", "completion_mask", "ref_per_token_logps"}:
            inputs[name] = inputs[name][:, :completion_length]
        if "num_items_in_batch" in inputs:  # With its share of the step's tokens, TRL's loss is a mean over the rows.
            inputs["num_items_in_batch"] = inputs["num_items_in_batch"] * len(rows) / len(self._prompts)
        return inputs

    def _reward(self, **_: Any) -> list[float | None]:
        """The reward function that TRL calls, after `sample_rollouts`."""
        self._rewards = self.combined_reward(self._prompts, self._completions)
        if self.is_world_process_zero():
            self._log_first_group()
        return self._rewards

    def _is_tied(self, row: int) -> bool:
        """Whether all rollouts of its prompt have the same reward, so that their advantages are 0."""
        first = row - row % self.num_generations
        return len(set(self._rewards[first : first + self.num_generations]) - {None}) < 2

    def _log_first_group(self) -> None:
        """Write the rollouts of the step's first prompt to the run folder."""
        encoder = self.context.encoder
        answers = [
            {"answer": completion.text, "ended": completion.ended, "reward": reward}
            for completion, reward in zip(self._completions[: self.num_generations], self._rewards, strict=False)
        ]
        prompt = encoder.display_prompt(encoder.decode(self._prompts[0].input_ids))
        with self.context.job.run.rollouts.open("ab") as file:
            file.write(log.encode({"current_steps": self.state.global_step + 1, "prompt": prompt, "answers": answers}))


class GrpoTrainer(OnlineTrainer, GrpoRolloutMixin, GRPOTrainer):
    config_class = GRPOConfig


class RlooTrainer(OnlineTrainer, RlooRolloutMixin, RLOOTrainer):
    config_class = RLOOConfig


def _prompt_of(sequence: Encoded) -> Encoded:
    return Encoded(sequence.input_ids[: sequence.prompt_length], [], metadata=sequence.metadata)


def _add_position_ids(model: torch.nn.Module, args: Any, kwargs: dict[str, Any]) -> None:
    """TRL pads prompts on the left and gives no positions, which would shift them for learned position embeddings."""
    if kwargs.get("fused_lm_head"):
        kwargs["position_ids"] = (kwargs["attention_mask"].cumsum(1) - 1).clamp(min=0)
