"""The evaluation job: find the rows, run each model and each baseline in turn, compare them, and ask any judge."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from transformers.utils import logging

from core.config.check import validated
from core.config.job_options import EvaluateOptions
from core.config.yaml_text import dump_config, read_config
from core.evaluate.against import against_ref, describe_against
from core.evaluate.asked import asked_rows
from core.evaluate.baselines import NEED_THE_BASE, Baselines
from core.evaluate.comparison import Results, compare
from core.evaluate.evaluated_model import EvaluatedModel
from core.evaluate.evaluators import Evaluator
from core.evaluate.evaluators.base import Progress
from core.evaluate.judge.judge import Judge
from core.evaluate.judge.tally import Rows, Summary
from core.evaluate.predictions import Predictions
from core.evaluate.results import format_metric
from core.evaluate.rival import Rival
from core.evaluate.rows import find_rows
from core.evaluate.selection import selection_rows
from core.inference.loading import ModelLoader
from core.launch.job import Job
from core.locale import phrase
from core.problems import Problem
from core.runs import log
from core.runs.asked_rows import write_asked_rows
from core.runs.model_ref import ModelRef
from core.runs.output_cache import prune_outputs

_FORGETTING = 0.15  # A rise of the loss on general text by this share of the base's is warned of.
_WARN_IF_WORSE = ("exact_match", "json_valid", "rouge_l", "loss", "ended")
_MODEL_PART = 100  # of the progress bar, for each model and each baseline that loads one
_QUICK_PART = 5


def run(job: Job) -> None:
    logging.disable_progress_bar()
    started = time.monotonic()
    model_ref = ModelRef.of_job(job.run)
    options = validated(EvaluateOptions, read_config(job.run.config))
    _warn_of_unused_sampling(job, options)
    other = against_ref(options.against, options.trust_remote_code) if options.against else None
    loader = ModelLoader(model_ref, warn=job.warn)

    job.phase("tokenizing")
    encoder = loader.encoder()
    rows = find_rows(job, model_ref, options, encoder, other)
    evaluator: Evaluator = model_ref.options.stage_spec.evaluator(model_ref, options, encoder, rows)
    job.run.resolved.write_text(dump_config(evaluator.options.model_dump(mode="json")), encoding="utf-8")

    with tempfile.TemporaryDirectory(prefix=".rows-", dir=job.run.path) as folder:
        rival = Rival.of(job, other, evaluator, options, Path(folder)) if other else None
        # Answers to rows that were trained on get no verdict, so they are not worth a judge.
        judge = Judge(job, evaluator, other) if options.judge_model and not rows.all_seen else None
        if judge:
            judge.check()
        summary, predictions, was_cached = _results(job, loader, evaluator, rival)
    prune_outputs()

    if model_ref.run:
        write_asked_rows(job.run, asked_rows(evaluator, predictions, summary["models"][-1]))
    job.warn(*_regressions(summary))
    if judge:
        _store(job, summary | {"judge": judge.unfinished()}, predictions, started)
        summary, predictions = judge.judge(summary, predictions, reuses_answers=was_cached)
    _store(job, summary, predictions, started)
    job.allow_stop()


def _store(job: Job, summary: Summary, predictions: Rows, started: float) -> None:
    Predictions(job.run).write(predictions)
    _write_log(job, summary, time.monotonic() - started)
    job.run.update(summary=summary)


def _results(job: Job, loader: ModelLoader, evaluator: Evaluator, rival: Rival | None) -> tuple[Summary, Rows, bool]:
    """The summary and the predictions, without a judge; and whether the cache had all of the models' outputs."""
    model_ref = evaluator.model_ref
    rows = evaluator.rows
    baselines = Baselines(job, evaluator)
    results, was_cached = _evaluate_each(job, loader, evaluator, rival, baselines)
    job.phase("scoring", 99, 100)
    summary, predictions = compare(evaluator, results, baselines.results)
    summary["missing_baselines"] = baselines.missing
    summary["sampled_baselines"] = baselines.sampled
    if rival:
        described = describe_against(model_ref, rival.model_ref, evaluator.kind in ("labels", "label_lists"))
        summary["against"] = described | {"seen_rows": rows.seen_by_rival, "unreadable_rows": rival.unreadable}
    summary |= {"made_rows": rows.made, "marked_rows": rows.marked, "moved_rows": rows.moved}
    summary["trained_on_made"] = bool(model_ref.run and (model_ref.run.read_record().data or {}).get("model_made"))
    summary["max_new_tokens"] = evaluator.options.max_new_tokens
    summary["answers_cut"] = _answers_were_cut(evaluator, summary)
    summary["selection_rows"] = selection_rows(model_ref, evaluator.encoder, rows, not evaluator.options.eval_dataset)
    return summary, predictions, was_cached


def _evaluate_each(
    job: Job, loader: ModelLoader, evaluator: Evaluator, rival: Rival | None, baselines: Baselines
) -> tuple[Results, bool]:
    """Run the models, with only one in memory at a time. The baselines follow the base, which one of them asks too.

    Returns the models' results, and whether none of them had to be loaded.
    """
    model_ref = evaluator.model_ref
    has_base = bool(model_ref.run and evaluator.evaluates_base)
    subject = "tuned" if has_base else "model"
    models = {}  # each one's loader, whether it is a run's result, and what evaluates it
    if rival:
        models["against"] = (rival.loader, bool(rival.model_ref.run), rival.evaluate)
    elif has_base:
        models["base"] = (loader, False, evaluator.evaluate_base)
    models[subject] = (loader, bool(model_ref.run), evaluator.evaluate_run)

    parts = dict.fromkeys(["base"] if "base" in models else models, _MODEL_PART)
    parts |= {name: _MODEL_PART if name in NEED_THE_BASE else _QUICK_PART for name in baselines.choose()}
    parts[subject] = _MODEL_PART
    total = sum(parts.values())
    results = {}
    was_cached = True
    done = 0
    base = None  # while it is kept for the baselines
    for name, part in parts.items():
        progress = _progress(job, f"answering_{name}", done, part, total)
        progress(0)
        if name in models:
            if base:
                base.unload()
                base = None
            own_loader, is_tuned, evaluate = models[name]
            loading = partial(_loading, job, done, total, progress)
            model = EvaluatedModel(job, own_loader, is_tuned, evaluator.options.per_device_eval_batch_size, loading)
            results[name] = evaluate(model, progress)
            was_cached &= not model.was_loaded
            if name == "base":
                base = model
            else:
                model.unload()
        else:
            baselines.run(name, progress, base)
        done += part
    if rival:
        results["against"] = rival.comparable(results["against"], results[subject])
    return results, was_cached


def _progress(job: Job, phase: str, done: int, part: int, total: int) -> Progress:
    return lambda share: job.phase(phase, round(done + share * part), total)


@contextmanager
def _loading(job: Job, done: int, total: int, progress: Progress) -> Iterator[None]:
    job.phase("loading", done, total)
    yield
    progress(0)


def _answers_were_cut(evaluator: Evaluator, summary: dict[str, Any]) -> bool:
    """Whether a low `max_new_tokens` has cost a model any score. One that runs past the automatic limit is at fault."""
    ended = summary["measures"].get("ended")
    limit = int(evaluator.options.max_new_tokens)
    if not ended or limit >= evaluator.default_max_new_tokens():
        return False
    references_fit = all(case.reference_tokens < limit for case in evaluator.cases)
    models = summary["models"][-1:] if references_fit else summary["models"]
    return any(ended[model]["value"] < 1 for model in models if model in ended)


def _warn_of_unused_sampling(job: Job, options: EvaluateOptions) -> None:
    if not (options.temperature or options.do_sample is True):
        unused = sorted(options.model_fields_set & {"top_p", "top_k"})
        job.warn(*(Problem("no_effect", key, key=key, other="temperature", value=0) for key in unused))


def _write_log(job: Job, summary: dict[str, Any], seconds: float) -> None:
    """Write the last model's metrics as the one line of `trainer_log.jsonl`."""
    event = {
        "current_steps": summary["rows"],
        "total_steps": summary["rows"],
        "percentage": 100.0,
        "elapsed_time": log.format_duration(seconds),
        "remaining_time": log.format_duration(0),
    }
    model = summary["models"][-1]
    event |= {f"predict_{name}": score[model]["value"] for name, score in summary["measures"].items()}
    job.run.trainer_log.write_bytes(log.encode(event))


def _regressions(summary: dict[str, Any]) -> list[Problem]:
    """Warnings of what got worse, where the verdict does not say so."""

    def values(name: str, score: dict[str, Any]) -> dict[str, str]:
        before, after = (format_metric(name, score[model]["value"]) for model in summary["models"])
        return {"base": before, "tuned": after}

    warnings = []
    verdict = summary["verdict"]
    if not (verdict["outcome"] == "worse" and verdict["rival"] in summary["models"]):
        for name, score in summary["measures"].items():
            if name in _WARN_IF_WORSE and name != verdict.get("worse_on") and score.get("outcome") == "worse":
                label = phrase(f"evaluate.measures.{name}")
                warnings.append(Problem("measure_worse", measure=label, **values(name, score)))
    general = summary["general_loss"] or {}
    if general.get("outcome") == "worse" and general["difference"]["value"] > _FORGETTING * general["base"]["value"]:
        warnings.append(Problem("forgetting", **values("loss", general)))
    return warnings
