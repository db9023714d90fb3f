"""The trainer that every stage builds on.

transformers' loop runs as usual, but each of its batches is the global batch of one optimizer step, the same on every
rank. `training_step` takes this rank's shard of it, splits that into micro-batches by their tokens, and accumulates
their gradients. So neither the split nor the number of ranks changes the gradient, apart from dropout and a MoE's
auxiliary loss.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import torch
from peft import PeftModel
from transformers import PrinterCallback, Trainer

from core.config.devices import Strategy
from core.config.options import Options
from core.data.tokens.encode import Encoder
from core.data.tokens.encoded import Encoded
from core.inference.teacher import Teacher
from core.launch.job import Job
from core.model.batches import Batch
from core.model.heads import head_of
from core.model.private.accelerate import without_gathering
from core.model.private.transformers import CheckpointWeightsMixin
from core.model.private.trl import PretokenizedMixin, discard_trl_metrics
from core.model.shapes import empty_shape_cache
from core.model.vllm_adapter import peft_adapter_folder
from core.train.dataloader import BATCH_KEY, GlobalBatch, build_dataloader, collate
from core.train.execution import Execution
from core.train.fast.fallback import Fallback, Work
from core.train.fast.path import FastPath
from core.train.loss_scale import with_finite_gradients
from core.train.micro_batches import MicroBatch, MicroBatchOutput, StockPath
from core.train.optimizers import apply_loraplus
from core.train.parallel.data_parallel import DataParallelGroup, Shard, StepPlan
from core.train.validation import ValidationInterrupted, Validator

T = TypeVar("T")
_Base = Trainer if TYPE_CHECKING else object


@dataclass(frozen=True)
class TrainerContext:
    """What a trainer needs beside transformers' arguments."""

    job: Job
    options: Options  # with no `auto` left
    encoder: Encoder
    strategy: Strategy
    ref_model: Any = None  # the model as it was before training, if the stage's loss needs it
    teacher: Teacher | None = None

    @property
    def is_sharded(self) -> bool:
        """Whether the ranks split the weights or each sequence, so that none can run the model by itself."""
        return self.strategy.shards_weights or self.options.sequence_parallel_size > 1


class BaseTrainer(CheckpointWeightsMixin, PretokenizedMixin, _Base):  # type: ignore[misc, valid-type]
    """A mixin that goes before one of TRL's trainers, or transformers' `Trainer`, among a stage's bases.

    A stage sets `config_class` and implements `compute_micro_batch`. It may override the other methods of that section.
    """

    config_class: ClassVar[type]  # `TrainingArguments`, or TRL's subclass for the trainer
    validator_class: ClassVar[type[Validator]] = Validator
    metric_names: ClassVar[tuple[str, ...]] = ("accuracy",)  # of `MicroBatchOutput.metric_sums`
    # The keys of `extra_args` that only the stock path honours, each with the value at which it does nothing.
    stock_only_arguments: ClassVar[dict[str, Any]] = {"use_liger_kernel": False}
    execution: Execution  # `configure_execution` sets it before training.
    fallback: Fallback  # likewise

    def __init__(self, context: TrainerContext, **kwargs: Any) -> None:
        self.context = context
        super().__init__(**kwargs)
        self._keep_adapter_in_float32()
        self.remove_callback(PrinterCallback)
        self.processing_class = context.encoder.processor
        self.data_collator = collate
        self.current_gradient_accumulation_steps = 1  # TRL divides its losses by this.
        self.data_parallel = DataParallelGroup(self.accelerator, context.strategy, context.options)
        self.validator = self.validator_class(self)
        pad_multiple = getattr(self.args, "pad_to_multiple_of", None) or 1
        self.stock_path = StockPath(self.on_this_rank(self.compute_micro_batch), pad_multiple)
        self.global_batch = GlobalBatch([], [])  # of the latest step
        self.memory_trial: list[MicroBatch] = []  # These join the next step, with no loss.
        self._step_items = 1
        self._step_metric_sums = torch.zeros(())

    # One optimizer step

    def training_step(
        self, model: torch.nn.Module, inputs: dict[str, GlobalBatch], num_items_in_batch: Any = None
    ) -> torch.Tensor:
        """Compute the gradient of a global batch, and return this rank's loss. `Trainer` then steps the optimizer."""
        if not (model.training and self.model.training):  # A validation switches only what DDP or DeepSpeed wraps.
            model.train()
        self._set_reference_mode(training=True)
        self.global_batch = inputs[BATCH_KEY]
        empty_shape_cache(self.args.device)
        if self.accelerator.num_processes == 1:
            self.execution.grow_back()
        shard = self.prepare_batch(self.global_batch.sequences)
        tokens_seen = self.state.num_input_tokens_seen

        def compute() -> torch.Tensor:
            self.state.num_input_tokens_seen = tokens_seen  # A step that is computed again counts once.
            return self.in_micro_batches(shard, partial(self.accumulate_gradients, model))

        if self.accelerator.scaler and self.context.strategy.kind in ("NO", "DDP"):
            return with_finite_gradients(compute, model, self.accelerator, self.state.global_step + 1)
        return compute()

    def in_micro_batches(self, shard: Shard, run_plan: Callable[[StepPlan], T]) -> T:
        """Split the shard into micro-batches, and give them to `run_plan`. One process retries after an OOM."""

        def attempt() -> T:
            micro_batches = self.fallback.split(partial(self.split_batch, shard.sequences))
            num_items = self.num_items(shard.sequences)
            step_plan = self.data_parallel.plan_step(micro_batches, num_items, shard.filler)
            return run_plan(step_plan)

        if self.accelerator.num_processes > 1:  # A retry on one rank would leave the others waiting.
            return attempt()
        return self.execution.retry_on_oom(attempt)

    def accumulate_gradients(self, model: torch.nn.Module, step_plan: StepPlan) -> torch.Tensor:
        """Run forward and backward on each micro-batch. Each loss is divided by the items in the whole global batch."""
        work = [(micro_batch, 0) for micro_batch in self.memory_trial] + step_plan.micro_batches
        self.memory_trial = []
        # DDP cannot take back a reduction that has begun. So the fast path's comes after all that might be redone.
        syncs_afterwards = self.fallback.is_on_fast_path and self.data_parallel.can_sync_afterwards
        run = partial(self._forward_and_backward, model, step_plan.num_items, not syncs_afterwards)
        if self.data_parallel.can_sync_afterwards:
            loss, metric_sums = self.fallback.run(run, work, lambda sums: self._is_finite(sums[0]))
        else:
            loss, metric_sums = self.fallback.run_or_restart(run, work)
        if syncs_afterwards:
            self.data_parallel.sync_afterwards(model)
        self._step_items = step_plan.num_items
        self._step_metric_sums = self.accelerator.reduce(metric_sums)
        self.state.num_input_tokens_seen += step_plan.num_tokens
        return loss

    def _forward_and_backward(
        self, model: torch.nn.Module, num_items: int, syncs: bool, work: Work
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """This rank's loss and metric sums. With `syncs`, the last backward pass reduces the ranks' gradients."""
        if not syncs:
            model.zero_grad()  # This may be the redoing of a step whose gradient was not finite.
        world_size = self.accelerator.num_processes  # Ranks average their gradients, where we want the sum.
        real_micro_batches = max(sum(loss_factor for _, loss_factor in work), 1)
        losses, metric_sums = [], []
        try:
            for number, (micro_batch, loss_factor) in enumerate(work, 1):
                self.execution.begin(micro_batch)
                gradient_sync = self.data_parallel.gradient_sync(model, is_last=syncs and number == len(work))
                with gradient_sync, self.micro_batch_context(micro_batch):
                    # The stage's `compute_fast`, or its `compute_micro_batch`: configure.py chooses.
                    output = self.execution.path.compute(model, micro_batch)
                    loss = output.loss * (loss_factor * world_size / num_items)
                    if output.aux_loss is not None:
                        loss = loss + output.aux_loss * (loss_factor / real_micro_batches)
                    self.data_parallel.backward(loss)
                losses.append(loss.detach())
                metric_sums.append(output.metric_sums.reshape(-1) * loss_factor)
        except Exception:  # A retry must start from nothing.
            self.accelerator.sync_gradients = True
            model.zero_grad()
            raise
        return torch.stack(losses).sum(), torch.stack(metric_sums).sum(0)

    def _is_finite(self, loss: torch.Tensor) -> bool:
        """Whether a step's loss and gradient are. With float16 the scaler expects some gradients to overflow."""
        gradients = [weight.grad for weight in self.model.parameters() if weight.grad is not None]
        norm = 0.0 if self.accelerator.scaler else torch.nn.utils.get_total_norm(gradients)
        return bool((loss + norm).isfinite())

    # What a stage defines

    @staticmethod
    def config_arguments(options: Options, batch_size: int) -> dict[str, Any]:
        """The stage's own arguments for `config_class`. `batch_size` is one device's examples in a step."""
        return {}

    def compute_micro_batch(self, model: torch.nn.Module, sequences: MicroBatch) -> MicroBatchOutput:
        """The forward pass. Returns the loss and the metrics, summed over the micro-batch's items."""
        raise NotImplementedError

    def compute_fast(self, path: FastPath, model: torch.nn.Module, sequences: MicroBatch) -> MicroBatchOutput:
        """The same on the fast path, for a stage that lists `fast_path` among its options."""
        raise NotImplementedError

    def self_check_batch(self, sequences: list[Encoded]) -> MicroBatch:
        """Turn three made-up answers to one prompt into a micro-batch, on which the two paths must agree."""
        return [*map(self.dummy_example, sequences)]

    @property
    def aux_loss_coef(self) -> float:
        """The coefficient of a MoE's load-balancing loss, or 0."""
        return self.router_aux_loss_coef if getattr(self, "aux_loss_enabled", False) else 0.0

    @contextmanager
    def without_aux_loss(self) -> Iterator[None]:
        """A context in which TRL adds no load-balancing loss. It depends on how a batch is laid out."""
        was_enabled = getattr(self, "aux_loss_enabled", False)
        self.aux_loss_enabled = False
        try:
            yield
        finally:
            self.aux_loss_enabled = was_enabled

    @cached_property
    def reference_path(self) -> FastPath:
        """The fast path of the reference model, to be used within its `enabled`."""
        return FastPath(self.context.ref_model)

    def num_items(self, sequences: list[Encoded]) -> int:
        """The count of what the loss is a mean over, as in transformers' `num_items_in_batch`."""
        return len(sequences)

    def metrics_from_sums(self, num_items: float, sums: list[float]) -> dict[str, float]:
        """The metrics to log beside the loss, from `metric_sums` added up over all micro-batches and ranks."""
        return {name: total / num_items for name, total in zip(self.metric_names, sums, strict=True)}

    def prepare_batch(self, sequences: list[Encoded]) -> Shard:
        """Do what needs the whole global batch, and return this rank's shard of it."""
        return self.data_parallel.shard(sequences)

    def split_batch(self, sequences: list[Encoded]) -> list[MicroBatch]:
        return self.execution.split(sequences)

    def micro_batch_context(self, sequences: MicroBatch) -> AbstractContextManager[None]:
        """A context around one micro-batch's forward and backward pass."""
        return nullcontext()

    def dummy_example(self, sequence: Encoded) -> Encoded:
        """Turn made-up tokens into an example of this stage, to test the memory with."""
        return sequence

    def to_device(self, batch: Batch) -> Batch:
        return {name: tensor.to(self.args.device) for name, tensor in batch.items()}

    # Data loading

    def get_train_dataloader(self) -> Any:
        options = self.context.options
        shuffle = options.train_sampling_strategy == "random"
        return build_dataloader(self.train_dataset, options.global_batch_size, self.args, shuffle)

    def get_eval_dataloader(self, eval_dataset: Any = None) -> Any:
        dataset = self.eval_dataset if eval_dataset is None else eval_dataset
        return build_dataloader(dataset, self.context.options.global_batch_size, self.args, shuffle=False)

    def get_batch_samples(self, epoch_iterator: Iterator[Any], num_batches: int, device: Any) -> tuple[list[Any], None]:
        """As `Trainer`'s, but without counting labels: `StepPlan.num_items` is that count."""
        return list(islice(epoch_iterator, num_batches)), None

    # Validation

    def evaluate(self, *args: Any, **kwargs: Any) -> dict[str, float]:
        # A data loader draws from the global generator, which would make dropout depend on when we validated.
        with torch.random.fork_rng(devices=[]):
            try:
                return super().evaluate(*args, **kwargs)
            except ValidationInterrupted:
                self.control.should_evaluate = False
                self.control.should_save = self.control.should_training_stop = True
                return {}

    def evaluation_loop(self, *args: Any, **kwargs: Any) -> Any:
        self.validator.reset()
        output = super().evaluation_loop(*args, **kwargs)
        output.metrics.update(self.validator.compute())
        return output

    @torch.no_grad()
    def prediction_step(
        self, model: torch.nn.Module, inputs: dict[str, GlobalBatch], *_: Any, **__: Any
    ) -> tuple[None, None, None]:
        self._set_reference_mode(training=False)
        empty_shape_cache(self.args.device)
        self.validator.update(model, inputs[BATCH_KEY].sequences)
        return None, None, None

    # Logging, the optimizer and checkpoints

    def log(self, logs: dict[str, float], *args: Any, **kwargs: Any) -> None:
        """Log our metrics in place of TRL's, which are means of the micro-batches' means, and depend on the split."""
        discard_trl_metrics(self)
        if "loss" in logs:
            logs = logs | self.metrics_from_sums(self._step_items, self._step_metric_sums.tolist())
        Trainer.log(self, logs, *args, **kwargs)

    def create_optimizer(self, *args: Any, **kwargs: Any) -> Any:
        is_new = self.optimizer is None
        optimizer = super().create_optimizer(*args, **kwargs)
        if is_new and (ratio := self.context.options.effective("loraplus_lr_ratio")):
            apply_loraplus(optimizer, self.model, ratio)
        return optimizer

    def save_model(self, output_dir: str | None = None, *args: Any, **kwargs: Any) -> None:
        """Save the model, and beside it the stage's head, if it has one."""
        super().save_model(output_dir, *args, **kwargs)
        head = head_of(self.context.options)
        if head and self.args.should_save:
            head.save(self.model, Path(output_dir or self.args.output_dir))

    def weights_to_resume_from(self, checkpoint: Path) -> Path | None:
        """Only an adapter's. A whole model comes loaded, since `Trainer` would skip the keys that loading renames."""
        return peft_adapter_folder(checkpoint) if isinstance(self.model, PeftModel) else None

    def create_model_card(self, *args: Any, **kwargs: Any) -> None:
        """Do nothing. TRL would put a card for a Hub repository in the run folder at every save."""

    def on_this_rank(self, compute: Callable[..., MicroBatchOutput]) -> Callable[..., MicroBatchOutput]:
        """`compute`, without TRL's gathering of its metrics. The ranks' micro-batches differ in number and size."""

        def compute_alone(*arguments: Any) -> MicroBatchOutput:
            with without_gathering(self.accelerator):
                return compute(*arguments)

        return compute_alone

    def _keep_adapter_in_float32(self) -> None:
        """TRL casts QLoRA's weights to 16 bits, and PEFT `modules_to_save`. Rounding would lose their small updates."""
        if isinstance(self.model, PeftModel) and (self.args.bf16 or self.args.fp16):
            for weight in self.model.parameters():
                if weight.requires_grad:
                    weight.data = weight.data.float()

    def _set_reference_mode(self, training: bool) -> None:
        """Make an 8-bit reference model round as the policy does: on a CPU, that depends on a layer's `training`."""
        if self.context.ref_model and self.context.options.quantization_bit == 8:
            for layer in self.context.ref_model.modules():
                layer.training = training and isinstance(layer, torch.nn.Linear)
