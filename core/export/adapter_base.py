"""The model that an exported adapter belongs on: a published one if possible, else one that is shipped with it."""

import gc
import json
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from peft import PeftModel

from core.config.options import Options
from core.export import stacking
from core.inference.loading import ModelLoader
from core.model.adapter_files import ADAPTER_CONFIG
from core.model.loading import load_model
from core.model.source import ModelSource, fetch_config_and_tokenizer, fetch_weights
from core.problems import UserError
from core.runs.folder import RunFolder
from core.runs.lineage import run_model_at
from core.runs.model_ref import ModelRef

_SNAPSHOT = re.compile(r".*/models--([^/]+)/snapshots/([0-9a-f]{40})")  # in Hugging Face's cache
_MODEL_FILES = (
    "model*.safetensors*", "config.json", "generation_config.json", "*processor_config.json", "tokenizer*",
    "chat_template.*", "special_tokens_map.json", "vocab.*", "merges.txt", "*.model",
)  # fmt: skip
_SAMPLED_WEIGHTS = 4096  # of each tensor
_ALLOWED_REST = 0.1  # the share of the earlier runs' change to the weights that their adapters may leave unexplained


@dataclass(frozen=True)
class Chain:
    """The adapters that a run's own base was merged from, oldest first, and the model beneath them."""

    adapters: list[Path]
    root: Options


def is_made_by_a_run(options: Options) -> bool:
    """Whether the base model is a run's result, checkpoint or own base, which nobody else has."""
    folder = Path(options.model_name_or_path)
    return folder.is_absolute() and any(RunFolder(path).is_run() for path in (folder, folder.parent))


def describe_base(options: Options) -> dict[str, Any]:
    """A base that is not shipped, for the summary. Its `name` and `revision` go into the export; `folder` does not."""
    name = options.model_name_or_path
    if not Path(name).is_absolute():
        source = fetch_config_and_tokenizer(options)
        if not source.commit:  # transformers cannot fetch from ModelScope.
            return {"kind": "local", "name": name, "revision": None, "folder": source.name}
        return {"kind": "hub", "name": name, "revision": source.commit}
    if snapshot := _SNAPSHOT.fullmatch(name):
        return {"kind": "hub", "name": snapshot[1].replace("--", "/"), "revision": snapshot[2]}
    return {"kind": "local", "name": Path(name).name, "revision": None, "folder": name}


def copy_base(options: Options, target: Path) -> None:
    """Copy the base model's own files, without the rest of the run that made it."""
    folder = Path(options.model_name_or_path)
    patterns = [*_MODEL_FILES, "*.py"] if options.trust_remote_code else _MODEL_FILES
    target.mkdir()
    for file in {file for pattern in patterns for file in folder.glob(pattern)}:
        shutil.copyfile(file, target / file.name)


def find_chain(model_ref: ModelRef, scratch: Path) -> Chain | None:
    """The earlier adapters, if all are still there, are plain LoRA, and make up the run's base. Copies go to `scratch`.

    An adapter that was trained on a quantized base has no chain: the rounding came after the merge.
    """
    if model_ref.options.effective("quantization_bit"):
        return None
    try:
        chain = _collect(model_ref, scratch)
        is_usable = chain and not is_made_by_a_run(chain.root) and all(map(stacking.is_plain_lora, chain.adapters))
        return chain if chain and is_usable and _makes_up_base(chain, model_ref) else None
    except (OSError, RuntimeError, ValueError, UserError):  # An earlier run is gone, damaged or of another model.
        return None


def source_of(options: Options) -> ModelSource:
    source = fetch_config_and_tokenizer(options)
    fetch_weights(source)
    return source


def _collect(model_ref: ModelRef, scratch: Path) -> Chain | None:
    assert model_ref.run
    record = model_ref.run.read_record()
    if not record.started_from:
        return None
    parent = run_model_at(record.started_from, "adapter_name_or_path")
    if not parent:  # another program's adapter
        folder = Path(record.started_from)
        revision = json.loads((folder / ADAPTER_CONFIG).read_bytes()).get("revision")
        changes = {"model_name_or_path": record.model, "model_revision": revision}
        return Chain([folder], model_ref.options.model_copy(update=changes))
    assert parent.run
    if parent.run.read_record().created_at >= record.created_at:  # A later run has taken its folder.
        return None
    earlier = _collect(parent, scratch) if parent.run.base.is_dir() else Chain([], parent.options)
    if not earlier:
        return None
    folder = scratch / str(len(earlier.adapters))
    ModelLoader(parent).write_adapter(folder)
    return Chain([*earlier.adapters, folder], earlier.root)


def _makes_up_base(chain: Chain, model_ref: ModelRef) -> bool:
    """Whether merging the chain gives the weights that the run started from. Logits in 16 bits are too coarse."""
    expected = _sample(load_model(source_of(model_ref.options), model_ref.dtype))
    gc.collect()
    model: Any = load_model(source_of(chain.root), model_ref.dtype)
    before = _sample(model)
    for folder in chain.adapters:
        model = PeftModel.from_pretrained(model, folder, torch_device="cpu").merge_and_unload()
    return bool((_sample(model) - expected).abs().sum() <= _ALLOWED_REST * (before - expected).abs().sum())


def _sample(model: Any) -> torch.Tensor:
    """Evenly spaced weights from each of the model's tensors."""
    tensors = [weight.detach().flatten() for _, weight in sorted(model.named_parameters())]
    return torch.cat([tensor[:: len(tensor) // _SAMPLED_WEIGHTS + 1].float() for tensor in tensors])
