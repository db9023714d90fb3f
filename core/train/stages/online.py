"""Learning from rewards: we sample a step's completions, and TRL's GRPO or RLOO trainer gives their loss."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from itertools import cycle, islice
from typing import Any, ClassVar

import torch
from trl import GRPOConfig, GRPOTrainer, RLOOConfig, RLOOTrainer
from trl.trainer.utils import FusedCausalLMOutput, add_fused_lm_head, pad

from core.config.job_options import Sampling
from core.config.options import Options
from core.data.tokens.encoded import Encoded
from core.inference.generation import Completion, in_prompt_order
from core.inference.local_generator import LocalGenerator
from core.inference.teacher import completion_of, prompt_of, with_completion
from core.model.batches import Batch
from core.model.private.accelerate import without_metrics, without_reducing
from core.model.private.trl import GrpoRolloutMixin, RlooRolloutMixin, RolloutMixin
from core.rewards.combined import CombinedReward
from core.runs import log
from core.train.fast.fallback import Work
from core.train.fast.flat import to_device
from core.train.fast.path import FastPath
from core.train.micro_batches import MicroBatch, MicroBatchOutput
from core.train.parallel.data_parallel import Shard
from core.train.sampling import check_generation_kwargs, generating, sample_completions
from core.train.trainer import BaseTrainer, TrainerContext
from core.train.validation import Validator

_PER_TOKEN_INPUTS = {"completion_ids", "completion_mask", "ref_per_token_logps"}
_MADE_UP_ADVANTAGES = (1.0, -0.5, 0.25)

Scorer = Callable[[torch.nn.Module], torch.Tensor]  # a model's log-probabilities of some rollouts: (rollouts, longest)


class RewardValidator(Validator):
    """Validates by the mean reward of greedy completions, as an evaluation does."""

    trainer: "OnlineTrainer"
    _generator: LocalGenerator | None = None  # It serves all batches of one validation.

    def batch_sums(self, model: torch.nn.Module, sequences: list[Encoded]) -> torch.Tensor:
        """The count of completions that have a reward, and the sum of those rewards."""
        trainer = self.trainer
        own_sequences = trainer.data_parallel.shard(sequences).sequences
        prompts = [*map(prompt_of, own_sequences)]
        with generating(trainer):
            self._generator = self._generator or LocalGenerator(trainer.model, trainer.context.encoder)
            greedy = Sampling(max_new_tokens=trainer.max_completion_length)
            completions = in_prompt_order(self._generator.generate(prompts, greedy))
        rewards = trainer.combined_reward(prompts, completions) if prompts else []
        self.add_row_scores(own_sequences, {"reward": torch.tensor([reward or 0.0 for reward in rewards])})
        scored = [reward for reward in rewards if reward is not None]
        return torch.tensor([len(scored), float(sum(scored))], device=trainer.args.device)

    def compute(self) -> dict[str, float]:
        self._generator = None
        return super().compute()

    def metrics(self, totals: list[float]) -> dict[str, float]:
        count, reward = totals
        return {"reward": reward / max(count, 1)}


class OnlineTrainer(BaseTrainer, RolloutMixin):
    """Each step samples `num_generations` rollouts for each prompt, and takes one gradient step on them."""

    validator_class = RewardValidator
    # The fast path has no entropies, and an LM head of its own.
    stock_only_arguments: ClassVar[dict[str, Any]] = BaseTrainer.stock_only_arguments | {
        "top_entropy_quantile": 1.0,
        "entropy_coef": 0.0,
        "use_adaptive_entropy": False,
        "cast_lm_head_to_fp32": False,
    }

    def __init__(self, context: TrainerContext, **kwargs: Any) -> None:
        self.combined_reward = CombinedReward(context.options, context.job.run)
        super().__init__(context, reward_funcs=self._reward, **kwargs)
        check_generation_kwargs(self.generation_kwargs)
        self.args.per_device_train_batch_size //= self.num_generations  # Our batches are of prompts.
        # This rank's rollouts in the current step. Those of one prompt are consecutive.
        self._prompts: list[Encoded] = []
        self._completions: list[Completion] = []
        self._rollouts: list[Encoded] = []  # Each one's `metadata` has its row in these lists.
        self._rewards: list[float | None] = []
        self._loss_inputs: dict[str, Any] = {}  # TRL's tensors, with a row for each rollout
        self._step_metrics: dict[str, float] = {}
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

    # Sampling and scoring

    def prepare_batch(self, sequences: list[Encoded]) -> Shard:
        """Sample and score this rank's rollouts, and return those whose gradient is to be computed."""
        repeats = -len(sequences) % self.accelerator.num_processes  # TRL needs as many prompts on every rank.
        shard = self.data_parallel.shard([*sequences, *islice(cycle(sequences), repeats)])
        self._prompts = [prompt_of(sequence) for sequence in shard.sequences for _ in range(self.num_generations)]
        tokens_seen = self.state.num_input_tokens_seen
        self._loss_inputs = self.generate_and_score([prompt.input_ids for prompt in self._prompts])
        # With no gradient at all, the optimizer would skip the step that its momentum takes, and ranks would wait.
        shortest = [min(self._rollouts, key=lambda rollout: rollout.length)]
        trained = self._rollouts_with_gradient() or shortest
        skipped_tokens = self._sum_up_step(trained)
        self.state.num_input_tokens_seen = tokens_seen + skipped_tokens  # `accumulate_gradients` counts the others.
        return Shard(trained, filler=shortest)

    def sample_rollouts(self) -> list[list[int]]:
        self._completions = sample_completions(self, self._prompts)
        token_ids = [completion.token_ids for completion in self._completions]
        self._rollouts = _numbered([*map(with_completion, self._prompts, token_ids)])
        return token_ids

    def score_rollouts(self, model: torch.nn.Module, width: int) -> torch.Tensor:
        def compute(work: Work) -> torch.Tensor:
            log_probs = torch.zeros(len(self._rollouts), width, device=self.args.device)
            for micro_batch, _ in work:
                self.execution.begin(micro_batch)
                path = self.execution.path
                rows = self._score(path if isinstance(path, FastPath) else None, micro_batch, model)
                log_probs[_rows_of(micro_batch), : rows.shape[1]] = rows.to(log_probs)
            return log_probs

        def attempt() -> torch.Tensor:
            work = [(micro_batch, 1) for micro_batch in self.fallback.split(partial(self.split_batch, self._rollouts))]
            return self.fallback.run(compute, work, lambda log_probs: bool(log_probs.isfinite().all()))

        return self.execution.retry_on_oom(attempt)

    @torch.no_grad()
    def _score(self, path: FastPath | None, rollouts: MicroBatch, model: torch.nn.Module) -> torch.Tensor:
        """The policy's or the reference's log-probabilities, on the fast path if one is given: (rollouts, longest)."""
        if path is None:
            return self.stock_log_probs(model, self._padded(rollouts))
        with self.reference_path.enabled() if model is self.ref_model else nullcontext(path) as own_path:
            return self._fast_log_probs(own_path, model, rollouts)[0]

    def _fast_log_probs(
        self, path: FastPath, model: torch.nn.Module, rollouts: MicroBatch
    ) -> tuple[torch.Tensor, torch.Tensor | None]:
        """(rollouts, longest), and a MoE's load-balancing loss. Rollouts that are equal are computed once."""
        keys = [(rollout.prompt_length, *rollout.input_ids) for rollout in rollouts]
        distinct = dict(zip(keys, rollouts, strict=True))
        places = {key: place for place, key in enumerate(distinct)}
        with self.accelerator.autocast():
            log_probs = path.log_probs(model, [*distinct.values()], self.temperature)
        return _select(log_probs.rows(), [places[key] for key in keys]), log_probs.router_loss

    def _rollouts_with_gradient(self) -> list[Encoded]:
        """On the fast path, not those whose loss is a multiple of an advantage of 0."""
        if self.aux_loss_enabled or not (self.fallback.is_on_fast_path and self.needs_only_advantages):
            return self._rollouts
        advantages = self._loss_inputs["advantages"].tolist()
        return [rollout for rollout, advantage in zip(self._rollouts, advantages, strict=True) if advantage]

    # The loss

    @property
    def needs_only_advantages(self) -> bool:
        """Whether a rollout with an advantage of 0 adds nothing to the loss, and no micro-batch's share changes."""
        return True

    def scores_for_loss(self, score: Scorer) -> Batch:
        """What TRL's loss takes of the scoring. In a step `generate_and_score` has these among its results."""
        raise NotImplementedError

    def num_items(self, sequences: list[Encoded]) -> int:
        return len(self._rollouts)  # The skipped ones count too.

    def compute_micro_batch(self, model: torch.nn.Module, sequences: MicroBatch) -> MicroBatchOutput:
        inputs = self._select_rows(None, sequences)
        # TRL would sum its metrics over the ranks, of which one may be redoing the step. Adaptive entropy needs that.
        with nullcontext() if getattr(self, "use_adaptive_entropy", False) else without_reducing(self.accelerator):
            return self._trl_loss(model, inputs)

    def compute_fast(self, path: FastPath, model: torch.nn.Module, sequences: MicroBatch) -> MicroBatchOutput:
        inputs = self._select_rows(path, sequences)
        log_probs, router_loss = self._fast_log_probs(path, model, sequences)
        log_probs = log_probs.to(self.args.device)
        output = FusedCausalLMOutput(log_probs=log_probs, entropy=torch.zeros_like(log_probs), aux_loss=router_loss)
        with without_metrics(self.accelerator):
            return self._trl_loss(lambda **_: output, inputs)

    def self_check_batch(self, sequences: list[Encoded]) -> MicroBatch:
        self._rollouts = _numbered([sequence._replace(prompt_length=sequence.spans[0][0]) for sequence in sequences])
        inputs = self._padded(self._rollouts)
        advantages = torch.tensor(_MADE_UP_ADVANTAGES, device=self.args.device)
        self._loss_inputs = inputs | {"advantages": advantages, "num_items_in_batch": inputs["completion_mask"].sum()}
        return self._rollouts

    def _trl_loss(self, model: Callable[..., Any], inputs: Batch) -> MicroBatchOutput:
        mean_loss = self.compute_loss(model, inputs)
        return MicroBatchOutput(mean_loss * len(inputs["advantages"]), mean_loss.new_zeros(()))

    def _select_rows(self, path: FastPath | None, rollouts: MicroBatch) -> Batch:
        """The inputs of TRL's loss for a micro-batch, without the padding that only other rows need."""
        rows = _rows_of(rollouts)
        inputs = {name: _select(tensor, rows) if tensor.ndim else tensor for name, tensor in self._loss_inputs.items()}
        prompt_length = max(rollout.prompt_length for rollout in rollouts)
        completion_length = max(rollout.trained_tokens for rollout in rollouts)
        for name in ("prompt_ids", "prompt_mask"):
            inputs[name] = inputs[name][:, -prompt_length:]
        for name in inputs.keys() & _PER_TOKEN_INPUTS:
            inputs[name] = inputs[name][:, :completion_length]
        if "num_items_in_batch" in inputs:  # With its share of the step's tokens, TRL's loss is a mean over the rows.
            inputs["num_items_in_batch"] = inputs["num_items_in_batch"] * len(rows) / len(self._rollouts)
        if not self._completions:  # In the self-check each path does its own scoring, which is thus compared too.
            inputs |= self.scores_for_loss(partial(self._score, path, rollouts))
        return inputs

    def _padded(self, rollouts: MicroBatch) -> Batch:
        """As TRL lays them out: prompts padded on the left, and completions on the right."""
        prompts = [rollout.input_ids[: rollout.prompt_length] for rollout in rollouts]
        batch = {}
        for name, rows, side in (("prompt", prompts, "left"), ("completion", map(completion_of, rollouts), "right")):
            ids = [*map(torch.tensor, rows)]
            batch[f"{name}_ids"] = pad(ids, self.context.encoder.end_token_id, side)
            batch[f"{name}_mask"] = pad([*map(torch.ones_like, ids)], 0, side)
        return self.to_device(batch)

    # Rewards and metrics

    def metrics_from_sums(self, num_items: float, sums: list[float]) -> dict[str, float]:
        return self._step_metrics

    def _sum_up_step(self, trained: list[Encoded]) -> int:
        """Take the step's metrics over all ranks' rollouts. Returns the tokens of those that are not `trained`."""
        rollouts = self._rollouts
        rewards = [reward for reward in self._rewards if reward is not None]
        counts = [
            len(rollouts),
            len(rewards),
            sum(map(self._is_tied, range(len(rollouts)))),
            sum(rollout.trained_tokens for rollout in rollouts),
            sum(rollout.length for rollout in rollouts) - sum(rollout.length for rollout in trained),
        ]
        sums = self.accelerator.reduce(torch.tensor([*counts, float(sum(rewards))], device=self.args.device))
        num_rollouts, num_scored, num_tied, completion_tokens, skipped_tokens, reward = sums.tolist()
        self._step_metrics = {"completion_length": completion_tokens / num_rollouts, "tied": num_tied / num_rollouts}
        if num_scored:
            self._step_metrics["reward"] = reward / num_scored
        return int(skipped_tokens)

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

    @property
    def needs_only_advantages(self) -> bool:
        """Here the KL penalty is a term of the loss. And `bnpo` divides by the tokens of each micro-batch."""
        return not self.beta and self.loss_type != "bnpo"

    def scores_for_loss(self, score: Scorer) -> Batch:
        return {"ref_per_token_logps": score(self.ref_model)} if self.beta else {}


class RlooTrainer(OnlineTrainer, RlooRolloutMixin, RLOOTrainer):
    config_class = RLOOConfig

    def scores_for_loss(self, score: Scorer) -> Batch:
        scores = {"old_logps": score(self.model).sum(1)}
        if self.beta:  # The KL penalty is a part of the reward.
            kl = scores["old_logps"] - score(self.ref_model).sum(1)
            scores["advantages"] = self._loss_inputs["advantages"] - self.beta * kl
        return scores


def _numbered(rollouts: list[Encoded]) -> list[Encoded]:
    return [rollout._replace(metadata={"row": row}) for row, rollout in enumerate(rollouts)]


def _rows_of(rollouts: MicroBatch) -> list[int]:
    return [rollout.metadata["row"] for rollout in rollouts if rollout.metadata]


def _select(tensor: torch.Tensor, rows: list[int]) -> torch.Tensor:
    """`tensor[rows]`, without waiting for the GPU."""
    return tensor.index_select(0, to_device(rows, tensor.device))


def _add_position_ids(model: torch.nn.Module, args: Any, kwargs: dict[str, Any]) -> None:
    """TRL pads prompts on the left and gives no positions, which would shift them for learned position embeddings."""
    if kwargs.get("fused_lm_head"):
        kwargs["position_ids"] = (kwargs["attention_mask"].cumsum(1) - 1).clamp(min=0)
