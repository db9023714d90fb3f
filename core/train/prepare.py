"""All that precedes loading the weights: encode and record the data, download the model, and find a checkpoint."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path

from transformers import TrainerCallback

from core.config.options import Options
from core.data.columns.types import with_column_types
from core.files import replace_file
from core.inference.base_check import check_base_description, check_base_weights, record_base
from core.inference.teacher_description import describe_teacher, teacher_fingerprint, teacher_of, weights_source
from core.launch.job import Job
from core.model.description import load_config
from core.model.device import Device
from core.model.inputs import TrainingInputs, prepare_inputs
from core.model.prompt_choices import CHOSEN_OPTIONS
from core.model.quantized_formats import is_dequantized, method_of, quantization_of
from core.model.rope import context_limit
from core.model.source import ModelSource, fetch_config_and_tokenizer, fetch_weights
from core.model.teacher import TEACHER_OPTION
from core.problems import Problem, UserError
from core.rewards.user_functions import functions_in
from core.runs.checkpoints import Checkpoint, all_checkpoints
from core.runs.lineage import run_model_at, takes_shared_system_prompt
from core.runs.model_ref import ModelRef
from core.runs.provenance import record_provenance
from core.runs.released_data import with_released_reading
from core.runs.seen import history_for_run
from core.runs.stored import stored_options, with_own_base
from core.runs.teacher import teacher_name
from core.train.build import trainer_class_for
from core.train.callbacks.user import load_user_callbacks
from core.train.data_record import record_data
from core.train.lengths import sibling_trials, with_recorded_lengths
from core.train.merge_parent import needs_own_base, write_own_base
from core.train.resolve import Resolver
from core.train.resume import record_fingerprint, rewind_to_checkpoint
from core.train.trainer import BaseTrainer


@dataclass(frozen=True)
class PreparedRun:
    options: Options  # Some are still `auto`.
    source: ModelSource
    inputs: TrainingInputs
    trainer_class: type[BaseTrainer]
    device: Device
    checkpoint: Checkpoint | None  # to resume from
    user_callbacks: list[TrainerCallback]
    teacher: ModelRef | None = None

    @property
    def pinned_options(self) -> Options:
        """The options, with the commit that was downloaded as `model_revision`."""
        return self.options.model_copy(update={"model_revision": self.source.commit or self.options.model_revision})

    @property
    def first_step(self) -> int:
        """The number of steps that are done already."""
        return self.checkpoint.step if self.checkpoint else 0


def prepare(job: Job) -> PreparedRun:
    """Prepare the run. Rank 0 must do this before the other ranks, which write nothing."""
    options = with_column_types(with_released_reading(stored_options(job.run), job.run))
    is_resuming = bool(all_checkpoints(job.run))
    if is_resuming and job.is_main:  # before the data, whose tokens would change with the tokenizer
        check_base_description(job.run, fetch_config_and_tokenizer(options), options)
    options, source, inputs = _prepare_data(job, options)
    if job.is_main and not (is_resuming and job.run.provenance.exists()):
        record_provenance(job.run, source, inputs.data.examples)
    trainer_class = trainer_class_for(options, inputs.family)
    reward_file = options.effective("reward_file")
    if reward_file and job.is_main:
        _copy_reward_file(job, reward_file)
    user_callbacks = load_user_callbacks(job, options)
    fetch_weights(source, partial(job.phase, "downloading"))
    teacher = _fetch_teacher(job, options) if options.effective(TEACHER_OPTION) else None
    device = Device.find(options.use_cpu, options.gpu_memory_fraction)
    device.check_toolchain()
    if needs_own_base(options):
        write_own_base(job, options, source, Resolver(options).resolve_precision(device))
        options = with_own_base(options, job.run)
        options, source, inputs = _prepare_data(job, options)
    job.phase("loading")
    if is_dequantized(stored := quantization_of(inputs.config.to_dict())):
        job.log_message("dequantizing", method=method_of(stored))
    if job.is_main and is_resuming:
        check_base_weights(job.run, source)
    if job.is_main and not (is_resuming and job.run.base_snapshot.exists()):
        record_base(job.run, source, options)
    if reward_model := run_model_at(options.effective("reward_model"), "reward_model"):
        if_changed = Problem("reward_model_changed", "reward_model", run=reward_model.name)
        record_fingerprint(job, "reward_model", reward_model.identity, if_changed)
    checkpoint = rewind_to_checkpoint(job)
    return PreparedRun(options, source, inputs, trainer_class, device, checkpoint, user_callbacks, teacher)


def _fetch_teacher(job: Job, options: Options) -> ModelRef:
    """Download the teacher's weights, and make sure that they are those that any checkpoint has learnt from."""
    teacher = teacher_of(options, job.run)
    fetch_weights(weights_source(teacher), partial(job.phase, "downloading"))
    if job.is_main:
        if_changed = Problem("teacher_changed", TEACHER_OPTION, teacher=teacher_name(options))
        record_fingerprint(job, TEACHER_OPTION, teacher_fingerprint(teacher), if_changed)
    return teacher_of(options, job.run)  # now at the recorded commit


def _prepare_data(job: Job, options: Options) -> tuple[Options, ModelSource, TrainingInputs]:
    """Fetch the tokenizer and encode the data. Rank 0 records the result, and the others check theirs against it.

    The options come back with their lengths resolved, since RoPE scaling needs those to load the model.
    """
    record = job.run.read_record()
    if not job.is_main:
        options = with_recorded_lengths(options, record)
        chosen = {key: record.auto[key]["value"] for key in ("default_system", *CHOSEN_OPTIONS) if key in record.auto}
        options = options.model_copy(update=chosen)
    source = fetch_config_and_tokenizer(options)
    job.phase("tokenizing")
    created = datetime.fromisoformat(record.created_at)
    adopt = takes_shared_system_prompt(options, job.run)
    history = history_for_run(job.run)
    # A sweep of release 0.1 goes on prompting as it began, since its trials are ranked against each other.
    is_settled = job.run.resolved.exists() or bool(history.split and not history.split.by_prompt)
    inputs = prepare_inputs(
        options,
        source,
        partial(job.phase, "tokenizing"),
        created,
        sibling_trials(options, record),
        history,
        adopt_system_prompt=adopt,
        may_choose_prompting=not is_settled,
        teacher=describe_teacher(options, job.run),
    )
    resolver = Resolver(options)
    resolver.resolve_system_prompt(inputs.shared_system_prompt)
    resolver.adopt(inputs.choices)
    resolver.resolve_lengths(inputs.data.cutoff, context_limit(load_config(source)))
    if job.is_main:
        job.run.update(auto=record.auto | resolver.choices, finetuning_type=resolver.options.finetuning_type)
        record_data(job, inputs, options)
    elif inputs.data.fingerprint(options.streaming) != job.run.read_record().fingerprints["data"]:
        raise UserError(Problem("data_differs_here", "dataset"))
    return resolver.options, source, inputs


def _copy_reward_file(job: Job, file: Path) -> None:
    """Copy the user's file into the run folder. Once there is a checkpoint, the copy stays as it is."""
    is_final = job.run.reward_file.exists() and all_checkpoints(job.run)
    if file.is_file() and not is_final:
        job.run.inputs.mkdir(exist_ok=True)
        replace_file(job.run.reward_file, file.read_bytes())
    job.log_message("rewards", names=", ".join(functions_in(job.run.reward_file)))
