"""Evaluate a model that writes text: its loss on the references, and its own answers against them."""

import sys
from dataclasses import replace

import numpy as np

from core.data.tokens.encoded import Encoded
from core.evaluate.evaluators.base import Evaluator, Progress
from core.evaluate.metrics import DIVISOR, LOSS, loss_metrics, mean
from core.evaluate.scoring import ModelResults, for_each_case, on_cases
from core.evaluate.token_loss import AddedTokenSplitter, general_text_totals, token_totals
from core.inference.generation import Completion
from core.inference.loaded_model import LoadedModel, max_sequence_length
from core.inference.transformers_generator import TransformersGenerator
from core.problems import Failure, Problem

_LOSS_SHARE = 1 / 3  # of a model's part of the progress bar; generation takes the rest


class AnswerEvaluator(Evaluator):
    """A case of plain text has only a loss, and a case without a reference has only an answer."""

    def evaluate(self, loaded: LoadedModel, progress: Progress) -> ModelResults:
        totals = self.token_totals(loaded, [case.sequences for case in self.cases], progress)
        return self.score(loaded, totals, self.generate(loaded, progress))

    def token_totals(self, loaded: LoadedModel, groups: list[list[Encoded]], progress: Progress) -> np.ndarray:
        """The model's `token_totals` for each group of sequences, as the model's own tokenizer would have them."""
        limit = max_sequence_length(loaded.model) or sys.maxsize
        splitter = AddedTokenSplitter(self.encoder, loaded.encoder)
        readable = [[splitter.sequence(sequence).truncate(limit) for sequence in group] for group in groups]
        totals = token_totals(loaded, readable, lambda share: progress(share * _LOSS_SHARE))
        # A base splits up added tokens. Its loss is for the same text, so it is divided by the same count.
        totals[:, DIVISOR] = [sum(sequence.trained_tokens for sequence in group) for group in groups]
        return totals

    def generate(self, loaded: LoadedModel, progress: Progress) -> dict[int, Completion]:
        """A completion for each case that has a prompt, by the case's index and in that order."""
        limit = max_sequence_length(loaded.model) or sys.maxsize
        splitter = AddedTokenSplitter(self.encoder, loaded.encoder)
        indices = [index for index, case in enumerate(self.cases) if case.encoded_prompt.input_ids]
        prompts = []
        for index in indices:
            prompt = self.cases[index].encoded_prompt
            prompts.append(prompt._replace(input_ids=splitter.ids(prompt.input_ids)[1 - limit :]))
        generator = TransformersGenerator(loaded.model, loaded.encoder, self.options.per_device_eval_batch_size)
        completions = {}
        for completion in generator.generate(prompts, self.options):
            completions[indices[completion.index]] = completion
            progress(_LOSS_SHARE + (1 - _LOSS_SHARE) * len(completions) / len(prompts))
        return {index: completions[index] for index in indices}

    def score(self, loaded: LoadedModel, totals: np.ndarray, completions: dict[int, Completion]) -> ModelResults:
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
