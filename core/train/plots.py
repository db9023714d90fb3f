"""Draw a run's curves as PNG files."""

from itertools import accumulate

from core.locale import text
from core.runs import log
from core.runs.folder import RunFolder

_PLOTS = {"loss": "training_loss.png", "eval_loss": "training_eval_loss.png"}
_PLOTS |= {"reward": "training_reward.png", "margin": "training_margin.png"}
_COLOUR = "#4f46e5"


def draw_plots(run: RunFolder) -> None:
    from matplotlib.figure import Figure  # Not needed until the end, so it does not delay the first step.

    events = log.read_all(run.trainer_log)
    for key, file in _PLOTS.items():
        steps = [event["current_steps"] for event in events if key in event]
        values = [event[key] for event in events if key in event]
        if not values:
            continue
        figure = Figure(figsize=(8, 4.5), layout="constrained")
        axes = figure.subplots()
        if key != "eval_loss":
            axes.plot(steps, values, color=_COLOUR, alpha=0.3, label=text("chart.loss"))
            axes.plot(steps, _smooth(values), color=_COLOUR, label=text("chart.smoothed"))
        else:
            axes.plot(steps, values, "o-", color=_COLOUR, label=text("chart.eval_loss"))
        axes.set(xlabel=text("chart.step"), ylabel=text(f"chart.views.{key.removeprefix('eval_')}"))
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False)
        figure.savefig(run.path / file, dpi=120)


def _smooth(values: list[float]) -> list[float]:
    """A centred moving average, as on the page. Its window starts narrow, where the loss falls fastest."""
    radius, sums = min(len(values) // 8, max(2, len(values) // 40)), [0.0, *accumulate(values)]
    windows = ((at - min(radius, at), min(len(values), at + min(radius, at) + 1)) for at in range(len(values)))
    return [(sums[end] - sums[start]) / (end - start) for start, end in windows]
