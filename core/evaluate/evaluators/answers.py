"""Evaluate a model that writes text: its loss on the references, and its own answers against them."""

import sys
from dataclasses import replace

import numpy as np

from core.data.answer_format import AnswerFormat
from core.data.reasoning import strip_reasoning
from core.data.tokens.encoded import Encoded
from core.evaluate.evaluators.base import Evaluator, Progress
from core.evaluate.metrics import DIVISOR, LOSS, loss_metrics, mean
from core.evaluate.scoring import ModelResults, for_each_case, on_cases, score_answers
from core.evaluate.token_loss import AddedTokenSplitter, general_text_totals, token_totals
from core.inference.generation import Completion
from core.inference.loaded_model import LoadedModel, max_sequence_length
from core.inference.local_generator import LocalGenerator
from core.inference.predictor import Prediction, Predictor
from core.problems import Failure, Problem
from core.runs.answer_format import answer_format_of

_LOSS_SHARE = 1 / 3  # of a model's part of the progress bar; generation takes the rest
_PREDICT_SHARE = 1 / 2  # likewise, where the answers are first held to the run's format

Completions = dict[int, Completion]  # by the index of the case


class AnswerEvaluator(Evaluator):
    """A case of plain text has only a loss, and a case without a reference has only an answer."""

    def evaluate(self, loaded: LoadedModel, progress: Progress) -> ModelResults:
        return self.measure(loaded, progress, {})

    def evaluate_run(self, loaded: LoadedModel, progress: Progress) -> ModelResults:
        """Adds the answers that Predict gives. One that the constraint did not steer is the free answer as well."""
        answer_format = self._answer_format()
        if not answer_format:
            return self.evaluate(loaded, progress)
        predictions = self._predict(loaded, answer_format, lambda share: progress(share * _PREDICT_SHARE))
        limit = int(self.options.max_new_tokens)
        unsteered = {
            index: completion
            for index, prediction in predictions.items()
            if (completion := prediction.completion) and _is_free(completion, limit)
        }
        free = self.measure(loaded, lambda share: progress(_PREDICT_SHARE + share * (1 - _PREDICT_SHARE)), unsteered)

        answers = for_each_case({index: each.text for index, each in predictions.items()}, self.cases)
        confidences = for_each_case({index: each.confidence for index, each in predictions.items()}, self.cases)
        constrained = score_answers(
            self.cases, answers, self.kind, confidences, self.rows.training_answers, as_text=False
        )
        changed = sum(answers[index] != strip_reasoning(free.columns["answer"][index]) for index in predictions)
        columns = free.columns | {"prediction": answers, "confidence": confidences}
        return replace(free, columns=columns, constrained=constrained, changed_by_constraint=changed)

    def measure(self, loaded: LoadedModel, progress: Progress, answered: Completions) -> ModelResults:
        """`evaluate`, given the completions that need not be generated again."""
        totals = self.token_totals(loaded, [case.sequences for case in self.cases], progress)
        return self.score(loaded, totals, self.generate(loaded, progress, answered))

    def _answer_format(self) -> AnswerFormat | None:
        """The run's, if these references can be right in it and the answers are decoded as Predict decodes."""
        options = self.options
        is_greedy = not (options.temperature or options.do_sample is True) and options.num_beams == 1
        has_exact_answers = self.kind in ("labels", "label_lists", "json", "short")
        is_as_predict = is_greedy and options.repetition_penalty == 1
        return answer_format_of(self.model_ref) if is_as_predict and has_exact_answers else None

    def _predict(self, loaded: LoadedModel, answer_format: AnswerFormat, progress: Progress) -> dict[int, Prediction]:
        indices = [index for index, case in enumerate(self.cases) if case.encoded_prompt.input_ids]
        predictor = Predictor(loaded, answer_format, self.options.per_device_eval_batch_size)
        predictions = {}
        for prediction in predictor.predict([self.cases[index].encoded_prompt for index in indices]):
            predictions[indices[prediction.index]] = prediction
            progress(len(predictions) / len(indices))
        return predictions

    def token_totals(self, loaded: LoadedModel, groups: list[list[Encoded]], progress: Progress) -> np.ndarray:
        """The model's `token_totals` for each group of sequences, as the model's own tokenizer would have them."""
        limit = max_sequence_length(loaded.model) or sys.maxsize
        splitter = AddedTokenSplitter(self.encoder, loaded.encoder)
        readable = [[splitter.sequence(sequence).truncate(limit) for sequence in group] for group in groups]
        totals = token_totals(loaded, readable, lambda share: progress(share * _LOSS_SHARE))
        # A base splits up added tokens. Its loss is for the same text, so it is divided by the same count.
        totals[:, DIVISOR] = [sum(sequence.trained_tokens for sequence in group) for group in groups]
        return totals

    def generate(self, loaded: LoadedModel, progress: Progress, answered: Completions) -> Completions:
        """A completion for each case that has a prompt, by the case's index and in that order."""
        limit = max_sequence_length(loaded.model) or sys.maxsize
        splitter = AddedTokenSplitter(self.encoder, loaded.encoder)
        indices = [index for index, case in enumerate(self.cases) if case.encoded_prompt.input_ids]
        pending = [index for index in indices if index not in answered]
        prompts = []
        for index in pending:
            prompt = self.cases[index].encoded_prompt
            prompts.append(prompt._replace(input_ids=splitter.ids(prompt.input_ids)[1 - limit :]))
        generator = LocalGenerator(loaded.model, loaded.encoder, self.options.per_device_eval_batch_size)
        completions = dict(answered)
        for done, completion in enumerate(generator.generate(prompts, self.options), 1):
            completions[pending[completion.index]] = completion
            progress(_LOSS_SHARE + (1 - _LOSS_SHARE) * done / len(prompts))
        return {index: completions[index] for index in indices}

    def score(self, loaded: LoadedModel, totals: np.ndarray, completions: Completions) -> ModelResults:
        """The results, from each case's token totals and completion."""
        with_loss = [index for index, case in enumerate(self.cases) if case.sequences]
        if not np.isfinite(totals[with_loss]).all():
            raise Failure(Problem("loss_not_finite"))
        results = self.score_answers(for_each_case({i: each.text for i, each in completions.items()}, self.cases))
        ended = {index: completion.ended for index, completion in completions.items()}
        losses = {index: float(totals[index, LOSS] / totals[index, DIVISOR]) for index in with_loss}

        metrics = on_cases(loss_metrics(totals[with_loss]), with_loss) if with_loss else {}
        metrics |= results.metrics
        if completions:
            metrics["ended"] = mean(list(ended.values())).on_cases(ended)
        columns = {"ended": for_each_case(ended, self.cases), "loss": for_each_case(losses, self.cases)}
        general_loss = loss_metrics(general_text_totals(loaded))["loss"]
        return replace(results, metrics=metrics, columns=results.columns | columns, general_loss=general_loss)


def _is_free(completion: Completion, max_new_tokens: int) -> bool:
    """Whether generation without a constraint, and with this limit, would give the same."""
    return completion.ended and not completion.was_steered and len(completion.token_ids) <= max_new_tokens
