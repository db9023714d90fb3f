"""The judge's part of the evaluation job: a check before any answer is generated, and the judging after all else."""

from dataclasses import asdict
from pathlib import Path

from core.data.examples import Conversation
from core.evaluate.cases import Case
from core.evaluate.evaluators import Evaluator
from core.evaluate.judge.asking import ask_judge
from core.evaluate.judge.sources import Sources, read_sources
from core.evaluate.judge.tally import JudgedCase, Rows, Summary, with_findings
from core.inference.chat_model import ChatModel, Usage
from core.inference.chat_model_ref import ChatModelRef
from core.inference.loading import ModelLoader
from core.inference.pairwise import DEFAULT_RUBRIC, Judgement, Pair, Verdict, judge_pairs
from core.launch.job import Job
from core.model.source import fetch_config_and_tokenizer, fetch_weights
from core.problems import Problem, UserError
from core.runs.model_ref import ModelRef

_EXACT_KINDS = ("labels", "label_lists", "json", "tools")
_TRIAL = Pair("What is 2 + 2?", "4", "5")
_HIDDEN_IMAGES = "[This prompt also has images, which you cannot see. Go by the reference answer.]"


class Judge:
    """`other` is the model that `against` names."""

    def __init__(self, job: Job, evaluator: Evaluator, other: ModelRef | None) -> None:
        self._job = job
        self._evaluator = evaluator
        self._other = other
        self._ref = ChatModelRef.of(evaluator.options, "judge")
        self._rubric = (evaluator.options.judge_rubric or "").strip() or DEFAULT_RUBRIC
        self._model: ChatModel | None = None

    def check(self) -> None:
        """Raise now what would end the judging later: an endpoint's refusal, or a model that cannot be fetched."""
        if not any(case.encoded_prompt.input_ids for case in self._evaluator.cases):
            raise UserError(Problem("judge_needs_answers", "judge_model"))
        if self._has_exact_measure:
            self._job.warn(Problem("judge_does_not_decide", "judge_model"))
        self._job.phase("checking_judge")
        if self._ref.url:
            list(judge_pairs(self._open(), [_TRIAL], self._rubric))
        else:
            model_ref = self._ref.model_ref()
            fetch_weights(fetch_config_and_tokenizer(model_ref.options))
            ModelLoader(model_ref).encoder()

    def unfinished(self) -> Summary:
        """The summary's `judge` until the judging has ended. It stays if the worker is killed."""
        about = {"name": self._ref.name, "rubric": self._rubric, "has_exact_measure": self._has_exact_measure}
        return about | {"status": "unfinished", "decides": False}

    def judge(self, summary: Summary, rows: Rows, reuses_answers: bool) -> tuple[Summary, Rows]:
        """The summary and the rows, with the judge's findings. The contestants must have been freed."""
        evaluator = self._evaluator
        sources = read_sources(evaluator.model_ref, evaluator.options, evaluator.cases)
        cases = self._cases(summary["models"], rows, sources)
        findings = ask_judge(self._job, self._open, cases, self._rubric)
        summary, rows = with_findings(summary, rows, findings, may_decide=not self._has_exact_measure)
        usage = self._model.usage if self._model else Usage()
        more = {
            "passages": sum(bool(case.pair.passage) and case.judgement.has_reply for case in findings.cases),
            "also_is": self._other_roles(sources),
            "tokens": asdict(usage) | {"total": usage.total},
            "reused_answers": reuses_answers,
        }
        return summary | {"judge": self.unfinished() | summary["judge"] | more}, rows

    def _open(self) -> ChatModel:
        options = self._evaluator.options
        self._model = self._model or self._ref.open(
            options, options.max_judge_tokens, on_pause=lambda: self._job.phase("endpoint_pause")
        )
        return self._model

    @property
    def _has_exact_measure(self) -> bool:
        """A reward on short references checks them, as of a sum's result."""
        evaluator = self._evaluator
        has_references = any(case.reference is not None for case in evaluator.cases)
        is_checked_by_reward = evaluator.kind == "short" and "reward" in evaluator.objective_metrics
        return has_references and (evaluator.kind in _EXACT_KINDS or is_checked_by_reward)

    def _cases(self, models: list[str], rows: Rows, sources: Sources) -> list[JudgedCase]:
        rival, subject = models
        cases = []
        for index, (case, row) in enumerate(zip(self._evaluator.cases, rows, strict=True)):
            ours, theirs = row.get(f"{subject}_answer"), row.get(f"{rival}_answer")
            if ours is None or theirs is None:  # Plain text has no prompt to answer.
                continue
            has_images = bool(case.encoded_prompt.images)
            prompt = f"{case.prompt}\n\n{_HIDDEN_IMAGES}" if has_images else case.prompt
            pair = Pair(prompt, ours, theirs, case.reference, sources.passages.get(index), self._default_system(case))
            is_blind = has_images and case.reference is None
            judgement = Judgement((Verdict(None, failure="images"),) if is_blind else ())
            cases.append(JudgedCase(index, case.conversation, pair, judgement))
        return cases

    def _default_system(self, case: Case) -> str | None:
        """The run's system prompt, if the case has it. A case's `prompt` shows only another."""
        default = self._evaluator.encoder.default_system
        example = self._evaluator.rows.examples.text_of(case.example)
        first = example.messages[0] if isinstance(example, Conversation) else {}
        return default if first.get("role") == "system" and first["content"] == default else None

    def _other_roles(self, sources: Sources) -> list[str]:
        """What else the judge is in this comparison, as far as names tell."""
        subject = self._evaluator.model_ref
        judge = self._ref.model
        teachers = {*sources.teachers, subject.options.effective("teacher_model")}
        roles = {
            "teacher": bool(teachers & {judge, self._ref.name}),
            "subject": judge in _names(subject),
            "rival": judge in (_names(self._other) if self._other else {subject.options.model_name_or_path}),
        }
        return [role for role, holds in roles.items() if holds]


def _names(model_ref: ModelRef) -> set[str]:
    """What a judge with these weights is called, here or where they are served."""
    if not model_ref.run:
        return {model_ref.name, Path(model_ref.name).name}
    return {model_ref.name, str(model_ref.run.path), str(model_ref.weights_folder())}
