"""Check an evaluation's judge before the job is queued. No endpoint is asked anything."""

from core.config.job_options import EvaluateOptions
from core.inference.chat_model_ref import ChatModelRef
from core.problems import Problem, UserError
from core.runs.answer_format import answer_format_of
from core.runs.model_ref import ModelRef
from core.scheduler.request import JobRequest


def with_judge_located(request: JobRequest, options: EvaluateOptions) -> tuple[EvaluateOptions, list[Problem]]:
    """Refuse a judge that cannot answer, or that would have nothing to compare. Also returns warnings."""
    if not (options.judge_model or options.judge_url):
        return options, [Problem("rubric_without_judge", "judge_model")] if options.judge_rubric else []
    model_ref = request.model_ref
    assert model_ref
    stage = model_ref.options.stage_spec
    if stage.is_reward_model:
        raise UserError(Problem("judge_needs_answers", "judge_model"))
    if not (options.against or (model_ref.run and stage.generates)):
        raise UserError(Problem("judge_needs_two", "judge_model", name=model_ref.name))
    judge = ChatModelRef.of(options, "judge").located(request.workspace, request.access)
    warnings = [] if options.eval_dataset else judge_warnings(model_ref)  # Of other rows, only the job can tell.
    return options.model_copy(update={"judge_model": judge.model}), warnings


def judge_warnings(model_ref: ModelRef) -> list[Problem]:
    """What can be said of judging this model on rows like its run's own."""
    has_exact_answers = model_ref.is_classifier or answer_format_of(model_ref)
    return [Problem("judge_does_not_decide", "judge_model")] if has_exact_answers else []
