"""Turn a flat mapping into `Options`, or into problems that name the option and the fix."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from core.config.conflicts import conflicts
from core.config.declaration import AUTO, OptionSpec, declared
from core.config.options import PLACEHOLDER, PLACEHOLDERS, Options
from core.config.search import nearest_key
from core.config.yaml_text import dump_value
from core.problems import Problem, UserError

M = TypeVar("M", bound=BaseModel)


def validated(model: type[M], values: Mapping[str, Any]) -> M:
    """Build a set of options from typed values, or raise a problem for each fault. An empty value is the default."""
    known = declared(model)
    given = {key: value for key, value in values.items() if value is not None or key not in known}
    try:
        return model.model_validate(given)
    except ValidationError as error:
        faults = {str(detail["loc"][0]): detail["type"] for detail in error.errors()}
        raise UserError(*(_explain(known, key, kind, given.get(key)) for key, kind in faults.items())) from None


def check_options(values: Mapping[str, Any]) -> Options:
    """Validate a training config: each value, and then their combination."""
    options = validated(Options, values)
    if found := list(conflicts(options)):
        raise UserError(*found)
    return options


def check_draft(values: Mapping[str, Any]) -> Options:
    """Check a config that is still being written: its required options may be missing."""
    return check_options({**values} | {key: values.get(key) or PLACEHOLDER for key in PLACEHOLDERS})


def given_values(options: BaseModel) -> dict[str, Any]:
    """The options that were given, as plain values."""
    values = options.model_dump(mode="json", exclude_unset=True)
    if isinstance(size := values.get("val_size"), float) and size.is_integer():
        values["val_size"] = int(size)
    for key in ("dataset", "eval_dataset", "lora_target"):
        if len(values.get(key) or []) == 1 and "," not in values[key][0]:
            values[key] = values[key][0]
    return values


def no_effect_warnings(options: BaseModel) -> list[Problem]:
    """A warning for each option that was given but does not matter in this run."""
    values = dict(options)
    warnings = []
    for key, option in declared(type(options)).items():
        unmet = [other for other, allowed in option.when.items() if values[other] not in allowed]
        if unmet and key in options.model_fields_set:
            value = dump_value(values[unmet[0]]) or "null"
            warnings.append(Problem("no_effect", key, key=key, other=unmet[0], value=value))
    return warnings


def typo_warnings(options: Options) -> list[Problem]:
    """A warning for a value that is allowed but is probably a typo, such as 5e4 for 5e-4."""
    rate = options.learning_rate
    if rate == AUTO or rate < 1:
        return []
    return [Problem("rate_too_high", "learning_rate", rate=f"{rate:g}")]


def _explain(known: Mapping[str, OptionSpec], key: str, error_type: str, value: Any) -> Problem:
    """Turn one of pydantic's errors into a problem."""
    if key == "teacher_url" and "distill_beta" in known:
        return Problem("teacher_is_remote", "teacher_model")
    if key not in known:
        nearest = nearest_key(key, known)
        return Problem("unknown_key_near", key=key, nearest=nearest) if nearest else Problem("unknown_key", key=key)
    if (key, value) == ("stage", "ppo"):
        return Problem("ppo_gone", key)
    if error_type == "missing":
        return Problem("option_required", key, key=key, label=known[key].label_phrase)
    if error_type == "string_too_long":
        return Problem("option_too_long", key, key=key)
    return Problem(
        "bad_value",
        key,
        key=key,
        label=known[key].label_phrase,
        value=repr(dump_value(value)[:80]),
        expects=known[key].expects,
    )
