"""Record all that decides a model's outputs, and say what has changed since. A snapshot holds no path.

Files are compared first. Where they differ, what transformers makes of them is compared, so that a file which was only
saved again passes, and a newer library alone changes nothing.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

import xxhash

from core.cache_folders import cache_folder
from core.config.families import family_of
from core.config.options import Options
from core.files import digest, write_json
from core.model.description import explain_load_errors, load_config, load_processor, load_tokenizer
from core.model.source import MODEL_OPTION, ModelSource, fetch_tokenizer
from core.nesting import load_json
from core.problems import Problem, UserError

_CONFIG = "config.json"
_GENERATION = "generation_config.json"
# Loading sets or overrides these, or they only describe. So do keys that start with an underscore.
_IRRELEVANT = (
    "transformers_version", "transformers.js_config", "name_or_path", "architectures", "dtype", "torch_dtype",
    "use_cache", "initializer_range", "gradient_checkpointing", "output_attentions", "output_hidden_states",
    "return_dict", "processor_class", "chat_template",
)  # fmt: skip
# What generation takes from the model. Chat and Evaluate bring their own sampling.
_GENERATION_KEYS = (
    "eos_token_id", "decoder_start_token_id", "forced_bos_token_id", "forced_eos_token_id", "suppress_tokens",
    "begin_suppress_tokens", "sequence_bias", "stop_strings",
)  # fmt: skip
# Each group's files, those that most often hold its settings first.
_TEMPLATE_FILES = ("chat_template.jinja", "chat_template.json", "additional_chat_templates/*", "tokenizer_config.json")
_TOKENIZER_FILES = (
    "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "vocab.*", "merges.txt",
    "*.model", "*.tiktoken", "tekken.json",
)  # fmt: skip
_PROCESSOR_FILES = ("preprocessor_config.json", "processor_config.json")
_TOKENIZER_PARTS = ("added_tokens", "normalizer", "pre_tokenizer", "post_processor", "decoder", "model")
_MAX_SHOWN = 60


class Loaded(TypedDict):
    files: dict[str, str]  # each file's hash
    values: dict[str, Any]  # what transformers makes of them


class Snapshot(TypedDict):
    code: dict[str, str]
    config: dict[str, Any]
    generation: dict[str, Any]
    loaded: dict[str, Loaded]  # of the tokenizer, and of the chat template and the processor if the run uses them
    weights: dict[str, tuple[str, str]]  # as `hash_weights` gives them


class _Group(NamedTuple):
    source: ModelSource
    patterns: tuple[str, ...]

    def files(self) -> dict[str, str]:
        folder = self.source.folder
        found = (file for pattern in self.patterns for file in sorted(folder.glob(pattern)) if file.is_file())
        return {str(file.relative_to(folder)): digest(file) for file in found}


def take_snapshot(source: ModelSource, options: Options, weights: dict[str, tuple[str, str]]) -> Snapshot:
    config = _relevant(_read(source.folder / _CONFIG))
    groups = _groups(source, options, config)
    values = _cached_values(source, groups)
    return Snapshot(
        code=_code_hashes(source, _code_files(source)),
        config=config,
        generation=_generation_settings(source),
        loaded={name: Loaded(files=group.files(), values=values[name]) for name, group in groups.items()},
        weights=weights,
    )


def check_description(source: ModelSource, options: Options, snapshot: Snapshot) -> None:
    """Refuse a model whose code, config, tokenizer, chat template or processor is not the snapshot's."""
    code = _code_hashes(source, [source.folder / name for name in snapshot["code"]])
    for name in _differing(snapshot["code"], code):  # First, since loading the rest would run it.
        raise _changed(source, name, "the code")
    _check_config(source, snapshot["config"])
    _check_values(source, _GENERATION, snapshot["generation"], _generation_settings(source))
    groups = _groups(source, options, snapshot["config"])
    for name, before in snapshot["loaded"].items():
        group = groups.get(name)
        # A tokenizer from another repository has no pinned commit to put back. The run has its own copy.
        if not group or (group.source is not source and group.source.repository):
            continue
        files = group.files()
        if changed := list(_differing(files, before["files"])):
            now = _load_values(groups)[name]
            shared = {key: value for key, value in now.items() if key in before["values"]}
            _check_values(group.source, ", ".join(changed), before["values"], shared)


def check_weights(source: ModelSource, weights: dict[str, tuple[str, str]], snapshot: Snapshot) -> None:
    before = snapshot["weights"]
    hashes = [{name: entry[1] for name, entry in one.items()} for one in (before, weights)]
    for name in _differing(*hashes):
        raise _changed(source, (weights.get(name) or before[name])[0], name)


def _check_config(source: ModelSource, before: dict[str, Any]) -> None:
    now = _relevant(_read(source.folder / _CONFIG))
    if now == before:
        return
    if now.get("model_type") == before.get("model_type") and now.get("auto_map") == before.get("auto_map"):
        with suppress(UserError):  # Its class fills in defaults, and renames the keys of older libraries.
            config_class = type(load_config(source))
            with explain_load_errors(source):
                copies = json.loads(json.dumps([before, now]))
                before, now = (_relevant(_as_json(config_class.from_dict(one).to_dict())) for one in copies)
    _check_values(source, _CONFIG, _flattened(before), _flattened(now))


def _check_values(source: ModelSource, file: str, before: dict[str, Any], now: dict[str, Any]) -> None:
    for key in _differing(before, now):
        old, new = (json.dumps(values.get(key), ensure_ascii=False) for values in (before, now))
        if max(len(old), len(new)) > _MAX_SHOWN or '"xxh3:' in old:
            raise _changed(source, file, key)
        values = {"model": source.name, "file": file, "key": key, "before": old, "after": new}
        raise UserError(Problem("base_value_changed", MODEL_OPTION, **values))


def _changed(source: ModelSource, file: str, key: str) -> UserError:
    return UserError(Problem("base_file_changed", MODEL_OPTION, model=source.name, file=file, key=key))


def _differing(first: dict[str, Any], second: dict[str, Any]) -> Iterator[str]:
    return (key for key in first | second if first.get(key) != second.get(key))


def _groups(source: ModelSource, options: Options, config: dict[str, Any]) -> dict[str, _Group]:
    tokenizer = fetch_tokenizer(options, source)
    takes_images = family_of(config).takes_images
    groups = {"tokenizer": _Group(tokenizer, _TOKENIZER_FILES)}
    has_own_format = options.chat_template or options.data_formatter_template
    if not (has_own_format or options.stage_spec.dataset_type.is_plain_text):
        groups["template"] = _Group(source if takes_images else tokenizer, _TEMPLATE_FILES)
    if takes_images:
        groups["processor"] = _Group(source, _PROCESSOR_FILES)
    return groups


def _cached_values(source: ModelSource, groups: dict[str, _Group]) -> dict[str, dict[str, Any]]:
    """`_load_values`, from the cache if these libraries have loaded these files before."""
    if source.trust_remote_code:
        return _load_values(groups)
    files = {name: group._replace(patterns=(*group.patterns, _CONFIG)).files() for name, group in groups.items()}
    inputs = [
        files,
        version("transformers"),
        version("tokenizers"),
        bool(find_spec("torchvision")),
        digest(Path(__file__)),
    ]
    file = cache_folder("snapshots") / f"{xxhash.xxh3_128_hexdigest(ascii(inputs).encode())}.json"
    with suppress(OSError):
        stored = _read(file)
        if stored.get("hash") == _hash(stored.get("values")):
            return stored["values"]
    values = _load_values(groups)
    with suppress(OSError):
        write_json(file, {"values": values, "hash": _hash(values)})
    return values


def _load_values(groups: dict[str, _Group]) -> dict[str, dict[str, Any]]:
    """For each group, the settings with which its files load."""
    tokenizer: Any = load_tokenizer(groups["tokenizer"].source)
    backend = json.loads(tokenizer.backend_tokenizer.to_str())
    special = {name: getattr(tokenizer, name) for name in ("bos_token", "eos_token", "unk_token")}
    settings = {name: getattr(tokenizer, name) for name in ("split_special_tokens", "clean_up_tokenization_spaces")}
    values = {"tokenizer": special | settings | {part: _hash(backend[part]) for part in _TOKENIZER_PARTS}}
    template = tokenizer.chat_template
    if "processor" in groups:
        processor = load_processor(groups["processor"].source)
        template = processor.chat_template or template
        own = {key: value for key, value in processor.to_dict().items() if isinstance(value, int | float | str)}
        values["processor"] = _flattened(_relevant(_as_json(own | processor.image_processor.to_dict())))
    templates = template if isinstance(template, dict) else {"default": template or ""}
    # Jinja reads all line ends alike, and drops the last.
    lines = {name: text.replace("\r\n", "\n").removesuffix("\n") for name, text in templates.items()}
    return values | {"template": {"chat_template": _hash(lines)}}


def _generation_settings(source: ModelSource) -> dict[str, Any]:
    """The model's values of `_GENERATION_KEYS`.

    Without a file of their own, transformers takes them from the model's config.
    """
    file = source.folder / _GENERATION
    values = _read(file if file.exists() else source.folder / _CONFIG)
    settings = {key: values[key] for key in _GENERATION_KEYS if values.get(key) is not None}
    if eos := settings.get("eos_token_id"):
        settings["eos_token_id"] = sorted(eos) if isinstance(eos, list) else [eos]
    return settings


def _code_files(source: ModelSource) -> list[Path]:
    """The modules that the model's settings name under `auto_map`, and those that they import."""
    if not source.trust_remote_code:
        return []
    from transformers.dynamic_module_utils import get_relative_import_files

    files = set()
    for settings in (_CONFIG, "tokenizer_config.json", *_PROCESSOR_FILES):
        auto_map = _read(source.folder / settings).get("auto_map") or {}
        for entry in auto_map.values() if isinstance(auto_map, dict) else auto_map:
            for name in filter(None, entry if isinstance(entry, list) else [entry]):
                module = source.folder / f"{name.rpartition('--')[2].partition('.')[0]}.py"
                with suppress(FileNotFoundError):  # It may be in another repository.
                    files |= {module, *map(Path, get_relative_import_files(module))}
    return sorted(files)


def _code_hashes(source: ModelSource, files: list[Path]) -> dict[str, str]:
    return {
        str(file.relative_to(source.folder)): xxhash.xxh3_64_hexdigest(
            b"\n".join(file.read_bytes().strip().splitlines())
        )
        for file in files
        if file.is_file()
    }


def _read(file: Path) -> dict[str, Any]:
    with suppress(FileNotFoundError, TypeError, ValueError):
        return dict(load_json(file.read_bytes()))
    return {}


def _relevant(values: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _relevant(value) if isinstance(value, dict) else value
        for key, value in values.items()
        if key not in _IRRELEVANT and not key.startswith("_")
    }


def _flattened(values: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested values under dotted keys."""
    flat: dict[str, Any] = {}
    for key, value in values.items():
        flat |= _flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat


def _as_json(values: dict[str, Any]) -> dict[str, Any]:
    return json.loads(json.dumps(values, default=str))


def _hash(value: Any) -> str:
    return "xxh3:" + xxhash.xxh3_64_hexdigest(json.dumps(value, sort_keys=True).encode())
