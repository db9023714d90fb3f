"""What a pack may hold. Packing chooses by these rules, and opening enforces them.

pack.json     the manifest
runs/N/       a run's folder; the last is the packed run, and those before it are the ones that it builds on
inputs/N/     data or a local model
"""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any

from pydantic import BaseModel, Field, NonNegativeInt

from core.config.declaration import paths_of_kind
from core.config.options import Options
from core.config.paths import PathKind
from core.runs.record import RunRecord, State
from core.scheduler.other_machine import DEVICE_OPTIONS

FORMAT_VERSION = 1
MANIFEST = "pack.json"
RECORD = "run.json"
SETTINGS = ("config.yaml", "resolved.yaml")
# Pickles, but these are read with `weights_only`, which builds tensors and runs no code.
TRAINER_STATE = re.compile(r"(optimizer|scheduler|scaler|reference_log_probs)\.pt|rng_state(_\d+)?\.pth")

_MODEL_SUFFIXES = (".safetensors", ".json", ".jinja", ".model", ".tiktoken", ".py")
_VOCABULARIES = ("vocab.txt", "merges.txt")
_RESULT_SUFFIXES = (".jsonl", ".npy", ".png")
_RUN_FILES = (RECORD, *SETTINGS, "trained_prompts.bin", "inherited_prompts.bin", "pinned_prompts.bin")
_COPIED_INPUTS = re.compile(r"controllers\.yaml|rewards\.py|callback-\d+\.py")
_NEVER_INPUTS = (".yaml", ".bin", ".pt", ".pth", ".pkl", ".pickle", ".ckpt", ".pyc", ".so")
_ADAPTER_COPY = "whole_adapter"
_MACHINES_OPTIONS = {
    *DEVICE_OPTIONS,
    *paths_of_kind(Options, PathKind.OUTPUT),
    *paths_of_kind(Options, PathKind.URL),
    "report_to",
    "overwrite_output_dir",
} - {"num_processes"}
_MACHINES_FIELDS = {
    *("host", "environment", "workspace", "folder", "moved", "adapted", "waits_for", "sweep", "foreign"),
    *("wants", "place", "devices", "auto_resume", "auto_resumes", "was_stopping", "stalled_since", "phase", "progress"),
    *("pid", "parent_pid", "machines", "machine_rank", "accelerate", "attended", "save_asked_at", "meeting"),
    *("slurm_flags", "slurm_job", "sagemaker", "sagemaker_job", "sagemaker_open"),
    *("tensorboard_run", "wandb_run", "trackio_run", "mlflow_run", "aim_run"),
    *("save_model_dir", "is_copying", "export_dir", "staging"),
}


class PackedRun(BaseModel):
    path: str  # where it was, as the configs name it
    inputs: list[NonNegativeInt]


class Manifest(BaseModel):
    format_version: int
    tuneboard: str  # the version that wrote it
    runs: list[PackedRun] = Field(min_length=1)
    inputs: list[dict[str, str]]  # for each folder `inputs/N`: the place within it, by the path that the configs name
    files: dict[str, NonNegativeInt]  # each entry's size


def is_model_file(name: str) -> bool:
    """Whether it is one of a model's weights, settings, tokenizer files or modules."""
    is_record = name == RECORD or name.startswith("damaged-")
    return not name.startswith(".") and not is_record and (name.endswith(_MODEL_SUFFIXES) or name in _VOCABULARIES)


def belongs_to_run(path: PurePosixPath) -> bool:
    """Whether a file at this place in a run's folder goes into a pack."""
    *folders, name = path.parts
    if name.startswith("."):
        return False
    if folders and re.fullmatch(r"checkpoint-\d+", folders[0]):
        return len(folders) <= 2 and (is_model_file(name) or bool(TRAINER_STATE.fullmatch(name)))
    match folders:
        case []:
            return name in _RUN_FILES or is_model_file(name) or name.endswith(_RESULT_SUFFIXES)
        case ["inputs"]:
            return bool(_COPIED_INPUTS.fullmatch(name))
        case ["held_out_images"]:
            return is_input(path)
        case ["jobs", job] if re.fullmatch(r"\d+-evaluate", job):
            return name in SETTINGS or name.endswith((".json", ".jsonl", ".csv"))
        case ["base", *_]:
            return len(folders) <= 2 and is_model_file(name)
    return folders == [_ADAPTER_COPY] and is_model_file(name)


def is_input(path: PurePosixPath) -> bool:
    """Whether a file may travel as data or as a part of a model: no pickle, and nothing that could pass for a run."""
    return not path.name.lower().endswith(_NEVER_INPUTS) and not any(part.startswith(".") for part in path.parts)


def portable_values(values: Mapping[str, Any]) -> dict[str, Any]:
    """A config without its machine's devices, its places to write to, and its trackers, which may hold passwords."""
    return {key: value for key, value in values.items() if key not in _MACHINES_OPTIONS}


def portable_record(record: RunRecord) -> RunRecord:
    """A record without its processes, its place in a queue, and its variables. It is not live."""
    kept = RunRecord.model_fields.keys() - _MACHINES_FIELDS
    portable = RunRecord.model_validate({key: value for key, value in record.as_json().items() if key in kept})
    if "encoded" in portable.model_fields_set:
        portable = portable.updated(encoded=portable.encoded | {"sets": []})
    return portable.updated(state=State.ABORTED) if portable.is_live else portable
