"""What the evaluation job asks of a task, and what it gets back for each model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import count

import torch

from core.config.declaration import AUTO
from core.config.job_options import EvaluateOptions
from core.data.answer_format import AnswerFormat
from core.data.prepare import Examples
from core.data.tokens.encode import Encoder
from core.data.tokens.encoded import Encoded
from core.evaluate.cases import Case, build_turn_cases, max_new_tokens_for
from core.evaluate.evaluated_model import EvaluatedModel, OnRow, tokens_of
from core.evaluate.metrics import LEADING_METRICS, AnswerKind, answer_kind
from core.evaluate.rows import EvaluationRows
from core.evaluate.scoring import Columns, ModelResults, score_answers
from core.model.heads import Head, head_of
from core.runs.answer_format import answer_format_of
from core.runs.model_ref import ModelRef
from core.runs.output_cache import key_of

Progress = Callable[[float], None]  # is given the share of one model's work that is done

_SEQUENCES_PER_UPDATE = 64


def counting(progress: Progress, rows: int) -> OnRow:
    """A callback for each row that is done, which reports their share."""
    done = count(1)
    return lambda *_: progress(next(done) / rows)


def part_of(progress: Progress, start: float, end: float) -> Progress:
    return lambda share: progress(start + share * (end - start))


class Evaluator(ABC):
    """Runs one model after another on the same cases. A subclass needs only `evaluate`."""

    evaluates_base = True  # A run is compared with its base model.
    objective_metrics: tuple[str, ...] = ()  # what the stage trains for; they lead the summary

    def __init__(self, model_ref: ModelRef, options: EvaluateOptions, encoder: Encoder, rows: EvaluationRows) -> None:
        self.model_ref = model_ref
        self.encoder = encoder  # It encoded the cases. A base model's own may lack the tokens that the run added.
        self.rows = rows
        self.cases = self.build_cases(rows.examples, rows.indices)
        self.kind = self.find_kind()
        max_new_tokens = self.default_max_new_tokens() if options.max_new_tokens == AUTO else options.max_new_tokens
        self.asked_options = options
        self.options = options.model_copy(update={"max_new_tokens": max_new_tokens, "seed": options.seed or 0})

    @abstractmethod
    def evaluate(self, model: EvaluatedModel, progress: Progress) -> ModelResults:
        """Run the model on `self.cases`, and score what it gives."""

    def evaluate_run(self, model: EvaluatedModel, progress: Progress) -> ModelResults:
        """`evaluate` for the run's own weights, with what only they can tell, such as what Predict would give."""
        return self.evaluate(model, progress)

    def evaluate_base(self, model: EvaluatedModel, progress: Progress) -> ModelResults:
        """`evaluate` for the run's base, which may be spared what cannot change the verdict."""
        return self.evaluate(model, progress)

    @cached_property
    def answer_format(self) -> AnswerFormat | None:
        """The run's. For one that has not stored it, finding it reads the training data."""
        return answer_format_of(self.model_ref)

    def find_kind(self) -> AnswerKind:
        """A run that is held to labels is scored on labels, wherever the references are of them."""
        references = [case.reference for case in self.cases if case.reference is not None]
        own = self.answer_format
        if own and own.fits(references):
            return own.kind
        kind = answer_kind(references, self.rows.training_answers)
        are_facts = self.rows.examples.marks.has_fact[self.rows.indices].all()
        return "facts" if are_facts and kind in ("labels", "label_lists", "short", "long") else kind

    def build_cases(self, examples: Examples, indices: Iterable[int]) -> list[Case]:
        return build_turn_cases(examples, indices, self.encoder, self.rows.seen_turns)

    def score_answers(
        self, answers: Sequence[str | None], confidences: Sequence[float | None] | None = None
    ) -> ModelResults:
        """Score an answer for each case. Models and baselines are scored alike, through this."""
        return score_answers(self.cases, answers, self.kind, confidences, self.rows.training_answers)

    def default_max_new_tokens(self) -> int:
        return max_new_tokens_for(self.cases, self.encoder)

    def leading_metrics(self) -> list[str]:
        """The names of the metrics that a reader should see first, if there are such metrics."""
        return list(dict.fromkeys((*self.objective_metrics, *LEADING_METRICS[self.kind])))

    def case_columns(self) -> Columns:
        """The columns of the predictions file that are the same for every model."""
        columns: Columns = {
            name: [getattr(case, name) for case in self.cases] for name in ("file", "row", "prompt", "reference")
        }
        if any(case.turn for case in self.cases):
            columns["turn"] = [case.turn + 1 for case in self.cases]
        if any(case.rejected is not None for case in self.cases):
            columns["rejected"] = [case.rejected for case in self.cases]
        return columns


class HeadEvaluator(Evaluator):
    """For a stage with a `Head`. The base model has no such head, so the run is evaluated alone."""

    evaluates_base = False

    @property
    def head(self) -> Head:
        head = head_of(self.model_ref.options)
        assert head
        return head

    def logits(self, model: EvaluatedModel, sequences: Sequence[Encoded], progress: Progress) -> torch.Tensor:
        """The head's outputs, with the shape (sequences, outputs)."""

        def compute(missing: list[int]) -> Iterator[tuple[int, list[float]]]:
            for start in range(0, len(missing), _SEQUENCES_PER_UPDATE):
                indices = missing[start : start + _SEQUENCES_PER_UPDATE]
                logits = self.head.logits(model.loaded.model, [sequences[at] for at in indices], model.encoder.vision)
                yield from zip(indices, logits.tolist(), strict=True)
                progress((start + len(indices)) / len(missing))

        return torch.tensor(model.cache.outputs([key_of("logits", tokens_of(one)) for one in sequences], compute))
