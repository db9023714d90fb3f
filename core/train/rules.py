"""Apply a run's stop rules, and say which fired."""

from functools import partial
from typing import Any, get_args

from transformers import TrainerCallback, TrainerControl, TrainerState, TrainingArguments

from core.config.controllers import Event, Metric, Rule
from core.config.expressions import FAULTS, holds, names_in
from core.launch.job import Job
from core.problems import Problem
from core.train.log_callback import LogCallback
from core.train.ranks import Ranks

# What fires at another event waits for one of these, at which all ranks can act on it together.
_ACTING = ("on_step_end", "on_log", "on_evaluate", "on_save", "on_epoch_end")
_LONGEST_WINDOW = 100_000


class RuleCallback(TrainerCallback):
    """`memory` is all that it knows, and goes into each checkpoint, so that a resumed run fires as an unbroken one."""

    def __init__(self, job: Job, ranks: Ranks, rules: list[Rule], logger: LogCallback, carried: dict[str, Any]) -> None:
        self._job, self._ranks, self._rules, self._logger = job, ranks, rules, logger
        fresh: dict[str, Any] = {
            "measures": {},
            "losses": [],
            "validations": [],
            "hits": {},
            "fired": {},
            "tried": [],
            "stopped_by": None,
        }
        self.memory: dict[str, Any] = carried.get("rules", fresh)
        self._due: set[int] = set()
        self._faulty: set[str] = set()
        sizes = [metric.window_size for rule in rules for metric in rule.metrics]
        self._kept = max((size if size > 0 else _LONGEST_WINDOW for size in sizes), default=1)
        for event in get_args(Event) if rules else ():
            setattr(self, event, partial(self._on, event))

    def warnings(self) -> list[Problem]:
        untried = [rule for rule in self._rules if rule.name not in self.memory["tried"] and not rule.metrics]
        lacking = {rule.name: names_in(rule.expression) - self.memory["measures"].keys() for rule in untried}
        return [
            Problem("rule_never_ran", "rules", rule=name, names=", ".join(sorted(some)))
            for name, some in lacking.items()
            if some
        ]

    def _on(
        self, event: str, args: TrainingArguments, state: TrainerState, control: TrainerControl, **more: Any
    ) -> None:
        line = self._logger.line if event == "on_log" else {}
        if event == "on_log" and not line:
            return
        self._observe(state, line, more.get("metrics"))
        for place, rule in enumerate(self._rules):
            is_due = event in rule.triggers and (rule.metrics or "eval_runtime" not in more.get("logs", ()))
            if is_due and self._fires(rule, state, args.process_index):
                self._due.add(place)
        if event in _ACTING or event == "on_train_end":
            agreed = self._ranks.any(*(place in self._due for place in range(len(self._rules))))
            for rule in (rule for rule, is_due in zip(self._rules, agreed, strict=True) if is_due):
                self._act(rule, state.global_step, control)
            self._due = set()

    def _observe(self, state: TrainerState, line: dict[str, Any], validation: dict[str, Any] | None) -> None:
        memory, place = self.memory, {"steps": state.global_step, "epoch": state.epoch or 0.0}
        measures = memory["measures"]
        measures |= line | {"step": state.global_step, "total_steps": state.max_steps, "epoch": place["epoch"]}
        measures["minutes"] = self._logger.elapsed_seconds() / 60
        for key, best in (("eval_loss", min), ("eval_reward", max)):
            if key in line:
                measures[f"best_{key}"] = best(line[key], measures.get(f"best_{key}", line[key]))
        if "loss" in line:
            memory["losses"] = [*memory["losses"], line | place | {"step": state.global_step}][-self._kept :]
        if validation:
            memory["validations"] = [*memory["validations"], validation | place][-self._kept :]

    def _fires(self, rule: Rule, state: TrainerState, rank: int) -> bool:
        values = {one.name: self._metric(one, state, rank) for one in rule.metrics} or self.memory["measures"]
        if any(values.get(name) is None for name in names_in(rule.expression)):
            return False
        if rule.name not in self.memory["tried"]:
            self.memory["tried"].append(rule.name)
        try:
            hit = holds(rule.expression, values)
        except FAULTS as error:
            if rule.name not in self._faulty and not (
                rule.metrics and isinstance(error, LookupError) and self._is_young()
            ):
                self._faulty.add(rule.name)
                self._job.warn(
                    Problem("rule_faulty", "rules", rule=rule.name, step=state.global_step, reason=repr(error))
                )
            return False
        if not rule.patience:
            return hit
        count = self.memory["hits"].get(rule.name, 0) + hit if hit or rule.patience.mode != "reset_on_failure" else 0
        fires = count > rule.patience.patience_threshold
        self.memory["hits"][rule.name] = 0 if fires else count
        return fires

    def _is_young(self) -> bool:
        """A window that a rule reaches into may still be filling."""
        return min(len(self.memory["losses"]), len(self.memory["validations"]) or self._kept) < self._kept

    def _metric(self, metric: Metric, state: TrainerState, rank: int) -> Any:
        """As fms-hf-tuning's class of that name gives it. None until it has a value."""
        losses, validations = self.memory["losses"], self.memory["validations"]
        if metric.kind == "HistoryBasedMetric":
            kept = slice(-metric.window_size if metric.window_size > 0 else 0, None)
            return {"window_size": metric.window_size} | {
                name: _Columns({key: [line.get(key) for line in lines[kept]] for key in (lines[-1] if lines else ())})
                for name, lines in (("training_loss", losses), ("metrics", validations))
            }
        return {
            "Loss": losses[-1] if losses else None,
            "EvalMetrics": validations[-1] if validations else None,
            "PerProcessState": {"rank": rank},
            "TrainingState": vars(state) | {"epoch": state.epoch or 0.0, "is_final": False},
        }[metric.kind]

    def _act(self, rule: Rule, step: int, control: TrainerControl) -> None:
        fired = self.memory["fired"].setdefault(rule.name, {"actions": [*rule.actions], "first_step": step, "times": 0})
        fired |= {"last_step": step, "times": fired["times"] + 1}
        self._job.run.update(rules_fired=self.memory["fired"])
        self._job.say("rule_fired", step=step, rule=rule.name, actions=", ".join(rule.actions))
        stops = "stop" in rule.actions
        control.should_training_stop |= stops
        control.should_save |= stops or "save" in rule.actions
        control.should_evaluate |= stops or "evaluate" in rule.actions
        self._logger.is_wanted |= stops or "log" in rule.actions
        self.memory["stopped_by"] = self.memory["stopped_by"] or (rule.name if stops else None)


class _Columns(dict):
    """Before its first line, a window has every column, and all are empty."""

    def __missing__(self, key: str) -> list[Any]:
        if self:
            raise KeyError(key)
        return []
