"""The plan beside Start, in words."""

from core.config.yaml_text import dump_value
from core.guidance.duration import Duration
from core.guidance.outlook import Outlook
from core.locale import text

_ROUND_FIGURES = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 60)
_UNITS = {"days": 86_400, "hours": 3600, "minutes": 60}


def duration_in_words(duration: Duration) -> str:
    """As roughly as it is known: "About 4 min", or "2 to 10 min"."""
    shortest, longest = duration.bounds
    if longest < 60:
        return text("train.plan.under_a_minute")
    # The largest unit in which the range does not start at nothing.
    unit = next((name for name, seconds in _UNITS.items() if shortest >= seconds and longest >= 2 * seconds), "minutes")
    low, high = (_rounded(seconds / _UNITS[unit]) for seconds in (shortest, longest))
    if low == high:
        return text("train.plan.about", time=text(f"train.plan.{unit}", count=f"{high:,}"))
    return text("train.plan.between", low=f"{low:,}", time=text(f"train.plan.{unit}", count=f"{high:,}"))


def _rounded(count: float) -> int:
    if count > _ROUND_FIGURES[-1]:
        return int(float(f"{count:.1g}" if count > 200 else f"{round(count, -1)}"))
    return min(_ROUND_FIGURES, key=lambda figure: abs(figure - count))


def shown_defaults(plan: Outlook) -> dict[str, str]:
    """What the form shows in place of an option's declared default, since the run will use this."""
    options = plan.options
    defaults = {name: dump_value(getattr(options, name)) for name in options.stage_spec.own_defaults}
    return defaults | ({"learning_rate": f"auto: {plan.learning_rate:g}"} if plan.learning_rate else {})
