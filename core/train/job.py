"""A training job, from its options to its saved model."""

from contextlib import suppress
from datetime import datetime
from functools import partial
from importlib.metadata import version
from typing import Any

from torch import nn
from transformers import PreTrainedModel
from transformers.utils import logging

from core import __version__
from core.config.options import Options
from core.config.yaml_text import dump_config
from core.data.prepare import mix_strategy
from core.evaluate.cases import cases_of
from core.files import replace_file
from core.launch.job import Job, Stopped
from core.model import pissa
from core.model.added_tokens import start_rows
from core.model.device import Device
from core.model.loading import load_model, shape_of, stop_on
from core.model.memory import Plan
from core.model.source import FIELD, ModelSource, fetch_description, fetch_weights
from core.model.tuners import apply_tuner, is_untrained
from core.problems import Problem
from core.runs.start import stored_options
from core.train.callbacks import FiniteCallback, FlowCallback, NothingLeft, SealCallback
from core.train.continuity import pin, rewind
from core.train.feed import Feed
from core.train.inputs import Inputs, prepare_inputs
from core.train.log_callback import LogCallback
from core.train.optimizers import projectors_allowed
from core.train.plots import draw_plots
from core.train.record import record_data
from core.train.resolve import Resolver, Workload
from core.train.result import check_disk, leave_result
from core.train.sft import build_trainer, check_extra_args
from core.train.summary import doubts, summarise
from core.train.tune_up import tune_up
from core.train.watching import Answering, TraceCallback, Validations

_LIBRARIES = ("torch", "transformers", "trl", "peft", "accelerate", "datasets")
_SAMPLED_FROM = 50


def run(job: Job) -> None:
    logging.disable_progress_bar()
    options = stored_options(job.run)
    check_extra_args(options)
    source = fetch_description(options)
    job.phase("tokenizing")
    began = datetime.fromisoformat(job.run.stored()["created_at"])
    inputs = prepare_inputs(options, source, partial(job.phase, "tokenizing"), began)
    record_data(job, inputs, options)
    fetch_weights(source, options, partial(job.phase, "downloading"))

    job.phase("loading")
    if options.trains_adapter:
        pin(job, "model", source.fingerprint(), Problem("base_changed", FIELD, model=source.name))
    checkpoint = rewind(job)
    device = Device.find(options.use_cpu, options.gpu_memory_fraction)
    device.check_toolchain()
    resolver = Resolver(options.model_copy(update={"model_revision": source.commit}))
    whole = ModelSource.saved_in(checkpoint.path, options) if checkpoint and not options.trains_adapter else source
    # The trainer writes a pad token into a checkpoint's config, often the end token, whose row would cease to learn.
    padding = {"pad_token_id": inputs.config.pad_token_id} if hasattr(inputs.config, "pad_token_id") else {}
    base = load_model(whole, resolver.precision(device), options.effective("quantization_bit"), device.kind, **padding)
    if whole is source:
        start_rows(base, inputs.added)
    feed = Feed.of(inputs, options)
    work = feed.workload(shape_of(base), options)
    options, steps, plan = _resolve(job, resolver, work, inputs, device)
    model = _tune(job, base, inputs, options)
    check_disk(job.run, model, options, steps)

    assert isinstance(options.logging_steps, int) and isinstance(options.save_total_limit, int)
    logger = LogCallback(job, device, options.logging_steps, checkpoint.progress() if checkpoint else {})
    validations = Validations(job, options)
    flow = FlowCallback(job, options.eval_first_step is True, validations)
    seal = SealCallback(job, logger, options.save_total_limit, validations)
    callbacks = [FiniteCallback(), logger, validations, seal, flow]
    trainer = build_trainer(job.run, options, device, model, inputs.encoder.tokenizer, feed, callbacks)
    trainer.add_callback(TraceCallback(job, trainer))
    asked = inputs.data.validation[: None if options.predict_with_generate else _SAMPLED_FROM]
    trainer.answering = Answering(job, options, cases_of(inputs.data.examples, asked, inputs.encoder), inputs.encoder)
    tune_up(job, trainer, options, device, work, plan)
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


def _tune(job: Job, base: PreTrainedModel, inputs: Inputs, options: Options) -> nn.Module:
    encoder = inputs.encoder
    stop_on(base, encoder.end_token_id)
    untrained = options.finetuning_type != "full" and is_untrained(base, encoder.end_token_id)
    if untrained:
        code = "end_token_stays" if options.finetuning_type == "prompt" else "end_token_trained"
        job.warn(Problem(code, FIELD, token=encoder.end_token))
    model = apply_tuner(base, encoder.tokenizer, options, sorted({*inputs.added, *[encoder.end_token_id] * untrained}))
    if options.effective("pissa_init"):
        pissa.keep_start(model, job.run.pissa_start)
    return model


def _resolve(job: Job, resolver: Resolver, work: Workload, inputs: Inputs, device: Device) -> tuple[Options, int, Plan]:
    """Returns the options without any `auto`, the number of steps, and the plan for memory."""
    data = inputs.data
    resolver.choose("cutoff_len", data.cutoff, "cutoff")
    resolver.choose("val_size", float(0 if resolver.options.eval_dataset else len(data.validation)), "validation")
    resolver.choose("mix_strategy", mix_strategy(resolver.options), "mixing")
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
