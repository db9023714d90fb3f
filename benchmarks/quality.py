"""How good are the defaults? Train on public tasks with no option but the stage, the model and the column to learn.

python -m benchmarks.quality DATA_FOLDER WORK_FOLDER [TASK ...]

DATA_FOLDER has banking77/{train,train_10,test}.csv and nlupp/{train,test}.jsonl. No choice sees a test file.
"""

import argparse
import json
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from core.evaluate.metrics import LEADING_METRICS

MINILM = {"stage": "classify", "model_name_or_path": "sentence-transformers/all-MiniLM-L6-v2"}
SMOLLM = {"stage": "sft", "model_name_or_path": "HuggingFaceTB/SmolLM2-135M-Instruct"}


@dataclass(frozen=True)
class Task:
    train: str
    test: str
    options: dict[str, Any]
    command: str = "train"


TASKS = {
    "banking-10": Task("banking77/train_10.csv", "banking77/test.csv", MINILM),
    "banking": Task("banking77/train.csv", "banking77/test.csv", MINILM),
    "banking-auto": Task("banking77/train_10.csv", "banking77/test.csv", {"time_limit": 20}, "auto"),
    "intents": Task(
        "nlupp/train.jsonl", "nlupp/test.jsonl", MINILM | {"columns": {"prompt": "text", "response": "intents"}}
    ),
    "slots": Task(
        "nlupp/train.jsonl", "nlupp/test.jsonl", SMOLLM | {"columns": {"prompt": "text", "response": "slots"}}
    ),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("tasks", nargs="*", metavar="TASK", help=f"of {', '.join(TASKS)}; all by default")
    parser.add_argument("--seed", type=int, help="another seed than the default, for training and for the split")
    arguments = parser.parse_args()
    if unknown := set(arguments.tasks) - set(TASKS):
        parser.error(f"no such task: {', '.join(sorted(unknown))}")
    arguments.work.mkdir(parents=True, exist_ok=True)
    for name in arguments.tasks or TASKS:
        measure(name, arguments.data.resolve(), arguments.work.resolve(), arguments.seed)


def measure(name: str, data: Path, work: Path, seed: int | None) -> None:
    task = TASKS[name]
    seeds = {} if seed is None else {"seed": seed, "dataset_seed": seed}
    config = work / f"{name}.yaml"
    config.write_text(yaml.safe_dump(task.options | seeds | {"dataset": str(data / task.train)}), encoding="utf-8")
    trained, training_seconds = run_tuneboard(work, task.command, config)
    run = trained["winner"] if task.command == "auto" else trained["id"]
    evaluation, evaluation_seconds = run_tuneboard(work, "evaluate", run, f"eval_dataset={data / task.test}")
    print(f"{name}: {task.command} took {training_seconds:.0f} s, and evaluate {evaluation_seconds:.0f} s")
    _print_scores(evaluation["summary"])


def run_tuneboard(work: Path, *words: str | Path) -> tuple[dict[str, Any], float]:
    """What the command prints as JSON, and its seconds by the wall clock."""
    command = [Path(sys.executable).with_name("tuneboard"), *words, "--json", "--workspace", work]
    started = time.monotonic()
    output = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    return json.loads(output), time.monotonic() - started


def _print_scores(summary: dict[str, Any]) -> None:
    model = summary["models"][-1]
    leading = LEADING_METRICS[summary["kind"]][0]
    print(f"  {summary['rows']} test rows, and {summary['seen_rows']} left out because their text was trained on")
    for name, score in summary["measures"].items():
        print(f"  {name}: {_estimate(score[model])}")
    for name, scores in summary["baselines"].items():
        print(f"  {leading} of the baseline {name}: {_estimate(scores[leading])}")
    for key in ("constrained", "fields", "acceptance", "verdict"):
        if summary.get(key):
            print(f"  {key}: {json.dumps(summary[key])}", flush=True)


def _estimate(estimate: dict[str, float]) -> str:
    return "{value:.4f} ({low:.4f} to {high:.4f})".format(**estimate)


if __name__ == "__main__":
    main()
