"""The models that Hugging Face's cache holds whole."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from core.model.listing import Listing, is_encoder, is_hub_id, is_trainable, matches
from core.model.weight_files import weight_files
from core.nesting import load_json


def default_cache() -> Path:
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE)


def cached_models(cache: Path, query: str, stage: str) -> Iterator[Listing]:
    """The cached models that match and suit the stage. `scan_cache_dir` is too slow to call at each key press."""
    for folder in sorted(cache.glob("models--*")):
        name = folder.name.removeprefix("models--").replace("--", "/")
        if is_hub_id(name) and matches(name, query):
            with suppress(OSError, TypeError, ValueError, KeyError, AttributeError):  # It is damaged, or on its way.
                snapshot = folder / "snapshots" / (folder / "refs" / "main").read_text().strip()
                if listing := _listing(name, snapshot, stage):
                    yield listing


def _listing(name: str, snapshot: Path, stage: str) -> Listing | None:
    files = {file.name: file for file in snapshot.iterdir() if file.is_file()}
    config = dict(load_json(files["config.json"].read_bytes()))
    weights = weight_files(snapshot)
    if not (weights and all(file.is_file() for file in weights) and is_trainable(config, files, stage)):
        return None
    bytes_per_weight = 4 if (config.get("dtype") or config.get("torch_dtype") or "float32") == "float32" else 2
    parameters = sum(file.stat().st_size for file in weights) // bytes_per_weight
    known = None if config.get("quantization_config") else parameters
    return Listing(name, known, is_downloaded=True, is_encoder=is_encoder(config), config=config)
