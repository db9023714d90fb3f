"""Rebuild a run's or a job's record from its folder's other files, when `run.json` and its copy are both damaged."""

import json
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import psutil

from core.config.families import family_of
from core.config.jobs import JOBS, TRAIN, NeedsModel
from core.config.options import Options
from core.config.yaml_text import read_config
from core.files import digest
from core.model.quantized_formats import quantized_by
from core.model.source import read_model_config
from core.problems import Failure
from core.runs import log
from core.runs.checkpoints import SEAL, complete_checkpoints
from core.runs.folder import RunFolder
from core.runs.processes import Role, has_role
from core.runs.record import LIVE, State
from core.runs.record_file import Values
from core.runs.stored import options_in_files

_METRICS = ("loss", "reward", "margin", "accuracy")
_CHANGED = "changed"  # a fingerprint that no data has


def rebuild(run: RunFolder, sound: Values) -> Values | None:
    """The record's values, of which `sound` are known. None if the folder does not tell enough."""
    rebuilt = _rebuild(run, json.dumps(sound), run.path.stat().st_mtime_ns)
    return json.loads(rebuilt)


@lru_cache(64)
def _rebuild(run: RunFolder, sound_json: str, _cache_key: int) -> str:
    """`rebuild`, cached so that a listing need not read each log. It returns JSON, which no caller can change."""
    sound = json.loads(sound_json)
    with suppress(Failure, OSError, ValueError):
        is_training = sound.get("kind", run.kind_by_place) == TRAIN.name
        return json.dumps(_of_training(run, sound) if is_training else _of_job(run, sound))
    return json.dumps(None)


def _of_training(run: RunFolder, sound: Values) -> Values | None:
    if not run.output.exists() and not run.resolved.exists() and run.trainer_log.exists() and "foreign" not in sound:
        return None  # It stood for another tool's folder, and only the record said which.
    options = options_in_files(run)
    asked = read_config(run.config)
    events = log.read_all(run.trainer_log)
    values = {
        "name": options.run_name or run.path.name,
        "model": asked.get("model_name_or_path", options.model_name_or_path),
        "dataset": options.dataset,
        "stage": options.stage,
        "finetuning_type": options.finetuning_type,
        "started_from": asked.get("adapter_name_or_path"),
        "workspace": str(run.path.parent.parent) if run.path.parent.name == TRAIN.folder else "",
        "total_steps": events[-1].get("total_steps") if events else None,
        "fingerprints": {"data": _CHANGED} if _has_data_changed(run, options) else {},
    }
    if run.resolved.exists() and not {"family", "encoded"} <= sound.keys():
        values |= _model_facts(run, options)
    values |= sound | _state(run, sound)
    if values["state"] == State.FINISHED and not values.get("summary"):
        values["summary"] = _summary(events) | _result_step(run)
    return values


def _of_job(job: RunFolder, sound: Values) -> Values | None:
    """Rebuild a job's values. A job that has ended is worth only its summary, which no other file holds."""
    values = sound | _state(job, sound)
    if values["state"] == State.FINISHED and not values.get("summary"):
        return None
    kind = JOBS.get(values.setdefault("kind", job.kind_by_place))
    if not kind:
        return None
    config = read_config(job.config)
    known: Values = {key: config[key] for key in ("export_dir", "format") if key in config}
    if kind.needs_model is not NeedsModel.NO:
        known |= {"of_run": job.owner().is_run(), "checkpoint": config.get("checkpoint")}
    return known | values


def _state(run: RunFolder, sound: Values) -> Values:
    if run.complete.exists():
        return {"state": State.FINISHED, "phase": None, "error": None}
    if sound.get("state") not in (None, *LIVE):
        return {}
    for process in psutil.process_iter():
        if has_role(process, run, Role.LAUNCHER):
            return {"state": State.RUNNING, "pid": process.pid, "phase": "training"}
    return {"state": State.INTERRUPTED, "phase": None, "was_stopping": True}  # It waits for a Resume.


def _has_data_changed(run: RunFolder, options: Options) -> bool:
    """Whether a data file is newer than the split. With the fingerprint lost, nothing else can tell."""
    if not run.held_out.exists():
        return False
    entries = [Path(entry) for entry in (*options.dataset, *(options.eval_dataset or ())) if Path(entry).is_absolute()]
    files = [file for entry in entries for file in (entry, *entry.rglob("*")) if file.is_file()]
    return any(file.stat().st_mtime > run.held_out.stat().st_mtime for file in files)


def _model_facts(run: RunFolder, options: Options) -> Values:
    """The base model's family, and the tokens that the run added to its vocabulary."""
    config: dict[str, Any] = {}
    with suppress(Failure):
        config = read_model_config(options)
    facts: Values = {"family": family_of(config).name, "quantized_by": quantized_by(config)} if config else {}
    saved = [run.path, *(checkpoint.path for checkpoint in complete_checkpoints(run, weights_only=True))]
    tokenizer = next((folder / "tokenizer.json" for folder in saved if (folder / "tokenizer.json").exists()), None)
    tokens = json.loads(tokenizer.read_bytes())["added_tokens"] if tokenizer else []
    base_rows = config.get("text_config", config).get("vocab_size", float("inf"))
    asked = options.add_special_tokens or []
    added = [token["id"] for token in tokens if token["id"] >= base_rows or token["content"] in asked]
    return facts | {"encoded": {"sets": [], "added_tokens": added, "new_tokens": added}}


def _summary(events: list[log.Event]) -> Values:
    """What the log tells of a finished run."""
    summary: Values = {"steps": events[-1]["current_steps"] if events else 0, "stopped_by": None}
    for key in (*_METRICS, *(f"eval_{metric}" for metric in _METRICS)):
        if values := [event[key] for event in events if key in event]:
            summary |= {f"first_{key}": values[0], key: values[-1]}
    if best := min(filter(log.is_validation, events), key=log.validation_score, default=None):
        summary |= {f"best_{key}": best[key] for key in ("eval_loss", "eval_reward") if key in best}
        summary["best_eval_step"] = best["current_steps"]
    return summary


def _result_step(run: RunFolder) -> Values:
    """The step of the checkpoint whose weights the result is a copy of, if that is still there."""
    weights = min(run.path.glob("*model*.safetensors"), default=None)
    of_result = weights and digest(weights)
    for checkpoint in complete_checkpoints(run, weights_only=True):
        sealed = json.loads((checkpoint.path / SEAL).read_bytes())["files"]
        if any(file["xxh3"] == of_result for file in sealed.values()):
            return {"result_step": checkpoint.step}
    return {}
