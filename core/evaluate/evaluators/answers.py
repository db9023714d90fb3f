"""Evaluate a model that writes text: its loss on the references, and its own answers against them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from core.config.declaration import AUTO
from core.data.answer_format import AnswerFormat
from core.data.reasoning import strip_reasoning
from core.data.tokens.encoded import Encoded
from core.evaluate import rambling
from core.evaluate.cases import Case
from core.evaluate.evaluated_model import EvaluatedModel, OnRow
from core.evaluate.evaluators.base import Evaluator, Progress, part_of
from core.evaluate.metrics import DIVISOR, LOSS, loss_metrics, mean
from core.evaluate.scoring import ModelResults, for_each_case, on_cases, score_answers
from core.evaluate.token_loss import AddedTokenSplitter, TokenTotals, general_text_totals
from core.inference.generation import Completion
from core.problems import Failure, Problem

Completions = dict[int, Completion]  # by the index of the case


class ModelWork:
    """One model's answers to the cases, and its losses. A case's loss follows its answer, and reuses its prompt."""

    def __init__(self, evaluator: "AnswerEvaluator", model: EvaluatedModel, progress: Progress) -> None:
        self.asked = [index for index, case in enumerate(evaluator.cases) if case.encoded_prompt.input_ids]
        self._evaluator = evaluator
        self.model = model
        self.remaining_progress = part_of(progress, evaluator.work_share, 1)
        self._progress = part_of(progress, 0, evaluator.work_share)
        self._answered: set[int] = set()
        self._splitter = AddedTokenSplitter(evaluator.encoder, model.encoder)
        self._groups = [group for case in evaluator.cases for group in evaluator.sides_of(case)]
        self._sides = len(self._groups) // len(evaluator.cases)
        limit = model.limits.max_length
        readable = [[self._splitter.sequence(sequence).truncate(limit) for sequence in group] for group in self._groups]
        self._totals = TokenTotals(model, readable)

    def generate(self, indices: Iterable[int], rules: Mapping[int, rambling.Hopeless | None] = {}) -> Completions:
        indices = list(indices)
        prompts = [self._evaluator.cases[index].encoded_prompt for index in indices]
        kept = 1 - self.model.limits.max_length
        prompts = [prompt._replace(input_ids=self._splitter.ids(prompt.input_ids)[kept:]) for prompt in prompts]
        hopeless = [*map(rules.get, indices)]
        completions = self.model.generate(prompts, self._evaluator.options, self.on_row(indices, prompts), hopeless)
        return dict(zip(indices, completions, strict=True))

    def on_row(self, indices: list[int], prompts: list[Encoded]) -> OnRow:
        """The callback of a call that answers these cases, by these prompts."""

        def answered(at: int, completion: Completion | None) -> None:
            first_group = indices[at] * self._sides
            groups = range(first_group, first_group + self._sides)
            self._totals.prompt_answered(groups, prompts[at].input_ids, completion)
            self._answered.add(indices[at])
            self._progress(len(self._answered) / len(self._evaluator.cases))

        return answered

    @cached_property
    def totals(self) -> np.ndarray:
        """The token totals, with the shape (cases, sides, columns)."""
        done = len(self._answered) / len(self._evaluator.cases)
        totals = self._totals.result(part_of(self._progress, done, 1))
        # A base splits up added tokens. Its loss is for the same text, so it is divided by the same count.
        totals[:, DIVISOR] = [sum(sequence.trained_tokens for sequence in group) for group in self._groups]
        return totals.reshape(len(self._evaluator.cases), self._sides, -1)


class AnswerEvaluator(Evaluator):
    """A case of plain text has only a loss, and a case without a reference has only an answer."""

    work_share = 1.0  # of a model's part of the progress bar, that its answers and losses take
    reads_whole_answers = False  # A metric of the stage's own does.

    def evaluate(self, model: EvaluatedModel, progress: Progress) -> ModelResults:
        work = ModelWork(self, model, progress)
        completions = work.generate(work.asked)
        return self.score(work, completions)

    def evaluate_base(self, model: EvaluatedModel, progress: Progress) -> ModelResults:
        """If its first answers ramble, each further one is stopped once it cannot be right."""
        if not self._may_stop_answers(model):
            return self.evaluate(model, progress)
        work = ModelWork(self, model, progress)
        completions = work.generate(work.asked[: rambling.WHOLE_ROWS])
        rambles = rambling.rambles([(self.cases[index], one) for index, one in completions.items()])
        rules = rambling.stopping_rules(self.kind, self.cases, model.encoder) if rambles else []
        completions |= work.generate(work.asked[rambling.WHOLE_ROWS :], dict(enumerate(rules)))
        return self.score(work, completions)

    def evaluate_run(self, model: EvaluatedModel, progress: Progress) -> ModelResults:
        """Adds the answers that Predict gives. One that the constraint did not steer is the free answer as well."""
        answer_format = self._fitting_format()
        if not answer_format:
            return self.evaluate(model, progress)
        work = ModelWork(self, model, progress)
        prompts = [self.cases[index].encoded_prompt for index in work.asked]
        predicted = model.predict(prompts, work.on_row(work.asked, prompts), answer_format)
        predictions = dict(zip(work.asked, predicted, strict=True))
        limit = int(self.options.max_new_tokens)
        completions = {
            index: completion
            for index, prediction in predictions.items()
            if (completion := prediction.completion) and _is_free(completion, limit)
        }
        completions |= work.generate(index for index in work.asked if index not in completions)
        free = self.score(work, dict(sorted(completions.items())))

        answers = for_each_case({index: each.text for index, each in predictions.items()}, self.cases)
        confidences = for_each_case({index: each.confidence for index, each in predictions.items()}, self.cases)
        constrained = score_answers(
            self.cases, answers, self.kind, confidences, self.rows.training_answers, as_text=False
        )
        changed = sum(answers[index] != strip_reasoning(free.columns["answer"][index]) for index in predictions)
        columns = free.columns | {"prediction": answers, "confidence": confidences}
        return replace(free, columns=columns, constrained=constrained, changed_by_constraint=changed)

    def sides_of(self, case: Case) -> tuple[list[Encoded], ...]:
        """The groups of a case's sequences that each have a loss. The first is that of its reference."""
        return (case.sequences,)

    def score(self, work: ModelWork, completions: Completions) -> ModelResults:
        """The results, from the work's losses and each case's completion."""
        totals = work.totals[:, 0]
        with_loss = [index for index, case in enumerate(self.cases) if case.sequences]
        if not np.isfinite(totals[with_loss]).all():
            raise Failure(Problem("loss_not_finite"))
        results = self.score_answers(for_each_case({i: each.text for i, each in completions.items()}, self.cases))
        stopped = {index: completion.finish_reason == "stop" for index, completion in completions.items()}
        ended = {index: completion.ended for index, completion in completions.items() if not stopped[index]}
        losses = {index: float(totals[index, LOSS] / totals[index, DIVISOR]) for index in with_loss}

        metrics = on_cases(loss_metrics(totals[with_loss]), with_loss) if with_loss else {}
        metrics |= results.metrics
        if ended:
            metrics["ended"] = mean(list(ended.values())).on_cases(ended)
        columns = {"ended": for_each_case(ended, self.cases), "loss": for_each_case(losses, self.cases)}
        if any(stopped.values()):
            metrics = {name: metric for name, metric in metrics.items() if name not in rambling.NEED_WHOLE_ANSWERS}
            columns["stopped"] = for_each_case(stopped, self.cases)
        general_loss = loss_metrics(general_text_totals(work.model))["loss"]
        return replace(results, metrics=metrics, columns=results.columns | columns, general_loss=general_loss)

    @property
    def _is_greedy(self) -> bool:
        options = self.options
        return not (options.temperature or options.do_sample is True) and options.num_beams == 1

    def _may_stop_answers(self, model: EvaluatedModel) -> bool:
        """Not if they are read whole: by a judge, a reward, or a user who set their length or gets no score."""
        asked = self.asked_options
        are_read = asked.judge_model or self.reads_whole_answers or asked.max_new_tokens != AUTO or self.rows.all_seen
        return self._is_greedy and not are_read and rambling.may_be_stopped(self.kind, self.cases, model.encoder)

    def _fitting_format(self) -> AnswerFormat | None:
        """The run's, if these references can be right in it and the answers are decoded as Predict decodes."""
        has_exact_answers = self.kind in ("labels", "label_lists", "json", "short")
        is_as_predict = self._is_greedy and self.options.repetition_penalty == 1
        return self.answer_format if is_as_predict and has_exact_answers else None


def _is_free(completion: Completion, max_new_tokens: int) -> bool:
    """Whether generation without a constraint, and with this limit, would give the same."""
    return completion.ended and not completion.was_steered and len(completion.token_ids) <= max_new_tokens
