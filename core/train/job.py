"""A training job, from its options to its saved model."""

from contextlib import nullcontext, suppress
from dataclasses import replace
from typing import Any

from transformers.utils import logging

from core.launch.job import Job, Stopped
from core.model.loading import shape_of
from core.model.overflow import Float16Overflow
from core.runs.best import result_in_words
from core.runs.stored import stored_options
from core.train.build import build_trainer
from core.train.callbacks.build import Callbacks, build_callbacks, connect_callbacks, trackers_open
from core.train.callbacks.checkpoint import remove_extra_checkpoints
from core.train.callbacks.deadline import TimedTrial, watch_startup
from core.train.callbacks.flow import NothingLeftToTrain
from core.train.configure import configure_execution
from core.train.cpu_precision import choose_cpu_precision
from core.train.dataset import TrainingData
from core.train.model import load_teacher, make_trainable
from core.train.optimizers import allow_loading_projectors
from core.train.parallel.deepspeed_state import loading_only_data
from core.train.parallel.ranks import Ranks
from core.train.plan import RunPlan, plan_run
from core.train.plots import draw_plots
from core.train.precision import asked_for_float16, forget_models, load_in_working_precision
from core.train.prefault import prefault_activations
from core.train.prepare import prepare
from core.train.resolve import Resolver
from core.train.result import check_disk, choose_result, save_result
from core.train.summary import count_parameters, result_warnings, summarise, with_result
from core.train.trainer import TrainerContext


def run(job: Job) -> None:
    logging.disable_progress_bar()
    ranks = Ranks(stored_options(job.run), job.is_main)
    try:
        return _train(job, ranks, has_overflowed=False)
    except Float16Overflow:
        options = stored_options(job.run)
        if ranks.strategy.kind != "NO" or asked_for_float16(options, {*job.run.read_record().auto}):
            raise
    job.allow_stop()
    forget_models()  # Only outside the handler does the error let go of them.
    return _train(job, ranks, has_overflowed=True)


def _train(job: Job, ranks: Ranks, has_overflowed: bool) -> None:
    """Train from the newest checkpoint, or from the start. If float16 `has_overflowed`, in a wider dtype."""
    if timed := TimedTrial.of(job.run):
        watch_startup(job, timed)

    # Tokenize the data, download the weights, and find the checkpoint to resume from.
    with ranks.main_first():
        prepared = prepare(job)
    data = TrainingData.of(prepared.inputs, prepared.options)

    # Load the model, and decide what each `auto` becomes.
    resolver = Resolver(prepared.pinned_options)
    loaded = load_in_working_precision(job, ranks, resolver, prepared, has_overflowed)
    teacher = load_teacher(job, prepared, loaded)
    shape = replace(shape_of(loaded.base), has_untrained_tokens=loaded.must_train_eos or bool(prepared.inputs.added))
    workload = data.workload(shape, prepared.options, teacher.shape if teacher else None)
    choose_cpu_precision(job, resolver, prepared, loaded.base, workload)
    plan = plan_run(job, resolver, prepared, workload, bool(timed))
    options = plan.options
    prefault_activations(plan, prepared.device)

    # Add the adapter, or freeze layers.
    with ranks.main_first():
        model = make_trainable(job, loaded, prepared, options)
    model_facts = {"load_seconds": loaded.seconds, **count_parameters(model)}
    if job.is_main:
        check_disk(job.run, model, options, plan.steps)

    # Build the trainer.
    callbacks = build_callbacks(job, ranks, options, prepared, model, timed)
    context = TrainerContext(job, options, prepared.inputs.encoder, ranks.strategy, loaded.reference, teacher)
    trainer = build_trainer(prepared.trainer_class, context, prepared.device, model, data, callbacks.in_order)
    configure_execution(trainer, ranks, prepared, plan)
    connect_callbacks(callbacks, trainer, prepared)

    # Train. transformers' loop calls `BaseTrainer.training_step` once for each optimizer step.
    checkpoint = str(prepared.checkpoint.path) if prepared.checkpoint else None
    trackers = trackers_open(callbacks.log, job, options, prepared.first_step, loaded.seconds)
    safe_loading = loading_only_data() if checkpoint and trainer.is_deepspeed_enabled else nullcontext()
    with trackers, suppress(NothingLeftToTrain), allow_loading_projectors(), safe_loading:
        trainer.train(resume_from_checkpoint=checkpoint)
    if not job.is_main:
        return

    # Sum up, and save the result.
    job.defer_stop()
    job.phase("saving")
    step = trainer.state.global_step
    best = callbacks.validations.best()
    summary = summarise(job.run, prepared.device, step, callbacks.log.elapsed_seconds(), best) | model_facts
    job.run.update(summary=summary)
    if options.plot_loss:
        draw_plots(job.run)
    if job.stop_requested:
        job.log_message("aborted", step=step)
        raise Stopped
    result = choose_result(job, step, best)
    save_result(job, loaded.base, options, prepared.inputs, result)
    remove_extra_checkpoints(job.run, keep=result.step)
    _report_finished(job, plan, callbacks, data, with_result(summary, job.run, result.step))


def _report_finished(
    job: Job, plan: RunPlan, callbacks: Callbacks, data: TrainingData, summary: dict[str, Any]
) -> None:
    """Record why the run ended, and what the user should know about its result."""
    step = summary["steps"]
    callbacks.rules.on_result_saved(plan.options.save_model_dir or job.run.path)
    stopped_by = callbacks.stopped_by(plan.options) if step < plan.steps else None
    job.run.update(summary=summary | {"stopped_by": stopped_by})
    stream_warnings = data.stream.warnings() if data.stream else []
    job.warn(*result_warnings(summary), *callbacks.rules.warnings(), *stream_warnings)
    if reason := result_in_words(summary):
        job.log_message("result", reason=reason)
    job.log_message("stopped_by" if stopped_by else "finished", step=step, rule=stopped_by)
