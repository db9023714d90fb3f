"""One record for each value of `stage`. Whatever differs between stages is said here, and asked of the record."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from core.config import dataset_types
from core.config.dataset_types import DatasetType
from core.config.families import DECODER, ENCODER, ENCODER_DECODER, VISION, Family
from core.lazy import Lazy
from core.locale import translated
from core.problems import Problem

if TYPE_CHECKING:
    from core.config.options import Options


@dataclass(frozen=True)
class TrainerVariant:
    """A trainer that takes the place of a stage's usual one where `applies` holds."""

    applies: Callable[[Options, Family], bool]
    trainer: Lazy


@dataclass(frozen=True, kw_only=True)
class Stage:
    name: str
    title: str  # in English; a locale translates it as `stages.<name>`

    # What it takes
    dataset_type: DatasetType
    options: tuple[str, ...] = ()  # those that apply only in the stages that list them
    families: tuple[Family, ...] = (DECODER, VISION)
    encoder: Lazy | None = None  # takes the place of the family's, if examples become tokens in another way
    conflicts: Callable[[Options], Iterable[Problem]] = lambda options: ()
    example: str | None = None  # the config in `examples/` that Try the example loads
    image_example: str | None = None  # the same, for a model that takes images
    own_defaults: tuple[str, ...] = ()  # the options to which core/model/stage_defaults.py may give another default

    # How it trains
    trainer: Lazy  # a subclass of `BaseTrainer`
    trainer_variants: tuple[TrainerVariant, ...] = ()
    head: Lazy | None = None  # a `core.model.heads.Head`, if the result gives scores and writes no text
    is_reward_model: bool = False  # Its result can be another run's `reward_model`.
    needs_reference: Callable[[Options], bool] = lambda options: False
    learning_rate_factor: Callable[[Options], float] = lambda options: 1.0  # of the automatic rate for `sft`
    default_kl_weight: float = 0.0  # what `beta: auto` becomes
    packs_by_default: bool = False
    shardable: bool = True  # It works under FSDP and ZeRO-3.

    # What it logs and charts
    metric: str = "loss"  # what a run is judged by, in training and as `eval_<metric>` in validation
    eval_metrics: tuple[str, ...] = ("eval_loss",)  # those that a sweep can rank by
    # The best checkpoint is that of the first of these that validation reports and that is informative.
    # Its trainer must give each row's score: see `MicroBatchOutput.row_scores`.
    result_metrics: tuple[str, ...] = ("eval_loss",)
    charts: tuple[str, ...] = ("loss",)  # The chart opens with the first.

    # How it is evaluated and exported
    evaluator: Lazy  # a `core.evaluate.evaluators.Evaluator`
    export_formats: tuple[str, ...] = ("merged", "adapter", "gguf")
    snippet: str | None = None  # the entry in core/export/snippets.py that takes the place of the family's

    @property
    def label(self) -> str:
        return translated(f"stages.{self.name}", self.title)

    @property
    def generates(self) -> bool:
        """Its result writes text, so it can be talked to, served and trained further."""
        return self.head is None

    @property
    def learns_to_stop(self) -> bool:
        """It trains the EOS token of a chat template."""
        return self.generates and not self.dataset_type.is_plain_text

    @property
    def is_online(self) -> bool:
        """It learns from completions that it generates."""
        return self.dataset_type.is_prompt_only

    @property
    def has_rewards(self) -> bool:
        return "reward_funcs" in self.options

    @property
    def has_teacher(self) -> bool:
        return "teacher_model" in self.options

    def trainer_for(self, options: Options, family: Family) -> Lazy:
        variants = (variant.trainer for variant in self.trainer_variants if variant.applies(options, family))
        return next(variants, self.trainer)


def _dpo_needs_reference(options: Options) -> bool:
    return options.pref_loss not in ("orpo", "simpo")


def _kto_conflicts(options: Options) -> Iterator[Problem]:
    if options.global_batch_size < 2:
        yield Problem("kto_needs_batch", "per_device_train_batch_size")


def _classify_conflicts(options: Options) -> Iterator[Problem]:
    if options.tuner.prepends_tokens:
        yield Problem("classifier_takes_no_prompt", "finetuning_type")
    if options.streaming:
        yield Problem("classifier_cannot_stream", "streaming")


_FAST_PATH_OPTIONS = ("fast_path", "torch_compile")
# For a stage whose sequences are known before it trains. The others need the graphs' memory to generate.
_GRAPH_OPTIONS = (*_FAST_PATH_OPTIONS, "cuda_graphs")
_TOKEN_LOSS_OPTIONS = ("packing", "shift_attn", *_GRAPH_OPTIONS, "cp_size", "sp_size")
_ONLINE_OPTIONS = (
    "reward_funcs", "reward_pattern", "reward_length", "reward_model", "reward_file", "reward_weights",
    "num_generations", "max_completion_length", "temperature", "beta", *_FAST_PATH_OPTIONS,
)  # fmt: skip
_DISTILL_OPTIONS = ("teacher_model", "distill_beta", "max_completion_length", "temperature", *_FAST_PATH_OPTIONS)
_PREFERENCE_METRICS = ("eval_loss", "eval_accuracy", "eval_margin")
_PREFERENCE_CHARTS = ("loss", "margin", "accuracy")
_SEQ2SEQ = TrainerVariant(
    lambda options, family: family.is_encoder_decoder, Lazy(".train.stages.seq2seq:Seq2SeqTrainer")
)
_SEQUENCE_PARALLEL = TrainerVariant(
    lambda options, family: options.sequence_parallel_size > 1, Lazy(".train.parallel.sequence:SequenceParallelTrainer")
)
_REFERENCE_FREE = TrainerVariant(
    lambda options, family: not _dpo_needs_reference(options), Lazy(".train.stages.dpo:ReferenceFreeTrainer")
)

SFT = Stage(
    name="sft",
    title="Answers (SFT)",
    dataset_type=dataset_types.PROMPT_COMPLETION,
    options=(
        *_TOKEN_LOSS_OPTIONS,
        *("long_examples", "train_on_prompt", "mask_history", "loss_scale", "eval_samples", "predict_with_generate"),
    ),
    families=(DECODER, VISION, ENCODER_DECODER),
    example="support_tickets",
    image_example="shapes",
    own_defaults=("num_train_epochs", "load_best_model_at_end"),
    trainer=Lazy(".train.stages.sft:SftTrainer"),
    trainer_variants=(_SEQ2SEQ, _SEQUENCE_PARALLEL),
    eval_metrics=("eval_loss", "eval_accuracy", "eval_exact_match", "eval_rouge_l"),
    result_metrics=("eval_answer_accuracy", "eval_loss"),  # The loss on labels often rises while accuracy improves.
    evaluator=Lazy(".evaluate.evaluators:AnswerEvaluator"),
)
CLASSIFY = Stage(
    name="classify",
    title="Labels (classifier)",
    dataset_type=dataset_types.CLASSIFICATION,
    options=("multi_label", "label_separator", "long_examples"),
    families=(ENCODER, DECODER),
    encoder=Lazy(".model.description:classification_encoder"),
    conflicts=_classify_conflicts,
    example="classify",
    own_defaults=(
        "finetuning_type",
        "per_device_train_batch_size",
        "num_train_epochs",
        "lr_scheduler_type",
        "warmup_ratio",
        "weight_decay",
    ),
    trainer=Lazy(".train.stages.classify:ClassifierTrainer"),
    head=Lazy(".model.label_head:LABEL_HEAD"),
    learning_rate_factor=lambda options: 0.4,
    shardable=False,
    metric="accuracy",
    eval_metrics=("eval_accuracy", "eval_macro_f1", "eval_micro_f1", "eval_loss"),
    result_metrics=("eval_accuracy", "eval_loss"),
    charts=("accuracy", "loss"),
    evaluator=Lazy(".evaluate.evaluators:ClassifierEvaluator"),
    export_formats=("merged", "adapter", "onnx"),
    snippet="classifier",
)
PT = Stage(
    name="pt",
    title="Plain text (pretraining)",
    dataset_type=dataset_types.LANGUAGE_MODELING,
    options=_TOKEN_LOSS_OPTIONS,
    example="pt",
    trainer=Lazy(".train.stages.sft:SftTrainer"),
    trainer_variants=(_SEQUENCE_PARALLEL,),
    learning_rate_factor=lambda options: 0.5,
    packs_by_default=True,
    evaluator=Lazy(".evaluate.evaluators:AnswerEvaluator"),
)
# The stages below push answers apart, which soon breaks a model at the learning rate of `sft`.
DPO = Stage(
    name="dpo",
    title="Preferences (DPO)",
    dataset_type=dataset_types.PREFERENCE,
    options=("pref_loss", "pref_beta", "pref_ftx", "simpo_gamma", "long_examples", "eval_samples", *_GRAPH_OPTIONS),
    example="dpo",
    trainer=Lazy(".train.stages.dpo:DpoTrainer"),
    trainer_variants=(_REFERENCE_FREE,),
    needs_reference=_dpo_needs_reference,
    learning_rate_factor=lambda options: 0.3 if options.pref_loss == "orpo" else 0.1,
    eval_metrics=_PREFERENCE_METRICS,
    result_metrics=("eval_accuracy",),
    charts=_PREFERENCE_CHARTS,
    evaluator=Lazy(".evaluate.evaluators:PreferenceEvaluator"),
)
KTO = Stage(
    name="kto",
    title="Good and bad (KTO)",
    dataset_type=dataset_types.UNPAIRED_PREFERENCE,
    options=(
        "pref_beta",
        "kto_chosen_weight",
        "kto_rejected_weight",
        "long_examples",
        "eval_samples",
        *_GRAPH_OPTIONS,
    ),
    conflicts=_kto_conflicts,
    example="kto",
    trainer=Lazy(".train.stages.kto:KtoTrainer"),
    needs_reference=lambda options: True,
    learning_rate_factor=lambda options: 0.1,
    eval_metrics=_PREFERENCE_METRICS,
    result_metrics=("eval_accuracy",),
    charts=_PREFERENCE_CHARTS,
    evaluator=Lazy(".evaluate.evaluators:PreferenceEvaluator"),
)
REWARD_MODEL = Stage(
    name="rm",
    title="Preferences (reward model)",
    dataset_type=dataset_types.PREFERENCE,
    options=("long_examples", *_GRAPH_OPTIONS),
    example="rm",
    trainer=Lazy(".train.stages.rm:RewardTrainer"),
    head=Lazy(".model.value_head:VALUE_HEAD"),
    is_reward_model=True,
    learning_rate_factor=lambda options: 0.3,
    shardable=False,
    eval_metrics=_PREFERENCE_METRICS,
    result_metrics=("eval_accuracy",),
    charts=_PREFERENCE_CHARTS,
    evaluator=Lazy(".evaluate.evaluators:RewardModelEvaluator"),
    export_formats=("merged", "adapter"),
    snippet="reward_model",
)
GRPO = Stage(
    name="grpo",
    title="Rewards (GRPO)",
    dataset_type=dataset_types.PROMPT_ONLY,
    options=(*_ONLINE_OPTIONS, "long_examples", "eval_samples"),
    example="grpo",
    trainer=Lazy(".train.stages.online:GrpoTrainer"),
    needs_reference=lambda options: options.kl_weight > 0,
    learning_rate_factor=lambda options: 0.1,
    shardable=False,
    metric="reward",
    eval_metrics=("eval_reward",),
    result_metrics=("eval_reward",),
    charts=("reward", "completion_length", "loss"),
    evaluator=Lazy(".evaluate.evaluators:RewardEvaluator"),
)
RLOO = replace(
    GRPO,
    name="rloo",
    title="Rewards (RLOO)",
    example="rloo",
    trainer=Lazy(".train.stages.online:RlooTrainer"),
    default_kl_weight=0.05,
)
DISTILL = Stage(
    name="distill",
    title="A teacher (distillation)",
    dataset_type=dataset_types.PROMPT_ONLY,
    options=(*_DISTILL_OPTIONS, "long_examples", "eval_samples"),
    example="distill",
    trainer=Lazy(".train.stages.distill:DistillationTrainer"),
    learning_rate_factor=lambda options: 0.5,
    shardable=False,
    charts=("loss", "completion_length"),
    evaluator=Lazy(".evaluate.evaluators:DistillationEvaluator"),
)

STAGES = {stage.name: stage for stage in (SFT, CLASSIFY, PT, DPO, KTO, REWARD_MODEL, GRPO, RLOO, DISTILL)}
# The options that define a stage's loss. Where two runs differ in one, their losses cannot be compared.
LOSS_OPTIONS = (
    "pref_loss", "pref_beta", "pref_ftx", "simpo_gamma", "kto_chosen_weight", "kto_rejected_weight", "teacher_model",
    "distill_beta", "loss_scale", "train_on_prompt", "mask_history",
)  # fmt: skip
