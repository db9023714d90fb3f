"""Hash a model's weights tensor by tensor, so that saving them again, in other shards too, changes nothing."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import xxhash
from safetensors import safe_open

from core.files import digest
from core.model.description import explain_load_errors
from core.model.source import ModelSource
from core.nesting import load_json

_WEIGHTS_FILES = ("model.safetensors", "pytorch_model.bin")  # in transformers' order of preference
_THREADS = 4


def hash_weights(source: ModelSource) -> dict[str, tuple[str, str]]:
    """Each tensor's file and hash, by its name. A pickled file is hashed whole, under its own name."""
    hashes = {}
    with explain_load_errors(source), ThreadPoolExecutor(_THREADS) as pool:
        for file in _loaded_files(source.folder):
            if file.suffix != ".safetensors":
                hashes[file.name] = (file.name, digest(file))
                continue
            with safe_open(file, "pt") as tensors:
                names = tensors.keys()
                found = pool.map(partial(_hash_tensor, tensors), names)
                hashes |= {name: (file.name, one) for name, one in zip(names, found, strict=True)}
    return hashes


def _hash_tensor(tensors: Any, name: str) -> str:
    import torch

    tensor = tensors.get_tensor(name)
    state = xxhash.xxh3_64(f"{tensor.dtype}{list(tensor.shape)}".encode())
    state.update(tensor.reshape(-1).view(torch.uint8).numpy())
    return state.hexdigest()


def combined_hash(hashes: dict[str, tuple[str, str]]) -> str:
    return xxhash.xxh3_64_hexdigest(" ".join(f"{name}={hashes[name][1]}" for name in sorted(hashes)).encode())


def _loaded_files(folder: Path) -> list[Path]:
    """The files that transformers reads. A folder may hold others, such as the same weights in another layout."""
    for name in _WEIGHTS_FILES:
        if (folder / name).exists():
            return [folder / name]
        with suppress(FileNotFoundError):
            shards = load_json((folder / f"{name}.index.json").read_bytes())["weight_map"].values()
            return [folder / shard for shard in sorted(set(shards))]
    return sorted(folder.glob("*.safetensors"))
