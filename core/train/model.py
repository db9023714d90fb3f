"""Load the model that a run trains, as it begins or resumes, and the reference model or teacher that a stage needs."""

import time
from dataclasses import dataclass

from torch import nn
from transformers import PreTrainedModel

from core.config.options import Options
from core.inference.loaded_model import LoadedModel
from core.inference.teacher import Teacher
from core.launch.job import Job
from core.model import pissa
from core.model.embeddings import init_added_tokens
from core.model.experts import autocast_experts
from core.model.heads import head_of
from core.model.inputs import TrainingInputs
from core.model.loading import add_eos_tokens, copy_sharing_weights, load_model, refuse_offloaded
from core.model.lora_targets import adapts_experts, has_experts
from core.model.source import MODEL_OPTION, ModelSource
from core.model.tuners import apply_tuner, is_untrained
from core.problems import Problem, UserError
from core.runs.folder import RunFolder
from core.train.parallel.fsdp import give_placeholders, match_rank_0
from core.train.parallel.ranks import Ranks
from core.train.prepare import PreparedRun


@dataclass(frozen=True)
class LoadedModels:
    base: PreTrainedModel  # still without an adapter or a head
    reference: PreTrainedModel | None
    seconds: float  # that the loading took
    must_train_eos: bool  # The model can learn to stop only if its EOS token's embedding is trained too.


def load_models(prepared: PreparedRun, ranks: Ranks, dtype: str) -> LoadedModels:
    """Load the base model, and the reference model if the stage needs one.

    A run that trains the model itself resumes with its checkpoint's weights. An adapter's are loaded by the trainer.
    """
    options = prepared.options
    began = time.monotonic()
    if prepared.checkpoint and not options.trains_adapter:
        base = _load_checkpoint(prepared, ranks, ModelSource.saved_in(prepared.checkpoint.path, options), dtype)
    else:
        base = _load_original(prepared, ranks, dtype)
    reference = _load_reference(prepared, ranks, base, dtype).eval() if options.needs_reference else None
    seconds = round(time.monotonic() - began, 2)
    inputs = prepared.inputs
    can_tell = _may_need_eos_embedding(inputs, options) and not ranks.holds_placeholders
    [must_train_eos] = ranks.any(can_tell and _has_untrained_eos(base, prepared))
    return LoadedModels(base, reference, seconds, must_train_eos)


def load_teacher(job: Job, prepared: PreparedRun, loaded: LoadedModels) -> Teacher | None:
    if not prepared.teacher:
        return None
    return Teacher(prepared.teacher, LoadedModel(loaded.base, prepared.inputs.encoder), job.warn)


def make_trainable(job: Job, loaded: LoadedModels, prepared: PreparedRun, options: Options) -> nn.Module:
    """Apply the tuner and add the stage's head. Returns the model to train."""
    base, inputs = loaded.base, prepared.inputs
    trained_tokens = set(inputs.added)
    if inputs.family.generates and not options.stage_spec.encoder:  # A stage's own encoder ends no answers.
        add_eos_tokens(base, inputs.encoder.end_token_ids)
        _check_eos_embedding(job, loaded.must_train_eos, inputs, options)
        if loaded.must_train_eos:
            trained_tokens.add(inputs.encoder.end_token_id)
    checkpoint = prepared.checkpoint.path if prepared.checkpoint else None
    model = apply_tuner(base, inputs.encoder.tokenizer, options, sorted(trained_tokens), checkpoint)
    if options.applies("lora_experts") and has_experts(base):
        job.log_message("experts_adapted" if adapts_experts(model) else "experts_frozen")
    if options.effective("pissa_init"):
        pissa.save_or_restore_initial(model, job.run.pissa_start)
    head = head_of(options)
    if head and prepared.checkpoint:
        head.load(model, prepared.checkpoint.path)
    elif head:
        head.create(model, inputs)
    return model


def _load(prepared: PreparedRun, ranks: Ranks, source: ModelSource, dtype: str) -> PreTrainedModel:
    device = "cpu" if ranks.strategy.shards_weights else prepared.device.kind
    model = load_model(source, dtype, prepared.options, "meta" if ranks.holds_placeholders else device)
    if ranks.holds_placeholders:
        give_placeholders(model)
    if ranks.strategy.kind == "FSDP":
        match_rank_0(model, ranks)
    refuse_offloaded(model)
    if has_experts(model):
        autocast_experts(model)
    return model


def _load_original(prepared: PreparedRun, ranks: Ranks, dtype: str) -> PreTrainedModel:
    model = _load(prepared, ranks, prepared.source, dtype)
    init_added_tokens(model, prepared.inputs.added, prepared.options.embedding_size_multiple_of)
    return model


def _load_checkpoint(prepared: PreparedRun, ranks: Ranks, checkpoint: ModelSource, dtype: str) -> PreTrainedModel:
    model = _load(prepared, ranks, checkpoint, dtype)
    # The trainer writes a pad token into a checkpoint's config, often the EOS token, whose row would stop learning.
    embeddings = model.get_input_embeddings()
    if embeddings.padding_idx is not None:
        embeddings.padding_idx = prepared.inputs.config.get_text_config(decoder=True).pad_token_id
    return model


def _load_reference(prepared: PreparedRun, ranks: Ranks, base: PreTrainedModel, dtype: str) -> PreTrainedModel:
    """The model as it was before training. It shares the base weights where training leaves those as they are."""
    options = prepared.options
    base_weights_change = options.effective("pissa_init") or ranks.strategy.shards_weights
    if options.trains_adapter and not base_weights_change:
        return copy_sharing_weights(base, own_embeddings=False)
    return _load_original(prepared, ranks, dtype)


def _may_need_eos_embedding(inputs: TrainingInputs, options: Options) -> bool:
    """Whether the model is to learn to stop, by a token whose embedding would stay frozen."""
    learns_to_stop = inputs.family.generates and options.stage_spec.learns_to_stop
    return learns_to_stop and not (options.tuner.trains_all_weights or inputs.encoder.end_token_id in inputs.added)


def _has_untrained_eos(base: PreTrainedModel, prepared: PreparedRun) -> bool:
    """Whether the run began with an untrained EOS token. The weights of its own checkpoint no longer tell."""
    if prepared.checkpoint and not prepared.options.trains_adapter:
        warnings = RunFolder(prepared.checkpoint.path.parent).read_record().warnings
        return any(warning["code"] == "end_token_trained" for warning in warnings)
    return is_untrained(base, prepared.inputs.encoder.end_token_id)


def _check_eos_embedding(job: Job, must_train: bool, inputs: TrainingInputs, options: Options) -> None:
    """Warn of an EOS token whose embedding has to be trained, or refuse the run if it cannot be."""
    encoder = inputs.encoder
    is_added = encoder.end_token_id in inputs.added
    if options.tuner.prepends_tokens and (must_train or is_added):  # Prompt tuning trains no embedding.
        job.warn(Problem("end_token_stays", MODEL_OPTION, token=encoder.end_token))
    elif must_train:
        job.warn(Problem("end_token_trained", MODEL_OPTION, token=encoder.end_token))
    if must_train and options.effective("lora_post_process_for_vllm"):
        raise UserError(Problem("vllm_takes_no_rows", "lora_post_process_for_vllm"))
