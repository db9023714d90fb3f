"""Check a GGUF file with llama.cpp itself: it should compute what the trained model does, on the same tokens."""

import math
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx2
import torch

from core.data.tokens.encode import Encoder
from core.export import conversations
from core.export.context import ANSWER_TOKENS, ExportContext
from core.export.gguf.metadata import FileMetadata
from core.export.template import rewritten_chats
from core.export.verify import TOLERANCE, Comparison, is_nearer_to_base, prompts_of_logits
from core.inference.generation import Chat
from core.problems import Failure, Problem, UserError

PROGRAM = "llama-server"
_POSITIONS = 32  # at which probabilities are compared
_TOP_TOKENS = 20
_LEAST_LOGPROB = -60.0  # The server takes the logarithm of a float32 probability, which may have become 0.
Post = Callable[..., dict[str, Any]]  # (route, **body) -> the response's JSON


def verify(context: ExportContext, file: Path, metadata: FileMetadata, *dtypes: str) -> None:
    """`ExportContext.verify` for a file that only llama.cpp can read."""
    context.phase("verifying")
    context.accept(*compare(context, file, metadata, *dtypes))


def compare(context: ExportContext, file: Path, metadata: FileMetadata, *dtypes: str) -> tuple[Comparison, bool]:
    """How far llama.cpp's log-probabilities are from the trained model's, and whether they are the base's instead."""
    context_length = metadata.context_length
    prompts = prompts_of_logits(context.probes)
    rows = [row for row, prompt in enumerate(prompts) if len(prompt) + 1 < context_length]
    if not rows:
        raise UserError(Problem("gguf_context_too_short", "format", length=context_length))
    rows = rows[:: math.ceil(len(rows) / _POSITIONS)]
    with serving(file, min(max(len(prompts[row]) for row in rows) + 2, context_length)) as post:
        ids, theirs = top_logprobs(post, [prompts[row] for row in rows])

    def ours(logits: torch.Tensor) -> torch.Tensor:
        return logits[rows].log_softmax(-1).gather(1, ids).clamp(min=_LEAST_LOGPROB)

    expected = ours(context.expected)
    differences = (theirs - expected).abs().amax(1)
    comparison = Comparison(
        # Rounding sends a few tokens to other experts. A fault in the file shows at nearly every position.
        difference=differences.quantile(0.75 if metadata.has_experts else 1.0).item(),
        allowed=max(TOLERANCE[dtype] for dtype in ("llama.cpp", *dtypes)) * context.expected.abs().max().item(),
        same_top_token=(ids[:, 0] == context.expected[rows].argmax(-1)).float().mean().item(),
        positions=len(rows),
    )
    is_base = context.base_logits is not None and is_nearer_to_base(theirs, ours(context.base_logits), expected)
    return comparison, is_base


def top_logprobs(post: Post, prompts: list[list[int]]) -> tuple[torch.Tensor, torch.Tensor]:
    """The likeliest tokens after each prompt and their log-probabilities, both with the shape (prompts, tokens)."""
    # The server reports nothing for half a character, so it is made to sample a letter. That changes no probability.
    settings = {"n_predict": 1, "n_probs": _TOP_TOKENS, "logit_bias": [["a", 1e4]]}
    replies = [post("completion", prompt=prompt, **settings) for prompt in prompts]
    tops = [reply["completion_probabilities"][0]["top_logprobs"] for reply in replies]
    ids = torch.tensor([[token["id"] for token in top] for top in tops])
    logprobs = [[math.nan if token["logprob"] is None else token["logprob"] for token in top] for top in tops]
    return ids, torch.tensor(logprobs).clamp(min=_LEAST_LOGPROB)


def cross_check(context: ExportContext, file: Path, encoder: Encoder) -> None:
    """Compare llama.cpp's prompt tokens and greedy answer with ours, for the summary. Warns of any difference."""
    chats = [Chat([{"role": "user", "content": context.summary["prompt"]}]), *conversations.PLAIN]
    with serving(file, len(context.prompt_ids) + 2 * ANSWER_TOKENS) as post:

        def agrees(chats: list[Chat]) -> bool:
            return all(ids == prompt_tokens(post, chat) for chat, ids in conversations.expected_prompts(encoder, chats))

        same_tokens = agrees(chats)
        if same_tokens and not agrees(rewritten_chats(context, encoder)):
            context.job.warn(Problem("llama_differs_with_tools"))
        greedy = {"temperature": 0, "repeat_penalty": 1, "n_predict": ANSWER_TOKENS, "return_tokens": True}
        try:
            reply = post("completion", prompt=context.prompt_ids, **greedy)
            if reply["stop_type"] == "eos":
                answer = encoder.decode(reply["tokens"][:-1])
            else:
                answer = encoder.decode(reply["tokens"]) + "…"
        except httpx2.HTTPStatusError as error:  # It refuses to send an answer that is not valid UTF-8.
            answer = error.response.text
    checks = {"same_tokens": same_tokens, "same_answer": answer == context.summary["answer"], "answer": answer}
    context.summary["llama_cpp"] = checks
    if not checks["same_tokens"]:
        context.job.warn(Problem("llama_tokens_differ"))
    if not checks["same_answer"]:
        context.job.warn(Problem("llama_answer_differs", theirs=answer[:200], ours=context.summary["answer"][:200]))


def prompt_tokens(post: Post, chat: Chat) -> list[int] | None:
    """The tokens that the server makes of a conversation. None if it refuses it."""
    tools = {"tools": chat.tools} if chat.tools else {}
    try:
        prompt = post("apply-template", messages=chat.messages, **tools)["prompt"]
    except httpx2.HTTPStatusError:
        return None
    return post("tokenize", content=prompt, add_special=True)["tokens"]


@contextmanager
def serving(file: Path, context_length: int) -> Iterator[Post]:
    """Run `llama-server` on the file, on a socket in a private folder. Its output goes to the job's log."""
    with tempfile.TemporaryDirectory() as folder:
        socket = f"{folder}/llama.sock"
        settings = ["--ctx-size", str(context_length), "--parallel", "1", "--jinja", "--log-verbosity", "1"]
        server = subprocess.Popen(
            [PROGRAM, "--model", str(file), "--host", socket, *settings], stdin=subprocess.DEVNULL
        )
        client = httpx2.Client(transport=httpx2.HTTPTransport(uds=socket), base_url="http://llama", timeout=None)
        try:
            while server.poll() is None and not _is_ready(client):
                time.sleep(0.05)
            if server.returncode is not None:
                raise Failure(Problem("gguf_not_loaded"))
            yield lambda route, **body: client.post(f"/{route}", json=body).raise_for_status().json()
        except httpx2.HTTPError as error:
            raise Failure(Problem("program_failed", program=PROGRAM)) from error
        finally:
            client.close()
            server.kill()
            server.wait()


def _is_ready(client: httpx2.Client) -> bool:
    with suppress(httpx2.TransportError):
        return client.get("/health").is_success
    return False
