"""Does a student near its teacher? Distil SmolLM2-360M-Instruct into the 135M model, and evaluate on other prompts.

python -m benchmarks.distilling DATA_FILE WORK_FOLDER [KEY=VALUE ...]

DATA_FILE is a JSON list in Alpaca's form. Its short instructions without an input are the prompts. No answer is used.
"""

import argparse
import json
import random
from pathlib import Path

import yaml

from benchmarks.quality import run_tuneboard
from core.evaluate.wording import verdict_in_words

OPTIONS = {
    "stage": "distill",
    "model_name_or_path": "HuggingFaceTB/SmolLM2-135M-Instruct",
    "teacher_model": "HuggingFaceTB/SmolLM2-360M-Instruct",
    # These only keep it short enough for a CPU.
    "default_system": "Be brief.",
    "max_completion_length": 24,
    "num_train_epochs": 1,
    "val_size": 0,
}
TRAINING_PROMPTS = 96
TEST_PROMPTS = 24
LONGEST_PROMPT = 60  # characters


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="options of the training")
    arguments = parser.parse_args()
    work = arguments.work.resolve()
    work.mkdir(parents=True, exist_ok=True)

    prompts = _prompts(arguments.data)
    test = _write(work / "test.jsonl", prompts[:TEST_PROMPTS])
    train = _write(work / "train.jsonl", prompts[TEST_PROMPTS:][:TRAINING_PROMPTS])
    config = work / "distill.yaml"
    config.write_text(yaml.safe_dump(OPTIONS | {"dataset": str(train)}), encoding="utf-8")
    run, _ = run_tuneboard(work, "train", config, *arguments.overrides)
    evaluation, _ = run_tuneboard(work, "evaluate", run["id"], f"eval_dataset={test}")
    summary = evaluation["summary"]

    print(f"{run['summary']['steps']} steps, and {summary['rows']} held-out prompts")
    scores = summary["measures"] | {"general_loss": summary["general_loss"]}
    for name in ("reverse_kl", "forward_kl", "teacher_agreement", "general_loss"):
        score = scores[name]
        difference = "{value:+.4f} ({low:+.4f} to {high:+.4f})".format(**score["difference"])
        print(f"  {name}: {score['base']['value']:.4f} before, {score['tuned']['value']:.4f} after, {difference}")
    print(*verdict_in_words(summary))


def _prompts(data: Path) -> list[str]:
    rows = json.loads(data.read_bytes())
    prompts = {row["instruction"] for row in rows if not row.get("input") and len(row["instruction"]) <= LONGEST_PROMPT}
    return random.Random(0).sample(sorted(prompts), len(prompts))


def _write(file: Path, prompts: list[str]) -> Path:
    file.write_text("".join(json.dumps({"prompt": prompt}) + "\n" for prompt in prompts), encoding="utf-8")
    return file


if __name__ == "__main__":
    main()
