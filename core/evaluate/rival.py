"""Ask the model that `against` names the subject's cases, with its own tokenizer, template and system prompt."""

import json
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from core.config.job_options import EvaluateOptions
from core.data.cache import encode_set
from core.data.examples import fill_placeholders
from core.data.held_out.stored import HeldOutSource, write_held_out
from core.data.prepare import Examples
from core.evaluate.cases import Case
from core.evaluate.evaluated_model import EvaluatedModel
from core.evaluate.evaluators import AnswerEvaluator, Evaluator
from core.evaluate.evaluators.base import Progress
from core.evaluate.metrics import Metric
from core.evaluate.rows import EvaluationRows
from core.evaluate.scoring import ModelResults
from core.inference.loading import ModelLoader
from core.launch.job import Job
from core.model.description import load_config
from core.model.lengths import evaluation_cutoff
from core.model.source import fetch_config_and_tokenizer
from core.problems import Problem, UserError
from core.runs.model_ref import ModelRef

_PER_TOKEN = ("token_accuracy", "margin")  # They cannot be compared between two tokenizers.
_PER_TEXT = ("loss", "perplexity")  # These can, once both sums are divided by the same count of tokens.


@dataclass(frozen=True)
class Rival:
    """`evaluator` has a case for each of the subject's, in the same order."""

    model_ref: ModelRef
    loader: ModelLoader
    evaluator: Evaluator
    subject: Evaluator
    unreadable: int  # how many of the subject's cases were dropped, since this model cannot read them

    @staticmethod
    def of(job: Job, model_ref: ModelRef, subject: Evaluator, options: EvaluateOptions, folder: Path) -> "Rival":
        """Drops from `subject` the cases that the rival cannot read. `folder` must last as long as the evaluation."""
        loader = ModelLoader(model_ref, warn=job.warn)
        encoder = loader.encoder()
        own = model_ref.options
        file = _write_rows(folder / "rows.jsonl", subject, model_ref)
        cutoff = evaluation_cutoff(own, load_config(fetch_config_and_tokenizer(own), own))
        progress = partial(job.phase, "tokenizing")
        examples = Examples([encode_set(HeldOutSource(file, own), encoder.for_evaluation(), own, cutoff, progress)])
        originals = examples.column("row").tolist()
        if not originals:
            raise UserError(Problem("against_reads_nothing", "against", other=model_ref.name))
        seen_turns = {at: subject.rows.seen_turns.get(index, set()) for at, index in enumerate(originals)}
        rows = EvaluationRows(
            examples,
            list(range(len(originals))),
            seen_turns={at: turns for at, turns in seen_turns.items() if turns},
            training_answers=subject.rows.training_answers,
        )
        if not own.stage_spec.generates:
            evaluator = own.stage_spec.evaluator(model_ref, options, encoder, rows)
        elif subject.model_ref.options.stage_spec.generates:  # The subject's rewards or preferences judge both.
            evaluator = type(subject)(subject.model_ref, options, encoder, rows)
        else:
            evaluator = AnswerEvaluator(model_ref, options, encoder, rows)

        pairs = _paired(subject.cases, evaluator.cases, originals)
        unreadable = len(subject.cases) - len(pairs)
        subject.cases = [ours for ours, _ in pairs]
        evaluator.cases = [theirs for _, theirs in pairs]
        return Rival(model_ref, loader, evaluator, subject, unreadable)

    def evaluate(self, model: EvaluatedModel, progress: Progress) -> ModelResults:
        """Its answers are scored as the subject's are, whatever labels or stage it was trained with."""
        results = self.evaluator.evaluate(model, progress)
        if "answer" not in results.columns:
            return results
        scored = self.subject.score_answers(results.columns["answer"])
        return ModelResults(results.metrics | scored.metrics, results.columns | scored.columns)

    def comparable(self, theirs: ModelResults, ours: ModelResults) -> ModelResults:
        """The rival's results without the metrics that mean something else for it than for the subject."""
        metrics = dict(theirs.metrics)
        evaluators = (self.evaluator, self.subject)
        stages = [model_ref.options.stage_spec for model_ref in (self.model_ref, self.subject.model_ref)]
        vocabularies = [evaluator.encoder.tokenizer.get_vocab() for evaluator in evaluators]
        both_write = all(stage.generates for stage in stages)
        if not both_write or vocabularies[0] != vocabularies[1]:
            metrics = {name: metric for name, metric in metrics.items() if name not in _PER_TOKEN}
        for name in _PER_TEXT:
            own = metrics.pop(name, None)
            if own and both_write and name in ours.metrics and own.case_indices == ours.metrics[name].case_indices:
                metrics[name] = _with_divisor_of(own, ours.metrics[name])
        return ModelResults(metrics, theirs.columns)


def _write_rows(file: Path, subject: Evaluator, rival: ModelRef) -> Path:
    """The subject's examples, each numbered by its index, and with the rival's system prompt for the subject's."""
    indices = sorted({case.example for case in subject.cases})
    write_held_out(file, subject.rows.examples, np.array(indices))
    own, theirs = (
        fill_placeholders(ref.options.default_system or "", ref.options) for ref in (subject.model_ref, rival)
    )
    lines = []
    for index, line in zip(indices, map(json.loads, file.read_bytes().splitlines()), strict=True):
        messages = line.get("messages")
        has_system = bool(messages) and messages[0]["role"] == "system"
        if messages and (not has_system or messages[0]["content"] == own):
            line["messages"] = [*([{"role": "system", "content": theirs}] if theirs else []), *messages[has_system:]]
        lines.append(json.dumps(line | {"row": index}) + "\n")
    file.write_text("".join(lines), encoding="utf-8")
    return file


def _paired(ours: list[Case], theirs: list[Case], originals: list[int]) -> list[tuple[Case, Case]]:
    """The cases of the same answer. Either side may have only a conversation's last, as a classifier has."""

    def by_answer(cases: list[Case], examples: list[int]) -> dict[tuple[int, int], Case]:
        last = dict(zip(examples, cases, strict=True))
        return {(at, -1 if last[at] is case else case.turn): case for at, case in zip(examples, cases, strict=True)}

    our_cases = by_answer(ours, [case.example for case in ours])
    their_cases = by_answer(theirs, [originals[case.example] for case in theirs])
    return [(case, their_cases[key]) for key, case in our_cases.items() if key in their_cases]


def _with_divisor_of(metric: Metric, other: Metric) -> Metric:
    return replace(metric, counts=np.stack([metric.counts[:, 0], other.counts[:, 1]], 1))
