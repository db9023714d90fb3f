"""Run an evaluation's baselines. Each learns from the run's training rows alone, and answers the same cases."""

import gc
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial

from core.config.job_options import BASELINES
from core.data.examples import Conversation, RawText
from core.data.labels import LabelSet
from core.evaluate.embeddings import embedding_labels, embedding_rows
from core.evaluate.evaluated_model import EvaluatedModel
from core.evaluate.evaluators import ClassifierEvaluator
from core.evaluate.evaluators.base import Evaluator, Progress
from core.evaluate.few_shot import NoRoom, few_shot_answers
from core.evaluate.scoring import ModelResults
from core.inference.identity import library_versions
from core.inference.loading import ModelLoader
from core.launch.job import Job, Stopped
from core.model.baselines import commonest_answer, tfidf_labels, tfidf_rows
from core.runs.output_cache import OutputCache, key_of
from core.runs.training_rows import TrainingRow, is_sample, prompt_text, training_rows

_WITH_LABELS = ("labels", "label_lists")
_WITH_BRIEF_ANSWERS = (*_WITH_LABELS, "json", "short")
NEED_THE_BASE = ("few_shot", "embeddings")


@dataclass
class Baselines:
    """`results`, `missing` and `sampled` fill as the baselines run."""

    job: Job
    evaluator: Evaluator
    results: dict[str, ModelResults] = field(default_factory=dict)
    missing: dict[str, str] = field(default_factory=dict)  # why a baseline that suits the task did not run
    sampled: dict[str, dict[str, int]] = field(default_factory=dict)  # those that learned from only some of the rows

    def choose(self) -> list[str]:
        """The names of the baselines to run."""
        options = self.evaluator.options
        suitable = self._suitable()
        chosen: list[str]
        if options.baselines:
            self.missing |= {name: "not_asked" for name in suitable if name not in options.baselines}
            chosen = [name for name in suitable if name in options.baselines]
        else:  # The verdict is then against the other model, which is not worth loading a third for.
            chosen = [name for name in suitable if not (options.against and name in NEED_THE_BASE)]
        if chosen and not self._rows:
            self.missing |= dict.fromkeys(chosen, "no_rows" if self._rows is None else "other_task")
            return []
        return chosen

    def run(self, name: str, progress: Progress, base: EvaluatedModel | None = None) -> None:
        """A baseline's failure must not cost the scores of the models, so it is logged and reported as missing."""
        answerers: dict[str, Callable[[Progress], list[str]]] = {
            "commonest": self._commonest,
            "tfidf": self._tfidf,
            "few_shot": lambda progress: few_shot_answers(self.job, self.evaluator, self._rows or [], progress, base),
            "embeddings": self._embeddings,
        }
        try:
            answers = answerers[name](progress)
        except Stopped:
            raise
        except NoRoom:
            self.missing[name] = "no_room"
        except Exception:
            traceback.print_exc()
            self.missing[name] = "failed"
        else:
            self.results[name] = self.evaluator.score_answers(answers)
        if name in NEED_THE_BASE:
            gc.collect()

    def _suitable(self) -> list[str]:
        evaluator = self.evaluator
        model_ref = evaluator.model_ref
        stage = model_ref.options.stage_spec
        is_judged_otherwise = stage.is_reward_model or stage.is_online
        if not model_ref.run or evaluator.rows.all_seen or is_judged_otherwise or None in self._examples:
            return []
        has_brief_answers = evaluator.kind in _WITH_BRIEF_ANSWERS
        has_labels = evaluator.kind in _WITH_LABELS
        suits = {
            "commonest": has_brief_answers,
            "tfidf": has_labels,
            "few_shot": has_brief_answers and model_ref.family.generates,
            "embeddings": has_labels and not model_ref.family.generates,
        }
        return [name for name in BASELINES if suits[name]]

    @cached_property
    def _rows(self) -> list[TrainingRow] | None:
        assert self.evaluator.model_ref.run
        return training_rows(self.evaluator.model_ref.run)

    @cached_property
    def _examples(self) -> list[Conversation | RawText | None]:
        """Each case's example; None if it is only token ids."""
        examples = (self.evaluator.rows.examples.text_of(case.example) for case in self.evaluator.cases)
        return [example if isinstance(example, Conversation | RawText) else None for example in examples]

    @cached_property
    def _prompts(self) -> list[str]:
        default_system = self.evaluator.options.default_system or self.evaluator.model_ref.options.default_system
        pairs = zip(self.evaluator.cases, self._examples, strict=True)
        return [prompt_text(example, default_system, case.message) for case, example in pairs if example]

    @cached_property
    def _label_set(self) -> LabelSet:
        if isinstance(self.evaluator, ClassifierEvaluator):  # Its options may say how its labels are separated.
            return self.evaluator.labels
        is_multi = None if self.evaluator.kind == "label_lists" else False
        return LabelSet.of((row.answer for row in self._rows or ()), is_multi)

    def _labelled(self) -> tuple[list[str], list[list[str]]]:
        """The training prompts and their labels."""
        rows = [(row.prompt, self._label_set.read(row.answer)) for row in self._rows or ()]
        rows = [row for row in rows if row[1] or self._label_set.is_multi]
        return [prompt for prompt, _ in rows], [labels for _, labels in rows]

    def _commonest(self, progress: Progress) -> list[str]:
        answers = [row.answer for row in self._rows or ()]
        if self.evaluator.kind in _WITH_LABELS:
            _, labels = self._labelled()  # Of several labels, giving none is often commonest, and scores nothing.
            answers = [self._label_set.write(row) for row in labels if row] or answers
        return [commonest_answer(answers)] * len(self.evaluator.cases)

    def _tfidf(self, progress: Progress) -> list[str]:
        prompts, labels = self._labelled()
        self._note_sample("tfidf", len(tfidf_rows(prompts, labels)), len(prompts))
        cache = OutputCache(self.job.run.read_record().id, ("tfidf", library_versions()))
        return self._learned(cache, partial(tfidf_labels, prompts, labels))

    def _embeddings(self, progress: Progress) -> list[str]:
        prompts, labels = self._labelled()
        self._note_sample("embeddings", len(embedding_rows(prompts, labels)), len(prompts))
        base = EvaluatedModel(self.job, ModelLoader(self.evaluator.model_ref), is_tuned=False)
        return self._learned(base.cache, partial(embedding_labels, base, prompts, labels, progress=progress))

    def _learned(self, cache: OutputCache, classify: Callable[[list[str], bool], list[list[str]]]) -> list[str]:
        """The answers of a baseline that learns from the labelled rows. It is fitted only if the cache lacks some."""
        is_multi = self._label_set.is_multi
        learned_from = key_of(self._labelled(), is_multi)
        found = cache.outputs(
            [key_of("labels", learned_from, prompt) for prompt in self._prompts],
            lambda missing: zip(missing, classify([self._prompts[at] for at in missing], is_multi), strict=True),
        )
        return [*map(self._label_set.write, found)]

    def _note_sample(self, name: str, used: int, kept: int) -> None:
        run = self.evaluator.model_ref.run
        assert run
        counts = run.read_record().data
        rows = max(kept, counts["training"]) if counts and is_sample(self._rows or []) else kept
        if used < rows:
            self.sampled[name] = {"used": used, "rows": rows}
