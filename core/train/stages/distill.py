"""On-policy distillation: we sample a step's completions, and TRL's trainer gives their divergence from the teacher."""

from collections.abc import Callable
from typing import Any

import torch
import trl
from peft import PeftModel
from trl.models import unwrap_model_for_generation

from core.config.job_options import Sampling
from core.config.options import Options
from core.data.tokens.encoded import Encoded
from core.inference.generation import in_prompt_order
from core.inference.local_generator import LocalGenerator
from core.inference.teacher import prompt_of, with_completion
from core.model.batches import completion_batch
from core.model.private.trl import DivergenceMixin
from core.train.micro_batches import MicroBatch, MicroBatchOutput
from core.train.parallel.data_parallel import Shard
from core.train.row_scores import RowScores
from core.train.trainer import BaseTrainer, TrainerContext
from core.train.validation import Validator

_SAMPLING_SETTINGS = ("max_new_tokens", "temperature", "top_p", "top_k", "min_p", "repetition_penalty", "eos_token_id")


class TeacherValidator(Validator):
    """Validates on the teacher's greedy answers. They are written once, so every checkpoint reads the same text."""

    trainer: "DistillationTrainer"

    def __init__(self, trainer: BaseTrainer) -> None:
        super().__init__(trainer)
        self._answers: dict[tuple[int, ...], list[int]] = {}  # by the prompt's tokens
        self._sources: dict[int, Encoded] = {}  # the current batch's sequences, by the `id` of their answered copies

    def shard_of(self, sequences: list[Encoded]) -> Shard:
        trainer = self.trainer
        own = trainer.data_parallel.shard(sequences).sequences
        prompts = [*map(prompt_of, own)]
        new = [prompt for prompt in prompts if tuple(prompt.input_ids) not in self._answers]
        for index, answer in trainer.teacher.answers(new, trainer.max_completion_length, len(new)):
            self._answers[tuple(new[index].input_ids)] = answer
        answered = [with_completion(prompt, self._answers[tuple(prompt.input_ids)]) for prompt in prompts]
        self._sources = dict(zip(map(id, answered), own, strict=True))
        return trainer.with_filler(answered, sequences[0])

    def add_row_scores(self, sequences: list[Encoded], scores: RowScores) -> None:
        super().add_row_scores([self._sources[id(sequence)] for sequence in sequences], scores)

    def metrics(self, totals: list[float]) -> dict[str, float]:
        num_tokens, loss, _ = totals
        return {"loss": loss / num_tokens}


class DistillationTrainer(BaseTrainer, DivergenceMixin, trl.DistillationTrainer):
    """Each step samples one completion for each prompt. The loss is a mean over the tokens of all of them."""

    config_class = trl.DistillationConfig
    validator_class = TeacherValidator

    def __init__(self, context: TrainerContext, **kwargs: Any) -> None:
        super().__init__(context, **kwargs)
        assert context.teacher
        self.teacher = context.teacher
        # Given it at the start, TRL would wrap it for training's precision and strategy.
        self.teacher_models = {None: self.teacher.model.to(self.args.device)}

    @staticmethod
    def config_arguments(options: Options, batch_size: int) -> dict[str, Any]:
        return {
            "beta": options.distill_beta,
            "max_completion_length": options.max_completion_length,
            "temperature": options.temperature,
        }

    def prepare_batch(self, sequences: list[Encoded]) -> Shard:
        prompts = [*map(prompt_of, self.data_parallel.shard(sequences).sequences)]
        return self.with_filler([*map(with_completion, prompts, self._sample(prompts))], sequences[0])

    def with_filler(self, answered: list[Encoded], example: Encoded) -> Shard:
        """A rank may have no prompt of its own, so the filler is made of any `example`."""
        return Shard(answered, filler=[with_completion(prompt_of(example), [self.context.encoder.end_token_id])])

    def num_items(self, sequences: list[Encoded]) -> int:
        return sum(sequence.trained_tokens for sequence in sequences)

    def compute_micro_batch(self, model: torch.nn.Module, sequences: MicroBatch) -> MicroBatchOutput:
        count = torch.tensor(float(len(sequences)), device=self.args.device)
        with torch.no_grad():
            theirs = self._hidden_states(self.teacher.model, [*map(self.teacher.reading, sequences)])
        if torch.is_grad_enabled():
            loss = self.summed_divergence(model, lambda student: self._hidden_states(student, sequences), theirs)
            return MicroBatchOutput(loss, count)
        lengths = [sequence.trained_tokens for sequence in sequences]
        rows = zip(self._hidden_states(self.model, sequences).split(lengths), theirs.split(lengths), strict=True)
        losses = torch.stack([self.summed_divergence(self.model, _given(ours), row) for ours, row in rows])
        return MicroBatchOutput(losses.sum(), count, row_scores={"loss": losses})

    def metrics_from_sums(self, num_items: float, sums: list[float]) -> dict[str, float]:
        [num_completions] = sums
        return {"completion_length": num_items / num_completions}

    def _sample(self, prompts: list[Encoded]) -> list[list[int]]:
        """They form one batch, so the tokens do not depend on how the step is split afterwards."""
        settings = self.generation_config.to_dict()
        overrides = {name: settings[name] for name in _SAMPLING_SETTINGS if settings[name] is not None}
        encoder = self.context.encoder
        if encoder.vision:
            overrides["suppress_tokens"] = [*encoder.vision.processor.image_token_ids]
        with unwrap_model_for_generation(
            self.model_wrapped, self.accelerator, gradient_checkpointing_kwargs=self.args.gradient_checkpointing_kwargs
        ) as model:
            generator = LocalGenerator(model, encoder, len(prompts), overrides=overrides)
            completions = in_prompt_order(generator.generate(prompts, Sampling(do_sample=True)))
        return [completion.token_ids for completion in completions]

    def _hidden_states(self, model: Any, sequences: list[Encoded]) -> torch.Tensor:
        """The states that predict the completions' tokens: (tokens, hidden), with the sequences end to end.

        TRL's own would pad on the left without positions, and would give the teacher the student's prompt.
        """
        base = model.get_base_model() if isinstance(model, PeftModel) else model
        batch = completion_batch(sequences, base, None, self.stock_path.pad_to_multiple_of)
        is_completion = batch.pop("completion_mask")[:, 1:].bool()
        with self.accelerator.autocast():
            states = base.base_model(**batch, use_cache=False).last_hidden_state
        return states[:, :-1][is_completion.to(states.device)]


def _given(states: torch.Tensor) -> Callable[[Any], torch.Tensor]:
    return lambda student: states
