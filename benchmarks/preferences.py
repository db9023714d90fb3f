"""DPO's speed beside stock TRL: two epochs of the same pairs, in the same order, a process an arm.

    python -m benchmarks.preferences DPO_EN_DEMO.json [--model M] [--pairs N] [--batch N] [--cutoff N] [--device cuda]

The figure is the time of all steps, with the reference model's. On a CPU the arms take turns, a step each.
"""

import argparse
import json
import random
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.turns import TUNEBOARD, Arm, Measurement, measure
from core.launch.environment import KEEP_PAGES

EPOCHS = 2
LEARNING_RATE = 2e-5
_ROLES = {"system": "system", "human": "user", "gpt": "assistant"}
Pair = dict[str, list[int]]  # as TRL takes it: `prompt_ids`, `chosen_ids` and `rejected_ids`


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    for name, default in (("pairs", 8), ("batch", 4), ("rank", 8), ("cutoff", 512)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--bf16", action="store_true", help="mixed precision on a CPU, for every arm")
    parser.add_argument("--trl-batches", type=int, nargs="+", metavar="N", help="pairs at once, for each arm of TRL")
    args = parser.parse_args()
    # TRL's DPO has no padding-free mode. On a CPU a larger batch only adds padding; a GPU needs one to be busy.
    args.trl_batches = args.trl_batches or ([1] if args.device == "cpu" else [max(args.batch // 4, 1), args.batch])
    if args.pairs % args.batch or any(args.batch % size for size in args.trl_batches):
        parser.error("--batch must divide --pairs, and each of --trl-batches must divide --batch")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        pairs = _write_pairs(args, folder)
        results = measure(_arms(args, folder), folder, takes_turns=args.device == "cpu")
    prompts = sum(2 * len(pair["prompt_ids"]) for pair in pairs)
    tokens = prompts + sum(len(pair["chosen_ids"]) + len(pair["rejected_ids"]) for pair in pairs)
    print(f"{len(pairs)} pairs of {tokens:,} tokens on both sides, {prompts / tokens:.0%} of them in prompts")
    for name, result in results.items():
        print(name, _describe(result, results["tuneboard"], EPOCHS * tokens))


def _seconds(arm: Measurement) -> float:
    """Nothing in a log marks the first step's start, so that step is timed by the arm itself, before any pause."""
    return next(event["elapsed_seconds"] for event in arm.events if "loss" in event) + arm.seconds_after(1)


def _describe(arm: Measurement, ours: Measurement, tokens: int) -> str:
    seconds = _seconds(arm)
    apart = max(abs(loss - our) for loss, our in zip(arm.losses, ours.losses, strict=True))
    return (
        f"{seconds:.1f} s, {tokens / seconds:,.0f} tokens/s, Tuneboard {seconds / _seconds(ours):.2f}x; "
        f"peak RAM {arm.peak_gib:.2f} GiB; whole process {arm.whole_seconds:.0f} s; "
        f"last loss {arm.losses[-1]:.4f}; losses within {apart:.1e} of Tuneboard's"
    )


def _write_pairs(args: argparse.Namespace, folder: Path) -> list[Pair]:
    """Write shuffled pairs as text, and as truncated tokens for TRL. Those with no room for an answer are left out."""
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(args.model)
    rows = json.loads(args.data.read_bytes())
    random.Random(0).shuffle(rows)
    texts: list[dict[str, Any]] = []
    pairs: list[Pair] = []
    for row in rows:
        messages = [{"role": _ROLES[turn["from"]], "content": turn["value"].strip()} for turn in row["conversations"]]
        prompt = tokenizer.apply_chat_template(messages, add_generation_prompt=True).input_ids
        room = args.cutoff - len(prompt)
        if room <= 0 or len(pairs) == args.pairs:
            continue
        texts.append({"prompt": messages})
        pairs.append({"prompt_ids": prompt})
        for side in ("chosen", "rejected"):
            answer = row[side]["value"].strip()
            texts[-1][side] = [{"role": "assistant", "content": answer}]
            pairs[-1][f"{side}_ids"] = tokenizer.encode(answer + tokenizer.eos_token, add_special_tokens=False)[:room]
    if len(pairs) < args.pairs:
        raise SystemExit(f"Only {len(pairs)} pairs have a prompt of under {args.cutoff} tokens.")
    (folder / "rows.json").write_text(json.dumps(texts))
    (folder / "tokens.json").write_text(json.dumps(pairs))
    return pairs


def _arms(args: argparse.Namespace, folder: Path) -> dict[str, Arm]:
    def config(name: str, batch: int, **values: Any) -> str:
        shared = {"model_name_or_path": args.model, "output_dir": str(folder / name), "num_train_epochs": EPOCHS}
        shared |= {"per_device_train_batch_size": batch, "gradient_accumulation_steps": args.batch // batch}
        shared |= {"learning_rate": LEARNING_RATE, "lr_scheduler_type": "constant"}
        shared |= {"train_sampling_strategy": "sequential", "logging_steps": 1, "save_steps": 10**6}
        shared |= {"lora_rank": args.rank, "lora_alpha": 2 * args.rank}
        shared |= {"use_cpu": args.device == "cpu", "bf16": args.bf16 or args.device != "cpu"}
        (folder / f"{name}.yaml").write_text(json.dumps(shared | values))
        return str(folder / f"{name}.yaml")

    data = {"dataset": str(folder / "rows.json"), "cutoff_len": args.cutoff, "long_examples": "truncate", "val_size": 0}
    settings = config("tuneboard", args.batch, **data, stage="dpo", pref_beta=0.1, plot_loss=False)
    arms = {"tuneboard": Arm([*TUNEBOARD, "train", settings, "--workspace", str(folder / "home")])}
    for batch in args.trl_batches:
        settings = config(f"trl-batch-{batch}", batch, beta=0.1, tokens=str(folder / "tokens.json"))
        arms[f"trl-batch-{batch}"] = Arm([sys.executable, "-m", "benchmarks.stock_dpo", settings], KEEP_PAGES)
    return arms


if __name__ == "__main__":
    main()
