"""The audit's speed beside the bare batched tokenizer's, and its time and memory at ten times the rows."""

import argparse
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path
from typing import Any

from playwright.sync_api import Page

from benchmarks.boards import Tuneboard, chromium, serving

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
_BATCH = 1000


def write_rows(source: Path, target: Path, count: int) -> None:
    """Write `count` rows drawn from the source at random, each made distinct by a number."""
    rows = json.loads(source.read_bytes())
    rng = random.Random(0)
    with target.open("w") as file:
        for number in range(count):
            row = rng.choice(rows)
            print(json.dumps(row | {"instruction": f"{number}. {row['instruction']}"}), file=file)


def time_audit(data: Path) -> dict[str, Any]:
    """Time the audit from the file to its report: with an empty cache, and then again from the cache."""
    from core.config.check import check_options
    from core.data.audit.checks import audit
    from core.data.audit.report import overview
    from core.data.prepare import prepare
    from core.data.tokens.encode import Encoder
    from core.model.description import load_tokenizer
    from core.model.source import fetch_config_and_tokenizer

    options = check_options({"model_name_or_path": MODEL, "dataset": [str(data)]})
    encoder = Encoder(load_tokenizer(fetch_config_and_tokenizer(options)), options)
    seconds = []
    for _ in range(2):
        began = time.perf_counter()
        prepared = prepare(options, encoder, None)
        report = overview(prepared, audit(prepared, options), options)
        seconds.append(round(time.perf_counter() - began, 1))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return {
        "seconds": seconds[0],
        "cached seconds": seconds[1],
        "tokens": report["tokens"],
        "peak MB": round(peak / 1e6),
    }


def time_tokenizer(data: Path) -> dict[str, Any]:
    """Time only the Rust tokenizer's batch call, on text that the chat template has already rendered."""
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    seconds = 0.0
    tokens = 0
    with data.open() as file:
        while rows := [json.loads(line) for line in islice(file, _BATCH)]:
            prompts = ["\n".join(filter(None, (row["instruction"], row["input"]))) for row in rows]
            chats = [
                [{"role": "user", "content": prompt}, {"role": "assistant", "content": row["output"]}]
                for prompt, row in zip(prompts, rows, strict=True)
            ]
            texts = tokenizer.apply_chat_template(chats, tokenize=False)
            began = time.perf_counter()
            encodings = tokenizer.backend_tokenizer.encode_batch(texts, add_special_tokens=False)
            tokens += sum(len(encoding.ids) for encoding in encodings)
            del encodings
            seconds += time.perf_counter() - began
    return {"seconds": round(seconds, 1), "tokens": tokens}


def in_own_process(arm: str, data: Path) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, "-m", "benchmarks.audit", str(data), "--arm", arm]
        environment = os.environ | {"TUNEBOARD_CACHE": cache, "HF_HUB_DISABLE_PROGRESS_BARS": "1"}
        return json.loads(subprocess.check_output(command, env=environment))


def watch_page(page: Page, url: str, data: Path) -> str:
    """Run the audit from the Data tab, and say whether it showed progress and the server stayed responsive."""
    page.goto(url)
    page.locator("#field-dataset textarea").fill(data.name)
    page.get_by_role("button", name="Check all rows").click()
    audit = page.locator("[data-slot=audit]")
    shares = set()
    latencies = []
    while "Rows read" not in (shown := audit.inner_text()):
        shares |= {word for word in shown.split() if word.endswith("%")}
        began = time.perf_counter()
        page.request.post(f"{url}/tuneboard/runs/table", data={"version": None})
        latencies.append(time.perf_counter() - began)
        page.wait_for_timeout(500)
    return f"{len(shares)} steps of progress seen; the slowest of {len(latencies)} requests took {max(latencies):.2f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a JSON list of Alpaca rows")
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--arm", choices=["audit", "tokenizer"], help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.arm:
        return print(json.dumps((time_audit if args.arm == "audit" else time_tokenizer)(args.data)))
    with tempfile.TemporaryDirectory() as temporary:
        data = Path(temporary) / "rows.jsonl"
        write_rows(args.data, data, args.rows)
        bare = in_own_process("tokenizer", data)
        small = in_own_process("audit", data)
        assert bare["tokens"] == small["tokens"]
        print(
            f"{args.rows:,} rows: tokenizer {bare}, audit {small}, speed ratio {bare['seconds'] / small['seconds']:.2f}"
        )
        os.environ["TUNEBOARD_CACHE"] = temporary
        with serving(Tuneboard.command, data.parent) as server, chromium() as browser:
            print("On the Data tab:", watch_page(browser.new_page(), server.url, data))
        write_rows(args.data, data, 10 * args.rows)
        large = in_own_process("audit", data)
        return print(f"{10 * args.rows:,} rows: audit {large}, {large['seconds'] / small['seconds']:.1f} times as long")


if __name__ == "__main__":
    main()
