"""The files of a model's folder from which transformers loads its weights."""

from contextlib import suppress
from pathlib import Path

from core.nesting import load_json

_WHOLE_FILES = ("model.safetensors", "pytorch_model.bin")  # in transformers' order of preference


def weight_files(folder: Path) -> list[Path]:
    """The one file, or the shards that its index names, which may be missing. Empty if there is neither.

    A folder may hold others, such as the same weights in another layout.
    """
    for name in _WHOLE_FILES:
        if (folder / name).exists():
            return [folder / name]
        with suppress(FileNotFoundError):
            return _shards(folder / f"{name}.index.json")
    return []


def _shards(index: Path) -> list[Path]:
    shards = [*map(Path, sorted({*load_json(index.read_bytes())["weight_map"].values()}))]
    if any(shard.is_absolute() or ".." in shard.parts for shard in shards):
        raise ValueError(f"{index.name} names a file outside its folder")
    return [index.parent / shard for shard in shards]
