"""A training job, from its options to its saved model."""

from contextlib import suppress
from datetime import datetime
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from transformers.utils import logging

from core import __version__
from core.config.options import Options
from core.config.yaml_text import dump_config
from core.data.audit import verdicts
from core.data.prepare import mix_strategy
from core.evaluate.cases import cases_of
from core.files import replace_file
from core.launch.job import Job, Stopped
from core.model.device import Device
from core.model.loading import shape_of
from core.model.memory import Plan
from core.model.rope import context_limit
from core.model.source import FIELD, ModelSource, fetch_description, fetch_weights
from core.problems import Problem
from core.rewards.own import functions_in
from core.runs.checkpoints import all_checkpoints
from core.runs.lineage import subject_in
from core.runs.stored import stored_options, with_own_base
from core.train.building import build_trainer, stage_of
from core.train.callbacks import FiniteCallback, FlowCallback, NothingLeft, SealCallback
from core.train.continuity import pin, rewind
from core.train.feed import Feed
from core.train.inheritance import inherit, is_borrowed
from core.train.inputs import Inputs, prepare_inputs
from core.train.log_callback import LogCallback
from core.train.optimizers import projectors_allowed
from core.train.plots import draw_plots
from core.train.record import record_data
from core.train.resolve import Resolver, Workload
from core.train.result import check_disk, leave_result
from core.train.start_model import load_start, make_trainable
from core.train.stepping import Setting
from core.train.summary import doubts, summarise
from core.train.tune_up import tune_up
from core.train.watching import Answering, TraceCallback, Validations

_LIBRARIES = ("torch", "transformers", "trl", "peft", "accelerate", "datasets")
_SAMPLED_FROM = 50


def run(job: Job) -> None:
    logging.disable_progress_bar()
    options = stored_options(job.run)
    source, inputs = _inputs(job, options)
    stage = stage_of(options, inputs.family)
    record_data(job, inputs, options)
    if options.effective("reward_file") and options.reward_file:
        _keep_rewards(job, options.reward_file)
    fetch_weights(source, partial(job.phase, "downloading"))
    device = Device.find(options.use_cpu, options.gpu_memory_fraction)
    device.check_toolchain()
    if is_borrowed(options):
        inherit(job, options, source, Resolver(options).precision(device))
        options = with_own_base(options, job.run)
        source, inputs = _inputs(job, options)
        record_data(job, inputs, options)

    job.phase("loading")
    pin(job, "model", source.fingerprint(), Problem("base_changed", FIELD, model=source.name))
    if scorer := subject_in(options.effective("reward_model"), "reward_model"):
        pin(job, "reward_model", scorer.identity, Problem("reward_model_changed", "reward_model", run=scorer.name))
    checkpoint = rewind(job)
    resolver = Resolver(options.model_copy(update={"model_revision": source.commit or options.model_revision}))
    base, reference = load_start(source, checkpoint, inputs, options, resolver.precision(device), device)
    feed = Feed.of(inputs, options)
    work = feed.workload(shape_of(base), options)
    options, steps, plan = _resolve(job, resolver, work, inputs, device)
    model = make_trainable(job, base, checkpoint, inputs, options)
    check_disk(job.run, model, options, steps)

    assert isinstance(options.logging_steps, int) and isinstance(options.save_total_limit, int)
    logger = LogCallback(job, device, options.logging_steps, checkpoint.progress() if checkpoint else {})
    validations = Validations(job, options)
    flow = FlowCallback(job, options.eval_first_step is True, validations)
    seal = SealCallback(job, logger, options.save_total_limit, validations)
    callbacks = [FiniteCallback(), logger, validations, seal, flow]
    trainer = build_trainer(stage, Setting(job, options, inputs.encoder, reference), device, model, feed, callbacks)
    trainer.add_callback(TraceCallback(job, trainer))
    asked = inputs.data.validation[: None if options.effective("predict_with_generate") else _SAMPLED_FROM]
    trainer.answering = Answering(job, options, cases_of(inputs.data.examples, asked, inputs.encoder), inputs.encoder)
    tune_up(trainer, device, work, plan, inputs.has_images)
    flow.validate = trainer.evaluate if feed.validation else None
    try:
        with suppress(NothingLeft), projectors_allowed():
            trainer.train(resume_from_checkpoint=str(checkpoint.path) if checkpoint else None)
    finally:
        logger.flush()
    if not trainer.is_world_process_zero():
        return

    job.defer_stop()
    job.phase("saving")
    summary = summarise(job.run, model, device, trainer.state.global_step, logger.elapsed_seconds())
    job.run.update(summary=summary)
    if options.plot_loss:
        draw_plots(job.run)
    if job.stop_requested:
        job.say("aborted", step=trainer.state.global_step)
        raise Stopped
    summary |= leave_result(job, base, options, validations, trainer.state.global_step, steps)
    job.run.update(summary=summary)
    job.warn(*doubts(summary), *(feed.stream.warnings() if feed.stream else []))
    job.say("finished")


def _inputs(job: Job, options: Options) -> tuple[ModelSource, Inputs]:
    source = fetch_description(options)
    job.phase("tokenizing")
    began = datetime.fromisoformat(job.run.stored()["created_at"])
    return source, prepare_inputs(options, source, partial(job.phase, "tokenizing"), began)


def _keep_rewards(job: Job, file: Path) -> None:
    """Until there is a checkpoint, a mended file takes effect. After that, no edit can alter the run."""
    if file.is_file() and not (job.run.reward_file.exists() and all_checkpoints(job.run)):
        replace_file(job.run.reward_file, file.read_bytes())
    job.say("rewards", names=", ".join(functions_in(job.run.reward_file)))


def _resolve(job: Job, resolver: Resolver, work: Workload, inputs: Inputs, device: Device) -> tuple[Options, int, Plan]:
    """Returns the options without any `auto`, the number of steps, and the plan for memory."""
    data = inputs.data
    resolver.choose("cutoff_len", data.cutoff, "cutoff")
    resolver.choose("val_size", float(0 if resolver.options.eval_dataset else len(data.validation)), "validation")
    resolver.choose("mix_strategy", mix_strategy(resolver.options), "mixing")
    good, bad = verdicts(data)
    resolver.stage(good / max(bad, 1), context_limit(inputs.config))
    resolver.learning(work)
    plan = resolver.memory(work, device)
    steps = resolver.schedule(work)
    resolver.compiling(work, device, steps)
    replace_file(job.run.resolved, dump_config(resolver.options.model_dump(mode="json")).encode())
    choices: dict[str, Any] = job.run.stored().get("auto", {}) | resolver.choices
    versions = {"tuneboard": __version__} | {library: version(library) for library in _LIBRARIES}
    job.run.update(auto=choices, total_steps=steps, versions=versions, hardware=device.describe())
    job.say("plan", steps=steps, device=device.kind, dtype=resolver.options.dtype, rate=resolver.options.learning_rate)
    return resolver.options, steps, plan
