"""Training speed beside stock TRL and LLaMA-Factory: the same shuffled examples, in the same order, a process an arm.

    python -m benchmarks.speed ALPACA.json [--model M] [--steps N] [--llamafactory PATH/llamafactory-cli] [--only ARM …]

The figure is the examples' own tokens a second, from the end of the first step to the end of the last. On a CPU the
arms take turns, a step each, so that a shared machine's slow minutes fall on all alike. That takes 15 GiB of memory.
"""

import argparse
import json
import random
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.turns import TUNEBOARD, Arm, describe, measure
from benchmarks.weights import in_float32
from core.launch.environment import KEEP_PAGES

LEARNING_RATE = 1e-4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    for name, default in (("steps", 8), ("batch", 8), ("rank", 8), ("cutoff", 512)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument("--llamafactory")
    parser.add_argument("--template", default="smollm2", help="LLaMA-Factory's name for the model's chat template")
    parser.add_argument("--only", nargs="+", metavar="ARM")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        lengths = _write_examples(args, folder)
        arms = {name: arm for name, arm in _arms(args, folder).items() if name in ("tuneboard", *(args.only or [name]))}
        results = measure(arms, folder, takes_turns=not args.gpu)
        for name, result in results.items():
            print(name, describe(result, results["tuneboard"], sum(lengths[args.batch :])))


def _write_examples(args: argparse.Namespace, folder: Path) -> list[int]:
    """Write the examples as text, and as tokens for TRL. Returns each one's number of tokens."""
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(args.model)
    rows = json.loads(args.data.read_bytes())
    random.Random(0).shuffle(rows)
    texts, encoded = [], []
    for row in (rows * args.steps)[: args.steps * args.batch]:
        question = "\n".join(filter(None, [row["instruction"], row["input"]])).strip()
        answer = row["output"].strip()
        prompt = tokenizer.apply_chat_template([{"role": "user", "content": question}], add_generation_prompt=True)
        completion = tokenizer.encode(answer + tokenizer.eos_token, add_special_tokens=False)
        ids = (prompt.input_ids + completion)[: args.cutoff]
        texts.append({"instruction": question, "input": "", "output": answer})
        encoded.append({"input_ids": ids, "labels": [-100] * len(prompt.input_ids) + ids[len(prompt.input_ids) :]})
    (folder / "rows.json").write_text(json.dumps(texts))
    (folder / "tokens.json").write_text(json.dumps(encoded))
    (folder / "dataset_info.json").write_text('{"rows": {"file_name": "rows.json"}}')
    return [len(row["input_ids"]) for row in encoded]


def _arms(args: argparse.Namespace, folder: Path) -> dict[str, Arm]:
    def config(name: str, batch: int, **values: Any) -> str:
        shared = {"model_name_or_path": args.model, "output_dir": str(folder / name), "max_steps": args.steps}
        shared |= {"per_device_train_batch_size": batch, "gradient_accumulation_steps": args.batch // batch}
        shared |= {
            "learning_rate": LEARNING_RATE,
            "lr_scheduler_type": "constant",
            "logging_steps": 1,
            "save_steps": 10**6,
        }
        shared |= {"lora_rank": args.rank, "lora_alpha": 2 * args.rank, "use_cpu": not args.gpu}
        (folder / f"{name}.yaml").write_text(json.dumps(shared | values))
        return str(folder / f"{name}.yaml")

    data = {"dataset": "rows", "dataset_dir": str(folder), "cutoff_len": args.cutoff}
    in_order = {"val_size": 0, "train_sampling_strategy": "sequential", "plot_loss": False}
    variants = {"tuneboard": {}, "tuneboard-compiled": {"torch_compile": True}} if args.gpu else {"tuneboard": {}}
    arms = {}
    for name, values in variants.items():
        settings = config(name, args.batch, **data, **in_order, **values)
        arms[name] = Arm([*TUNEBOARD, "train", settings, "--workspace", str(folder / "home")], {})
    for name, batch, flat, environment in (
        ("trl-single", 1, False, {}),
        ("trl-single-allocator", 1, False, KEEP_PAGES),
        ("trl-flat-allocator", args.batch if args.gpu else 2, True, KEEP_PAGES),
    ):
        settings = config(name, batch, padding_free=flat, bf16=args.gpu, tokens=str(folder / "tokens.json"))
        arms[name] = Arm([sys.executable, "-m", "benchmarks.stock_trl", settings], environment)
    if args.llamafactory:
        usual = {"do_train": True, "template": args.template, "disable_shuffling": True, "report_to": "none"}
        if not args.gpu:
            usual["model_name_or_path"] = in_float32(args.model, folder / "float32")
        settings = config("llamafactory", args.batch // 2, **data, **usual, bf16=args.gpu)
        arms["llamafactory"] = Arm([args.llamafactory, "train", settings], {})
    return arms


if __name__ == "__main__":
    main()
