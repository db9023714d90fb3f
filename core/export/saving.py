"""Save what goes with the weights in transformers' formats: the tokenizer and the generation config."""

import json
from pathlib import Path, PurePath
from typing import Any

from core.export import generation
from core.export.context import ExportContext
from core.files import write_json
from core.inference.loaded_model import LoadedModel, eos_token_ids

_PATH_KEYS = ("path", "_file", "_dir", "folder")


def save_companions(context: ExportContext, loaded: LoadedModel, folder: Path) -> None:
    """Save the tokenizer or processor, the generation config and the head, beside weights that are in `folder`."""
    loaded.encoder.processor.save_pretrained(folder)
    if context.head:
        context.head.save(loaded.model, folder)
    if context.uses_chat_template:
        # `save_pretrained` refuses a temperature without sampling.
        generation.exported_generation_config(loaded.model, context.options).to_json_file(folder / generation.FILE)
        _show_text_tokens(folder / "tokenizer.json", loaded)
    remove_local_paths(folder)


def remove_local_paths(folder: Path) -> None:
    """Remove from the configs the folders that they were loaded from, which transformers notes in them."""
    for file in folder.rglob("*config.json"):
        config = json.loads(file.read_bytes())
        if (cleaned := _without_paths(config)) != config:
            file.write_text(json.dumps(cleaned, indent=2) + "\n", encoding="utf-8")


def _without_paths(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {
        key: _without_paths(entry)
        for key, entry in value.items()
        if not (key.endswith(_PATH_KEYS) and isinstance(entry, str) and PurePath(entry).is_absolute())
    }


def _show_text_tokens(file: Path, loaded: LoadedModel) -> None:
    """Unmark the tokens of `add_special_tokens` as special. `pipeline` and vLLM would drop them from an answer."""
    if not (text_tokens := loaded.encoder.text_tokens):
        return
    spec = json.loads(file.read_bytes())
    for token in spec["added_tokens"]:
        if token["content"] in text_tokens and token["id"] not in eos_token_ids(loaded.model):
            token["special"] = False
    write_json(file, spec)
