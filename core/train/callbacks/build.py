"""Build a run's callbacks, in the order in which they must be called."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from torch import nn
from transformers import TrainerCallback

from core.config.controllers import read_controllers, rules_of
from core.config.options import Options
from core.data.examples import Conversation
from core.diagnosis import is_out_of_memory
from core.evaluate.cases import build_cases
from core.evaluate.metrics import answer_kind
from core.inference.loaded_model import LoadedModel
from core.inference.trained_outputs import TrainedOutputs, measure_outputs
from core.launch.job import Job
from core.model.inputs import TrainingInputs
from core.problems import Problem
from core.train.callbacks.checkpoint import CheckpointCallback, VllmAdapterCallback
from core.train.callbacks.deadline import DeadlineCallback, TimedTrial
from core.train.callbacks.finite import FiniteCallback
from core.train.callbacks.flow import FlowCallback
from core.train.callbacks.log import LogCallback
from core.train.callbacks.pruning import PruningCallback
from core.train.callbacks.rules import RuleCallback
from core.train.callbacks.samples import ValidationGenerator
from core.train.callbacks.trace import TraceCallback
from core.train.callbacks.trackers import Tracker
from core.train.callbacks.validation import ValidationHistory
from core.train.parallel.ranks import Ranks
from core.train.precision import uses_float16
from core.train.prepare import PreparedRun
from core.train.trainer import BaseTrainer

_SAMPLE_CANDIDATES = 50  # validation rows, of which the shortest become the samples


@dataclass(frozen=True)
class Callbacks:
    """All of a run's callbacks, and by name those that the job asks about afterwards."""

    in_order: list[TrainerCallback]
    log: LogCallback
    validations: ValidationHistory
    rules: RuleCallback
    flow: FlowCallback
    checkpoints: CheckpointCallback
    timed: TimedTrial | None

    def stopped_by(self, options: Options) -> str:
        """What ended a run that stopped before its last step without being aborted."""
        if self.rules.stopped_by:
            return self.rules.stopped_by
        if self.validations.out_of_patience:
            return f"early_stopping_steps: {options.early_stopping_steps}"
        return "time_limit" if self.timed else "callbacks"


def build_callbacks(
    job: Job, ranks: Ranks, options: Options, prepared: PreparedRun, model: nn.Module, timed: TimedTrial | None = None
) -> Callbacks:
    """Build the callbacks, with the state that they saved in the checkpoint if the run resumes."""
    assert isinstance(options.save_total_limit, int)
    saved_state = prepared.checkpoint.progress() if prepared.checkpoint else {}
    has_user_callbacks = bool(prepared.user_callbacks)
    stop_rules = rules_of(options, bool(len(prepared.inputs.data.validation)))
    if options.trainer_controller_config_file:
        stop_rules = stop_rules + read_controllers(options.trainer_controller_config_file)

    log = LogCallback(job, prepared.device, options, saved_state, keeps_log_history=has_user_callbacks)
    validations = ValidationHistory(job, options)
    rules = RuleCallback(job, ranks, stop_rules, log, saved_state)
    flow = FlowCallback(
        job,
        ranks,
        validations,
        validates_first_step=options.eval_first_step is True,
        has_user_callbacks=has_user_callbacks,
        was_stopped=bool(rules.stopped_by),
    )
    in_order = [FiniteCallback(uses_float16(options)), log, validations, rules]
    if timed:
        in_order.insert(0, DeadlineCallback(job, ranks, options, timed, prepared.inputs.data))
    if job.run.read_record().sweep:
        in_order.append(PruningCallback(job, ranks, rules, log))
    if options.effective("lora_post_process_for_vllm"):
        in_order.append(VllmAdapterCallback(job, ranks, model, prepared.inputs.new_tokens))
    checkpoints = CheckpointCallback(job, ranks, options.save_total_limit, log, rules, validations)
    return Callbacks(
        [*in_order, checkpoints, *prepared.user_callbacks, flow], log, validations, rules, flow, checkpoints, timed
    )


def connect_callbacks(callbacks: Callbacks, trainer: BaseTrainer, prepared: PreparedRun) -> None:
    """Set up what needs the trainer, which in turn is built with the callbacks."""
    job, options = trainer.context.job, trainer.context.options
    trainer.add_callback(TraceCallback(job, trainer))
    if trainer.eval_dataset:
        callbacks.flow.validate = trainer.evaluate
        callbacks.validations.validator = trainer.validator
        if "eval_answer_accuracy" in options.stage_spec.result_metrics:
            trainer.validator.has_exact_answers = _has_exact_answers(prepared.inputs)
    if trainer.eval_dataset and prepared.user_callbacks:  # transformers' `EarlyStoppingCallback` reads these.
        trainer.args.metric_for_best_model = f"eval_{options.metric}"
        trainer.args.greater_is_better = options.metric != "loss"
    if not trainer.context.is_sharded:
        callbacks.checkpoints.measure_outputs = partial(_measure_outputs, trainer)
    scores_all_rows = options.effective("predict_with_generate")
    if trainer.context.is_sharded:
        if scores_all_rows:
            job.warn(Problem("sharded_cannot_answer", "predict_with_generate"))
    elif options.stage_spec.generates:
        data, encoder = prepared.inputs.data, prepared.inputs.encoder
        examples = data.validation if scores_all_rows else data.validation[:_SAMPLE_CANDIDATES]
        cases = build_cases(data.examples, examples, encoder)
        measure = callbacks.timed.setup.measure if callbacks.timed else ""
        trainer.validator.generation_metrics = ValidationGenerator(job, options, cases, encoder, measure)


def _measure_outputs(trainer: BaseTrainer) -> TrainedOutputs | None:
    """The model's logits on the probes. A checkpoint goes without them if they do not fit in memory."""
    context = trainer.context
    trainer.model.eval()  # The next step switches it back.
    try:
        with trainer.execution.path.suspended(), trainer.accelerator.autocast():
            return measure_outputs(context.job.run, context.options, LoadedModel(trainer.model, context.encoder))
    except (MemoryError, RuntimeError) as error:
        if is_out_of_memory(error):
            return None
        raise


def _has_exact_answers(inputs: TrainingInputs) -> bool:
    """Whether an evaluation would judge the last answers as right or wrong. With tools, it judges the calls."""
    data = inputs.data
    sample = data.validation[:: max(len(data.validation) // _SAMPLE_CANDIDATES, 1)]
    cases = build_cases(data.examples, sample, inputs.encoder)
    examples = (data.examples.text_of(case.example) for case in cases)
    turns = (turn for example in examples if isinstance(example, Conversation) for turn in example.messages)
    if any(turn.get("tool_calls") for turn in turns):
        return False
    references = [case.reference for case in cases if case.reference is not None]
    return answer_kind(references, data.short_answers()) not in ("long", "text")


@contextmanager
def trackers_open(log: LogCallback, job: Job, options: Options, step: int, load_seconds: float) -> Iterator[None]:
    """A context in which rank 0 sends its log to the trackers of `report_to`. At its end, all of the log is written."""
    names = set(options.report_to or ()) - {"none"} if job.is_main else set()
    log.trackers = [Tracker(name, job, options, step, load_seconds) for name in sorted(names)]
    try:
        yield
    finally:
        log.flush()
        for tracker in log.trackers:
            tracker.finish()
