"""The encoders whose stock sequence classifier can be made to pool by the mean. Imports no torch."""

# Of those whose layers end in a layer norm: the ones whose head has tanh, and the ones with ReLU or GELU.
WITH_TANH = ("bert", "roberta", "xlm-roberta", "camembert", "mpnet")
WITH_RECTIFIER = ("distilbert", "electra", "deberta-v2")
MODERNBERT = "modernbert"
POOLING_ENCODERS = (*WITH_TANH, *WITH_RECTIFIER, MODERNBERT)
