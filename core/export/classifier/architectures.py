"""The encoders whose stock sequence classifier can be made to pool by the mean. Imports no torch."""

from collections.abc import Mapping
from typing import Any

# Of those whose layers end in a layer norm: the ones whose head has tanh, and the ones with ReLU or GELU.
WITH_TANH = ("bert", "roberta", "xlm-roberta", "camembert", "mpnet")
WITH_RECTIFIER = ("distilbert", "electra", "deberta-v2")
MODERNBERT = "modernbert"
_RESERVED_FEATURES = 3


def max_labels(config: Mapping[str, Any]) -> int:
    """How many labels the stock classifier of the encoder with this `config.json` can carry. It may be none."""
    width = config.get("hidden_size") or config.get("dim") or 0
    if config.get("model_type") in (*WITH_TANH, MODERNBERT):
        return width - _RESERVED_FEATURES
    return width // 2 if config.get("model_type") in WITH_RECTIFIER else 0
