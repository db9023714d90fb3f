"""A run's rules, from its options and from a controller file of fms-hf-tuning's."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import yaml
from pydantic import BaseModel, Field, ValidationError

from core.config.expressions import faults_of, names_in
from core.config.options import Options
from core.files import read_text
from core.problems import Problem, UserError

FIELD = "trainer_controller_config_file"
Event = Literal[
    "on_init_end", "on_train_begin", "on_epoch_begin", "on_step_begin", "on_pre_optimizer_step", "on_optimizer_step",
    "on_step_end", "on_log", "on_prediction_step", "on_evaluate", "on_save", "on_epoch_end", "on_train_end",
]  # fmt: skip
_ACTIONS = {"should_training_stop": "stop", "should_save": "save", "should_evaluate": "evaluate", "should_log": "log"}


class Metric(BaseModel):
    name: str
    kind: Literal["Loss", "TrainingState", "EvalMetrics", "PerProcessState", "HistoryBasedMetric"] = Field(
        alias="class"
    )
    arguments: dict[str, Any] | None = None

    @property
    def window_size(self) -> int:
        return int((self.arguments or {}).get("window_size", 1))


class Patience(BaseModel):
    patience_threshold: int = 1
    mode: Literal["reset_on_failure", "no_reset_on_failure"] = "reset_on_failure"


class _Controller(BaseModel):
    name: str
    triggers: list[Event]
    rule: str
    operations: list[str]
    patience: Patience | None = None


class _Operation(BaseModel):
    name: str
    kind: Literal["HFControls", "LogControl"] = Field(alias="class")


class _File(BaseModel):
    controller_metrics: list[Metric] = []
    operations: list[_Operation] = []
    controllers: list[_Controller]


@dataclass(frozen=True)
class Rule:
    """One without `metrics` is over the log's measures."""

    name: str
    triggers: tuple[str, ...]
    expression: str
    actions: tuple[str, ...]
    patience: Patience | None = None
    metrics: list[Metric] = field(default_factory=list)


def rules_of(options: Options, validates: bool) -> list[Rule]:
    def own(name: str, expression: str, action: str, trigger: str = "on_log") -> Rule:
        on_validation = any("eval_" in measure for measure in names_in(expression))
        return Rule(name, ("on_evaluate" if on_validation else trigger,), expression, (action,))

    rules = [own(expression, expression, action) for expression, action in options.rules.items()]
    if target := options.target_loss:
        rules.append(own(f"target_loss: {target:g}", f"{'eval_' * validates}loss <= {target}", "stop"))
    if budget := options.max_minutes:
        rules.append(own(f"max_minutes: {budget:g}", f"minutes >= {budget}", "stop", "on_step_end"))
    return rules


def read_controllers(path: Path) -> list[Rule]:
    try:
        file = _File.model_validate(yaml.safe_load(read_text(path)))
        [metric.window_size for metric in file.controller_metrics]
    except ValidationError as error:
        fault = error.errors()[0]
        raise _unusable(path, f"{'.'.join(map(str, fault['loc'])) or 'the file'}: {fault['msg']}") from None
    except (OSError, TypeError, ValueError, yaml.YAMLError) as error:
        raise _unusable(path, getattr(error, "problem", None) or error) from None
    kinds = {"hfcontrols": "HFControls"} | {operation.name: operation.kind for operation in file.operations}
    known = {
        f"{name}.{verb}": action
        for name in kinds
        for verb, action in _ACTIONS.items()
        if kinds[name] == "HFControls" or action == "log"
    }
    rules = []
    for one in file.controllers:
        for problem in faults_of(one.rule, [metric.name for metric in file.controller_metrics], FIELD):
            raise UserError(problem)
        for operation in {*one.operations} - known.keys():
            raise UserError(Problem("unknown_operation", FIELD, operation=operation, known=", ".join(known)))
        actions = tuple(known[operation] for operation in one.operations)
        rules.append(Rule(one.name, tuple(one.triggers), one.rule, actions, one.patience, file.controller_metrics))
    return rules


def _unusable(path: Path, reason: object) -> UserError:
    return UserError(Problem("bad_controller_file", FIELD, path=path.name, reason=reason))
