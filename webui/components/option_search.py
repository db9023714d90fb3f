"""The route behind Find an option. `static/groups.js` shows the fields that match, or else their hints."""

from typing import Any

from core.config.declaration import OptionSpec, join_alternatives
from core.config.options import OPTIONS
from core.config.search import find_options
from core.config.yaml_text import dump_value
from core.locale import Phrase, text


def search(request: dict[str, Any]) -> dict[str, Any]:
    """The matches for `query`, best first. Each of the best has a `hint`, for when its field is not in the groups."""
    matches = find_options(str(request.get("query", "")))
    return {
        "matches": [
            {"name": match.option.name, "hint": hint(match.option) if match.quality == matches[0].quality else None}
            for match in matches
        ]
    }


def hint(option: OptionSpec) -> str | None:
    """A sentence on where a main option is, or on when another applies. None for one that is always in its group."""
    if option.metadata.group == "main" and not option.when:
        return text("train.search.at_top", label=option.label)
    conditions = [_condition(OPTIONS[key], allowed) for key, allowed in option.when.items()]
    if option.metadata.group == "vision":
        conditions.append(text("train.search.takes_images"))
    if option.metadata.group == "experts":
        conditions.append(text("train.search.has_experts"))
    if not conditions:
        return None
    return text("train.search.applies_when", label=option.label, conditions=text("expects.and").join(conditions))


def _condition(option: OptionSpec, allowed: tuple[object, ...]) -> str:
    """Say that `option` has one of the `allowed` values, in the words that the form shows."""
    if allowed == (None,):
        return text("train.search.is_empty", label=option.label)
    if allowed == (True,):
        return text("train.search.is_on", label=option.label)
    if allowed == (False,):
        return text("train.search.is_off", label=option.label)
    values = [dump_value(value) for value in allowed]
    selector = option.selectors.get(option.name)
    labels = {name: record.label for name, record in selector.records.items()} if selector else {}
    excluded = [labels.get(choice, choice) for choice in option.choices or () if choice not in values]
    if len(excluded) == 1 and len(values) > 3:
        return text("train.search.lacks_value", label=option.label, value=excluded[0])
    alternatives = join_alternatives([Phrase(labels.get(value, value)) for value in values]).localized()
    return text("train.search.has_value", label=option.label, values=alternatives)
