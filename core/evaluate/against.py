"""The model that `against` names, and how its run's data and options differ from the subject's. No torch."""

import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from core.config.access import Access
from core.config.yaml_text import read_config
from core.data.labels import LabelSet
from core.model.source import read_model_config
from core.problems import Problem, UserError
from core.runs.best import default_step
from core.runs.comparison import differences
from core.runs.folder import RunFolder
from core.runs.lineage import run_model_at
from core.runs.model_ref import ModelRef
from core.runs.training_rows import data_hashes, training_rows
from core.runs.workspace import Workspace

_OPTION = "against"
_FIRST_OPTIONS = ("stage", "model_name_or_path", "dataset", "default_system")


def locate_against(name: str, workspace: Workspace, access: Access) -> str:
    """`name` is as `Access.locate` left it. Of a run's id or of `run/checkpoint-20` it is the folder."""
    if Path(name).is_absolute():
        return name
    checkpoint = re.fullmatch(r"(.+)/(checkpoint-\d+)/?", name)
    if "/" in name and not checkpoint:
        return name
    run = workspace.find(checkpoint[1] if checkpoint else name)
    return str(access.path(run.path / checkpoint[2] if checkpoint else run.path, _OPTION))


def against_ref(located: str, trust_remote_code: bool, access: Access | None = None) -> ModelRef:
    return run_model_at(located, _OPTION, access) or ModelRef.of_model(located, trust_remote_code, access)


def check_against(subject: ModelRef, other: ModelRef) -> list[Problem]:
    """Refuse a pair that cannot be compared fairly. Returns warnings."""
    names = {"name": subject.name, "other": other.name}
    if _weights(subject) == _weights(other):
        raise UserError(Problem("against_itself", _OPTION, name=subject.name))
    stages = (subject.options.stage_spec, other.options.stage_spec)
    if stages[0].is_reward_model != stages[1].is_reward_model or not (other.run or _writes_text(other)):
        raise UserError(Problem("against_other_kind", _OPTION, **names))
    if not other.run:
        return []
    if subject.options.data_formatter_template != other.options.data_formatter_template:
        raise UserError(Problem("against_other_template", _OPTION, **names))
    has_other_layout = subject.run and _layouts(subject.run) != _layouts(other.run)
    return [*other.warnings, *([Problem("against_other_layout", _OPTION, **names)] if has_other_layout else [])]


def describe_against(subject: ModelRef, other: ModelRef, has_labels: bool) -> dict[str, Any]:
    """The summary's `against`, without its counts of rows."""
    name = Path(other.name).name if Path(other.name).is_absolute() else other.name
    described = {
        "name": f"{name}/checkpoint-{other.step}" if other.step else name,
        "is_run": bool(other.run),
        "data": None,
        "options": {},
    }
    if not (subject.run and other.run):
        return described
    data = _data_changes(other.run, subject.run, has_labels)
    return described | {"data": data, "options": _option_changes(other.run, subject.run)}


def _weights(model_ref: ModelRef) -> tuple[object, int | None]:
    if not model_ref.run:
        return model_ref.options.model_name_or_path, None
    return model_ref.run.path, model_ref.step or default_step(model_ref.run)


def _writes_text(model_ref: ModelRef) -> bool:
    """An exported classifier on a decoder would load as a language model, and talk nonsense."""
    architectures = read_model_config(model_ref.options).get("architectures") or ()
    return model_ref.family.generates and not any(name.endswith("Classification") for name in architectures)


def _layouts(run: RunFolder) -> set[str]:
    return set(run.read_record().prompt_layouts or ())


def _data_changes(theirs: RunFolder, ours: RunFolder, has_labels: bool) -> dict[str, Any] | None:
    """Rows are matched by their prompt, so a row whose prompt was edited is one removed and one added."""
    old_hashes = data_hashes(theirs)
    new_hashes = data_hashes(ours)
    if old_hashes is None or new_hashes is None:
        return None
    old = _answers_by_prompt(old_hashes)
    new = _answers_by_prompt(new_hashes)
    kept = old.keys() & new.keys()
    relabelled = sum(old[prompt] != new[prompt] and 0 not in old[prompt] | new[prompt] for prompt in kept)
    old_labels, new_labels = (_labels(run) if has_labels else None for run in (theirs, ours))
    return {
        "added": len(new) - len(kept),
        "removed": len(old) - len(kept),
        "relabelled": relabelled,
        "unchanged": len(kept) - relabelled,
        "new_labels": _lacking(old_labels, new_labels),
        "gone_labels": _lacking(new_labels, old_labels),
    }


def _answers_by_prompt(hashes: np.ndarray) -> dict[int, set[int]]:
    answers = defaultdict(set)
    for prompt, answer in hashes.tolist():
        answers[prompt].add(answer)
    return answers


def _labels(run: RunFolder) -> LabelSet | None:
    labels = LabelSet.of(row.answer for row in training_rows(run) or ())
    return labels if labels.are_labels else None


def _lacking(labels: LabelSet | None, among: LabelSet | None) -> list[str]:
    return [name for name in among.names if labels.index(name) is None] if labels and among else []


def _option_changes(theirs: RunFolder, ours: RunFolder) -> dict[str, list[Any]]:
    """The options that either run's user set. Automatic ones, such as the count of steps, follow from those."""
    given = list(_FIRST_OPTIONS)
    for run in (theirs, ours):
        with suppress(OSError, UserError):
            given += read_config(run.config)
    changed = differences([theirs, ours])
    return {key: changed[key] for key in given if key in changed}
