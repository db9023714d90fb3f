"""Before the first step: capture CUDA graphs for the sizes of micro-batch that this run will meet."""

from collections.abc import Iterator
from itertools import islice

import torch

from core.diagnosis import is_out_of_memory
from core.locale import Phrase, phrase
from core.model.lora_targets import has_experts
from core.model.memory import optimizer_copies
from core.problems import Problem
from core.train.dataloader import BATCH_KEY
from core.train.fast import attention
from core.train.fast.flat import flatten
from core.train.fast.graph_sizes import BatchSize, choose_sizes
from core.train.fast.graphs import DecoderGraphs
from core.train.fast.path import FastPath
from core.train.fast.selfcheck import capture_and_compare, reason_for
from core.train.micro_batches import MicroBatch
from core.train.trainer import BaseTrainer

_SAMPLED_MICRO_BATCHES = 128


def capture_graphs(trainer: BaseTrainer, path: FastPath, longest: int, largest: MicroBatch) -> None:
    """Give the path its graphs, if they replay what the eager step computes.

    `longest` is the length of the run's longest example, and `largest` the micro-batch that takes the most memory.
    """
    job = trainer.context.job
    device = path.base.device
    try:
        if reason := _obstacle(trainer, path):
            raise NotImplementedError(reason)
        job.phase("capturing")
        with torch.random.fork_rng(devices=[device] if device.type == "cuda" else []):
            _capture(trainer, path, longest, _sides(largest))
    except Exception as error:
        problem = Problem("no_cuda_graphs", "cuda_graphs", reason=reason_for(error))
        is_fault = not (isinstance(error, NotImplementedError) or is_out_of_memory(error))
    else:
        return
    trainer.execution.release_graphs()
    trainer.model.zero_grad()
    if is_fault or "cuda_graphs" not in job.run.read_record().auto:
        job.warn(problem)


def _obstacle(trainer: BaseTrainer, path: FastPath) -> Phrase | None:
    if not attention.is_on_cuda(next(trainer.model.parameters())):
        return phrase("values.needs_cuda")
    obstacles = {
        "DeepSpeed": not trainer.data_parallel.can_sync_afterwards,  # It reduces in hooks, which a replay does not run.
        "shift_attn": path.shift_group_size,
        "MoE": has_experts(path.base),  # On most GPUs, a capture would copy an expert's weights for each token.
    }
    names = [name for name, is_there in obstacles.items() if is_there]
    return phrase("values.not_with", name=names[0]) if names else None


def _capture(trainer: BaseTrainer, path: FastPath, longest: int, largest: MicroBatch) -> None:
    sample = {
        BatchSize.of(flatten(micro_batch, torch.device("cpu"))): micro_batch
        for micro_batch in islice(_micro_batches(trainer), _SAMPLED_MICRO_BATCHES)
    }
    if not sample:  # This rank gets only fillers.
        return
    sizes = choose_sizes(list(sample), trainer.execution.micro_batch_tokens, longest)
    # A size is checked with the largest micro-batch that it would take, and left out if there is none.
    checks = {next((size for size in sizes if size.holds(batch)), None): sample[batch] for batch in sorted(sample)}
    checked_sizes = [size for size in checks if size]
    graphs = DecoderGraphs(path.base, checked_sizes, trainer.accelerator.autocast)
    path.graphs = trainer.execution.graphs = graphs
    reserve = torch.empty(_bytes_to_reserve(trainer), dtype=torch.uint8, device=path.base.device)
    trainer.execution.begin([])
    capture_and_compare(path, graphs, trainer.model, [checks[size] for size in checked_sizes])
    if trainer.accelerator.num_processes > 1:  # No rank can retry after an OOM, so an eager pass must fit as well.
        with graphs.suspended(), trainer.accelerator.autocast():
            loss = path.token_loss(trainer.model, largest).loss
        loss.backward()
        trainer.model.zero_grad()
    del reserve


def _micro_batches(trainer: BaseTrainer) -> Iterator[MicroBatch]:
    """This rank's from the run's start, whichever step it resumes at."""
    loader = trainer.get_train_dataloader()
    batches = (batch for _ in range(_SAMPLED_MICRO_BATCHES) for batch in loader)
    for batch in islice(batches, _SAMPLED_MICRO_BATCHES):
        shard = trainer.data_parallel.shard(batch[BATCH_KEY].sequences)
        for micro_batch in trainer.split_batch(shard.sequences):
            yield _sides(micro_batch)


def _sides(micro_batch: MicroBatch) -> MicroBatch:
    return [side for sequence in micro_batch for side in sequence.sides]


def _bytes_to_reserve(trainer: BaseTrainer) -> int:
    """For the optimizer's state and its step's temporaries, and DDP's buckets. None can use the graphs' memory."""
    trained = sum(weight.nbytes for weight in trainer.model.parameters() if weight.requires_grad)
    buckets = 1 if trainer.context.strategy.kind == "DDP" else 0
    return int(trained * (optimizer_copies(trainer.context.options) + 1 + buckets))
