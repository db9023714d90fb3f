"""Does it learn? Train with the defaults on Banking77, evaluate, export as GGUF, and ask llama.cpp the same questions.

python -m benchmarks.banking77 FOLDER_WITH_TRAIN_AND_TEST_CSV WORK_FOLDER
"""

import csv
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from core.evaluate.predictions import Predictions
from core.export.gguf.llama_server import serving
from core.runs.folder import RunFolder

ROWS_PER_LABEL = 10


def main(data: Path, work: Path) -> None:
    work.mkdir(parents=True)
    seen = Counter[str]()
    training_rows = []
    for row in _read(data / "train.csv"):
        seen[row["category"]] += 1
        if seen[row["category"]] <= ROWS_PER_LABEL:
            training_rows.append(row)
    _write(work / "train.csv", training_rows)
    _write(work / "test.csv", _read(data / "test.csv")[::10])
    (work / "banking.yaml").write_text("model_name_or_path: HuggingFaceTB/SmolLM2-135M-Instruct\ndataset: train.csv\n")
    for command in (
        "train banking.yaml run_name=banking",
        "evaluate banking eval_dataset=test.csv baselines=none",
        "export banking --to banking-gguf --format gguf",
    ):
        print("$ tuneboard", command, flush=True)
        tuneboard = Path(sys.executable).with_name("tuneboard")
        subprocess.run([tuneboard, *command.split(), "--workspace", "."], cwd=work, check=True)
    rows = Predictions(RunFolder(work / "runs" / "banking").jobs()[0]).read()
    with serving(work / "banking-gguf" / "model-f16.gguf", 512) as post:
        replies = [
            post("v1/chat/completions", messages=[{"role": "user", "content": row["prompt"]}], max_tokens=32)
            for row in rows
        ]
    answers = [reply["choices"][0]["message"]["content"].strip() for reply in replies]
    for key in ("tuned_answer", "reference"):
        same = sum(answer == row[key] for answer, row in zip(answers, rows, strict=True))
        print(f"llama.cpp's answer equals {key} in {same} of {len(rows)} rows")


def _read(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def _write(path: Path, rows: Iterable[dict[str, str]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("prompt", "response"), *((row["text"], row["category"]) for row in rows)])


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
