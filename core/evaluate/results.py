"""An evaluation's scores in words, for the page, the terminal and the model card."""

JUDGE_WINS = "judge_wins"  # the share of the rows in which a judge prefers the model's answer in both orders
# The others are shown out of 100.
_PLAIN_NUMBERS = ("loss", "perplexity", "general_loss", "margin", "reward", "forward_kl", "reverse_kl")


def is_share(name: str) -> bool:
    """Whether the metric runs from 0 to 1."""
    return name not in _PLAIN_NUMBERS


def format_metric(name: str, value: float, sign: str = "") -> str:
    """Format a metric's value. With a `sign` of "+" it is a difference, and one of proportions is in points."""
    if name in _PLAIN_NUMBERS:
        return f"{value:{sign},.0f}" if 1000 <= abs(value) < 1e6 else f"{value:{sign}.3g}"
    unit = "" if sign or name.startswith(("rouge", "bleu")) else "%"
    return f"{100 * value:{sign}.1f}{unit}"
