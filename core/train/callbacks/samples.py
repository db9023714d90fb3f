"""Generate completions at each validation."""

from contextlib import closing

from core.config.job_options import Sampling
from core.config.options import Options
from core.data.tokens.encode import Encoder
from core.evaluate.cases import Case, max_new_tokens_for
from core.evaluate.metrics import AnswerKind, answer_kind, answer_metrics, mean
from core.inference.generation import Completion, in_prompt_order
from core.inference.local_generator import LocalGenerator
from core.launch.job import Job
from core.runs import log
from core.train.sampling import generating
from core.train.trainer import BaseTrainer
from core.train.validation import ValidationInterrupted

_MAX_SAMPLE_TOKENS = 48
_ROWS_BETWEEN_STOPS = 32
_KINDS: dict[str, AnswerKind] = {
    "eval_exact_match": "short",
    "eval_micro_f1": "label_lists",
    "eval_field_f1": "json",
    "eval_call_f1": "tools",
}


class ValidationGenerator:
    """Generates for a few samples to show; or, with `predict_with_generate`, for every row, and scores the result."""

    def __init__(self, job: Job, options: Options, cases: list[Case], encoder: Encoder, measure: str = "") -> None:
        """`measure` is one that must be logged, though a few rows may look like answers of another kind."""
        self._kind = _KINDS.get(measure)
        self._job = job
        self._encoder = encoder
        self._scores_all_rows = options.effective("predict_with_generate")
        self._can_interrupt = options.processes == 1  # Several ranks could not agree on when to.
        with_prompt = [case for case in cases if case.encoded_prompt.input_ids]
        self._samples = sorted(with_prompt, key=lambda case: case.encoded_prompt.length)[: options.eval_samples]
        self._cases = with_prompt if self._scores_all_rows else self._samples
        max_new_tokens = max_new_tokens_for(self._cases, encoder)
        if not self._scores_all_rows:
            max_new_tokens = min(max_new_tokens, _MAX_SAMPLE_TOKENS)
        self._sampling = Sampling(max_new_tokens=max_new_tokens)

    def __call__(self, trainer: BaseTrainer) -> dict[str, float]:
        """Generate, write the samples to the run folder, and return the metrics to log."""
        if not self._cases:
            return {}
        completions = self._generate(trainer)
        if self._job.is_main:
            self._write_samples(trainer.state.global_step, completions)
        return self._score(completions) if self._scores_all_rows else {}

    def _generate(self, trainer: BaseTrainer) -> list[Completion]:
        """A completion for each case, in their order. An abort lets a few samples finish, but not many rows."""
        prompts = [case.encoded_prompt for case in self._cases]
        completions = []
        with (
            generating(trainer),
            closing(LocalGenerator(trainer.model, self._encoder).generate(prompts, self._sampling)) as pending,
        ):
            for completion in pending:
                completions.append(completion)
                may_stop = len(completions) % _ROWS_BETWEEN_STOPS == 0 and len(completions) < len(self._cases)
                if may_stop and self._can_interrupt and self._job.stop_requested:
                    raise ValidationInterrupted
        return in_prompt_order(completions)

    def _write_samples(self, step: int, completions: list[Completion]) -> None:
        samples = [
            {"prompt": case.prompt, "reference": case.reference, "answer": completion.text, "ended": completion.ended}
            for case, completion in zip(self._cases, completions, strict=True)
            if any(case is sample for sample in self._samples)
        ]
        with self._job.run.samples.open("ab") as file:
            file.write(log.encode({"current_steps": step, "samples": samples}))

    def _score(self, completions: list[Completion]) -> dict[str, float]:
        references = [case.reference or "" for case in self._cases]
        kind = self._kind or answer_kind(references)
        metrics = answer_metrics([completion.text for completion in completions], references, kind)
        if kind == "label_lists":  # as for a classifier, and so that a sweep can rank any labels by it
            metrics["accuracy"] = metrics["exact_set"]
        metrics["ended"] = mean([completion.ended for completion in completions])
        return {f"eval_{name}": metric.value for name, metric in metrics.items()}
