"""The speed of the bundled GRPO or RLOO example, beside stock TRL: a process an arm, a step each in turn.

    python -m benchmarks.rollouts [--stage grpo|rloo] [--steps N] [--beta KL] [--model M] [--only ARM …]

Every arm samples its own completions, on the clock. TRL's arms then put Tuneboard's in their place. So all arms learn
from the same rollouts, go on sampling from the same policy, and must log the same losses and gradient norms.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from statistics import mean
from typing import Any

import yaml

from benchmarks.turns import TUNEBOARD, Arm, Measurement, measure
from core.launch.environment import KEEP_PAGES

EXAMPLES = Path(__file__).parent.parent / "examples"
NUM_GENERATIONS = 4
MAX_COMPLETION_LENGTH = 16
# A reward file that gives no reward, and writes down each step's rollouts for the other arms.
RECORDER = """
import json

def reward_recorder(completion_ids):
    with open({path!r}, "a") as file:
        file.write(json.dumps(completion_ids) + "\\n")
    return [None] * len(completion_ids)
"""
# Left alone, continuous batching takes half of the free memory for its cache at each step.
SMALL_CACHE = {"page_size": 16, "num_blocks": 128, "max_batch_tokens": 1024}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--stage", choices=("grpo", "rloo"), default="grpo")
    parser.add_argument("--steps", type=int, default=4, choices=range(2, 17), metavar="2..16")
    parser.add_argument("--beta", type=float, help="the KL penalty, with which no rollout is skipped")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument("--only", nargs="+", metavar="ARM")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        arms = {name: arm for name, arm in _arms(args, folder).items() if name in ("tuneboard", *(args.only or [name]))}
        results = measure(arms, folder, takes_turns=not args.gpu)
    ours = results["tuneboard"]
    print(f"{mean(_logged(ours, 'tied')[1:]):.0%} of the timed rollouts tie with all others of their prompt.")
    for name, result in results.items():
        print(name, _describe(result, ours), flush=True)


def _arms(args: argparse.Namespace, folder: Path) -> dict[str, Arm]:
    example = yaml.safe_load((EXAMPLES / f"{args.stage}.yaml").read_text())
    rollouts = folder / "rollouts.jsonl"
    # What the example's `auto` options become, at a constant learning rate, and with the rows in the file's order.
    shared = {
        "model_name_or_path": args.model,
        "dataset": str(EXAMPLES / example["dataset"]),
        "stage": args.stage,
        "reward_length": example["reward_length"],
        "max_completion_length": MAX_COMPLETION_LENGTH,
        "num_generations": NUM_GENERATIONS,
        "beta": {"grpo": 0.0, "rloo": 0.05}[args.stage] if args.beta is None else args.beta,
        "lora_rank": 16,
        "lora_alpha": 32,
        "learning_rate": 1e-4,
        "lr_scheduler_type": "constant",
        "max_steps": args.steps,
        "logging_steps": 1,
        "save_steps": 10**6,
        "use_cpu": not args.gpu,
        "bf16": args.gpu,
    }

    def config(name: str, values: dict[str, Any]) -> str:
        (folder / f"{name}.yaml").write_text(json.dumps(values | {"output_dir": str(folder / name)}))
        return str(folder / f"{name}.yaml")

    (folder / "recorder.py").write_text(RECORDER.format(path=str(rollouts)))
    recording = {"reward_file": str(folder / "recorder.py"), "trust_remote_code": True}
    in_order = {"val_size": 0, "train_sampling_strategy": "sequential", "plot_loss": False}
    settings = config("tuneboard", example | shared | recording | in_order)
    arms = {"tuneboard": Arm([*TUNEBOARD, "train", settings, "--workspace", str(folder / "home")])}

    step = example["per_device_train_batch_size"] * NUM_GENERATIONS
    continuous = {"use_transformers_continuous_batching": True, "transformers_continuous_batching_config": SMALL_CACHE}
    for name, batch, values in (("trl", step, {}), ("trl-halves", step // 2, {}), ("trl-continuous", step, continuous)):
        sizes = {"per_device_train_batch_size": batch, "gradient_accumulation_steps": step // batch}
        settings = config(name, shared | sizes | values | {"rollouts": str(rollouts)})
        arms[name] = Arm([sys.executable, "-m", "benchmarks.stock_rollouts", settings], KEEP_PAGES)
    return arms


def _logged(arm: Measurement, key: str) -> list[float]:
    return [float(event[key]) for event in arm.events if "loss" in event]


def _describe(arm: Measurement, ours: Measurement) -> str:
    def apart(key: str) -> float:
        return max(abs(value - our) for value, our in zip(_logged(arm, key), _logged(ours, key), strict=True))

    seconds = arm.seconds_after(1)
    return (
        f"{seconds / (len(arm.ends) - 1):.2f} s a step, Tuneboard {seconds / ours.seconds_after(1):.2f}x; "
        f"sampled {mean(_logged(arm, 'completion_length')[1:]):.2f} tokens a rollout; "
        f"peak RAM {arm.peak_gib:.2f} GiB; whole process {arm.whole_seconds:.0f} s; beside Tuneboard's, "
        f"rewards within {apart('reward'):.1e}, losses {apart('loss'):.1e}, gradient norms {apart('grad_norm'):.1e}"
    )


if __name__ == "__main__":
    main()
