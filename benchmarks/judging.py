"""How the rule for trusting a judge treats simulated judges, and what a real judge says of a few short rows.

python -m benchmarks.judging simulate
python -m benchmarks.judging real ALPACA_FILE WORK_FOLDER JUDGE
"""

import argparse
import json
import random
from collections.abc import Callable
from pathlib import Path
from typing import Any

from core.evaluate.judge.tally import Findings, JudgedCase, with_findings
from core.inference.pairwise import Judgement, Pair, Verdict, Winner

# Given which of A and B is truly better, a simulated judge says "A", "B" or "tie".
SimulatedJudge = Callable[[str, random.Random], str]

_SUMMARY = {"models": ["base", "tuned"], "leading": [], "measures": {}}
_PAIR = Pair("?", "one", "two")
_ROWS = (12, 30, 100)
_TRIALS = 1000
_REAL_ROWS = 12


def blind(a: float, b: float) -> SimulatedJudge:
    return lambda better, rng: rng.choices(["A", "B", "tie"], [a, b, 1 - a - b])[0]


def reading(share: float) -> SimulatedJudge:
    """It sees which is better in this share of the requests, and otherwise says A."""
    return lambda better, rng: better if rng.random() < share else "A"


JUDGES = {
    "Always A": blind(1, 0),
    "Always a tie": blind(0, 0),
    "A or B at random": blind(0.5, 0.5),
    "A, B or a tie at random": blind(1 / 3, 1 / 3),
    "Reads half, else says A": reading(0.5),
    "Reads 80%, else says A": reading(0.8),
    "Reads 95%, else says A": reading(0.95),
}


def simulated(judge: SimulatedJudge, rows: int, rng: random.Random, better: float = 0.5, turns: int = 1) -> Any:
    """The `judge` of one evaluation's summary. The tuned model's answer is the better one in a share of the rows.

    Each row is a conversation, whose `turns` all go the same way.
    """
    cases: list[JudgedCase] = []
    for conversation in range(rows):
        is_better = rng.random() < better
        places: tuple[dict[str, Winner], ...] = ({"A": "first", "B": "second"}, {"A": "second", "B": "first"})
        said = (judge("A" if is_better else "B", rng), judge("B" if is_better else "A", rng))
        judgement = Judgement(tuple(Verdict(place.get(word, "tie")) for place, word in zip(places, said, strict=True)))
        cases += [JudgedCase(len(cases) + turn, conversation, _PAIR, judgement) for turn in range(turns)]
    return with_findings(_SUMMARY, [], Findings(cases), may_decide=True)[0]["judge"]


def simulate() -> None:
    rng = random.Random(0)
    print("| Judge |", " | ".join(f"{rows} rows" for rows in _ROWS), "|")
    for name, judge in JUDGES.items():
        trials = [[simulated(judge, rows, rng) for _ in range(_TRIALS)] for rows in _ROWS]
        trusted = [sum(one["status"] == "sound" for one in each) / _TRIALS for each in trials]
        false = [sum(one["outcome"] in ("better", "worse") for one in each) / _TRIALS for each in trials]
        print(f"| {name} |", " | ".join(f"{a:.1%} ({b:.1%})" for a, b in zip(trusted, false, strict=True)), "|")


def real(alpaca_file: Path, work: Path, judge: str) -> None:
    """SmolLM2-135M-Instruct against the model that it was tuned from, on the first short rows."""
    import tuneboard

    rows = json.loads(alpaca_file.read_bytes())
    short = [row for row in rows if not row["input"] and 60 <= len(row["output"]) <= 200][:_REAL_ROWS]
    work.mkdir(parents=True, exist_ok=True)
    data = work / "short.json"
    data.write_text(json.dumps(short), encoding="utf-8")
    summary = tuneboard.evaluate(
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        against="HuggingFaceTB/SmolLM2-135M",
        eval_dataset=str(data),
        judge_model=judge,
        workspace=work / "workspace",
    )
    print(json.dumps(summary["judge"], indent=2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("simulate")
    of_real = commands.add_parser("real")
    of_real.add_argument("alpaca_file", type=Path)
    of_real.add_argument("work", type=Path)
    of_real.add_argument("judge")
    arguments = parser.parse_args()
    if arguments.command == "simulate":
        simulate()
    else:
        real(arguments.alpaca_file, arguments.work.resolve(), arguments.judge)


if __name__ == "__main__":
    main()
