"""Generation and export of a trained run, against its adapter as stock PEFT loads it on the CPU."""

from pathlib import Path
from typing import Any

import torch

from core.config.job_options import Sampling
from core.config.jobs import EXPORT
from core.doctor import reference
from core.doctor.bench import Bench, require
from core.doctor.training import IN_32_BITS, ROWS, access_to, require_state, tiny_model, tolerance_of, trained
from core.inference.generation import Chat, in_prompt_order
from core.inference.loading import load_generators
from core.runs.folder import RunFolder
from core.runs.model_ref import ModelRef
from core.runs.record import State
from core.scheduler.control import wait
from core.scheduler.request import JobRequest

_NEW_TOKENS = 16
_MARGIN = 2  # Training must have moved a log-probability by this many tolerances, or the base would pass too.


def generation(bench: Bench) -> str:
    """Generate for one batch of prompts of unlike lengths. Tokens may tie, so their log-probabilities are compared."""
    run = trained(bench)
    generator = load_generators(ModelRef.of_run(run, None), with_base=False)["tuned"]
    chats = [Chat([{"role": "user", "content": row["prompt"]}]) for row in ROWS]
    completions = in_prompt_order(generator.generate(chats, Sampling(max_new_tokens=_NEW_TOKENS), logprobs=True))
    prompts = [prompt for prompt, _ in reference.encoded_rows(tiny_model(bench))]
    rows = [(prompt, completion.token_ids) for prompt, completion in zip(prompts, completions, strict=True)]
    tokens = torch.tensor([[token] for _, answer in rows for token in answer])
    actual = torch.tensor([[value] for completion in completions for value in completion.logprobs or ()])

    tuned, base = (_logprobs(reference.load(tiny_model(bench), adapter), rows) for adapter in (run.path, None))
    measured = _compare(run, actual, tuned.gather(1, tokens), base.gather(1, tokens))
    shortfall = (tuned.max(-1, keepdim=True).values - tuned.gather(1, tokens)).max().item()
    require(shortfall <= 2 * _tolerance(run), f"A greedy token's log-probability is {shortfall:.2g} below the best.")
    return f"{len(tokens)} tokens for {len(rows)} prompts in one batch. {measured}"


def export(bench: Bench) -> str:
    run = trained(bench)
    target = bench.folder / "export"
    job = JobRequest(EXPORT, bench.workspace, access_to(bench), {"export_dir": str(target)}).on_run(run).start()
    require_state(wait(job), State.FINISHED)
    return compare_export(bench, run, target)


def compare_export(bench: Bench, run: RunFolder, target: Path) -> str:
    rows = reference.encoded_rows(tiny_model(bench))
    require(reference.encoded_rows(target) == rows, "The exported tokenizer makes other tokens.")
    tuned, base = (_logprobs(reference.load(tiny_model(bench), adapter), rows) for adapter in (run.path, None))
    measured = _compare(run, _logprobs(reference.load(target), rows), tuned, base)
    return f"Stock transformers loads the merged model. {measured}"


@torch.no_grad()
def _logprobs(model: Any, rows: list[tuple[list[int], list[int]]]) -> torch.Tensor:
    return torch.cat([reference.logprobs(model, prompt, answer) for prompt, answer in rows])


def _tolerance(run: RunFolder) -> float:
    return 1e-3 if tolerance_of(run) == IN_32_BITS else 0.2


def _compare(run: RunFolder, actual: torch.Tensor, tuned: torch.Tensor, base: torch.Tensor) -> str:
    allowed = _tolerance(run)
    error = (actual - tuned).abs().max().item()
    moved = (base - tuned).abs().max().item()
    measured = (
        f"Log-probabilities differ from stock PEFT's by {error:.1e} (allowed: {allowed:g}); "
        f"the base's differ by {moved:.1f}."
    )
    require(error <= allowed and moved > _MARGIN * allowed, measured)
    return measured
