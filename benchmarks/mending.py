"""Flip labels at random, and measure how many `tuneboard suspects` finds, and what mending them gains.

    python -m benchmarks.mending DATA_FOLDER WORK_FOLDER [--seeds 0 1 2] [--share 0.05] [--train ARM ...]

DATA_FOLDER has train.csv and test.csv, each with a text and a label in its first two columns, as Banking77 has.
An arm trains a classifier with the defaults and scores it on test.csv, which is never flipped or mended.
"""

import argparse
import csv
import random
from pathlib import Path
from typing import Any

from benchmarks.quality import MINILM, run_tuneboard

ARMS = ("flipped", "mended", "original")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0], help="of the flips")
    parser.add_argument("--share", type=float, default=0.05, help="of the labels that are flipped; 0 for none")
    parser.add_argument("--train", nargs="+", choices=ARMS, default=[], metavar="ARM", help=f"of {', '.join(ARMS)}")
    arguments = parser.parse_args()
    data = arguments.data.resolve()
    work = arguments.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    for seed in arguments.seeds:
        flipped = work / f"flipped-{arguments.share}-{seed}.csv"
        true_labels = flip(data / "train.csv", flipped, arguments.share, seed)
        files = {"flipped": str(flipped), "original": str(data / "train.csv")}
        if not arguments.train or "mended" in arguments.train:
            summary = find(flipped, true_labels, work, mends="mended" in arguments.train)
            files["mended"] = summary.get("dataset", [""])[0]
        for arm in arguments.train:
            train(arm, files[arm], data / "test.csv", work)


def flip(source: Path, target: Path, share: float, seed: int) -> dict[int, str]:
    """Give that share of the rows another label, drawn evenly. Returns their true labels, by a spreadsheet's row."""
    with source.open(newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    labels = sorted({row[1] for row in rows})
    rng = random.Random(seed)
    true_labels = {}
    for index in rng.sample(range(len(rows)), round(share * len(rows))):
        true_labels[index + 2] = rows[index][1]
        rows[index][1] = rng.choice([label for label in labels if label != rows[index][1]])
    with target.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return true_labels


def find(flipped: Path, true_labels: dict[int, str], work: Path, mends: bool) -> dict[str, Any]:
    record, seconds = run_tuneboard(work, "suspects", flipped, *(["apply=true"] if mends else []))
    summary = record["summary"]
    with Path(summary["file"]).open(newline="", encoding="utf-8-sig") as file:
        suspects = list(csv.DictReader(file))
    print(f"{flipped.name}: {len(true_labels)} of {summary['rows']} flipped; {seconds:.0f} s with {summary['encoder']}")
    flagged = [row for row in suspects if row["likely_wrong"] == "true"]
    for name, rows in (("top suspects", suspects[: len(true_labels)]), ("likely wrong", flagged)):
        found = [row for row in rows if int(row["row"]) in true_labels]
        restored = sum(row["suggested_label"] == true_labels[int(row["row"])] for row in found)
        share = f"{len(found) / len(rows):.1%}" if rows else "-"
        print(f"  {len(rows)} {name}: {len(found)} were flipped ({share}), and {restored} get their label back")
    if mends:
        print("  {relabelled} relabelled, {left_out} left out, {likely_wrong_held_out} held out".format(**summary))
    return summary


def train(arm: str, dataset: str, test: Path, work: Path) -> None:
    options = [f"{key}={value}" for key, value in (MINILM | {"dataset": dataset}).items()]
    run, _ = run_tuneboard(work, "train", *options)
    evaluation, _ = run_tuneboard(work, "evaluate", run["id"], f"eval_dataset={test}", "baselines=none")
    summary = evaluation["summary"]
    accuracy = summary["measures"]["accuracy"][summary["models"][-1]]
    print("  {}: accuracy {value:.2%} ({low:.2%} to {high:.2%})".format(arm, **accuracy), end="")
    print(f" on {summary['rows']} test rows", flush=True)


if __name__ == "__main__":
    main()
