"""Before the first step: take the fast path if it proves right for this model, and try the largest micro-batch."""

import os
from collections.abc import Callable
from functools import partial

import torch

from core.config.declaration import AUTO
from core.config.options import Options
from core.data.tokens.encoded import Encoded
from core.launch.outcome import FAST_PATH_RESTART
from core.model.inputs import TrainingInputs
from core.model.memory import GIB, optimizer_copies
from core.problems import Problem, UserError, cause_phrase
from core.train.capture import capture_graphs
from core.train.execution import Execution
from core.train.fast.fallback import Fallback, Work
from core.train.fast.path import FastPath
from core.train.fast.selfcheck import StageCheck, check_compiled, enable_if_correct, reason_for
from core.train.fast.shifted import group_size_for
from core.train.parallel.ranks import Ranks
from core.train.plan import RunPlan
from core.train.prepare import PreparedRun
from core.train.resolve import Workload
from core.train.trainer import BaseTrainer


def configure_execution(trainer: BaseTrainer, ranks: Ranks, prepared: PreparedRun, plan: RunPlan) -> None:
    """Set `trainer.execution`, and record it in `run.json`."""
    job, options = trainer.context.job, trainer.context.options
    assert isinstance(options.max_tokens_per_pass, int)
    sample_ids = _sample_ids(trainer)
    # It has the stock path, until the fast one has passed its self-check.
    execution = Execution(job, trainer.model, trainer.stock_path, options.max_tokens_per_pass)
    trainer.execution = execution
    trainer.fallback = Fallback(job, execution, trainer.stock_path)
    trainer.model.train()  # A new PEFT wrapper says that it is training, around a base that is not.
    execution.checkpoint_layers(plan.memory.checkpointed_layers)
    if options.gradient_checkpointing or "gradient_checkpointing" in job.run.read_record().auto:  # not if refused
        execution.prefer_checkpointing(plan.workload.longest)

    fast_path, is_compiled = None, False
    has_faulted = any(warning["code"] == FAST_PATH_RESTART for warning in job.run.read_record().warnings)
    if _wants_fast_path(options, prepared.inputs) and not (trainer.context.is_sharded or has_faulted):
        with torch.random.fork_rng(devices=[]), trainer.accelerator.autocast():
            fast_path, is_compiled = _checked_fast_path(trainer, sample_ids)
    execution.path = fast_path or trainer.stock_path
    if options.effective("shift_attn") and not fast_path:
        if not has_faulted:
            raise UserError(Problem("shift_attn_needs_fast_path", "shift_attn"))
        job.warn(Problem("shift_attn_dropped", "shift_attn"))

    # On a CPU a trial costs a whole step, and running out of RAM kills the process. So try only if memory is tight.
    memory_is_tight = plan.memory.is_tight(prepared.device.free_bytes)
    [wants_trial] = ranks.any(not options.is_online and (memory_is_tight or not prepared.device.is_cpu))
    if wants_trial:
        examples = _largest_micro_batch(trainer, plan.workload, sample_ids)
        if trainer.context.is_sharded:  # The sharding happens only as training begins, so this joins the first step.
            trainer.memory_trial = trainer.split_batch(examples)[:1]
        else:
            job.phase("trying")
            _run_memory_trial(trainer, examples)
    if options.effective("cuda_graphs") is True and isinstance(execution.path, FastPath):
        largest = _largest_micro_batch(trainer, plan.workload, sample_ids)
        capture_graphs(trainer, execution.path, plan.workload.longest, largest)

    description = {
        "path": "fast" if trainer.fallback.is_on_fast_path else "stock",
        "compiled": is_compiled and trainer.fallback.is_on_fast_path,
        "tried_largest_pass": wants_trial,
        **execution.describe(),
        "estimated_peak_gib": round(plan.memory.peak_bytes / GIB, 2),
    }
    job.run.update(execution=description)
    job.log_message("execution", **description)


def _sample_ids(trainer: BaseTrainer) -> list[int]:
    """The text tokens of the first training sequence, from which to make up examples."""
    input_ids = next(iter(trainer.train_dataset))["input_ids"][0]
    vision = trainer.context.encoder.vision
    return [token for token in input_ids if not vision or token not in vision.processor.image_token_ids]


def _wants_fast_path(options: Options, inputs: TrainingInputs) -> bool:
    is_requested = options.applies("fast_path") and options.fast_path
    is_supported = inputs.family.fast_path and not inputs.has_images
    if not (is_requested and is_supported):
        return False
    # Virtual tokens must precede each example. NEFTune's noise and dynamic RoPE follow the length of a row.
    needs_separate_rows = (
        options.tuner.prepends_tokens or options.neftune_noise_alpha or options.rope_scaling == "dynamic"
    )
    accelerate_compiles = os.environ.get("ACCELERATE_DYNAMO_BACKEND", "NO") != "NO"
    has_custom_execution = options.device_map or options.flash_attn != AUTO or accelerate_compiles
    return not (needs_separate_rows or has_custom_execution)


def _checked_fast_path(trainer: BaseTrainer, sample_ids: list[int]) -> tuple[FastPath | None, bool]:
    """The fast path, if it passes its self-check, and whether it is compiled."""
    job, options = trainer.context.job, trainer.context.options
    for key, default in trainer.stock_only_arguments.items():
        if options.extra_args.get(key) not in (None, default):
            job.warn(Problem("fast_path_bypassed", "extra_args", key=key))
            return None, False
    job.phase("checking")
    autocast = bool(options.bf16 or options.fp16)
    low_precision = autocast or options.dtype != "float32" or bool(options.quantization_bit)
    try:
        # It changes nothing in the model yet.
        path = FastPath(trainer.model, trainer.aux_loss_coef, autocast, trainer.on_this_rank(trainer.compute_fast))
    except Exception as error:
        job.warn(Problem("fast_path_unsupported", "fast_path", reason=reason_for(error)))
        return None, False
    if options.effective("shift_attn"):
        max_length = options.block_size if options.stage_spec.dataset_type.is_plain_text else options.cutoff_len
        assert isinstance(max_length, int)
        path.shift_group_size = group_size_for(max_length)
    check = partial(_self_check, trainer, path, sample_ids, low_precision)
    if problem := check():
        job.warn(problem)
        return None, False
    if not options.torch_compile:
        return path, False
    job.phase("compiling")
    if problem := _compile(path, trainer.model, sample_ids, check):
        job.warn(problem)
        path.set_compiled(False)
        path.set_enabled(True)
        return path, False
    return path, True


def _self_check(trainer: BaseTrainer, path: FastPath, sample_ids: list[int], low_precision: bool) -> Problem | None:
    """Enable the path if it gives the model's results and the stage's; or return why not."""
    stage = StageCheck(trainer.stock_path, trainer.self_check_batch)
    with trainer.without_aux_loss():
        problem = enable_if_correct(path, trainer.model, sample_ids, low_precision, stage)
    trainer.execution.begin([])  # TRL may have turned on checkpointing in every layer.
    return problem


def _compile(
    path: FastPath, model: torch.nn.Module, sample_ids: list[int], check: Callable[[], Problem | None]
) -> Problem | None:
    """Compile the layers, and return a problem unless they then run compiled and give the right result."""
    try:
        path.set_compiled(True)
    except Exception as error:
        return Problem("not_compiled", "torch_compile", reason=reason_for(error))
    if problem := check():
        return Problem("not_compiled", "torch_compile", reason=cause_phrase(problem))
    return check_compiled(path, model, sample_ids)


def _largest_micro_batch(trainer: BaseTrainer, workload: Workload, sample_ids: list[int]) -> list[Encoded]:
    """Made-up examples that fill a micro-batch, as long as the longest real one, with a loss on every token."""
    tokens = max(workload.longest, min(trainer.execution.micro_batch_tokens, workload.largest_step))
    count, remainder = divmod(tokens, workload.longest)
    lengths = [workload.longest] * count + [remainder]
    text = sample_ids * (workload.longest // len(sample_ids) + 1)
    examples = []
    for number, length in enumerate(lengths):
        if length > 1:
            first_token = number % workload.shape.vocabulary  # so that no two share a prefix
            examples.append(trainer.dummy_example(Encoded([first_token, *text[: length - 1]], [(1, length, 1.0)])))
    return examples


def _run_memory_trial(trainer: BaseTrainer, examples: list[Encoded]) -> None:
    """Run forward and backward while holding all that a later step will: gradients, and the optimizer's state."""
    model, execution = trainer.model, trainer.execution
    trained = [weight for weight in model.parameters() if weight.requires_grad]
    copies = optimizer_copies(trainer.context.options)
    if trainer.context.strategy.kind == "DDP":  # Its buckets hold the gradients once more.
        copies += 1
    optimizer_state = [weight.new_zeros(int(weight.numel() * copies)) for weight in trained]

    def run_passes(work: Work) -> None:
        for micro_batch, _ in work:
            execution.begin(micro_batch)
            for weight in trained:
                weight.grad = torch.zeros_like(weight)
            with trainer.accelerator.autocast():
                loss = execution.path.compute(model, micro_batch).loss
            loss.backward()

    def attempt() -> None:
        micro_batches = trainer.fallback.split(lambda: execution.split(examples))
        trainer.fallback.run(run_passes, [(micro_batch, 1) for micro_batch in micro_batches], lambda _: True)

    with torch.random.fork_rng(devices=[]):
        execution.retry_on_oom(attempt)
    model.zero_grad()
    optimizer_state.clear()
