"""Tokens a second of `tuneboard serve` for one client and for many at once, through the official client on loopback.

python -m benchmarks.serving [--model NAME] [--clients 16] [--tokens 64] [--rounds 2]

In a round both arms ask the same questions, greedily and streamed. Each round has new ones, and the many clients go
first, so that only the single client can find a prompt in the server's cache.
"""

import argparse
import asyncio
import os
import secrets
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from itertools import cycle, islice, product

import openai

from benchmarks.turns import TUNEBOARD

_TASKS = (
    "Explain {} to a child.",
    "Write a long story about {}.",
    "List ten facts about {}, and say why each matters.",
)
_TOPICS = (
    "the tides", "bread", "an old lighthouse", "honey bees", "the printing press", "a night train", "glaciers",
    "chess", "the desert", "a lost key", "volcanoes", "the violin", "a market town", "owls", "maps", "the moon",
)  # fmt: skip


@dataclass(frozen=True)
class Answer:
    text: str
    tokens: int
    first_token_seconds: float


@dataclass(frozen=True)
class Round:
    answers: list[Answer]
    seconds: float

    @property
    def tokens_a_second(self) -> float:
        return sum(answer.tokens for answer in self.answers) / self.seconds


async def ask(client: openai.AsyncOpenAI, model: str, question: str, tokens: int) -> Answer:
    start = time.perf_counter()
    stream = await client.chat.completions.create(
        model=model,
        messages=[{"role": "user", "content": question}],
        max_tokens=tokens,
        temperature=0,
        stream=True,
        stream_options={"include_usage": True},
    )
    text = ""
    first = 0.0
    async for chunk in stream:
        if chunk.choices and chunk.choices[0].delta.content:
            first = first or time.perf_counter() - start
            text += chunk.choices[0].delta.content
    assert chunk.usage
    return Answer(text, chunk.usage.completion_tokens, first)


async def run_round(client: openai.AsyncOpenAI, model: str, questions: list[str], tokens: int, clients: int) -> Round:
    turns = asyncio.Semaphore(clients)

    async def in_turn(question: str) -> Answer:
        async with turns:
            return await ask(client, model, question, tokens)

    start = time.perf_counter()
    answers = await asyncio.gather(*map(in_turn, questions))
    return Round(answers, time.perf_counter() - start)


async def measure(url: str, key: str, clients: int, tokens: int, rounds: int) -> None:
    asked = cycle(product(_TOPICS, _TASKS))
    arms: dict[int, list[Round]] = {clients: [], 1: []}
    async with openai.AsyncOpenAI(base_url=url, api_key=key, max_retries=0) as client:
        model = (await client.models.list()).data[0].id
        await run_round(client, model, ["Hello.", "Good morning."], 4, 2)  # to warm up
        for _ in range(rounds):
            questions = [task.format(topic) for topic, task in islice(asked, clients)]
            for at_once, arm in arms.items():
                arm.append(await run_round(client, model, questions, tokens, at_once))
    alone = [answer.text for one in arms[1] for answer in one.answers]
    speeds = {at_once: statistics.median(one.tokens_a_second for one in arm) for at_once, arm in arms.items()}
    print("| Clients | Tokens a second | Ratio | Median first token | Equal answers |\n| --- | --- | --- | --- | --- |")
    for at_once, arm in arms.items():
        answers = [answer for one in arm for answer in one.answers]
        first = statistics.median(answer.first_token_seconds for answer in answers)
        equal = sum(answer.text == text for answer, text in zip(answers, alone, strict=True))
        speed = f"{speeds[at_once]:.1f} | {speeds[at_once] / speeds[1]:.2f}"
        print(f"| {at_once} | {speed} | {first:.2f} s | {equal} of {len(answers)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--tokens", type=int, default=64, help="the most in an answer")
    parser.add_argument("--rounds", type=int, default=2)
    arguments = parser.parse_args()
    key = secrets.token_hex()
    with tempfile.TemporaryDirectory() as workspace:
        environment = os.environ | {"TUNEBOARD_API_KEY": key, "TUNEBOARD_HOME": workspace}
        command = [*TUNEBOARD, "serve", arguments.model, "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as server:
            assert server.stdout
            try:
                url = next(word for word in server.stdout.readline().split() if word.startswith("http"))
                asyncio.run(measure(url, key, arguments.clients, arguments.tokens, arguments.rounds))
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
