"""Start Tuneboard or LlamaBoard, and work its page as a person would."""

import csv
import json
import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.weights import in_float32

STEPS = 6


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)


@dataclass(frozen=True)
class Server:
    process: psutil.Process
    url: str
    seconds_to_page: float

    def megabytes(self) -> float:
        return self.process.memory_info().rss / 1e6


@contextmanager
def serving(command: list[str], folder: Path) -> Iterator[Server]:
    """`{port}` in the command is replaced. The server and whatever it started are ended afterwards."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    environment = os.environ | {
        "PATH": f"{Path(command[0]).parent}{os.pathsep}{os.environ['PATH']}",
        "TUNEBOARD_HOME": str(folder),
        "GRADIO_SERVER_NAME": "127.0.0.1",
        "GRADIO_SERVER_PORT": str(port),
        "GRADIO_ANALYTICS_ENABLED": "False",
        "BROWSER": "true",
    }
    url = f"http://127.0.0.1:{port}"
    began = time.perf_counter()
    words = [word.replace("{port}", str(port)) for word in command]
    process = psutil.Popen(words, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    try:
        while not _answers(url):
            assert process.poll() is None, f"{command[0]} has ended"
            time.sleep(0.05)
        yield Server(process, url, time.perf_counter() - began)
    finally:
        for member in (*process.children(recursive=True), process):
            with suppress(psutil.NoSuchProcess):
                member.kill()


def _answers(url: str) -> bool:
    with suppress(OSError), urllib.request.urlopen(url, timeout=60) as response:
        return bool(response.read())
    return False


class Tuneboard:
    name = "Tuneboard"
    command = [str(Path(sys.executable).with_name("tuneboard")), "--port", "{port}"]  # noqa: RUF012
    log = "runs/*/trainer_log.jsonl"
    step_on_screen = "document.querySelector('.tb-plot')?.data?.[0].x.at(-1) ?? 0"

    def prepare(self, folder: Path, data: Path) -> None:
        shutil.copy(data, folder / "data.csv")

    def fill_in(self, page: Page) -> None:
        page.locator("#field-dataset textarea").fill("data.csv")
        page.locator("#group-optimizer > summary").click()
        page.locator("#field-max_steps input").fill(str(STEPS))

    def start(self, page: Page) -> None:
        page.locator("#start").click()


class LlamaBoard:
    """With Tuneboard's batch, rank, precision and logging, and without its own slower activation checkpointing."""

    name = "LlamaBoard"
    log = "saves/*/*/*/trainer_log.jsonl"
    # Its chart is a picture, which arrives in the same update as this label.
    step_on_screen = "+(document.body.textContent.match(/Running (\\d+)\\//)?.[1] ?? 0)"

    def __init__(self, cli: Path) -> None:
        self.command = [str(cli.absolute()), "webui"]

    def prepare(self, folder: Path, data: Path) -> None:
        for name in ("data", "llamaboard_cache"):
            (folder / name).mkdir()
        with data.open(newline="") as file:
            rows = [
                {"instruction": row["prompt"], "input": "", "output": row["response"]} for row in csv.DictReader(file)
            ]
        (folder / "data" / "rows.json").write_text(json.dumps(rows))
        (folder / "data" / "dataset_info.json").write_text(json.dumps({"rows": {"file_name": "rows.json"}}))
        user: dict[str, object] = {
            "lang": "en",
            "last_model": "SmolLM2-135M-Instruct",
            "path_dict": {"SmolLM2-135M-Instruct": in_float32("HuggingFaceTB/SmolLM2-135M-Instruct", folder / "model")},
            "cache_dir": None,
        }
        (folder / "llamaboard_cache" / "user_config.yaml").write_text(json.dumps(user))

    def fill_in(self, page: Page) -> None:
        page.get_by_label("Dataset", exact=True).first.fill("rows")
        page.keyboard.press("Enter")
        page.keyboard.press("Escape")
        page.get_by_role("button", name="Extra configurations").click()
        batch = {"per_device_train_batch_size": 8, "gradient_accumulation_steps": 1, "max_steps": STEPS}
        rest = {"logging_steps": 1, "lora_rank": 16, "bf16": False, "disable_gradient_checkpointing": True}
        page.get_by_label("Extra arguments").first.fill(json.dumps(batch | rest))

    def start(self, page: Page) -> None:
        page.get_by_role("button", name="Start", exact=True).first.click()
