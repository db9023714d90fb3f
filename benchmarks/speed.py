"""Training speed beside TRL, LLaMA-Factory and Unsloth: the same shuffled examples in one order, a process an arm.

    python -m benchmarks.speed ALPACA.json [--model M] [--steps N] [--llamafactory PATH/llamafactory-cli] [--only ARM …]
    python -m benchmarks.speed ALPACA.json --gpu [--unsloth PATH/python] [--qlora --vram 8]

The figure is the examples' own tokens a second, from the end of the first step to the end of the last. On a CPU the
arms take turns, a step each, so that a shared machine's slow minutes fall on all alike. That takes 15 GiB of memory.
"""

import argparse
import json
import random
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.turns import TUNEBOARD, Arm, Measurement, describe, measure
from benchmarks.weights import in_float32
from core.launch.environment import KEEP_PAGES
from core.runs.folder import RunFolder

LEARNING_RATE = 1e-4
_RECORD_VRAM = {"RECORD_VRAM": "1"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    for name, default in (("steps", 8), ("batch", 8), ("rank", 8), ("cutoff", 512)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument("--untimed", type=int, default=1, help="the first steps, in which kernels are compiled")
    parser.add_argument("--qlora", action="store_true")
    parser.add_argument("--vram", type=float, help="the GiB that Tuneboard may take")
    parser.add_argument("--unsloth", metavar="PYTHON", help="of an environment that has Unsloth, which needs --gpu")
    parser.add_argument("--llamafactory")
    parser.add_argument("--template", default="smollm2", help="LLaMA-Factory's name for the model's chat template")
    parser.add_argument("--only", nargs="+", metavar="ARM")
    args = parser.parse_args()
    if (args.unsloth or args.vram) and not args.gpu:
        parser.error("--unsloth and --vram need --gpu")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        lengths = _write_examples(args, folder)
        arms = dict([*_tuneboard_arms(args, folder), *_trl_arms(args, folder)])
        arms |= _llamafactory_arms(args, folder) if args.llamafactory else ()
        arms |= _unsloth_arms(args, folder) if args.unsloth else ()
        arms = {name: arm for name, arm in arms.items() if name in ("tuneboard", *(args.only or [name]))}
        results = _measure_in_turn(arms, folder) if args.gpu else measure(arms, folder, takes_turns=True)
        _report(results, folder, sum(lengths[args.untimed * args.batch :]), args.untimed)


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


def _config(args: argparse.Namespace, folder: Path, name: str, batch: int, **values: Any) -> str:
    """Write an arm's config, which takes a step in micro-batches of `batch` examples. Returns its path."""
    shared = {"model_name_or_path": args.model, "output_dir": str(folder / name), "max_steps": args.steps}
    shared |= {"per_device_train_batch_size": batch, "gradient_accumulation_steps": args.batch // batch}
    shared |= {"learning_rate": LEARNING_RATE, "lr_scheduler_type": "constant", "logging_steps": 1, "save_steps": 10**6}
    shared |= {"lora_rank": args.rank, "lora_alpha": 2 * args.rank, "use_cpu": not args.gpu}
    (folder / f"{name}.yaml").write_text(json.dumps(shared | values))
    return str(folder / f"{name}.yaml")


def _from_text(args: argparse.Namespace, folder: Path) -> dict[str, Any]:
    """The options that Tuneboard and LLaMA-Factory share."""
    values = {"dataset": "rows", "dataset_dir": str(folder), "cutoff_len": args.cutoff}
    return values | ({"quantization_bit": 4} if args.qlora else {})


def _from_tokens(args: argparse.Namespace, folder: Path) -> dict[str, Any]:
    """The settings that TRL and Unsloth share. QLoRA is for saving memory, so with it all peers checkpoint."""
    return {"tokens": str(folder / "tokens.json"), "bf16": args.gpu, "qlora": args.qlora, "checkpointing": args.qlora}


def _tuneboard_arms(args: argparse.Namespace, folder: Path) -> Iterator[tuple[str, Arm]]:
    """A benchmark is too short for `auto` to compile or capture. The last arm on a GPU is what a long run gets."""
    usual = _from_text(args, folder) | {"long_examples": "truncate", "val_size": 0, "plot_loss": False}
    usual |= {"train_sampling_strategy": "sequential", "warmup_ratio": 0}
    if args.vram:
        import torch

        usual["gpu_memory_fraction"] = args.vram * 2**30 / torch.cuda.get_device_properties(0).total_memory
    on_a_gpu: dict[str, dict[str, Any]] = {
        "tuneboard-compiled": {"torch_compile": True, "cuda_graphs": False},
        "tuneboard-graphs": {"torch_compile": False, "cuda_graphs": True},
        "tuneboard-compiled-graphs": {"torch_compile": True, "cuda_graphs": True},
    }
    on_a_cpu = {"tuneboard-float32": {"bf16": False}} if _has_bf16_cpu(args) else {}
    for name, values in ({"tuneboard": {}} | (on_a_gpu if args.gpu else on_a_cpu)).items():
        settings = _config(args, folder, name, args.batch, **usual, **values)
        yield name, Arm([*TUNEBOARD, "train", settings, "--workspace", str(folder / "home")], _RECORD_VRAM)


def _trl_arms(args: argparse.Namespace, folder: Path) -> Iterator[tuple[str, Arm]]:
    flat = {"batch": args.batch if args.gpu else 2, "padding_free": True}
    variants: dict[str, dict[str, Any]] = {
        "trl-single": {"batch": 1},
        "trl-single-allocator": {"batch": 1},
        "trl-flat-allocator": flat,
    }
    if args.gpu:
        flash = flat | {"attention": "flash_attention_2"}
        variants["trl-flat-liger"] = flat | {"use_liger_kernel": True}
        variants["trl-flat-compiled"] = flat | {"torch_compile": True}
        variants["trl-flash"] = flash
        variants["trl-flash-liger"] = flash | {"use_liger_kernel": True}
    if _has_bf16_cpu(args):
        variants["trl-flat-autocast"] = flat | {"bf16": True, "weights": "float32"}
        variants["trl-flat-bfloat16"] = flat | {"bf16": True}
    for name, values in variants.items():
        settings = _config(args, folder, name, **(_from_tokens(args, folder) | values))
        environment = {} if name == "trl-single" else KEEP_PAGES
        yield name, Arm([sys.executable, "-m", "benchmarks.stock_trl", settings], environment)


def _has_bf16_cpu(args: argparse.Namespace) -> bool:
    """Tuneboard may choose mixed precision on such a CPU, so TRL is given it too."""
    from core.model.device import Device

    return not args.gpu and Device.find(use_cpu=True).computes_bf16


def _llamafactory_arms(args: argparse.Namespace, folder: Path) -> Iterator[tuple[str, Arm]]:
    usual = _from_text(args, folder) | {"do_train": True, "template": args.template, "bf16": args.gpu}
    usual |= {"disable_shuffling": True, "report_to": "none"}
    variants: dict[str, dict[str, Any]] = {"llamafactory": {"batch": args.batch // 2}}
    if args.gpu:
        tuned = {"batch": args.batch, "disable_gradient_checkpointing": not args.qlora}
        variants |= {"llamafactory-tuned": tuned, "llamafactory-liger": tuned | {"enable_liger_kernel": True}}
    else:
        usual["model_name_or_path"] = in_float32(args.model, folder / "float32")
    for name, values in variants.items():
        yield name, Arm([args.llamafactory, "train", _config(args, folder, name, **usual, **values)], _RECORD_VRAM)


def _unsloth_arms(args: argparse.Namespace, folder: Path) -> Iterator[tuple[str, Arm]]:
    """Unsloth chooses by itself whether to pad, so the second arm makes it go without."""
    usual = _from_tokens(args, folder) | {"cutoff": args.cutoff, "max_length": None}  # The rows are truncated.
    environment = {"UNSLOTH_DISABLE_STATISTICS": "1", "UNSLOTH_COMPILE_LOCATION": str(folder / "unsloth-cache")}
    for name, values in (("unsloth", {}), ("unsloth-flat", {"padding_free": True})):
        settings = _config(args, folder, name, args.batch, **usual, **values)
        yield name, Arm([args.unsloth, "-m", "benchmarks.stock_unsloth", settings], environment)


def _measure_in_turn(arms: dict[str, Arm], folder: Path) -> dict[str, Measurement]:
    """For a GPU: each arm whole. A peer's setting may lack its package, or memory, and is then named and left out."""
    results: dict[str, Measurement] = {}
    for name, arm in arms.items():
        try:
            results |= measure({name: arm}, folder, takes_turns=False)
        except SystemExit as failure:
            if name.startswith("tuneboard"):
                raise
            print(name, "failed:", *str(failure).strip().splitlines()[-1:], flush=True)
    return results


def _report(results: dict[str, Measurement], folder: Path, tokens: int, untimed_steps: int) -> None:
    seconds = {name: result.seconds_after(untimed_steps) for name, result in results.items()}
    for name, result in results.items():
        vram = max((event.get("vram_reserved", 0) for event in result.events), default=0)
        words = describe(result, results["tuneboard"], tokens, untimed_steps)
        print(name, words + (f"; peak VRAM {vram:.2f} GiB" if vram else ""))
    ours = [name for name in results if name.startswith("tuneboard")]
    if peers := [name for name in results if name not in ours]:
        fastest = min(peers, key=seconds.__getitem__)
        for name in ours:
            execution = RunFolder(folder / name).read_record().execution
            print(f"{name}: {seconds[fastest] / seconds[name]:.2f}x the fastest peer, {fastest}; {execution}")


if __name__ == "__main__":
    main()
