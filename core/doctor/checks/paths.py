"""The fast path, checkpointed and compiled, against the stock one. Both run in this machine's default precision."""

from contextlib import closing
from typing import Any

from core.doctor.bench import Bench, Skipped, require
from core.doctor.checks.machine import require_compilation
from core.doctor.probes import ActivationProbe, CompilationProbe, EagerProbe
from core.doctor.training import Curve, compare, device_of, require_execution, train, trained
from core.runs.folder import RunFolder

_GRAPH_TOKENS = 256  # so that a step has several micro-batches, which take turns in a graph's buffers


def fast_path(bench: Bench) -> str:
    return _compare_with_stock(bench, trained(bench))


def checkpointed(bench: Bench) -> str:
    with closing(ActivationProbe()) as without:
        train(bench, [without], gradient_checkpointing=False, max_steps=2)
    with closing(ActivationProbe()) as probe:
        run = train(bench, [probe], gradient_checkpointing=True)
    held = f"It holds {probe.peak / without.peak:.0%} of the activations."
    require(probe.peak < without.peak / 2, f"Checkpointing saves too little. {held}")
    return f"{held} {_compare_with_stock(bench, run)}"


def compiled(bench: Bench) -> str:
    return _train_compiled(bench, gradient_checkpointing=False)


def compiled_checkpointed(bench: Bench) -> str:
    return _train_compiled(bench, gradient_checkpointing=True)


def cuda_graphs(bench: Bench) -> str:
    device = device_of(bench)
    if not (device.kind == "cuda" and device.has_bf16):
        raise Skipped("CUDA graphs need a GPU with FlashAttention, from Ampere on.")
    with closing(EagerProbe()) as probe:
        run = train(bench, [probe], cuda_graphs=True, max_tokens_per_pass=_GRAPH_TOKENS)
    record = run.read_record()
    sizes = (record.execution or {}).get("cuda_graphs")
    require(sizes, " ".join(["The run has no CUDA graphs.", *(warning["cause"] for warning in record.warnings)]))
    require(not probe.calls, f"The run says that it has CUDA graphs, but {probe.calls} of its passes ran eagerly.")
    return f"Sizes that are replayed: {sizes}. {_compare_with_stock(bench, run)}"


def _train_compiled(bench: Bench, **values: Any) -> str:
    require_compilation(bench)
    with closing(CompilationProbe()) as probe:
        run = train(bench, [probe], torch_compile=True, **values)
    require_execution(run, compiled=True)
    require(probe.graphs, "The run says that it is compiled, but its steps go through no compiled graph.")
    return f"A step goes through {probe.graphs} compiled graphs. {_compare_with_stock(bench, run)}"


def _compare_with_stock(bench: Bench, run: RunFolder) -> str:
    require_execution(run, path="fast")
    stock = trained(bench, fast_path=False)
    require_execution(stock, path="stock")
    return compare(run, Curve.of(stock), "the stock path")
