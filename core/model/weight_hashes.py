"""Hash a model's weights tensor by tensor, so that saving them again, in other shards too, changes nothing."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import xxhash
from safetensors import safe_open

from core.files import digest
from core.model.description import explain_load_errors
from core.model.source import ModelSource
from core.model.weight_files import weight_files

_THREADS = 4


def hash_weights(source: ModelSource) -> dict[str, tuple[str, str]]:
    """Each tensor's file and hash, by its name. A pickled file is hashed whole, under its own name."""
    hashes = {}
    with explain_load_errors(source), ThreadPoolExecutor(_THREADS) as pool:
        for file in weight_files(source.folder) or sorted(source.folder.glob("*.safetensors")):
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
