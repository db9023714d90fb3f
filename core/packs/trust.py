"""Keep a pack from running code, or from making a library read other files, unless its user trusts it."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from core.config.declaration import paths_of_kind
from core.config.moves import INPUT_KINDS
from core.config.options import Options
from core.config.paths import PathKind
from core.nesting import load_json
from core.packs.archive import is_plain_path
from core.runs.checkpoints import SEAL

_CODE_OPTIONS = ("reward_file", *paths_of_kind(Options, PathKind.CODE))
_CONSENT = "trust_remote_code"
_EXTRA = "extra_args"
_CHECKED_FILES = ("config.json", "tokenizer_config.json", SEAL)


def code_options(values: Mapping[str, Any], options: Options) -> list[str]:
    """The options of a config that run code, or that hand a path or an address to a library."""
    keys = [key for key in (_CONSENT, *_CODE_OPTIONS) if key in values and getattr(options, key)]
    if "reward_file" in keys and options.reward_weights:  # They may name its functions.
        keys.append("reward_weights")
    names_place = any(mark in repr(options.extra_args) for mark in ("/", "..", "~"))
    if names_place or any(key.endswith(("_host", "_url", "_port")) for key in options.extra_args):
        keys.append(_EXTRA)
    return keys


def escaping_paths(options: Options) -> Iterator[str]:
    """The relative paths that lead out of a worker's folder. Only absolute ones are held to a user's reach later."""
    for key in (key for kind in INPUT_KINDS for key in paths_of_kind(Options, kind)):
        value = options.effective(key) or []
        for entry in map(str, value if isinstance(value, list) else [value]):
            if not entry.startswith("/") and (entry.startswith("~") or ".." in Path(entry).parts):
                yield entry


def unsafe_files(folder: Path) -> Iterator[Path]:
    """The JSON files under a folder that would make transformers fetch a kernel, or read outside their own folder."""
    for file in folder.rglob("*.json"):
        is_index = file.name.endswith(".safetensors.index.json")
        if not (is_index or file.name in _CHECKED_FILES):
            continue
        values = load_json(file.read_bytes())
        if not isinstance(values, dict) or _names_kernel(values):
            yield file
            continue
        files = [*_mapping(values.get("weight_map")).values(), *filter(None, [values.get("transformers_weights")])]
        has_other_weights = not all(str(name).endswith((".safetensors", ".index.json")) for name in files)
        files += _mapping(values.get("files"))
        # transformers would load the base that an adapter's file names, in place of the folder's own weights.
        has_two_models = file.name == "config.json" and file.with_name("adapter_config.json").exists()
        if has_other_weights or has_two_models or not all(is_plain_path(str(name)) for name in files):
            yield file


def _mapping(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}


def _names_kernel(values: Mapping[str, Any]) -> bool:
    """Whether a config names an implementation with a slash, which is a repository of code on the Hub."""
    return any(
        ("_implementation" in key and "/" in repr(value)) or _names_kernel(_mapping(value))
        for key, value in values.items()
    )
