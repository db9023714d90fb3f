"""Find the finished evaluations of a run's weights, and those of which a model card or Predict may use the figures."""

from contextlib import suppress
from typing import NamedTuple

from core.config.check import validated
from core.config.job_options import EvaluateOptions
from core.config.jobs import EVALUATE
from core.config.yaml_text import read_config
from core.problems import UserError
from core.runs.best import default_step
from core.runs.model_ref import ModelRef
from core.runs.record import RunRecord, State


class Evaluation(NamedTuple):
    record: RunRecord
    options: EvaluateOptions


def evaluations_of(model_ref: ModelRef) -> list[Evaluation]:
    """The finished evaluations of these very weights, newest first. A result and its checkpoint are the same."""
    run = model_ref.run
    assert run
    trained = run.read_record()
    result_step = default_step(run)
    step = model_ref.step or result_step
    # A resumed run trains again the steps that came after a damaged checkpoint.
    was_retrained = any(run.path.glob(f"damaged-*-checkpoint-{step}"))
    found = []
    for job in run.jobs_of(EVALUATE):
        with suppress(UserError):
            record = job.current_record()
            is_stale = was_retrained and record.created_at < (trained.started_at or "")
            if record.state == State.FINISHED and (record.checkpoint or result_step) == step and not is_stale:
                found.append(Evaluation(record, validated(EvaluateOptions, read_config(job.config))))
    return found


def largest_sound(evaluations: list[Evaluation], model_ref: ModelRef) -> Evaluation | None:
    """One against another run is none of them: a card is public, and that run is not."""
    sound = (one for one in evaluations if is_sound(one, model_ref) and not (one.record.summary or {}).get("against"))
    return max(sound, key=lambda evaluation: (evaluation.record.summary or {})["rows"], default=None)


def is_sound(evaluation: Evaluation, model_ref: ModelRef) -> bool:
    """Whether it scored whole, greedy answers to unseen rows, with the run's own prompt."""
    record, options = evaluation
    if not (record.summary and record.summary["verdict"]["measure"]):
        return False
    scored_seen_rows = any(warning["code"] == "seen_in_training" for warning in record.warnings)  # in release 0.1
    samples = options.do_sample is True or (options.do_sample is not False and options.temperature > 0)
    is_greedy = not samples and options.num_beams == 1 and options.repetition_penalty == 1
    has_own_prompt = not options.eval_dataset or options.default_system in (None, model_ref.options.default_system)
    return is_greedy and has_own_prompt and not scored_seen_rows and not _answers_were_cut(evaluation)


def _answers_were_cut(evaluation: Evaluation) -> bool:
    summary = evaluation.record.summary or {}
    if "answers_cut" in summary:
        return summary["answers_cut"]
    ended = summary["measures"].get("ended")  # Release 0.1 stored only this.
    has_own_limit = isinstance(evaluation.options.max_new_tokens, int)
    return bool(has_own_limit and ended and any(ended[model]["value"] < 1 for model in summary["models"]))
