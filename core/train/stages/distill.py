"""On-policy distillation: the student samples a step's completions, and learns from its divergence from the teacher."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import torch
import trl
from peft import PeftModel
from trl.kernels.chunked_divergence import ChunkedDivergenceFunction

from core.config.options import Options
from core.data.tokens.encoded import Encoded
from core.inference.teacher import prompt_of, with_completion
from core.locale import phrase
from core.model.batches import completion_batch
from core.model.private.trl import DivergenceMixin
from core.problems import cause_phrase
from core.train.fast.divergence import Logits, linear_divergence
from core.train.fast.flat import flatten
from core.train.fast.path import FastPath
from core.train.fast.selfcheck import check_frozen
from core.train.micro_batches import MicroBatch, MicroBatchOutput
from core.train.parallel.data_parallel import Shard
from core.train.row_scores import RowScores
from core.train.sampling import check_generation_kwargs, sample_completions
from core.train.trainer import BaseTrainer, TrainerContext
from core.train.validation import Validator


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
        check_generation_kwargs(self.generation_kwargs)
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
        completions = [completion.token_ids for completion in sample_completions(self, prompts)]
        return self.with_filler([*map(with_completion, prompts, completions)], sequences[0])

    def with_filler(self, answered: list[Encoded], example: Encoded) -> Shard:
        """A rank may have no prompt of its own, so the filler is made of any `example`."""
        return Shard(answered, filler=[with_completion(prompt_of(example), [self.context.encoder.end_token_id])])

    def num_items(self, sequences: list[Encoded]) -> int:
        return sum(sequence.trained_tokens for sequence in sequences)

    def compute_micro_batch(self, model: torch.nn.Module, sequences: MicroBatch) -> MicroBatchOutput:
        with torch.no_grad():
            theirs = self._hidden_states(self.teacher.model, [*map(self.teacher.reading, sequences)])
        count = torch.tensor(float(len(sequences)), device=self.args.device)
        if torch.is_grad_enabled():
            loss = self.summed_divergence(model, lambda student: self._hidden_states(student, sequences), theirs)
            return MicroBatchOutput(loss, count)
        lengths = [sequence.trained_tokens for sequence in sequences]
        rows = zip(self._hidden_states(self.model, sequences).split(lengths), theirs.split(lengths), strict=True)
        losses = torch.stack([self.summed_divergence(self.model, _given(ours), row) for ours, row in rows])
        return MicroBatchOutput(losses.sum(), count, row_scores={"loss": losses})

    def compute_fast(self, path: FastPath, model: torch.nn.Module, sequences: MicroBatch) -> MicroBatchOutput:
        teacher_path = self._teacher_path
        with self.accelerator.autocast():
            with torch.no_grad(), teacher_path.enabled():
                theirs = teacher_path.hidden_states(self.teacher.model, [*map(self.teacher.reading, sequences)])
            kernel = linear_divergence if takes_own_divergence(theirs.device) else _trl_divergence

            def divergence(ours: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
                student = self._logits(path, ours[: len(theirs)])
                return kernel(student, self._logits(teacher_path, theirs), self.beta)

            (loss, by_token), _ = path.apply_head(model, flatten(sequences, theirs.device), divergence)
        by_row = by_token.split([sequence.trained_tokens for sequence in sequences])
        row_scores = None if torch.is_grad_enabled() else {"loss": torch.stack([row.sum() for row in by_row])}
        return MicroBatchOutput(loss, loss.new_full((), len(sequences)), row_scores=row_scores)

    def self_check_batch(self, sequences: list[Encoded]) -> MicroBatch:
        metadata = {"messages": [{"role": "user", "content": "Hello"}], "tools": None}  # for the teacher's template
        return [sequence._replace(prompt_length=sequence.spans[0][0], metadata=metadata) for sequence in sequences]

    def metrics_from_sums(self, num_items: float, sums: list[float]) -> dict[str, float]:
        [num_completions] = sums
        return {"completion_length": num_items / num_completions}

    @cached_property
    def _teacher_path(self) -> FastPath:
        """It raises unless the teacher passes the self-check too, which keeps the run on the stock path."""
        path = FastPath(self.teacher.model)
        if problem := check_frozen(path, self.teacher.model):
            raise NotImplementedError(phrase("values.teacher_not_fast", reason=cause_phrase(problem)))
        return path

    def _logits(self, path: FastPath, states: torch.Tensor) -> Logits:
        head = path.base.get_output_embeddings()
        return Logits(states, head.weight, head.bias, path.logit_transform.at_temperature(self.temperature))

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


def takes_own_divergence(device: torch.device) -> bool:
    """On a GPU TRL's kernel is fused, so that its further matrix products cost less than our passes through memory."""
    return device.type == "cpu"


def _trl_divergence(student: Logits, teacher: Logits, beta: float) -> tuple[torch.Tensor, torch.Tensor]:
    """`linear_divergence`, by TRL's kernel. Its trainer would select tokens by a mask, which waits for the GPU."""
    tensors = [tensor for model in (student, teacher) for tensor in (model.hidden, model.weight, model.bias)]
    transforms = [value for model in (student, teacher) for value in (model.transform.scale, model.transform.cap)]
    temperature = 1.0  # The transforms include it.
    by_token, _ = ChunkedDivergenceFunction.apply(*tensors, beta, temperature, *transforms)
    return by_token.sum(), by_token.detach()


def _given(states: torch.Tensor) -> Callable[[Any], torch.Tensor]:
    return lambda student: states
