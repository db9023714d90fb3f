"""How fast is Predict? Time it beside transformers and llama.cpp on a trained run, and time a decoding step.

    python -m benchmarks.predict WORKSPACE RUN FILE.csv [--rows 256] [--batch-sizes 32 64 128] [--peers ...]

The first column of FILE.csv has the prompts, as in the workspace that benchmarks.banking77 leaves. Every arm starts
with its model loaded and the adapter merged, and decodes greedily. Only Tuneboard's also encodes the prompts, holds
the answers to the labels and computes confidences. The GGUF files are kept in WORKSPACE.

Put a `llama-server` on the PATH that is built for this CPU. conda-forge's uses no AVX, and takes ten times as long.
"""

import argparse
import csv
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Any

import httpx2
import torch
from transformers import ContinuousBatchingConfig, GenerationConfig

from benchmarks.llama_cpp import serving
from benchmarks.quality import run_tuneboard
from core.config.job_options import Sampling
from core.data.tokens.encoded import Encoded
from core.inference.generation import Chat
from core.inference.loaded_model import LoadedModel, eos_token_ids
from core.inference.local_generator import LocalGenerator
from core.inference.predictor import Predictor
from core.inference.prompts import read_chat
from core.launch.environment import KEEP_PAGES
from core.predict.job import chunk_rows
from core.runs.model_ref import ModelRef
from core.runs.workspace import Workspace

MAX_NEW_TOKENS = 32
LLAMA_PARALLEL = 8  # Each slot computes the system prompt for itself.
LLAMA_SETTINGS = ("--flash-attn", "on", "--cache-ram", "0")  # No prompt comes twice, so none is worth saving.
PEERS = ("generate", "generate_batch", "f16", "q8_0")

Tokens = list[list[int]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("run")
    parser.add_argument("file", type=Path)
    parser.add_argument("--rows", type=int, default=256)
    parser.add_argument("--batch-sizes", type=int, nargs="+", default=[32, 64, 128], help="of `generate`")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS, help="the last two are llama.cpp's")
    parser.add_argument("--steps", type=int, default=24, help="of decoding, to time; 0 for none")
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine; it misses llama.cpp's work")
    arguments = parser.parse_args()
    if not KEEP_PAGES.keys() <= os.environ.keys():  # All arms get the allocator's settings that a job has.
        os.execve(sys.executable, sys.orig_argv, KEEP_PAGES | dict(os.environ))
    clock = time.process_time if arguments.cpu_time else time.perf_counter
    with arguments.file.open(newline="", encoding="utf-8") as file:
        texts = [row[0] for row in csv.reader(file)][1:]
    texts = texts[:: max(len(texts) // arguments.rows, 1)][: arguments.rows]
    chats = [Chat([{"role": "user", "content": text}]) for text in texts]
    predictor = Predictor.load(ModelRef.of_run(Workspace.locate(arguments.workspace).find(arguments.run), None))
    loaded = predictor.loaded
    labels = predictor.answer_format.literals if predictor.answer_format else ()
    prompts = [loaded.encoder.prompt_ids(read_chat(chat)) for chat in chats]
    generate(loaded, prompts[:2], 2)  # The weights are read from disk at their first use.

    started = clock()
    ours = predict(predictor, chats)
    our_seconds = clock() - started
    print(f"Tuneboard: {our_seconds:.1f} s for {len(chats)} rows on {torch.get_num_threads()} threads", flush=True)

    def compare(name: str, answer: Callable[[], Tokens]) -> None:
        started = clock()
        answers = answer()
        seconds = clock() - started
        ends = eos_token_ids(loaded.model)
        theirs = [loaded.encoder.decode([token for token in ids if token not in ends]).strip() for ids in answers]
        pairs = [pair for pair in zip(ours, theirs, strict=True) if not labels or pair[1] in labels]
        agreement = f"{sum(text == other for text, other in pairs)} of {len(pairs)} valid answers are equal"
        print(f"{name}: {seconds:.1f} s, {seconds / our_seconds:.2f} times Tuneboard's; {agreement}", flush=True)

    for size in arguments.batch_sizes if "generate" in arguments.peers else ():
        compare(f"generate, batch {size}", partial(generate, loaded, prompts, size))
    if arguments.steps:
        compare_decoding_steps(loaded, prompts, arguments.steps, clock)
    if "generate_batch" in arguments.peers:
        compare("generate_batch", partial(generate_batch, loaded, prompts))
    for gguf_type in (peer for peer in arguments.peers if not peer.startswith("generate")):
        gguf = exported(arguments.workspace.resolve(), arguments.run, gguf_type)
        with serving(
            gguf, "--threads", str(torch.get_num_threads()), *LLAMA_SETTINGS, parallel=LLAMA_PARALLEL
        ) as address:
            compare(f"llama.cpp, {gguf_type}", partial(ask_llama, address, prompts))


def predict(predictor: Predictor, chats: list[Chat]) -> list[str]:
    """The answers, from the chunks that the Predict job takes."""
    answers = []
    size = chunk_rows(predictor, None)
    for start in range(0, len(chats), size):
        predictor.forget_prompts()
        for one in sorted(predictor.predict(chats[start : start + size]), key=lambda one: one.index):
            answers.append(one.text)
    return answers


def generate(loaded: LoadedModel, prompts: Tokens, batch_size: int, **settings: Any) -> Tokens:
    """transformers' `generate`, on batches of like length."""
    end = eos_token_ids(loaded.model)[0]
    settings = {"max_new_tokens": MAX_NEW_TOKENS, "do_sample": False, "pad_token_id": end} | settings
    order = sorted(range(len(prompts)), key=lambda index: len(prompts[index]))
    answers: dict[int, list[int]] = {}
    for start in range(0, len(order), batch_size):
        indices = order[start : start + batch_size]
        width = len(prompts[indices[-1]])
        input_ids = torch.tensor([[end] * (width - len(prompts[index])) + prompts[index] for index in indices])
        mask = torch.arange(width, 0, -1) <= torch.tensor([[len(prompts[index])] for index in indices])
        device = loaded.model.device
        output = loaded.model.generate(input_ids.to(device), attention_mask=mask.long().to(device), **settings)
        answers.update(zip(indices, output[:, width:].tolist(), strict=True))
    return [answers[index] for index in range(len(prompts))]


def generate_batch(loaded: LoadedModel, prompts: Tokens) -> Tokens:
    """transformers' continuous batching, with pages so small that the system prompt's can be shared."""
    settings = GenerationConfig(max_new_tokens=MAX_NEW_TOKENS, eos_token_id=eos_token_ids(loaded.model))
    sizes = ContinuousBatchingConfig(page_size=8, num_blocks=1024, max_batch_tokens=256, max_requests_per_batch=32)
    outputs = loaded.model.generate_batch(prompts, settings, sizes)
    return [outputs[f"req_{index}"].generated_tokens for index in range(len(prompts))]


def exported(workspace: Path, run: str, gguf_type: str) -> Path:
    folder = workspace / f"{run}-{gguf_type}"
    if not folder.exists():
        run_tuneboard(workspace, "export", run, "--to", folder, "--format", "gguf", f"gguf_type={gguf_type}")
    return next(folder.glob("*.gguf"))


def ask_llama(address: str, prompts: Tokens) -> Tokens:
    """Each of the server's slots keeps its last prompt, and so computes the system prompt once."""
    settings = {"n_predict": MAX_NEW_TOKENS, "temperature": 0, "samplers": ["temperature"], "return_tokens": True}
    with httpx2.Client(base_url=address, timeout=None, trust_env=False) as client:

        def ask(prompt: list[int]) -> list[int]:
            return client.post("/completion", json={"prompt": prompt, **settings}).raise_for_status().json()["tokens"]

        with ThreadPoolExecutor(LLAMA_PARALLEL) as pool:
            return [*pool.map(ask, prompts)]


def compare_decoding_steps(loaded: LoadedModel, prompts: Tokens, count: int, clock: Callable[[], float]) -> None:
    """The median step, with answers that cannot end."""
    ends: list[float] = []

    def note_step(input_ids: torch.Tensor, scores: Any, **_: Any) -> torch.Tensor:
        ends.append(clock())
        return input_ids.new_zeros(1, dtype=torch.bool)

    def median_step() -> float:
        return 1000 * median(later - earlier for earlier, later in pairwise(ends))

    steps = {"min_new_tokens": count, "max_new_tokens": count}
    generate(loaded, prompts[:1], 1, stopping_criteria=[note_step], **steps)
    print(f"A decoding step of generate, 1 row: {median_step():.0f} ms")
    milliseconds = {}
    for rows in (1, 16):
        generator = LocalGenerator(loaded.model, loaded.encoder, None, {"suppress_tokens": eos_token_ids(loaded.model)})
        distinct = [Encoded([*prompts[0], 100 + row], []) for row in range(rows)]
        generator.add(generator.rows(distinct, Sampling(max_new_tokens=count)))
        ends.clear()
        while generator.is_busy:
            generator.step()
            ends.append(clock())
        milliseconds[rows] = median_step()
    one, many = milliseconds.values()
    print(f"Tuneboard's: 1 row {one:.0f} ms; 16 rows {many:.0f} ms, {many / one:.2f} times as long", flush=True)


if __name__ == "__main__":
    main()
