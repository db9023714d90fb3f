"""How long a user waits for the first loss and for an evaluation, beside an earlier commit.

python -m benchmarks.evaluation BANKING_FOLDER WORK_FOLDER [--rows N] [--rounds N] [--starts-only]

BANKING_FOLDER is the work folder of `benchmarks.banking77` as the earlier commit ran it, so that both can open its run.
"""

import argparse
import compileall
import csv
import json
import os
import shutil
import statistics
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from benchmarks.turns import POLL_SECONDS, TUNEBOARD
from core.runs import log

CHECKOUT = Path(__file__).parents[1]
RUN = "banking"


@dataclass(frozen=True)
class Version:
    """A tree of the source, with a cache and workspaces of its own under `folder`."""

    tree: Path
    folder: Path

    def start(self, workspace: Path, *arguments: object) -> subprocess.Popen[bytes]:
        paths = os.pathsep.join(filter(None, [str(self.tree), os.environ.get("PYTHONPATH")]))
        variables = {"PYTHONPATH": paths, "PYTHONSAFEPATH": "1", "TUNEBOARD_CACHE": str(self.folder / "cache")}
        workspace.mkdir(parents=True, exist_ok=True)
        command = [*TUNEBOARD, *map(str, arguments), "--workspace", str(workspace)]
        with (workspace / "output.txt").open("ab") as output:
            return subprocess.Popen(command, env=os.environ | variables, stdout=output, stderr=output)

    def forget(self, *names: str) -> None:
        for name in names:
            shutil.rmtree(self.folder / "cache" / name, ignore_errors=True)


@dataclass(frozen=True)
class Evaluation:
    seconds: float
    summary: dict[str, Any]
    rows: list[dict[str, Any]]


def first_loss(version: Version, config: Path, round_number: int) -> float:
    """The seconds from the command to the first logged loss. The data is tokenized anew."""
    version.forget("encoded")
    workspace = version.folder / f"train-{round_number}"
    trainer_log = workspace / "runs" / RUN / "trainer_log.jsonl"
    began = time.monotonic()
    command = version.start(workspace, "train", config, f"run_name={RUN}")
    try:
        while not any("loss" in event for event in log.read_all(trainer_log)):
            if command.poll() is not None:
                raise SystemExit(f"Training has failed: see {workspace / 'output.txt'}")
            time.sleep(POLL_SECONDS)
        return time.monotonic() - began
    finally:
        _kill(command)


def evaluate(version: Version, source: Path, data: Path, name: str, *overrides: str) -> Evaluation:
    """Evaluate a copy of the run."""
    workspace = version.folder / name
    run = workspace / "runs" / RUN
    shutil.copytree(source / "runs" / RUN, run, ignore=shutil.ignore_patterns("checkpoint-*", "jobs"))
    record = json.loads((run / "run.json").read_bytes())
    (run / "run.json").write_text(json.dumps(record | {"workspace": str(workspace)}))
    began = time.monotonic()
    if version.start(workspace, "evaluate", RUN, f"eval_dataset={data}", *overrides).wait():
        raise SystemExit(f"The evaluation has failed: see {workspace / 'output.txt'}")
    seconds = time.monotonic() - began
    [predictions] = run.rglob("predictions.jsonl")
    summary = json.loads(predictions.with_name("run.json").read_bytes())["summary"]
    return Evaluation(seconds, summary, [*map(json.loads, predictions.read_bytes().splitlines())])


def agreement(ours: Evaluation, theirs: Evaluation) -> str:
    """A base's answer that was stopped agrees if the whole one begins with it."""
    pairs = list(zip(ours.rows, theirs.rows, strict=True))
    tuned = sum(one["tuned_answer"] == other["tuned_answer"] for one, other in pairs)
    base = sum(
        other["base_answer"].startswith(one["base_answer"])
        if one.get("base_stopped")
        else other["base_answer"] == one["base_answer"]
        for one, other in pairs
    )
    apart = max(abs(one[key] - other[key]) for one, other in pairs for key in ("base_loss", "tuned_loss"))
    accuracy = ours.summary["measures"]["accuracy"]
    accuracies = {model: accuracy[model]["value"] for model in ours.summary["models"]}
    accuracies |= {name: scores["accuracy"]["value"] for name, scores in ours.summary["baselines"].items()}
    return (
        f"of {len(pairs)} answers, {tuned} tuned and {base} base agree, and {ours.summary['stopped'].get('base', 0)} "
        f"were stopped; rows' losses within {apart:.1e}; "
        + ", ".join(f"{name} {value:.1%}" for name, value in accuracies.items())
    )


def compare_starts(earlier: Version, today: Version, config: Path, rounds: int) -> None:
    """Round 0 has empty caches, as a machine's first run has."""
    found = [[first_loss(version, config, number) for version in (earlier, today)] for number in range(rounds + 1)]
    for title, chosen in (("First loss, empty caches", found[:1]), ("First loss", found[1:])):
        if chosen:
            before, now = map(statistics.median, zip(*chosen, strict=True))
            print(f"{title}: {before:.1f} s before, {now:.1f} s now, {before / now:.2f}x", flush=True)


def compare_evaluations(earlier: Version, today: Version, source: Path, data: Path) -> None:
    before = evaluate(earlier, source, data, "evaluate")
    print(f"Evaluate before: {before.seconds:.1f} s", flush=True)
    arms: list[tuple[str, str, list[str]]] = [
        ("like-for-like", "Evaluate without baselines, as before", ["baselines=none"]),
        ("default", "Evaluate with its baselines", []),
        ("second", "The same again", []),
    ]
    for name, title, overrides in arms:
        if name != "second":
            today.forget("outputs", "encoded")
        now = evaluate(today, source, data, name, *overrides)
        print(
            f"{title}: {now.seconds:.1f} s, {before.seconds / now.seconds:.2f}x; {agreement(now, before)}", flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--commit", default="0bbddcb")
    parser.add_argument("--rows", type=int, help="of the test file; all by default")
    parser.add_argument("--rounds", type=int, default=2, help="of the first loss, after one with empty caches")
    parser.add_argument("--starts-only", action="store_true", help="time the first loss, and no evaluation")
    args = parser.parse_args()
    source, work = args.source.resolve(), args.work.resolve()

    earlier, today = Version(work / "tree", work / "earlier"), Version(CHECKOUT, work / "today")
    earlier.tree.mkdir(parents=True)
    archive = subprocess.run(["git", "archive", args.commit], cwd=CHECKOUT, check=True, capture_output=True).stdout
    subprocess.run(["tar", "-x"], cwd=earlier.tree, input=archive, check=True)
    for version in (earlier, today):  # as pip does
        compileall.compile_dir(version.tree / "core", quiet=1)
    with (source / "test.csv").open(newline="") as file, (work / "test.csv").open("w", newline="") as copy:
        header, *rows = csv.reader(file)
        csv.writer(copy).writerows([header, *rows[: args.rows]])

    compare_starts(earlier, today, source / "banking.yaml", args.rounds)
    if not args.starts_only:
        compare_evaluations(earlier, today, source, work / "test.csv")


def _kill(command: subprocess.Popen[bytes]) -> None:
    with suppress(psutil.NoSuchProcess):
        for process in (psutil.Process(command.pid), *psutil.Process(command.pid).children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                process.kill()
    command.wait()


if __name__ == "__main__":
    main()
