"""Rewrite an adapter as vLLM takes it: LoRA's matrices alone, and added tokens' embeddings in a file beside them."""

import json
import shutil
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file

from core.files import write_json
from core.model.adapter_files import ADAPTER_CONFIG, ADAPTER_WEIGHTS
from core.problems import Problem, UserError

NEW_ROWS = "new_embeddings.safetensors"
_ORIGINAL = "whole_adapter"  # the subfolder that keeps the adapter as PEFT wrote it


def embedding_matrices(model: Any) -> dict[str, torch.Tensor]:
    """The model's two embedding matrices, under vLLM's names for them."""
    return {
        "input_embeddings": model.get_input_embeddings().weight,
        "output_embeddings": model.get_output_embeddings().weight,
    }


def write_added_tokens_info(folder: Path, added: list[int], rows: int) -> None:
    """Write how many tokens were added and how many rows the embeddings have, as fms-hf-tuning does."""
    write_json(folder / "added_tokens_info.json", {"num_new_tokens": len(added), "new_embedding_size": rows})


def move_added_embeddings(folder: Path, model: Any, added: list[int], keep_whole: bool = False) -> None:
    """Move the embeddings of the `added` tokens out of the adapter in `folder`, into a file of their own.

    With `keep_whole`, the adapter as PEFT wrote it stays in a subfolder, to resume and export from.
    """
    config = json.loads((folder / ADAPTER_CONFIG).read_bytes())
    trained = {token for tokens in (config["trainable_token_indices"] or {}).values() for token in tokens}
    if trained - set(added):
        raise UserError(Problem("vllm_takes_no_rows", "lora_post_process_for_vllm"))
    if not added:
        return
    if keep_whole:
        (folder / _ORIGINAL).mkdir()
        for name in (ADAPTER_WEIGHTS, ADAPTER_CONFIG):
            shutil.copyfile(folder / name, folder / _ORIGINAL / name)
    rows = {name: table[added].detach().cpu().contiguous() for name, table in embedding_matrices(model).items()}
    save_file(rows, folder / NEW_ROWS, {"format": "pt"})
    kept = {name: weight for name, weight in load_file(folder / ADAPTER_WEIGHTS).items() if ".lora_" in name}
    save_file(kept, folder / ADAPTER_WEIGHTS, {"format": "pt"})
    write_json(folder / ADAPTER_CONFIG, config | {"trainable_token_indices": None})


def peft_adapter_folder(folder: Path) -> Path:
    """The folder that has the adapter as PEFT wrote it."""
    return folder / _ORIGINAL if (folder / _ORIGINAL).is_dir() else folder
