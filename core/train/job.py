"""A training job, from its options to its saved model."""

import math
import shutil
from contextlib import suppress
from datetime import datetime
from functools import partial
from importlib.metadata import version
from typing import Any

import numpy as np
from torch import nn
from transformers import PreTrainedModel
from transformers.utils import logging

from core import __version__
from core.config.options import Options
from core.config.yaml_text import dump_config
from core.data.encode import Encoded
from core.data.prepare import mix_strategy
from core.data.report import counts, write_dropped
from core.evaluate.cases import cases_of
from core.files import replace_file, sync_file, write_json
from core.launch.job import Job, Stopped
from core.model import pissa
from core.model.added_tokens import start_rows
from core.model.device import Device
from core.model.loading import load_model, shape_of, stop_on
from core.model.memory import GIB, Plan
from core.model.source import FIELD, ModelSource, fetch_description, fetch_weights
from core.model.tuners import apply_tuner, is_untrained
from core.problems import Failure, Problem, UserError
from core.runs.checkpoints import Checkpoint, all_checkpoints, checkpoint_at
from core.runs.folder import RunFolder
from core.runs.start import stored_options
from core.train.callbacks import FiniteCallback, FlowCallback, NothingLeft, SealCallback
from core.train.continuity import pin, rewind
from core.train.feed import Feed
from core.train.inputs import Inputs, prepare_inputs
from core.train.log_callback import LogCallback
from core.train.optimizers import projectors_allowed
from core.train.plots import draw_plots
from core.train.resolve import Resolver, Workload
from core.train.sft import build_trainer, check_extra_args
from core.train.summary import doubts, summarise
from core.train.tune_up import tune_up
from core.train.watching import Answering, TraceCallback, Validations

_LIBRARIES = ("torch", "transformers", "trl", "peft", "accelerate", "datasets")
_PROBES, _SAMPLED_FROM = 4, 50


def run(job: Job) -> None:
    logging.disable_progress_bar()
    options = stored_options(job.run)
    check_extra_args(options)
    source = fetch_description(options)
    job.phase("tokenizing")
    began = datetime.fromisoformat(job.run.stored()["created_at"])
    inputs = prepare_inputs(options, source, partial(job.phase, "tokenizing"), began)
    _record_data(job, inputs, options)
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
    _check_disk(job.run, model, options, steps)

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
    best = validations.kept_step if options.load_best_model_at_end else None
    if best and not checkpoint_at(job.run, best).is_whole(thorough=True, weights_only=True):
        job.warn(Problem("best_lost", step=best))
        best = None
    _save_result(job.run, checkpoint_at(job.run, best or trainer.state.global_step), base, options)
    summary |= {"result_step": best or trainer.state.global_step}
    summary |= {"stopped_early": trainer.state.global_step < steps and validations.out_of_patience}
    job.run.update(summary=summary)
    if summary["stopped_early"]:
        job.say("stopped_early", step=summary["steps"], count=options.early_stopping_steps)
    job.warn(*doubts(summary), *(feed.stream.warnings() if feed.stream else []))
    job.say("finished")


def _record_data(job: Job, inputs: Inputs, options: Options) -> None:
    data = inputs.data
    pin(job, "data", data.fingerprint(options.streaming), Problem("data_changed", "dataset"))
    if dropped := sum(len(encoded.dropped) for encoded in data.examples.sets):
        write_dropped(data, job.run.dropped_rows)
    if inputs.audit.refusal:
        raise UserError(inputs.audit.refusal)
    job.run.update(data=counts(data, options) | {"dropped": dropped})
    encoded = {"sets": [str(one.folder) for one in data.examples.sets], "added_tokens": [*inputs.added]}
    job.run.update(encoded=encoded)
    np.save(job.run.held_out, data.validation)
    if not len(data.validation):
        keys = ("early_stopping_steps", "load_best_model_at_end", "predict_with_generate")
        job.warn(*(Problem("needs_validation", key, key=key) for key in keys if getattr(options, key)))
    job.say("data", **counts(data, options))
    job.warn(*(finding.problem for finding in inputs.audit.findings))
    some = [data.examples.sequences_of(example)[0] for example in (*data.validation[:50], *data.train[:_PROBES])[:50]]
    probes = sorted(some[: len(data.validation) or None], key=lambda sequence: len(sequence.input_ids))[:_PROBES]
    write_json(job.run.probes, [{"input_ids": p.input_ids, "prompt_length": _prompt_length(p)} for p in probes])


def _prompt_length(sequence: Encoded) -> int:
    """Text that is trained throughout is continued from its middle."""
    start = sequence.spans[-1 if sequence.spans[0][0] == 1 else 0][0]
    return start if start > 1 else (len(sequence.input_ids) + 1) // 2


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


def _check_disk(run: RunFolder, model: nn.Module, options: Options, steps: int) -> None:
    """Find out now, not after hours, that the checkpoints (weights and Adam's moments) and the result will not fit."""
    assert isinstance(options.save_steps, int) and isinstance(options.save_total_limit, int)
    at_once = min(math.ceil(steps / options.save_steps), options.save_total_limit + 1)
    to_come = max(at_once - len(all_checkpoints(run)), 1)
    needed = (3 * to_come + 1) * sum(weight.nbytes for weight in model.parameters() if weight.requires_grad)
    free = shutil.disk_usage(run.path).free
    if free < needed:
        raise Failure(Problem("disk_too_small", needed=f"{needed / GIB:.2g}", free=f"{free / GIB:.2g}"))


def _save_result(run: RunFolder, checkpoint: Checkpoint, base: PreTrainedModel, options: Options) -> None:
    run.unfinished.mkdir(exist_ok=True)
    for file in checkpoint.model_files():
        shutil.copyfile(file, run.unfinished / file.name)
    if options.effective("pissa_init") and options.pissa_convert:
        pissa.convert(checkpoint.path, run.pissa_start, run.path / "pissa_converted")
    base.generation_config.save_pretrained(run.unfinished)
    for file in run.unfinished.iterdir():
        if file.is_file():
            sync_file(file)
    for file in run.unfinished.iterdir():
        file.replace(run.path / file.name)
