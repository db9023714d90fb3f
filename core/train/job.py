"""A training job, from its options to its saved model."""

import shutil
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from typing import Any

from torch import nn
from transformers import PreTrainedModel
from transformers.utils import logging

from core import __version__
from core.config.options import Options
from core.config.yaml_text import dump_config
from core.data.audit import Prepared
from core.files import replace_file, sync_file, write_json
from core.launch.job import Job, Stopped
from core.model.device import GIB, Device
from core.model.loading import load_model, stop_on
from core.model.source import fetch_description, fetch_weights
from core.model.tuners import apply_tuner
from core.problems import Failure, Problem, UserError
from core.runs import log
from core.runs.checkpoints import Checkpoint, all_checkpoints
from core.runs.folder import RunFolder
from core.runs.start import stored_options
from core.train.callbacks import FiniteCallback, FlowCallback, NothingLeft, SealCallback
from core.train.inputs import Inputs, prepare_inputs
from core.train.log_callback import LogCallback
from core.train.plots import draw_plots
from core.train.resolve import Resolver, Workload
from core.train.sft import SupervisedTrainer, build_trainer, check_extra_args
from core.train.summary import doubts, summarise

_LIBRARIES = ("torch", "transformers", "trl", "peft", "accelerate", "datasets")
_PROBES = 4


def run(job: Job) -> None:
    logging.disable_progress_bar()
    options = stored_options(job.run)
    check_extra_args(options)
    source = fetch_description(options)
    job.phase("tokenizing")
    inputs = prepare_inputs(options, source, partial(job.phase, "tokenizing"))
    _record_data(job, inputs.data)
    checkpoint = _rewind(job)
    fetch_weights(source, options, partial(job.phase, "downloading"))

    job.phase("loading")
    device = Device.find(options.use_cpu)
    resolver = Resolver(options.model_copy(update={"model_revision": source.commit}))
    base = load_model(source, resolver.precision(device))
    options = _resolve(job, resolver, base, inputs, device)
    stop_on(base, inputs.encoder.end_token_id)
    model = apply_tuner(base, options)
    _check_disk(job.run, model)

    assert isinstance(options.logging_steps, int) and isinstance(options.save_total_limit, int)
    logger = LogCallback(job, device, options.logging_steps, checkpoint.progress() if checkpoint else {})
    validated = [event["current_steps"] for event in log.read_all(job.run.trainer_log) if "eval_loss" in event]
    flow = FlowCallback(job, options.eval_first_step is True, max(validated, default=0))
    callbacks = [FiniteCallback(), logger, SealCallback(job, logger, options.save_total_limit), flow]
    trainer = build_trainer(job.run, options, device, model, inputs.encoder.tokenizer, inputs.data, callbacks)
    flow.validate = trainer.evaluate if inputs.data.validation else None
    try:
        with suppress(NothingLeft):
            trainer.train(resume_from_checkpoint=str(checkpoint.path) if checkpoint else None)
    finally:
        logger.flush()

    job.defer_stop()
    job.phase("saving")
    summary = summarise(job.run, model, device, trainer.state.global_step, logger.elapsed_seconds())
    job.run.update(summary=summary)
    if options.plot_loss:
        draw_plots(job.run)
    if job.stop_requested:
        job.say("aborted", step=trainer.state.global_step)
        raise Stopped
    _save_result(job.run, trainer, base)
    job.warn(*doubts(summary))
    job.say("finished")


def _record_data(job: Job, data: Prepared) -> None:
    fingerprint = data.fingerprint()
    earlier = job.run.stored().get("data")
    if earlier and earlier["fingerprint"] != fingerprint and all_checkpoints(job.run):
        raise UserError(Problem("data_changed", "dataset"))
    audit = data.audit.as_json()
    counts = {key: audit[key] for key in ("rows", "examples", "truncated", "tokens", "trained_tokens")}
    counts |= {"dropped": len(audit["dropped"]), "validation": data.held_out}
    job.run.update(data=counts | {"fingerprint": fingerprint})
    job.say("data", **counts)
    job.warn(*data.audit.warnings)
    probes = sorted((data.validation or data.train)[:50], key=lambda sequence: len(sequence.input_ids))[:_PROBES]
    write_json(job.run.probes, [{"input_ids": p.input_ids, "prompt_length": p.prompt_length} for p in probes])


def _rewind(job: Job) -> Checkpoint | None:
    """Find the newest whole checkpoint, and take the folder back to it."""
    found = None
    for checkpoint in reversed(all_checkpoints(job.run)):
        if checkpoint.is_whole(thorough=True):
            found = checkpoint
            job.say("resuming", step=found.step)
            break
        job.warn(Problem("checkpoint_damaged", step=checkpoint.step))
        checkpoint.remove()
    log.rewind(job.run.trainer_log, found.step if found else 0)
    job.run.update(summary=None)
    return found


def _resolve(job: Job, resolver: Resolver, base: PreTrainedModel, inputs: Inputs, device: Device) -> Options:
    config, data = inputs.config.get_text_config(), inputs.data
    work = Workload(
        parameters=base.num_parameters(),
        layers=config.num_hidden_layers,
        hidden_size=config.hidden_size,
        intermediate_size=getattr(config, "intermediate_size", None) or 4 * config.hidden_size,
        train_sequences=len(data.train),
        validation_sequences=len(data.validation),
        longest=max(len(sequence.input_ids) for sequence in (*data.train, *data.validation)),
    )
    resolver.choose("cutoff_len", data.audit.cutoff, "cutoff")
    resolver.choose("val_size", float(0 if resolver.options.eval_dataset else data.held_out), "validation")
    resolver.learning(work)
    resolver.memory(work, device)
    steps = resolver.schedule(work)
    replace_file(job.run.resolved, dump_config(resolver.options.model_dump(mode="json")).encode())
    choices: dict[str, Any] = job.run.stored().get("auto", {}) | resolver.choices
    versions = {"tuneboard": __version__} | {library: version(library) for library in _LIBRARIES}
    job.run.update(auto=choices, total_steps=steps, versions=versions, hardware=device.describe())
    job.say("plan", steps=steps, device=device.kind, dtype=resolver.options.dtype, rate=resolver.options.learning_rate)
    return resolver.options


def _check_disk(run: RunFolder, model: nn.Module) -> None:
    """Find out now, not after hours, that a checkpoint (weights and Adam's moments) and the result cannot be saved."""
    needed = 4 * sum(weight.nbytes for weight in model.parameters() if weight.requires_grad)
    free = shutil.disk_usage(run.path).free
    if free < needed:
        raise Failure(Problem("disk_too_small", needed=f"{needed / GIB:.2g}", free=f"{free / GIB:.2g}"))


def _save_result(run: RunFolder, trainer: SupervisedTrainer, base: PreTrainedModel) -> None:
    trainer.model.save_pretrained(run.unfinished)
    trainer.processing_class.save_pretrained(run.unfinished)
    base.generation_config.save_pretrained(run.unfinished)
    for file in run.unfinished.iterdir():
        if file.is_file():
            sync_file(file)
    for file in run.unfinished.iterdir():
        file.replace(run.path / file.name)
