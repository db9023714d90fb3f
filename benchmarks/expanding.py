"""Does `expand` help? Train a classifier on three rows a label, with and without a teacher's rows, and test both.

    python -m benchmarks.expanding DATA_FOLDER WORK_FOLDER [--rows 231] [--seeds 42] [--teacher NAME --url URL]

DATA_FOLDER has train_10.csv and test.csv, each with a text and a label in its first two columns, as Banking77 has.
Without --url, the teacher is exported as GGUF and served by llama-server on loopback. Finished steps are not repeated.
"""

import argparse
import csv
from collections import Counter
from contextlib import nullcontext
from pathlib import Path

from benchmarks.llama_cpp import serving
from benchmarks.quality import MINILM, run_tuneboard

TEACHER = "HuggingFaceTB/SmolLM2-360M-Instruct"
ROWS_PER_LABEL = 3
LLAMA_SETTINGS = ("--flash-attn", "off")  # In conda-forge's build, which lacks AVX, it takes almost half of the time.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--rows", type=int, help="to make; by default as many as `expand` chooses")
    parser.add_argument("--seeds", type=int, nargs="*", default=[42], help="of training")
    parser.add_argument("--teacher", default=TEACHER)
    parser.add_argument("--url", help="an OpenAI-compatible endpoint that serves the teacher")
    arguments = parser.parse_args()
    data = arguments.data.resolve()
    work = arguments.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    real = work / "real.csv"
    write_first_rows(data / "train_10.csv", real)
    expanded = work / "expanded.jsonl"
    if not expanded.exists():
        with (
            nullcontext(arguments.url)
            if arguments.url
            else serving(gguf_of(arguments.teacher, work), *LLAMA_SETTINGS) as address
        ):
            url = arguments.url or f"{address}/v1"
            expand(real, expanded, [f"teacher_model={arguments.teacher}", f"teacher_url={url}"], arguments.rows, work)
    for seed in arguments.seeds:
        compare(real, expanded, data / "test.csv", seed, work)


def write_first_rows(source: Path, target: Path) -> None:
    with source.open(newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    seen = Counter[str]()
    with target.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        for row in rows:
            seen[row[1]] += 1
            if seen[row[1]] <= ROWS_PER_LABEL:
                writer.writerow(row)


def gguf_of(model: str, work: Path) -> Path:
    """Only a run can be exported. One step at this learning rate leaves the weights as they are."""
    folder = work / "teacher"
    if not folder.exists():
        options = ["dataset=example:sums#1", "max_steps=1", "learning_rate=1e-30", "val_size=0", "eval_samples=0"]
        run, _ = run_tuneboard(work, "train", f"model_name_or_path={model}", *options)
        run_tuneboard(work, "export", run["id"], "--to", folder, "--format", "gguf", "gguf_type=q8_0")
    return next(folder.glob("*.gguf"))


def expand(real: Path, expanded: Path, teacher: list[str], rows: int | None, work: Path) -> None:
    count = [f"num_rows={rows}"] if rows else []
    record, seconds = run_tuneboard(work, "synthesize", f"dataset={real}", *teacher, *count, "--to", expanded)
    summary = record["summary"]
    print(f"{summary['recipe']}: {summary['made']} rows made from {summary['real_rows']} in {seconds:.0f} s")
    print(f"  dropped: {summary['dropped']}")
    print(f"  tokens: {summary['tokens']['total']}; estimated: {summary['estimate']['tokens']}", flush=True)


def compare(real: Path, expanded: Path, test: Path, seed: int, work: Path) -> None:
    runs = {}
    for dataset in (real, expanded):
        options = [f"{key}={value}" for key, value in (MINILM | {"dataset": dataset, "seed": seed}).items()]
        runs[dataset], _ = run_tuneboard(work, "train", *options)
    settings = [f"eval_dataset={test}", f"against={runs[real]['name']}", "baselines=none"]
    summary = run_tuneboard(work, "evaluate", runs[expanded]["id"], *settings)[0]["summary"]
    steps = " and ".join(str(run["total_steps"]) for run in runs.values())
    print(f"seed {seed}: {steps} steps; {summary['rows']} test rows, and {summary['seen_rows']} left out as trained on")
    accuracy = summary["measures"]["accuracy"]
    for name, key in (("real rows", "against"), ("with the made rows", "model"), ("difference", "difference")):
        print("  {}: accuracy {value:.2%} ({low:.2%} to {high:.2%})".format(name, **accuracy[key]), flush=True)


if __name__ == "__main__":
    main()
