"""Import an output folder of LLaMA-Factory's as a run. It is only read: the run's own folder is in the workspace."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from math import isfinite
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from core.config.access import Access
from core.config.check import check_options, given_values
from core.config.compat.llamafactory import from_llamafactory
from core.config.families import family_of
from core.config.jobs import TRAIN
from core.config.options import PLACEHOLDER, Options
from core.config.yaml_text import dump_config, read_config
from core.files import read_text, replace_file
from core.model.adapter_files import ADAPTER_CONFIG, ADAPTER_WEIGHTS
from core.model.quantized_formats import quantized_by
from core.model.source import read_model_config
from core.nesting import load_json
from core.problems import Failure, Problem, UserError
from core.runs import log
from core.runs.folder import RunFolder
from core.runs.record import RunRecord, State
from core.runs.workspace import Workspace

_LOG = "trainer_log.jsonl"
_STATE = "trainer_state.json"
_NOT_IMPORTED = (
    "output_dir", "trust_remote_code", "callbacks", "reward_file", "adapter_name_or_path", "chat_template", "cache_dir",
    "tokenizer_name_or_path",
)  # fmt: skip
_RENAMED_LOG_KEYS = {"lr": "learning_rate", "step": "current_steps", "rewards/accuracies": "accuracy"}
_NUMERIC_LOG_KEYS = (
    "current_steps",
    "total_steps",
    "loss",
    "eval_loss",
    "accuracy",
    "learning_rate",
    "grad_norm",
    "epoch",
)


def is_output(path: Path) -> bool:
    """Whether the folder holds another tool's training output."""
    is_ours = RunFolder(path).is_run() or RunFolder(path.parent).is_run()
    return not is_ours and any((path / name).is_file() for name in (_LOG, _STATE))


def open_output(workspace: Workspace, typed: str | Path, access: Access, base: str | None = None) -> RunFolder:
    """List the folder among the runs, or read it anew if it is listed. `base` overrides the base model it names."""
    path = access.path(typed, None)
    is_bare_adapter = (path / ADAPTER_CONFIG).is_file() and not RunFolder(path).is_run()
    if not is_output(path) and not is_bare_adapter:
        raise UserError(Problem("not_an_output", path=path))
    for file in path.iterdir():
        access.path(file, None)  # A symlink may lead outside the allowed folders.
    try:
        events = _read_events(path)
        options = _read_options(path, base)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise UserError(Problem("output_damaged", path=path, reason=f"{type(error).__name__}: {error}")) from None
    options, fields = _inspect_weights(path, options, access)
    created_at = datetime.fromtimestamp(path.stat().st_mtime, UTC).isoformat(timespec="milliseconds")
    fields |= {
        "foreign": str(path),
        "workspace": str(workspace.path),
        "model": options.model_name_or_path,
        "dataset": options.dataset,
        "stage": options.stage,
        "finetuning_type": options.finetuning_type,
        "started_from": None,
        "total_steps": events[-1].get("total_steps") if events else None,
    }
    with workspace.locked():
        listed = next((record for record in workspace.records() if record.foreign == str(path)), None)
        name = workspace.next_run_name(path.name)
        record = listed or RunRecord.new(TRAIN, name, created_at=created_at)
        run = RunFolder(listed.path if listed else workspace.runs_dir / name)
        run.path.mkdir(parents=True, exist_ok=True)
        replace_file(run.config, dump_config(given_values(options)).encode())
        replace_file(run.trainer_log, b"".join(map(log.encode, events)))
        with run.locked():
            run.write(record.updated(**fields))
    return run


def _read_events(path: Path) -> list[log.Event]:
    """The losses, from `trainer_log.jsonl` or else from `trainer_state.json`, under our keys."""
    state = load_json(read_text(path / _STATE)) if (path / _STATE).is_file() else {}
    lines = log.read_all(path / _LOG)
    if not lines:
        lines = [line | {"total_steps": state["max_steps"]} for line in state.get("log_history", [])]
    events: list[log.Event] = []
    for line in lines:
        renamed = {_RENAMED_LOG_KEYS.get(key, key): value for key, value in line.items()}
        event = {key: renamed[key] for key in _NUMERIC_LOG_KEYS if _is_finite_number(renamed.get(key))}
        if "elapsed_time" in line:
            event["elapsed_time"] = str(line["elapsed_time"])
        while "loss" in event and events and events[-1]["current_steps"] >= event["current_steps"]:
            events.pop()  # It was resumed from an earlier step, and its log went on.
        if "loss" in event or "eval_loss" in event:
            events.append(event)
    return events


def _is_finite_number(value: object) -> bool:
    return isinstance(value, int | float) and isfinite(value)


def _read_options(path: Path, base: str | None) -> Options:
    """The options that the folder's files reveal. `training_args.bin` would reveal more, but it is a pickle."""
    values: dict[str, Any] = {}
    with suppress(UserError):
        translated, _ = from_llamafactory(read_config(path / "training_args.yaml"))
        values = given_values(check_options(translated))
    values = {key: value for key, value in values.items() if key not in _NOT_IMPORTED}
    if (path / ADAPTER_CONFIG).is_file():
        adapter = load_json(read_text(path / ADAPTER_CONFIG))
        values |= {
            "model_name_or_path": adapter["base_model_name_or_path"],
            "finetuning_type": "lora",
            "lora_rank": adapter.get("r"),
            "lora_alpha": adapter.get("lora_alpha"),
            "use_dora": adapter.get("use_dora"),
            "additional_target": adapter.get("modules_to_save") or None,
        }
    elif (path / "config.json").is_file():
        card = read_text(path / "README.md") if (path / "README.md").is_file() else ""
        match = re.search(r"^base_model: *(\S+)", card, re.MULTILINE)
        values = {"model_name_or_path": match[1] if match else None, "finetuning_type": "full"} | values
    if (path / "value_head.safetensors").is_file():
        values["stage"] = "rm"
    values["model_name_or_path"] = base or values.get("model_name_or_path") or PLACEHOLDER
    return check_options({"dataset": PLACEHOLDER} | values)


def _inspect_weights(path: Path, options: Options, access: Access) -> tuple[Options, dict[str, Any]]:
    """The options with the base model located, and the record's fields that an export needs.

    If the weights cannot be used, the run is listed as aborted for its loss curve, with a warning that says why.
    """
    try:
        weights = [*path.glob(ADAPTER_WEIGHTS if options.trains_adapter else "model*.safetensors")]
        if not weights:
            raise UserError(Problem("output_has_no_weights", path=path))
        if options.model_name_or_path == PLACEHOLDER:
            raise UserError(Problem("output_names_no_base", path=path))
        if options.effective("pissa_init"):
            raise UserError(Problem("output_is_pissa", path=path))
        options = options.model_copy(update={"model_name_or_path": access.model(options.model_name_or_path)})
        config = read_model_config(options)
        vocab_size = config.get("text_config", config).get("vocab_size", 0)
        added = [*range(vocab_size, _embedding_rows(weights[0]))] if options.trains_adapter else []
    except Failure as failure:
        return options, {"state": State.ABORTED, "warnings": [failure.problems[0].as_json()]}
    return options, {
        "family": family_of(config).name,
        "quantized_by": quantized_by(config),
        "warnings": [],
        "state": State.FINISHED,
        "encoded": {"sets": [], "added_tokens": added, "new_tokens": added},
    }


def _embedding_rows(file: Path) -> int:
    """The rows of the embedding matrix in an adapter's file, or 0. It has the matrix only if tokens were added."""
    try:
        with safe_open(file, "numpy") as weights:
            names = [name for name in weights.keys() if re.search(r"(embed_tokens|wte)(\.base_layer)?\.weight$", name)]  # noqa: SIM118
            return max((weights.get_slice(name).get_shape()[0] for name in names), default=0)
    except SafetensorError as error:
        raise UserError(Problem("output_damaged", path=file, reason=error)) from None
